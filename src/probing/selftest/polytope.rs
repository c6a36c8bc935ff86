//! A convex region of the unit cube in floats, and its corners.

use rand::prelude::*;
use rand_distr::StandardNormal;

use crate::numeric::{add_scaled, distance, dot, norm, scale};
use crate::probing::Random;
use crate::probing::knowledge::{Knowledge, Record};

/// A position is just outside a wall within this share of the cube, or within a step of the grid.
const JUST: f64 = 1e-3;

pub struct Wall {
    /// The atom that it is, or `None` for a face of the cube.
    pub atom: Option<usize>,
    /// Of length one, and pointing inside.
    pub normal: Vec<f64>,
    offset: f64,
    /// How far outside is just outside.
    pub margin: f64,
}

impl Wall {
    /// How far inside a position is.
    pub fn depth(&self, position: &[f64]) -> f64 {
        dot(&self.normal, position) + self.offset
    }
}

pub struct Polytope {
    pub walls: Vec<Wall>,
    pub centre: Vec<f64>,
    pub size: f64,
}

impl Polytope {
    /// Where the linear ones among these atoms have the signs that they have at the record.
    pub fn around(
        known: &Knowledge,
        start: &Record,
        atoms: impl Iterator<Item = usize>,
        rng: &mut Random,
    ) -> Self {
        let wall = |atom: usize| {
            let halfspace = &known.atoms[atom].halfspace;
            let level = halfspace.level(&known.lift.apply(&start.point)).to_f64() + 0.5;
            let slopes = halfspace.normal.iter().zip(&known.arena.widths);
            let mut normal: Vec<f64> = slopes.map(|(c, width)| c.to_f64() * width).collect();
            let factor = norm(&normal).recip().copysign(level);
            scale(&mut normal, factor);
            let steps = normal.iter().zip(&known.arena.widths).map(|(slope, width)| slope.abs() / width);
            Wall {
                atom: Some(atom),
                margin: steps.fold(JUST, f64::max),
                offset: level * factor - dot(&normal, &start.position),
                normal,
            }
        };
        let axes = 0..known.arena.dimension();
        let face = |axis: usize, sign: f64| Wall {
            atom: None,
            margin: JUST,
            normal: axes.clone().map(|other| if other == axis { sign } else { 0.0 }).collect(),
            offset: f64::from(sign < 0.0),
        };
        let faces = axes.clone().flat_map(|axis| [face(axis, 1.0), face(axis, -1.0)]);
        let walls = atoms.filter(|&atom| known.atoms[atom].is_linear(&known.lift)).map(wall).chain(faces);
        let mut polytope = Self { walls: walls.collect(), centre: start.position.clone(), size: 0.0 };
        for count in 2..8 {
            // The record is often on a wall, which the centre must leave.
            let depth = |wall: &&Wall| wall.depth(&polytope.centre).max(0.0).to_bits();
            let nearest = polytope.walls.iter().min_by_key(depth).filter(|_| count % 2 == 1);
            let corner = polytope.corner(nearest.map(|wall| (wall, 2.0)), rng);
            polytope.size = polytope.size.max(2.0 * distance(&corner, &polytope.centre));
            polytope.centre = towards(&polytope.centre, &corner, 1.0 / f64::from(count));
        }
        polytope
    }

    /// Follows a random direction to a wall, then along that wall to the next, and so on to a corner.
    ///
    /// The direction may `lean` away from a wall by some multiple of its length, or towards it if that is negative.
    pub fn corner(&self, lean: Option<(&Wall, f64)>, rng: &mut Random) -> Vec<f64> {
        let mut position = self.centre.clone();
        let mut direction: Vec<f64> = position.iter().map(|_| rng.sample(StandardNormal)).collect();
        if let Some((wall, factor)) = lean {
            let length = norm(&direction);
            add_scaled(&mut direction, factor * length, &wall.normal);
        }
        let mut touched: Vec<Vec<f64>> = Vec::new();
        while touched.len() < position.len() {
            let ahead = self.walls.iter().filter_map(|wall| {
                let speed = -dot(&wall.normal, &direction);
                (speed > 1e-9).then(|| (wall.depth(&position).max(0.0) / speed, wall))
            });
            let Some((time, wall)) = ahead.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            add_scaled(&mut position, time, &direction);
            let mut normal = wall.normal.clone();
            for earlier in &touched {
                let along = dot(earlier, &normal);
                add_scaled(&mut normal, -along, earlier);
            }
            let length = norm(&normal);
            scale(&mut normal, length.recip());
            let along = dot(&normal, &direction);
            add_scaled(&mut direction, -along, &normal);
            touched.push(normal);
        }
        position
    }

    /// A random position on a wall, among a few of its corners.
    pub fn on_wall(&self, wall: &Wall, rng: &mut Random) -> Option<Vec<f64>> {
        let corners: Vec<Vec<f64>> = (0..3).map(|_| self.corner(Some((wall, -2.0)), rng)).collect();
        let touching = corners.into_iter().filter(|corner| wall.depth(corner) < 1e-9);
        touching.reduce(|mixed, corner| towards(&mixed, &corner, rng.random_range(0.2..0.6)))
    }
}

/// The position this share of the way to the goal.
pub fn towards(start: &[f64], goal: &[f64], share: f64) -> Vec<f64> {
    start.iter().zip(goal).map(|(x, goal)| x + share * (goal - x)).collect()
}
