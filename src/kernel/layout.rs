//! Where the free elements of a padded block lie.

use crate::simd::{MAX_LANES, Vector};

/// The free elements of a dense block, as one run of them a row. It also serves as a cursor.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The next element, and the end of its run.
    at: usize,
    end: usize,
    /// The length of that whole run.
    run: usize,
    stride: usize,
    /// Whether this is the upper triangle of a symmetric matrix: each run is one shorter.
    mirrored: bool,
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
}

impl Span {
    #[inline(always)]
    pub fn load<V: Vector>(self, like: V, from: &[V::Elem], at: usize) -> Option<V> {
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
        Self { at: 0, end: len, run: len, stride: len, mirrored: false, len }
    }

    /// The first `n` rows and columns of a matrix with `stride` columns.
    #[inline]
    pub fn square(n: usize, stride: usize) -> Self {
        Self { stride, len: n * n, ..Self::contiguous(n) }
    }

    /// Those of them above the diagonal.
    #[inline]
    pub fn triangle(n: usize, stride: usize) -> Self {
        let run = n.saturating_sub(1);
        Self { at: 1, end: n, run, stride, mirrored: true, len: n * run / 2 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The size and stride of the matrix, if its lower triangle is a copy of these elements.
    #[inline]
    pub(super) fn symmetric(&self) -> Option<(usize, usize)> {
        self.mirrored.then_some((self.end, self.stride))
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
        let mut packed = 0;
        while packed < count {
            if self.at == self.end {
                self.run -= usize::from(self.mirrored);
                self.end += self.stride;
                self.at = self.end - self.run;
            }
            let mut left = (self.end - self.at).min(count - packed);
            loop {
                for vector in 0..MAX_LANES / V::LANES {
                    let count = left.min(V::LANES);
                    visit(Span { vector, dense: self.at, packed, count })?;
                    (self.at, packed, left) = (self.at + count, packed + count, left - count);
                    if left == 0 {
                        break;
                    }
                }
                if left == 0 {
                    break;
                }
            }
        }
        Some(())
    }
}
