//! A normal worth trying again, with the examples sorted along it.

use std::sync::Arc;

use super::Sides;
use super::prior::Normal;
use super::walls::Wall;
use crate::exact::Int;

/// The examples in the order of their levels along one normal.
pub struct Direction {
    pub normal: Arc<Normal>,
    /// By example.
    pub levels: Vec<Int>,
    /// The examples by rising level.
    pub order: Vec<usize>,
    pub walls: Vec<Wall>,
}

/// A place to cut the order: between two examples, with the weight of those left on the wrong side.
pub struct Cut {
    pub below: usize,
    pub above: usize,
    /// Whether the true side is above.
    pub rising: bool,
    pub loss: f64,
}

impl Direction {
    /// Sorts the examples along a normal.
    pub fn new(normal: Arc<Normal>, rows: &[Vec<Int>]) -> Self {
        let levels: Vec<Int> = rows.iter().map(|row| normal.level(row)).collect();
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by_key(|&example| &levels[example]);
        Self { normal, levels, order, walls: Vec::new() }
    }

    /// Takes in the next example.
    pub fn push(&mut self, row: &[Int]) {
        let level = self.normal.level(row);
        let place = self.order.partition_point(|&example| self.levels[example] <= level);
        self.order.insert(place, self.levels.len());
        self.levels.push(level);
    }

    /// The highest level of one side and the lowest of the other, if they are in that order.
    pub fn gap(&self, sides: &Sides, rising: bool) -> Option<(Int, Int)> {
        let (lower, upper) = (&sides[usize::from(!rising)], &sides[usize::from(rising)]);
        let low = self.order.iter().rev().find(|&&example| lower.get(example));
        let high = self.order.iter().find(|&&example| upper.get(example));
        let low = low.map_or(&self.normal.floor, |&example| &self.levels[example]);
        let high = high.map_or(&self.normal.ceiling, |&example| &self.levels[example]);
        (low < high).then(|| (low.clone(), high.clone()))
    }

    /// Visits the cuts that lose less than `limit`, which the visitor may lower.
    ///
    /// Examples that belong on `side` have positive `pulls`, which add up to `total`; the others have negative ones.
    /// The walk starts from the end that is given to `side`, and stops where too many others are left there.
    pub fn for_each_cut(
        &self,
        pulls: &[f64],
        total: f64,
        side: bool,
        mut limit: f64,
        mut visit: impl FnMut(Cut) -> f64,
    ) {
        for from_top in [false, true] {
            let (mut intruding, mut missing, mut inner) = (0.0, total, None);
            for step in 0..self.order.len() {
                let outer = self.order[if from_top { self.order.len() - 1 - step } else { step }];
                let pull = pulls[outer];
                if intruding + missing < limit
                    && pull < 0.0
                    && let Some(inner) = inner.take()
                    && self.levels[inner] != self.levels[outer]
                {
                    let (below, above) = if from_top { (outer, inner) } else { (inner, outer) };
                    limit = visit(Cut { below, above, rising: from_top == side, loss: intruding + missing });
                }
                inner = if pull > 0.0 { Some(outer) } else { inner.filter(|_| pull == 0.0) };
                (intruding, missing) = (intruding - pull.min(0.0), missing - pull.max(0.0));
                if intruding >= limit {
                    break;
                }
            }
        }
    }
}
