//! Finds nested formulas by local search: cut a subformula, and graft it where it errs least.

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

use super::cover::length;
use super::{Bits, Effort, Formula, Gate, Table};
use crate::watch::{Watch, Watched};

/// Moves per atom and per repeated literal of the formula to beat.
const EFFORT: usize = 6;
/// A move costs about the square of the number of atoms.
const MAX_WORK: usize = 80_000;
/// Past this many atoms the search is too slow to pay.
const MAX_ATOMS: usize = 48;
/// The most literals that a result may have beyond one an atom.
const MAX_REPEATS: usize = 6;

/// A formula for the table that is no longer than `known`, which fits it and needs every atom.
pub fn shorten(
    table: &Table,
    known: Formula,
    earlier: Option<Formula>,
    effort: Effort,
    watch: &Watch,
) -> Watched<Formula> {
    let atoms = table.columns.len();
    let excess = known.leaves().saturating_sub(atoms);
    if excess == 0 || atoms > MAX_ATOMS {
        return Ok(known);
    }
    let mut search = Search { table, rng: Pcg64Mcg::seed_from_u64(table.rows() as u64) };
    let mut formula = search.each_atom_once(earlier.as_ref().unwrap_or(&known));
    let affordable = MAX_WORK / (atoms * atoms);
    let (mut moves, rounds) = match effort {
        Effort::Quick => ((atoms * excess.min(3)).min(affordable / 16), 1),
        Effort::Thorough => {
            ((EFFORT * atoms * excess).min(affordable), excess.min(MAX_REPEATS + 1).min(1 + affordable / 128))
        }
    };
    for _ in 0..rounds {
        formula = search.anneal(formula, moves, watch)?;
        if !table.errors(&formula).any() {
            let found = without_needless_xor(formula, table).pruned(table, watch)?;
            return Ok(if length(&found) < length(&known) { found } else { known });
        }
        let grafts = (0..atoms).map(|atom| search.graft(&formula, Formula::atom(atom), 0.0));
        formula = grafts.min_by_key(|&(_, errors)| errors).expect("there are atoms").0;
        moves = moves / 3 + atoms;
    }
    Ok(known)
}

/// Joins `branch` to `stock` where that errs least, after noise of size `heat`. The table may have conflicts.
pub fn graft(table: &Table, stock: &Formula, branch: Formula, heat: f64, rng: &mut Pcg64Mcg) -> Formula {
    Search { table, rng: Pcg64Mcg::from_rng(rng) }.graft(stock, branch, heat).0
}

struct Search<'a> {
    table: &'a Table,
    rng: Pcg64Mcg,
}

impl Search<'_> {
    /// Cuts the repeated literals that matter least, and grafts the atoms that are missing.
    fn each_atom_once(&mut self, start: &Formula) -> Formula {
        let places = start.places(&self.table.columns, self.table.rows());
        let mut weightiest = vec![None; self.table.columns.len()];
        for (index, place) in places.iter().enumerate() {
            if let Formula::Literal(atom, _) = place.formula {
                weightiest[*atom] = weightiest[*atom].max(Some((place.decides.count(), index)));
            }
        }
        let chosen = |atom: usize, index| weightiest[atom].is_some_and(|(_, at)| at == index);
        let mut formula = keep_leaves(start, &mut 0, &chosen).unwrap_or(Formula::Constant(true));
        for atom in (0..weightiest.len()).filter(|&atom| weightiest[atom].is_none()) {
            formula = self.graft(&formula, Formula::atom(atom), 0.0).0;
        }
        formula
    }

    /// The formula with the fewest errors met on a walk, heated anew now and then.
    fn anneal(&mut self, mut formula: Formula, moves: usize, watch: &Watch) -> Watched<Formula> {
        let mut best = (self.table.errors(&formula).count(), formula.clone());
        let (mut errors, cycle) = (best.0, 12 * formula.leaves());
        for step in 0..moves {
            watch.poll()?;
            let places = formula.places(&self.table.columns, self.table.rows());
            if best.0 == 0 || places.len() < 2 {
                break;
            }
            let (stock, branch) = formula.cut_at_random(&places, &mut self.rng);
            let heat = if step % cycle >= cycle - 6 { 2.0 } else { 0.05 };
            drop(places);
            (formula, errors) = self.graft(&stock, branch, heat * (errors as f64 + 1.0).sqrt() * 2.0);
            if errors < best.0 {
                best = (errors, formula.clone());
            }
        }
        Ok(best.1)
    }

    /// Joins `branch` to the place, by the gate and with the signs, that err least after noise of size `heat`.
    fn graft(&mut self, stock: &Formula, branch: Formula, heat: f64) -> (Formula, usize) {
        let Table { columns, labels } = self.table;
        let places = stock.places(columns, labels.len());
        let (wrong, scion) = (&places[0].value ^ labels, branch.evaluate(columns, labels.len()));
        let mut best = (f64::INFINITY, 0, 0, Gate::And, [true; 3]);
        for (index, place) in places.iter().enumerate() {
            let elsewhere = wrong.count() - wrong.count_shared(&place.decides);
            // Decided rows by the value that they need here, the stock's value and the branch's value.
            let needs_true = &place.value ^ &wrong;
            let counts = [false, true]
                .map(|need| tally(&(needs_true.equal_to(need) & &place.decides), &place.value, &scion));
            let errors_of = |gate: &dyn Fn(bool, bool) -> bool| {
                let cell = |i: usize| counts[usize::from(!gate(i & 2 != 0, i & 1 != 0))][i];
                elsewhere + (0..4).map(cell).sum::<usize>()
            };
            for code in 0..10 {
                let signs @ [left, right, whole] = [code & 4 == 0, code & 2 == 0, code & 1 == 0];
                let gate = if code < 8 { Gate::And } else { Gate::Xor };
                let errors = errors_of(&|a, b| {
                    if code < 8 { (a == left && b == right) == whole } else { (a ^ b) == whole }
                });
                let floor = errors as f64 + if code < 8 { 0.0 } else { 0.3 };
                if floor - 8.0 * heat < best.0 {
                    let score = floor + (heat + 1e-3) * self.rng.sample::<f64, _>(rand_distr::Exp1).ln();
                    if score < best.0 {
                        best = (score, errors, index, gate, signs);
                    }
                }
            }
        }
        let (_, errors, index, gate, [left, right, whole]) = best;
        let joined = |node: Formula| {
            Formula::join(gate, [node.equal_to(left), branch.equal_to(right)]).equal_to(whole)
        };
        (stock.replace(index, joined), errors)
    }
}

/// How many of the rows have the values 00, 01, 10 and 11 in `high` and `low`.
fn tally(rows: &Bits, high: &Bits, low: &Bits) -> [usize; 4] {
    let (all, highs, lows) = (rows.count(), rows.count_shared(high), rows.count_shared(low));
    let both = (rows & high).count_shared(low);
    [all + both - highs - lows, lows - both, highs - both, both]
}

/// The formula with only the literals whose atom and place are chosen, if any is.
fn keep_leaves(
    formula: &Formula,
    place: &mut usize,
    chosen: &impl Fn(usize, usize) -> bool,
) -> Option<Formula> {
    *place += 1;
    match formula {
        Formula::Constant(_) => None,
        Formula::Literal(atom, _) => chosen(*atom, *place - 1).then(|| formula.clone()),
        Formula::Node(gate, operands) => {
            let kept: Vec<_> =
                operands.iter().filter_map(|operand| keep_leaves(operand, place, chosen)).collect();
            (!kept.is_empty()).then(|| Formula::join(*gate, kept))
        }
    }
}

/// Writes `or` or `and` for an `xor` of two operands that the table never shows in all four ways.
fn without_needless_xor(formula: Formula, table: &Table) -> Formula {
    let places = formula.places(&table.columns, table.rows());
    for (index, place) in places.iter().enumerate() {
        let Formula::Node(Gate::Xor, operands) = place.formula else { continue };
        let values: Vec<_> =
            operands.iter().map(|operand| operand.evaluate(&table.columns, table.rows())).collect();
        for (i, j) in (0..operands.len()).flat_map(|j| (0..j).map(move |i| (i, j))) {
            if let Some(unseen) =
                tally(&place.decides, &values[i], &values[j]).iter().position(|&count| count == 0)
            {
                // The diagonal of the unseen cell shrinks to its opposite corner.
                let (a, b) = (unseen & 2 == 0, unseen & 1 == 0);
                let corner = Formula::join(
                    Gate::And,
                    [operands[i].clone().equal_to(a), operands[j].clone().equal_to(b)],
                );
                let rest = operands
                    .iter()
                    .enumerate()
                    .filter(|&(k, _)| k != i && k != j)
                    .map(|(_, other)| other.clone());
                let plainer = Formula::join(Gate::Xor, rest.chain([corner.equal_to(a != b)]));
                return without_needless_xor(formula.replace(index, |_| plainer), table);
            }
        }
    }
    drop(places);
    formula
}
