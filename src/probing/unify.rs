//! Replaces doubtful atoms by one plane, for the whole space or for one choice of categories.
//!
//! Real coefficients have no short integer form, so the planes found in two slices never quite agree.

use std::collections::BTreeMap;

use super::arena::Axis;
use super::atom::Atom;
use super::facet::Facet;
use super::lab::Lab;
use super::room::Room;
use crate::exact::Int;
use crate::geometry::polynomial::Point;
use crate::geometry::shape::Test;
use crate::logic::Formula;
use crate::watch::Watched;

impl Lab<'_> {
    /// Tries each choice of categories whose records have grown by a quarter since its last try.
    pub fn unify(&mut self) -> Watched<()> {
        let known = &*self.known;
        if known.atoms.len() < 2 || !known.atoms.iter().any(|atom| atom.is_doubtful(&known.lift)) {
            return Ok(());
        }
        let mut choices: BTreeMap<Vec<Int>, Vec<usize>> = BTreeMap::new();
        for (index, record) in known.records.iter().enumerate() {
            choices.entry(known.arena.codes(&record.point)).or_default().push(index);
        }
        for (codes, records) in choices {
            let known = &*self.known;
            let is_own =
                |atom: &Atom| atom.test != Test::EQUAL && known.arena.codes(&atom.proving.origin) == codes;
            let explains = |atom: usize| {
                let agree =
                    |&index: &usize| known.records[index].signs.get(atom) == known.records[index].label;
                records.iter().all(|index| agree(index) == agree(&records[0]))
            };
            let due = 4 * records.len() > 5 * known.unified.get(&codes).unwrap_or(&0)
                && known.atoms.iter().any(|atom| is_own(atom) && atom.is_doubtful(&known.lift))
                && !(0..known.atoms.len()).any(explains);
            if !due {
                continue;
            }
            let kept: Vec<usize> =
                (0..known.atoms.len()).filter(|&atom| !is_own(&known.atoms[atom])).collect();
            self.known.unified.insert(codes.clone(), records.len());
            if let Some((atom, sign)) = self.one_plane(&codes, &records)? {
                let origin = atom.proving.origin.clone();
                self.known.keep(&kept);
                if self.known.adopt(atom) && kept.is_empty() {
                    self.known.formula = Formula::Literal(0, sign);
                }
                for axis in self.known.arena.categories().collect::<Vec<_>>() {
                    self.known.adopt(Atom::on_axis(
                        &self.known.lift,
                        axis,
                        Test::EQUAL,
                        &origin[axis],
                        &origin,
                    ));
                }
            }
        }
        Ok(())
    }

    /// A plane that fits every record with these codes, and its sign where the label is true.
    fn one_plane(&mut self, codes: &[Int], records: &[usize]) -> Watched<Option<(Atom, bool)>> {
        let labelled = records.iter().map(|&index| &self.known.records[index]);
        let witnesses: Vec<(Point, bool)> =
            labelled.map(|record| (record.point.clone(), record.label)).collect();
        let ends = [true, false].map(|label| witnesses.iter().rposition(|witness| witness.1 == label));
        let [Some(inside), Some(outside)] = ends else { return Ok(None) };
        if !self.is_separable(&witnesses)? {
            return Ok(None);
        }
        let room = Room::around(self.known, records[inside], |_| false);
        let crossing = self.bisect(&room, witnesses[inside].0.clone(), witnesses[outside].0.clone())?;
        let free: Vec<bool> = self.known.arena.kinds.iter().map(|&kind| kind != Axis::Category).collect();
        let found = Facet::recover(self, &room, &crossing, &free, &witnesses)?;
        let known = &*self.known;
        let fitting = found.filter(|(halfspace, _)| {
            let mut alike = known.records.iter().filter(|record| known.arena.codes(&record.point) == codes);
            alike.all(|record| halfspace.holds(&known.lift.apply(&record.point)) == record.label)
        });
        Ok(fitting.map(|(halfspace, proving)| (Atom::plane(&halfspace, proving), halfspace.canonical().1)))
    }
}
