//! One stage of a run: read and check, decide, then write.

use core::ops::Range;

use super::arrays::LARGEST_FACTOR;
use super::plan::Plan;
use super::record::Record;
use super::stage::{PartStage, Stage};
use super::workspace::Workspace;
use super::{Answer, Arrays, Request};
use crate::FULL;
use crate::batch::Batch;
use crate::error::{Checked, Error, INTERNAL, Result, Status, failure};
use crate::noise::{LARGEST_DRAW, Purpose, Stream};
use crate::pair::{Pair, for_sides};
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
        let (options, clock) = (self.plan.options, self.plan.options.start);
        let record = self.slots.records.get_mut(slot)?;
        record.stream = Stream::derive(options.seed, self.batch.index(row), Purpose::Run, clock);
        (record.clock, record.allowance) = (clock, self.plan.allowance());
        (self.slots.progress.get_mut(slot)?.s, *self.slots.rows.get_mut(slot)?) = (clock, row);
        if FULL && !(arrays.held.x.is_empty() && arrays.held.adj.is_empty()) {
            let stream = self.slots.records.get(slot)?.stream;
            self.slots.records.get_mut(slot)?.stream =
                self.add_noise(slot, arrays, [0.0; 2], stream)?;
        }
        if arrays.records() {
            arrays.record(
                &self.batch,
                options,
                row,
                self.slots.progress.get(slot)?,
                f64::NEG_INFINITY..clock,
            );
        }
        self.publish(slot)
    }

    /// Copies a slot's clock to where the model reads it.
    #[inline]
    pub fn publish(&mut self, slot: usize) -> Option<()> {
        let record = self.slots.records.get(slot)?;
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
    pub fn advance(
        &mut self,
        arrays: &mut Arrays<T>,
        answer: &Answer<T>,
        stage: &mut Stage,
    ) -> Checked {
        let count = self.slots.records.len();
        let size = if FULL && self.plan.options.is_pooled() { count } else { 1 };
        let mut first = 0;
        while first < count {
            let group = first..first + size;
            if let Err(failure) =
                self.stage(group.clone(), arrays, answer, stage).ok_or(INTERNAL)?
            {
                self.freeze(group, failure).ok_or(INTERNAL)?;
            }
            first += size;
        }
        Ok(())
    }

    /// One stage of graphs that share a clock. The first one's record stands for all.
    #[inline(never)]
    fn stage(
        &mut self,
        group: Range<usize>,
        arrays: &mut Arrays<T>,
        answer: &Answer<T>,
        stage: &mut Stage,
    ) -> Option<core::result::Result<(), Failure>> {
        let (options, lead) = (self.plan.options, group.start);
        let &Record { clock, stage: number, .. } = self.slots.records.get(lead)?;
        if number >= Record::FROZEN {
            self.slots.progress.get_mut(group)?.iter_mut().for_each(|own| own.stepped = 0);
            return Some(Ok(()));
        }
        for_sides!(side in self.plan.shape => {
            let g = answer.g[side].get(lead).copied().unwrap_or(0.0);
            let part = &mut stage.parts[side as usize];
            part.at = options.process[side].at(clock, g, options.probability_flow);
            (part.reading, part.norms) = Default::default();
        });
        (stage.graphs, stage.elements, stage.moved, stage.variation) = Default::default();
        for slot in group.clone() {
            if !self.read_parts(slot, arrays, answer, stage)? {
                return Some(Err((Status::NotFinite, slot)));
            }
        }

        let (record, progress) =
            (self.slots.records.get_mut(lead)?, self.slots.progress.get_mut(lead)?);
        if let Err(error) = self.plan.decide(stage, record, progress) {
            return Some(Err((error.status, lead)));
        }
        for_sides!(side in self.plan.shape => {
            let PartStage { reading, norms, update, echo, .. } = &stage.parts[side as usize];
            let factor = if arrays.factors[side].is_empty() { 1.0 } else { LARGEST_FACTOR };
            // The caller's draws are at most their norm.
            let noise = factor * (LARGEST_DRAW + norms[1]) * (update.noise.abs() + echo.abs());
            if !stage.step(side).fits::<T>(reading.size, noise) {
                return Some(Err((Status::Overflow, lead)));
            }
        });
        let before = progress.s;
        self.plan.commit(stage, record, progress);
        for slot in group {
            if FULL && slot != lead {
                self.follow(lead, slot)?;
            }
            self.write(slot, arrays, answer, stage, (number, before))?;
        }
        Some(Ok(()))
    }

    /// Gives a graph the clock and the controller of its pool's first.
    fn follow(&mut self, lead: usize, slot: usize) -> Option<()> {
        let Workspace { records, progress, .. } = &mut self.slots;
        let &Record { stream, earlier, moved, .. } = records.get(slot)?;
        *records.get_mut(slot)? = Record { stream, earlier, moved, ..*records.get(lead)? };
        *progress.get_mut(slot)? = *progress.get(lead)?;
        Some(())
    }

    /// Moves one graph through stage `number` of the step that began at `before`.
    #[inline(always)]
    fn write(
        &mut self,
        slot: usize,
        arrays: &mut Arrays<T>,
        answer: &Answer<T>,
        stage: &Stage,
        (number, before): (u32, f64),
    ) -> Option<()> {
        let (options, &Record { stream, earlier, .. }) =
            (self.plan.options, self.slots.records.get(slot)?);
        let (moved, onward) =
            self.write_parts(slot, arrays, answer, |side| stage.step(side), stream)?;
        let echo = [stage.parts[0].echo, stage.parts[1].echo];
        if FULL && echo != [0.0; 2] {
            self.add_noise(slot, arrays, echo, earlier)?;
        }
        let (record, progress) =
            (self.slots.records.get_mut(slot)?, self.slots.progress.get(slot)?);
        record.stream = onward;
        if FULL && options.solver == Solver::Averaged && stage.predicts == 1 {
            record.earlier = stream;
        }
        record.moved =
            moved * moved + if number > options.corrector_steps { record.moved } else { 0.0 };
        if stage.completes == 1 && arrays.records() {
            let reached = if record.stage == Record::FINISHED { f64::INFINITY } else { progress.s };
            arrays.record(
                &self.batch,
                options,
                *self.slots.rows.get(slot)?,
                progress,
                before..reached,
            );
        }
        self.publish(slot)
    }

    #[cold]
    fn freeze(&mut self, group: Range<usize>, (status, culprit): Failure) -> Option<()> {
        let stiff =
            self.plan.controller.is_struggling(&self.slots.records.get(group.start)?.memory)
                && matches!(status, Status::Overflow | Status::NotFinite);
        let status = if stiff { Status::TooStiff } else { status };
        for slot in group {
            let progress = self.slots.progress.get_mut(slot)?;
            progress.status = if slot == culprit { status } else { Status::Stopped } as i32;
            (progress.stepped, progress.evaluations) = (0, progress.evaluations.saturating_add(1));
            self.slots.records.get_mut(slot)?.stage = Record::FROZEN;
            self.publish(slot)?;
        }
        Some(())
    }

    /// The first graph's failure, if any has failed.
    pub fn outcome(&self) -> Result {
        let Workspace { progress, rows, s, .. } = &self.slots;
        for (slot, own) in progress.iter().enumerate() {
            if let Some(fault) = failure(own.status) {
                let (graph, time) = (rows.get(slot).copied(), s.get(slot).copied());
                return Err(Error { graph, time, ..fault.error() });
            }
        }
        Ok(())
    }
}
