//! The ways in which the search changes a model.

use std::rc::Rc;

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

use super::atom::Atom;
use super::cuts::{Cut, Task, better};
use super::model::Model;
use super::prices;
use super::sample::Sample;
use crate::logic::{self, Bits, Formula};
use crate::watch::{Watch, Watched};

const MAX_PASSES: usize = 4;

/// Each atom with the rows that it decided when it was last fitted.
pub type Fitted = Vec<(Rc<Atom>, Bits)>;

/// Makes random changes to models of one sample.
pub struct Mover<'a> {
    pub sample: &'a Sample<'a>,
    pub rng: &'a mut Pcg64Mcg,
    pub watch: &'a Watch<'a>,
    /// The weight of a rule's bits beside those of its errors.
    pub thrift: f64,
    /// Whether new atoms may combine features.
    pub tilts: bool,
}

impl Mover<'_> {
    /// The rows that each leaf of the model decides.
    pub fn fitted(&self, model: &Model) -> Fitted {
        let leaves = model.places(self.sample).into_iter().filter_map(|place| match place.formula {
            Formula::Literal(atom, _) => Some((model.atoms[*atom].clone(), place.decides)),
            _ => None,
        });
        leaves.collect()
    }

    /// Refits each leaf whose rows are not those in `fitted`, and prunes, until nothing improves.
    pub fn settle(&mut self, mut model: Model, fitted: &mut Fitted) -> Watched<Model> {
        for _ in 0..MAX_PASSES {
            let before = model.cost(self.thrift);
            let places = model.places(self.sample);
            let mut leaves: Vec<(usize, usize)> = (0..places.len())
                .filter_map(|index| match places[index].formula {
                    Formula::Literal(atom, _) => Some((index, *atom)),
                    _ => None,
                })
                .collect();
            drop(places);
            leaves.shuffle(self.rng);
            // A new atom was just fitted to the others, so they move first.
            leaves.sort_by_key(|&(_, atom)| !fitted.iter().any(|(old, _)| *old == model.atoms[atom]));
            for (index, _) in leaves {
                self.watch.poll()?;
                if let Some(refitted) = self.refit_leaf(&model, index, fitted) {
                    model = refitted;
                }
            }
            model = model.pruned(self.sample, self.thrift);
            if model.cost(self.thrift) >= before {
                break;
            }
        }
        Ok(model)
    }

    fn refit_leaf(&mut self, model: &Model, index: usize, fitted: &mut Fitted) -> Option<Model> {
        let place = model.places(self.sample).swap_remove(index);
        let &Formula::Literal(atom, sign) = place.formula else { return None };
        let earlier = fitted.iter().filter(|(old, _)| *old == model.atoms[atom]);
        let moved = earlier.map(|(_, rows)| rows.distance(&place.decides)).min();
        if moved == Some(0) {
            return None;
        }
        let change = moved.map_or(1.0, |moved| moved as f64 / place.decides.count().max(1) as f64);
        let thorough = self.rng.random_bool((4.0 * change).min(1.0));
        let shared = model.formula.replace(index, |_| Formula::Constant(true)).atoms().contains(&atom)
            && model.formula.replace(index, |_| Formula::Constant(false)).atoms().contains(&atom);
        fitted.push((model.atoms[atom].clone(), place.decides.clone()));
        let cut = self.improve(model, atom, sign, shared, &place.decides, thorough)?;
        let formula = model.formula.replace(index, |_| Formula::Literal(model.atoms.len(), cut.sign));
        let added = self.with_signs(cut.atom);
        let refitted = model.with_atoms(self.sample, &formula, std::slice::from_ref(&added));
        let improved = refitted.cost(self.thrift) < model.cost(self.thrift) + 1e-9;
        if improved {
            fitted.push((added.0, place.decides));
        }
        improved.then_some(refitted)
    }

    /// Refits one atom in all its leaves at once.
    pub fn refit_atom(&mut self, model: &Model, atom: usize) -> Model {
        let Some(cut) = self.improve(model, atom, true, false, &model.decided_by(atom), true) else {
            return model.clone();
        };
        let image = |index| {
            if index == atom { Formula::Literal(model.atoms.len(), cut.sign) } else { Formula::atom(index) }
        };
        let formula = model.formula.substitute(&image);
        model.with_atoms(self.sample, &formula, &[self.with_signs(cut.atom)])
    }

    /// Another literal to decide the rows that this one does, if the best that is found is another.
    fn improve(
        &mut self,
        model: &Model,
        atom: usize,
        sign: bool,
        shared: bool,
        decided: &Bits,
        thorough: bool,
    ) -> Option<Cut> {
        let (current, price) = (&model.atoms[atom], prices::error(model.errors, self.sample.len()));
        let wanted = model.table.columns[atom].equal_to(sign) ^ &model.wrong;
        let gain = |row| if wanted.get(row) { price } else { -price };
        let task = Task::new(self.sample, model, (!shared).then_some(atom), decided, gain, self.thrift);
        let kept = task.along(&current.normal);
        let mut best = kept.clone();
        if thorough && kept.is_some() {
            best = better(best, task.plain());
            if current.normal.len() > 1
                || self.tilts && decided.count_shared(&model.wrong) > 0 && self.rng.random_bool(0.5)
            {
                let to_beat = best.as_ref().map_or(f64::NEG_INFINITY, |cut| cut.score);
                best = better(best, task.tilted(kept.as_ref(), to_beat, self.rng));
            }
        }
        best.filter(|cut| cut.atom != **current || cut.sign != sign)
    }

    pub fn with_signs(&self, atom: Atom) -> (Rc<Atom>, Bits) {
        let signs = atom.signs(self.sample);
        (Rc::new(atom), signs)
    }

    /// The model's formula without a random subformula, and that subformula.
    fn cut(&mut self, model: &Model) -> (Formula, Formula) {
        model.formula.cut_at_random(&model.places(self.sample), self.rng)
    }

    /// Removes a random subformula.
    pub fn ruin(&mut self, model: &Model) -> Model {
        model.with_formula(self.sample, &self.cut(model).0)
    }

    /// Moves or copies a random subformula to where it does most good.
    pub fn regraft(&mut self, model: &Model) -> Model {
        let (rest, branch) = self.cut(model);
        let stock = if self.rng.random_bool(0.7) { &rest } else { &model.formula };
        self.sample.spend(model.formula.leaves() * (1500 + self.sample.len() / 2));
        let heat = self.rng.random_range(0.0..1.0) * (1.0 + model.errors as f64).sqrt();
        model.with_formula(self.sample, &logic::graft(&model.table, stock, branch, heat, self.rng))
    }
}
