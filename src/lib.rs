//! A `no_std`, allocation-free sampler for diffusion models of graphs and molecules.
//!
//! A [`Sampler`] integrates dz = f ds + g dW over node features X and an adjacency A that live in
//! the caller's buffers. Its three choices are independent: a [`Process`] turns the model's output
//! into f and g, a [`Control`] picks each step's length, and a [`Solver`] takes the step. The
//! default control is DVS (arXiv:2605.00250), which shortens steps where the drift changes fast.
//!
//! ```
//! use dvs::{Arrays, Batch, Options, Pair, Request, Response, Sampler, Schedule, Shape};
//!
//! // dx = -x ds + 0.5 dW, for one vector of six elements.
//! let options = Options::drift(Schedule::constant(0.5));
//! let batch = Batch::new(Shape::vectors(1, 6));
//! let (mut x, mut workspace) = ([1.0f32; 6], [0; 2048]);
//! let mut arrays = Arrays::new(Pair::vectors(&mut x));
//! let mut sampler = Sampler::new(&options, batch, &mut arrays, &mut workspace)?;
//! sampler.run(&mut arrays, &mut |request: &Request<f32>, response: &mut Response<f32>| {
//!     response.out.x.iter_mut().zip(request.state.x).for_each(|(f, x)| *f = -x);
//!     Ok(())
//! })?;
//! assert_eq!(sampler.progress()[0].s, 1.0);
//! # Ok::<(), dvs::Error>(())
//! ```
//!
//! A sample is a function of the model, the options, the seed and its index. Its bits do not
//! depend on the batch, the padding or the instruction set.

#![no_std]
#![deny(unsafe_code, missing_docs)]

#[macro_use]
mod error;

mod arena;
mod batch;
mod control;
pub mod corrupt;
pub mod decode;
#[cfg(feature = "ffi")]
pub mod ffi;
#[cfg(feature = "gdss")]
pub mod gdss;
mod kernel;
pub mod lone;
pub mod loss;
mod noise;
mod pair;
mod passes;
mod process;
mod sampler;
mod simd;
mod solver;

/// False in the basic build of the C library, for small microcontrollers. That refuses all but a
/// raw drift under DVS or on a grid, and tests of this constant let the compiler drop the rest.
const FULL: bool = !cfg!(dvs_basic);

pub use batch::{Batch, Edges, Shape};
pub use control::{
    Control, Controller, Dvs, Length, MAX_RANGES, Memory, Observation, Preset, variation_score,
};
pub use error::{Error, Result, Status};
pub use noise::{Stream, draw_node_count};
pub use pair::Pair;
pub use process::{Bridge, Prediction, Process, Schedule, Sde};
pub use sampler::{Answer, Arrays, Model, Options, Progress, Request, Response, Sampler};
pub use simd::{InstructionSet, Real};
pub use solver::{Langevin, Solver};
