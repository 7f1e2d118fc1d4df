//! Evenly spaced windows of a slice, bounds-checked once for a whole inner loop.

use super::extent;

/// `count` windows of `width` elements, `stride` apart.
#[derive(Clone, Copy)]
pub struct Strided<'a, T> {
    data: &'a [T],
    stride: usize,
    count: usize,
    width: usize,
}

impl<'a, T> Strided<'a, T> {
    /// `None` if the last window would end past `data`.
    #[inline(always)]
    pub fn new(data: &'a [T], stride: usize, count: usize, width: usize) -> Option<Self> {
        (extent(stride, count, width)? <= data.len()).then_some(Self { data, stride, count, width })
    }

    /// In a loop over `0..count` the compiler drops this check.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&'a [T]> {
        if index >= self.count {
            return None;
        }
        // SAFETY: `new` has checked the last window, and this one starts no later.
        Some(unsafe {
            core::slice::from_raw_parts(self.data.as_ptr().add(index * self.stride), self.width)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_never_pass_the_end() {
        let data = [0, 1, 2, 3, 4, 5, 6, 7];
        let windows = Strided::new(&data, 3, 3, 2).unwrap();
        assert_eq!(windows.get(2), Some(&[6, 7][..]));
        assert_eq!(windows.get(3), None);
        assert!(Strided::new(&data, 3, 3, 3).is_none());
        assert!(Strided::new(&data, usize::MAX / 2 + 1, 3, 1).is_none());
    }
}
