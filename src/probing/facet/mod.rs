//! Recovers one atom from a crossing.
//!
//! Well-chosen grid points fix a plane within a few units of the crossing, where corners rarely
//! interfere. Each answer halves the cone of planes, until its simplest plane passes a test far away.

mod cone;
mod confirm;
mod halve;
mod support;
mod surface;

use cone::Cone;
use support::Support;
use surface::Chart;

use super::atom::Proving;
use super::cloud::free_steps;
use super::crossing::Crossing;
use super::lab::Lab;
use super::room::Room;
use crate::exact::Int;
use crate::exact::vector::{difference, dot, negated, primitive};
use crate::geometry::polynomial::{Halfspace, Point};
use crate::watch::Watched;

/// Bits of evidence for a guess: a wrong one passes about once in two to this power.
const CONVINCED: f64 = 6.0;
/// The odds, in bits, at which a guess is first worth a far test.
const PROMISING: f64 = 1.0;
/// The radius that reaches a point's neighbours.
const NEIGHBOURS: f64 = 0.7;
/// Axes whose widths are within this factor count as alike.
const ALIKE: f64 = 2.0;
/// Coefficients are not expected to differ by more than this factor, however the widths do.
const LEAST_SHARE: f64 = 1e-14;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    /// The other side was seen just across, so this facet is the cause.
    Bracketed,
    /// Near enough to such a point for a corner to be unlikely.
    Near,
    /// From further away: it guides the search, but a plane need not fit it.
    Hint,
}

struct Example {
    point: Point,
    features: Vec<Int>,
    inside: bool,
    trust: Trust,
}

/// A normal over the chart's features, with a zero for the constant.
#[derive(Clone)]
struct Guess {
    normal: Vec<Int>,
    /// The highest value outside and the lowest value inside.
    gap: (Int, Int),
}

pub struct Facet<'a> {
    room: &'a Room,
    chart: Chart,
    /// A step that crosses the facet inwards.
    across: Vec<Int>,
    /// How far from the crossing the facet may be expected to last, in units of the widest axis.
    extent: f64,
    /// Each axis's width as a share of the widest; zero for those that the plane does not depend on.
    aspect: Vec<f64>,
    widest: f64,
    /// Whether the inside is a slab, whose other walls may be near.
    thin: bool,
    cone: Cone,
    examples: Vec<Example>,
    /// Points from elsewhere that the plane must fit too.
    witnesses: Vec<Example>,
    /// Where the facet was expected and not found.
    ends: Vec<Point>,
    radius: f64,
    /// The last cloud's steps and tolerance, from which the next one starts.
    steps: Vec<Vec<Int>>,
    tolerance: f64,
}

/// The halfspace that holds the inside, and where it was tested.
pub type Found = (Halfspace, Proving);

impl<'a> Facet<'a> {
    /// The atom over the `free` axes that is behind a crossing, if one is found.
    ///
    /// It also fits `witnesses`: points, and their sides.
    pub fn recover(
        lab: &mut Lab,
        room: &'a Room,
        crossing: &Crossing,
        free: &[bool],
        witnesses: &[(Point, bool)],
    ) -> Watched<Option<Found>> {
        let support =
            if witnesses.is_empty() { lab.support(room, crossing, free)? } else { Support::untested(free) };
        let mut facet = Self::new(lab, room, crossing, &support.axes);
        facet.witnesses =
            witnesses.iter().map(|(point, inside)| facet.example(point, *inside, Trust::Near)).collect();
        if let Some(reach) = support.reach.filter(|_| support.axes.iter().filter(|&&used| used).count() == 1)
        {
            let mut normal = [&[Int::ZERO], &facet.across[..]].concat();
            normal.resize(facet.examples[0].features.len(), Int::ZERO);
            return Ok(facet.guess(&normal).map(|guess| facet.found(&guess, reach, true)));
        }
        if facet.chart.lift.is_linear() {
            let in_support = |point: &Point| {
                (0..point.len()).all(|axis| free[axis] || point[axis] == crossing.inside[axis])
            };
            let trail = crossing.trail.iter().rev().take(5).filter(|(point, _)| in_support(point)).cloned();
            for (point, inside) in trail.chain(support.hints) {
                facet.examples.push(facet.example(&point, inside, Trust::Hint));
            }
        }
        facet.restart(lab)?;
        facet.search(lab)
    }

    fn new(lab: &Lab, room: &'a Room, crossing: &Crossing, axes: &[bool]) -> Self {
        let widths =
            lab.known.arena.widths.iter().zip(axes).map(|(width, &used)| if used { *width } else { 0.0 });
        let widest = widths.clone().fold(1.0, f64::max);
        let across = difference(&crossing.inside, &crossing.outside);
        let mut facet = Self {
            room,
            chart: Chart { lift: lab.known.lift.clone(), origin: crossing.inside.clone() },
            radius: across.iter().map(|x| x.to_f64().abs() * NEIGHBOURS).fold(0.0, f64::max),
            across,
            extent: (crossing.span * widest).max(8.0),
            aspect: widths.map(|width| width / widest).collect(),
            widest,
            thin: crossing.thin,
            cone: Cone::new(&[0], &[1.0]),
            examples: Vec::new(),
            witnesses: Vec::new(),
            ends: Vec::new(),
            steps: Vec::new(),
            tolerance: 1.0,
        };
        facet.steps = free_steps(&facet.aspect);
        let pair = [(&crossing.inside, true), (&crossing.outside, false)];
        facet.examples = pair.map(|(point, inside)| facet.example(point, inside, Trust::Bracketed)).into();
        facet
    }

    fn example(&self, point: &[Int], inside: bool, trust: Trust) -> Example {
        Example { point: point.to_vec(), features: self.chart.features(point), inside, trust }
    }

    /// Builds the cone anew from the examples, and forgets those that do not fit.
    fn restart(&mut self, lab: &Lab) -> Watched<()> {
        let monomials = self.chart.lift.monomials();
        // A curve is expected to bend over the facet's whole extent, not within a few units.
        // And each variable is expected to matter as much as another over its whole range.
        let share = |axis: usize| {
            if self.aspect[axis] > 0.0 { (ALIKE * self.aspect[axis]).clamp(LEAST_SHARE, 1.0) } else { 1.0 }
        };
        let weight = |monomial: &Vec<usize>| {
            (self.extent / 2.0).min(self.widest / 8.0).powi(monomial.len() as i32 - 1)
                * monomial.iter().map(|&axis| share(axis)).product::<f64>()
        };
        let crossed = (0..self.across.len()).filter(|&axis| !self.across[axis].is_zero());
        let weights: Vec<f64> = [crossed.map(share).fold(1.0, f64::min)]
            .into_iter()
            .chain(monomials.iter().map(weight))
            .collect();
        let used = |&column: &usize| {
            column == 0 || monomials[column - 1].iter().all(|&axis| self.aspect[axis] > 0.0)
        };
        self.cone = Cone::new(&(0..weights.len()).filter(used).collect::<Vec<_>>(), &weights);
        let mut examples = std::mem::take(&mut self.examples);
        if self.cone.cut(examples.iter().map(|example| (&example.features[..], example.inside)), lab.watch)? {
            self.examples = examples;
        } else {
            let later = examples.split_off(2);
            self.cone
                .cut(examples.iter().map(|example| (&example.features[..], example.inside)), lab.watch)?;
            self.examples = examples;
            for example in later {
                self.admit(vec![example], lab)?;
            }
        }
        self.tolerance = self.cone.forecast(&self.examples[0].features).deviation;
        Ok(())
    }

    /// Keeps the examples, unless no plane would fit.
    fn admit(&mut self, examples: Vec<Example>, lab: &Lab) -> Watched<bool> {
        let fits = self
            .cone
            .cut(examples.iter().map(|example| (&example.features[..], example.inside)), lab.watch)?;
        if fits {
            self.examples.extend(examples);
        }
        Ok(fits)
    }

    fn search(&mut self, lab: &mut Lab) -> Watched<Option<Found>> {
        let familiar = self.familiar_normals(lab);
        let (mut guess, mut due) = (None::<Guess>, PROMISING);
        let allowed_ends = if self.chart.lift.is_linear() { 4 } else { 12 };
        for step in 1..=self.cone.size() * (24 + 3 * self.radius_limit(lab).log2() as usize) {
            // Each halving that a familiar normal outlives doubles its odds.
            let outlived = self.examples.len() as f64 - 4.0 - (familiar.len() as f64).log2();
            let known =
                familiar.iter().filter(|_| outlived >= PROMISING).find_map(|normal| self.guess(normal));
            let is_known = known.is_some();
            let kept = guess.as_ref().and_then(|guess| self.guess(&guess.normal));
            if kept.is_none() {
                due = PROMISING;
            }
            let probable = |guess: &Guess| self.cone.surprise(&guess.normal) > -2.0;
            guess = known.or(kept.filter(probable)).or_else(|| self.simplest(4));
            if let Some(guess) = &guess {
                let odds = if is_known { outlived } else { self.cone.surprise(&guess.normal) }
                    - 2.0 * self.hints_against(guess) as f64;
                // A curve looks flat from near by.
                let early =
                    !self.chart.lift.is_linear() && self.chart.is_flat(&guess.normal) && self.radius < 16.0;
                if odds >= due && !early {
                    if let Some(reach) = self.confirm(lab, guess, odds)? {
                        return self.pinned(lab, &guess.normal, reach, true);
                    }
                    due = odds + 2.0;
                }
            }
            if self.ends.len() > allowed_ends {
                return Ok(None);
            }
            if !self.halve(lab, step)? {
                break;
            }
        }
        self.settle(lab)
    }

    /// The linear atoms' normals that cross here, pointing inside: rules often repeat a direction.
    fn familiar_normals(&self, lab: &Lab) -> Vec<Vec<Int>> {
        let mut normals = Vec::new();
        for atom in lab.known.atoms.iter().filter(|atom| atom.is_linear(&lab.known.lift) && atom.proving.sure)
        {
            let normal = &atom.halfspace.normal;
            let inward =
                if dot(normal, &self.across).is_negative() { negated(normal) } else { normal.clone() };
            let normal = [vec![Int::ZERO], inward].concat();
            let alike = self.aspect.iter().zip(&normal[1..]).all(|(share, c)| (*share > 0.0) != c.is_zero());
            if alike && !normals.contains(&normal) {
                normals.push(normal);
            }
        }
        normals
    }

    /// The plane's direction, if some constant makes it fit.
    fn guess(&self, plane: &[Int]) -> Option<Guess> {
        let (mut low, mut high) = (None::<Int>, None::<Int>);
        let binding = self.examples.iter().rev().filter(|example| example.trust != Trust::Hint);
        let normal = [vec![Int::ZERO], primitive(&plane[1..])].concat();
        for example in binding.chain(&self.witnesses) {
            let value = dot(&normal, &example.features);
            if example.inside {
                high = Some(high.map_or(value.clone(), |high| high.min(value)));
            } else {
                low = low.max(Some(value));
            }
            if high.is_some() && low >= high {
                return None;
            }
        }
        Some(Guess { normal, gap: (low?, high?) })
    }

    fn hints_against(&self, guess: &Guess) -> usize {
        let against = |example: &&Example| {
            let value = dot(&guess.normal, &example.features);
            if example.inside { value <= guess.gap.0 } else { value >= guess.gap.1 }
        };
        self.examples.iter().filter(|example| example.trust == Trust::Hint).filter(against).count()
    }

    fn simplest(&self, scales: usize) -> Option<Guess> {
        let planes = self.cone.simple_planes(scales);
        let mut order: Vec<(f64, &Vec<Int>)> =
            planes.iter().map(|plane| (self.cone.length(plane), plane)).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        order.into_iter().find_map(|(_, plane)| self.guess(plane))
    }

    fn found(&self, guess: &Guess, reach: f64, sure: bool) -> Found {
        let (low, high) = &guess.gap;
        let local = Halfspace { normal: guess.normal[1..].to_vec(), bound: high.clone() };
        let mut halfspace = self.chart.lift.translate(&local, &self.chart.origin);
        halfspace.bound = roundest(&(&halfspace.bound - (high - low)), &halfspace.bound);
        (halfspace, Proving { origin: self.chart.origin.clone(), reach, sure })
    }

    /// The radius on each axis: in proportion to its width, but always enough to move.
    fn radii(&self, radius: f64) -> Vec<f64> {
        self.aspect
            .iter()
            .map(|&share| if share > 0.0 { (radius * share).max(NEIGHBOURS) } else { 0.0 })
            .collect()
    }

    fn radius_limit(&self, lab: &Lab) -> f64 {
        let open =
            (0..self.aspect.len()).any(|axis| self.aspect[axis] > 0.0 && lab.known.arena.is_open(axis));
        self.widest * if open && self.chart.lift.is_linear() { 2f64.powi(64) } else { 0.5 }
    }

    /// The distance in units of the widest axis, with each axis stretched to that width.
    fn apart(&self, a: &[Int], b: &[Int]) -> f64 {
        let parts = a.iter().zip(b).zip(&self.aspect).filter(|(_, share)| **share > 0.0);
        let stretched =
            |((x, y), share): ((&Int, &Int), &f64)| ((x - y).to_f64().abs() - 2.0).max(0.0) / share;
        parts.map(|part| stretched(part).powi(2)).sum::<f64>().sqrt()
    }

    fn bracketed(&self) -> impl Iterator<Item = &Example> {
        self.examples.iter().filter(|example| example.trust == Trust::Bracketed)
    }

    fn distance_to_bracketed(&self, point: &[Int]) -> f64 {
        self.bracketed().map(|example| self.apart(point, &example.point)).fold(f64::INFINITY, f64::min)
    }

    /// Whether the point is in the room, and nearer to the facet than to its known ends.
    fn allows(&self, lab: &Lab, point: &[Int]) -> bool {
        let to_end = self.ends.iter().map(|end| self.apart(point, end)).reduce(f64::min);
        self.room.contains(lab.known, point)
            && to_end.is_none_or(|to_end| self.distance_to_bracketed(point) <= to_end)
            && self.ends.iter().all(|end| end != point)
    }

    /// Whether a point of the room is inside.
    fn side(&self, lab: &mut Lab, point: &[Int]) -> Watched<bool> {
        Ok(Some(lab.ask(point)?) == self.room.inside_label(lab.known, point))
    }
}

/// A number above `low` and at most `high` that is near the middle and ends in many zeros, or one more.
///
/// People write `>= 1000` and `> 1000` alike.
pub fn roundest(low: &Int, high: &Int) -> Int {
    let (mut best, mut unit) = ((low + high + Int::ONE) >> 1, Int::from(10));
    let middle = best.clone();
    while unit.bits() <= middle.bits() + 4 {
        let round = middle.div_round(&unit) * &unit;
        match [round.clone(), round + Int::ONE].into_iter().find(|bound| low < bound && bound <= high) {
            Some(bound) => best = bound,
            None => break,
        }
        unit *= Int::from(10);
    }
    best
}
