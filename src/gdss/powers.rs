//! The powers of A, which are an attention stack's first channels.

use core::cell::Cell;

use super::columns::{Cells, Columns, copy, fill, load, vectors};
use super::tile::{Tile, for_distances, repeat, spread};
use crate::simd::{Isa, Strided, Vector, dispatch, extent, unroll};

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
            let (latest, next) = (if known == 1 { adj } else { power }, channels.column(known)?);
            copy(isa, if known == 1 { adj.cells } else { diagonal }, latest.cells, rows)?;
            spread(isa, tile, channels.column(known - 1)?, latest)?;
            repeat(isa, tile, latest, n, n / 2)?;
            for_distances!(isa, tile, (row, d, COUNT) => {
                product::<_, COUNT>(isa, tile, [adj, latest], [row, d], tile.pairs_at(isa, next, [row, d], COUNT)?)
            });
            for row in vectors(isa, if known + 1 < count { rows } else { 0 }) {
                let to = Strided::new(diagonal.get(row..)?, 0, 1, isa.lanes::<f32>())?;
                product::<_, 1>(isa, tile, [adj, latest], [row, 0], to)?;
            }
        }
        Some(())
    })
}

/// Entries (i, i + d) of the product of two symmetric matrices, for one vector of nodes i and
/// `COUNT` distances from `d` on.
#[inline(always)]
fn product<I: Isa, const COUNT: usize>(
    isa: I,
    tile: &Tile,
    [left, right]: [Columns; 2],
    [row, d]: [usize; 2],
    to: Strided<Cell<f32>>,
) -> Option<()> {
    let (lanes, n) = (I::F32::LANES, tile.nodes);
    let span = extent(tile.graphs, COUNT, lanes)?;
    let (near, far) =
        (left.windows(n, row, lanes)?, right.windows(n, row + d * tile.graphs, span)?);
    let mut sums = [I::F32::splat(isa, 0.0); COUNT];
    for m in 0..n {
        let far = Strided::new(far.get(m)?, tile.graphs, COUNT, lanes)?;
        unroll!(k in COUNT => {
            // The node that is m from the far end is this far from the near one, round the circle.
            let away = m + d + k;
            let near = near.get(if away < n { away } else { away - n })?;
            sums[k] = load(isa, near, 0)?.fma(load(isa, far.get(k)?, 0)?, sums[k]);
        });
    }
    unroll!(k in COUNT => {
        sums[k].store(to.get(k)?)?;
    });
    Some(())
}
