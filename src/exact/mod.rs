//! Exact arithmetic at any magnitude.

mod int;
pub mod lattice;
pub mod vector;

pub use int::Int;
