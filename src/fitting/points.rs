//! The exact rows of a table, and the monomials that atoms are linear in.

use rustc_hash::FxHashMap;

use crate::exact::Int;
use crate::geometry::polynomial::{Lift, Monomial, TooWide};

/// One variable's code in every row.
#[derive(Debug, Clone)]
pub struct Column {
    /// The codes.
    pub codes: Vec<Int>,
    /// The user sees `code × 10^-places`, and coefficients are made round for that. `None` for categories.
    pub places: Option<u32>,
}

/// Rows without their labels. A *feature* is a variable, or a product of numeric ones.
#[derive(Debug, Clone)]
pub struct Points {
    columns: Vec<Column>,
    monomials: Vec<Monomial>,
}

impl Points {
    /// One or more columns of one length, not zero, with their products up to `degree`.
    pub fn new(columns: Vec<Column>, degree: usize) -> Result<Self, TooWide> {
        let mut monomials: Vec<Monomial> = (0..columns.len()).map(|column| vec![column]).collect();
        if degree > 1 {
            let numeric: Vec<usize> = (0..columns.len()).filter(|&at| columns[at].places.is_some()).collect();
            let lift = Lift::new(numeric.len(), degree)?;
            let products = &lift.monomials()[numeric.len()..];
            monomials.extend(products.iter().map(|factors| factors.iter().map(|&at| numeric[at]).collect()));
        }
        Ok(Self { columns, monomials })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns[0].codes.len()
    }

    /// Each feature's variables.
    pub fn monomials(&self) -> &[Monomial] {
        &self.monomials
    }

    /// A feature's decimal places; `None` for categories.
    pub fn places(&self, feature: usize) -> Option<u32> {
        self.monomials[feature].iter().map(|&column| self.columns[column].places).sum()
    }

    /// Gives each variable's code in one row.
    #[inline]
    pub fn row<'a>(&'a self, row: usize) -> impl Fn(usize) -> &'a Int {
        move |column| &self.columns[column].codes[row]
    }

    /// A feature's code in one row.
    #[inline]
    pub fn code(&self, feature: usize, row: usize) -> Int {
        match self.monomials[feature][..] {
            [column] => self.columns[column].codes[row].clone(),
            ref factors => factors.iter().map(|&column| self.columns[column].codes[row].clone()).product(),
        }
    }

    /// For each row, the first one with the same codes.
    pub fn twins(&self) -> Vec<usize> {
        let mut twins = vec![0; self.rows()];
        for column in &self.columns {
            let mut firsts = FxHashMap::default();
            for (row, twin) in twins.iter_mut().enumerate() {
                *twin = *firsts.entry((*twin, &column.codes[row])).or_insert(row);
            }
            if firsts.len() == twins.len() {
                break;
            }
        }
        twins
    }

    /// A middling code of a feature, from which floats can measure the others without losing their last digits.
    pub fn centre(&self, feature: usize) -> Int {
        let rows = (0..self.rows()).step_by(self.rows().div_ceil(31));
        let mut codes: Vec<Int> = rows.map(|row| self.code(feature, row)).collect();
        codes.sort_unstable();
        codes.swap_remove(codes.len() / 2)
    }
}

/// `10^exponent`.
pub fn power_of_ten(exponent: u32) -> Int {
    (0..exponent).map(|_| Int::from(10)).product()
}
