//! One stage of a run: read and check, decide, then write.

use core::ops::Range;

use super::phases::Outcome;
use super::plan::Plan;
use super::record::Record;
use super::stage::Stage;
use super::workspace::{Scratch, Workspace};
use super::{Answer, Arrays, Request};
use crate::FULL;
use crate::batch::Batch;
use crate::error::{Checked, Error, INTERNAL, Result, failure};
use crate::kernel::Draws;
use crate::noise::{Purpose, Stream};
use crate::pair::Pair;
use crate::simd::Real;
use crate::solver::Solver;

/// A run, apart from the buffers that its model fills. It has a slot for each graph that it moves.
pub(crate) struct Machine<'a, T> {
    pub plan: Plan<'a>,
    pub batch: Batch<'a>,
    pub slots: Workspace<'a, T>,
}

impl<T: Real> Machine<'_, T> {
    /// Puts graph `row` at its start, in `slot`.
    pub fn begin(
        &mut self,
        slot: usize,
        row: usize,
        arrays: &mut Arrays<T>,
        room: &mut [T],
    ) -> Option<()> {
        let (options, clock) = (self.plan.options, self.plan.options.start);
        let record = self.slots.records.get_mut(slot)?;
        record.stream = Stream::derive(options.seed, self.batch.index(row), Purpose::Run, clock);
        (record.clock, record.allowance) = (clock, self.plan.allowance());
        (self.slots.progress.get_mut(slot)?.s, *self.slots.rows.get_mut(slot)?) = (clock, row);
        if FULL && !(arrays.held.x.is_empty() && arrays.held.adj.is_empty()) {
            let stream = self.slots.records.get(slot)?.stream;
            self.slots.records.get_mut(slot)?.stream =
                self.add_noise(slot, arrays, [0.0; 2], Draws::new(stream, room))?;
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
        scratch: &mut Scratch<T>,
    ) -> Checked {
        let plain = self.plan.level.is_wide() && self.plan.plain && arrays.is_plain();
        match plain {
            true if self.plan.in_waves => {
                self.advance_in_waves(arrays, answer, scratch.draws.len())
            }
            true => self.advance_in_turn::<false>(arrays, answer, scratch),
            false => self.advance_in_turn::<FULL>(arrays, answer, scratch),
        }
        .ok_or(INTERNAL)
    }

    /// One group after another.
    #[inline(always)]
    fn advance_in_turn<const GENERAL: bool>(
        &mut self,
        arrays: &mut Arrays<T>,
        answer: &Answer<T>,
        scratch: &mut Scratch<T>,
    ) -> Option<()> {
        let count = self.slots.records.len();
        let size = if GENERAL && self.plan.options.is_pooled() { count } else { 1 };
        let mut first = 0;
        while first < count {
            let group = first..first + size;
            if let Err(failure) = self.stage::<GENERAL>(group.clone(), arrays, answer, scratch)? {
                self.freeze(group, failure)?;
            }
            first += size;
        }
        Some(())
    }

    /// One stage of graphs that share a clock.
    #[inline(never)]
    fn stage<const GENERAL: bool>(
        &mut self,
        group: Range<usize>,
        arrays: &mut Arrays<T>,
        answer: &Answer<T>,
        scratch: &mut Scratch<T>,
    ) -> Option<Outcome> {
        let (lead, stage) = (group.start, scratch.stage.first_mut()?);
        if !self.open(group.clone(), answer, stage)? {
            return Some(Ok(()));
        }
        let members = if GENERAL { group.len() } else { 1 };
        for slot in (0..members).map(|k| lead + k) {
            if let failure @ Err(_) =
                self.read_parts::<GENERAL>(slot, (arrays, answer), stage, scratch.draws)?
            {
                return Some(failure);
            }
        }
        if let failure @ Err(_) = self.choose::<GENERAL>(lead, stage)? {
            return Some(failure);
        }
        let before = self.slots.progress.get(lead)?.s;
        if let failure @ Err(_) = self.settle::<GENERAL>(lead, arrays, stage)? {
            return Some(failure);
        }
        for slot in (0..members).map(|k| lead + k) {
            if GENERAL && slot != lead {
                self.follow(lead, slot)?;
            }
            self.write::<GENERAL>(slot, (arrays, answer), (stage, before), scratch.draws)?;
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

    /// Moves one graph through a stage of the step that began at `before`.
    #[inline(always)]
    fn write<const GENERAL: bool>(
        &mut self,
        slot: usize,
        (arrays, answer): (&mut Arrays<T>, &Answer<T>),
        (stage, before): (&Stage, f64),
        room: &mut [T],
    ) -> Option<()> {
        let (options, &Record { stream, earlier, .. }) =
            (self.plan.options, self.slots.records.get(slot)?);
        let (moved, onward) = self.write_parts::<GENERAL>(
            slot,
            (arrays, answer),
            |side| stage.step(side),
            Draws::new(stream, room),
        )?;
        let echo = [stage.parts[0].echo, stage.parts[1].echo];
        if GENERAL && echo != [0.0; 2] {
            self.add_noise(slot, arrays, echo, Draws::new(earlier, room))?;
        }
        let (record, progress) =
            (self.slots.records.get_mut(slot)?, self.slots.progress.get(slot)?);
        if GENERAL && options.solver == Solver::Averaged && stage.predicts == 1 {
            record.earlier = stream;
        }
        if GENERAL && stage.completes == 1 && arrays.records() {
            let reached = if record.stage == Record::FINISHED { f64::INFINITY } else { progress.s };
            let row = *self.slots.rows.get(slot)?;
            arrays.record(&self.batch, options, row, progress, before..reached);
        }
        self.close(slot, stage, moved, onward)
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
