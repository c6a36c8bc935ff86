//! The statistic of the structure test: do points that share a cell share a label?

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::chain::Chain;
use super::labellings::Labellings;
use super::plan::families;
use super::scan::pair_sums;
use super::tally::Tally;
use crate::watch::{Watch, Watched};

/// Grids are repeated at shifts of a fifth. An odd fraction of the cube staggers cells of every size.
const SHIFTS: u64 = 5;
/// Shifts recover close pairs that a cell wall parts. A grid with more pairs than this can spare them.
const FEW_PAIRS: f64 = 1024.0;
/// In a family with more chains than this, the chains stand in for each other's shifts.
const FEW_CHAINS: usize = 64;

/// The evidence for structure in `labels`, then in each of `8 * width - 1` random permutations of them.
///
/// `columns` holds the coordinates in units of 2^-64. The rows must be in random order, and both labels
/// must occur.
pub fn structure_evidence(
    columns: &[&[u64]],
    labels: &[bool],
    width: usize,
    seed: u64,
    watch: &Watch,
) -> Watched<Vec<f64>> {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let labellings = Labellings::new(labels, width, &mut rng, watch)?;
    let mut evidence = vec![0.0; 8 * width];
    let mut pooled = vec![Tally::default(); 64];
    for family in families(columns.len(), labels.len(), &mut rng) {
        let shifts = if family.chains.len() <= FEW_CHAINS { SHIFTS } else { 1 };
        for chain in &family.chains {
            let tallies = tally_chain(chain, columns, family.rows, shifts, &labellings, watch)?;
            for (cuts, tally) in (chain.lead..).zip(&tallies) {
                tally.weigh(1.0 / family.chains.len() as f64, &mut evidence);
                if family.pooled {
                    // How likely `cuts` cuts along random axes are to leave a cell this long.
                    pooled[cuts].add(tally, (-(chain.lead.pow(2) as f64) / (2 * cuts) as f64).exp());
                }
            }
        }
    }
    pooled.iter().for_each(|tally| tally.weigh(1.0, &mut evidence));
    Ok(evidence)
}

/// A tally over the shifts for each grid from `chain.lead` on, until the cuts part no more pairs.
fn tally_chain(
    chain: &Chain,
    columns: &[&[u64]],
    rows: usize,
    shifts: u64,
    labellings: &Labellings,
    watch: &Watch,
) -> Watched<Vec<Tally>> {
    let sums = |shift: u64, skipped: usize| {
        let fifths = |position: usize| shift * (1 + position as u64 % (SHIFTS - 1)) % SHIFTS;
        let sorted = chain.sort(columns, rows, |position| u64::MAX / SHIFTS * fifths(position));
        watch.poll().map(|()| pair_sums(&sorted, labellings, chain.lead + skipped))
    };
    let unshifted = sums(0, 0)?;
    let never_parted = unshifted.last().map_or(0.0, |grid| grid.pairs);
    let useful = unshifted.iter().take_while(|grid| grid.pairs > never_parted).count() + 1;
    let mut tallies = vec![Tally::default(); useful.min(unshifted.len())];
    tallies.iter_mut().zip(&unshifted).for_each(|(tally, grid)| tally.add_grid(grid, labellings));
    if let Some(crowded) = unshifted[..tallies.len()].iter().position(|grid| grid.pairs <= FEW_PAIRS) {
        for shift in 1..shifts {
            let grids = tallies[crowded..].iter_mut().zip(sums(shift, crowded)?);
            grids.for_each(|(tally, grid)| tally.add_grid(&grid, labellings));
        }
    }
    Ok(tallies)
}
