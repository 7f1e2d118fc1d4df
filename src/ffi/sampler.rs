//! Runs: in one call, with a handle, or by reverse communication.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::ptr::null_mut;

use super::arrays::{dvs_arrays, dvs_batch};
use super::options::dvs_options;
use super::pointers::{BAD_WORKSPACE, Borrows, object, place};
use crate::arena::TOO_SMALL;
use crate::batch::Batch;
use crate::control::Control;
use crate::error::{Checked, Error, Fault, Result};
use crate::pair::Pair;
use crate::process::Schedule;
use crate::sampler::{Arrays, Hook, Options, Plan, Progress, Request, Response, Sampler};
use crate::simd::Real;

/// The workspace starts with the options and the handle. `DVS_WORKSPACE_BOUND` counts them.
const HANDLE_BYTES: usize = 640 + 96 * size_of::<usize>();

const BAD_SAMPLER: Fault = field!("sampler");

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

/// What a run starts from, once its pointers and values have been checked.
struct Start<T: 'static> {
    options: &'static Options<'static>,
    batch: Batch<'static>,
    arrays: Arrays<'static, T>,
    handle: &'static mut MaybeUninit<dvs_sampler<T>>,
    workspace: &'static mut [u8],
}

/// The arguments that start a run.
#[derive(Clone, Copy)]
struct Arguments<T> {
    options: *const dvs_options,
    batch: *const dvs_batch,
    arrays: *const dvs_arrays<T>,
    extent: (*mut c_void, usize),
}

// Each phase of a call is a function of its own, so that their large locals share the stack.
impl<T: Real> dvs_sampler<T> {
    /// Starts a run. `result` is null, or the place that the caller will put the handle in.
    #[inline(never)]
    unsafe fn start(arguments: &Arguments<T>, result: *mut *mut Self) -> Result<*mut Self> {
        let arrays = *object(arguments.arrays, field!("arrays"))?;
        let mut start = Self::claim(arguments, &arrays, result);
        let start = start.as_mut().map_err(|fault| *fault)?;
        Sampler::check(start.options, &start.batch, &start.arrays)?;
        start.batch.check_graphs(start.arrays.state.view())?;
        Ok(Self::build(start, &arrays, arguments.extent)?)
    }

    /// Checks the pointers, and puts the options in the workspace.
    #[inline(never)]
    unsafe fn claim(
        arguments: &Arguments<T>,
        arrays: &dvs_arrays<T>,
        result: *mut *mut Self,
    ) -> Checked<Start<T>> {
        const { assert!(size_of::<Options>() + size_of::<Self>() + 16 <= HANDLE_BYTES) };
        let borrows = &mut Borrows::default();
        borrows.write_optional(result, 1, BAD_SAMPLER)?;
        let mut options = Options::drift(Schedule::Given);
        dvs_options::read_into(arguments.options, borrows, &mut options)?;
        let batch = dvs_batch::read(arguments.batch, borrows)?;
        let arrays = arrays.borrow(&batch, options.snapshot_times.len(), borrows)?;
        let workspace = borrows.bytes(arguments.extent.0, arguments.extent.1, BAD_WORKSPACE)?;
        let (mut head, workspace) =
            workspace.split_at_mut_checked(HANDLE_BYTES).ok_or(TOO_SMALL)?;
        Ok(Start {
            options: place(&mut head)?.write(options),
            batch,
            arrays,
            handle: place(&mut head)?,
            workspace,
        })
    }

    #[inline(never)]
    fn build(
        start: &mut Start<T>,
        &arrays: &dvs_arrays<T>,
        extent: (*mut c_void, usize),
    ) -> Checked<*mut Self> {
        let Start { options, batch, workspace, handle, .. } = start;
        let arena = Sampler::<T>::arena(options, &batch.shape, core::mem::take(workspace))?;
        let sampler = Sampler::unstarted(options, batch, batch.shape.graphs, arena);
        let handle = handle.write(Self { busy: false, sampler, arrays, extent });
        handle.sampler.begin(&[], &mut start.arrays)?;
        Ok(handle)
    }

    /// The run's arrays. They, and all else that it points to, are added to `borrows`.
    #[inline(never)]
    unsafe fn arrays(handle: *mut Self, borrows: &mut Borrows) -> Checked<Arrays<'static, T>> {
        // SAFETY: a handle that passes is one that `build` made, and no other call is using it.
        require!(!handle.is_null() && handle.is_aligned(), BAD_SAMPLER);
        require!(
            InvalidPointer,
            !(*handle).busy,
            "sampler: a callback may not use it; pause first"
        );
        let Self { sampler, arrays, extent, .. } = &*handle;
        let (options, batch) = (sampler.options(), sampler.batch());
        borrows.keep(options.snapshot_times)?;
        borrows.keep(if let Control::Times(times) = options.control { times } else { &[] })?;
        borrows.keep(batch.node_counts)?;
        borrows.keep(batch.indices)?;
        borrows.reserve(extent.0, extent.1)?;
        arrays.borrow(batch, options.snapshot_times.len(), borrows)
    }

    #[inline(never)]
    unsafe fn arrays_alone(handle: *mut Self) -> Checked<Arrays<'static, T>> {
        Self::arrays(handle, &mut Borrows::default())
    }

    /// Calls `body` with the sampler and its arrays, and with their claims for any other buffer.
    #[inline(always)]
    unsafe fn enter(
        handle: *mut Self,
        body: impl FnOnce(&mut Sampler<'static, T>, &mut Arrays<T>, &mut Borrows) -> Result,
    ) -> Result {
        let borrows = &mut Borrows::default();
        let arrays = &mut Self::arrays(handle, borrows)?;
        // SAFETY: here and below, `arrays` has checked the handle.
        body(&mut (*handle).sampler, arrays, borrows)
    }

    #[inline(never)]
    unsafe fn run(
        handle: *mut Self,
        drift: dvs_drift<T>,
        hook: Option<Hook<T>>,
        user: *mut c_void,
    ) -> Result {
        let drift = drift.ok_or(fault!(InvalidPointer, "drift: null"))?;
        let mut model = |request: &Request<T>, response: &mut Response<T>| {
            go_on(drift(&dvs_request::new(request, response), user))
        };
        let arrays = &mut Self::arrays_alone(handle)?;
        (*handle).busy = true;
        let result = (*handle).sampler.drive(arrays, &mut model, hook);
        (*handle).busy = false;
        result
    }

    #[inline(never)]
    unsafe fn copy_progress(handle: *mut Self, to: *mut Progress) -> Checked {
        let borrows = &mut Borrows::default();
        Self::arrays(handle, borrows)?;
        let progress = (*handle).sampler.progress();
        let to = borrows.write_optional(to, progress.len(), field!("progress"))?;
        to.iter_mut().zip(progress).for_each(|(to, from)| *to = *from);
        Ok(())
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
        let arguments = Arguments { options, batch, arrays, extent: (workspace, workspace_size) };
        let handle = dvs_sampler::start(&arguments, null_mut())?;
        dvs_sampler::copy_progress(handle, progress)?;
        let outcome = dvs_sampler::run(handle, drift, None, user);
        dvs_sampler::copy_progress(handle, progress)?;
        outcome
    }
}

export! {
    /// Checks everything and starts a run in `workspace`. The three structs are copied, and the
    /// arrays that they point to must outlive the run.
    fn dvs_sampler_init_f32, dvs_sampler_init_f64<T>(
        options: *const dvs_options, batch: *const dvs_batch, arrays: *const dvs_arrays<T>,
        workspace: *mut c_void, workspace_size: usize, sampler: *mut *mut dvs_sampler<T>,
    ) {
        object(sampler, BAD_SAMPLER)?;
        let arguments = Arguments { options, batch, arrays, extent: (workspace, workspace_size) };
        // SAFETY: it has been checked, and `start` refuses one that overlaps another buffer.
        *sampler = dvs_sampler::start(&arguments, sampler)?;
        Ok(())
    }
}

export! {
    /// Runs on to the end, as dvs_solve does. `hook` may be null. After DVS_STATUS_STOPPED, call
    /// it again to go on.
    fn dvs_sampler_run_f32, dvs_sampler_run_f64<T>(
        sampler: *mut dvs_sampler<T>, drift: dvs_drift<T>, hook: dvs_hook<T>, user: *mut c_void,
    ) {
        let mut hook = hook.map(|hook| move |state: Pair<&mut [T]>, progress: &[Progress]| {
            go_on(hook(or_null(state.x), or_null(state.adj), progress.as_ptr(), user))
        });
        dvs_sampler::run(sampler, drift, hook.as_mut().map(|hook| hook as Hook<T>), user)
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
        Ok(dvs_sampler::copy_progress(sampler, progress)?)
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
