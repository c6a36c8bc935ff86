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

impl Shape {
    /// The formula as it stands. Each atom is a halfspace, or with `true` only the last level inside it.
    pub fn new<'a>(lift: &Lift, formula: &Formula, atom: impl Fn(usize) -> (&'a Halfspace, bool)) -> Self {
        let used = formula.atoms();
        let comparison = |&index: &usize| {
            let (halfspace, equation) = atom(index);
            let terms = halfspace.normal.iter().cloned().zip(lift.monomials().iter().cloned());
            let terms = terms.filter(|(coefficient, _)| !coefficient.is_zero()).collect();
            Comparison { terms, equation, bound: halfspace.bound.clone() }
        };
        Self {
            atoms: used.iter().map(comparison).collect(),
            formula: formula.substitute(&|index| Formula::atom(used.partition_point(|&other| other < index))),
        }
    }

    /// A shape that fits `table` as `formula` does, with equations where they make it shorter.
    ///
    /// The halfspaces are canonical, and the table has a column for each.
    pub fn with_equations(
        lift: &Lift,
        halfspaces: &[Halfspace],
        formula: &Formula,
        table: &Table,
        watch: &Watch,
    ) -> Watched<Self> {
        let mut wider = table.clone();
        let mut atoms: Vec<(&Halfspace, bool)> =
            halfspaces.iter().map(|halfspace| (halfspace, false)).collect();
        for (i, lower) in halfspaces.iter().enumerate() {
            let next =
                |upper: &Halfspace| upper.normal == lower.normal && upper.bound == &lower.bound + Int::ONE;
            if let Some(j) = halfspaces.iter().position(next) {
                wider.columns.push(&table.columns[i] ^ &table.columns[j]);
                atoms.push((lower, true));
            }
        }
        if atoms.len() > halfspaces.len() {
            let costs: Vec<f64> = atoms.iter().map(|&(_, equation)| f64::from(!equation)).collect();
            let refitted = logic::fit(&wider, &costs, None, watch)?;
            if logic::size(&refitted) < logic::size(formula) {
                return Ok(Self::new(lift, &refitted, |index| atoms[index]));
            }
        }
        Ok(Self::new(lift, formula, |index| atoms[index]))
    }
}
