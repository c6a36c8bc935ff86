//! Short rules for labelled rows, some of whose labels may be wrong.
//!
//! A rule pays in bits for its atoms and for the rows that it gets wrong ([`prices`]), and an iterated local
//! search seeks the cheapest. It finds the rule's outline on a few rows and refines it on ever more.

mod atom;
mod cuts;
mod exact;
mod growth;
mod logistic;
mod model;
mod moves;
mod oblique;
mod points;
mod prices;
mod rounding;
mod sample;
mod search;

use std::time::Instant;

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

use self::atom::Atom;
use self::model::Model;
use self::moves::Mover;
pub use self::points::{Column, Points};
use self::sample::Sample;
use self::search::{Goal, Search};
use crate::geometry::shape::Shape;
use crate::logic::{Bits, Formula};
use crate::watch::{Interrupted, Watch, Watched};

const FIRST_STAGE_ROWS: usize = 1500;
/// A stage of more rows only refines the rule that it is given.
const RESTART_ROWS: usize = 12_000;
const STAGE_GROWTH: usize = 4;
/// The most feature values that one stage holds.
const MAX_STAGE_VALUES: usize = 1 << 25;
/// The work of one stage at an effort of one, and what each feature value adds.
const STAGE_WORK: f64 = 6e8;
const VALUE_WORK: f64 = 500.0;

/// How to search.
pub struct Options<'a> {
    /// Seek the shortest rule with no more errors than this, instead of the one of fewest bits.
    pub allowed: Option<usize>,
    /// Scales the work; one is usual.
    pub effort: f64,
    /// The same seed gives the same rule, unless the deadline cuts in.
    pub seed: u64,
    /// When to return the best rule so far.
    pub deadline: Option<Instant>,
    /// Earlier fits to the same points, to start from.
    pub starts: Vec<&'a Fit>,
}

/// The outcome of a search.
pub struct Fit {
    /// The rule, over the variables' codes.
    pub shape: Shape,
    /// Its exact value in every row, those that it was not fitted to included.
    pub values: Bits,
    /// The bits of the rule and its errors.
    pub bits: f64,
    /// Those bits, as a share of what a constant takes.
    pub compression: f64,
    /// False if the deadline ended the search.
    pub finished: bool,
    outline: Outline,
}

/// A model apart from any sample.
#[derive(Clone)]
struct Outline {
    atoms: Vec<Atom>,
    formula: Formula,
}

impl From<&Model> for Outline {
    fn from(model: &Model) -> Self {
        let atoms = model.atoms.iter().map(|atom| Atom::clone(atom)).collect();
        Self { atoms, formula: model.formula.clone() }
    }
}

/// A short rule for the labels of the `training` rows, of which there is at least one.
pub fn fit(
    points: &Points,
    labels: &Bits,
    training: &Bits,
    options: &Options,
    watch: &Watch,
) -> Watched<Fit> {
    let mut rng = Pcg64Mcg::seed_from_u64(options.seed);
    let mut rows: Vec<usize> = training.ones().collect();
    let all = rows.len();
    rows.shuffle(&mut rng);
    rows.truncate(MAX_STAGE_VALUES / points.monomials().len());
    let mut sizes = vec![rows.len()];
    // A start has already been through the early stages.
    while options.starts.is_empty() && sizes[0] > 2 * FIRST_STAGE_ROWS {
        sizes.insert(0, (sizes[0] / STAGE_GROWTH).max(FIRST_STAGE_ROWS));
    }

    let late = || options.deadline.is_some_and(|deadline| Instant::now() >= deadline);
    let raised = std::cell::Cell::new(false);
    let check = || {
        watch.poll().inspect_err(|_| raised.set(true))?;
        if late() { Err(Interrupted) } else { Ok(()) }
    };
    let timed = Watch::new(&check);

    let mut starts: Vec<Outline> = options.starts.iter().map(|fit| fit.outline.clone()).collect();
    for size in sizes {
        let last = size == rows.len();
        rows[..size].sort_unstable();
        let sample = Sample::new(points, labels, &rows[..size], watch)?;
        let earlier: Vec<Model> =
            starts.iter().map(|start| Model::new(&sample, &start.atoms, &start.formula)).collect();
        let noise = earlier.iter().map(|model| model.errors).min().filter(|_| size > 2 * FIRST_STAGE_ROWS);
        let thrift = prices::thrift(noise.unwrap_or(0), size);
        let mover = Mover { sample: &sample, rng: &mut rng, watch: &timed, thrift, tilts: true };
        let mut search = Search { mover, goal: Goal::Cheapest(thrift), best: Model::constant(&sample) };
        earlier.iter().for_each(|model| search.offer(model));

        let work =
            (options.effort * (STAGE_WORK + VALUE_WORK * (size * sample.features.len()) as f64)) as u64;
        let mut outcome = search.explore(thrift, work, size <= RESTART_ROWS);
        if let Some(allowed) = options.allowed.filter(|_| last && outcome.is_ok()) {
            outcome = search.meet(allowed * size / all, thrift, work);
        }
        if raised.get() {
            return Err(Interrupted);
        }
        starts = vec![Outline::from(&search.best)];
        if last || outcome.is_err() {
            let (shape, values) = exact::shape(&search.best, &sample);
            let bits = search.best.cost(thrift);
            let compression = bits / Model::constant(&sample).cost(thrift).max(1.0);
            return Ok(Fit {
                shape,
                values,
                bits,
                compression,
                finished: outcome.is_ok(),
                outline: starts.remove(0),
            });
        }
    }
    unreachable!("the last stage returns")
}
