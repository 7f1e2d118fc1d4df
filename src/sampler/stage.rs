//! The scalar heart of the state machine: from what a stage read, to what it writes.
//!
//! A step is `corrector_steps` Langevin stages, the predictor, and for Heun a second stage. Each
//! stage spends one evaluation.

use bytemuck::{Pod, Zeroable};

use super::Options;
use super::parts::Place;
use super::plan::Plan;
use super::record::{Progress, Record};
use crate::FULL;
use crate::control::{Length, Modes, Observation, land, variation_score};
use crate::error::{Checked, STEP_LIMIT, Status};
use crate::kernel::{Move, Query, Reading, Update};
use crate::pair::{Side, for_sides};
use crate::process::Coefficients;
use crate::simd::{Real, Vector};
use crate::solver::{Solver, Step, heun};

/// One stage of the graphs that share a clock.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Stage {
    pub parts: [PartStage; 2],
    pub graphs: f64,
    /// Their free elements.
    pub elements: u64,
    /// The square of the most that one of those moved in the last step.
    pub moved: f64,
    /// The time of the next evaluation.
    pub clock: f64,
    /// The predictor's V of X and of A.
    pub variation: [f64; 2],
    /// The evaluations that its step has had before it.
    pub number: u32,
    /// 1 if it is a predictor, whose drift is remembered.
    pub predicts: u16,
    /// 1 if it is the last of its step.
    pub completes: u16,
}

/// One stage of X or of A.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PartStage {
    pub at: Coefficients,
    /// Summed over the graphs, but for the score and the noise.
    pub reading: Reading,
    /// The sums of the graphs' |score| and |w|.
    pub norms: [f64; 2],
    pub update: Update,
    /// The scale at which the previous step's draw is added again.
    pub echo: f64,
}

impl Stage {
    /// Counts one more graph in.
    #[inline(always)]
    pub(super) fn join(&mut self, record: &Record, place: &Place) {
        self.graphs += 1.0;
        self.elements += (place.lengths.x + place.lengths.adj) as u64;
        if record.moved > self.moved {
            self.moved = record.moved;
        }
    }

    #[inline(always)]
    pub fn step(&self, side: Side) -> Move {
        let PartStage { at, update, .. } = &self.parts[side as usize];
        Move { update: *update, remember: (self.predicts == 1).then_some(at.drift) }
    }
}

impl PartStage {
    /// Why its read pass has failed, if it has.
    #[inline(always)]
    pub fn fault<T: Real>(&self, query: &Query) -> Option<Status> {
        if FULL && !query.fits::<T>() {
            return Some(Status::Overflow);
        }
        let finite = self.reading.is_finite() && self.at.diffusion <= f64::MAX;
        (!finite).then_some(Status::NotFinite)
    }
}

/// The sums that a stage takes.
#[inline(always)]
pub(crate) fn query(at: &Coefficients, norms: bool, stiffness: bool) -> Query {
    Query { drift: at.drift, stiffness, score: norms.then_some((at.score, 0.0)) }
}

impl Options<'_> {
    /// Whether a stage needs |score| and |w|. Given noise is summed to see that it is finite.
    #[inline(always)]
    pub(crate) fn needs_norms(&self, corrects: bool) -> bool {
        corrects || self.solver.uses_langevin() || self.given_noise
    }

    /// The predictor's step over (s, dt) for one part, from its |score| and |w|.
    #[inline(always)]
    pub(crate) fn step<'s>(
        &'s self,
        side: Side,
        at: &'s Coefficients,
        norms: [f64; 2],
        (s, dt): (f64, f64),
    ) -> Step<'s> {
        Step {
            process: &self.process[side],
            at,
            s,
            dt,
            norms,
            langevin: &self.langevin,
            probability_flow: self.probability_flow,
            denoise: false,
        }
    }
}

impl Plan<'_> {
    /// Sets the time of the next evaluation.
    #[inline(always)]
    pub(super) fn choose<const GENERAL: bool>(
        &self,
        stage: &mut Stage,
        record: &mut Record,
        progress: &Progress,
    ) -> Checked {
        let options = self.options;
        stage.predicts = (stage.number == options.corrector_steps).into();
        if stage.predicts == 0 {
            (stage.clock, stage.variation) = (record.clock, progress.variation);
            return Ok(());
        }
        if progress.steps >= options.max_steps {
            return Err(STEP_LIMIT);
        }
        let mut variation = [0.0; 2];
        if progress.steps > 0 {
            for_sides!(side in self.shape => {
                let PartStage { at, reading, .. } = &stage.parts[side as usize];
                let all = variation_score(reading.scaled_change, at.diffusion, self.controller.eps_num());
                variation[side as usize] = if GENERAL && stage.graphs > 1.0 { all / stage.graphs } else { all };
            });
        }
        stage.variation = variation;
        stage.clock = self.next_time::<GENERAL>(stage, variation, record, progress)?;
        Ok(())
    }

    /// Says how X and A are to change. The graph stays where it is until [`commit`](Self::commit).
    #[inline(always)]
    pub(super) fn decide<const GENERAL: bool>(
        &self,
        stage: &mut Stage,
        record: &mut Record,
        progress: &Progress,
    ) {
        if GENERAL {
            (stage.parts[0].echo, stage.parts[1].echo) = (0.0, 0.0);
        }
        if stage.predicts == 1 {
            return self.predict::<GENERAL>(stage, record, progress.s);
        }
        let corrects = GENERAL && stage.number < self.options.corrector_steps;
        stage.completes = (!corrects).into();
        for_sides!(side in self.shape => {
            let PartStage { at, norms, update, .. } = &mut stage.parts[side as usize];
            let (dt, owed) = (record.clock - progress.s, record.owed[side as usize]);
            *update = match corrects {
                true => self.options.langevin.update(*norms, at),
                false => heun::correction(at.drift, dt, owed),
            };
        });
    }

    #[inline(always)]
    fn predict<const GENERAL: bool>(&self, stage: &mut Stage, record: &mut Record, s: f64) {
        let (options, next) = (self.options, stage.clock);
        let (dt, last) = (next - s, self.controller.is_over(next));
        let singular = FULL && self.generative && (last || heun::is_too_near_the_end(next, dt));
        let solver =
            if options.solver.is_heun() && singular { Solver::Euler } else { options.solver };
        for_sides!(side in self.shape => {
            let (part, owed) = (&mut stage.parts[side as usize], &mut record.owed[side as usize]);
            let denoise = last && self.denoise[side];
            let mut update = if GENERAL { solver } else { Solver::Euler }
                .update(&Step { denoise, ..options.step(side, &part.at, part.norms, (s, dt)) });
            match solver {
                Solver::HeunQuietTrial => *owed = core::mem::take(&mut update.noise),
                _ if !GENERAL => {}
                Solver::Averaged if denoise => *owed = 0.0,
                Solver::Averaged => part.echo = core::mem::replace(owed, update.noise),
                _ => {}
            }
            part.update = update;
        });
        stage.completes = (!solver.is_heun()).into();
    }

    /// The controller's choice, cut short at a snapshot. A step is kept for each one still to come.
    #[inline(always)]
    fn next_time<const GENERAL: bool>(
        &self,
        stage: &Stage,
        variation: [f64; 2],
        record: &mut Record,
        &Progress { s, dt, .. }: &Progress,
    ) -> Checked<f64> {
        let (x, adj) = (&stage.parts[0].reading, &stage.parts[1].reading);
        let mut seen = Observation { s, variation, moved: stage.moved, changed: 0.0 };
        let mut modes = Modes::UNKNOWN;
        if self.controller.is_guarded() {
            let largest = x.largest_change.at_least(adj.largest_change);
            seen.changed = largest * largest;
            let covered = (x.change + adj.change) / (2.0 * (x.drift + adj.drift));
            modes = Modes { count: stage.elements as f64, covered, dt };
        }
        let steps_left = self.steps_within(record.allowance);
        let next =
            self.controller.next_with_modes(&mut record.memory, &seen, &modes, steps_left)?;
        Ok(match if GENERAL { self.stops_after(s) } else { &[] } {
            [] => next,
            stops @ &[stop, ..] if steps_left as usize <= stops.len() + 1 => stop,
            &[stop, ..] => land(s, next, stop),
        })
    }

    /// Moves a graph's clock and counts past a stage.
    #[inline(always)]
    pub(super) fn commit(&self, stage: &Stage, record: &mut Record, progress: &mut Progress) {
        (record.stage, record.clock) = (record.stage + 1, stage.clock);
        (progress.variation, progress.stepped) = (stage.variation, stage.completes.into());
        progress.evaluations = progress.evaluations.saturating_add(1);
        if stage.completes == 0 {
            return;
        }
        let cost = match self.options.length {
            Some(Length::Steps(_)) => 1,
            Some(Length::Evaluations(_)) => record.stage,
            None => 0,
        };
        record.allowance = record.allowance.saturating_sub(cost);
        record.stage = if self.controller.is_over(stage.clock) { Record::FINISHED } else { 0 };
        let dt = stage.clock - progress.s;
        (progress.s, progress.dt, progress.smoothed) = (stage.clock, dt, record.memory.smoothed);
        if progress.steps == 0 || dt < progress.shortest {
            progress.shortest = dt;
        }
        if dt > progress.longest {
            progress.longest = dt;
        }
        progress.steps = progress.steps.saturating_add(1);
    }

    /// What held elements become: their marginal at the record's clock, or at a denoised end their
    /// clean values.
    pub fn held_marginal(&self, side: Side, record: &Record) -> (f64, f64) {
        match record.stage == Record::FINISHED && self.denoise[side] {
            true => (1.0, 0.0),
            false => self.options.process[side].marginal(record.clock),
        }
    }
}
