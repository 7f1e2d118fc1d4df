//! A matrix's upper triangle against its lower one, in square tiles that are turned in registers.

use crate::simd::{Isa, Level, MAX_LANES, Real, Vector, dispatch, prefetch, unroll};

/// The rows above the diagonal that go at a time. They stay in cache while their columns are read,
/// and each row below gets several whole cache lines.
const BAND: usize = 16 * MAX_LANES;

/// Entries above the diagonal, a vector wide and high, and their places below it.
#[derive(Clone, Copy)]
struct Tile {
    above: usize,
    below: usize,
    stride: usize,
    /// Fewer than a vector's at the matrix's edge.
    columns: usize,
    /// Whether it touches the diagonal, so that column k has only k + 1 entries.
    diagonal: bool,
}

/// Copies the upper triangle of the first `n` rows and columns to the lower one.
#[inline(always)]
pub fn mirror<T: Real>(level: Level, matrix: &mut [T], n: usize, stride: usize) -> Option<()> {
    for_each_tile::<T>(
        level,
        [n, stride],
        #[inline(always)]
        |tile| match tile {
            _ if !level.is_wide() => {
                *matrix.get_mut(tile.below)? = *matrix.get(tile.above)?;
                Some(())
            }
            // Each case is compiled with its own constants.
            Tile { diagonal: true, .. } => {
                dispatch!(level, isa => Tile { diagonal: true, ..tile }.copy(isa, matrix))
            }
            _ if tile.columns < level.lanes::<T>() => {
                dispatch!(level, isa => Tile { diagonal: false, ..tile }.copy(isa, matrix))
            }
            _ => {
                dispatch!(level, isa => Tile { diagonal: false, columns: MAX_LANES, ..tile }.copy(isa, matrix))
            }
        },
    )
}

/// Whether the first `n` rows and columns equal their transpose, with NaN equal to NaN. None of
/// them may be infinite.
pub fn is_symmetric<T: Real>(matrix: &[T], n: usize, stride: usize) -> bool {
    let level = Level::best();
    for_each_tile::<T>(
        level,
        [n, stride],
        |tile| dispatch!(level, isa => tile.compare(isa, matrix)),
    )
    .is_some()
}

#[inline(always)]
fn for_each_tile<T: Real>(
    level: Level,
    [n, stride]: [usize; 2],
    mut visit: impl FnMut(Tile) -> Option<()>,
) -> Option<()> {
    let (lanes, mut band) = (level.lanes::<T>(), 0);
    while band + 1 < n {
        let mut j = band + 1;
        while j < n {
            let mut i = band;
            while i < j.min(band + BAND) {
                let (above, below, columns) = (i * stride + j, j * stride + i, lanes.min(n - j));
                visit(Tile { above, below, stride, columns, diagonal: i + 1 == j })?;
                i += lanes;
            }
            j += lanes;
        }
        band += BAND;
    }
    Some(())
}

impl Tile {
    #[inline(always)]
    fn copy<T: Real, I: Isa>(self, isa: I, matrix: &mut [T]) -> Option<()> {
        let (lanes, columns) = (T::Vector::<I>::LANES, self.turned(isa, matrix)?);
        let mut below = matrix.get_mut(self.below..)?;
        unroll!(k in T::Vector::<I>::LANES => {
            if k < self.columns {
                below = below.get_mut(if k > 0 { self.stride } else { 0 }..)?;
                if !self.diagonal {
                    prefetch(below, lanes * self.stride);
                }
                columns[k].store_some(below.get_mut(..if self.diagonal { k + 1 } else { lanes })?);
            }
        });
        Some(())
    }

    /// `None` if the two sides differ.
    #[inline(always)]
    fn compare<T: Real, I: Isa>(self, isa: I, matrix: &[T]) -> Option<()> {
        let (lanes, zero) = (T::Vector::<I>::LANES, T::Vector::<I>::splat(isa, T::ZERO));
        let (columns, mut gap) = (self.turned(isa, matrix)?, zero);
        for (k, &above) in columns.iter().enumerate().take(self.columns.min(lanes)) {
            // Past the diagonal, both sides hold the same entries the other way round.
            let count = if self.diagonal { self.columns } else { lanes };
            let below = T::Vector::<I>::load_some(
                isa,
                matrix.get(self.below + k * self.stride..)?.get(..count)?,
            );
            let (one, difference) = (zero.constant(1.0), (above - below).magnitude());
            gap = gap.at_least(
                above.where_nan(below.where_nan(zero, one), below.where_nan(one, difference)),
            );
        }
        (gap.largest_lane() == T::ZERO).then_some(())
    }

    /// Its columns above the diagonal, each as a vector.
    #[inline(always)]
    fn turned<T: Real, I: Isa>(self, isa: I, matrix: &[T]) -> Option<[T::Vector<I>; MAX_LANES]> {
        let lanes = T::Vector::<I>::LANES;
        let (columns, mut rows) =
            (self.columns.min(lanes), [T::Vector::<I>::splat(isa, T::ZERO); MAX_LANES]);
        let mut above = matrix.get(self.above..)?;
        unroll!(k in T::Vector::<I>::LANES => {
            if !self.diagonal || k < columns {
                above = above.get(if k > 0 { self.stride } else { 0 }..)?;
                rows[k] = Vector::load_some(isa, above.get(..columns)?);
            }
        });
        // Each perfect shuffle moves one bit of an entry's row number to its column number.
        for _ in 0..lanes.ilog2() {
            let before = rows;
            for k in 0..lanes / 2 {
                (rows[2 * k], rows[2 * k + 1]) = before[k].shuffle_with(before[k + lanes / 2]);
            }
        }
        Some(rows)
    }
}
