//! Per-graph random streams and Gaussian draws.

mod gaussian;
mod stream;

pub(crate) use gaussian::{BLOCK, LARGEST_DRAW};
pub(crate) use stream::{Purpose, mix};
pub use stream::{Stream, draw_node_count};
