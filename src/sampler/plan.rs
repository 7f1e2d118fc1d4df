//! Options, checked against each other and with their defaults filled in.

use super::Options;
use crate::FULL;
use crate::batch::Shape;
use crate::control::{Brief, Control, Controller, Ending, Length, count_until, increasing};
use crate::error::{Checked, NOT_BASIC, Result};
use crate::kernel::fits_chunk;
use crate::pair::Pair;
use crate::process::{Process, is_basic_power};
use crate::simd::{Level, Vector};
use crate::solver::Solver;

/// Far more than any use; it keeps stage numbers and costs clear of overflow.
const MAX_CORRECTOR_STEPS: u32 = 1000;

#[derive(Clone, Debug)]
pub(crate) struct Plan<'a> {
    pub options: &'a Options<'a>,
    pub shape: Shape,
    pub controller: Controller<'a>,
    pub level: Level,
    pub denoise: Pair<bool>,
    /// Whether a part's drift is singular at s = 1.
    pub generative: bool,
    /// Whether each graph takes Euler's or Heun's steps on its own clock, with no extras. Where
    /// vectors are wide, such runs have code of their own.
    pub plain: bool,
    /// Whether a plain run goes in waves: even a graph with no padding fits one chunk of draws.
    pub in_waves: bool,
}

impl<'a> Options<'a> {
    /// The controller of a run with these options on this shape, for use in a time loop of the
    /// caller's own.
    pub fn controller(&self, shape: &Shape) -> Result<Controller<'a>> {
        let mut controller = Controller::blank();
        self.configure(&mut controller, shape, self.end)?;
        Ok(controller)
    }

    fn processes(&self, shape: &Shape) -> impl Iterator<Item = &Process> {
        shape.sides().map(|side| &self.process[side])
    }

    fn natural_end(&self, shape: &Shape) -> f64 {
        self.processes(shape).map(Process::default_end).fold(1.0, Vector::at_most)
    }

    fn configure(
        &self,
        controller: &mut Controller<'a>,
        shape: &Shape,
        end: Option<f64>,
    ) -> Checked {
        let ending = |process: &Process| match process.is_generative() {
            false => Ending::Raw,
            true if process.marginal(1.0).1 > 0.0 => Ending::Noisy,
            true => Ending::Noiseless,
        };
        let brief = Brief {
            control: &self.control,
            preset: self.preset.filter(|_| FULL).map(|row| (row, row.gamma(self.solver.is_heun()))),
            start: self.start,
            end: end.unwrap_or(self.natural_end(shape)),
            counted: self.length.is_some(),
            ending: self.processes(shape).map(ending).fold(Ending::Raw, Ord::max),
        };
        require!(
            brief.start >= 0.0 && brief.end <= 1.0 || brief.ending == Ending::Raw,
            "start, end: a score SDE or a bridge runs within 0 to 1"
        );
        controller.configure(&brief)
    }

    /// Whether the basic build has all that they ask for, the processes apart.
    fn is_basic(&self) -> bool {
        let control = match &self.control {
            Control::Dvs(dvs) => self.length.is_none() && dvs.beta.is_none_or(is_basic_power),
            Control::Grid { rho } => is_basic_power(*rho),
            Control::Times(_) => false,
        };
        control && self.is_plain() && !self.probability_flow && self.preset.is_none()
    }

    /// See [`Plan::plain`].
    fn is_plain(&self) -> bool {
        let solver = self.solver == Solver::Euler || self.solver.is_heun();
        let extras = self.given_noise || self.is_pooled() || !self.snapshot_times.is_empty();
        solver && self.corrector_steps == 0 && !extras
    }

    /// Refuses a process, solver and corrector that do not go together.
    pub(crate) fn check_method(&self, shape: &Shape) -> Checked {
        if !FULL {
            require!(self.is_basic(), NOT_BASIC);
            return self.processes(shape).try_for_each(Process::check);
        }
        self.langevin.check()?;
        let replays = self.given_noise && self.solver == Solver::Averaged;
        require!(!replays, "given_noise: the averaged solver draws its own");
        require!(self.corrector_steps <= MAX_CORRECTOR_STEPS, "corrector_steps: at most 1000");
        self.processes(shape).try_for_each(|process| {
            process.check()?;
            self.solver.check(process)?;
            let corrects = self.corrector_steps == 0 || process.is_generative();
            require!(corrects, "corrector_steps: a corrector needs a score SDE or a bridge");
            let flows = !self.probability_flow || matches!(process, Process::Score(..));
            require!(flows, "probability_flow: needs a score SDE");
            Ok(())
        })
    }
}

impl<'a> Plan<'a> {
    pub fn new(options: &'a Options<'a>, shape: Shape, end: Option<f64>) -> Checked<Self> {
        let mut plan = Self::blank(options, shape);
        plan.prepare(end)?;
        Ok(plan)
    }

    /// What [`prepare`](Self::prepare) starts from. Filling it in place spares the stack.
    #[inline(always)]
    pub fn blank(options: &'a Options<'a>, shape: Shape) -> Self {
        let (controller, level) = (Controller::blank(), Level::Portable);
        Self {
            options,
            shape,
            controller,
            level,
            denoise: Pair::both(false),
            generative: false,
            plain: false,
            in_waves: false,
        }
    }

    pub fn prepare(&mut self, end: Option<f64>) -> Checked {
        let Self { options, shape, controller, .. } = self;
        options.check_method(shape)?;
        options.configure(controller, shape, end)?;
        self.level = Level::new(options.instruction_set)?;
        if self.level.is_wide() {
            (self.plain, self.in_waves) = (options.is_plain(), fits_chunk(shape.free(shape.nodes)));
        }
        let reaches_data = controller.end >= options.natural_end(shape);
        for side in shape.sides() {
            let generative = options.process[side].is_generative();
            self.denoise[side] = options.denoise.unwrap_or(reaches_data && generative);
            self.generative |= generative;
        }
        let (times, span) = (options.snapshot_times, options.start..=controller.end);
        let inside = increasing(times) && times.iter().all(|time| span.contains(time));
        require!(!FULL || inside, "snapshot_times: must increase, from start to end");
        require!(options.max_steps > 0, "max_steps: must be above 0");
        let enough = self.steps_within(self.allowance()) as usize
            > self.stops_after(self.options.start).len();
        require!(enough, "steps, evaluations: too few for one step to each snapshot and the end");
        Ok(())
    }

    /// Refuses a later end if a graph has `finished` with its noise removed.
    pub fn check_extensible(&self, finished: bool) -> Checked {
        let denoised = finished && self.shape.sides().any(|side| self.denoise[side]);
        require!(!denoised, "end: a run cannot go on after its denoised end");
        Ok(())
    }

    /// The steps or model calls that a graph may spend.
    pub fn allowance(&self) -> u32 {
        match self.options.length {
            Some(Length::Steps(count) | Length::Evaluations(count)) => count,
            None => u32::MAX,
        }
    }

    /// How many whole steps an allowance pays for.
    #[inline]
    pub fn steps_within(&self, allowance: u32) -> u32 {
        let Some(Length::Evaluations(_)) = self.options.length else { return allowance };
        let heun = self.options.solver.is_heun();
        // A generative run's last step has no second stage.
        let calls = allowance.saturating_add((heun && self.generative).into());
        calls.checked_div(self.options.corrector_steps + 1 + u32::from(heun)).unwrap_or(0)
    }

    /// The snapshot times that lie after `s` and before the end.
    #[inline]
    pub fn stops_after(&self, s: f64) -> &'a [f64] {
        match self.options.snapshot_times {
            _ if !FULL => None,
            [before @ .., last] if *last >= self.controller.end => {
                before.get(count_until(before, s)..)
            }
            all => all.get(count_until(all, s)..),
        }
        .unwrap_or_default()
    }
}
