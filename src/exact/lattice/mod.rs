//! Lattice reduction, and the integer vectors orthogonal to given ones.
//!
//! "Reduced" means LLL-reduced: Gram-Schmidt coefficients of at most 1/2, and Lovász's condition
//! with δ = 0.98. Floats do most of the work, and integral LLL checks and finishes it.

mod floating;
mod integral;

pub use floating::{Frame, reduce_under};

use super::Int;
use super::vector::{add_multiple, dot, identity};
use crate::watch::{Watch, Watched};

/// A basis of all integer vectors, in two parts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Split {
    /// A reduced basis of the integer vectors orthogonal to the given ones.
    pub normals: Vec<Vec<Int>>,
    /// The other basis vectors: reduced across `normals`, and as short as those can make them.
    pub rest: Vec<Vec<Int>>,
}

/// A reduced basis of the lattice that `rows` generate. Dependent rows give a shorter list.
pub fn reduce(rows: &[Vec<Int>], watch: &Watch) -> Watched<Vec<Vec<Int>>> {
    let mut basis = rows.to_vec();
    floating::reduce(&mut basis, 0, watch)?;
    if integral::reduce(&mut basis, 0, watch)? {
        return Ok(basis);
    }
    // The relations among the rows give zero, so the combinations that complete them give a basis.
    let columns: Vec<Vec<Int>> =
        (0..basis[0].len()).map(|j| basis.iter().map(|row| row[j].clone()).collect()).collect();
    let combinations = orthogonal(&columns, basis.len(), watch)?.rest;
    let combined = |weights: &Vec<Int>| columns.iter().map(|column| dot(column, weights)).collect();
    reduce(&combinations.iter().map(combined).collect::<Vec<_>>(), watch)
}

/// Splits the integer vectors of `dimension` entries along `vectors`, which may be dependent.
pub fn orthogonal(vectors: &[Vec<Int>], dimension: usize, watch: &Watch) -> Watched<Split> {
    let mut basis = identity(dimension);
    let mut count = dimension;
    for vector in vectors {
        if gather_last(&mut basis[..count], vector, watch)? {
            count -= 1;
            floating::reduce(&mut basis[..count], 0, watch)?;
        }
    }
    floating::reduce(&mut basis, count, watch)?;
    integral::reduce(&mut basis, count, watch)?;
    let rest = basis.split_off(count);
    Ok(Split { normals: basis, rest })
}

/// Makes every row but the last orthogonal to `vector`; false if all of them already were.
///
/// Brun's form of Euclid's algorithm, the largest product by the next largest, keeps rows short.
fn gather_last(rows: &mut [Vec<Int>], vector: &[Int], watch: &Watch) -> Watched<bool> {
    let mut products: Vec<Int> = rows.iter().map(|row| dot(row, vector)).collect();
    let mut order: Vec<usize> = (0..rows.len()).filter(|&i| !products[i].is_zero()).collect();
    order.sort_by_key(|&i| products[i].abs());
    let mut steps = 0usize;
    while let [.., second, first] = order[..] {
        steps += 1;
        if steps.is_multiple_of(32) {
            watch.poll()?;
        }
        let factor = -products[first].div_round(&products[second]);
        products[first] = &products[first] + &factor * &products[second];
        let [row, step] = rows.get_disjoint_mut([first, second]).expect("two rows");
        add_multiple(row, &factor, step);
        order.pop();
        let size = products[first].abs();
        if !size.is_zero() {
            order.insert(order.partition_point(|&i| products[i].abs() < size), first);
        }
    }
    Ok(order.first().map(|&i| rows[i..].rotate_left(1)).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows<const N: usize>(rows: &[[i64; N]]) -> Vec<Vec<Int>> {
        rows.iter().map(|row| row.map(Int::from).to_vec()).collect()
    }

    fn squares(rows: &[Vec<Int>]) -> Vec<i64> {
        rows.iter().map(|row| dot(row, row).to_i64().unwrap()).collect()
    }

    #[test]
    fn a_skewed_basis_of_the_grid_becomes_unit_vectors() {
        for bits in [5, 70, 3000] {
            let mut basis = identity(4);
            for step in 0..12 {
                let other = basis[(step + 1) % 4].clone();
                add_multiple(&mut basis[step % 4], &((Int::ONE << bits) + Int::from(step as i64)), &other);
            }
            assert_eq!(squares(&reduce(&basis, &Watch::never()).unwrap()), [1; 4]);
        }
    }

    #[test]
    fn dependent_rows_give_a_basis_of_what_they_generate() {
        let basis = reduce(&rows(&[[6, 12], [0, 0], [10, 20], [15, 30]]), &Watch::never()).unwrap();
        assert_eq!(squares(&basis), [5]);
        assert!(reduce(&rows(&[[0, 0]]), &Watch::never()).unwrap().is_empty());
    }

    #[test]
    fn normals_are_primitive_and_the_rest_completes_them() {
        let vectors = rows(&[[2, 4, 6], [0, 0, 0], [-1, -2, -3], [500, 0, 100]]);
        let Split { normals, rest } = orthogonal(&vectors, 3, &Watch::never()).unwrap();
        assert_eq!(squares(&normals), [75]);
        assert!(vectors.iter().all(|vector| dot(vector, &normals[0]).is_zero()));
        assert_eq!(squares(&reduce(&[normals, rest].concat(), &Watch::never()).unwrap()), [1; 3]);
    }
}
