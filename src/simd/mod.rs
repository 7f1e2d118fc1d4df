//! Dispatch and vector maths: the only code that knows an instruction set.
//!
//! A loop is written once against [`Vector`] and run through [`dispatch!`]. Every operation on a
//! vector is exactly rounded, so a loop that runs no sum across lanes gives the same bits at any
//! width.

#![allow(unsafe_code)]

mod cursor;
pub mod math;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod native;
mod scalar;
#[cfg(feature = "gdss")]
mod strided;
mod vector;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod wide;
mod window;

pub use cursor::{Cursor, Span};
pub use scalar::{Portable, sqrt};
#[cfg(feature = "gdss")]
pub use strided::Strided;
pub use vector::{Isa, MAX_LANES, Real, Vector, cells};
#[cfg(feature = "gdss")]
pub use window::extent;
pub use window::{Rectangle, Window};

use crate::error::Checked;

/// An instruction set to run on. All of them give the same bits.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InstructionSet {
    /// The fastest that this processor has.
    #[default]
    Best = 0,
    /// One number at a time.
    Portable = 1,
    /// x86-64 with AVX2 and FMA.
    Avx2 = 2,
    /// x86-64 with AVX-512, from Ice Lake and Zen 4 on.
    Avx512 = 3,
    /// 64-bit Arm.
    Neon = 4,
}

impl InstructionSet {
    /// Every choice.
    pub const ALL: [Self; 5] = [Self::Best, Self::Avx512, Self::Avx2, Self::Neon, Self::Portable];

    /// Those that this processor has, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|&set| set != Self::Best && Level::new(set).is_ok())
    }
}

/// Proof that the processor has an instruction set.
#[derive(Clone, Copy, Debug)]
pub enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
}

// The features that `fearless_simd` enables for each of its tokens.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
cpufeatures::new!(
    avx2, "avx2", "bmi1", "bmi2", "cmpxchg16b", "f16c", "fma", "fxsr", "lzcnt", "movbe", "popcnt",
    "xsave"
);
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
cpufeatures::new!(
    avx512, "adx", "aes", "avx512bitalg", "avx512bw", "avx512cd", "avx512dq", "avx512f",
    "avx512ifma", "avx512vbmi", "avx512vbmi2", "avx512vl", "avx512vnni", "avx512vpopcntdq", "bmi1",
    "bmi2", "cmpxchg16b", "fma", "fxsr", "gfni", "lzcnt", "movbe", "pclmulqdq", "popcnt", "rdrand",
    "rdseed", "sha", "vaes", "vpclmulqdq", "xsave", "xsavec", "xsaveopt", "xsaves"
);

impl Level {
    pub fn new(wanted: InstructionSet) -> Checked<Self> {
        match wanted {
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Best | InstructionSet::Avx512 if avx512::get() => {
                // SAFETY: the guard has found every feature of this token.
                Ok(Self::Avx512(unsafe { fearless_simd::Avx512::assume_supported() }))
            }
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Best | InstructionSet::Avx2 if avx2::get() => {
                // SAFETY: the guard has found every feature of this token.
                Ok(Self::Avx2(unsafe { fearless_simd::Avx2::assume_supported() }))
            }
            #[cfg(target_arch = "aarch64")]
            InstructionSet::Best | InstructionSet::Neon if cfg!(target_feature = "neon") => {
                // SAFETY: the whole program is compiled for NEON.
                Ok(Self::Neon(unsafe { fearless_simd::Neon::assume_supported() }))
            }
            InstructionSet::Best | InstructionSet::Portable => Ok(Self::Portable),
            _ => Err(fault!(Unsupported, "instruction_set: not on this processor")),
        }
    }

    /// Whether its vectors have more than one lane.
    #[inline(always)]
    pub fn is_wide(self) -> bool {
        !matches!(self, Self::Portable)
    }

    /// How many numbers of this type its vectors hold.
    #[inline(always)]
    pub fn lanes<T: Real>(self) -> usize {
        match self {
            Self::Portable => 1,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(isa) => isa.lanes::<T>(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(isa) => isa.lanes::<T>(),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(isa) => isa.lanes::<T>(),
        }
    }

    pub fn best() -> Self {
        Self::new(InstructionSet::Best).unwrap_or(Self::Portable)
    }
}

/// `dispatch!(level, isa => expression)` compiles the expression for each instruction set, with
/// `isa` bound to its [`Isa`], and runs the one for `level`.
///
/// Only inlined code is compiled with the instruction set's features, so every function and
/// closure that touches a vector must be `#[inline(always)]`.
///
/// After `wide`, the expression is an option, and the portable case is `None` with no code.
macro_rules! dispatch {
    (@each $level:expr, $isa:ident, $body:expr, $portable:expr) => {
        match $level {
            $crate::simd::Level::Portable => $portable,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx2(token) => dispatch!(@ token, $isa, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx512(token) => dispatch!(@ token, $isa, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Level::Neon(token) => dispatch!(@ token, $isa, $body),
        }
    };
    (@ $token:expr, $isa:ident, $body:expr) => {
        $crate::simd::Isa::enable($token, #[inline(always)] |$isa| $body)
    };
    (wide $level:expr, $isa:ident => $body:expr) => {
        dispatch!(@each $level, $isa, $body, if const { false } {
            dispatch!(@ $crate::simd::Portable, $isa, $body)
        } else {
            None
        })
    };
    ($level:expr, $isa:ident => $body:expr) => {
        dispatch!(@each $level, $isa, $body, dispatch!(@ $crate::simd::Portable, $isa, $body))
    };
}
pub(crate) use dispatch;

/// `unroll!(k in COUNT => block)` is a loop over a constant range of up to 16, written out. Arrays
/// that it indexes then stay in registers even when the compiler optimises for size.
macro_rules! unroll {
    ($k:ident in $count:expr => $body:block) => {
        const { assert!($count <= 16) };
        unroll!(@ $k, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    };
    (@ $k:ident, $count:expr, $body:block, $($value:literal)*) => {
        $(if const { $value < $count } {
            let $k = $value % $count;
            $body
        })*
    };
}
pub(crate) use unroll;

/// Asks for the cache line of element `at`, which may lie past the end.
#[inline(always)]
pub fn prefetch<T>(buffer: &[T], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch neither reads nor faults.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(buffer.as_ptr().wrapping_add(at).cast());
    }
    let _ = (buffer, at);
}
