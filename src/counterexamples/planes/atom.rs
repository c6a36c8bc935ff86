//! An atom of a model: the planes that it could still be, and what they say of each example.

use std::sync::Arc;

use super::cone::Cone;
use super::frame::Frame;
use super::prior::{Normal, log2};
use super::{Examples, Sides};
use crate::exact::Int;
use crate::logic::Bits;

/// An example this many deviations from a free plane is surely on its side.
const SURE: f64 = 2.7;

/// The planes with one integer normal whose bound is above `low` and at most `high`.
#[derive(Clone)]
pub struct Band {
    pub normal: Arc<Normal>,
    /// Whether the true side is that of the higher levels.
    pub rising: bool,
    pub low: Int,
    pub high: Int,
    /// The part of the price that another atom with this normal need not pay.
    pub normal_bits: f64,
}

impl Band {
    /// The price of this bound as a log-uniform distance from a parallel one, which makes thin slabs cheap.
    pub fn bits_beside(&self, other: &Self) -> f64 {
        let distance = (&self.low + &self.high - &other.low - &other.high).abs() >> 1;
        let scales = log2(&(&self.normal.ceiling - &self.normal.floor));
        (log2(&(distance + Int::ONE)) - log2(&(&self.high - &self.low))).max(0.0) + scales.log2() + 1.0
    }
}

/// A version space.
#[derive(Clone)]
pub enum Form {
    /// Any plane in a cone.
    Free(Arc<Cone>),
    /// The normal is known, or at least likelier than all others together.
    Snapped(Band),
}

/// A version space, its price, and the examples that it was fitted to.
#[derive(Clone)]
pub struct Fit {
    pub form: Form,
    pub bits: f64,
    pub sides: Sides,
    /// For a snapped form, the cone that it beat.
    pub beaten: Option<Arc<Cone>>,
}

impl Fit {
    /// The features used.
    pub fn support(&self) -> &[usize] {
        match &self.form {
            Form::Free(cone) => cone.frame.support(),
            Form::Snapped(band) => &band.normal.support,
        }
    }

    /// The form, if it is snapped.
    pub fn band(&self) -> Option<&Band> {
        if let Form::Snapped(band) = &self.form { Some(band) } else { None }
    }

    /// All planes that fit, or did when the normal was last questioned.
    pub fn cone(&self) -> Option<&Arc<Cone>> {
        if let Form::Free(cone) = &self.form { Some(cone) } else { self.beaten.as_ref() }
    }

    /// A frame that suits these examples.
    pub fn frame(&self) -> Option<&Arc<Frame>> {
        self.cone().map(|cone| &cone.frame)
    }
}

/// A fit, seen from every example.
#[derive(Clone)]
pub struct Atom {
    pub fit: Fit,
    /// Where the central plane is true.
    pub holds: Bits,
    /// Where nearly all of the planes are false, and true.
    pub sure: Sides,
    /// The examples that shape the version space.
    pub pressing: Bits,
}

impl Atom {
    /// Evaluates a fit at every example.
    pub fn new(fit: Fit, examples: &Examples) -> Arc<Self> {
        let mut atom =
            Self { fit, holds: Bits::default(), sure: Sides::default(), pressing: Bits::default() };
        atom.catch_up(examples);
        if let Form::Free(cone) = &atom.fit.form {
            cone.pressing.iter().for_each(|&example| atom.pressing.set(example, true));
        }
        Arc::new(atom)
    }

    /// Evaluates the atom at the examples that it has not met.
    pub fn catch_up(&mut self, examples: &Examples) {
        let Self { fit: Fit { form, sides, .. }, holds, sure, pressing } = self;
        let first = holds.len();
        for side in sides.iter_mut() {
            (side.len()..examples.len()).for_each(|_| side.push(false));
        }
        let mut record = |value: bool, certain: bool, presses: bool| {
            holds.push(value);
            sure[0].push(certain && !value);
            sure[1].push(certain && value);
            pressing.push(presses);
        };
        match form {
            Form::Free(cone) => {
                let placed = cone.frame.placed(&examples.rows);
                cone.for_each_margin(&placed[first * cone.frame.size()..], |_, mean, variance| {
                    record(mean > 0.0, mean * mean > SURE * SURE * variance, false);
                });
            }
            Form::Snapped(Band { normal, rising, low, high, .. }) => {
                let middle = (&*low + &*high) >> 1;
                examples.with_levels(normal, |levels| {
                    for (example, level) in levels.iter().enumerate().skip(first) {
                        let above = *level > middle;
                        let certain = if above { level > high } else { level < low };
                        record(
                            above == *rising,
                            certain,
                            !certain && (sides[0].get(example) || sides[1].get(example)),
                        );
                    }
                });
            }
        }
    }

    /// Whether a fit to these sides would be much the same.
    pub fn serves(&self, sides: &Sides) -> bool {
        let known = |side: usize| {
            (&self.fit.sides[side] | &self.sure[side]).count_shared(&sides[side]) == sides[side].count()
        };
        known(0) && known(1) && self.pressing.count_shared(&(&sides[0] | &sides[1])) == self.pressing.count()
    }
}
