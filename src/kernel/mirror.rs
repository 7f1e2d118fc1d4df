//! Copies a matrix's upper triangle to its lower one.

use crate::simd::{MAX_LANES, Vector};

/// The rows above the diagonal that go at a time. They stay in cache while their columns are read,
/// and each row below gets several whole cache lines.
const BAND: usize = 4 * MAX_LANES;

/// For the first `n` rows and columns. Square tiles are turned in registers, and the entries that
/// they leave go one by one.
#[inline(always)]
pub fn mirror<V: Vector>(like: V, matrix: &mut [V::Elem], n: usize, stride: usize) -> Option<()> {
    let lanes = V::LANES;
    // Row j gets its first `tiled(j)` entries from tiles.
    let whole = if lanes > 1 && n >= 2 * lanes { n - n % lanes } else { 0 };
    for band in (0..whole).step_by(BAND) {
        for j in (band + lanes..n).step_by(lanes) {
            for i in (band..j.min(band + BAND)).step_by(lanes) {
                // The last tile overlaps the one before it, where that is still below the diagonal.
                let j = j.min(n - lanes);
                if i + lanes <= j {
                    turn(like, matrix, [i * stride + j, j * stride + i], stride)?;
                }
            }
        }
    }
    for j in 1..n {
        let tiled = if whole > 0 { j.min(n - lanes) / lanes * lanes } else { 0 };
        let (above, row) = matrix.split_at_mut_checked(j * stride)?;
        let mut from = tiled * stride + j;
        for entry in row.get_mut(tiled..j)? {
            *entry = *above.get(from)?;
            from += stride;
        }
    }
    Some(())
}

/// Copies a square tile to its transpose.
#[inline(always)]
fn turn<V: Vector>(
    like: V,
    matrix: &mut [V::Elem],
    [from, to]: [usize; 2],
    stride: usize,
) -> Option<()> {
    let (lanes, mut rows) = (V::LANES, [like; MAX_LANES]);
    for (k, row) in rows.iter_mut().enumerate().take(lanes) {
        let at = from + k * stride;
        *row = V::load_some(like.isa(), matrix.get(at..at + lanes)?);
    }
    // Each perfect shuffle moves one bit of an entry's row number to its column number.
    for _ in 0..lanes.ilog2() {
        let before = rows;
        for k in 0..lanes / 2 {
            (rows[2 * k], rows[2 * k + 1]) = before[k].shuffle_with(before[k + lanes / 2]);
        }
    }
    for (k, row) in rows.iter().enumerate().take(lanes) {
        let at = to + k * stride;
        row.store_some(matrix.get_mut(at..at + lanes)?);
    }
    Some(())
}
