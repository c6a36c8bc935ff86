//! From a model in floats to a shape in integers, with round bounds.

use super::atom::{Atom, Test};
use super::model::Model;
use super::points::{Points, power_of_ten};
use super::sample::Sample;
use crate::exact::Int;
use crate::geometry::shape::{self, Comparison, Shape};
use crate::logic::{Bits, Formula, Gate};

/// The model as a shape over the variables' codes, and its value in every row of the table.
pub fn shape(model: &Model, sample: &Sample) -> (Shape, Bits) {
    let points = sample.points;
    let (mut model, mut atoms, mut images) = (model.clone(), Vec::new(), Vec::new());
    for index in 0..model.atoms.len() {
        let atom = model.atoms[index].clone();
        let form = linear_form(&atom, points);
        let mut literal = |exact: Comparison, sign| {
            atoms.push(exact);
            Formula::Literal(atoms.len() - 1, sign)
        };
        images.push(match &atom.test {
            Test::OneOf(values) => {
                let levels = sample.levels(&atom.normal);
                let rows = values.iter().filter_map(|value| levels.iter().position(|level| level == value));
                let equation = |row: usize| Comparison {
                    bound: form.value(points.row(sample.rows[row])),
                    ..form.clone()
                };
                Formula::join(Gate::Or, rows.map(|row| literal(equation(row), true)))
            }
            Test::AtLeast(_) => {
                let (exact, sign) =
                    threshold(form, &model.table.columns[index], &model.decided_by(index), sample);
                // The next atom's gap is among the rows that it decides once this one has moved.
                model.table.columns[index] =
                    sample.rows.iter().map(|&row| exact.holds(points.row(row)) == sign).collect();
                model.wrong = model.table.errors(&model.formula);
                literal(exact, sign)
            }
        });
    }
    let formula = model.formula.substitute(&|index| images[index].clone());
    let signs = |atom: &Comparison| (0..points.rows()).map(|row| atom.holds(points.row(row))).collect();
    let values = formula.evaluate(&atoms.iter().map(signs).collect::<Vec<Bits>>(), points.rows());
    (Shape { atoms, formula }, values)
}

/// The equation `normal · codes == 0`.
fn linear_form(atom: &Atom, points: &Points) -> Comparison {
    let places = |feature| points.places(feature).unwrap_or(0);
    let finest = atom.normal.iter().map(|&(feature, _)| places(feature)).max().unwrap_or(0);
    let term = |&(feature, c): &(usize, i64)| {
        (Int::from(c) * power_of_ten(finest - places(feature)), points.monomials()[feature].clone())
    };
    Comparison { terms: atom.normal.iter().map(term).collect(), test: shape::Test::EQUAL, bound: Int::ZERO }
}

/// An inequality and its sign that have these signs in the decided rows.
fn threshold(form: Comparison, signs: &Bits, decided: &Bits, sample: &Sample) -> (Comparison, bool) {
    let end = |inside: bool| {
        let side = signs.equal_to(inside);
        let rows = if side.count_shared(decided) > 0 { side & decided } else { side };
        let levels = rows.ones().map(|row| form.value(sample.points.row(sample.rows[row])));
        if inside { levels.min() } else { levels.max() }
    };
    let (below, above) = match (end(false), end(true)) {
        (Some(below), Some(above)) => (below.min(&above - Int::ONE), above),
        (Some(below), None) => (below.clone(), below + Int::ONE),
        (None, above) => above.map_or((-Int::ONE, Int::ZERO), |above| (&above - Int::ONE, above)),
    };
    let bound = round_between(&below, &above);
    if bound == below {
        let terms = form.terms.into_iter().map(|(coefficient, monomial)| (-coefficient, monomial)).collect();
        return (Comparison { terms, test: shape::Test::AT_LEAST, bound: -bound }, false);
    }
    (Comparison { test: shape::Test::AT_LEAST, bound, ..form }, true)
}

/// A number from `low` to `high` too round to be there by chance, or else the roundest near the middle.
fn round_between(low: &Int, high: &Int) -> Int {
    let (gap, ten) = (high - low, Int::from(10));
    let nearest = |unit: &Int| (low + high + unit).div_euclid(&(unit * Int::from(2))) * unit;
    let mut unit = Int::ONE;
    while unit < &gap * Int::from(4) {
        unit *= &ten;
    }
    if (low..=high).contains(&&nearest(&unit)) {
        return nearest(&unit);
    }
    let central = |value: &Int| (value * Int::from(2) - low - high).abs() * Int::from(2) <= gap;
    while unit > Int::ONE {
        if let Some(value) =
            [nearest(&unit), nearest(&unit.div_euclid(&Int::from(2)))].into_iter().find(central)
        {
            return value;
        }
        unit = unit.div_euclid(&ten);
    }
    nearest(&Int::ONE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_are_round_and_within_the_gap() {
        let between = |low: i64, high: i64| round_between(&low.into(), &high.into()).to_i64().unwrap();
        assert_eq!([between(49_990, 50_000), between(50_000, 50_012), between(19, 30)], [50_000, 50_000, 25]);
        for (low, gap) in (-120..120).flat_map(|low| (1..60).map(move |gap| (low, gap))) {
            assert!((low..=low + gap).contains(&between(low, low + gap)));
        }
    }
}
