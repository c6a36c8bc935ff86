//! The cone of planes that fit a facet's examples, summed up by its analytic centre.
//!
//! Floats are coordinates in an integer basis of the planes, reduced again after each example.
//! However thin the cone becomes, it stays round in that basis, and simple planes are basis vectors.

use super::surface::{Chart, Surface};
use crate::exact::Int;
use crate::exact::lattice::reduce_under;
use crate::exact::vector::{add_multiple, dot, identity};
use crate::numeric::{self, Matrix, add_scaled, norm, scale};
use crate::watch::{Watch, Watched};

const NEWTON_STEPS: usize = 50;
/// An example this many deviations from the centre no longer shapes the cone.
const REMOTE: f64 = 24.0;
/// The bits by which the cone is wider than one deviation, in each dimension.
const VOLUME: f64 = 1.7;

/// What the centre plane says of a point, in the same units.
#[derive(Clone, Copy)]
pub struct Forecast {
    pub height: f64,
    pub deviation: f64,
}

impl Forecast {
    /// The height in deviations.
    pub fn score(self) -> f64 {
        self.height / self.deviation
    }
}

pub struct Cone {
    /// Planes over the chart's features.
    basis: Vec<Vec<Int>>,
    /// How much each feature's coefficient counts towards a plane's length.
    weights: Vec<f64>,
    /// Features, negated for the outside, on which the planes are positive.
    walls: Vec<Vec<Int>>,
    /// Each basis plane in round coordinates, in which the cone's deviation is one.
    to_round: Matrix,
    from_round: Matrix,
    round_centre: Vec<f64>,
    centre: Vec<f64>,
    /// The logarithm of the determinant of `to_round`, in bits.
    thinness: f64,
}

impl Cone {
    /// All planes over the chosen features.
    pub fn new(columns: &[usize], weights: &[f64]) -> Self {
        let (units, size) = (identity(weights.len()), columns.len());
        let diagonal = |power| {
            Matrix::from_fn(size, size, |i, j| if i == j { weights[columns[i]].powi(power) } else { 0.0 })
        };
        Self {
            basis: columns.iter().map(|&column| units[column].clone()).collect(),
            weights: weights.to_vec(),
            walls: Vec::new(),
            to_round: diagonal(1),
            from_round: diagonal(-1),
            round_centre: vec![0.0; size],
            centre: vec![0.0; size],
            thinness: columns.iter().map(|&column| weights[column].log2()).sum(),
        }
    }

    pub fn size(&self) -> usize {
        self.basis.len()
    }

    fn coordinates(&self, features: &[Int]) -> Vec<f64> {
        self.basis.iter().map(|plane| dot(plane, features).to_f64()).collect()
    }

    pub fn forecast(&self, features: &[Int]) -> Forecast {
        let coordinates = self.coordinates(features);
        let variance: f64 = self.from_round.rows().map(|axis| numeric::dot(axis, &coordinates).powi(2)).sum();
        Forecast { height: numeric::dot(&coordinates, &self.centre), deviation: variance.sqrt() }
    }

    /// The centre plane, with heights in units of `tolerance`.
    pub fn surface<'a>(&'a self, chart: &'a Chart, tolerance: f64) -> Surface<'a> {
        Surface { chart, planes: &self.basis, weights: self.centre.iter().map(|x| x / tolerance).collect() }
    }

    /// Cuts the cone by examples: features, and whether they are inside. False, and no change, if none is left.
    pub fn cut<'e>(
        &mut self,
        examples: impl IntoIterator<Item = (&'e [Int], bool)>,
        watch: &Watch,
    ) -> Watched<bool> {
        let before = self.walls.len();
        let signed = |(features, inside): (&[Int], bool)| {
            features.iter().map(|x| if inside { x.clone() } else { -x }).collect()
        };
        self.walls.extend(examples.into_iter().map(signed));
        let mut rows = Matrix::zeros(0, self.size());
        for wall in &self.walls {
            let mut row = self.from_round.apply(&self.coordinates(wall));
            let length = norm(&row);
            scale(&mut row, length.recip());
            rows.push(&row);
        }
        let Some((centre, root)) = analytic_centre(&rows, &self.prior(), self.round_centre.clone(), watch)?
        else {
            self.walls.truncate(before);
            return Ok(false);
        };
        let mut scores = rows.rows().map(|row| numeric::dot(row, &centre));
        let remote = REMOTE + self.size() as f64;
        self.walls.retain(|_| scores.next().is_some_and(|score| score < remote));
        self.round_centre = root.combine(&centre);
        self.to_round = self.to_round.product(&root);
        self.thinness += (0..self.size()).map(|i| root[i][i].log2()).sum::<f64>();
        self.rebase(watch)
    }

    /// The squared length of a plane, as a quadratic form in round coordinates.
    fn prior(&self) -> Matrix {
        let mut form = Matrix::zeros(self.size(), self.size());
        for (column, weight) in self.weights.iter().enumerate() {
            let entries: Vec<f64> = self.basis.iter().map(|plane| plane[column].to_f64() * weight).collect();
            if entries.iter().any(|&entry| entry != 0.0) {
                form.add_outer(1.0, &self.from_round.apply(&entries));
            }
        }
        form
    }

    /// Reduces the basis under the metric whose unit ball is the cone, cut off at its centre.
    fn rebase(&mut self, watch: &Watch) -> Watched<bool> {
        let (size, length) = (self.size(), norm(&self.round_centre));
        let mut squashed = self.to_round.clone();
        for row in 0..size {
            let along = numeric::dot(&squashed[row], &self.round_centre) / (length * length);
            add_scaled(&mut squashed[row], along * (length.recip() - 1.0), &self.round_centre);
        }
        let mut change = identity(size);
        let place = |row: &[Int], image: &mut [f64]| {
            image.fill(0.0);
            let used = row.iter().zip(squashed.rows()).filter(|(weight, _)| !weight.is_zero());
            used.for_each(|(weight, axis)| add_scaled(image, weight.to_f64(), axis));
        };
        reduce_under(&mut change, size, place, watch)?;
        self.to_round = Matrix::from_fn(size, size, |i, j| change[i][j].to_f64()).product(&self.to_round);
        self.basis = change.iter().map(|weights| self.combination(weights.iter().cloned())).collect();
        let Some(inverse) = self.to_round.inverse() else { return Ok(false) };
        self.centre = inverse.combine(&self.round_centre);
        self.from_round = inverse;
        Ok(true)
    }

    fn combination(&self, weights: impl Iterator<Item = Int>) -> Vec<Int> {
        let mut plane = vec![Int::ZERO; self.weights.len()];
        weights.zip(&self.basis).for_each(|(weight, row)| add_multiple(&mut plane, &weight, row));
        plane
    }

    /// A plane's length, without its constant.
    pub fn length(&self, plane: &[Int]) -> f64 {
        plane
            .iter()
            .zip(&self.weights)
            .skip(1)
            .map(|(c, weight)| (c.to_f64() * weight).powi(2))
            .sum::<f64>()
            .sqrt()
    }

    /// The odds, in bits, that this plane is in the cone by more than chance: how few as short it should hold.
    pub fn surprise(&self, plane: &[Int]) -> f64 {
        let column =
            |j: usize| self.basis.iter().zip(&self.centre).map(|(row, x)| row[j].to_f64() * x).sum::<f64>();
        let centre: Vec<f64> = (1..self.weights.len()).map(|j| column(j) * self.weights[j]).collect();
        let (scale, size) = (self.length(plane) / norm(&centre), self.size() as f64);
        self.thinness - norm(&self.round_centre).log2() - size * scale.log2() - VOLUME * (size - 1.0)
    }

    /// The planes likeliest to be the simplest inside: the basis, and the centre rounded at `scales` sizes.
    pub fn simple_planes(&self, scales: usize) -> Vec<Vec<Int>> {
        let largest = self.centre.iter().fold(0.0, |largest, x| x.abs().max(largest));
        let signed = |(plane, weight): (&Vec<Int>, &f64)| {
            plane.iter().map(|c| if *weight < 0.0 { -c } else { c.clone() }).collect()
        };
        let mut planes: Vec<Vec<Int>> = self.basis.iter().zip(&self.centre).map(signed).collect();
        for size in 0..scales {
            let factor = 0.55 * 1.25f64.powi(size as i32) / largest;
            planes.push(self.combination(self.centre.iter().map(|x| Int::round(x * factor))));
        }
        planes.dedup();
        planes
    }
}

/// The minimum of `tᵀ prior t / 2 - Σ log(row · t)` and the Cholesky root of the Hessian there.
///
/// Primal-dual Newton steps can start outside the cone. If they do not converge, it counts as empty.
fn analytic_centre(
    rows: &Matrix,
    prior: &Matrix,
    mut centre: Vec<f64>,
    watch: &Watch,
) -> Watched<Option<(Vec<f64>, Matrix)>> {
    let mut slacks: Vec<f64> = rows.rows().map(|row| numeric::dot(row, &centre).max(0.7)).collect();
    let mut duals: Vec<f64> = slacks.iter().map(|slack| slack.recip()).collect();
    let mut changes = vec![(0.0, 0.0); slacks.len()];
    for _ in 0..NEWTON_STEPS {
        watch.poll()?;
        let (mut hessian, mut goal) = (prior.clone(), vec![0.0; centre.len()]);
        for ((row, slack), dual) in rows.rows().zip(&slacks).zip(&duals) {
            hessian.add_outer(dual / slack, row);
            add_scaled(&mut goal, dual + slack.recip(), row);
        }
        let Some(root) = hessian.cholesky() else { break };
        root.solve_lower(&mut goal);
        root.solve_upper(&mut goal);
        let (mut worst, mut error) = (0f64, 0f64);
        for (((row, slack), dual), change) in rows.rows().zip(&slacks).zip(&duals).zip(&mut changes) {
            let growth = numeric::dot(row, &goal) / slack - 1.0;
            let dual_growth = (slack * dual).recip() - 1.0 - growth;
            *change = (growth, dual_growth);
            worst = worst.max(-growth).max(-dual_growth);
            error = error.max(growth.abs()).max(dual_growth.abs());
        }
        if error < 0.25 && goal.iter().all(|x| x.is_finite()) {
            return Ok(Some((goal, root)));
        }
        let step = (0.9 / worst).min(1.0);
        scale(&mut centre, 1.0 - step);
        add_scaled(&mut centre, step, &goal);
        for ((slack, dual), (growth, dual_growth)) in slacks.iter_mut().zip(&mut duals).zip(&changes) {
            *slack *= 1.0 + step * growth;
            *dual *= 1.0 + step * dual_growth;
        }
    }
    Ok(None)
}
