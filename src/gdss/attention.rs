//! One channel's attention: the mean of tanh(Q K^T) over the heads and both orders of a pair.

use super::columns::{Cells, Columns, load};
use super::sizes::EdgeUpdate;
use super::tile::{Tile, for_distances, repeat};
use crate::simd::math::{TANH_SCALE, tanh_ratio};
use crate::simd::{Isa, Strided, Vector, dispatch, extent, unroll};

/// `query_key` holds Q's columns and then K's, with room to repeat them.
#[inline(never)]
pub fn attend(tile: &Tile, sizes: &EdgeUpdate, query_key: Columns, to: Cells) -> Option<()> {
    dispatch!(tile.level, isa => {
        repeat(isa, tile, query_key, 2 * sizes.width, tile.nodes / 2)?;
        for_distances!(isa, tile, (row, d, COUNT) => {
            distances::<_, COUNT>(isa, tile, sizes, query_key, [row, d], to)
        });
        Some(())
    })
}

/// The pairs from one vector of nodes to `COUNT` distances from `d` on.
#[inline(always)]
fn distances<I: Isa, const COUNT: usize>(
    isa: I,
    tile: &Tile,
    &EdgeUpdate { width, head, .. }: &EdgeUpdate,
    query: Columns,
    [row, d]: [usize; 2],
    to: Cells,
) -> Option<()> {
    let (lanes, zero, key) = (I::F32::LANES, I::F32::splat(isa, 0.0), query.from(width, 0)?);
    let (far, span) = (row + d * tile.graphs, extent(tile.graphs, COUNT, lanes)?);
    let (near_query, far_query) =
        (query.windows(width, row, lanes)?, query.windows(width, far, span)?);
    let (near_key, far_key) = (key.windows(width, row, lanes)?, key.windows(width, far, span)?);
    let (mut total, mut forth, mut back, mut left) =
        ([zero; COUNT], [zero; COUNT], [zero; COUNT], head);
    for c in 0..width {
        let (query, key) = (load(isa, near_query.get(c)?, 0)?, load(isa, near_key.get(c)?, 0)?);
        let queries = Strided::new(far_query.get(c)?, tile.graphs, COUNT, lanes)?;
        let keys = Strided::new(far_key.get(c)?, tile.graphs, COUNT, lanes)?;
        unroll!(k in COUNT => {
            forth[k] = query.fma(load(isa, keys.get(k)?, 0)?, forth[k]);
            back[k] = load(isa, queries.get(k)?, 0)?.fma(key, back[k]);
        });
        left -= 1;
        if left == 0 {
            unroll!(k in COUNT => {
                let ((a, b), (c, d)) = (tanh_ratio(forth[k]), tanh_ratio(back[k]));
                (total[k], forth[k], back[k]) = (total[k] + a.fma(d, c * b) / (b * d), zero, zero);
            });
            left = head;
        }
    }
    let mean = I::F32::splat(isa, TANH_SCALE as f32 * head as f32 / (2 * width) as f32);
    let to = tile.pairs_at(isa, to, [row, d], COUNT)?;
    unroll!(k in COUNT => {
        (total[k] * mean).store(to.get(k)?)?;
    });
    Some(())
}
