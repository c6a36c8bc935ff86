//! Single changes to a model that get one example right, and chains of them that get all right.

use std::sync::Arc;

use rand::prelude::*;

use super::Search;
use super::model::{LEAF_BITS, Model, gate_bits, normals, repeat_bits};
use crate::counterexamples::planes::{Atom, Attempt, Fit};
use crate::logic::{Bits, Formula, Gate, Place};
use crate::watch::{Watch, Watched};

/// The most atoms that one mend tries to move.
const MAX_MOVES: usize = 4;
/// A chain of mends seldom wins back more bits than this.
const LEEWAY: f64 = 7.0;

/// How a chain of mends goes.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    /// The chain ends once the model costs well over this.
    pub ceiling: f64,
    pub steps: usize,
    /// How many of the cheapest changes each mend settles and compares.
    pub breadth: usize,
    /// Atoms of an earlier model that may come back.
    pub spare: &'a [Arc<Atom>],
    /// An atom that the first mend leaves alone.
    pub taboo: Option<&'a Arc<Atom>>,
    /// Whether new operands may only join a parity at the root.
    pub parity: bool,
}

impl Plan<'_> {
    pub fn under(ceiling: f64) -> Self {
        Self { ceiling, steps: 12, breadth: 1, spare: &[], taboo: None, parity: false }
    }
}

/// Where a new operand may go.
pub struct Site {
    pub place: usize,
    pub gate: Gate,
    /// The examples whose value the operand could flip.
    pub decides: Bits,
    /// The price of the gate, unless it is there already.
    pub bits: f64,
}

/// Every site that decides some example.
pub fn sites<'a>(places: &'a [Place]) -> impl Iterator<Item = Site> + 'a {
    places.iter().enumerate().flat_map(|(index, place)| {
        [Gate::And, Gate::Or, Gate::Xor].into_iter().filter(|&gate| Some(gate) != place.under).filter_map(
            move |gate| {
                let decides = if gate == Gate::Xor {
                    place.decides.clone()
                } else {
                    place.value.equal_to(gate.neutral()) & &place.decides
                };
                let open = matches!(place.formula, Formula::Node(own, _) if *own == gate);
                decides.any().then(|| Site {
                    place: index,
                    gate,
                    decides,
                    bits: if open { 0.0 } else { gate_bits(gate) },
                })
            },
        )
    })
}

/// The formula with its value at a place flipped, as far as the gate can, where `flips` holds.
pub fn attach(formula: &Formula, place: usize, gate: Gate, flips: Formula) -> Formula {
    formula.replace(place, |node| Formula::join(gate, [node, flips.equal_to(gate != Gate::And)]))
}

enum Change<'a> {
    /// Gives an atom another plane.
    Move(usize, Fit),
    /// Gives one literal of a repeated atom a plane of its own.
    Split(usize, bool, Fit),
    /// Adds an operand that needs no new atom.
    Reuse(&'a Site, Formula),
    /// Adds a spare atom with this sign.
    Recall(&'a Site, &'a Arc<Atom>, bool),
    /// Adds a new atom.
    Grow(&'a Site, Fit),
}

/// One mend under way.
struct Mend<'a> {
    model: &'a Model,
    example: usize,
    plan: Plan<'a>,
    /// Each with its estimated effect on bits plus loss.
    changes: Vec<(f64, Change<'a>)>,
    /// What a change must cost less than to be worth recording.
    limit: f64,
}

impl<'a> Mend<'a> {
    fn record(&mut self, cost: f64, change: Change<'a>) {
        self.limit = self.limit.min(cost + if self.plan.breadth > 1 { 6.0 } else { 0.0 });
        self.changes.push((cost, change));
    }

    fn is_taboo(&self, atom: &Arc<Atom>) -> bool {
        self.plan.taboo.is_some_and(|taboo| Arc::ptr_eq(taboo, atom))
    }

    fn try_moves(&mut self, places: &[Place], search: &mut Search) {
        let (model, example) = (self.model, self.example);
        let mut uses = vec![0; model.atoms.len()];
        let literals = || {
            places.iter().enumerate().filter_map(|(index, place)| match place.formula {
                Formula::Literal(atom, sign) => Some((*atom, (index, *sign), &place.decides)),
                _ => None,
            })
        };
        literals().for_each(|(atom, ..)| uses[atom] += 1);
        let deciding = literals().filter(|(.., decides)| decides.get(example));
        let mut moves: Vec<_> = deciding
            .map(|(atom, literal, decides)| (atom, (uses[atom] > 1).then_some(literal), decides.clone()))
            .collect();
        for atom in (0..uses.len()).filter(|&atom| uses[atom] > 1) {
            let flipped = model.formula.substitute(&|other| Formula::Literal(other, other != atom));
            let decides = flipped.evaluate(&model.columns, model.wrong.len()) ^ &places[0].value;
            moves.extend(decides.get(example).then_some((atom, None, decides)));
        }
        moves.shuffle(&mut search.rng);
        moves.sort_by_key(|&(atom, ..)| model.atoms[atom].sure.iter().any(|sure| sure.get(example)));
        for (index, split, decides) in moves.into_iter().take(MAX_MOVES) {
            let old = &model.atoms[index];
            if self.is_taboo(old) {
                continue;
            }
            let base =
                -search.loss(&(&model.wrong & &decides)) - if split.is_some() { 2.0 } else { old.fit.bits };
            let wanted = (&old.holds ^ &model.wrong) & &decides;
            let attempt = Attempt {
                wanted: [decides ^ &wanted, wanted],
                forced: example,
                support: search.widened(old.fit.support()),
                weights: &search.weights,
                start: Some(&old.fit),
                shared: &normals(&model.atoms, split.is_none().then_some(index)),
                floor: if split.is_some() { 4.0 } else { old.fit.bits / 2.0 },
                limit: self.limit - base,
                obliqueness: self.model.obliqueness(),
            };
            if let Some((price, fit)) = attempt.run(&search.examples, &mut search.rng) {
                let change = match split {
                    Some((place, sign)) => Change::Split(place, sign, fit),
                    None => Change::Move(index, fit),
                };
                self.record(base + price, change);
            }
        }
    }

    fn try_known_atoms(&mut self, sites: &'a [Site], search: &Search) {
        let (model, example) = (self.model, self.example);
        let is_spare = |atom: &&Arc<Atom>| !model.atoms.iter().any(|own| Arc::ptr_eq(own, atom));
        let atoms = model.atoms.iter().chain(self.plan.spare.iter().filter(is_spare));
        let repeat_bits = repeat_bits(model.atoms.len());
        let bases: Vec<f64> = sites.iter().map(|site| self.base(site, search)).collect();
        for (index, atom) in atoms.enumerate() {
            let (sign, own) = (atom.holds.get(example), index < model.atoms.len());
            let errors = atom.holds.equal_to(sign) ^ &model.wrong;
            for (site, base) in sites.iter().zip(&bases) {
                let base = base + if own { repeat_bits } else { atom.fit.bits };
                let floor = base + search.least_weight * errors.count_shared(&site.decides) as f64;
                if floor < self.limit && !self.is_taboo(atom) {
                    let cost = base + search.loss(&(&errors & &site.decides));
                    if cost < self.limit {
                        let reuse = Change::Reuse(site, Formula::Literal(index, sign));
                        self.record(cost, if own { reuse } else { Change::Recall(site, atom, sign) });
                    }
                }
            }
        }
    }

    /// The cost of a literal at this site that mends every error there and makes none.
    fn base(&self, site: &Site, search: &Search) -> f64 {
        site.bits + LEAF_BITS - search.loss(&(&self.model.wrong & &site.decides))
    }

    fn try_new_atoms(&mut self, sites: &'a [Site], search: &mut Search) {
        let shared = normals(&self.model.atoms, None);
        for site in sites.iter().take(2 + self.plan.breadth) {
            let (base, flips) = (self.base(site, search), &self.model.wrong & &site.decides);
            if flips == site.decides {
                self.record(base - site.bits - LEAF_BITS, Change::Reuse(site, Formula::Constant(true)));
            } else if base + 4.0 < self.limit {
                let attempt = Attempt {
                    wanted: [&site.decides ^ &flips, flips],
                    forced: self.example,
                    support: search.widened(&[]),
                    weights: &search.weights,
                    start: None,
                    shared: &shared,
                    floor: 5.0,
                    limit: self.limit - base,
                    obliqueness: self.model.obliqueness(),
                };
                if let Some((price, fit)) = attempt.run(&search.examples, &mut search.rng) {
                    self.record(base + price, Change::Grow(site, fit));
                }
            }
        }
    }
}

impl Search {
    /// Usually all features; else these and a few more.
    fn widened(&mut self, support: &[usize]) -> Vec<usize> {
        let features = self.examples.features();
        if features < 4 && support.len() != 1 || self.rng.random_bool(0.6) {
            return (0..features).collect();
        }
        let more = if support.is_empty() { self.rng.random_range(2..=3) } else { 1 };
        let mut wider = support.to_vec();
        wider.extend(rand::seq::index::sample(&mut self.rng, features, more));
        wider.sort_unstable();
        wider.dedup();
        wider
    }

    /// The best single change found that gets one example right, perhaps at the expense of others.
    fn mend(&mut self, model: &Model, example: usize, plan: Plan) -> Option<Model> {
        let places = model.formula.places(&model.columns, model.wrong.len());
        let allowed = |site: &Site| !plan.parity || site.gate == Gate::Xor && site.place == 0;
        let mut sites: Vec<Site> =
            sites(&places).filter(|site| site.decides.get(example) && allowed(site)).collect();
        sites.sort_by_cached_key(|site| {
            let awkward = f64::from(site.gate == Gate::Xor) + f64::from(site.place > 0) * 0.7;
            (100.0 * (site.bits + awkward + 4.0 * self.rng.random::<f64>())) as u32
        });
        let mut mend = Mend { model, example, plan, changes: Vec::new(), limit: 1e4 };
        mend.try_moves(&places, self);
        mend.try_known_atoms(&sites, self);
        mend.try_new_atoms(&sites, self);
        mend.changes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let changed = mend.changes.into_iter().take(plan.breadth).map(|(_, change)| {
            let model = self.apply(model, change);
            (model.bits + self.loss(&model.wrong), model)
        });
        changed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, model)| model)
    }

    fn apply(&mut self, model: &Model, change: Change) -> Model {
        let (mut atoms, formula, next) = (model.atoms.clone(), &model.formula, model.atoms.len());
        let formula = match change {
            Change::Move(index, fit) => {
                atoms[index] = Atom::new(fit, &self.examples);
                formula.clone()
            }
            Change::Split(place, sign, fit) => {
                atoms.push(Atom::new(fit, &self.examples));
                formula.replace(place, |_| Formula::Literal(next, sign))
            }
            Change::Reuse(site, flips) => attach(formula, site.place, site.gate, flips),
            Change::Recall(site, atom, sign) => {
                atoms.push(atom.clone());
                attach(formula, site.place, site.gate, Formula::Literal(next, sign))
            }
            Change::Grow(site, fit) => {
                atoms.push(Atom::new(fit, &self.examples));
                attach(formula, site.place, site.gate, Formula::atom(next))
            }
        };
        self.settle(formula, atoms)
    }

    /// Mends errors until none is left, if the plan allows. A mended example weighs more from then on.
    pub(super) fn rebuild(
        &mut self,
        mut model: Model,
        mut plan: Plan,
        watch: &Watch,
    ) -> Watched<Option<Model>> {
        for _ in 0..plan.steps {
            watch.poll()?;
            if !model.wrong.any() || model.bits + model.wrong.count().min(8) as f64 > plan.ceiling + LEEWAY {
                break;
            }
            self.work += 1;
            let example =
                model.wrong.ones().nth(self.rng.random_range(0..model.wrong.count())).expect("an error");
            self.weights[example] += 2.5 * self.penalties[usize::from(self.examples.labels.get(example))];
            model = self.mend(&model, example, plan).unwrap_or(model);
            plan.taboo = None;
        }
        Ok((!model.wrong.any()).then_some(model))
    }

    /// The repair that cannot fail: a box around each error.
    pub(super) fn patch(&mut self, model: &Model) -> Model {
        let (mut formula, mut atoms, examples) = (model.formula.clone(), model.atoms.clone(), &self.examples);
        for example in model.wrong.ones() {
            let (label, row) = (examples.labels.get(example), &examples.rows[example]);
            let beyond = |(feature, rising): (usize, bool)| {
                let order = if rising { std::cmp::Ordering::Less } else { std::cmp::Ordering::Greater };
                (
                    feature,
                    rising,
                    examples.rows.iter().map(|other| other[feature].cmp(&row[feature]) == order).collect(),
                )
            };
            let sides: Vec<(_, _, Bits)> = (0..examples.features())
                .flat_map(|feature| [(feature, false), (feature, true)])
                .map(beyond)
                .collect();
            let (mut inside, first) = (examples.labels.equal_to(!label), atoms.len());
            while inside.any() {
                let (feature, rising, outside) = sides
                    .iter()
                    .max_by_key(|(.., outside)| outside.count_shared(&inside))
                    .expect("a feature");
                let outside = outside & &inside;
                inside ^= &outside;
                atoms.push(examples.side_of_box(*feature, *rising, example, outside));
            }
            let cell = Formula::join(Gate::And, (first..atoms.len()).map(Formula::atom));
            formula = attach(&formula, 0, if label { Gate::Or } else { Gate::And }, cell);
        }
        self.arrange(formula, atoms, 0)
    }
}
