//! Gaussian draws by the Box-Muller transform.

use core::cell::Cell;

use super::Stream;
use crate::simd::math::{minus_two_log, sin_cos_pi};
use crate::simd::{Isa, Level, MAX_LANES, Real, Vector, cells, dispatch};

/// Draws come in blocks of this many, from as many words: radii first, then angles. The block is
/// the same on every instruction set, and in f32 and f64.
pub(crate) const BLOCK: usize = 2 * MAX_LANES;

/// Blocks in one pass.
const GROUP: usize = 8;

/// No draw is this large.
pub(crate) const LARGEST_DRAW: f64 = 7.0;

impl Stream {
    /// Fills `draws` with standard normal numbers. They reach 6.6 standard deviations.
    pub fn fill<T: Real>(&mut self, draws: &mut [T]) {
        let (blocks, tail) = draws.as_chunks_mut::<BLOCK>();
        let blocks = blocks.as_flattened_mut();
        *self = self.after_blocks_on(Level::best(), blocks.len(), blocks);
        let mut last = [T::ZERO; BLOCK];
        *self = self.after_blocks_on(Level::best(), tail.len(), &mut last);
        tail.iter_mut().zip(last).for_each(|(draw, value)| *draw = value);
    }

    /// The stream after making `count` draws. `draws` has room for whole blocks, and the rest of
    /// the last one is left with any values.
    #[inline(always)]
    pub(crate) fn after_blocks<T: Real>(
        mut self,
        isa: impl Isa,
        count: usize,
        draws: &mut [T],
    ) -> Self {
        debug_assert!(count.next_multiple_of(BLOCK) <= draws.len());
        let (mut blocks, mut left) = (cells(draws).as_chunks::<BLOCK>().0, count);
        // Two passes, since short loops let the processor work on more blocks at once.
        while let Some(group @ [_, ..]) = blocks.split_off(..left.div_ceil(BLOCK).min(GROUP)) {
            for block in group {
                self.block(isa, block, |word| T::from_i32(word as i32));
            }
            for block in group {
                box_muller(isa, left, block);
                left = left.saturating_sub(BLOCK);
            }
        }
        self
    }

    /// The same, on the instruction set of `level`.
    #[inline(never)]
    pub(crate) fn after_blocks_on<T: Real>(
        self,
        level: Level,
        count: usize,
        draws: &mut [T],
    ) -> Self {
        dispatch!(level, isa => self.after_blocks(isa, count, draws))
    }
}

/// Turns a block of uniform 32-bit integers into at least `wanted` draws, in place.
#[inline(always)]
fn box_muller<T: Real, I: Isa>(isa: I, wanted: usize, draws: &[Cell<T>; BLOCK]) -> Option<()> {
    let lanes = T::Vector::<I>::LANES;
    for lane in (0..MAX_LANES).step_by(lanes) {
        if lane >= wanted {
            break;
        }
        let radial = T::Vector::<I>::load(isa, draws.get(lane..)?)?;
        let angular = T::Vector::<I>::load(isa, draws.get(MAX_LANES + lane..)?)?;
        // The angle covers half a circle, and the radial word's sign picks the half.
        let radial = radial + radial.constant(0.5);
        let radius = minus_two_log(radial.magnitude(), 31.0).root().with_sign_of(radial);
        let (sin, cos) = sin_cos_pi(angular * angular.constant(1.0 / 4_294_967_296.0));
        (radius * cos).store(draws.get(lane..)?)?;
        (radius * sin).store(draws.get(MAX_LANES + lane..)?)?;
    }
    Some(())
}
