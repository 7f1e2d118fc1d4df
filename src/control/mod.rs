//! Controllers choose the next step's length. They are scalars only.

mod budget;
mod dvs;
mod guard;
mod presets;
mod settings;

use bytemuck::{Pod, Zeroable};

pub use dvs::variation_score;
pub(crate) use guard::Modes;
pub use presets::Preset;
pub use settings::{Dvs, MAX_RANGES};

use crate::FULL;
use crate::error::{CLOCK_STALLED, Checked, NOT_BASIC, Result, positive};
use crate::process::power;
use crate::simd::Vector;

/// How step lengths are chosen.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "there is no heap to box it on")]
pub enum Control<'a> {
    /// From the drift variation. With a [`Length`], the library sets kappa_ref and the step bounds.
    Dvs(Dvs),
    /// The grid s_k = T (1 - (1 - k/n)^rho): uniform for rho = 1, quadratic for 2. It needs a
    /// [`Length`].
    Grid {
        /// The power.
        rho: f64,
    },
    /// Steps end at these increasing times. Those outside the span are passed over.
    Times(&'a [f64]),
}

/// How much work a run may take, for each graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// Exactly this many steps.
    Steps(u32),
    /// As many steps as fit in this many model calls, the corrector's included.
    Evaluations(u32),
}

/// What a controller remembers of one graph. It starts as all zeros.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Memory {
    /// The smoothed variation Vbar of X and of A.
    pub smoothed: [f64; 2],
    /// With a budget, the kappa_ref found so far. Otherwise the longest stable step, or 0.
    pub scale: f64,
    /// The steps chosen so far.
    pub steps: u32,
    /// The stiffness guard's counts.
    pub strikes: u32,
}

/// What a controller sees of one graph before a step.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Observation {
    /// The clock.
    pub s: f64,
    /// The drift variation score V of X and of A (Eq. 13).
    pub variation: [f64; 2],
    /// |z - previous z|^2 over both parts, or 0 if it is not known. Any norm will do, but the
    /// largest element's shows a stiff one best.
    pub moved: f64,
    /// |f - previous f|^2, in the same norm.
    pub changed: f64,
}

/// All that a controller knows of the processes: how the steepest of them ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ending {
    /// A raw drift. Only these are guarded, since the others are meant to steepen.
    Raw,
    /// At data with some noise left in it.
    Noisy,
    /// At clean data, where the drift is singular.
    Noiseless,
}

#[derive(Clone, Copy, Debug)]
enum Rule<'a> {
    Dvs { guarded: bool },
    Budget { ending: Ending },
    Grid { rho: f64 },
    Times(&'a [f64]),
}

/// What a controller is made from.
pub(crate) struct Brief<'b, 'a> {
    pub control: &'b Control<'a>,
    /// A row of Table 7, and its gamma for the solver if that is published.
    pub preset: Option<(&'b Preset, Option<f64>)>,
    pub start: f64,
    pub end: f64,
    /// Whether the number of steps is fixed.
    pub counted: bool,
    pub ending: Ending,
}

/// A [`Control`], checked and with its defaults filled in. It comes from
/// [`Options::controller`](crate::Options::controller).
#[derive(Clone, Debug)]
pub struct Controller<'a> {
    rule: Rule<'a>,
    constants: dvs::Constants,
    span: f64,
    pub(crate) end: f64,
    /// A run is over from this time on.
    over: f64,
}

impl<'a> Controller<'a> {
    /// What [`configure`](Self::configure) starts from. Filling it in place spares the stack.
    #[inline(always)]
    pub(crate) fn blank() -> Self {
        Self {
            rule: Rule::Times(&[]),
            constants: Default::default(),
            span: 0.0,
            end: 0.0,
            over: 0.0,
        }
    }

    pub(crate) fn configure(&mut self, brief: &Brief<'_, 'a>) -> Checked {
        let &Brief { control, preset, start, end, counted, ending } = brief;
        (self.span, self.end, self.over) = (end - start, end, end);
        require!(positive(self.span), "start, end: must be finite, with end after start");
        self.constants.eps_num = settings::EPS_NUM / self.span;
        self.rule = match control {
            Control::Dvs(settings) => {
                require!(
                    !FULL || !counted || preset.is_none() && settings.suits_a_budget(),
                    "kappa_ref, dt_base, dt_min, dt_max, eps_bound, preset: evaluations or steps sets these"
                );
                settings.resolve(self.span, preset, &mut self.constants)?;
                if counted {
                    Rule::Budget { ending }
                } else {
                    self.over -= self.constants.eps_bound;
                    Rule::Dvs {
                        guarded: ending == Ending::Raw
                            && preset.is_none()
                            && settings.has_default_bounds(),
                    }
                }
            }
            _ if preset.is_some() => {
                return Err(fault!(InvalidOption, "preset: needs the DVS control"));
            }
            &Control::Grid { rho } => {
                require!(positive(rho), "rho: must be above 0");
                require!(counted, "steps, evaluations: a grid needs one of the two");
                Rule::Grid { rho }
            }
            Control::Times(_) if !FULL => return Err(NOT_BASIC),
            Control::Times(times) => {
                require!(!counted, "steps, evaluations: cannot be given with times");
                require!(increasing(times), "times: must be finite and increasing");
                Rule::Times(times)
            }
        };
        Ok(())
    }

    /// The eps_num of Eq. 13.
    #[inline]
    pub fn eps_num(&self) -> f64 {
        self.constants.eps_num
    }

    /// Whether a run whose clock shows `s` is over.
    #[inline]
    pub fn is_over(&self, s: f64) -> bool {
        s >= self.over
    }

    /// The time at which the next step ends: after `seen.s`, and never past the end.
    ///
    /// Where the number of steps is fixed, `steps_left` counts this one and those after it.
    pub fn next(&self, memory: &mut Memory, seen: &Observation, steps_left: u32) -> Result<f64> {
        Ok(self.next_with_modes(memory, seen, &Modes::UNKNOWN, steps_left)?)
    }

    /// Whether a state that blows up now does so from stiffness.
    pub(crate) fn is_struggling(&self, memory: &Memory) -> bool {
        match self.rule {
            Rule::Budget { .. } => memory.strikes > 0,
            _ => guard::is_struggling(memory, self.span),
        }
    }

    /// Whether it reads more of an [`Observation`] than the clock and V.
    #[inline]
    pub(crate) fn is_guarded(&self) -> bool {
        matches!(self.rule, Rule::Dvs { guarded: true } | Rule::Budget { ending: Ending::Raw })
    }

    #[inline(always)]
    pub(crate) fn next_with_modes(
        &self,
        memory: &mut Memory,
        seen: &Observation,
        modes: &Modes,
        steps_left: u32,
    ) -> Checked<f64> {
        let (constants, s, left) = (&self.constants, seen.s, self.end - seen.s);
        let wanted = match &self.rule {
            Rule::Budget { .. } | Rule::Times(_) if !FULL => s,
            Rule::Budget { ending } => {
                let rho = if *ending == Ending::Noiseless { budget::TAPER } else { 1.0 };
                let dt =
                    budget::step(constants, memory, (s, seen.variation), (left, steps_left, rho));
                if *ending == Ending::Raw {
                    guard::check_budgeted(memory, seen, dt)?;
                }
                s + dt
            }
            Rule::Dvs { guarded } => {
                let adapts = memory.steps > 0 && constants.is_active(s);
                let dt = match adapts {
                    true => constants.step(&mut memory.smoothed, seen.variation),
                    false => constants.dt_base,
                };
                s + if *guarded {
                    dt.at_most(guard::limit(memory, seen, modes, self.span)?)
                } else {
                    dt
                }
            }
            Rule::Grid { rho } => s + grid_step(left, steps_left, *rho),
            Rule::Times(times) => times.get(count_until(times, s)).copied().unwrap_or(self.end),
        };
        memory.steps = memory.steps.saturating_add(1);
        let next = land(s, wanted, self.end);
        if next > s { Ok(next) } else { Err(CLOCK_STALLED) }
    }
}

/// The first of `steps` steps of a power grid over `left`. What remains is a power grid again.
fn grid_step(left: f64, steps: u32, rho: f64) -> f64 {
    left * (1.0 - power(1.0 - 1.0 / f64::from(steps.max(1)), rho))
}

/// Ends a step from `s` at `stop` if it would pass it, or leave only a sliver of rounding error.
pub(crate) fn land(s: f64, wanted: f64, stop: f64) -> f64 {
    if stop - wanted <= 1e-6 * (wanted - s) { stop } else { wanted }
}

pub(crate) fn increasing(times: &[f64]) -> bool {
    times.iter().all(|time| time.is_finite()) && times.is_sorted_by(|a, b| a < b)
}

/// How many of the increasing `times` are not after `s`.
pub(crate) fn count_until(times: &[f64], s: f64) -> usize {
    times.partition_point(|&time| time <= s)
}
