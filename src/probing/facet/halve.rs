//! Asks about points that split the cone evenly, and checks now and then that the facet is still there.

use rand::prelude::*;

use super::surface::Tracer;
use super::{Example, Facet, NEIGHBOURS, Trust};
use crate::exact::Int;
use crate::exact::vector::add_multiple;
use crate::geometry::polynomial::Point;
use crate::numeric::norm;
use crate::probing::arena::moved;
use crate::probing::lab::Lab;
use crate::watch::Watched;

/// A point splits the cone evenly within this many deviations of its centre plane.
const EVEN: f64 = 0.45;
/// Past this many deviations, no plane of the cone puts a point on the other side.
const SURE: f64 = 4.0;
const GROWTH: f64 = 1.4;
/// An answer is audited this often, or when it is this share of the extent from any audited point.
const AUDIT_PERIOD: usize = 16;
const AUDIT_DISTANCE: f64 = 1.0 / 16.0;
/// So is one that is less than this many times as far from an end of the facet.
const AUDIT_ENDS: f64 = 10.0;

impl Facet<'_> {
    /// False once no point is uncertain.
    pub(super) fn halve(&mut self, lab: &mut Lab, step: usize) -> Watched<bool> {
        self.heed_witness(lab)?;
        let points = self.uncertain_points(lab)?;
        if points.is_empty() {
            return Ok(false);
        }
        lab.speculate(points.iter().map(|point| &point[..]))?;
        let period = if self.thin || self.extent < 1024.0 { AUDIT_PERIOD } else { 3 * AUDIT_PERIOD };
        let mut answers = Vec::new();
        for (index, point) in points.into_iter().enumerate() {
            let inside = self.side(lab, &point)?;
            let remoteness = self.distance_to_bracketed(&point);
            let due = index == 0 && step.is_multiple_of(period)
                || remoteness > AUDIT_DISTANCE * self.extent
                || self.ends.iter().any(|end| self.apart(&point, end) < AUDIT_ENDS * (remoteness + 2.0));
            answers.push((due.then(|| self.partner(lab, &point, inside)).flatten(), point, inside));
        }
        lab.speculate(answers.iter().filter_map(|(partner, ..)| partner.as_deref()))?;
        for (partner, point, inside) in answers {
            let audit = partner.map(|partner| Ok(self.side(lab, &partner)? != inside)).transpose()?;
            let example = self.example(
                &point,
                inside,
                if audit == Some(true) { Trust::Bracketed } else { Trust::Near },
            );
            if audit == Some(false) || !self.admit(vec![example], lab)? {
                self.give_up_on(point, lab)?;
                break;
            }
        }
        Ok(true)
    }

    /// Notes an end of the facet, and forgets the examples that were not audited.
    fn give_up_on(&mut self, point: Point, lab: &Lab) -> Watched<()> {
        self.ends.push(point);
        if self.examples.iter().any(|example| example.trust != Trust::Bracketed) {
            self.examples.retain(|example| example.trust == Trust::Bracketed);
            self.radius = (self.radius / 8.0).max(NEIGHBOURS);
            self.restart(lab)?;
        }
        Ok(())
    }

    /// Cuts the cone by the witness that its centre gets most wrong.
    fn heed_witness(&mut self, lab: &Lab) -> Watched<()> {
        for _ in 0..self.witnesses.len().min(4 * self.cone.size()) {
            let margin = |witness: &Example| {
                self.cone.forecast(&witness.features).score() * if witness.inside { 1.0 } else { -1.0 }
            };
            let worst = self
                .witnesses
                .iter()
                .map(|witness| (margin(witness), witness))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, witness)) = worst.filter(|(margin, _)| *margin < EVEN) else { break };
            if !self.cone.cut([(&witness.features[..], witness.inside)], lab.watch)? {
                break;
            }
        }
        Ok(())
    }

    /// Points that split the cone evenly, as near to the crossing as there are any.
    fn uncertain_points(&mut self, lab: &mut Lab) -> Watched<Vec<Point>> {
        let limit = self.radius_limit(lab);
        let (mut last_tries, mut misses, mut found) = (0, 0, Vec::<(f64, Point)>::new());
        let stride = (lab.workers.min(8) as f64).cbrt();
        while last_tries < 3 {
            last_tries += usize::from(self.radius >= limit);
            let (surface, steps) =
                (self.cone.surface(&self.chart, 0.3 * self.tolerance), std::mem::take(&mut self.steps));
            let tracer = Tracer::new(surface, steps, &self.room.bands, self.radii(self.radius), lab.watch)?;
            let mut deviations = Vec::new();
            let wanted = if last_tries > 1 { SURE } else { EVEN * stride };
            for draw in 0..(8 + 24 * last_tries) * lab.workers {
                let anchor = if tracer.is_flat() { None } else { self.bracketed().choose(lab.rng) };
                let point = tracer.draw(
                    anchor.map_or(&self.chart.origin, |example| &example.point),
                    3 + 3 * last_tries,
                    lab.rng,
                );
                let forecast = self.cone.forecast(&self.chart.features(&point));
                let score = forecast.score().abs();
                deviations.push(forecast.deviation);
                let is_new = || {
                    found
                        .iter()
                        .map(|(_, other)| other)
                        .chain(self.examples.iter().map(|e| &e.point))
                        .all(|other| *other != point)
                };
                if score < wanted && is_new() && self.allows(lab, &point) {
                    found.push((score, point));
                }
                if found.len() >= lab.workers && last_tries < 2 && (draw > 1 || score < EVEN / 2.0) {
                    break;
                }
            }
            self.steps = tracer.into_steps();
            self.tolerance = deviations.iter().sum::<f64>() / deviations.len() as f64;
            if found.len() >= lab.workers || !found.is_empty() && last_tries > 0 {
                break;
            }
            misses += 1;
            self.radius = (self.radius * GROWTH.powi(1 + misses / 3)).min(limit);
        }
        // A whole batch of answers leaves little in doubt at this radius.
        self.radius = (self.radius * stride).min(limit);
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(found.into_iter().take(lab.workers).map(|(_, point)| point).collect())
    }

    /// Whether the other side is found just past the uncertain band.
    pub(super) fn audit(&self, lab: &mut Lab, point: &[Int], inside: bool) -> Watched<bool> {
        self.partner(lab, point, inside).map_or(Ok(false), |partner| Ok(self.side(lab, &partner)? != inside))
    }

    /// The point just past the uncertain band from this one, if it is in the room.
    fn partner(&self, lab: &Lab, point: &[Int], inside: bool) -> Option<Point> {
        let (here, sign) = (self.cone.forecast(&self.chart.features(point)), if inside { -1.0 } else { 1.0 });
        let rise = (SURE * here.deviation - sign * here.height).max(0.0);
        let mut partner = point.to_vec();
        if self.chart.lift.is_linear() || !self.room.bands.is_empty() {
            add_multiple(&mut partner, &Int::ONE, &self.across);
            let slope = self.cone.forecast(&self.chart.features(&partner)).height - here.height;
            let count = (rise / slope.abs()).floor() + 1.0;
            add_multiple(&mut partner, &Int::round(sign * count.copysign(slope) - 1.0), &self.across);
        } else {
            let gradient = self.cone.surface(&self.chart, 1.0).gradient(point);
            let (slope, length) = (norm(&gradient), rise / norm(&gradient) + 1.0);
            partner = moved(point, gradient.iter().map(|x| sign * length * x / slope));
        }
        self.room.contains(lab.known, &partner).then_some(partner)
    }
}
