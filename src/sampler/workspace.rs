//! The layout of a run's workspace.

use super::record::{Progress, Record};
use super::{Options, Response};
use crate::arena::{ALIGNMENT, Arena};
use crate::batch::Shape;
use crate::error::Result;
use crate::kernel::Scratch;
use crate::pair::{Pair, Side};
use crate::simd::{MAX_LANES, Real};

/// The buffers of a run. Each has one entry or block a slot.
pub(crate) struct Workspace<'a, T> {
    /// The remembered drifts, packed.
    pub previous: Pair<&'a mut [T]>,
    pub scratch: Pair<&'a mut [T]>,
    pub records: &'a mut [Record],
    pub progress: &'a mut [Progress],
    pub s: &'a mut [f64],
    pub t: &'a mut [f64],
    /// The slot's graph in the batch.
    pub rows: &'a mut [usize],
    pub running: &'a mut [u8],
}

/// The elements of one slot's remembered drift.
#[inline]
pub(crate) fn packed_length(shape: &Shape, side: Side) -> usize {
    shape.layout(side, shape.nodes).len().next_multiple_of(MAX_LANES)
}

/// Element counts, for `shape.graphs` slots.
struct Counts {
    previous: Pair<usize>,
    scratch: Pair<usize>,
    out: Pair<usize>,
    noise: Pair<usize>,
}

impl Counts {
    fn new<T: Real>(options: &Options, shape: &Shape) -> Result<Self> {
        let out = shape.lengths()?;
        let packed = Pair::from_fn(|side| packed_length(shape, side));
        Ok(Self {
            previous: packed.map(|length| length * shape.graphs),
            scratch: packed.map(|length| if length > 0 { Scratch::<T>::length(length) } else { 0 }),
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
    let Counts { previous, scratch, out, noise } = Counts::new::<T>(options, shape)?;
    let elements: usize =
        [previous, scratch, out, noise].iter().map(|pair| pair.x + pair.adj).sum();
    Ok(ALIGNMENT + elements * size_of::<T>() + shape.graphs * SLOT_BYTES)
}

pub(crate) fn carve<'a, T: Real>(
    options: &Options,
    shape: &Shape,
    bytes: &'a mut [u8],
) -> Result<(Workspace<'a, T>, Response<'a, T>)> {
    let (counts, slots) = (Counts::new::<T>(options, shape)?, shape.graphs);
    let mut arena = Arena::new(bytes, size::<T>(options, shape)?)?;
    let (previous, scratch) = (arena.take_pair(counts.previous)?, arena.take_pair(counts.scratch)?);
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
        scratch,
        records: arena.take(slots)?,
        progress: arena.take(slots)?,
        s: arena.take(slots)?,
        t: arena.take(slots)?,
        rows: arena.take(slots)?,
        running: arena.take(slots)?,
    };
    Ok((workspace, response))
}
