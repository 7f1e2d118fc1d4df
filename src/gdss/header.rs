//! The JSON header of a model file, which is plain safetensors.

use serde::Deserialize;

use crate::error::Checked;

/// A real header is under 1 KB.
pub const MAX_LENGTH: usize = 1 << 16;
/// The parser recurses into values that it skips, so their nesting has to be bounded.
const MAX_BRACKETS: usize = 64;

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tensor<'a> {
    pub dtype: &'a str,
    pub shape: [u64; 1],
    pub data_offsets: [u64; 2],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header<'a> {
    #[serde(borrow, rename = "__metadata__")]
    pub metadata: Metadata<'a>,
    #[serde(rename = "x.sizes")]
    pub x_sizes: Tensor<'a>,
    #[serde(rename = "adj.sizes")]
    pub adj_sizes: Tensor<'a>,
    #[serde(rename = "x.parameters")]
    pub x_parameters: Tensor<'a>,
    #[serde(rename = "adj.parameters")]
    pub adj_parameters: Tensor<'a>,
    #[serde(rename = "x.range")]
    pub x_range: Tensor<'a>,
    #[serde(rename = "adj.range")]
    pub adj_range: Tensor<'a>,
    pub langevin: Tensor<'a>,
    pub node_counts: Tensor<'a>,
    pub elements: Tensor<'a>,
}

#[derive(Deserialize)]
pub struct Metadata<'a> {
    #[serde(rename = "x.sde")]
    pub x_sde: &'a str,
    #[serde(rename = "adj.sde")]
    pub adj_sde: &'a str,
    #[serde(rename = "x.prediction")]
    pub x_prediction: &'a str,
    #[serde(rename = "adj.prediction")]
    pub adj_prediction: &'a str,
    pub predictor: &'a str,
    pub corrector: &'a str,
}

/// What every version of the format has.
#[derive(Deserialize)]
struct Preamble<'a> {
    #[serde(borrow, rename = "__metadata__")]
    stamp: Stamp<'a>,
}

#[derive(Deserialize)]
struct Stamp<'a> {
    format: &'a str,
    version: &'a str,
}

#[cfg(not(dvs_prove_no_panic))]
fn parse<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Option<T> {
    serde_json_core::from_slice(json).ok().map(|(value, _)| value)
}

/// The proof of no panic leaves the JSON parser to the fuzzer, and knows nothing of its result.
#[cfg(dvs_prove_no_panic)]
fn parse<T>(_: &[u8]) -> Option<T> {
    core::hint::black_box(None)
}

/// Counts the arrays and objects that the parser can enter, so not the brackets in strings.
fn brackets(json: &[u8]) -> usize {
    #[derive(Clone, Copy)]
    enum At {
        Gap,
        Text,
        Escape,
        TextEnd,
        /// The parser skips any other value up to a delimiter, even over a quote.
        Bare,
    }
    let mut at = At::Gap;
    let opens = |byte: &&u8| {
        at = match (at, **byte) {
            (At::Text, b'\\') => At::Escape,
            (At::Text, b'"') => At::TextEnd,
            (At::Text | At::Escape, _) => At::Text,
            (_, b',' | b']' | b'}') | (At::TextEnd, b':') => At::Gap,
            (At::Bare, _) | (_, b' ' | b'\t' | b'\n' | b'\r') => at,
            (_, b'"') => At::Text,
            (_, b'[' | b'{') => At::Gap,
            _ => At::Bare,
        };
        matches!((at, **byte), (At::Gap, b'[' | b'{'))
    };
    json.iter().filter(opens).count()
}

impl<'a> Header<'a> {
    pub fn parse(json: &'a [u8]) -> Checked<Self> {
        let foreign =
            fault!(InvalidModel, "model: not a dvs model; convert a checkpoint with `dvs import`");
        let plausible = json.first() == Some(&b'{') && brackets(json) <= MAX_BRACKETS;
        let stamp = plausible.then(|| parse::<Preamble>(json)).flatten().ok_or(foreign)?.stamp;
        require!(stamp.format == "dvs-gdss", foreign);
        require!(
            InvalidModel,
            stamp.version == "1",
            "model: its format version is newer than this dvs, so upgrade",
        );
        parse(json).ok_or(fault!(
            InvalidModel,
            "model: a tensor or setting is missing, unknown or of the wrong shape"
        ))
    }

    pub fn tensors(&self) -> [Tensor<'a>; 9] {
        [
            self.x_sizes,
            self.adj_sizes,
            self.x_parameters,
            self.adj_parameters,
            self.x_range,
            self.adj_range,
            self.langevin,
            self.node_counts,
            self.elements,
        ]
    }
}
