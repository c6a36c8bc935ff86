//! Flags, categories and other variables with few values.
//!
//! One step along such an axis can end a facet or move it far. So a facet is recovered within one
//! slice of the space, and then looked for in the neighbouring slices.

use super::arena::{Axis, moved};
use super::atom::Atom;
use super::crossing::Crossing;
use super::facet::{Facet, Found};
use super::lab::Lab;
use super::room::Room;
use crate::exact::Int;
use crate::exact::vector::difference;
use crate::geometry::polynomial::{Halfspace, Point};
use crate::geometry::shape::Test;
use crate::watch::Watched;

/// A short axis gets this many thresholds before its crossings are taken for oblique ones.
const THRESHOLDS: usize = 2;

impl Lab<'_> {
    /// Adopts the atom behind a crossing in a record's cell; false if none is found, or it is not new.
    pub fn explain(&mut self, record: usize, room: &Room, crossing: Crossing) -> Watched<bool> {
        let (kinds, step) = (self.known.arena.kinds.clone(), difference(&crossing.inside, &crossing.outside));
        let crossed: Vec<usize> = (0..step.len()).filter(|&axis| !step[axis].is_zero()).collect();
        if let [axis] = crossed[..]
            && self.is_a_step(axis)
        {
            return Ok(self.adopt_step(&crossing, axis));
        }
        let wide = crossed.iter().any(|&axis| kinds[axis] == Axis::Wide);
        let kind = if wide { Axis::Wide } else { Axis::Short };
        let in_band =
            |axis: usize| room.bands.iter().any(|band| band.is_oblique() && !band.normal[axis].is_zero());
        let free: Vec<bool> = (0..step.len())
            .map(|axis| kinds[axis] == kind || crossed.contains(&axis) || (!wide && in_band(axis)))
            .collect();
        let Some(mut found) = Facet::recover(self, room, &crossing, &free, &[])? else { return Ok(false) };
        let frozen: Vec<usize> = (0..step.len())
            .filter(|&axis| !free[axis] && matches!(kinds[axis], Axis::Flag | Axis::Short))
            .collect();
        if wide && !frozen.is_empty() && found.0.normal[step.len()..].iter().all(Int::is_zero) {
            let known = &*self.known;
            let wall = |atom: usize| known.atoms[atom].axes(&known.lift).any(|axis| !frozen.contains(&axis));
            self.extend(&Room::around(known, record, wall), &crossing, &frozen, &mut found)?;
        }
        Ok(self.known.adopt(Atom::plane(&found.0, found.1)))
    }

    fn is_a_step(&self, axis: usize) -> bool {
        let alone = |atom: &&Atom| atom.axes(&self.known.lift).all(|other| other == axis);
        match self.known.arena.kinds[axis] {
            Axis::Wide => false,
            Axis::Short => self.known.atoms.iter().filter(alone).count() < THRESHOLDS,
            Axis::Flag | Axis::Category => true,
        }
    }

    /// Adopts the atom over this axis alone that tells the crossing's two points apart.
    fn adopt_step(&mut self, crossing: &Crossing, axis: usize) -> bool {
        let (inside, outside) = (&crossing.inside[axis], &crossing.outside[axis]);
        let (test, bounds) = match self.known.arena.kinds[axis] {
            Axis::Category => (Test::EQUAL, vec![inside, outside]),
            _ => (Test::AT_LEAST, vec![inside.max(outside)]),
        };
        let adopted = bounds.into_iter().map(|bound| {
            self.known.adopt(Atom::on_axis(&self.known.lift, axis, test.clone(), bound, &crossing.inside))
        });
        adopted.filter(|&new| new).count() > 0
    }

    /// Gives the facet a coefficient for each frozen axis along which it moves evenly.
    fn extend(
        &mut self,
        room: &Room,
        crossing: &Crossing,
        frozen: &[usize],
        found: &mut Found,
    ) -> Watched<()> {
        let (origin, slice) = (&crossing.inside, found.0.clone());
        let mut slopes: Vec<(usize, Int, Int)> = Vec::new();
        for &axis in frozen {
            let (Some(low), Some(high)) = self.known.arena.bounds.0[axis].clone() else { continue };
            let farthest =
                if &high - &origin[axis] > &origin[axis] - &low { high } else { low } - &origin[axis];
            let in_slice = |offset: &Int| {
                let mut anchor = origin.clone();
                anchor[axis] += offset.clone();
                anchor
            };
            let next = farthest.clone().clamp(-Int::ONE, Int::ONE);
            let Some(bound) = self.bound_near(room, &slice, &in_slice(&next), &slice.bound)? else {
                continue;
            };
            let mut slope = (&slice.bound - &bound, next.clone());
            let plane = Halfspace { bound, ..slice.clone() };
            if !slope.0.is_zero() && !self.is_parallel(room, crossing, &plane, &in_slice(&next))? {
                continue;
            }
            if farthest != next {
                let expected = &slice.bound - &slope.0 * farthest.abs();
                match self.bound_near(room, &slice, &in_slice(&farthest), &expected)? {
                    Some(bound) if (&bound - &expected).abs() > farthest.abs() => continue,
                    Some(bound) => slope = (&slice.bound - bound, farthest),
                    None => {}
                }
            }
            slopes.extend((!slope.0.is_zero()).then_some((axis, slope.0, slope.1)));
        }
        let scale = slopes.iter().fold(Int::ONE, |scale, (_, rise, run)| {
            let run = run.abs().div_euclid(&run.gcd(rise));
            &scale * run.div_euclid(&run.gcd(&scale))
        });
        let Halfspace { normal, bound } = &mut found.0;
        normal.iter_mut().for_each(|c| *c = &*c * &scale);
        *bound = &*bound * &scale - (&scale >> 1);
        for (axis, rise, run) in slopes {
            normal[axis] = (rise * &scale).div_euclid(&run);
            *bound += &normal[axis] * &origin[axis];
            // The slopes were rounded, and their errors add up.
            found.1.reach = found.1.reach.min(self.known.arena.widths[axis] / scale.to_f64()).max(1.0);
        }
        Ok(())
    }

    /// Whether the point of this level near the anchor is inside, if the room has one in its slice.
    fn side_at(&mut self, room: &Room, normal: &[Int], anchor: &[Int], level: &Int) -> Watched<Option<bool>> {
        let Some(point) = self.at_level(room, &[], &normal[..anchor.len()], level, anchor)? else {
            return Ok(None);
        };
        Ok(Some(Some(self.ask(&point)?) == room.inside_label(self.known, &point)))
    }

    /// The lowest level inside in the anchor's slice, searched outwards from `expected`.
    fn bound_near(
        &mut self,
        room: &Room,
        slice: &Halfspace,
        anchor: &[Int],
        expected: &Int,
    ) -> Watched<Option<Int>> {
        let Some(first) = self.side_at(room, &slice.normal, anchor, expected)? else { return Ok(None) };
        let level = |offset: &Int| if first { expected - offset } else { expected + offset };
        let (mut same, mut other, mut wall) = (Int::ZERO, None::<Int>, None::<Int>);
        let swing = self.known.arena.swing(&slice.normal);
        loop {
            let offset = match (&other, &wall) {
                (Some(other), _) => (other + &same) >> 1,
                (None, Some(wall)) if (wall - &same) << 3 > *wall => {
                    (wall + &same + wall).div_euclid(&Int::from(3))
                }
                (None, None) if same.to_f64() < swing => (&same << 6) + Int::ONE,
                _ => return Ok(None),
            };
            if offset == same {
                return Ok(other.map(|other| level(if first { &same } else { &other })));
            }
            match self.side_at(room, &slice.normal, anchor, &level(&offset))? {
                Some(side) if side == first => same = offset,
                Some(_) => other = Some(offset),
                None if other.is_some() => return Ok(None),
                None => wall = Some(offset),
            }
        }
    }

    /// Whether the boundary that was found at the anchor keeps to this plane some way off.
    fn is_parallel(
        &mut self,
        room: &Room,
        crossing: &Crossing,
        plane: &Halfspace,
        anchor: &[Int],
    ) -> Watched<bool> {
        let radii = self.known.arena.wide_radii(crossing.span / 8.0);
        // Real coefficients have no exact integer form in one slice, so a long normal may be slightly off.
        let slack = plane.normal.iter().map(Int::abs).max().unwrap_or_default() >> 16;
        for _ in 0..4 {
            let aside: Point = moved(anchor, self.noise(&radii));
            if let Some(inside) = self.side_at(room, &plane.normal, &aside, &(&plane.bound + &slack))? {
                let below = &plane.bound - &slack - Int::ONE;
                return Ok(inside && self.side_at(room, &plane.normal, &aside, &below)? != Some(true));
            }
        }
        Ok(true)
    }
}
