//! Products with an edge channel: the graph convolution's mixing, and the powers of A.

use super::tile::{Cells, Columns, Tile, copy, load, map, repeat, vectors};
use crate::simd::{Isa, Strided, Vector, dispatch, unroll};

/// Spreads a channel into n columns: column k holds entry (i, i + k mod n) for each node i.
/// Column 0, the diagonal, is left alone.
#[inline(always)]
fn spread<I: Isa>(isa: I, tile: &Tile, channel: Cells, matrix: Columns) -> Option<()> {
    let all = tile.node_rows();
    for (d, first, rows) in tile.distances() {
        let (pairs, shift) = (channel.get(first..)?, d * tile.graphs);
        copy(isa, pairs, matrix.column(d)?, rows)?;
        // Seen from its far end, the same pair is n - d away.
        let back = matrix.column(tile.nodes - d)?;
        if rows == all {
            copy(isa, pairs.get(all - shift..)?, back, shift)?;
        }
        copy(isa, pairs, back.get(shift..)?, all - shift)?;
    }
    Some(())
}

#[inline(always)]
fn fill<I: Isa>(isa: I, column: Cells, rows: usize, value: f64) -> Option<()> {
    map(
        isa,
        column,
        column,
        rows,
        #[inline(always)]
        |any| any.constant(value),
    )
}

/// The matrix S of a graph convolution: a channel with a unit diagonal, scaled on both sides by
/// max(row sum, 1)^(-1/2).
pub struct Mixer<'a> {
    matrix: Columns<'a>,
    scale: Columns<'a>,
}

impl<'a> Mixer<'a> {
    pub fn scratch(tile: &Tile) -> usize {
        (tile.nodes + 1) * tile.wide()
    }

    #[inline(never)]
    pub fn new(tile: &Tile, channel: Cells, free: &mut Cells<'a>) -> Option<Self> {
        let (matrix, scale) =
            (Columns::take(free, tile.nodes, tile.wide())?, Columns::take(free, 1, tile.wide())?);
        dispatch!(tile.level, isa => {
            fill(isa, matrix.cells, tile.node_rows(), 1.0)?;
            spread(isa, tile, channel, matrix)?;
            scale_by_degree(isa, tile, matrix, scale.cells)?;
            repeat(isa, tile, scale, 1, tile.nodes - 1)
        })?;
        Some(Self { matrix, scale })
    }

    /// `mixed` = S x, for `count` repeated columns of x.
    #[inline(never)]
    pub fn apply(&self, tile: &Tile, x: Columns, count: usize, mixed: Columns) -> Option<()> {
        dispatch!(tile.level, isa => {
            let mut first = 0;
            while first < count {
                let (x, mixed) = (x.from(first, 0)?, mixed.from(first, 0)?);
                first += match count - first {
                    8.. => self.block::<_, 8>(isa, tile, x, mixed),
                    4.. => self.block::<_, 4>(isa, tile, x, mixed),
                    _ => self.block::<_, 1>(isa, tile, x, mixed),
                }?;
            }
            Some(())
        })
    }

    #[inline(always)]
    fn block<I: Isa, const COLUMNS: usize>(
        &self,
        isa: I,
        tile: &Tile,
        x: Columns,
        mixed: Columns,
    ) -> Option<usize> {
        let (lanes, n) = (I::F32::LANES, tile.nodes);
        for row in vectors(isa, tile.node_rows()) {
            let entries = self.matrix.windows(n, row, lanes)?;
            let scales = Strided::new(self.scale.cells.get(row..)?, tile.graphs, n, lanes)?;
            let span = Strided::<()>::span(x.stride, COLUMNS, lanes)?;
            let neighbours = Strided::new(x.cells.get(row..)?, tile.graphs, n, span)?;
            let mut sums = [I::F32::splat(isa, 0.0); COLUMNS];
            for k in 0..n {
                let weight = load(isa, entries.get(k)?, 0)? * load(isa, scales.get(k)?, 0)?;
                let features = Strided::new(neighbours.get(k)?, x.stride, COLUMNS, lanes)?;
                unroll!(c in COLUMNS => {
                    sums[c] = weight.fma(load(isa, features.get(c)?, 0)?, sums[c]);
                });
            }
            let (own, outputs) =
                (load(isa, self.scale.cells, row)?, mixed.windows(COLUMNS, row, lanes)?);
            unroll!(c in COLUMNS => {
                (sums[c] * own).store(outputs.get(c)?)?;
            });
        }
        Some(COLUMNS)
    }
}

#[inline(always)]
fn scale_by_degree<I: Isa>(isa: I, tile: &Tile, matrix: Columns, scale: Cells) -> Option<()> {
    let one = I::F32::splat(isa, 1.0);
    for row in vectors(isa, tile.node_rows()) {
        let (entries, mut degree) =
            (matrix.windows(tile.nodes, row, I::F32::LANES)?, one.constant(0.0));
        for k in 0..tile.nodes {
            degree = degree + load(isa, entries.get(k)?, 0)?;
        }
        (one / one.at_least(degree).root()).store(scale.get(row..)?)?;
    }
    Some(())
}

/// The cells that [`powers`] needs.
pub fn powers_scratch(tile: &Tile) -> usize {
    (2 * tile.nodes + 1) * tile.wide()
}

/// From A in the first channel, writes A^2 to A^`count` to the next ones.
#[inline(never)]
pub fn powers(tile: &Tile, channels: Columns, count: usize, mut free: Cells) -> Option<()> {
    let (n, wide, rows) = (tile.nodes, tile.wide(), tile.node_rows());
    let (adj, power) = (Columns::take(&mut free, n, wide)?, Columns::take(&mut free, n, wide)?);
    let diagonal = free;
    dispatch!(tile.level, isa => {
        fill(isa, adj.cells, rows, 0.0)?;
        for known in 1..count {
            let latest = if known == 1 { adj } else { power };
            copy(isa, if known == 1 { adj.cells } else { diagonal }, latest.cells, rows)?;
            spread(isa, tile, channels.column(known - 1)?, latest)?;
            repeat(isa, tile, latest, n, n / 2)?;
            for (d, first, rows) in tile.distances() {
                product(isa, tile, [adj, latest], d, channels.from(known, first)?.cells, rows)?;
            }
            if known + 1 < count {
                product(isa, tile, [adj, latest], 0, diagonal, rows)?;
            }
        }
        Some(())
    })
}

/// Entry (i, i + d) of the product of two symmetric matrices, for `rows` rows.
#[inline(always)]
fn product<I: Isa>(
    isa: I,
    tile: &Tile,
    [left, right]: [Columns; 2],
    d: usize,
    to: Cells,
    rows: usize,
) -> Option<()> {
    let (lanes, n) = (I::F32::LANES, tile.nodes);
    for row in vectors(isa, rows) {
        // Node i + k is k - d away from node i + d, which for k < d is n + k - d.
        let mut total = I::F32::splat(isa, 0.0);
        for (near, far, count) in [(0, n - d, d), (d, 0, n - d)] {
            if count > 0 {
                let near = left.from(near, 0)?.windows(count, row, lanes)?;
                let far = right.from(far, 0)?.windows(count, row + d * tile.graphs, lanes)?;
                let mut sum = total.constant(0.0);
                for k in 0..count {
                    sum = load(isa, near.get(k)?, 0)?.fma(load(isa, far.get(k)?, 0)?, sum);
                }
                total = total + sum;
            }
        }
        total.store(to.get(row..)?)?;
    }
    Some(())
}
