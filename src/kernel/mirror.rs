//! Copies a matrix's upper triangle to its lower one.

use crate::simd::{Isa, MAX_LANES, Real, Vector};

/// The rows above the diagonal that go at a time. They stay in cache while their columns are read,
/// and each row below gets several whole cache lines.
const BAND: usize = 4 * MAX_LANES;

/// For the first `n` rows and columns, in square tiles.
#[inline(always)]
pub fn mirror<T: Real, I: Isa>(isa: I, matrix: &mut [T], n: usize, stride: usize) -> Option<()> {
    let (lanes, mut band) = (T::Vector::<I>::LANES, 0);
    while band + 1 < n {
        let mut j = band + 1;
        while j < n {
            let mut i = band;
            while i < j.min(band + BAND) {
                match isa.is_wide() && i + lanes < j && j + lanes <= n {
                    true => turn(isa, matrix, [i, j], stride, [lanes, lanes]),
                    false => turn(isa, matrix, [i, j], stride, [j - i, lanes.min(n - j)]),
                }?;
                i += lanes;
            }
            j += lanes;
        }
        band += BAND;
    }
    Some(())
}

/// Copies `columns` columns of the tile at (i, j) to the rows at (j, i). The first has `height`
/// entries above the diagonal, and each later one has one more.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
fn turn<T: Real, I: Isa>(
    isa: I,
    matrix: &mut [T],
    [i, j]: [usize; 2],
    stride: usize,
    [height, columns]: [usize; 2],
) -> Option<()> {
    let lanes = T::Vector::<I>::LANES;
    let mut rows = [T::Vector::<I>::splat(isa, T::ZERO); MAX_LANES];
    let (above, below) = (i * stride + j, j * stride + i);
    for k in 0..lanes {
        if k + 1 < height + columns {
            rows[k] = Vector::load_some(isa, matrix.get(above + k * stride..)?.get(..columns)?);
        }
    }
    // Each perfect shuffle moves one bit of an entry's row number to its column number.
    for _ in 0..lanes.ilog2() {
        let before = rows;
        for k in 0..lanes / 2 {
            (rows[2 * k], rows[2 * k + 1]) = before[k].shuffle_with(before[k + lanes / 2]);
        }
    }
    for k in 0..lanes {
        if k < columns {
            rows[k].store_some(
                matrix.get_mut(below + k * stride..)?.get_mut(..lanes.min(height + k))?,
            );
        }
    }
    Some(())
}
