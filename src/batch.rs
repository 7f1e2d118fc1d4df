//! The caller's graphs: flat, row-major buffers and their shape.

use crate::error::{Checked, Fault, Result};
use crate::kernel::{Layout, is_symmetric};
use crate::pair::{Pair, Side};
use crate::simd::Real;

/// What the adjacency holds.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    /// A symmetric matrix with a zero diagonal.
    Undirected = 0,
    /// Any matrix: every entry evolves, the diagonal too.
    Directed = 1,
    /// There is no adjacency.
    Absent = 2,
}

/// The sizes of a batch: X is graphs x nodes x features, and A is graphs x nodes x nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// How many graphs, B.
    pub graphs: usize,
    /// The padded number of nodes, N.
    pub nodes: usize,
    /// Features a node, D. With 0 there is no X.
    pub features: usize,
    /// What A holds.
    pub edges: Edges,
}

impl Shape {
    /// A batch of undirected graphs.
    pub fn undirected(graphs: usize, nodes: usize, features: usize) -> Self {
        Self { graphs, nodes, features, edges: Edges::Undirected }
    }

    /// A batch of plain vectors.
    pub fn vectors(count: usize, length: usize) -> Self {
        Self { graphs: count, nodes: 1, features: length, edges: Edges::Absent }
    }

    /// The lengths of the X and A buffers.
    pub fn lengths(&self) -> Result<Pair<usize>> {
        self.check()?;
        Ok(self.whole())
    }

    pub(crate) fn check(&self) -> Checked {
        // Leaves room for a workspace of several f64 copies of the state, and a record a graph.
        let limit = usize::MAX / 512;
        let one = self.per_graph();
        let fits = one.x.saturating_add(one.adj).max(1).saturating_mul(self.graphs.max(1)) <= limit;
        require!(
            InvalidShape,
            fits && u32::try_from(self.nodes).is_ok(),
            "graphs, nodes, features: their product is too large for this machine"
        );
        Ok(())
    }

    /// The lengths of a shape that has been checked.
    pub(crate) fn whole(&self) -> Pair<usize> {
        self.per_graph().map(|length| length.wrapping_mul(self.graphs))
    }

    /// The elements of one padded graph.
    pub(crate) fn per_graph(&self) -> Pair<usize> {
        let columns = if self.has(Side::Adj) { self.nodes } else { 0 };
        Pair { x: self.features, adj: columns }.map(|row| row.saturating_mul(self.nodes))
    }

    #[inline]
    pub(crate) fn has(&self, side: Side) -> bool {
        if side == Side::X { self.features > 0 } else { self.edges != Edges::Absent }
    }

    /// The parts that are present.
    pub(crate) fn sides(&self) -> impl Iterator<Item = Side> + use<> {
        let sides: &[Side] = match (self.has(Side::X), self.has(Side::Adj)) {
            (true, true) => &[Side::X, Side::Adj],
            (true, false) => &[Side::X],
            (false, true) => &[Side::Adj],
            (false, false) => &[],
        };
        sides.iter().copied()
    }

    /// How many free elements an `n`-node graph has.
    #[inline]
    pub(crate) fn free(&self, n: usize) -> Pair<usize> {
        Pair::from_fn(|side| self.layout(side, n).len())
    }

    /// Where they lie.
    #[inline]
    pub(crate) fn layout(&self, side: Side, n: usize) -> Layout {
        match (side, self.edges) {
            (Side::X, _) => Layout::Run(n * self.features),
            (Side::Adj, Edges::Undirected) => Layout::Triangle { n, stride: self.nodes },
            (Side::Adj, Edges::Directed) => Layout::Square { n, stride: self.nodes },
            (Side::Adj, Edges::Absent) => Layout::Run(0),
        }
    }
}

/// Which graphs a call is about: their shape, sizes and sample indices.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// The sizes of the buffers.
    pub shape: Shape,
    /// Each graph's number of nodes; the rest is padding. If empty, there is no padding.
    pub node_counts: &'a [u32],
    /// Graph b is sample `first_index + b`. A sample's noise depends on the seed and its index.
    pub first_index: u64,
    /// If not empty, each graph's sample index, in place of `first_index`.
    pub indices: &'a [u64],
}

impl<'a> Batch<'a> {
    /// Samples 0, 1, 2, .. with no padding.
    pub fn new(shape: Shape) -> Self {
        Self { shape, node_counts: &[], first_index: 0, indices: &[] }
    }

    /// The same batch with these node counts.
    pub fn with_node_counts(self, node_counts: &'a [u32]) -> Self {
        Self { node_counts, ..self }
    }

    /// Never more than the padded size.
    pub(crate) fn nodes(&self, graph: usize) -> usize {
        self.node_counts.get(graph).map_or(usize::MAX, |&n| n as usize).min(self.shape.nodes)
    }

    pub(crate) fn index(&self, graph: usize) -> u64 {
        self.indices.get(graph).copied().unwrap_or(self.first_index.wrapping_add(graph as u64))
    }

    /// One graph's block of a buffer. A buffer of one block serves every graph, and an empty one
    /// stays empty.
    #[inline]
    pub(crate) fn block<'b, T>(&self, buffer: &'b [T], side: Side, graph: usize) -> &'b [T] {
        let length = self.shape.per_graph()[side];
        buffer.get(graph * length..).and_then(|rest| rest.get(..length)).unwrap_or(buffer)
    }

    #[inline]
    pub(crate) fn block_mut<'b, T>(
        &self,
        buffer: &'b mut [T],
        side: Side,
        graph: usize,
    ) -> &'b mut [T] {
        let length = self.shape.per_graph()[side];
        buffer.get_mut(graph * length..).and_then(|rest| rest.get_mut(..length)).unwrap_or_default()
    }

    /// Each graph's parts that are present.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (Side, usize)> + use<> {
        let shape = self.shape;
        (0..shape.graphs).flat_map(move |graph| shape.sides().map(move |side| (side, graph)))
    }

    /// Checks the node counts, the indices and the lengths of a state.
    pub(crate) fn check<T>(&self, state: Pair<&[T]>) -> Result {
        self.check_lengths(state, WRONG_LENGTH)?;
        self.check_sizes()
    }

    fn check_sizes(&self) -> Result {
        let one_each = |length: usize| length == 0 || length == self.shape.graphs;
        require!(InvalidShape, one_each(self.node_counts.len()), "node_counts: give one a graph");
        require!(InvalidShape, one_each(self.indices.len()), "indices: give one a graph");
        require!(
            InvalidShape,
            self.shape.sides().next().is_some(),
            "features: 0 with no adjacency"
        );
        match self.node_counts.iter().position(|&n| n as usize > self.shape.nodes) {
            Some(graph) => Err(fault!(InvalidShape, "node_counts: above nodes").in_graph(graph)),
            None => Ok(()),
        }
    }

    pub(crate) fn check_lengths<T>(&self, buffers: Pair<&[T]>, fault: Fault) -> Checked {
        self.shape.check()?;
        require!(buffers.map(<[T]>::len) == self.shape.whole(), fault);
        Ok(())
    }

    /// Checks the batch, and that X or A alone has the right length and is finite.
    pub(crate) fn check_part<T: Real>(&self, side: Side, values: &[T]) -> Result {
        let fits = self.shape.has(side) && values.len() == self.shape.lengths()?[side];
        require!(fits, WRONG_LENGTH);
        self.check_sizes()?;
        Ok(check_finite(side, values)?)
    }

    /// Checks that each graph is finite, zero on its padding and, if undirected, symmetric.
    pub(crate) fn check_graphs<T: Real>(&self, state: Pair<&[T]>) -> Result {
        (0..self.shape.graphs).try_for_each(|graph| {
            let block = Pair::from_fn(|side| self.block(state[side], side, graph));
            self.check_graph(block, self.nodes(graph)).map_err(|error| error.in_graph(graph))
        })
    }

    fn check_graph<T: Real>(&self, Pair { x, adj }: Pair<&[T]>, n: usize) -> Checked {
        let zero_from =
            |values: &[T], at| all(values.get(at..).unwrap_or_default(), |value| value == T::ZERO);
        let padded = self.shape.nodes.max(1);
        check_finite(Side::X, x)?;
        check_finite(Side::Adj, adj)?;
        require!(InvalidData, zero_from(x, n * self.shape.features), "x: padding must be 0");
        let mut rows = adj.chunks_exact(padded).enumerate();
        require!(
            InvalidData,
            rows.all(|(i, row)| zero_from(row, if i < n { n } else { 0 })),
            "adj: padding must be 0",
        );
        if self.shape.edges == Edges::Undirected {
            let hollow = (0..n).all(|i| adj.get(i * padded + i) == Some(&T::ZERO));
            require!(InvalidData, hollow, "adj: the diagonal must be 0, unless it is directed");
            require!(
                InvalidData,
                is_symmetric(adj, n, padded),
                "adj: must be symmetric, unless it is directed"
            );
        }
        Ok(())
    }
}

pub(crate) const WRONG_LENGTH: Fault =
    fault!(InvalidShape, "x, adj: their lengths do not match the shape");
pub(crate) const WRONG_OUT: Fault =
    fault!(InvalidShape, "out: the lengths do not match the state's");
pub(crate) const WRONG_NOISE: Fault =
    fault!(InvalidShape, "noise: the lengths do not match the state's");

/// Like `Iterator::all`, with no early exit to keep it from being vectorised.
fn all<T: Copy>(values: &[T], holds: impl Fn(T) -> bool) -> bool {
    values.iter().fold(true, |all, &value| all & holds(value))
}

fn check_finite<T: Real>(side: Side, values: &[T]) -> Checked {
    match side {
        _ if all(values, T::is_finite) => Ok(()),
        Side::X => Err(fault!(InvalidData, "x: holds NaN or infinity")),
        Side::Adj => Err(fault!(InvalidData, "adj: holds NaN or infinity")),
    }
}
