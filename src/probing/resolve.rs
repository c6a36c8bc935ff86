//! Finds an atom that splits a cell with both labels.

use rand::prelude::*;

use super::atom::{Atom, Proving, threshold};
use super::facet::roundest;
use super::lab::Lab;
use super::room::Room;
use crate::watch::Watched;

/// Searches from one point before its conflict is split by force.
const ATTEMPTS: usize = 4;
/// The best distance for a pair to bisect, as a share of the box.
const CLOSE: f64 = 1.0 / 32.0;

/// How a point to bisect from was found.
enum Start {
    Deep(usize),
    /// In a slab: the other label is a few steps away.
    Thin(usize),
}

impl Lab<'_> {
    /// Works on the conflict among these records. Repeated calls always end it.
    pub fn resolve(&mut self, cell: &[usize]) -> Watched<()> {
        let before = self.known.atoms.len();
        self.split(cell)?;
        if self.known.atoms.len() > before {
            let newest = self.known.atoms.len() - 1;
            self.known.setbacks.count += usize::from(self.known.parallels(newest).count() > 8);
            self.find_long_period(newest)?;
        }
        Ok(())
    }

    fn split(&mut self, cell: &[usize]) -> Watched<()> {
        let records = &self.known.records;
        let expected = self.known.formula.holds(&records[cell[0]].signs);
        let latest = |label: bool| cell.iter().copied().rfind(|&index| records[index].label == label);
        let (Some(surprise), Some(usual)) = (latest(!expected), latest(expected)) else { return Ok(()) };
        let oldest = cell.iter().copied().find(|&index| records[index].label != expected).unwrap_or(surprise);
        self.known.records[oldest].attempts += 1;
        let attempt = self.known.records[oldest].attempts;
        if attempt > ATTEMPTS {
            return self.split_by_force(oldest, usual);
        }
        let room = Room::cell(self.known, surprise);
        let [mut odd, mut plain] = [!expected, expected].map(|label| self.deep_records(&room, cell, label));
        let mut thin = false;
        if attempt == 3 {
            // Twice it has not worked, so the points may not be as deep as they seemed.
            odd.clear();
        }
        for (deep, shallow) in [(&mut odd, surprise), (&mut plain, usual)] {
            if deep.is_empty() {
                let Some(start) = self.leave_corner(shallow, attempt > 1)? else { return Ok(()) };
                thin |= matches!(start, Start::Thin(_));
                let (Start::Deep(record) | Start::Thin(record)) = start;
                deep.push(record);
            }
        }
        // Deepening may have asked about nearer points of the other label.
        let signs = &self.known.records[surprise].signs;
        let fresh = (cell[cell.len() - 1] + 1..self.known.records.len())
            .filter(|&index| self.known.records[index].signs == *signs);
        plain.extend(self.deep_records(&room, &fresh.collect::<Vec<_>>(), expected));
        let (inside, outside) = self.starting_pair(&odd, &plain, attempt, thin);
        let point = |record: usize| self.known.records[record].point.clone();
        let mut crossing = self.bisect(&room, point(inside), point(outside))?;
        crossing.thin = thin || self.is_in_slab(&crossing);
        crossing.span = if crossing.thin { CLOSE } else { crossing.span } / if attempt == ATTEMPTS { 256.0 } else { 1.0 };
        let suspicious = self.known.setbacks.are_due();
        if self.find_short_period(&crossing, suspicious)? {
            return Ok(());
        }
        if self.explain(surprise, &room, crossing)? {
            self.known.records[oldest].attempts = 0;
        } else {
            self.known.setbacks.count += 1;
        }
        Ok(())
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
        Ok(self.isolate(record, again)?.map(|(record, thin)| if thin { Start::Thin(record) } else { Start::Deep(record) }))
    }

    /// The nearest pair at first, since it is the cheapest to bisect; after a failure, any pair.
    fn starting_pair(&mut self, inside: &[usize], outside: &[usize], attempt: usize, thin: bool) -> (usize, usize) {
        let records = &self.known.records;
        let pairs = inside.iter().flat_map(|&a| outside.iter().map(move |&b| (a, b)));
        let cost = |&(a, b): &(usize, usize)| {
            let squares = records[a].position.iter().zip(&records[b].position).map(|(x, y)| (x - y) * (x - y));
            let distance = squares.sum::<f64>().sqrt();
            // Points that are very close were probes of one crossing, which may have been a corner.
            if thin { distance } else { (distance / CLOSE).ln().abs() }.to_bits()
        };
        let chosen = if attempt == 1 || thin { pairs.min_by_key(cost) } else { pairs.choose(self.rng) };
        chosen.expect("a record of each label")
    }

    /// Whether the crossing leaves a thin slab, of which a plane just behind it is the other wall.
    fn is_in_slab(&self, crossing: &super::crossing::Crossing) -> bool {
        let behind = |atom: &Atom| {
            let [inside, outside] = [&crossing.inside, &crossing.outside].map(|point| atom.halfspace.level(point).to_f64().abs());
            let slope = atom.halfspace.normal.iter().map(|c| c.to_f64().abs()).fold(0.0, f64::max);
            inside < outside && inside < 64.0 * slope && inside * 1024.0 < self.known.arena.swing(&atom.halfspace.normal)
        };
        self.known.atoms.iter().filter(|atom| atom.is_linear(&self.known.lift) && atom.axes(&self.known.lift).count() > 1).any(behind)
    }

    /// Cuts between two records along the axis on which they differ most.
    fn split_by_force(&mut self, first: usize, second: usize) -> Watched<()> {
        let (a, b) = (&self.known.records[first].point, &self.known.records[second].point);
        let widths = &self.known.arena.widths;
        let share = |&axis: &usize| ((&a[axis] - &b[axis]).to_f64().abs() / widths[axis]).to_bits();
        let axis = (0..a.len()).max_by_key(share).expect("a variable");
        let bound = roundest((&a[axis]).min(&b[axis]), (&a[axis]).max(&b[axis]));
        let proving = Proving { origin: a.clone(), reach: 1.0, sure: false };
        self.known.adopt(Atom::plane(&threshold(&self.known.lift, axis, bound), proving));
        super::phase("force"); //DEBUG
        super::spend(1000); //DEBUG
        self.watch.poll()
    }
}
