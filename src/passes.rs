//! The kernel's passes on single graphs of a batch, for calls that have no workspace.

use crate::batch::Batch;
use crate::error::{INTERNAL, NOT_FINITE, OVERFLOW, Result};
use crate::kernel::{CHUNK, Draws, Extras, Move, Part, Query, Reading, Update};
use crate::noise::Stream;
use crate::pair::{Pair, Side};
use crate::simd::{Level, Real};

/// Its draws are on the stack.
pub(crate) struct Passes<'a, T> {
    batch: &'a Batch<'a>,
    level: Level,
    draws: [T; CHUNK],
}

impl<'a, T: Real> Passes<'a, T> {
    /// Checks the batch against a state's lengths. It is inlined so the draws are never copied.
    #[inline(always)]
    pub fn new(batch: &'a Batch<'a>, state: Pair<&[T]>, level: Level) -> Result<Self> {
        batch.check(state)?;
        Ok(Self { batch, level, draws: [T::ZERO; _] })
    }

    /// One graph's X or A, with its block of `out`.
    fn part<'p>(
        &self,
        (side, graph): (Side, usize),
        out: &'p [T],
        extras: &'p Extras<T>,
    ) -> Part<'p, T> {
        Part {
            level: self.level,
            layout: self.batch.shape.layout(side, self.batch.nodes(graph)),
            out: self.batch.block(out, side, graph),
            previous: &mut [],
            extras: Some(extras),
        }
    }

    /// Fails unless `z`, `out` and `noise` are finite. With `noise` empty, the stream gives w.
    pub fn read(
        &mut self,
        at @ (side, graph): (Side, usize),
        [z, out, noise]: [&[T]; 3],
        query: &Query,
        stream: &mut Stream,
    ) -> Result<Reading> {
        if !query.fits::<T>() {
            return Err(OVERFLOW.in_graph(graph));
        }
        let z = self.batch.block(z, side, graph);
        let extras = Extras { noise: self.batch.block(noise, side, graph), ..Extras::NONE };
        let mut reading = Reading::default();
        let part = self.part(at, out, &extras);
        let draws = &mut Draws::new(*stream, &mut self.draws);
        part.read(z, query, draws, &mut reading).ok_or(INTERNAL)?;
        *stream = draws.stream;
        if reading.is_finite() { Ok(reading) } else { Err(NOT_FINITE.in_graph(graph)) }
    }

    pub fn write(
        &mut self,
        at @ (side, graph): (Side, usize),
        z: &mut [T],
        out: &[T],
        update: Update,
        stream: &mut Stream,
    ) -> Result {
        let z = self.batch.block_mut(z, side, graph);
        let mut part = self.part(at, out, &Extras::NONE);
        let draws = &mut Draws::new(*stream, &mut self.draws);
        part.write(z, &Move::plain(update), draws).ok_or(INTERNAL)?;
        *stream = draws.stream;
        Ok(())
    }
}
