//! Carves typed buffers out of the caller's workspace.

use bytemuck::Pod;

use crate::error::{Checked, Fault};
use crate::pair::Pair;
use crate::simd::MAX_LANES;

/// A cache line, and the widest vector. Workspace sizes include this much slack, so the caller's
/// bytes may start anywhere.
pub const ALIGNMENT: usize = 64;

pub const TOO_SMALL: Fault =
    fault!(BufferTooSmall, "workspace: smaller than the size that dvs reports");

/// The unused rest of a workspace. Take buffers in order of falling alignment, and no more than
/// its size allows: any other comes out empty.
pub struct Arena<'a>(&'a mut [u8]);

impl<'a> Arena<'a> {
    /// The first `size` bytes, zeroed and aligned.
    pub fn new(workspace: &'a mut [u8], size: usize) -> Checked<Self> {
        let bytes = workspace.get_mut(..size).ok_or(TOO_SMALL)?;
        bytes.fill(0);
        let skip = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        bytes.get_mut(skip..).map(Self).ok_or(TOO_SMALL)
    }

    pub fn take<T: Pod>(&mut self, count: usize) -> &'a mut [T] {
        let bytes = self.0.split_off_mut(..count * size_of::<T>()).unwrap_or_default();
        bytemuck::try_cast_slice_mut(bytes).unwrap_or_default()
    }

    /// Two buffers, each padded to whole vectors.
    pub fn take_pair<T: Pod>(&mut self, counts: Pair<usize>) -> Pair<&'a mut [T]> {
        counts.map(|count| {
            self.take(count.next_multiple_of(MAX_LANES)).get_mut(..count).unwrap_or_default()
        })
    }
}
