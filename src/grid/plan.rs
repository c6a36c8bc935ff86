//! Which chains the structure test looks through. The choice never depends on the labels.

use rand::Rng;
use rand::seq::{SliceRandom, index};

use super::chain::Chain;

/// A family that would be larger is a random sample of this many chains.
const MOST_CHAINS: usize = 1200;
/// A family may visit this many points, or each row `VISITS_PER_ROW` times. Past that it leaves rows out.
const VISITS: usize = 2_000_000;
const VISITS_PER_ROW: usize = 40;

/// Chains that look for one kind of structure. Each family gets the same share of the evidence.
pub struct Family {
    pub chains: Vec<Chain>,
    /// The family uses only the first rows.
    pub rows: usize,
    /// Whether its grids also count together, as the leaves of one tree that differ in shape.
    pub pooled: bool,
}

/// The families for a table of the given size.
pub fn families(dimension: usize, rows: usize, rng: &mut impl Rng) -> Vec<Family> {
    let family = |chains: Vec<Chain>, pooled| {
        let affordable = VISITS.max(VISITS_PER_ROW * rows) / chains.len().max(1);
        Family { chains, rows: rows.min(affordable), pooled }
    };
    // A chain passes through the grids of two aspect ratios, so every other lead is enough.
    let leads: Vec<usize> = (3..2 * rows.ilog2() as usize - 2).step_by(2).collect();
    let single_axes = (0..dimension).map(|axis| Chain { axes: vec![axis], lead: 1 }).collect();
    let mut families = vec![Family { chains: single_axes, rows, pooled: false }];
    if dimension >= 2 {
        families.push(family(through_all_axes(dimension, &[1], rng), true));
        families.push(family(through_all_axes(dimension, &leads, rng), true));
    }
    for size in 2..dimension.min(4) {
        let chains = subsets(dimension, size, rng).into_iter().map(|axes| Chain { axes, lead: 1 });
        families.push(family(chains.collect(), false));
    }
    if dimension >= 3 {
        let pairs = subsets(dimension, 2, rng).into_iter().flat_map(|axes| [vec![axes[1], axes[0]], axes]);
        let stretched =
            pairs.flat_map(|axes| leads.iter().map(move |&lead| Chain { axes: axes.clone(), lead }));
        families.push(family(thinned(stretched.collect(), rng), false));
    }
    families.retain(|family| !family.chains.is_empty());
    families
}

/// For each axis and lead, a chain that goes on through the other axes in random order.
fn through_all_axes(dimension: usize, leads: &[usize], rng: &mut impl Rng) -> Vec<Chain> {
    let starts = (0..dimension).flat_map(|first| leads.iter().map(move |&lead| (first, lead)));
    let chains = thinned(starts.collect(), rng).into_iter().map(|(first, lead)| {
        let others = index::sample(rng, dimension - 1, (dimension - 1).min(64)).into_iter();
        let axes = [first].into_iter().chain(others.map(|other| (first + 1 + other) % dimension));
        Chain { axes: axes.collect(), lead }
    });
    chains.collect()
}

/// All sets of `size` axes, or a sample of them.
fn subsets(dimension: usize, size: usize, rng: &mut impl Rng) -> Vec<Vec<usize>> {
    let count =
        (0..size).fold(1, |count: usize, taken| count.saturating_mul(dimension - taken) / (taken + 1));
    if count > MOST_CHAINS {
        return (0..MOST_CHAINS).map(|_| index::sample(rng, dimension, size).into_vec()).collect();
    }
    (0..size).fold(vec![vec![]], |sets, _| {
        let extend = |set: Vec<usize>| {
            let first = set.last().map_or(0, |last| last + 1);
            (first..dimension).map(move |axis| [&set[..], &[axis]].concat())
        };
        sets.into_iter().flat_map(extend).collect()
    })
}

fn thinned<T>(mut items: Vec<T>, rng: &mut impl Rng) -> Vec<T> {
    items.shuffle(rng);
    items.truncate(MOST_CHAINS);
    items
}
