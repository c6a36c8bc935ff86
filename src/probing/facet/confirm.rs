//! Tests a guess on pairs of points that it only just tells apart, and pins its constant.

use rand::prelude::*;

use super::surface::{Surface, Tracer};
use super::{CONVINCED, Facet, Found, Guess, Trust};
use crate::exact::Int;
use crate::exact::vector::{difference, dot};
use crate::geometry::polynomial::Point;
use crate::numeric::norm;
use crate::probing::arena::{moved, units_between};
use crate::probing::lab::Lab;
use crate::watch::Watched;

/// The deviation that a draw is allowed from its level.
const TIGHT: f64 = 0.02;
/// A far test is this many times as far as the halvings went.
const FAR: f64 = 512.0;

impl Facet<'_> {
    /// How far the guess holds, if tight pairs raise its `evidence`, in bits, to a conviction.
    pub(super) fn confirm(
        &mut self,
        lab: &mut Lab,
        guess: &Guess,
        mut evidence: f64,
    ) -> Watched<Option<f64>> {
        let flat = self.chart.is_flat(&guess.normal);
        let seen = self
            .bracketed()
            .map(|example| self.apart(&example.point, &self.chart.origin))
            .fold(0.0, f64::max);
        let mut distance = if flat {
            (FAR * self.radius)
                .max(self.extent / 64.0)
                .min((self.extent / 3.0).max(self.radius_limit(lab) / 2f64.powi(32)))
        } else {
            (1.5 * seen).max(4.0 * self.radius).min(self.widest)
        };
        let (mut reach, mut ceiling) = (self.radius.max(seen), self.radius_limit(lab));
        let needed = if lab.alone { 2.0 * CONVINCED } else { CONVINCED };
        let mut ready = Vec::new();
        for _ in 0..if lab.alone { 6 } else { 4 } {
            if distance < 2.0 * self.radius {
                break;
            }
            if ready.is_empty() {
                ready = self.far_pairs(lab, guess, distance)?;
            }
            let Some(pair) = ready.pop() else {
                (ceiling, distance) = (distance / 2.0, distance / 3.0);
                continue;
            };
            if let Some((point, inside)) = self.miss(lab, &pair)? {
                // A miss refutes the guess only if the facet is still there, which near by is likely.
                let likely = flat && !self.thin && self.ends.is_empty() && distance < self.extent / 8.0;
                if likely
                    && self.hints_against(guess) == 0
                    && self.admit(vec![self.example(&point, inside, Trust::Hint)], lab)?
                {
                    return Ok(None);
                }
                if self.audit(lab, &point, inside)? {
                    self.admit(vec![self.example(&point, inside, Trust::Bracketed)], lab)?;
                    return Ok(None);
                }
                (ceiling, distance) = (distance / 2.0, distance / if flat { 5.0 } else { 2.0 });
                continue;
            }
            let examples = [0, 1].map(|end| self.example(&pair[end], end == 0, Trust::Bracketed));
            let step = self.cone.forecast(&difference(&examples[0].features, &examples[1].features));
            let window = step.height.abs().max(step.deviation);
            evidence += (self.cone.forecast(&examples[0].features).deviation / window).log2().max(0.0);
            reach = reach.max(units_between(&pair[0], &self.chart.origin));
            if evidence >= needed {
                self.examples.extend(examples);
                return Ok(Some(reach));
            }
            self.admit(examples.into(), lab)?;
            distance = (distance * if flat { 8.0 } else { 1.5 }).min(ceiling.max(distance));
        }
        Ok((evidence >= CONVINCED).then_some(reach))
    }

    /// No point is uncertain any more, so the simplest plane will do if it passes a few tight pairs.
    pub(super) fn settle(&mut self, lab: &mut Lab) -> Watched<Option<Found>> {
        let Some(guess) = self.simplest(40) else { return Ok(None) };
        for _ in 0..2 {
            let anchor = self.examples.choose(lab.rng).map_or(&self.chart.origin, |example| &example.point);
            let spread = lab.noise(&self.radii(2.0));
            if let Some(pair) = self.tight_pair(lab, &guess, moved(anchor, spread))?
                && self.miss(lab, &pair)?.is_some()
            {
                return Ok(None);
            }
        }
        let seen = self.examples.iter().map(|example| units_between(&example.point, &self.chart.origin));
        self.pinned(lab, &guess.normal, seen.fold(1.0, f64::max), false)
    }

    /// Bisects the constant, for as long as points inside the gap turn up.
    pub(super) fn pinned(
        &mut self,
        lab: &mut Lab,
        normal: &[Int],
        reach: f64,
        sure: bool,
    ) -> Watched<Option<Found>> {
        let flat = self.chart.is_flat(normal);
        let mut candidates: Vec<(Int, Point)> = Vec::new();
        while let Some(guess) = self.guess(normal) {
            let (low, high) = &guess.gap;
            let middle = (low + high) >> 1;
            candidates.retain(|(level, _)| low < level && level < high);
            if middle > *low && candidates.is_empty() {
                let anchors: Vec<&Point> =
                    self.bracketed().map(|example| &example.point).take(if flat { 1 } else { 64 }).collect();
                let (radius, draws) = if flat {
                    (self.radius.min(self.extent / 16.0), 3)
                } else {
                    (self.extent / 8.0, 96 / anchors.len())
                };
                for anchor in anchors {
                    candidates.extend(self.near_level(
                        lab,
                        normal,
                        &middle,
                        anchor.clone(),
                        radius,
                        draws,
                    )?);
                }
            }
            let within = candidates.iter().filter(|(level, _)| low < level && level < high);
            let Some((_, point)) = within.min_by_key(|(level, _)| (level - &middle).abs()) else {
                return Ok(Some(self.found(&guess, reach, sure)));
            };
            let inside = self.side(lab, point)?;
            self.examples.push(self.example(point, inside, Trust::Near));
        }
        Ok(None)
    }

    /// The first point of a pair, inside and outside, that is not on its side, and the side it is on.
    fn miss(&self, lab: &mut Lab, pair: &[Point; 2]) -> Watched<Option<(Point, bool)>> {
        lab.speculate(pair.iter().map(|point| &point[..]))?;
        let doubt = |end: usize| self.cone.forecast(&self.chart.features(&pair[end])).score();
        let order = if doubt(0) + doubt(1) > 0.0 { [1, 0] } else { [0, 1] };
        for (point, expected) in order.map(|end| (&pair[end], end == 0)) {
            if self.side(lab, point)? != expected {
                return Ok(Some((point.clone(), !expected)));
            }
        }
        Ok(None)
    }

    /// As many tight pairs at this distance as the workers label at once.
    fn far_pairs(&self, lab: &mut Lab, guess: &Guess, distance: f64) -> Watched<Vec<[Point; 2]>> {
        let mut pairs = Vec::new();
        for _ in 0..lab.workers.div_ceil(2).min(4) {
            pairs.extend(self.far_pair(lab, guess, distance)?);
        }
        lab.speculate(pairs.iter().flatten().map(|point| &point[..]))?;
        Ok(pairs)
    }

    fn far_pair(&self, lab: &mut Lab, guess: &Guess, distance: f64) -> Watched<Option<[Point; 2]>> {
        let radii = self.radii(distance);
        for attempt in 0..6 {
            let direction =
                lab.noise(&radii.iter().map(|&radius| f64::from(radius > 0.0)).collect::<Vec<_>>());
            let step = direction.iter().zip(&radii).map(|(x, radius)| 1.3 * x * radius / norm(&direction));
            // A narrow axis that stays put has its coefficient left untested.
            let step = step.map(|x| if attempt < 4 && x != 0.0 { x.abs().max(1.0).copysign(x) } else { x });
            let pair = self.tight_pair(lab, guess, moved(&self.chart.origin, step))?;
            if pair.as_ref().is_some_and(|[point, _]| self.apart(point, &self.chart.origin) > distance / 2.0)
            {
                return Ok(pair);
            }
        }
        Ok(None)
    }

    /// The points near the anchor that the guess only just includes and only just excludes.
    fn tight_pair(&self, lab: &mut Lab, guess: &Guess, anchor: Point) -> Watched<Option<[Point; 2]>> {
        let (low, high) = &guess.gap;
        let (radius, draws) =
            if self.chart.is_flat(&guess.normal) { (self.radius, 2) } else { (self.radius.max(8.0), 6) };
        let above = self.near_level(lab, &guess.normal, high, anchor, radius, draws)?;
        let Some((_, inside)) =
            above.into_iter().filter(|(level, _)| level >= high).min_by(|a, b| a.0.cmp(&b.0))
        else {
            return Ok(None);
        };
        let below = self.near_level(lab, &guess.normal, low, inside.clone(), radius, draws)?;
        let outside = below.into_iter().filter(|(level, _)| level <= low).min_by(|a, b| b.0.cmp(&a.0));
        Ok(outside.map(|(_, outside)| [inside, outside]))
    }

    /// Allowed points near the anchor whose value is near `level`, with their values.
    fn near_level(
        &self,
        lab: &mut Lab,
        normal: &[Int],
        level: &Int,
        anchor: Point,
        radius: f64,
        draws: usize,
    ) -> Watched<Vec<(Int, Point)>> {
        let planes = [[&[-level], &normal[1..]].concat()];
        let surface = Surface { chart: &self.chart, planes: &planes, weights: vec![TIGHT.recip()] };
        let tracer =
            Tracer::new(surface, self.steps.clone(), &self.room.bands, self.radii(radius), lab.watch)?;
        let centre = tracer.snap(anchor);
        let mut found = Vec::new();
        for draw in 0..=draws {
            let point = if draw == 0 { centre.clone() } else { tracer.draw(&centre, 12, lab.rng) };
            if self.allows(lab, &point) {
                found.push((dot(normal, &self.chart.features(&point)), point));
                if tracer.is_flat() && found[found.len() - 1].0 == *level {
                    break;
                }
            }
        }
        Ok(found)
    }
}
