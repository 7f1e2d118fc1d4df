//! From continuous samples to edges, bond orders and node classes.

use crate::batch::{Batch, Edges};
use crate::control::increasing;
use crate::error::Result;
use crate::pair::Side;
use crate::simd::{Level, Real, dispatch};

const PIECE: usize = 2048;

/// The class of a node that is padding, or has no feature above one half.
pub const NO_CLASS: i32 = -1;

/// How an entry of A becomes a whole number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EdgeRule<'a> {
    /// 1 where A is at least this.
    Threshold(f64),
    /// 1 where sigmoid(A) is at least this.
    Sigmoid(f64),
    /// How many of these increasing cut points are at or below A.
    Levels(&'a [f64]),
}

impl EdgeRule<'_> {
    /// Single, double and triple bonds.
    pub const BOND_ORDERS: Self = Self::Levels(&[0.5, 1.5, 2.5]);
}

/// How a node's features become its class.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeRule {
    /// The first of the largest features.
    Argmax = 0,
    /// The first feature above one half, as GDSS reads molecules. There may be none.
    FirstAboveHalf = 1,
}

/// Decodes `adj` into `levels`, which has its layout. Padding is 0, and so is an undirected
/// graph's diagonal.
pub fn edges<T: Real>(rule: EdgeRule, batch: &Batch, adj: &[T], levels: &mut [u8]) -> Result {
    batch.check_part(Side::Adj, adj)?;
    require!(InvalidShape, levels.len() == adj.len(), "levels: needs adj's length");
    let single;
    let cuts = match rule {
        EdgeRule::Threshold(cut) | EdgeRule::Sigmoid(cut) => {
            let logit = matches!(rule, EdgeRule::Sigmoid(_));
            require!(!logit || cut > 0.0 && cut < 1.0, "threshold: must be between 0 and 1");
            single = [if logit { libm::log(cut / (1.0 - cut)) } else { cut }];
            &single
        }
        EdgeRule::Levels(cuts) => cuts,
    };
    let countable = (1..=255).contains(&cuts.len()) && increasing(cuts);
    require!(countable, "threshold, cuts: give 1 to 255 finite, increasing numbers");
    // A piece at a time, so that it is read from memory once. Comparisons are exact, so they are
    // left for the compiler to vectorise.
    dispatch!(Level::best(), _isa => {
        for (levels, adj) in levels.chunks_mut(PIECE).zip(adj.chunks(PIECE)) {
            levels.fill(0);
            for &cut in cuts {
                for (level, entry) in levels.iter_mut().zip(adj) {
                    *level += u8::from(entry.to_f64() >= cut);
                }
            }
        }
    });
    for graph in 0..batch.shape.graphs {
        let (n, block) = (batch.nodes(graph), batch.block_mut(levels, Side::Adj, graph));
        for (i, row) in block.chunks_exact_mut(batch.shape.nodes.max(1)).enumerate() {
            row.get_mut(if i < n { n } else { 0 }..).unwrap_or_default().fill(0);
            if let (Edges::Undirected, Some(diagonal)) = (batch.shape.edges, row.get_mut(i)) {
                *diagonal = 0;
            }
        }
    }
    Ok(())
}

/// Decodes `x` into `classes`, which has one entry a node.
pub fn nodes<T: Real>(rule: NodeRule, batch: &Batch, x: &[T], classes: &mut [i32]) -> Result {
    batch.check_part(Side::X, x)?;
    let (nodes, features) = (batch.shape.nodes.max(1), batch.shape.features.max(1));
    require!(InvalidShape, classes.len() == x.len() / features, "classes: needs one entry a node");
    for (graph, classes) in classes.chunks_exact_mut(nodes).enumerate() {
        classes.fill(NO_CLASS);
        let rows = batch.block(x, Side::X, graph).chunks_exact(features).take(batch.nodes(graph));
        for (class, row) in classes.iter_mut().zip(rows) {
            let mut entries = (0..=i32::MAX).zip(row);
            let found = match rule {
                NodeRule::Argmax => {
                    entries.reduce(|best, next| if next.1 > best.1 { next } else { best })
                }
                NodeRule::FirstAboveHalf => entries.find(|(_, value)| value.to_f64() > 0.5),
            };
            *class = found.map_or(NO_CLASS, |(index, _)| index);
        }
    }
    Ok(())
}
