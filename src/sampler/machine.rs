//! One stage of a run: read and check, decide, then write.

use core::ops::Range;

use super::arrays::LARGEST_FACTOR;
use super::plan::Plan;
use super::record::{Progress, Record};
use super::stage::Pool;
use super::workspace::{Workspace, packed_length};
use super::{Answer, Arrays, Request};
use crate::batch::Batch;
use crate::error::{Error, Result, Status};
use crate::kernel::{Move, Noise, Part, Scratch};
use crate::noise::{Purpose, Stream};
use crate::pair::{Pair, Side};
use crate::simd::Real;
use crate::solver::Solver;

/// A run, apart from the buffers that its model fills. It has a slot for each graph that it moves.
pub(crate) struct Machine<'a, T> {
    pub plan: Plan<'a>,
    pub batch: Batch<'a>,
    pub slots: Workspace<'a, T>,
}

/// Why a group of graphs stopped: the status, and the slot at fault.
type Failure = (Status, usize);

impl<T: Real> Machine<'_, T> {
    /// Puts graph `row` at its start, in `slot`.
    pub fn begin(&mut self, slot: usize, row: usize, arrays: &mut Arrays<T>) -> Option<()> {
        let options = self.plan.options;
        let (clock, allowance) = (options.start, self.plan.allowance());
        let stream = Stream::derive(options.seed, self.batch.index(row), Purpose::Run, clock);
        let mut record = Record { stream, clock, allowance, ..bytemuck::Zeroable::zeroed() };
        *self.slots.rows.get_mut(slot)? = row;
        for side in self.plan.shape.sides().filter(|&side| !arrays.held[side].is_empty()) {
            let hold = Move { marginal: self.plan.held_marginal(side, &record), ..Move::default() };
            let z = self.batch.block_mut(arrays.state[side], side, row);
            let (batch, optional) = (self.batch, [&[], arrays.held[side]]);
            let mut part = self.slots.part(&self.plan, &batch, (side, slot), &[], optional)?;
            part.write(z, &hold, &mut Noise::Drawn(&mut record.stream), false)?;
        }
        let progress = Progress { s: clock, ..Progress::default() };
        let at_start = options.snapshot_times.partition_point(|&time| time <= clock);
        arrays.record(&self.batch, row, &progress, 0..at_start);
        self.publish(slot, &record, &progress)
    }

    #[inline]
    pub fn publish(&mut self, slot: usize, record: &Record, progress: &Progress) -> Option<()> {
        *self.slots.records.get_mut(slot)? = *record;
        *self.slots.progress.get_mut(slot)? = *progress;
        *self.slots.s.get_mut(slot)? = record.clock;
        *self.slots.t.get_mut(slot)? = 1.0 - record.clock;
        *self.slots.running.get_mut(slot)? = record.is_running().into();
        Some(())
    }

    pub fn request<'r>(&'r self, state: Pair<&'r [T]>) -> Request<'r, T> {
        let Workspace { s, t, running, rows, .. } = &self.slots;
        Request { batch: self.batch, state, s, t, running, rows }
    }

    /// Takes one stage of every running graph. A graph that fails freezes, and so does its pool.
    pub fn advance(&mut self, arrays: &mut Arrays<T>, answer: &Answer<T>) -> Result {
        let count = self.slots.records.len();
        let size = if self.plan.options.is_pooled() { count } else { 1 };
        let mut first = 0;
        while first < count {
            let group = first..first + size;
            if let Err((status, culprit)) =
                self.stage(group.clone(), arrays, answer).ok_or(Error::INTERNAL)?
            {
                self.freeze(group, status, culprit).ok_or(Error::INTERNAL)?;
            }
            first += size.max(1);
        }
        Ok(())
    }

    #[inline]
    fn stage(
        &mut self,
        group: Range<usize>,
        arrays: &mut Arrays<T>,
        answer: &Answer<T>,
    ) -> Option<core::result::Result<(), Failure>> {
        let (plan, batch, lead) = (&self.plan, &self.batch, group.start);
        let (mut record, mut progress) =
            (*self.slots.records.get(lead)?, *self.slots.progress.get(lead)?);
        if !record.is_running() {
            self.slots
                .progress
                .get_mut(group)?
                .iter_mut()
                .for_each(|progress| progress.stepped = 0);
            return Some(Ok(()));
        }
        let (options, before) = (plan.options, progress.s);
        let (mut at, mut pool) = (Pair::default(), Pool::default());
        for side in plan.shape.sides() {
            let g = answer.g[side].get(lead).copied().unwrap_or(0.0);
            at[side] = options.process[side].at(record.clock, g, options.probability_flow);
        }

        for slot in group.clone() {
            let Record { mut stream, moved, .. } = *self.slots.records.get(slot)?;
            let row = *self.slots.rows.get(slot)?;
            pool.add_graph(moved);
            for side in plan.shape.sides() {
                let query = options.query(&at[side], record.stage < options.corrector_steps);
                let mut noise =
                    Noise::new(batch.block(answer.noise[side], side, slot), &mut stream);
                let optional = [arrays.factors[side], arrays.held[side]];
                let mut part =
                    self.slots.part(plan, batch, (side, slot), answer.out[side], optional)?;
                let reading =
                    part.read(batch.block(arrays.state[side], side, row), &query, &mut noise)?;
                if !(reading.is_finite() && at[side].diffusion.is_finite()) {
                    return Some(Err((Status::NotFinite, slot)));
                }
                pool.add(side, &reading);
            }
        }

        let continues = record.stage > options.corrector_steps;
        let echoes = record.stage == options.corrector_steps && options.solver == Solver::Averaged;
        (progress.stepped, progress.evaluations) = (0, progress.evaluations.saturating_add(1));
        let mut moves = match plan.decide((&mut record, &mut progress), &at, &pool) {
            Ok(moves) => moves,
            Err(error) => return Some(Err((error.status, lead))),
        };
        for side in plan.shape.sides() {
            let factor = if arrays.factors[side].is_empty() { 1.0 } else { LARGEST_FACTOR };
            moves[side].size = pool.size[side];
            if !moves[side].fits::<T>(factor * pool.largest_draw(side)) {
                return Some(Err((Status::Overflow, lead)));
            }
            if !arrays.held[side].is_empty() {
                moves[side].marginal = plan.held_marginal(side, &record);
            }
        }

        let reached = if record.stage == Record::FINISHED { f64::INFINITY } else { progress.s };
        let [from, to] =
            [before, reached].map(|s| options.snapshot_times.partition_point(|&time| time <= s));
        for slot in group.clone() {
            let (own, row) = (self.slots.records.get(slot)?, *self.slots.rows.get(slot)?);
            (record.stream, record.moved) = (own.stream, if continues { own.moved } else { 0.0 });
            let mut earlier = own.earlier;
            record.earlier = if echoes { own.stream } else { earlier };
            let (plan, batch) = (&self.plan, &self.batch);
            for side in plan.shape.sides() {
                let mut noise =
                    Noise::new(batch.block(answer.noise[side], side, slot), &mut record.stream);
                let optional = [arrays.factors[side], arrays.held[side]];
                let mut part =
                    self.slots.part(plan, batch, (side, slot), answer.out[side], optional)?;
                let z = batch.block_mut(arrays.state[side], side, row);
                record.moved += part.write(z, &moves[side], &mut noise, group.len() == 1)?;
                if moves[side].echo != 0.0 {
                    part.write(
                        z,
                        &moves[side].echo_alone(),
                        &mut Noise::Drawn(&mut earlier),
                        false,
                    )?;
                }
            }
            if progress.stepped == 1 {
                arrays.record(batch, row, &progress, from..to);
            }
            self.publish(slot, &record, &progress)?;
        }
        Some(Ok(()))
    }

    #[cold]
    fn freeze(&mut self, group: Range<usize>, status: Status, culprit: usize) -> Option<()> {
        for slot in group {
            let (mut record, mut progress) =
                (*self.slots.records.get(slot)?, *self.slots.progress.get(slot)?);
            // A state that blows up while the guard is at its floor does so from stiffness.
            let stiff =
                record.memory.strikes > 0 && matches!(status, Status::Overflow | Status::NotFinite);
            let own = if stiff { Status::TooStiff } else { status };
            progress.status = if slot == culprit { own } else { Status::Stopped } as i32;
            (progress.stepped, progress.evaluations) = (0, progress.evaluations.saturating_add(1));
            record.stage = Record::FROZEN;
            self.publish(slot, &record, &progress)?;
        }
        Some(())
    }

    /// The first graph's failure, if any has failed.
    pub fn outcome(&self) -> Result {
        let Workspace { progress, rows, s, .. } = &self.slots;
        match progress
            .iter()
            .zip(rows.iter().zip(s.iter()))
            .find(|(progress, _)| progress.has_failed())
        {
            Some((progress, (&row, &s))) => {
                Err(Error::failure(progress.status).in_graph(row).at_time(s))
            }
            None => Ok(()),
        }
    }
}

impl<T: Real> Workspace<'_, T> {
    /// One slot's X or A. `out` has a block a slot, and the factors and held values one a graph.
    #[inline(always)]
    fn part<'p>(
        &'p mut self,
        plan: &Plan,
        batch: &Batch,
        (side, slot): (Side, usize),
        out: &'p [T],
        [factors, held]: [&'p [T]; 2],
    ) -> Option<Part<'p, T>> {
        let (row, length) = (*self.rows.get(slot)?, packed_length(&batch.shape, side));
        Some(Part {
            level: plan.level,
            layout: batch.shape.layout(side, batch.nodes(row)),
            out: batch.block(out, side, slot),
            previous: self.previous[side].get_mut(slot * length..)?.get_mut(..length)?,
            factors: batch.block(factors, side, row),
            held: batch.block(held, side, row),
            scratch: Scratch::new(self.scratch[side]),
        })
    }
}
