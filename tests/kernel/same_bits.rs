//! A sample is a function of the model, the options, the seed and its index.

use dvs::gdss::{Method, Model};
use dvs::{
    Arrays, Control, Dvs, Edges, InstructionSet, Length, Options, Pair, Prediction, Process, Real,
    Request, Response, Schedule, Shape, Solver,
};

use crate::common::{Graphs, both, drift, elementwise, uniform};
use crate::mixture::VP;

/// Runs sample 5, of `nodes` nodes, in many kinds of company.
fn check<T: Real>(shape: Shape, options: &Options, run: impl Fn(&mut Graphs<T>, &Options)) {
    let (nodes, all) = (shape.nodes as u32, (0..37).collect::<Vec<u64>>());
    let sample = |indices: &[u64], padding: usize, instruction_set| {
        let node_counts: Vec<_> =
            indices.iter().map(|&index| nodes - (index as u32 + 1) % 3).collect();
        let shape = Shape { graphs: indices.len(), nodes: shape.nodes + padding, ..shape };
        let mut graphs = Graphs { indices: indices.to_vec(), ..Graphs::zeros(shape, &node_counts) }
            .with_prior(options);
        run(&mut graphs, &Options { instruction_set, ..options.clone() });
        graphs
            .graph(indices.iter().position(|&index| index == 5).unwrap())
            .into_iter()
            .map(f64::to_bits)
            .collect::<Vec<_>>()
    };
    let (best, alone) = (InstructionSet::Best, sample(&[5], 0, InstructionSet::Best));
    assert_eq!(sample(&all, 0, best), alone, "in a batch, {options:?}");
    assert_eq!(sample(&[8, 30, 2, 5, 0], 3, best), alone, "shuffled and padded, {options:?}");
    for set in InstructionSet::available() {
        assert_eq!(sample(&[2, 5], 0, set), alone, "on {set:?}, {options:?}");
    }
    assert_ne!(sample(&[5], 0, best)[0], 0);
}

fn check_callback<T: Real>() {
    let score = Options {
        length: Some(Length::Evaluations(12)),
        ..both(Process::Score(VP, Prediction::Clean))
    };
    let methods = Solver::ALL.map(|solver| Options { solver, corrector_steps: 1, ..score.clone() });
    for options in methods.into_iter().chain([Options { end: Some(0.1), ..drift(0.5) }]) {
        for shape in [
            Shape::undirected(1, 26, 3),
            Shape::undirected(1, 17, 7),
            Shape { edges: Edges::Directed, ..Shape::undirected(1, 5, 1) },
        ] {
            check::<T>(shape, &options, |graphs, options| {
                drop(graphs.run(options, elementwise(|z, s| s - z / (1.0 + z * z))).unwrap())
            });
        }
    }
}

#[test]
fn a_callback_run_in_f32() {
    check_callback::<f32>();
}

#[test]
fn a_callback_run_in_f64() {
    check_callback::<f64>();
}

/// Small graphs have loops of their own on wide vectors. Here some finish early and one fails.
fn check_small_graphs<T: Real>() {
    let (noisy, quiet) =
        (Process::Drift(Schedule::constant(0.5)), Process::Drift(Schedule::constant(0.0)));
    let short = Options { end: Some(0.01), ..drift(0.5) };
    let methods = [
        Options {
            control: Control::Dvs(Dvs { dt_base: Some(2e-3), ..Dvs::default() }),
            ..short.clone()
        },
        Options { solver: Solver::Heun, ..uniform(3, short.clone()) },
        Options { solver: Solver::HeunQuietTrial, ..uniform(3, short.clone()) },
        Options { process: Pair { x: quiet, adj: noisy }, ..uniform(3, short.clone()) },
        Options { process: Pair::both(quiet), ..short },
        uniform(4, both(Process::Score(VP, Prediction::Clean))),
    ];
    let shapes = [(1, 40), (5, 0), (9, 4), (10, 3), (17, 7), (19, 4), (20, 4)]
        .map(|(nodes, features)| Shape::undirected(21, nodes, features));
    let others = [Shape::vectors(21, 33), Shape { edges: Edges::Directed, ..shapes[2] }];
    for (shape, options) in
        shapes.iter().chain(&others).flat_map(|shape| methods.iter().map(move |own| (shape, own)))
    {
        let node_counts: Vec<_> = (0..21).rev().map(|k| k % (shape.nodes as u32 + 1)).collect();
        let run = |instruction_set| {
            let mut graphs = Graphs::<T>::zeros(*shape, &node_counts).with_prior(options);
            let mut inner = elementwise(|z, s| 9.0 * (s - z));
            let mut model = |request: &Request<T>, response: &mut Response<T>| {
                dvs::Model::evaluate(&mut inner, request, response)?;
                if request.s[1] > 0.0 {
                    let each = response.out.x.len() / 21;
                    response.out.x[each..2 * each].fill(T::from_f64(f64::NAN));
                }
                Ok(())
            };
            graphs
                .with_sampler(&Options { instruction_set, ..options.clone() }, |sampler, arrays| {
                    let outcome = sampler.run(arrays, &mut model);
                    assert!(sampler.progress()[2].steps > 1);
                    sampler.check_edit(arrays.state.view())?;
                    let mut saved = vec![0; sampler.save_size()];
                    sampler.save(arrays.state.view(), &mut saved).map(|()| (outcome, saved))
                })
                .unwrap()
        };
        let expected = run(InstructionSet::Portable);
        assert_eq!(expected.0.is_err(), shape.features > 0 && node_counts[1] > 0);
        for set in InstructionSet::available() {
            assert!(run(set) == expected, "on {set:?}, {shape:?}, {options:?}");
        }
    }
}

#[test]
fn small_graphs_on_every_instruction_set() {
    check_small_graphs::<f32>();
    check_small_graphs::<f64>();
}

#[test]
fn a_model_run_by_every_method() {
    let model = Model::open(dvs::gdss::QM9).unwrap();
    for (method, nodes) in Method::ALL.into_iter().zip([9, 8, 6, 3]) {
        let options = Options { length: Some(Length::Evaluations(8)), ..model.options(method) };
        check::<f32>(Shape { nodes, ..model.shape(1) }, &options, |graphs, options| {
            let mut workspace =
                vec![0; model.workspace_size::<f32>(options, &graphs.shape).unwrap()];
            let (batch, state) = graphs.parts();
            model.sample(options, batch, &mut Arrays::new(state), &mut [], &mut workspace).unwrap();
        });
    }
}
