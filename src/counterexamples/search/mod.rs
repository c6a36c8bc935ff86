//! Keeps the model of fewest bits that it can find for the examples so far, and some that rival it.

mod anneal;
mod mend;
mod model;
mod ruin;

use std::sync::Arc;

pub use model::Model;
use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::planes::{Atom, Clue, Examples, Scale, Sides};
use crate::exact::Int;
use crate::logic::{Bits, Formula};
use crate::watch::{Watch, Watched};

/// An example that costs the best model this many bits has several explanations, which become rivals.
const SURPRISE: f64 = 5.0;
/// A rival that falls this many bits behind is given up.
const MAX_LAG: f64 = 50.0;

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
    /// Other models that agree with every example and are not much longer, the shortest first.
    pub rivals: Vec<Model>,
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
            rivals: Vec::new(),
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
        self.rivals.clear();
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

    /// Takes in an example, with room for this many rivals. The best model agrees with it even if interrupted.
    pub fn add(
        &mut self,
        features: Vec<Int>,
        label: bool,
        clue: Clue,
        seats: usize,
        watch: &Watch,
    ) -> Watched<()> {
        let (leader, mut rivals) = (self.best.clone(), std::mem::take(&mut self.rivals));
        let in_use = rivals.iter().chain([&leader]).flat_map(|model| model::normals(&model.atoms, None));
        self.examples.keep_normals(&in_use.collect::<Vec<_>>());
        self.examples.push(features, label, clue);
        let new_wall = self.examples.survey(&mut self.rng);
        self.fitted.clear();
        self.follow(&leader, new_wall, watch)?;
        let mut models = vec![self.best.clone()];
        rivals.resize(
            if self.best.bits > leader.bits + SURPRISE { seats } else { seats.min(rivals.len()) },
            leader,
        );
        for rival in &rivals {
            let followed = self.follow(rival, new_wall, watch);
            models.push(std::mem::replace(&mut self.best, models[0].clone()));
            followed?;
        }
        models.sort_by(|a, b| a.bits.total_cmp(&b.bits));
        self.best = models.remove(0);
        for model in models.into_iter().filter(|model| model.bits < self.best.bits + MAX_LAG) {
            if !self.rivals.iter().chain([&self.best]).any(|other| other.resembles(&model)) {
                self.rivals.push(model);
            }
        }
        Ok(())
    }
}
