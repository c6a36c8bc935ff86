//! Fraction-free elimination: determinants, ranks and null spaces.

use std::borrow::Borrow;

use smallvec::SmallVec;

use super::Int;
use super::tableau::Tableau;
use super::vector::make_primitive;
use crate::watch::{Watch, Watched};

/// A matrix with its pivots moved to the diagonal, and eliminated below them.
struct Echelon {
    tableau: Tableau,
    rank: usize,
    /// The original index of each column.
    order: SmallVec<[usize; 16]>,
    swaps: usize,
}

impl Echelon {
    fn new(mut tableau: Tableau, rows: usize, columns: usize, watch: &Watch) -> Watched<Self> {
        let (mut order, mut rank, mut swaps): (SmallVec<_>, _, _) = ((0..columns).collect(), 0, 0);
        for column in 0..columns {
            let Some(row) = (rank..rows).find(|&i| tableau.sign(i, column).is_ne()) else { continue };
            if row != rank {
                (0..columns).for_each(|j| tableau.swap((row, j), (rank, j)));
                swaps += 1;
            }
            if column != rank {
                (0..rows).for_each(|i| tableau.swap((i, column), (i, rank)));
                order.swap(column, rank);
            }
            tableau.pivot((rank, rank), rank + 1..rows, rank + 1..columns, watch)?;
            rank += 1;
        }
        Ok(Self { tableau, rank, order, swaps })
    }
}

/// The determinant of a square matrix.
pub fn determinant(rows: &[Vec<Int>], watch: &Watch) -> Watched<Int> {
    let size = rows.len();
    let Echelon { tableau, rank, swaps, .. } =
        Echelon::new(Tableau::new(size, size, rows), size, size, watch)?;
    Ok(match (rank == size, swaps % 2) {
        (false, _) => Int::ZERO,
        (true, 0) => tableau.denominator(),
        (true, _) => -tableau.denominator(),
    })
}

/// Primitive integer vectors that span, over the rationals, all that is orthogonal to `rows`.
///
/// There are `columns - rank` of them. [`super::lattice::orthogonal`] finds short ones, more slowly.
pub fn null_space<Row: IntoIterator<Item: Borrow<Int>>>(
    rows: impl IntoIterator<Item = Row, IntoIter: ExactSizeIterator>,
    columns: usize,
    watch: &Watch,
) -> Watched<Vec<Vec<Int>>> {
    let rows = rows.into_iter();
    let count = rows.len();
    let Echelon { mut tableau, rank, order, .. } =
        Echelon::new(Tableau::new(count, columns, rows), count, columns, watch)?;
    tableau.substitute_back(rank, watch)?;
    let mut solutions = Vec::with_capacity(columns - rank);
    for free in rank..columns {
        if free > rank && columns > 16 {
            watch.poll()?;
        }
        let mut vector = vec![Int::ZERO; columns];
        vector[order[free]] = -tableau.denominator();
        (0..rank).for_each(|i| vector[order[i]] = tableau.get(i, free));
        make_primitive(&mut vector);
        solutions.push(vector);
    }
    Ok(solutions)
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
