//! A graph's Gaussian draws, made a chunk at a time.

use crate::noise::Stream;
use crate::pair::Pair;
use crate::simd::{Level, Real};

/// Draws made at a time. Bits depend on it: sums are split at its multiples, and A's draws follow
/// X's with no gap only if both fit.
pub const CHUNK: usize = 256;

/// Whether parts with this many free elements fit one chunk together.
#[inline(always)]
pub fn fits_chunk(lengths: Pair<usize>) -> bool {
    lengths.x + lengths.adj <= CHUNK
}

/// A stream, and room for its next draws.
pub struct Draws<'a, T> {
    pub stream: Stream,
    /// Whole blocks, for a chunk or for all of a smaller graph.
    room: &'a mut [T],
    /// Where the current part's draws start in the room, if they have been made.
    ready: Option<usize>,
}

impl<'a, T: Real> Draws<'a, T> {
    #[inline(always)]
    pub fn new(stream: Stream, room: &'a mut [T]) -> Self {
        Self { stream, room, ready: None }
    }

    /// One part's draws, which `room` already holds.
    #[inline(always)]
    pub fn made(room: &'a mut [T]) -> Self {
        Self { stream: Stream { state: 0, sequence: 0 }, room, ready: Some(0) }
    }

    /// A few draws take about as long as many. So if both parts of a graph fit one chunk, this
    /// makes all their draws at once.
    #[inline(always)]
    pub fn prepare(&mut self, level: Level, lengths: Pair<usize>) {
        let count = lengths.x + lengths.adj;
        if fits_chunk(lengths) {
            (self.stream, self.ready) =
                (self.stream.after_blocks_on(level, count, self.room), Some(0));
        }
    }

    /// Goes to a part's own draws, if they have been prepared.
    #[inline(always)]
    pub fn turn_to(&mut self, first: usize) {
        self.ready = self.ready.and(Some(first));
    }

    /// The next `count` draws, up to a chunk. The rest of their last block is passed over.
    #[inline(always)]
    pub(super) fn next(&mut self, level: Level, count: usize) -> Option<&[T]> {
        if self.ready.is_none() {
            self.stream = self.stream.after_blocks_on(level, count, self.room);
        }
        self.room.get(self.ready.unwrap_or(0)..)?.get(..count)
    }
}
