//! The loops over machine integers, shaped so that the compiler vectorises them.
//!
//! Baseline x86-64 can neither multiply nor compare vectors of signed words, so each loop is also
//! compiled for AVX2 and AVX-512, and the processor picks at run time.

use std::iter::zip;
use std::ops::Range;

use multiversion::multiversion;

use crate::logic::Bits;

/// Machine integers, and bounds on them, which `new` and `gather` make tight.
#[derive(Debug, Clone, Default)]
pub struct Words {
    pub(super) values: Vec<i64>,
    pub(super) least: i64,
    pub(super) greatest: i64,
}

impl Words {
    /// A copy of one or more values.
    pub fn new(values: &[i64]) -> Self {
        let mut words = Self::default();
        words.gather(values, 1, values.len());
        words
    }

    /// Replaces the values by `rows` from `source`, `stride` apart. There must be at least one.
    pub fn gather(&mut self, source: &[i64], stride: usize, rows: usize) {
        self.values.resize(rows, 0);
        (self.least, self.greatest) = gather(&source[..=(rows - 1) * stride], stride, &mut self.values);
    }

    /// A number of at least 1 that, but for its rounding, no value exceeds in size.
    pub fn size(&self) -> f64 {
        self.least.unsigned_abs().max(self.greatest.unsigned_abs()).max(1) as f64
    }

    fn reach(&self) -> i64 {
        self.greatest.max(-self.least)
    }

    /// The product in each row, which is known to fit.
    pub fn times(&self, other: &Self) -> Self {
        let reach = self.reach() * other.reach();
        Self { values: product(self, other), least: -reach, greatest: reach }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx512bw", "x86_64+avx2"))]
fn gather(source: &[i64], stride: usize, values: &mut [i64]) -> (i64, i64) {
    #[inline(always)]
    fn every(source: &[i64], stride: usize, values: &mut [i64]) -> (i64, i64) {
        let last = source[source.len() - 1];
        values[values.len() - 1] = last;
        zip(values, source.chunks_exact(stride)).fold((last, last), |(least, greatest), (value, row)| {
            *value = row[0];
            (least.min(row[0]), greatest.max(row[0]))
        })
    }
    // With a stride that it knows, the compiler loads whole vectors and shuffles them.
    match stride {
        1 => every(source, 1, values),
        2 => every(source, 2, values),
        3 => every(source, 3, values),
        4 => every(source, 4, values),
        5 => every(source, 5, values),
        6 => every(source, 6, values),
        7 => every(source, 7, values),
        8 => every(source, 8, values),
        _ => every(source, stride, values),
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx512bw", "x86_64+avx2"))]
fn product(left: &Words, right: &Words) -> Vec<i64> {
    let mut products = left.values.clone();
    let pairs = zip(&mut products, &right.values);
    if fit_halves(&[(1, left), (1, right)]) {
        pairs.for_each(|(product, &factor)| *product = half_product(*product, factor));
    } else {
        pairs.for_each(|(product, &factor)| *product *= factor);
    }
    products
}

/// A coefficient times a column. In every sum of terms here, each partial sum is known to fit a word.
pub type Term<'a> = (i64, &'a Words);

/// Whether every factor fits half a word, which makes a product one instruction rather than six.
fn fit_halves(terms: &[Term]) -> bool {
    terms.iter().all(|&(c, words)| [c, words.least, words.greatest].iter().all(|&n| i32::try_from(n).is_ok()))
}

#[inline(always)]
fn half_product(coefficient: i64, value: i64) -> i64 {
    i64::from(coefficient as i32) * i64::from(value as i32)
}

/// The constant plus the terms, in each row.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx512bw", "x86_64+avx2"))]
pub fn totals(terms: &[Term], constant: i64, rows: usize) -> Vec<i64> {
    let (mut totals, halves) = (vec![constant; rows], fit_halves(terms));
    for &(coefficient, words) in terms {
        let pairs = totals.iter_mut().zip(&words.values);
        if halves {
            pairs.for_each(|(total, &value)| *total += half_product(coefficient, value));
        } else {
            pairs.for_each(|(total, &value)| *total += coefficient * value);
        }
    }
    totals
}

/// Where the constant plus the terms is at least zero or, for an `equation`, zero.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx512bw", "x86_64+avx2"))]
pub fn signs(terms: &[Term], constant: i64, rows: usize, equation: bool) -> Bits {
    // The commonest comparisons take one pass, with no totals stored.
    let (bound, halves) = (-constant, !equation && fit_halves(terms));
    match *terms {
        [(1, x)] if !equation => packed(rows, |part| x.values[part].iter().map(|&x| x >= bound)),
        [(a, x), (b, y)] if halves => packed(rows, |part| {
            let pairs = zip(&x.values[part.clone()], &y.values[part]);
            pairs.map(|(&x, &y)| half_product(a, x) + half_product(b, y) >= bound)
        }),
        [(a, x), (b, y), (c, z)] if halves => packed(rows, |part| {
            let triples = zip(zip(&x.values[part.clone()], &y.values[part.clone()]), &z.values[part]);
            triples
                .map(|((&x, &y), &z)| half_product(a, x) + half_product(b, y) + half_product(c, z) >= bound)
        }),
        _ => {
            let totals = totals(terms, constant, rows);
            if equation {
                packed(rows, |part| totals[part].iter().map(|&total| total == 0))
            } else {
                packed(rows, |part| totals[part].iter().map(|&total| total >= 0))
            }
        }
    }
}

/// If a sum's size times its number of roundings is below this, doubles are off by less than `2^60`.
pub const ESTIMATED: f64 = (1u128 << 112) as f64;

/// As `signs`, for a sum that overflows a word, but is within `ESTIMATED`.
///
/// An estimate past `2^62` has the sign of the sum. Below that the sum fits a word, so wrapping gives it.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx512bw", "x86_64+avx2"))]
pub fn wide_signs(terms: &[Term], constant: i128, rows: usize, equation: bool) -> Bits {
    let (mut wrapped, mut estimates) = (vec![constant as i64; rows], vec![constant as f64; rows]);
    for &(coefficient, words) in terms {
        for ((total, estimate), &value) in zip(zip(&mut wrapped, &mut estimates), &words.values) {
            *total = total.wrapping_add(coefficient.wrapping_mul(value));
            *estimate += coefficient as f64 * value as f64;
        }
    }
    let (far, most) = ((1u64 << 62) as f64, if equation { 0 } else { i64::MAX });
    packed(rows, |part| {
        zip(&wrapped[part.clone()], &estimates[part]).map(|(&total, &estimate)| {
            (estimate >= far) & !equation | (estimate.abs() < far) & (total >= 0) & (total <= most)
        })
    })
}

/// The outcomes of `tests`, which is given 64 rows at a time.
#[inline(always)]
pub fn packed<I: Iterator<Item = bool>>(rows: usize, tests: impl Fn(Range<usize>) -> I) -> Bits {
    const PLACES: [u64; 64] = {
        let (mut places, mut place) = ([0; 64], 0);
        while place < 64 {
            places[place] = 1 << place;
            place += 1;
        }
        places
    };
    let mut words = vec![0; rows.div_ceil(64)];
    for (index, word) in words.iter_mut().enumerate() {
        let tests = zip(tests(64 * index..rows.min(64 * index + 64)), &PLACES);
        *word = tests.fold(0, |word, (holds, &place)| word | if holds { place } else { 0 });
    }
    Bits::from_words(words, rows)
}

/// Divides values within `size` by a positive number, rounding down; with `remainder`, keeps what is left.
pub fn divide(mut values: Vec<i64>, size: f64, divisor: i64, remainder: bool) -> Words {
    if size.max(divisor as f64) < (1u64 << 50) as f64 {
        divide_as_doubles(&mut values, divisor as f64, remainder);
    } else {
        divide_by_multiplying(&mut values, divisor, remainder);
    }
    if remainder { Words { values, least: 0, greatest: divisor - 1 } } else { Words::new(&values) }
}

/// A quotient of such small numbers is whole, or farther from a whole number than rounding moves it.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx512bw", "x86_64+avx2"))]
fn divide_as_doubles(values: &mut [i64], divisor: f64, remainder: bool) {
    // Near this number doubles are one apart, so their bits count as integers do. A cast would not vectorise.
    const SHIFT: f64 = (3u64 << 51) as f64;
    for n in values {
        let dividend = f64::from_bits(SHIFT.to_bits().wrapping_add_signed(*n)) - SHIFT;
        let quotient = (dividend / divisor).floor();
        let result = if remainder { dividend - quotient * divisor } else { quotient };
        *n = (result + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i64;
    }
}

/// For `n < 2^63` and `d <= 2^l`, `n * ceil(2^(63 + l) / d) / 2^(63 + l)` exceeds `n / d` by less than
/// `1 / d`, so both round down to the same integer. For a negative `n` the quotient is `!(!n / d)`.
fn divide_by_multiplying(values: &mut [i64], divisor: i64, remainder: bool) {
    let log = 64 - (divisor - 1).leading_zeros();
    let multiplier = (1u128 << (63 + log)).div_ceil(divisor as u128) as u64;
    for n in values {
        let sign = *n >> 63;
        let high = (u128::from(((*n ^ sign) as u64) << 1) * u128::from(multiplier)) >> 64;
        let quotient = (high as u64 >> log) as i64 ^ sign;
        *n = if remainder { n.wrapping_sub(quotient.wrapping_mul(divisor)) } else { quotient };
    }
}
