//! Exact learning from counterexamples alone.
//!
//! The learner keeps the formulas of fewest bits that it can find for the examples so far, and asks about
//! their majority, with an integer plane near the centre of each atom's version space. `planes` prices one
//! atom, `search` arranges atoms into formulas, and `query` picks the planes to ask about.

mod hull;
mod hypothesis;
mod planes;
mod query;
mod reach;
mod search;

use std::sync::Arc;

use hull::Hull;
use hypothesis::{Hypothesis, Sketch};
use planes::{Clue, Examples};
use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use search::{Model, Search};

use crate::exact::Int;
use crate::geometry::polynomial::{Bounds, Halfspace, Lift};
use crate::geometry::shape::Shape;
use crate::logic::Formula;
use crate::watch::{Watch, Watched};

/// The learner gives up on examples that it cannot explain with this many atoms.
pub const MAX_ATOMS: usize = 200;
/// What a counterexample should add to the model.
const FAIR_BITS: f64 = 0.9;
/// After this many counterexamples of one label in a row, one of the other is called for, if at most so many have it.
const STARVING_RUN: usize = 10;
const MAX_LISTED: usize = 24;
/// With the best model, this many rivals make a majority.
const RIVALS: usize = 2;
/// On ranges of fewer bits even a rough vote may be right, and would then be taken for the rule.
const VOTING_BITS: usize = 8;

/// An example.
#[derive(Clone)]
struct Told {
    features: Vec<Int>,
    label: bool,
    /// The planes of the query that it answered.
    asked: Arc<[Halfspace]>,
}

/// Proposes formulas that agree with every example told so far.
pub struct Learner {
    lift: Lift,
    bounds: Bounds,
    /// The examples that the search holds are within `2^reach` of the point nearest to zero.
    reach: usize,
    search: Search,
    /// The examples that the search does not hold, since no hypothesis has got them wrong.
    waiting: Vec<Told>,
    /// How many examples have been told since the last proposal.
    fresh: usize,
    hull: Hull,
    /// How many deviations the planes of a query move towards making it true.
    lean: f64,
    hypothesis: Hypothesis,
    /// The best model alone, unless the hypothesis is just that. It agrees with every example too.
    best: Option<Hypothesis>,
    /// Whether the search has taken in an example since the hypothesis was made.
    stale: bool,
    /// Whether such an example refuted it, and not only the best model.
    refuted: bool,
    rng: Pcg64Mcg,
}

impl Learner {
    /// A learner of formulas over polynomials in the lift's monomials. The same seed gives the same run.
    pub fn new(bounds: Bounds, lift: Lift, seed: u64) -> Self {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        Self {
            search: Search::new(reach::scale(&bounds, &lift, reach::FIRST), lift.dimension(), rng.random()),
            lift,
            bounds,
            reach: reach::FIRST,
            waiting: Vec::new(),
            hull: Hull::default(),
            lean: 0.0,
            hypothesis: Hypothesis::vote(&[(Formula::Constant(false), Vec::new())], &[]),
            best: None,
            fresh: 0,
            stale: false,
            refuted: false,
            rng,
        }
    }

    /// The space.
    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    /// Adds an example. The point must be within the bounds, and not have been told with the other label.
    pub fn tell(&mut self, point: &[Int], label: bool) {
        let features = self.lift.apply(point).into_owned();
        self.waiting.push(Told { features, label, asked: self.hypothesis.planes.clone() });
        self.fresh += 1;
    }

    /// The next query, which agrees with every example, or `None` if that takes more than [`MAX_ATOMS`] atoms.
    ///
    /// While examples come one at a time, it is chosen for what its counterexample will tell, and may be long.
    pub fn propose(&mut self, watch: &Watch) -> Watched<Option<Shape>> {
        let shape = self.explain(MAX_ATOMS, self.fresh == 1, watch)?;
        self.fresh = 0;
        Ok(shape)
    }

    /// The shortest shape found that agrees with every example, or `None` if that takes more than `atoms` atoms.
    pub fn propose_within(&mut self, atoms: usize, watch: &Watch) -> Watched<Option<Shape>> {
        self.explain(atoms, false, watch)
    }

    /// The best single explanation behind the latest proposal.
    pub fn best(&self) -> Shape {
        self.best.as_ref().unwrap_or(&self.hypothesis).shape(&self.lift)
    }

    fn explain(&mut self, atoms: usize, inquiring: bool, watch: &Watch) -> Watched<Option<Shape>> {
        loop {
            watch.poll()?;
            if self.search.best.atoms.len() > atoms {
                return Ok(None);
            }
            if self.stale {
                self.choose(inquiring);
                self.stale = false;
            }
            // Examples told in bulk may be sorted, which would make them hug each other.
            let start = self.rng.random_range(0..self.waiting.len().max(1));
            let wrong = |&index: &usize| {
                let Told { features, label, .. } = &self.waiting[index];
                [&self.hypothesis]
                    .into_iter()
                    .chain(&self.best)
                    .any(|hypothesis| hypothesis.holds(features) != *label)
            };
            let Some(index) = (start..self.waiting.len()).chain(0..start).find(wrong) else {
                return Ok(Some(self.hypothesis.shape(&self.lift)));
            };
            self.admit(index, inquiring, watch)?;
        }
    }

    /// Hands a waiting counterexample to the search.
    fn admit(&mut self, index: usize, inquiring: bool, watch: &Watch) -> Watched<()> {
        let Told { features, label, asked } = self.waiting[index].clone();
        if label {
            self.hull.widen(&features, &self.lift, &self.bounds, watch)?;
        }
        self.waiting.swap_remove(index);
        self.stale = true;
        self.refuted |= self.hypothesis.holds(&features) != label;
        let reach = reach::to(&features[..self.lift.dimension()], &self.bounds);
        if reach > self.reach {
            self.reach = reach;
            self.search.rescale(reach::scale(&self.bounds, &self.lift, reach));
        }
        let (before, clue) = (self.search.best.bits, Clue::new(&features, asked, &self.bounds.0));
        let voting = inquiring && self.search.examples.scale.feature_bits() >= VOTING_BITS;
        self.search.add(features, label, clue, if voting { RIVALS } else { 0 }, watch)?;
        // A teacher with a choice may keep giving cheap counterexamples of one label. Leaning removes those.
        if !self.hypothesis.withholds(label) {
            let shortfall = (FAIR_BITS - (self.search.best.bits - before).abs()).max(0.0);
            self.lean = 0.9 * self.lean + 0.5 * if label { shortfall } else { -shortfall };
        }
        Ok(())
    }

    /// Makes the best explanation, and a new query if the last is refuted.
    fn choose(&mut self, inquiring: bool) {
        let doubtful = inquiring && self.hull.is_doubtful(self.lift.dimension());
        if !doubtful {
            self.keep_to_flat();
        }
        let equations = if doubtful { Vec::new() } else { self.hull.equations().to_vec() };
        let mut voices = vec![self.leader()];
        self.best = Some(Hypothesis::vote(&voices, &equations));
        if !std::mem::take(&mut self.refuted) {
            return;
        }
        let Search { best, rivals, examples, .. } = &self.search;
        let scarce = doubtful && 5 * examples.labels.count() <= 2 * examples.len();
        let wanted =
            if scarce { Some(true) } else { starved(examples).filter(|_| inquiring && equations.is_empty()) };
        if let Some(label) = wanted {
            self.hypothesis = Hypothesis::only(label, examples, self.lift.dimension());
            return;
        }
        let sketch = |model: &Model| {
            let planes = query::planes(model, examples, self.lean).into_iter().collect::<Option<_>>()?;
            (!model.wrong.any()).then(|| (model.formula.clone(), planes))
        };
        voices.extend(rivals.iter().filter(|_| rivals.len() == RIVALS && best.is_rough()).filter_map(sketch));
        let alone = self.best.take_if(|_| voices.len() == 1);
        self.hypothesis = alone.unwrap_or_else(|| Hypothesis::vote(&voices, &equations));
    }

    /// The best model with integer planes, once any atom that has none is replaced.
    fn leader(&mut self) -> Sketch {
        loop {
            let planes = query::planes(&self.search.best, &self.search.examples, self.lean);
            let failed: Vec<usize> = (0..planes.len()).filter(|&atom| planes[atom].is_none()).collect();
            if failed.is_empty() && !self.search.best.wrong.any() {
                return (self.search.best.formula.clone(), planes.into_iter().flatten().collect());
            }
            self.search.discard(&failed);
        }
    }

    /// Starts the search over if it holds examples off the hull's flat, which need no atoms of their own.
    fn keep_to_flat(&mut self) {
        let examples = &self.search.examples;
        let features = |example: usize| &examples.rows[example][..examples.features()];
        if !(0..examples.len()).all(|example| self.hull.contains(features(example))) {
            self.waiting.extend((0..examples.len()).map(|example| Told {
                features: features(example).to_vec(),
                label: examples.labels.get(example),
                asked: examples.clues[example].asked.clone(),
            }));
            let scale = reach::scale(&self.bounds, &self.lift, self.reach);
            self.search = Search::new(scale, self.lift.dimension(), self.rng.random());
        }
    }
}

/// The label that few examples have and that the teacher has long avoided.
///
/// Slivers around a few points can be turned for ever at little cost, so it is time to draw out another.
/// A cluster may be all that has its label, though, and would then be accepted as a list of points.
fn starved(examples: &Examples) -> Option<bool> {
    let label = !examples.labels.get(examples.len().checked_sub(1)?);
    let rare: Vec<usize> = examples.labels.equal_to(label).ones().collect();
    let first = &examples.rows[*rare.first()?];
    let is_near =
        |&example: &usize| examples.rows[example].iter().zip(first).all(|(a, b)| (a - b).bits() <= 3);
    let avoided = examples.len() - rare.last()? > STARVING_RUN;
    let listable = rare.len() <= MAX_LISTED && (rare.len() < 3 || !rare.iter().all(is_near));
    (avoided && listable && examples.scale.feature_bits() >= VOTING_BITS).then_some(label)
}
