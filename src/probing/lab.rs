//! One round of probing: the knowledge, with an oracle to ask.

use rand::prelude::*;
use rand_distr::StandardNormal;

use super::Random;
use super::cloud::Cloud;
use super::knowledge::Knowledge;
use super::room::{Band, Room};
use crate::exact::Int;
use crate::exact::vector::dot;
use crate::geometry::polynomial::Point;
use crate::watch::{Watch, Watched};

/// Labels a batch of new points.
pub type Oracle<'a> = &'a mut dyn FnMut(&[Point]) -> Watched<Vec<bool>>;

pub struct Lab<'a> {
    pub known: &'a mut Knowledge,
    pub rng: &'a mut Random,
    pub oracle: Oracle<'a>,
    pub watch: &'a Watch<'a>,
    /// How many points the oracle labels in the time of one.
    pub workers: usize,
    /// Without a teacher, what the engine does not find itself stays hidden, so it looks harder.
    pub alone: bool,
}

impl Lab<'_> {
    /// Asks about those of the points that are new, in one batch.
    pub fn prefetch<'p>(&mut self, points: impl IntoIterator<Item = &'p [Int]>) -> Watched<()> {
        let mut new: Vec<Point> = Vec::new();
        for point in points {
            debug_assert!(self.known.arena.bounds.contains(point));
            if self.known.find(point).is_none() && new.iter().all(|other| other != point) {
                new.push(point.to_vec());
            }
        }
        if !new.is_empty() {
            let labels = (self.oracle)(&new)?;
            new.into_iter().zip(labels).for_each(|(point, label)| self.known.record(point, label, false));
        }
        self.watch.poll()
    }

    /// Prefetches points that may not all be needed, if idle workers make that free.
    pub fn speculate<'p>(&mut self, points: impl IntoIterator<Item = &'p [Int]>) -> Watched<()> {
        if self.workers > 1 { self.prefetch(points) } else { Ok(()) }
    }

    /// The index of the point's record.
    pub fn visit(&mut self, point: &[Int]) -> Watched<usize> {
        match self.known.find(point) {
            Some(index) => Ok(index),
            None => self.prefetch([point]).map(|()| self.known.records.len() - 1),
        }
    }

    pub fn ask(&mut self, point: &[Int]) -> Watched<bool> {
        self.visit(point).map(|index| self.known.records[index].label)
    }

    /// A point of the room near the anchor, in its slice and in the extra bands, with this value of the normal.
    pub fn at_level(
        &self,
        room: &Room,
        extra: &[Band],
        normal: &[Int],
        level: &Int,
        anchor: &[Int],
    ) -> Watched<Option<Point>> {
        let bands = [&room.bands, extra, &[Band::between(normal, level.clone(), level.clone())]].concat();
        let narrowest = self
            .known
            .arena
            .wide_radii(1.0)
            .into_iter()
            .filter(|&width| width > 0.0)
            .fold(f64::MAX, f64::min);
        let mut radii = self.known.arena.wide_radii(narrowest.recip());
        if normal.iter().zip(&radii).any(|(c, radius)| !c.is_zero() && *radius == 0.0) {
            radii.fill(1.0);
        }
        let point = Cloud::within(&bands, &radii, self.watch)?.snap(anchor.to_vec(), |_| 0.0);
        Ok((dot(normal, &point) == *level && room.contains(self.known, &point)).then_some(point))
    }

    /// Normal noise with this deviation on each axis.
    pub fn noise(&mut self, radii: &[f64]) -> Vec<f64> {
        radii.iter().map(|radius| radius * self.rng.sample::<f64, _>(StandardNormal)).collect()
    }
}
