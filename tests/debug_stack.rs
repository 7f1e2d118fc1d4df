//! An unoptimised build keeps every temporary of an inlined loop on the stack. `make test` also
//! runs this with `--profile dev`.

use dvs::gdss::{Method, Model, QM9};
use dvs::{Arrays, Batch, Length, Options, Pair, Solver};

#[test]
fn runs_fit_half_of_a_threads_default_stack() {
    let sample = |solver| {
        let model = Model::open(QM9).unwrap();
        let options =
            Options { solver, length: Some(Length::Steps(2)), ..model.options(Method::Fast) };
        let (batch, mut x, mut adj) = (Batch::new(model.shape(1)), [0.0f32; 36], [0.0; 81]);
        let mut workspace = vec![0; model.workspace_size::<f32>(&options, &batch.shape).unwrap()];
        let mut arrays = Arrays::new(Pair { x: &mut x[..], adj: &mut adj });
        model.sample(&options, batch, &mut arrays, &mut [], &mut workspace).unwrap();
        assert_ne!(adj[1], 0.0);
    };
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    thread.spawn(move || [Solver::Heun, Solver::Averaged].map(sample)).unwrap().join().unwrap();
}
