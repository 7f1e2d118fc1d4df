//! A mixture of two Gaussians, whose exact model is known under every process.

use dvs::{Bridge, Prediction, Process, Sde};

use crate::common::normal_cdf;

/// Weight, mean and standard deviation.
pub const MODES: [(f64, f64, f64); 2] = [(0.35, -1.0, 0.1), (0.65, 1.0, 0.15)];

pub const VP: Sde = Sde::Vp { beta_min: 0.1, beta_max: 20.0 };
pub const SUB_VP: Sde = Sde::SubVp { beta_min: 0.1, beta_max: 20.0 };
pub const VE: Sde = Sde::Ve { sigma_min: 0.01, sigma_max: 20.0 };
pub const BROWNIAN: Bridge = Bridge { sigma_0: 1.0, sigma_1: 0.5, c: 0.0 };
pub const OU: Bridge = Bridge { sigma_0: 1.0, sigma_1: 0.5, c: 1.0 };

/// (mean, std) of z = mean * data + std * w, from the papers' formulas.
pub fn marginal(process: &Process, s: f64) -> (f64, f64) {
    let t = 1.0 - s;
    match *process {
        Process::Score(Sde::Ve { sigma_min, sigma_max }, _) => {
            (1.0, sigma_min * (sigma_max / sigma_min).powf(t))
        }
        Process::Score(
            sde @ (Sde::Vp { beta_min, beta_max } | Sde::SubVp { beta_min, beta_max }),
            _,
        ) => {
            let kept = (-beta_min * t - (beta_max - beta_min) * t * t / 2.0).exp();
            (
                kept.sqrt(),
                if matches!(sde, Sde::Vp { .. }) { (1.0 - kept).sqrt() } else { 1.0 - kept },
            )
        }
        Process::Bridge(Bridge { sigma_0, sigma_1, c }) => {
            let b =
                |s: f64| sigma_0 * sigma_0 * (s - s * s / 2.0) + sigma_1 * sigma_1 * s * s / 2.0;
            let sinh = |r: f64| if c == 0.0 { r } else { (c * r / 2.0).sinh() * 2.0 / c };
            let (done, left, whole) = (sinh(b(s)), sinh(b(1.0) - b(s)), sinh(b(1.0)));
            (done / whole, ((left / whole).powi(2) + done * left / whole).sqrt())
        }
        Process::Drift(_) => unreachable!(),
    }
}

/// What a perfect model returns for `z`, given the marginal at its time.
pub fn exact_output(process: &Process, z: f64, (mean, std): (f64, f64)) -> f64 {
    let [(first, first_guess), (second, second_guess)] = MODES.map(|(weight, centre, spread)| {
        let (variance, offset) = ((mean * spread).powi(2) + std * std, z - mean * centre);
        let log = (weight * weight / variance).ln() / 2.0 - offset * offset / variance / 2.0;
        (log, centre + mean * spread * spread * offset / variance)
    });
    let clean = first_guess + (second_guess - first_guess) / (1.0 + (first - second).exp());
    match process {
        Process::Score(_, Prediction::Score) => (mean * clean - z) / (std * std),
        Process::Score(_, Prediction::Noise) => (z - mean * clean) / std,
        _ => clean,
    }
}

/// The model for a batch of plain vectors.
pub fn exact(process: Process) -> impl dvs::Model<f64> {
    move |request: &dvs::Request<f64>, response: &mut dvs::Response<f64>| {
        let each = request.batch.shape.features;
        for ((out, z), &s) in
            response.out.x.chunks_mut(each).zip(request.state.x.chunks(each)).zip(request.s)
        {
            let marginal = marginal(&process, s);
            out.iter_mut().zip(z).for_each(|(out, &z)| *out = exact_output(&process, z, marginal));
        }
        Ok(())
    }
}

/// The Wasserstein-1 distance from the samples to the mixture.
pub fn distance(samples: &[f64]) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let gap = |x: f64| {
        let exact: f64 = MODES
            .iter()
            .map(|(weight, centre, spread)| weight * normal_cdf((x - centre) / spread))
            .sum();
        (sorted.partition_point(|&sample| sample <= x) as f64 / sorted.len() as f64 - exact).abs()
    };
    (-3000..3000).map(|k| gap(f64::from(k) * 0.002) * 0.002).sum()
}

/// Draws from the mixture itself.
pub fn exact_draws(count: usize) -> Vec<f64> {
    let mut draws = vec![0.0; 2 * count];
    dvs::Stream::new(1, 0).fill(&mut draws);
    let draw = |pair: &[f64]| {
        let (_, centre, spread) = MODES[usize::from(normal_cdf(pair[0]) > MODES[0].0)];
        centre + spread * pair[1]
    };
    draws.chunks(2).map(draw).collect()
}
