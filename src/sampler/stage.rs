//! The scalar heart of the state machine: from what a stage read, to what it writes.
//!
//! A step is `corrector_steps` Langevin stages, the predictor, and for Heun a second stage. Each
//! stage spends one evaluation.

use libm::sqrt;

use super::Options;
use super::plan::Plan;
use super::record::{Progress, Record};
use crate::control::{Length, Observation, land, variation_score};
use crate::error::{Error, Result, Status};
use crate::kernel::{Move, Query, Reading, Update};
use crate::noise::LARGEST_DRAW;
use crate::pair::{Pair, Side};
use crate::process::Coefficients;
use crate::solver::{Solver, Step, heun};

/// The readings of the graphs that share a clock.
#[derive(Default)]
pub(crate) struct Pool {
    graphs: f64,
    /// Sums of |f - previous f|^2, weighted by the noise factors.
    scaled_change: Pair<f64>,
    /// Sums of |score| and of |w|.
    norms: Pair<(f64, f64)>,
    changed: f64,
    moved: f64,
    /// The largest [`Reading::size`].
    pub size: Pair<f64>,
}

impl Pool {
    /// A bound on every draw of one part, the caller's included.
    #[inline]
    pub fn largest_draw(&self, side: Side) -> f64 {
        LARGEST_DRAW + self.norms[side].1
    }

    #[inline]
    pub fn add_graph(&mut self, moved: f64) {
        self.graphs += 1.0;
        self.moved += moved;
    }

    #[inline]
    pub fn add(&mut self, side: Side, reading: &Reading) {
        self.scaled_change[side] += reading.scaled_change;
        self.changed += reading.change;
        self.size[side] = self.size[side].max(reading.size);
        if reading.noise > 0.0 {
            self.norms[side].0 += sqrt(reading.score);
            self.norms[side].1 += sqrt(reading.noise);
        }
    }
}

impl Options<'_> {
    /// The sums that a stage needs. Given noise is summed to see that it is finite.
    #[inline]
    pub(crate) fn query(&self, at: &Coefficients, corrects: bool) -> Query {
        let needs_norms = corrects || self.solver.uses_langevin() || self.given_noise;
        Query { drift: at.drift, score: needs_norms.then_some(at.score) }
    }

    /// The predictor's step over `span` = (s, dt), for one part.
    #[inline]
    pub(crate) fn step(
        &self,
        side: Side,
        at: &Coefficients,
        pool: &Pool,
        span: (f64, f64),
    ) -> Step<'_> {
        let (score, noise) = pool.norms[side];
        Step {
            process: &self.process[side],
            at: *at,
            s: span.0,
            dt: span.1,
            h: self.langevin.step_size(noise, score, at),
            langevin: &self.langevin,
            probability_flow: self.probability_flow,
            denoise: false,
        }
    }
}

impl Plan<'_> {
    /// Moves a graph's record past its current stage, and says how its X and A are to change.
    #[inline]
    pub fn decide(
        &self,
        (record, progress): (&mut Record, &mut Progress),
        at: &Pair<Coefficients>,
        pool: &Pool,
    ) -> Result<Pair<Move>> {
        let options = self.options;
        let mut moves = Pair::<Move>::default();
        let stage = record.stage;
        record.stage += 1;
        if stage < options.corrector_steps {
            for side in self.shape.sides() {
                let step = options.step(side, &at[side], pool, (progress.s, 0.0));
                moves[side].update = options.langevin.update(step.h, &step.at);
            }
        } else if stage == options.corrector_steps {
            self.predict((record, progress), at, pool, &mut moves)?;
        } else {
            let dt = record.clock - progress.s;
            for side in self.shape.sides() {
                moves[side].update =
                    heun::correction(at[side].drift, dt, record.owed[side as usize]);
            }
            self.complete(record, progress);
        }
        Ok(moves)
    }

    #[inline]
    fn predict(
        &self,
        (record, progress): (&mut Record, &mut Progress),
        at: &Pair<Coefficients>,
        pool: &Pool,
        moves: &mut Pair<Move>,
    ) -> Result {
        let (options, s) = (self.options, progress.s);
        if progress.steps >= options.max_steps {
            return Err(Error::failure(Status::StepLimit as i32));
        }
        let mut seen =
            Observation { s, variation: [0.0; 2], moved: pool.moved, changed: pool.changed };
        for side in self.shape.sides().filter(|_| progress.steps > 0) {
            let change = pool.scaled_change[side] / pool.graphs;
            seen.variation[side as usize] =
                variation_score(change, at[side].diffusion, self.controller.eps_num());
        }
        let next = self.next_time(record, &seen)?;
        let (dt, last) = (next - s, self.controller.is_over(next));
        let singular = self.generative && (last || heun::is_too_near_the_end(next, dt));
        let solver =
            if options.solver.is_heun() && singular { Solver::Euler } else { options.solver };
        for side in self.shape.sides() {
            let denoise = last && self.denoise[side];
            let step = Step { denoise, ..options.step(side, &at[side], pool, (s, dt)) };
            let mut update = solver.update(&step);
            if solver == Solver::HeunQuietTrial {
                record.owed[side as usize] = update.noise;
                update = Update { noise: 0.0, ..update };
            }
            let echo = match solver {
                Solver::Averaged => {
                    core::mem::replace(&mut record.owed[side as usize], update.noise)
                }
                _ => 0.0,
            };
            let echo = if denoise { 0.0 } else { echo };
            moves[side] = Move { remember: Some(at[side].drift), echo, ..Move::plain(update) };
        }
        (record.clock, progress.variation) = (next, seen.variation);
        if !solver.is_heun() {
            self.complete(record, progress);
        }
        Ok(())
    }

    /// The controller's choice, cut short at a snapshot. A step is kept for each one still to come.
    #[inline]
    fn next_time(&self, record: &mut Record, seen: &Observation) -> Result<f64> {
        let steps_left = self.steps_within(record.allowance);
        let next = self.controller.next(&mut record.memory, seen, steps_left)?;
        Ok(match self.stops_after(seen.s) {
            [] => next,
            stops @ &[stop, ..] if steps_left as usize <= stops.len() + 1 => stop,
            &[stop, ..] => land(seen.s, next, stop),
        })
    }

    #[inline]
    fn complete(&self, record: &mut Record, progress: &mut Progress) {
        let cost = match self.options.length {
            Some(Length::Steps(_)) => 1,
            Some(Length::Evaluations(_)) => record.stage,
            None => 0,
        };
        record.allowance = record.allowance.saturating_sub(cost);
        record.stage = if self.controller.is_over(record.clock) { Record::FINISHED } else { 0 };
        let dt = record.clock - progress.s;
        *progress = Progress {
            s: record.clock,
            dt,
            smoothed: record.memory.smoothed,
            shortest: if progress.steps == 0 { dt } else { progress.shortest.min(dt) },
            longest: progress.longest.max(dt),
            steps: progress.steps.saturating_add(1),
            stepped: 1,
            ..*progress
        };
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
