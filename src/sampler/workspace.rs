//! The layout of a run's workspace.

use super::record::{Progress, Record};
use super::stage::Stage;
use super::{Options, Response};
use crate::arena::{ALIGNMENT, Arena};
use crate::batch::Shape;
use crate::kernel::CHUNK;
use crate::noise::BLOCK;
use crate::pair::Pair;
use crate::simd::{MAX_LANES, Real};

/// The buffers of a run. Each has one entry or block a slot.
pub(crate) struct Workspace<'a, T> {
    /// The remembered drifts, packed.
    pub previous: Pair<&'a mut [T]>,
    /// The elements of one padded graph, and of one slot's remembered drift.
    pub dense: Pair<usize>,
    pub packed: Pair<usize>,
    pub records: &'a mut [Record],
    pub progress: &'a mut [Progress],
    pub s: &'a mut [f64],
    pub t: &'a mut [f64],
    /// The slot's graph in the batch.
    pub rows: &'a mut [usize],
    pub running: &'a mut [u8],
}

/// What one stage at a time works in. On a microcontroller it would be much of the stack.
pub(crate) struct Scratch<'a, T> {
    pub stage: &'a mut [Stage],
    pub draws: &'a mut [T],
}

/// The elements of one slot's remembered drift, and of the room for draws.
fn packed_lengths(shape: &Shape) -> (Pair<usize>, usize) {
    let packed = shape.free(shape.nodes).map(|length| length.next_multiple_of(MAX_LANES));
    (packed, (packed.x.next_multiple_of(BLOCK) + packed.adj.next_multiple_of(BLOCK)).min(CHUNK))
}

/// The bytes of a slot's scalars: s, t, two g, its row and its flag, beside its two records.
const SLOT_BYTES: usize = size_of::<Record>() + size_of::<Progress>() + 5 * 8 + 1;

/// For a shape that has been checked, with a slot for each graph.
pub(crate) fn size<T: Real>(options: &Options, shape: &Shape) -> usize {
    let (packed, draws) = packed_lengths(shape);
    let dense = shape.whole().map(|length| length.next_multiple_of(MAX_LANES));
    let answer = (dense.x + dense.adj) * (1 + usize::from(options.given_noise));
    let elements = draws + answer + (packed.x + packed.adj) * shape.graphs;
    ALIGNMENT + size_of::<Stage>() + elements * size_of::<T>() + shape.graphs * SLOT_BYTES
}

/// From an arena of that [`size`].
pub(crate) fn carve<'a, T: Real>(
    options: &Options,
    shape: &Shape,
    mut arena: Arena<'a>,
) -> (Workspace<'a, T>, Response<'a, T>, Scratch<'a, T>) {
    let ((packed, draws), slots, dense) = (packed_lengths(shape), shape.graphs, shape.whole());
    let (previous, draws) =
        (arena.take_pair(packed.map(|length| length * slots)), arena.take(draws));
    let response = Response {
        out: arena.take_pair(dense),
        noise: arena.take_pair(if options.given_noise { dense } else { Pair::both(0) }),
        g: Pair { x: arena.take(slots), adj: arena.take(slots) },
    };
    let stage = arena.take(1);
    let workspace = Workspace {
        previous,
        dense: shape.per_graph(),
        packed,
        records: arena.take(slots),
        progress: arena.take(slots),
        s: arena.take(slots),
        t: arena.take(slots),
        rows: arena.take(slots),
        running: arena.take(slots),
    };
    (workspace, response, Scratch { stage, draws })
}
