//! Carries one model past a new example: a first repair, and then a search for a shorter one.

use std::sync::Arc;

use rand::prelude::*;

use super::mend::Plan;
use super::{Model, Search};
use crate::watch::{Watch, Watched};

/// Mends after a surprising example, for each atom of the model.
const EFFORT: f64 = 10.0;
/// The share of that which any example gets.
const ROUTINE: f64 = 0.03;
/// Past this many features, or this many numbers in all the examples, fewer mends make up for their cost.
const NARROW: f64 = 10.0;
const FEW: f64 = 700.0;
/// The mean number of bits by which a worse model may still be taken up.
const HEAT: f64 = 1.5;

impl Search {
    /// Makes the best model the shortest found near one that has not met the newest example.
    ///
    /// It agrees with every example even if the search is interrupted.
    pub(super) fn follow(&mut self, model: &Model, new_wall: Option<f64>, watch: &Watch) -> Watched<()> {
        self.work = 0;
        let (before, mut atoms) = (model.bits, model.atoms.clone());
        atoms.iter_mut().for_each(|atom| Arc::make_mut(atom).catch_up(&self.examples));
        for index in (0..atoms.len()).filter(|_| new_wall.is_some()) {
            atoms[index] = self
                .refit(&atoms[index].fit.sides.clone(), &atoms, index)
                .unwrap_or_else(|| atoms[index].clone());
        }
        let broken = self.settle(model.formula.clone(), atoms);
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
        Ok(())
    }

    /// Looks for a shorter model, the longer the more the latest example cost.
    fn anneal(&mut self, broken: &Model, before: f64, urgency: f64, watch: &Watch) -> Watched<()> {
        let surprise = ((self.best.bits - before - 3.0) / 12.0).clamp(urgency, 1.0);
        let features = self.examples.features() as f64;
        let ease = (NARROW / features).powi(2).min(FEW / (features * self.examples.len() as f64)).min(1.0);
        let budget = EFFORT * ease * (ROUTINE + surprise) * self.best.atoms.len().min(8) as f64;
        let mut current = self.best.clone();
        while (self.work as f64) < budget && !current.atoms.is_empty() {
            let ceiling = current.bits + HEAT * self.rng.sample::<f64, _>(rand_distr::Exp1);
            let penalty = self.rng.random_range(4.5..12.0);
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
