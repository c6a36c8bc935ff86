//! The cheapest description of a plane that has given examples on each side.

use std::cmp::Ordering;
use std::sync::Arc;

use super::atom::{Band, Fit, Form};
use super::cone::Cone;
use super::prior::Normal;
use super::system::System;
use super::walls::Wall;
use super::{Examples, Sides};
use crate::exact::{Int, vector};
use crate::numeric::{add_scaled, dot};

/// The price of a normal that another atom has already paid for.
pub const SHARED_BITS: f64 = 5.0;
/// The price of leaving the normal open. It is high, since people write short normals.
const FREE_BITS: f64 = 3.5;
/// A normal that beats its cone by this much is not questioned while it fits.
const SAFE_LEAD: f64 = 4.0;

/// Bounds the error of a sum of products in doubles, relative to their sizes, for up to 4,000 terms.
const ROUNDING: f64 = 1e-12;

/// The cheapest band offered so far, if any costs less than the price to beat.
pub struct Cheapest<'a> {
    pub price: f64,
    /// With its bits, were its normal not shared.
    pub band: Option<(Band, f64)>,
    shared: &'a [Arc<Normal>],
}

impl<'a> Cheapest<'a> {
    pub fn under(price: f64, shared: &'a [Arc<Normal>]) -> Self {
        Self { price, band: None, shared }
    }

    /// What this normal would cost.
    pub fn normal_price(&self, normal: &Normal) -> f64 {
        let shared = || self.shared.iter().any(|other| other.coefficients == normal.coefficients);
        if normal.bits > SHARED_BITS && shared() { SHARED_BITS } else { normal.bits }
    }

    /// Considers a band whose errors cost `loss`, and its parts along walls.
    pub fn offer(
        &mut self,
        normal: &Arc<Normal>,
        walls: &[Wall],
        rising: bool,
        (low, high): (Int, Int),
        loss: f64,
    ) {
        for wall in walls {
            let window = (&normal.slack << 1) + Int::ONE;
            let (low, high) = (
                low.clone().max(&wall.level - &normal.slack),
                high.clone().min(&wall.level + &normal.slack + Int::ONE),
            );
            if low < high {
                let bits = wall.bits() + window.ratio(&(&high - &low)).log2() / 2.0;
                if loss + bits < self.price {
                    let band = Band { normal: normal.clone(), rising, low, high, normal_bits: 0.0 };
                    (self.price, self.band) = (loss + bits, Some((band, bits)));
                }
            }
        }
        let bound_bits = normal.bound_bits(&low, &high);
        let price = loss + self.normal_price(normal) + bound_bits;
        if price < self.price {
            let band = Band { normal: normal.clone(), rising, low, high, normal_bits: normal.bits };
            (self.price, self.band) = (price, Some((band, normal.bits + bound_bits)));
        }
    }
}

impl Examples {
    /// The price of leaving a normal open. Guessing short ones pays, unless the teacher gives the least it can.
    fn openness_bits(&self) -> f64 {
        if self.is_hugged() { 0.0 } else { FREE_BITS }
    }

    /// The price of a plane anywhere in this cone.
    pub fn free_bits(&self, cone: &Cone) -> f64 {
        self.scale.support_bits(cone.frame.support().len()) + self.openness_bits() + cone.bits
    }

    /// The cheapest fit and its price, given the normals that are paid for and perhaps a fit that is near.
    pub fn fit(&self, sides: Sides, shared: &[Arc<Normal>], near: Option<&Fit>) -> Option<(f64, Fit)> {
        let mut cheapest = Cheapest::under(f64::INFINITY, shared);
        for direction in &self.directions {
            for rising in [false, true] {
                if let Some(gap) = direction.gap(&sides, rising) {
                    cheapest.offer(&direction.normal, &direction.walls, rising, gap, 0.0);
                }
            }
        }
        let mut cone = None;
        if let Some(Fit { form: Form::Snapped(band), bits, beaten, sides: earlier }) = near {
            if self.direction(&band.normal).is_none() {
                self.try_normal(&band.normal, band.rising, &sides, &mut cheapest);
            }
            let still_held =
                |&example: &usize| (0..2).all(|side| sides[side].get(example) == earlier[side].get(example));
            let safe = |cone: &Arc<Cone>| cheapest.price.min(*bits) + SAFE_LEAD < self.free_bits(cone);
            let stands = cheapest
                .band
                .as_ref()
                .is_some_and(|(best, _)| best.normal.coefficients == band.normal.coefficients);
            cone = beaten.clone().filter(|cone| stands && safe(cone) && cone.pressing.iter().all(still_held));
        }
        if cone.is_none() && self.features() > 1 && cheapest.price > 7.0 {
            cone = self.sparse_cone(&sides, near).map(Arc::new);
            if let Some(cone) = &cone {
                if self.free_bits(cone) < cheapest.price {
                    cheapest = Cheapest::under(self.free_bits(cone), shared);
                }
                self.snap(cone, &sides, &mut cheapest);
            }
        }
        let fit = match cheapest.band {
            Some((band, bits)) => Fit { form: Form::Snapped(band), bits, sides, beaten: cone },
            None => Fit { form: Form::Free(cone?), bits: cheapest.price, sides, beaten: None },
        };
        Some((cheapest.price, fit))
    }

    /// The highest level of one side and the lowest of the other, if they are in that order.
    pub fn gap(&self, normal: &Normal, rising: bool, sides: &Sides) -> Option<(Int, Int)> {
        let coefficients = vector::floats(&normal.coefficients);
        // Doubles rule out most examples. Where they overflow, the comparison fails and rules out none.
        let contenders = |side: bool, sign: f64| {
            let estimate = |example: usize| {
                let terms = coefficients.iter().zip(&self.rough[example]).map(|(a, b)| a * b);
                let (level, bulk) =
                    terms.fold((0.0, 0.0), |(level, bulk), term| (level + term, bulk + term.abs()));
                (example, sign * level, bulk * ROUNDING)
            };
            let mut estimates: Vec<_> = sides[usize::from(side)].ones().map(estimate).collect();
            let least =
                estimates.iter().map(|(_, level, error)| level - error).fold(f64::NEG_INFINITY, f64::max);
            estimates.retain(|(_, level, error)| (level + error).partial_cmp(&least) != Some(Ordering::Less));
            estimates.into_iter().map(|(example, ..)| normal.level(&self.rows[example]))
        };
        let low = contenders(!rising, 1.0).max().unwrap_or_else(|| normal.floor.clone());
        let high = contenders(rising, -1.0).min().unwrap_or_else(|| normal.ceiling.clone());
        (low < high).then_some((low, high))
    }

    fn try_normal(&self, normal: &Arc<Normal>, rising: bool, sides: &Sides, cheapest: &mut Cheapest) {
        if let Some(gap) = self.gap(normal, rising, sides) {
            cheapest.offer(normal, &[], rising, gap, 0.0);
        }
    }

    /// The band in this cone that is likelier than all the rest of it, if there is one.
    pub fn likely_band(&self, cone: &Cone, sides: &Sides) -> Option<Band> {
        let mut cheapest = Cheapest::under(self.free_bits(cone), &[]);
        for (_, plane) in cone.integer_planes(0.5).filter(|&(distance, _)| distance < 8.0) {
            let normal = Normal::along(&cone.frame.normal(&plane, self.features()), &self.scale);
            let Some((normal, rising)) = normal else { continue };
            let Some((low, high)) = self.gap(&normal, rising, sides) else { continue };
            let level = plane.last()?.div_euclid(&vector::content(&plane[..plane.len() - 1]));
            let level = if rising { -level } else { level };
            let window = (low.max(&level - &normal.slack), high.min(level + &normal.slack));
            if window.0 < window.1 {
                cheapest.offer(&Arc::new(normal), &[], rising, window, 0.0);
            }
        }
        cheapest.band.map(|(band, _)| band)
    }

    /// Offers the short integer normals in the cone.
    fn snap(&self, cone: &Cone, sides: &Sides, cheapest: &mut Cheapest) {
        let used = cone.frame.support().len() as f64;
        if cone.bits < 4.0 + 2.0 * used {
            return;
        }
        for (_, plane) in cone.integer_planes(0.5).filter(|&(distance, _)| distance < 6.0 + 3.0 * used) {
            let normal = Normal::along(&cone.frame.normal(&plane, self.features()), &self.scale);
            if let Some((normal, rising)) = normal.filter(|(normal, _)| normal.bits < cheapest.price) {
                self.try_normal(&Arc::new(normal), rising, sides, cheapest);
            }
        }
    }

    /// The cone over all features, or over fewer if that is cheaper.
    ///
    /// Features are dropped greedily, each gain estimated by the density of its coefficient at zero.
    fn sparse_cone(&self, sides: &Sides, near: Option<&Fit>) -> Option<Cone> {
        let system = |support: &[usize]| System::new(self, sides, &[], support, near.and_then(Fit::frame));
        let mut support: Vec<usize> = (0..self.features()).collect();
        let dense = system(&support).cone()?;
        let size = dense.frame.size();
        let (mut centre, mut spread, mut bits) = (dense.centre.clone(), dense.spread.clone(), dense.bits);
        let (mut least, mut choice) = (self.free_bits(&dense) + 1.0, None);
        while support.len() > 2 {
            let coefficient = |feature: usize| {
                let functional = &dense.frame.prior[feature * size..][..size];
                let along: Vec<f64> = spread.chunks_exact(size).map(|step| dot(step, functional)).collect();
                (dot(functional, &centre), dot(&along, &along), along)
            };
            let drops = support.iter().enumerate().filter_map(|(place, &feature)| {
                let (mean, variance, _) = coefficient(feature);
                let square = mean * mean / variance;
                (square < 8.0).then(|| ((variance.log2() + square * std::f64::consts::LOG2_E) / 2.0, place))
            });
            let Some((change, place)) = drops.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            let (mean, variance, along) = coefficient(support.remove(place));
            let mut narrower = system(&support);
            let Some(separator) = narrower.separate() else { break };
            let mut shift = vec![0.0; size];
            spread
                .chunks_exact(size)
                .zip(&along)
                .for_each(|(step, part)| add_scaled(&mut shift, part / variance, step));
            spread
                .chunks_exact_mut(size)
                .zip(&along)
                .for_each(|(step, part)| add_scaled(step, -part, &shift));
            add_scaled(&mut centre, -mean, &shift);
            bits += change;
            let estimate = bits + self.openness_bits() + self.scale.support_bits(support.len());
            if estimate < least {
                (least, choice) = (estimate, Some((narrower, separator)));
            }
        }
        let sparse = choice.and_then(|(mut system, separator)| system.cone_around(separator));
        Some(sparse.filter(|sparse| self.free_bits(sparse) < self.free_bits(&dense)).unwrap_or(dense))
    }
}
