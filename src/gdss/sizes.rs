//! The layer sizes of one network, and their limits.

use crate::error::Checked;
use crate::pair::Side;

/// The most nodes that the networks take.
pub const MAX_NODES: usize = 4096;
const MAX_WIDTH: u32 = 1024;
const MAX_DEPTH: u32 = 64;
const MAX_CHANNELS: u32 = 64;

/// ScoreNetworkX, ScoreNetworkX_GMH or ScoreNetworkA, under their authors' names.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// Whose output this is.
    pub side: Side,
    pub features: usize,
    pub depth: usize,
    pub nhid: usize,
    /// `None` for plain graph convolutions.
    pub attention: Option<Attention>,
}

#[derive(Clone, Copy, Debug)]
pub struct Attention {
    adim: usize,
    heads: usize,
    linears: usize,
    pub c_init: usize,
    c_hid: usize,
    c_final: usize,
}

/// `depth` affine maps with an ELU between each two.
#[derive(Clone, Copy)]
pub struct Mlp {
    pub inputs: usize,
    pub hidden: usize,
    pub outputs: usize,
    pub depth: usize,
}

/// One layer of a stack. A graph convolution is a layer with one channel and no new edges.
#[derive(Clone, Copy)]
pub struct Layer {
    /// Node features in.
    pub inputs: usize,
    /// Edge channels in.
    pub channels: usize,
    /// From every channel's mixed features to the new ones, if anything uses those.
    pub nodes: Option<Mlp>,
    /// What makes the new channels, if anything uses those.
    pub edges: Option<EdgeUpdate>,
}

#[derive(Clone, Copy)]
pub struct EdgeUpdate {
    /// The columns of Q, and of K.
    pub width: usize,
    /// The columns of one head.
    pub head: usize,
    pub mlp: Mlp,
}

impl Mlp {
    /// The inputs and outputs of its kth map.
    pub fn linear(&self, k: usize) -> (usize, usize) {
        (
            if k == 0 { self.inputs } else { self.hidden },
            if k + 1 == self.depth { self.outputs } else { self.hidden },
        )
    }

    fn parameters(&self) -> u64 {
        (0..self.depth)
            .map(|k| self.linear(k))
            .map(|(inputs, outputs)| (inputs as u64 + 1) * outputs as u64)
            .sum()
    }
}

impl Sizes {
    /// From a `sizes` tensor.
    pub fn new(side: Side, numbers: &[u32]) -> Checked<Self> {
        let (w, d, c) = (MAX_WIDTH, MAX_DEPTH, MAX_CHANNELS);
        let within = numbers
            .iter()
            .zip([w, d, w, w, w, d, c, c, c])
            .all(|(n, limit)| (1..=limit).contains(n));
        require!(
            InvalidModel,
            within,
            "model: widths must be 1 to 1024, and depths and channels 1 to 64"
        );
        require!(
            InvalidModel,
            numbers.len() == 9 || numbers.len() == 3 && side == Side::X,
            "model: a sizes tensor has the wrong length",
        );
        let [features, depth, nhid, adim, heads, linears, c_init, c_hid, c_final] =
            core::array::from_fn(|k| numbers.get(k).map_or(0, |&n| n as usize));
        let attention = (numbers.len() == 9).then_some(Attention {
            adim,
            heads,
            linears,
            c_init,
            c_hid,
            c_final,
        });
        let sizes = Self { side, features, depth, nhid, attention };
        let splits = |edges: EdgeUpdate| edges.width.checked_rem(edges.head) == Some(0);
        require!(
            InvalidModel,
            sizes.layers().filter_map(|layer| layer.edges).all(splits),
            "model: num_heads does not split nhid and adim evenly",
        );
        Ok(sizes)
    }

    /// The edge channels that layer `k` reads. The authors' first layer always makes `c_hid`.
    fn channels(&self, k: usize) -> usize {
        self.attention.map_or(1, |a| match k {
            0 => a.c_init,
            k if k == self.depth && k > 1 => a.c_final,
            _ => a.c_hid,
        })
    }

    pub fn layers(&self) -> impl Iterator<Item = Layer> + Clone {
        (0..self.depth).map(|k| self.layer(k))
    }

    #[inline(never)]
    fn layer(&self, k: usize) -> Layer {
        let (inputs, channels, made) = (
            if k == 0 { self.features } else { self.nhid },
            self.channels(k),
            self.channels(k + 1),
        );
        let (hidden, inner) = (2 * channels.max(made), k + 1 < self.depth);
        let depth = if self.attention.is_some() { 2 } else { 1 };
        let nodes = Mlp { inputs: channels * inputs, hidden, outputs: self.nhid, depth };
        let edges = self.attention.filter(|_| inner || self.side == Side::Adj).map(|a| {
            let width = if k == 0 { self.nhid } else { a.adim };
            let mlp = Mlp { inputs: 2 * channels, hidden, outputs: made, depth: a.linears };
            EdgeUpdate { width, head: width / a.heads.max(1), mlp }
        });
        Layer { inputs, channels, nodes: (inner || self.side == Side::X).then_some(nodes), edges }
    }

    /// From every layer's node features or channels to the output.
    pub fn last_mlp(&self) -> Mlp {
        let (inputs, outputs) = match self.side {
            Side::X => (self.features + self.depth * self.nhid, self.features),
            Side::Adj => ((0..=self.depth).map(|k| self.channels(k)).sum(), 1),
        };
        Mlp { inputs, hidden: 2 * inputs, outputs, depth: 3 }
    }

    pub fn parameters(&self) -> u64 {
        let layer = |layer: Layer| {
            let query_key =
                |width| layer.channels as u64 * (layer.inputs as u64 + 1) * 2 * width as u64;
            let edges =
                layer.edges.map_or(0, |edges| query_key(edges.width) + edges.mlp.parameters());
            edges + layer.nodes.map_or(0, |mlp| mlp.parameters())
        };
        self.layers().map(layer).sum::<u64>() + self.last_mlp().parameters()
    }
}
