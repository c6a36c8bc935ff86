//! The terms of the formula, and the regions that they hold.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::polytope::{Polytope, Wall};
use crate::logic::Bits;
use crate::probing::Random;
use crate::probing::knowledge::{Knowledge, Record};
use crate::probing::room::Room;

const MAX_TERMS: usize = 64;

/// A set of literals that settles the formula.
pub struct Term {
    /// Its literals are the atoms of `reason`, with the signs that they have at this record.
    pub record: usize,
    pub reason: Bits,
    /// The same for the same literals in any round.
    pub key: u64,
    /// Probes in a row that came to nothing.
    pub idle: usize,
    /// Set up when the term is first probed.
    region: Option<Region>,
}

pub struct Region {
    pub room: Room,
    pub polytope: Polytope,
    /// The records in the room, among the first `checked`.
    pub members: Vec<usize>,
    checked: usize,
    /// The polytope's walls with no record of the other label just outside.
    pub unseen: Vec<usize>,
}

impl Term {
    /// The terms of the label that has fewer of them, latest first.
    pub fn all(known: &Knowledge) -> Vec<Self> {
        let (mut seen, mut terms) = (FxHashSet::default(), [Vec::new(), Vec::new()]);
        let mut cells = FxHashSet::default();
        let records = known.records.iter().enumerate().rev();
        for (record, Record { signs, label, .. }) in records.filter(|(_, record)| cells.insert(&record.signs))
        {
            let mut reason = Bits::filled(known.atoms.len(), false);
            known.formula.mark_reason(signs, &mut reason);
            if reason.any() && seen.insert((signs & &reason, reason.clone())) {
                terms[usize::from(*label)].push((record, reason));
            }
        }
        let fewest = terms[0].len().min(terms[1].len());
        let chosen = terms.into_iter().filter(|terms| 2 * terms.len() <= 3 * fewest).flatten();
        chosen.take(MAX_TERMS).map(|(record, reason)| Self::new(known, record, reason)).collect()
    }

    fn new(known: &Knowledge, record: usize, reason: Bits) -> Self {
        let literal = |atom: usize| (known.records[record].signs.get(atom), &known.atoms[atom].halfspace);
        let key = reason.ones().map(|atom| FxBuildHasher.hash_one(literal(atom))).fold(0, u64::wrapping_add);
        Self { record, reason, key, idle: 0, region: None }
    }

    /// Its region, with every record so far.
    pub fn region(&mut self, known: &Knowledge, rng: &mut Random) -> &mut Region {
        let region = self.region.get_or_insert_with(|| Region::new(known, self.record, &self.reason, rng));
        let fresh = std::mem::replace(&mut region.checked, known.records.len())..known.records.len();
        let within = |&index: &usize| region.room.holds(known, &known.records[index]);
        region.members.extend(fresh.filter(within));
        region
    }
}

impl Region {
    fn new(known: &Knowledge, record: usize, reason: &Bits, rng: &mut Random) -> Self {
        let start = &known.records[record];
        let polytope = Polytope::around(known, start, reason.ones(), rng);
        let mut unseen: Vec<(usize, &Wall)> =
            polytope.walls.iter().enumerate().filter(|(_, wall)| wall.atom.is_some()).collect();
        for other in known.records.iter().filter(|other| other.label != start.label) {
            let crossed = (&other.signs ^ &start.signs) & reason;
            if crossed.count() == 1 {
                unseen.retain(|(_, wall)| {
                    wall.atom != crossed.ones().next() || wall.depth(&other.position) < -wall.margin
                });
            }
        }
        Self {
            room: Room::around(known, record, |atom| reason.get(atom)),
            unseen: unseen.into_iter().map(|(index, _)| index).collect(),
            polytope,
            members: Vec::new(),
            checked: 0,
        }
    }
}
