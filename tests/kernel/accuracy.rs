//! Raw drifts against closed forms.

use crate::common::{Graphs, assert_close, drift, elementwise, mean_and_variance, uniform};
use dvs::{
    Arrays, Options, Pair, Real, Request, Response, Sampler, Schedule, Solver, Status, Stream, lone,
};

#[test]
fn euler_has_order_one_and_heun_order_two() {
    for (solver, order) in
        [(Solver::Euler, 1.0), (Solver::Heun, 2.0), (Solver::HeunQuietTrial, 2.0)]
    {
        let [coarse, fine] = [64, 128].map(|steps| {
            let mut graphs = Graphs::<f64>::vectors(1, 1, 1.0);
            graphs
                .run(&Options { solver, ..uniform(steps, drift(0.0)) }, elementwise(|x, _| -x))
                .unwrap();
            (graphs.x[0] - (-1f64).exp()).abs()
        });
        assert_close((coarse / fine).log2(), order, 0.02);
    }
}

fn check_ornstein_uhlenbeck<T: Real>(solver: Solver) {
    let mut graphs = Graphs::<T>::vectors(4, 10_000, 2.0);
    graphs
        .run(&Options { solver, ..uniform(200, drift(0.7)) }, elementwise(|x, _| -1.5 * x))
        .unwrap();
    let (mean, variance) = mean_and_variance(&graphs.x);
    assert_close(mean, 2.0 * (-1.5f64).exp(), 0.008);
    assert_close(variance / (0.49 * (1.0 - (-3f64).exp()) / 3.0), 1.0, 0.025);
}

#[test]
fn ornstein_uhlenbeck_reaches_its_mean_and_variance() {
    check_ornstein_uhlenbeck::<f32>(Solver::Euler);
    check_ornstein_uhlenbeck::<f64>(Solver::Heun);
    check_ornstein_uhlenbeck::<f32>(Solver::HeunQuietTrial);
}

#[test]
fn stiff_problems_keep_their_variance_with_defaults() {
    for k in [10.0, 1000.0, 5000.0] {
        let mut graphs = Graphs::<f32>::vectors(1, 4000, 0.0);
        graphs
            .run(&drift(1.0), |request: &Request<f32>, response: &mut Response<f32>| {
                response.out.x.iter_mut().zip(request.state.x).for_each(|(f, x)| *f = -k * x);
                Ok(())
            })
            .unwrap();
        assert_close(mean_and_variance(&graphs.x).1 * 2.0 * f64::from(k), 1.0, 0.1);
    }
    let mut graphs = Graphs::<f32>::vectors(1, 1, 1.0);
    graphs
        .run(&Options { end: Some(1e-3), ..drift(0.0) }, elementwise(|x, _| -5000.0 * x))
        .unwrap();
    assert_close(f64::from(graphs.x[0]) / (-5f64).exp(), 1.0, 0.01);
}

/// dx = -x ds + dW, but with rate `k` along the first `width` elements' common direction. Returns
/// 2 k times that mode's variance over time, which should be 1.
fn variance_of_one_stiff_mode(k: f32, width: usize, length: usize) -> dvs::Result<f64> {
    let (mut total, mut before) = (0.0, [(0.0, 0.0); 8]);
    let options = drift(1.0);
    Graphs::<f32>::vectors(8, length, 0.0).run(
        &options,
        |request: &Request<f32>, response: &mut Response<f32>| {
            let systems = response.out.x.chunks_mut(length).zip(request.state.x.chunks(length));
            for ((f, x), (&s, before)) in systems.zip(request.s.iter().zip(&mut before)) {
                let mean = x[..width].iter().sum::<f32>() / width as f32;
                f.iter_mut().zip(x).for_each(|(f, x)| *f = -x);
                f[..width].iter_mut().for_each(|f| *f -= (k - 1.0) * mean);
                total += (s - before.0) * before.1;
                *before = (s, f64::from(mean * mean) * width as f64);
            }
            Ok(())
        },
    )?;
    Ok(2.0 * f64::from(k) * total / 8.0)
}

#[test]
fn a_stiff_mode_among_calm_ones_keeps_its_variance() {
    for (k, width, length) in
        [(5000.0, 1, 1000), (5000.0, 1000, 1000), (1000.0, 30, 100), (2000.0, 1, 10000)]
    {
        assert_close(variance_of_one_stiff_mode(k, width, length).unwrap(), 1.0, 0.1);
    }
    for width in [1, 1000] {
        assert_eq!(
            variance_of_one_stiff_mode(5e5, width, 1000).unwrap_err().status,
            Status::TooStiff
        );
    }
}

#[test]
fn a_drift_with_noise_of_its_own_is_not_taken_for_a_stiff_one() {
    for (length, own) in [(2, 0.3), (10, 0.3), (100, 0.25), (100, 1.0), (1000, 1.0)] {
        let mut stream = dvs::Stream::new(1, 0);
        let rough = |request: &Request<f64>, response: &mut Response<f64>| {
            stream.fill(response.out.x);
            response.out.x.iter_mut().zip(request.state.x).for_each(|(f, x)| *f = own * *f - x);
            Ok(())
        };
        // dt_min alone allows 5000.
        let steps = Graphs::vectors(1, length, 0.0).run(&drift(1.0), rough).unwrap()[0].steps;
        assert!(steps < 5500, "{steps} steps for {length} elements and {own}");
    }
}

#[test]
fn the_guard_works_in_any_units() {
    for start in [1.0, 1e-12, 1e-25] {
        let mut graphs = Graphs::<f32>::vectors(1, 1, start);
        graphs
            .run(&Options { end: Some(0.1), ..drift(0.0) }, elementwise(|x, _| -300.0 * x))
            .unwrap();
        assert_close((f64::from(graphs.x[0]) / start).ln(), -30.0, 0.9);
    }
}

#[test]
fn a_problem_that_is_too_stiff_fails() {
    for k in [5e5, 1e7, 1e12] {
        let failed = Graphs::<f32>::vectors(1, 8, 1.0).run(&drift(1.0), elementwise(|x, _| -k * x));
        assert_eq!(failed.unwrap_err().status, Status::TooStiff, "k = {k}");
    }
}

#[test]
fn a_budget_that_cannot_be_stable_fails() {
    let options = Options { length: Some(dvs::Length::Evaluations(50)), ..drift(0.0) };
    let run = |f: fn(f64, f64) -> f64| {
        Graphs::<f64>::vectors(1, 1, 1.0)
            .run(&options, elementwise(f))
            .map(drop)
            .map_err(|error| error.status)
    };
    assert_eq!(run(|x, _| -200.0 * x), Err(Status::TooStiff));
    assert_eq!(run(|x, _| -1e4 * x), Err(Status::TooStiff));
    assert_eq!(
        [run(|x, _| -20.0 * x), run(|_, s| s.powi(4)), run(|_, s| (9.0 * s).sin())],
        [Ok(()); 3]
    );
}

#[test]
fn the_length_of_the_span_changes_nothing() {
    let [unit, tiny, huge] = [1.0, 1e-11, 1e6].map(|span: f64| {
        let options = Options { end: Some(span), ..drift(0.5 / span.sqrt()) };
        let mut graphs = Graphs::<f64>::vectors(1, 20, 1.0);
        let steps = graphs.run(&options, elementwise(|x, _| -8.0 * x / span)).unwrap()[0].steps;
        (steps, graphs.x)
    });
    for (steps, x) in [tiny, huge] {
        assert_eq!(steps, unit.0);
        x.iter().zip(&unit.1).for_each(|(&found, &expected)| assert_close(found, expected, 1e-7));
    }
}

#[test]
fn consecutive_spans_and_lone_steps_never_replay_their_noise() {
    let (mut spans, mut steps) =
        (Graphs::<f64>::vectors(1, 20_000, 0.0), Graphs::<f32>::vectors(1, 20_000, 0.0));
    let (mut streams, zeros) = ([Stream::new(0, 0)], vec![0.0; 20_000]);
    for k in 0..100 {
        let (start, end) = (f64::from(k) / 50.0, f64::from(k + 1) / 50.0);
        spans
            .run(
                &Options { start, end: Some(end), ..uniform(2, drift(3.0)) },
                elementwise(|_, _| 0.0),
            )
            .unwrap();
        let (batch, state) = steps.parts();
        lone::step(
            &drift(3.0),
            &batch,
            (start, end - start),
            state,
            Pair { x: &zeros, adj: &[] },
            &mut streams,
        )
        .unwrap();
    }
    assert_close(mean_and_variance(&spans.x).1, 18.0, 0.7);
    assert_close(mean_and_variance(&steps.x).1, 18.0, 0.7);
}

#[test]
fn schedules_follow_their_formulas() {
    let (sigma_min, sigma_max) = (0.2, 1.7);
    for s in [0.0, 0.1, 0.5, 0.93, 1.0, 2.6f64] {
        let cosine = (1.0 - (std::f64::consts::PI * (s + 0.1) / 1.1).cos()) / 2.0;
        for (schedule, rise) in [
            (Schedule::Linear { sigma_min, sigma_max }, s),
            (Schedule::Cosine { sigma_min, sigma_max, offset: 0.1 }, cosine),
            (Schedule::Polynomial { sigma_min, sigma_max, exponent: 2.5 }, s.powf(2.5)),
            (Schedule::Polynomial { sigma_min, sigma_max, exponent: 0.0 }, 1.0),
        ] {
            assert_close(schedule.at(s).unwrap(), 0.2 + 1.5 * rise, 1e-12);
        }
    }
    for s in (1..50).map(|k| f64::from(k) / 7.0) {
        for (exponent, exact) in [(0.5, s.sqrt()), (1.0, s), (2.0, s * s)] {
            assert_eq!(
                Schedule::Polynomial { sigma_min: 0.0, sigma_max: 1.0, exponent }.at(s),
                Some(exact)
            );
        }
    }
}

/// Two masses on springs, with friction and noise on the momenta alone.
#[test]
fn an_underdamped_oscillator_reaches_equipartition() {
    const COPIES: usize = 4000;
    let (masses, temperature, friction) = ([1.0, 4.0f64], 0.7, 1.0);
    let options = Options {
        solver: Solver::Heun,
        end: Some(30.0),
        ..uniform(600, drift(f64::sqrt(2.0 * friction * temperature)))
    };
    let mut graphs = Graphs::<f64>::vectors(COPIES, 4, 0.0);
    let mut workspace = vec![0; Sampler::<f64>::workspace_size(&options, &graphs.shape).unwrap()];
    let (factors, (batch, state)) = ([0.0, 0.0, 1.0, 2.0], graphs.parts());
    let mut arrays = Arrays { factors: Pair { x: &factors, adj: &[] }, ..Arrays::new(state) };
    let mut model = |request: &Request<f64>, response: &mut Response<f64>| {
        for (f, z) in response.out.x.chunks_mut(4).zip(request.state.x.chunks(4)) {
            let forces = [z[1] - 2.0 * z[0], z[0] - 2.0 * z[1]];
            f.copy_from_slice(&[
                z[2] / masses[0],
                z[3] / masses[1],
                forces[0] - friction * z[2],
                forces[1] - friction * z[3],
            ]);
        }
        Ok(())
    };
    Sampler::new(&options, batch, &mut arrays, &mut workspace)
        .unwrap()
        .run(&mut arrays, &mut model)
        .unwrap();
    let mean = |f: &dyn Fn(&[f64]) -> f64| graphs.x.chunks(4).map(f).sum::<f64>() / COPIES as f64;
    for k in 0..2 {
        assert_close(mean(&|z| z[2 + k] * z[2 + k] / masses[k]) / temperature, 1.0, 0.07);
        assert_close(mean(&|z| z[k] * (2.0 * z[k] - z[1 - k])) / temperature, 1.0, 0.07);
    }
}
