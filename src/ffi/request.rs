//! What a drift and a hook are given.

use core::ffi::c_void;
use core::ptr::null_mut;

use crate::batch::Batch;
use crate::error::{Error, Result};
use crate::sampler::{Progress, Request, Response};

/// "Evaluate the model on this state, at these times." It covers the whole batch, in order.
#[repr(C)]
pub struct dvs_request<T> {
    pub graphs: usize,
    pub nodes: usize,
    pub features: usize,
    /// As in the batch, so it may be null.
    pub node_counts: *const u32,
    pub x: *const T,
    pub adj: *const T,
    /// Each graph's clock.
    pub s: *const f64,
    /// Each graph's forward time 1 - s, which score models take.
    pub t: *const f64,
    /// 1 for each graph that still runs. Output for the others is ignored.
    pub running: *const u8,
    /// For the output, laid out like the state. Of an undirected A only i < j is read.
    pub out_x: *mut T,
    pub out_adj: *mut T,
    /// For each graph's g, with DVS_KIND_GIVEN.
    pub g_x: *mut f64,
    pub g_adj: *mut f64,
    /// For this stage's standard normal draws, with given_noise. Otherwise null.
    pub noise_x: *mut T,
    pub noise_adj: *mut T,
}

/// Fills the request's output and returns 0. Any other value pauses the run.
pub type dvs_drift<T> =
    Option<unsafe extern "C" fn(request: *const dvs_request<T>, user: *mut c_void) -> i32>;

/// Called when a graph has completed a step, with each graph's progress. It may edit the state,
/// and returns 0 to go on.
pub type dvs_hook<T> = Option<
    unsafe extern "C" fn(
        x: *mut T,
        adj: *mut T,
        progress: *const Progress,
        user: *mut c_void,
    ) -> i32,
>;

pub(super) fn or_null<T>(buffer: &mut [T]) -> *mut T {
    if buffer.is_empty() { null_mut() } else { buffer.as_mut_ptr() }
}

impl<T> dvs_request<T> {
    pub(super) fn new(request: &Request<T>, response: &mut Response<T>) -> Self {
        let Batch { shape, node_counts, .. } = request.batch;
        Self {
            graphs: shape.graphs,
            nodes: shape.nodes,
            features: shape.features,
            node_counts: if node_counts.is_empty() {
                core::ptr::null()
            } else {
                node_counts.as_ptr()
            },
            x: request.state.x.as_ptr(),
            adj: request.state.adj.as_ptr(),
            s: request.s.as_ptr(),
            t: request.t.as_ptr(),
            running: request.running.as_ptr(),
            out_x: or_null(response.out.x),
            out_adj: or_null(response.out.adj),
            g_x: or_null(response.g.x),
            g_adj: or_null(response.g.adj),
            noise_x: or_null(response.noise.x),
            noise_adj: or_null(response.noise.adj),
        }
    }
}

pub(super) fn go_on(code: i32) -> Result {
    if code == 0 { Ok(()) } else { Err(Error::STOPPED) }
}
