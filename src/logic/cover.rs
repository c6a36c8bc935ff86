//! Two-level formulas by greedy covering, with common literals factored out.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Bits, Formula, Gate, Table};
use crate::watch::{Watch, Watched};

/// How many uncovered rows each start a candidate for the next term.
const SEEDS: usize = 4;
/// A cover of more terms is left as it is, since each change tries every pair.
const MAX_TIGHTENED: usize = 64;
/// Factoring stops at this depth, which readers and exporters can both follow.
const MAX_DEPTH: usize = 6;

type Literal = (usize, bool);
type Term = Vec<Literal>;

/// The shortest of a parity, a cover of the true rows and a cover of the false rows.
///
/// The terms of `earlier` are mended first and win ties, so that a few new rows change little.
pub fn shortest(table: &Table, earlier: Option<&Formula>, watch: &Watch) -> Watched<Formula> {
    let parity = Formula::join(Gate::Xor, (0..table.columns.len()).map(Formula::atom));
    let odd_rows = table.errors(&parity).count();
    let rarer = 2 * table.labels.count() <= table.rows();
    let fits = odd_rows == 0 || odd_rows == table.rows();
    let mut best = fits.then(|| parity.equal_to(odd_rows == 0).pruned(table, watch)).transpose()?;
    let mended = [rarer, !rarer].into_iter().filter_map(|label| Some((label, terms_of(earlier?, label)?)));
    for (label, start) in mended.chain([(rarer, Vec::new()), (!rarer, Vec::new())]) {
        let limit = best.as_ref().map_or(usize::MAX, |best| 3 * best.leaves() + 4);
        let cover = Cover::new(table, label);
        if let Some(terms) = cover.complete(start, limit, watch)? {
            let formula = factor(cover.tightened(terms, watch)?, 0).equal_to(label).pruned(table, watch)?;
            if best.as_ref().is_none_or(|best| length(&formula) < length(best)) {
                best = Some(formula);
            }
        }
    }
    Ok(best.expect("the first cover has no limit"))
}

/// The terms on which the formula has this value, unless they outnumber its literals or it has a parity.
fn terms_of(formula: &Formula, value: bool) -> Option<Vec<Term>> {
    match formula {
        Formula::Constant(_) | Formula::Node(Gate::Xor, _) => None,
        Formula::Literal(atom, sign) => Some(vec![vec![(*atom, *sign == value)]]),
        Formula::Node(gate, operands) => {
            let mut parts = operands.iter().map(|operand| terms_of(operand, value));
            if gate.neutral() != value {
                return parts.collect::<Option<Vec<_>>>().map(|parts| parts.concat());
            }
            parts.try_fold(vec![Term::new()], |terms, part| {
                let part = part.filter(|part| part.len() * terms.len() <= formula.leaves())?;
                Some(terms.iter().flat_map(|a| part.iter().map(move |b| [&a[..], b].concat())).collect())
            })
        }
    }
}

/// A formula's length for a reader, to whom `xor` is a little harder than `and` or `or`.
pub fn length(formula: &Formula) -> f64 {
    match formula {
        Formula::Node(gate, operands) => {
            let penalty = if *gate == Gate::Xor { 0.3 * (operands.len() - 1) as f64 } else { 0.0 };
            penalty + operands.iter().map(length).sum::<f64>()
        }
        leaf => leaf.leaves() as f64,
    }
}

struct Cover {
    /// For each atom, the rows where it is false and where it is true.
    rows_with: Vec<[Bits; 2]>,
    wanted: Bits,
    forbidden: Bits,
}

impl Cover {
    fn new(table: &Table, label: bool) -> Self {
        Self {
            rows_with: table.columns.iter().map(|column| [column.equal_to(false), column.clone()]).collect(),
            wanted: table.labels.equal_to(label),
            forbidden: table.labels.equal_to(!label),
        }
    }

    fn rows(&self, (atom, sign): Literal) -> &Bits {
        &self.rows_with[atom][usize::from(sign)]
    }

    fn covered<'t>(&self, term: impl IntoIterator<Item = &'t Literal>, among: &Bits) -> Bits {
        term.into_iter().fold(among.clone(), |rows, &literal| rows & self.rows(literal))
    }

    /// Those of the terms that are right, and new ones for the rows left, unless that takes over `limit` literals.
    fn complete(&self, mut terms: Vec<Term>, limit: usize, watch: &Watch) -> Watched<Option<Vec<Term>>> {
        terms.retain(|term| !self.covered(term, &self.forbidden).any());
        let mut left = terms.iter().fold(self.wanted.clone(), |left, term| self.covered(term, &left) ^ &left);
        while left.any() {
            watch.poll()?;
            let term = self.enclosing(&left).unwrap_or_else(|| {
                let seeds = left.ones().step_by(left.count().div_ceil(SEEDS));
                let options = seeds.map(|seed| self.grow(Term::new(), &self.literals_of(seed), &left));
                let merit = |term: &Term| (self.covered(term, &left).count(), Reverse(term.len()));
                options.max_by_key(merit).expect("a row is left")
            });
            left ^= &self.covered(&term, &left);
            terms.push(term);
            if terms.iter().map(Vec::len).sum::<usize>() > limit {
                return Ok(None);
            }
        }
        Ok(Some(terms))
    }

    /// Drops spare terms, and puts one term in the place of one or two wherever that is shorter.
    fn tightened(&self, mut terms: Vec<Term>, watch: &Watch) -> Watched<Vec<Term>> {
        if terms.len() > MAX_TIGHTENED {
            return Ok(terms);
        }
        'changed: loop {
            let rows: Vec<Bits> = terms.iter().map(|term| self.covered(term, &self.wanted)).collect();
            let [_, twice, thrice] = Bits::overlaps(self.wanted.len(), &rows);
            let alone: Vec<Bits> = rows.iter().map(|rows| !twice.clone() & rows).collect();
            if let Some(spare) =
                (0..terms.len()).rev().filter(|&i| !alone[i].any()).max_by_key(|&i| terms[i].len())
            {
                terms.remove(spare);
                continue;
            }
            let pairs = (0..terms.len()).flat_map(|j| (0..=j).rev().map(move |i| (i, j)));
            for (i, j) in pairs.rev() {
                watch.poll()?;
                let (own, length) = if i == j {
                    (alone[i].clone(), terms[i].len())
                } else {
                    (
                        !thrice.clone() & &rows[i] & &rows[j] | &alone[i] | &alone[j],
                        terms[i].len() + terms[j].len(),
                    )
                };
                if let Some(term) = self.enclosing(&own).filter(|term| term.len() < length) {
                    terms.remove(j);
                    terms.splice(i..i + usize::from(i < j), [term]);
                    continue 'changed;
                }
            }
            return Ok(terms);
        }
    }

    /// The literals that hold in a row.
    fn literals_of(&self, row: usize) -> Vec<Literal> {
        self.rows_with.iter().enumerate().map(|(atom, [_, holds])| (atom, holds.get(row))).collect()
    }

    /// A short term that covers all of these rows, if there is one.
    fn enclosing(&self, rows: &Bits) -> Option<Term> {
        let mut literals = self.literals_of(rows.ones().next()?);
        literals.retain(|&(atom, sign)| !rows.meets(self.rows((atom, !sign))));
        if self.covered(&literals, &self.forbidden).any() {
            return None;
        }
        // A literal is forced if it alone keeps some forbidden row out.
        let barred: Vec<Bits> =
            literals.iter().map(|&(atom, sign)| self.rows((atom, !sign)) & &self.forbidden).collect();
        let [_, twice] = Bits::overlaps(rows.len(), &barred);
        let once = !twice;
        let forced = literals.iter().zip(&barred).filter(|(_, barred)| barred.meets(&once));
        Some(self.grow(forced.map(|(&literal, _)| literal).collect(), &literals, rows))
    }

    /// A prime term, grown from this one by the literals with the most information gain.
    fn grow(&self, mut term: Term, literals: &[Literal], wanted: &Bits) -> Term {
        let (mut good, mut bad) = (wanted.clone(), self.covered(&term, &self.forbidden));
        let purity = |good: usize, bad: usize| (good as f64 / (good + bad) as f64).ln();
        while bad.any() {
            let bad_count = bad.count();
            let before = purity(good.count(), bad_count);
            let gains = literals.iter().filter_map(|&literal| {
                let still_bad =
                    Some(bad.count_shared(self.rows(literal))).filter(|&left| left < bad_count)?;
                let still_good = good.count_shared(self.rows(literal));
                Some((still_good as f64 * (purity(still_good, still_bad) - before), literal))
            });
            let Some((_, literal)) = gains.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            good &= self.rows(literal);
            bad &= self.rows(literal);
            term.push(literal);
        }
        for literal in term.clone() {
            if !self.covered(term.iter().filter(|&&other| other != literal), &self.forbidden).any() {
                term.retain(|&other| other != literal);
            }
        }
        term
    }
}

/// The disjunction of the terms, with the commonest literals taken out in turn.
fn factor(mut terms: Vec<Term>, depth: usize) -> Formula {
    let literal = |&(atom, sign): &Literal| Formula::Literal(atom, sign);
    let mut parts = Vec::new();
    loop {
        let mut counts: FxHashMap<Literal, usize> = FxHashMap::default();
        terms.iter().flatten().for_each(|&item| *counts.entry(item).or_default() += 1);
        let commonest = counts.into_iter().map(|(item, count)| (count, item)).max();
        let Some((_, common)) = commonest.filter(|&(count, _)| count > 1 && depth < MAX_DEPTH) else { break };
        let mut sharing: Vec<_> = terms.extract_if(.., |term| term.contains(&common)).collect();
        sharing.iter_mut().for_each(|term| term.retain(|&item| item != common));
        parts.push(Formula::join(Gate::And, [literal(&common), factor(sharing, depth + 1)]));
    }
    parts.extend(terms.iter().map(|term| Formula::join(Gate::And, term.iter().map(literal))));
    Formula::join(Gate::Or, parts)
}
