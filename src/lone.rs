//! The pieces of a step, for callers that own their time loop. A
//! [`Controller`](crate::Controller) is the third piece.

use crate::batch::{Batch, WRONG_OUT};
use crate::control::variation_score;
use crate::error::{OVERFLOW, Result, non_negative, positive};
use crate::kernel::{Affine, Move, Query, Reading, Update};
use crate::noise::{LARGEST_DRAW, Stream};
use crate::pair::{Pair, Side};
use crate::passes::Passes;
use crate::process::{Process, Schedule};
use crate::sampler::{Options, query};
use crate::simd::{Level, Real};
use crate::solver::{Solver, Step};

fn check_fits<T: Real>(update: Update, size: f64, graph: usize) -> Result {
    let overflow = OVERFLOW.in_graph(graph);
    if Move::plain(update).fits::<T>(size, LARGEST_DRAW * update.noise) {
        Ok(())
    } else {
        Err(overflow)
    }
}

/// Takes one step of `options.solver` from `s` over `dt`, given the model's output at `s`.
///
/// Each graph draws from its own stream, which moves on. For Heun this is the first stage, and
/// [`heun_correct`] is the second. The merged solver with `dt` = 0 is a Langevin step. The step
/// adds no noise if `options.denoise` is `Some(true)`. On an error nothing has changed.
pub fn step<T: Real>(
    options: &Options,
    batch: &Batch,
    (s, dt): (f64, f64),
    mut state: Pair<&mut [T]>,
    out: Pair<&[T]>,
    streams: &mut [Stream],
) -> Result {
    let mut passes = Passes::new(batch, state.view(), Level::new(options.instruction_set)?)?;
    batch.check_lengths(out, WRONG_OUT)?;
    require!(InvalidShape, streams.len() == batch.shape.graphs, "streams: give one a graph");
    options.check_method(&batch.shape)?;
    require!(s.is_finite() && non_negative(dt), "s, dt: must be finite, with dt 0 or more");
    let whole_run =
        options.pooled == Some(true) || options.given_noise || options.corrector_steps > 0;
    require!(!whole_run, "pooled, given_noise, corrector_steps: need a sampler");
    let remembers = matches!(options.solver, Solver::HeunQuietTrial | Solver::Averaged);
    require!(!remembers, "solver: this one needs a sampler, to remember its noise");
    for process in batch.shape.sides().map(|side| options.process[side]) {
        require!(process != Process::Drift(Schedule::Given), "schedule: pass g as a constant");
        let inside = (0.0..1.0).contains(&s) && s + dt <= 1.0;
        require!(
            inside || !process.is_generative(),
            "s, dt: a score SDE or a bridge runs within 0 to 1",
        );
    }
    batch.check_graphs(state.view())?;
    let at = options.process.map(|process| process.at(s, 0.0, options.probability_flow));
    // The first round only checks, so that a fault in a later graph leaves the earlier ones alone.
    for writes in [false, true] {
        for (graph, stream) in streams.iter_mut().enumerate() {
            let mut replay = *stream;
            for side in batch.shape.sides() {
                let (mut reading, query) =
                    (Reading::default(), query(&at[side], options.needs_norms(false), false));
                if !writes || query.score.is_some() {
                    let inputs = [state[side], out[side], &[]];
                    reading = passes.read((side, graph), inputs, &query, &mut replay)?;
                }
                let norms = [reading.score, reading.noise].map(libm::sqrt);
                let step = options.step(side, &at[side], norms, (s, dt));
                let update =
                    options.solver.update(&Step { denoise: options.denoise == Some(true), ..step });
                match writes {
                    false => check_fits::<T>(update, reading.size, graph)?,
                    true => passes.write((side, graph), state[side], out[side], update, stream)?,
                }
            }
        }
    }
    Ok(())
}

/// Heun's second stage, z += (f2 - f1) dt / 2, from the drifts before and after [`step`].
pub fn heun_correct<T: Real>(
    batch: &Batch,
    dt: f64,
    mut state: Pair<&mut [T]>,
    drifts: [Pair<&[T]>; 2],
) -> Result {
    let mut passes = Passes::new(batch, state.view(), Level::best())?;
    require!(non_negative(dt), "dt: must be 0 or more");
    let mut unused = Stream::new(0, 0);
    for writes in [false, true] {
        for (drift, weight) in drifts.into_iter().zip([-dt / 2.0, dt / 2.0]) {
            batch.check_lengths(
                drift,
                fault!(InvalidShape, "drift: the lengths do not match the state's"),
            )?;
            let update = Update { change: Affine::OUTPUT.times(weight), ..Update::default() };
            for part @ (side, graph) in batch.parts() {
                if writes {
                    passes.write(part, state[side], drift[side], update, &mut unused)?;
                } else {
                    let reading = passes.read(
                        part,
                        [state[side], drift[side], &[]],
                        &Query::default(),
                        &mut unused,
                    )?;
                    check_fits::<T>(update, 2.0 * reading.size, graph)?;
                }
            }
        }
    }
    Ok(())
}

/// Eq. 13 for each graph: V = |f - previous f|^2 / (g^2 + eps_num), for X and for A.
pub fn variation<T: Real>(
    batch: &Batch,
    [previous, drift]: [Pair<&[T]>; 2],
    g: Pair<f64>,
    eps_num: f64,
    scores: &mut [[f64; 2]],
) -> Result {
    let mut passes = Passes::new(batch, drift, Level::best())?;
    batch.check_lengths(
        previous,
        fault!(InvalidShape, "previous: the lengths do not match the drift's"),
    )?;
    require!(InvalidShape, scores.len() == batch.shape.graphs, "scores: give two a graph");
    require!(non_negative(g.x) && non_negative(g.adj), "g: must be 0 or more");
    require!(positive(eps_num), "eps_num: must be above 0");
    let query = Query { drift: Affine { state: -1.0, output: 1.0 }, ..Query::default() };
    let mut unused = Stream::new(0, 0);
    for (graph, score) in scores.iter_mut().enumerate() {
        for side in Side::BOTH {
            let reading = passes.read(
                (side, graph),
                [previous[side], drift[side], &[]],
                &query,
                &mut unused,
            )?;
            score[side as usize] = variation_score(reading.change, g[side] * g[side], eps_num);
        }
    }
    Ok(())
}
