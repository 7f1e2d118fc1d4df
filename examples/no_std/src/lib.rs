//! A `no_std` dependant: it has no allocator, and links no network code.

#![no_std]

use dvs::{Arrays, Batch, Options, Pair, Request, Response, Sampler, Schedule, Shape};

/// Lets six coordinates settle in a double well, with noise `g`.
pub fn settle(x: &mut [f32; 6], g: f64, seed: u64) -> dvs::Result {
    let options = Options { seed, end: Some(3.0), ..Options::drift(Schedule::constant(g)) };
    let (mut arrays, mut workspace) = (Arrays::new(Pair::vectors(x)), [0; 1280]);
    let mut sampler =
        Sampler::new(&options, Batch::new(Shape::vectors(1, 6)), &mut arrays, &mut workspace)?;
    sampler.run(&mut arrays, &mut |request: &Request<f32>, response: &mut Response<f32>| {
        for (f, x) in response.out.x.iter_mut().zip(request.state.x) {
            *f = 4.0 * x * (1.0 - x * x);
        }
        Ok(())
    })
}

#[test]
fn every_coordinate_ends_in_a_well() {
    let mut x = [0.1, -0.1, 0.5, -2.0, 2.0, 0.0];
    settle(&mut x, 0.1, 0).unwrap();
    assert!(x.iter().all(|x| (x.abs() - 1.0).abs() < 0.15), "{x:?}");
}
