//! Turns version spaces into the integer planes to ask about.
//!
//! Asking about a version space's centre earns about a bit whatever the answer. A teacher that answers
//! with corners allows more, since a corner that is not on our plane is on the target's. Each such guess
//! that fails is followed by one at the centre again.

mod band;
mod cone;

use super::planes::{Examples, Form, Normal, Sides};
use super::search::Model;
use crate::exact::Int;
use crate::geometry::polynomial::Halfspace;
use crate::logic::{Formula, Gate};

/// A plane for each atom of a model that keeps the atom's duties, checked exactly, unless doubles misled the search.
///
/// The planes move `lean` deviations towards making the formula true.
pub fn planes(model: &Model, examples: &Examples, lean: f64) -> Vec<Option<Halfspace>> {
    let polarities = polarities(&model.formula, model.atoms.len());
    let choose = |atom: usize| {
        let choice = Choice { examples, sides: &model.duties[atom], lean: lean * polarities[atom] };
        match &model.atoms[atom].fit.form {
            Form::Snapped(band) => choice.in_band(band),
            Form::Free(cone) => choice.in_cone(cone),
        }
    };
    (0..model.atoms.len()).map(choose).collect()
}

/// For each atom: 1 if making it true can only make the formula true, -1 if only false, else 0.
fn polarities(formula: &Formula, atoms: usize) -> Vec<f64> {
    fn visit(formula: &Formula, in_parity: bool, seen: &mut [[bool; 2]]) {
        match formula {
            Formula::Constant(_) => {}
            Formula::Literal(atom, _) if in_parity => seen[*atom] = [true; 2],
            Formula::Literal(atom, sign) => seen[*atom][usize::from(*sign)] = true,
            Formula::Node(gate, operands) => {
                operands.iter().for_each(|operand| visit(operand, in_parity || *gate == Gate::Xor, seen));
            }
        }
    }
    let mut seen = vec![[false; 2]; atoms];
    visit(formula, false, &mut seen);
    seen.iter().map(|&[negated, plain]| f64::from(plain) - f64::from(negated)).collect()
}

/// The choice of one plane for one atom.
struct Choice<'a> {
    examples: &'a Examples,
    /// The examples that the plane must keep false and true.
    sides: &'a Sides,
    /// How many deviations to move towards a larger true side.
    lean: f64,
}

/// The halfspace from the level `bound` up, or else its complement.
fn oriented(normal: &Normal, rising: bool, bound: Int) -> Halfspace {
    let upper = Halfspace { normal: normal.coefficients.clone(), bound };
    if rising { upper } else { upper.complement() }
}
