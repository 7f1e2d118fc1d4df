//! A model file, checked and read in place. docs/formats.md describes it.

use super::MAX_NODES;
use super::dense::Weights;
use super::header::{self, Header, Tensor};
use super::sizes::Sizes;
use crate::batch::Shape;
use crate::error::{Checked, Error, Fault, Result, Status};
use crate::noise::draw_node_count;
use crate::pair::{Pair, Side};
use crate::process::{Prediction, Process, Sde};
use crate::solver::{Langevin, Solver};

/// Both score networks, and all that sampling from them needs. It borrows the file's bytes.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub(super) sizes: Pair<Sizes>,
    pub(super) weights: Pair<Weights<'a>>,
    pub(super) process: Pair<Process>,
    /// The authors' predictor, whether they correct, and their Langevin settings.
    pub(super) published: (Solver, bool, Langevin),
    histogram: &'a [[u8; 4]],
    elements: &'a [u8],
}

const CUT_SHORT: Fault =
    fault!(InvalidModel, "model: the file is cut short, or is not safetensors");
const WRONG_TENSOR: Fault = fault!(InvalidModel, "model: a tensor has the wrong type or shape");

/// The bytes after the header.
struct Data<'a>(&'a [u8]);

impl<'a> Data<'a> {
    /// As safetensors requires, the tensors must cover the data, with no gap and no overlap.
    fn new(header: &Header, bytes: &'a [u8]) -> Checked<Self> {
        let spans = header.tensors().map(|tensor| tensor.data_offsets);
        let next = |at: u64| {
            spans.iter().find(|&&[from, to]| from == at && to > from).map_or(at, |span| span[1])
        };
        let covered = spans.iter().fold(0, |at, _| next(at));
        let total =
            spans.iter().fold(0u64, |sum, &[from, to]| sum.saturating_add(to.wrapping_sub(from)));
        require!(covered <= bytes.len() as u64, CUT_SHORT);
        require!(
            InvalidModel,
            covered == bytes.len() as u64 && total == covered,
            "model: its tensors do not cover its data",
        );
        Ok(Self(bytes))
    }

    fn tensor<const BYTES: usize>(
        &self,
        tensor: Tensor,
        dtype: &str,
    ) -> Checked<&'a [[u8; BYTES]]> {
        let [from, to] = tensor.data_offsets.map(|at| usize::try_from(at).unwrap_or(usize::MAX));
        let (elements, rest) = self.0.get(from..to).ok_or(CUT_SHORT)?.as_chunks();
        let fits =
            tensor.dtype == dtype && rest.is_empty() && [elements.len() as u64] == tensor.shape;
        if fits { Ok(elements) } else { Err(WRONG_TENSOR) }
    }

    fn two_numbers(&self, tensor: Tensor) -> Checked<[f64; 2]> {
        let both: [_; 2] = self.tensor(tensor, "F64")?.try_into().or(Err(WRONG_TENSOR))?;
        Ok(both.map(f64::from_le_bytes))
    }

    fn network(
        &self,
        side: Side,
        sizes: Tensor,
        parameters: Tensor,
    ) -> Checked<(Sizes, Weights<'a>)> {
        let mut numbers = heapless::Vec::<u32, 9>::new();
        for bytes in self.tensor(sizes, "U32")? {
            numbers.push(u32::from_le_bytes(*bytes)).or(Err(WRONG_TENSOR))?;
        }
        let (sizes, weights) = (Sizes::new(side, &numbers)?, self.tensor(parameters, "F32")?);
        require!(
            InvalidModel,
            weights.len() as u64 == sizes.parameters(),
            "model: the weights do not have the shapes that its sizes give",
        );
        let finite =
            weights.iter().fold(true, |all, bytes| all & f32::from_le_bytes(*bytes).is_finite());
        require!(InvalidModel, finite, "model: a weight is NaN or infinite");
        Ok((sizes, Weights(weights)))
    }

    fn process(&self, sde: &str, range: Tensor, prediction: &str) -> Checked<Process> {
        let [low, high] = self.two_numbers(range)?;
        let sde = named(
            sde,
            [
                ("vp", Sde::Vp { beta_min: low, beta_max: high }),
                ("sub_vp", Sde::SubVp { beta_min: low, beta_max: high }),
                ("ve", Sde::Ve { sigma_min: low, sigma_max: high }),
            ],
        )?;
        let prediction = named(
            prediction,
            [
                ("score", Prediction::Score),
                ("noise", Prediction::Noise),
                ("clean", Prediction::Clean),
            ],
        )?;
        Ok(Process::Score(sde, prediction))
    }
}

fn named<T, const N: usize>(name: &str, choices: [(&str, T); N]) -> Checked<T> {
    let found = choices.into_iter().find(|(known, _)| *known == name);
    found
        .map(|(_, value)| value)
        .ok_or(fault!(InvalidModel, "model: an unknown sde, prediction, predictor or corrector"))
}

impl<'a> Model<'a> {
    /// Checks a model file. Its bytes may have any alignment.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let (length, rest) = bytes.split_first_chunk().ok_or(CUT_SHORT)?;
        let length = u64::from_le_bytes(*length);
        require!(
            InvalidModel,
            length <= header::MAX_LENGTH as u64,
            "model: not a dvs model, or its header is over 64 KB; see `dvs import`"
        );
        let (json, data) = rest.split_at_checked(length as usize).ok_or(CUT_SHORT)?;
        let header = Header::parse(json)?;
        let (data, names) = (Data::new(&header, data)?, &header.metadata);
        let networks = Pair {
            x: data.network(Side::X, header.x_sizes, header.x_parameters)?,
            adj: data.network(Side::Adj, header.adj_sizes, header.adj_parameters)?,
        };
        let predictors = [
            ("euler", Solver::Euler),
            ("reverse_diffusion", Solver::ReverseDiffusion),
            ("s4", Solver::S4),
        ];
        let [snr, scale_eps] = data.two_numbers(header.langevin)?;
        let model = Self {
            sizes: networks.map(|(sizes, _)| sizes),
            weights: networks.map(|(_, weights)| weights),
            process: Pair {
                x: data.process(names.x_sde, header.x_range, names.x_prediction)?,
                adj: data.process(names.adj_sde, header.adj_range, names.adj_prediction)?,
            },
            published: (
                named(names.predictor, predictors)?,
                named(names.corrector, [("none", false), ("langevin", true)])?,
                Langevin { snr, scale_eps },
            ),
            histogram: data.tensor(header.node_counts, "U32")?,
            elements: data.tensor::<1>(header.elements, "U8")?.as_flattened(),
        };
        model.check_settings().map(|()| model)
    }

    fn check_settings(&self) -> Result {
        require!(
            InvalidModel,
            self.sizes.x.features == self.sizes.adj.features,
            "model: its networks disagree on the features",
        );
        let elements = [0, self.features()].contains(&self.elements.len())
            && self.elements.iter().all(|z| (1..=118).contains(z));
        require!(InvalidModel, elements, "model: elements needs one atomic number a feature");
        let histogram = self.max_nodes() <= MAX_NODES && self.histogram().any(|weight| weight > 0);
        require!(
            InvalidModel,
            histogram,
            "model: node_counts needs a weight above 0, and at most 4096 nodes"
        );
        let settings = self.options(super::Method::Published).check_method(&self.shape(1));
        settings.map_err(|fault| Error { status: Status::InvalidModel, ..fault.error() })
    }

    /// Features a node.
    pub fn features(&self) -> usize {
        self.sizes.x.features
    }

    /// The most nodes that [`node_count`](Self::node_count) draws.
    pub fn max_nodes(&self) -> usize {
        self.histogram.len().saturating_sub(1)
    }

    /// The shape of a batch that has room for any node count that the model draws.
    pub fn shape(&self, graphs: usize) -> Shape {
        Shape::undirected(graphs, self.max_nodes(), self.features())
    }

    /// The atomic number of each node feature. It is empty for a model of plain graphs.
    pub fn elements(&self) -> &'a [u8] {
        self.elements
    }

    /// The weights and biases of both networks.
    pub fn parameters(&self) -> usize {
        self.weights.x.0.len() + self.weights.adj.0.len()
    }

    /// How many training graphs have 0, 1, 2, .. nodes.
    pub fn histogram(&self) -> impl Iterator<Item = u32> + Clone + use<'a> {
        self.histogram.iter().map(|bytes| u32::from_le_bytes(*bytes))
    }

    /// Draws the node count of sample `index` from the histogram.
    pub fn node_count(&self, seed: u64, index: u64) -> u32 {
        draw_node_count(self.histogram(), seed, index).unwrap_or_default()
    }
}
