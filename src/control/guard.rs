//! The stiffness guard. DVS alone accepts dx = -5000 x dt + dW with twice the true variance.
//!
//! |change in z| / |change in f| is the drift's time scale, and no step is over a twentieth of it.
//! But one stiff mode among D calm, noisy ones looks up to sqrt(D) times calmer than it is. Within
//! that factor, feedback on [`Modes::covered`] finds the limit. A drift with randomness of its own
//! looks like such a mode, until shorter steps fail to calm it.

use super::{Memory, Observation};
use crate::error::{Checked, TOO_STIFF};
use crate::simd::{Vector, sqrt};

/// A step is at most this fraction of the time scale.
const FRACTION: f64 = 0.05;
/// The first step and the shortest one, as a fraction of the span.
const FLOOR: f64 = 1e-6;
/// At this fraction of the time scale, Euler's stationary variance is off by a tenth.
const TOLERATED: f64 = 0.2;
/// The time scale also dips wherever a moving drift passes through zero, but only for a few steps.
const STRIKES: u32 = 256;
/// The feedback makes this the median of [`Modes::covered`], which is noisy from step to step.
const AIM: f64 = 0.06;
/// It lengthens or shortens the limit by this factor a step.
const GAIN: f64 = 1.1;
/// About how many times the typical move the largest element's is.
const LARGEST_MOVE: f64 = 4.0;
/// Any stable mode is calm after fewer shortenings than this, so the drift is then taken as rough.
const ROUGH: u32 = 48;
/// A mode that is too stiff for the floor is unstable at this many times the floor.
const NEAR_FLOOR: f64 = 10.0;
/// [`Memory::strikes`] holds the strikes below this, and the count towards `ROUGH` in units of it.
const UNIT: u32 = 1 << 16;

/// What a sampler knows of a state's hidden modes.
#[derive(Clone, Copy, Debug)]
pub struct Modes {
    /// How many there may be: the number of elements.
    pub count: f64,
    /// |f - previous f|^2 / 2 |f|^2. Where noise drives modes of rates k, this is about dt times
    /// the mean of k weighted by k, in which the stiffest mode counts most.
    pub covered: f64,
    /// The latest step's length.
    pub dt: f64,
}

impl Modes {
    pub const UNKNOWN: Self = Self { count: 1.0, covered: 0.0, dt: 0.0 };

    /// The next limit after `last`, which is 0 at first, where the norms allow up to `longest`.
    #[inline(always)]
    fn feedback(&self, last: f64, longest: f64, roughness: &mut u32) -> f64 {
        if self.count == 1.0 {
            return longest;
        }
        // No mode can ask for less.
        let shortest = longest / (LARGEST_MOVE * sqrt(self.count));
        let heeded = *roughness < ROUGH;
        let abrupt = heeded && self.covered > AIM;
        if heeded {
            *roughness = if abrupt { *roughness + 1 } else { roughness.saturating_sub(2) };
        }
        match last {
            0.0 => shortest,
            _ if abrupt && last > shortest => last.at_most(self.dt) / GAIN,
            _ => last * GAIN,
        }
        .at_most(longest)
    }
}

/// The longest step that keeps the run stable.
#[inline(always)]
pub fn limit(memory: &mut Memory, seen: &Observation, modes: &Modes, span: f64) -> Checked<f64> {
    let floor = FLOOR * span;
    if memory.steps == 0 {
        return Ok(floor);
    }
    // Sums that vanish or overflow say nothing, so the last limit stands.
    if seen.moved > 0.0 && seen.moved.is_finite() && seen.changed.is_finite() {
        let (mut roughness, strikes) = (memory.strikes / UNIT, memory.strikes % UNIT);
        let time_scale = sqrt(seen.moved / seen.changed);
        let hidden = is_near_floor(memory, span) && modes.covered > TOLERATED;
        let strikes = match hidden || floor > TOLERATED * time_scale {
            true => strikes + 1,
            false => strikes.saturating_sub(1),
        };
        if strikes > STRIKES {
            return Err(TOO_STIFF);
        }
        let wanted = modes.feedback(memory.scale, FRACTION * time_scale, &mut roughness);
        memory.scale = wanted.at_least(floor).at_most(span);
        memory.strikes = roughness * UNIT + strikes;
    }
    Ok(if memory.scale > 0.0 { memory.scale } else { span })
}

#[inline]
fn is_near_floor(memory: &Memory, span: f64) -> bool {
    memory.scale < NEAR_FLOOR * FLOOR * span
}

/// Whether the drift is too stiff for the shortest steps at present.
pub fn is_struggling(memory: &Memory, span: f64) -> bool {
    !memory.strikes.is_multiple_of(UNIT) && is_near_floor(memory, span)
}

/// At this many time scales a step, Euler's errors grow from step to step.
const UNSTABLE: f64 = 2.05;
const UNSTABLE_STRIKES: u32 = 5;

/// Under a budget steps cannot shorten, so a run whose steps of `dt` stay unstable fails.
#[inline(always)]
pub fn check_budgeted(memory: &mut Memory, seen: &Observation, dt: f64) -> Checked {
    let unstable = seen.moved > 0.0 && dt > UNSTABLE * sqrt(seen.moved / seen.changed);
    memory.strikes = if unstable { memory.strikes.saturating_add(1) } else { 0 };
    if memory.strikes < UNSTABLE_STRIKES { Ok(()) } else { Err(TOO_STIFF) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A drift whose time scale is the root of `moved`.
    fn seen(moved: f64) -> Observation {
        Observation { moved, changed: 1.0, ..Observation::default() }
    }

    /// The memory after one step of 0.05 on a span of 1, from 5 strikes.
    fn after(scale: f64, roughness: u32, moved: f64, count: f64, covered: f64) -> Memory {
        let mut memory =
            Memory { scale, steps: 1, strikes: roughness * UNIT + 5, ..Memory::default() };
        let next = limit(&mut memory, &seen(moved), &Modes { count, covered, dt: 0.05 }, 1.0);
        assert_eq!(next, Ok(memory.scale));
        memory
    }

    #[test]
    fn feedback_moves_the_limit_between_its_bounds_until_the_drift_proves_rough() {
        // The norms allow 0.1, and no mode of 625 can ask for less than a hundredth of that.
        for (before, covered, expected) in [
            ((0.0, 0), 0.0, (0.001, 0)),
            ((0.011, 47), 0.07, (0.01, 48)),
            ((0.09, 0), 0.07, (0.05 / 1.1, 1)),
            ((0.01, 7), 0.06, (0.011, 5)),
            ((0.1, 0), 0.0, (0.1, 0)),
            ((0.001, 0), 1.0, (0.0011, 1)),
            ((0.01, 48), 1.0, (0.011, 48)),
        ] {
            let Memory { scale, strikes, .. } = after(before.0, before.1, 4.0, 625.0, covered);
            assert!((scale - expected.0).abs() < 1e-15, "{scale} from {before:?}");
            assert_eq!(strikes, expected.1 * UNIT + 4);
        }
        assert_eq!(after(0.001, 0, 4.0, 1.0, 1.0).scale, 0.1);
    }

    #[test]
    fn only_steps_that_are_too_stiff_near_the_floor_are_strikes() {
        let near = 10.0 * 1e-6;
        for (scale, covered, strikes) in [(9e-6, 0.21, 6), (9e-6, 0.2, 4), (near, 0.21, 4)] {
            assert_eq!(after(scale, 0, 4.0, 1.0, covered).strikes, strikes);
        }
        let edge = 1e-6 / 0.2;
        assert_eq!(0.2 * sqrt(edge * edge), 1e-6);
        assert_eq!(after(1e-6, 0, edge * edge, 1.0, 0.0).strikes, 4);
        for (scale, strikes, struggles) in
            [(19e-6, 1, true), (21e-6, 1, false), (2e-6, UNIT, false)]
        {
            assert_eq!(
                is_struggling(&Memory { scale, strikes, ..Memory::default() }, 2.0),
                struggles
            );
        }
    }

    #[test]
    fn a_budget_fails_at_its_fifth_unstable_step_in_a_row() {
        let steps = |moved, dt| {
            let mut memory = Memory::default();
            (0..9).take_while(|_| check_budgeted(&mut memory, &seen(moved), dt).is_ok()).count()
        };
        assert_eq!([steps(4.0, 4.11), steps(4.0, 4.1), steps(0.0, 4.11)], [4, 9, 9]);
    }
}
