//! A graph convolution's mixing of the nodes: S x, where S is an edge channel with a unit diagonal,
//! scaled on both sides by max(row sum, 1)^(-1/2).

use super::columns::{Cells, Columns, fill, load, vectors};
use super::tile::{Tile, repeat, spread};
use crate::simd::{Isa, Strided, Vector, dispatch, extent, unroll};

/// The channels that are mixed at a time, so that they share each load of x.
const CHANNELS: usize = 4;

/// The cells that [`mix`] needs for `count` channels.
pub fn mix_scratch(tile: &Tile, count: usize) -> usize {
    count.min(CHANNELS) * tile.nodes * tile.loose() + tile.wide()
}

/// For each of `count` channels in turn, `mixed` gets S x for the `inputs` repeated columns of x.
#[inline(never)]
pub fn mix(
    tile: &Tile,
    (channels, count): (Columns, usize),
    (x, inputs): (Columns, usize),
    mixed: Columns,
    mut free: Cells,
) -> Option<()> {
    let scale = Columns::take(&mut free, 1, tile.wide())?;
    let (matrices, mut first) = (Columns { cells: free, stride: tile.loose() }, 0);
    while first < count {
        let some = 1 << (count - first).min(CHANNELS).checked_ilog2()?;
        for k in 0..some {
            let (channel, matrix) =
                (channels.column(first + k)?, matrices.from(k * tile.nodes, 0)?);
            dispatch!(tile.level, isa => normalise(isa, tile, channel, matrix, scale))?;
        }
        let work = Work { tile, matrices, x, inputs, mixed: mixed.from(first * inputs, 0)? };
        match some {
            1 => dispatch!(tile.level, isa => work.all::<_, 1>(isa)),
            2 => dispatch!(tile.level, isa => work.all::<_, 2>(isa)),
            _ => dispatch!(tile.level, isa => work.all::<_, CHANNELS>(isa)),
        }?;
        first += some;
    }
    Some(())
}

/// Writes a channel's S to `matrix`, [`spread`] by distance.
#[inline(always)]
fn normalise<I: Isa>(
    isa: I,
    tile: &Tile,
    channel: Cells,
    matrix: Columns,
    scale: Columns,
) -> Option<()> {
    let (lanes, n, one) = (I::F32::LANES, tile.nodes, I::F32::splat(isa, 1.0));
    fill(isa, matrix.cells, tile.node_rows(), 1.0)?;
    spread(isa, tile, channel, matrix)?;
    for row in vectors(isa, tile.node_rows()) {
        let (entries, mut degree) = (matrix.windows(n, row, lanes)?, one.constant(0.0));
        for k in 0..n {
            degree = degree + load(isa, entries.get(k)?, 0)?;
        }
        (one / one.at_least(degree).root()).store(scale.cells.get(row..)?)?;
    }
    repeat(isa, tile, scale, 1, n - 1)?;
    for row in vectors(isa, tile.node_rows()) {
        let (entries, near) = (matrix.windows(n, row, lanes)?, load(isa, scale.cells, row)?);
        let far = Strided::new(scale.cells.get(row..)?, tile.graphs, n, lanes)?;
        for k in 0..n {
            let entry = entries.get(k)?;
            (load(isa, entry, 0)? * (near * load(isa, far.get(k)?, 0)?)).store(entry)?;
        }
    }
    Some(())
}

/// The products of a few matrices with the same x.
struct Work<'a> {
    tile: &'a Tile,
    matrices: Columns<'a>,
    x: Columns<'a>,
    inputs: usize,
    mixed: Columns<'a>,
}

impl Work<'_> {
    /// The sums take up to half of the registers.
    #[inline(always)]
    fn all<I: Isa, const COUNT: usize>(&self, isa: I) -> Option<()> {
        for row in vectors(isa, self.tile.node_rows()) {
            let mut first = 0;
            while first < self.inputs {
                first += match self.inputs - first {
                    8.. if const { 16 * COUNT <= I::REGISTERS } => {
                        self.block::<I, COUNT, 8>(isa, row, first)
                    }
                    4.. if const { 8 * COUNT <= I::REGISTERS } => {
                        self.block::<I, COUNT, 4>(isa, row, first)
                    }
                    2.. if const { 8 * COUNT > I::REGISTERS } => {
                        self.block::<I, COUNT, 2>(isa, row, first)
                    }
                    _ => self.block::<I, COUNT, 1>(isa, row, first),
                }?;
            }
        }
        Some(())
    }

    /// One vector of rows, in `COLUMNS` columns from `first` on.
    #[inline(always)]
    fn block<I: Isa, const COUNT: usize, const COLUMNS: usize>(
        &self,
        isa: I,
        row: usize,
        first: usize,
    ) -> Option<usize> {
        let Self { tile, matrices, x, inputs, mixed } = *self;
        let (lanes, n, zero) = (I::F32::LANES, tile.nodes, I::F32::splat(isa, 0.0));
        let (span, apart) = (extent(x.stride, COLUMNS, lanes)?, n * matrices.stride);
        let neighbours = Strided::new(x.from(first, row)?.cells, tile.graphs, n, span)?;
        let entries = matrices.windows(n, row, extent(apart, COUNT, lanes)?)?;
        let (mut sums, mut weights) = ([[zero; COLUMNS]; COUNT], [zero; COUNT]);
        for k in 0..n {
            let features = Strided::new(neighbours.get(k)?, x.stride, COLUMNS, lanes)?;
            let entries = Strided::new(entries.get(k)?, apart, COUNT, lanes)?;
            unroll!(m in COUNT => {
                weights[m] = load(isa, entries.get(m)?, 0)?;
            });
            unroll!(c in COLUMNS => {
                let feature = load(isa, features.get(c)?, 0)?;
                unroll!(m in COUNT => {
                    sums[m][c] = weights[m].fma(feature, sums[m][c]);
                });
            });
        }
        unroll!(m in COUNT => {
            let outputs = mixed.from(m * inputs + first, 0)?.windows(COLUMNS, row, lanes)?;
            unroll!(c in COLUMNS => {
                sums[m][c].store(outputs.get(c)?)?;
            });
        });
        Some(COLUMNS)
    }
}
