//! One PCG32 stream a graph, read many words at a time.

use core::cell::Cell;

use bytemuck::{Pod, Zeroable};
use rand_core::Rng;
use rand_pcg::Pcg32;

use super::BLOCK;
use crate::error::Result;
use crate::simd::Isa;

const MULTIPLIER: u64 = 6_364_136_223_846_793_005;

/// k steps of the generator move its state `LEAPS[k]` times as far as one step does: `LEAPS[k]`
/// is the sum of the multiplier's first k powers. So the lanes need not wait for each other.
const LEAPS: [u64; BLOCK + 1] = {
    let mut leaps = [0u64; BLOCK + 1];
    let mut k = 0;
    while k < BLOCK {
        leaps[k + 1] = leaps[k].wrapping_mul(MULTIPLIER).wrapping_add(1);
        k += 1;
    }
    leaps
};

/// What a stream is for. One sample's streams for two purposes are unrelated.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Caller = 0,
    NodeCount = 1,
    Prior = 2,
    Run = 3,
    Corruption = 4,
}

/// Folds `word` into `hash` with the SplitMix64 finaliser.
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    let mut z = hash.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ word;
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// The noise of one graph: the state of a PCG32 generator. Copy it to replay its draws.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Stream {
    /// The generator's state.
    pub state: u64,
    /// Which of the generator's 2^63 sequences it follows.
    pub sequence: u64,
}

impl Stream {
    /// The stream of one sample, for callers that own their time loop.
    pub fn new(seed: u64, index: u64) -> Self {
        Self::derive(seed, index, Purpose::Caller, 0.0)
    }

    /// PCG's sequences are correlated when their numbers or states are close, so both are hashes.
    /// The time goes in too, so that consecutive spans with one seed do not replay their noise.
    pub(crate) fn derive(seed: u64, index: u64, purpose: Purpose, time: f64) -> Self {
        let key = [seed, index, purpose as u64, (time + 0.0).to_bits()];
        let generator = Pcg32::new(key.into_iter().fold(1, mix), key.into_iter().fold(2, mix));
        Self { state: generator.state(), sequence: generator.stream() }
    }

    fn generator(self) -> Pcg32 {
        Pcg32::from_state(self.state, self.sequence)
    }

    /// Sets each of `to` from one of the generator's next words.
    #[inline(always)]
    pub(super) fn block<T>(
        &mut self,
        isa: impl Isa,
        to: &[Cell<T>; BLOCK],
        convert: impl Fn(u32) -> T,
    ) {
        let step = self.state.wrapping_mul(MULTIPLIER - 1).wrapping_add(self.sequence << 1 | 1);
        let [leaps @ .., whole] = &LEAPS;
        isa.pcg_words(
            self.state,
            leaps,
            step,
            #[inline(always)]
            |k, word| to[k % BLOCK].set(convert(word)),
        );
        self.state = self.state.wrapping_add(whole.wrapping_mul(step));
    }
}

/// Draws the node count of sample `index`: n, with a chance proportional to the nth weight.
pub fn draw_node_count(
    weights: impl Iterator<Item = u32> + Clone,
    seed: u64,
    index: u64,
) -> Result<u32> {
    let total = weights.clone().map(u64::from).fold(0, u64::saturating_add);
    let word = Stream::derive(seed, index, Purpose::NodeCount, 0.0).generator().next_u64();
    let mut rank = ((u128::from(word) * u128::from(total)) >> 64) as u64;
    for (nodes, weight) in (0..=u32::MAX).zip(weights) {
        match rank.checked_sub(weight.into()) {
            Some(rest) => rank = rest,
            None => return Ok(nodes),
        }
    }
    Err(fault!(InvalidData, "histogram: needs a weight above 0").into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{InstructionSet, Level, dispatch};

    #[test]
    fn every_lane_equals_rand_pcg() {
        for set in InstructionSet::available() {
            let level = Level::new(set).unwrap();
            for index in 0..20 {
                let mut stream = Stream::new(7, index);
                let mut oracle = stream.generator();
                for _ in 0..50 {
                    let words = [const { Cell::new(0) }; BLOCK];
                    dispatch!(level, isa => stream.block(isa, &words, |word| word));
                    assert_eq!(
                        words.map(Cell::into_inner),
                        core::array::from_fn(|_| oracle.next_u32())
                    );
                }
            }
        }
    }
}
