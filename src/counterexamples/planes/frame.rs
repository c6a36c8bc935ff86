//! Exact coordinates for planes, in which doubles suffice at any range.
//!
//! The planes that fit some examples can form a needle far thinner than a double resolves. A frame is
//! an integer basis of planes, reduced so that the needle looks round. Examples enter it exactly, and
//! are rounded only then.

use std::sync::{Mutex, MutexGuard};

use super::linear::{Step, normalise, reduce};
use super::prior::{Scale, log2, split};
use crate::exact::{Int, vector};

/// Basis planes that would be more bits shorter than the longest are lengthened, to keep squares finite.
const MAX_SPREAD: usize = 400;
/// A sum may be this many times smaller than its terms, and still be taken from doubles.
const MAX_CANCELLATION: f64 = 100.0;

/// A basis of the planes over some features. A plane is a vector of doubles, one for each axis.
pub struct Frame {
    /// The features used, rising, and then the constant one.
    pub columns: Vec<usize>,
    /// Row by row, the matrix that takes a plane to where its prior is a standard normal.
    pub prior: Vec<f64>,
    /// The logarithm, to base 2, of that matrix's determinant.
    pub log_volume: f64,
    /// Integer planes over `columns`. Axis `i` is `basis[i] / 2^exponents[i]`.
    basis: Vec<Vec<Int>>,
    exponents: Vec<i64>,
    /// The axes, rounded, one after another.
    rough: Vec<f64>,
    placed: Mutex<Vec<f64>>,
}

/// `value / 2^exponent`.
fn shrunk(value: &Int, exponent: i64) -> f64 {
    let (mantissa, excess) = split(value);
    libm::ldexp(mantissa, (excess as i64 - exponent).clamp(-4000, 4000) as i32)
}

impl Frame {
    /// The frame whose axes are the centred features and the constant.
    pub fn root(scale: &Scale, support: &[usize]) -> Self {
        let size = support.len() + 1;
        let widest = support.iter().map(|&feature| scale.widths[feature].bits()).max().unwrap_or(0);
        let (mut basis, mut exponents) = (vector::identity(size), Vec::new());
        let mut log_volume = -Scale::offset_spread(support.len()).log2();
        for (axis, plane) in basis.iter_mut().enumerate() {
            let mut bits = 0;
            if let Some(&feature) = support.get(axis) {
                // Doubling leaves room for a plane between two neighbouring levels.
                (plane[axis], plane[size - 1]) = (Int::from(2), -&scale.twice_centres[feature]);
                bits = scale.widths[feature].bits();
                log_volume += log2(&scale.widths[feature]) - bits as f64;
            }
            let stretch = widest.saturating_sub(bits + MAX_SPREAD);
            plane.iter_mut().for_each(|entry| *entry = &*entry << stretch);
            exponents.push((bits + stretch) as i64);
        }
        let columns = support.iter().copied().chain([scale.widths.len()]).collect();
        Self::new(scale, columns, basis, exponents, log_volume)
    }

    fn new(
        scale: &Scale,
        columns: Vec<usize>,
        basis: Vec<Vec<Int>>,
        exponents: Vec<i64>,
        log_volume: f64,
    ) -> Self {
        let size = columns.len();
        let support = &columns[..size - 1];
        let centre: Vec<Int> = support
            .iter()
            .map(|&feature| scale.twice_centres[feature].clone())
            .chain([Int::from(2)])
            .collect();
        let mut prior = vec![0.0; size * size];
        for (axis, (plane, &exponent)) in basis.iter().zip(&exponents).enumerate() {
            for (row, &feature) in support.iter().enumerate() {
                prior[row * size + axis] = shrunk(&(&plane[row] * &scale.widths[feature]), exponent + 1);
            }
            prior[(size - 1) * size + axis] =
                shrunk(&vector::dot(plane, &centre), exponent + 1) / Scale::offset_spread(size - 1);
        }
        let axes = basis.iter().zip(&exponents);
        let rough = axes
            .flat_map(|(plane, &exponent)| plane.iter().map(move |entry| shrunk(entry, exponent)))
            .collect();
        Self { columns, prior, log_volume, basis, exponents, rough, placed: Mutex::default() }
    }

    /// The number of axes.
    pub fn size(&self) -> usize {
        self.columns.len()
    }

    /// The features used.
    pub fn support(&self) -> &[usize] {
        &self.columns[..self.size() - 1]
    }

    /// The entries of an example's row that this frame sees.
    pub fn restrict(&self, row: &[Int]) -> Vec<Int> {
        self.columns.iter().map(|&column| row[column].clone()).collect()
    }

    /// The unit vector whose product with a plane has the sign that the plane gives this example.
    pub fn place(&self, row: &[Int]) -> Vec<f64> {
        self.place_roughly(row).unwrap_or_else(|| self.place_exactly(row))
    }

    /// [`Frame::place`] in doubles, unless cancellation takes too many of their digits.
    fn place_roughly(&self, row: &[Int]) -> Option<Vec<f64>> {
        let (mut placed, mut bulk) = (vec![0.0; self.size()], 0.0);
        for (at, &column) in self.columns.iter().enumerate() {
            let value = row[column].to_f64();
            for (total, entry) in placed.iter_mut().zip(self.rough[at..].iter().step_by(self.size())) {
                *total += value * entry;
                bulk += (value * entry).abs();
            }
        }
        let length = normalise(&mut placed);
        (length.is_normal() && bulk < MAX_CANCELLATION * length).then_some(placed)
    }

    fn place_exactly(&self, row: &[Int]) -> Vec<f64> {
        let row = self.restrict(row);
        let values: Vec<Int> = self.basis.iter().map(|plane| vector::dot(plane, &row)).collect();
        let scaled = || values.iter().zip(&self.exponents);
        let sizes = scaled().filter(|(value, _)| !value.is_zero());
        let top = sizes.map(|(value, exponent)| value.bits() as i64 - exponent).max().unwrap_or(0);
        let mut placed: Vec<f64> = scaled().map(|(value, exponent)| shrunk(value, exponent + top)).collect();
        normalise(&mut placed);
        placed
    }

    /// [`Frame::place`] of every row, one after another. Rows may only be added between calls.
    pub fn placed(&self, rows: &[Vec<Int>]) -> MutexGuard<'_, Vec<f64>> {
        let mut placed = self.placed.lock().expect("placing cannot panic");
        for row in &rows[placed.len() / self.size()..] {
            placed.extend(self.place(row));
        }
        placed
    }

    /// A reduced basis of the integer planes, given each axis's image under a linear map.
    ///
    /// The images become the new basis's, divided by the power of two whose exponent is also returned.
    pub fn reduce(&self, images: &mut [f64]) -> (Vec<Vec<Int>>, i64) {
        let (width, unit) =
            (images.len() / self.size(), self.exponents.iter().sum::<i64>() / self.size() as i64);
        for (image, exponent) in images.chunks_exact_mut(width).zip(&self.exponents) {
            crate::numeric::scale(image, libm::ldexp(1.0, (exponent - unit) as i32));
        }
        let mut basis = self.basis.clone();
        reduce(images, width, |step| match step {
            Step::Add(to, multiple, from) => {
                let [to, from] = basis.get_disjoint_mut([to, from]).expect("two rows");
                vector::add_multiple(to, &Int::round(multiple), from);
            }
            Step::Swap(a, b) => basis.swap(a, b),
        });
        (basis, unit)
    }

    /// The frame whose axes have nearly orthonormal images under the map that gives these their `images`.
    pub fn adapted(&self, scale: &Scale, mut images: Vec<f64>) -> Self {
        let ((basis, unit), width) = (self.reduce(&mut images), images.len() / self.size());
        let length = |image: &[f64]| crate::numeric::norm(image).log2().clamp(-1000.0, 1000.0).round() as i64;
        let exponents: Vec<i64> = images.chunks_exact(width).map(|image| unit + length(image)).collect();
        let growth = self.exponents.iter().sum::<i64>() - exponents.iter().sum::<i64>();
        Self::new(scale, self.columns.clone(), basis, exponents, self.log_volume + growth as f64)
    }

    /// An integer plane of this frame as coefficients of all `features`, without its constant.
    pub fn normal(&self, plane: &[Int], features: usize) -> Vec<Int> {
        let mut normal = vec![Int::ZERO; features];
        for (&feature, coefficient) in self.support().iter().zip(plane) {
            normal[feature] = coefficient.clone();
        }
        normal
    }
}
