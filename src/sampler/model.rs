//! What a sampler asks of a model, and what it gets back.

use crate::batch::Batch;
use crate::error::Result;
use crate::pair::Pair;

/// "Evaluate the model on this state, at these times."
#[derive(Clone, Copy, Debug)]
pub struct Request<'r, T> {
    /// The shape and the node counts.
    pub batch: Batch<'r>,
    /// The whole batch, in the caller's order.
    pub state: Pair<&'r [T]>,
    /// Each graph's clock.
    pub s: &'r [f64],
    /// Each graph's forward time 1 - s, which score models take.
    pub t: &'r [f64],
    /// 1 for each graph that still runs. Output for the others is ignored, even NaN.
    pub running: &'r [u8],
    /// Which graph of the batch each of those entries is about. Only a tile leaves some out.
    #[cfg_attr(not(feature = "gdss"), expect(dead_code, reason = "only the network runs tiles"))]
    pub(crate) rows: &'r [usize],
}

/// The buffers that a model fills.
#[derive(Debug)]
pub struct Response<'r, T> {
    /// The model's output, laid out like the state.
    pub out: Pair<&'r mut [T]>,
    /// For [`Schedule::Given`](crate::Schedule::Given), each graph's g.
    pub g: Pair<&'r mut [f64]>,
    /// With [`given_noise`](crate::Options::given_noise), this stage's standard normal draws,
    /// laid out like the state. Otherwise it is empty.
    pub noise: Pair<&'r mut [T]>,
}

/// A filled [`Response`], in buffers of the caller's own.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are those of a response")]
pub struct Answer<'r, T> {
    pub out: Pair<&'r [T]>,
    pub g: Pair<&'r [f64]>,
    pub noise: Pair<&'r [T]>,
}

impl<'r, T> Answer<'r, T> {
    /// An output, with no g and no noise.
    pub fn new(out: Pair<&'r [T]>) -> Self {
        Self { out, g: Pair::default(), noise: Pair::default() }
    }
}

impl<T> Response<'_, T> {
    pub(crate) fn answer(&self) -> Answer<'_, T> {
        Answer { out: self.out.view(), g: self.g.view(), noise: self.noise.view() }
    }
}

/// A drift, a score network or any other source of outputs. Closures are models too.
pub trait Model<T> {
    /// Fills `response`. An error, such as [`Error::STOPPED`](crate::Error::STOPPED), pauses the
    /// run with nothing changed.
    fn evaluate(&mut self, request: &Request<T>, response: &mut Response<T>) -> Result;
}

impl<T, F: FnMut(&Request<T>, &mut Response<T>) -> Result> Model<T> for F {
    fn evaluate(&mut self, request: &Request<T>, response: &mut Response<T>) -> Result {
        self(request, response)
    }
}
