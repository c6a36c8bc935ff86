//! What an engine returns: a formula over inequalities and equations.

use super::polynomial::{Halfspace, Lift, Monomial};
use crate::exact::Int;
use crate::logic::{self, Formula, Table};
use crate::watch::{Watch, Watched};

/// How a polynomial's value is compared with a bound.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Test {
    /// If there is one, the polynomial is linear, and its remainder by this is what is compared.
    pub modulus: Option<Int>,
    /// Whether the relation is `==` rather than `>=`.
    pub equation: bool,
}

impl Test {
    /// `value >= bound`.
    pub const AT_LEAST: Self = Self::plain(false);
    /// `value == bound`.
    pub const EQUAL: Self = Self::plain(true);

    /// A test of the value itself.
    pub const fn plain(equation: bool) -> Self {
        Self { modulus: None, equation }
    }

    /// Whether the value passes.
    #[inline]
    pub fn passes(&self, mut value: Int, bound: &Int) -> bool {
        if let Some(modulus) = &self.modulus {
            value = value.rem_euclid(modulus);
        }
        if self.equation { value == *bound } else { value >= *bound }
    }
}

/// A polynomial compared with a constant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comparison {
    /// The coefficients that are not zero.
    pub terms: Vec<(Int, Monomial)>,
    /// How it is compared.
    pub test: Test,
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
    /// The test of a halfspace's polynomial against its bound.
    pub fn new(lift: &Lift, halfspace: &Halfspace, test: Test) -> Self {
        let terms = halfspace.normal.iter().cloned().zip(lift.monomials().iter().cloned());
        let terms = terms.filter(|(coefficient, _)| !coefficient.is_zero()).collect();
        Self { terms, test, bound: halfspace.bound.clone() }
    }

    /// The polynomial's value, given each variable's.
    #[inline]
    pub fn value<'a>(&self, variable: impl Fn(usize) -> &'a Int) -> Int {
        let product =
            |(c, monomial): &(Int, Monomial)| monomial.iter().fold(c.clone(), |c, &axis| c * variable(axis));
        self.terms.iter().map(product).sum()
    }

    /// Whether it is true, given each variable's value.
    #[inline]
    pub fn holds<'a>(&self, variable: impl Fn(usize) -> &'a Int) -> bool {
        self.test.passes(self.value(variable), &self.bound)
    }
}

impl Shape {
    /// The formula as it stands, over those atoms that it uses.
    pub fn new(formula: &Formula, atom: impl Fn(usize) -> Comparison) -> Self {
        let used = formula.atoms();
        Self {
            atoms: used.iter().copied().map(atom).collect(),
            formula: formula.substitute(&|index| Formula::atom(used.partition_point(|&other| other < index))),
        }
    }

    /// Whether it is true at a point.
    pub fn holds(&self, point: &[Int]) -> bool {
        self.formula.holds(&self.atoms.iter().map(|atom| atom.holds(|axis| &point[axis])).collect())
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
            if let Some(j) = atoms[..given].iter().position(|upper| *upper == next && !upper.test.equation) {
                wider.columns.push(&table.columns[i] ^ &table.columns[j]);
                let test = Test { equation: true, ..next.test };
                atoms.push(Comparison { test, ..atoms[i].clone() });
            }
        }
        let mut formula = formula.clone();
        if atoms.len() > given {
            let costs: Vec<f64> = atoms.iter().map(|atom| f64::from(!atom.test.equation)).collect();
            formula = std::cmp::min_by_key(formula, logic::fit(&wider, &costs, None, watch)?, logic::size);
        }
        formula.sort(&|atom| atoms[atom].terms.len());
        Ok(Self::new(&formula, |index| atoms[index].clone()))
    }
}
