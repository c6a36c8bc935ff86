//! Iterated local search for the model of fewest bits.

use rand::prelude::*;
use rand_distr::Exp1;

use super::growth::MAX_LEAVES;
use super::model::Model;
use super::moves::Mover;
use crate::logic::{self, Table};
use crate::watch::Watched;

/// A round that saves this many bits shows that the search is not done, and earns it more work.
const BREAKTHROUGH: f64 = 12.0;
/// The most work, as a multiple of the usual.
const MAX_OVERTIME: u64 = 4;
/// The mean rise in bits that a step of the walk may make.
const HEAT: f64 = 2.0;
const MAX_REWEIGHINGS: usize = 10;
/// Past this many atoms, fitting a formula anew takes longer than it is worth.
const MAX_REWRITTEN_ATOMS: usize = 16;

/// What makes one model better than another.
#[derive(Debug, Clone, Copy)]
pub enum Goal {
    /// The fewest bits, with this weight on those of the rule.
    Cheapest(f64),
    /// The shortest rule with no more errors than this.
    Within(usize),
}

impl Goal {
    fn rank(self, model: &Model) -> (usize, usize, f64) {
        match self {
            Self::Cheapest(thrift) => (0, 0, model.cost(thrift)),
            Self::Within(allowed) => {
                (model.errors.saturating_sub(allowed), model.atoms.len(), model.cost(1.0))
            }
        }
    }
}

/// A search on one sample. `best` stays good if the search is interrupted.
pub struct Search<'a> {
    pub mover: Mover<'a>,
    pub goal: Goal,
    pub best: Model,
}

impl Search<'_> {
    pub fn offer(&mut self, model: &Model) {
        if self.goal.rank(model) < self.goal.rank(&self.best) {
            self.best = model.clone();
        }
    }

    /// Walks from the best model and from new ones by turns, until that stops paying or the work is done.
    pub fn explore(&mut self, thrift: f64, work: u64, restarts: bool) -> Watched<()> {
        let (sample, mut fruitless) = (self.mover.sample, 0);
        let (mut end, latest) = (sample.spent() + work, sample.spent() + MAX_OVERTIME * work);
        for round in 0.. {
            let before = self.best.cost(thrift);
            let share = sample.spent() + work / 3;
            match round % 4 {
                0 if round == 0 => self.walk(self.best.clone(), thrift, share).map(drop)?,
                1 if restarts => self.walk_from_cover(thrift, share)?,
                3 if restarts => self.overshoot(Model::constant(sample), thrift, share)?,
                _ => self.overshoot(self.best.clone(), thrift, share)?,
            }
            let saved = before - self.best.cost(thrift);
            fruitless = if saved > 2.0 { 0 } else { fruitless + 1 };
            if saved > BREAKTHROUGH {
                end = end.max(sample.spent() + work / 2).min(latest);
            }
            let perfect = self.best.errors == 0 && self.best.atoms.len() < 2;
            if perfect || sample.spent() >= end || fruitless >= if restarts { 4 } else { 1 } {
                break;
            }
        }
        Ok(())
    }

    /// Atoms that pay only together are found by growing too far and then pruning.
    fn overshoot(&mut self, start: Model, thrift: f64, end: u64) -> Watched<()> {
        let grown = self.walk(start, 0.5 * thrift, self.mover.sample.spent().midpoint(end))?;
        self.walk(grown, thrift, end).map(drop)
    }

    /// Keeps to one feature an atom. An oblique atom that blurs several such would be hard to undo.
    fn walk_from_cover(&mut self, thrift: f64, end: u64) -> Watched<()> {
        let mover = &mut self.mover;
        (mover.tilts, mover.thrift) = (false, thrift);
        let quarter = end.saturating_sub(mover.sample.spent()) / 4;
        let mut cover = |label| {
            let model = mover.cover(label, mover.sample.spent() + quarter)?;
            mover.settle(model, &mut Vec::new())
        };
        let (trues, falses) = (cover(true)?, cover(false)?);
        self.walk(if trues.cost(thrift) <= falses.cost(thrift) { trues } else { falses }, thrift, end)?;
        self.mover.tilts = true;
        Ok(())
    }

    /// Seeks the shortest model with at most `allowed` errors, by changing the weight of a rule's bits.
    pub fn meet(&mut self, allowed: usize, mut thrift: f64, work: u64) -> Watched<()> {
        let sample = self.mover.sample;
        self.goal = Goal::Within(allowed);
        self.offer(&Model::constant(sample));
        let (mut model, loose) = (self.best.clone(), self.best.errors <= allowed);
        for _ in 0..MAX_REWEIGHINGS {
            if (model.errors <= allowed) != loose || (loose && (allowed == 0 || model.atoms.is_empty())) {
                break;
            }
            thrift *= if loose { 3.0 } else { 0.4 };
            model = self.walk(model, thrift, sample.spent() + work / 2)?;
        }
        // Between two weights lie rules that are one subformula shorter.
        self.mover.thrift = thrift;
        for _ in 0..if allowed > 0 { 4 * self.best.formula.leaves() } else { 0 } {
            let ruined = self.mover.ruin(&self.best);
            self.offer(&ruined);
        }
        Ok(())
    }

    /// The cheapest model met on a walk that ends when it stalls, or when the work spent reaches `end`.
    pub fn walk(&mut self, start: Model, thrift: f64, end: u64) -> Watched<Model> {
        self.mover.thrift = thrift;
        let mut current = self.mover.settle(start, &mut Vec::new())?;
        self.offer(&current);
        let (mut cheapest, mut stalled) = (current.clone(), 0);
        while stalled < 25 + 8 * cheapest.formula.leaves() && self.mover.sample.spent() < end {
            let next = self.step(&current)?;
            self.offer(&next);
            stalled = if next.cost(thrift) < cheapest.cost(thrift) - 1.0 { 0 } else { stalled + 1 };
            if next.cost(thrift) < cheapest.cost(thrift) {
                cheapest = next.clone();
            }
            if next.cost(thrift)
                < current.cost(thrift) + thrift * HEAT * self.mover.rng.sample::<f64, _>(Exp1)
            {
                current = next;
            }
        }
        let rewritten = self.rewritten(&cheapest)?;
        self.offer(&rewritten);
        Ok(if rewritten.cost(thrift) < cheapest.cost(thrift) { rewritten } else { cheapest })
    }

    fn step(&mut self, model: &Model) -> Watched<Model> {
        let mover = &mut self.mover;
        mover.watch.poll()?;
        let (mut fitted, atoms) = (mover.fitted(model), model.atoms.len());
        let may_grow = model.formula.leaves() < MAX_LEAVES;
        let changed = match mover.rng.random_range(0..20) {
            _ if atoms == 0 => mover.grow(model)?,
            0..8 if model.errors > 0 && may_grow => mover.grow(model)?,
            8..12 => {
                let atom = mover.rng.random_range(0..atoms);
                mover.refit_atom(model, atom)
            }
            12..14 if atoms > 1 => mover.regraft(model),
            _ => {
                let mut rebuilt = mover.ruin(model);
                if mover.rng.random_bool(0.5) {
                    rebuilt = mover.settle(rebuilt, &mut fitted)?;
                    self.offer(&rebuilt);
                }
                self.mover.grow(&rebuilt)?
            }
        };
        self.mover.settle(changed, &mut fitted)
    }

    /// A formula that may be shorter, with the same value in every row.
    fn rewritten(&self, model: &Model) -> Watched<Model> {
        let atoms = model.atoms.len();
        if !(3..=MAX_REWRITTEN_ATOMS).contains(&atoms) {
            return Ok(model.clone());
        }
        let table =
            Table { columns: model.table.columns.clone(), labels: &model.wrong ^ &model.table.labels };
        let table = table.project(&Vec::from_iter(0..atoms));
        let formula = logic::fit(&table, &vec![1.0; atoms], Some(&model.formula), self.mover.watch)?;
        self.mover.sample.spend(20 * atoms * self.mover.sample.len());
        Ok(model.with_formula(self.mover.sample, &formula))
    }
}
