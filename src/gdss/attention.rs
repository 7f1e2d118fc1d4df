//! One channel's attention: the mean of tanh(Q K^T) over the heads and both orders of a pair.

use super::sizes::EdgeUpdate;
use super::tile::{Cells, Columns, Tile, load, repeat, vectors};
use crate::simd::math::tanh_ratio;
use crate::simd::{Isa, Vector, dispatch};

/// `query_key` holds Q's columns and then K's, with room to repeat them.
#[inline(never)]
pub fn attend(tile: &Tile, sizes: &EdgeUpdate, query_key: Columns, to: Cells) -> Option<()> {
    dispatch!(tile.level, isa => {
        repeat(isa, tile, query_key, 2 * sizes.width, tile.nodes / 2)?;
        for (d, first, rows) in tile.distances() {
            distance(isa, sizes, query_key, d * tile.graphs, to.get(first..)?, rows)?;
        }
        Some(())
    })
}

/// The pairs whose far ends are `shift` rows on.
#[inline(always)]
fn distance<I: Isa>(
    isa: I,
    sizes: &EdgeUpdate,
    query: Columns,
    shift: usize,
    to: Cells,
    rows: usize,
) -> Option<()> {
    let &EdgeUpdate { width, head, .. } = sizes;
    let (lanes, zero, key) = (I::F32::LANES, I::F32::splat(isa, 0.0), query.from(width, 0)?);
    let mean = I::F32::splat(isa, head as f32 / (2 * width) as f32);
    for row in vectors(isa, rows) {
        let (near_query, far_query) =
            (query.windows(width, row, lanes)?, query.windows(width, row + shift, lanes)?);
        let (near_key, far_key) =
            (key.windows(width, row, lanes)?, key.windows(width, row + shift, lanes)?);
        let (mut total, mut forth, mut back, mut left) = (zero, zero, zero, head);
        for c in 0..width {
            forth = load(isa, near_query.get(c)?, 0)?.fma(load(isa, far_key.get(c)?, 0)?, forth);
            back = load(isa, far_query.get(c)?, 0)?.fma(load(isa, near_key.get(c)?, 0)?, back);
            left -= 1;
            if left == 0 {
                let ((a, b), (c, d)) = (tanh_ratio(forth), tanh_ratio(back));
                total = total + a.fma(d, c * b) / (b * d);
                (forth, back, left) = (zero, zero, head);
            }
        }
        (total * mean).store(to.get(row..)?)?;
    }
    Some(())
}
