//! The read pass: the sums that size a step, and the check that its inputs are finite.

use bytemuck::{Pod, Zeroable};

use super::part::load_or_zero;
use super::update::Splat;
use super::{Affine, CHUNK, Draws, Extras, Part};
use crate::FULL;
use crate::simd::{Isa, MAX_LANES, Real, Vector, dispatch};

/// The sums that a read pass is to take.
#[derive(Clone, Copy, Default)]
pub struct Query {
    /// The drift, for its distance from the remembered one.
    pub drift: Affine,
    /// Asks for [`Reading::drift`] and [`Reading::largest_change`].
    pub stiffness: bool,
    /// (map, k) asks for |map(z, out) + k w|^2 and |w|^2.
    pub score: Option<(Affine, f64)>,
}

/// Sums over a whole part. An undirected edge counts twice, and a held element not at all.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Reading {
    /// |f - previous f|^2.
    pub change: f64,
    /// The same with each element divided by its factor, and noiseless ones left out.
    pub scaled_change: f64,
    /// |f|^2.
    pub drift: f64,
    /// |score + k w|^2.
    pub score: f64,
    /// |w|^2.
    pub noise: f64,
    /// The largest element of |f - previous f|.
    pub largest_change: f64,
    /// The largest element of |z|, |out| and |previous f|.
    pub size: f64,
}

impl Reading {
    /// Whether the state, the output and the noise are all finite. Their squares need not be.
    #[inline]
    pub fn is_finite(&self) -> bool {
        !self.change.is_nan() && (self.size + self.noise).is_finite()
    }
}

impl<T: Real> Part<'_, T> {
    /// Adds the sums of `query` to `reading`. Give it a copy of the stream, so that the write pass
    /// draws the same noise.
    #[inline(always)]
    pub fn read(
        &mut self,
        z: &[T],
        query: &Query,
        draws: &mut Draws<T>,
        reading: &mut Reading,
    ) -> Option<()> {
        match self.extras.is_none() && query.score.is_none() && self.level.is_wide() {
            true => {
                dispatch!(self.level, isa => self.add_sums::<_, true>(isa, z, query, draws, reading))
            }
            false => {
                dispatch!(self.level, isa => self.add_sums::<_, false>(isa, z, query, draws, reading))
            }
        }
    }

    #[inline(always)]
    fn add_sums<I: Isa, const PLAIN: bool>(
        &mut self,
        isa: I,
        z: &[T],
        query: &Query,
        draws: &mut Draws<T>,
        reading: &mut Reading,
    ) -> Option<()> {
        let zero = T::Vector::<I>::splat(isa, T::ZERO);
        let extras =
            if PLAIN || !FULL { &Extras::NONE } else { self.extras.unwrap_or(&Extras::NONE) };
        let out = if PLAIN { self.out.get(..z.len())? } else { self.out };
        let score = if PLAIN || !FULL { None } else { query.score };
        let drift = Splat::new(zero, query.drift);
        let (map, k) = score.unwrap_or_default();
        let (map, k) = (Splat::new(zero, map), zero.constant(k));
        let weight = if self.layout.symmetric().is_some() { 2.0 } else { 1.0 };
        let (mut size, mut largest_change) = (zero, zero);
        let (mut rest, mut previous) = (self.layout, &*self.previous);
        while rest.len() > 0 {
            // An f32 sum moves to an f64 before it is long enough to lose digits.
            let count = rest.len().min(if score.is_some() { CHUNK } else { 16 * CHUNK });
            let drawn = score.is_some() && extras.noise.is_empty();
            let draws = if drawn { draws.next(self.level, count)? } else { &[] };
            let mut changes = Squares::new(zero);
            let mut scaled = Squares::new(zero);
            let mut drifts = Squares::new(zero);
            let mut scores = Squares::new(zero);
            let mut noises = Squares::new(zero);
            rest.walk::<T::Vector<I>>(
                count,
                #[inline(always)]
                |span| {
                    let mut z = span.load(zero, z, span.dense)?;
                    let mut out = load_or_zero::<_, PLAIN>(zero, span, out, span.dense)?;
                    let previous = load_or_zero::<_, PLAIN>(zero, span, previous, span.packed)?;
                    let mut w = match score {
                        Some(_) => extras.noise(zero, span, draws)?,
                        None => zero,
                    };
                    if !extras.held.is_empty() {
                        let held = span.load(zero, extras.held, span.dense)?;
                        (z, out) = (held.where_nan(z, zero), held.where_nan(out, zero));
                        w = held.where_nan(w, zero);
                    }
                    let f = drift.apply(z, out);
                    let change = f - previous;
                    changes.add(span.vector, change);
                    drifts.add(span.vector, f);
                    largest_change = largest_change.at_least(change.magnitude());
                    size = size.at_least(
                        z.magnitude().at_least(out.magnitude()).at_least(previous.magnitude()),
                    );
                    if !extras.factors.is_empty() {
                        let factor = span.load(zero, extras.factors, span.dense)?;
                        // 0 / 0 marks the noiseless elements.
                        scaled.add(span.vector, (zero / factor).where_nan(zero, change / factor));
                    }
                    if score.is_some() {
                        scores.add(span.vector, k.fma(w, map.apply(z, out)));
                        noises.add(span.vector, w);
                    }
                    Some(())
                },
            )?;
            let change = weight * changes.total();
            reading.change += change;
            reading.scaled_change +=
                if extras.factors.is_empty() { change } else { weight * scaled.total() };
            if query.stiffness {
                reading.drift += weight * drifts.total();
            }
            if score.is_some() {
                reading.score += weight * scores.total();
                reading.noise += weight * noises.total();
            }
            previous = previous.get(count..).unwrap_or_default();
        }
        reading.size = reading.size.at_least(size.largest_lane().to_f64());
        if query.stiffness {
            reading.largest_change =
                reading.largest_change.at_least(largest_change.largest_lane().to_f64());
        }
        Some(())
    }
}

/// A sum of squares in `MAX_LANES` partial sums, folded in one order whatever the vector's width.
struct Squares<V>([V; MAX_LANES]);

impl<V: Vector> Squares<V> {
    #[inline(always)]
    fn new(zero: V) -> Self {
        Self([zero; MAX_LANES])
    }

    #[inline(always)]
    fn add(&mut self, vector: usize, term: V) {
        let sum = &mut self.0[vector % MAX_LANES];
        *sum = term.fma(term, *sum);
    }

    /// Adds the second half to the first until one lane is left.
    #[inline(always)]
    fn total(&mut self) -> f64 {
        let mut half = MAX_LANES / V::LANES / 2;
        while half > 0 {
            for k in 0..half {
                self.0[k % MAX_LANES] = self.0[k % MAX_LANES] + self.0[(k + half) % MAX_LANES];
            }
            half /= 2;
        }
        self.0[0].sum_by_halves().to_f64()
    }
}
