//! Bad input, failing models and degenerate problems.

use std::cell::Cell;

use dvs::{
    Answer, Arrays, Batch, Control, Dvs, InstructionSet, Model, Options, Pair, Prediction, Process,
    Progress, Request, Response, Sampler, Sde, Shape, Solver, Status,
};

use crate::common::{Graphs, assert_close, assert_names, both, drift, elementwise, uniform};
use crate::mixture::{OU, VE, VP};

fn fixed(dt: f64) -> Control<'static> {
    Control::Dvs(Dvs { dt_min: Some(dt), dt_max: Some(dt), ..Dvs::default() })
}

#[test]
fn a_graph_whose_output_is_not_finite_freezes_alone() {
    for (bad, pooled) in [(f32::NAN, false), (f32::INFINITY, false), (f32::NAN, true)] {
        let options = Options { pooled: Some(pooled), ..uniform(8, drift(0.5)) };
        let start = Graphs::<f32>::zeros(Shape::undirected(3, 30, 2), &[]).with_prior(&options);
        let (mut healthy, mut harmed, mut good, mut calls) =
            (start.clone(), start.clone(), start, 0);
        healthy.run(&options, elementwise(|z, _| -z)).unwrap();
        let failure =
            harmed.run(&options, |request: &Request<f32>, response: &mut Response<f32>| {
                elementwise(|z, _| -z).evaluate(request, response)?;
                calls += 1;
                if calls == 3 {
                    (good.x, good.adj) = (request.state.x.to_vec(), request.state.adj.to_vec());
                }
                if calls >= 3 {
                    response.out.adj[900 + 28 * 30 + 29] = bad;
                }
                Ok(())
            });
        let failure = failure.unwrap_err();
        assert_eq!((failure.status, failure.graph), (Status::NotFinite, Some(1)));
        assert_close(failure.time.unwrap(), 0.25, 1e-15);
        assert_eq!(harmed.graph(1), good.graph(1));
        assert_eq!(
            (calls, harmed.graph(2)),
            if pooled { (3, good.graph(2)) } else { (8, healthy.graph(2)) }
        );
    }
}

#[test]
fn a_state_that_would_overflow_stays_finite() {
    let mut graphs = Graphs::<f32>::vectors(1, 2, 1.0);
    let failure =
        graphs.run(&Options { end: Some(1e4), ..uniform(100, drift(0.0)) }, elementwise(|z, _| z));
    assert_eq!(failure.unwrap_err().status, Status::Overflow);
    assert!(graphs.x[0].is_finite() && graphs.x[0] > 1e35);
}

#[test]
fn drifts_whose_squares_overflow_give_dt_min_and_then_recover() {
    let options = Options {
        control: Control::Dvs(Dvs { dt_base: Some(1e-3), ..Dvs::default() }),
        ..drift(1.0)
    };
    let (mut graphs, mut trace, mut workspace) =
        (Graphs::<f32>::vectors(1, 4, 0.0), [Progress::default(); 100], [0; 2048]);
    let (batch, state) = graphs.parts();
    let mut arrays = Arrays { trace: &mut trace, ..Arrays::new(state) };
    let mut model = elementwise(|_, s| if s == 1e-3 { 1e30 } else { 0.0 });
    Sampler::new(&options, batch, &mut arrays, &mut workspace)
        .unwrap()
        .run(&mut arrays, &mut model)
        .unwrap();
    assert_close(trace[1].dt, 2e-4, 1e-15);
    assert_close(trace[99].dt, 5e-3, 1e-15);
}

#[test]
fn a_stalled_clock_and_a_step_limit_are_errors() {
    let run = |options| {
        Graphs::<f64>::vectors(1, 1, 0.0)
            .run(&options, elementwise(|_, _| 0.0))
            .map_err(|error| error.status)
    };
    assert_eq!(
        run(Options { start: 1e16, end: Some(1e16 + 10.0), control: fixed(1e-3), ..drift(1.0) }),
        Err(Status::ClockStalled)
    );
    assert_eq!(run(Options { max_steps: 9, ..uniform(10, drift(1.0)) }), Err(Status::StepLimit));
    assert!(run(Options { max_steps: 10, ..uniform(10, drift(1.0)) }).is_ok());
}

#[test]
fn the_model_is_only_asked_inside_the_span() {
    for (process, end) in
        [(Process::Drift(dvs::Schedule::constant(1.0)), 0.7), (Process::Bridge(OU), 1.0)]
    {
        for control in
            [fixed(0.13), Control::Dvs(Dvs::default()), Control::Times(&[0.05, 0.69, 2.0])]
        {
            let options = Options {
                solver: Solver::Heun,
                start: 0.1,
                end: Some(end),
                control,
                ..both(process)
            };
            let model = elementwise(|z, s| {
                assert!((0.1..=end).contains(&s));
                z.tanh()
            });
            assert!(
                Graphs::<f32>::vectors(2, 3, 0.0)
                    .run(&options, model)
                    .unwrap()
                    .iter()
                    .all(|progress| progress.s <= end)
            );
        }
    }
}

#[test]
fn a_denoised_end_does_not_depend_on_the_last_draw() {
    let scores = [VP, VE].map(|sde| Process::Score(sde, Prediction::Clean));
    for (process, solver) in scores
        .into_iter()
        .flat_map(|process| Solver::ALL[..6].iter().map(move |&solver| (process, solver)))
        .chain([(Process::Bridge(OU), Solver::Heun)])
    {
        let [first, second] = [1.0, -2.0].map(|draw| {
            let mut graphs = Graphs::<f64>::vectors(1, 3, 0.5);
            let options = Options { solver, given_noise: true, ..uniform(1, both(process)) };
            let model = |request: &Request<f64>, response: &mut Response<f64>| {
                response.noise.x.fill(draw);
                elementwise(|z, _| z.tanh()).evaluate(request, response)
            };
            graphs.run(&options, model).map(|_| graphs.x).unwrap()
        });
        assert_eq!(first, second, "{process:?} {solver:?}");
    }
}

#[test]
fn degenerate_problems_end_in_a_bounded_number_of_steps() {
    let zero_score = Options {
        corrector_steps: 1,
        solver: Solver::Merged,
        ..both(Process::Score(VE, Prediction::Score))
    };
    let averaged = Options { solver: Solver::Averaged, ..zero_score.clone() };
    for (options, value) in [
        (drift(1.0), 3.0),
        (drift(0.0), 3.0),
        (drift(0.0), 0.0),
        (zero_score, 0.0),
        (averaged, 0.0),
    ] {
        for (shape, node_counts) in [
            (Shape::undirected(3, 2, 1), &[0, 1, 2][..]),
            (Shape::undirected(0, 4, 1), &[]),
            (Shape::undirected(2, 0, 1), &[]),
        ] {
            let (mut graphs, calls) = (Graphs::<f32>::zeros(shape, node_counts), Cell::new(0));
            let model = |request: &Request<f32>, response: &mut Response<f32>| {
                calls.set(calls.get() + 1);
                elementwise(|_, _| value).evaluate(request, response)
            };
            graphs.run(&options, model).unwrap();
            assert!(calls.get() < 420 && graphs.x.iter().chain(&graphs.adj).all(|z| z.is_finite()));
        }
    }
}

#[test]
fn a_bad_start_is_refused_by_name_and_left_alone() {
    type Spoil = fn(&mut Graphs<f32>);
    let cases: [(&str, Spoil); 8] = [
        ("symmetric", |graphs| graphs.adj[1] = 1.0),
        ("diagonal", |graphs| graphs.adj[4] = 1.0),
        ("adj: padding", |graphs| (graphs.adj[11], graphs.adj[15]) = (1.0, 1.0)),
        ("x: padding", |graphs| graphs.x[5] = 1.0),
        ("x: holds NaN", |graphs| graphs.x[0] = f32::INFINITY),
        ("node_counts: above", |graphs| graphs.node_counts[1] = 4),
        ("node_counts: give", |graphs| graphs.node_counts.push(1)),
        ("lengths", |graphs| graphs.x.push(0.0)),
    ];
    for (field, spoil) in cases {
        let mut graphs = Graphs::zeros(Shape::undirected(2, 3, 1), &[3, 2]);
        spoil(&mut graphs);
        let before = graphs.clone();
        assert_names(graphs.run(&drift(1.0), elementwise(|_, _| 1.0)), field);
        assert_eq!(graphs, before);
    }
    assert_names(
        Sampler::<f32>::workspace_size(&drift(1.0), &Shape::undirected(1 << 20, 1 << 30, 1)),
        "too large",
    );
}

#[test]
fn a_workspace_works_at_any_offset_and_is_refused_a_byte_short() {
    let (options, shape) = (uniform(3, drift(1.0)), Shape::undirected(2, 7, 3));
    let size = Sampler::<f64>::workspace_size(&options, &shape).unwrap();
    let (mut memory, mut results) = (vec![0xff; size + 64], Vec::new());
    for offset in 0..64 {
        let mut graphs = Graphs::<f64>::zeros(shape, &[]);
        let (batch, Pair { x, adj }) = graphs.parts();
        let mut arrays = Arrays::new(Pair { x, adj });
        assert_names(
            Sampler::new(&options, batch, &mut arrays, &mut memory[offset..][..size - 1]),
            "workspace",
        );
        Sampler::new(&options, batch, &mut arrays, &mut memory[offset..][..size])
            .unwrap()
            .run(&mut arrays, &mut elementwise(|z, _| -z))
            .unwrap();
        results.push(graphs);
    }
    assert!(results.iter().all(|graphs| *graphs == results[0]));
}

#[test]
fn a_large_graphs_workspace_is_at_most_twice_its_state() {
    let shape = Shape::undirected(1, 8192, 16);
    assert!(
        Sampler::<f32>::workspace_size(&drift(1.0), &shape).unwrap() <= 2 * 4 * 8192 * (8192 + 16)
    );
}

#[test]
fn one_asymmetric_entry_is_found_anywhere_and_an_asymmetric_drift_makes_none() {
    let options = uniform(2, drift(0.5));
    for (n, padded) in [(2, 2), (9, 11), (17, 17), (35, 36)] {
        let mut graphs = Graphs::<f32>::zeros(Shape::undirected(1, padded, 0), &[n as u32]);
        let lopsided = |_: &Request<f32>, response: &mut Response<f32>| {
            (1u16..).zip(response.out.adj.iter_mut()).for_each(|(k, f)| *f = k.into());
            Ok(())
        };
        graphs.run(&options, lopsided).unwrap();
        for (i, j) in (0..padded * padded).map(|k| (k / padded, k % padded)) {
            let (entry, free) = (graphs.adj[i * padded + j], i != j && i.max(j) < n);
            assert_eq!((entry, entry != 0.0), (graphs.adj[j * padded + i], free));
            if free {
                let mut bent = graphs.clone();
                bent.adj[i * padded + j] = entry.next_up();
                assert_names(bent.with_sampler(&options, |_, _| Ok(())), "symmetric");
            }
        }
        graphs.with_sampler(&options, |_, _| Ok(())).unwrap();
    }
}

#[test]
fn a_large_matrix_stays_symmetric_on_every_instruction_set() {
    let n = 300;
    for instruction_set in dvs::InstructionSet::available() {
        let mut graphs = Graphs::<f64>::zeros(Shape::undirected(1, n, 0), &[]);
        let options = Options { instruction_set, ..uniform(1, drift(1.0)) };
        graphs.run(&options, elementwise(|_, _| 0.0)).unwrap();
        for (i, j) in (0..n * n).map(|k| (k / n, k % n)) {
            let entry = graphs.adj[i * n + j];
            assert_eq!((entry, entry != 0.0), (graphs.adj[j * n + i], i != j));
        }
    }
}

#[test]
fn a_blow_up_is_blamed_on_stiffness_only_while_the_steps_are_too_long() {
    let status = |options: &Options, stiff_calls: usize, calm_calls: usize| {
        let calls = std::cell::Cell::new(0);
        let model = elementwise(|z, _| match calls.replace(calls.get() + 1) {
            call if call < stiff_calls => -3e5 * z,
            call if call < stiff_calls + calm_calls => 1.0,
            _ => f64::NAN,
        });
        Graphs::<f64>::vectors(1, 1, 1.0).run(options, model).unwrap_err().status
    };
    let budget = Options { length: Some(dvs::Length::Steps(50)), ..drift(0.0) };
    for (options, stiff_calls) in [(drift(0.0), 100), (budget, 3)] {
        assert_eq!(status(&options, stiff_calls, 0), Status::TooStiff);
        assert_eq!(status(&options, stiff_calls, 5), Status::NotFinite);
    }
}

#[test]
fn a_pooled_graph_with_no_noise_adds_nothing_to_the_others_langevin_step() {
    let process = Process::Score(VP, Prediction::Score);
    let options = Options {
        corrector_steps: 1,
        given_noise: true,
        pooled: Some(true),
        ..uniform(2, both(process))
    };
    let [small, large] = [1.0, 50.0].map(|score| {
        let mut graphs = Graphs::<f64>::vectors(2, 1, 0.0);
        let model = |_: &Request<f64>, response: &mut Response<f64>| {
            response.out.x.copy_from_slice(&[score, 2.0]);
            response.noise.x.copy_from_slice(&[0.0, 1.0]);
            Ok(())
        };
        graphs.run(&options, model).map(|_| graphs.x[1]).unwrap()
    });
    assert_eq!(small, large);
}

#[test]
fn a_bad_given_draw_for_a_held_element_fails() {
    let vp = both(Process::Score(VP, Prediction::Clean));
    let options = Options { given_noise: true, ..uniform(3, vp) };
    for (draw, status) in
        [(f32::NAN, Status::NotFinite), (3e38, Status::NotFinite), (2.0, Status::Ok)]
    {
        let (mut x, mut workspace) = ([1.0f32; 2], [0; 4096]);
        let held = Pair { x: &[0.5, f32::NAN][..], adj: &[] };
        let mut arrays = Arrays { held, ..Arrays::new(Pair::vectors(&mut x)) };
        let batch = Batch::new(Shape::vectors(1, 2));
        let mut sampler = Sampler::new(&options, batch, &mut arrays, &mut workspace).unwrap();
        let noise = Pair { x: &[draw, 0.1][..], adj: &[] };
        sampler
            .advance(&mut arrays, &Answer { noise, ..Answer::new(Pair { x: &[0.0; 2], adj: &[] }) })
            .unwrap();
        assert_eq!(sampler.progress()[0].status, status as i32);
        assert!(x.iter().all(|value| value.is_finite()));
    }
}

#[test]
fn a_factor_too_large_for_f32_is_an_overflow_on_every_instruction_set() {
    let huge = both(Process::Score(Sde::Ve { sigma_min: 0.1, sigma_max: 1e20 }, Prediction::Score));
    for (nodes, padded, corrector_steps) in [(3, 3, 0), (0, 3, 0), (0, 300, 0), (3, 3, 1)] {
        for instruction_set in InstructionSet::available() {
            let options = Options { instruction_set, corrector_steps, ..uniform(3, huge.clone()) };
            let shape = Shape { nodes: padded, ..Shape::vectors(1, 1) };
            let outcome =
                Graphs::<f32>::zeros(shape, &[nodes]).run(&options, elementwise(|_, _| 1.0));
            assert_eq!(outcome.unwrap_err().status, Status::Overflow);
        }
    }
}
