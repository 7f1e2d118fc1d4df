//! The fused loops that every solver, the prior, the corruption and the loss share.
//!
//! One graph's X or A is a [`Part`]. A read pass takes sums over its free elements, and a write
//! pass moves them, both in place and row by row. An element's lane follows from its place in its
//! row, and its noise from its packed index, so neither depends on the padding or the batch.

mod draws;
mod layout;
mod mirror;
mod part;
mod read;
mod small;
mod update;
mod write;

pub use draws::{CHUNK, Draws, fits_chunk};
pub use layout::Layout;
pub use mirror::is_symmetric;
pub use part::{Extras, Part};
pub use read::{Query, Reading};
pub use update::{Affine, Move, Update};
