//! A row of bits: one atom's signs over many points, or one point's signs under many atoms.

use std::borrow::Borrow;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use multiversion::multiversion;
use smallvec::SmallVec;

/// Bits past the length are zero. Operands of a binary operation have equal lengths.
#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Default)]
pub struct Bits {
    words: SmallVec<[u64; 4]>,
    len: usize,
}

impl Clone for Bits {
    fn clone(&self) -> Self {
        Self { words: SmallVec::from_slice(&self.words), len: self.len }
    }
}

impl Bits {
    /// `len` copies of `value`.
    pub fn filled(len: usize, value: bool) -> Self {
        let zeros = Self { words: SmallVec::from_elem(0, len.div_ceil(64)), len };
        if value { !zeros } else { zeros }
    }

    /// `len` bits packed from the lowest up, with zeros after them.
    pub fn from_words(words: Vec<u64>, len: usize) -> Self {
        debug_assert_eq!(words.len(), len.div_ceil(64));
        Self { words: words.into(), len }
    }

    /// Appends the bits to `values`.
    pub fn unpack_into(&self, values: &mut Vec<bool>) {
        const BYTES: [[bool; 8]; 256] = {
            let (mut bytes, mut place) = ([[false; 8]; 256], 0);
            while place < 8 * 256 {
                bytes[place / 8][place % 8] = (place / 8) >> (place % 8) & 1 == 1;
                place += 1;
            }
            bytes
        };
        let end = values.len() + self.len;
        for word in &self.words {
            values.extend_from_slice(word.to_le_bytes().map(|byte| BYTES[usize::from(byte)]).as_flattened());
        }
        values.truncate(end);
    }

    /// The number of bits.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no bits at all.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// One bit.
    #[inline]
    pub fn get(&self, index: usize) -> bool {
        self.words[index / 64] >> (index % 64) & 1 == 1
    }

    /// Changes one bit.
    #[inline]
    pub fn set(&mut self, index: usize, value: bool) {
        let word = &mut self.words[index / 64];
        *word = *word & !(1 << (index % 64)) | u64::from(value) << (index % 64);
    }

    /// Appends one bit.
    #[inline]
    pub fn push(&mut self, value: bool) {
        if self.len.is_multiple_of(64) {
            self.words.push(0);
        }
        self.len += 1;
        self.set(self.len - 1, value);
    }

    /// Whether any bit is set.
    pub fn any(&self) -> bool {
        self.words.iter().any(|&word| word != 0)
    }

    /// How many bits are set.
    pub fn count(&self) -> usize {
        self.count_shared(self)
    }

    /// How many bits are set in both.
    pub fn count_shared(&self, other: &Self) -> usize {
        count_shared(&self.words, &other.words)
    }

    /// Whether some bit is set in both.
    pub fn meets(&self, other: &Self) -> bool {
        self.words.iter().zip(&other.words).any(|(a, b)| a & b != 0)
    }

    /// The bits that are set in at least one of the rows, in at least two, and so on. Each has `len` bits.
    pub fn overlaps<const N: usize>(len: usize, rows: impl IntoIterator<Item: Borrow<Self>>) -> [Self; N] {
        let mut levels = std::array::from_fn(|_| Self::filled(len, false));
        for row in rows {
            for (index, &word) in row.borrow().words.iter().enumerate() {
                levels.iter_mut().fold(word, |carry, level: &mut Self| {
                    let below = level.words[index];
                    level.words[index] |= carry;
                    below & word
                });
            }
        }
        levels
    }

    /// In how many places the two differ.
    pub fn distance(&self, other: &Self) -> usize {
        self.words.iter().zip(&other.words).map(|(a, b)| (a ^ b).count_ones() as usize).sum()
    }

    /// The bits in order.
    pub fn iter(&self) -> impl Iterator<Item = bool> + '_ {
        (0..self.len).map(|index| self.get(index))
    }

    /// The indices of the set bits, rising.
    pub fn ones(&self) -> impl Iterator<Item = usize> + '_ {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            std::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        })
    }

    /// Set where the bit equals `value`.
    pub fn equal_to(&self, value: bool) -> Self {
        if value { self.clone() } else { !self.clone() }
    }
}

#[multiversion(targets("x86_64+avx2+popcnt"))]
fn count_shared(a: &[u64], b: &[u64]) -> usize {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum()
}

impl FromIterator<bool> for Bits {
    fn from_iter<I: IntoIterator<Item = bool>>(values: I) -> Self {
        let (mut words, mut word, mut len) = (SmallVec::new(), 0, 0usize);
        for value in values {
            word |= u64::from(value) << (len % 64);
            len += 1;
            if len.is_multiple_of(64) {
                words.push(std::mem::take(&mut word));
            }
        }
        if !len.is_multiple_of(64) {
            words.push(word);
        }
        Self { words, len }
    }
}

impl Not for Bits {
    type Output = Self;
    fn not(mut self) -> Self {
        self.words.iter_mut().for_each(|word| *word = !*word);
        if let Some(last) = self.words.last_mut() {
            *last &= u64::MAX >> (self.len.wrapping_neg() % 64);
        }
        self
    }
}

macro_rules! bitwise_operator {
    ($Trait:ident $method:ident, $Assign:ident $assign:ident) => {
        impl $Assign<&Bits> for Bits {
            fn $assign(&mut self, other: &Bits) {
                debug_assert_eq!(self.len, other.len);
                self.words.iter_mut().zip(&other.words).for_each(|(a, b)| a.$assign(b));
            }
        }
        impl $Trait<&Bits> for Bits {
            type Output = Bits;
            fn $method(mut self, other: &Bits) -> Bits {
                self.$assign(other);
                self
            }
        }
        impl $Trait<&Bits> for &Bits {
            type Output = Bits;
            fn $method(self, other: &Bits) -> Bits {
                self.clone().$method(other)
            }
        }
    };
}
bitwise_operator!(BitAnd bitand, BitAndAssign bitand_assign);
bitwise_operator!(BitOr bitor, BitOrAssign bitor_assign);
bitwise_operator!(BitXor bitxor, BitXorAssign bitxor_assign);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn complement_stays_within_the_length() {
        for len in [0, 1, 63, 64, 65, 300] {
            let thirds: Bits = (0..len).map(|index| index % 3 == 0).collect();
            assert_eq!(thirds.ones().collect::<Vec<_>>(), (0..len).step_by(3).collect::<Vec<_>>());
            assert_eq!(!thirds.clone() | &thirds, Bits::filled(len, true));
            assert_eq!((!thirds.clone()).count(), len - thirds.count());
        }
    }
}
