//! Index maps between a padded matrix and its packed free elements.

use crate::simd::Real;

/// Short runs are copied in pieces of this many elements, past their end where there is room.
pub const PIECE: usize = 8;

/// The free elements of a dense block, as runs of consecutive elements. It also serves as a cursor.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Where the current run starts, and its length.
    start: usize,
    run: usize,
    /// How much of that run is behind the cursor.
    taken: usize,
    /// The distance to the next run's start.
    advance: usize,
    /// Whether this is the upper triangle of a symmetric matrix: each run is one shorter.
    mirrored: bool,
    len: usize,
}

impl Layout {
    pub fn contiguous(len: usize) -> Self {
        Self { start: 0, run: len, taken: 0, advance: len, mirrored: false, len }
    }

    /// The first `n` rows and columns of a matrix with `stride` columns.
    pub fn square(n: usize, stride: usize) -> Self {
        Self { run: n, advance: stride, ..Self::contiguous(n * n) }
    }

    /// Those of them above the diagonal.
    pub fn triangle(n: usize, stride: usize) -> Self {
        let run = n.saturating_sub(1);
        Self { start: 1, run, taken: 0, advance: stride + 1, mirrored: true, len: n * run / 2 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// How many entries of the dense block each free element stands for.
    pub fn multiplicity(&self) -> f64 {
        if self.mirrored { 2.0 } else { 1.0 }
    }

    /// Splits off the next `limit` elements, or all that are left.
    #[inline]
    pub fn take(&mut self, limit: usize) -> Option<Self> {
        let chunk = Self { len: self.len.min(limit), ..*self };
        if chunk.len == self.len {
            self.len = 0;
        } else {
            let rest = self.len - limit;
            *self = chunk.walk(|_, _, _| Some(()))?;
            self.len = rest;
        }
        (chunk.len > 0).then_some(chunk)
    }

    /// Calls `visit(dense offset, packed offset, count)` on each run, and returns the cursor.
    #[inline(always)]
    fn walk(mut self, mut visit: impl FnMut(usize, usize, usize) -> Option<()>) -> Option<Self> {
        let mut packed = 0;
        while packed < self.len {
            let count = (self.run - self.taken).min(self.len - packed);
            visit(self.start + self.taken, packed, count)?;
            packed += count;
            self.taken += count;
            if self.taken == self.run {
                self.start += self.advance;
                self.run -= usize::from(self.mirrored);
                self.taken = 0;
            }
        }
        Some(self)
    }

    /// Packs the elements, and zeroes a vector's worth after them.
    #[inline(always)]
    pub fn gather<T: Real>(self, dense: &[T], packed: &mut [T]) -> Option<()> {
        self.walk(
            #[inline(always)]
            |from, to, count| {
                let (from, to) = (dense.get(from..)?, packed.get_mut(to..)?);
                match (from.first_chunk::<PIECE>(), to.first_chunk_mut()) {
                    (Some(from), Some(to)) if count <= PIECE => *to = *from,
                    _ => to.get_mut(..count)?.copy_from_slice(from.get(..count)?),
                }
                Some(())
            },
        )?;
        self.zero_tail(packed)
    }

    #[inline(always)]
    pub fn zero_tail<T: Real>(self, packed: &mut [T]) -> Option<()> {
        *packed.get_mut(self.len..)?.first_chunk_mut()? = [T::ZERO; crate::simd::MAX_LANES];
        Some(())
    }

    /// Unpacks the elements. A triangle is then still to be mirrored.
    #[inline(always)]
    pub fn scatter<T: Real>(self, packed: &[T], dense: &mut [T]) -> Option<()> {
        let end = self.walk(
            #[inline(always)]
            |to, from, count| {
                let from = packed.get(from..)?.get(..count)?;
                dense.get_mut(to..)?.get_mut(..count)?.copy_from_slice(from);
                Some(())
            },
        );
        end.map(drop)
    }

    /// Copies a whole triangle across its diagonal, in strips that keep the column reads in cache.
    #[inline(always)]
    pub fn mirror<T: Real>(self, dense: &mut [T]) -> Option<()> {
        if !self.mirrored {
            return Some(());
        }
        let (n, stride) = (self.run + 1, self.advance - 1);
        for strip in (0..n).step_by(PIECE) {
            for j in strip + 1..n {
                let (above, row) = dense.split_at_mut_checked(j * stride)?;
                for (i, entry) in (strip..).zip(row.get_mut(strip..j.min(strip + PIECE))?) {
                    *entry = *above.get(i * stride + j)?;
                }
            }
        }
        Some(())
    }
}
