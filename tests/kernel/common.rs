//! What the tests share: an owned batch, and a run in one call.

use dvs::{
    Arrays, Batch, Control, Length, Model, Options, Pair, Process, Progress, Real, Request,
    Response, Result, Sampler, Schedule, Shape, corrupt,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Graphs<T> {
    pub shape: Shape,
    pub node_counts: Vec<u32>,
    pub indices: Vec<u64>,
    pub x: Vec<T>,
    pub adj: Vec<T>,
}

impl<T: Real> Graphs<T> {
    pub fn zeros(shape: Shape, node_counts: &[u32]) -> Self {
        let (lengths, zero) = (shape.lengths().unwrap(), T::from_f64(0.0));
        let (node_counts, indices) = (node_counts.to_vec(), (0..shape.graphs as u64).collect());
        Self { shape, node_counts, indices, x: vec![zero; lengths.x], adj: vec![zero; lengths.adj] }
    }

    /// Plain vectors that hold `value`.
    pub fn vectors(count: usize, length: usize, value: f64) -> Self {
        Self {
            x: vec![T::from_f64(value); count * length],
            ..Self::zeros(Shape::vectors(count, length), &[])
        }
    }

    pub fn parts(&mut self) -> (Batch<'_>, Pair<&mut [T]>) {
        let batch = Batch {
            indices: &self.indices,
            ..Batch::new(self.shape).with_node_counts(&self.node_counts)
        };
        (batch, Pair { x: &mut self.x, adj: &mut self.adj })
    }

    pub fn view(&self) -> Pair<&[T]> {
        Pair { x: &self.x, adj: &self.adj }
    }

    pub fn with_prior(mut self, options: &Options) -> Self {
        let (batch, state) = self.parts();
        corrupt::prior(&options.process, &batch, options.seed, state).unwrap();
        self
    }

    /// Starts a sampler on these graphs, and hands it to `body`.
    pub fn with_sampler<R>(
        &mut self,
        options: &Options,
        body: impl FnOnce(&mut Sampler<T>, &mut Arrays<T>) -> Result<R>,
    ) -> Result<R> {
        let mut workspace = vec![0; Sampler::<T>::workspace_size(options, &self.shape)?];
        let (batch, state) = self.parts();
        let mut arrays = Arrays::new(state);
        body(&mut Sampler::new(options, batch, &mut arrays, &mut workspace)?, &mut arrays)
    }

    pub fn run(&mut self, options: &Options, mut model: impl Model<T>) -> Result<Vec<Progress>> {
        self.with_sampler(options, |sampler, arrays| {
            sampler.run(arrays, &mut model).map(|()| sampler.progress().to_vec())
        })
    }

    /// One graph's X and A, without the padding.
    pub fn graph(&self, graph: usize) -> Vec<f64> {
        let Shape { nodes, features, .. } = self.shape;
        let n = self.node_counts.get(graph).map_or(nodes, |&n| n as usize);
        let x = &self.x[graph * nodes * features..][..n * features];
        let adj =
            self.adj.chunks(nodes.max(1)).skip(graph * nodes).take(n).flat_map(|row| &row[..n]);
        x.iter().chain(adj).map(|value| value.to_f64()).collect()
    }
}

/// The model whose output is `f(z, s)`, element by element.
pub fn elementwise<T: Real>(f: impl Fn(f64, f64) -> f64) -> impl Model<T> {
    move |request: &Request<T>, response: &mut Response<T>| {
        for (out, z) in
            [(&mut *response.out.x, request.state.x), (&mut *response.out.adj, request.state.adj)]
        {
            let each = z.len() / request.s.len().max(1);
            for (k, (out, z)) in out.iter_mut().zip(z).enumerate() {
                *out = T::from_f64(f(z.to_f64(), request.s[k / each]));
            }
        }
        Ok(())
    }
}

pub fn drift(g: f64) -> Options<'static> {
    Options::drift(Schedule::constant(g))
}

pub fn both(process: Process) -> Options<'static> {
    Options::new(Pair::both(process))
}

pub fn uniform(steps: u32, options: Options) -> Options {
    Options { control: Control::Grid { rho: 1.0 }, length: Some(Length::Steps(steps)), ..options }
}

pub fn mean_and_variance<T: Real>(values: &[T]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().map(|value| value.to_f64()).sum::<f64>() / count;
    (mean, values.iter().map(|value| (value.to_f64() - mean).powi(2)).sum::<f64>() / count)
}

pub fn normal_cdf(x: f64) -> f64 {
    libm::erfc(-x / 2f64.sqrt()) / 2.0
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
pub fn assert_names<T>(result: Result<T>, field: &str) {
    let message = result.err().unwrap_or_else(|| panic!("a bad {field} was accepted")).to_string();
    assert!(message.contains(field), "{message:?} does not name {field}");
}
