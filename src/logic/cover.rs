//! Two-level formulas by greedy covering, with common literals factored out.

use rustc_hash::FxHashMap;

use super::{Bits, Formula, Gate, Table};
use crate::watch::{Watch, Watched};

/// How many uncovered rows each start a candidate for the next term.
const SEEDS: usize = 4;
/// Factoring stops at this depth, which readers and exporters can both follow.
const MAX_DEPTH: usize = 6;

type Literal = (usize, bool);

/// The shortest of a parity, a cover of the true rows and a cover of the false rows.
pub fn shortest(table: &Table, watch: &Watch) -> Watched<Formula> {
    let parity = Formula::join(Gate::Xor, (0..table.columns.len()).map(Formula::atom));
    let odd_rows = table.errors(&parity).count();
    let rarer = 2 * table.labels.count() <= table.rows();
    let fits = odd_rows == 0 || odd_rows == table.rows();
    let mut best = fits.then(|| parity.equal_to(odd_rows == 0).pruned(table, watch)).transpose()?;
    for label in [rarer, !rarer] {
        let limit = best.as_ref().map_or(usize::MAX, |best| 3 * best.leaves() + 4);
        if let Some(terms) = Cover::new(table, label).terms(limit, watch)? {
            let formula = factor(terms, 0).equal_to(label).pruned(table, watch)?;
            if best.as_ref().is_none_or(|best| length(&formula) < length(best)) {
                best = Some(formula);
            }
        }
    }
    Ok(best.expect("the first cover has no limit"))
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

    fn covered(&self, term: impl IntoIterator<Item = Literal>, among: &Bits) -> Bits {
        term.into_iter().fold(among.clone(), |rows, literal| rows & self.rows(literal))
    }

    /// Terms that cover the wanted rows, unless they take more than `limit` literals.
    fn terms(&self, limit: usize, watch: &Watch) -> Watched<Option<Vec<Vec<Literal>>>> {
        let (mut terms, mut left, mut literals) = (Vec::new(), self.wanted.clone(), 0);
        while left.any() {
            watch.poll()?;
            let options =
                left.ones().step_by(left.count().div_ceil(SEEDS)).map(|seed| self.grow(seed, &left));
            let (covered, term) = options
                .map(|term| (self.covered(term.iter().copied(), &left), term))
                .max_by_key(|(covered, term)| (covered.count(), std::cmp::Reverse(term.len())))
                .expect("a row is left");
            left ^= &covered;
            literals += term.len();
            if literals > limit {
                return Ok(None);
            }
            terms.push(term);
        }
        Ok(Some(terms))
    }

    /// A prime term through the seed row, grown by information gain.
    fn grow(&self, seed: usize, wanted: &Bits) -> Vec<Literal> {
        let (mut term, mut good, mut bad) = (Vec::new(), wanted.clone(), self.forbidden.clone());
        let purity = |good: usize, bad: usize| (good as f64 / (good + bad) as f64).ln();
        loop {
            let bad_count = bad.count();
            let before = purity(good.count(), bad_count);
            let gains = (0..self.rows_with.len()).filter_map(|atom| {
                let literal = (atom, self.rows_with[atom][1].get(seed));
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
            if !self.covered(term.iter().copied().filter(|&other| other != literal), &self.forbidden).any() {
                term.retain(|&other| other != literal);
            }
        }
        term
    }
}

/// The disjunction of the terms, with the commonest literals taken out in turn.
fn factor(mut terms: Vec<Vec<Literal>>, depth: usize) -> Formula {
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
