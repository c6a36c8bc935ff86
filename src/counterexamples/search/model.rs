//! A formula over atoms, with each example entrusted to the atoms that keep it right.

use std::sync::Arc;

use super::Search;
use crate::counterexamples::planes::{Atom, Normal, SHARED_BITS, Sides};
use crate::logic::{Bits, Formula, Gate};

/// The price of writing one literal.
pub const LEAF_BITS: f64 = 3.0;

/// The price of opening a gate.
pub fn gate_bits(gate: Gate) -> f64 {
    if gate == Gate::Xor { 5.5 } else { 3.0 }
}

/// The price of naming one of `atoms` atoms again.
pub fn repeat_bits(atoms: usize) -> f64 {
    (2.0 * atoms as f64 + 1.0).log2()
}

/// Operands are unordered, which makes wide gates cheap.
fn formula_bits(formula: &Formula) -> f64 {
    match formula {
        Formula::Constant(_) => 0.0,
        Formula::Literal(..) => LEAF_BITS,
        Formula::Node(gate, operands) => {
            let orders: f64 = (1..=operands.len()).map(|place| (place.min(6) as f64).log2()).sum();
            gate_bits(*gate) + operands.iter().map(formula_bits).sum::<f64>() - orders
        }
    }
}

/// A priced explanation of the examples.
#[derive(Clone)]
pub struct Model {
    pub formula: Formula,
    /// The formula uses each.
    pub atoms: Vec<Arc<Atom>>,
    /// Where each atom holds.
    pub columns: Vec<Bits>,
    /// For each atom, the examples that it must keep false and true.
    pub duties: Vec<Sides>,
    /// The examples that the formula gets wrong.
    pub wrong: Bits,
    pub bits: f64,
}

impl Model {
    /// Whether the other model's atoms cut the examples in the same ways.
    pub fn resembles(&self, other: &Self) -> bool {
        let has_like =
            |own: &Bits| other.columns.iter().any(|column| [0, own.len()].contains(&own.distance(column)));
        self.columns.len() == other.columns.len() && self.columns.iter().all(has_like)
    }

    /// Whether so many atoms are wide open that no choice of their planes is likely to be the target.
    pub fn is_rough(&self) -> bool {
        let open = |atom: &&Arc<Atom>| atom.fit.band().is_none_or(|band| (&band.high - &band.low).bits() > 7);
        self.atoms.iter().filter(open).count() >= 3
    }

    /// How promising new normals are. Few help a model whose atoms are bounds on single features.
    pub fn obliqueness(&self) -> f64 {
        let oblique = self.atoms.iter().filter(|atom| atom.fit.support().len() > 1).count();
        (1.5 * (oblique + 1) as f64 / (self.atoms.len() + 1) as f64).min(1.0)
    }
}

/// The normals of all snapped atoms but one.
pub fn normals(atoms: &[Arc<Atom>], except: Option<usize>) -> Vec<Arc<Normal>> {
    let others = atoms.iter().enumerate().filter(|&(index, _)| Some(index) != except);
    let bands = others.filter_map(|(_, atom)| atom.fit.band());
    bands.filter(|band| band.normal.support.len() > 1).map(|band| band.normal.clone()).collect()
}

/// Where each atom holds.
pub fn columns(atoms: &[Arc<Atom>]) -> Vec<Bits> {
    atoms.iter().map(|atom| atom.holds.clone()).collect()
}

impl Search {
    /// Prunes a formula, shares the examples out among its atoms, refits those, and prices the result.
    pub(super) fn settle(&mut self, formula: Formula, atoms: Vec<Arc<Atom>>) -> Model {
        self.arrange(formula, atoms, 3)
    }

    /// [`Search::settle`], with at most this many rounds of refitting.
    pub(super) fn arrange(
        &mut self,
        mut formula: Formula,
        mut atoms: Vec<Arc<Atom>>,
        rounds: usize,
    ) -> Model {
        let (mut columns, mut round) = (columns(&atoms), 0);
        loop {
            let wrong = self.prune(&mut formula, &atoms, &columns);
            let used = formula.atoms();
            if used.len() < atoms.len() {
                formula =
                    formula.substitute(&|atom| Formula::atom(used.partition_point(|&other| other < atom)));
                atoms = used.iter().map(|&atom| atoms[atom].clone()).collect();
                columns = self::columns(&atoms);
            }
            let duties = duties(&formula, &atoms, !wrong.clone());
            let mut changed = false;
            for (index, duty) in duties.iter().enumerate() {
                if round < rounds && !atoms[index].serves(duty) {
                    atoms[index] = self.refit(duty, &atoms, index).unwrap_or_else(|| atoms[index].clone());
                    changed |= columns[index] != atoms[index].holds;
                    columns[index].clone_from(&atoms[index].holds);
                }
            }
            round += 1;
            let enough =
                || round > 1 && formula.evaluate(&columns, wrong.len()) ^ &self.examples.labels == wrong;
            if !changed || enough() {
                let bits = self.price(&formula, &atoms);
                return Model { formula, atoms, columns, duties, wrong, bits };
            }
        }
    }

    /// One of the atoms, fitted to other examples.
    pub(super) fn refit(&mut self, sides: &Sides, atoms: &[Arc<Atom>], index: usize) -> Option<Arc<Atom>> {
        if let Some(known) = self.fitted.get(sides) {
            return known.clone();
        }
        let fit = self.examples.fit(sides.clone(), &normals(atoms, Some(index)), Some(&atoms[index].fit));
        let atom = fit.map(|(_, fit)| Atom::new(fit, &self.examples));
        self.fitted.insert(sides.clone(), atom.clone());
        atom
    }

    /// Cuts the subformulas that no correct example needs, and returns the errors.
    fn prune(&self, formula: &mut Formula, atoms: &[Arc<Atom>], columns: &[Bits]) -> Bits {
        loop {
            let places = formula.places(columns, self.examples.len());
            let wrong = &places[0].value ^ &self.examples.labels;
            let right = !wrong.clone();
            let idle = places.iter().enumerate().filter_map(|(index, place)| {
                let decided = &place.decides & &right;
                let (all, held) = (decided.count(), decided.count_shared(&place.value));
                let bits =
                    if let Formula::Literal(atom, _) = place.formula { atoms[*atom].fit.bits } else { 0.0 };
                let value = if all == 0 { place.under?.neutral() } else { held > 0 };
                (index > 0 && (held == 0 || held == all)).then_some((bits, index, value))
            });
            let Some((_, index, value)) = idle.min_by(|a, b| a.0.total_cmp(&b.0)) else { return wrong };
            drop(places);
            *formula = formula.replace(index, |_| Formula::Constant(value));
        }
    }

    fn price(&self, formula: &Formula, atoms: &[Arc<Atom>]) -> f64 {
        let mut bits =
            formula_bits(formula) + (formula.leaves() - atoms.len()) as f64 * repeat_bits(atoms.len());
        // Atoms tend to be alike in using one, some or all of the features.

        let mut kinds = [0.7f64; 3];
        for (index, atom) in atoms.iter().enumerate() {
            let used = atom.fit.support().len();
            let kind = usize::from(used > 1) + usize::from(used == self.examples.features());
            bits += atom.fit.bits + (kinds.iter().sum::<f64>() / 3.0 / kinds[kind]).log2();
            kinds[kind] += 1.0;
            if let Some(band) = atom.fit.band().filter(|band| band.normal_bits > SHARED_BITS) {
                let mut earlier = atoms[..index].iter().filter_map(|other| other.fit.band());
                if let Some(twin) =
                    earlier.find(|other| other.normal.coefficients == band.normal.coefficients)
                {
                    let bound_bits = atom.fit.bits - band.normal_bits;
                    bits += SHARED_BITS + band.bits_beside(twin).min(bound_bits) - atom.fit.bits;
                }
            }
        }
        bits
    }
}

/// Where a subformula is false and true: surely, by its atoms' present duties, and at all.
struct Grades {
    by_value: [[Bits; 3]; 2],
    operands: Vec<Grades>,
}

impl Grades {
    fn of(formula: &Formula, atoms: &[Arc<Atom>]) -> Self {
        match formula {
            Formula::Constant(_) => Self { by_value: Default::default(), operands: Vec::new() },
            Formula::Literal(atom, sign) => {
                let atom = &atoms[*atom];
                let by_value = [!sign, *sign].map(|value| {
                    let sure = &atom.sure[usize::from(value)];
                    [sure.clone(), sure | &atom.fit.sides[usize::from(value)], atom.holds.equal_to(value)]
                });
                Self { by_value, operands: Vec::new() }
            }
            Formula::Node(gate, operands) => {
                let operands: Vec<Self> = operands.iter().map(|operand| Self::of(operand, atoms)).collect();
                let mut by_value = operands[0].by_value.clone();
                for (operand, grade) in
                    operands[1..].iter().flat_map(|operand| (0..3).map(move |grade| (operand, grade)))
                {
                    let [no, yes] = by_value.each_mut().map(|grades| &mut grades[grade]);
                    let [other_no, other_yes] = operand.by_value.each_ref().map(|grades| &grades[grade]);
                    if *gate == Gate::Xor {
                        (*no, *yes) =
                            (&*no & other_no | &(&*yes & other_yes), &*no & other_yes | &(&*yes & other_no));
                    } else {
                        gate.fold(yes, other_yes);
                        if *gate == Gate::And { *no |= other_no } else { *no &= other_no }
                    }
                }
                Self { by_value, operands }
            }
        }
    }

    /// Hands examples down to the atoms. Where one operand suffices, the surest gets the example.
    fn assign(&self, formula: &Formula, owed: Bits, duties: &mut [Sides]) {
        match formula {
            Formula::Constant(_) => {}
            Formula::Literal(atom, sign) => {
                duties[*atom][usize::from(*sign)] |= &(&owed & &self.by_value[1][2]);
                duties[*atom][usize::from(!sign)] |= &(owed & &self.by_value[0][2]);
            }
            Formula::Node(gate, operands) => {
                let settling = usize::from(!gate.neutral());
                let mut open = if *gate == Gate::Xor {
                    Bits::filled(owed.len(), false)
                } else {
                    &owed & &self.by_value[settling][2]
                };
                let mut shares = vec![owed ^ &open; operands.len()];
                for grade in 0..3 {
                    for (share, operand) in shares.iter_mut().zip(&self.operands) {
                        if open.any() {
                            let taken = &open & &operand.by_value[settling][grade];
                            *share |= &taken;
                            open ^= &taken;
                        }
                    }
                }
                for ((operand, grades), share) in operands.iter().zip(&self.operands).zip(shares) {
                    grades.assign(operand, share, duties);
                }
            }
        }
    }
}

/// For each atom, the examples that it must keep false and true for the formula to stay `right`.
fn duties(formula: &Formula, atoms: &[Arc<Atom>], right: Bits) -> Vec<Sides> {
    let none = Bits::filled(right.len(), false);
    let mut duties = vec![[none.clone(), none]; atoms.len()];
    Grades::of(formula, atoms).assign(formula, right, &mut duties);
    duties
}
