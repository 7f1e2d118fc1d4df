//! AVX-512, AVX2 and NEON, through `fearless_simd`.

use core::cell::Cell;

use fearless_simd::prelude::*;
use fearless_simd::{u32x16, u64x8};

use super::native::Native;
use super::{Isa, MAX_LANES, Vector};

/// Half of [`Isa::pcg_words`]. It works on the states' low and high words, of which twice as many
/// fit a vector.
#[inline(always)]
fn pcg_words<S: Simd>(token: S, start: u64, factors: &[u64], step: u64) -> [u32; MAX_LANES] {
    let (first, second) = factors.split_at(MAX_LANES / 2);
    let first: u32x16<S> = (u64x8::from_slice(token, first) * step + start).bitcast();
    let (low, high) = first
        .deinterleave((u64x8::from_slice(token, second) * step + start).bitcast::<u32x16<S>>());
    let (word, turn) = ((low >> 27 | high << 5) ^ high >> 13, high >> 27);
    (word >> turn | word << ((u32x16::splat(token, 0) - turn) & 31)).to_array()
}

macro_rules! wide {
    ($token:ident, $registers:literal, $short:ident, $f32:ident, $u32:ident, $f64:ident, $u64:ident) => {
        impl Isa for fearless_simd::$token {
            type F32 = fearless_simd::$f32<Self>;
            type F64 = fearless_simd::$f64<Self>;
            type ShortF32 = fearless_simd::$short<Self>;
            const REGISTERS: usize = $registers;

            #[inline(always)]
            fn pcg_words(self, start: u64, factors: &[u64; 2 * MAX_LANES], step: u64, visit: impl Fn(usize, u32)) {
                let (first, second) = factors.split_at(MAX_LANES);
                let words = [pcg_words(self, start, first, step), pcg_words(self, start, second, step)];
                for (k, &word) in words.as_flattened().iter().enumerate() {
                    visit(k, word);
                }
            }

            #[inline(always)]
            fn enable<R>(self, body: impl FnOnce(Self) -> R) -> R {
                self.vectorize(
                    #[inline(always)]
                    || body(self),
                )
            }
        }
        wide!(@ fearless_simd::$token, f32, $f32, $u32);
        wide!(@ fearless_simd::$token, f64, $f64, $u64);
    };
    (@ $token:ty, $float:ty, $vector:ident, $bits:ident) => {
        #[rustfmt::skip]
        impl Vector for fearless_simd::$vector<$token> {
            type Isa = $token;
            type Elem = $float;
            type Bits = fearless_simd::$bits<$token>;
            const LANES: usize = Self::LEN;

            #[inline(always)] fn isa(self) -> $token { self.simd }
            #[inline(always)] fn splat(isa: $token, value: $float) -> Self { SimdBase::splat(isa, value) }
            #[inline(always)] fn fma(self, factor: Self, term: Self) -> Self { self.mul_add_precise(factor, term) }
            #[inline(always)] fn root(self) -> Self { self.sqrt() }
            #[inline(always)] fn magnitude(self) -> Self { self.abs() }
            #[inline(always)] fn with_sign_of(self, sign: Self) -> Self { self.copysign(sign) }
            #[inline(always)] fn at_least(self, bound: Self) -> Self { self.max(bound) }
            #[inline(always)] fn at_least_abs(self, other: Self) -> Self { Native::max_abs(self, other) }
            #[inline(always)] fn at_most(self, bound: Self) -> Self { self.min(bound) }
            #[inline(always)] fn where_negative(self, then: Self) -> Self { self.simd_lt(0.0).select(then, self) }
            #[inline(always)] fn where_nan(self, then: Self, otherwise: Self) -> Self { self.is_nan().select(then, otherwise) }
            #[inline(always)] fn largest_lane(self) -> $float { self.reduce_max() }
            #[inline(always)] fn shuffle_with(self, other: Self) -> (Self, Self) { self.interleave(other) }
            #[inline(always)] fn load_some(isa: $token, skip: usize, from: &[$float]) -> Self { Native::load(isa, skip, from) }
            #[inline(always)] fn store_some(self, skip: usize, to: &mut [$float]) { Native::store(self, skip, to) }
            #[inline(always)] fn bits(self) -> <Self as Vector>::Bits { self.to_bits() }
            #[inline(always)] fn with_bits(bits: <Self as Vector>::Bits) -> Self { Self::from_bits(bits) }

            #[inline(always)]
            fn sum_by_halves(self) -> $float {
                let mut sums = self;
                if Self::LEN > 8 { sums += sums.rotate_elements_left::<8>() }
                if Self::LEN > 4 { sums += sums.rotate_elements_left::<4>() }
                if Self::LEN > 2 { sums += sums.rotate_elements_left::<2>() }
                sums[0] + sums[1]
            }

            #[inline(always)]
            fn load(isa: $token, from: &[Cell<$float>]) -> Option<Self> {
                let lanes = from.get(..Self::LEN)?.as_ptr().cast::<[$float; Self::LEN]>();
                // SAFETY: cells have the layout of their contents, and there are `LEN` of them.
                Some(Self::load_array(isa, unsafe { lanes.read() }))
            }

            #[inline(always)]
            fn store(self, to: &[Cell<$float>]) -> Option<()> {
                let lanes = to.get(..Self::LEN)?.as_ptr().cast::<[$float; Self::LEN]>();
                // SAFETY: as in `load`, and cells may be written through a shared reference.
                unsafe { lanes.cast_mut().write(self.to_array()) };
                Some(())
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
wide!(Avx512, 32, f32x8, f32x16, u32x16, f64x8, u64x8);
#[cfg(target_arch = "x86_64")]
wide!(@ fearless_simd::Avx512, f32, f32x8, u32x8);
#[cfg(target_arch = "x86_64")]
wide!(Avx2, 16, f32x8, f32x8, u32x8, f64x4, u64x4);
#[cfg(target_arch = "aarch64")]
wide!(Neon, 32, f32x4, f32x4, u32x4, f64x2, u64x2);
