//! Boolean functions of atoms, and short formulas for tables of their signs.

mod bits;
mod cover;
mod formula;
mod places;
mod regraft;
mod select;
mod table;

pub use bits::Bits;
pub use formula::{Formula, Gate};
pub use places::Place;
pub use regraft::graft;
pub use table::Table;

use crate::watch::{Watch, Watched};

/// A short formula that agrees with every row, over few and cheap atoms, with no part to spare.
///
/// The table must have no conflict. The search also starts from `earlier`, a formula that may be near.
pub fn fit(table: &Table, costs: &[f64], earlier: Option<&Formula>, watch: &Watch) -> Watched<Formula> {
    fit_with(table, costs, earlier, Effort::Thorough, watch)
}

/// How hard to look for a nested formula.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Enough to follow a table that grows by a few rows at a time.
    Quick,
    /// For a formula that will be shown.
    Thorough,
}

/// [`fit`], with a choice of effort.
pub fn fit_with(
    table: &Table,
    costs: &[f64],
    earlier: Option<&Formula>,
    effort: Effort,
    watch: &Watch,
) -> Watched<Formula> {
    let needed = select::few_atoms(table, costs, watch)?;
    let narrow = fit_over(table, &needed, earlier, effort, watch)?;
    if narrow.leaves() <= needed.len() || needed.len() == costs.len() {
        return Ok(narrow);
    }
    // An atom that others can stand in for may still be the one that makes the formula short.
    let covered = cover::shortest(table, earlier, watch)?;
    let wide = fit_over(table, &covered.atoms(), Some(earlier.unwrap_or(&narrow)), effort, watch)?;
    Ok([narrow, wide, covered].into_iter().min_by_key(size).expect("three formulas"))
}

/// What a formula costs its reader, to whom a new atom is worth several repeated ones.
pub fn size(formula: &Formula) -> usize {
    3 * formula.atoms().len() + formula.leaves()
}

fn fit_over(
    table: &Table,
    atoms: &[usize],
    earlier: Option<&Formula>,
    effort: Effort,
    watch: &Watch,
) -> Watched<Formula> {
    let narrow = table.project(atoms);
    let earlier = earlier.map(|formula| {
        formula.substitute(&|atom| {
            atoms.iter().position(|&kept| kept == atom).map_or(Formula::Constant(true), Formula::atom)
        })
    });
    let covered = cover::shortest(&narrow, earlier.as_ref(), watch)?;
    Ok(regraft::shorten(&narrow, covered, earlier, effort, watch)?
        .substitute(&|atom| Formula::atom(atoms[atom])))
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;
    use rand_pcg::Pcg64Mcg;

    use super::*;

    fn read_once(atoms: std::ops::Range<usize>, rng: &mut Pcg64Mcg) -> Formula {
        if atoms.len() == 1 {
            return Formula::Literal(atoms.start, rng.random());
        }
        let cut = rng.random_range(atoms.start + 1..atoms.end);
        let gate = [Gate::And, Gate::Or, Gate::Xor][rng.random_range(0..3)];
        Formula::join(gate, [read_once(atoms.start..cut, rng), read_once(cut..atoms.end, rng)])
    }

    fn random_columns(atoms: usize, rows: usize, rng: &mut Pcg64Mcg) -> Vec<Bits> {
        (0..atoms).map(|_| (0..rows).map(|_| rng.random::<bool>()).collect()).collect()
    }

    fn fitted(table: &Table) -> Formula {
        let formula = fit(table, &vec![1.0; table.columns.len()], None, &Watch::never()).unwrap();
        assert_eq!(formula.evaluate(&table.columns, table.rows()), table.labels);
        formula
    }

    #[test]
    fn nested_formulas_come_back_with_each_atom_once() {
        let mut rng = Pcg64Mcg::seed_from_u64(1);
        let short = (0..100).filter(|_| {
            let columns = random_columns(10, 300, &mut rng);
            let labels = read_once(0..10, &mut rng).evaluate(&columns, 300);
            fitted(&Table { columns, labels }).leaves() <= 10
        });
        let short = short.count();
        // About 87 in 100 do, with a standard deviation of 3.4.
        assert!(short >= 78, "{short}");
    }

    #[test]
    fn a_wrong_term_is_mended_and_the_others_are_kept() {
        let columns = random_columns(60, 4000, &mut Pcg64Mcg::seed_from_u64(4));
        let term = |atoms: std::ops::Range<usize>| Formula::join(Gate::And, atoms.map(Formula::atom));
        let union =
            |first| Formula::join(Gate::Or, (1..15).map(|i| term(4 * i..4 * i + 4)).chain([term(first..4)]));
        let table = Table { labels: union(0).evaluate(&columns, 4000), columns };
        assert_eq!(cover::shortest(&table, Some(&union(1)), &Watch::never()).unwrap(), union(0));
    }

    #[test]
    fn any_truth_table_is_fitted_with_nothing_to_spare() {
        let mut rng = Pcg64Mcg::seed_from_u64(2);
        for atoms in (0..6).cycle().take(120) {
            let rows = 1usize << atoms;
            let columns =
                (0..atoms).map(|atom| (0..rows).map(|row| row >> atom & 1 == 1).collect()).collect();
            let table = Table { columns, labels: random_columns(1, rows, &mut rng).remove(0) };
            let formula = fitted(&table);
            for place in 1..formula.places(&table.columns, rows).len() {
                for value in [false, true] {
                    let cut = formula.replace(place, |_| Formula::Constant(value));
                    assert_ne!(cut.evaluate(&table.columns, rows), table.labels);
                }
            }
        }
    }

    #[test]
    fn the_few_atoms_that_matter_are_found_among_many() {
        let mut rng = Pcg64Mcg::seed_from_u64(3);
        let columns = random_columns(300, 200, &mut rng);
        let either = Formula::join(Gate::Or, [Formula::atom(17), Formula::atom(140)]);
        let labels = Formula::join(Gate::And, [either, !Formula::atom(255)]).evaluate(&columns, 200);
        assert_eq!(fitted(&Table { columns, labels }).atoms(), [17, 140, 255]);
    }
}
