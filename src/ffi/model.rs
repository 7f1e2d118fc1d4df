//! The built-in GDSS networks.

use core::ffi::c_void;

use super::arrays::{dvs_arrays, dvs_batch};
use super::options::{dvs_options, to_instruction_set};
use super::pointers::{BAD_WORKSPACE, Borrows, member, object, place};
use crate::FULL;
use crate::arena::TOO_SMALL;
use crate::error::{NOT_BASIC, Result};
use crate::gdss::{Method, Model, Network, QM9};
use crate::sampler::{Plan, Progress};

/// `DVS_MODEL_SIZE`.
const MODEL_BYTES: usize = 512;

/// An open model. It never changes, so threads may share it, and it needs no freeing.
pub struct dvs_model {
    model: Model<'static>,
    /// The file, for checks of overlap.
    bytes: &'static [u8],
}

impl dvs_model {
    unsafe fn read<'a>(model: *const Self, borrows: &mut Borrows) -> Result<&'a Model<'static>> {
        let Self { model: own, bytes } = object(model, field!("model"))?;
        borrows.read(model, 1, field!("model"))?;
        borrows.read(bytes.as_ptr(), bytes.len(), field!("model"))?;
        Ok(own)
    }
}

/// What a model is for.
#[repr(C)]
pub struct dvs_model_info {
    /// Features a node.
    pub features: usize,
    /// The largest node count that it draws.
    pub max_nodes: usize,
    /// The weights and biases of both networks.
    pub parameters: usize,
    /// The atomic number of each feature, or null for a model of plain graphs.
    pub elements: *const u8,
}

/// The file of the bundled model, for molecules with up to nine atoms of C, N, O and F. `size` gets
/// its length. A static link includes it only if this is called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dvs_bundled_model(size: *mut usize) -> *const c_void {
    if let Ok(size) = Borrows::default().one(size, field!("size")) {
        *size = QM9.len();
    }
    QM9.as_ptr().cast()
}

export! {
    /// Checks a model file, and puts a handle to it in `memory`, which holds DVS_MODEL_SIZE bytes.
    /// The file is read in place: both must outlive the handle, at any alignment.
    fn dvs_model_open(bytes: *const c_void, byte_count: usize, memory: *mut c_void, memory_size: usize, model: *mut *const dvs_model) {
        const { assert!(size_of::<dvs_model>() + align_of::<dvs_model>() <= MODEL_BYTES) };
        let borrows = &mut Borrows::default();
        let model = borrows.one(model, field!("model"))?;
        *model = core::ptr::null();
        require!(FULL, NOT_BASIC);
        let bytes = borrows.read(bytes.cast(), byte_count, field!("bytes"))?;
        let mut memory = borrows.bytes(memory, memory_size, field!("memory"))?.get_mut(..MODEL_BYTES).ok_or(TOO_SMALL)?;
        *model = place(&mut memory)?.write(dvs_model { model: Model::open(bytes)?, bytes });
        Ok(())
    }
}

export! {
    /// Describes a model.
    fn dvs_model_describe(model: *const dvs_model, info: *mut dvs_model_info) {
        let borrows = &mut Borrows::default();
        let model = dvs_model::read(model, borrows)?;
        *borrows.one(info, field!("info"))? = dvs_model_info {
            features: model.features(),
            max_nodes: model.max_nodes(),
            parameters: model.parameters(),
            elements: model.elements().first().map_or(core::ptr::null(), |_| model.elements().as_ptr()),
        };
        Ok(())
    }
}

export! {
    /// Fills `options` for a dvs_method on this model. `options_size` is `sizeof *options`.
    fn dvs_model_options(model: *const dvs_model, method: u32, options: *mut dvs_options, options_size: usize) {
        let method = member(&Method::ALL, |one| one as u32, method, fault!(InvalidOption, "method: not a dvs_method"))?;
        let model = dvs_model::read(model, &mut Borrows::default())?;
        Ok(dvs_options::of_method(&model.options(method)).write(options, options_size)?)
    }
}

export! {
    /// Draws the node counts of `count` samples from the model's histogram.
    fn dvs_model_node_counts(model: *const dvs_model, seed: u64, first_index: u64, count: usize, node_counts: *mut u32) {
        let borrows = &mut Borrows::default();
        let model = dvs_model::read(model, borrows)?;
        for (graph, nodes) in borrows.write(node_counts, count, field!("node_counts"))?.iter_mut().enumerate() {
            *nodes = model.node_count(seed, first_index.wrapping_add(graph as u64));
        }
        Ok(())
    }
}

export! {
    /// The bytes of workspace for dvs_model_sample, or with null `options` for dvs_model_evaluate.
    /// Unless the run is pooled, they stop growing at 16 graphs.
    fn dvs_model_workspace_size_f32, dvs_model_workspace_size_f64<T>(
        model: *const dvs_model, options: *const dvs_options, batch: *const dvs_batch, size: *mut usize,
    ) {
        let borrows = &mut Borrows::default();
        let (model, shape) = (dvs_model::read(model, borrows)?, dvs_batch::read(batch, borrows)?.shape);
        let needed = if options.is_null() {
            Network::workspace_size(model, &shape)?
        } else {
            let options = dvs_options::read(options, borrows)?;
            Plan::new(&options, shape, options.end)?;
            model.workspace_size::<T>(&options, &shape)?
        };
        *borrows.one(size, field!("size"))? = needed;
        Ok(())
    }
}

export! {
    /// Fills the state in `arrays` with samples. `progress` is null, or gets one entry a graph. A
    /// run that starts after 0 goes on from the given state, and not from the prior.
    fn dvs_model_sample_f32, dvs_model_sample_f64<T>(
        model: *const dvs_model, options: *const dvs_options, batch: *const dvs_batch,
        arrays: *const dvs_arrays<T>, progress: *mut Progress, workspace: *mut c_void, workspace_size: usize,
    ) {
        let borrows = &mut Borrows::default();
        let model = dvs_model::read(model, borrows)?;
        let (options, batch) = (dvs_options::read(options, borrows)?, dvs_batch::read(batch, borrows)?);
        let mut arrays = object(arrays, field!("arrays"))?.borrow(&batch, options.snapshot_times.len(), borrows)?;
        let progress = borrows.write_optional(progress, batch.shape.graphs, field!("progress"))?;
        model.sample(&options, batch, &mut arrays, progress, borrows.bytes(workspace, workspace_size, BAD_WORKSPACE)?)
    }
}

export! {
    /// The networks' raw outputs, computed in f32 on a dvs_instruction_set. `running` is null, or
    /// 0 for each graph to pass over. A drift callback may call this.
    fn dvs_model_evaluate_f32, dvs_model_evaluate_f64<T>(
        model: *const dvs_model, batch: *const dvs_batch, x: *const T, adj: *const T, running: *const u8,
        out_x: *mut T, out_adj: *mut T, instruction_set: u32, workspace: *mut c_void, workspace_size: usize,
    ) {
        let borrows = &mut Borrows::default();
        let (model, batch) = (dvs_model::read(model, borrows)?, dvs_batch::read(batch, borrows)?);
        let state = borrows.read_pair(&batch, [x, adj], field!("x, adj"))?;
        let running = borrows.read_optional(running, batch.shape.graphs, field!("running"))?;
        let out = borrows.write_pair(&batch, [out_x, out_adj], field!("out"))?;
        let workspace = borrows.bytes(workspace, workspace_size, BAD_WORKSPACE)?;
        Network::new(model, &batch.shape, to_instruction_set(instruction_set)?, workspace)?.forward(&batch, state, running, out)
    }
}
