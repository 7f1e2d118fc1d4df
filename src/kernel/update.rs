//! The scalars that say what a pass is to do.

use bytemuck::{Pod, Zeroable};

use crate::simd::{Real, Vector};

/// The map from a state and a model's output to `state * z + output * out`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Affine {
    pub state: f64,
    pub output: f64,
}

impl Affine {
    pub const STATE: Self = Self { state: 1.0, output: 0.0 };
    pub const OUTPUT: Self = Self { state: 0.0, output: 1.0 };

    #[inline]
    pub fn times(self, factor: f64) -> Self {
        Self { state: self.state * factor, output: self.output * factor }
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self { state: self.state + other.state, output: self.output + other.output }
    }

    /// A bound on how much the map can magnify its inputs.
    #[inline]
    pub fn gain(self) -> f64 {
        self.state.abs() + self.output.abs()
    }
}

/// z += change(z, out) + previous * (the remembered drift) + noise * w.
///
/// It is an increment so that a short step in f32 is not lost in a factor near 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Update {
    pub change: Affine,
    pub previous: f64,
    pub noise: f64,
}

/// What a write pass is to do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Move {
    pub update: Update,
    /// Replaces the remembered drift.
    pub remember: Option<Affine>,
}

impl Move {
    #[inline]
    pub fn plain(update: Update) -> Self {
        Self { update, remember: None }
    }

    /// Whether it is the move that the `PLAIN` loops make.
    #[inline]
    pub fn is_noisy_predictor(&self) -> bool {
        self.remember.is_some() && self.update.previous == 0.0 && self.update.noise != 0.0
    }

    /// Whether the result is sure to be finite, from inputs up to `size` and with no more than
    /// `noise` added.
    #[inline]
    pub fn fits<T: Real>(&self, size: f64, noise: f64) -> bool {
        let Update { change, previous, .. } = self.update;
        let gain = 1.0 + change.gain() + previous.abs() + self.remember.map_or(0.0, Affine::gain);
        (size + 1.0) * gain + noise < T::LARGEST / 2.0
    }
}

/// An [`Affine`] in every lane.
pub(super) struct Splat<V>(V, V);

impl<V: Vector> Splat<V> {
    #[inline(always)]
    pub fn new(like: V, map: Affine) -> Self {
        Self(like.constant(map.state), like.constant(map.output))
    }

    #[inline(always)]
    pub fn apply(&self, z: V, out: V) -> V {
        self.0.fma(z, self.1 * out)
    }
}
