//! Places in a buffer that share one bound, so that one check serves a whole loop.

use super::{Vector, prefetch};

/// Consecutive elements that fit one vector. Whatever makes one must keep `at + count <= bound`.
#[derive(Clone, Copy)]
pub struct Window {
    pub(super) at: usize,
    pub(super) count: usize,
    pub(super) bound: usize,
    /// The first element's lane.
    pub(super) lane: usize,
}

impl Window {
    /// No elements, with the same check as windows within `bound`.
    #[inline(always)]
    pub fn empty(bound: usize) -> Self {
        Self { at: 0, count: 0, bound, lane: 0 }
    }

    /// The other lanes are zero. `None` if the buffer is shorter than the bound.
    #[inline(always)]
    pub fn load<V: Vector>(self, like: V, from: &[V::Elem]) -> Option<V> {
        // SAFETY: the window ends within the bound.
        let own = unsafe { from.get(..self.bound)?.get_unchecked(self.at..self.at + self.count) };
        Some(V::load_some(like.isa(), self.lane, own))
    }

    #[inline(always)]
    pub fn store<V: Vector>(self, vector: V, to: &mut [V::Elem]) -> Option<()> {
        let range = self.at..self.at + self.count;
        // SAFETY: as in `load`.
        vector.store_some(self.lane, unsafe { to.get_mut(..self.bound)?.get_unchecked_mut(range) });
        Some(())
    }

    /// Asks for the memory that lies `ahead` elements further on.
    #[inline(always)]
    pub fn fetch<T>(self, ahead: usize, buffer: &[T]) {
        prefetch(buffer, self.at.wrapping_add(ahead));
    }
}

/// The elements from the start of the first of `count` rows, `stride` apart, to the last one's end.
#[inline(always)]
pub fn extent(stride: usize, count: usize, width: usize) -> Option<usize> {
    count.saturating_sub(1).checked_mul(stride)?.checked_add(width)
}

/// The rows of a rectangle in a matrix.
#[derive(Clone, Copy)]
pub struct Rectangle {
    first: usize,
    stride: usize,
    rows: usize,
    columns: usize,
    bound: usize,
}

impl Rectangle {
    /// `None` if it would end past `bound`.
    #[inline(always)]
    pub fn new(
        first: usize,
        stride: usize,
        [rows, columns]: [usize; 2],
        bound: usize,
    ) -> Option<Self> {
        let end = extent(stride, rows, columns)?.checked_add(first)?;
        (end <= bound).then_some(Self { first, stride, rows, columns, bound })
    }

    /// Up to `count` elements from the start of row `k`, if there is one.
    #[inline(always)]
    pub fn row(&self, k: usize, count: usize) -> Option<Window> {
        let (count, bound) = (count.min(self.columns), self.bound);
        (k < self.rows).then(|| Window { at: self.first + k * self.stride, count, bound, lane: 0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_read_past_a_bound() {
        let (data, rows) = ([1.0, 2.0, 3.0, 4.0, 5.0], Rectangle::new(1, 3, [2, 1], 5).unwrap());
        assert_eq!(rows.row(1, 9).unwrap().load(0.0, &data), Some(5.0));
        assert_eq!(rows.row(0, 1).unwrap().load(0.0, &data[..4]), None);
        assert!(rows.row(2, 1).is_none());
        assert!(Rectangle::new(1, 3, [2, 2], 5).is_none());
        assert!(Rectangle::new(1, usize::MAX, [2, 1], 5).is_none());
    }
}
