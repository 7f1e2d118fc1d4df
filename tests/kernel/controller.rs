//! The controller against Eq. 13 to 15, Table 6 and Table 7.

use crate::common::{Graphs, assert_close, assert_names, drift, elementwise, uniform};
use dvs::{
    Control, Controller, Dvs, Length, Memory, Observation, Options, Preset, Shape, Solver, Status,
    variation_score,
};

const SHAPE: Shape = Shape { graphs: 1, nodes: 2, features: 1, edges: dvs::Edges::Undirected };

fn controller(settings: Dvs) -> Controller<'static> {
    let control = Control::Dvs(Dvs { dt_base: settings.dt_base.or(Some(1e-3)), ..settings });
    Options { control, ..drift(1.0) }.controller(&SHAPE).unwrap()
}

/// The second step's length, and Vbar after it.
fn step(
    controller: &Controller,
    s: f64,
    smoothed: [f64; 2],
    variation: [f64; 2],
) -> (f64, [f64; 2]) {
    let mut memory = Memory { smoothed, steps: 1, ..Memory::default() };
    let seen = Observation { s, variation, ..Observation::default() };
    (controller.next(&mut memory, &seen, 0).unwrap() - s, memory.smoothed)
}

fn from_rest(settings: Dvs, variation: [f64; 2]) -> (f64, [f64; 2]) {
    step(&controller(settings), 0.0, [0.0; 2], variation)
}

#[test]
fn a_worked_step() {
    assert_close(variation_score(6.0, 4.0, 1.0), 1.2, 1e-15);
    // Vbar = (0.2 * 8 + 0.8 * 3, 0.2 * 1 + 0.8 * 2) = (4, 1.8), and X is the bottleneck.
    let (dt, smoothed) = step(&controller(Dvs::default()), 0.0, [3.0, 2.0], [8.0, 1.0]);
    assert_close(dt, 0.5e-3, 1e-15);
    smoothed.into_iter().for_each(|value| assert_close(value, 0.2 * 5.8, 1e-15));
    assert_eq!(step(&controller(Dvs::default()), 0.0, [2.0, 3.0], [1.0, 8.0]).0, dt);
    let cube_root =
        Dvs { beta: Some(1.0 / 3.0), kappa_ref: Some(4.0), eps_num: Some(2.0), ..Dvs::default() };
    assert_close(from_rest(cube_root, [150.0, 0.0]).0, 0.5e-3, 1e-15);
    for (beta, dt) in [(0.0, 1e-3), (1.0, 0.5e-3), (2.0, 0.25e-3)] {
        assert_close(
            from_rest(Dvs { beta: Some(beta), ..Dvs::default() }, [10.0, 0.0]).0,
            dt,
            1e-14,
        );
    }
}

#[test]
fn equal_drifts_give_dt_max_and_an_infinite_variation_dt_min() {
    assert_eq!(variation_score(0.0, 1.0, 1e-12), 0.0);
    assert_eq!(from_rest(Dvs::default(), [0.0; 2]), (5e-3, [0.0; 2]));
    let (dt, smoothed) =
        from_rest(Dvs { kappa_ref: Some(3.0), ..Dvs::default() }, [f64::INFINITY, 0.0]);
    assert_close(dt, 2e-4, 1e-18);
    assert_close(smoothed[0], 0.2 * 0.2 * 3e12, 1.0);
}

#[test]
fn zero_noise_stays_finite() {
    let variation = variation_score(1.0, 0.0, 1e-12);
    assert_close(variation, 1e12, 1.0);
    assert!(from_rest(Dvs::default(), [variation; 2]).1[0].is_finite());
}

#[test]
fn alpha_and_gamma_at_their_limits() {
    let with =
        |alpha, gamma| controller(Dvs { alpha: Some(alpha), gamma: Some(gamma), ..Dvs::default() });
    assert_eq!(step(&with(1.0, 0.5), 0.0, [99.0; 2], [4.0; 2]).1, [4.0; 2]);
    assert_eq!(step(&with(0.0, 0.5), 0.0, [4.0; 2], [f64::INFINITY; 2]).1, [4.0; 2]);
    assert_eq!(step(&with(0.2, 0.0), 0.0, [4.0; 2], [9.0; 2]).1, [0.0; 2]);
}

#[test]
fn vbar_at_kappa_ref_gives_dt_base() {
    let settings = Dvs { alpha: Some(1.0), kappa_ref: Some(7.0), ..Dvs::default() };
    assert_close(from_rest(settings, [7.0, 0.0]).0, 1e-3, 1e-15);
}

#[test]
fn beta_two_still_clips() {
    let steep = || Dvs { beta: Some(2.0), ..Dvs::default() };
    assert_close(from_rest(steep(), [1e3, 0.0]).0, 2e-4, 1e-18);
    assert_close(from_rest(steep(), [1e-3, 0.0]).0, 5e-3, 1e-18);
}

#[test]
fn the_first_step_and_inactive_times_take_dt_base_and_leave_vbar() {
    let ranged = controller(Dvs { active: [[0.125, 0.25], [0.5, 0.5]].into(), ..Dvs::default() });
    for (s, active) in
        [(0.1, false), (0.125, true), (0.25, true), (0.3, false), (0.5, true), (0.6, false)]
    {
        let (dt, smoothed) = step(&ranged, s, [1.0; 2], [1e6; 2]);
        assert_close(dt, if active { 2e-4 } else { 1e-3 }, 1e-15);
        assert_eq!(smoothed == [1.0; 2], !active);
    }
    let seen = Observation { variation: [1e6; 2], ..Observation::default() };
    assert_eq!(controller(Dvs::default()).next(&mut Memory::default(), &seen, 0), Ok(1e-3));
}

#[test]
fn presets_are_table_7() {
    let always: &[[f64; 2]] = &[[0.0, 1.0]];
    let table = [
        ("grum/qm9", 1.0, [0.22, 0.23], always),
        ("grum/zinc250k", 5.0, [0.02, 0.04], always),
        ("grum/planar", 10.0, [0.31, 0.30], &[[0.5, 1.0]]),
        ("grum/sbm", 10.0, [0.26, 0.26], &[[0.4, 1.0]]),
        ("gdss/qm9", 1.0, [0.68, -1.0], &[[0.0, 0.2], [0.95, 1.0]]),
        ("gdss/ego_small", 0.2, [-1.0; 2], always),
        ("gdss/grid", 0.1, [-1.0; 2], always),
        ("gdss/community_small", 0.1, [-1.0; 2], always),
    ];
    for (name, kappa_ref, gammas, active) in table {
        let preset = Preset::named(name.as_bytes());
        assert_eq!(preset.unwrap().active, active);
        for (solver, gamma) in [Solver::Euler, Solver::Heun].into_iter().zip(gammas) {
            let found = Options { preset, solver, ..drift(1.0) }.controller(&SHAPE);
            if gamma < 0.0 {
                assert_names(found, "gamma");
                continue;
            }
            let (dt, smoothed) =
                step(found.as_ref().unwrap(), 0.96, [0.0; 2], [20.0 * kappa_ref, 0.0]);
            assert_close(dt, 0.5e-3, 1e-14);
            assert_close(smoothed[0], gamma * 4.0 * kappa_ref, 1e-12);
            let outside = step(&found.unwrap(), 0.3, [0.0; 2], [0.0; 2]).0;
            assert_close(outside, if active == always { 5e-3 } else { 1e-3 }, 1e-15);
        }
    }
}

#[test]
fn a_default_never_contradicts_a_given_bound() {
    for (dt_min, dt_max, shortest, longest) in
        [(Some(0.01), None, 0.01, 0.05), (None, Some(1e-5), 2e-6, 1e-5)]
    {
        let control = Control::Dvs(Dvs { dt_min, dt_max, ..Dvs::default() });
        let found = Options { control, ..drift(1.0) }.controller(&SHAPE).unwrap();
        assert_close(step(&found, 0.0, [0.0; 2], [1e9; 2]).0, shortest, 1e-15);
        assert_close(step(&found, 0.0, [0.0; 2], [0.0; 2]).0, longest, 1e-15);
    }
}

#[test]
fn defaults_scale_with_the_span() {
    let long = Options { start: 10.0, end: Some(110.0), ..drift(1.0) }.controller(&SHAPE).unwrap();
    assert_close(step(&long, 10.0, [0.0; 2], [0.2, 0.0]).0, 0.05, 1e-12);
    assert_close(long.eps_num(), 1e-14, 1e-28);
    assert!(long.is_over(110.0 - 0.9e-4) && !long.is_over(110.0 - 1.1e-4));
    let grid = Options { end: Some(100.0), ..uniform(4, drift(1.0)) }.controller(&SHAPE).unwrap();
    assert_close(grid.eps_num(), 1e-14, 1e-28);
}

#[test]
fn the_guard_follows_the_drifts_time_scale() {
    let guarded = Options { end: Some(2.0), ..drift(1.0) }.controller(&SHAPE).unwrap();
    let mut memory = Memory::default();
    let mut next = |moved, changed| {
        guarded.next(&mut memory, &Observation { moved, changed, ..Observation::default() }, 0)
    };
    assert_eq!(next(0.0, 0.0), Ok(2e-6));
    assert_close(next(4.0, 1e6).unwrap(), 0.05 * 2e-3, 1e-18);
    for (moved, changed) in [(0.0, 1.0), (1.0, f64::INFINITY), (f64::INFINITY, 1.0)] {
        assert_close(next(moved, changed).unwrap(), 1e-4, 1e-18);
    }
    // Euler's variance is within a tenth while the floor is a fifth of the time scale.
    assert!((0..1000).all(|_| next(1.0, 0.9e10) == Ok(2e-6)));
    assert_eq!((0..1000).take_while(|_| next(1.0, 1.1e10).is_ok()).count(), 256);
    assert_eq!(next(1.0, 1.1e10).unwrap_err().status, Status::TooStiff);
}

fn times_of(options: &Options) -> Vec<f64> {
    let times = std::cell::RefCell::new(Vec::new());
    let model = elementwise(|_, s| {
        times.borrow_mut().push(s);
        0.0
    });
    let end = Graphs::<f32>::vectors(1, 1, 0.0).run(options, model).unwrap()[0].s;
    [times.into_inner(), vec![end]].concat()
}

#[test]
fn grids_follow_their_formula() {
    for rho in [0.5, 1.0, 2.0, 3.5] {
        let times = times_of(&Options {
            control: Control::Grid { rho },
            start: 2.0,
            end: Some(5.0),
            ..uniform(10, drift(0.0))
        });
        assert_eq!((times.len(), times[10]), (11, 5.0));
        for (k, s) in times.into_iter().enumerate() {
            assert_close(s, 2.0 + 3.0 * (1.0 - (1.0 - k as f64 / 10.0).powf(rho)), 1e-13);
        }
    }
    let control = Control::Times(&[-1.0, 0.0, 0.25, 0.3, 7.0]);
    assert_eq!(times_of(&Options { control, ..drift(0.0) }), [0.0, 0.25, 0.3, 1.0]);
}

#[test]
fn a_thousandth_takes_a_thousand_steps_with_no_sliver() {
    let fixed =
        Dvs { dt_min: Some(1e-3), dt_max: Some(1e-3), eps_bound: Some(0.0), ..Dvs::default() };
    for options in
        [uniform(1000, drift(0.0)), Options { control: Control::Dvs(fixed), ..drift(0.0) }]
    {
        let times = times_of(&options);
        assert_eq!((times.len(), times[1000]), (1001, 1.0));
    }
    let control = Control::Times(&[0.999]);
    assert_eq!(times_of(&Options { control, ..drift(0.0) }).len(), 3);
}

#[test]
fn a_budget_is_a_ceiling_that_is_nearly_reached() {
    let process =
        dvs::Process::Score(dvs::Sde::Vp { beta_min: 0.1, beta_max: 20.0 }, dvs::Prediction::Clean);
    let methods = [
        (Solver::Euler, 0),
        (Solver::Euler, 1),
        (Solver::Heun, 0),
        (Solver::Heun, 1),
        (Solver::Merged, 0),
    ];
    for budget in [20, 21, 22, 23, 50, 99, 1000] {
        for (solver, corrector_steps) in methods {
            let options = Options {
                solver,
                corrector_steps,
                length: Some(Length::Evaluations(budget)),
                ..crate::common::both(process)
            };
            let mut graphs = Graphs::<f32>::vectors(4, 6, 0.0).with_prior(&options);
            for progress in graphs.run(&options, elementwise(|z, _| z.tanh())).unwrap() {
                assert!(
                    (budget * 9..=budget * 10).contains(&(progress.evaluations * 10)),
                    "{options:?} {progress:?}"
                );
                assert_eq!(progress.s, process.default_end());
            }
        }
        let raw = Options {
            solver: Solver::Heun,
            length: Some(Length::Evaluations(budget)),
            ..drift(1.0)
        };
        let progress = Graphs::<f32>::vectors(1, 6, 1.0).run(&raw, elementwise(|z, _| -z)).unwrap();
        assert_eq!(progress[0].evaluations, budget / 2 * 2);
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    type Change = fn(&mut Dvs, Option<f64>);
    let fields: [(&str, Change); 9] = [
        ("alpha", |dvs, value| dvs.alpha = value),
        ("beta", |dvs, value| dvs.beta = value),
        ("gamma", |dvs, value| dvs.gamma = value),
        ("kappa_ref", |dvs, value| dvs.kappa_ref = value),
        ("dt_base", |dvs, value| dvs.dt_base = value),
        ("dt_min", |dvs, value| dvs.dt_min = value),
        ("dt_max", |dvs, value| dvs.dt_max = value),
        ("eps_num", |dvs, value| dvs.eps_num = value),
        ("eps_bound", |dvs, value| dvs.eps_bound = value),
    ];
    let try_with = |dvs, length| {
        Options { control: Control::Dvs(dvs), length, ..drift(1.0) }.controller(&SHAPE)
    };
    for (name, change) in fields {
        for value in [-1.0, f64::NAN, f64::INFINITY, 1e-3] {
            let mut dvs = Dvs::default();
            change(&mut dvs, Some(value));
            let set_by_budget =
                name.starts_with("dt_") || ["kappa_ref", "eps_bound"].contains(&name);
            match value {
                1e-3 if set_by_budget => {
                    assert_names(try_with(dvs, Some(Length::Evaluations(50))), name)
                }
                1e-3 => assert!(try_with(dvs, Some(Length::Evaluations(50))).is_ok()),
                _ => assert_names(try_with(dvs, None), name),
            }
        }
    }
    assert_names(
        try_with(Dvs { dt_min: Some(0.2), dt_max: Some(0.1), ..Dvs::default() }, None),
        "dt_min",
    );
    assert_names(
        try_with(Dvs { dt_base: Some(0.2), dt_max: Some(0.1), ..Dvs::default() }, None),
        "dt_base",
    );
    assert_names(try_with(Dvs { eps_bound: Some(1.0), ..Dvs::default() }, None), "eps_bound");
    assert_names(try_with(Dvs { kappa_ref: Some(1e300), ..Dvs::default() }, None), "kappa_ref");
    assert_names(try_with(Dvs { active: [[0.5, 0.4]].into(), ..Dvs::default() }, None), "active");
    assert_names(Options { end: Some(-1.0), ..drift(1.0) }.controller(&SHAPE), "end");
    assert_names(
        Options { control: Control::Grid { rho: 1.0 }, ..drift(1.0) }.controller(&SHAPE),
        "steps",
    );
    assert_names(
        Options { control: Control::Grid { rho: 0.0 }, ..uniform(5, drift(1.0)) }
            .controller(&SHAPE),
        "rho",
    );
    for times in [&[0.5, 0.5][..], &[0.5, f64::INFINITY]] {
        assert_names(
            Options { control: Control::Times(times), ..drift(1.0) }.controller(&SHAPE),
            "times",
        );
    }
    assert_names(
        Options { control: Control::Times(&[]), ..uniform(5, drift(1.0)) }.controller(&SHAPE),
        "times",
    );
}

#[test]
fn a_budget_lengthens_calm_steps_and_never_shortens_one() {
    let settings =
        Dvs { alpha: Some(1.0), eps_num: Some(1.0), active: [[0.0, 0.8]].into(), ..Dvs::default() };
    let options =
        Options { control: Control::Dvs(settings), length: Some(Length::Steps(9)), ..drift(1.0) };
    let (budgeted, mut memory) = (options.controller(&SHAPE).unwrap(), Memory::default());
    // With Vbar + eps_num = 64, 4, 1024, 1 the geometric mean goes 64, 16, 64, 22.6.
    for (s, variation, stretch) in [
        (0.5, 9.0, 1.0),
        (0.5, 63.0, 1.0),
        (0.5, 3.0, 2.0),
        (0.5, 1023.0, 1.0),
        (0.5, 0.0, 3.0),
        (0.9, 0.0, 1.0),
    ] {
        let seen = Observation { s, variation: [variation, 0.0], ..Observation::default() };
        assert_close(
            budgeted.next(&mut memory, &seen, 5).unwrap() - s,
            (1.0 - s) * stretch / (stretch + 4.0),
            1e-12,
        );
    }
    assert_close(memory.scale, 512f64.sqrt(), 1e-12);
    assert_eq!(budgeted.eps_num(), 1.0);
    for (sde, rho) in [(crate::mixture::VP, 1.3), (crate::mixture::VE, 1.0)] {
        let process = dvs::Pair::both(dvs::Process::Score(sde, dvs::Prediction::Score));
        let first = Options { process, end: Some(1.0), ..options.clone() }
            .controller(&SHAPE)
            .unwrap()
            .next(&mut Memory::default(), &Observation::default(), 2);
        assert_close(first.unwrap(), 1.0 - 0.5f64.powf(rho), 1e-12);
    }
}

#[test]
fn a_preset_is_refused_with_a_grid() {
    let options = Options { preset: Preset::named(b"grum/qm9"), ..uniform(10, drift(1.0)) };
    assert_names(options.controller(&SHAPE), "preset");
}
