//! DVS under a budget: feedback, graph by graph, sets dt_base and kappa_ref.

use super::dvs::Constants;
use super::{Memory, Observation, grid_step};
use crate::process::power;

const RHO: f64 = 1.5;
const RANGE: f64 = 2.0;

/// The first of `steps` steps that are to cover `left`.
pub fn step(constants: &Constants, memory: &mut Memory, seen: &Observation, left: f64, steps: u32) -> f64 {
    let base = grid_step(left, steps, RHO);
    if steps <= 1 || memory.steps == 0 || !constants.is_active(seen.s) {
        return base;
    }
    let smoothed = constants.smooth(&mut memory.smoothed, seen.variation, 1e100) + constants.eps_num;
    memory.scale = match memory.scale > 0.0 {
        true => memory.scale * power(smoothed / memory.scale, 1.0 / f64::from(memory.steps)),
        false => smoothed,
    };
    let stretch = constants.stretch(memory.scale, smoothed).max(1.0 / RANGE).min(RANGE);
    left * base * stretch / (base * stretch + left - base)
}
