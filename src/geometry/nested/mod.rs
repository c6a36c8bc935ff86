//! The space-bounded halfspace learner of Ben-David, Bshouty and Kushilevitz, on `{0..n}^d`.
//!
//! Its whole memory is a phase and `d(d + 1)` slots for examples. Phases 0 and 1 try the constants,
//! and each later one is a nested binary search under one guess of the corner. See docs/composition.md.

mod dyadic;
mod plain;
mod slice;

use crate::exact::Int;
use crate::exact::simplex::Inequality;
use crate::watch::{Watch, Watched};
use slice::Corner;

/// A point and its label.
pub type Example = (Vec<Int>, bool);

/// For each slot of the new memory, the slot that its example came from.
pub type Kept = Vec<Option<usize>>;

/// The phases that come before the first guess.
const CONSTANTS: usize = 2;

/// How a range is cut.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Midpoint {
    /// In the middle of what `P_i` and `N_i` allow, as in the paper.
    Plain,
    /// At the coarsest dyadic share that all stored examples allow.
    Dyadic,
}

/// ALG2, or ALG if it starts and ends with the same phase.
pub struct NestedSearch {
    /// `d`, at least 1.
    pub dimension: usize,
    /// `n`, at least 2.
    pub side: Int,
    /// How ranges are cut.
    pub midpoint: Midpoint,
    /// The phase whose failure is final, below `2^(d + 1) + 2`.
    pub last_phase: usize,
}

impl NestedSearch {
    /// The most examples that a memory holds.
    pub fn capacity(&self) -> usize {
        self.dimension * (self.dimension + 1)
    }

    fn corner(&self, phase: usize) -> Option<Corner<'_>> {
        Some(Corner { dimension: self.dimension, side: &self.side, guess: phase.checked_sub(CONSTANTS)? })
    }

    /// The true side that a memory proposes; `None` for a memory that contradicts itself.
    pub fn hypothesis(
        &self,
        phase: usize,
        mut slots: Vec<Option<Example>>,
        watch: &Watch,
    ) -> Watched<Option<Inequality>> {
        let Some(corner) = self.corner(phase) else {
            return Ok(Some(Inequality {
                normal: vec![Int::ZERO; self.dimension],
                bound: Int::from(i32::from(phase == 0)),
            }));
        };
        slots.resize(self.capacity(), None);
        let cuts: Option<Vec<_>> = match self.midpoint {
            Midpoint::Plain => plain::cuts(corner, &slots, watch)?
                .map(|levels| levels.into_iter().map(|(_, cut)| cut).collect()),
            Midpoint::Dyadic => dyadic::settle(corner, &slots, watch)?.map(|(cuts, _)| cuts),
        };
        Ok(cuts.map(|cuts| corner.halfspace(&cuts)))
    }

    /// The next phase and memory, given all the slots and then a counterexample.
    ///
    /// `None` means that the last phase has failed.
    pub fn update(
        &self,
        phase: usize,
        slots: &[Option<Example>],
        watch: &Watch,
    ) -> Watched<Option<(usize, Kept)>> {
        if self.midpoint == Midpoint::Plain {
            let kept =
                self.corner(phase).map(|corner| plain::update(corner, slots, watch)).transpose()?.flatten();
            return Ok(kept
                .map(|kept| (phase, kept))
                .or((phase < self.last_phase).then(|| (phase + 1, Vec::new()))));
        }
        // The stored examples go on to the next phase, and rule out most guesses without a query.
        for phase in phase..=self.last_phase {
            let kept = match self.corner(phase) {
                Some(corner) => dyadic::settle(corner, slots, watch)?.map(|(_, bases)| bases),
                None => slots
                    .iter()
                    .flatten()
                    .all(|(_, label)| *label == (phase == 1))
                    .then(|| vec![self.capacity()]),
            };
            if let Some(kept) = kept {
                return Ok(Some((phase, kept.into_iter().map(Some).collect())));
            }
        }
        Ok(None)
    }
}
