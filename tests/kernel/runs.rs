//! What can be done with a run: watch, edit, pause, extend, save and hold.

use dvs::{
    Answer, Arrays, Control, Error, Length, Options, Pair, Prediction, Process, Progress, Sampler,
    Shape, Solver,
};

use crate::common::{
    Graphs, assert_close, assert_names, both, drift, elementwise, mean_and_variance, uniform,
};
use crate::mixture::{BROWNIAN, OU, SUB_VP, VE, VP, marginal};

fn model() -> impl dvs::Model<f64> {
    elementwise(|z, s| (3.0 * s).cos() - z.tanh())
}

fn start(options: &Options) -> Graphs<f64> {
    Graphs::zeros(Shape::undirected(3, 5, 2), &[5, 2, 4]).with_prior(options)
}

/// Runs until the model's `calls`th call, and saves.
fn saved_after(calls: usize, options: &Options) -> Vec<u8> {
    let (mut inner, mut left) = (model(), calls);
    let saved = start(options).with_sampler(options, |sampler, arrays| {
        let paused = sampler.run(
            arrays,
            &mut |request: &dvs::Request<f64>, response: &mut dvs::Response<f64>| {
                left = left.checked_sub(1).ok_or(Error::STOPPED)?;
                dvs::Model::evaluate(&mut inner, request, response)
            },
        );
        assert!(paused == Err(Error::STOPPED) || !sampler.is_running());
        let mut bytes = vec![0; sampler.save_size()];
        sampler.save(arrays.state.view(), &mut bytes).map(|()| bytes)
    });
    saved.unwrap()
}

fn resumed(bytes: &[u8], options: &Options) -> dvs::Result<Graphs<f64>> {
    let mut graphs = Graphs::zeros(Shape::undirected(3, 5, 2), &[5, 2, 4]);
    graphs.with_sampler(options, |sampler, arrays| {
        sampler.restore(arrays.state.reborrow(), bytes)?;
        sampler.run(arrays, &mut model())
    })?;
    Ok(graphs)
}

#[test]
fn a_run_resumed_at_any_stage_has_the_same_bits() {
    let score = both(Process::Score(VP, Prediction::Clean));
    let budget = Some(Length::Evaluations(40));
    for options in [
        drift(0.5),
        Options {
            solver: Solver::HeunQuietTrial,
            corrector_steps: 1,
            length: budget,
            ..score.clone()
        },
        Options { solver: Solver::S4, pooled: Some(true), length: budget, ..score },
    ] {
        let mut unbroken = start(&options);
        unbroken.run(&options, model()).unwrap();
        for calls in [0, 1, 2, 3, 7, 38, 9999] {
            assert_eq!(resumed(&saved_after(calls, &options), &options).unwrap(), unbroken);
        }
    }
}

/// Later versions must open this file whole, and go on from it. It stops before Heun's second stage.
#[test]
fn a_saved_run_of_format_1_goes_on() {
    let options = Options { solver: Solver::Heun, seed: 7, ..uniform(10, drift(0.5)) };
    let file = include_bytes!("../fixtures/run-1.bin");
    let first_drift =
        file[48 + 3 * (104 + 80)..].as_chunks().0.iter().map(|word| f64::from_le_bytes(*word));
    let finished = start(&options).with_sampler(&options, |sampler, arrays| {
        sampler.restore(arrays.state.reborrow(), file)?;
        let mut again = vec![0; sampler.save_size()];
        sampler.save(arrays.state.view(), &mut again)?;
        assert_eq!(again, file);

        // With f2 = 0 and dt = 0.1, that stage takes f1 dt / 2 off the trial state.
        let (trial, zeros) = (arrays.state.x[..10].to_vec(), [0.0; 75]);
        sampler.advance(arrays, &Answer::new(Pair { x: &zeros[..30], adj: &zeros }))?;
        for ((found, trial), f1) in arrays.state.x.iter().zip(trial).zip(first_drift) {
            assert!(f1 != 0.0);
            assert_close(*found, trial - 0.05 * f1, 1e-14);
        }
        sampler.run(arrays, &mut model())?;
        Ok(sampler.progress().iter().map(|own| (own.s, own.evaluations)).collect())
    });
    assert_eq!(finished, Ok(vec![(1.0, 20); 3]));
}

#[test]
fn a_damaged_or_foreign_save_is_refused() {
    let options = uniform(10, drift(0.5));
    let bytes = saved_after(4, &options);
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1;
        assert_names(
            resumed(&damaged, &options),
            if (8..12).contains(&at) { "newer" } else { "saved run" },
        );
        assert_names(resumed(&bytes[..at], &options), "saved run");
    }
    for other in
        [uniform(11, drift(0.5)), uniform(10, drift(0.6)), Options { seed: 1, ..options.clone() }]
    {
        assert_names(resumed(&bytes, &other), "options");
    }
    assert_names(resumed(&bytes, &Options { end: Some(0.9), ..options }), "end");
}

/// Resumes the fixture with eight bytes changed, under a sound checksum.
fn resumed_with(at: usize, word: u64) -> dvs::Result<Graphs<f64>> {
    let options = Options { solver: Solver::Heun, seed: 7, ..uniform(10, drift(0.5)) };
    let mut bytes = *include_bytes!("../fixtures/run-1.bin");
    bytes[at..at + 8].copy_from_slice(&word.to_le_bytes());
    crate::seal::seal(&mut bytes).unwrap();
    resumed(&bytes, &options)
}

#[test]
fn forged_saves_that_the_fuzzer_found_fail_cleanly() {
    let (status, previous_drift) = (48 + 3 * 104 + 72, 48 + 3 * (104 + 80));
    assert_names(resumed_with(status, 99), "damaged");
    assert_names(resumed_with(previous_drift, f64::NAN.to_bits()), "NaN");
    let owed_noise = 48 + 80;
    assert_names(resumed_with(owed_noise, f64::MIN.to_bits()), "overflows");
}

#[test]
fn a_run_goes_on_to_a_later_end() {
    let (first, whole) =
        (uniform(8, drift(0.5)), Options { end: Some(2.0), ..uniform(16, drift(0.5)) });
    let (mut extended, mut unbroken) = (start(&first), start(&first));
    unbroken.run(&whole, model()).unwrap();
    let steps = extended.with_sampler(&first, |sampler, arrays| {
        sampler.run(arrays, &mut model())?;
        assert_names(sampler.extend(1.0), "end");
        sampler.extend(2.0)?;
        sampler.run(arrays, &mut model()).map(|()| sampler.progress()[0].steps)
    });
    assert_eq!(steps, Ok(16));
    extended.x.iter().zip(&unbroken.x).for_each(|(a, b)| assert_close(*a, *b, 1e-13));
    assert_eq!(
        resumed(&saved_after(99, &first), &Options { end: Some(2.0), ..first }).unwrap(),
        extended
    );

    let denoised = uniform(3, both(Process::Bridge(OU)));
    assert_names(
        start(&denoised).with_sampler(&denoised, |sampler, arrays| {
            sampler.run(arrays, &mut model()).and_then(|()| sampler.extend(1.0))
        }),
        "denoised",
    );
}

#[test]
fn a_hook_watches_edits_and_pauses() {
    let options = Options { solver: Solver::Heun, ..uniform(4, drift(0.0)) };
    let (mut graphs, mut seen) = (Graphs::<f64>::vectors(1, 1, 0.0), Vec::new());
    let outcome = graphs.with_sampler(&options, |sampler, arrays| {
        let paused =
            sampler.run_with_hook(arrays, &mut elementwise(|_, _| 4.0), |state, progress| {
                seen.push((progress[0].s as f32, state.x[0]));
                state.x[0] *= 10.0;
                if progress[0].steps == 2 { Err(Error::STOPPED) } else { Ok(()) }
            });
        assert_eq!(paused, Err(Error::STOPPED));
        sampler.run(arrays, &mut elementwise(|_, _| 4.0))
    });
    assert_eq!((outcome, seen, graphs.x[0]), (Ok(()), vec![(0.25, 1.0), (0.5, 11.0)], 112.0));

    let lopsided = start(&options).with_sampler(&options, |sampler, arrays| {
        sampler.run_with_hook(arrays, &mut model(), |state, _| {
            state.adj[1] += 1.0;
            Ok(())
        })
    });
    assert_names(lopsided, "symmetric");
    let edited_in_a_pause = start(&options).with_sampler(&options, |sampler, arrays| {
        sampler.run_with_hook(arrays, &mut model(), |_, _| Err(Error::STOPPED)).unwrap_err();
        arrays.state.adj[0] = 5.0;
        sampler.run(arrays, &mut model())
    });
    assert_names(edited_in_a_pause, "diagonal");
}

#[test]
fn snapshots_and_the_trace_are_exact() {
    let snapshot_times = [0.0, 0.3, 0.96, 0.98, 1.0];
    for options in [drift(0.0), uniform(4, drift(0.0)), uniform(9, drift(0.0))] {
        let options = Options { snapshot_times: &snapshot_times, ..options };
        let (mut graphs, mut snapshots) = (Graphs::<f64>::vectors(2, 1, 1.0), [0.0; 10]);
        let (mut trace, mut workspace) = (vec![Progress::default(); 2 * 300], vec![0; 4096]);
        let (batch, state) = graphs.parts();
        let mut arrays = Arrays {
            trace: &mut trace,
            snapshots: Pair::vectors(&mut snapshots),
            ..Arrays::new(state)
        };
        let mut sampler = Sampler::new(&options, batch, &mut arrays, &mut workspace).unwrap();
        sampler.run(&mut arrays, &mut elementwise(|_, _| 2.0)).unwrap();
        let last = sampler.progress()[1];
        snapshots
            .chunks(2)
            .zip(snapshot_times)
            .for_each(|(both, s)| assert_close(both[0] + both[1], 2.0 + 4.0 * s, 1e-12));
        let rows = &trace[300..300 + last.steps as usize];
        assert_eq!(rows.last().unwrap().s, 1.0);
        assert_close(rows.iter().map(|row| row.dt).sum(), 1.0, 1e-12);
        assert_eq!(last.shortest, rows.iter().map(|row| row.dt).fold(1.0, f64::min));
        assert_eq!(last.longest, rows.iter().map(|row| row.dt).fold(0.0, f64::max));
        assert!(options.length.is_none_or(|length| length == Length::Steps(last.steps)));
    }
    let crowded = Options { snapshot_times: &snapshot_times, ..uniform(3, drift(0.0)) };
    assert_names(Graphs::<f64>::vectors(1, 1, 0.0).run(&crowded, model()), "snapshot");
}

#[test]
fn variation_leaves_out_noiseless_elements_and_weighs_the_rest() {
    let options = Options { control: Control::Times(&[0.5]), ..drift(2.0) };
    let (mut graphs, mut workspace) = (Graphs::<f64>::vectors(1, 3, 0.0), vec![0; 4096]);
    let (batch, state) = graphs.parts();
    let mut arrays =
        Arrays { factors: Pair { x: &[0.0, 1.0, 0.5], adj: &[] }, ..Arrays::new(state) };
    let mut sampler = Sampler::new(&options, batch, &mut arrays, &mut workspace).unwrap();
    sampler.run(&mut arrays, &mut elementwise(|_, s| 6.0 * s)).unwrap();
    assert_close(sampler.progress()[0].variation[0], 9.0 / 4.0 + 9.0, 1e-10);
    assert_eq!(graphs.x[0], 1.5);
}

#[test]
fn held_elements_follow_their_marginal_and_end_clean() {
    let scores = [VP, SUB_VP, VE].map(|sde| Process::Score(sde, Prediction::Clean));
    for process in scores.into_iter().chain([BROWNIAN, OU].map(Process::Bridge)) {
        let options =
            Options { snapshot_times: &[0.8], corrector_steps: 1, ..uniform(5, both(process)) };
        let (mut graphs, mut snapshots) = (Graphs::<f64>::vectors(5000, 2, 0.0), vec![0.0; 10_000]);
        let mut workspace =
            vec![0; Sampler::<f64>::workspace_size(&options, &graphs.shape).unwrap()];
        let (batch, state) = graphs.parts();
        let held = Pair { x: &[3.0, f64::NAN][..], adj: &[] };
        let mut arrays =
            Arrays { held, snapshots: Pair::vectors(&mut snapshots), ..Arrays::new(state) };
        Sampler::new(&options, batch, &mut arrays, &mut workspace)
            .unwrap()
            .run(&mut arrays, &mut model())
            .unwrap();
        assert!(graphs.x.chunks(2).all(|pair| pair[0] == 3.0 && pair[1] != 3.0));
        let (found, (mean, std)) = (
            mean_and_variance(&snapshots.into_iter().step_by(2).collect::<Vec<_>>()),
            marginal(&process, 0.8),
        );
        assert_close(found.0, 3.0 * mean, 0.06 * std);
        assert_close(found.1.sqrt() / std, 1.0, 0.04);
        assert_close(process.marginal(0.8).1, std, 1e-12);
    }
}

#[test]
fn a_run_that_reached_its_step_limit_goes_on_under_a_larger_one() {
    for pooled in [Some(false), Some(true)] {
        let score = both(Process::Score(VP, Prediction::Clean));
        let options = Options { pooled, corrector_steps: 1, ..uniform(10, score) };
        let limited = Options { max_steps: 4, ..options.clone() };
        let saved = start(&limited).with_sampler(&limited, |sampler, arrays| {
            assert_names(sampler.run(arrays, &mut model()), "max_steps");
            let mut bytes = vec![0; sampler.save_size()];
            sampler.save(arrays.state.view(), &mut bytes).map(|()| bytes)
        });
        let (saved, mut unbroken) = (saved.unwrap(), start(&options));
        unbroken.run(&options, model()).unwrap();
        assert_names(resumed(&saved, &limited), "max_steps");
        assert_eq!(resumed(&saved, &options), Ok(unbroken));
    }
}
