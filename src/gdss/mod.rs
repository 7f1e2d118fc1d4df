//! The GDSS score networks (Jo, Lee and Hwang, 2022), run in place from a model file.
//!
//! ```
//! use dvs::gdss::{Method, Model, QM9};
//! use dvs::{Arrays, Batch, Pair, Progress};
//!
//! let model = Model::open(QM9)?;
//! let options = model.options(Method::Fast);
//! let node_counts = [model.node_count(options.seed, 0)];
//! let batch = Batch::new(model.shape(1)).with_node_counts(&node_counts);
//! let (mut x, mut adj) = ([0.0f32; 9 * 4], [0.0; 9 * 9]);
//! let mut workspace = vec![0; model.workspace_size::<f32>(&options, &batch.shape)?];
//! let mut arrays = Arrays::new(Pair { x: &mut x[..], adj: &mut adj[..] });
//! let mut progress = [Progress::default()];
//! model.sample(&options, batch, &mut arrays, &mut progress, &mut workspace)?;
//! assert!(progress[0].evaluations <= 100);
//! # Ok::<(), dvs::Error>(())
//! ```

mod attention;
mod columns;
mod dense;
mod file;
mod header;
mod method;
mod mix;
mod network;
mod powers;
mod sample;
mod sizes;
mod stack;
mod tile;

pub use file::Model;
pub use method::Method;
pub use network::Network;
pub use sizes::MAX_NODES;

/// The bundled model of molecules with up to nine atoms of C, N, O and F. A program that does not
/// name it does not link it.
pub static QM9: &[u8] = include_bytes!("../../models/qm9.safetensors");
