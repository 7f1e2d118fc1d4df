//! Every generative method, on a problem whose answer is known.

use dvs::{Control, Dvs, Langevin, Length, Options, Prediction, Process, Solver};

use crate::common::{Graphs, assert_names, both, drift, elementwise, uniform};
use crate::mixture::{BROWNIAN, OU, SUB_VP, VE, VP, distance, exact, exact_draws};

const PROCESSES: [Process; 4] = [
    Process::Score(VP, Prediction::Noise),
    Process::Score(VE, Prediction::Score),
    Process::Bridge(BROWNIAN),
    Process::Bridge(OU),
];

/// Every method that is defined for the process.
fn methods(process: Process) -> impl Iterator<Item = Options<'static>> {
    let base = Options { langevin: Langevin { snr: 0.01, scale_eps: 1.0 }, ..both(process) };
    let plain = Solver::ALL.map(|solver| Options { solver, ..base.clone() });
    let flows = plain.clone().map(|options| Options { probability_flow: true, ..options });
    let corrected = [Options { corrector_steps: 1, ..base }];
    let all = plain.into_iter().chain(flows).chain(corrected);
    all.filter(move |options| match (process, options.solver) {
        (Process::Bridge(_), Solver::ReverseDiffusion | Solver::S4 | Solver::Averaged) => false,
        (Process::Bridge(_), _) => !options.probability_flow,
        (Process::Score(sde, _), solver) => sde != SUB_VP || solver != Solver::S4,
        _ => true,
    })
}

fn error(options: &Options, graphs: usize, length: usize) -> f64 {
    let mut graphs = Graphs::vectors(graphs, length, 0.0).with_prior(options);
    graphs.run(options, exact(options.process.x)).unwrap();
    distance(&graphs.x)
}

#[test]
fn every_method_converges_to_the_true_distribution() {
    for process in PROCESSES.into_iter().chain([Process::Score(SUB_VP, Prediction::Clean)]) {
        for options in methods(process) {
            // A prior of N(0, sigma_max^2) is 0.3 off, which only noise makes a run forget.
            let floor =
                if options.probability_flow && process == PROCESSES[1] { 0.02 } else { 0.0 };
            let [coarse, fine] =
                [4, 600].map(|steps| error(&uniform(steps, options.clone()), 10, 1000));
            assert!(fine < 0.035 + floor && fine < coarse, "{coarse} then {fine} for {options:?}");
        }
    }
}

#[test]
fn every_method_is_bounded_on_very_few_steps_and_nodes() {
    let gentle = [
        dvs::Sde::Vp { beta_min: 0.1, beta_max: 1.0 },
        dvs::Sde::Ve { sigma_min: 0.1, sigma_max: 1.0 },
    ];
    let scores = gentle.map(|sde| Process::Score(sde, Prediction::Clean));
    for process in scores.into_iter().chain(PROCESSES.into_iter().skip(2)) {
        for (options, steps) in
            methods(process).flat_map(|options| (1..=40).map(move |steps| (options.clone(), steps)))
        {
            for control in [Control::Grid { rho: 1.0 }, Control::Dvs(Dvs::default())] {
                let langevin = Langevin { snr: 0.2, scale_eps: 0.7 };
                let options = Options { control, langevin, ..uniform(steps, options.clone()) };
                let mut graphs =
                    Graphs::<f32>::zeros(dvs::Shape::undirected(4, 3, 2), &[2, 3, 2, 3])
                        .with_prior(&options);
                // The data lie between 0 and 1.
                graphs
                    .run(&options, elementwise(|z, _| 0.5 + (4.0 * z - 2.0).tanh() / 2.0))
                    .unwrap();
                let within = graphs.x.iter().chain(&graphs.adj).all(|z| (-3.0..4.0).contains(z));
                assert!(within || steps < 5, "{options:?}");
            }
        }
    }
}

#[test]
#[ignore = "takes a minute; `make test-slow` runs it"]
fn budgeted_dvs_is_near_the_better_grid() {
    const SAMPLES: usize = 2_000_000;
    let floor = distance(&exact_draws(SAMPLES));
    for process in PROCESSES {
        for budget in [25, 50, 100] {
            let [uniform, quadratic, dvs] = [
                Control::Grid { rho: 1.0 },
                Control::Grid { rho: 2.0 },
                Control::Dvs(Dvs::default()),
            ]
            .map(|control| {
                let options =
                    Options { control, length: Some(Length::Evaluations(budget)), ..both(process) };
                error(&options, SAMPLES / 100, 100)
            });
            println!(
                "{process:?}, {budget}: {uniform:.4} {quadratic:.4} {dvs:.4}, exact draws {floor:.4}"
            );
            assert!(dvs < 1.25 * uniform.min(quadratic));
            assert!(3.0 * floor < dvs.min(uniform).min(quadratic));
        }
    }
}

#[test]
fn methods_that_make_no_sense_are_refused() {
    let refused = |options: Options, field| {
        assert_names(
            Graphs::<f32>::vectors(1, 1, 0.0).run(&options, elementwise(|_, _| 0.0)),
            field,
        )
    };
    let bridge = || both(Process::Bridge(OU));
    for solver in [Solver::ReverseDiffusion, Solver::S4, Solver::Merged, Solver::Averaged] {
        refused(Options { solver, ..drift(1.0) }, "solver");
    }
    refused(Options { solver: Solver::ReverseDiffusion, ..bridge() }, "solver");
    refused(
        Options { solver: Solver::S4, ..both(Process::Score(SUB_VP, Prediction::Score)) },
        "solver",
    );
    refused(Options { corrector_steps: 1, ..drift(1.0) }, "corrector");
    refused(Options { probability_flow: true, ..bridge() }, "probability_flow");
    refused(Options { end: Some(1.5), ..bridge() }, "end");
    refused(Options { start: -0.1, ..bridge() }, "start");
    refused(Options { max_steps: 0, ..bridge() }, "max_steps");
    refused(
        Options { corrector_steps: 2, length: Some(Length::Evaluations(2)), ..bridge() },
        "evaluations",
    );
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        refused(Options { langevin: Langevin { snr: bad, scale_eps: 1.0 }, ..bridge() }, "snr");
        refused(
            Options { langevin: Langevin { snr: 0.1, scale_eps: bad }, ..bridge() },
            "scale_eps",
        );
        for (low, high) in [(bad, 1.0), (0.1, bad)] {
            refused(
                both(Process::Bridge(dvs::Bridge { sigma_0: low, sigma_1: high, c: 0.0 })),
                "sigma",
            );
            refused(
                both(Process::Score(
                    dvs::Sde::Vp { beta_min: low, beta_max: high },
                    Prediction::Score,
                )),
                "beta",
            );
            refused(
                both(Process::Score(
                    dvs::Sde::Ve { sigma_min: low, sigma_max: high },
                    Prediction::Score,
                )),
                "sigma",
            );
            refused(
                Options::drift(dvs::Schedule::Linear { sigma_min: low, sigma_max: high }),
                "sigma",
            );
        }
        refused(both(Process::Bridge(dvs::Bridge { c: bad, ..OU })), "c:");
        refused(
            Options::drift(dvs::Schedule::Polynomial {
                sigma_min: 0.0,
                sigma_max: 1.0,
                exponent: bad,
            }),
            "exponent",
        );
    }
    refused(
        both(Process::Score(dvs::Sde::Vp { beta_min: 2.0, beta_max: 1.0 }, Prediction::Score)),
        "beta",
    );
    refused(
        both(Process::Score(dvs::Sde::Vp { beta_min: 0.0, beta_max: 0.0 }, Prediction::Score)),
        "beta",
    );
    refused(
        both(Process::Score(dvs::Sde::Ve { sigma_min: 1.0, sigma_max: 1.0 }, Prediction::Score)),
        "sigma",
    );
}

#[test]
fn the_averaged_solver_follows_its_formula() {
    let (process, langevin) =
        (Process::Score(VE, Prediction::Score), Langevin { snr: 0.2, scale_eps: 0.8 });
    // The part of the way to the guess: 0.08 for each 0.001 of the clock, a little more for a long
    // step, and no more than the predictor leaves of 0.56.
    let parts = [(0.002, 0.16 * 1.12), (0.01, 0.56 - 0.04 * 2000f64.ln()), (0.05, 0.0)];
    for (s, (dt, part)) in [0.5, 0.9].into_iter().flat_map(|s| parts.map(|part| (s, part))) {
        let (std, left) = (crate::mixture::marginal(&process, s).1, (1.0 - s) * (1.0 - s));
        let options = Options {
            solver: Solver::Averaged,
            langevin,
            start: s,
            end: Some(s + dt),
            ..uniform(1, both(process))
        };
        let [plain, pulled] = [1e-9, 1.0].map(|score| {
            let mut graphs = Graphs::<f64>::vectors(1, 100_000, 0.0);
            graphs.run(&options, elementwise(|_, _| score)).unwrap();
            crate::common::mean_and_variance(&graphs.x)
        });
        let (h, predictor) = (part * std * std, process.g(s).unwrap().powi(2) * dt);
        crate::common::assert_close(pulled.0 - plain.0, h + predictor, 1e-6);
        let variance = predictor + 2.0 * h * 0.64 * 1.04 * left / (left + 9.0 * dt * dt);
        crate::common::assert_close(plain.1 / variance, 0.25, 0.004);
    }
}

#[test]
fn the_averaged_solver_keeps_its_variance_on_uneven_steps() {
    let times: Vec<_> =
        (1..200).flat_map(|k| [0.0, 1e-5].map(|late| f64::from(k) / 200.0 + late)).collect();
    let options = Options {
        solver: Solver::Averaged,
        control: Control::Times(&times),
        ..both(Process::Score(VP, Prediction::Score))
    };
    let mut graphs = Graphs::<f64>::vectors(1, 20_000, 0.0).with_prior(&options);
    graphs.run(&options, elementwise(|z, _| -z)).unwrap();
    crate::common::assert_close(crate::common::mean_and_variance(&graphs.x).1, 1.0, 0.1);
}

#[test]
fn a_zero_score_gets_no_langevin_step() {
    let options = |solver| Options {
        solver,
        end: Some(0.5),
        ..uniform(3, both(Process::Score(VE, Prediction::Score)))
    };
    let [merged, euler] = [Solver::Merged, Solver::Euler].map(|solver| {
        let mut graphs = Graphs::<f64>::vectors(1, 4, 1.0);
        graphs.run(&options(solver), elementwise(|_, _| 0.0)).map(|_| graphs.x).unwrap()
    });
    assert_eq!(merged, euler);
}

#[test]
fn heun_takes_its_second_stage_up_to_twice_the_time_that_is_left() {
    for (second, evaluations) in [(0.75, 5), (0.76, 4)] {
        let times = [0.25, second];
        let options = Options {
            solver: Solver::Heun,
            control: Control::Times(&times),
            ..both(Process::Bridge(OU))
        };
        let progress = Graphs::<f64>::vectors(1, 1, 0.0).run(&options, elementwise(|_, _| 1.0));
        assert_eq!(progress.unwrap()[0].evaluations, evaluations);
    }
}
