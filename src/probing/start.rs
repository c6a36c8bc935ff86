//! Chooses the crossing from which a cell's next atom is sought, clear of corners and slivers.

use rand::prelude::*;

use super::crossing::Crossing;
use super::lab::Lab;
use super::room::Room;
use crate::exact::Int;
use crate::logic::Effort;
use crate::numeric::distance;
use crate::watch::Watched;

/// The best distance for a pair to bisect, as a share of the box.
pub const CLOSE: f64 = 1.0 / 32.0;

/// Where the search for an atom starts, once it is clear of a corner.
pub enum Start {
    /// At this record, from which to bisect.
    Deep(usize),
    Crossed(Crossing),
}

impl Lab<'_> {
    /// A crossing between the labels of two records of a cell, or `None` if the atoms changed on the way.
    pub fn cross(
        &mut self,
        room: &Room,
        cell: &[usize],
        ends: [usize; 2],
        attempt: usize,
    ) -> Watched<Option<Crossing>> {
        let labels = ends.map(|end| self.known.records[end].label);
        let [mut odd, mut plain] = labels.map(|label| self.deep_records(room, cell, label));
        if attempt == 3 || self.known.flats.iter().any(|flat| flat.may_hold(labels[0], room)) {
            // Twice it has not worked, or thin sets are about: the points may not be as deep as they seem.
            odd.clear();
        }
        for (deep, shallow) in
            [&mut odd, &mut plain].into_iter().zip(ends).filter(|(deep, _)| deep.is_empty())
        {
            match self.leave_corner(shallow, attempt > 1)? {
                Some(Start::Deep(record)) => deep.push(record),
                Some(Start::Crossed(crossing)) if shallow == ends[0] => return Ok(Some(crossing)),
                Some(Start::Crossed(crossing)) => deep.push(self.visit(&crossing.inside)?),
                None => return Ok(None),
            }
        }
        if let Some(crossing) = self.follow_leads(room, cell, &odd)? {
            return Ok(Some(crossing));
        }
        // Nearer points of the other label may have been asked about since.
        let signs = &self.known.records[ends[0]].signs;
        let fresh = (cell[cell.len() - 1] + 1..self.known.records.len())
            .filter(|&index| self.known.records[index].signs == *signs);
        plain.extend(self.deep_records(room, &fresh.collect::<Vec<_>>(), labels[1]));
        let (inside, outside) = self.starting_pair(&odd, &plain, attempt);
        let point = |record: usize| self.known.records[record].point.clone();
        self.bisect(room, point(inside), point(outside)).map(Some)
    }

    /// A told point often sits right on a threshold, which two probes can show in place of a bisection.
    fn follow_leads(&mut self, room: &Room, cell: &[usize], deep: &[usize]) -> Watched<Option<Crossing>> {
        let records = &self.known.records;
        let fresh = |&index: &usize| {
            records[index].label == records[deep[0]].label && !records[index].leads.is_empty()
        };
        let Some(told) = cell.iter().copied().rfind(fresh).filter(|_| self.habits().1 >= 0.25) else {
            return Ok(None);
        };
        let (corner, label) = (records[told].point.clone(), records[told].label);
        let clearance = |&&index: &&usize| {
            let offsets =
                records[index].position.iter().zip(&records[told].position).map(|(a, b)| (a - b).abs());
            (offsets.clone().fold(1.0, f64::min) - offsets.fold(0.0, f64::max).powi(2)).max(0.0).to_bits()
        };
        let start = records[*deep.iter().max_by_key(clearance).unwrap_or(&deep[0])].point.clone();
        while let Some(axis) = self.known.records[told].leads.pop() {
            let (mut inside, mut outside) = (start.clone(), start.clone());
            inside[axis] = corner[axis].clone();
            outside[axis] = &corner[axis] + (&corner[axis] - &start[axis]).clamp(-Int::ONE, Int::ONE);
            let usable =
                inside != outside && [&inside, &outside].iter().all(|point| room.contains(self.known, point));
            if usable && self.ask(&outside)? != label && self.ask(&inside)? == label {
                let span = self.known.arena.distance(&start, &corner).max(self.known.feature_size());
                return Ok(Some(Crossing { inside, outside, span, thin: false, trail: Vec::new() }));
            }
        }
        Ok(None)
    }

    /// The records with this label that are unlikely to sit in a corner or a sliver.
    fn deep_records(&self, room: &Room, cell: &[usize], label: bool) -> Vec<usize> {
        let deep = |&index: &usize| {
            let record = &self.known.records[index];
            record.label == label && !record.told && !self.is_in_doubt(room, &record.point)
        };
        cell.iter().rev().copied().filter(deep).take(32).collect()
    }

    /// A record to bisect from in place of this one, or `None` if the atoms changed on the way.
    fn leave_corner(&mut self, record: usize, again: bool) -> Watched<Option<Start>> {
        let known = &*self.known;
        let is_new = |atom: usize| !known.formula.atoms().contains(&atom);
        if (0..known.atoms.len())
            .any(|atom| known.in_doubt(atom, &known.records[record].point) && is_new(atom))
        {
            self.known.formula = known.fitted(Effort::Quick, self.watch)?;
        }
        let suspects = self.suspects(record);
        if suspects.iter().any(|&atom| self.shift(record, atom)) {
            return Ok(None);
        }
        if let Some(deeper) = self.deepen(record)? {
            return Ok(Some(Start::Deep(deeper)));
        }
        for atom in suspects {
            if self.repair(record, atom)? {
                return Ok(None);
            }
        }
        self.isolate(record, again)
    }

    /// The nearest pair at first, since it is the cheapest to bisect; after a failure, any pair.
    fn starting_pair(&mut self, inside: &[usize], outside: &[usize], attempt: usize) -> (usize, usize) {
        let records = &self.known.records;
        let pairs = inside.iter().flat_map(|&a| outside.iter().map(move |&b| (a, b)));
        let cost = |&(a, b): &(usize, usize)| {
            // Points that are very close were probes of one crossing, which may have been a corner.
            (distance(&records[a].position, &records[b].position) / CLOSE).ln().abs().to_bits()
        };
        let chosen = if attempt == 1 { pairs.min_by_key(cost) } else { pairs.choose(self.rng) };
        chosen.expect("a record of each label")
    }
}
