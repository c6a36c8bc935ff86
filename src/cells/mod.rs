//! The cells of a table's column, kept as the text that the user wrote.

mod numeral;

use std::fmt::{Display, Write};

pub use numeral::{Notation, Numeral};
use rustc_hash::FxHashMap;

/// Many short texts in one allocation.
#[derive(Debug, Clone, Default)]
pub struct Cells {
    text: String,
    ends: Vec<usize>,
}

impl Cells {
    /// Appends a cell.
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    /// One cell for each value, as it prints. A float prints as the shortest decimal that gives it back.
    pub fn printed(values: impl IntoIterator<Item = impl Display>) -> Self {
        let mut cells = Self::default();
        for value in values {
            write!(cells.text, "{value}").expect("a string takes any text");
            cells.ends.push(cells.text.len());
        }
        cells
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no cells.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// One cell.
    pub fn get(&self, row: usize) -> &str {
        &self.text[row.checked_sub(1).map_or(0, |above| self.ends[above])..self.ends[row]]
    }

    /// The cells in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// The distinct cells in order of appearance, and each row's index among them.
    pub fn distinct(&self) -> (Vec<&str>, Vec<usize>) {
        let (mut texts, mut indices) = (Vec::new(), FxHashMap::default());
        let index_of = |cell| {
            *indices.entry(cell).or_insert_with(|| {
                texts.push(cell);
                texts.len() - 1
            })
        };
        let rows = self.iter().map(index_of).collect();
        (texts, rows)
    }
}

impl<'a> FromIterator<&'a str> for Cells {
    fn from_iter<I: IntoIterator<Item = &'a str>>(texts: I) -> Self {
        let mut cells = Self::default();
        texts.into_iter().for_each(|text| cells.push(text));
        cells
    }
}
