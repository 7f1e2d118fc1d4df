//! Where the free elements of a padded block lie.

use crate::simd::{MAX_LANES, Vector, prefetch};

/// Long runs are fetched this many bytes ahead, since the processor stops doing so at each page.
const AHEAD: usize = 3072;

/// The free elements of a dense block, as one run of them a row. It also serves as a cursor.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Where the current run starts, and its length.
    start: usize,
    run: usize,
    /// How much of that run is behind the cursor.
    taken: usize,
    /// The distance to the next run's start.
    advance: usize,
    /// 1 for the upper triangle of a symmetric matrix, where each run is one shorter.
    shrink: usize,
    /// The elements that are left.
    len: usize,
}

/// Consecutive free elements that fit one vector.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    /// Which of the vectors that make up `MAX_LANES` lanes.
    pub vector: usize,
    /// The first one's offset in the block, and among the elements of this walk.
    pub dense: usize,
    pub packed: usize,
    pub count: usize,
    /// Whether it is in a run of several groups.
    pub long: bool,
}

impl Span {
    #[inline(always)]
    pub fn load<V: Vector>(self, like: V, from: &[V::Elem], at: usize) -> Option<V> {
        if self.long {
            prefetch(from, at + AHEAD / size_of::<V::Elem>());
        }
        Some(V::load_some(like.isa(), from.get(at..at + self.count)?))
    }

    #[inline(always)]
    pub fn store<V: Vector>(self, vector: V, to: &mut [V::Elem], at: usize) -> Option<()> {
        vector.store_some(to.get_mut(at..at + self.count)?);
        Some(())
    }
}

impl Layout {
    #[inline]
    pub fn contiguous(len: usize) -> Self {
        Self { start: 0, run: len, taken: 0, advance: len, shrink: 0, len }
    }

    /// The first `n` rows and columns of a matrix with `stride` columns.
    #[inline]
    pub fn square(n: usize, stride: usize) -> Self {
        Self { advance: stride, len: n * n, ..Self::contiguous(n) }
    }

    /// Those of them above the diagonal.
    #[inline]
    pub fn triangle(n: usize, stride: usize) -> Self {
        let run = n.saturating_sub(1);
        Self { start: 1, run, taken: 0, advance: stride + 1, shrink: 1, len: n * run / 2 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The size and stride of the matrix, if its lower triangle is a copy of these elements.
    #[inline]
    pub(super) fn symmetric(&self) -> Option<(usize, usize)> {
        (self.shrink == 1).then(|| (self.run + 1, self.advance - 1))
    }

    /// Moves past the next `count` elements, and visits them a vector at a time. They are split
    /// into groups of `MAX_LANES` in the same way whatever the vector's width.
    #[inline(always)]
    pub(super) fn walk<V: Vector>(
        &mut self,
        count: usize,
        mut visit: impl FnMut(Span) -> Option<()>,
    ) -> Option<()> {
        self.len -= count;
        let Self { advance, shrink, .. } = *self;
        let (mut dense, mut rest_of_run, mut packed) =
            (self.start + self.taken, self.run - self.taken, 0);
        loop {
            let end = count.min(packed + rest_of_run);
            // Whole groups get a loop of their own, in which the masks are constants.
            while end - packed > if V::LANES == 1 { 0 } else { MAX_LANES } {
                let vectors =
                    if V::LANES == 1 { MAX_LANES.min(end - packed) } else { MAX_LANES / V::LANES };
                for vector in 0..vectors {
                    visit(Span { vector, dense, packed, count: V::LANES, long: true })?;
                    (dense, packed) = (dense + V::LANES, packed + V::LANES);
                }
            }
            for vector in 0..MAX_LANES / V::LANES {
                if V::LANES > 1 && (vector == 0 || packed < end) {
                    let count = (end - packed).min(V::LANES);
                    visit(Span { vector, dense, packed, count, long: false })?;
                    (dense, packed) = (dense + count, packed + count);
                }
            }
            if end == count {
                self.taken = dense - self.start;
                return Some(());
            }
            (self.start, self.run) = (self.start + advance, self.run - shrink);
            (dense, rest_of_run) = (self.start, self.run);
        }
    }
}
