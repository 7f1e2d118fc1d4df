//! The two vector loops: a sum of squares, and the update.

use core::cell::Cell;

use crate::simd::{Isa, MAX_LANES, Real, Vector};

/// The map from a state and a model's output to `state * z + output * out`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Affine {
    pub state: f64,
    pub output: f64,
}

impl Affine {
    pub const STATE: Self = Self { state: 1.0, output: 0.0 };
    pub const OUTPUT: Self = Self { state: 0.0, output: 1.0 };

    pub fn times(self, factor: f64) -> Self {
        Self { state: self.state * factor, output: self.output * factor }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { state: self.state + other.state, output: self.output + other.output }
    }

    /// A bound on how much the map can magnify its inputs.
    pub fn gain(self) -> f64 {
        self.state.abs() + self.output.abs()
    }
}

/// z += change(z, out) + previous * (the remembered drift) + noise * w.
///
/// It is an increment so that a short step in f32 is not lost in a factor near 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Update {
    pub change: Affine,
    pub previous: f64,
    pub noise: f64,
}

/// Packed elements, in whole groups of lanes.
pub type Groups<'a, T> = &'a [[Cell<T>; MAX_LANES]];

struct Splat<V>(V, V);

impl<V: Vector> Splat<V> {
    #[inline(always)]
    fn new(zero: V, map: Affine) -> Self {
        Self(zero.constant(map.state), zero.constant(map.output))
    }

    #[inline(always)]
    fn apply(&self, z: V, out: V) -> V {
        self.0.fma(z, self.1 * out)
    }
}

/// A sum kept in `MAX_LANES` partial sums and folded in a fixed order, whatever the vector width.
struct Sum<V>([V; MAX_LANES]);

impl<V: Vector> Sum<V> {
    const VECTORS: usize = MAX_LANES / V::LANES;

    #[inline(always)]
    fn total(&self) -> Option<f64> {
        let lanes = [const { Cell::new(V::Elem::ZERO) }; MAX_LANES];
        for (k, vector) in self.0.iter().enumerate().take(Self::VECTORS) {
            vector.store(lanes.get(k * V::LANES..)?)?;
        }
        let [total] = halve(halve::<_, 4, 2>(halve::<_, 8, 4>(halve::<_, 16, 8>(
            lanes.map(Cell::into_inner),
        ))));
        Some(total.to_f64())
    }
}

#[inline(always)]
fn halve<T: Real, const ALL: usize, const HALF: usize>(lanes: [T; ALL]) -> [T; HALF] {
    let mut sums = [T::ZERO; HALF];
    for k in 0..HALF {
        sums[k] = lanes[k] + lanes[k + HALF];
    }
    sums
}

/// The sum of (weight (map(z, out) + factor third))^2, and the sum of |z| + |out| + |third|.
///
/// The second is finite only if all the inputs are, even where the squares overflow.
#[inline(always)]
pub fn squares<T: Real, I: Isa>(
    isa: I,
    (map, factor): (Affine, f64),
    [z, out, third]: [Groups<T>; 3],
    weights: Option<Groups<T>>,
) -> Option<(f64, f64)> {
    let zero = T::Vector::<I>::splat(isa, T::ZERO);
    let (map, factor) = (Splat::new(zero, map), zero.constant(factor));
    let (mut sum, mut size) = (Sum([zero; MAX_LANES]), Sum([zero; MAX_LANES]));
    for (group, ((z, out), third)) in z.iter().zip(out).zip(third).enumerate() {
        for k in 0..Sum::<T::Vector<I>>::VECTORS {
            let (z, out) = (lanes(isa, z, k)?, lanes(isa, out, k)?);
            let third = lanes(isa, third, k)?;
            let mut term = factor.fma(third, map.apply(z, out));
            if let Some(weights) = weights {
                term = term * lanes(isa, weights.get(group)?, k)?;
            }
            sum.0[k] = term.fma(term, sum.0[k]);
            size.0[k] = size.0[k] + (z.magnitude() + out.magnitude() + third.magnitude());
        }
    }
    Some((sum.total()?, size.total()?))
}

/// Applies `update` to z, and with `remember` stores that map of the old z in `previous`.
/// Returns the sum of the squares of `gain` times the increments.
#[inline(always)]
pub fn advance<T: Real, I: Isa>(
    isa: I,
    update: &Update,
    remember: Option<Affine>,
    gain: f64,
    [z, out, previous, noise]: [Groups<T>; 4],
) -> Option<f64> {
    let zero = T::Vector::<I>::splat(isa, T::ZERO);
    let change = Splat::new(zero, update.change);
    let memory = Splat::new(zero, remember.unwrap_or_default());
    let (c, d) = (zero.constant(update.previous), zero.constant(update.noise));
    let mut moved = Sum([zero; MAX_LANES]);
    for (((z, out), previous), noise) in z.iter().zip(out).zip(previous).zip(noise) {
        for k in 0..Sum::<T::Vector<I>>::VECTORS {
            let at = k * T::Vector::<I>::LANES;
            let (old, out) = (lanes(isa, z, k)?, lanes(isa, out, k)?);
            let step = c.fma(lanes(isa, previous, k)?, change.apply(old, out));
            let step = d.fma(lanes(isa, noise, k)?, step);
            if remember.is_some() {
                memory.apply(old, out).store(previous.get(at..)?)?;
            }
            (old + step).store(z.get(at..)?)?;
            let step = step * zero.constant(gain);
            moved.0[k] = step.fma(step, moved.0[k]);
        }
    }
    moved.total()
}

/// The kth vector of a group.
#[inline(always)]
fn lanes<T: Real, I: Isa>(isa: I, group: &[Cell<T>; MAX_LANES], k: usize) -> Option<T::Vector<I>> {
    Vector::load(isa, group.get(k * T::Vector::<I>::LANES..)?)
}
