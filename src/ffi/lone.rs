//! The pieces of a step, for callers that own their time loop.

use super::arrays::dvs_batch;
use super::options::dvs_options;
use super::pointers::{Borrows, object};
use super::process::dvs_process;
use crate::batch::Shape;
use crate::control::{Memory, Observation};
use crate::lone;
use crate::noise::{Stream, draw_node_count};
use crate::pair::Pair;
use crate::sampler::Plan;

export! {
    /// The controller alone. `next` gets the time at which one graph's next step ends, or
    /// `seen->s` if its run is over.
    fn dvs_controller_next(options: *const dvs_options, memory: *mut Memory, seen: *const Observation, next: *mut f64) {
        let borrows = &mut Borrows::default();
        let (options, seen) = (dvs_options::read(options, borrows)?, *object(seen, field!("seen"))?);
        let (memory, next) = (borrows.one(memory, field!("memory"))?, borrows.one(next, field!("next"))?);
        let plan = Plan::new(&options, Shape::undirected(1, 1, 1), options.end)?;
        let sums = [seen.variation, [seen.moved, seen.changed], memory.smoothed];
        require!(sums.as_flattened().iter().all(|sum| *sum >= 0.0), "variation, moved, changed, smoothed: must be 0 or more");
        require!(seen.s >= options.start, "s: must not be before start");
        let steps_left = plan.steps_within(plan.allowance()).saturating_sub(memory.steps);
        *next = if plan.controller.is_over(seen.s) { seen.s } else { plan.controller.next(memory, &seen, steps_left)? };
        Ok(())
    }
}

export! {
    /// The drift variation score alone (Eq. 13). `scores` gets V of X and V of A for each graph.
    fn dvs_variation_f32, dvs_variation_f64<T>(
        batch: *const dvs_batch, previous_x: *const T, previous_adj: *const T,
        drift_x: *const T, drift_adj: *const T, g_x: f64, g_adj: f64, eps_num: f64, scores: *mut f64,
    ) {
        let borrows = &mut Borrows::default();
        let batch = dvs_batch::read(batch, borrows)?;
        let previous = borrows.read_pair(&batch, [previous_x, previous_adj], field!("previous"))?;
        let drift = borrows.read_pair(&batch, [drift_x, drift_adj], field!("drift"))?;
        let scores = borrows.write(scores.cast(), batch.shape.graphs, field!("scores"))?;
        lone::variation(&batch, [previous, drift], Pair { x: g_x, adj: g_adj }, eps_num, scores)
    }
}

export! {
    /// One solver step alone, from `s` over `dt`, given the model's output at `s`. Each graph
    /// draws from its own entry of `streams`, which moves on. For Heun this is the first stage.
    /// The merged solver with dt = 0 is a Langevin step. On an error nothing has changed.
    fn dvs_step_f32, dvs_step_f64<T>(
        options: *const dvs_options, batch: *const dvs_batch, s: f64, dt: f64, x: *mut T, adj: *mut T,
        out_x: *const T, out_adj: *const T, streams: *mut Stream,
    ) {
        let borrows = &mut Borrows::default();
        let (options, batch) = (dvs_options::read(options, borrows)?, dvs_batch::read(batch, borrows)?);
        let state = borrows.write_pair(&batch, [x, adj], field!("x, adj"))?;
        let out = borrows.read_pair(&batch, [out_x, out_adj], field!("out"))?;
        let streams = borrows.write(streams, batch.shape.graphs, field!("streams"))?;
        lone::step(&options, &batch, (s, dt), state, out, streams)
    }
}

export! {
    /// Heun's second stage alone, from the drifts before and after dvs_step.
    fn dvs_heun_correct_f32, dvs_heun_correct_f64<T>(
        batch: *const dvs_batch, dt: f64, x: *mut T, adj: *mut T,
        first_x: *const T, first_adj: *const T, second_x: *const T, second_adj: *const T,
    ) {
        let borrows = &mut Borrows::default();
        let batch = dvs_batch::read(batch, borrows)?;
        let state = borrows.write_pair(&batch, [x, adj], field!("x, adj"))?;
        let first = borrows.read_pair(&batch, [first_x, first_adj], field!("first"))?;
        let second = borrows.read_pair(&batch, [second_x, second_adj], field!("second"))?;
        lone::heun_correct(&batch, dt, state, [first, second])
    }
}

/// A process at one time: its noise scale, and the marginal z = mean * data + std * w.
#[repr(C)]
pub struct dvs_scales {
    pub g: f64,
    pub mean: f64,
    pub std: f64,
}

export! {
    /// A schedule or a process alone, at each of `count` values of the clock.
    fn dvs_process_at(process: *const dvs_process, s: *const f64, count: usize, scales: *mut dvs_scales) {
        let borrows = &mut Borrows::default();
        let process = object(process, field!("process"))?.to_rust()?;
        process.check()?;
        let times = borrows.read(s, count, field!("s"))?;
        let known = |s: &f64| process.g(*s).is_some_and(f64::is_finite) && (!process.is_generative() || (0.0..=1.0).contains(s));
        require!(times.iter().all(known), "s: the process has no g there");
        for (scales, &s) in borrows.write(scales, count, field!("scales"))?.iter_mut().zip(times) {
            let (mean, std) = process.marginal(s);
            *scales = dvs_scales { g: process.g(s).unwrap_or_default(), mean, std };
        }
        Ok(())
    }
}

export! {
    /// Starts the streams of `count` samples, from `first_index` on.
    fn dvs_streams_init(seed: u64, first_index: u64, count: usize, streams: *mut Stream) {
        for (graph, stream) in Borrows::default().write(streams, count, field!("streams"))?.iter_mut().enumerate() {
            *stream = Stream::new(seed, first_index.wrapping_add(graph as u64));
        }
        Ok(())
    }
}

export! {
    /// Fills `draws` with standard normal numbers, and moves the stream on.
    fn dvs_normal_f32, dvs_normal_f64<T>(stream: *mut Stream, count: usize, draws: *mut T) {
        let borrows = &mut Borrows::default();
        borrows.one(stream, field!("stream"))?.fill(borrows.write(draws, count, field!("draws"))?);
        Ok(())
    }
}

export! {
    /// Draws the node counts of `count` samples: n, with a chance proportional to `histogram[n]`.
    fn dvs_draw_node_counts(
        histogram: *const u32, histogram_length: usize, seed: u64, first_index: u64, count: usize, node_counts: *mut u32,
    ) {
        let borrows = &mut Borrows::default();
        let weights = borrows.read(histogram, histogram_length, field!("histogram"))?.iter().copied();
        for (graph, nodes) in borrows.write(node_counts, count, field!("node_counts"))?.iter_mut().enumerate() {
            *nodes = draw_node_count(weights.clone(), seed, first_index.wrapping_add(graph as u64))?;
        }
        Ok(())
    }
}
