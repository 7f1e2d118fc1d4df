//! Carves typed buffers out of the caller's workspace.

use bytemuck::Pod;

use crate::error::{Error, Result, Status};
use crate::pair::Pair;

/// A cache line, and the widest vector. Workspace sizes include this much slack, so the caller's
/// bytes may start anywhere.
pub const ALIGNMENT: usize = 64;

pub const TOO_SMALL: Error =
    Error::new(Status::BufferTooSmall, c"workspace: smaller than the size that dvs reports");

/// The unused rest of a workspace. Take buffers in order of falling alignment.
pub struct Arena<'a>(&'a mut [u8]);

impl<'a> Arena<'a> {
    /// The first `size` bytes, zeroed and aligned.
    pub fn new(workspace: &'a mut [u8], size: usize) -> Result<Self> {
        let bytes = workspace.get_mut(..size).ok_or(TOO_SMALL)?;
        bytes.fill(0);
        let skip = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        bytes.get_mut(skip..).map(Self).ok_or(TOO_SMALL)
    }

    pub fn take<T: Pod>(&mut self, count: usize) -> Result<&'a mut [T]> {
        let bytes = self.0.split_off_mut(..count.saturating_mul(size_of::<T>()));
        bytemuck::try_cast_slice_mut(bytes.ok_or(TOO_SMALL)?).or(Err(Error::INTERNAL))
    }

    pub fn take_pair<T: Pod>(&mut self, counts: Pair<usize>) -> Result<Pair<&'a mut [T]>> {
        Ok(Pair { x: self.take(counts.x)?, adj: self.take(counts.adj)? })
    }
}
