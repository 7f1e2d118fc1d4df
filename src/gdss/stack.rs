//! One network's layers, on one tile.

use super::attention::attend;
use super::columns::{Cells, Columns};
use super::dense::{Activation, Weights};
use super::mix::{mix, mix_scratch};
use super::powers::{powers, powers_scratch};
use super::sizes::{Layer, Mlp, Sizes};
use super::tile::{Tile, repeat};
use crate::pair::{Pair, Side};
use crate::simd::dispatch;

/// A tile's numbers. X fills the first node columns and A the first channel; both networks leave
/// those as they are.
pub struct Buffers<'a> {
    pub tile: Tile,
    pub nodes: Columns<'a>,
    pub channels: Columns<'a>,
    scratch: Cells<'a>,
}

/// The node columns, channels and scratch cells that a network needs.
fn needs(sizes: &Sizes, tile: &Tile) -> [u64; 3] {
    let last = sizes.last_mlp();
    let (nodes, last_scratch) = match sizes.side {
        Side::X => (last.inputs, last.scratch(tile.node_rows()) + last.outputs * tile.narrow()),
        Side::Adj => (sizes.features + sizes.nhid, last.scratch(tile.pair_rows()) + tile.pairs()),
    };
    let (mut kept, mut channels, mut scratch) = (0, 1, last_scratch as u64);
    for layer in sizes.layers() {
        let (query_key, made, pair_scratch) = layer.edges.map_or((0, 0, 0), |edges| {
            (
                2 * edges.width * tile.wide(),
                edges.mlp.outputs.max(layer.channels),
                edges.mlp.scratch(tile.pair_rows()),
            )
        });
        channels = channels.max(kept + layer.channels + made);
        kept += if layer.edges.is_some() { layer.channels } else { 0 };
        let node_scratch = layer.nodes.map_or(0, |mlp| mlp.scratch(tile.node_rows()));
        let mixed = (layer.channels * layer.inputs) as u64 * tile.narrow() as u64;
        scratch = scratch.max(
            mixed
                + mix_scratch(tile, layer.channels)
                    .max(query_key)
                    .max(node_scratch)
                    .max(pair_scratch) as u64,
        );
    }
    [
        nodes as u64,
        channels as u64,
        if sizes.attention.is_some() { scratch.max(powers_scratch(tile) as u64) } else { scratch },
    ]
}

impl<'a> Buffers<'a> {
    #[inline(never)]
    fn lengths(sizes: &Pair<Sizes>, tile: &Tile) -> [u64; 3] {
        let (x, adj) = (needs(&sizes.x, tile), needs(&sizes.adj, tile));
        let strides = [tile.wide(), tile.pairs(), 1];
        core::array::from_fn(|k| x[k].max(adj[k]) * strides[k] as u64)
    }

    /// The cells that both networks need for a tile. It never falls as the tile grows.
    pub fn length(sizes: &Pair<Sizes>, tile: &Tile) -> u64 {
        Self::lengths(sizes, tile).iter().sum()
    }

    pub fn new(sizes: &Pair<Sizes>, tile: Tile, mut cells: Cells<'a>) -> Option<Self> {
        let [nodes, channels, scratch] =
            Self::lengths(sizes, &tile).map(|length| cells.split_off(..length.try_into().ok()?));
        let (nodes, channels) = (
            Columns { cells: nodes?, stride: tile.wide() },
            Columns { cells: channels?, stride: tile.pairs() },
        );
        Some(Self { tile, nodes, channels, scratch: scratch? })
    }

    /// Runs one network. Returns the node columns of X's output, or the channel of A's.
    pub fn run(&self, sizes: &Sizes, mut weights: Weights) -> Option<Columns<'a>> {
        let tile = &self.tile;
        if let Some(attention) = sizes.attention {
            powers(tile, self.channels, attention.c_init, self.scratch)?;
        }
        let twice = sizes.side == Side::X && sizes.attention.is_some();
        let activation = if twice { Activation::TanhTwice } else { Activation::Tanh };
        let (mut x, mut channels) = (self.nodes, self.channels);
        for layer in sizes.layers() {
            // Only X's output needs the earlier layers' features.
            let new_x = if sizes.side == Side::X {
                x.from(layer.inputs, 0)?
            } else {
                self.nodes.from(sizes.features, 0)?
            };
            self.layer(&layer, &mut weights, [x, channels, new_x], activation)?;
            x = new_x;
            if layer.edges.is_some() {
                channels = channels.from(layer.channels, 0)?;
            }
        }
        let (last, mut free) = (sizes.last_mlp(), self.scratch);
        let (input, rows, stride) = match sizes.side {
            Side::X => (self.nodes, tile.node_rows(), tile.narrow()),
            Side::Adj => (self.channels, tile.pair_rows(), tile.pairs()),
        };
        let output = Columns::take(&mut free, last.outputs, stride)?;
        last.apply(tile.level, &mut weights, [input, output], rows, Activation::None, free)?;
        weights.0.is_empty().then_some(output)
    }

    /// Writes the new features to `new_x`, and the new channels after the old ones. Until then the
    /// attention is kept there, so that the edge MLP's inputs are side by side.
    fn layer(
        &self,
        layer: &Layer,
        weights: &mut Weights,
        [x, channels, new_x]: [Columns; 3],
        activation: Activation,
    ) -> Option<()> {
        let (tile, mut free) = (&self.tile, self.scratch);
        let (level, rows) = (tile.level, tile.node_rows());
        let mixed = Columns::take(&mut free, layer.channels * layer.inputs, tile.narrow())?;
        dispatch!(level, isa => repeat(isa, tile, x, layer.inputs, tile.nodes - 1))?;
        mix(tile, (channels, layer.channels), (x, layer.inputs), mixed, free)?;
        if let Some(edges) = &layer.edges {
            for channel in 0..layer.channels {
                let own = mixed.from(channel * layer.inputs, 0)?;
                let query_key = Columns { cells: free, stride: tile.wide() };
                Mlp::affine(layer.inputs, 2 * edges.width).apply(
                    level,
                    weights,
                    [own, query_key],
                    rows,
                    Activation::None,
                    &[],
                )?;
                attend(tile, edges, query_key, channels.column(layer.channels + channel)?)?;
            }
        }
        if let Some(mlp) = &layer.nodes {
            mlp.apply(level, weights, [mixed, new_x], rows, activation, free)?;
        }
        if let Some(edges) = &layer.edges {
            let new_channels = channels.from(layer.channels, 0)?;
            edges.mlp.apply(
                level,
                weights,
                [channels, new_channels],
                tile.pair_rows(),
                Activation::None,
                free,
            )?;
        }
        Some(())
    }
}
