//! The paper's ALG: cut `i` is the midpoint between what `P_i` and `N_i` allow.
//!
//! The slots hold `P_1`, `N_1`, `P_2`, ... in turn, with room for `d - i + 1` examples in each.

use std::ops::Range;

use super::slice::{Corner, Share, Side, Slice};
use super::{Example, Kept};
use crate::exact::Int;
use crate::watch::{Watch, Watched};

/// The slots of `P_i`, which bounds the cut on the corner's side, or of `N_i`. Levels count from 0.
fn room(dimension: usize, level: usize, side: Side) -> Range<usize> {
    let size = dimension - level;
    let start = dimension * (dimension + 1) - size * (size + 1) + size * side as usize;
    start..start + size
}

fn occupied(slots: &[Option<Example>], room: Range<usize>) -> Vec<usize> {
    room.filter(|&slot| slots[slot].is_some()).collect()
}

fn midpoint(a: &Share, b: &Share) -> Share {
    let numerator = &a.numerator * &b.denominator + &b.numerator * &a.denominator;
    let denominator: Int = (&a.denominator * &b.denominator) << 1;
    let divisor = numerator.gcd(&denominator);
    Share { numerator: numerator.div_euclid(&divisor), denominator: denominator.div_euclid(&divisor) }
}

/// Each cut, with the slice in which it is the first free one.
pub fn cuts(
    corner: Corner,
    slots: &[Option<Example>],
    watch: &Watch,
) -> Watched<Option<Vec<(Slice, Share)>>> {
    let mut levels: Vec<(Slice, Share)> = Vec::new();
    for level in 0..corner.dimension {
        let slice = levels.last().map_or_else(|| Slice::new(corner, slots), |(slice, cut)| slice.fix(cut));
        let end = |side| slice.end(&occupied(slots, room(corner.dimension, level, side)), side, watch);
        let (Some(near), Some(far)) = (end(Side::Corner)?, end(Side::Anchor)?) else { return Ok(None) };
        levels.push((slice, midpoint(&near.share, &far.share)));
    }
    Ok(Some(levels))
}

/// The memory after the counterexample in the last slot; `None` is the paper's FAIL.
pub fn update(corner: Corner, slots: &[Option<Example>], watch: &Watch) -> Watched<Option<Kept>> {
    let Some(levels) = cuts(corner, slots, watch)? else { return Ok(None) };
    let (dimension, newest) = (corner.dimension, slots.len() - 1);
    let mut kept: Kept = (0..newest).map(|slot| slots[slot].as_ref().map(|_| slot)).collect();
    let mut evidence = vec![newest];
    for (level, (slice, cut)) in levels.iter().enumerate().rev() {
        if slice.admits(&evidence, watch)? {
            let end =
                |side| slice.end(&evidence, side, watch).map(|end| end.expect("the range is not empty"));
            let (side, basis) = match end(Side::Anchor)? {
                far if !cut.is_below(&far.share) => (Side::Anchor, far.basis),
                _ => match end(Side::Corner)? {
                    near if !near.share.is_below(cut) => (Side::Corner, near.basis),
                    _ => return Ok(Some(kept)),
                },
            };
            for (place, slot) in room(dimension, level, side).enumerate() {
                kept[slot] = basis.get(place).copied();
            }
            kept[room(dimension, level, Side::Anchor).end..].fill(None);
        }
        for side in [Side::Corner, Side::Anchor] {
            for slot in room(dimension, level, side).filter_map(|slot| kept[slot]) {
                if !evidence.contains(&slot) {
                    evidence.push(slot);
                }
            }
        }
    }
    Ok(levels[0].0.admits(&evidence, watch)?.then_some(kept))
}
