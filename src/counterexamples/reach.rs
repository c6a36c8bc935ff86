//! The part of the space that the examples have reached, which is all that planes are measured on.

use super::planes::Scale;
use crate::exact::Int;
use crate::geometry::polynomial::{Bounds, Lift};

/// Planes are first sought within this many bits of zero, and then in steps of `STEP` more.
pub const FIRST: usize = 8;
const STEP: usize = 4;

/// The bits from the space's point nearest to zero that take in this point.
pub fn to(point: &[Int], bounds: &Bounds) -> usize {
    let distances = point.iter().zip(&bounds.0).map(|(value, ends)| (value - anchor(ends)).bits());
    (distances.max().unwrap_or(0) + 1).next_multiple_of(STEP)
}

/// The scale of the part of the space within `2^reach` of its point nearest to zero.
pub fn scale(bounds: &Bounds, lift: &Lift, reach: usize) -> Scale {
    let radius = Int::ONE << reach;
    let near = |ends: &(Option<Int>, Option<Int>)| {
        let (low, high) = (anchor(ends) - &radius, anchor(ends) + &radius);
        (ends.0.iter().cloned().fold(low, Int::max), ends.1.iter().cloned().fold(high, Int::min))
    };
    let variables: Vec<(Int, Int)> = bounds.0.iter().map(near).collect();
    let range = |monomial: &Vec<usize>| {
        monomial.iter().map(|&variable| &variables[variable]).fold((Int::ONE, Int::ONE), |(a, b), (c, d)| {
            let mut corners = [&a * c, a * d, &b * c, b * d];
            corners.sort();
            let [least, _, _, greatest] = corners;
            (least, greatest)
        })
    };
    Scale::new(&lift.monomials().iter().map(range).collect::<Vec<_>>())
}

/// The value within these ends that is nearest to zero.
fn anchor((low, high): &(Option<Int>, Option<Int>)) -> Int {
    let raised = low.iter().cloned().fold(Int::ZERO, Int::max);
    high.iter().cloned().fold(raised, Int::min)
}
