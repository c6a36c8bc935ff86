//! Keeps the model of fewest bits that it can find for the examples so far.

mod mend;
mod model;
mod ruin;

use std::sync::Arc;

use mend::Plan;
pub use model::Model;
use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::planes::{Atom, Clue, Examples, Scale, Sides};
use crate::exact::Int;
use crate::logic::{Bits, Formula};
use crate::watch::{Watch, Watched};

/// Mends after a surprising example, for each atom of the model.
const EFFORT: f64 = 18.0;
/// Past this many features, fewer mends make up for their cost.
const NARROW: f64 = 10.0;
/// The mean number of bits by which a worse model may still be taken up.
const HEAT: f64 = 2.0;

/// A local search over models, by ruin and repair.
pub struct Search {
    pub examples: Examples,
    /// Agrees with every example, as far as doubles tell.
    pub best: Model,
    rng: Pcg64Mcg,
    /// The price of an error, in bits: at first by label, and by example.
    penalties: [f64; 2],
    weights: Vec<f64>,
    least_weight: f64,
    /// The mends and ruins spent on the latest example.
    work: usize,
    /// The fits made since then.
    fitted: FxHashMap<Sides, Option<Arc<Atom>>>,
}

impl Search {
    pub fn new(scale: Scale, variables: usize, seed: u64) -> Self {
        let (formula, wrong) = (Formula::Constant(false), Bits::default());
        Self {
            examples: Examples::new(scale, variables),
            best: Model {
                formula,
                atoms: Vec::new(),
                columns: Vec::new(),
                duties: Vec::new(),
                wrong,
                bits: 0.0,
            },
            rng: Pcg64Mcg::seed_from_u64(seed),
            penalties: [0.0; 2],
            weights: Vec::new(),
            least_weight: 0.0,
            work: 0,
            fitted: FxHashMap::default(),
        }
    }

    /// Sets the price of an error. Those on the rarer label cost more.
    fn weigh(&mut self, penalty: f64) {
        let (labels, positives) = (&self.examples.labels, self.examples.labels.count());
        let rarity = |count: usize| ((labels.len() + 2) as f64 / (count + 1) as f64).log2().max(0.7);
        self.penalties = [labels.len() - positives, positives].map(|count| penalty * rarity(count));
        self.least_weight = self.penalties[0].min(self.penalties[1]);
        self.weights.clear();
        self.weights.extend(labels.iter().map(|label| self.penalties[usize::from(label)]));
    }

    fn loss(&self, errors: &Bits) -> f64 {
        errors.ones().map(|example| self.weights[example]).sum()
    }

    /// Measures planes on another scale from now on.
    pub fn rescale(&mut self, scale: Scale) {
        self.examples.rescale(scale);
        self.fitted.clear();
        let refit = |sides: &Sides| {
            self.examples.fit(sides.clone(), &[], None).map(|(_, fit)| Atom::new(fit, &self.examples))
        };
        let atoms: Vec<_> = self.best.duties.iter().map(refit).collect();
        let lost: Vec<usize> = (0..atoms.len()).filter(|&atom| atoms[atom].is_none()).collect();
        for (old, new) in self.best.atoms.iter_mut().zip(atoms) {
            *old = new.unwrap_or_else(|| old.clone());
        }
        self.discard(&lost);
    }

    /// Replaces atoms that doubles got wrong by boxes, which are exact.
    pub fn discard(&mut self, atoms: &[usize]) {
        let rest = self.arrange(ruin::without(&self.best.formula, atoms), self.best.atoms.clone(), 0);
        self.best = self.patch(&rest);
    }

    /// Takes in an example. The best model agrees with it even if the search is interrupted.
    pub fn add(&mut self, features: Vec<Int>, label: bool, clue: Clue, watch: &Watch) -> Watched<()> {
        self.examples.keep_normals(&model::normals(&self.best.atoms, None));
        self.examples.push(features, label, clue);
        let new_wall = self.examples.survey(&mut self.rng);
        self.fitted.clear();
        self.work = 0;
        let (before, mut atoms) = (self.best.bits, self.best.atoms.clone());
        atoms.iter_mut().for_each(|atom| Arc::make_mut(atom).catch_up(&self.examples));
        for index in (0..atoms.len()).filter(|_| new_wall.is_some()) {
            atoms[index] = self
                .refit(&atoms[index].fit.sides.clone(), &atoms, index)
                .unwrap_or_else(|| atoms[index].clone());
        }
        let broken = self.settle(self.best.formula.clone(), atoms);
        self.weigh(8.0);
        let first =
            self.rebuild(broken.clone(), Plan { breadth: 3, steps: 6, ..Plan::under(f64::INFINITY) }, watch);
        self.best = match first {
            Ok(Some(model)) if model.bits < before + 12.0 => model,
            _ => {
                let patched = self.patch(&broken);
                self.best = patched.clone();
                first?.filter(|model| model.bits < patched.bits).unwrap_or(patched)
            }
        };
        self.anneal(&broken, before, new_wall.unwrap_or(0.0), watch)?;
        while let Some(merged) = self.merge(&self.best.clone()) {
            self.best = merged;
            watch.poll()?;
        }
        self.examples.clues.last_mut().expect("the example's").news = self.best.bits - before;
        Ok(())
    }

    /// Looks for a shorter model, the longer the more the latest example cost.
    fn anneal(&mut self, broken: &Model, before: f64, urgency: f64, watch: &Watch) -> Watched<()> {
        let surprise = ((self.best.bits - before - 3.0) / 12.0).clamp(urgency, 1.0);
        let narrowness = (NARROW / self.examples.features() as f64).powi(2).min(1.0);
        let budget = EFFORT * narrowness * (0.1 + surprise) * self.best.atoms.len().min(8) as f64;
        let mut current = self.best.clone();
        while (self.work as f64) < budget && !current.atoms.is_empty() {
            let ceiling = current.bits + HEAT * self.rng.sample::<f64, _>(rand_distr::Exp1);
            let penalty = self.rng.random_range(3.0..8.0);
            self.weigh(penalty);
            let model = if self.best.bits > before + 4.0 && broken.wrong.any() && self.rng.random_bool(0.15) {
                self.rebuild(broken.clone(), Plan::under(ceiling), watch)?
            } else {
                self.shake(&current, ceiling, watch)?
            };
            if let Some(model) = model.filter(|model| model.bits < ceiling) {
                if model.bits < self.best.bits {
                    self.best = model.clone();
                }
                current = model;
            }
        }
        Ok(())
    }
}
