//! Small dense linear algebra in floats, which only ever guides a search.

mod counting;
mod matrix;

pub use counting::{log2_choose, log2_gamma};
pub use matrix::Matrix;

/// The inner product, over the shorter of the two.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

/// The Euclidean length.
#[inline]
pub fn norm(a: &[f64]) -> f64 {
    dot(a, a).sqrt()
}

/// The Euclidean distance.
#[inline]
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| (x - y) * (x - y)).sum::<f64>().sqrt()
}

/// `target += factor * step`, over the shorter of the two.
#[inline]
pub fn add_scaled(target: &mut [f64], factor: f64, step: &[f64]) {
    target.iter_mut().zip(step).for_each(|(x, y)| *x += factor * y);
}

/// `target *= factor`.
#[inline]
pub fn scale(target: &mut [f64], factor: f64) {
    target.iter_mut().for_each(|x| *x *= factor);
}
