//! The caller's arrays that a run reads and writes.

use super::{Options, Progress};
use crate::FULL;
use crate::batch::{Batch, Edges};
use crate::control::count_until;
use crate::error::Checked;
use crate::kernel::is_symmetric;
use crate::pair::{Pair, Side};
use crate::simd::Real;

pub(super) const LARGEST_FACTOR: f64 = 1e15;

/// The state, and the optional arrays that go with it. An empty slice is an absent one.
///
/// Give every call on a sampler the same arrays.
#[derive(Debug)]
pub struct Arrays<'r, T> {
    /// X and A, which the run changes in place.
    pub state: Pair<&'r mut [T]>,
    /// For a raw drift, each element's factor on g, 0 or more. It is laid out like the state, or
    /// like one graph that stands for all.
    pub factors: Pair<&'r [T]>,
    /// For inpainting, the clean value of each held element and NaN for each free one, laid out
    /// like `factors`.
    pub held: Pair<&'r [T]>,
    /// Graphs x rows: each graph's progress after each of its first steps.
    pub trace: &'r mut [Progress],
    /// One whole state for each snapshot time.
    pub snapshots: Pair<&'r mut [T]>,
}

impl<'r, T: Real> Arrays<'r, T> {
    /// A state and nothing else.
    pub fn new(state: Pair<&'r mut [T]>) -> Self {
        let none = Pair::default();
        Self { state, factors: none, held: none, trace: &mut [], snapshots: Pair::default() }
    }

    /// Checks all but the state, which is to fit the batch.
    pub(crate) fn check(&self, options: &Options, batch: &Batch) -> Checked {
        if !FULL {
            return Ok(());
        }
        let rows = self.trace.len().checked_rem(batch.shape.graphs).unwrap_or(0);
        require!(InvalidShape, rows == 0, "trace: needs the same number of rows for each graph");
        for side in Side::BOTH {
            let (whole, factors, held) =
                (self.state[side].len(), self.factors[side], self.held[side]);
            let lengths = [0, batch.shape.per_graph()[side], whole];
            require!(
                InvalidShape,
                lengths.contains(&factors.len()),
                "factors: give one graph's, or all"
            );
            require!(InvalidShape, lengths.contains(&held.len()), "held: give one graph's, or all");
            let snapshots = whole.saturating_mul(options.snapshot_times.len());
            require!(
                InvalidShape,
                self.snapshots[side].len() == snapshots,
                "snapshots: need one state a time",
            );
            let raw = !options.process[side].is_generative();
            require!(raw || factors.is_empty(), "factors: need a raw drift");
            let sound =
                factors.iter().all(|factor| (0.0..=LARGEST_FACTOR).contains(&factor.to_f64()));
            require!(InvalidData, sound, "factors: must be from 0 to 1e15");
            let sound = held.iter().all(|value| !value.to_f64().is_infinite());
            require!(InvalidData, sound, "held: must be finite, or NaN where free");
        }
        if batch.shape.edges == Edges::Undirected {
            let n = batch.shape.nodes;
            let symmetric =
                |all: &[T]| all.chunks_exact((n * n).max(1)).all(|one| is_symmetric(one, n, n));
            require!(InvalidData, symmetric(self.factors.adj), "factors: adj's must be symmetric");
            require!(InvalidData, symmetric(self.held.adj), "held: adj's must be symmetric");
        }
        Ok(())
    }

    /// Whether there is a state and nothing else.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        let Self { factors, held, .. } = self;
        factors.x.len() | factors.adj.len() | held.x.len() | held.adj.len() == 0 && !self.records()
    }

    /// Whether there is a trace or a snapshot to fill.
    #[inline]
    pub(crate) fn records(&self) -> bool {
        FULL && self.trace.len() | self.snapshots.x.len() | self.snapshots.adj.len() != 0
    }

    /// Records a graph's step in the trace, and its state at each snapshot time that is after the
    /// start of `passed` and not after its end.
    pub(crate) fn record(
        &mut self,
        batch: &Batch,
        options: &Options,
        graph: usize,
        progress: &Progress,
        passed: core::ops::Range<f64>,
    ) {
        if !self.trace.is_empty() {
            let rows = self.trace.len().checked_div(batch.shape.graphs).unwrap_or(0);
            let step = (progress.steps as usize).wrapping_sub(1);
            if let Some(row) = self
                .trace
                .get_mut(graph * rows..)
                .and_then(|own| own.get_mut(..rows)?.get_mut(step))
            {
                *row = *progress;
            }
        }
        let times = options.snapshot_times;
        for snapshot in count_until(times, passed.start)..count_until(times, passed.end) {
            for side in Side::BOTH {
                let to = batch.block_mut(
                    self.snapshots[side],
                    side,
                    snapshot * batch.shape.graphs + graph,
                );
                to.iter_mut()
                    .zip(batch.block(self.state[side], side, graph))
                    .for_each(|(to, from)| *to = *from);
            }
        }
    }
}
