//! What both passes take: one graph's X or A.

use super::Layout;
use crate::FULL;
use crate::simd::{Level, Real, Span, Vector, Window};

/// One graph's X or A, apart from the state itself.
pub struct Part<'a, T> {
    pub level: Level,
    pub layout: Layout,
    /// The model's output. Outside the `PLAIN` loops it may be empty, and then counts as zero.
    pub out: &'a [T],
    /// The remembered drift, packed. It may be empty in the same way.
    pub previous: &'a mut [T],
    pub extras: Option<&'a Extras<'a, T>>,
}

/// Arrays that most runs lack. Each is laid out like the state, or empty.
pub struct Extras<'a, T> {
    /// The caller's w, in place of the stream's.
    pub noise: &'a [T],
    /// Each element's factor on the noise.
    pub factors: &'a [T],
    /// The clean value of each held element, and NaN for a free one.
    pub held: &'a [T],
    /// (mean, std): a write pass sets held elements to mean * value + std * w.
    pub marginal: (f64, f64),
}

impl<'a, T> Part<'a, T> {
    #[inline(always)]
    pub(super) fn extras<const PLAIN: bool>(&self) -> &'a Extras<'a, T> {
        self.extras.filter(|_| FULL && !PLAIN).unwrap_or(&Extras::NONE)
    }
}

impl<T> Extras<'_, T> {
    pub const NONE: Self = Self { noise: &[], factors: &[], held: &[], marginal: (0.0, 0.0) };
}

impl<T: Real> Extras<'_, T> {
    /// A span's w, times its factors.
    #[inline(always)]
    pub(super) fn noise<V: Vector<Elem = T>>(&self, like: V, span: Span, draws: &[T]) -> Option<V> {
        let w = match self.noise {
            [] => span.walked.load(like, draws),
            given => span.dense.load(like, given),
        }?;
        if self.factors.is_empty() {
            Some(w)
        } else {
            Some(w * span.dense.load(like, self.factors)?)
        }
    }
}

/// `PLAIN` loops, which most runs take, are compiled without the tests for absent arrays.
#[inline(always)]
pub(super) fn load_or_zero<V: Vector, const PLAIN: bool>(
    zero: V,
    window: Window,
    from: &[V::Elem],
) -> Option<V> {
    if !PLAIN && from.is_empty() { Some(zero) } else { window.load(zero, from) }
}

/// Fetches ahead in the arrays that are present. A stray address would cost a walk of the page table.
#[inline(always)]
pub(super) fn fetch<T, const PLAIN: bool>(
    span: Span,
    ahead: Option<[usize; 2]>,
    [z, out, previous, noise]: [&[T]; 4],
) {
    let Some([dense, packed]) = ahead else { return };
    span.dense.fetch(dense, z);
    if PLAIN || !out.is_empty() {
        span.dense.fetch(dense, out);
    }
    if PLAIN || !previous.is_empty() {
        span.packed.fetch(packed, previous);
    }
    if !noise.is_empty() {
        span.dense.fetch(dense, noise);
    }
}
