//! A graph's Gaussian draws, made a chunk at a time.

use crate::noise::{BLOCK, Stream};
use crate::simd::{Level, Real};

/// Draws made at a time. Sums are split at multiples of it, so their bits depend on it.
pub const CHUNK: usize = 256;

/// A stream, and room for its next draws.
pub struct Draws<'a, T> {
    pub stream: Stream,
    /// Whole blocks, for a chunk or for all of a smaller graph.
    room: &'a mut [T],
    /// The draws that the graph's second part is sure to take.
    second: usize,
    /// Where those start in the room, if they have been made.
    ready: Option<usize>,
}

impl<'a, T: Real> Draws<'a, T> {
    /// A few draws take about as long as many. So where a graph's first part leaves room, the
    /// `second` draws that are sure to follow are made with its own.
    #[inline(always)]
    pub fn new(stream: Stream, room: &'a mut [T], second: usize) -> Self {
        Self { stream, room, second, ready: None }
    }

    /// The next `count` draws, up to a chunk. The rest of their last block is passed over.
    #[inline(always)]
    pub(super) fn next(&mut self, level: Level, count: usize) -> Option<&[T]> {
        let start = self.ready.take().unwrap_or_else(|| {
            let (own, second) = (count.next_multiple_of(BLOCK), core::mem::take(&mut self.second));
            self.ready = (second > 0 && own + second <= self.room.len()).then_some(own);
            let count = if self.ready.is_some() { own + second } else { count };
            self.stream.fill_blocks(level, count, self.room);
            0
        });
        self.room.get(start..)?.get(..count)
    }
}
