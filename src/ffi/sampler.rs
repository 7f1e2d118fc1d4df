//! Runs: in one call, with a handle, or by reverse communication.

use core::ffi::c_void;
use core::ptr::null_mut;

use super::arrays::{dvs_arrays, dvs_batch};
use super::options::dvs_options;
use super::pointers::{Borrows, object, place};
use crate::arena::TOO_SMALL;
use crate::batch::Batch;
use crate::control::Control;
use crate::error::{Error, Result, Status};
use crate::pair::Pair;
use crate::sampler::{Arrays, Hook, Options, Plan, Progress, Request, Response, Sampler};
use crate::simd::Real;

/// The workspace starts with the options and the handle. `DVS_WORKSPACE_BOUND` counts them.
const HANDLE_BYTES: usize = 640 + 96 * size_of::<usize>();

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

/// A run. It lives in its workspace, which must not move, and needs no freeing.
pub struct dvs_sampler<T: 'static> {
    /// Set during a call, so that a callback cannot enter it again.
    busy: bool,
    /// It borrows the rest of the workspace and the caller's arrays. The header makes the caller
    /// keep those in place for as long as it uses the handle, which is what `'static` stands for.
    /// C may write to the request's buffers, but only between calls or from the drift, when no
    /// Rust code holds a value read from them.
    sampler: Sampler<'static, T>,
    arrays: dvs_arrays<T>,
    /// The workspace, for checks of overlap.
    extent: (*mut c_void, usize),
}

fn or_null<T>(buffer: &mut [T]) -> *mut T {
    if buffer.is_empty() { null_mut() } else { buffer.as_mut_ptr() }
}

impl<T> dvs_request<T> {
    fn new(request: &Request<T>, response: &mut Response<T>) -> Self {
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

fn go_on(code: i32) -> Result {
    if code == 0 { Ok(()) } else { Err(Error::STOPPED) }
}

impl<T: Real> dvs_sampler<T> {
    #[inline(never)]
    unsafe fn start(
        (options, batch, arrays): (*const dvs_options, *const dvs_batch, *const dvs_arrays<T>),
        extent: (*mut c_void, usize),
        borrows: &mut Borrows,
    ) -> Result<*mut Self> {
        const { assert!(size_of::<Options>() + size_of::<Self>() + 16 <= HANDLE_BYTES) };
        let (options, batch) =
            (dvs_options::read(options, borrows)?, dvs_batch::read(batch, borrows)?);
        let arrays = *object(arrays, field!("arrays"))?;
        let mut borrowed = arrays.borrow(&batch, options.snapshot_times.len(), borrows)?;
        let workspace = borrows.bytes(extent.0, extent.1, field!("workspace"))?;
        let (mut head, rest) = workspace.split_at_mut_checked(HANDLE_BYTES).ok_or(TOO_SMALL)?;
        let options = place(&mut head)?.write(options);
        let sampler = Sampler::new(options, batch, &mut borrowed, rest)?;
        Ok(place(&mut head)?.write(Self { busy: false, sampler, arrays, extent }))
    }

    /// Calls `body` with the sampler and its arrays, and with their claims for any other buffer.
    #[inline(always)]
    unsafe fn enter(
        handle: *mut Self,
        body: impl FnOnce(&mut Sampler<'static, T>, &mut Arrays<T>, &mut Borrows) -> Result,
    ) -> Result {
        Status::InvalidPointer
            .unless(!handle.is_null() && handle.is_aligned(), field!("sampler"))?;
        Status::InvalidPointer
            .unless(!(*handle).busy, c"sampler: a callback may not use it; pause first")?;
        let (sampler, borrows) = (&mut (*handle).sampler, &mut Borrows::default());
        let (options, batch) = (sampler.options(), sampler.batch());
        let snapshots = borrows.keep(options.snapshot_times)?.len();
        borrows.keep(if let Control::Times(times) = options.control { times } else { &[] })?;
        borrows.keep(batch.node_counts).and(borrows.keep(batch.indices))?;
        let mut arrays = (*handle).arrays.borrow(sampler.batch(), snapshots, borrows)?;
        borrows.reserve((*handle).extent.0, (*handle).extent.1)?;
        (*handle).busy = true;
        let result = body(sampler, &mut arrays, borrows);
        (*handle).busy = false;
        result
    }

    #[inline(never)]
    unsafe fn run(
        handle: *mut Self,
        drift: dvs_drift<T>,
        hook: dvs_hook<T>,
        user: *mut c_void,
    ) -> Result {
        let drift = drift.ok_or(Error::new(Status::InvalidPointer, c"drift: null"))?;
        let mut model = |request: &Request<T>, response: &mut Response<T>| {
            go_on(drift(&dvs_request::new(request, response), user))
        };
        let mut hook = hook.map(|hook| {
            move |state: Pair<&mut [T]>, progress: &[Progress]| {
                go_on(hook(or_null(state.x), or_null(state.adj), progress.as_ptr(), user))
            }
        });
        Self::enter(handle, |sampler, arrays, _| {
            sampler.drive(arrays, &mut model, hook.as_mut().map(|hook| hook as Hook<T>))
        })
    }

    unsafe fn copy_progress(handle: *mut Self, to: *mut Progress) -> Result {
        Self::enter(handle, |sampler, _, borrows| {
            let to = borrows.write_optional(to, sampler.progress().len(), field!("progress"))?;
            to.iter_mut().zip(sampler.progress()).for_each(|(to, from)| *to = *from);
            Ok(())
        })
    }
}

export! {
    /// The bytes of workspace that a run needs. They may have any alignment.
    fn dvs_workspace_size_f32, dvs_workspace_size_f64<T>(
        options: *const dvs_options, batch: *const dvs_batch, size: *mut usize,
    ) {
        let borrows = &mut Borrows::default();
        let (options, batch) = (dvs_options::read(options, borrows)?, dvs_batch::read(batch, borrows)?);
        Plan::new(&options, batch.shape, options.end)?;
        *borrows.one(size, field!("size"))? = HANDLE_BYTES + Sampler::<T>::workspace_size(&options, &batch.shape)?;
        Ok(())
    }
}

export! {
    /// Runs `drift` from the state in `arrays` to the end. `progress` is null, or gets one entry a
    /// graph. A graph that fails keeps the state of its last good stage (with Heun perhaps the trial
    /// state), the others finish, and the first failure is returned.
    fn dvs_solve_f32, dvs_solve_f64<T>(
        options: *const dvs_options, batch: *const dvs_batch, arrays: *const dvs_arrays<T>,
        drift: dvs_drift<T>, user: *mut c_void, progress: *mut Progress,
        workspace: *mut c_void, workspace_size: usize,
    ) {
        let handle = dvs_sampler::start((options, batch, arrays), (workspace, workspace_size), &mut Borrows::default())?;
        dvs_sampler::copy_progress(handle, progress)?;
        let outcome = dvs_sampler::run(handle, drift, None, user);
        dvs_sampler::copy_progress(handle, progress).and(outcome)
    }
}

export! {
    /// Checks everything and starts a run in `workspace`. The three structs are copied, and the
    /// arrays that they point to must outlive the run.
    fn dvs_sampler_init_f32, dvs_sampler_init_f64<T>(
        options: *const dvs_options, batch: *const dvs_batch, arrays: *const dvs_arrays<T>,
        workspace: *mut c_void, workspace_size: usize, sampler: *mut *mut dvs_sampler<T>,
    ) {
        let borrows = &mut Borrows::default();
        let sampler = borrows.one(sampler, field!("sampler"))?;
        *sampler = dvs_sampler::start((options, batch, arrays), (workspace, workspace_size), borrows)?;
        Ok(())
    }
}

export! {
    /// Runs on to the end, as dvs_solve does. `hook` may be null. After DVS_STATUS_STOPPED, call
    /// it again to go on.
    fn dvs_sampler_run_f32, dvs_sampler_run_f64<T>(
        sampler: *mut dvs_sampler<T>, drift: dvs_drift<T>, hook: dvs_hook<T>, user: *mut c_void,
    ) {
        dvs_sampler::run(sampler, drift, hook, user)
    }
}

export! {
    /// Reverse communication: fills `request`, whose pointers then hold for the whole run and
    /// whose contents each advance renews. `is_running` gets 1 if a graph waits for an evaluation.
    fn dvs_sampler_request_f32, dvs_sampler_request_f64<T>(
        sampler: *mut dvs_sampler<T>, request: *mut dvs_request<T>, is_running: *mut i32,
    ) {
        dvs_sampler::enter(sampler, |sampler, arrays, borrows| {
            *borrows.one(is_running, field!("is_running"))? = sampler.is_running().into();
            let (own, response) = sampler.exchange(arrays.state.view());
            *borrows.one(request, field!("request"))? = dvs_request::new(&own, response);
            Ok(())
        })
    }
}

export! {
    /// Takes one stage from the model's output. Where `out_x` or `out_adj` is null, the request's
    /// buffer is read. When `is_running` gets 0 the run is over, and its first failure is returned.
    fn dvs_sampler_advance_f32, dvs_sampler_advance_f64<T>(
        sampler: *mut dvs_sampler<T>, out_x: *const T, out_adj: *const T, is_running: *mut i32,
    ) {
        dvs_sampler::enter(sampler, |sampler, arrays, borrows| {
            let running = borrows.one(is_running, field!("is_running"))?;
            let x = borrows.read_optional(out_x, arrays.state.x.len(), field!("out_x"))?;
            let adj = borrows.read_optional(out_adj, arrays.state.adj.len(), field!("out_adj"))?;
            sampler.advance_in_place(arrays, Pair { x, adj })?;
            *running = sampler.is_running().into();
            if *running == 0 { sampler.outcome() } else { Ok(()) }
        })
    }
}

export! {
    /// Copies each graph's clock, statistics and status to `progress`.
    fn dvs_sampler_progress_f32, dvs_sampler_progress_f64<T>(sampler: *mut dvs_sampler<T>, progress: *mut Progress) {
        object(progress, field!("progress"))?;
        dvs_sampler::copy_progress(sampler, progress)
    }
}

export! {
    /// Checks that a state which was edited between stages is still finite, masked and symmetric.
    fn dvs_sampler_check_edit_f32, dvs_sampler_check_edit_f64<T>(sampler: *mut dvs_sampler<T>) {
        dvs_sampler::enter(sampler, |sampler, arrays, _| sampler.check_edit(arrays.state.view()))
    }
}

export! {
    /// Moves the end to a later time. Finished graphs run on, with their steps or evaluations
    /// renewed.
    fn dvs_sampler_extend_f32, dvs_sampler_extend_f64<T>(sampler: *mut dvs_sampler<T>, end: f64) {
        dvs_sampler::enter(sampler, |sampler, _, _| sampler.extend(end))
    }
}

export! {
    /// Writes the run and its state to `bytes`. `size` holds their room and gets the length. With
    /// null `bytes` it only gets the length.
    fn dvs_sampler_save_f32, dvs_sampler_save_f64<T>(sampler: *mut dvs_sampler<T>, bytes: *mut c_void, size: *mut usize) {
        dvs_sampler::enter(sampler, |sampler, arrays, borrows| {
            let room = core::mem::replace(borrows.one(size, field!("size"))?, sampler.save_size());
            match bytes.is_null() {
                true => Ok(()),
                false => sampler.save(arrays.state.view(), borrows.bytes(bytes, room, field!("bytes"))?),
            }
        })
    }
}

export! {
    /// Replaces the run and its state by saved ones, which go on with the same bits. The batch and
    /// the options must be the saved run's, but for max_steps, instruction_set and end.
    fn dvs_sampler_restore_f32, dvs_sampler_restore_f64<T>(sampler: *mut dvs_sampler<T>, bytes: *const c_void, size: usize) {
        dvs_sampler::enter(sampler, |sampler, arrays, borrows| {
            sampler.restore(arrays.state.reborrow(), borrows.read(bytes.cast(), size, field!("bytes"))?)
        })
    }
}
