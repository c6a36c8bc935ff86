//! Exact arithmetic at any magnitude.

pub mod elimination;
mod int;
pub mod lattice;
mod limbs;
pub mod simplex;
mod tableau;
pub mod vector;

pub use int::Int;
