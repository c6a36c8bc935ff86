//! Finds a violated inequality: in floats with a proved error bound, and exactly where that fails.

use super::Inequality;
use crate::exact::Int;
use crate::exact::vector::dot;

/// Integers are cut to this length, so that products of two stay within the floats' range.
const KEPT_BITS: usize = 400;

/// Appends `values`, scaled by one positive factor so that the largest is about 1.
///
/// Each is off by a rounding, and by less than `2^(1 - KEPT_BITS)` where it was cut.
fn push_scaled<'a>(floats: &mut Vec<f64>, values: impl Iterator<Item = &'a Int> + Clone) {
    let bits = values.clone().map(Int::bits).max().unwrap_or(0);
    let cut = bits.saturating_sub(KEPT_BITS);
    let scale = f64::from_bits((1023 - (bits - cut) as u64) << 52);
    floats.extend(values.map(|x| scale * if cut == 0 { x.to_f64() } else { (x >> cut).to_f64() }));
}

/// A point or a direction: numerators, then minus the denominator, which is zero for a direction.
pub struct Homogeneous {
    exact: Vec<Int>,
    floats: Vec<f64>,
}

impl Homogeneous {
    pub fn new(numerators: impl Iterator<Item = Int>, denominator: &Int) -> Self {
        let exact: Vec<Int> = numerators.chain([-denominator]).collect();
        let mut floats = Vec::with_capacity(exact.len());
        push_scaled(&mut floats, exact.iter());
        Self { exact, floats }
    }

    pub fn numerators(&self) -> &[Int] {
        &self.exact[..self.exact.len() - 1]
    }

    /// How far the inequality is from failing here, times the denominator.
    pub fn slack(&self, inequality: &Inequality) -> Int {
        dot(&inequality.normal, &self.exact) + &inequality.bound * &self.exact[inequality.normal.len()]
    }
}

/// Inequalities beside their floats.
pub struct Pricing<'a> {
    system: &'a [Inequality],
    floats: Vec<f64>,
    /// Those that were once the worst of their block. They are tried first.
    suspects: Vec<usize>,
}

impl<'a> Pricing<'a> {
    pub fn new(system: &'a [Inequality], dimension: usize) -> Self {
        let mut floats = Vec::with_capacity(system.len() * (dimension + 1));
        for inequality in system {
            push_scaled(&mut floats, inequality.normal.iter().chain([&inequality.bound]));
        }
        Self { system, floats, suspects: Vec::new() }
    }

    /// A float with the exact sign of the slack.
    #[inline]
    fn slack(&self, index: usize, at: &Homogeneous) -> f64 {
        let length = at.floats.len();
        let terms = self.floats[index * length..][..length].iter().zip(&at.floats).map(|(a, x)| a * x);
        let (sum, size) = terms.fold((0.0, 0.0), |(sum, size), term: f64| (sum + term, size + term.abs()));
        // A term has three roundings and each addition one, of EPSILON / 2; the cuts add under 1e-119 a term.
        if f64::abs(sum) > (length + 3) as f64 * (f64::EPSILON * size + 1e-119) {
            return sum;
        }
        f64::from(at.slack(&self.system[index]).cmp(&Int::ZERO) as i8) * f64::MIN_POSITIVE
    }

    fn worst(
        &self,
        among: impl Iterator<Item = usize>,
        at: &[Homogeneous],
        tight: &[Option<usize>],
    ) -> Option<usize> {
        let mut worst = ((at.len(), 0.0), None);
        for index in among.filter(|&index| !tight.contains(&Some(index))) {
            let first =
                at.iter().map(|at| self.slack(index, at)).enumerate().find(|&(_, slack)| slack != 0.0);
            if let Some(key) = first.filter(|&key| key.1 < 0.0 && key < worst.0) {
                worst = (key, Some(index));
            }
        }
        worst.1
    }

    /// A badly violated inequality, if any is violated; those in `tight` are known to hold.
    ///
    /// Each entry of `at` breaks the ties of the one before, as if that were infinitely larger.
    pub fn violated(&mut self, at: &[Homogeneous], tight: &[Option<usize>]) -> Option<usize> {
        let count = self.system.len();
        if count <= 64 {
            return self.worst(0..count, at, tight);
        }
        self.worst(self.suspects.iter().copied(), at, tight).or_else(|| {
            let block = count.isqrt();
            let blocks = (0..count).step_by(block).map(|start| start..count.min(start + block));
            let found: Vec<usize> = blocks.filter_map(|block| self.worst(block, at, &[])).collect();
            self.suspects.extend(&found);
            self.worst(found.into_iter(), at, &[])
        })
    }
}
