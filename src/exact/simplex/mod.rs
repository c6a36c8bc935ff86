//! Exact linear programs with many inequalities in few free variables.
//!
//! The dual simplex method, with integer pivoting. It starts from the corner of a box of symbolic,
//! infinite radius and minimises the objective, then each coordinate in turn. Every pivot raises that
//! vector lexicographically, so it cannot cycle, whichever violated inequality comes in.

mod pricing;

use std::cmp::Ordering;

use super::Int;
use super::tableau::Tableau;
use super::vector::{add_multiple, primitive};
use crate::watch::{Watch, Watched};
use pricing::{Homogeneous, Pricing};

/// `normal · x >= bound`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Inequality {
    /// The coefficients.
    pub normal: Vec<Int>,
    /// The least value allowed.
    pub bound: Int,
}

/// A rational point, not always in lowest terms.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Point {
    /// The coordinates times the denominator.
    pub numerators: Vec<Int>,
    /// Positive.
    pub denominator: Int,
}

/// Positive weights for some members of a list, by rising index.
pub type Weights = Vec<(usize, Int)>;

/// What a linear program comes to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// A best point.
    Optimal {
        /// It satisfies every inequality.
        point: Point,
        /// At most one inequality a variable, all tight at the point. Their normals, so weighted,
        /// sum to the objective times the point's denominator.
        basis: Weights,
    },
    /// The objective falls without end. The point satisfies every inequality.
    Unbounded(Point),
    /// Farkas's certificate: so weighted, the normals sum to zero and the bounds to more.
    /// It has at most `dimension + 1` inequalities, and needs each of them.
    Infeasible(Weights),
}

/// The variables, the objective and one inequality, in terms of the basis's slacks, the radius and 1.
struct Dictionary {
    tableau: Tableau,
    /// The inequality whose slack each column holds; `None` for a side of the box.
    basis: Vec<Option<usize>>,
    /// Which variables start from the upper side of the box, and are maximised.
    falling: Vec<bool>,
}

impl Dictionary {
    fn new(objective: &[Int]) -> Self {
        let size = objective.len();
        let falling: Vec<bool> = objective.iter().map(Int::is_negative).collect();
        let mut entries = vec![Int::ZERO; (size + 2) * (size + 2)];
        for (i, row) in entries.chunks_exact_mut(size + 2).take(size).enumerate() {
            row[i] = Int::from(if falling[i] { -1 } else { 1 });
            row[size] = -&row[i];
        }
        let mut tableau = Tableau::new(size + 2, size + 2, entries.chunks_exact(size + 2));
        tableau.combine(size, objective, &Int::ZERO);
        Self { tableau, basis: vec![None; size], falling }
    }

    /// The direction in which the radius moves the vertex, unless it has left the box; then the rest.
    fn vertex(&self) -> Vec<Homogeneous> {
        let size = self.basis.len();
        let part = |j, denominator| Homogeneous::new((0..size).map(|i| self.tableau.get(i, j)), &denominator);
        let direction = self.basis.contains(&None).then(|| part(size, Int::ZERO));
        direction.into_iter().chain([part(size + 1, self.tableau.denominator())]).collect()
    }

    /// Compares what two columns cost, for each unit by which they mend the incoming inequality.
    fn compare(&self, a: usize, b: usize) -> Ordering {
        let (size, tableau) = (self.basis.len(), &self.tableau);
        let in_row = |i| match (tableau.sign(i, a), tableau.sign(i, b)) {
            (first, second) if first != second || first.is_eq() => first.cmp(&second),
            _ => (tableau.get(i, a) * tableau.get(size + 1, b))
                .cmp(&(tableau.get(i, b) * tableau.get(size + 1, a))),
        };
        (0..size).fold(in_row(size), |order, i| {
            order.then_with(|| if self.falling[i] { in_row(i).reverse() } else { in_row(i) })
        })
    }

    /// Brings a violated inequality into the basis; false if nothing can mend it.
    fn admit(&mut self, index: usize, inequality: &Inequality, watch: &Watch) -> Watched<bool> {
        let size = self.basis.len();
        self.tableau.combine(size + 1, &inequality.normal, &-&inequality.bound);
        let mending = (0..size).filter(|&j| self.tableau.sign(size + 1, j).is_gt());
        let Some(column) = mending.min_by(|&a, &b| self.compare(a, b)) else { return Ok(false) };
        self.tableau.pivot((size + 1, column), 0..size + 1, 0..size + 2, watch)?;
        self.basis[column] = Some(index);
        Ok(true)
    }

    /// The sizes of a row's entries, as weights of the basis.
    fn weights(&self, row: usize, extra: Option<(usize, Int)>) -> Weights {
        let weight = |(j, index): (usize, &Option<usize>)| Some(((*index)?, self.tableau.get(row, j).abs()));
        let mut weights: Weights = self.basis.iter().enumerate().filter_map(weight).chain(extra).collect();
        weights.retain(|(_, weight)| !weight.is_zero());
        weights.sort_unstable();
        weights
    }
}

/// Minimises `objective · x` over the rational points that satisfy `system`.
pub fn minimize(objective: &[Int], system: &[Inequality], watch: &Watch) -> Watched<Outcome> {
    let size = objective.len();
    assert!(system.iter().all(|inequality| inequality.normal.len() == size), "normals of {size} entries");
    let (mut dictionary, mut pricing) = (Dictionary::new(objective), Pricing::new(system, size));
    let mut vertex = dictionary.vertex();
    while let Some(index) = pricing.violated(&vertex, &dictionary.basis) {
        watch.poll()?;
        if !dictionary.admit(index, &system[index], watch)? {
            let own = (index, dictionary.tableau.denominator());
            let (indices, weights): (Vec<_>, Vec<_>) =
                dictionary.weights(size + 1, Some(own)).into_iter().unzip();
            return Ok(Outcome::Infeasible(indices.into_iter().zip(primitive(&weights)).collect()));
        }
        vertex = dictionary.vertex();
    }

    let denominator = dictionary.tableau.denominator();
    let mut point = vertex.pop().expect("a finite part");
    if let Some(direction) = vertex.pop() {
        // The least whole radius, from zero up, that is as good as an infinite one.
        while let Some(index) = pricing.violated(std::slice::from_ref(&point), &dictionary.basis) {
            watch.poll()?;
            let steps = -point.slack(&system[index]).div_euclid(&direction.slack(&system[index]));
            let mut numerators = point.numerators().to_vec();
            add_multiple(&mut numerators, &steps, direction.numerators());
            point = Homogeneous::new(numerators.into_iter(), &denominator);
        }
    }
    let point = Point { numerators: point.numerators().to_vec(), denominator };
    Ok(match dictionary.tableau.sign(size, size) {
        Ordering::Equal => Outcome::Optimal { point, basis: dictionary.weights(size, None) },
        _ => Outcome::Unbounded(point),
    })
}

/// A rational point that satisfies `system`, or else the certificate of [`Outcome::Infeasible`].
pub fn solve(system: &[Inequality], dimension: usize, watch: &Watch) -> Watched<Result<Point, Weights>> {
    Ok(match minimize(&vec![Int::ZERO; dimension], system, watch)? {
        Outcome::Optimal { point, .. } | Outcome::Unbounded(point) => Ok(point),
        Outcome::Infeasible(certificate) => Err(certificate),
    })
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;
    use crate::exact::vector::dot;

    /// The weighted sum of some inequalities.
    fn total(system: &[Inequality], weights: &Weights, size: usize) -> Inequality {
        let mut total = Inequality { normal: vec![Int::ZERO; size], bound: Int::ZERO };
        for (index, weight) in weights {
            assert!(weight.is_positive());
            add_multiple(&mut total.normal, weight, &system[*index].normal);
            total.bound += weight * &system[*index].bound;
        }
        total
    }

    fn satisfies(point: &Point, system: &[Inequality]) -> bool {
        point.denominator.is_positive()
            && system.iter().all(|row| dot(&row.normal, &point.numerators) >= &row.bound * &point.denominator)
    }

    #[test]
    fn every_outcome_of_a_degenerate_program_carries_its_proof() {
        let (mut rng, watch, mut seen) = (Pcg64::seed_from_u64(0), Watch::never(), [0; 3]);
        for case in 0..6000 {
            let (size, bits) = (case % 5, [0, 0, 0, 30, 62, 70, 1100][case % 7]);
            let count = if case % 11 == 0 { 100 } else { rng.random_range(0..10) };
            let mut entry = |high| {
                (Int::from(rng.random_range(-2..=high)) << bits)
                    + Int::from(rng.random_range(-1..=1) * i32::from(bits > 0))
            };
            let objective: Vec<Int> = (0..size).map(|_| entry(2)).collect();
            let system: Vec<Inequality> = (0..count)
                .map(|_| Inequality {
                    normal: (0..size).map(|_| entry(2)).collect(),
                    bound: entry(i32::from(count < 100)),
                })
                .collect();
            match minimize(&objective, &system, &watch).unwrap() {
                Outcome::Optimal { point, basis } => {
                    let Inequality { normal, bound } = total(&system, &basis, size);
                    assert!(satisfies(&point, &system) && basis.len() <= size);
                    assert_eq!(normal, objective.iter().map(|c| c * &point.denominator).collect::<Vec<_>>());
                    assert_eq!(bound, dot(&objective, &point.numerators));
                    seen[0] += 1;
                }
                Outcome::Unbounded(point) => {
                    let mut rays: Vec<_> =
                        system.iter().map(|row| Inequality { bound: Int::ZERO, ..row.clone() }).collect();
                    rays.push(Inequality { normal: objective.iter().map(|c| -c).collect(), bound: Int::ONE });
                    assert!(
                        satisfies(&point, &system)
                            && satisfies(&solve(&rays, size, &watch).unwrap().unwrap(), &rays)
                    );
                    seen[1] += 1;
                }
                Outcome::Infeasible(weights) => {
                    let Inequality { normal, bound } = total(&system, &weights, size);
                    assert!(
                        normal.iter().all(Int::is_zero) && bound.is_positive() && weights.len() <= size + 1
                    );
                    seen[2] += 1;
                }
            }
        }
        assert!(seen.iter().all(|&count| count > 500), "{seen:?}");
    }
}
