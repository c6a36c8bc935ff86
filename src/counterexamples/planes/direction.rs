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
    /// Examples that should be true have positive `pulls`, false ones negative; `totals` are their sums, unsigned.
    pub fn for_each_cut(
        &self,
        pulls: &[f64],
        totals: [f64; 2],
        mut limit: f64,
        mut visit: impl FnMut(Cut) -> f64,
    ) {
        let (mut passed, mut last) = (0.0, None);
        for &above in &self.order {
            let losses = [totals[1] - passed, totals[0] + passed];
            if losses[0].min(losses[1]) < limit && pulls[above] != 0.0 {
                let rising = pulls[above] > 0.0;
                let loss = losses[usize::from(rising)];
                let below = last.filter(|&below: &usize| (pulls[below] > 0.0) != rising && loss < limit);
                if let Some(below) = below.filter(|&below| self.levels[below] < self.levels[above]) {
                    limit = visit(Cut { below, above, rising, loss });
                }
            }
            passed += pulls[above];
            last = if pulls[above] == 0.0 { last } else { Some(above) };
        }
    }
}
