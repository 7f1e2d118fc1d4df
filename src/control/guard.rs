//! The stiffness guard. DVS alone accepts dx = -5000 x dt + dW with twice the true variance.

use super::{Memory, Observation};
use crate::error::{Error, Result, Status};

/// A step is at most this fraction of |change in z| / |change in f|, the drift's time scale.
const FRACTION: f64 = 0.05;
/// The first step and the shortest one, as a fraction of the span.
const FLOOR: f64 = 1e-6;
/// At this fraction of the time scale, Euler's stationary variance is off by a tenth.
const TOLERATED: f64 = 0.2;
/// The time scale also dips wherever a moving drift passes through zero, but only for a few steps.
const STRIKES: u32 = 256;

/// The longest step that keeps the run stable.
#[inline]
pub fn limit(memory: &mut Memory, seen: &Observation, span: f64) -> Result<f64> {
    let floor = FLOOR * span;
    if memory.steps == 0 {
        return Ok(floor);
    }
    // Sums that vanish or overflow say nothing, so the last limit stands.
    if seen.moved > 0.0 && (seen.moved + seen.changed).is_finite() {
        let time_scale = libm::sqrt(seen.moved / seen.changed);
        memory.scale = (FRACTION * time_scale).max(floor).min(span);
        memory.strikes =
            if floor > TOLERATED * time_scale { memory.strikes.saturating_add(1) } else { 0 };
    }
    if memory.strikes > STRIKES {
        return Err(Error::failure(Status::TooStiff as i32));
    }
    Ok(if memory.scale > 0.0 { memory.scale } else { span })
}

/// At this many time scales a step, Euler's errors grow from step to step.
const UNSTABLE: f64 = 2.05;
const UNSTABLE_STRIKES: u32 = 5;

/// Under a budget steps cannot shorten, so a run whose steps of `dt` stay unstable fails.
pub fn check_budgeted(memory: &mut Memory, seen: &Observation, dt: f64) -> Result {
    let unstable = seen.moved > 0.0 && dt > UNSTABLE * libm::sqrt(seen.moved / seen.changed);
    memory.strikes = if unstable { memory.strikes.saturating_add(1) } else { 0 };
    if memory.strikes < UNSTABLE_STRIKES {
        Ok(())
    } else {
        Err(Error::failure(Status::TooStiff as i32))
    }
}
