//! The portable path: a float is a vector of one lane.

use core::cell::Cell;

use super::{Isa, MAX_LANES, Real, Vector};

/// The instruction set of every processor.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Isa for Portable {
    type F32 = f32;
    type F64 = f64;
    type ShortF32 = f32;
    const REGISTERS: usize = if cfg!(dvs_cortex_fpu) { 32 } else { 16 };

    #[inline(always)]
    fn pcg_words(
        self,
        start: u64,
        factors: &[u64; 2 * MAX_LANES],
        step: u64,
        visit: impl Fn(usize, u32),
    ) {
        for (k, factor) in factors.iter().enumerate() {
            let state = start.wrapping_add(factor.wrapping_mul(step));
            visit(k, ((((state >> 18) ^ state) >> 27) as u32).rotate_right((state >> 59) as u32));
        }
    }

    #[inline(never)]
    fn enable<R>(self, body: impl FnOnce(Self) -> R) -> R {
        body(self)
    }
}

#[cfg(not(dvs_cortex_fpu))]
use libm::{fmaf, sqrtf};

/// `core` has no stable `mul_add`, and `libm` does not use this unit.
#[cfg(dvs_cortex_fpu)]
#[inline(always)]
fn fmaf(a: f32, b: f32, mut sum: f32) -> f32 {
    // SAFETY: arithmetic on registers, which every Cortex-M floating-point unit has.
    unsafe {
        core::arch::asm!(
            "vfma.f32 {}, {}, {}", inout(sreg) sum, in(sreg) a, in(sreg) b,
            options(pure, nomem, nostack, preserves_flags)
        );
    }
    sum
}

#[cfg(dvs_cortex_fpu)]
#[inline(always)]
fn sqrtf(mut value: f32) -> f32 {
    // SAFETY: as in `fmaf`.
    unsafe {
        core::arch::asm!(
            "vsqrt.f32 {0}, {0}", inout(sreg) value,
            options(pure, nomem, nostack, preserves_flags)
        );
    }
    value
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
pub use libm::sqrt;

/// `libm`'s is an SSE instruction even among AVX code, where some processors stall on one.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
pub fn sqrt(value: f64) -> f64 {
    use core::arch::x86_64::*;
    // SAFETY: the whole program is compiled for SSE2.
    unsafe { _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set_sd(value))) }
}

macro_rules! scalar {
    ($float:ty, $bits:ty, $vector:ident, $short:ident, $fma:path, $sqrt:path) => {
        #[rustfmt::skip]
        impl Vector for $float {
            type Isa = Portable;
            type Elem = Self;
            type Bits = $bits;
            const LANES: usize = 1;

            #[inline(always)] fn isa(self) -> Portable { Portable }
            #[inline(always)] fn splat(_: Portable, value: Self) -> Self { value }
            #[inline(always)] fn fma(self, factor: Self, term: Self) -> Self { $fma(self, factor, term) }
            #[inline(always)] fn root(self) -> Self { $sqrt(self) }
            #[inline(always)] fn magnitude(self) -> Self { self.abs() }
            #[inline(always)] fn with_sign_of(self, sign: Self) -> Self { self.copysign(sign) }
            #[inline(always)] fn at_least(self, bound: Self) -> Self { if self > bound { self } else { bound } }
            #[inline(always)] fn at_least_abs(self, other: Self) -> Self { self.at_least(other.abs()) }
            #[inline(always)] fn at_most(self, bound: Self) -> Self { if self < bound { self } else { bound } }
            #[inline(always)] fn where_negative(self, then: Self) -> Self { if self < 0.0 { then } else { self } }
            #[inline(always)] fn where_nan(self, then: Self, otherwise: Self) -> Self { if self.is_nan() { then } else { otherwise } }
            #[inline(always)] fn largest_lane(self) -> Self { self }
            #[inline(always)] fn sum_by_halves(self) -> Self { self }
            #[inline(always)] fn shuffle_with(self, other: Self) -> (Self, Self) { (self, other) }
            #[inline(always)] fn load_some(_: Portable, _: usize, from: &[Self]) -> Self { if let [first, ..] = from { *first } else { 0.0 } }
            #[inline(always)] fn store_some(self, _: usize, to: &mut [Self]) { if let [first, ..] = to { *first = self } }
            #[inline(always)] fn bits(self) -> $bits { self.to_bits() }
            #[inline(always)] fn with_bits(bits: $bits) -> Self { Self::from_bits(bits) }

            #[inline(always)]
            fn load(_: Portable, from: &[Cell<Self>]) -> Option<Self> {
                from.first().map(Cell::get)
            }

            #[inline(always)]
            fn store(self, to: &[Cell<Self>]) -> Option<()> {
                to.first().map(|cell| cell.set(self))
            }
        }

        #[rustfmt::skip]
        impl Real for $float {
            type Vector<I: Isa> = I::$vector;
            type Short<I: Isa> = I::$short;
            const ZERO: Self = 0.0;
            const FRACTION_BITS: u32 = Self::MANTISSA_DIGITS - 1;
            const LARGEST: f64 = Self::MAX as f64;
            const SMALLEST_NORMAL: f64 = Self::MIN_POSITIVE as f64;

            #[inline(always)] fn from_f64(value: f64) -> Self { value as Self }
            #[inline(always)] fn from_i32(value: i32) -> Self { value as Self }
            #[inline(always)] fn to_f64(self) -> f64 { self as f64 }
            #[inline(always)] fn is_finite(self) -> bool { self.is_finite() }
        }
    };
}

scalar!(f32, u32, F32, ShortF32, fmaf, sqrtf);
scalar!(f64, u64, F64, F64, libm::fma, sqrt);
