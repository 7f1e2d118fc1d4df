//! Both networks as a sampler's model: it gathers graphs of equal size into tiles.

use super::columns::{Cells, Columns};
use super::stack::Buffers;
use super::tile::{MAX_GRAPHS, Tile};
use super::{MAX_NODES, Model};
use crate::arena::{ALIGNMENT, Arena};
use crate::batch::{Batch, Edges, Shape, WRONG_OUT};
use crate::error::{INTERNAL, Result};
use crate::pair::{Pair, Side};
use crate::sampler::{Request, Response};
use crate::simd::{InstructionSet, Level, Real, cells};

/// A tile of several graphs takes at most this many cells, so that it stays in the second cache.
const TILE_CELLS: u64 = 200_000;

/// A [`Model`] with a workspace to run in. It computes in f32, whatever the state's type.
pub struct Network<'a> {
    model: &'a Model<'a>,
    level: Level,
    cells: &'a mut [f32],
}

/// Calls `visit(n, members)` on groups of equal size n, with at most `capacity(n)` members each.
/// `nodes` gives the size of each of `count` candidates, or `None` to leave one out.
pub(super) fn for_each_group(
    count: usize,
    nodes: &dyn Fn(usize) -> Option<usize>,
    capacity: &dyn Fn(usize) -> usize,
    visit: &mut dyn FnMut(usize, &[usize]) -> Result,
) -> Result {
    let mut least = 0;
    while let Some(n) = (0..count).filter_map(nodes).filter(|&n| n >= least).min() {
        let (mut members, room) = (heapless::Vec::<usize, MAX_GRAPHS>::new(), capacity(n));
        for member in (0..count).filter(|&member| nodes(member) == Some(n)) {
            members.push(member).or(Err(INTERNAL))?;
            if members.len() >= room {
                visit(n, &members)?;
                members.clear();
            }
        }
        if !members.is_empty() {
            visit(n, &members)?;
        }
        least = n + 1;
    }
    Ok(())
}

impl Model<'_> {
    fn tile_cells(&self, nodes: usize, graphs: usize) -> u64 {
        Buffers::length(&self.sizes, &Tile { level: Level::Portable, nodes, graphs })
    }

    /// How many graphs of this size a tile in `cells` cells takes, out of `wanted`.
    pub(super) fn capacity(&self, nodes: usize, wanted: usize, cells: usize) -> usize {
        let mut graphs = MAX_GRAPHS;
        while graphs > 1
            && self.tile_cells(nodes, graphs.min(wanted)) > TILE_CELLS.min(cells as u64)
        {
            graphs /= 2;
        }
        graphs.min(wanted)
    }

    fn check(&self, shape: &Shape) -> Result {
        require!(
            InvalidShape,
            shape.features == self.features(),
            "features: not the model's number"
        );
        require!(
            InvalidShape,
            shape.edges == Edges::Undirected,
            "edges: the networks need an undirected graph"
        );
        require!(InvalidShape, shape.nodes <= MAX_NODES, "nodes: the networks take at most 4096");
        Ok(())
    }
}

impl<'a> Network<'a> {
    /// The bytes of workspace for batches up to this shape. They stop growing at 16 graphs.
    pub fn workspace_size(model: &Model, shape: &Shape) -> Result<usize> {
        model.check(shape)?;
        let [one, many] =
            [1, shape.graphs.min(MAX_GRAPHS)].map(|graphs| model.tile_cells(shape.nodes, graphs));
        let bytes = 4 * one.max(many.min(TILE_CELLS)) + ALIGNMENT as u64;
        require!(InvalidShape, bytes < usize::MAX as u64 / 4, "nodes: too many for this machine");
        Ok(bytes as usize)
    }

    /// The networks of `model`, for batches up to `shape`.
    pub fn new(
        model: &'a Model<'a>,
        shape: &Shape,
        instruction_set: InstructionSet,
        workspace: &'a mut [u8],
    ) -> Result<Self> {
        let size = Self::workspace_size(model, shape)?;
        let cells = Arena::new(workspace, size)?.take((size - ALIGNMENT) / 4);
        Ok(Self { model, level: Level::new(instruction_set)?, cells })
    }

    pub(super) fn capacity(&self) -> impl Fn(usize, usize) -> usize + use<'a> {
        let (model, cells) = (self.model, self.cells.len());
        move |nodes, wanted| model.capacity(nodes, wanted, cells)
    }

    /// Writes the networks' raw outputs to `out`. A graph whose `running` is 0 costs nothing and
    /// gets zeros; with `running` empty, all run.
    pub fn forward<T: Real>(
        &mut self,
        batch: &Batch,
        state: Pair<&[T]>,
        running: &[u8],
        mut out: Pair<&mut [T]>,
    ) -> Result {
        batch.check(state)?;
        batch.check_lengths(out.view(), WRONG_OUT)?;
        let one_each = running.is_empty() || running.len() == batch.shape.graphs;
        require!(InvalidShape, one_each, "running: give one a graph");
        batch.check_graphs(state)?;
        out.reborrow().map(|buffer| buffer.fill(T::ZERO));
        let row = |graph| (running.get(graph) != Some(&0)).then_some(graph);
        self.run(batch, state, batch.shape.graphs, &row, out)
    }

    /// Fills the block of `out` for each of `slots` slots that has a `row` in the batch.
    fn run<T: Real>(
        &mut self,
        batch: &Batch,
        state: Pair<&[T]>,
        slots: usize,
        row: &dyn Fn(usize) -> Option<usize>,
        mut out: Pair<&mut [T]>,
    ) -> Result {
        self.model.check(&batch.shape)?;
        let (model, level, capacity) = (self.model, self.level, self.capacity());
        let cells = cells(self.cells);
        let nodes = |slot| row(slot).map(|row| batch.nodes(row)).filter(|&n| n > 0);
        for_each_group(slots, &nodes, &|n| capacity(n, slots), &mut |nodes, members| {
            let tile = Tile { level, nodes, graphs: members.len() };
            let buffers = Buffers::new(&model.sizes, tile, cells).ok_or(crate::arena::TOO_SMALL)?;
            let mut evaluate = || {
                for (lane, &slot) in members.iter().enumerate() {
                    let row = row(slot)?;
                    let graph = Pair::from_fn(|side| batch.block(state[side], side, row));
                    each_feature(&tile, buffers.nodes, batch, lane, |cell, at| {
                        graph.x.get(at).map(|value| cell.set(value.to_f64() as f32))
                    })?;
                    each_pair(&tile, buffers.channels.cells, batch, lane, |cell, at, _| {
                        graph.adj.get(at).map(|value| cell.set(value.to_f64() as f32))
                    })?;
                }
                for side in Side::BOTH {
                    let result = buffers.run(&model.sizes[side], model.weights[side])?;
                    for (lane, &slot) in members.iter().enumerate() {
                        let block = batch.block_mut(out[side], side, slot);
                        let mut put = |cell: &Cell, at: usize| {
                            block.get_mut(at).map(|entry| *entry = T::from_f64(cell.get().into()))
                        };
                        match side {
                            Side::X => each_feature(&tile, result, batch, lane, put),
                            Side::Adj => {
                                each_pair(&tile, result.cells, batch, lane, |cell, at, mirror| {
                                    put(cell, at).and(put(cell, mirror))
                                })
                            }
                        }?;
                    }
                }
                Some(())
            };
            Ok(evaluate().ok_or(INTERNAL)?)
        })
    }
}

type Cell = core::cell::Cell<f32>;

/// Calls `visit` on each of one graph's cells in node columns, with its place in a dense X.
#[inline(always)]
fn each_feature(
    tile: &Tile,
    columns: Columns,
    batch: &Batch,
    lane: usize,
    mut visit: impl FnMut(&Cell, usize) -> Option<()>,
) -> Option<()> {
    let features = batch.shape.features;
    for feature in 0..features {
        let column = columns.from(feature, lane)?.cells;
        for i in 0..tile.nodes {
            visit(column.get(i * tile.graphs)?, i * features + feature)?;
        }
    }
    Some(())
}

/// Calls `visit` on each of one graph's cells in a channel, with its two places in a dense A.
#[inline(always)]
fn each_pair(
    tile: &Tile,
    channel: Cells,
    batch: &Batch,
    lane: usize,
    mut visit: impl FnMut(&Cell, usize, usize) -> Option<()>,
) -> Option<()> {
    let (n, stride) = (tile.nodes, batch.shape.nodes);
    let mut cell = lane;
    for (d, _, count) in (Tile { graphs: 1, ..*tile }).distances() {
        for i in 0..count {
            let j = if i + d < n { i + d } else { i + d - n };
            visit(channel.get(cell)?, i * stride + j, j * stride + i)?;
            cell += tile.graphs;
        }
    }
    Some(())
}

impl<T: Real> crate::sampler::Model<T> for Network<'_> {
    fn evaluate(&mut self, request: &Request<T>, response: &mut Response<T>) -> Result {
        let row = |slot: usize| {
            request.rows.get(slot).copied().filter(|_| request.running.get(slot) == Some(&1))
        };
        self.run(&request.batch, request.state, request.rows.len(), &row, response.out.reborrow())
    }
}
