//! The box that probes spread over: the bounds, with a horizon in place of each open end.

use rand::prelude::*;

use super::Random;
use crate::exact::Int;
use crate::geometry::polynomial::{Bounds, Point};

const FIRST_HORIZON: i64 = 1024;
/// Widths stop here, so that their squares stay finite.
const MAX_WIDTH: f64 = 1e100;

/// An axis with at most this width is short, if another is several times as wide.
const SHORT: f64 = 16.0;

/// How a variable is probed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    Wide,
    Short,
    /// At most two values.
    Flag,
    /// Codes, in no order.
    Category,
}

pub struct Arena {
    pub kinds: Vec<Axis>,
    pub bounds: Bounds,
    horizon: Int,
    lows: Vec<Int>,
    spans: Vec<Int>,
    /// The spans as floats, at least one each.
    pub widths: Vec<f64>,
}

impl Arena {
    /// Short axes count as wide ones where they may be `multiplied` by others.
    pub fn new(bounds: Bounds, categories: &[usize], multiplied: bool) -> Self {
        let mut arena = Self::with_horizon(bounds, Vec::new(), Int::from(FIRST_HORIZON));
        let numeric = (0..arena.dimension()).filter(|axis| !categories.contains(axis));
        let widest = numeric.map(|axis| arena.widths[axis]).fold(1.0, f64::max);
        let kind = |(axis, &width): (usize, &f64)| match width {
            _ if categories.contains(&axis) => Axis::Category,
            ..=1.0 => Axis::Flag,
            ..=SHORT if !multiplied && widest >= 6.0 * width => Axis::Short,
            _ => Axis::Wide,
        };
        arena.kinds = arena.widths.iter().enumerate().map(kind).collect();
        arena
    }

    fn with_horizon(bounds: Bounds, kinds: Vec<Axis>, horizon: Int) -> Self {
        let side = |(low, high): &(Option<Int>, Option<Int>)| {
            let first =
                low.clone().unwrap_or_else(|| high.clone().unwrap_or_default().min(Int::ZERO) - &horizon);
            let last = high.clone().unwrap_or_else(|| first.clone().max(Int::ZERO) + &horizon);
            let span = last - &first;
            (first, span)
        };
        let (lows, spans): (Vec<Int>, Vec<Int>) = bounds.0.iter().map(side).unzip();
        let widths = spans.iter().map(|span| span.to_f64().clamp(1.0, MAX_WIDTH)).collect();
        Self { kinds, bounds, horizon, lows, spans, widths }
    }

    /// Moves the horizon well past a point that matters; true if it had to.
    pub fn take_in(&mut self, point: &[Int]) -> bool {
        let open =
            point.iter().zip(&self.bounds.0).filter(|(_, (low, high))| low.is_none() || high.is_none());
        let farthest = open.map(|(x, _)| x.abs()).max().unwrap_or_default();
        let stretched = &farthest << 1 > self.horizon;
        if stretched {
            *self = Self::with_horizon(self.bounds.clone(), self.kinds.clone(), farthest << 2);
        }
        stretched
    }

    pub fn dimension(&self) -> usize {
        self.widths.len()
    }

    /// This share of each wide axis, and zero for the others.
    pub fn wide_radii(&self, share: f64) -> Vec<f64> {
        let radius = |(width, kind): (&f64, &Axis)| if *kind == Axis::Wide { share * width } else { 0.0 };
        self.widths.iter().zip(&self.kinds).map(radius).collect()
    }

    pub fn categories(&self) -> impl Iterator<Item = usize> {
        (0..self.dimension()).filter(|&axis| self.kinds[axis] == Axis::Category)
    }

    /// The point's code for each category.
    pub fn codes(&self, point: &[Int]) -> Vec<Int> {
        self.categories().map(|axis| point[axis].clone()).collect()
    }

    pub fn is_open(&self, axis: usize) -> bool {
        !matches!(self.bounds.0[axis], (Some(_), Some(_)))
    }

    /// The position in the unit cube.
    pub fn relative(&self, point: &[Int]) -> Vec<f64> {
        let share =
            |((x, low), span): ((&Int, &Int), &Int)| if span.is_zero() { 0.5 } else { (x - low).ratio(span) };
        point.iter().zip(&self.lows).zip(&self.spans).map(share).collect()
    }

    /// A grid point at this position in the unit cube. Digits that floats lack are random.
    pub fn at(&self, position: &[f64], rng: &mut Random) -> Point {
        let coordinate = |((share, low), span): ((&f64, &Int), &Int)| {
            let jitter = if span.bits() > 48 { rng.random_range(0..1i64 << 24) } else { 0 };
            low + (span.scaled(*share) + Int::from(jitter)).clamp(Int::ZERO, span.clone())
        };
        position.iter().zip(&self.lows).zip(&self.spans).map(coordinate).collect()
    }

    /// A uniform point, except that rules on very wide or open ranges often live near zero.
    pub fn random(&self, rng: &mut Random) -> Point {
        let margin = |width: &f64| rng.random_range(-0.5 / width..1.0 + 0.5 / width);
        let position: Vec<f64> = self.widths.iter().map(margin).collect();
        let mut point = self.at(&position, rng);
        let (shrinks, depth) = (rng.random_bool(0.5), rng.random::<f64>());
        for (axis, x) in point.iter_mut().enumerate() {
            let (low, span) = (&self.lows[axis], &self.spans[axis]);
            if shrinks && (self.is_open(axis) || span.bits() > 30) {
                let centre = Int::ZERO.clamp(low.clone(), low + span);
                *x = ((&*x - &centre) >> (depth * (span.bits() - 3) as f64) as usize) + centre;
            }
        }
        point
    }

    /// The largest difference between two points, as a share of its axis.
    pub fn distance(&self, a: &[Int], b: &[Int]) -> f64 {
        let shares = a.iter().zip(b).zip(&self.widths).map(|((x, y), width)| (x - y).to_f64().abs() / width);
        shares.fold(0.0, f64::max)
    }

    /// About how far a linear form varies over the box.
    pub fn swing(&self, normal: &[Int]) -> f64 {
        normal.iter().zip(&self.widths).map(|(c, width)| c.to_f64().abs() * width).sum()
    }
}

/// The point moved by a rounded step.
pub fn moved(point: &[Int], step: impl IntoIterator<Item = f64>) -> Point {
    point.iter().zip(step).map(|(x, step)| x + Int::round(step)).collect()
}

/// The Euclidean distance, in grid units.
pub fn units_between(a: &[Int], b: &[Int]) -> f64 {
    a.iter().zip(b).map(|(x, y)| (x - y).to_f64().powi(2)).sum::<f64>().sqrt()
}
