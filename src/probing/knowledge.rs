//! Everything learned so far: labelled points, atoms, and a formula over those.

use rustc_hash::FxHashMap;

use super::arena::{Arena, Axis};
use super::atom::{Atom, Proving};
use super::periods::Setbacks;
use super::thin::Flat;
use crate::exact::Int;
use crate::geometry::polynomial::{Halfspace, Lift, Point};
use crate::geometry::shape::{Comparison, Shape, Test};
use crate::logic::{self, Bits, Effort, Formula, Table};
use crate::watch::{Watch, Watched};

pub struct Record {
    pub point: Point,
    pub label: bool,
    /// Its cell: the sign of each atom.
    pub signs: Bits,
    /// Its place in the arena's unit cube.
    pub position: Vec<f64>,
    /// Not drawn by us, so it may well sit in a corner: solvers return vertices.
    pub told: bool,
    /// How often it has started the search for an atom.
    pub attempts: usize,
    /// The axes on which a told point may yet turn out to be at a threshold.
    pub leads: Vec<usize>,
}

pub struct Knowledge {
    pub lift: Lift,
    pub arena: Arena,
    pub records: Vec<Record>,
    index: FxHashMap<Point, usize>,
    pub atoms: Vec<Atom>,
    pub formula: Formula,
    /// The periods that were hinted at or found.
    pub moduli: Vec<Int>,
    pub setbacks: Setbacks,
    pub flats: Vec<Flat>,
    /// For each choice of categories, how many records it had when one plane was last sought for them.
    pub unified: FxHashMap<Vec<Int>, usize>,
    /// How many corners of each term, by its key, have been probed.
    pub probed: FxHashMap<u64, usize>,
}

impl Knowledge {
    pub fn new(arena: Arena, lift: Lift, moduli: Vec<Int>) -> Self {
        let (index, formula) = (FxHashMap::default(), Formula::Constant(false));
        Self {
            lift,
            arena,
            records: Vec::new(),
            index,
            atoms: Vec::new(),
            formula,
            moduli,
            setbacks: Setbacks::default(),
            flats: Vec::new(),
            unified: FxHashMap::default(),
            probed: FxHashMap::default(),
        }
    }

    pub fn find(&self, point: &[Int]) -> Option<usize> {
        self.index.get(point).copied()
    }

    /// Adds a point that is new.
    pub fn record(&mut self, point: Point, label: bool, told: bool) {
        if told && self.arena.take_in(&point) {
            self.records.iter_mut().for_each(|record| record.position = self.arena.relative(&record.point));
        }
        self.index.insert(point.clone(), self.records.len());
        let (signs, position) = (self.signs(&point), self.arena.relative(&point));
        let leads = (0..point.len()).filter(|&axis| told && self.arena.kinds[axis] == Axis::Wide).collect();
        self.records.push(Record { point, label, signs, position, told, attempts: 0, leads });
    }

    pub fn signs(&self, point: &[Int]) -> Bits {
        let lifted = self.lift.apply(point);
        self.atoms.iter().map(|atom| atom.holds(&lifted)).collect()
    }

    /// Adds an atom; false if it is there already.
    pub fn adopt(&mut self, atom: Atom) -> bool {
        if self.atoms.iter().any(|other| other.halfspace == atom.halfspace && other.test == atom.test) {
            return false;
        }
        for record in &mut self.records {
            record.signs.push(atom.holds(&self.lift.apply(&record.point)));
        }
        self.atoms.push(atom);
        true
    }

    /// Puts a halfspace in the place of an atom, in the formula too.
    pub fn correct(&mut self, atom: usize, halfspace: &Halfspace, proving: Proving) {
        let (halfspace, sign) = halfspace.canonical();
        for record in &mut self.records {
            record.signs.set(atom, halfspace.holds(&self.lift.apply(&record.point)));
        }
        self.formula = self.formula.substitute(&|other| Formula::Literal(other, other != atom || sign));
        self.atoms[atom] = Atom { halfspace, test: Test::AT_LEAST, proving };
    }

    /// Forgets all atoms but these, which are rising.
    pub fn keep(&mut self, kept: &[usize]) {
        if kept.len() == self.atoms.len() {
            return;
        }
        for record in &mut self.records {
            record.signs = kept.iter().map(|&atom| record.signs.get(atom)).collect();
        }
        let renamed = |atom| kept.binary_search(&atom).map_or(Formula::Constant(true), Formula::atom);
        self.formula = self.formula.substitute(&renamed);
        let mut atoms = 0..;
        self.atoms.retain(|_| atoms.next().is_some_and(|atom| kept.binary_search(&atom).is_ok()));
    }

    /// Takes this formula, and forgets the atoms that it does not use.
    pub fn settle_on(&mut self, formula: Formula) {
        self.formula = formula;
        self.keep(&self.formula.atoms());
    }

    /// The formula without the parts that no cell needs.
    pub fn pruned_formula(&self, watch: &Watch) -> Watched<Formula> {
        self.formula.clone().pruned(&self.table(), watch)
    }

    /// The records of the cell with both labels that was entered last, if there is one.
    pub fn conflict(&self) -> Option<Vec<usize>> {
        let mut seen: FxHashMap<&Bits, bool> = FxHashMap::default();
        let mut latest = self.records.iter().rev();
        let cell =
            &latest.find(|record| *seen.entry(&record.signs).or_insert(record.label) != record.label)?.signs;
        Some((0..self.records.len()).filter(|&index| self.records[index].signs == *cell).collect())
    }

    /// The latest record that the formula gets wrong, from `first` on.
    pub fn surprise(&self, first: usize) -> Option<usize> {
        (first..self.records.len())
            .rfind(|&index| self.formula.holds(&self.records[index].signs) != self.records[index].label)
    }

    /// How far the points of the less widespread label extend, as a share of the box.
    pub fn feature_size(&self) -> f64 {
        let extent = |label: bool| {
            let mut alike =
                self.records.iter().filter(|record| record.label == label).map(|record| &record.position);
            let Some(first) = alike.next() else { return 0.0 };
            alike.flat_map(|other| first.iter().zip(other)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
        };
        extent(false).min(extent(true)).min(0.25)
    }

    /// Each cell met, in order, with the label that most of its points have.
    pub fn cells(&self) -> Vec<(&Bits, bool)> {
        let (mut places, mut votes) = (FxHashMap::default(), Vec::new());
        for record in &self.records {
            let place = *places.entry(&record.signs).or_insert(votes.len());
            votes.resize(votes.len().max(place + 1), (&record.signs, 0i64));
            votes[place].1 += if record.label { 1 } else { -1 };
        }
        votes.into_iter().map(|(signs, lead)| (signs, lead > 0)).collect()
    }

    /// A short formula for the cells.
    pub fn fitted(&self, effort: Effort, watch: &Watch) -> Watched<Formula> {
        let costs: Vec<f64> = self.atoms.iter().map(Atom::cost).collect();
        logic::fit_with(&self.table(), &costs, Some(&self.formula), effort, watch)
    }

    pub fn shape(&self, formula: &Formula, watch: &Watch) -> Watched<Shape> {
        let comparison = |atom: &Atom| Comparison::new(&self.lift, &atom.halfspace, atom.test.clone());
        Shape::with_equations(self.atoms.iter().map(comparison).collect(), formula, &self.table(), watch)
    }

    fn table(&self) -> Table {
        Table::from_rows(self.atoms.len(), self.cells())
    }

    pub fn in_doubt(&self, atom: usize, point: &[Int]) -> bool {
        self.atoms[atom].in_doubt(point, &self.lift, &self.arena)
    }

    /// The planes with this one's normal, itself included.
    pub fn parallels(&self, atom: usize) -> impl Iterator<Item = &Atom> {
        let normal = &self.atoms[atom].halfspace.normal;
        self.atoms
            .iter()
            .filter(move |other| other.test == Test::AT_LEAST && other.halfspace.normal == *normal)
    }
}
