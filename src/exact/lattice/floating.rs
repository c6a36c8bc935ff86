//! Schnorr and Euchner's LLL under any metric: exact row operations, chosen by floats.
//!
//! The rows always generate the same lattice. Where floats fail, they are just less reduced.

use crate::exact::Int;
use crate::exact::vector::add_multiple;
use crate::numeric::{add_scaled, dot};
use crate::watch::{Watch, Watched};

/// A little stricter than the exact pass, which then has nothing left to swap.
const LOVASZ: f64 = 0.99;
const SIZE: f64 = 0.500_001;
/// Rows longer than this are scaled down, so that their squares stay finite.
const FLOAT_BITS: usize = 480;

/// The Gram-Schmidt data of a lattice basis, placed in a space of floats.
pub struct Frame {
    width: usize,
    count: usize,
    orthogonal: Vec<f64>,
    squares: Vec<f64>,
    coefficients: Vec<f64>,
}

impl Frame {
    /// The weights of the rows for a lattice point near `target`, by Babai's rounding.
    ///
    /// `noise` moves the target along each orthogonal axis in turn.
    pub fn nearest(&self, target: &[f64], mut noise: impl FnMut() -> f64) -> Vec<f64> {
        let axes = self.orthogonal.chunks_exact(self.width).zip(&self.squares);
        let mut weights: Vec<f64> =
            axes.map(|(axis, square)| dot(target, axis) / square + noise() / square.sqrt()).collect();
        for k in (0..self.count).rev() {
            let weight = weights[k].round();
            weights[k] = weight;
            add_scaled(&mut weights[..k], -weight, &self.coefficients[k * self.count..]);
        }
        weights
    }

    /// Recomputes row `k` from its exact entries, and returns its squared length.
    fn load(&mut self, k: usize, row: &[Int], place: &impl Fn(&[Int], &mut [f64])) -> f64 {
        let (earlier, later) = self.orthogonal.split_at_mut(k * self.width);
        let vector = &mut later[..self.width];
        place(row, vector);
        let length = dot(vector, vector);
        for (j, axis) in earlier.chunks_exact(self.width).enumerate() {
            let coefficient = dot(vector, axis) / self.squares[j];
            add_scaled(vector, -coefficient, axis);
            self.coefficients[k * self.count + j] = coefficient;
        }
        self.squares[k] = dot(vector, vector);
        length
    }

    /// Shortens row `k` by the earlier ones, again for as long as rounding may have hidden more.
    fn shorten(&mut self, k: usize, rows: &mut [Vec<Int>], place: &impl Fn(&[Int], &mut [f64])) {
        let (earlier, later) = rows.split_at_mut(k);
        let mut length = self.load(k, &later[0], place);
        loop {
            let (above, own) = self.coefficients.split_at_mut(k * self.count);
            let mut largest = 0f64;
            for j in (0..k).rev() {
                if own[j].abs() > SIZE {
                    let factor = Int::round(-own[j]);
                    add_multiple(&mut later[0], &factor, &earlier[j]);
                    let factor = -factor.to_f64();
                    own[j] -= factor;
                    add_scaled(&mut own[..j], -factor, &above[j * self.count..]);
                    largest = largest.max(factor.abs());
                }
            }
            if largest < 1024.0 && length < self.squares[k] * 1e12 {
                return;
            }
            let before = std::mem::replace(&mut length, self.load(k, &later[0], place));
            if length.is_nan() || length >= before / 2.0 {
                return;
            }
        }
    }
}

/// Nearly reduces `rows` under the plain length, and moves none across the index `barrier`.
pub fn reduce(rows: &mut [Vec<Int>], barrier: usize, watch: &Watch) -> Watched<()> {
    let width = rows.first().map_or(0, Vec::len);
    if width == 0 || rows.len() > width {
        return Ok(());
    }
    let bits = rows.iter().flatten().map(Int::bits).max().unwrap_or(0);
    let shift = bits.saturating_sub(FLOAT_BITS);
    let place = |row: &[Int], vector: &mut [f64]| {
        for (float, entry) in vector.iter_mut().zip(row) {
            *float = if shift == 0 { entry.to_f64() } else { (entry >> shift).to_f64() };
        }
    };
    swap_until_reduced(rows, width, barrier, bits, &place, watch).map(drop)
}

/// Nearly reduces independent `rows` under the length of their images, of `width` floats each.
///
/// `place` is linear. It reads the exact row every time, so it can avoid cancellation.
pub fn reduce_under(
    rows: &mut [Vec<Int>],
    width: usize,
    place: impl Fn(&[Int], &mut [f64]),
    watch: &Watch,
) -> Watched<Frame> {
    swap_until_reduced(rows, width, 0, FLOAT_BITS / 4, &place, watch)
}

fn swap_until_reduced(
    rows: &mut [Vec<Int>],
    width: usize,
    barrier: usize,
    bits: usize,
    place: &impl Fn(&[Int], &mut [f64]),
    watch: &Watch,
) -> Watched<Frame> {
    let count = rows.len();
    let mut frame = Frame {
        width,
        count,
        orthogonal: vec![0.0; count * width],
        squares: vec![0.0; count],
        coefficients: vec![0.0; count * count],
    };
    let mut k = 0;
    // Rounding can make the swaps cycle, so they get a few times what sound ones usually take.
    for step in 1..=4 * count * count * (bits + 4) {
        if step % 16 == 0 {
            watch.poll()?;
        }
        frame.shorten(k, rows, place);
        let square = frame.squares[k];
        let swap = k > 0 && k != barrier && {
            let coefficient = frame.coefficients[k * count + k - 1];
            square < (LOVASZ - coefficient * coefficient) * frame.squares[k - 1]
        };
        if swap {
            rows.swap(k - 1, k);
            k -= 1;
        } else if square.is_normal() && k + 1 < count {
            k += 1;
        } else {
            break;
        }
    }
    Ok(frame)
}
