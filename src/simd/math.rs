//! Elementary functions on vectors, from exactly rounded operations alone.
//!
//! The coefficients are minimax or Chebyshev fits, highest power first. The tests hold each
//! function to the error that its comment states.

use core::f64::consts::{FRAC_1_SQRT_2, LN_2};

use super::{Real, Vector, unroll};

#[inline(always)]
fn horner<V: Vector, const N: usize>(x: V, coefficients: [f64; N]) -> V {
    let mut sum = x.constant(coefficients[0]);
    unroll!(k in N => {
        if k > 0 {
            sum = sum.fma(x, x.constant(coefficients[k]));
        }
    });
    sum
}

#[inline(always)]
fn is_single<V: Vector>() -> bool {
    size_of::<V::Elem>() == 4
}

/// -2 ln(x / 2^`shift`) for a normal x > 0. Relative error: 3e-7 in f32, 1e-11 in f64.
#[inline(always)]
pub fn minus_two_log<V: Vector>(x: V, shift: f64) -> V {
    // x = 2^e (1 + m), with 1 + m between sqrt(1/2) and sqrt(2).
    let fraction = V::Elem::FRACTION_BITS;
    let one = x.constant(1.0);
    let biased = (x.bits() + one.bits() - x.constant(FRAC_1_SQRT_2).bits()) >> fraction;
    let m = V::with_bits(x.bits() + one.bits() - (biased << fraction)) - one;
    // Integers added to the bits of 2^fraction are added to its value too.
    let unit = (1u64 << fraction) as f64;
    let bias = if is_single::<V>() { 127.0 } else { 1023.0 };
    let e = V::with_bits(biased + x.constant(unit).bits()) - x.constant(unit + bias + shift);
    #[rustfmt::skip]
    let quotient = if is_single::<V>() {
        horner(m, [
            -0.1795906408, 0.2885377056, -0.2976736895, 0.3310357447, -0.3992695385, 0.5000516744,
            -0.6666786659, 0.999999662, -2.0,
        ])
    } else {
        horner(m, [
            0.09435518106718763, -0.1817950901890703, 0.18685762903933686, -0.18109011101850012,
            0.19757939621984108, -0.22205976559572668, 0.25013281406862214, -0.28572732204869256,
            0.3333298028516325, -0.3999996591825462, 0.5000000409632879, -0.666666669591482,
            0.9999999998594361, -1.9999999999961737,
        ])
    };
    e.fma(x.constant(-2.0 * LN_2), m * quotient)
}

/// sin(pi x) / x in f64, as a polynomial in x^2.
#[rustfmt::skip]
pub const SINE: [f64; 7] = [
    0.0004474920849077101, -0.007364005472115722, 0.08214479467064854, -0.5992644339357286,
    2.550164035906745, -5.167712779987959, 3.141592653589635,
];

/// (sin(pi x), cos(pi x)) for |x| <= 1/2. Absolute error: 3e-7 in f32, 1e-13 in f64.
#[inline(always)]
#[rustfmt::skip]
pub fn sin_cos_pi<V: Vector>(x: V) -> (V, V) {
    let square = x * x;
    if is_single::<V>() {
        let sin = [0.0775604594, -0.5982421688, 2.5500697347, -5.1677096854, 3.1415926369];
        let cos = [0.2200806385, -1.3320938591, 4.0584513408, -4.9347955181, 1.0];
        (x * horner(square, sin), horner(square, cos))
    } else {
        let cos = [
            -0.00010093673762780023, 0.0019283090826937293, -0.02580667630543047,
            0.23533061156693527, -1.335262768072252, 4.05871212640455, -4.934802200544648, 1.0,
        ];
        (x * horner(square, SINE), horner(square, cos))
    }
}

/// x above zero, and e^x - 1 below. Absolute error: 3e-7.
#[cfg(feature = "gdss")]
#[inline(always)]
pub fn elu<V: Vector<Elem = f32>>(x: V) -> V {
    if V::LANES == 1 && x.largest_lane() >= 0.0 {
        return x;
    }
    // e^x = 2^k 2^r. Adding 1.5 * 2^23 rounds to the integer k and leaves it in the low bits,
    // where 127 more make it an exponent field.
    let rounder = x.constant(12_582_912.0 + 127.0);
    let log2_e = x.constant(core::f64::consts::LOG2_E);
    let bounded = x.constant(-20.0).at_least(x);
    let rounded = bounded.fma(log2_e, rounder);
    let r = bounded.fma(log2_e, rounder - rounded);
    let power =
        horner(r, [0.0013264727, 0.0096715128, 0.0555073374, 0.2402224208, 0.693146978, 1.0]);
    x.where_negative(power.fma(V::with_bits(rounded.bits() << 23), x.constant(-1.0)))
}

/// tanh(x) as a numerator and a denominator, so that a sum can share one division.
/// Absolute error: 2e-6.
#[cfg(feature = "gdss")]
#[inline(always)]
pub fn tanh_ratio<V: Vector<Elem = f32>>(x: V) -> (V, V) {
    let x = x.constant(7.0).at_most(x.constant(-7.0).at_least(x));
    let square = x * x;
    let numerator = horner(square, [3.993744485e-6, 0.002292675432, 0.1232170612, 1.0]);
    (x * numerator, horner(square, [0.0001439367625, 0.02114988305, 0.456543684, 1.0]))
}

#[cfg(feature = "gdss")]
#[inline(always)]
pub fn tanh<V: Vector<Elem = f32>>(x: V) -> V {
    let (numerator, denominator) = tanh_ratio(x);
    numerator / denominator
}

#[cfg(test)]
mod tests {
    use core::f64::consts::PI;

    use super::*;

    /// The largest `error` over `low..=high`, at points that `T` holds exactly.
    fn worst<T: Real>(low: f64, high: f64, error: impl Fn(T, f64) -> f64) -> f64 {
        let points = (0..=200_000).map(|k| T::from_f64(low + (high - low) * f64::from(k) / 2e5));
        points.map(|x| error(x, x.to_f64()).abs()).max_by(f64::total_cmp).unwrap()
    }

    fn check_box_muller<T: Real>(log_error: f64, circle_error: f64) {
        let log = |x: T, exact: f64| {
            minus_two_log(x, 31.0).to_f64() / (-2.0 * libm::log(exact / 2147483648.0)) - 1.0
        };
        assert!(worst(0.5, 1e3, log) < log_error);
        assert!(worst(1e3, 2.147e9, log) < log_error);
        let sin = |x: T, exact| sin_cos_pi(x).0.to_f64() - libm::sin(PI * exact);
        let cos = |x: T, exact| sin_cos_pi(x).1.to_f64() - libm::cos(PI * exact);
        assert!(worst(-0.5, 0.5, sin) < circle_error);
        assert!(worst(-0.5, 0.5, cos) < circle_error);
    }

    #[test]
    fn log_sine_and_cosine_keep_their_error_budgets() {
        check_box_muller::<f32>(3e-7, 3e-7);
        check_box_muller::<f64>(1e-11, 1e-13);
    }

    #[cfg(feature = "gdss")]
    #[test]
    fn activations_keep_their_error_budgets() {
        let exact_elu = |x: f64| if x < 0.0 { libm::expm1(x) } else { x };
        for limit in [1.0, 30.0, 1e30] {
            assert!(worst(-limit, limit, |x: f32, e| f64::from(elu(x)) - exact_elu(e)) < 3e-7);
            assert!(worst(-limit, limit, |x: f32, e| f64::from(tanh(x)) - libm::tanh(e)) < 2e-6);
        }
    }
}
