//! Schnorr and Euchner's LLL: exact row operations, chosen by floats.
//!
//! The rows always generate the same lattice. Where floats fail, they are just less reduced.

use crate::exact::Int;
use crate::exact::vector::add_multiple;
use crate::watch::{Watch, Watched};

/// A little stricter than the exact pass, which then has nothing left to swap.
const LOVASZ: f64 = 0.99;
const SIZE: f64 = 0.500_001;
/// Rows longer than this are scaled down, so that their squares stay finite.
const FLOAT_BITS: usize = 480;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

fn subtract_multiple(target: &mut [f64], factor: f64, step: &[f64]) {
    target.iter_mut().zip(step).for_each(|(x, y)| *x -= factor * y);
}

/// The Gram-Schmidt data of the rows.
struct Frame {
    width: usize,
    count: usize,
    shift: usize,
    orthogonal: Vec<f64>,
    squares: Vec<f64>,
    coefficients: Vec<f64>,
}

impl Frame {
    /// Recomputes row `k` from its exact entries, and returns its squared length.
    fn load(&mut self, k: usize, row: &[Int]) -> f64 {
        let (earlier, later) = self.orthogonal.split_at_mut(k * self.width);
        let vector = &mut later[..self.width];
        for (float, entry) in vector.iter_mut().zip(row) {
            *float = if self.shift == 0 { entry.to_f64() } else { (entry >> self.shift).to_f64() };
        }
        let length = dot(vector, vector);
        for (j, axis) in earlier.chunks_exact(self.width).enumerate() {
            let coefficient = dot(vector, axis) / self.squares[j];
            subtract_multiple(vector, coefficient, axis);
            self.coefficients[k * self.count + j] = coefficient;
        }
        self.squares[k] = dot(vector, vector);
        length
    }

    /// Shortens row `k` by the earlier ones, again for as long as rounding may have hidden more.
    fn shorten(&mut self, k: usize, rows: &mut [Vec<Int>]) {
        let (earlier, later) = rows.split_at_mut(k);
        let mut length = self.load(k, &later[0]);
        loop {
            let (above, own) = self.coefficients.split_at_mut(k * self.count);
            let mut largest = 0f64;
            for j in (0..k).rev() {
                if own[j].abs() > SIZE {
                    let factor = Int::round(-own[j]);
                    add_multiple(&mut later[0], &factor, &earlier[j]);
                    let factor = -factor.to_f64();
                    own[j] -= factor;
                    subtract_multiple(&mut own[..j], factor, &above[j * self.count..]);
                    largest = largest.max(factor.abs());
                }
            }
            if largest < 1024.0 && length < self.squares[k] * 1e12 {
                return;
            }
            let before = std::mem::replace(&mut length, self.load(k, &later[0]));
            if length.is_nan() || length >= before / 2.0 {
                return;
            }
        }
    }
}

/// Nearly reduces `rows`, and moves none across the index `barrier`.
pub fn reduce(rows: &mut [Vec<Int>], barrier: usize, watch: &Watch) -> Watched<()> {
    let (count, width) = (rows.len(), rows.first().map_or(0, Vec::len));
    if width == 0 || count > width {
        return Ok(());
    }
    let longest = |rows: &[Vec<Int>]| rows.iter().flatten().map(Int::bits).max().unwrap_or(0);
    let bits = longest(rows);
    let mut frame = Frame {
        width,
        count,
        shift: bits.saturating_sub(FLOAT_BITS),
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
        frame.shorten(k, rows);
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
    Ok(())
}
