//! Elementary functions on vectors, from exactly rounded operations alone.
//!
//! The coefficients are minimax or Chebyshev fits, highest power first. The tests hold each
//! function to the error that its comment states. In f64 that is finer than the 32-bit words that
//! draws are made from.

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

/// The same in two chains, of the even and the odd powers, which a processor works on at once.
#[inline(always)]
fn paired_horner<V: Vector, const N: usize>(x: V, coefficients: [f64; N]) -> V {
    let (square, mut sums) = (x * x, [x.constant(coefficients[0]), x.constant(coefficients[1])]);
    unroll!(k in N => {
        if k > 1 {
            sums[k % 2] = sums[k % 2].fma(square, x.constant(coefficients[k]));
        }
    });
    sums[N % 2].fma(x, sums[(N - 1) % 2])
}

#[inline(always)]
fn is_single<V: Vector>() -> bool {
    size_of::<V::Elem>() == 4
}

/// -2 ln(x / 2^`shift`) for a normal x > 0. Relative error: 3e-7 in f32, 1.1e-10 in f64.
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
        paired_horner(m, [
            -0.1795906408, 0.2885377056, -0.2976736895, 0.3310357447, -0.3992695385, 0.5000516744,
            -0.6666786659, 0.999999662, -2.0,
        ])
    } else {
        paired_horner(m, [
            0.11970087403407706, -0.21467805306141427, 0.21762363348255942, -0.22042289461070572,
            0.24821178098476235, -0.2857100765487101, 0.3334095803199487, -0.4000022671723217,
            0.4999986696099471, -0.6666666302984906, 1.0000000066108494, -2.0000000000698464,
        ])
    };
    e.fma(x.constant(-2.0 * LN_2), m * quotient)
}

/// (sin(pi x), cos(pi x)) for |x| <= 1/2. Absolute error: 3e-7 in f32, 2.2e-10 in f64.
#[inline(always)]
#[rustfmt::skip]
pub fn sin_cos_pi<V: Vector>(x: V) -> (V, V) {
    let square = x * x;
    if is_single::<V>() {
        let sin = [0.0775604594, -0.5982421688, 2.5500697347, -5.1677096854, 3.1415926369];
        let cos = [0.2200806385, -1.3320938591, 4.0584513408, -4.9347955181, 1.0];
        (x * horner(square, sin), horner(square, cos))
    } else {
        let sin = [
            -0.007000500033470303, 0.08203122991838008, -0.5992474048488096, 2.550162794715234,
            -5.167712741221349, 3.141592653243751,
        ];
        let cos = [
            -0.024396716486336345, 0.23493755887412582, -1.3352120566491708, 4.058709164340956,
            -4.934802137228297, 0.999999999780651,
        ];
        (x * horner(square, sin), horner(square, cos))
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

/// x^3 + a x^2 + b x + c. Its first step is an addition, which leaves the multipliers free.
#[cfg(feature = "gdss")]
#[inline(always)]
fn monic_cubic<V: Vector>(x: V, [a, b, c]: [f64; 3]) -> V {
    (x + x.constant(a)).fma(x, x.constant(b)).fma(x, x.constant(c))
}

#[cfg(feature = "gdss")]
pub const TANH_SCALE: f64 = 0.02774652157;

/// tanh(x) / `TANH_SCALE` as a numerator and a denominator, so that a sum can share one division.
/// Absolute error in tanh: 2e-6.
#[cfg(feature = "gdss")]
#[inline(always)]
pub fn tanh_ratio<V: Vector<Elem = f32>>(x: V) -> (V, V) {
    let x = x.constant(7.0).at_most(x.constant(-7.0).at_least(x));
    let square = x * x;
    let numerator = monic_cubic(square, [574.0666286, 30852.51489, 250391.5821]);
    (x * numerator, monic_cubic(square, [146.9387159, 3171.835159, 6947.495432]))
}

#[cfg(feature = "gdss")]
#[inline(always)]
pub fn tanh<V: Vector<Elem = f32>>(x: V) -> V {
    let (numerator, denominator) = tanh_ratio(x);
    numerator * x.constant(TANH_SCALE) / denominator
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
        check_box_muller::<f64>(1.1e-10, 2.2e-10);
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
