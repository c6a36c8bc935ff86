//! Decision trees and unions of intervals fitted to labelled points: the witnesses of a "yes".

mod greedy;
mod intervals;

pub use greedy::{Node, fit_tree};
pub use intervals::fit_intervals;
