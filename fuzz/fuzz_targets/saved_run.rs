//! A saved run with a sound checksum and any contents is refused, or runs on to a finite end.

#![no_main]

use dvs::{
    Arrays, Batch, Control, Length, Options, Pair, Request, Response, Sampler, Schedule, Shape,
    Solver, Status,
};

#[path = "../../tests/kernel/seal.rs"]
mod seal;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The run that tests/fixtures/run-1.bin is from.
    let options = Options {
        solver: Solver::Heun,
        control: Control::Grid { rho: 1.0 },
        length: Some(Length::Steps(10)),
        seed: 7,
        max_steps: 30,
        ..Options::drift(Schedule::constant(0.5))
    };
    let batch = Batch::new(Shape::undirected(3, 5, 2)).with_node_counts(&[5, 2, 4]);
    let (mut x, mut adj, mut workspace, mut bytes) =
        ([0.0f64; 30], [0.0; 75], [0; 8192], bytes.to_vec());
    let mut arrays = Arrays::new(Pair { x: &mut x[..], adj: &mut adj[..] });
    let mut sampler = Sampler::new(&options, batch, &mut arrays, &mut workspace).unwrap();
    seal::seal(&mut bytes);
    if sampler.restore(arrays.state.reborrow(), &bytes).is_ok() {
        let outcome =
            sampler.run(&mut arrays, &mut |_: &Request<f64>, _: &mut Response<f64>| Ok(()));
        assert_ne!(outcome.map_err(|error| error.status), Err(Status::Internal));
        sampler.check_edit(arrays.state.view()).unwrap();
    } else {
        assert!(x.iter().chain(&adj).all(|z| *z == 0.0));
    }
});
