//! Finds where the label changes between two points.

use super::arena::{Axis, moved, units_between};
use super::cloud::Cloud;
use super::lab::Lab;
use super::room::Room;
use crate::exact::Int;
use crate::exact::vector::difference;
use crate::geometry::polynomial::Point;
use crate::watch::Watched;

/// Two neighbours in a room, on either side of a facet.
#[derive(Clone)]
pub struct Crossing {
    pub inside: Point,
    pub outside: Point,
    /// How large the facet may be expected to be, as a share of the box.
    pub span: f64,
    /// Whether the inside is a slab, which a long step would leave on its far side.
    pub thin: bool,
    /// The points that the bisection left behind, and whether they are inside.
    pub trail: Vec<(Point, bool)>,
}

/// The grid point `part / parts` of the way. Remainders carry over, so single steps are shared out too.
pub fn between(from: &[Int], to: &[Int], part: usize, parts: usize) -> Point {
    let (part, parts, mut carry) = (Int::from(part as i64), Int::from(parts as i64), Int::ZERO);
    let coordinate = |(x, y): (&Int, &Int)| {
        let way = (y - x).abs() * &part + &carry;
        carry = way.rem_euclid(&parts);
        if x < y { x + way.div_euclid(&parts) } else { x - way.div_euclid(&parts) }
    };
    from.iter().zip(to).map(coordinate).collect()
}

fn steps_between(a: &[Int], b: &[Int]) -> Int {
    a.iter().zip(b).map(|(x, y)| (x - y).abs()).sum()
}

impl Lab<'_> {
    /// Narrows a pair in a room until no point of the room is found between them.
    pub fn bisect(&mut self, room: &Room, mut inside: Point, mut outside: Point) -> Watched<Crossing> {
        // One answer tells whether the label changes within a slice or between two.
        let kinds = self.known.arena.kinds.clone();
        let mixed = |wide: &Point, rest: &Point| -> Point {
            (0..kinds.len())
                .map(|axis| if kinds[axis] == Axis::Wide { &wide[axis] } else { &rest[axis] }.clone())
                .collect()
        };
        for point in [mixed(&inside, &outside), mixed(&outside, &inside)] {
            if let Some(inside_label) = room.inside_label(self.known, &point) {
                *(if self.ask(&point)? == inside_label { &mut inside } else { &mut outside }) = point.clone();
                break;
            }
        }
        let (apart, mut trail) = (self.known.arena.distance(&inside, &outside), Vec::new());
        let mut wrapped = false;
        loop {
            let mut stops = Vec::with_capacity(self.workers);
            for part in 1..=self.workers {
                stops.extend(self.stop_between(room, &inside, &outside, part)?);
            }
            if stops.is_empty()
                && !std::mem::replace(&mut wrapped, true)
                && let Some(point) = self.a_period_on(room, &inside, &outside)?
            {
                outside = point;
                continue;
            }
            if stops.is_empty() {
                return Ok(Crossing {
                    inside,
                    outside,
                    span: apart.max(self.known.feature_size()),
                    thin: false,
                    trail,
                });
            }
            self.speculate(stops.iter().map(|(point, _)| &point[..]))?;
            for (point, inside_label) in stops {
                if self.ask(&point)? != inside_label {
                    trail.push((std::mem::replace(&mut outside, point), false));
                    break;
                }
                trail.push((std::mem::replace(&mut inside, point), true));
            }
        }
    }

    /// Where a gap in a repeating room parts a pair, the outside point's like in the inside one's stretch.
    fn a_period_on(&mut self, room: &Room, inside: &[Int], outside: &[Int]) -> Watched<Option<Point>> {
        let gap = difference(inside, outside);
        let axis = (0..gap.len()).max_by_key(|&axis| gap[axis].abs()).unwrap_or(0);
        let (stride, mut point) = (room.stride(axis), outside.to_vec());
        if gap[axis].abs() <= Int::ONE || gap[axis].abs() >= stride {
            return Ok(None);
        }
        point[axis] += if gap[axis].is_negative() { -stride } else { stride };
        let Some(inside_label) = room.inside_label(self.known, &point) else { return Ok(None) };
        Ok((self.ask(&point)? != inside_label).then_some(point))
    }

    /// A point of the room that is nearer to both ends than they are to each other, and its inside label.
    fn stop_between(
        &mut self,
        room: &Room,
        a: &[Int],
        b: &[Int],
        part: usize,
    ) -> Watched<Option<(Point, bool)>> {
        let direct = between(a, b, part, self.workers + 1);
        if direct == a || direct == b {
            return Ok(None);
        }
        if let Some(label) = room.inside_label(self.known, &direct) {
            return Ok(Some((direct, label)));
        }
        // Rounding left a band or a wall, or the room is not convex. One detour a round keeps the order.
        if part != self.workers.div_ceil(2) {
            return Ok(None);
        }
        let (length, steps) = (units_between(a, b), steps_between(a, b));
        for share in [0.0, 0.1, 0.3] {
            let cloud = Cloud::within(&room.bands, &vec![0.5 + share * length; a.len()], self.watch)?;
            let centre = cloud.snap(direct.clone(), |_| 0.0);
            for draw in 0..8 {
                let point = if draw == 0 { centre.clone() } else { cloud.draw(&direct, 0.0, self.rng) };
                if steps_between(a, &point).max(steps_between(&point, b)) < steps
                    && let Some(label) = room.inside_label(self.known, &point)
                {
                    return Ok(Some((point, label)));
                }
            }
        }
        Ok(None)
    }

    /// A point of the record's cell and label that is clear of its corner, unless the set is thin.
    pub fn deepen(&mut self, record: usize) -> Watched<Option<usize>> {
        let room = Room::cell(self.known, record);
        let (start, label) = (self.known.records[record].point.clone(), self.known.records[record].label);
        let widths = self.known.arena.widths.clone();
        let pairs = 2 + start.len().min(8);
        let widest = widths.iter().copied().fold(1.0, f64::max);
        let least = (128.0 / widest).min(1.0 / 16.0);
        for pair in 0..pairs {
            // Most corners are wide, so the radius falls slowly at first.
            let share = 0.1 * (least / 0.1).powf((pair as f64 / (pairs - 1) as f64).powi(3));
            let radii = self.known.arena.wide_radii(share);
            let radii: Vec<f64> =
                radii.into_iter().map(|radius| if radius > 0.0 { radius.max(0.5) } else { 0.0 }).collect();
            let cloud = Cloud::within(&room.bands, &radii, self.watch)?;
            let mut tries = Vec::new();
            for _ in 0..24 {
                // Of two opposite points, one is on the right side of any single plane.
                let step = self.noise(&radii);
                let both = [1.0, -1.0].map(|sign| moved(&start, step.iter().map(|x| sign * x)));
                let placed = both.into_iter().map(|point| cloud.snap(point, |_| 0.0));
                tries.extend(placed.filter(|point| {
                    *point != start && room.contains(self.known, point) && !self.is_in_doubt(&room, point)
                }));
                if tries.len() >= self.workers.max(2) {
                    break;
                }
            }
            self.speculate(tries.iter().map(|point| &point[..]))?;
            for point in &tries {
                if self.ask(point)? == label {
                    return self.visit(point).map(Some);
                }
            }
        }
        Ok(None)
    }

    /// Whether the point is so near a wall of its room that a slight error there could explain its label.
    pub fn is_in_doubt(&self, room: &Room, point: &[Int]) -> bool {
        let known = &*self.known;
        (0..known.atoms.len()).any(|atom| known.in_doubt(atom, point) && !room.is_band_wall(known, atom))
    }

    /// Walks from a surprise towards the other label, until one cell or one atom holds the change.
    pub fn walk(&mut self, surprise: usize) -> Watched<()> {
        let records = &self.known.records;
        let (start, label) = (&records[surprise], records[surprise].label);
        let remoteness = |&index: &usize| {
            let apart = self.known.arena.distance(&records[index].point, &start.point);
            (records[index].signs.distance(&start.signs), apart.to_bits())
        };
        let others = (0..records.len()).filter(|&index| records[index].label != label);
        let Some(goal) = others.min_by_key(remoteness) else { return Ok(()) };
        let (mut near, mut far) = (surprise, goal);
        loop {
            let (from, to) = (&self.known.records[near], &self.known.records[far]);
            let crossed = from.signs.distance(&to.signs);
            if crossed == 0 {
                return Ok(());
            }
            let (before, after) = self.around_median_wall(from.point.clone(), to.point.clone(), crossed);
            let ends = (near, far);
            for point in [before, after] {
                let index = self.visit(&point)?;
                if self.known.records[index].label != label {
                    far = index;
                    break;
                }
                near = index;
            }
            if crossed == 1 || (near, far) == ends {
                return Ok(());
            }
        }
    }

    /// Points close to either side of the middle one of the `crossed` atoms between two points.
    fn around_median_wall(&self, mut before: Point, mut after: Point, crossed: usize) -> (Point, Point) {
        let signs = self.known.signs(&before);
        for _ in 0..8 {
            let middle = between(&before, &after, 1, 2);
            if middle == before {
                break;
            }
            let short = 2 * self.known.signs(&middle).distance(&signs) < crossed;
            *(if short { &mut before } else { &mut after }) = middle;
        }
        (before, after)
    }
}
