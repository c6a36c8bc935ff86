//! Atoms as the search holds them.

use super::sample::{Normal, Sample};
use crate::logic::Bits;

/// What an atom asks of a row's level.
#[derive(Debug, Clone, PartialEq)]
pub enum Test {
    AtLeast(f64),
    /// An equation, or some categories.
    OneOf(Vec<f64>),
}

/// A test of the level under a normal.
#[derive(Debug, Clone, PartialEq)]
pub struct Atom {
    pub normal: Normal,
    pub test: Test,
}

impl Atom {
    /// Where it holds.
    pub fn signs(&self, sample: &Sample) -> Bits {
        let levels = sample.levels(&self.normal);
        match &self.test {
            Test::AtLeast(bound) => levels.iter().map(|level| level >= bound).collect(),
            Test::OneOf(values) => levels.iter().map(|level| values.contains(level)).collect(),
        }
    }
}
