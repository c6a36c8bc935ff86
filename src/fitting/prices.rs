//! The code in which a rule and its errors are written. The search seeks the fewest bits in all.

use super::atom::{Atom, Test};
use super::sample::{Normal, Sample};
use crate::logic::{Formula, Gate};
use crate::numeric::log2_choose;

const LEAF: f64 = 2.0;
const NODE: f64 = 1.0;
const XOR_OPERAND: f64 = 2.5;
/// A new atom, beside what it says.
const ATOM: f64 = 2.5;
const OBLIQUE: f64 = 2.0;
/// Each term of a plane past the second.
const FURTHER_TERM: f64 = 1.5;
const EQUATION: f64 = 2.0;
/// Many tables are clean, so the first error costs more than the others.
const FIRST_ERROR: f64 = 3.0;
/// Below this many rows no rule would pay its full price.
const FEW_ROWS: f64 = 100.0;
/// Past this many errors, one more free number mends enough of them by chance to pay its price.
const MANY_ERRORS: f64 = 300.0;

/// The weight of a rule's bits beside those of its errors, when about so many of the rows will be wrong.
pub fn thrift(errors: usize, rows: usize) -> f64 {
    // Chance gains at a noisy boundary grow as the cube root of the rows there.
    (rows as f64 / FEW_ROWS).sqrt().min(1.0) * (errors as f64 / MANY_ERRORS).cbrt().max(1.0)
}

/// Saying which `errors` of the rows are wrong.
pub fn errors(errors: usize, rows: usize) -> f64 {
    // The true count falls again past half the rows, which would reward a rule for being wrong.
    let (fewer, beyond) = (errors.min(rows / 2), errors.saturating_sub(rows / 2));
    log2_choose(rows, fewer)
        + (1.0 + fewer as f64).log2()
        + beyond as f64
        + FIRST_ERROR * f64::from(errors > 0)
}

/// About what one more error adds.
pub fn error(errors: usize, rows: usize) -> f64 {
    ((rows - errors) as f64 / errors.max(1) as f64).log2().max(1.0)
}

/// The tree, without what its leaves stand for.
pub fn structure(formula: &Formula) -> f64 {
    match formula {
        Formula::Constant(_) => 0.0,
        Formula::Literal(..) => LEAF,
        Formula::Node(gate, operands) => {
            let odd = if *gate == Gate::Xor { XOR_OPERAND * (operands.len() - 1) as f64 } else { 0.0 };
            NODE + odd + operands.iter().map(structure).sum::<f64>()
        }
    }
}

/// Pointing to one of the `known` atoms, or to its normal.
pub fn repeat(known: usize) -> f64 {
    (1.0 + known as f64).log2()
}

/// The sign and digits of one coefficient. Zeros at its end are only counted.
pub fn coefficient(value: i64) -> f64 {
    let (mut digits, mut zeros) = (value.unsigned_abs(), 0.0f64);
    while digits > 0 && digits.is_multiple_of(10) {
        (digits, zeros) = (digits / 10, zeros + 1.0);
    }
    1.0 + 1.5 * (1.0 + zeros).log2() + 1.2 * (digits as f64).log2()
}

/// Choosing `terms` features.
pub fn support(terms: usize, sample: &Sample) -> f64 {
    match terms {
        1 => (sample.varying.len().max(1) as f64).log2(),
        _ => {
            OBLIQUE
                + FURTHER_TERM * (terms as f64 - 2.0)
                + log2_choose(sample.numeric.len().max(terms), terms)
        }
    }
}

/// A normal that no other atom has.
pub fn normal(normal: &Normal, sample: &Sample) -> f64 {
    let digits = normal.iter().map(|&(_, value)| coefficient(value)).sum::<f64>() - 1.0;
    support(normal.len(), sample) + digits
}

/// About how many levels a normal gives the rows.
fn levels(normal: &Normal, sample: &Sample) -> f64 {
    let steps =
        |&(at, value): &(usize, i64)| (sample.features[at].distinct.len() - 1) as f64 * value.abs() as f64;
    (1.0 + normal.iter().map(steps).sum::<f64>()).min(sample.len() as f64)
}

/// A threshold, to the precision that the rows can bear out.
pub fn threshold(normal: &Normal, sample: &Sample) -> f64 {
    (levels(normal, sample) - 1.0).max(1.0).log2().min(2.0 + 0.5 * (sample.len() as f64).log2())
}

/// One level named in full, so that an equation never pays by singling out a row.
pub fn level(normal: &Normal, sample: &Sample) -> f64 {
    levels(normal, sample).log2() + if sample.features[normal[0].0].categorical { 0.0 } else { EQUATION }
}

/// A test under a given normal.
pub fn test(test: &Test, normal: &Normal, sample: &Sample) -> f64 {
    match test {
        Test::AtLeast(_) => ATOM + threshold(normal, sample),
        Test::OneOf(values) => values.len() as f64 * (ATOM + level(normal, sample) + LEAF) - LEAF,
    }
}

/// An atom whose normal no other has.
pub fn atom(atom: &Atom, sample: &Sample) -> f64 {
    normal(&atom.normal, sample) + test(&atom.test, &atom.normal, sample)
}
