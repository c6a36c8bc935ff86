//! Exact learning from counterexamples alone.
//!
//! The learner keeps the formula of fewest bits that it can find for the examples so far, and asks about
//! an integer plane near the centre of each atom's version space. `planes` prices one atom, `search`
//! arranges atoms into formulas, and `query` picks the planes to ask about.

mod hull;
mod planes;
mod query;
mod search;

use std::sync::Arc;

use hull::Hull;
use planes::{Clue, Scale};
use query::{Choice, polarities};
use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use search::Search;

use crate::exact::Int;

use crate::geometry::polynomial::{Bounds, Halfspace, Lift};
use crate::geometry::shape::{Comparison, Shape, Test};
use crate::logic::{Bits, Formula, Gate};
use crate::watch::{Watch, Watched};

/// The learner gives up on examples that it cannot explain with this many atoms.
pub const MAX_ATOMS: usize = 200;
/// Planes are first sought within this many bits of zero, and then in steps of `REACH_STEP` more.
const FIRST_REACH: usize = 8;
const REACH_STEP: usize = 4;
/// What a counterexample should add to the model.
const FAIR_BITS: f64 = 1.1;

/// A formula over canonical halfspaces, of which the last few stand for their boundaries.
struct Hypothesis {
    planes: Arc<[Halfspace]>,
    equations_from: usize,
    formula: Formula,
}

impl Hypothesis {
    fn holds(&self, features: &[Int]) -> bool {
        let sign = |(index, plane): (usize, &Halfspace)| {
            if index < self.equations_from { plane.holds(features) } else { plane.level(features).is_zero() }
        };
        self.formula.holds(&self.planes.iter().enumerate().map(sign).collect::<Bits>())
    }
}

/// Proposes formulas that agree with every example told so far.
pub struct Learner {
    lift: Lift,
    bounds: Bounds,
    /// The examples that the search holds are within `2^reach` of the point nearest to zero.
    reach: usize,
    search: Search,
    /// The examples that no hypothesis has got wrong yet, as features.
    waiting: Vec<(Vec<Int>, bool)>,
    hull: Hull,
    /// How many deviations the planes of a query move towards making it true.
    lean: f64,
    hypothesis: Hypothesis,
    /// Whether the search has taken in an example since the hypothesis was made.
    stale: bool,
    rng: Pcg64Mcg,
}

impl Learner {
    /// A learner of formulas over polynomials in the lift's monomials. The same seed gives the same run.
    pub fn new(bounds: Bounds, lift: Lift, seed: u64) -> Self {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        Self {
            search: Search::new(scale(&bounds, &lift, FIRST_REACH), lift.dimension(), rng.random()),
            lift,
            bounds,
            reach: FIRST_REACH,
            waiting: Vec::new(),
            hull: Hull::default(),
            lean: 0.0,
            hypothesis: Hypothesis {
                planes: Arc::new([]),
                equations_from: 0,
                formula: Formula::Constant(false),
            },
            stale: false,
            rng,
        }
    }

    /// The space.
    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    /// Adds an example. The point must be within the bounds, and not have been told with the other label.
    pub fn tell(&mut self, point: &[Int], label: bool) {
        self.waiting.push((self.lift.apply(point).into_owned(), label));
    }

    /// A shape that agrees with every example, or `None` if that takes more than [`MAX_ATOMS`] atoms.
    pub fn propose(&mut self, watch: &Watch) -> Watched<Option<Shape>> {
        self.propose_within(MAX_ATOMS, watch)
    }

    /// The same, with a limit of one's own.
    pub fn propose_within(&mut self, atoms: usize, watch: &Watch) -> Watched<Option<Shape>> {
        loop {
            watch.poll()?;
            if self.search.best.atoms.len() > atoms {
                return Ok(None);
            }
            if self.stale {
                (self.hypothesis, self.stale) = (self.choose(), false);
            }
            // Examples told in bulk may be sorted, which would make them hug each other.
            let start = self.rng.random_range(0..self.waiting.len().max(1));
            let wrong =
                |&index: &usize| self.hypothesis.holds(&self.waiting[index].0) != self.waiting[index].1;
            let Some(index) = (start..self.waiting.len()).chain(0..start).find(wrong) else {
                return Ok(Some(self.best()));
            };
            self.admit(index, watch)?;
        }
    }

    /// The latest hypothesis.
    pub fn best(&self) -> Shape {
        let Hypothesis { planes, equations_from, formula } = &self.hypothesis;
        Shape::new(formula, |at| Comparison::new(&self.lift, &planes[at], Test::plain(at >= *equations_from)))
    }

    /// Hands a waiting counterexample to the search.
    fn admit(&mut self, index: usize, watch: &Watch) -> Watched<()> {
        let (features, label) = self.waiting[index].clone();
        let point = &features[..self.lift.dimension()];
        if label {
            self.hull.widen(&features, &self.lift, &self.bounds, watch)?;
        }
        self.waiting.swap_remove(index);
        self.stale = true;
        let distances = point.iter().zip(&self.bounds.0).map(|(value, ends)| (value - anchor(ends)).bits());
        let reach = (distances.max().unwrap_or(0) + 1).next_multiple_of(REACH_STEP);
        if reach > self.reach {
            self.reach = reach;
            self.search.rescale(scale(&self.bounds, &self.lift, reach));
        }
        let (before, clue) =
            (self.search.best.bits, Clue::new(&features, self.hypothesis.planes.clone(), &self.bounds.0));
        self.search.add(features, label, clue, watch)?;
        // A teacher with a choice may keep giving cheap counterexamples of one label. Leaning removes those.
        let shortfall = (FAIR_BITS - (self.search.best.bits - before).abs()).max(0.0);
        self.lean = 0.9 * self.lean + 0.5 * if label { shortfall } else { -shortfall };
        Ok(())
    }

    /// Integer planes for the best model, within the flat that the positive points span.
    fn choose(&mut self) -> Hypothesis {
        loop {
            let (model, examples) = (&self.search.best, &self.search.examples);
            let leans =
                polarities(&model.formula, model.atoms.len()).into_iter().map(|sign| sign * self.lean);
            let choose = |((atom, sides), lean): ((&Arc<planes::Atom>, _), _)| {
                Choice { examples, sides, lean }.plane(&atom.fit)
            };
            let chosen: Vec<_> = model.atoms.iter().zip(&model.duties).zip(leans).map(choose).collect();
            let failed: Vec<usize> = (0..chosen.len()).filter(|&atom| chosen[atom].is_none()).collect();
            if !failed.is_empty() || model.wrong.any() {
                self.search.discard(&failed);
                continue;
            }
            let (mut planes, signs): (Vec<_>, Vec<_>) =
                chosen.iter().flatten().map(Halfspace::canonical).unzip();
            let formula = model.formula.substitute(&|atom| Formula::Literal(atom, signs[atom]));
            planes.extend(self.hull.equations.iter().cloned());
            let formula =
                Formula::join(Gate::And, (signs.len()..planes.len()).map(Formula::atom).chain([formula]));
            return Hypothesis { planes: planes.into(), equations_from: signs.len(), formula };
        }
    }
}

/// The value within these ends that is nearest to zero.
fn anchor((low, high): &(Option<Int>, Option<Int>)) -> Int {
    let raised = low.iter().cloned().fold(Int::ZERO, Int::max);
    high.iter().cloned().fold(raised, Int::min)
}

/// The scale of the part of the space within `2^reach` of its point nearest to zero.
fn scale(bounds: &Bounds, lift: &Lift, reach: usize) -> Scale {
    let radius = Int::ONE << reach;
    let near = |ends: &(Option<Int>, Option<Int>)| {
        let (low, high) = (anchor(ends) - &radius, anchor(ends) + &radius);
        (ends.0.iter().cloned().fold(low, Int::max), ends.1.iter().cloned().fold(high, Int::min))
    };
    let variables: Vec<(Int, Int)> = bounds.0.iter().map(near).collect();
    let range = |monomial: &Vec<usize>| {
        monomial.iter().map(|&variable| &variables[variable]).fold((Int::ONE, Int::ONE), |(a, b), (c, d)| {
            let mut corners = [&a * c, a * d, &b * c, b * d];
            corners.sort();
            let [least, _, _, greatest] = corners;
            (least, greatest)
        })
    };
    Scale::new(&lift.monomials().iter().map(range).collect::<Vec<_>>())
}
