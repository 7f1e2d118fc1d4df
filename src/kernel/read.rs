//! The read pass: the sums that size a step, and the check that its inputs are finite.

use core::convert::identity;

use bytemuck::{Pod, Zeroable};

use super::layout::{Stretch, page_ahead};
use super::part::{fetch, load_or_zero};
use super::update::Splat;
use super::{Affine, CHUNK, Draws, Layout, Part};
use crate::FULL;
use crate::simd::{Isa, MAX_LANES, Real, Span, Vector, dispatch};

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

impl Query {
    /// Whether `T` can hold its factors. If not, idle lanes would make NaN of them.
    #[inline]
    pub fn fits<T: Real>(&self) -> bool {
        self.drift.gain() + self.score.map_or(0.0, |(map, _)| map.gain()) < T::LARGEST
    }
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
        !self.change.is_nan() && self.size + self.noise <= f64::MAX
    }
}

impl<T: Real> Part<'_, T> {
    /// Adds the sums of `query` to `reading`. Give it a copy of the stream, so that the write pass
    /// draws the same noise.
    #[cfg_attr(target_os = "none", inline(always))]
    #[cfg_attr(not(target_os = "none"), inline(never))]
    pub fn read(
        &self,
        z: &[T],
        query: &Query,
        draws: &mut Draws<T>,
        reading: &mut Reading,
    ) -> Option<()> {
        let (level, plain) = (self.level, self.extras.is_none() && query.score.is_none());
        match plain && level.is_wide() {
            true => {
                dispatch!(wide level, isa => self.read_chunks::<_, true>(isa, z, query, draws, reading))
            }
            false => {
                dispatch!(level, isa => self.read_chunks::<_, false>(isa, z, query, draws, reading))
            }
        }
    }

    #[inline(always)]
    fn read_chunks<I: Isa, const PLAIN: bool>(
        &self,
        isa: I,
        z: &[T],
        query: &Query,
        draws: &mut Draws<T>,
        reading: &mut Reading,
    ) -> Option<()> {
        let (zero, mut cursor) = (T::Vector::<I>::splat(isa, T::ZERO), self.layout.cursor());
        let drawn =
            FULL && !PLAIN && query.score.is_some() && self.extras::<PLAIN>().noise.is_empty();
        let ahead = page_ahead::<T>().filter(|_| self.layout.next_graph::<T>().is_none());
        while cursor.left() > 0 {
            // An f32 sum moves to an f64 before it is long enough to lose digits.
            let count = cursor.left().min(if drawn { CHUNK } else { 16 * CHUNK });
            let draws = if drawn { draws.next(self.level, count)? } else { &[] };
            let stretch = Stretch { cursor: &mut cursor, count, ahead };
            self.add_sums::<_, PLAIN, false>(zero, stretch, [z, draws], query, reading)?;
        }
        Some(())
    }

    /// With `ROWS`, the stretch is a whole triangle that has one vector a row.
    #[inline(always)]
    pub(super) fn add_sums<V: Vector<Elem = T>, const PLAIN: bool, const ROWS: bool>(
        &self,
        zero: V,
        Stretch { cursor, count, ahead }: Stretch,
        [z, draws]: [&[T]; 2],
        query: &Query,
        reading: &mut Reading,
    ) -> Option<()> {
        let (extras, [dense, packed]) = (self.extras::<PLAIN>(), cursor.bounds());
        let (z, out, previous) = match PLAIN {
            true => (z.get(..dense)?, self.out.get(..dense)?, self.previous.get(..packed)?),
            false => (z, self.out, &*self.previous),
        };
        let score = if PLAIN || !FULL { None } else { query.score };
        let drift = Splat::new(zero, query.drift);
        let (map, k) = score.unwrap_or_default();
        let (map, k) = (Splat::new(zero, map), zero.constant(k));
        let (mut size, mut largest_change) = (zero, zero);
        let mut changes = Squares::new(zero);
        let mut scaled = Squares::new(zero);
        let mut drifts = Squares::new(zero);
        let mut scores = Squares::new(zero);
        let mut noises = Squares::new(zero);
        let mut visit = identity(
            #[inline(always)]
            |span: Span| {
                fetch::<_, PLAIN>(span, ahead, [z, out, previous, extras.noise]);
                let mut z = span.dense.load(zero, z)?;
                let mut out = load_or_zero::<_, PLAIN>(zero, span.dense, out)?;
                let previous = load_or_zero::<_, PLAIN>(zero, span.packed, previous)?;
                let mut w = if score.is_some() { extras.noise(zero, span, draws)? } else { zero };
                if !extras.held.is_empty() {
                    let held = span.dense.load(zero, extras.held)?;
                    (z, out) = (held.where_nan(z, zero), held.where_nan(out, zero));
                    // The write pass uses a held element's draw, so a bad one must still show.
                    w = held.where_nan(w, w * w * zero);
                }
                let f = drift.apply(z, out);
                let change = f - previous;
                changes.add(span.vector, change);
                if query.stiffness {
                    drifts.add(span.vector, f);
                    largest_change = largest_change.at_least_abs(change);
                }
                size = size.at_least(z.magnitude().at_least_abs(out).at_least_abs(previous));
                if !extras.factors.is_empty() {
                    let factor = span.dense.load(zero, extras.factors)?;
                    // 0 / 0 marks the noiseless elements.
                    scaled.add(span.vector, (zero / factor).where_nan(zero, change / factor));
                }
                if score.is_some() {
                    scores.add(span.vector, k.fma(w, map.apply(z, out)));
                    noises.add(span.vector, w);
                }
                Some(())
            },
        );
        if ROWS {
            cursor.rows::<V>(
                false,
                #[inline(always)]
                |_, span| visit(span),
            )?;
        } else {
            cursor.walk::<V>(count, visit)?;
        }

        let weight = if matches!(self.layout, Layout::Triangle { .. }) { 2.0 } else { 1.0 };
        let change = weight * changes.total();
        reading.change += change;
        reading.scaled_change +=
            if extras.factors.is_empty() { change } else { weight * scaled.total() };
        reading.size = reading.size.at_least(size.largest_lane().to_f64());
        if query.stiffness {
            reading.drift += weight * drifts.total();
            reading.largest_change =
                reading.largest_change.at_least(largest_change.largest_lane().to_f64());
        }
        if score.is_some() {
            reading.score += weight * scores.total();
            reading.noise += weight * noises.total();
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
