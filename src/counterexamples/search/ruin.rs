//! Ways to break part of a model, so that mending may find a shorter one.

use std::sync::Arc;

use rand::prelude::*;

use super::Search;
use super::mend::{Plan, attach, sites};
use super::model::{Model, columns};
use crate::counterexamples::planes::Atom;
use crate::logic::{self, Bits, Formula, Gate, Table};
use crate::watch::{Watch, Watched};

#[derive(Clone, Copy)]
enum Ruin {
    /// Removes a few atoms.
    Drop,
    /// Removes a subformula.
    Cut,
    /// Lets an atom forget what presses on one of its sides, for others to explain.
    Release,
    /// Moves a subformula to where it does most good.
    Graft,
    /// Fits a new formula to the same atoms.
    Rewrite,
    /// Starts over from a parity of the dearest atoms.
    Parity,
    /// Starts over from a thin slab around the examples of the rarer label.
    Enclose,
}

/// Each with how often it is tried.
const RUINS: [(Ruin, f64); 7] = [
    (Ruin::Drop, 5.0),
    (Ruin::Cut, 1.0),
    (Ruin::Release, 3.0),
    (Ruin::Graft, 0.8),
    (Ruin::Rewrite, 0.5),
    (Ruin::Parity, 0.5),
    (Ruin::Enclose, 1.5),
];

/// The formula without the literals of some atoms, and without the gates that this empties.
pub fn without(formula: &Formula, dropped: &[usize]) -> Formula {
    fn rest(formula: &Formula, dropped: &[usize]) -> Option<Formula> {
        match formula {
            Formula::Literal(atom, _) if dropped.contains(atom) => None,
            Formula::Node(gate, operands) => {
                let kept: Vec<_> = operands.iter().filter_map(|operand| rest(operand, dropped)).collect();
                (!kept.is_empty()).then(|| Formula::join(*gate, kept))
            }
            leaf => Some(leaf.clone()),
        }
    }
    rest(formula, dropped).unwrap_or(Formula::Constant(false))
}

/// The formula with its operands in order, for comparing.
fn sorted(formula: &Formula) -> Formula {
    let Formula::Node(gate, operands) = formula else { return formula.clone() };
    let mut operands: Vec<_> = operands.iter().map(sorted).collect();
    operands.sort_unstable();
    Formula::Node(*gate, operands)
}

impl Search {
    /// Ruins a model at random and rebuilds it.
    pub(super) fn shake(&mut self, model: &Model, ceiling: f64, watch: &Watch) -> Watched<Option<Model>> {
        self.work += 1;
        let (mut plan, mut atoms) = (Plan::under(ceiling), model.atoms.clone());
        let released;
        let formula = match RUINS.choose_weighted(&mut self.rng, |ruin| ruin.1).expect("positive weights").0 {
            Ruin::Drop => {
                let count = [1, 1, 2, 2, 3][self.rng.random_range(0..5)];
                let dropped: Vec<usize> = (0..count).map(|_| self.suspect(model)).collect();
                plan.spare = if self.rng.random_bool(0.4) { &model.atoms } else { &[] };
                plan.taboo = Some(&model.atoms[dropped[0]]);
                without(&model.formula, &dropped)
            }
            Ruin::Cut => {
                plan.spare = if self.rng.random_bool(0.6) { &model.atoms } else { &[] };
                plan.steps = 16;
                self.cut(model, |formula| matches!(formula, Formula::Node(..))).0
            }
            Ruin::Release => {
                let index = self.suspect(model);
                released = self.release(model, index);
                (atoms[index], plan.taboo) = (released.clone(), Some(&released));
                model.formula.clone()
            }
            Ruin::Graft => match self.graft(model) {
                Some(formula) => formula,
                None => return Ok(None),
            },
            Ruin::Rewrite => {
                let table = Table { columns: model.columns.clone(), labels: self.examples.labels.clone() };
                let costs: Vec<f64> = atoms.iter().map(|atom| atom.fit.bits).collect();
                logic::fit_with(
                    &table.project(&Vec::from_iter(0..atoms.len())),
                    &costs,
                    None,
                    logic::Effort::Quick,
                    watch,
                )?
            }
            Ruin::Enclose => {
                let label = 2 * self.examples.labels.count() < self.examples.len();
                let Some(slab) = self.examples.thin_slab(label, &mut self.rng) else { return Ok(None) };
                (atoms, plan.spare) = (slab, &model.atoms);
                Formula::join(Gate::And, (0..atoms.len()).map(Formula::atom)).equal_to(label)
            }
            Ruin::Parity => {
                (plan.parity, plan.steps) = (true, 16);
                atoms.sort_by_cached_key(|atom| (-atom.fit.bits * self.rng.random_range(10.0..15.0)) as i64);
                atoms.truncate(self.rng.random_range(0..=atoms.len().min(8)));
                let parity = Formula::join(Gate::Xor, (0..atoms.len()).map(Formula::atom));
                let errors =
                    parity.evaluate(&columns(&atoms), self.examples.len()).distance(&self.examples.labels);
                parity.equal_to(2 * errors <= self.examples.len())
            }
        };
        let ruined = self.settle(formula, atoms);
        self.rebuild(ruined, plan, watch)
    }

    /// A random atom, more often one that is cheap or was pressed lately.
    fn suspect(&mut self, model: &Model) -> usize {
        let suspicion = |atom: &Arc<Atom>| {
            let age = self.examples.len() - atom.pressing.ones().last().unwrap_or(0);
            1.0 / (2.0 + age as f64) + 0.5 / (3.0 + atom.fit.bits)
        };
        let odds = rand::distr::weighted::WeightedIndex::new(model.atoms.iter().map(suspicion));
        odds.expect("a model with atoms").sample(&mut self.rng)
    }

    /// The formula without a random subformula of some kind, and that subformula.
    fn cut(&mut self, model: &Model, eligible: impl Fn(&Formula) -> bool) -> (Formula, Formula) {
        let places = model.formula.places(&model.columns, self.examples.len());
        let index = (1..places.len()).filter(|&index| eligible(places[index].formula)).choose(&mut self.rng);
        let index = index.unwrap_or_else(|| self.rng.random_range(0..places.len()));
        let filler = Formula::Constant(places[index].under == Some(Gate::And));
        (model.formula.replace(index, |_| filler), places[index].formula.clone())
    }

    fn release(&mut self, model: &Model, index: usize) -> Arc<Atom> {
        let (mut atoms, mut sides, side) =
            (model.atoms.clone(), model.duties[index].clone(), self.rng.random_range(0..2));
        for _ in 0..[1, 2, 3, 5, 8, 12][self.rng.random_range(0..6)] {
            let pressing: Vec<usize> = (&atoms[index].pressing & &sides[side]).ones().collect();
            let example =
                if self.rng.random_bool(0.6) { pressing.last() } else { pressing.choose(&mut self.rng) };
            let Some(&example) = example.filter(|_| sides[side].count() > 1) else { break };
            sides[side].set(example, false);
            let Some(atom) = self.refit(&sides, &atoms, index) else { break };
            atoms[index] = atom;
        }
        atoms.swap_remove(index)
    }

    fn graft(&mut self, model: &Model) -> Option<Formula> {
        let (stock, branch) = self.cut(model, |_| true);
        let places = stock.places(&model.columns, self.examples.len());
        let wrong = &places[0].value ^ &self.examples.labels;
        let value = branch.evaluate(&model.columns, wrong.len());
        let flips: [Bits; 2] = [!value.clone(), value];
        let mut grafts = Vec::new();
        for site in sites(&places) {
            for sign in [false, true] {
                let errors = (&site.decides & &flips[usize::from(sign)]).distance(&wrong);
                grafts.push((
                    errors as f64 + site.bits / 4.0 + 2.0 * self.rng.random::<f64>(),
                    site.place,
                    site.gate,
                    sign,
                ));
            }
        }
        grafts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let before = sorted(&model.formula);
        let formulas = grafts
            .iter()
            .map(|&(_, place, gate, sign)| attach(&stock, place, gate, branch.clone().equal_to(sign)));
        formulas.take(3).find(|formula| sorted(formula) != before)
    }

    /// The model with two of its atoms made one, if that is possible and about as short.
    pub(super) fn merge(&mut self, model: &Model) -> Option<Model> {
        for (kept, gone) in (0..model.atoms.len()).flat_map(|gone| (0..gone).map(move |kept| (kept, gone))) {
            for sign in [true, false] {
                let turned = |side: usize| side ^ usize::from(!sign);
                let sides = [0, 1].map(|side| &model.duties[kept][side] | &model.duties[gone][turned(side)]);
                let clash = |side: usize| {
                    let opposite = &sides[1 - side] | &model.atoms[kept].sure[1 - side];
                    sides[side].meets(&(opposite | &model.atoms[gone].sure[turned(1 - side)]))
                };
                if clash(0) || clash(1) {
                    continue;
                }
                let mut atoms = model.atoms.clone();
                let Some(atom) = self.refit(&sides, &atoms, kept) else { continue };
                atoms[kept] = atom;
                let rename = |atom: usize| {
                    if atom == gone { Formula::Literal(kept, sign) } else { Formula::atom(atom) }
                };
                let merged = self.settle(model.formula.substitute(&rename), atoms);
                if !merged.wrong.any() && merged.bits < model.bits + 2.0 {
                    return Some(merged);
                }
            }
        }
        None
    }
}
