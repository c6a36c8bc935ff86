//! What is asked about: the majority of some models, or the examples of one label alone.

use std::ops::Range;
use std::sync::Arc;

use super::planes::Examples;
use crate::exact::{Int, vector};
use crate::geometry::polynomial::{Halfspace, Lift};
use crate::geometry::shape::{Comparison, Shape, Test};
use crate::logic::{Bits, Formula, Gate};

/// A formula, and a plane for each of its atoms.
pub type Sketch = (Formula, Vec<Halfspace>);

/// A formula over canonical halfspaces, of which the last few stand for their boundaries.
pub struct Hypothesis {
    pub planes: Arc<[Halfspace]>,
    equations_from: usize,
    formula: Formula,
}

fn conjunction(atoms: Range<usize>) -> Formula {
    Formula::join(Gate::And, atoms.map(Formula::atom))
}

impl Hypothesis {
    /// Holds where the equations do, and the majority of three voices, or else the first.
    pub fn vote(voices: &[Sketch], equations: &[Halfspace]) -> Self {
        let mut planes: Vec<Halfspace> = Vec::new();
        let mut literal = |plane: &Halfspace| {
            let (plane, sign) = plane.canonical();
            let place = planes.iter().position(|known| *known == plane).unwrap_or(planes.len());
            planes.extend((place == planes.len()).then_some(plane));
            Formula::Literal(place, sign)
        };
        let renumber = |(formula, own): &Sketch| {
            let literals: Vec<Formula> = own.iter().map(&mut literal).collect();
            formula.substitute(&|atom| literals[atom].clone())
        };
        let voices: Vec<Formula> = voices.iter().map(renumber).collect();
        let majority = match &voices[..] {
            [first, second, third] => {
                let others = |gate| Formula::join(gate, [second.clone(), third.clone()]);
                let seconded = Formula::join(Gate::And, [first.clone(), others(Gate::Or)]);
                Formula::join(Gate::Or, [seconded, others(Gate::And)])
            }
            _ => voices[0].clone(),
        };
        let equations_from = planes.len();
        planes.extend_from_slice(equations);
        let formula = Formula::join(Gate::And, [conjunction(equations_from..planes.len()), majority]);
        Self { planes: planes.into(), equations_from, formula }
    }

    /// Gives `label` to the examples that have it and to no other point, so that any counterexample has it too.
    pub fn only(label: bool, examples: &Examples, variables: usize) -> Self {
        let (axes, chosen) = (vector::identity(examples.features()), examples.labels.equal_to(label));
        let coordinate =
            |(axis, value): (&Vec<Int>, &Int)| Halfspace { normal: axis.clone(), bound: value.clone() };
        let coordinates =
            |example: usize| axes.iter().zip(&examples.rows[example][..variables]).map(coordinate);
        let points = (0..chosen.count()).map(|point| conjunction(point * variables..(point + 1) * variables));
        let formula = Formula::join(Gate::Or, points).equal_to(label);
        Self { planes: chosen.ones().flat_map(coordinates).collect(), equations_from: 0, formula }
    }

    /// Its value at a point with these features.
    pub fn holds(&self, features: &[Int]) -> bool {
        let sign = |(index, plane): (usize, &Halfspace)| {
            if index < self.equations_from { plane.holds(features) } else { plane.level(features).is_zero() }
        };
        self.formula.holds(&self.planes.iter().enumerate().map(sign).collect::<Bits>())
    }

    /// Whether it gives this label to a set without volume, so that a counterexample with it is no surprise.
    pub fn withholds(&self, label: bool) -> bool {
        let has_volume = self.equations_from > 0 && self.equations_from == self.planes.len();
        !has_volume && self.formula.holds(&Bits::filled(self.planes.len(), false)) != label
    }

    pub fn shape(&self, lift: &Lift) -> Shape {
        let atom =
            |at: usize| Comparison::new(lift, &self.planes[at], Test::plain(at >= self.equations_from));
        Shape::new(&self.formula, atom)
    }
}
