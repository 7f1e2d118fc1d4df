//! A run in its workspace: how it starts, and how each call enters it.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use super::arrays::{dvs_arrays, dvs_batch};
use super::options::dvs_options;
use super::pointers::{BAD_WORKSPACE, Borrows, object, place};
use super::request::{dvs_drift, dvs_request, go_on};
use crate::arena::TOO_SMALL;
use crate::batch::Batch;
use crate::control::Control;
use crate::error::{Checked, Fault, Result};
use crate::process::Schedule;
use crate::sampler::{Arrays, Hook, Options, Progress, Request, Response, Sampler};
use crate::simd::Real;

/// The workspace starts with the options and the handle. `DVS_WORKSPACE_BOUND` counts them.
pub(super) const HANDLE_BYTES: usize = 640 + 96 * size_of::<usize>();

pub(super) const BAD_SAMPLER: Fault = field!("sampler");

/// A run. It lives in its workspace, which must not move, and needs no freeing.
pub struct dvs_sampler<T: 'static> {
    /// Set while it runs, so that a callback cannot enter it again.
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

/// What a run starts from, once its pointers have been checked.
struct Start<T: 'static> {
    options: &'static Options<'static>,
    batch: Batch<'static>,
    arrays: Arrays<'static, T>,
    handle: &'static mut MaybeUninit<dvs_sampler<T>>,
    workspace: &'static mut [u8],
}

/// The arguments that start a run.
#[derive(Clone, Copy)]
pub(super) struct Arguments<T> {
    pub options: *const dvs_options,
    pub batch: *const dvs_batch,
    pub arrays: *const dvs_arrays<T>,
    pub extent: (*mut c_void, usize),
}

// Each phase of a call is a function of its own, so that their large locals share the stack.
impl<T: Real> dvs_sampler<T> {
    /// Starts a run. `result` is null, or the place that the caller will put the handle in.
    #[inline(never)]
    pub(super) unsafe fn start(
        arguments: &Arguments<T>,
        result: *mut *mut Self,
    ) -> Result<*mut Self> {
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
    pub(super) unsafe fn enter(
        handle: *mut Self,
        body: impl FnOnce(&mut Sampler<'static, T>, &mut Arrays<T>, &mut Borrows) -> Result,
    ) -> Result {
        let borrows = &mut Borrows::default();
        let arrays = &mut Self::arrays(handle, borrows)?;
        // SAFETY: here and below, `arrays` has checked the handle.
        body(&mut (*handle).sampler, arrays, borrows)
    }

    #[inline(never)]
    pub(super) unsafe fn run(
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
    pub(super) unsafe fn copy_progress(handle: *mut Self, to: *mut Progress) -> Checked {
        let borrows = &mut Borrows::default();
        Self::arrays(handle, borrows)?;
        let progress = (*handle).sampler.progress();
        let to = borrows.write_optional(to, progress.len(), field!("progress"))?;
        to.iter_mut().zip(progress).for_each(|(to, from)| *to = *from);
        Ok(())
    }
}
