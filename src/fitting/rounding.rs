//! Turns a fitted plane into normals with few digits.

use std::f64::consts::LOG2_E;

use super::logistic::Logistic;
use super::prices;
use super::sample::{Normal, Sample};
use crate::exact::Int;
use crate::exact::vector::primitive;
use crate::numeric::dot;

/// Every value of the pivot's coefficient is tried up to this, and then ever fewer.
const DENSE_SCALES: f64 = 120.0;
const MAX_COEFFICIENT: f64 = 1e18;
/// A rounding that loses fewer bits than this is as good as the plane.
const NEGLIGIBLE: f64 = 0.05;

/// Up to `count` roundings of the plane, by the bits that they take and that they seem to lose.
pub fn roundings(plane: &Logistic, sample: &Sample, thrift: f64, count: usize) -> Vec<Normal> {
    let (size, precision) = (plane.support.len(), plane.precision());
    let weights = &plane.weights[..size];
    let slopes: Vec<f64> =
        weights.iter().zip(&plane.spreads).map(|(weight, spread)| weight / spread).collect();
    let pivot = slopes.iter().map(|slope| slope.abs()).fold(f64::INFINITY, f64::min);
    let loss = |whole: &[i64]| {
        let mut error: Vec<f64> =
            whole.iter().zip(&plane.spreads).map(|(&c, spread)| c as f64 * spread).collect();
        let stretch = dot(weights, weights) / dot(weights, &error);
        error.iter_mut().zip(weights).for_each(|(value, weight)| *value = *value * stretch - weight);
        0.5 * LOG2_E * dot(&error, &precision.apply(&error))
    };
    let mut ranked: Vec<(f64, Vec<i64>)> = Vec::new();
    let (mut scale, mut least_loss) = (1.0, f64::INFINITY);
    while least_loss > NEGLIGIBLE && scale < 1e7 {
        let exact: Vec<f64> = slopes.iter().map(|slope| slope * scale / pivot).collect();
        if !exact.iter().all(|value| value.abs() < MAX_COEFFICIENT) {
            break;
        }
        let longest = exact.iter().map(|value| value.abs()).fold(1.0, f64::max).log10() as i32 + 1;
        let fewest = scale.log10() as i32 + 1;
        for digits in fewest..=longest.min(fewest + 6) {
            sample.spend(100 + 60 * size);
            let whole: Vec<i64> = exact.iter().map(|&value| to_digits(value, digits)).collect();
            let (loss, bits) = (loss(&whole), whole.iter().map(|&c| prices::coefficient(c)).sum::<f64>());
            least_loss = least_loss.min(loss);
            ranked.push((loss + thrift * bits, whole));
        }
        scale = if scale < DENSE_SCALES { scale + 1.0 } else { to_digits(scale * 1.3, 2) as f64 };
    }
    ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut normals = Vec::new();
    for (_, whole) in ranked {
        let whole: Vec<Int> = whole.into_iter().map(Int::from).collect();
        normals.extend(normal_of(&plane.support, &whole).filter(|normal| !normals.contains(normal)));
        if normals.len() == count {
            break;
        }
    }
    normals
}

/// The nearest whole number with no more than these significant digits.
fn to_digits(value: f64, digits: i32) -> i64 {
    let zeros = (value.abs().log10() as i32 + 1 - digits).max(0) as u32;
    (value / 10i64.pow(zeros) as f64).round() as i64 * 10i64.pow(zeros)
}

/// The one normal in this direction or its opposite, unless it is zero or too long.
pub fn normal_of(support: &[usize], coefficients: &[Int]) -> Option<Normal> {
    let words = primitive(coefficients)
        .iter()
        .map(|c| c.abs().to_i64().and(c.to_i64()))
        .collect::<Option<Vec<_>>>()?;
    let mut normal: Normal = support.iter().copied().zip(words).filter(|term| term.1 != 0).collect();
    normal.sort_unstable();
    let sign = normal.first()?.1.signum();
    normal.iter_mut().for_each(|term| term.1 *= sign);
    Some(normal)
}
