//! Options, checked against each other and with their defaults filled in.

use super::Options;
use crate::batch::Shape;
use crate::control::{Control, Controller, Ending, Length, count_until, increasing};
use crate::error::{Result, require};
use crate::pair::Pair;
use crate::process::Process;
use crate::simd::Level;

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
}

impl<'a> Options<'a> {
    /// The controller of a run with these options on this shape, for use in a time loop of the
    /// caller's own.
    pub fn controller(&self, shape: &Shape) -> Result<Controller<'a>> {
        self.controller_to(shape, self.end)
    }

    fn processes(&self, shape: &Shape) -> impl Iterator<Item = &Process> {
        shape.sides().map(|side| &self.process[side])
    }

    fn natural_end(&self, shape: &Shape) -> f64 {
        self.processes(shape).map(Process::default_end).fold(1.0, f64::min)
    }

    fn controller_to(&self, shape: &Shape, end: Option<f64>) -> Result<Controller<'a>> {
        let end = end.unwrap_or(self.natural_end(shape));
        let completed;
        let control = match (&self.control, self.preset) {
            (Control::Dvs(given), Some(preset)) => {
                completed = Control::Dvs(preset.complete(given, self.solver.is_heun())?);
                &completed
            }
            (control, preset) => {
                require(preset.is_none(), c"preset: needs the DVS control")?;
                control
            }
        };
        let ending = |process: &Process| match process {
            Process::Drift(_) => Ending::Raw,
            _ if process.marginal(1.0).1 > 0.0 => Ending::Noisy,
            _ => Ending::Noiseless,
        };
        let ending = self.processes(shape).map(ending).max().unwrap_or(Ending::Raw);
        let inside = self.start >= 0.0 && end <= 1.0;
        require(
            inside || ending == Ending::Raw,
            c"start, end: a score SDE or a bridge runs within 0 to 1",
        )?;
        Controller::new(control, (self.start, end), self.length.is_some(), ending)
    }

    /// Refuses a process, solver and corrector that do not go together.
    pub(crate) fn check_method(&self, shape: &Shape) -> Result {
        self.langevin.check()?;
        let replays = self.given_noise && self.solver == crate::solver::Solver::Averaged;
        require(!replays, c"given_noise: the averaged solver draws its own")?;
        require(self.corrector_steps <= MAX_CORRECTOR_STEPS, c"corrector_steps: at most 1000")?;
        self.processes(shape).try_for_each(|process| {
            process.check()?;
            self.solver.check(process)?;
            let corrects = self.corrector_steps == 0 || process.is_generative();
            require(corrects, c"corrector_steps: a corrector needs a score SDE or a bridge")?;
            let flows = !self.probability_flow || matches!(process, Process::Score(..));
            require(flows, c"probability_flow: needs a score SDE")
        })
    }
}

impl<'a> Plan<'a> {
    pub fn new(options: &'a Options<'a>, shape: Shape, end: Option<f64>) -> Result<Self> {
        options.check_method(&shape)?;
        let controller = options.controller_to(&shape, end)?;
        let reaches_data = controller.end >= options.natural_end(&shape);
        let denoise =
            |process: Process| options.denoise.unwrap_or(reaches_data && process.is_generative());
        let plan = Self {
            options,
            shape,
            controller,
            level: Level::new(options.instruction_set)?,
            denoise: options.process.map(denoise),
            generative: options.processes(&shape).any(Process::is_generative),
        };
        let (times, span) = (options.snapshot_times, options.start..=plan.controller.end);
        let inside = increasing(times) && times.iter().all(|time| span.contains(time));
        require(inside, c"snapshot_times: must increase, from start to end")?;
        require(options.max_steps > 0, c"max_steps: must be above 0")?;
        let enough =
            plan.steps_within(plan.allowance()) as usize > plan.stops_after(options.start).len();
        require(enough, c"steps, evaluations: too few for one step to each snapshot and the end")?;
        Ok(plan)
    }

    /// Refuses a later end if a graph has `finished` with its noise removed.
    pub fn check_extensible(&self, finished: bool) -> Result {
        let denoised = finished && self.shape.sides().any(|side| self.denoise[side]);
        require(!denoised, c"end: a run cannot go on after its denoised end")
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
            [before @ .., last] if *last >= self.controller.end => {
                before.get(count_until(before, s)..)
            }
            all => all.get(count_until(all, s)..),
        }
        .unwrap_or_default()
    }
}
