//! Corrects an atom that is slightly wrong, where a new one would only patch the sliver.

use super::arena::{Axis, moved};
use super::atom::Atom;
use super::cloud::Cloud;
use super::facet::{Facet, roundest};
use super::knowledge::Record;
use super::lab::Lab;
use super::room::Room;
use crate::exact::vector::dot;
use crate::geometry::polynomial::{Halfspace, Point};
use crate::geometry::separation::{Separation, Strictness, separate};
use crate::numeric::norm;
use crate::watch::Watched;

impl Lab<'_> {
    /// The atoms whose slight error would explain why the formula gets this record wrong.
    pub fn suspects(&self, record: usize) -> Vec<usize> {
        let (known, point) = (&*self.known, &self.known.records[record].point);
        if known.formula.holds(&known.records[record].signs) == known.records[record].label {
            return Vec::new();
        }
        let decides = |&atom: &usize| Room::deciding(known, record, atom).contains(known, point);
        let mut suspects: Vec<usize> =
            (0..known.atoms.len()).filter(|&atom| known.in_doubt(atom, point)).filter(decides).collect();
        suspects.sort_by_key(|&atom| known.atoms[atom].proving.sure);
        suspects
    }

    /// The points that the atom decides rightly, and the record, each with the side that it needs.
    fn witnesses(&self, room: &Room, record: usize) -> Vec<(Point, bool)> {
        let known = &*self.known;
        let records = known.records.iter().enumerate();
        let right = records
            .filter(|(index, other)| *index == record || known.formula.holds(&other.signs) == other.label);
        let side = |(_, other): (usize, &Record)| {
            Some((other.point.clone(), room.inside_label_of(known, &other.signs)? == other.label))
        };
        right.filter_map(side).collect()
    }

    /// Moves the atom's constant, if that is all it takes.
    pub fn shift(&mut self, record: usize, atom: usize) -> bool {
        let witnesses = self.witnesses(&Room::deciding(self.known, record, atom), record);
        let normal = self.known.atoms[atom].halfspace.normal.clone();
        let values = |side: bool| {
            witnesses
                .iter()
                .filter(move |witness| witness.1 == side)
                .map(|(point, _)| dot(&normal, &self.known.lift.apply(point)))
        };
        let Some((low, high)) = values(false).max().zip(values(true).min()).filter(|(low, high)| low < high)
        else {
            return false;
        };
        let proving = self.known.atoms[atom].proving.clone();
        self.known.correct(atom, &Halfspace { bound: roundest(&low, &high), normal }, proving);
        true
    }

    /// Probes the atom anew where the record shows it wrong; true if that changed the atoms.
    pub fn repair(&mut self, record: usize, atom: usize) -> Watched<bool> {
        let room = Room::deciding(self.known, record, atom);
        let mut witnesses = self.witnesses(&room, record);
        if !self.is_separable(&witnesses)? {
            if self.known.atoms[atom].proving.sure {
                return Ok(false);
            }
            witnesses.clear();
        }
        let Some(partner) = self.across_sliver(&room, record, atom)? else { return Ok(false) };
        let start = self.known.records[record].point.clone();
        let held = self.known.records[record].signs.get(atom);
        let mut crossing =
            if held { self.bisect(&room, partner, start)? } else { self.bisect(&room, start, partner)? };
        crossing.span = 0.125;
        let (kinds, used) =
            (&self.known.arena.kinds, self.known.atoms[atom].axes(&self.known.lift).collect::<Vec<_>>());
        let moves = |axis: usize| crossing.inside[axis] != crossing.outside[axis];
        let free: Vec<bool> = (0..kinds.len())
            .map(|axis| kinds[axis] == Axis::Wide || used.contains(&axis) || moves(axis))
            .collect();
        let Some((halfspace, proving)) = Facet::recover(self, &room, &crossing, &free, &witnesses)? else {
            return Ok(false);
        };
        if witnesses.is_empty() {
            return Ok(self.known.adopt(Atom::plane(&halfspace, proving)));
        }
        let better = proving.sure || !self.known.atoms[atom].proving.sure;
        if better {
            self.known.correct(atom, &halfspace, proving);
        }
        Ok(better)
    }

    /// Whether some plane has each point on its side.
    pub fn is_separable(&self, witnesses: &[(Point, bool)]) -> Watched<bool> {
        let lifted: Vec<_> = witnesses.iter().map(|(point, _)| self.known.lift.apply(point)).collect();
        let sides: Vec<bool> = witnesses.iter().map(|&(_, side)| side).collect();
        let found =
            separate(&lifted, &sides, self.known.lift.monomials().len(), Strictness::Strict, self.watch)?;
        Ok(!matches!(found, Separation::Certificate(_)))
    }

    /// The first point, going away from the atom, at which it is right again.
    fn across_sliver(&mut self, room: &Room, record: usize, atom: usize) -> Watched<Option<Point>> {
        let (start, held) =
            (self.known.records[record].point.clone(), self.known.records[record].signs.get(atom));
        let gradient = self.known.atoms[atom].gradient(&start, &self.known.lift);
        let cloud = Cloud::within(&room.bands, &vec![1.0; start.len()], self.watch)?;
        for power in 0..24 {
            let length = 2.0 * 8f64.powi(power) * if held { 1.0 } else { -1.0 } / norm(&gradient);
            let point = cloud.snap(moved(&start, gradient.iter().map(|slope| slope * length)), |_| 0.0);
            if let Some(inside_label) = room.inside_label(self.known, &point)
                && (self.ask(&point)? == inside_label) == held
            {
                return Ok(Some(point));
            }
            if !self.known.in_doubt(atom, &point) && power > 0 {
                break;
            }
        }
        Ok(None)
    }
}
