//! Whether a hyperplane separates labelled points, with a proof either way.

use super::hyperplane::{Hyperplane, affine_hull};
use crate::exact::Int;
use crate::exact::simplex::{self, Inequality, Weights};
use crate::exact::vector::{add_multiple, dot, primitive};
use crate::watch::{Watch, Watched};

/// Whether points may lie on the separating hyperplane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// None may. This also decides whether some halfspace holds the true points and no others.
    Strict,
    /// Points of either label may.
    NonStrict,
}

/// The answer of [`separate`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Separation {
    /// The normal points to the true side. Normal and offset have no common factor.
    Witness(Hyperplane),
    /// Weights under which the two labels have the same total and the same centre of mass.
    ///
    /// Against strict separation they name at most `dimension + 2` points. Against non-strict
    /// separation they name every point, and no hyperplane holds all of those.
    Certificate(Weights),
}

/// Separates the true `points` from the false ones. Each has `dimension` entries, at least one.
///
/// The witness is a vertex of a linear program: exact, but neither central nor short.
pub fn separate(
    points: &[impl AsRef<[Int]>],
    labels: &[bool],
    dimension: usize,
    strictness: Strictness,
    watch: &Watch,
) -> Watched<Separation> {
    assert!(dimension > 0 && points.len() == labels.len(), "a variable, and a label for each point");
    if !(labels.contains(&true) && labels.contains(&false)) {
        return Ok(Separation::Witness(beside(points, labels.contains(&true), dimension)));
    }
    // Measured from one of them, points far from zero keep their differences in floats.
    let origin = points[0].as_ref();
    let margin = Int::from(i32::from(strictness == Strictness::Strict));
    let side = |(point, &label): (&[Int], &bool)| {
        let (to, from, constant) = if label { (point, origin, -1) } else { (origin, point, 1) };
        let normal = to.iter().zip(from).map(|(a, b)| a - b).chain([Int::from(constant)]).collect();
        Inequality { normal, bound: margin.clone() }
    };
    let mut system: Vec<Inequality> = points.iter().map(AsRef::as_ref).zip(labels).map(side).collect();
    if strictness == Strictness::NonStrict {
        // Some point is off the plane, which rules out the zero normal.
        let mut normal = vec![Int::ZERO; dimension + 1];
        system.iter().for_each(|row| add_multiple(&mut normal, &Int::ONE, &row.normal));
        system.push(Inequality { normal, bound: Int::ONE });
    }
    Ok(match simplex::solve(&system, dimension + 1, watch)? {
        Ok(solution) => {
            let mut normal = primitive(&solution.numerators);
            let offset = normal.pop().expect("the constant") + dot(&normal, origin);
            Separation::Witness(Hyperplane { normal, offset })
        }
        Err(weights) if strictness == Strictness::Strict => Separation::Certificate(weights),
        Err(mut weights) => affine_hull(points, watch)?.pop().map_or_else(
            || {
                let (_, shared) = weights.pop().expect("only the sum has a positive bound");
                let mut all: Weights = (0..points.len()).map(|index| (index, shared.clone())).collect();
                weights.into_iter().for_each(|(index, weight)| all[index].1 += weight);
                Separation::Certificate(all)
            },
            Separation::Witness,
        ),
    })
}

/// A hyperplane with every point strictly on the side of `label`.
fn beside(points: &[impl AsRef<[Int]>], label: bool, dimension: usize) -> Hyperplane {
    let mut normal = vec![Int::ZERO; dimension];
    normal[0] = Int::ONE;
    let firsts = points.iter().map(|point| &point.as_ref()[0]);
    let offset = if label { firsts.min().map(|x| x - Int::ONE) } else { firsts.max().map(|x| x + Int::ONE) };
    Hyperplane { normal, offset: offset.unwrap_or_default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many labellings of the points are separable. Checks the proof of each answer.
    fn count_separable(points: &[Vec<Int>], strictness: Strictness) -> usize {
        let dimension = points[0].len();
        let separable = |mask: &usize| {
            let labels: Vec<bool> = (0..points.len()).map(|i| mask >> i & 1 == 1).collect();
            let signed = |i: usize, x: Int| if labels[i] { x } else { -x };
            match separate(points, &labels, dimension, strictness, &Watch::never()).unwrap() {
                Separation::Witness(Hyperplane { normal, offset }) => {
                    let least = Int::from(i32::from(strictness == Strictness::Strict));
                    assert!(normal.iter().any(|x| !x.is_zero()));
                    assert!(
                        (0..points.len()).all(|i| signed(i, dot(&normal, &points[i]) - &offset) >= least)
                    );
                    true
                }
                Separation::Certificate(weights) => {
                    let mut total = vec![Int::ZERO; dimension + 1];
                    for (i, weight) in &weights {
                        assert!(weight.is_positive());
                        add_multiple(
                            &mut total,
                            &signed(*i, weight.clone()),
                            &[&points[*i][..], &[Int::ONE]].concat(),
                        );
                    }
                    assert!(total.iter().all(Int::is_zero) && !weights.is_empty());
                    assert!(strictness == Strictness::Strict || weights.len() == points.len());
                    false
                }
            }
        };
        (0..1 << points.len()).filter(separable).count()
    }

    fn grid(dimension: u32, side: i64, bits: usize) -> Vec<Vec<Int>> {
        let coordinate =
            |i: i64, j| (Int::from(i / side.pow(j) % side) << (bits * j as usize)) - (Int::ONE << (3 * bits));
        (0..side.pow(dimension)).map(|i| (0..dimension).map(|j| coordinate(i, j)).collect()).collect()
    }

    #[test]
    fn small_grids_have_the_known_numbers_of_threshold_functions_at_any_magnitude() {
        for bits in [0, 31, 64, 700] {
            assert_eq!(count_separable(&grid(2, 2, bits), Strictness::Strict), 14);
            assert_eq!(count_separable(&grid(2, 3, bits), Strictness::Strict), 58);
            assert_eq!(count_separable(&grid(3, 2, bits), Strictness::Strict), 104);
        }
    }

    #[test]
    fn points_on_the_plane_may_have_any_label_unless_it_is_strict() {
        // The diagonals of a square cross inside it, so XOR stays inseparable.
        assert_eq!(count_separable(&grid(2, 2, 0), Strictness::NonStrict), 14);
        assert!(count_separable(&grid(2, 3, 0), Strictness::NonStrict) > 58);
        let line = &grid(2, 4, 0)[..4];
        assert_eq!(
            (count_separable(line, Strictness::Strict), count_separable(line, Strictness::NonStrict)),
            (8, 16)
        );
    }
}
