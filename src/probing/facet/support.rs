//! Finds the variables that a facet depends on, by sliding its crossing along the others.

use rand::prelude::*;

use crate::geometry::polynomial::Point;
use crate::probing::arena::moved;
use crate::probing::atom::Atom;
use crate::probing::crossing::Crossing;
use crate::probing::lab::Lab;
use crate::probing::room::Room;
use crate::watch::Watched;

/// A slide's length as a share of the crossing's span: long enough to show a slight slope.
const SLIDE: f64 = 1.0 / 96.0;
const SHORTEST_SLIDE: f64 = 64.0;

pub struct Support {
    /// The axes that the facet may depend on.
    pub axes: Vec<bool>,
    /// The shortest slide that the crossing survived, unless an axis was too cramped to say.
    pub reach: Option<f64>,
    /// The points at which slides failed, and their sides.
    pub hints: Vec<(Point, bool)>,
}

impl Support {
    pub fn untested(axes: &[bool]) -> Self {
        Self { axes: axes.to_vec(), reach: None, hints: Vec::new() }
    }
}

impl Lab<'_> {
    pub fn support(&mut self, room: &Room, crossing: &Crossing, free: &[bool]) -> Watched<Support> {
        if crossing.thin {
            return Ok(Support::untested(free));
        }
        let mut support = Support { reach: Some(f64::INFINITY), ..Support::untested(free) };
        let mut open: Vec<usize> = (0..free.len())
            .filter(|&axis| free[axis] && crossing.inside[axis] == crossing.outside[axis])
            .collect();
        // Each axis slides one way, as far as the room lets it.
        let slides: Vec<Option<f64>> = (0..support.axes.len())
            .map(|axis| open.contains(&axis).then(|| self.slide(room, crossing, axis))?)
            .collect();
        for axis in open.extract_if(.., |axis| slides[*axis].is_none()) {
            support.axes[axis] = room.slabs().any(|band| band.is_oblique() && !band.normal[axis].is_zero());
        }
        let (density, alone) = self.habits();
        if density > 0.85 {
            return Ok(support);
        }
        let mut groups: Vec<&[usize]> = open.chunks(((0.7 / density) as usize).max(1)).collect();
        let whole_first = alone >= 0.4 && groups.len() > 1;
        let mut later = if whole_first { std::mem::replace(&mut groups, vec![&open]) } else { Vec::new() };
        while !groups.is_empty() {
            let pair = |group: &&[usize]| {
                let step = |axis: usize| slides[axis].filter(|_| group.contains(&axis)).unwrap_or(0.0);
                [&crossing.inside, &crossing.outside].map(|point| moved(point, (0..slides.len()).map(step)))
            };
            let pairs: Vec<[Point; 2]> = groups.iter().map(pair).collect();
            let usable = pairs.iter().flatten().filter(|point| room.contains(self.known, point));
            self.speculate(usable.map(|point| &point[..]).collect::<Vec<_>>())?;
            for (group, pair) in std::mem::take(&mut groups).into_iter().zip(pairs) {
                if self.survives(room, pair, &mut support.hints)? {
                    group.iter().for_each(|&axis| support.axes[axis] = false);
                    let lengths = group.iter().filter_map(|&axis| slides[axis]).map(f64::abs);
                    support.reach = support.reach.map(|reach| lengths.fold(reach, f64::min));
                } else if !later.is_empty() {
                    groups.append(&mut later);
                } else if group.len() > 1 {
                    groups.extend(group.chunks(group.len().div_ceil(2)));
                }
            }
        }
        Ok(support)
    }

    /// Among the atoms so far, the share of further variables that they use, and the share with just one.
    pub fn habits(&self) -> (f64, f64) {
        let (dimension, lift) = (self.known.arena.dimension(), &self.known.lift);
        let variables = |atom: &Atom| {
            (0..dimension).filter(|&axis| atom.axes(lift).any(|used| used == axis)).count() as f64
        };
        let counts: Vec<f64> = self.known.atoms.iter().map(variables).collect();
        let (others, total) = ((dimension as f64 - 1.0).max(1.0), counts.len() as f64 + 0.5);
        let further =
            counts.iter().map(|count| (count - 1.0) / others).sum::<f64>() + 0.5 * (3.0 / others).min(0.6);
        let single = counts.iter().filter(|&&count| count == 1.0).count() as f64 + 0.25;
        (further / total, single / total)
    }

    fn slide(&mut self, room: &Room, crossing: &Crossing, axis: usize) -> Option<f64> {
        let (width, stride) = (self.known.arena.widths[axis], room.stride(axis).to_f64());
        // A step across a narrow axis may be worth a long way along this one.
        let crossed =
            (0..crossing.inside.len()).filter(|&other| crossing.inside[other] != crossing.outside[other]);
        let narrowest = crossed.map(|other| self.known.arena.widths[other]).fold(width, f64::min);
        let full =
            width * (crossing.span * SLIDE).max((SHORTEST_SLIDE / narrowest).min(crossing.span.min(0.25)));
        let mut length = full * self.rng.random_range(0.7..1.4) * if self.rng.random() { 1.0 } else { -1.0 };
        loop {
            let fits = |&length: &f64| {
                let step = |point: &Point| {
                    moved(point, (0..point.len()).map(|i| if i == axis { length } else { 0.0 }))
                };
                room.contains(self.known, &step(&crossing.inside))
                    && room.contains(self.known, &step(&crossing.outside))
            };
            let whole = ((length.abs() / stride).ceil() * stride).copysign(length);
            if let Some(length) = [whole, -whole].into_iter().find(fits) {
                return Some(length);
            }
            if whole.abs() <= stride {
                return None;
            }
            length /= 8.0;
        }
    }

    /// Whether the moved pair still straddles the facet. The first point that does not is a hint.
    fn survives(&mut self, room: &Room, pair: [Point; 2], hints: &mut Vec<(Point, bool)>) -> Watched<bool> {
        for (point, expected) in pair.into_iter().zip([true, false]) {
            let Some(inside_label) = room.inside_label(self.known, &point) else { return Ok(false) };
            if (self.ask(&point)? == inside_label) != expected {
                hints.push((point, !expected));
                return Ok(false);
            }
        }
        Ok(true)
    }
}
