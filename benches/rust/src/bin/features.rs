//! Times each feature from Rust, on the shape in the arguments. Each line is a name and
//! nanoseconds.

use std::hint::black_box;

use dvs::corrupt::{Corruption, corrupt};
use dvs::decode::{self, EdgeRule, NodeRule};
use dvs::loss::{Example, score_matching};
use dvs::{
    Arrays, Batch, Bridge, Control, Edges, Length, Options, Pair, Prediction, Process, Request,
    Response, Sampler, Schedule, Sde, Shape, Solver, gdss,
};
use dvs_bench::time;

fn parts<'a>(buffer: &'a mut [f32], shape: &Shape) -> Pair<&'a mut [f32]> {
    let (x, adj) = buffer.split_at_mut(shape.lengths().unwrap().x);
    Pair { x, adj }
}

fn main() {
    let sizes: Vec<usize> = std::env::args().skip(1).map(|size| size.parse().unwrap()).collect();
    let shape = Shape::undirected(sizes[0], sizes[1], sizes[2]);
    let (batch, Pair { x, adj }) = (Batch::new(shape), shape.lengths().unwrap());
    let calls = 1 + 100_000 / (x + adj);

    let solve = |name, options: Options, edges, held: &[f32]| {
        let (control, length) = (Control::Grid { rho: 1.0 }, Some(Length::Evaluations(20)));
        let (options, shape) = (Options { control, length, ..options }, Shape { edges, ..shape });
        let mut workspace = vec![0; Sampler::<f32>::workspace_size(&options, &shape).unwrap()];
        let mut z = vec![0.0; x + adj];
        let held = Pair { x: held, adj: &[][..] };
        let mut arrays = Arrays { held, ..Arrays::new(parts(&mut z, &shape)) };
        // The model's own time is left out: this one leaves its output as it is.
        let mut no_model = |_: &Request<f32>, _: &mut Response<f32>| Ok(());
        time(name, calls, 1, || {
            let sampler = Sampler::new(&options, Batch::new(shape), &mut arrays, &mut workspace);
            sampler.unwrap().run(&mut arrays, &mut no_model).unwrap();
        });
    };
    let raw = || Options::drift(Schedule::constant(0.5));
    let process =
        Pair::both(Process::Score(Sde::Vp { beta_min: 0.1, beta_max: 20.0 }, Prediction::Clean));
    let bridge = Pair::both(Process::Bridge(Bridge { sigma_0: 1.0, sigma_1: 0.2, c: 1.0 }));
    let held: Vec<_> = (0..x).map(|k| [1.0, f32::NAN][k % 2]).collect();
    solve("Euler", raw(), Edges::Undirected, &[]);
    solve("Heun", Options { solver: Solver::Heun, ..raw() }, Edges::Undirected, &[]);
    solve(
        "corrector",
        Options { corrector_steps: 1, ..Options::new(process) },
        Edges::Undirected,
        &[],
    );
    solve("bridge", Options::new(bridge), Edges::Undirected, &[]);
    solve("inpainting", Options::new(process), Edges::Undirected, &held);
    solve("directed", raw(), Edges::Directed, &[]);

    let (mut z, mut noise, t) = (vec![0.0; x + adj], vec![0.0; x + adj], &vec![0.5; shape.graphs]);
    let (mut z, mut noise) = (parts(&mut z, &shape), parts(&mut noise, &shape));
    let corruption = Corruption::Continuous { process, t };
    time("corruption", calls, 1, || {
        corrupt(&corruption, &batch, 0, z.reborrow(), noise.reborrow()).unwrap()
    });
    let example = Example { t, noisy: z.view(), noise: noise.view(), out: z.view() };
    time("loss", calls, 1, || {
        black_box(score_matching(&process, Pair::default(), &batch, &example).unwrap());
    });
    let (mut levels, mut classes) = (vec![0; adj], vec![0; x / shape.features]);
    time("edges", calls, 1, || {
        decode::edges(EdgeRule::BOND_ORDERS, &batch, z.adj, black_box(&mut levels)).unwrap()
    });
    time("nodes", calls, 1, || {
        decode::nodes(NodeRule::Argmax, &batch, z.x, black_box(&mut classes)).unwrap()
    });
    time("loading", calls, 1, || {
        black_box(gdss::Model::open(black_box(gdss::QM9)).unwrap());
    });
}
