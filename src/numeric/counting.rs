//! The bits of counts too large to form.

use std::f64::consts::LN_2;

/// The logarithm to base 2 of the gamma function.
pub fn log2_gamma(value: f64) -> f64 {
    libm::lgamma(value) / LN_2
}

/// The logarithm to base 2 of a binomial coefficient.
pub fn log2_choose(all: usize, some: usize) -> f64 {
    log2_gamma(all as f64 + 1.0) - log2_gamma(some as f64 + 1.0) - log2_gamma((all - some) as f64 + 1.0)
}
