//! A matrix under fraction-free pivoting: the one hot loop of elimination and of the simplex.
//!
//! Bareiss's step `(pivot * entry - left * top) / previous pivot` divides exactly, so it can run
//! modulo any power of two that holds the result, where dividing by an odd number is a
//! multiplication. Entries therefore share one width, which grows before a step could overflow it.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::ops::Range;

use super::{Int, limbs};
use crate::watch::{Watch, Watched};

/// A new tableau can widen to this many limbs without moving.
const SPARE_WIDTH: usize = 4;

/// Gives the compiler a copy of `$body` for each small width, in which it unrolls the limb loops.
///
/// Each `$zero` starts as a zero of that width, which for a small one can stay in registers.
macro_rules! unrolled {
    ($width:ident, [$($zero:ident),*], $body:expr) => {
        unrolled!($width, [$($zero),*], $body, 1 2 3 4 5 6 7 8 9)
    };
    ($width:ident, $zeros:tt, $body:expr, $($small:literal)*) => {
        match $width {
            $($small => {
                let $width = $small;
                unrolled!(@declare $zeros, [0u64; $small]);
                $body
            })*
            _ => {
                unrolled!(@declare $zeros, vec![0u64; $width]);
                $body
            }
        }
    };
    (@declare [$($zero:ident),*], $value:expr) => {
        $(let $zero = &mut $value[..];)*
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
    /// The matrix of this size with the given rows, over the denominator 1.
    pub fn new<Row: IntoIterator<Item: Borrow<Int>>>(
        height: usize,
        columns: usize,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        let mut limbs = Vec::with_capacity((1 + height * columns) * SPARE_WIDTH);
        limbs.push(1);
        let mut tableau = Self { columns, width: 1, limbs };
        for (i, row) in rows.into_iter().enumerate() {
            row.into_iter().for_each(|entry| tableau.push(entry.borrow()));
            assert!(
                tableau.limbs.len() == tableau.place(i + 1, 0, tableau.width).start,
                "rows of one length"
            );
        }
        tableau
    }

    #[inline]
    fn push(&mut self, entry: &Int) {
        match entry.to_i64() {
            Some(word) if self.width == 1 => self.limbs.push(word as u64),
            _ => {
                self.reserve(entry.bits());
                let start = self.limbs.len();
                self.limbs.resize(start + self.width, 0);
                entry.write_limbs(&mut self.limbs[start..]);
            }
        }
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
    #[inline(always)]
    fn bits(&self, rows: Range<usize>, columns: Range<usize>, width: usize) -> usize {
        for k in (0..width).rev() {
            let mut used = 0;
            for i in rows.clone() {
                let row = &self.limbs[self.place(i, columns.start, width).start..][..columns.len() * width];
                for entry in row.chunks_exact(width) {
                    used |= entry[k] ^ limbs::extension(entry);
                }
            }
            if used != 0 {
                return 64 * k + used.ilog2() as usize + 1;
            }
        }
        0
    }

    /// Makes room for absolute values below `2^bits`.
    #[inline]
    fn reserve(&mut self, bits: usize) {
        if bits / 64 >= self.width {
            self.widen(bits / 64 + 1);
        }
    }

    fn widen(&mut self, wider: usize) {
        let (width, count) = (self.width, self.limbs.len() / self.width);
        self.limbs.resize(count * wider, 0);
        if wider == width + 1 {
            unrolled!(width, [], limbs::spread(&mut self.limbs, width, width + 1))
        } else {
            limbs::spread(&mut self.limbs, width, wider)
        }
        self.width = wider;
    }

    /// Sets row `target` to a combination of the first rows, plus `constant` in its last column.
    pub fn combine(&mut self, target: usize, weights: &[Int], constant: &Int) {
        let width = self.width;
        let entries = unrolled!(width, [], self.bits(0..weights.len(), 0..self.columns, width));
        let entries = entries.max(limbs::bits(&self.limbs[..width]));
        let factors = weights.iter().map(Int::bits).fold(constant.bits(), usize::max);
        self.reserve(entries + factors + (weights.len() + 1).ilog2() as usize + 1);
        let width = self.width;
        unrolled!(width, [factor], {
            let (start, length) = (self.place(target, 0, width).start, self.columns * width);
            let (sources, totals) = self.limbs[..start + length].split_at_mut(start);
            let (denominator, rows) = sources.split_at(width);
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
        let width = self.width;
        if rows.is_empty() {
            let pivot = self.place(row, column, width);
            self.limbs.copy_within(pivot, 0);
            return Ok(());
        }
        let (twos, bits) = unrolled!(width, [], {
            let denominator = &self.limbs[..width];
            let straight = limbs::bits(&self.limbs[self.place(row, column, width)])
                + self.bits(rows.clone(), columns.clone(), width);
            let across = self.bits(rows.clone(), column..column + 1, width)
                + self.bits(row..row + 1, columns.clone(), width);
            let twos = limbs::trailing_zeros(denominator);
            // The step divides by the odd part of the denominator first, and shifts out the twos last.
            (twos, (straight.max(across) + 3 + twos).saturating_sub(limbs::bits(denominator)))
        });
        self.reserve(bits);
        let width = self.width;
        unrolled!(width, [odd, pivot, left, total], {
            limbs::shift_right(odd, &self.limbs[..width], twos);
            let inverse = limbs::invert(odd[0]);
            pivot.copy_from_slice(&self.limbs[self.place(row, column, width)]);
            self.limbs[..width].copy_from_slice(pivot);
            limbs::divide_negated(pivot, odd, inverse);
            limbs::negate(pivot);
            let block =
                |i| self.place(i, columns.start, width).start..self.place(i, columns.end, width).start;
            let (top, stride) = (block(row), self.columns * width);
            for i in rows.filter(|&i| i != row) {
                if width * width * columns.len() > 1024 || i % 64 == 63 {
                    watch.poll()?;
                }
                left.copy_from_slice(&self.limbs[self.place(i, column, width)]);
                limbs::divide_negated(left, odd, inverse);
                let start = top.start + i * stride - row * stride;
                let [own, top] =
                    self.limbs.get_disjoint_mut([start..start + top.len(), top.clone()]).expect("two rows");
                let pairs = own.chunks_exact_mut(width).zip(top.chunks_exact(width));
                for (j, (entry, above)) in columns.clone().zip(pairs) {
                    if j != column {
                        total.fill(0);
                        limbs::add_products(total, [pivot, entry], [left, above]);
                        limbs::shift_right(entry, total, twos);
                    }
                }
            }
            Ok(())
        })
    }

    /// Given `rank` pivots on the diagonal, gives the later columns their values in reduced echelon form.
    ///
    /// It takes a number of products quadratic in the rank, where pivoting upwards takes a cubic one.
    pub fn substitute_back(&mut self, rank: usize, watch: &Watch) -> Watched<()> {
        let free = rank..self.columns;
        for i in (0..rank.saturating_sub(1)).rev() {
            let width = self.width;
            if width * width * (rank - i) * free.len() > 1024 {
                watch.poll()?;
            }
            let (twos, bits) = unrolled!(width, [], {
                let known =
                    self.bits(i + 1..rank, free.clone(), width).max(limbs::bits(&self.limbs[..width]));
                let sum =
                    known + self.bits(i..i + 1, i + 1..free.end, width) + (rank - i).ilog2() as usize + 1;
                let pivot = &self.limbs[self.place(i, i, width)];
                let twos = limbs::trailing_zeros(pivot);
                (twos, (sum + 2 + twos).saturating_sub(limbs::bits(pivot)))
            });
            self.reserve(bits);
            let width = self.width;
            unrolled!(width, [odd, total], {
                limbs::shift_right(odd, &self.limbs[self.place(i, i, width)], twos);
                let inverse = limbs::invert(odd[0]);
                for column in free.clone() {
                    let (place, entry) = (self.place(i, column, width), |i, j| self.place(i, j, width));
                    total.fill(0);
                    limbs::add_product(total, &self.limbs[..width], &self.limbs[place.clone()]);
                    limbs::negate(total);
                    for j in i + 1..rank {
                        limbs::add_product(total, &self.limbs[entry(j, column)], &self.limbs[entry(i, j)]);
                    }
                    limbs::divide_negated(total, odd, inverse);
                    limbs::shift_right(&mut self.limbs[place], total, twos);
                }
            });
        }
        Ok(())
    }
}
