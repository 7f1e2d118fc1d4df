//! The write pass: z += a z + b out + c previous + d w.

use super::layout::Span;
use super::mirror::mirror;
use super::part::load_or_zero;
use super::update::Splat;
use super::{CHUNK, Draws, Extras, Move, Part};
use crate::FULL;
use crate::simd::{Isa, Real, Vector, dispatch};

impl<T: Real> Part<'_, T> {
    /// Applies a move to `z`, and returns the most that an element moved.
    #[inline(always)]
    pub fn write(&mut self, z: &mut [T], step: &Move, draws: &mut Draws<T>) -> Option<f64> {
        let Move { update, remember } = step;
        let plain = self.extras.is_none()
            && remember.is_some()
            && update.previous == 0.0
            && update.noise != 0.0;
        let moved = match plain && self.level.is_wide() {
            true => dispatch!(self.level, isa => self.advance::<_, true>(isa, z, step, draws)),
            false => dispatch!(self.level, isa => self.advance::<_, false>(isa, z, step, draws)),
        };
        if let Some((n, stride)) = self.layout.symmetric() {
            mirror(self.level, z, n, stride)?;
        }
        moved
    }

    /// A `PLAIN` move is a noisy predictor's.
    #[inline(always)]
    fn advance<I: Isa, const PLAIN: bool>(
        &mut self,
        isa: I,
        z: &mut [T],
        &Move { ref update, remember }: &Move,
        draws: &mut Draws<T>,
    ) -> Option<f64> {
        let zero = T::Vector::<I>::splat(isa, T::ZERO);
        let extras =
            if PLAIN || !FULL { &Extras::NONE } else { self.extras.unwrap_or(&Extras::NONE) };
        let out = if PLAIN { self.out.get(..z.len())? } else { self.out };
        let noisy = PLAIN || update.noise != 0.0 || !extras.held.is_empty();
        let (recalls, remembers) = (!PLAIN && update.previous != 0.0, PLAIN || remember.is_some());
        let (mut rest, mut previous, mut moved) = (self.layout, &mut *self.previous, zero);
        while rest.len() > 0 {
            let count = rest.len().min(CHUNK);
            let drawn = noisy && extras.noise.is_empty();
            let draws = if drawn { draws.next(self.level, count)? } else { &[] };
            let later = previous.split_off_mut(count.min(previous.len())..)?;
            let own = core::mem::replace(&mut previous, later);
            // With equal lengths, one bounds check serves both.
            let previous = if PLAIN { own.get_mut(..count)? } else { own };
            let change = Splat::new(zero, update.change);
            let memory = Splat::new(zero, remember.unwrap_or_default());
            let (c, d) = (zero.constant(update.previous), zero.constant(update.noise));
            let (mean, std) = (zero.constant(extras.marginal.0), zero.constant(extras.marginal.1));
            // A load waits for an earlier masked store that it overlaps, even in idle lanes. Short
            // rows would each wait for the last, so a store is made only after the next load.
            let mut pending = (Span::default(), zero);
            rest.walk::<T::Vector<I>>(
                count,
                #[inline(always)]
                |span| {
                    let old = span.load(zero, z, span.dense)?;
                    let out = load_or_zero::<_, PLAIN>(zero, span, out, span.dense)?;
                    let (mut step, mut drift) = (change.apply(old, out), memory.apply(old, out));
                    if recalls {
                        step = c.fma(span.load(zero, previous, span.packed)?, step);
                    }
                    let w = if noisy { extras.noise(zero, span, draws)? } else { zero };
                    step = d.fma(w, step);
                    let mut new = old + step;
                    if !extras.held.is_empty() {
                        let held = span.load(zero, extras.held, span.dense)?;
                        new = held.where_nan(new, mean * held + std * w);
                        (step, drift) = (held.where_nan(step, zero), held.where_nan(drift, zero));
                    }
                    moved = moved.at_least(step.magnitude());
                    if remembers {
                        span.store(drift, previous, span.packed)?;
                    }
                    let (span, new) = match isa.is_wide() {
                        true => core::mem::replace(&mut pending, (span, new)),
                        false => (span, new),
                    };
                    if span.count > 0 { span.store(new, z, span.dense) } else { Some(()) }
                },
            )?;
            pending.0.store(pending.1, z, pending.0.dense)?;
        }
        Some(moved.largest_lane().to_f64())
    }
}
