//! What comes before and after a run: the prior, the corruption, the loss and the decoders.

use super::arrays::dvs_batch;
use super::options::dvs_options;
use super::pointers::{Borrows, member, object};
use crate::corrupt::{Corruption, corrupt, prior};
use crate::decode::{self, EdgeRule, NodeRule};
use crate::loss::{Example, Weighting, score_matching};
use crate::pair::Pair;

export! {
    /// Fills the state with draws from the priors of the options' processes, with their seed.
    fn dvs_prior_f32, dvs_prior_f64<T>(options: *const dvs_options, batch: *const dvs_batch, x: *mut T, adj: *mut T) {
        let borrows = &mut Borrows::default();
        let (options, batch) = (dvs_options::read(options, borrows)?, dvs_batch::read(batch, borrows)?);
        prior(&options.process, &batch, options.seed, borrows.write_pair(&batch, [x, adj], field!("x, adj"))?)
    }
}

export! {
    /// Corrupts clean graphs to each one's forward time `t`, by the options' processes and seed.
    /// The noise arrays get the w that was used.
    fn dvs_corrupt_f32, dvs_corrupt_f64<T>(
        options: *const dvs_options, batch: *const dvs_batch, t: *const f64,
        x: *mut T, adj: *mut T, noise_x: *mut T, noise_adj: *mut T,
    ) {
        let borrows = &mut Borrows::default();
        let (options, batch) = (dvs_options::read(options, borrows)?, dvs_batch::read(batch, borrows)?);
        let t = borrows.read(t, batch.shape.graphs, field!("t"))?;
        let state = borrows.write_pair(&batch, [x, adj], field!("x, adj"))?;
        let noise = borrows.write_pair(&batch, [noise_x, noise_adj], field!("noise"))?;
        corrupt(&Corruption::Continuous { process: options.process, t }, &batch, options.seed, state, noise)
    }
}

export! {
    /// The discrete VP form: each graph goes through `betas[0]` to `betas[steps[graph]]`.
    fn dvs_corrupt_discrete_f32, dvs_corrupt_discrete_f64<T>(
        batch: *const dvs_batch, betas: *const f64, beta_count: usize, steps: *const u32, seed: u64,
        x: *mut T, adj: *mut T, noise_x: *mut T, noise_adj: *mut T,
    ) {
        let borrows = &mut Borrows::default();
        let batch = dvs_batch::read(batch, borrows)?;
        let betas = borrows.read(betas, beta_count, field!("betas"))?;
        let steps = borrows.read(steps, batch.shape.graphs, field!("steps"))?;
        let state = borrows.write_pair(&batch, [x, adj], field!("x, adj"))?;
        let noise = borrows.write_pair(&batch, [noise_x, noise_adj], field!("noise"))?;
        corrupt(&Corruption::Discrete { betas, steps }, &batch, seed, state, noise)
    }
}

/// A batch that dvs_corrupt made, the model's output on it, and the loss weights lambda.
#[repr(C)]
pub struct dvs_example<T> {
    /// Each graph's forward time.
    pub t: *const f64,
    pub x: *const T,
    pub adj: *const T,
    pub noise_x: *const T,
    pub noise_adj: *const T,
    pub out_x: *const T,
    pub out_adj: *const T,
    /// Null, or each graph's lambda.
    pub weights_x: *const f64,
    pub weights_adj: *const f64,
    /// Where the weights are null, lambda is std^2 with 0 and g^2 with 1.
    pub likelihood: i32,
}

export! {
    /// The denoising score matching loss. `loss` gets two numbers, X's and A's.
    fn dvs_loss_f32, dvs_loss_f64<T>(
        options: *const dvs_options, batch: *const dvs_batch, example: *const dvs_example<T>, loss: *mut f64,
    ) {
        let borrows = &mut Borrows::default();
        let (options, batch) = (dvs_options::read(options, borrows)?, dvs_batch::read(batch, borrows)?);
        let c = object(example, field!("example"))?;
        let mut weighting = |own| {
            borrows.read_optional(own, batch.shape.graphs, field!("weights")).map(|own| match own {
                [] if c.likelihood == 0 => Weighting::Variance,
                [] => Weighting::Likelihood,
                own => Weighting::Given(own),
            })
        };
        let weighting = Pair { x: weighting(c.weights_x)?, adj: weighting(c.weights_adj)? };
        let example = Example {
            t: borrows.read(c.t, batch.shape.graphs, field!("t"))?,
            noisy: borrows.read_pair(&batch, [c.x, c.adj], field!("x, adj"))?,
            noise: borrows.read_pair(&batch, [c.noise_x, c.noise_adj], field!("noise"))?,
            out: borrows.read_pair(&batch, [c.out_x, c.out_adj], field!("out"))?,
        };
        let Pair { x, adj } = score_matching(&options.process, weighting, &batch, &example)?;
        *borrows.one(loss.cast(), field!("loss"))? = [x, adj];
        Ok(())
    }
}

/// How an entry of A becomes a whole number.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum dvs_edge_rule {
    /// How many of the increasing cuts are at or below A. One cut is a threshold, and bond orders
    /// use 0.5, 1.5 and 2.5.
    Levels = 0,
    /// 1 where sigmoid(A) is at least the one cut.
    Sigmoid = 1,
}

export! {
    /// Decodes `adj` by a dvs_edge_rule into `levels`, which has its layout. Padding is 0.
    fn dvs_decode_edges_f32, dvs_decode_edges_f64<T>(
        batch: *const dvs_batch, adj: *const T, rule: u32, cuts: *const f64, cut_count: usize, levels: *mut u8,
    ) {
        let borrows = &mut Borrows::default();
        let (batch, cuts) = (dvs_batch::read(batch, borrows)?, borrows.read(cuts, cut_count, field!("cuts"))?);
        let all = [dvs_edge_rule::Levels, dvs_edge_rule::Sigmoid];
        let rule = match (member(&all, |one| one as u32, rule, fault!(InvalidOption, "rule: not a dvs_edge_rule"))?, cuts) {
            (dvs_edge_rule::Levels, cuts) => EdgeRule::Levels(cuts),
            (dvs_edge_rule::Sigmoid, &[cut]) => EdgeRule::Sigmoid(cut),
            (dvs_edge_rule::Sigmoid, _) => Err(fault!(InvalidOption, "cuts: the sigmoid takes one"))?,
        };
        let length = batch.shape.whole().adj;
        let adj = borrows.read(adj, length, field!("adj"))?;
        decode::edges(rule, &batch, adj, borrows.write(levels, length, field!("levels"))?)
    }
}

export! {
    /// Decodes `x` by a dvs_node_rule into `classes`, one a node. A node with no class gets -1.
    fn dvs_decode_nodes_f32, dvs_decode_nodes_f64<T>(batch: *const dvs_batch, x: *const T, rule: u32, classes: *mut i32) {
        let borrows = &mut Borrows::default();
        let batch = dvs_batch::read(batch, borrows)?;
        let rule = member(&[NodeRule::Argmax, NodeRule::FirstAboveHalf], |one| one as u32, rule, fault!(InvalidOption, "rule: not a dvs_node_rule"))?;
        let x = borrows.read(x, batch.shape.whole().x, field!("x"))?;
        let count = x.len().checked_div(batch.shape.features).unwrap_or(0);
        decode::nodes(rule, &batch, x, borrows.write(classes, count, field!("classes"))?)
    }
}
