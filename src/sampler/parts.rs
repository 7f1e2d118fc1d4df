//! The kernel's passes over the X or the A of one slot's graph.

use super::machine::Machine;
use super::phases::Outcome;
use super::stage::{PartStage, Stage, query};
use super::{Answer, Arrays};
use crate::kernel::{Draws, Extras, Move, Part, Update};
use crate::noise::Stream;
use crate::pair::{Pair, Side, for_sides};
use crate::simd::{Real, sqrt};

/// Where one graph's blocks are. Those of an answer and of the workspace go by its slot, and the
/// caller's by its row.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub slot: usize,
    row: usize,
    nodes: usize,
    /// The free elements of X and of A.
    pub lengths: Pair<usize>,
}

impl Place {
    /// Where a part's draws start among those of its graph.
    #[inline(always)]
    pub fn first_draw(&self, side: Side) -> usize {
        if side == Side::X { 0 } else { self.lengths.x }
    }
}

/// Whether a graph takes draws for these moves.
#[inline(always)]
pub(super) fn is_noisy(step: impl Fn(Side) -> Move) -> bool {
    step(Side::X).update.noise != 0.0 || step(Side::Adj).update.noise != 0.0
}

impl<T: Real> Machine<'_, T> {
    #[inline]
    pub(super) fn place(&self, slot: usize) -> Option<Place> {
        let row = *self.slots.rows.get(slot)?;
        let nodes = self.batch.nodes(row);
        Some(Place { slot, row, nodes, lengths: self.batch.shape.free(nodes) })
    }

    /// A part's optional arrays, if it has any.
    #[inline(always)]
    fn extras<'p, 'r: 'p, const GENERAL: bool>(
        &self,
        (side, place): (Side, &Place),
        arrays: &Arrays<'r, T>,
        answer: &Answer<'p, T>,
    ) -> Option<Extras<'p, T>> {
        let (noise, factors, held) = (answer.noise[side], arrays.factors[side], arrays.held[side]);
        if !GENERAL || noise.is_empty() && factors.is_empty() && held.is_empty() {
            return None;
        }
        Some(Extras {
            noise: self.batch.block(noise, side, place.slot),
            factors: self.batch.block(factors, side, place.row),
            held: self.batch.block(held, side, place.row),
            ..Extras::NONE
        })
    }

    /// A part with no extras, and the state from its block on.
    #[inline(always)]
    pub(super) fn part<'p>(
        &'p mut self,
        (side, place): (Side, &Place),
        state: &'p mut [T],
        out: &'p [T],
    ) -> Option<(Part<'p, T>, &'p mut [T])> {
        let (dense, packed) = (self.slots.dense[side], self.slots.packed[side]);
        let part = Part {
            level: self.plan.level,
            layout: self.batch.shape.layout(side, place.nodes),
            out: out.get((place.slot * dense).min(out.len())..)?,
            previous: self.slots.previous[side].get_mut(place.slot * packed..)?,
            extras: None,
        };
        Some((part, state.get_mut(place.row * dense..)?))
    }

    /// Adds one graph's sums to the stage. It fails unless all that it read is finite.
    #[inline(always)]
    pub(super) fn read_parts<const GENERAL: bool>(
        &mut self,
        slot: usize,
        (arrays, answer): (&mut Arrays<T>, &Answer<T>),
        stage: &mut Stage,
        room: &mut [T],
    ) -> Option<Outcome> {
        let (place, record, options) =
            (self.place(slot)?, self.slots.records.get(slot)?, self.plan.options);
        let guarded = self.plan.controller.is_guarded();
        let mut draws = Draws::new(record.stream, room);
        stage.join(record, &place);
        let needs_norms = GENERAL && options.needs_norms(stage.number < options.corrector_steps);
        if needs_norms && !options.given_noise {
            draws.prepare(self.plan.level, place.lengths);
        }
        for_sides!(side in self.plan.shape => {
            let own = &mut stage.parts[side as usize];
            let query = query(&own.at, needs_norms, guarded);
            let extras = self.extras::<GENERAL>((side, &place), arrays, answer);
            let (part, z) = self.part((side, &place), arrays.state[side], answer.out[side])?;
            draws.turn_to(place.first_draw(side));
            Part { extras: extras.as_ref(), ..part }.read(z, &query, &mut draws, &mut own.reading)?;
            if let Some(status) = own.fault::<T>(&query) {
                return Some(Err((status, slot)));
            }
            let PartStage { reading, norms, .. } = own;
            if GENERAL && reading.noise > 0.0 {
                norms[0] += sqrt(reading.score);
                norms[1] += sqrt(reading.noise);
            }
            (reading.score, reading.noise) = (0.0, 0.0);
        });
        Some(Ok(()))
    }

    /// Moves one graph's X and A. Returns the most that an element moved, and the stream after.
    #[inline(always)]
    pub(super) fn write_parts<const GENERAL: bool>(
        &mut self,
        slot: usize,
        (arrays, answer): (&mut Arrays<T>, &Answer<T>),
        step: impl Fn(Side) -> Move,
        mut draws: Draws<T>,
    ) -> Option<(f64, Stream)> {
        let (place, mut moved) = (self.place(slot)?, 0.0);
        if is_noisy(&step) && !(GENERAL && self.plan.options.given_noise) {
            draws.prepare(self.plan.level, place.lengths);
        }
        for_sides!(side in self.plan.shape => {
            let mut extras = self.extras::<GENERAL>((side, &place), arrays, answer);
            if let Some(Extras { held: [_, ..], marginal, .. }) = &mut extras {
                *marginal = self.plan.held_marginal(side, self.slots.records.get(slot)?);
            }
            let (part, z) = self.part((side, &place), arrays.state[side], answer.out[side])?;
            draws.turn_to(place.first_draw(side));
            let own = Part { extras: extras.as_ref(), ..part }.write(z, &step(side), &mut draws)?;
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
        draws: Draws<T>,
    ) -> Option<Stream> {
        let step = |side| Move::plain(Update { noise: scales[side as usize], ..Update::default() });
        Some(
            self.write_parts::<true>(slot, (arrays, &Answer::new(Pair::default())), step, draws)?.1,
        )
    }
}
