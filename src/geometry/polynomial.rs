//! Polynomial inequalities, as halfspaces over the monomials of a point.

use std::borrow::Cow;
use std::fmt;

use crate::exact::Int;
use crate::exact::vector::{content, dot, negated};

/// The most variables that an engine takes.
pub const MAX_VARIABLES: usize = 64;
/// The most monomials that an engine takes: each step of a search is cubic in their number.
pub const MAX_MONOMIALS: usize = 300;

/// A point of the integer grid.
pub type Point = Vec<Int>;
/// Variable indices, rising, repeated for powers.
pub type Monomial = Vec<usize>;

/// A lift past the limits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TooWide {
    dimension: usize,
    degree: usize,
}

impl fmt::Display for TooWide {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { dimension, degree } = *self;
        if dimension > MAX_VARIABLES {
            write!(formatter, "{dimension} variables are more than the limit of {MAX_VARIABLES}")
        } else {
            write!(
                formatter,
                "degree {degree} in {dimension} variables is past the limit of {MAX_MONOMIALS} monomials"
            )
        }
    }
}

/// The map from a point to its monomials of degree one and up. The variables come first.
#[derive(Debug, Clone)]
pub struct Lift {
    dimension: usize,
    monomials: Vec<Monomial>,
    /// For each monomial past the variables, the index of the one without its last factor.
    parents: Vec<usize>,
}

impl Lift {
    /// All monomials up to `degree` in `dimension` variables.
    pub fn new(dimension: usize, degree: usize) -> Result<Self, TooWide> {
        let mut monomials: Vec<Monomial> = (0..dimension).map(|variable| vec![variable]).collect();
        let (mut parents, mut parent) = (Vec::new(), 0);
        while parent < monomials.len() && monomials[parent].len() < degree && monomials.len() <= MAX_MONOMIALS
        {
            for variable in monomials[parent][monomials[parent].len() - 1]..dimension {
                monomials.push([&monomials[parent][..], &[variable]].concat());
                parents.push(parent);
            }
            parent += 1;
        }
        if dimension > MAX_VARIABLES || monomials.len() > MAX_MONOMIALS {
            return Err(TooWide { dimension, degree });
        }
        Ok(Self { dimension, monomials, parents })
    }

    /// The number of variables.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The monomials, by rising degree.
    pub fn monomials(&self) -> &[Monomial] {
        &self.monomials
    }

    /// Whether the monomials are just the variables.
    pub fn is_linear(&self) -> bool {
        self.parents.is_empty()
    }

    /// The value of each monomial.
    #[inline]
    pub fn apply<'a>(&self, point: &'a [Int]) -> Cow<'a, [Int]> {
        if self.is_linear() {
            return Cow::Borrowed(point);
        }
        let mut values = Vec::with_capacity(self.monomials.len());
        values.extend_from_slice(point);
        for (monomial, &parent) in self.monomials[self.dimension..].iter().zip(&self.parents) {
            values.push(&values[parent] * &point[monomial[monomial.len() - 1]]);
        }
        Cow::Owned(values)
    }

    /// Rewrites a halfspace over `x - origin` as one over `x`.
    pub fn translate(&self, local: &Halfspace, origin: &[Int]) -> Halfspace {
        let mut moved =
            Halfspace { normal: vec![Int::ZERO; self.monomials.len()], bound: local.bound.clone() };
        for (coefficient, monomial) in local.normal.iter().zip(&self.monomials).filter(|(c, _)| !c.is_zero())
        {
            let mut terms = vec![(coefficient.clone(), Monomial::new())];
            for run in monomial.chunk_by(|a, b| a == b) {
                terms = terms.iter().flat_map(|term| expand_power(term, run, &origin[run[0]])).collect();
            }
            for (value, term) in terms {
                match self.monomials.iter().position(|other| *other == term) {
                    Some(index) => moved.normal[index] += value,
                    None => moved.bound -= value,
                }
            }
        }
        moved
    }
}

/// The terms of `term * (x - shift)^k`, where `run` holds the variable k times.
fn expand_power((value, term): &(Int, Monomial), run: &[usize], shift: &Int) -> Vec<(Int, Monomial)> {
    let mut value = value.clone();
    let next = |power: usize| {
        let product = (value.clone(), [term, &run[..power]].concat());
        value = (-&value * shift * Int::from(power as i64))
            .div_euclid(&Int::from((run.len() - power + 1) as i64));
        product
    };
    (0..=run.len()).rev().map(next).collect()
}

/// The points whose monomials satisfy `normal · monomials >= bound`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Halfspace {
    /// A coefficient for each monomial.
    pub normal: Vec<Int>,
    /// The least value inside.
    pub bound: Int,
}

impl Halfspace {
    /// How far inside a lifted point is: zero on the last level inside, and negative outside.
    #[inline]
    pub fn level(&self, lifted: &[Int]) -> Int {
        dot(&self.normal, lifted) - &self.bound
    }

    /// Whether a lifted point is inside.
    #[inline]
    pub fn holds(&self, lifted: &[Int]) -> bool {
        dot(&self.normal, lifted) >= self.bound
    }

    /// The integer points outside.
    pub fn complement(&self) -> Self {
        Self { normal: negated(&self.normal), bound: Int::ONE - &self.bound }
    }

    /// The one form of this halfspace and its complement, and whether that form has this one's sign.
    ///
    /// Its coefficients are coprime, and the first that is not zero is positive.
    pub fn canonical(&self) -> (Self, bool) {
        let divisor = content(&self.normal).max(Int::ONE);
        let normal: Vec<Int> = self.normal.iter().map(|c| c.div_euclid(&divisor)).collect();
        let flipped = normal.iter().find(|c| !c.is_zero()).is_some_and(Int::is_negative);
        let coprime = Self { normal, bound: -(-&self.bound).div_euclid(&divisor) };
        if flipped { (coprime.complement(), false) } else { (coprime, true) }
    }

    /// The bits that it takes to write this down.
    pub fn bits(&self) -> usize {
        self.normal.iter().chain([&self.bound]).filter(|c| !c.is_zero()).map(|c| c.bits() + 2).sum()
    }
}

/// The inclusive ends of each variable; `None` is unbounded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Bounds(pub Vec<(Option<Int>, Option<Int>)>);

impl Bounds {
    /// Whether the point has one value within range for each variable.
    #[inline]
    pub fn contains(&self, point: &[Int]) -> bool {
        let within = |((low, high), x): (&(Option<Int>, Option<Int>), &Int)| {
            low.as_ref().is_none_or(|low| low <= x) && high.as_ref().is_none_or(|high| x <= high)
        };
        point.len() == self.0.len() && self.0.iter().zip(point).all(within)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exact::vector::difference;

    fn ints(values: &[i64]) -> Vec<Int> {
        values.iter().map(|&value| Int::from(value)).collect()
    }

    #[test]
    fn a_translated_halfspace_has_the_same_levels() {
        let lift = Lift::new(2, 3).unwrap();
        let local = Halfspace { normal: ints(&[3, -1, 4, 1, -5, 9, 2, -6, 5]), bound: Int::from(7) };
        let origin = ints(&[11, -4]);
        let moved = lift.translate(&local, &origin);
        for point in [[0, 0], [5, 8], [-13, 2]].map(|point| ints(&point)) {
            assert_eq!(
                moved.level(&lift.apply(&point)),
                local.level(&lift.apply(&difference(&point, &origin)))
            );
        }
    }

    #[test]
    fn the_canonical_form_splits_the_grid_alike() {
        for (c, bound) in [-6, 4].into_iter().flat_map(|c| (-9..9).map(move |bound| (c, bound))) {
            let given = Halfspace { normal: ints(&[c]), bound: Int::from(bound) };
            let (form, same) = given.canonical();
            assert_eq!((&form, &form.normal), (&given.complement().canonical().0, &ints(&[1])));
            assert!((-5..5).all(|x| given.holds(&ints(&[x])) == (form.holds(&ints(&[x])) == same)));
        }
    }

    #[test]
    fn a_lift_past_the_limits_is_refused_at_once() {
        assert!(Lift::new(65, 1).is_err() && Lift::new(10, usize::MAX).is_err() && Lift::new(10, 3).is_ok());
    }
}
