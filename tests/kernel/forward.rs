//! The prior, the corruption, the loss, the decoders and the lone pieces of a step.

use dvs::corrupt::{Corruption, corrupt};
use dvs::decode::{self, EdgeRule, NO_CLASS, NodeRule};
use dvs::loss::{Example, Weighting, score_matching};
use dvs::{
    Batch, Edges, Options, Pair, Prediction, Process, Schedule, Shape, Solver, Stream, lone,
};

use crate::common::{Graphs, assert_close, assert_names, both, drift, mean_and_variance};
use crate::mixture::{OU, VE, VP, marginal};

#[test]
fn the_prior_has_each_processs_scale() {
    let options =
        Options::new(Pair { x: Process::Score(VE, Prediction::Score), adj: Process::Bridge(OU) });
    let graphs = Graphs::<f32>::zeros(
        Shape { edges: Edges::Directed, ..Shape::undirected(2, 100, 100) },
        &[],
    )
    .with_prior(&options);
    assert_close(mean_and_variance(&graphs.x).1.sqrt(), 20.0, 0.3);
    assert_close(mean_and_variance(&graphs.adj).1.sqrt(), 1.0, 0.015);
    assert_eq!(
        [options.process.x, options.process.adj].map(|process| process.default_end()),
        [0.9999, 0.998]
    );
    let sigma = marginal(&options.process.x, 0.4).1;
    assert_close(options.process.x.g(0.4).unwrap(), sigma * (2.0 * 2000f64.ln()).sqrt(), 1e-12);
    assert_eq!(
        (Process::Drift(Schedule::constant(3.0)).g(0.4), Process::Drift(Schedule::Given).g(0.4)),
        (Some(3.0), None)
    );
    assert_eq!(Process::Drift(Schedule::Given).marginal(0.4), (1.0, 0.0));
}

/// Clean graphs, the same corrupted, and their noise.
fn corrupted(corruption: &Corruption) -> [Graphs<f64>; 3] {
    let clean = Graphs::zeros(Shape::undirected(2, 40, 30), &[40, 25]).with_prior(&drift(0.0));
    let (mut noisy, mut noise) = (clean.clone(), clean.clone());
    let (batch, state) = noisy.parts();
    corrupt(corruption, &batch, 4, state, noise.parts().1).unwrap();
    [clean, noisy, noise]
}

#[test]
fn corruption_is_mean_times_data_plus_std_times_noise() {
    let (process, betas) = (Process::Score(VP, Prediction::Noise), [0.1, 0.2, 0.5]);
    let discrete = [0.9f64, 0.9 * 0.8 * 0.5].map(|kept| (kept.sqrt(), (1.0 - kept).sqrt()));
    for (corruption, marginals) in [
        (
            Corruption::Continuous { process: Pair::both(process), t: &[0.1, 0.3] },
            [0.9, 0.7].map(|s| marginal(&process, s)),
        ),
        (Corruption::Discrete { betas: &betas, steps: &[0, 2] }, discrete),
    ] {
        let [clean, noisy, mut noise] = corrupted(&corruption);
        for (graph, (mean, std)) in marginals.into_iter().enumerate() {
            let expected = clean
                .graph(graph)
                .into_iter()
                .zip(noise.graph(graph))
                .map(|(z, w)| mean * z + std * w);
            noisy
                .graph(graph)
                .into_iter()
                .zip(expected)
                .for_each(|(found, expected)| assert_close(found, expected, 1e-12));
        }
        assert_close(mean_and_variance(&noise.x[..1200]).1, 1.0, 0.12);
        // A sampler takes only masked, symmetric graphs.
        noise.with_sampler(&drift(0.0), |_, _| Ok(())).unwrap();
    }
}

#[test]
fn the_loss_is_the_weighted_distance_from_the_true_score() {
    let (process, t) = (Process::Score(VE, Prediction::Score), [0.2, 0.6]);
    let [mut out, noisy, noise] =
        corrupted(&Corruption::Continuous { process: Pair::both(process), t: &t });
    let std = t.map(|t| marginal(&process, 1.0 - t).1);
    let likelihood = std.map(|std| 2.0 * std * std * 2000f64.ln());
    for (weighting, lambda) in [
        (Weighting::Variance, std.map(|std| std * std)),
        (Weighting::Likelihood, likelihood),
        (Weighting::Given(&[2.0, 5.0]), [2.0, 5.0]),
    ] {
        let each = |graph: usize| {
            out.graph(graph)
                .iter()
                .zip(noise.graph(graph))
                .map(|(score, w)| lambda[graph] * (score + w / std[graph]).powi(2) / 2.0)
                .sum::<f64>()
        };
        let expected = (each(0) + each(1)) / 2.0;
        let (batch, out) = out.parts();
        let example = Example { t: &t, noisy: noisy.view(), noise: noise.view(), out: out.view() };
        let found =
            score_matching(&Pair::both(process), Pair::both(weighting), &batch, &example).unwrap();
        assert_close((found.x + found.adj) / expected, 1.0, 1e-12);
    }
}

#[test]
fn edges_decode_at_their_cut_points() {
    let adj =
        [9.0, 0.5, 0.499, 9.0, 1.5, 2.5, -0.1, 9.0, 0.0, 2.499, 0.41, 9.0, 9.0, 9.0, 9.0, 9.0f32];
    let decoded = |rule, edges| {
        let (batch, mut levels) = (
            Batch::new(Shape { edges, ..Shape::undirected(1, 4, 0) }).with_node_counts(&[3]),
            [7; 16],
        );
        decode::edges(rule, &batch, &adj, &mut levels).map(|()| levels)
    };
    assert_eq!(
        decoded(EdgeRule::BOND_ORDERS, Edges::Directed),
        Ok([3, 1, 0, 0, 2, 3, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0])
    );
    assert_eq!(
        decoded(EdgeRule::Threshold(0.5), Edges::Undirected),
        Ok([0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0])
    );
    // sigmoid(0.405) = 0.6.
    assert_eq!(
        decoded(EdgeRule::Sigmoid(0.6), Edges::Directed),
        Ok([1, 1, 1, 0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0])
    );
    assert_eq!(decoded(EdgeRule::Sigmoid(0.5), Edges::Directed).unwrap()[6..9], [0, 0, 1]);
    assert_eq!(decoded(EdgeRule::Threshold(2.0), Edges::Directed).unwrap()[4..6], [0, 1]);
    for rule in [
        EdgeRule::Sigmoid(0.0),
        EdgeRule::Sigmoid(1.0),
        EdgeRule::Threshold(f64::NAN),
        EdgeRule::Levels(&[]),
        EdgeRule::Levels(&[2.0, 1.0]),
    ] {
        let sigmoid = matches!(rule, EdgeRule::Sigmoid(_));
        assert_names(
            decoded(rule, Edges::Directed),
            if sigmoid { "between 0 and 1" } else { "cuts" },
        );
    }
    assert_names(
        decode::edges(
            EdgeRule::Threshold(0.5),
            &Batch::new(Shape::undirected(1, 1, 0)),
            &[f32::NAN],
            &mut [0],
        ),
        "NaN",
    );
}

#[test]
fn nodes_decode_to_their_class_or_to_none() {
    let (batch, x) = (
        Batch::new(Shape::undirected(2, 2, 3)).with_node_counts(&[2, 1]),
        [0.5, 0.6, 0.9, 0.1, 0.4, 0.4, 0.7, 0.0, 0.0, 1.0, 1.0, 1.0],
    );
    for (rule, expected) in
        [(NodeRule::Argmax, [2, 1, 0, -1]), (NodeRule::FirstAboveHalf, [1, NO_CLASS, 0, -1])]
    {
        let mut classes = [7; 4];
        decode::nodes(rule, &batch, &x, &mut classes).unwrap();
        assert_eq!(classes, expected);
    }
}

#[test]
fn the_lone_pieces_make_a_heun_step_and_eq_13() {
    let (batch, mut x) = (Batch::new(Shape::vectors(1, 2)), [1.0, 2.0]);
    let (first, second, mut streams) = (
        Pair { x: &[3.0, -1.0][..], adj: &[] },
        Pair { x: &[5.0, 0.0][..], adj: &[] },
        [Stream::new(1, 0)],
    );
    let mut w = [0.0; 2];
    streams[0].clone().fill(&mut w);
    lone::step(&drift(0.6), &batch, (0.0, 0.25), Pair::vectors(&mut x), first, &mut streams)
        .unwrap();
    lone::heun_correct(&batch, 0.25, Pair::vectors(&mut x), [first, second]).unwrap();
    assert_close(x[0], 1.0 + 4.0 * 0.25 + 0.3 * w[0], 1e-14);
    assert_close(x[1], 2.0 - 0.5 * 0.25 + 0.3 * w[1], 1e-14);

    let (batch, mut scores) = (Batch::new(Shape::undirected(1, 2, 1)), [[0.0; 2]]);
    let (old, new) =
        (Pair { adj: &[0.0; 4][..], ..first }, Pair { adj: &[9.0, 3.0, 9.0, 9.0][..], ..second });
    lone::variation(&batch, [old, new], Pair { x: 2.0, adj: 3.0 }, 1.0, &mut scores).unwrap();
    assert_eq!(scores, [[5.0 / 5.0, 18.0 / 10.0]]);
}

#[test]
fn a_lone_step_that_fails_changes_nothing() {
    let (batch, mut x, mut streams) = (
        Batch::new(Shape::vectors(2, 1)),
        [1.0f32, 2.0],
        [0, 1].map(|index| Stream::new(0, index)),
    );
    let merged = Options { solver: Solver::Merged, ..both(Process::Score(VP, Prediction::Score)) };
    for (options, s, bad, cause) in [
        (drift(1.0), 0.0, f32::NAN, "graph 1: NaN"),
        (drift(1.0), 0.0, 3e38, "overflow"),
        (merged, 0.9, 0.0, "within"),
    ] {
        assert_names(
            lone::step(
                &options,
                &batch,
                (s, 0.5),
                Pair::vectors(&mut x),
                Pair { x: &[1.0, bad], adj: &[] },
                &mut streams,
            ),
            cause,
        );
        assert_eq!((x, streams[0]), ([1.0, 2.0], Stream::new(0, 0)));
    }
}
