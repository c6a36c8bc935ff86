//! The subformulas of a formula, and the rows that each one decides.

use rand::prelude::*;

use super::{Bits, Formula, Gate, Table};
use crate::watch::{Watch, Watched};

/// A subformula where it stands.
pub struct Place<'a> {
    /// The subformula.
    pub formula: &'a Formula,
    /// Its value in every row.
    pub value: Bits,
    /// The rows in which the whole formula would change if this value did.
    pub decides: Bits,
    /// The gate that it is an operand of.
    pub under: Option<Gate>,
}

impl Formula {
    /// Every subformula, parents before their operands. [`Formula::replace`] numbers them alike.
    pub fn places(&self, columns: &[Bits], rows: usize) -> Vec<Place<'_>> {
        let (mut places, mut ends) = (Vec::new(), Vec::new());
        self.collect_values(columns, rows, None, &mut places, &mut ends);
        for parent in 0..places.len() {
            let Self::Node(gate, _) = places[parent].formula else { continue };
            let operands = || {
                std::iter::successors(Some(parent + 1), |&at| Some(ends[at]).filter(|&at| at < ends[parent]))
            };
            // An operand of `and` or `or` decides a row unless another one settles the gate there.
            let settles = |operand: usize| places[operand].value.equal_to(!gate.neutral());
            let [once, twice] = Bits::overlaps(rows, operands().filter(|_| *gate != Gate::Xor).map(settles));
            for operand in operands() {
                let by_another = places[operand].value.equal_to(gate.neutral()) & &once | &twice;
                places[operand].decides = !by_another & &places[parent].decides;
            }
        }
        places
    }

    fn collect_values<'a>(
        &'a self,
        columns: &[Bits],
        rows: usize,
        under: Option<Gate>,
        places: &mut Vec<Place<'a>>,
        ends: &mut Vec<usize>,
    ) {
        let at = places.len();
        places.push(Place {
            formula: self,
            value: Bits::default(),
            decides: Bits::filled(rows, true),
            under,
        });
        ends.push(0);
        places[at].value = match self {
            Self::Node(gate, operands) => {
                let mut total = Bits::filled(rows, gate.neutral());
                for operand in operands {
                    let next = places.len();
                    operand.collect_values(columns, rows, Some(*gate), places, ends);
                    gate.fold(&mut total, &places[next].value);
                }
                total
            }
            leaf => leaf.evaluate(columns, rows),
        };
        ends[at] = places.len();
    }

    fn place_count(&self) -> usize {
        match self {
            Self::Node(_, operands) => 1 + operands.iter().map(Self::place_count).sum::<usize>(),
            _ => 1,
        }
    }

    /// The formula with the subformula at one place changed.
    pub fn replace(&self, place: usize, change: impl FnOnce(Self) -> Self) -> Self {
        self.clone().into_replaced(place, change)
    }

    fn into_replaced(self, place: usize, change: impl FnOnce(Self) -> Self) -> Self {
        match self {
            Self::Node(gate, mut operands) if place > 0 => {
                let (mut index, mut place) = (0, place - 1);
                while let Some(later) = place.checked_sub(operands[index].place_count()) {
                    (index, place) = (index + 1, later);
                }
                let operand = std::mem::replace(&mut operands[index], Self::Constant(false));
                operands[index] = operand.into_replaced(place, change);
                Self::join(gate, operands)
            }
            whole => change(whole),
        }
    }

    /// The formula without the subformula at a random one of its `places`, and that subformula.
    pub fn cut_at_random(&self, places: &[Place], rng: &mut impl Rng) -> (Self, Self) {
        let index = rng.random_range(usize::from(places.len() > 1)..places.len());
        let filler = match places[index].under {
            Some(Gate::Xor) | None => rng.random(),
            Some(gate) => gate.neutral(),
        };
        (self.replace(index, |_| Self::Constant(filler)), places[index].formula.clone())
    }

    /// Cuts every subformula that no row needs.
    pub fn pruned(mut self, table: &Table, watch: &Watch) -> Watched<Self> {
        loop {
            watch.poll()?;
            let places = self.places(&table.columns, table.rows());
            let spare = places.iter().enumerate().find_map(|(index, place)| {
                let held = place.value.count_shared(&place.decides);
                let constant = held == 0 || held == place.decides.count();
                (constant && place.formula.leaves() > 0).then_some((index, held > 0))
            });
            drop(places);
            let Some((index, value)) = spare else { return Ok(self) };
            self = self.into_replaced(index, |_| Self::Constant(value));
        }
    }
}
