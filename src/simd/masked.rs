//! Loads and stores of a vector's first lanes, which `fearless_simd` does not have.

use fearless_simd::prelude::*;

/// Neither function touches memory outside its slice.
pub trait Masked<S, T> {
    /// The lanes past the slice's end are zero.
    fn load(token: S, from: &[T]) -> Self;
    fn store(self, to: &mut [T]);
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use core::arch::x86_64::*;

    use fearless_simd::{Avx2, Avx512, f32x8, f32x16, f64x4, f64x8};

    use super::*;

    macro_rules! avx512 {
        ($vector:ident, $float:ty, $load:ident, $store:ident) => {
            impl Masked<Avx512, $float> for $vector<Avx512> {
                #[inline(always)]
                fn load(token: Avx512, from: &[$float]) -> Self {
                    let mask = !(u32::MAX << from.len().min(Self::LEN));
                    // SAFETY: the token proves AVX-512, and the mask has only the slice's lanes.
                    unsafe { $load(mask as _, from.as_ptr()) }.simd_into(token)
                }

                #[inline(always)]
                fn store(self, to: &mut [$float]) {
                    let mask = !(u32::MAX << to.len().min(Self::LEN));
                    // SAFETY: as in `load`; a vector holds a token.
                    unsafe { $store(to.as_mut_ptr(), mask as _, self.into()) }
                }
            }
        };
    }
    avx512!(f32x16, f32, _mm512_maskz_loadu_ps, _mm512_mask_storeu_ps);
    avx512!(f64x8, f64, _mm512_maskz_loadu_pd, _mm512_mask_storeu_pd);

    /// Ones in the bytes that a short slice covers.
    #[inline(always)]
    fn mask<T>(token: Avx2, short: &[T]) -> __m256i {
        let offsets = fearless_simd::i32x8::load_array(token, [0, 4, 8, 12, 16, 20, 24, 28]);
        offsets.simd_lt(size_of_val(short) as i32).into()
    }

    macro_rules! avx2 {
        ($vector:ident, $float:ty, $load:ident, $store:ident) => {
            impl Masked<Avx2, $float> for $vector<Avx2> {
                #[inline(always)]
                fn load(token: Avx2, from: &[$float]) -> Self {
                    match from.first_chunk() {
                        Some(whole) => Self::load_array(token, *whole),
                        // SAFETY: the token proves AVX2, and the mask has only the slice's lanes.
                        None => unsafe { $load(from.as_ptr(), mask(token, from)) }.simd_into(token),
                    }
                }

                #[inline(always)]
                fn store(self, to: &mut [$float]) {
                    match to.first_chunk_mut() {
                        Some(whole) => *whole = self.to_array(),
                        // SAFETY: as in `load`; a vector holds a token.
                        None => unsafe {
                            $store(to.as_mut_ptr(), mask(self.simd, to), self.into())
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
        impl Masked<fearless_simd::Neon, $float> for fearless_simd::$vector<fearless_simd::Neon> {
            #[inline(always)]
            fn load(token: fearless_simd::Neon, from: &[$float]) -> Self {
                let short = || core::array::from_fn(|k| from.get(k).copied().unwrap_or(0.0));
                Self::load_array(token, from.first_chunk().copied().unwrap_or_else(short))
            }

            #[inline(always)]
            fn store(self, to: &mut [$float]) {
                match to.first_chunk_mut() {
                    Some(whole) => *whole = self.to_array(),
                    None => to.iter_mut().zip(self.to_array()).for_each(|(to, lane)| *to = lane),
                }
            }
        }
    };
}
#[cfg(target_arch = "aarch64")]
neon!(f32x4, f32);
#[cfg(target_arch = "aarch64")]
neon!(f64x2, f64);
