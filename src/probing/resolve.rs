//! Finds an atom that splits a cell with both labels.

use rand::prelude::*;

use super::facet::{Facet, roundest};
use super::knowledge::Proving;
use super::lab::Lab;
use super::room::Room;
use super::thin::Flat;
use crate::exact::Int;
use crate::geometry::polynomial::Halfspace;
use crate::watch::Watched;

/// Searches from one point before its conflict is split by force.
const ATTEMPTS: usize = 3;
/// The best distance for a pair to bisect, as a share of the box.
const CLOSE: f64 = 1.0 / 32.0;

impl Lab<'_> {
    /// Works on the conflict among these records. Repeated calls always end it.
    pub fn resolve(&mut self, cell: &[usize], flats: &mut Vec<Flat>, patience: usize) -> Watched<()> {
        let records = &self.known.records;
        let expected = self.known.formula.holds(&records[cell[0]].signs);
        let latest = |label: bool| cell.iter().copied().rfind(|&index| records[index].label == label);
        let (Some(surprise), Some(usual)) = (latest(!expected), latest(expected)) else { return Ok(()) };
        let oldest = cell.iter().copied().find(|&index| records[index].label != expected).unwrap_or(surprise);
        self.known.records[oldest].attempts += 1;
        if self.known.records[oldest].attempts > ATTEMPTS {
            return self.split_by_force(oldest, usual);
        }
        let room = Room::cell(self.known, surprise);
        let [mut odd, mut plain] = [!expected, expected].map(|label| self.deep_records(&room, cell, label));
        for (deep, shallow) in [(&mut odd, surprise), (&mut plain, usual)] {
            if deep.is_empty() {
                let Some(record) = self.leave_corner(shallow, flats, patience)? else { return Ok(()) };
                deep.push(record);
            }
        }
        // Deepening may have asked about nearer points of the other label.
        let signs = &self.known.records[surprise].signs;
        let fresh = (cell[cell.len() - 1] + 1..self.known.records.len())
            .filter(|&index| self.known.records[index].signs == *signs);
        plain.extend(self.deep_records(&room, &fresh.collect::<Vec<_>>(), expected));
        let (inside, outside) = self.starting_pair(&odd, &plain, self.known.records[oldest].attempts);
        let point = |record: usize| self.known.records[record].point.clone();
        let crossing = self.bisect(&room, point(inside), point(outside))?;
        if let Some((halfspace, proving)) = Facet::recover(self, &room, crossing, &[])?
            && self.known.adopt(&halfspace, proving)
        {
            self.known.records[oldest].attempts = 0;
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
    fn leave_corner(
        &mut self,
        record: usize,
        flats: &mut Vec<Flat>,
        patience: usize,
    ) -> Watched<Option<usize>> {
        let suspects = self.suspects(record);
        if suspects.iter().any(|&atom| self.shift(record, atom)) {
            return Ok(None);
        }
        if let Some(deeper) = self.deepen(record)? {
            return Ok(Some(deeper));
        }
        for atom in suspects {
            if self.repair(record, atom)? {
                return Ok(None);
            }
        }
        self.isolate(record, flats, patience)
    }

    /// The nearest pair at first, since it is the cheapest to bisect; after a failure, any pair.
    fn starting_pair(&mut self, inside: &[usize], outside: &[usize], attempt: usize) -> (usize, usize) {
        let records = &self.known.records;
        let pairs = inside.iter().flat_map(|&a| outside.iter().map(move |&b| (a, b)));
        let cost = |&(a, b): &(usize, usize)| {
            let squares =
                records[a].position.iter().zip(&records[b].position).map(|(x, y)| (x - y) * (x - y));
            // Points that are very close were probes of one crossing, which may have been a corner.
            (squares.sum::<f64>().sqrt() / CLOSE).ln().abs().to_bits()
        };
        let chosen = if attempt == 1 { pairs.min_by_key(cost) } else { pairs.choose(self.rng) };
        chosen.expect("a record of each label")
    }

    /// Cuts between two records along the axis on which they differ most.
    fn split_by_force(&mut self, first: usize, second: usize) -> Watched<()> {
        let (a, b) = (&self.known.records[first].point, &self.known.records[second].point);
        let widths = &self.known.arena.widths;
        let share = |&axis: &usize| ((&a[axis] - &b[axis]).to_f64().abs() / widths[axis]).to_bits();
        let axis = (0..a.len()).max_by_key(share).expect("a variable");
        let mut normal = vec![Int::ZERO; self.known.lift.monomials().len()];
        normal[axis] = Int::ONE;
        let bound = roundest((&a[axis]).min(&b[axis]), (&a[axis]).max(&b[axis]));
        let proving = Proving { origin: a.clone(), reach: 1.0, sure: false };
        self.known.adopt(&Halfspace { normal, bound }, proving);
        super::phase("force");
        super::spend(1000); //DEBUG
        self.watch.poll()
    }
}
