//! Labelled sign vectors.

use rustc_hash::FxHashSet;

use super::{Bits, Formula};

/// A partial Boolean function. Two rows with equal signs and different labels are a *conflict*.
#[derive(Debug, Clone)]
pub struct Table {
    /// Each atom's sign in every row.
    pub columns: Vec<Bits>,
    /// The label of every row.
    pub labels: Bits,
}

impl Table {
    /// A table of the distinct rows among these, each with signs under `atoms` atoms.
    pub fn from_rows<'a>(atoms: usize, rows: impl IntoIterator<Item = (&'a Bits, bool)>) -> Self {
        let mut seen = FxHashSet::default();
        let rows: Vec<_> = rows.into_iter().filter(|&row| seen.insert(row)).collect();
        Self {
            columns: (0..atoms).map(|atom| rows.iter().map(|(signs, _)| signs.get(atom)).collect()).collect(),
            labels: rows.iter().map(|&(_, label)| label).collect(),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// The table over these atoms alone, numbered in the order given.
    pub fn project(&self, atoms: &[usize]) -> Self {
        if atoms.iter().copied().eq(0..self.columns.len()) {
            return self.clone();
        }
        let signs = |row| atoms.iter().map(|&atom| self.columns[atom].get(row)).collect();
        let rows: Vec<Bits> = (0..self.rows()).map(signs).collect();
        Self::from_rows(atoms.len(), rows.iter().zip(self.labels.iter()))
    }

    /// The rows that the formula gets wrong.
    pub fn errors(&self, formula: &Formula) -> Bits {
        formula.evaluate(&self.columns, self.rows()) ^ &self.labels
    }
}
