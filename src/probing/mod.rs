//! Learns a Boolean function of halfspaces by asking about points of its own choice.
//!
//! The atoms found so far cut the space into *cells*, and a cell with both labels is a *conflict*.
//! A round resolves every conflict with new atoms, fits a formula to the cells, and tests that on a
//! few probes. It ends when the probes agree.

mod arena;
mod atom;
mod cloud;
mod conjecture;
mod crossing;
mod facet;
mod knowledge;
mod lab;
mod periods;
mod repair;
mod resolve;
mod room;
mod selftest;
mod slices;
mod start;
mod thin;
mod unify;

use rand::prelude::*;

use arena::Arena;
use conjecture::Conjecture;
use knowledge::Knowledge;
use lab::Lab;
pub use lab::Oracle;

use crate::exact::Int;
use crate::geometry::polynomial::{Bounds, Lift, Point};
use crate::geometry::shape::Shape;
use crate::logic::{self, Effort};
use crate::watch::{Watch, Watched};

type Random = rand_pcg::Pcg64Mcg;

/// Past this many atoms a function has no short rule.
pub const MAX_ATOMS: usize = 256;

/// What is known of a run before it starts.
#[derive(Default)]
pub struct Setting {
    /// The same seed gives the same run.
    pub seed: u64,
    /// Whether no teacher will point out what the engine misses.
    pub alone: bool,
    /// How many points the oracle labels in the time of one.
    pub workers: usize,
    /// The variables whose values are codes in no order.
    pub categories: Vec<usize>,
    /// Numbers by which the function may take remainders.
    pub moduli: Vec<Int>,
}

/// The probing engine.
pub struct Prober {
    known: Knowledge,
    conjecture: Conjecture,
    rng: Random,
    alone: bool,
    workers: usize,
}

impl Prober {
    /// An engine that knows no point yet.
    pub fn new(bounds: Bounds, lift: Lift, setting: Setting) -> Self {
        let Setting { seed, alone, workers, categories, mut moduli } = setting;
        moduli.retain(|modulus| *modulus > Int::ONE);
        let known = Knowledge::new(Arena::new(bounds, &categories, !lift.is_linear()), lift, moduli);
        Self {
            known,
            conjecture: Conjecture::default(),
            rng: Random::seed_from_u64(seed),
            alone,
            workers: workers.clamp(1, 64),
        }
    }

    /// Adds a labelled point; false if it is out of bounds, or was seen with the other label.
    pub fn tell(&mut self, point: Point, label: bool) -> bool {
        if let Some(record) = self.known.find(&point) {
            return self.known.records[record].label == label;
        }
        let inside = self.known.arena.bounds.contains(&point);
        if inside {
            self.known.record(point, label, true);
        }
        inside
    }

    /// Probes until a short shape fits every point seen; `None` if that takes too many atoms.
    pub fn propose(&mut self, oracle: Oracle, watch: &Watch) -> Watched<Option<Shape>> {
        let thoroughness = if self.alone { 3.0 } else { 1.0 };
        let mut lab = Lab {
            known: &mut self.known,
            rng: &mut self.rng,
            oracle: &mut *oracle,
            watch,
            workers: self.workers,
            alone: self.alone,
        };
        let mut walked = false;
        loop {
            lab.unify()?;
            let limit = lab.known.conjecture_limit();
            if let Some(shape) = lab.conjecture(&mut self.conjecture, limit)? {
                return Ok(Some(shape));
            }
            if lab.known.atoms.len() > MAX_ATOMS {
                return Ok(None);
            }
            if lab.known.surprise(0).is_some() || lab.known.conflict().is_some() {
                lab.mend(&mut walked)?;
                continue;
            }
            walked = false;
            if lab.self_test(thoroughness)? {
                continue;
            }
            let formula = lab.known.fitted(Effort::Thorough, watch)?;
            if logic::size(&formula) >= logic::size(&lab.known.formula) {
                lab.known.settle_on(lab.known.pruned_formula(watch)?);
                return lab.known.shape(&lab.known.formula, watch).map(Some);
            }
            lab.known.settle_on(formula);
        }
    }

    /// The shape that fits most of each cell's points, without asking anything.
    pub fn best(&self, watch: &Watch) -> Watched<Shape> {
        self.known.shape(&self.known.fitted(Effort::Quick, watch)?, watch)
    }
}
