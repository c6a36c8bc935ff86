//! Which points share a cell. Points are the rows of a matrix, stored row after row.

use rustc_hash::FxHashMap;

use crate::watch::{Watch, Watched};

/// Numbers the distinct rows of `cells` in the order in which they first occur.
pub fn cell_numbers(cells: &[u64], dimension: usize) -> Vec<usize> {
    let mut numbers = FxHashMap::default();
    let number = |cell| {
        let next = numbers.len();
        *numbers.entry(cell).or_insert(next)
    };
    cells.chunks_exact(dimension).map(number).collect()
}

/// The first two rows of each cell that holds as many. A cell is a distinct row of `cells`.
pub fn cell_pairs(cells: &[u64], dimension: usize) -> Vec<[usize; 2]> {
    let mut unpaired = FxHashMap::default();
    let pair = |(row, cell)| {
        let first = unpaired.entry(cell).or_insert(Some(row));
        first.take_if(|first| *first != row).map(|first| [first, row])
    };
    cells.chunks_exact(dimension).enumerate().filter_map(pair).collect()
}

/// The rows in an order in which every aligned run of 2^k is a cell of a tree of median cuts.
///
/// Each cut halves the axis along which the `ranks` of the cell's rows spread the most.
pub fn median_order(ranks: &[u64], dimension: usize, watch: &Watch) -> Watched<Vec<usize>> {
    let mut order: Vec<usize> = (0..ranks.len() / dimension).collect();
    let mut run = order.len().next_power_of_two();
    while run > 1 {
        for cell in order.chunks_mut(run).filter(|cell| cell.len() > run / 2) {
            watch.poll()?;
            let spread = |axis: &usize| {
                let values = cell.iter().step_by(run.div_ceil(64)).map(|row| ranks[row * dimension + axis]);
                values.clone().max().unwrap_or(0) - values.min().unwrap_or(0)
            };
            let axis = (0..dimension).max_by_key(spread).unwrap_or(0);
            cell.select_nth_unstable_by_key(run / 2, |row| ranks[row * dimension + axis]);
        }
        run /= 2;
    }
    Ok(order)
}
