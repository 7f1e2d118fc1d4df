//! The read pass and the write pass over one graph's X or A.

use super::loops::{Groups, advance, squares};
use super::{Affine, Layout, Update};
use crate::noise::{BLOCK, Stream};
use crate::simd::{Level, MAX_LANES, Real, cells, dispatch};

/// Elements packed at a time. Sums are added chunk by chunk, so their bits depend on it.
pub const CHUNK: usize = 256;

/// Room for one packed chunk of each array.
pub struct Scratch<'a, T> {
    z: &'a mut [T],
    out: &'a mut [T],
    noise: &'a mut [T],
    /// Factors or held values.
    extra: &'a mut [T],
}

impl<'a, T: Real> Scratch<'a, T> {
    /// The elements needed for parts of any size.
    pub const LARGEST: usize = Self::length(CHUNK);

    /// The elements needed for parts of up to `free` elements.
    pub const fn length(free: usize) -> usize {
        let chunk = if free < CHUNK { free.div_ceil(BLOCK) * BLOCK } else { CHUNK };
        4 * (chunk + MAX_LANES)
    }

    #[inline]
    pub fn new(buffer: &'a mut [T]) -> Self {
        let quarter = buffer.len() / 4;
        let mut rest = buffer;
        let mut take = || rest.split_off_mut(..quarter).unwrap_or_default();
        Self { z: take(), out: take(), noise: take(), extra: take() }
    }
}

/// Where w comes from.
pub enum Noise<'a, T> {
    Drawn(&'a mut Stream),
    /// The caller's, laid out like the state.
    Given(&'a [T]),
}

impl<'a, T> Noise<'a, T> {
    /// The caller's noise if there is any, and otherwise the stream's.
    #[inline]
    pub fn new(given: &'a [T], stream: &'a mut Stream) -> Self {
        if given.is_empty() { Self::Drawn(stream) } else { Self::Given(given) }
    }
}

/// The sums that a read pass is to take.
#[derive(Clone, Copy, Default)]
pub struct Query {
    /// The drift, for its distance from the remembered one.
    pub drift: Affine,
    /// The score, for its norm and the noise's.
    pub score: Option<Affine>,
}

/// Sums over a whole part. An undirected edge counts twice.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    /// |f - previous f|^2.
    pub change: f64,
    /// The same with each element divided by its factor, and noiseless ones left out.
    pub scaled_change: f64,
    /// |score|^2.
    pub score: f64,
    /// |w|^2.
    pub noise: f64,
    /// A bound on every |z| + |out| + |previous f|. It is not finite if one of them is not.
    pub size: f64,
}

impl Reading {
    /// Whether the state, the output and the noise are all finite.
    pub fn is_finite(&self) -> bool {
        (self.size + self.noise).is_finite()
    }
}

/// What a write pass is to do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Move {
    pub update: Update,
    /// Replaces the remembered drift.
    pub remember: Option<Affine>,
    /// (mean, std): held elements become mean * value + std * w.
    pub marginal: (f64, f64),
    /// The scale of the previous step's draw, which a second pass adds.
    pub echo: f64,
    /// The `size` of the [`Reading`] that it follows, or 0.
    pub size: f64,
}

impl Move {
    pub fn plain(update: Update) -> Self {
        Self { update, ..Self::default() }
    }

    /// The second pass.
    pub fn echo_alone(&self) -> Self {
        Self {
            marginal: self.marginal,
            ..Self::plain(Update { noise: self.echo, ..Update::default() })
        }
    }

    /// Whether the result is sure to be finite, when no noise is larger than `draw`.
    pub fn fits<T: Real>(&self, draw: f64) -> bool {
        let Update { change, previous, noise } = self.update;
        let gain = 1.0 + change.gain() + previous.abs() + self.remember.map_or(0.0, Affine::gain);
        (self.size + 1.0) * gain + draw * (noise + self.echo) < T::LARGEST / 2.0
    }
}

/// A factor that keeps the squares of numbers near `size` from underflowing in f32.
#[inline]
fn magnifier(size: f64) -> f64 {
    if size > 0.0 && size < 1e-6 { (1.0 / size).min(1e30) } else { 1.0 }
}

/// One graph's X or A, apart from the state itself. Optional arrays are empty when absent.
pub struct Part<'a, T> {
    pub level: Level,
    pub layout: Layout,
    /// The model's output.
    pub out: &'a [T],
    /// The remembered drift, packed, and padded with zeros to whole groups.
    pub previous: &'a mut [T],
    /// Each element's factor on the noise.
    pub factors: &'a [T],
    /// The clean value of each held element, and NaN for a free one.
    pub held: &'a [T],
    pub scratch: Scratch<'a, T>,
}

#[inline(always)]
fn groups<T>(buffer: &mut [T], chunk: Layout) -> Option<Groups<'_, T>> {
    cells(buffer).as_chunks().0.get(..chunk.len().div_ceil(MAX_LANES))
}

impl<'a, T: Real> Part<'a, T> {
    /// A part with no memory, factors or held elements.
    pub fn plain(level: Level, layout: Layout, out: &'a [T], scratch: &'a mut [T]) -> Self {
        let scratch = Scratch::new(scratch);
        Self { level, layout, out, previous: &mut [], factors: &[], held: &[], scratch }
    }

    /// Takes the sums of `query`. Give it a copy of the stream, so that the write pass draws the
    /// same noise.
    pub fn read(&mut self, z: &[T], query: &Query, noise: &mut Noise<T>) -> Option<Reading> {
        let mut reading = Reading::default();
        let (mut rest, mut done) = (self.layout, 0);
        while let Some(chunk) = rest.take(CHUNK) {
            self.load(chunk, z)?;
            let (mut change, size) =
                self.sum(chunk, query.drift, Third::Previous(done, 1.0), false)?;
            let gain = magnifier(size);
            let (drift, previous) = (query.drift.times(gain), Third::Previous(done, gain));
            if gain != 1.0 {
                change = self.sum(chunk, drift, previous, false)?.0 / (gain * gain);
            }
            reading.change += change;
            reading.size += size;
            reading.scaled_change += if self.factors.is_empty() {
                change
            } else {
                self.pack_extra(chunk, self.factors)?;
                for factor in self.scratch.extra.iter_mut().filter(|factor| **factor != T::ZERO) {
                    *factor = T::from_f64(1.0) / *factor;
                }
                self.sum(chunk, drift, previous, true)?.0 / (gain * gain)
            };
            if let Some(score) = query.score {
                self.draw(chunk, noise, (0.0, 0.0))?;
                reading.score += self.sum(chunk, score, Third::Noise(0.0), false)?.0;
                reading.noise += self.sum(chunk, Affine::default(), Third::Noise(1.0), false)?.0;
            }
            done += CHUNK;
        }
        let Reading { change, scaled_change, score, noise, .. } = &mut reading;
        for sum in [change, scaled_change, score, noise] {
            *sum *= self.layout.multiplicity();
        }
        Some(reading)
    }

    /// |map(z, out) + w|^2, for the given w.
    pub fn residual(&mut self, z: &[T], map: Affine, noise: &[T]) -> Option<f64> {
        let (mut rest, mut total) = (self.layout, 0.0);
        while let Some(chunk) = rest.take(CHUNK) {
            self.load(chunk, z)?;
            self.draw(chunk, &mut Noise::Given(noise), (0.0, 0.0))?;
            total += self.sum(chunk, map, Third::Noise(1.0), false)?.0;
        }
        Some(total * self.layout.multiplicity())
    }

    /// Applies a move to `z`, and returns its squared length. `just_read` says that the scratch
    /// is as `read` left it.
    pub fn write(
        &mut self,
        z: &mut [T],
        &Move { ref update, remember, marginal, size, .. }: &Move,
        noise: &mut Noise<T>,
        just_read: bool,
    ) -> Option<f64> {
        let (mut rest, mut done, mut moved) = (self.layout, 0, 0.0);
        let gain = magnifier(size * update.change.gain() + update.noise);
        while let Some(chunk) = rest.take(CHUNK) {
            if !just_read || self.layout.len() > CHUNK {
                self.load(chunk, z)?;
            }
            if update.noise != 0.0 || !self.held.is_empty() {
                self.draw(chunk, noise, marginal)?;
            } else {
                self.scratch.noise.fill(T::ZERO);
            }
            let (packed, out) = (groups(self.scratch.z, chunk)?, groups(self.scratch.out, chunk)?);
            let previous = self.previous.get_mut(done..).and_then(|rest| groups(rest, chunk));
            let remember = previous.and(remember);
            let arrays = [packed, out, previous.unwrap_or(out), groups(self.scratch.noise, chunk)?];
            moved += dispatch!(self.level, isa => advance(isa, update, remember, gain, arrays))?;
            if !self.held.is_empty() {
                let pairs = self.scratch.z.iter_mut().zip(&*self.scratch.extra);
                pairs.filter(|(_, held)| held.is_finite()).for_each(|(z, held)| *z = *held);
            }
            chunk.scatter(self.scratch.z, z)?;
            done += CHUNK;
        }
        self.layout.mirror(z)?;
        // A sum that has still lost digits to underflow says nothing.
        let sound = moved > 1e8 * T::SMALLEST_NORMAL;
        Some(if sound { moved * self.layout.multiplicity() / (gain * gain) } else { 0.0 })
    }

    /// Packs z and the output. Held elements become zero, which keeps them out of every sum.
    fn load(&mut self, chunk: Layout, z: &[T]) -> Option<()> {
        chunk.gather(z, self.scratch.z)?;
        chunk.gather(if self.out.is_empty() { z } else { self.out }, self.scratch.out)?;
        if !self.held.is_empty() {
            self.pack_extra(chunk, self.held)?;
            let Scratch { z, out, extra, .. } = &mut self.scratch;
            for ((z, out), held) in z.iter_mut().zip(out.iter_mut()).zip(extra.iter()) {
                if held.is_finite() {
                    (*z, *out) = (T::ZERO, T::ZERO);
                }
            }
        }
        Some(())
    }

    /// Packs w times its factors. A held element's draw goes into its new value, in `extra`.
    fn draw(&mut self, chunk: Layout, noise: &mut Noise<T>, (mean, std): (f64, f64)) -> Option<()> {
        match noise {
            Noise::Drawn(stream) => {
                stream.fill_blocks(self.level, chunk.len(), self.scratch.noise);
                chunk.zero_tail(self.scratch.noise)?;
            }
            Noise::Given(given) => chunk.gather(given, self.scratch.noise)?,
        }
        if !self.factors.is_empty() {
            self.pack_extra(chunk, self.factors)?;
            let pairs = self.scratch.noise.iter_mut().zip(&*self.scratch.extra);
            pairs.for_each(|(w, factor)| *w = *w * *factor);
        }
        if !self.held.is_empty() {
            self.pack_extra(chunk, self.held)?;
            let (mean, std) = (T::from_f64(mean), T::from_f64(std));
            for (w, held) in self.scratch.noise.iter_mut().zip(self.scratch.extra.iter_mut()) {
                if held.is_finite() {
                    (*held, *w) = (mean * *held + std * *w, T::ZERO);
                }
            }
        }
        Some(())
    }

    #[inline(never)]
    fn pack_extra(&mut self, chunk: Layout, dense: &[T]) -> Option<()> {
        chunk.gather(dense, self.scratch.extra)
    }

    fn sum(&mut self, chunk: Layout, map: Affine, third: Third, weigh: bool) -> Option<(f64, f64)> {
        let Scratch { z, out, noise, extra } = &mut self.scratch;
        let (z, out) = (groups(z, chunk)?, groups(out, chunk)?);
        let (third, factor) = match third {
            Third::Noise(factor) => (groups(noise, chunk)?, factor),
            Third::Previous(..) if self.previous.is_empty() => (z, 0.0),
            Third::Previous(done, gain) => (groups(self.previous.get_mut(done..)?, chunk)?, -gain),
        };
        let weights = if weigh { Some(groups(extra, chunk)?) } else { None };
        dispatch!(self.level, isa => squares(isa, (map, factor), [z, out, third], weights))
    }
}

/// The last term inside a sum of squares.
#[derive(Clone, Copy)]
enum Third {
    /// Minus the remembered drift, from this packed index on, times this.
    Previous(usize, f64),
    /// w, times this.
    Noise(f64),
}
