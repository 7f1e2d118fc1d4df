//! A sample is a function of the model, the options, the seed and its index.

use dvs::gdss::{Method, Model};
use dvs::{
    Arrays, Edges, InstructionSet, Length, Options, Prediction, Process, Real, Shape, Solver,
};

use crate::common::{Graphs, both, drift, elementwise};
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
