//! Any bytes either fail to open, or make a model that samples without an internal error.

#![no_main]

use dvs::gdss::{Method, Model};
use dvs::{Arrays, Batch, Length, Options, Pair, Shape, Status};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = Model::open(bytes) else { return };
    assert!(model.node_count(0, 0) as usize <= model.max_nodes());
    let shape = Shape { nodes: 3, ..model.shape(1) };
    let options = Options { length: Some(Length::Evaluations(2)), ..model.options(Method::Fast) };
    let (mut x, mut adj) = (vec![0.0f32; 3 * shape.features], [0.0; 9]);
    let mut workspace = vec![0; model.workspace_size::<f32>(&options, &shape).unwrap()];
    let mut arrays = Arrays::new(Pair { x: &mut x[..], adj: &mut adj[..] });
    match model.sample(&options, Batch::new(shape), &mut arrays, &mut [], &mut workspace) {
        Ok(()) => assert!(x.iter().chain(&adj).all(|z| z.is_finite())),
        Err(error) => assert_ne!(error.status, Status::Internal),
    }
});
