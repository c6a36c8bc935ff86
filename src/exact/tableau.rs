//! A matrix under fraction-free pivoting: the one hot loop of elimination and of the simplex.
//!
//! Bareiss's step `(pivot * entry - left * top) / previous pivot` divides exactly, so it can run
//! modulo any power of two that holds the result, where dividing by an odd number is a
//! multiplication. Entries therefore share one width, which grows before a step could overflow it.

use std::cmp::Ordering;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{Int, limbs};
use crate::watch::{Watch, Watched};

type Scratch = SmallVec<[u64; 32]>;

/// Gives the compiler a copy of `$body` for each small width, in which it unrolls the limb loops.
macro_rules! unrolled {
    ($width:ident, $body:expr) => {
        unrolled!($width, $body, 1 2 3 4 5 6)
    };
    ($width:ident, $body:expr, $($small:literal)*) => {
        match $width {
            $($small => {
                let $width = $small;
                $body
            })*
            _ => $body,
        }
    };
}

/// Integer rows over a common denominator, the last pivot.
pub struct Tableau {
    columns: usize,
    width: usize,
    /// The denominator, then the entries row by row.
    limbs: Vec<u64>,
}

impl Tableau {
    /// The matrix with the given entries, row by row, over the denominator 1.
    pub fn new<'a>(columns: usize, entries: impl Iterator<Item = &'a Int> + Clone) -> Self {
        let (count, bits) = entries.clone().fold((0, 0), |(count, bits), x| (count + 1, x.bits().max(bits)));
        let width = bits / 64 + 1;
        let mut limbs = vec![0; (count + 1) * width];
        limbs[0] = 1;
        limbs[width..].chunks_exact_mut(width).zip(entries).for_each(|(slot, x)| x.write_limbs(slot));
        Self { columns, width, limbs }
    }

    #[inline(always)]
    fn place(&self, row: usize, column: usize, width: usize) -> Range<usize> {
        let start = (1 + row * self.columns + column) * width;
        start..start + width
    }

    #[inline(always)]
    fn entry(&self, row: usize, column: usize) -> &[u64] {
        &self.limbs[self.place(row, column, self.width)]
    }

    /// An entry's numerator.
    pub fn get(&self, row: usize, column: usize) -> Int {
        Int::from_limbs(self.entry(row, column))
    }

    /// How an entry's numerator compares with zero.
    pub fn sign(&self, row: usize, column: usize) -> Ordering {
        match self.entry(row, column) {
            entry if limbs::is_negative(entry) => Ordering::Less,
            entry if entry.iter().all(|&limb| limb == 0) => Ordering::Equal,
            _ => Ordering::Greater,
        }
    }

    /// The last pivot.
    pub fn denominator(&self) -> Int {
        Int::from_limbs(&self.limbs[..self.width])
    }

    /// Exchanges two entries.
    pub fn swap(&mut self, a: (usize, usize), b: (usize, usize)) {
        for (i, j) in self.place(a.0, a.1, self.width).zip(self.place(b.0, b.1, self.width)) {
            self.limbs.swap(i, j);
        }
    }

    /// A bound on the bits of the entries in a block.
    fn bits(&self, rows: Range<usize>, columns: Range<usize>) -> usize {
        let width = self.width;
        let in_limb = |k: usize| {
            let mut used = 0;
            for i in rows.clone() {
                let row = &self.limbs[self.place(i, columns.start, width).start..];
                for j in 0..columns.len() {
                    let entry = &row[j * width..][..width];
                    used |= entry[k] ^ limbs::extension(entry);
                }
            }
            used.checked_ilog2().map(|top| 64 * k + top as usize + 1)
        };
        (0..width).rev().find_map(in_limb).unwrap_or(0)
    }

    /// Makes room for absolute values below `2^bits`.
    fn reserve(&mut self, bits: usize) {
        let width = bits / 64 + 1;
        if width > self.width {
            let mut wider = vec![0; self.limbs.len() / self.width * width];
            for (entry, slot) in self.limbs.chunks_exact(self.width).zip(wider.chunks_exact_mut(width)) {
                let fill = limbs::extension(entry);
                slot.iter_mut().enumerate().for_each(|(k, limb)| *limb = *entry.get(k).unwrap_or(&fill));
            }
            (self.limbs, self.width) = (wider, width);
        }
    }

    /// Sets row `target` to a combination of the first rows, plus `constant` in its last column.
    pub fn combine(&mut self, target: usize, weights: &[Int], constant: &Int) {
        let entries =
            self.bits(0..weights.len(), 0..self.columns).max(limbs::bits(&self.limbs[..self.width]));
        let factors = weights.iter().map(Int::bits).fold(constant.bits(), usize::max);
        self.reserve(entries + factors + (weights.len() + 1).ilog2() as usize + 1);
        let width = self.width;
        unrolled!(width, {
            let (start, length) = (self.place(target, 0, width).start, self.columns * width);
            let (sources, totals) = self.limbs[..start + length].split_at_mut(start);
            let (denominator, rows) = sources.split_at(width);
            let mut factor: Scratch = smallvec![0; width];
            let factor = &mut factor[..width];
            totals.fill(0);
            for (weight, row) in weights.iter().zip(rows.chunks_exact(length)) {
                weight.write_limbs(factor);
                for (total, entry) in totals.chunks_exact_mut(width).zip(row.chunks_exact(width)) {
                    limbs::add_product(total, entry, factor);
                }
            }
            constant.write_limbs(factor);
            limbs::add_product(&mut totals[length - width..], denominator, factor);
        })
    }

    /// Bareiss's step about a non-zero entry, on a block. The pivot's own row and column stay.
    pub fn pivot(
        &mut self,
        (row, column): (usize, usize),
        rows: Range<usize>,
        columns: Range<usize>,
        watch: &Watch,
    ) -> Watched<()> {
        let denominator = &self.limbs[..self.width];
        let lowest = denominator.iter().position(|&limb| limb != 0).expect("pivots are not zero");
        let twos = 64 * lowest + denominator[lowest].trailing_zeros() as usize;
        let straight = limbs::bits(self.entry(row, column)) + self.bits(rows.clone(), columns.clone());
        let across = self.bits(rows.clone(), column..column + 1) + self.bits(row..row + 1, columns.clone());
        // The step divides by the odd part of the denominator first, and shifts out the twos last.
        self.reserve((straight.max(across) + 3 + twos).saturating_sub(limbs::bits(denominator)));
        let width = self.width;
        unrolled!(width, {
            let mut scratch: Scratch = smallvec![0; 4 * width];
            let (odd, rest) = scratch.split_at_mut(width);
            let (pivot, rest) = rest.split_at_mut(width);
            let (left, rest) = rest.split_at_mut(width);
            let total = &mut rest[..width];
            limbs::shift_right(odd, &self.limbs[..width], twos);
            let inverse = limbs::invert(odd[0]);
            pivot.copy_from_slice(&self.limbs[self.place(row, column, width)]);
            self.limbs[..width].copy_from_slice(pivot);
            limbs::divide_negated(pivot, odd, inverse);
            limbs::negate(pivot);
            for i in rows.filter(|&i| i != row) {
                if width * width * columns.len() > 256 || i % 64 == 63 {
                    watch.poll()?;
                }
                left.copy_from_slice(&self.limbs[self.place(i, column, width)]);
                limbs::divide_negated(left, odd, inverse);
                for j in columns.clone().filter(|&j| j != column) {
                    let place = self.place(i, j, width);
                    total.fill(0);
                    limbs::add_product(total, pivot, &self.limbs[place.clone()]);
                    limbs::add_product(total, left, &self.limbs[self.place(row, j, width)]);
                    limbs::shift_right(&mut self.limbs[place], total, twos);
                }
            }
            Ok(())
        })
    }
}
