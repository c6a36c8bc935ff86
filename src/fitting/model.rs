//! A formula over atoms, with its bits and its errors.

use std::rc::Rc;

use super::atom::Atom;
use super::prices;
use super::sample::Sample;
use crate::logic::{Bits, Formula, Place, Table};

/// A formula that uses each of its atoms.
#[derive(Clone)]
pub struct Model {
    pub atoms: Vec<Rc<Atom>>,
    /// The atoms' signs, and the labels.
    pub table: Table,
    pub formula: Formula,
    pub wrong: Bits,
    pub errors: usize,
    /// What it takes to write the rule down.
    pub bits: f64,
}

impl Model {
    pub fn new(sample: &Sample, atoms: &[Atom], formula: &Formula) -> Self {
        let columns: Vec<Bits> = atoms.iter().map(|atom| atom.signs(sample)).collect();
        let atoms: Vec<_> = atoms.iter().cloned().map(Rc::new).collect();
        Self::priced(sample, formula, |index| (&atoms[index], &columns[index]))
    }

    /// The commoner label everywhere.
    pub fn constant(sample: &Sample) -> Self {
        Self::new(sample, &[], &Formula::Constant(2 * sample.labels.count() > sample.len()))
    }

    fn priced<'a>(
        sample: &Sample,
        formula: &Formula,
        atom: impl Fn(usize) -> (&'a Rc<Atom>, &'a Bits),
    ) -> Self {
        let used = formula.atoms();
        let (mut atoms, mut columns, mut images) = (Vec::<Rc<Atom>>::new(), Vec::new(), Vec::new());
        let mut bits = prices::structure(formula);
        for (atom, signs) in used.iter().map(|&index| atom(index)) {
            images.push(atoms.iter().position(|known| known == atom).unwrap_or_else(|| {
                let own = prices::normal(&atom.normal, sample);
                let parallel = atoms.iter().any(|known| known.normal == atom.normal);
                bits += if parallel { own.min(prices::repeat(used.len())) } else { own };
                bits += prices::test(&atom.test, &atom.normal, sample);
                atoms.push(atom.clone());
                columns.push(signs.clone());
                atoms.len() - 1
            }));
        }
        bits += (formula.leaves() - atoms.len()) as f64 * prices::repeat(atoms.len());
        let formula =
            formula.substitute(&|index| Formula::atom(images[used.partition_point(|&at| at < index)]));
        let table = Table { columns, labels: sample.labels.clone() };
        let wrong = table.errors(&formula);
        sample.spend(formula.leaves() * (400 + sample.len() / 16));
        Self { atoms, table, formula, errors: wrong.count(), wrong, bits }
    }

    /// Another formula over the same atoms.
    pub fn with_formula(&self, sample: &Sample, formula: &Formula) -> Self {
        self.with_atoms(sample, formula, &[])
    }

    /// Another formula, over the same atoms and then over `added`.
    pub fn with_atoms(&self, sample: &Sample, formula: &Formula, added: &[(Rc<Atom>, Bits)]) -> Self {
        Self::priced(sample, formula, |index| match index.checked_sub(self.atoms.len()) {
            Some(index) => (&added[index].0, &added[index].1),
            None => (&self.atoms[index], &self.table.columns[index]),
        })
    }

    /// The bits of the errors, and `thrift` times those of the rule.
    pub fn cost(&self, thrift: f64) -> f64 {
        thrift * self.bits + prices::errors(self.errors, self.wrong.len())
    }

    pub fn places(&self, sample: &Sample) -> Vec<Place<'_>> {
        sample.spend(self.formula.leaves() * (400 + sample.len() / 8));
        self.formula.places(&self.table.columns, sample.len())
    }

    /// The rows in which an atom's sign decides the formula.
    pub fn decided_by(&self, atom: usize) -> Bits {
        let flipped = self.formula.substitute(&|index| Formula::Literal(index, index != atom));
        self.table.errors(&flipped) ^ &self.wrong
    }

    /// Cuts subformulas, the least useful first, for as long as that lowers the cost.
    pub fn pruned(mut self, sample: &Sample, thrift: f64) -> Self {
        let price = |errors| prices::errors(errors, sample.len());
        loop {
            let dearest = self.atoms.iter().map(|atom| prices::atom(atom, sample)).fold(0.0, f64::max) + 8.0;
            let mut best: Option<Self> = None;
            for (index, place) in self.places(sample).iter().enumerate() {
                for value in [false, true] {
                    let changed = place.value.equal_to(!value) & &place.decides;
                    let errors = changed.distance(&self.wrong);
                    if price(errors) - price(self.errors) <= thrift * dearest * place.formula.leaves() as f64
                    {
                        let cut = self.formula.replace(index, |_| Formula::Constant(value));
                        let cut = self.with_formula(sample, &cut);
                        if cut.cost(thrift) < best.as_ref().unwrap_or(&self).cost(thrift) {
                            best = Some(cut);
                        }
                    }
                }
            }
            match best {
                Some(best) => self = best,
                None => return self,
            }
        }
    }
}
