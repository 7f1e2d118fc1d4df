//! Any options are refused, or make a run that ends with a finite state.

#![no_main]

use std::ffi::c_void;
use std::ptr::{from_mut, null, null_mut};

use dvs::Status;
use dvs::ffi::{dvs_arrays, dvs_batch, dvs_options, dvs_request};

unsafe extern "C" {
    fn dvs_solve_f32(
        options: &dvs_options,
        batch: &dvs_batch,
        arrays: &dvs_arrays<f32>,
        drift: extern "C" fn(&dvs_request<f32>, &mut u32) -> i32,
        user: &mut u32,
        progress: *mut c_void,
        workspace: *mut u8,
        size: usize,
        error: *mut c_void,
    ) -> Status;
}

/// A sound run may take ten million steps, so this stops it early.
extern "C" fn drift(request: &dvs_request<f32>, calls: &mut u32) -> i32 {
    // SAFETY: the request is for two graphs with three features in all.
    (0..6).for_each(|k| unsafe { *request.out_x.add(k) = -*request.x.add(k) });
    *calls += 1;
    i32::from(*calls > 200)
}

/// Changes to make to the defaults, each a 32-bit word's place and value; then arrays to point at.
type Input = (Vec<(u8, u32)>, Vec<f64>, Vec<[f64; 2]>, Vec<f64>, u8);

libfuzzer_sys::fuzz_target!(|input: Input| {
    let (changes, times, active, stops, preset) = input;
    let mut options = dvs_options::default();
    for (place, value) in changes {
        let place = usize::from(place) % (size_of::<dvs_options>() / 4);
        // SAFETY: the word is inside the struct, whose fields take any bits.
        unsafe { from_mut(&mut options).cast::<u32>().add(place).write(value) };
    }
    (options.times, options.time_count) = (times.as_ptr(), times.len());
    (options.active, options.active_count) = (active.as_ptr().cast(), active.len());
    (options.snapshot_times, options.snapshot_count) = (stops.as_ptr(), stops.len());
    options.preset = [c"grum/sbm", c"gdss/qm9", c""]
        .get(usize::from(preset ^ 7))
        .map_or(null(), |name| name.as_ptr());

    let (mut state, mut snapshots, mut workspace) =
        ([0.0; 24], vec![0.0; 24 * stops.len()], [0; 8192]);
    let ((x, adj), (snapshots_x, snapshots_adj)) =
        (state.split_at_mut(6), snapshots.split_at_mut(6 * stops.len()));
    let batch = dvs_batch {
        graphs: 2,
        nodes: 3,
        features: 1,
        edges: 0,
        node_counts: null(),
        first_index: 0,
        indices: null(),
    };
    let arrays = dvs_arrays {
        x: x.as_mut_ptr(),
        adj: adj.as_mut_ptr(),
        snapshots_x: snapshots_x.as_mut_ptr(),
        snapshots_adj: snapshots_adj.as_mut_ptr(),
        // SAFETY: all zeros is the struct with no optional array.
        ..unsafe { std::mem::zeroed() }
    };
    // SAFETY: every pointer is null, or valid for its count.
    let status = unsafe {
        dvs_solve_f32(
            &options,
            &batch,
            &arrays,
            drift,
            &mut 0,
            null_mut(),
            workspace.as_mut_ptr(),
            8192,
            null_mut(),
        )
    };
    assert_ne!(status, Status::Internal);
    assert!(state.iter().all(|z| z.is_finite()), "{status:?} {state:?}");
});
