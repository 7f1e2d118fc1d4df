//! DVS under a budget: feedback, graph by graph, sets dt_base and kappa_ref.
//!
//! dt_base shares the time that is left among the steps that are left, and kappa_ref is the
//! geometric mean of Vbar so far. Eq. 15 then only lengthens steps. Time saved where the drift is
//! calm shortens every later step, whereas time lost would fall on the last ones, whose errors
//! nothing corrects.

use super::dvs::Constants;
use super::{Memory, grid_step};
use crate::process::power;

/// The base grid's power where the noise vanishes at the end. The drift steepens there, which no
/// feedback can foresee.
pub const TAPER: f64 = 1.3;
const LONGEST_STRETCH: f64 = 3.0;
/// Keeps Vbar finite.
const CAP: f64 = 1e100;

/// The first of `steps` steps that are to cover `left`, from a base grid of power `rho`.
#[inline(never)]
pub fn step(
    constants: &Constants,
    memory: &mut Memory,
    (s, variation): (f64, [f64; 2]),
    (left, steps, rho): (f64, u32, f64),
) -> f64 {
    let base = grid_step(left, steps, rho);
    if memory.steps == 0 || !constants.is_active(s) {
        return base;
    }
    let smoothed = constants.smooth(&mut memory.smoothed, variation, CAP);
    let floored = smoothed + constants.eps_num;
    memory.scale = match memory.scale > 0.0 {
        true => memory.scale * power(floored / memory.scale, 1.0 / f64::from(memory.steps)),
        false => floored,
    };
    let wanted = base * constants.stretch(memory.scale, smoothed).clamp(1.0, LONGEST_STRETCH);
    // This step's share, if the later ones keep their base lengths.
    left * (wanted / (wanted + (left - base)))
}
