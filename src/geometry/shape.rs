//! What an engine returns: a formula over inequalities and equations.

use super::polynomial::{Halfspace, Lift, Monomial};
use crate::exact::Int;
use crate::logic::{self, Formula, Table};
use crate::watch::{Watch, Watched};

/// A polynomial compared with a constant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comparison {
    /// The coefficients that are not zero.
    pub terms: Vec<(Int, Monomial)>,
    /// If there is one, the polynomial is linear, and its remainder by this is what is compared.
    pub modulus: Option<Int>,
    /// Whether the relation is `==` rather than `>=`.
    pub equation: bool,
    /// The constant.
    pub bound: Int,
}

/// A formula that uses each of its atoms.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shape {
    /// The atoms, as the formula numbers them.
    pub atoms: Vec<Comparison>,
    /// How they combine.
    pub formula: Formula,
}

impl Comparison {
    /// The halfspace, or with `equation` only the last level inside it.
    pub fn new(lift: &Lift, halfspace: &Halfspace, equation: bool) -> Self {
        let terms = halfspace.normal.iter().cloned().zip(lift.monomials().iter().cloned());
        let terms = terms.filter(|(coefficient, _)| !coefficient.is_zero()).collect();
        Self { terms, modulus: None, equation, bound: halfspace.bound.clone() }
    }

    fn holds(&self, point: &[Int]) -> bool {
        let product =
            |(c, monomial): &(Int, Monomial)| monomial.iter().fold(c.clone(), |c, &axis| c * &point[axis]);
        let mut value: Int = self.terms.iter().map(product).sum();
        if let Some(modulus) = &self.modulus {
            value = value.rem_euclid(modulus);
        }
        if self.equation { value == self.bound } else { value >= self.bound }
    }
}

impl Shape {
    /// The formula as it stands. Each atom is a halfspace, or with `true` only the last level inside it.
    pub fn new<'a>(lift: &Lift, formula: &Formula, atom: impl Fn(usize) -> (&'a Halfspace, bool)) -> Self {
        Self::over(formula, |index| {
            let (halfspace, equation) = atom(index);
            Comparison::new(lift, halfspace, equation)
        })
    }

    /// Whether it is true at a point.
    pub fn holds(&self, point: &[Int]) -> bool {
        self.formula.holds(&self.atoms.iter().map(|atom| atom.holds(point)).collect())
    }

    fn over(formula: &Formula, atom: impl Fn(usize) -> Comparison) -> Self {
        let used = formula.atoms();
        Self {
            atoms: used.iter().copied().map(atom).collect(),
            formula: formula.substitute(&|index| Formula::atom(used.partition_point(|&other| other < index))),
        }
    }

    /// A shape that fits `table` as `formula` does, with equations where they make it shorter, and short parts first.
    ///
    /// The table has a column for each atom.
    pub fn with_equations(
        mut atoms: Vec<Comparison>,
        formula: &Formula,
        table: &Table,
        watch: &Watch,
    ) -> Watched<Self> {
        let (mut wider, given) = (table.clone(), atoms.len());
        for i in 0..given {
            let next = Comparison { bound: &atoms[i].bound + Int::ONE, ..atoms[i].clone() };
            if let Some(j) = atoms[..given].iter().position(|upper| *upper == next && !upper.equation) {
                wider.columns.push(&table.columns[i] ^ &table.columns[j]);
                atoms.push(Comparison { equation: true, ..atoms[i].clone() });
            }
        }
        let mut formula = formula.clone();
        if atoms.len() > given {
            let costs: Vec<f64> = atoms.iter().map(|atom| f64::from(!atom.equation)).collect();
            formula = std::cmp::min_by_key(formula, logic::fit(&wider, &costs, None, watch)?, logic::size);
        }
        formula.sort(&|atom| atoms[atom].terms.len());
        Ok(Self::over(&formula, |index| atoms[index].clone()))
    }
}
