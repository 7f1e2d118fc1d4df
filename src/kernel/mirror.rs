//! Copies a matrix's upper triangle to its lower one.

use crate::simd::{Isa, Level, MAX_LANES, Real, Vector, dispatch, prefetch, unroll};

/// The rows above the diagonal that go at a time. They stay in cache while their columns are read,
/// and each row below gets several whole cache lines.
const BAND: usize = 16 * MAX_LANES;

/// For the first `n` rows and columns, in square tiles.
#[inline(always)]
pub fn mirror<T: Real>(level: Level, matrix: &mut [T], n: usize, stride: usize) -> Option<()> {
    let (lanes, mut band) = (level.lanes::<T>(), 0);
    while band + 1 < n {
        let mut j = band + 1;
        while j < n {
            let mut i = band;
            while i < j.min(band + BAND) {
                let (from, to) = (i * stride + j, j * stride + i);
                let columns = lanes.min(n - j);
                let at = [from, to];
                if !level.is_wide() {
                    *matrix.get_mut(to)? = *matrix.get(from)?;
                } else if i + 1 == j {
                    dispatch!(level, isa => turn::<_, _, true>(isa, matrix, at, stride, columns))?;
                } else if columns < lanes {
                    dispatch!(level, isa => turn::<_, _, false>(isa, matrix, at, stride, columns))?;
                } else {
                    dispatch!(level, isa => turn::<_, _, false>(isa, matrix, at, stride, MAX_LANES))?;
                }
                i += lanes;
            }
            j += lanes;
        }
        band += BAND;
    }
    Some(())
}

/// Copies `columns` columns of the tile at `from` to the rows at `to`. Of a tile on the `DIAGONAL`,
/// column k has k + 1 entries above it.
#[inline(always)]
fn turn<T: Real, I: Isa, const DIAGONAL: bool>(
    isa: I,
    matrix: &mut [T],
    [from, to]: [usize; 2],
    stride: usize,
    columns: usize,
) -> Option<()> {
    let lanes = T::Vector::<I>::LANES;
    let (columns, mut rows) =
        (columns.min(lanes), [T::Vector::<I>::splat(isa, T::ZERO); MAX_LANES]);
    let mut above = matrix.get(from..)?;
    unroll!(k in T::Vector::<I>::LANES => {
        if !DIAGONAL || k < columns {
            above = above.get(if k > 0 { stride } else { 0 }..)?;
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
    let mut below = matrix.get_mut(to..)?;
    unroll!(k in T::Vector::<I>::LANES => {
        if k < columns {
            below = below.get_mut(if k > 0 { stride } else { 0 }..)?;
            if !DIAGONAL {
                prefetch(below, lanes * stride);
            }
            rows[k].store_some(below.get_mut(..if DIAGONAL { k + 1 } else { lanes })?);
        }
    });
    Some(())
}
