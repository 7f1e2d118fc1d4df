//! The merged step, with each draw spread over two steps: its noise is (w + the previous w) / 2.
//! Order 1.
//!
//! That is the method of Leimkuhler and Matthews (2013). It keeps a Gaussian's variance exactly at
//! any stable h, so one long Langevin step can stand in for many short ones. Here `snr` is that of
//! a corrector that steps every 0.001 of the clock, and h grows with dt to match it.

use super::{Langevin, Step, merged};
use crate::kernel::Update;
use crate::simd::sqrt;

const CORRECTOR_SPACING: f64 = 1e-3;
/// A long step follows one stale guess, and so mixes less than the short ones that it stands for.
/// It is lengthened by this times its own length. This and the next two were fitted on GDSS's
/// molecule models.
const STALENESS: f64 = 0.75;
/// A step covers at most this part of the way to the guess. Twice the predictor's share comes off
/// that, since a coarse grid bears less.
const LONGEST: f64 = 0.56;
/// The Langevin variance is halved this many steps before the end, so that the sample settles.
const SETTLING: f64 = 3.0;

/// The step, with half of its own draw. The sampler adds the other half to the next step.
#[inline(never)]
pub fn update(step: &Step) -> Update {
    // Lengths are parts of the way to the guess. This is one corrector step's.
    let short = 2.0 * step.langevin.snr * step.langevin.snr;
    let wanted = short * step.dt / CORRECTOR_SPACING;
    let room = (LONGEST - 2.0 * step.at.diffusion * step.dt / step.at.variance).max(0.0);
    // Networks that do not see the time give a small score once the state is cool. The schedule's
    // variance keeps h from growing with that.
    let variance = (step.h() / short).min(step.at.variance);
    let h = variance * (wanted * (1.0 + STALENESS * wanted)).min(room);

    let (left, settling) = (1.0 - step.s, SETTLING * step.dt);
    let settled = left * left / (left * left + settling * settling);
    // A plain corrector runs hotter than its scale_eps, by about this.
    let heat = 1.0 + short.min(LONGEST) / 2.0;
    let scale_eps = step.langevin.scale_eps * sqrt(settled * heat);
    let update = merged::with_langevin(step, h, &Langevin { scale_eps, ..*step.langevin });
    Update { noise: update.noise / 2.0, ..update }
}
