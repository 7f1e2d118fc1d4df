//! The structs that describe the caller's graphs and arrays.

use super::pointers::{Borrows, member, object};
use crate::FULL;
use crate::batch::{Batch, Edges, Shape};
use crate::error::{Checked, NOT_BASIC};
use crate::pair::Pair;
use crate::sampler::{Arrays, Progress};
use crate::simd::Real;

/// Which graphs a call is about. X is graphs x nodes x features and A is graphs x nodes x nodes,
/// flat and row-major. Start from all zeros.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct dvs_batch {
    pub graphs: usize,
    /// The padded number of nodes.
    pub nodes: usize,
    /// With 0 there is no X.
    pub features: usize,
    /// A dvs_edges.
    pub edges: u32,
    /// Each graph's number of nodes; the rest is padding, and is 0. Null means no padding.
    pub node_counts: *const u32,
    /// Graph b is sample first_index + b. Its noise depends on the seed and that index alone.
    pub first_index: u64,
    /// Null, or each graph's sample index in place of first_index.
    pub indices: *const u64,
}

/// The state, which a run changes in place, and optional arrays. Start from all zeros.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct dvs_arrays<T> {
    pub x: *mut T,
    pub adj: *mut T,
    /// For a raw drift, each element's factor on g, 0 or more.
    pub factors_x: *const T,
    pub factors_adj: *const T,
    /// For inpainting, each held element's clean value, and NaN for each free one.
    pub held_x: *const T,
    pub held_adj: *const T,
    /// 0: the factors and held values are one graph's, which stands for all. 1: each has its own.
    pub per_graph: i32,
    /// Graphs x trace_rows: each graph's progress after each of its first steps.
    pub trace: *mut Progress,
    pub trace_rows: usize,
    /// One whole state for each snapshot time.
    pub snapshots_x: *mut T,
    pub snapshots_adj: *mut T,
}

impl dvs_batch {
    #[inline(never)]
    pub(super) unsafe fn read<'a>(from: *const Self, borrows: &mut Borrows) -> Checked<Batch<'a>> {
        let &Self { graphs, nodes, features, edges, node_counts, first_index, indices } =
            object(from, field!("batch"))?;
        let all = [Edges::Undirected, Edges::Directed, Edges::Absent];
        let edges =
            member(&all, |one| one as u32, edges, fault!(InvalidOption, "edges: not a dvs_edges"))?;
        let shape = Shape { graphs, nodes, features, edges };
        shape.check()?;
        let node_counts = borrows.read_optional(node_counts, graphs, field!("node_counts"))?;
        let indices = borrows.read_optional(indices, graphs, field!("indices"))?;
        Ok(Batch { shape, node_counts, first_index, indices })
    }
}

impl<T: Real> dvs_arrays<T> {
    #[inline(never)]
    pub(super) unsafe fn borrow<'a>(
        &self,
        batch: &Batch,
        snapshots: usize,
        borrows: &mut Borrows,
    ) -> Checked<Arrays<'a, T>> {
        let state = borrows.write_pair(batch, [self.x, self.adj], field!("x, adj"))?;
        if !FULL {
            let optional = [self.factors_x, self.factors_adj, self.held_x, self.held_adj];
            require!(optional == [core::ptr::null(); 4] && self.trace_rows == 0, NOT_BASIC);
            return Ok(Arrays::new(state));
        }
        let (whole, graphs) = (batch.shape.whole(), batch.shape.graphs);
        let lengths = if self.per_graph == 0 { batch.shape.per_graph() } else { whole };
        let mut optional = |x, adj, field| -> Checked<_> {
            let x = borrows.read_optional(x, lengths.x, field)?;
            Ok(Pair { x, adj: borrows.read_optional(adj, lengths.adj, field)? })
        };
        let copies = whole.map(|length| length.saturating_mul(snapshots));
        Ok(Arrays {
            factors: optional(self.factors_x, self.factors_adj, field!("factors"))?,
            held: optional(self.held_x, self.held_adj, field!("held"))?,
            state,
            trace: borrows.write(
                self.trace,
                graphs.saturating_mul(self.trace_rows),
                field!("trace"),
            )?,
            snapshots: Pair {
                x: borrows.write(self.snapshots_x, copies.x, field!("snapshots"))?,
                adj: borrows.write(self.snapshots_adj, copies.adj, field!("snapshots"))?,
            },
        })
    }
}
