//! Nested search in which every range respects every stored example.
//!
//! Cut `i` is the coarsest dyadic share in its range. It therefore stays put until an example rules
//! it out, and then gets at least one binary digit longer, while the earlier cuts stay. So the search
//! is still a nested binary one, but an inner search need not start afresh when an outer cut moves.
//! `P_i` and `N_i` are the bases of the ends of range `i`; keeping only them changes no range.

use super::Example;
use super::slice::{Corner, Share, Side, Slice};
use crate::exact::Int;
use crate::watch::{Watch, Watched};

/// The share with the least power of two for a denominator, strictly between two others.
fn coarsest(near: &Share, far: &Share) -> Share {
    let digits = near.denominator.bits() + far.denominator.bits();
    let below = (&near.numerator << digits).div_euclid(&near.denominator);
    let last = ((&far.numerator << digits) - Int::ONE).div_euclid(&far.denominator);
    // Dropping `spare` digits of `last` still leaves it above `below`; dropping `excess` does not.
    let (mut spare, mut excess) = (0, digits);
    while spare + 1 < excess {
        let middle = spare.midpoint(excess);
        if &last >> middle == &below >> middle {
            excess = middle;
        } else {
            spare = middle;
        }
    }
    Share { numerator: last >> spare, denominator: Int::ONE << (digits - spare) }
}

/// The cuts, and the slots of all `P_i` and `N_i`; `None` if the examples rule out the corner.
pub fn settle(
    corner: Corner,
    slots: &[Option<Example>],
    watch: &Watch,
) -> Watched<Option<(Vec<Share>, Vec<usize>)>> {
    let all: Vec<usize> = (0..slots.len()).filter(|&slot| slots[slot].is_some()).collect();
    let mut slice = Slice::new(corner, slots);
    if !slice.admits(&all, watch)? {
        return Ok(None);
    }
    let (mut cuts, mut bases) = (Vec::new(), Vec::new());
    for _ in 0..corner.dimension {
        let end = |side| slice.end(&all, side, watch).map(|end| end.expect("the cuts so far are inside"));
        let (near, far) = (end(Side::Corner)?, end(Side::Anchor)?);
        let cut = coarsest(&near.share, &far.share);
        slice = slice.fix(&cut);
        cuts.push(cut);
        bases.extend(near.basis.into_iter().chain(far.basis));
    }
    bases.sort_by_key(|&slot| &slots[slot]);
    bases.dedup();
    Ok(Some((cuts, bases)))
}
