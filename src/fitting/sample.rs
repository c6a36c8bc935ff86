//! The rows that a search sees, in floats.

use std::cell::Cell;

use super::points::{Points, power_of_ten};
use crate::exact::Int;
use crate::logic::Bits;
use crate::numeric::add_scaled;
use crate::watch::{Watch, Watched};

/// Values are scaled and clamped so that sums of their squares stay finite.
const MAX_PLACES: u32 = 40;
const MAX_VALUE: f64 = 1e90;

/// Features, rising, each with a coefficient for its value in the user's units. The first is positive.
pub type Normal = Vec<(usize, i64)>;

/// One feature in every row of a sample.
pub struct Feature {
    /// Codes less the feature's centre: whole numbers, so that equal sums compare equal.
    pub values: Vec<f64>,
    /// The values that occur, rising.
    pub distinct: Vec<f64>,
    /// Each row's index into `distinct`.
    pub ranks: Vec<u32>,
    /// The decimal places of `values`.
    pub places: i32,
    pub categorical: bool,
}

impl Feature {
    fn new(points: &Points, feature: usize, rows: &[usize]) -> Self {
        let (centre, places) = (points.centre(feature), points.places(feature));
        let kept = places.unwrap_or(0).min(MAX_PLACES);
        let unit = power_of_ten(places.unwrap_or(0) - kept);
        let value = |code: Int| (code - &centre).ratio(&unit).clamp(-MAX_VALUE, MAX_VALUE);
        let values: Vec<f64> = rows.iter().map(|&row| value(points.code(feature, row))).collect();
        let mut order: Vec<(f64, u32)> = values.iter().copied().zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut distinct, mut ranks) = (Vec::new(), vec![0; rows.len()]);
        for (value, row) in order {
            if distinct.last() != Some(&value) {
                distinct.push(value);
            }
            ranks[row as usize] = distinct.len() as u32 - 1;
        }
        Self { values, distinct, ranks, places: kept as i32, categorical: places.is_none() }
    }
}

/// Some labelled rows of a table.
pub struct Sample<'a> {
    pub points: &'a Points,
    /// Where each row is in `points`.
    pub rows: &'a [usize],
    pub labels: Bits,
    pub features: Vec<Feature>,
    /// The features that take more than one value.
    pub varying: Vec<usize>,
    /// Those of them that are numbers.
    pub numeric: Vec<usize>,
    work: Cell<u64>,
}

impl<'a> Sample<'a> {
    pub fn new(points: &'a Points, labels: &Bits, rows: &'a [usize], watch: &Watch) -> Watched<Self> {
        let feature = |index| watch.poll().map(|()| Feature::new(points, index, rows));
        let features = (0..points.monomials().len()).map(feature).collect::<Watched<Vec<_>>>()?;
        let varying: Vec<usize> = (0..features.len()).filter(|&at| features[at].distinct.len() > 1).collect();
        let numeric = varying.iter().copied().filter(|&at| !features[at].categorical).collect();
        let labels = rows.iter().map(|&row| labels.get(row)).collect();
        Ok(Self { points, rows, labels, features, varying, numeric, work: Cell::new(0) })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Counts work, in units of about a nanosecond. Unlike a clock, the count is the same in every run.
    pub fn spend(&self, work: usize) {
        self.work.set(self.work.get() + work as u64);
    }

    pub fn spent(&self) -> u64 {
        self.work.get()
    }

    /// Each of a normal's features, with the factor for its `values`.
    pub fn factors<'s>(&'s self, normal: &'s Normal) -> impl Iterator<Item = (&'s Feature, f64)> {
        let finest = normal.iter().map(|&(at, _)| self.features[at].places).max().unwrap_or(0);
        normal.iter().map(move |&(at, coefficient)| {
            let feature = &self.features[at];
            let power = (feature.places..finest).fold(1.0, |power, _| 10.0 * power);
            (feature, coefficient as f64 * power)
        })
    }

    /// The *level* of every row: its product with the normal.
    pub fn levels(&self, normal: &Normal) -> Vec<f64> {
        self.spend(self.len() * (1 + normal.len()));
        let mut levels = vec![0.0; self.len()];
        self.factors(normal).for_each(|(feature, factor)| add_scaled(&mut levels, factor, &feature.values));
        levels
    }

    /// The levels of some rows.
    pub fn levels_of(&self, normal: &Normal, rows: &[usize]) -> Vec<f64> {
        self.spend(rows.len() * (1 + normal.len()));
        let mut levels = vec![0.0; rows.len()];
        for (feature, factor) in self.factors(normal) {
            levels.iter_mut().zip(rows).for_each(|(level, &row)| *level += factor * feature.values[row]);
        }
        levels
    }
}
