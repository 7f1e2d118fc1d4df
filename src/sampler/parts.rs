//! The kernel's passes over the X and A of one slot's graph.

use libm::sqrt;

use super::machine::Machine;
use super::stage::{PartStage, Stage};
use super::workspace::Workspace;
use super::{Answer, Arrays};
use crate::FULL;
use crate::batch::Batch;
use crate::kernel::{Draws, Extras, Move, Part, Update};
use crate::noise::Stream;
use crate::pair::{Pair, Side, for_sides};
use crate::simd::{Level, Real};

/// Where one graph's blocks are. Those of an answer and of the workspace go by its slot, and the
/// caller's by its row.
#[derive(Clone, Copy)]
struct Place<'p> {
    batch: &'p Batch<'p>,
    level: Level,
    packed: Pair<usize>,
    slot: usize,
    row: usize,
    nodes: usize,
}

impl<'b> Place<'b> {
    #[inline(always)]
    fn new<T>(level: Level, batch: &'b Batch, slots: &Workspace<T>, slot: usize) -> Option<Self> {
        let row = *slots.rows.get(slot)?;
        Some(Self { batch, level, packed: slots.packed, slot, row, nodes: batch.nodes(row) })
    }

    /// A part's optional arrays, if it has any.
    #[inline(always)]
    fn extras<'p, 'r: 'p, T>(
        &self,
        side: Side,
        arrays: &Arrays<'r, T>,
        answer: &Answer<'p, T>,
    ) -> Option<Extras<'p, T>> {
        let (noise, factors, held) = (answer.noise[side], arrays.factors[side], arrays.held[side]);
        if !FULL || noise.is_empty() && factors.is_empty() && held.is_empty() {
            return None;
        }
        Some(Extras {
            noise: self.batch.block(noise, side, self.slot),
            factors: self.batch.block(factors, side, self.row),
            held: self.batch.block(held, side, self.row),
            ..Extras::NONE
        })
    }

    #[inline(always)]
    fn part<'p, T>(
        &self,
        side: Side,
        answer: &Answer<'p, T>,
        previous: &'p mut [T],
        extras: Option<&'p Extras<T>>,
    ) -> Option<Part<'p, T>> {
        let packed = self.packed[side];
        Some(Part {
            level: self.level,
            layout: self.batch.shape.layout(side, self.nodes),
            out: self.batch.block(answer.out[side], side, self.slot),
            previous: previous.get_mut(self.slot * packed..(self.slot + 1) * packed)?,
            extras,
        })
    }

    /// The draws that A takes, if X takes some first.
    #[inline(always)]
    fn draws_after_x(&self) -> usize {
        let shape = &self.batch.shape;
        if shape.has(Side::X) { shape.layout(Side::Adj, self.nodes).len() } else { 0 }
    }
}

impl<T: Real> Machine<'_, T> {
    /// Adds one graph's sums to the stage. Returns whether all that it read is finite.
    #[inline(always)]
    pub(super) fn read_parts(
        &mut self,
        slot: usize,
        arrays: &Arrays<T>,
        answer: &Answer<T>,
        stage: &mut Stage,
    ) -> Option<bool> {
        let Self { plan, batch, slots } = self;
        let (record, place) =
            (slots.records.get(slot)?, Place::new(plan.level, batch, slots, slot)?);
        let draws = &mut Draws::new(record.stream, slots.draws, place.draws_after_x());
        stage.graphs += 1.0;
        if record.moved > stage.moved {
            stage.moved = record.moved;
        }
        for_sides!(side in plan.shape => {
            let PartStage { at, reading, norms, .. } = &mut stage.parts[side as usize];
            let corrects = record.stage < plan.options.corrector_steps;
            let query = plan.options.query(at, corrects, plan.controller.is_guarded());
            let extras = place.extras(side, arrays, answer);
            let mut part = place.part(side, answer, slots.previous[side], extras.as_ref())?;
            stage.elements += part.layout.len() as u64;
            part.read(batch.block(arrays.state[side], side, place.row), &query, draws, reading)?;
            if !(reading.is_finite() && at.diffusion.is_finite()) {
                return Some(false);
            }
            if FULL && reading.noise > 0.0 {
                norms[0] += sqrt(reading.score);
                norms[1] += sqrt(reading.noise);
            }
            (reading.score, reading.noise) = (0.0, 0.0);
        });
        Some(true)
    }

    /// Moves one graph's X and A. Returns the most that an element moved, and the stream after.
    #[inline(always)]
    pub(super) fn write_parts(
        &mut self,
        slot: usize,
        arrays: &mut Arrays<T>,
        answer: &Answer<T>,
        step: impl Fn(Side) -> Move,
        stream: Stream,
    ) -> Option<(f64, Stream)> {
        let Self { plan, batch, slots } = self;
        let (record, place) =
            (slots.records.get(slot)?, Place::new(plan.level, batch, slots, slot)?);
        let both_draw = step(Side::X).update.noise != 0.0 && step(Side::Adj).update.noise != 0.0;
        let mut draws =
            Draws::new(stream, slots.draws, if both_draw { place.draws_after_x() } else { 0 });
        let mut moved = 0.0;
        for_sides!(side in plan.shape => {
            let mut extras = place.extras(side, arrays, answer);
            if let Some(Extras { held: [_, ..], marginal, .. }) = &mut extras {
                *marginal = plan.held_marginal(side, record);
            }
            let mut part = place.part(side, answer, slots.previous[side], extras.as_ref())?;
            let z = batch.block_mut(arrays.state[side], side, place.row);
            let own = part.write(z, &step(side), &mut draws)?;
            if own > moved {
                moved = own;
            }
        });
        Some((moved, draws.stream))
    }

    /// Only adds a stream's draws to X and A at these scales, and sets the held elements.
    #[inline(never)]
    pub(super) fn add_noise(
        &mut self,
        slot: usize,
        arrays: &mut Arrays<T>,
        scales: [f64; 2],
        stream: Stream,
    ) -> Option<Stream> {
        let step = |side| Move::plain(Update { noise: scales[side as usize], ..Update::default() });
        Some(self.write_parts(slot, arrays, &Answer::new(Pair::default()), step, stream)?.1)
    }
}
