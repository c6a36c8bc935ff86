//! The ways in which the search changes a model.

use std::rc::Rc;

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

use super::atom::Atom;
use super::cuts::{Cut, Task, better};
use super::model::Model;
use super::prices;
use super::sample::Sample;
use crate::logic::{self, Bits, Formula, Gate};
use crate::watch::{Watch, Watched};

const MAX_CLAUSE: usize = 8;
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
            if current.normal.len() > 1 || decided.count_shared(&model.wrong) > 0 && self.rng.random_bool(0.5)
            {
                let to_beat = best.as_ref().map_or(f64::NEG_INFINITY, |cut| cut.score);
                best = better(best, task.tilted(kept.as_ref(), to_beat, self.rng));
            }
        }
        best.filter(|cut| cut.atom != **current || cut.sign != sign)
    }

    fn with_signs(&self, atom: Atom) -> (Rc<Atom>, Bits) {
        let signs = atom.signs(self.sample);
        (Rc::new(atom), signs)
    }

    /// Joins a new conjunction to a place, to flip it in rows that are wrong.
    pub fn grow(&mut self, model: &Model) -> Watched<Model> {
        let Some(seed) = model.wrong.ones().nth(self.rng.random_range(0..model.errors.max(1))) else {
            return Ok(model.clone());
        };
        let places = model.places(self.sample);
        let deciding = (0..places.len()).filter(|&index| places[index].decides.get(seed));
        let index = deciding.choose(self.rng).filter(|_| self.rng.random_bool(0.8)).unwrap_or(0);
        let (place, value) = (&places[index], places[index].value.get(seed));
        let parity = places.len() > 1 && self.rng.random_bool(0.06);
        let open = if parity { place.decides.clone() } else { place.value.equal_to(value) & &place.decides };
        let (literals, added) = self.conjunction(model, open, seed)?;
        if literals.is_empty() {
            return Ok(model.clone());
        }
        let clause = Formula::join(Gate::And, literals);
        let formula = model.formula.replace(index, |old| match (parity, value) {
            (true, _) => Formula::join(Gate::Xor, [old, clause]),
            (false, true) => Formula::join(Gate::And, [old, !clause]),
            (false, false) => Formula::join(Gate::Or, [old, clause]),
        });
        Ok(model.with_atoms(self.sample, &formula, &added))
    }

    /// Literals that together hold on many wrong rows among `open`, and on few right ones.
    fn conjunction(&mut self, model: &Model, mut open: Bits, seed: usize) -> Watched<(Vec<Formula>, Fitted)> {
        let price = prices::error(model.errors, self.sample.len());
        let (seeded, oblique) = (self.rng.random_bool(0.4), self.rng.random_bool(0.5));
        let (mut literals, mut added, mut bits) = (Vec::new(), Vec::new(), 0.0);
        let mut best = (f64::NEG_INFINITY, 0);
        while literals.len() < MAX_CLAUSE {
            self.watch.poll()?;
            let wrong = open.count_shared(&model.wrong) as f64;
            let right = open.count() as f64 - wrong;
            if wrong == 0.0 || (right == 0.0 && !literals.is_empty()) || price * wrong - bits < best.0 {
                break;
            }
            // Counting both kinds of row alike would leave the rarer kind out from the start.
            let boost = (right.max(1.0) / wrong).powf(self.rng.random_range(0.3..1.1))
                * self.rng.random_range(0.7..1.4);
            let gain = |row| if model.wrong.get(row) { price * boost } else { -price };
            let mut task = Task::new(self.sample, model, None, &open, gain, self.thrift);
            let seed_at = task.rows.binary_search(&seed).ok().filter(|_| seeded);
            if let Some(at) = seed_at {
                task.gains[at] *= 1.0 + wrong / 2.0;
            }
            let mut cut = task.plain();
            if let Some(at) = seed_at.filter(|_| oblique) {
                task.gains[at] = gain(seed);
                cut = cut.and_then(|cut| task.along(&cut.atom.normal));
            }
            if oblique {
                cut = better(cut.clone(), self.oblique(&task, cut.as_ref())?);
            }
            let Some(Cut { atom, sign, .. }) = cut else { break };
            bits += 0.5
                * self.thrift
                * (prices::normal(&atom.normal, self.sample)
                    + prices::test(&atom.test, &atom.normal, self.sample));
            literals.push(Formula::Literal(model.atoms.len() + added.len(), sign));
            added.push(self.with_signs(atom));
            open &= &added[added.len() - 1].1.equal_to(sign);
            let net = price * (2.0 * open.count_shared(&model.wrong) as f64 - open.count() as f64) - bits;
            if net > best.0 {
                best = (net, literals.len());
            }
        }
        literals.truncate(best.1);
        Ok((literals, added))
    }

    fn oblique(&mut self, task: &Task, plain: Option<&Cut>) -> Watched<Option<Cut>> {
        let to_beat = plain.map_or(f64::NEG_INFINITY, |cut| cut.score);
        Ok(match self.rng.random_range(0..10) {
            0 => task.flat(self.rng, self.watch)?,
            1 | 2 => task.paired(self.rng),
            3..=5 => task.tilted(None, to_beat, self.rng),
            _ => task.tilted(plain, to_beat, self.rng),
        })
    }

    /// The model's formula without a random subformula, and that subformula.
    fn cut(&mut self, model: &Model) -> (Formula, Formula) {
        let places = model.places(self.sample);
        let index = self.rng.random_range(usize::from(places.len() > 1)..places.len());
        let filler = match places[index].under {
            Some(Gate::Xor) | None => self.rng.random(),
            Some(gate) => gate.neutral(),
        };
        (model.formula.replace(index, |_| Formula::Constant(filler)), places[index].formula.clone())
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
