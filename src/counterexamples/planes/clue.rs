//! Why the teacher may have chosen an example, and what its habits seem to be.

use std::sync::Arc;

use super::Examples;
use super::linear::{extend_axes, normalise};
use crate::exact::Int;
use crate::geometry::polynomial::Halfspace;
use crate::numeric::dot;

/// An example this near an end of a variable's range was put there by it.
const FACE_SLACK: i64 = 8;
/// A unit vector this near the span of others is in it.
const DEPENDENT: f64 = 4e-4;
/// An example within this many bits of the last one is its neighbour.
const NEIGHBOUR_BITS: usize = 6;

/// What is known of why the teacher chose an example.
pub struct Clue {
    /// The canonical planes of the query that it refuted.
    pub asked: Arc<[Halfspace]>,
    /// The unit normals of those that it lies on, and of the faces of the space that it lies on.
    pub(super) touched: Vec<Vec<f64>>,
    faces: usize,
    /// The same for certain walls.
    pub(super) walls: Vec<Vec<f64>>,
    /// Whether it came among corners rather than among random points.
    pub cornered: bool,
}

/// The unit vector along an integer one of any size.
pub fn direction_of(vector: &[Int]) -> Vec<f64> {
    let top = vector.iter().map(Int::abs).max().unwrap_or(Int::ONE);
    let mut unit: Vec<f64> = vector.iter().map(|entry| entry.ratio(&top)).collect();
    normalise(&mut unit);
    unit
}

pub fn parallel(a: &[f64], b: &[f64]) -> bool {
    dot(a, b).abs() > 1.0 - 1e-7
}

impl Clue {
    /// The clue of an example with these features, in a space with these ends.
    pub fn new(features: &[Int], asked: Arc<[Halfspace]>, ends: &[(Option<Int>, Option<Int>)]) -> Self {
        let mut touched: Vec<Vec<f64>> = Vec::new();
        for (variable, (low, high)) in ends.iter().enumerate() {
            let slack = match (low, high) {
                (Some(low), Some(high)) => ((high - low) >> 8).min(Int::from(FACE_SLACK)),
                _ => Int::from(FACE_SLACK),
            };
            if low.iter().chain(high).any(|end| (end - &features[variable]).abs() <= slack) {
                touched.push((0..features.len()).map(|other| f64::from(other == variable)).collect());
            }
        }
        let faces = touched.len();
        for plane in asked.iter() {
            if plane.level(features).abs() <= plane.normal.iter().map(Int::abs).sum::<Int>() << 1 {
                let normal = direction_of(&plane.normal);
                if !touched.iter().any(|other| parallel(other, &normal)) {
                    touched.push(normal);
                }
            }
        }
        Self { asked, touched, faces, walls: Vec::new(), cornered: false }
    }

    /// Whether the example lies on any plane that we know of, as a random point would not.
    fn is_special(&self) -> bool {
        !self.touched.is_empty() || !self.walls.is_empty()
    }

    /// Whether the known planes through the example leave it room to move.
    pub(super) fn is_loose(&self, variables: usize) -> bool {
        self.touched.len() + self.walls.len() < variables
    }

    /// Whether lying on a plane with this unit normal says anything of that plane.
    pub(super) fn testifies(&self, normal: &[f64], variables: usize) -> bool {
        let others = self.walls.iter().filter(|wall| !parallel(wall, normal));
        let (mut axes, mut along) = (Vec::new(), vec![0.0; normal.len()]);
        for known in self.touched.iter().chain(others) {
            extend_axes(&mut axes, known, DEPENDENT, &mut along);
        }
        // A point where known planes meet is also on every plane through their intersection.
        axes.len() < variables * normal.len()
            && extend_axes(&mut axes, normal, DEPENDENT, &mut along) > DEPENDENT
    }
}

/// The shares of the latest examples that show a habit.
#[derive(Default)]
pub struct Habits {
    /// Lying on any known plane.
    cornering: f64,
    /// Lying on one plane of the query and nothing else, away from the last example.
    hugging: f64,
}

impl Examples {
    /// Notes the habits that the newest example shows.
    pub(super) fn note_habits(&mut self) {
        let newest = self.len() - 1;
        let (clue, row, last) =
            (&self.clues[newest], &self.rows[newest], &self.rows[newest.saturating_sub(1)]);
        let far = (0..self.variables).any(|k| (&row[k] - &last[k]).bits() > NEIGHBOUR_BITS);
        let hugs = far && clue.touched.len() == 1 && clue.faces == 0 && clue.walls.is_empty();
        self.habits.cornering += 0.3 * (f64::from(clue.is_special()) - self.habits.cornering);
        self.habits.hugging += 0.15 * (f64::from(hugs) - self.habits.hugging);
        self.clues[newest].cornered = self.meets_corners();
    }

    /// Whether the latest counterexamples were corners rather than random points.
    pub fn meets_corners(&self) -> bool {
        self.habits.cornering > 0.25
    }

    /// Whether the latest counterexamples barely refuted their queries, as an adversary's do.
    pub(super) fn is_hugged(&self) -> bool {
        self.habits.hugging > 0.6
    }
}
