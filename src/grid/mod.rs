//! Grids over the unit cube, and what the labels of points that share a cell reveal.
//!
//! The structure test sorts the points once for each [`chain::Chain`] of ever finer grids. One scan of
//! that order then serves every grid of the chain and every permutation of the labels.

mod cells;
mod chain;
mod labellings;
mod plan;
mod scan;
mod structure;
mod tally;

pub use cells::{cell_numbers, cell_pairs, median_order};
pub use structure::structure_evidence;
