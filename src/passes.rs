//! The kernel's passes on single graphs of a batch, for calls that have no workspace.

use crate::batch::Batch;
use crate::error::{Error, Result, Status};
use crate::kernel::{Move, Noise, Part, Query, Reading, Scratch, Update};
use crate::noise::Stream;
use crate::pair::{Pair, Side};
use crate::simd::{Level, Real};

/// Its scratch is on the stack.
pub(crate) struct Passes<'a, T> {
    batch: &'a Batch<'a>,
    level: Level,
    scratch: [T; Scratch::<f32>::LARGEST],
}

impl<'a, T: Real> Passes<'a, T> {
    /// Checks the batch against a state's lengths. It is inlined so the scratch is never copied.
    #[inline(always)]
    pub fn new(batch: &'a Batch<'a>, state: Pair<&[T]>, level: Level) -> Result<Self> {
        batch.check(state)?;
        Ok(Self { batch, level, scratch: [T::ZERO; _] })
    }

    /// One graph's X or A, with its block of `out`.
    pub fn part<'p>(&'p mut self, side: Side, graph: usize, out: &'p [T]) -> Part<'p, T> {
        let layout = self.batch.shape.layout(side, self.batch.nodes(graph));
        Part::plain(self.level, layout, self.batch.block(out, side, graph), &mut self.scratch)
    }

    /// Fails unless `z` and `out` are finite.
    pub fn read(
        &mut self,
        (side, graph): (Side, usize),
        [z, out]: [&[T]; 2],
        query: &Query,
        stream: &mut Stream,
    ) -> Result<Reading> {
        let z = self.batch.block(z, side, graph);
        let reading = self.part(side, graph, out).read(z, query, &mut Noise::Drawn(stream));
        let not_finite = Error::failure(Status::NotFinite as i32).in_graph(graph);
        reading.filter(Reading::is_finite).ok_or(not_finite)
    }

    pub fn write(
        &mut self,
        (side, graph): (Side, usize),
        z: &mut [T],
        out: &[T],
        update: Update,
        noise: &mut Noise<T>,
    ) -> Result {
        let z = self.batch.block_mut(z, side, graph);
        let written = self.part(side, graph, out).write(z, &Move::plain(update), noise, false);
        written.map(drop).ok_or(Error::INTERNAL)
    }
}
