//! Exact arithmetic at any magnitude.

mod int;
pub mod vector;

pub use int::Int;
