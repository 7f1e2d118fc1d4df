//! A matrix's upper triangle against its lower one, in square tiles that are turned in registers.

use crate::simd::{Isa, Level, MAX_LANES, Real, Rectangle, Vector, dispatch, prefetch, unroll};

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
    for_each_tile(
        level.lanes::<T>(),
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
                dispatch!(level, isa => Tile { diagonal: false, columns: isa.lanes::<T>(), ..tile }.copy(isa, matrix))
            }
        },
    )
}

/// Whether the first `n` rows and columns equal their transpose, with NaN equal to NaN. None of
/// them may be infinite.
pub fn is_symmetric<T: Real>(matrix: &[T], n: usize, stride: usize) -> bool {
    dispatch!(Level::best(), isa => for_each_tile(
        isa.lanes::<T>(),
        [n, stride],
        #[inline(always)]
        |tile| tile.compare(isa, matrix),
    ))
    .is_some()
}

#[inline(always)]
fn for_each_tile(
    lanes: usize,
    [n, stride]: [usize; 2],
    mut visit: impl FnMut(Tile) -> Option<()>,
) -> Option<()> {
    let mut band = 0;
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
        let below = Rectangle::new(
            self.below,
            self.stride,
            [self.columns, if self.diagonal { self.columns } else { lanes }],
            matrix.len(),
        )?;
        if self.stride > BAND {
            (lanes..2 * lanes).for_each(|k| prefetch(matrix, self.below + k * self.stride));
        }
        unroll!(k in T::Vector::<I>::LANES => {
            let Some(row) = below.row(k, if self.diagonal { k + 1 } else { lanes }) else { return Some(()) };
            row.store(columns[k], matrix)?;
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
                0,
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
        let zero = T::Vector::<I>::splat(isa, T::ZERO);
        let (height, mut rows) =
            (if self.diagonal { self.columns } else { lanes }, [zero; MAX_LANES]);
        let above = Rectangle::new(self.above, self.stride, [height, self.columns], matrix.len())?;
        unroll!(k in T::Vector::<I>::LANES => {
            if let Some(row) = above.row(k, self.columns) {
                rows[k] = row.load(zero, matrix)?;
            }
        });
        Some(transposed(rows))
    }
}

/// The first `LANES` vectors, as a square, turned about its diagonal.
#[inline(always)]
pub(super) fn transposed<V: Vector>(mut rows: [V; MAX_LANES]) -> [V; MAX_LANES] {
    // Each perfect shuffle moves one bit of an entry's row number to its column number.
    for _ in 0..V::LANES.ilog2() {
        let before = rows;
        for k in 0..V::LANES / 2 {
            (rows[2 * k], rows[2 * k + 1]) = before[k].shuffle_with(before[k + V::LANES / 2]);
        }
    }
    rows
}
