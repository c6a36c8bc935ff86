//! Adds clauses to a model.

use rand::prelude::*;

use super::cuts::{Cut, Task, better};
use super::model::Model;
use super::moves::{Fitted, Mover};
use super::prices;
use crate::logic::{Bits, Formula, Gate};
use crate::watch::Watched;

const MAX_CLAUSE: usize = 8;
/// No rule that a person would read is longer.
pub const MAX_LEAVES: usize = 256;
/// A cover is drawn as if few rows will be wrong in the end, which makes each error dear.
const COVER_PRICE: f64 = 4.0;
const COVER_DRAWS: usize = 4;

/// A conjunction over a model's atoms, followed by `added`.
struct Clause {
    literals: Vec<Formula>,
    added: Fitted,
    /// The bits that it saves.
    worth: f64,
}

impl Mover<'_> {
    /// Covers the rows of one label with nearly pure clauses, until the work spent reaches `end`.
    ///
    /// No clause need pay while most rows are still wrong, so this finds rules that single steps do not lead to.
    pub fn cover(&mut self, label: bool, end: u64) -> Watched<Model> {
        let mut model = Model::new(self.sample, &[], &Formula::Constant(!label));
        let harm = self.rng.random_range(3.0..10.0);
        while model.formula.leaves() < MAX_LEAVES && self.sample.spent() < end {
            let open = (&model.wrong ^ &model.table.labels).equal_to(!label);
            let mut best = Clause { literals: Vec::new(), added: Vec::new(), worth: 0.0 };
            for seed in (&open & &model.wrong).ones().sample(self.rng, COVER_DRAWS) {
                let clause = self.conjunction(&model, open.clone(), seed, COVER_PRICE, harm)?;
                best = if clause.worth > best.worth { clause } else { best };
            }
            if best.literals.is_empty() {
                break;
            }
            let formula = flipped(model.formula.clone(), !label, Formula::join(Gate::And, best.literals));
            model = model.with_atoms(self.sample, &formula, &best.added);
        }
        Ok(model)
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
        let price = prices::error(model.errors, self.sample.len());
        let Clause { literals, added, .. } = self.conjunction(model, open, seed, price, 1.0)?;
        if literals.is_empty() {
            return Ok(model.clone());
        }
        let clause = Formula::join(Gate::And, literals);
        let formula = model.formula.replace(index, |old| {
            if parity { Formula::join(Gate::Xor, [old, clause]) } else { flipped(old, value, clause) }
        });
        Ok(model.with_atoms(self.sample, &formula, &added))
    }

    /// Literals that together hold on many wrong rows among `open`, and on few right ones.
    ///
    /// A wrong row is worth `price` bits, and a right one costs `harm` times as much.
    fn conjunction(
        &mut self,
        model: &Model,
        mut open: Bits,
        seed: usize,
        price: f64,
        harm: f64,
    ) -> Watched<Clause> {
        let (seeded, oblique) = (self.rng.random_bool(0.4), self.tilts && self.rng.random_bool(0.5));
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
            bits += 0.5 * self.thrift * prices::atom(&atom, self.sample);
            literals.push(Formula::Literal(model.atoms.len() + added.len(), sign));
            added.push(self.with_signs(atom));
            open &= &added[added.len() - 1].1.equal_to(sign);
            let mended = open.count_shared(&model.wrong) as f64;
            let net = price * (mended - harm * (open.count() as f64 - mended)) - bits;
            if net > best.0 {
                best = (net, literals.len());
            }
        }
        literals.truncate(best.1);
        Ok(Clause { literals, added, worth: best.0 })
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
}

/// The formula, no longer `value` where the clause holds.
fn flipped(formula: Formula, value: bool, clause: Formula) -> Formula {
    if value {
        Formula::join(Gate::And, [formula, !clause])
    } else {
        Formula::join(Gate::Or, [formula, clause])
    }
}
