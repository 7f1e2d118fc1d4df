//! The phases of a stage that touch no elements: open, choose, settle and close.
//!
//! Graphs that share a clock are a group, and the record of its first, the lead, stands for all.
//! Without `GENERAL`, a phase is compiled for a plain run alone: see [`Plan::plain`](super::Plan).

use core::ops::Range;

use super::arrays::LARGEST_FACTOR;
use super::machine::Machine;
use super::record::Record;
use super::stage::{PartStage, Stage};
use super::{Answer, Arrays};
use crate::error::Status;
use crate::noise::{LARGEST_DRAW, Stream};
use crate::pair::for_sides;
use crate::simd::Real;

/// Why a group of graphs stopped: the status, and the slot at fault.
type Failure = (Status, usize);
pub(super) type Outcome = core::result::Result<(), Failure>;

impl<T: Real> Machine<'_, T> {
    /// Starts a group's stage. Returns whether the group still runs.
    #[inline(always)]
    pub(super) fn open(
        &mut self,
        group: Range<usize>,
        answer: &Answer<T>,
        stage: &mut Stage,
    ) -> Option<bool> {
        let (options, lead) = (self.plan.options, group.start);
        let record = self.slots.records.get(lead)?;
        if !record.is_running() {
            self.slots.progress.get_mut(group)?.iter_mut().for_each(|own| own.stepped = 0);
            return Some(false);
        }
        for_sides!(side in self.plan.shape => {
            let g = answer.g[side].get(lead).copied().unwrap_or(0.0);
            let part = &mut stage.parts[side as usize];
            part.at = options.process[side].at(record.clock, g, options.probability_flow);
            (part.reading, part.norms) = Default::default();
        });
        (stage.graphs, stage.elements, stage.moved) = Default::default();
        stage.number = record.stage;
        Some(true)
    }

    /// Finds the time of a group's next evaluation.
    #[inline(always)]
    pub(super) fn choose<const GENERAL: bool>(
        &mut self,
        lead: usize,
        stage: &mut Stage,
    ) -> Option<Outcome> {
        let (record, progress) =
            (self.slots.records.get_mut(lead)?, self.slots.progress.get(lead)?);
        Some(
            self.plan
                .choose::<GENERAL>(stage, record, progress)
                .map_err(|fault| (fault.status, lead)),
        )
    }

    /// Says how a group is to change, and moves its clock if the result is sure to be finite.
    #[inline(always)]
    pub(super) fn settle<const GENERAL: bool>(
        &mut self,
        lead: usize,
        arrays: &Arrays<T>,
        stage: &mut Stage,
    ) -> Option<Outcome> {
        let (record, progress) =
            (self.slots.records.get_mut(lead)?, self.slots.progress.get_mut(lead)?);
        self.plan.decide::<GENERAL>(stage, record, progress);
        for_sides!(side in self.plan.shape => {
            let PartStage { reading, norms, update, echo, .. } = &stage.parts[side as usize];
            let factor = if arrays.factors[side].is_empty() { 1.0 } else { LARGEST_FACTOR };
            let noise = match GENERAL {
                // The caller's draws are at most their norm.
                true => factor * (LARGEST_DRAW + norms[1]) * (update.noise.abs() + echo.abs()),
                false => LARGEST_DRAW * update.noise.abs(),
            };
            if !stage.step(side).fits::<T>(reading.size, noise) {
                return Some(Err((Status::Overflow, lead)));
            }
        });
        self.plan.commit(stage, record, progress);
        Some(Ok(()))
    }

    /// Ends one graph's stage, in which no element `moved` further.
    #[inline(always)]
    pub(super) fn close(
        &mut self,
        slot: usize,
        stage: &Stage,
        moved: f64,
        stream: Stream,
    ) -> Option<()> {
        let record = self.slots.records.get_mut(slot)?;
        let earlier =
            if stage.number > self.plan.options.corrector_steps { record.moved } else { 0.0 };
        (record.stream, record.moved) = (stream, moved * moved + earlier);
        self.publish(slot)
    }

    #[cold]
    pub(super) fn freeze(&mut self, group: Range<usize>, (status, culprit): Failure) -> Option<()> {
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
}
