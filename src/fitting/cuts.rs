//! The best literal under a given normal, found by one sweep along it.

use std::rc::Rc;

use super::atom::{Atom, Test};
use super::model::Model;
use super::prices;
use super::sample::{Normal, Sample};
use crate::logic::Bits;

/// Levels this close, relative to the largest, differ only by rounding.
const ROUNDING: f64 = 1e-14;

/// A literal for a task.
#[derive(Debug, Clone)]
pub struct Cut {
    pub atom: Atom,
    pub sign: bool,
    /// The gain of the rows where it holds, less its own bits.
    pub score: f64,
}

/// The higher score; the first on a tie.
pub fn better(first: Option<Cut>, second: Option<Cut>) -> Option<Cut> {
    match (first, second) {
        (Some(first), Some(second)) => Some(if second.score > first.score + 1e-9 { second } else { first }),
        (first, second) => first.or(second),
    }
}

/// The rows that one literal will decide.
pub struct Task<'a> {
    pub sample: &'a Sample<'a>,
    pub rows: Vec<usize>,
    /// The bits saved in each row if the literal holds there: negative where it should not.
    pub gains: Vec<f64>,
    /// The weight of the literal's own bits.
    pub thrift: f64,
    /// Atoms that the rule has anyway, which makes them and their normals cheap.
    pub known: Vec<(&'a Rc<Atom>, &'a Bits)>,
}

impl<'a> Task<'a> {
    /// A task on the `decided` rows, with the model's atoms known apart from `own`.
    pub fn new(
        sample: &'a Sample,
        model: &'a Model,
        own: Option<usize>,
        decided: &Bits,
        gain: impl Fn(usize) -> f64,
        thrift: f64,
    ) -> Self {
        let rows: Vec<usize> = decided.ones().collect();
        sample.spend(200 + 5 * rows.len());
        let others = (0..model.atoms.len()).filter(|&atom| Some(atom) != own);
        let known = others.map(|atom| (&model.atoms[atom], &model.table.columns[atom])).collect();
        Self { sample, gains: rows.iter().map(|&row| gain(row)).collect(), rows, thrift, known }
    }

    /// The best literal on one feature, under a known normal, or over a known atom.
    pub fn plain(&self) -> Option<Cut> {
        let axes = self.sample.varying.iter().map(|&feature| self.along(&vec![(feature, 1)]));
        let oblique = self.known.iter().filter(|(atom, _)| atom.normal.len() > 1);
        self.reused()
            .into_iter()
            .map(Some)
            .chain(axes)
            .chain(oblique.map(|(atom, _)| self.along(&atom.normal)))
            .fold(None, better)
    }

    fn reused(&self) -> Option<Cut> {
        self.sample.spend(2 * self.rows.len() * self.known.len());
        let (total, bits) = (self.gains.iter().sum::<f64>(), prices::repeat(self.known.len()));
        let cut = |&(atom, signs): &(&Rc<Atom>, &Bits)| {
            let (mut inside, mut count) = (0.0, 0);
            for (&row, gain) in self.rows.iter().zip(&self.gains) {
                inside += gain * f64::from(signs.get(row));
                count += usize::from(signs.get(row));
            }
            let score = inside.max(total - inside) - self.thrift * bits;
            let splits = 0 < count && count < self.rows.len();
            splits.then(|| Cut { atom: Atom::clone(atom), sign: inside >= total - inside, score })
        };
        self.known.iter().map(cut).fold(None, better)
    }

    /// The best literal under this normal that splits the rows.
    pub fn along(&self, normal: &Normal) -> Option<Cut> {
        let groups = self.groups(normal);
        if groups.len() < 2 {
            return None;
        }
        let total: f64 = groups.iter().map(|group| group.1).sum();
        let own = prices::normal(normal, self.sample);
        let parallel = self.known.iter().any(|(atom, _)| atom.normal == *normal);
        let normal_bits = if parallel { own.min(prices::repeat(self.known.len() + 1)) } else { own };
        let cut = |test: Test, inside: f64| {
            let bits = normal_bits + prices::test(&test, normal, self.sample);
            let score = inside.max(total - inside) - self.thrift * bits;
            Some(Cut { atom: Atom { normal: normal.clone(), test }, sign: inside >= total - inside, score })
        };
        let one_of = |chosen: &[(f64, f64)]| {
            let inside = chosen.iter().map(|group| group.1).sum();
            cut(Test::OneOf(chosen.iter().map(|group| group.0).collect()), inside)
        };
        let (mut least, mut most) = (groups[0], groups[0]);
        for &group in &groups {
            least = if group.1 < least.1 { group } else { least };
            most = if group.1 > most.1 { group } else { most };
        }
        let single = better(one_of(&[most]), one_of(&[least]));
        if self.sample.features[normal[0].0].categorical {
            let worth = self.thrift * prices::test(&Test::OneOf(vec![0.0; 2]), normal, self.sample) / 2.0;
            let set = |side: f64| {
                let chosen: Vec<_> = groups.iter().copied().filter(|group| side * group.1 > worth).collect();
                if (2..groups.len()).contains(&chosen.len()) { one_of(&chosen) } else { None }
            };
            return [set(1.0), set(-1.0)].into_iter().fold(single, better);
        }
        // Of the thresholds with the most gain, take the one in the widest gap.
        let (mut above, mut best) = (total, (f64::NEG_INFINITY, 0.0, 0.0, 0.0));
        for pair in groups.windows(2) {
            above -= pair[0].1;
            let (gain, gap) = (above.max(total - above), pair[1].0 - pair[0].0);
            if gain > best.0 + 1e-6 || (gain > best.0 - 1e-6 && gap > best.1) {
                best = (gain, gap, (pair[1].0 - gap / 2.0).max(pair[0].0.next_up()), above);
            }
        }
        better(cut(Test::AtLeast(best.2), best.3), single)
    }

    /// The levels that occur, rising, each with the gain of its rows.
    fn groups(&self, normal: &Normal) -> Vec<(f64, f64)> {
        let feature = &self.sample.features[normal[0].0];
        if normal[..] == [(normal[0].0, 1)] && feature.distinct.len() < 16 * self.rows.len() {
            self.sample.spend(300 + 4 * self.rows.len() + 4 * feature.distinct.len());
            let mut groups = vec![(f64::NAN, 0.0); feature.distinct.len()];
            for (&row, gain) in self.rows.iter().zip(&self.gains) {
                let group = &mut groups[feature.ranks[row] as usize];
                *group = (feature.values[row], group.1 + gain);
            }
            groups.retain(|group| !group.0.is_nan());
            return groups;
        }
        self.sample.spend(300 + 30 * self.rows.len());
        let levels = self.sample.levels_of(normal, &self.rows);
        let mut groups: Vec<(f64, f64)> = levels.into_iter().zip(self.gains.iter().copied()).collect();
        groups.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let middling = groups.get(groups.len() / 4).map_or(0.0, |group| group.0.abs());
        groups.dedup_by(|next, kept| {
            let same = next.0 - kept.0 <= ROUNDING * middling.max(kept.0.abs());
            kept.1 += if same { next.1 } else { 0.0 };
            same
        });
        groups
    }
}
