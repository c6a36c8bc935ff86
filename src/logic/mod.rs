//! Boolean functions of atoms.

mod bits;
mod formula;

pub use bits::Bits;
pub use formula::{Formula, Gate};
