//! The geometry of one atom: which planes fit some examples, and at what price in bits.

/// Evaluates `body` with `size` as a constant where it is small, so that loops over axes unroll.
macro_rules! unrolled {
    ($value:expr, |$size:ident| $body:expr) => {
        unrolled!($value, $size, $body, 3 4 5 6 7)
    };
    ($value:expr, $size:ident, $body:expr, $($small:literal)*) => {
        match $value {
            $($small => { let $size: usize = $small; $body })*
            $size => $body,
        }
    };
}

mod atlas;
mod atom;
mod attempt;
mod clue;
mod cone;
mod direction;
mod fitting;
mod frame;
mod linear;
mod prior;
mod slab;
mod sweep;
mod system;
mod walls;

use std::sync::Arc;

use atlas::Atlas;
pub use atom::{Atom, Band, Fit, Form};
pub use attempt::Attempt;
pub use clue::Clue;
use clue::Habits;
pub use cone::Cone;
use direction::Direction;
pub use fitting::SHARED_BITS;
use frame::Frame;
pub use prior::{Normal, Scale};
pub use system::{Phantom, System};

use crate::exact::{Int, vector};
use crate::logic::Bits;

/// How many normals are remembered after their atoms are gone.
const SPARE_NORMALS: usize = 8;

/// Two sets of examples: those on the false side, and those on the true side.
pub type Sides = [Bits; 2];

/// The labelled points, as planes see them.
pub struct Examples {
    /// Each example's features, and then 1.
    pub rows: Vec<Vec<Int>>,
    /// The same, rounded.
    rough: Vec<Vec<f64>>,
    pub labels: Bits,
    pub scale: Scale,
    pub clues: Vec<Clue>,
    /// How many of the features are plain variables. They come first.
    variables: usize,
    habits: Habits,
    /// The axes, and then recent normals, the latest last.
    directions: Vec<Direction>,
    atlas: Atlas,
}

impl Examples {
    /// No examples yet, to be measured on this scale.
    pub fn new(scale: Scale, variables: usize) -> Self {
        let axes = vector::identity(scale.widths.len());
        let normals = axes.iter().filter_map(|axis| Normal::along(axis, &scale));
        Self {
            directions: normals.map(|(normal, _)| Direction::new(Arc::new(normal), &[])).collect(),
            rows: Vec::new(),
            rough: Vec::new(),
            labels: Bits::default(),
            clues: Vec::new(),
            scale,
            variables,
            habits: Habits::default(),
            atlas: Atlas::default(),
        }
    }

    /// Measures planes on another scale from now on.
    pub fn rescale(&mut self, scale: Scale) {
        for direction in &mut self.directions {
            let (normal, _) =
                Normal::along(&direction.normal.coefficients, &scale).expect("a normal is not zero");
            direction.normal = Arc::new(normal);
        }
        (self.scale, self.atlas) = (scale, Atlas::default());
    }

    /// The number of examples.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.scale.widths.len()
    }

    /// Adds an example.
    pub fn push(&mut self, mut row: Vec<Int>, label: bool, clue: Clue) {
        row.push(Int::ONE);
        self.directions.iter_mut().for_each(|direction| direction.push(&row));
        self.rough.push(vector::floats(&row));
        self.rows.push(row);
        self.labels.push(label);
        self.clues.push(clue);
    }

    /// Makes a normal the latest known one, unless it is an axis, and returns its place among the directions.
    fn remember(&mut self, normal: &Arc<Normal>) -> usize {
        let direction = match self.direction(normal) {
            Some(axis) if axis < self.features() => return axis,
            Some(place) => self.directions.remove(place),
            None => Direction::new(normal.clone(), &self.rows),
        };
        self.directions.push(direction);
        self.directions.len() - 1
    }

    /// Keeps these normals, those of certain walls and a few of the latest others.
    pub fn keep_normals(&mut self, normals: &[Arc<Normal>]) {
        normals.iter().for_each(|normal| _ = self.remember(normal));
        let (axes, stale) =
            (self.features(), self.directions.len().saturating_sub(normals.len() + SPARE_NORMALS));
        let mut place = 0;
        self.directions.retain(|direction| {
            place += 1;
            place <= axes || place > stale || direction.walls.iter().any(walls::Wall::is_certain)
        });
    }

    fn direction(&self, normal: &Normal) -> Option<usize> {
        self.directions.iter().position(|direction| direction.normal.coefficients == normal.coefficients)
    }

    /// Shows `view` every example's level along a normal.
    fn with_levels<T>(&self, normal: &Normal, view: impl FnOnce(&[Int]) -> T) -> T {
        match self.direction(normal) {
            Some(place) => view(&self.directions[place].levels),
            None => view(&self.rows.iter().map(|row| normal.level(row)).collect::<Vec<_>>()),
        }
    }

    fn root_frame(&self, support: &[usize]) -> Arc<Frame> {
        self.atlas.get(None, support.to_vec(), || Frame::root(&self.scale, support))
    }

    /// The atom on one feature that is true at `inside` and false at all `outside`, which lie to one side of it.
    pub fn side_of_box(&self, feature: usize, rising: bool, inside: usize, outside: Bits) -> Arc<Atom> {
        let sides = [outside, (0..self.len()).map(|example| example == inside).collect()];
        let direction = &self.directions[feature];
        let (low, high) = direction.gap(&sides, rising).expect("the others lie to one side");
        let (normal, normal_bits) = (direction.normal.clone(), direction.normal.bits);
        let bits = normal_bits + normal.bound_bits(&low, &high);
        let form = Form::Snapped(Band { normal, rising, low, high, normal_bits });
        Atom::new(Fit { form, bits, sides, beaten: None }, self)
    }
}
