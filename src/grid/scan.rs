//! Sums over the pairs that share a cell, for all grids of a chain in one pass.
//!
//! The cells of a chain form a binary tree with fewer forks than points. The pairs that part at a fork
//! add up to the product of its two sides' label sums, so no pair is ever listed.

use super::chain::Sorted;
use super::labellings::{Labellings, Lanes};

/// What the cells of one grid hold.
#[derive(Clone)]
pub struct PairSums {
    /// For each labelling, the sum over same-cell pairs of the product of their standardised labels.
    pub products: Vec<Lanes>,
    pub pairs: f64,
    pub triples: f64,
}

/// A finished cell that waits for its sibling, which it meets in grid `fork`.
struct Waiting {
    points: f64,
    fork: usize,
}

/// The sums of grids `coarsest..=sorted.cuts`.
pub fn pair_sums(sorted: &Sorted, labellings: &Labellings, coarsest: usize) -> Vec<PairSums> {
    let width = labellings.width;
    let empty = PairSums { products: vec![[0.0; 8]; width], pairs: 0.0, triples: 0.0 };
    let mut grids = vec![empty; (sorted.cuts + 1).saturating_sub(coarsest)];
    let mut waiting: Vec<Waiting> = Vec::new();
    let mut label_sums = vec![[0.0; 8]; (grids.len() + 1) * width];
    for (row, shared) in sorted.rows() {
        let next_fork = shared.and_then(|shared| shared.checked_sub(coarsest));
        if waiting.is_empty() && next_fork.is_none() {
            continue;
        }
        let mut points = 1.0;
        let mut lone_row = Some(row);
        while let Some(left) = waiting.pop_if(|left| Some(left.fork) >= next_fork) {
            let grid = &mut grids[left.fork];
            let (sums, right) = label_sums[waiting.len() * width..].split_at_mut(width);
            match lone_row.take() {
                Some(row) => join(sums, labellings.of(row), &mut grid.products),
                None => join(sums, right.iter(), &mut grid.products),
            }
            grid.pairs += left.points * points;
            grid.triples += left.points * points * (left.points + points - 2.0) / 2.0;
            points += left.points;
        }
        if let Some(fork) = next_fork {
            if let Some(row) = lone_row {
                let sums = label_sums[waiting.len() * width..].iter_mut();
                sums.zip(labellings.of(row)).for_each(|(sum, label)| *sum = *label);
            }
            waiting.push(Waiting { points, fork });
        }
    }
    include_finer_grids(&mut grids);
    grids
}

fn join<'a>(left: &mut [Lanes], right: impl Iterator<Item = &'a Lanes>, products: &mut [Lanes]) {
    for ((left, &right), product) in left.iter_mut().zip(right).zip(products) {
        let (sum, total) = (*left, *product);
        *product = std::array::from_fn(|lane| total[lane] + sum[lane] * right[lane]);
        *left = std::array::from_fn(|lane| sum[lane] + right[lane]);
    }
}

/// A pair that shares a cell of one grid shares a cell of every coarser grid.
fn include_finer_grids(grids: &mut [PairSums]) {
    for index in (1..grids.len()).rev() {
        let [coarse, fine] = &mut grids[index - 1..=index] else { unreachable!() };
        coarse.pairs += fine.pairs;
        coarse.triples += fine.triples;
        let sums = coarse.products.as_flattened_mut().iter_mut();
        sums.zip(fine.products.as_flattened()).for_each(|(sum, finer)| *sum += finer);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::super::chain::Chain;
    use super::*;
    use crate::watch::Watch;

    #[test]
    fn one_pass_equals_listing_the_pairs() {
        let mut rng = Pcg64Mcg::seed_from_u64(1);
        let rows = 90;
        let smooth: Vec<u64> = (0..rows).map(|_| rng.random()).collect();
        let tied: Vec<u64> = (0..rows).map(|_| rng.random::<u64>() >> 62 << 62).collect();
        let columns = [&smooth[..], &tied[..]];
        let labels: Vec<bool> = (0..rows).map(|_| rng.random_bool(0.3)).collect();
        let labellings = Labellings::new(&labels, 2, &mut rng, &Watch::never()).unwrap();
        let scores: Vec<Vec<f32>> =
            (0..rows).map(|row| labellings.of(row).flatten().copied().collect()).collect();
        assert!((0..rows).all(|row| (scores[row][0] > 0.0) == labels[row]));
        assert!((0..16).all(|lane| scores.iter().map(|row| row[lane]).sum::<f32>().abs() < 1e-3));

        let shift = u64::MAX / 5;
        for (axes, lead, coarsest) in
            [(vec![0], 1, 0), (vec![1], 1, 1), (vec![0, 1], 1, 1), (vec![1, 0], 3, 4)]
        {
            let sorted = Chain { axes: axes.clone(), lead }.sort(&columns, rows, |_| shift);
            let cuts: Vec<usize> = [vec![axes[0]; lead - 1], axes.repeat(64)].concat();
            for (grid, sums) in (coarsest..).zip(pair_sums(&sorted, &labellings, coarsest)) {
                let cell = |row: usize| {
                    [0, 1].map(|axis| {
                        let bits = cuts[..grid].iter().filter(|&&cut| cut == axis).count();
                        u128::from(columns[axis][row].wrapping_add(shift)) >> (64 - bits)
                    })
                };
                let all = (0..rows).flat_map(|a| (0..a).map(move |b| (a, b)));
                let pairs: Vec<_> = all.filter(|&(a, b)| cell(a) == cell(b)).collect();
                let triples: usize =
                    pairs.iter().map(|&(_, b)| (0..b).filter(|&c| cell(c) == cell(b)).count()).sum();
                assert_eq!((sums.pairs, sums.triples), (pairs.len() as f64, triples as f64));
                for (lane, product) in sums.products.as_flattened().iter().enumerate() {
                    let listed: f32 = pairs.iter().map(|&(a, b)| scores[a][lane] * scores[b][lane]).sum();
                    assert!((product - listed).abs() < 0.01, "{product} against {listed}");
                }
            }
        }
    }
}
