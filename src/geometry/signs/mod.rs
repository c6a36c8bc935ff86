//! The signs of many points under many comparisons, exact at any magnitude.
//!
//! Points come in blocks that fit the cache. The sizes of a block's values bound each polynomial
//! there, which decides whether it is summed in one word, in two, or in big integers.

mod words;

use std::borrow::Cow;
use std::cmp::Ordering;

use smallvec::SmallVec;

pub use self::words::Words;
use crate::exact::Int;
use crate::logic::Bits;

/// How many points to put in a block.
pub const BLOCK_ROWS: usize = 4096;

/// Nearly all that one word and two words hold: the margin covers the rounding of the bound itself.
const ONE_WORD: f64 = 0.999 * (1u64 << 63) as f64;
const TWO_WORDS: f64 = 0.999 * (1u128 << 127) as f64;

/// One coordinate of each point of a block.
#[derive(Debug, Clone)]
pub enum Column {
    /// Machine integers.
    Words(Words),
    /// Integers of any size.
    Wide(Vec<Int>),
}

impl Column {
    /// One or more integers, kept as machine integers if they all fit.
    pub fn of_integers(values: Vec<Int>) -> Self {
        match values.iter().map(Int::to_i64).collect::<Option<Vec<_>>>() {
            Some(words) => Self::Words(Words::new(&words)),
            None => Self::Wide(values),
        }
    }

    /// The first row whose value lies outside the inclusive bounds.
    pub fn first_outside(&self, low: Option<&Int>, high: Option<&Int>) -> Option<usize> {
        let outside =
            |value: &Int| low.is_some_and(|low| value < low) || high.is_some_and(|high| value > high);
        match self {
            Self::Words(words) if !outside(&words.least.into()) && !outside(&words.greatest.into()) => None,
            Self::Words(words) => words.values.iter().position(|&word| outside(&word.into())),
            Self::Wide(values) => values.iter().position(outside),
        }
    }

    fn get(&self, row: usize) -> Int {
        match self {
            Self::Words(words) => words.values[row].into(),
            Self::Wide(values) => values[row].clone(),
        }
    }

    fn words(&self) -> &Words {
        match self {
            Self::Words(words) => words,
            Self::Wide(_) => unreachable!("a wide column has no finite size"),
        }
    }

    fn size(&self) -> f64 {
        match self {
            Self::Words(words) => words.size(),
            Self::Wide(_) => f64::INFINITY,
        }
    }
}

/// A sum of products of columns, and a constant.
#[derive(Debug, Clone)]
pub struct Sum {
    /// Each coefficient, with the indices of the one or more columns that it multiplies.
    pub products: Vec<(Int, Vec<usize>)>,
    /// What is added to them.
    pub constant: Int,
}

/// The points of a block, by column.
#[derive(Debug, Clone)]
pub struct Block {
    /// The number of points, which is the length of each column.
    pub rows: usize,
    /// The coordinates, followed by any columns that were worked out from them.
    pub columns: Vec<Column>,
}

impl Block {
    /// Where the sum is at least zero or, for an `equation`, zero.
    pub fn signs(&self, sum: &Sum, equation: bool) -> Bits {
        let size = self.size(sum);
        let holds = |order: Ordering| if equation { order.is_eq() } else { order.is_ge() };
        if size < ONE_WORD {
            self.with_terms(sum, |terms, constant| words::signs(terms, constant, self.rows, equation))
        } else if size < words::ESTIMATED / (sum.products.len() + 4) as f64
            && let Some(terms) = self.linear_terms(sum)
        {
            words::wide_signs(&terms, narrow(&sum.constant), self.rows, equation)
        } else if size < TWO_WORDS {
            let totals = self.pair_totals(sum);
            words::packed(self.rows, |part| totals[part].iter().map(|total| holds(total.cmp(&0))))
        } else {
            (0..self.rows).map(|row| holds(self.total(sum, row).cmp(&Int::ZERO))).collect()
        }
    }

    /// The sum divided by a positive integer and rounded down or, with `remainder`, what that leaves.
    pub fn divided(&self, sum: &Sum, divisor: &Int, remainder: bool) -> Column {
        let size = self.size(sum);
        if let Some(divisor) = divisor.to_i64().filter(|_| size < ONE_WORD) {
            let totals = self.with_terms(sum, |terms, constant| words::totals(terms, constant, self.rows));
            return Column::Words(words::divide(totals, size, divisor, remainder));
        }
        let divide = if remainder { Int::rem_euclid } else { Int::div_euclid };
        Column::of_integers((0..self.rows).map(|row| divide(&self.total(sum, row), divisor)).collect())
    }

    /// A bound on the sum. No factor counts as less than 1, so it also bounds each step on the way.
    fn size(&self, sum: &Sum) -> f64 {
        let size = |(coefficient, factors): &(Int, Vec<usize>)| {
            factors.iter().fold(coefficient.to_f64().abs().max(1.0), |size, &i| size * self.columns[i].size())
        };
        sum.products.iter().map(size).sum::<f64>() + sum.constant.to_f64().abs()
    }

    fn total(&self, sum: &Sum, row: usize) -> Int {
        let product = |(coefficient, factors): &(Int, Vec<usize>)| {
            factors.iter().fold(coefficient.clone(), |product, &i| product * self.columns[i].get(row))
        };
        sum.products.iter().map(product).sum::<Int>() + &sum.constant
    }

    /// Hands on a sum that fits a word as a linear one, each product of columns a column of its own.
    fn with_terms<T>(&self, sum: &Sum, work: impl FnOnce(&[words::Term], i64) -> T) -> T {
        let monomial = |(_, factors): &(Int, Vec<usize>)| {
            let first = Cow::Borrowed(self.columns[factors[0]].words());
            factors[1..].iter().fold(first, |product, &i| Cow::Owned(product.times(self.columns[i].words())))
        };
        let monomials: SmallVec<[_; 8]> = sum.products.iter().map(monomial).collect();
        let terms = sum.products.iter().zip(&monomials).map(|((c, _), words)| (narrow(c) as i64, &**words));
        work(&terms.collect::<SmallVec<[_; 8]>>(), narrow(&sum.constant) as i64)
    }

    /// The terms of a linear sum whose coefficients fit a word.
    fn linear_terms(&self, sum: &Sum) -> Option<Vec<words::Term<'_>>> {
        let term = |(coefficient, factors): &(Int, Vec<usize>)| match factors[..] {
            [index] => Some((coefficient.to_i64()?, self.columns[index].words())),
            _ => None,
        };
        sum.products.iter().map(term).collect()
    }

    fn pair_totals(&self, sum: &Sum) -> Vec<i128> {
        let mut totals = vec![narrow(&sum.constant); self.rows];
        for (coefficient, factors) in &sum.products {
            let columns: Vec<&[i64]> = factors.iter().map(|&i| &self.columns[i].words().values[..]).collect();
            let pair = narrow(coefficient);
            for (row, total) in totals.iter_mut().enumerate() {
                *total += columns.iter().fold(pair, |product, column| product * i128::from(column[row]));
            }
        }
        totals
    }
}

/// An integer that is known to fit two words.
fn narrow(value: &Int) -> i128 {
    value.to_i128().expect("the sum's size bounds it")
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    /// Powers of two and their neighbours are where each kind of arithmetic ends.
    fn awkward(rng: &mut Pcg64, bits: usize) -> Int {
        let size = (Int::ONE << rng.random_range(0..=bits)) + Int::from(rng.random_range(-2..=2));
        if rng.random() { size } else { -size }
    }

    #[test]
    fn every_width_agrees_with_big_integers() {
        let rng = &mut Pcg64::seed_from_u64(1);
        for _ in 0..10_000 {
            let (rows, bits) = (rng.random_range(1..80), [8, 30, 48, 61, 63, 70][rng.random_range(0..6)]);
            let values: Vec<Vec<Int>> =
                (0..3).map(|_| (0..rows).map(|_| awkward(rng, bits)).collect()).collect();
            let block = Block { rows, columns: values.iter().cloned().map(Column::of_integers).collect() };
            let products: Vec<(Int, Vec<usize>)> = (0..rng.random_range(1..4))
                .map(|_| {
                    let factors = (0..[1, 1, 1, 2, 3][rng.random_range(0..5)])
                        .map(|_| rng.random_range(0..3))
                        .collect();
                    let bits = [1, 1, 32, 48, 66][rng.random_range(0..5)];
                    (awkward(rng, bits), factors)
                })
                .collect();
            let at = |row: usize| -> Int {
                let value = |&i: &usize| values[i][row].clone();
                products.iter().map(|(c, factors)| c * factors.iter().map(value).product::<Int>()).sum()
            };
            let totals: Vec<Int> = (0..rows).map(|row| at(row) - at(0)).collect();
            let sum = Sum { products: products.clone(), constant: -at(0) };
            assert_eq!(block.signs(&sum, false), totals.iter().map(|t| !t.is_negative()).collect());
            assert_eq!(block.signs(&sum, true), totals.iter().map(Int::is_zero).collect());
            let divisor = awkward(rng, 64).abs().max(Int::ONE);
            let (quotients, remainders) =
                (block.divided(&sum, &divisor, false), block.divided(&sum, &divisor, true));
            for (row, total) in totals.iter().enumerate() {
                assert_eq!(quotients.get(row), total.div_euclid(&divisor));
                assert_eq!(remainders.get(row), total.rem_euclid(&divisor));
            }
        }
    }

    #[test]
    fn gathers_at_any_stride() {
        let source: Vec<i64> = (0..1000).map(|i| i * 7919 % 1009 - 500).collect();
        for (stride, rows) in (1..8).flat_map(|stride| (1..100).map(move |rows| (stride, rows))) {
            let expected: Vec<i64> = source.iter().copied().step_by(stride).take(rows).collect();
            let mut words = Words::new(&source);
            words.gather(&source, stride, rows);
            assert_eq!(
                (expected.iter().min(), expected.iter().max()),
                (Some(&words.least), Some(&words.greatest))
            );
            assert_eq!(words.values, expected);
        }
    }

    #[test]
    fn finds_the_first_value_outside_its_bounds() {
        let rng = &mut Pcg64::seed_from_u64(2);
        for _ in 0..20_000 {
            let mut near_the_ends = || awkward(rng, 3) * Int::from(1i64 << 61) + awkward(rng, 1);
            let (low, high, values) =
                (near_the_ends(), near_the_ends(), vec![near_the_ends(), near_the_ends()]);
            let expected = values.iter().position(|value| *value < low || *value > high);
            assert_eq!(Column::of_integers(values).first_outside(Some(&low), Some(&high)), expected);
        }
    }
}
