//! Boundaries that repeat, and the remainders that explain them.
//!
//! Long periods show as parallel atoms whose constants share a divisor. Short ones defeat the
//! recovery of planes, and are found by moving a crossing along its axis.

use std::cmp::Reverse;

use rand::prelude::*;

use super::arena::units_between;
use super::atom::{Atom, Proving, padded};
use super::crossing::Crossing;
use super::lab::Lab;
use super::room::Room;
use crate::exact::Int;
use crate::exact::vector::{add_multiple, difference, dot, negated, sum};
use crate::geometry::polynomial::Point;
use crate::geometry::shape::Test;
use crate::watch::Watched;

/// The longest period that is found by trying each, and whose every remainder is then asked about.
const SHORT: i64 = 64;
/// Bits of coincidence among parallel atoms that are worth a test.
const STRIKING: f64 = 4.5;
/// How many of the latest parallel atoms are compared.
const RECALLED: usize = 16;

/// Failed searches and crowds of parallel atoms, which a short period would explain.
#[derive(Default)]
pub struct Setbacks {
    pub count: usize,
    examined: usize,
}

impl Setbacks {
    /// Whether they have grown enough since the last look for a period.
    pub fn are_due(&mut self) -> bool {
        let due = 2 * self.count > 3 * self.examined;
        if due {
            self.examined = self.count;
        }
        due
    }
}

/// Two points that a periodic boundary would keep apart, and the labels that they have.
struct Pair {
    ends: [(Point, bool); 2],
    /// Only the remainders known so far: other atoms may be repeats of this very boundary.
    room: Room,
}

impl Lab<'_> {
    /// Adopts remainders if the crossing repeats with a familiar period, or with any short one.
    pub fn find_short_period(&mut self, crossing: &Crossing, any: bool) -> Watched<bool> {
        if self.known.moduli.is_empty() && !any {
            return Ok(false);
        }
        let ends = [self.visit(&crossing.inside)?, self.visit(&crossing.outside)?];
        let (pair, across) = (self.pair(ends), difference(&crossing.inside, &crossing.outside));
        let mut periods: Vec<i64> =
            self.known.moduli.iter().filter_map(Int::to_i64).filter(|&period| period <= SHORT).collect();
        if any && self.is_busy(&pair, &across)? {
            periods.extend(2..=SHORT);
        }
        periods.sort_unstable();
        for period in periods {
            if self.try_cycle(&pair, period)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adopts remainders by a short period, if the pair repeats with it along its first axis.
    fn try_cycle(&mut self, pair: &Pair, period: i64) -> Watched<bool> {
        let across = difference(&pair.ends[0].0, &pair.ends[1].0);
        let Some(axis) = across.iter().position(|x| !x.is_zero()) else { return Ok(false) };
        let along = step(across.len(), &[(axis, period)]);
        if across[axis].abs() >= along[axis] || !self.repeats(pair, &along, 3)? {
            return Ok(false);
        }
        let Some(normal) = self.periodic_normal(pair, axis, period)? else { return Ok(false) };
        self.adopt_cycle(pair, axis, &normal, period)
    }

    /// Adopts remainders if this atom repeats: at the spacing of its parallels, or with a familiar period.
    pub fn find_long_period(&mut self, atom: usize) -> Watched<()> {
        let known = &*self.known;
        if !known.atoms[atom].is_linear(&known.lift) {
            return Ok(());
        }
        let normal = known.atoms[atom].halfspace.normal[..known.lift.dimension()].to_vec();
        let bounds: Vec<Int> = known.parallels(atom).map(|other| other.halfspace.bound.clone()).collect();
        let gaps: Vec<Int> =
            bounds.iter().map(|bound| (bound - &known.atoms[atom].halfspace.bound).abs()).collect();
        let periods: Vec<Int> = known.moduli.iter().cloned().chain(common_spacings(&gaps)).collect();
        let Some(ends) = (!periods.is_empty()).then(|| self.astride(atom)).flatten() else { return Ok(()) };
        let pair = self.pair(ends);
        for mut period in periods.iter().cloned() {
            if !self.repeats_across(&pair, &normal, &period)? {
                continue;
            }
            for prime in factors(&period) {
                while period.rem_euclid(&prime).is_zero()
                    && self.repeats_across(&pair, &normal, &period.div_euclid(&prime))?
                {
                    period = period.div_euclid(&prime);
                }
            }
            // With a short period, a plane may have missed a variable that only seemed not to matter.
            if let Some(short) = period.to_i64().filter(|&period| period <= SHORT)
                && self.try_cycle(&pair, short)?
            {
                break;
            }
            let mut edges: Vec<Int> =
                bounds.iter().rev().take(RECALLED).map(|bound| bound.rem_euclid(&period)).collect();
            if edges.iter().all(|edge| *edge == edges[0]) {
                edges.extend(self.other_edge(&pair, &normal, &period)?);
            }
            self.adopt_edges(&normal, &period, edges, &periods, &pair.ends[0].0);
            break;
        }
        Ok(())
    }

    /// Adopts the remainders at which the label changes, by the period and by those of `others` that divide it.
    fn adopt_edges(
        &mut self,
        normal: &[Int],
        period: &Int,
        mut edges: Vec<Int>,
        others: &[Int],
        origin: &[Int],
    ) {
        let mut normal: Vec<Int> = normal.iter().map(|c| c - c.div_round(period) * period).collect();
        // People write the first coefficient positive, and mostly with an edge at zero, which takes no atom.
        if normal.iter().find(|c| !c.is_zero()).is_some_and(Int::is_negative) {
            normal = negated(&normal);
            edges.iter_mut().for_each(|edge| *edge = (Int::ONE - &*edge).rem_euclid(period));
        }
        edges.sort();
        edges.dedup();
        // Many edges may be those of a divisor with exceptions, as in leap years: the formula can choose.
        let thin = edges.windows(2).any(|next| &next[1] - &next[0] == Int::ONE);
        let is_echoed = |part: &Int| edges.iter().any(|edge| edges.contains(&(edge + part)));
        let parts = factors(period).into_iter().map(|prime| period.div_exact(&prime));
        let echoed: Vec<Int> = parts.filter(|part| *part > Int::ONE && is_echoed(part)).collect();
        let divisors = others.iter().filter(|other| period.rem_euclid(other).is_zero()).chain(&echoed);
        let divisors: Vec<&Int> =
            divisors.filter(|&other| other != period && (thin || edges.len() > 4)).collect();
        edges.extend(divisors.first().map(|_| Int::ONE));
        for modulus in divisors.into_iter().chain([period]) {
            edges.iter().for_each(|edge| self.adopt_remainder(&normal, modulus, edge, origin));
        }
    }

    /// The remainder at which the label changes back, between the pair and its next repeat.
    fn other_edge(&mut self, pair: &Pair, normal: &[Int], period: &Int) -> Watched<Option<Int>> {
        let [(first, _), (second, label)] = &pair.ends;
        let level = dot(normal, second);
        let next = if level < dot(normal, first) { level + period } else { level - period };
        let Some(repeat) = self.at_level(&pair.room, &[], normal, &next, second)? else { return Ok(None) };
        if self.ask(&repeat)? != *label {
            return Ok(None);
        }
        let Crossing { inside, outside, .. } = self.bisect(&pair.room, first.clone(), repeat)?;
        Ok(Some(dot(normal, &inside).max(dot(normal, &outside)).rem_euclid(period)))
    }

    fn pair(&self, ends: [usize; 2]) -> Pair {
        let known = &*self.known;
        Pair {
            room: Room::around(known, ends[0], |atom| known.atoms[atom].modulus().is_some()),
            ends: ends.map(|end| (known.records[end].point.clone(), known.records[end].label)),
        }
    }

    /// The closest two records of different labels that this atom tells apart, and no remainder does.
    fn astride(&self, atom: usize) -> Option<[usize; 2]> {
        let (known, records) = (&*self.known, &self.known.records);
        let mut near: Vec<usize> = (0..records.len()).collect();
        near.sort_by_cached_key(|&index| {
            (known.atoms[atom].halfspace.level(&records[index].point) * Int::from(2) + Int::ONE).abs()
        });
        near.truncate(24);
        let fits = |&[a, b]: &[usize; 2]| {
            let differs = |other: usize| records[a].signs.get(other) != records[b].signs.get(other);
            let periodic = |&other: &usize| known.atoms[other].modulus().is_some();
            records[a].label
                && !records[b].label
                && differs(atom)
                && !(0..known.atoms.len()).filter(periodic).any(differs)
        };
        let pairs = near.iter().flat_map(|&a| near.iter().map(move |&b| [a, b])).filter(fits);
        pairs.min_by_key(|&[a, b]| units_between(&records[a].point, &records[b].point).to_bits())
    }

    /// Whether the label changes again within a few steps, on both sides of the pair.
    fn is_busy(&mut self, pair: &Pair, across: &[Int]) -> Watched<bool> {
        'side: for ((start, label), sign) in pair.ends.iter().zip([1, -1]) {
            for _ in 0..(3 + 2 * self.known.setbacks.count).min(SHORT as usize) {
                let mut point = start.clone();
                add_multiple(&mut point, &Int::from(sign * self.rng.random_range(1..SHORT)), across);
                if pair.room.contains(self.known, &point) && self.ask(&point)? != *label {
                    continue 'side;
                }
            }
            return Ok(false);
        }
        Ok(true)
    }

    /// Whether the pair keeps its labels under `count` multiples of the step, all one way or all the other.
    fn repeats(&mut self, pair: &Pair, step: &[Int], count: usize) -> Watched<bool> {
        'way: for way in [1, -1] {
            for times in [1, 2, 7, 3].into_iter().take(count) {
                let mut moved = pair.ends.clone();
                moved.iter_mut().for_each(|(point, _)| add_multiple(point, &Int::from(way * times), step));
                if !moved.iter().all(|(point, _)| pair.room.contains(self.known, point)) {
                    continue 'way;
                }
                for (point, label) in moved {
                    if self.ask(&point)? != label {
                        continue 'way;
                    }
                }
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn repeats_across(&mut self, pair: &Pair, normal: &[Int], period: &Int) -> Watched<bool> {
        let [(first, _), (second, _)] = &pair.ends;
        let level = dot(normal, first);
        if (&level - dot(normal, second)).abs() >= *period {
            return Ok(false);
        }
        for level in [&level + period, &level - period] {
            if let Some(point) = self.at_level(&pair.room, &[], normal, &level, first)? {
                return self.repeats(pair, &difference(&point, first), 3);
            }
        }
        Ok(false)
    }

    /// The form, with a one for this axis, whose remainder decides the pair's labels.
    fn periodic_normal(&mut self, pair: &Pair, axis: usize, period: i64) -> Watched<Option<Vec<i64>>> {
        let dimension = self.known.arena.dimension();
        let mut normal: Vec<i64> = (0..dimension).map(|other| i64::from(other == axis)).collect();
        for other in (0..dimension).filter(|&other| other != axis) {
            let width = self.known.arena.widths[other];
            let coefficients = (0..period).map(|rank| if rank % 2 == 1 { (rank + 1) / 2 } else { -rank / 2 });
            let mut found = None;
            for c in coefficients.take(if width < 16.0 { 3 } else { SHORT as usize }) {
                if self.repeats(
                    pair,
                    &step(dimension, &[(other, 1), (axis, -c)]),
                    if width < 16.0 { 1 } else { 3 },
                )? {
                    found = Some(c);
                    break;
                }
            }
            // Where another remainder holds the variable in place, or it is a flag, nothing can be told.
            let held = width < 16.0 || pair.room.bands.iter().any(|band| !band.normal[other].is_zero());
            let Some(c) = found.or(held.then_some(0)) else { return Ok(None) };
            normal[other] = c;
        }
        Ok(Some(normal))
    }

    /// Asks about a whole period along the axis, and adopts each remainder at which the label changes.
    fn adopt_cycle(&mut self, pair: &Pair, axis: usize, normal: &[i64], period: i64) -> Watched<bool> {
        let (origin, modulus) = (&pair.ends[0].0, Int::from(period));
        let exact = |normal: &[i64]| normal.iter().map(|&c| Int::from(c)).collect::<Vec<Int>>();
        let mut cycle: Vec<(i64, bool)> = Vec::new();
        for offset in 0..period {
            let at = |offset: i64| sum(origin, &step(origin.len(), &[(axis, offset)]));
            if let Some(point) = [offset, offset - period]
                .map(at)
                .into_iter()
                .find(|point| pair.room.contains(self.known, point))
            {
                let remainder = dot(&exact(normal), &point).rem_euclid(&modulus).to_i64().unwrap_or_default();
                cycle.push((remainder, self.ask(&point)?));
            }
        }
        let rare = 2 * cycle.iter().filter(|(_, label)| *label).count() <= cycle.len();
        // Any multiplier that is prime to the period gives the same classes, in another order.
        let edges = |factor: i64| {
            let mut order: Vec<(i64, bool)> =
                cycle.iter().map(|&(r, label)| (r * factor % period, label)).collect();
            order.sort_unstable();
            let changes = order.windows(2).filter(|next| next[0].1 != next[1].1);
            changes
                .map(|next| if next[0].1 == rare { next[0].0 + 1 } else { next[1].0 })
                .collect::<Vec<i64>>()
        };
        let scaled = |factor: i64| -> Vec<i64> {
            normal
                .iter()
                .map(|c| (c * factor + (period - 1) / 2).rem_euclid(period) - (period - 1) / 2)
                .collect()
        };
        let score = |&factor: &i64| {
            let normal = scaled(factor);
            let runs = edges(factor).len().div_ceil(2);
            (runs, normal.iter().map(|c| c.abs()).sum::<i64>(), normal.iter().find(|&&c| c != 0) < Some(&0))
        };
        let factors = (1..period).filter(|&factor| Int::from(factor).gcd(&modulus) == Int::ONE);
        let factor = factors.min_by_key(score).unwrap_or(1);
        let (edges, before) = (edges(factor), self.known.atoms.len());
        for edge in &edges {
            self.adopt_remainder(&exact(&scaled(factor)), &modulus, &Int::from(*edge), origin);
        }
        // Many edges, or edges among other remainders, may be a few of each divisor: the formula can choose.
        let mixed = edges.len() > 2 || !pair.room.bands.is_empty();
        for divisor in (2..period).filter(|divisor| mixed && period % divisor == 0) {
            for bound in 1..divisor {
                self.adopt_remainder(&exact(normal), &Int::from(divisor), &Int::from(bound), origin);
            }
        }
        Ok(self.known.atoms.len() > before)
    }

    fn adopt_remainder(&mut self, normal: &[Int], modulus: &Int, bound: &Int, origin: &[Int]) {
        if !self.known.moduli.contains(modulus) {
            self.known.moduli.push(modulus.clone());
        }
        let halfspace = padded(&self.known.lift, normal, bound.rem_euclid(modulus));
        if !halfspace.bound.is_zero() {
            self.known.adopt(Atom {
                halfspace,
                test: Test { modulus: Some(modulus.clone()), equation: false },
                proving: Proving::exact(origin),
            });
        }
    }
}

/// A vector with these entries, and zeros elsewhere.
fn step(dimension: usize, entries: &[(usize, i64)]) -> Vec<Int> {
    let mut step = vec![Int::ZERO; dimension];
    entries.iter().for_each(|&(axis, value)| step[axis] = Int::from(value));
    step
}

/// The small primes that divide a positive number, and then what is left of it.
fn factors(number: &Int) -> Vec<Int> {
    let (mut rest, mut factors) = (number.clone(), Vec::new());
    for divisor in (2..1000).map(Int::from) {
        factors.extend(rest.rem_euclid(&divisor).is_zero().then(|| divisor.clone()));
        while rest.rem_euclid(&divisor).is_zero() {
            rest = rest.div_exact(&divisor);
        }
    }
    factors.extend((rest > Int::ONE).then_some(rest));
    factors
}

/// A few numbers that divide strikingly many of the latest gaps, the most striking first.
fn common_spacings(gaps: &[Int]) -> Vec<Int> {
    let gaps: Vec<&Int> = gaps.iter().rev().filter(|gap| **gap > Int::ONE).take(RECALLED).collect();
    let mut divisors: Vec<Int> = (0..gaps.len())
        .flat_map(|i| (0..i).map(move |j| (i, j)))
        .map(|(i, j)| gaps[i].gcd(gaps[j]))
        .collect();
    let chances = (divisors.len() as f64).log2();
    let evidence = |divisor: &Int| {
        let multiples = gaps.iter().filter(|gap| gap.rem_euclid(divisor).is_zero()).count();
        (multiples - 1) as f64 * divisor.to_f64().log2() - chances
    };
    divisors.retain(|divisor| evidence(divisor) >= STRIKING);
    divisors.sort_by_cached_key(|divisor| (Reverse(evidence(divisor).to_bits()), divisor.clone()));
    divisors.dedup();
    divisors.truncate(1 + gaps.len() / 3);
    divisors
}
