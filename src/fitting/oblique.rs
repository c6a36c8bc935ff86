//! Literals over several features.

use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

use super::atom::Test;
use super::cuts::{Cut, Task, better};
use super::logistic::Logistic;
use super::points::power_of_ten;
use super::prices;
use super::rounding::{normal_of, roundings};
use crate::exact::elimination::null_space;
use crate::exact::{Int, lattice};
use crate::watch::{Watch, Watched};

/// A weight of more standard errors than the root of this is never dropped.
const INDISPENSABLE: f64 = 40.0;
const MAX_FRESH_FEATURES: usize = 32;
const MAX_EQUATION_FEATURES: usize = 12;

impl Task<'_> {
    /// A literal from a logistic fit, which starts at `start` if that is a threshold. It may not beat `to_beat`.
    pub fn tilted(&self, start: Option<&Cut>, to_beat: f64, rng: &mut Pcg64Mcg) -> Option<Cut> {
        let mut plane = Logistic::new(self);
        if let Some(Cut { atom, sign, .. }) = start
            && let Test::AtLeast(bound) = atom.test
        {
            let rows = self.rows.len() as f64;
            let near = rows * (30.0 / rows).min(1.0).powf(rng.random::<f64>().powi(2));
            plane.start_at(&atom.normal, bound, if *sign { 1.0 } else { -1.0 }, (0.8 * near) as usize);
        }
        let fresh = *[1, 2, 3, 4, 6, MAX_FRESH_FEATURES].choose(rng)? + usize::from(plane.support.is_empty());
        plane.promising().into_iter().take(fresh).for_each(|feature| plane.add(feature));
        if plane.support.len() < 2 || !plane.fit(12) {
            return None;
        }
        let (plane, promise) = self.thinned(plane);
        if plane.support.len() < 2 || promise + 4.0 * self.thrift * (plane.support.len() as f64) < to_beat {
            return None;
        }
        roundings(&plane, self.sample, self.thrift, 4)
            .iter()
            .map(|normal| self.along(normal))
            .fold(None, better)
    }

    /// Drops the features that do not pay for their coefficients. Also guesses the score after rounding.
    fn thinned<'p>(&self, mut plane: Logistic<'p>) -> (Logistic<'p>, f64) {
        let promise = |plane: &Logistic| {
            let terms = plane.support.len();
            plane.gain() - self.thrift * (prices::support(terms, self.sample) + 4.0 * terms as f64)
        };
        let mut best = (plane.clone(), promise(&plane));
        while plane.support.len() > 2 {
            let significances = plane.significances().into_iter().enumerate();
            let (weakest, significance) =
                significances.min_by(|a, b| a.1.total_cmp(&b.1)).expect("has features");
            plane.remove(weakest);
            if significance > INDISPENSABLE || !plane.fit(if significance < 0.5 { 2 } else { 6 }) {
                break;
            }
            let score = promise(&plane);
            if score >= best.1 {
                best = (plane.clone(), score);
            } else if score < best.1 - 30.0 {
                break;
            }
        }
        best
    }

    /// The best literal on the sum or difference of two features, among some drawn at random.
    pub fn paired(&self, rng: &mut Pcg64Mcg) -> Option<Cut> {
        let numeric = &self.sample.numeric;
        let draw = |_| {
            let pair: Vec<usize> = numeric.sample(rng, 2).copied().collect();
            let sign = if rng.random_bool(0.75) { -1 } else { 1 };
            self.along(&normal_of(&pair, &[Int::ONE, Int::from(sign)])?)
        };
        (0..(numeric.len() * numeric.len().saturating_sub(1)).min(8)).map(draw).fold(None, better)
    }

    /// An equation that a few random rows of the rarer kind all satisfy, which no smooth fit would find.
    pub fn flat(&self, rng: &mut Pcg64Mcg, watch: &Watch) -> Watched<Option<Cut>> {
        let sample = self.sample;
        let count = rng.random_range(3..=MAX_EQUATION_FEATURES);
        let support: Vec<usize> = sample.numeric.sample(rng, count).copied().collect();
        let wanted = 2 * self.gains.iter().filter(|&&gain| gain > 0.0).count() < self.rows.len();
        let kind = self.rows.iter().zip(&self.gains).filter(|&(_, &gain)| (gain > 0.0) == wanted);
        let rows: Vec<usize> = kind.map(|(&row, _)| sample.rows[row]).sample(rng, support.len() + 1);
        if support.len() < 2 || rows.len() <= support.len() {
            return Ok(None);
        }
        sample.spend(10 * self.rows.len() + 100 * support.len().pow(3));
        let places = |feature| sample.points.places(feature).unwrap_or(0);
        let finest = support.iter().map(|&feature| places(feature)).max().unwrap_or(0);
        let offset = |feature, row| {
            let step = sample.points.code(feature, row) - sample.points.code(feature, rows[0]);
            step * power_of_ten(finest - places(feature))
        };
        let offsets: Vec<Vec<Int>> = rows[1..]
            .iter()
            .map(|&row| support.iter().map(|&feature| offset(feature, row)).collect())
            .collect();
        let normals = lattice::reduce(&null_space(&offsets, support.len(), watch)?, watch)?;
        Ok(normals.iter().take(3).map(|normal| self.along(&normal_of(&support, normal)?)).fold(None, better))
    }
}
