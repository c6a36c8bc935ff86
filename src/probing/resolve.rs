//! Finds an atom that splits a cell with both labels.

use super::atom::{Atom, Proving, threshold};
use super::crossing::Crossing;
use super::facet::roundest;
use super::lab::Lab;
use super::room::Room;
use super::start::CLOSE;
use crate::logic::Effort;
use crate::watch::Watched;

/// Searches from one point before its conflict is split by force.
const ATTEMPTS: usize = 4;

impl Lab<'_> {
    /// One step towards a formula that fits every record. A surprise is `walked` from once at most.
    pub fn mend(&mut self, walked: &mut bool) -> Watched<()> {
        let fresh = !std::mem::replace(walked, true);
        if let Some(cell) = self.known.conflict() {
            return self.resolve(&cell);
        }
        let formula = self.known.fitted(Effort::Quick, self.watch)?;
        let longer = formula.leaves() > self.known.atoms.len().max(self.known.formula.leaves());
        match self.known.surprise(0).filter(|_| longer && fresh) {
            Some(surprise) => self.walk(surprise)?,
            None => self.known.settle_on(formula),
        }
        Ok(())
    }

    /// Works on the conflict among these records. Repeated calls always end it.
    fn resolve(&mut self, cell: &[usize]) -> Watched<()> {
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
        let Some(mut crossing) = self.cross(&room, cell, [surprise, usual], attempt)? else { return Ok(()) };
        crossing.thin |= self.is_in_slab(&crossing);
        crossing.span =
            if crossing.thin { CLOSE } else { crossing.span } / if attempt == ATTEMPTS { 256.0 } else { 1.0 };
        let suspicious = self.known.setbacks.are_due();
        if self.find_short_period(&crossing, suspicious)?
            || suspicious && !self.known.flats.is_empty() && self.enclose_label(surprise)?
        {
            return Ok(());
        }
        if self.explain(surprise, &room, crossing)? {
            self.known.records[oldest].attempts = 0;
        } else {
            self.known.setbacks.count += 1;
        }
        Ok(())
    }

    /// Whether the crossing leaves a thin slab, of which a plane just behind it is the other wall.
    fn is_in_slab(&self, crossing: &Crossing) -> bool {
        let behind = |atom: &Atom| {
            let [inside, outside] =
                [&crossing.inside, &crossing.outside].map(|point| atom.halfspace.level(point).to_f64().abs());
            let slope = atom.halfspace.normal.iter().map(|c| c.to_f64().abs()).fold(0.0, f64::max);
            inside < outside
                && inside < 64.0 * slope
                && inside * 1024.0 < self.known.arena.swing(&atom.halfspace.normal)
        };
        self.known
            .atoms
            .iter()
            .filter(|atom| atom.is_linear(&self.known.lift) && atom.axes(&self.known.lift).count() > 1)
            .any(behind)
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
        self.watch.poll()
    }
}
