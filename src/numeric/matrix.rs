//! A dense matrix, stored by rows.

use std::ops::{Index, IndexMut};

use super::{add_scaled, dot, scale};

/// Indexing gives a row.
#[derive(Debug, Clone, PartialEq)]
pub struct Matrix {
    width: usize,
    entries: Vec<f64>,
}

impl Matrix {
    /// All zeros. The width is at least one.
    pub fn zeros(height: usize, width: usize) -> Self {
        Self { width, entries: vec![0.0; height * width] }
    }

    /// The matrix with `entry(row, column)` in each place.
    pub fn from_fn(height: usize, width: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        let mut entries = Vec::with_capacity(height * width);
        (0..height).for_each(|i| entries.extend((0..width).map(|j| entry(i, j))));
        Self { width, entries }
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.entries.len() / self.width
    }

    /// The rows in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.entries.chunks_exact(self.width)
    }

    /// Appends a row.
    pub fn push(&mut self, row: &[f64]) {
        debug_assert_eq!(row.len(), self.width);
        self.entries.extend_from_slice(row);
    }

    /// `self · vector`.
    pub fn apply(&self, vector: &[f64]) -> Vec<f64> {
        self.rows().map(|row| dot(row, vector)).collect()
    }

    /// The sum of the rows under these weights.
    pub fn combine(&self, weights: &[f64]) -> Vec<f64> {
        let mut total = vec![0.0; self.width];
        self.rows().zip(weights).for_each(|(row, &weight)| add_scaled(&mut total, weight, row));
        total
    }

    /// `self · other`.
    pub fn product(&self, other: &Self) -> Self {
        let mut product = Self::zeros(self.height(), other.width);
        for (target, weights) in product.entries.chunks_exact_mut(other.width).zip(self.rows()) {
            other.rows().zip(weights).for_each(|(row, &weight)| add_scaled(target, weight, row));
        }
        product
    }

    /// Rows for columns.
    pub fn transposed(&self) -> Self {
        Self::from_fn(self.width, self.height(), |i, j| self[j][i])
    }

    /// Adds `weight · v vᵀ` to the lower triangle, which is all that [`Matrix::cholesky`] reads.
    #[inline]
    pub fn add_outer(&mut self, weight: f64, v: &[f64]) {
        for (i, row) in self.entries.chunks_exact_mut(self.width).enumerate() {
            add_scaled(&mut row[..=i], weight * v[i], v);
        }
    }

    /// The lower triangular `L` with `L Lᵀ = self`, if this is positive definite.
    pub fn cholesky(mut self) -> Option<Self> {
        for i in 0..self.width {
            for j in 0..=i {
                let rest = self[i][j] - dot(&self[i][..j], &self[j]);
                self[i][j] = if j < i { rest / self[j][j] } else { rest.sqrt() };
            }
            if !self[i][i].is_normal() {
                return None;
            }
            self[i][i + 1..].fill(0.0);
        }
        Some(self)
    }

    /// Overwrites `vector` with `L⁻¹ vector`, for this lower triangular `L`.
    pub fn solve_lower(&self, vector: &mut [f64]) {
        for (i, row) in self.rows().enumerate() {
            vector[i] = (vector[i] - dot(&row[..i], vector)) / row[i];
        }
    }

    /// Overwrites `vector` with `L⁻ᵀ vector`, for this lower triangular `L`.
    pub fn solve_upper(&self, vector: &mut [f64]) {
        for i in (0..self.width).rev() {
            let value = vector[i] / self[i][i];
            vector[i] = value;
            add_scaled(&mut vector[..i], -value, &self[i]);
        }
    }

    /// The inverse of a square matrix, by Gauss-Jordan elimination; `None` if floats find none.
    pub fn inverse(&self) -> Option<Self> {
        let size = self.width;
        let mut both =
            Self::from_fn(
                size,
                2 * size,
                |i, j| if j < size { self[i][j] } else { f64::from(j == size + i) },
            );
        let mut pivot = vec![0.0; 2 * size];
        for k in 0..size {
            let largest = (k..size).max_by(|&a, &b| both[a][k].abs().total_cmp(&both[b][k].abs()))?;
            pivot.copy_from_slice(&both[largest]);
            let factor = pivot[k].recip();
            if !factor.is_normal() {
                return None;
            }
            scale(&mut pivot, factor);
            both.entries.copy_within(2 * size * k..2 * size * (k + 1), 2 * size * largest);
            for row in both.entries.chunks_exact_mut(2 * size) {
                add_scaled(row, -row[k], &pivot);
            }
            both[k].copy_from_slice(&pivot);
        }
        Some(Self::from_fn(size, size, |i, j| both[i][size + j]))
    }
}

impl Index<usize> for Matrix {
    type Output = [f64];
    #[inline]
    fn index(&self, row: usize) -> &[f64] {
        &self.entries[row * self.width..][..self.width]
    }
}

impl IndexMut<usize> for Matrix {
    #[inline]
    fn index_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.entries[row * self.width..][..self.width]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_of_solving_undo_a_product() {
        let skew = Matrix::from_fn(4, 4, |i, j| ((i * 7 + j * j * 3 + i * j) % 5) as f64 - f64::from(i == j));
        let (square, x) = (skew.product(&skew.transposed()), [1.0, -2.0, 0.5, 3.0]);
        let mut solved = square.apply(&x);
        let root = square.cholesky().unwrap();
        root.solve_lower(&mut solved);
        root.solve_upper(&mut solved);
        for found in [solved, skew.inverse().unwrap().apply(&skew.apply(&x))] {
            assert!(found.iter().zip(x).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
        }
        assert!(Matrix::zeros(2, 2).inverse().is_none() && Matrix::zeros(2, 2).cholesky().is_none());
    }
}
