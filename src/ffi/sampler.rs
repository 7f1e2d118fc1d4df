//! Runs: in one call, with a handle, or by reverse communication.

use core::ffi::c_void;
use core::ptr::null_mut;

use super::arrays::{dvs_arrays, dvs_batch};
use super::handle::{Arguments, BAD_SAMPLER, HANDLE_BYTES, dvs_sampler};
use super::options::dvs_options;
use super::pointers::{Borrows, object};
use super::request::{dvs_drift, dvs_hook, dvs_request, go_on, or_null};
use crate::pair::Pair;
use crate::sampler::{Hook, Plan, Progress, Sampler};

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
