//! What a run keeps for each graph. None of it is a pointer, so it can be saved and moved.

use bytemuck::{Pod, Zeroable};

use crate::control::Memory;
use crate::noise::Stream;

/// Where one graph stands after its latest step. A trace holds one of these a step.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Progress {
    /// The clock. The latest step began at `s - dt`.
    pub s: f64,
    /// The latest step's length.
    pub dt: f64,
    /// The drift variation score V of X and of A, at the start of that step.
    pub variation: [f64; 2],
    /// Their smoothed values Vbar, after the refresh.
    pub smoothed: [f64; 2],
    /// The shortest step so far.
    pub shortest: f64,
    /// The longest step so far.
    pub longest: f64,
    /// Steps taken.
    pub steps: u32,
    /// Model calls spent, the corrector's included.
    pub evaluations: u32,
    /// 0, or the status of the failure that froze this graph; STOPPED if it was another graph's,
    /// in the same pool.
    pub status: i32,
    /// 1 if the latest advance completed a step of this graph, and otherwise 0.
    pub stepped: u32,
}

/// The private rest of a graph's run.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Record {
    pub memory: Memory,
    pub stream: Stream,
    /// The stream as the previous predictor found it, to replay that draw.
    pub earlier: Stream,
    /// The time of the next evaluation.
    pub clock: f64,
    /// |z - previous z|^2 over the latest step.
    pub moved: f64,
    /// The noise scales of X and A that the latest predictor left for later: to Heun's second
    /// stage, or to the averaged solver's next step.
    pub owed: [f64; 2],
    /// The evaluations that this step has had, or one of the two constants below.
    pub stage: u32,
    /// What is left of the steps or model calls.
    pub allowance: u32,
}

impl Record {
    pub const FINISHED: u32 = u32::MAX;
    pub const FROZEN: u32 = u32::MAX - 1;

    pub fn is_running(&self) -> bool {
        self.stage < Self::FROZEN
    }
}
