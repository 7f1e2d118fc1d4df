//! What a loop may ask of an instruction set.

use core::cell::Cell;
use core::fmt::Debug;
use core::ops::{Add, Div, Mul, Shl, Shr, Sub};

use super::Portable;

/// The lanes of the widest vector. Buffers are padded to it whatever the instruction set, so that
/// sizes and saved runs are the same everywhere.
pub const MAX_LANES: usize = 16;

/// An instruction set that the processor has.
pub trait Isa: Copy {
    type F32: Vector<Isa = Self, Elem = f32>;
    type F64: Vector<Isa = Self, Elem = f64>;
    /// For short rows. Where an `F32` is a whole cache line this is half of one, and so less often
    /// straddles two.
    type ShortF32: Vector<Isa = Self, Elem = f32>;

    /// How many vector registers it has.
    const REGISTERS: usize;

    /// How many numbers of this type its vectors hold.
    #[inline(always)]
    fn lanes<T: Real>(self) -> usize {
        T::Vector::<Self>::LANES
    }

    /// Whether its vectors have more than one lane.
    #[inline(always)]
    fn is_wide(self) -> bool {
        Self::F32::LANES > 1
    }

    /// For each k, visits the word that PCG32 makes of the state `start + factors[k] * step`.
    fn pcg_words(
        self,
        start: u64,
        factors: &[u64; 2 * MAX_LANES],
        step: u64,
        visit: impl Fn(usize, u32),
    );

    /// Runs `body` in a function compiled for this instruction set.
    fn enable<R>(self, body: impl FnOnce(Self) -> R) -> R;

    /// Runs `body` inline, but in a debug build gives it a stack frame of its own. Such a build
    /// keeps every temporary apart, so several inlined loops would take megabytes.
    #[inline(always)]
    fn scope<R>(self, body: impl FnOnce(Self) -> R) -> R {
        if const { cfg!(debug_assertions) } { self.enable(body) } else { body(self) }
    }
}

/// A native vector of floats. Its width divides [`MAX_LANES`].
///
/// Memory is seen as cells, which lets one loop read and write views of one workspace.
pub trait Vector:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    type Isa: Isa;
    type Elem: Real;
    type Bits: Copy
        + Add<Output = Self::Bits>
        + Sub<Output = Self::Bits>
        + Shl<u32, Output = Self::Bits>
        + Shr<u32, Output = Self::Bits>;

    const LANES: usize;

    fn isa(self) -> Self::Isa;
    fn splat(isa: Self::Isa, value: Self::Elem) -> Self;
    /// The first `LANES` cells, if there are that many.
    fn load(isa: Self::Isa, from: &[Cell<Self::Elem>]) -> Option<Self>;
    fn store(self, to: &[Cell<Self::Elem>]) -> Option<()>;

    /// Zeros, with as many values as fit from lane `skip` on.
    fn load_some(isa: Self::Isa, skip: usize, from: &[Self::Elem]) -> Self;
    /// As many lanes from `skip` on as there is room for.
    fn store_some(self, skip: usize, to: &mut [Self::Elem]);

    /// `self * factor + term`, rounded once.
    fn fma(self, factor: Self, term: Self) -> Self;
    fn root(self) -> Self;
    fn magnitude(self) -> Self;
    fn with_sign_of(self, sign: Self) -> Self;
    /// The larger of the two. What NaN or two zeros give depends on the instruction set.
    fn at_least(self, bound: Self) -> Self;
    /// The larger of `self`, which is not negative, and |`other`|. NaN is as in `at_least`.
    fn at_least_abs(self, other: Self) -> Self;
    /// The smaller of the two. What NaN or two zeros give depends on the instruction set.
    fn at_most(self, bound: Self) -> Self;
    /// `then` where `self` is below zero, and `self` elsewhere.
    fn where_negative(self, then: Self) -> Self;
    /// `then` where `self` is NaN, and `otherwise` elsewhere.
    fn where_nan(self, then: Self, otherwise: Self) -> Self;
    /// What NaN gives depends on the instruction set.
    fn largest_lane(self) -> Self::Elem;
    /// Adds the second half of the lanes to the first, until one is left.
    fn sum_by_halves(self) -> Self::Elem;
    /// Lanes from the two in turn: the first half of them, and the second.
    fn shuffle_with(self, other: Self) -> (Self, Self);
    fn bits(self) -> Self::Bits;
    fn with_bits(bits: Self::Bits) -> Self;

    /// `value` in every lane of a vector of this type.
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.isa(), Self::Elem::from_f64(value))
    }
}

/// The type of a state's elements: `f32` or `f64`.
pub trait Real: Vector<Isa = Portable, Elem = Self> + bytemuck::Pod + PartialOrd + Debug {
    #[doc(hidden)]
    type Vector<I: Isa>: Vector<Isa = I, Elem = Self>;
    #[doc(hidden)]
    type Short<I: Isa>: Vector<Isa = I, Elem = Self>;
    #[doc(hidden)]
    const ZERO: Self;
    /// The stored bits of the significand.
    #[doc(hidden)]
    const FRACTION_BITS: u32;
    #[doc(hidden)]
    const LARGEST: f64;
    #[doc(hidden)]
    const SMALLEST_NORMAL: f64;

    /// The nearest value of this type.
    fn from_f64(value: f64) -> Self;
    /// The nearest value of this type.
    fn from_i32(value: i32) -> Self;
    /// The same value as an `f64`.
    fn to_f64(self) -> f64;
    /// Whether it is neither NaN nor infinite.
    fn is_finite(self) -> bool;
}

/// A buffer as the cells that vectors load and store.
#[inline(always)]
pub fn cells<T>(buffer: &mut [T]) -> &[Cell<T>] {
    Cell::from_mut(buffer).as_slice_of_cells()
}
