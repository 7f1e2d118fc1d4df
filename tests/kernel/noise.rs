//! The Gaussian draws, against the normal distribution.

use crate::common::{
    Graphs, assert_close, drift, elementwise, mean_and_variance, normal_cdf, uniform,
};
use dvs::{Real, Shape, Stream, draw_node_count};

fn check_distribution<T: Real>() {
    const COUNT: usize = 4_000_003;
    let mut draws = vec![T::from_f64(0.0); COUNT];
    Stream::new(3, 9).fill(&mut draws);
    let (mut draws, n): (Vec<f64>, f64) =
        (draws.iter().map(|draw| draw.to_f64()).collect(), COUNT as f64);
    // Each moment, and the variance of its estimate.
    for (power, exact, variance) in
        [(1, 0.0, 1.0), (2, 1.0, 2.0), (3, 0.0, 15.0), (4, 3.0, 96.0), (6, 15.0, 10170.0)]
    {
        assert_close(
            draws.iter().map(|x| x.powi(power)).sum::<f64>() / n,
            exact,
            4.0 * (variance / n).sqrt(),
        );
    }
    for lag in [1, 15, 16, 32] {
        assert!(correlation(&draws[lag..], &draws).abs() < 4.0, "lag {lag}");
    }
    for (bound, sign) in [(3.0, 1.0), (3.0, -1.0), (4.0, 1.0), (4.0, -1.0), (4.5, 1.0)] {
        let expected = n * normal_cdf(-bound);
        assert_close(
            draws.iter().filter(|&&x| sign * x > bound).count() as f64,
            expected,
            3.5 * expected.sqrt(),
        );
    }
    draws.sort_by(f64::total_cmp);
    let gaps = draws.iter().enumerate().map(|(k, &x)| (normal_cdf(x) - (k as f64 + 0.5) / n).abs());
    // The Kolmogorov-Smirnov statistic's 0.1% point.
    assert!(gaps.fold(0.0, f64::max) * n.sqrt() < 1.95);
}

/// In standard errors.
fn correlation(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / (a.len().min(b.len()) as f64).sqrt()
}

#[test]
fn single_precision_draws_are_normal() {
    check_distribution::<f32>();
}

#[test]
fn double_precision_draws_are_normal() {
    check_distribution::<f64>();
}

#[test]
fn seeds_neighbours_parts_and_the_prior_share_no_noise() {
    let shape = Shape { edges: dvs::Edges::Directed, ..Shape::undirected(3, 100, 100) };
    let mut series: Vec<Vec<f64>> = Vec::new();
    for seed in 0..3 {
        let options = dvs::Options { seed, ..uniform(1, drift(1.0)) };
        let mut stepped = Graphs::zeros(shape, &[]);
        stepped.run(&options, elementwise(|_, _| 0.0)).unwrap();
        for graphs in [stepped, Graphs::zeros(shape, &[]).with_prior(&options)] {
            series.extend([graphs.x, graphs.adj].concat().chunks(10_000).map(<[f64]>::to_vec));
        }
    }
    for (k, one) in series.iter().enumerate() {
        assert_close(mean_and_variance(one).1, 1.0, 0.06);
        assert!(series[..k].iter().all(|other| correlation(one, other).abs() < 4.5));
    }
}

#[test]
fn node_counts_follow_their_histogram() {
    let mut seen = [0.0; 5];
    for index in 0..100_000 {
        seen[draw_node_count([0, 1, 0, 6, 3].into_iter(), 5, index).unwrap() as usize] += 1e-5;
    }
    for (found, expected) in seen.into_iter().zip([0.0, 0.1, 0.0, 0.6, 0.3]) {
        assert_close(found, expected, 0.02 * f64::sqrt(expected));
    }
    assert!(draw_node_count([0, 0].into_iter(), 0, 0).is_err());
}
