//! The layout of a run's workspace.

use super::record::{Progress, Record};
use super::{Options, Plan, Response};
use crate::arena::{ALIGNMENT, Arena};
use crate::batch::{Batch, Shape};
use crate::error::Result;
use crate::kernel::{CHUNK, Extras, Part};
use crate::noise::BLOCK;
use crate::pair::{Pair, Side};
use crate::simd::{MAX_LANES, Real};

/// The buffers of a run. Each has one entry or block a slot.
pub(crate) struct Workspace<'a, T> {
    /// The remembered drifts, packed.
    pub previous: Pair<&'a mut [T]>,
    /// The elements of one slot's remembered drift.
    pub packed: Pair<usize>,
    pub draws: &'a mut [T],
    pub records: &'a mut [Record],
    pub progress: &'a mut [Progress],
    pub s: &'a mut [f64],
    pub t: &'a mut [f64],
    /// The slot's graph in the batch.
    pub rows: &'a mut [usize],
    pub running: &'a mut [u8],
}

impl<T: Real> Workspace<'_, T> {
    /// The X or A of the graph in this slot and row. `out` has a block a slot.
    #[inline(always)]
    pub fn part<'p>(
        &'p mut self,
        plan: &Plan,
        batch: &Batch,
        (side, slot, row): (Side, usize, usize),
        out: &'p [T],
        extras: Option<&'p Extras<T>>,
    ) -> Option<Part<'p, T>> {
        let packed = self.packed[side];
        Some(Part {
            level: plan.level,
            layout: batch.shape.layout(side, batch.nodes(row)),
            out: batch.block(out, side, slot),
            previous: self.previous[side].get_mut(slot * packed..(slot + 1) * packed)?,
            extras,
            draws: self.draws,
        })
    }
}

fn packed_length(shape: &Shape, side: Side) -> usize {
    shape.layout(side, shape.nodes).len().next_multiple_of(MAX_LANES)
}

/// Element counts, for `shape.graphs` slots.
struct Counts {
    previous: Pair<usize>,
    draws: usize,
    out: Pair<usize>,
    noise: Pair<usize>,
}

impl Counts {
    fn new(options: &Options, shape: &Shape) -> Result<Self> {
        let out = shape.lengths()?;
        let packed = Pair::from_fn(|side| packed_length(shape, side));
        Ok(Self {
            previous: packed.map(|length| length * shape.graphs),
            draws: packed.x.max(packed.adj).next_multiple_of(BLOCK).min(CHUNK),
            out: out.map(|length| length.next_multiple_of(MAX_LANES)),
            noise: out.map(|length| {
                usize::from(options.given_noise) * length.next_multiple_of(MAX_LANES)
            }),
        })
    }
}

/// The bytes of a slot's scalars: s, t, two g, its row and its flag, beside its two records.
pub(crate) const SLOT_BYTES: usize = size_of::<Record>() + size_of::<Progress>() + 5 * 8 + 1;

pub(crate) fn size<T: Real>(options: &Options, shape: &Shape) -> Result<usize> {
    let Counts { previous, draws, out, noise } = Counts::new(options, shape)?;
    let elements: usize =
        draws + [previous, out, noise].iter().map(|pair| pair.x + pair.adj).sum::<usize>();
    Ok(ALIGNMENT + elements * size_of::<T>() + shape.graphs * SLOT_BYTES)
}

pub(crate) fn carve<'a, T: Real>(
    options: &Options,
    shape: &Shape,
    bytes: &'a mut [u8],
) -> Result<(Workspace<'a, T>, Response<'a, T>)> {
    let (counts, slots) = (Counts::new(options, shape)?, shape.graphs);
    let mut arena = Arena::new(bytes, size::<T>(options, shape)?)?;
    let (previous, draws) = (arena.take_pair(counts.previous)?, arena.take(counts.draws)?);
    let exact = shape.lengths()?;
    let mut dense = |padded: Pair<usize>| -> Result<Pair<&'a mut [T]>> {
        let Pair { x, adj } = arena.take_pair(padded)?;
        Ok(Pair {
            x: x.get_mut(..exact.x).unwrap_or_default(),
            adj: adj.get_mut(..exact.adj).unwrap_or_default(),
        })
    };
    let (out, noise) = (dense(counts.out)?, dense(counts.noise)?);
    let response = Response { out, noise, g: arena.take_pair(Pair::both(slots))? };
    let workspace = Workspace {
        previous,
        packed: Pair::from_fn(|side| packed_length(shape, side)),
        draws,
        records: arena.take(slots)?,
        progress: arena.take(slots)?,
        s: arena.take(slots)?,
        t: arena.take(slots)?,
        rows: arena.take(slots)?,
        running: arena.take(slots)?,
    };
    Ok((workspace, response))
}
