//! The Rust interface, against closed forms and a slow reference.

mod accuracy;
mod common;
mod controller;
mod faults;
mod forward;
mod methods;
mod mixture;
mod model_file;
mod noise;
mod reference;
mod runs;
#[cfg(feature = "gdss")]
mod same_bits;
mod seal;
