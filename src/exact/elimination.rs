//! Fraction-free elimination: determinants, ranks and null spaces.

use super::Int;
use super::tableau::Tableau;
use super::vector::primitive;
use crate::watch::{Watch, Watched};

/// A matrix with its pivots moved to the diagonal.
struct Echelon {
    tableau: Tableau,
    rank: usize,
    /// The original index of each column.
    order: Vec<usize>,
    swaps: usize,
}

impl Echelon {
    /// Eliminates below each pivot and, if `reduced`, above it too.
    fn new(rows: &[Vec<Int>], columns: usize, reduced: bool, watch: &Watch) -> Watched<Self> {
        assert!(rows.iter().all(|row| row.len() == columns), "rows of {columns} entries");
        let mut tableau = Tableau::new(columns, rows.iter().flatten());
        let (mut order, mut rank, mut swaps): (Vec<usize>, _, _) = ((0..columns).collect(), 0, 0);
        for column in 0..columns {
            let Some(row) = (rank..rows.len()).find(|&i| tableau.sign(i, column).is_ne()) else { continue };
            if row != rank {
                (0..columns).for_each(|j| tableau.swap((row, j), (rank, j)));
                swaps += 1;
            }
            if column != rank {
                (0..rows.len()).for_each(|i| tableau.swap((i, column), (i, rank)));
                order.swap(column, rank);
            }
            let first = if reduced { 0 } else { rank + 1 };
            tableau.pivot((rank, rank), first..rows.len(), rank + 1..columns, watch)?;
            rank += 1;
        }
        Ok(Self { tableau, rank, order, swaps })
    }
}

/// The determinant of a square matrix.
pub fn determinant(rows: &[Vec<Int>], watch: &Watch) -> Watched<Int> {
    let Echelon { tableau, rank, swaps, .. } = Echelon::new(rows, rows.len(), false, watch)?;
    Ok(match (rank == rows.len(), swaps % 2) {
        (false, _) => Int::ZERO,
        (true, 0) => tableau.denominator(),
        (true, _) => -tableau.denominator(),
    })
}

/// Primitive integer vectors that span, over the rationals, all that is orthogonal to `rows`.
///
/// There are `columns - rank` of them. [`super::lattice::orthogonal`] finds short ones, more slowly.
pub fn null_space(rows: &[Vec<Int>], columns: usize, watch: &Watch) -> Watched<Vec<Vec<Int>>> {
    let Echelon { tableau, rank, order, .. } = Echelon::new(rows, columns, true, watch)?;
    let solution = |free: usize| {
        let mut vector = vec![Int::ZERO; columns];
        vector[order[free]] = -tableau.denominator();
        (0..rank).for_each(|i| vector[order[i]] = tableau.get(i, free));
        watch.poll().map(|()| primitive(&vector))
    };
    (rank..columns).map(solution).collect()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;
    use crate::exact::lattice::orthogonal;
    use crate::exact::vector::dot;

    /// Entries near powers of two, where limbs carry and pivots are even.
    fn awkward(rng: &mut Pcg64, rows: usize, columns: usize) -> Vec<Vec<Int>> {
        let bits = [0, 1, 20, 31, 62, 63, 64, 127, 128, 500][rng.random_range(0..10)];
        let mut entry = || {
            (Int::from(rng.random_range(-2..=2)) << bits)
                + Int::from(rng.random_range(-1..=1) * rng.random_range(0..=1))
        };
        (0..rows).map(|_| (0..columns).map(|_| entry()).collect()).collect()
    }

    fn by_cofactors(rows: &[Vec<Int>]) -> Int {
        let Some((top, rest)) = rows.split_first() else { return Int::ONE };
        (0..top.len()).rev().fold(Int::ZERO, |tail, j| {
            let minor: Vec<_> = rest.iter().map(|row| [&row[..j], &row[j + 1..]].concat()).collect();
            &top[j] * by_cofactors(&minor) - tail
        })
    }

    #[test]
    fn determinants_agree_with_cofactor_expansion() {
        let mut rng = Pcg64::seed_from_u64(0);
        for size in (0..6).cycle().take(3000) {
            let rows = awkward(&mut rng, size, size);
            assert_eq!(determinant(&rows, &Watch::never()).unwrap(), by_cofactors(&rows), "{rows:?}");
        }
    }

    #[test]
    fn null_spaces_agree_with_orthogonal_lattices() {
        let (mut rng, watch) = (Pcg64::seed_from_u64(1), Watch::never());
        for case in 0..600 {
            let columns = case % 5 + 1;
            let mut rows = awkward(&mut rng, case % 4, columns);
            rows.extend(rows.first().cloned());
            let vectors = null_space(&rows, columns, &watch).unwrap();
            assert!(vectors.iter().all(|v| rows.iter().all(|row| dot(row, v).is_zero())), "{rows:?}");
            let spanned = orthogonal(&vectors, columns, &watch).unwrap().rest.len();
            assert_eq!(
                [vectors.len(), spanned],
                [orthogonal(&rows, columns, &watch).unwrap().normals.len(); 2]
            );
        }
    }
}
