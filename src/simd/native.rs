//! The operations that `fearless_simd` does not have.

use fearless_simd::prelude::*;

/// See [`Vector`](super::Vector). No load or store touches memory outside its slice.
pub trait Native<S: Simd, T>: SimdFloat<S> {
    fn load(token: S, skip: usize, from: &[T]) -> Self;
    fn store(self, skip: usize, to: &mut [T]);

    #[inline(always)]
    fn max_abs(self, other: Self) -> Self {
        self.max(other.abs())
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use core::arch::x86_64::*;

    use fearless_simd::{Avx2, Avx512, f32x8, f32x16, f64x4, f64x8};

    use super::*;

    /// A bit for each lane that `count` values cover from lane `skip` on, and for no other.
    #[inline(always)]
    fn bits(_: Avx512, skip: usize, count: usize) -> u32 {
        // SAFETY: the token proves BMI2.
        unsafe { _bzhi_u32(u32::MAX.unbounded_shl(skip.min(32) as u32), (skip + count) as u32) }
    }

    macro_rules! avx512 {
        ($vector:ident, $float:ty, $load:ident, $store:ident, $range:ident) => {
            impl Native<Avx512, $float> for $vector<Avx512> {
                #[inline(always)]
                fn load(token: Avx512, skip: usize, from: &[$float]) -> Self {
                    let (mask, first) = (bits(token, skip, from.len()), from.as_ptr());
                    // SAFETY: the token proves AVX-512, and the mask has only the slice's lanes.
                    unsafe { $load(mask as _, first.wrapping_sub(skip)) }.simd_into(token)
                }

                #[inline(always)]
                fn store(self, skip: usize, to: &mut [$float]) {
                    let (mask, first) = (bits(self.simd, skip, to.len()), to.as_mut_ptr());
                    // SAFETY: as in `load`; a vector holds a token.
                    unsafe { $store(first.wrapping_sub(skip), mask as _, self.into()) }
                }

                #[inline(always)]
                fn max_abs(self, other: Self) -> Self {
                    const LARGER_MAGNITUDE: i32 = 0b1011;
                    // SAFETY: a vector holds a token.
                    unsafe { $range::<LARGER_MAGNITUDE>(self.into(), other.into()) }
                        .simd_into(self.simd)
                }
            }
        };
    }
    avx512!(f32x16, f32, _mm512_maskz_loadu_ps, _mm512_mask_storeu_ps, _mm512_range_ps);
    avx512!(f32x8, f32, _mm256_maskz_loadu_ps, _mm256_mask_storeu_ps, _mm256_range_ps);
    avx512!(f64x8, f64, _mm512_maskz_loadu_pd, _mm512_mask_storeu_pd, _mm512_range_pd);

    /// Ones in the bytes that a short slice covers from lane `skip` on.
    #[inline(always)]
    fn mask<T>(token: Avx2, skip: usize, short: &[T]) -> __m256i {
        let offsets = fearless_simd::i32x8::load_array(token, [0, 4, 8, 12, 16, 20, 24, 28]);
        let [start, length] =
            [skip, short.len()].map(|lanes| (lanes.min(8) * size_of::<T>()) as i32);
        (offsets.simd_ge(start) & offsets.simd_lt(start + length)).into()
    }

    macro_rules! avx2 {
        ($vector:ident, $float:ty, $load:ident, $store:ident) => {
            impl Native<Avx2, $float> for $vector<Avx2> {
                #[inline(always)]
                fn load(token: Avx2, skip: usize, from: &[$float]) -> Self {
                    let first = from.as_ptr().wrapping_sub(skip);
                    match from.first_chunk() {
                        Some(whole) if skip == 0 => Self::load_array(token, *whole),
                        // SAFETY: the token proves AVX2, and the mask has only the slice's lanes.
                        _ => unsafe { $load(first, mask(token, skip, from)) }.simd_into(token),
                    }
                }

                #[inline(always)]
                fn store(self, skip: usize, to: &mut [$float]) {
                    let mask = mask(self.simd, skip, to);
                    match to.first_chunk_mut() {
                        Some(whole) if skip == 0 => *whole = self.to_array(),
                        // SAFETY: as in `load`; a vector holds a token.
                        _ => unsafe {
                            $store(to.as_mut_ptr().wrapping_sub(skip), mask, self.into())
                        },
                    }
                }
            }
        };
    }
    avx2!(f32x8, f32, _mm256_maskload_ps, _mm256_maskstore_ps);
    avx2!(f64x4, f64, _mm256_maskload_pd, _mm256_maskstore_pd);
}

/// NEON has no masks, so a short slice goes lane by lane.
#[cfg(target_arch = "aarch64")]
macro_rules! neon {
    ($vector:ident, $float:ty) => {
        impl Native<fearless_simd::Neon, $float> for fearless_simd::$vector<fearless_simd::Neon> {
            #[inline(always)]
            fn load(token: fearless_simd::Neon, skip: usize, from: &[$float]) -> Self {
                let lane = |k: usize| from.get(k.wrapping_sub(skip)).copied().unwrap_or(0.0);
                match from.first_chunk() {
                    Some(whole) if skip == 0 => Self::load_array(token, *whole),
                    _ => Self::load_array(token, core::array::from_fn(lane)),
                }
            }

            #[inline(always)]
            fn store(self, skip: usize, to: &mut [$float]) {
                let lanes = self.to_array();
                match to.first_chunk_mut() {
                    Some(whole) if skip == 0 => *whole = lanes,
                    _ => to
                        .iter_mut()
                        .zip(lanes.iter().skip(skip))
                        .for_each(|(to, lane)| *to = *lane),
                }
            }
        }
    };
}
#[cfg(target_arch = "aarch64")]
neon!(f32x4, f32);
#[cfg(target_arch = "aarch64")]
neon!(f64x2, f64);
