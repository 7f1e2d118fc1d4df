//! A walk over the rows of a padded block, a vector at a time.

use core::convert::identity;

use super::{MAX_LANES, Vector, Window, unroll};

/// A place among the free elements of a block, which lie in one run a row.
///
/// The windows that it makes go unchecked, so every run must end within `extent`.
#[derive(Clone, Copy)]
pub struct Cursor {
    /// Where the current run starts, and its length.
    start: usize,
    run: usize,
    /// How much of that run is behind the cursor.
    taken: usize,
    /// The distance to the next run's start, or 0 if there is only one run.
    advance: usize,
    /// 1 for the upper triangle of a matrix, where each run is one shorter.
    shrink: usize,
    /// The free elements behind the cursor, and all of them.
    done: usize,
    len: usize,
    /// The length of the block, up to the end of its last real row.
    extent: usize,
}

/// Consecutive free elements that fit one vector.
#[derive(Clone, Copy)]
pub struct Span {
    /// Their place in the block.
    pub dense: Window,
    /// Among all its free elements.
    pub packed: Window,
    /// Among those of this walk.
    pub walked: Window,
    /// Which of the vectors that make up `MAX_LANES` lanes.
    pub vector: usize,
    /// Whether it is in a whole group of that many, with more of its run to come.
    pub long: bool,
}

impl Cursor {
    #[inline(always)]
    pub fn run(len: usize) -> Self {
        Self { start: 0, run: len, taken: 0, advance: 0, shrink: 0, done: 0, len, extent: len }
    }

    /// The first `n` rows and columns of a matrix with `stride` columns.
    #[inline(always)]
    pub fn square(n: usize, stride: usize) -> Self {
        let n = n.min(stride);
        // If these overflow, no buffer is as long as the extent.
        let (len, extent) = (n.wrapping_mul(n), n.saturating_mul(stride));
        Self { advance: stride, len, extent, ..Self::run(n) }
    }

    /// Those of them above the diagonal.
    #[inline(always)]
    pub fn triangle(n: usize, stride: usize) -> Self {
        let square = Self::square(n, stride);
        let (run, len) = (square.run.saturating_sub(1), square.len.wrapping_sub(square.run) / 2);
        Self { start: square.run.min(1), run, advance: stride + 1, shrink: 1, len, ..square }
    }

    /// The free elements ahead.
    #[inline(always)]
    pub fn left(&self) -> usize {
        self.len - self.done
    }

    /// The least lengths of a dense and a packed buffer. With exactly these, the compiler drops
    /// the windows' checks.
    #[inline(always)]
    pub fn bounds(&self) -> [usize; 2] {
        [self.extent, self.len]
    }

    /// Moves past the next `count` elements and visits them. They are split into groups of
    /// `MAX_LANES` in the same way whatever the vector's width.
    #[inline(always)]
    pub fn walk<V: Vector>(
        &mut self,
        count: usize,
        mut visit: impl FnMut(Span) -> Option<()>,
    ) -> Option<()> {
        let Self { mut start, mut run, taken, advance, shrink, done, len, extent } = *self;
        let all = count.min(self.left());
        let span = |vector, dense, at, count, long| Span {
            dense: Window { at: dense, count, bound: extent, lane: 0 },
            packed: Window { at: done + at, count, bound: len, lane: 0 },
            walked: Window { at, count, bound: all, lane: 0 },
            vector,
            long,
        };
        let (mut dense, mut rest_of_run, mut at) = (start + taken, run - taken, 0);
        loop {
            let end = if V::LANES > 1 && advance == 0 { all } else { all.min(at + rest_of_run) };
            // Whole groups get a loop of their own, in which the masks are constants.
            while end - at > if V::LANES == 1 { 0 } else { MAX_LANES } {
                let vectors =
                    if V::LANES == 1 { MAX_LANES.min(end - at) } else { MAX_LANES / V::LANES };
                for vector in 0..vectors {
                    visit(span(vector, dense, at, V::LANES, true))?;
                    (dense, at) = (dense + V::LANES, at + V::LANES);
                }
            }
            for vector in 0..MAX_LANES / V::LANES {
                if V::LANES > 1 && (vector == 0 || at < end) {
                    let count = (end - at).min(V::LANES);
                    visit(span(vector, dense, at, count, false))?;
                    (dense, at) = (dense + count, at + count);
                }
            }
            if end == all {
                // Only now, so that a walk that fails leaves a sound cursor.
                *self = Self { start, run, taken: dense - start, done: done + all, ..*self };
                return Some(());
            }
            (start, run) = (start + advance, run - shrink);
            // Whole rows that fit one vector get a short loop too.
            while V::LANES > 1 && run <= V::LANES && at + run < all {
                visit(span(0, start, at, run, false))?;
                at += run;
                (start, run) = (start + advance, run - shrink);
            }
            (dense, rest_of_run) = (start, run);
        }
    }

    /// Visits each row of a whole triangle, with its number. `None` unless each fits one vector.
    /// If they are `aligned`, column k + 1 is in lane k.
    #[inline(always)]
    pub fn rows<V: Vector>(
        &self,
        aligned: bool,
        mut visit: impl FnMut(usize, Span) -> Option<()>,
    ) -> Option<()> {
        (self.shrink == 1 && self.done == 0 && self.run <= V::LANES).then_some(())?;
        let (mut dense, mut packed) = (self.start, 0);
        let mut next = identity(
            #[inline(always)]
            |row| {
                let (count, lane) = (self.run - row, if aligned { row } else { 0 });
                let own = Window { at: packed, count, bound: self.len, lane };
                let window = Window { at: dense, bound: self.extent, ..own };
                (dense, packed) = (dense + self.advance, packed + count);
                visit(row, Span { dense: window, packed: own, walked: own, vector: 0, long: false })
            },
        );
        // Written out, the rows stay in registers. A debug build would give each its own stack.
        if const { cfg!(debug_assertions) } {
            return (0..self.run).try_for_each(next);
        }
        unroll!(row in V::LANES => {
            if row >= self.run {
                return Some(());
            }
            next(row)?;
        });
        Some(())
    }

    /// Row k + 1 of such a triangle's matrix, left of the diagonal.
    #[inline(always)]
    pub fn below(&self, k: usize) -> Option<Window> {
        let at = (k + 1) * self.advance.checked_sub(1)?;
        (self.shrink == 1 && k < self.run).then_some(Window {
            at,
            count: k + 1,
            bound: self.extent,
            lane: 0,
        })
    }
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::vec::Vec;

    use super::*;
    use crate::simd::{InstructionSet, Isa, Level, dispatch};

    /// The dense places that a cursor visits, in walks of `count`.
    fn visited<I: Isa>(_: I, mut cursor: Cursor, count: usize) -> Vec<usize> {
        let mut places = Vec::new();
        // One walk more than is needed, which must find nothing.
        for _ in 0..=cursor.left().div_ceil(count) {
            let before = places.len();
            cursor.walk::<I::F64>(count, |Span { dense, packed, walked, .. }| {
                assert!([dense, packed, walked].iter().all(|own| own.at + own.count <= own.bound));
                assert_eq!((packed.at, walked.at), (places.len(), places.len() - before));
                places.extend(dense.at..dense.at + dense.count);
                Some(())
            });
        }
        places
    }

    #[test]
    fn walks_visit_each_free_element_once_and_stay_within_bounds() {
        for level in InstructionSet::available().map(|set| Level::new(set).unwrap()) {
            for (n, stride, count) in (0..40).flat_map(|n| [(n, n, 256), (n, n + 3, 7), (n, n, 1)])
            {
                let square = || (0..n * stride).filter(|at| at % stride < n);
                for (cursor, expected) in [
                    (Cursor::run(n), Vec::from_iter(0..n)),
                    (Cursor::square(n, stride), square().collect()),
                    (
                        Cursor::triangle(n, stride),
                        square().filter(|at| at % stride > at / stride).collect(),
                    ),
                ] {
                    assert_eq!(dispatch!(level, isa => visited(isa, cursor, count)), expected);
                }
            }
        }
    }
}
