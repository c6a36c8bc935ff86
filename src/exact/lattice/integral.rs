//! De Weger's integral LLL, in which every Gram-Schmidt quantity is a minor of the Gram matrix.

use crate::exact::Int;
use crate::exact::vector::{add_multiple, dot};
use crate::watch::{Watch, Watched};

/// Lovász's δ, as a numerator and a denominator.
const LOVASZ: (i32, i32) = (49, 50);

struct Reduction<'a> {
    rows: &'a mut [Vec<Int>],
    /// `volumes[i]` is the Gram determinant of the first `i` rows.
    volumes: Vec<Int>,
    /// `coefficients[k][j]` is the Gram-Schmidt coefficient times `volumes[j + 1]`.
    coefficients: Vec<Vec<Int>>,
}

impl Reduction<'_> {
    /// Takes in the next row; false if it depends on the earlier ones.
    fn extend(&mut self) -> bool {
        let k = self.coefficients.len();
        let mut own: Vec<Int> = Vec::with_capacity(k + 1);
        for j in 0..=k {
            let other = self.coefficients.get(j).unwrap_or(&own);
            let minor = (0..j).fold(dot(&self.rows[k], &self.rows[j]), |minor, i| {
                (&self.volumes[i + 1] * minor - &own[i] * &other[i]).div_exact(&self.volumes[i])
            });
            own.push(minor);
        }
        self.volumes.extend(own.pop());
        self.coefficients.push(own);
        !self.volumes[k + 1].is_zero()
    }

    fn shorten(&mut self, k: usize, j: usize) {
        let (coefficient, volume) = (&self.coefficients[k][j], &self.volumes[j + 1]);
        if coefficient.bits() + 1 < volume.bits() || coefficient.abs() << 1 <= *volume {
            return;
        }
        let factor = -coefficient.div_round(volume);
        let (earlier, later) = self.rows.split_at_mut(k);
        add_multiple(&mut later[0], &factor, &earlier[j]);
        let (earlier, later) = self.coefficients.split_at_mut(k);
        add_multiple(&mut later[0], &factor, &earlier[j]);
        later[0][j] += factor * volume;
    }

    /// Swaps rows `k - 1` and `k` if they break Lovász's condition.
    fn swap_if_shorter(&mut self, k: usize) -> bool {
        let link = self.coefficients[k][k - 1].clone();
        let (before, between, after) = (&self.volumes[k - 1], &self.volumes[k], &self.volumes[k + 1]);
        let product = before * after + &link * &link;
        if &product * Int::from(LOVASZ.1) >= between * between * Int::from(LOVASZ.0) {
            return false;
        }
        let volume = product.div_exact(between);
        self.rows.swap(k - 1, k);
        let (earlier, later) = self.coefficients.split_at_mut(k);
        earlier[k - 1].swap_with_slice(&mut later[0][..k - 1]);
        for row in &mut later[1..] {
            let upper = (after * &row[k - 1] - &link * &row[k]).div_exact(between);
            row[k - 1] = (&volume * &row[k] + &link * &upper).div_exact(after);
            row[k] = upper;
        }
        self.volumes[k] = volume;
        true
    }
}

/// Reduces `rows`, and moves none across the index `barrier`. False if they are dependent.
pub fn reduce(rows: &mut [Vec<Int>], barrier: usize, watch: &Watch) -> Watched<bool> {
    let mut reduction = Reduction { rows, volumes: vec![Int::ONE], coefficients: Vec::new() };
    let mut k = 0;
    while k < reduction.rows.len() {
        watch.poll()?;
        if k == reduction.coefficients.len() && !reduction.extend() {
            return Ok(false);
        }
        if k > 0 {
            reduction.shorten(k, k - 1);
            if k != barrier && reduction.swap_if_shorter(k) {
                k -= 1;
                continue;
            }
            (0..k - 1).rev().for_each(|j| reduction.shorten(k, j));
        }
        k += 1;
    }
    Ok(true)
}
