//! A slow, obvious sampler, written from the papers' formulas on dense matrices. The kernel must
//! agree with it on any shape, process and method, when both get the same noise.

use dvs::{
    Answer, Bridge, Control, Dvs, Edges, Langevin, Options, Pair, Prediction, Process, Schedule,
    Sde, Shape, Solver, Stream,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::common::{Graphs, assert_close};
use crate::mixture::marginal;

/// One graph's X or A. `source[k]` is the entry whose output and noise entry k takes.
struct Part {
    process: Process,
    source: Vec<Option<usize>>,
    z: Vec<f64>,
    previous: Vec<f64>,
}

struct Graph {
    index: usize,
    parts: [Part; 2],
    calls: u64,
}

/// A part's drift, score and noise at one evaluation.
struct Evaluation {
    f: Vec<f64>,
    score: Vec<f64>,
    w: Vec<f64>,
    g2: f64,
    cap: f64,
}

/// It is neither symmetric nor zero on the padding.
fn output(z: f64, s: f64, entry: usize) -> f64 {
    0.3 * (z + 5.0 * s + entry as f64).sin()
}

fn noise(call: u64, side: usize, graph: usize, length: usize) -> Vec<f64> {
    let mut draws = vec![0.0; length];
    Stream::new(2 * call + side as u64, graph as u64).fill(&mut draws);
    draws
}

fn norm(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum::<f64>().sqrt()
}

/// beta(t), and its integral from 0.
fn beta(beta_min: f64, beta_max: f64, t: f64) -> (f64, f64) {
    (beta_min + t * (beta_max - beta_min), beta_min * t + (beta_max - beta_min) * t * t / 2.0)
}

impl Part {
    fn evaluate(&self, s: f64, raw_noise: &[f64], flow: bool) -> Evaluation {
        let masked = |f: &dyn Fn(usize) -> f64| {
            self.source.iter().map(|source| source.map_or(0.0, f)).collect::<Vec<_>>()
        };
        let (z, out) = (|k: usize| self.z[k], |k: usize| output(self.z[k], s, k));
        let w = masked(&|k| raw_noise[k]);
        match self.process {
            Process::Drift(schedule) => Evaluation {
                f: masked(&out),
                score: vec![],
                w,
                g2: schedule.at(s).unwrap().powi(2),
                cap: 0.0,
            },
            Process::Score(sde, prediction) => {
                let (mean, std) = marginal(&self.process, s);
                let (decay, g2) = match sde {
                    Sde::Ve { sigma_min, sigma_max } => {
                        (0.0, 2.0 * std * std * (sigma_max / sigma_min).ln())
                    }
                    Sde::Vp { beta_min, beta_max } | Sde::SubVp { beta_min, beta_max } => {
                        let (beta, integral) = beta(beta_min, beta_max, 1.0 - s);
                        (
                            beta / 2.0,
                            if matches!(sde, Sde::Vp { .. }) {
                                beta
                            } else {
                                beta * (1.0 - (-2.0 * integral).exp())
                            },
                        )
                    }
                };
                let score = |k| match prediction {
                    Prediction::Score => out(k),
                    Prediction::Noise => -out(k) / std,
                    Prediction::Clean => (mean * out(k) - z(k)) / (std * std),
                };
                let f = masked(&|k| g2 * score(k) * if flow { 0.5 } else { 1.0 } + decay * z(k));
                Evaluation { f, score: masked(&score), w, g2, cap: std * std }
            }
            Process::Bridge(Bridge { sigma_0, sigma_1, c }) => {
                let v = (1.0 - s) * sigma_0 * sigma_0 + s * sigma_1 * sigma_1;
                let r = (1.0 - s) * (v + sigma_1 * sigma_1) / 2.0;
                let a = (-c * r / 2.0).exp();
                let f = |k| match c {
                    0.0 => v * (out(k) - z(k)) / r,
                    _ => -c * v * z(k) / 2.0 + v * c * a * (out(k) - a * z(k)) / (1.0 - a * a),
                };
                Evaluation { f: masked(&f), score: masked(&|k| f(k) / v), w, g2: v, cap: r }
            }
        }
    }

    /// z = keep z + pull score + push f + sqrt(variance) w.
    fn update(&mut self, at: &Evaluation, [keep, pull, push, variance]: [f64; 4]) {
        for (k, z) in self.z.iter_mut().enumerate() {
            *z = keep * *z
                + pull * at.score.get(k).unwrap_or(&0.0)
                + push * at.f[k]
                + variance.sqrt() * at.w[k];
        }
    }

    fn predictor(
        &self,
        options: &Options,
        at: &Evaluation,
        (s, dt): (f64, f64),
        h: f64,
        denoise: bool,
    ) -> [f64; 4] {
        let (t, share) = (1.0 - s, if options.probability_flow { 0.5 } else { 1.0 });
        let noisy = f64::from(!options.probability_flow && !denoise);
        let heat = 2.0 * h * options.langevin.scale_eps.powi(2);
        let sigma2 = |t: f64| marginal(&self.process, 1.0 - t).1.powi(2);
        // A transition back from u over d: its growth, and its variance.
        let back = |u: f64, d: f64| match self.process {
            Process::Score(Sde::Vp { beta_min, beta_max }, _) => {
                let c = (beta(beta_min, beta_max, u).1 - beta(beta_min, beta_max, u - d).1) / 2.0;
                (c.exp(), 1.0 - (-2.0 * c).exp())
            }
            _ => (1.0, sigma2(u) - sigma2(u - d)),
        };
        match (options.solver, self.process) {
            (_, Process::Score(Sde::Ve { .. }, _)) if denoise => [1.0, at.cap, 0.0, 0.0],
            (Solver::ReverseDiffusion, Process::Score(Sde::Vp { .. } | Sde::Ve { .. }, _)) => {
                let (growth, b) = back(t, dt);
                [2.0 - 1.0 / growth, share * b, 0.0, noisy * b]
            }
            (Solver::S4, _) => {
                let ((a, first), (b, second)) = (back(t, dt / 2.0), back(t - dt / 2.0, dt / 2.0));
                let (h, heat) = if denoise { (0.0, 0.0) } else { (h, heat) };
                let carried = a * a * heat + noisy * first;
                [a * b, b * (a * h + share * at.g2 * dt), 0.0, b * b * carried + noisy * second]
            }
            (Solver::Merged, _) if !denoise => [1.0, h, dt, noisy * at.g2 * dt + heat],
            _ => [1.0, 0.0, dt, noisy * at.g2 * dt],
        }
    }
}

/// Runs graphs that share a clock, with alpha 0.2, beta 0.5, gamma 0.3 and kappa_ref 2.
fn run(group: &mut [Graph], options: &Options) {
    let evaluate = |group: &mut [Graph], s: f64| -> Vec<[Evaluation; 2]> {
        let each = group.iter_mut().map(|graph| {
            graph.calls += 1;
            [0, 1].map(|m| {
                graph.parts[m].evaluate(
                    s,
                    &noise(graph.calls, m, graph.index, graph.parts[m].z.len()),
                    options.probability_flow,
                )
            })
        });
        each.collect()
    };
    let langevin = |all: &[[Evaluation; 2]], m: usize| {
        let (w, score) = all
            .iter()
            .fold((0.0, 0.0), |(w, score), at| (w + norm(&at[m].w), score + norm(&at[m].score)));
        if score == 0.0 {
            0.0
        } else {
            (2.0 * (options.langevin.snr * w / score).powi(2)).min(all[0][m].cap)
        }
    };
    let generative = !matches!(options.process.x, Process::Drift(_));
    let (end, mut s, mut smoothed) = (options.end.unwrap(), 0.0, [0.0; 2]);
    while s < end - 1e-6 {
        for _ in 0..options.corrector_steps {
            let all = evaluate(group, s);
            for (graph, at, m) in
                (0..group.len()).flat_map(|b| [(b, &all[b][0], 0), (b, &all[b][1], 1)])
            {
                let h = langevin(&all, m);
                group[graph].parts[m]
                    .update(at, [1.0, h, 0.0, 2.0 * h * options.langevin.scale_eps.powi(2)]);
            }
        }
        let (all, mut dt) = (evaluate(group, s), 0.1);
        if s > 0.0 {
            let steps = [0, 1].map(|m| {
                let change = |(graph, at): (&Graph, &[Evaluation; 2])| {
                    at[m]
                        .f
                        .iter()
                        .zip(&graph.parts[m].previous)
                        .map(|(f, old)| (f - old).powi(2))
                        .sum::<f64>()
                };
                let variation = group.iter().zip(&all).map(change).sum::<f64>()
                    / group.len() as f64
                    / (all[0][m].g2 + 1e-12);
                smoothed[m] = 0.2 * variation + 0.8 * smoothed[m];
                (0.1 * (2.0 / (smoothed[m] + 1e-12)).sqrt()).clamp(0.05, 0.3)
            });
            (dt, smoothed) = (steps[0].min(steps[1]), [0.3 * (smoothed[0] + smoothed[1]); 2]);
        }
        dt = dt.min(end - s);
        let last = s + dt >= end - 1e-6;
        let heun = matches!(options.solver, Solver::Heun | Solver::HeunQuietTrial)
            && !(generative && (last || dt > 2.0 * (1.0 - s - dt)));
        let mut pending = Vec::new();
        for (graph, at) in group.iter_mut().zip(&all) {
            for (m, part) in graph.parts.iter_mut().enumerate() {
                let mut numbers = part.predictor(
                    options,
                    &at[m],
                    (s, dt),
                    langevin(&all, m),
                    last && options.denoise.unwrap(),
                );
                let owed = if heun && options.solver == Solver::HeunQuietTrial {
                    std::mem::take(&mut numbers[3])
                } else {
                    0.0
                };
                part.update(&at[m], numbers);
                part.previous.clone_from(&at[m].f);
                pending.push(owed);
            }
        }
        s += dt;
        if heun {
            let second = evaluate(group, s);
            for ((part, at), owed) in group
                .iter_mut()
                .flat_map(|graph| &mut graph.parts)
                .zip(second.iter().flatten())
                .zip(pending)
            {
                part.update(at, [1.0, 0.0, dt / 2.0, owed]);
                part.z.iter_mut().zip(&part.previous).for_each(|(z, first)| *z -= first * dt / 2.0);
            }
        }
    }
}

fn reference(start: &Graphs<f64>, options: &Options) -> Vec<Graph> {
    let (Shape { nodes, features, edges, .. }, count) = (start.shape, start.shape.graphs);
    let graph = |index: usize| {
        let n = start.node_counts[index] as usize;
        let part = |process, all: &[f64], source: &dyn Fn(usize) -> Option<usize>| {
            let z = all[index * all.len() / count..][..all.len() / count].to_vec();
            Part { process, source: (0..z.len()).map(source).collect(), z, previous: vec![] }
        };
        let edge = |k: usize| match (k / nodes, k % nodes) {
            (i, j) if i >= n || j >= n => None,
            _ if edges == Edges::Directed => Some(k),
            (i, j) => (i != j).then_some(i.min(j) * nodes + i.max(j)),
        };
        let x = part(options.process.x, &start.x, &|k| (k < n * features).then_some(k));
        Graph { index, parts: [x, part(options.process.adj, &start.adj, &edge)], calls: 0 }
    };
    let mut graphs: Vec<_> = (0..count).map(graph).collect();
    graphs
        .chunks_mut(if options.pooled.unwrap() { count } else { 1 })
        .for_each(|group| run(group, options));
    graphs
}

fn kernel(graphs: &mut Graphs<f64>, options: &Options) -> dvs::Result<Vec<dvs::Progress>> {
    let count = graphs.shape.graphs;
    graphs.with_sampler(options, |sampler, arrays| {
        for call in 1.. {
            let Some(request) = sampler.request(arrays.state.view()) else { break };
            let [x, adj] = [(0, request.state.x), (1, request.state.adj)].map(|(side, z)| {
                let each = z.len() / count;
                let out: Vec<_> = z
                    .iter()
                    .enumerate()
                    .map(|(k, &z)| output(z, request.s[k / each], k % each))
                    .collect();
                (
                    out,
                    (0..count).flat_map(|graph| noise(call, side, graph, each)).collect::<Vec<_>>(),
                )
            });
            let noise = Pair { x: &x.1[..], adj: &adj.1[..] };
            sampler
                .advance(arrays, &Answer { noise, ..Answer::new(Pair { x: &x.0, adj: &adj.0 }) })?;
        }
        sampler.outcome().map(|()| sampler.progress().to_vec())
    })
}

fn processes() -> impl Strategy<Value = Pair<Process>> {
    let sdes = [
        Sde::Vp { beta_min: 0.3, beta_max: 2.5 },
        Sde::SubVp { beta_min: 0.3, beta_max: 2.5 },
        Sde::Ve { sigma_min: 0.2, sigma_max: 1.5 },
    ];
    let scores = sdes.into_iter().flat_map(|sde| {
        [Prediction::Score, Prediction::Noise, Prediction::Clean]
            .map(|kind| Process::Score(sde, kind))
    });
    let bridges = [0.0, 1.3].map(|c| Process::Bridge(Bridge { sigma_0: 0.7, sigma_1: 0.4, c }));
    let generative = select(scores.chain(bridges).collect::<Vec<_>>());
    let raw = select(vec![
        Process::Drift(Schedule::constant(0.4)),
        Process::Drift(Schedule::Linear { sigma_min: 0.1, sigma_max: 0.9 }),
    ]);
    prop_oneof![4 => [generative.clone(), generative], 1 => [raw.clone(), raw]]
        .prop_map(|[x, adj]| Pair { x, adj })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, max_global_rejects: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_kernel_agrees_with_the_reference(
        process in processes(),
        solver in select(&Solver::ALL[..6]),
        corrector_steps in select(vec![0, 0, 1, 2]),
        [pooled, denoise, probability_flow] in [0.5, 0.5, 0.25].map(prop::bool::weighted),
        edges in select(vec![Edges::Undirected, Edges::Undirected, Edges::Directed, Edges::Absent]),
        node_counts in prop::collection::vec(prop_oneof![4 => 0..10u32, 1 => 15..36u32], 1..4),
        (padding, features) in (0..3usize, 0..10usize),
        instruction_set in select(dvs::InstructionSet::available().collect::<Vec<_>>()),
    ) {
        let nodes = *node_counts.iter().max().unwrap() as usize + padding;
        let shape = Shape { graphs: node_counts.len(), nodes, features, edges };
        let settings = Dvs { gamma: Some(0.3), kappa_ref: Some(2.0), dt_base: Some(0.1), dt_min: Some(0.05), dt_max: Some(0.3), eps_num: Some(1e-12), ..Dvs::default() };
        let options = Options {
            solver, corrector_steps, probability_flow, instruction_set,
            control: Control::Dvs(settings),
            langevin: Langevin { snr: 0.3, scale_eps: 0.8 },
            pooled: Some(pooled), denoise: Some(denoise), end: Some(0.985), given_noise: true,
            ..Options::new(process)
        };
        // An absent part's process is not checked, and the reference needs a sound one.
        prop_assume!(features > 0 || edges != Edges::Absent);
        prop_assume!(kernel(&mut Graphs::zeros(Shape::undirected(1, 1, 1), &[]), &options).is_ok());
        let mut graphs = Graphs::zeros(shape, &node_counts).with_prior(&options);
        let expected = reference(&graphs, &options);
        let progress = kernel(&mut graphs, &options).unwrap();
        for (side, found) in [&graphs.x, &graphs.adj].into_iter().enumerate() {
            for (&found, &expected) in found.iter().zip(expected.iter().flat_map(|graph| &graph.parts[side].z)) {
                assert_close(found, expected, 1e-8 * (1.0 + expected.abs()));
            }
        }
        prop_assert!(progress.iter().zip(&expected).all(|(own, graph)| u64::from(own.evaluations) == graph.calls));
    }
}
