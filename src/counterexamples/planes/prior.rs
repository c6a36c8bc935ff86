//! How many bits a plane takes to describe, before any example is seen.

use std::f64::consts::PI;

use crate::exact::Int;
use crate::numeric::{log2_choose, log2_gamma};

/// The prior's share for bounds that are small however wide the range is.
const SMALL_BOUNDS: f64 = 0.02;

/// The value as a finite double times a power of two, and that power's exponent.
pub fn split(value: &Int) -> (f64, usize) {
    match value.bits().saturating_sub(1000) {
        0 => (value.to_f64(), 0),
        excess => ((value >> excess).to_f64(), excess),
    }
}

/// The logarithm to base 2 of the absolute value, at any magnitude.
pub fn log2(value: &Int) -> f64 {
    let (mantissa, excess) = split(value);
    mantissa.abs().log2() + excess as f64
}

/// The range of each feature where the examples are.
#[derive(PartialEq)]
pub struct Scale {
    pub twice_centres: Vec<Int>,
    /// At least 1.
    pub widths: Vec<Int>,
    /// By the number of features used.
    support_bits: Vec<f64>,
}

impl Scale {
    /// The scale of features with these least and greatest values.
    pub fn new(ranges: &[(Int, Int)]) -> Self {
        let all = ranges.len();
        let support_bits = |used: usize| match used {
            _ if all == 1 || used == 0 => 0.0,
            _ if used == all => 1.3,
            1 => 1.7 + (all as f64).log2(),
            // Among many features, a rule is likelier to use a few.
            _ => {
                let harmonic: f64 = (2..all).map(|count| 1.0 / count as f64).sum();
                1.7 + (harmonic * used as f64).log2() + log2_choose(all, used)
            }
        };
        Self {
            twice_centres: ranges.iter().map(|(low, high)| low + high).collect(),
            widths: ranges.iter().map(|(low, high)| (high - low).max(Int::ONE)).collect(),
            support_bits: (0..=all).map(support_bits).collect(),
        }
    }

    /// The deviation of a plane's value at the centre, when each of `used` features sways it by 1.
    pub fn offset_spread(used: usize) -> f64 {
        0.7 * (used as f64).sqrt()
    }

    /// The length of the widest range.
    pub fn feature_bits(&self) -> usize {
        self.widths.iter().map(Int::bits).max().unwrap_or(0)
    }

    /// The price of naming which features a plane uses.
    pub fn support_bits(&self, used: usize) -> f64 {
        self.support_bits[used]
    }

    /// The price of an integer normal: any direction, and a length that is nearly log-uniform.
    fn normal_bits(&self, coefficients: &[Int], support: &[usize]) -> f64 {
        let used = support.len() as f64;
        if support.len() == 1 {
            return self.support_bits(1) + 1.0;
        }
        let sphere = 1.0 + used / 2.0 * PI.log2() - log2_gamma(used / 2.0);
        let price = |unit: &dyn Fn(usize) -> f64| {
            let sizes: Vec<f64> = support.iter().map(|&k| log2(&coefficients[k]) + unit(k)).collect();
            let top = sizes.iter().copied().fold(0.0, f64::max);
            let length = top + sizes.iter().map(|size| (2.0 * (size - top)).exp2()).sum::<f64>().log2() / 2.0;
            let cells = used * length - support.iter().map(|&k| unit(k)).sum::<f64>();
            cells + (2.5 + 0.7 * cells / used).log2()
        };
        // Coefficients may be alike, or may make up for unlike ranges.
        let alike = support.iter().all(|&k| self.widths[k] == self.widths[support[0]]);
        let plain = price(&|_| 0.0);
        let cells = if alike { plain } else { plain.min(price(&|k| log2(&self.widths[k]))) + 0.5 };
        self.support_bits(support.len()) + sphere + cells
    }
}

/// A primitive integer vector over the features whose first nonzero entry is positive.
pub struct Normal {
    pub coefficients: Vec<Int>,
    /// The features with nonzero coefficients.
    pub support: Vec<usize>,
    pub bits: f64,
    /// A level just below all that the scale allows, and one just above.
    pub floor: Int,
    pub ceiling: Int,
    /// The most that the level changes between neighbouring points.
    pub slack: Int,
}

impl Normal {
    /// The normal along a nonzero vector, and whether it points the same way.
    pub fn along(vector: &[Int], scale: &Scale) -> Option<(Self, bool)> {
        let support: Vec<usize> = (0..vector.len()).filter(|&k| !vector[k].is_zero()).collect();
        let same = vector[*support.first()?].is_positive();
        let mut coefficients = crate::exact::vector::primitive(vector);
        if !same {
            coefficients.iter_mut().for_each(|entry| *entry = -&*entry);
        }
        let middle: Int = support.iter().map(|&k| &coefficients[k] * &scale.twice_centres[k]).sum();
        let reach: Int = support.iter().map(|&k| coefficients[k].abs() * &scale.widths[k]).sum();
        let (floor, ceiling) = (((&middle - &reach) >> 1) - Int::ONE, ((middle + reach) >> 1) + Int::from(2));
        let bits = scale.normal_bits(&coefficients, &support);
        let slack = coefficients.iter().map(Int::abs).sum();
        Some((Self { coefficients, support, bits, floor, ceiling, slack }, same))
    }

    /// The product with an example's row.
    pub fn level(&self, row: &[Int]) -> Int {
        crate::exact::vector::dot(&self.coefficients, &row[..self.coefficients.len()])
    }

    /// The logarithms of the prior masses of the bounds in `low..=high`: as any bound, and as a small one.
    fn masses(&self, low: &Int, high: &Int) -> (f64, f64) {
        let uniform = log2(&(high - low)) - log2(&(&self.ceiling - &self.floor));
        let small = (magnitude(high) - magnitude(low)) / (magnitude(&self.ceiling) - magnitude(&self.floor));
        (uniform + (1.0 - SMALL_BOUNDS).log2(), (SMALL_BOUNDS * small).log2().max(uniform - 20.0))
    }

    /// The price of a bound above `low` and at most `high`.
    pub fn bound_bits(&self, low: &Int, high: &Int) -> f64 {
        let (uniform, small) = self.masses(low, high);
        let larger = uniform.max(small);
        (-larger - (1.0 + (uniform.min(small) - larger).exp2()).log2()).max(0.0)
    }

    /// The bound above `low` and at most `high` that has about `share` of their prior mass below it.
    pub fn quantile(&self, low: &Int, high: &Int, share: f64) -> Int {
        let (uniform, small) = self.masses(low, high);
        let (from, to) = (magnitude(low), magnitude(high));
        let bound = if small > uniform && to - from > 1.0 {
            let size = from + share * (to - from);
            (Int::ONE << size.abs() as usize).scaled(size.abs().fract().exp2().copysign(size))
        } else {
            low + (high - low - Int::ONE).scaled(share) + Int::ONE
        };
        bound.clamp(low + Int::ONE, high.clone())
    }
}

/// A signed logarithm, on which small bounds are uniform.
fn magnitude(level: &Int) -> f64 {
    let (mantissa, excess) = split(level);
    ((mantissa.abs() + 1.0).log2() + excess as f64).copysign(mantissa)
}
