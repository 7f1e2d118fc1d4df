//! How a tile of equal-sized graphs lies in memory.
//!
//! Vectors run along rows and never along a sum, so a graph's bits do not depend on its tile. For
//! G graphs of n nodes, node i of graph g is row i G + g. Pairs are laid out by their distance d
//! round a circle of the nodes: (i, i + d mod n) is row (d - 1) n G + i G + g, for d up to n / 2.
//! So the far ends of consecutive pairs are consecutive nodes, and one graph fills the lanes as
//! well as many do. A node column is followed by a copy of itself, which makes "mod n" a plain
//! offset.

use core::cell::Cell;

use super::columns::{Cells, Columns, copy, load, vectors};
use crate::simd::{Isa, Level, MAX_LANES, Strided, Vector};

/// The most graphs in a tile.
pub const MAX_GRAPHS: usize = MAX_LANES;

#[derive(Clone, Copy)]
pub struct Tile {
    pub level: Level,
    pub nodes: usize,
    pub graphs: usize,
}

impl Tile {
    pub fn node_rows(&self) -> usize {
        self.nodes * self.graphs
    }

    pub fn pair_rows(&self) -> usize {
        self.nodes * self.nodes.saturating_sub(1) / 2 * self.graphs
    }

    /// The stride of node columns that are not repeated.
    pub fn narrow(&self) -> usize {
        stride(self.node_rows())
    }

    /// The same, with room for a vector from any row on.
    pub fn loose(&self) -> usize {
        stride(self.node_rows() + MAX_LANES - 1)
    }

    /// The stride of node columns that are repeated.
    pub fn wide(&self) -> usize {
        stride(2 * self.node_rows() + MAX_LANES - 2)
    }

    /// The stride of pair columns.
    pub fn pairs(&self) -> usize {
        stride(self.pair_rows() + MAX_LANES - 1)
    }

    /// The largest distance that has a pair at this node row.
    pub fn reach(&self, row: usize) -> usize {
        (self.nodes - usize::from(2 * row >= self.node_rows()).min(self.nodes)) / 2
    }

    /// In a channel, the vectors of `count` distances from `d` on, at one node row.
    #[inline(always)]
    pub fn pairs_at<'a, I: Isa>(
        &self,
        _: I,
        channel: Cells<'a>,
        [row, d]: [usize; 2],
        count: usize,
    ) -> Option<Strided<'a, Cell<f32>>> {
        let rows = self.node_rows();
        Strided::new(channel.get((d - 1) * rows + row..)?, rows, count, I::F32::LANES)
    }

    /// For each distance d: (d, its first pair row, its rows). With an even n the last distance
    /// has half as many, since (i, i + n / 2) comes round twice.
    pub fn distances(&self) -> impl Iterator<Item = (usize, usize, usize)> + use<> {
        let (each, all) = (self.node_rows(), self.pair_rows());
        (0..self.nodes / 2).map(move |k| (k + 1, k * each, each.min(all - k * each)))
    }
}

/// Whole vectors, and never a large power of two, whose columns would share cache sets.
fn stride(rows: usize) -> usize {
    let padded = rows.next_multiple_of(MAX_LANES);
    if padded.is_multiple_of(8 * MAX_LANES) { padded + MAX_LANES } else { padded }
}

/// Follows each of `count` node columns with a copy of its first `nodes` nodes.
#[inline(always)]
pub fn repeat<I: Isa>(
    isa: I,
    tile: &Tile,
    columns: Columns,
    count: usize,
    nodes: usize,
) -> Option<()> {
    for row in vectors(isa, nodes * tile.graphs) {
        let from = columns.windows(count, row, I::F32::LANES)?;
        let to = columns.windows(count, tile.node_rows() + row, I::F32::LANES)?;
        for k in 0..count {
            load(isa, from.get(k)?, 0)?.store(to.get(k)?)?;
        }
    }
    Some(())
}

/// Spreads a channel into n columns: column k holds entry (i, i + k mod n) for each node i.
/// Column 0, the diagonal, is left alone.
#[inline(always)]
pub fn spread<I: Isa>(isa: I, tile: &Tile, channel: Cells, matrix: Columns) -> Option<()> {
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

/// Runs the block on each vector of rows and each few distances `d..d + COUNT` that it reaches.
///
/// One vector of near ends meets all its far ends while it is in the first cache. A last vector's
/// spare lanes spill into the next distance's first rows, so those come later.
macro_rules! for_distances {
    ($isa:ident, $tile:ident, ($row:ident, $d:ident, $count:ident) => $body:expr) => {
        for $row in $crate::gdss::columns::vectors($isa, $tile.node_rows()).rev() {
            let (mut $d, reach) = (1, $tile.reach($row));
            while $d <= reach {
                $d += match reach - $d {
                    3.. => {
                        const $count: usize = 4;
                        $body.and(Some($count))
                    }
                    1.. => {
                        const $count: usize = 2;
                        $body.and(Some($count))
                    }
                    0 => {
                        const $count: usize = 1;
                        $body.and(Some($count))
                    }
                }?;
            }
        }
    };
}
pub(super) use for_distances;
