//! The write pass: z += a z + b out + c previous + d w.

use core::convert::identity;
use core::mem::replace;

use super::layout::{Stretch, page_ahead};
use super::mirror::{mirror, transposed};
use super::part::{fetch, load_or_zero};
use super::update::Splat;
use super::{CHUNK, Draws, Layout, Move, Part};
use crate::simd::{Isa, MAX_LANES, Real, Span, Vector, Window, dispatch};

/// `factor != 0.0`. The compiler repeats the test at each element, and a microcontroller would do
/// that one in software.
#[inline(always)]
fn is_used(factor: f64) -> bool {
    factor.to_bits() << 1 != 0
}

impl<T: Real> Part<'_, T> {
    /// Applies a move to `z`, and returns the most that an element moved.
    #[cfg_attr(target_os = "none", inline(always))]
    #[cfg_attr(not(target_os = "none"), inline(never))]
    pub fn write(&mut self, z: &mut [T], step: &Move, draws: &mut Draws<T>) -> Option<f64> {
        let (level, layout) = (self.level, self.layout);
        let moved = match self.extras.is_none() && step.is_noisy_predictor() && level.is_wide() {
            true => dispatch!(wide level, isa => self.write_chunks::<_, true>(isa, z, step, draws)),
            false => dispatch!(level, isa => self.write_chunks::<_, false>(isa, z, step, draws)),
        };
        if let Layout::Triangle { n, stride } = layout {
            mirror(level, z, n, stride)?;
        }
        moved
    }

    #[inline(always)]
    fn write_chunks<I: Isa, const PLAIN: bool>(
        &mut self,
        isa: I,
        z: &mut [T],
        step: &Move,
        draws: &mut Draws<T>,
    ) -> Option<f64> {
        let (mut moved, mut cursor) = (T::Vector::<I>::splat(isa, T::ZERO), self.layout.cursor());
        let drawn = self.is_noisy::<PLAIN>(step) && self.extras::<PLAIN>().noise.is_empty();
        let ahead = self.layout.next_graph::<T>().or(page_ahead::<T>());
        while cursor.left() > 0 {
            let count = if drawn { cursor.left().min(CHUNK) } else { cursor.left() };
            let draws = if drawn { draws.next(self.level, count)? } else { &[] };
            let stretch = Stretch { cursor: &mut cursor, count, ahead };
            moved = self.advance::<_, PLAIN, false>(moved, stretch, z, step, draws)?;
        }
        Some(moved.largest_lane().to_f64())
    }

    #[inline(always)]
    fn is_noisy<const PLAIN: bool>(&self, step: &Move) -> bool {
        PLAIN || is_used(step.update.noise) || !self.extras::<PLAIN>().held.is_empty()
    }

    /// Returns `moved`, raised to the most that each lane did. With `ROWS`, the stretch is a whole
    /// triangle that has one vector a row, and it is mirrored while it is in registers.
    #[inline(always)]
    pub(super) fn advance<V: Vector<Elem = T>, const PLAIN: bool, const ROWS: bool>(
        &mut self,
        mut moved: V,
        Stretch { cursor, count, ahead }: Stretch,
        z: &mut [T],
        step: &Move,
        draws: &[T],
    ) -> Option<V> {
        let (extras, [dense, packed]) = (self.extras::<PLAIN>(), cursor.bounds());
        let (zero, noisy, &Move { ref update, remember }) =
            (moved.constant(0.0), self.is_noisy::<PLAIN>(step), step);
        let (z, out, previous, draws) = match PLAIN {
            true => (
                z.get_mut(..dense)?,
                self.out.get(..dense)?,
                self.previous.get_mut(..packed)?,
                draws.get(..count)?,
            ),
            false => (z, self.out, &mut *self.previous, draws),
        };
        let (recalls, remembers) =
            (!PLAIN && is_used(update.previous), PLAIN || remember.is_some());
        let change = Splat::new(zero, update.change);
        let memory = Splat::new(zero, remember.unwrap_or_default());
        let (c, d) = (zero.constant(update.previous), zero.constant(update.noise));
        let (mean, std) = (zero.constant(extras.marginal.0), zero.constant(extras.marginal.1));
        let mut moved_to = identity(
            #[inline(always)]
            |span: Span, z: &[T]| {
                fetch::<_, PLAIN>(span, ahead, [z, out, previous, extras.noise]);
                let old = span.dense.load(zero, z)?;
                let out = load_or_zero::<_, PLAIN>(zero, span.dense, out)?;
                let (mut step, mut drift) = (change.apply(old, out), memory.apply(old, out));
                if recalls {
                    step = c.fma(span.packed.load(zero, previous)?, step);
                }
                let w = if noisy { extras.noise(zero, span, draws)? } else { zero };
                step = d.fma(w, step);
                let mut new = old + step;
                if !extras.held.is_empty() {
                    let held = span.dense.load(zero, extras.held)?;
                    new = held.where_nan(new, mean * held + std * w);
                    (step, drift) = (held.where_nan(step, zero), held.where_nan(drift, zero));
                }
                moved = moved.at_least_abs(step);
                if remembers {
                    span.packed.store(drift, previous)?;
                }
                Some(new)
            },
        );
        // A load waits for an earlier masked store that it overlaps, even in idle lanes. Short rows
        // would each wait for the last, so a row's end is stored only after the next one's load.
        if !ROWS {
            let mut pending = (Window::empty(dense), zero);
            cursor.walk::<V>(
                count,
                #[inline(always)]
                |span| {
                    let own = (span.dense, moved_to(span, z)?);
                    let (window, new) = if span.long { own } else { replace(&mut pending, own) };
                    window.store(new, z)
                },
            )?;
            pending.0.store(pending.1, z)?;
        } else {
            let mut rows = [zero; MAX_LANES];
            cursor.rows::<V>(
                true,
                #[inline(always)]
                |k, span| moved_to(span, z).map(|new| rows[k % MAX_LANES] = new),
            )?;
            let columns = transposed(rows);
            cursor.rows::<V>(
                true,
                #[inline(always)]
                |k, span| {
                    span.dense.store(rows[k % MAX_LANES], z)?;
                    cursor.below(k)?.store(columns[k % MAX_LANES], z)
                },
            )?;
        }
        Some(moved)
    }
}
