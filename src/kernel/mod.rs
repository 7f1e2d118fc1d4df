//! The fused loops that every solver, the prior, the corruption and the loss share.
//!
//! One graph's X or A is a [`Part`]. Its free elements are packed, a chunk at a time, into scratch
//! buffers that stay in cache. An element's lane and noise follow from its packed index, so they
//! do not depend on the padding or the batch.

mod layout;
mod loops;
mod part;

pub use layout::Layout;
pub use loops::{Affine, Update};
pub use part::{Move, Noise, Part, Query, Reading, Scratch};
