//! An integer of any size, which is a machine word whenever it fits in one.

use std::cmp::Ordering;
use std::fmt;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Shl, Shr, Sub, SubAssign};

use dashu_int::ops::{DivEuclid, Gcd, RemEuclid};
use dashu_int::{IBig, Sign, Word};
use smallvec::SmallVec;

use super::limbs;

/// An exact integer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Repr);

/// `Big` never holds a value that fits `Small`, so the derived equality and hash are right.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64),
    Big(IBig),
}
use Repr::{Big, Small};

impl Int {
    /// Zero.
    pub const ZERO: Self = Self(Small(0));
    /// One.
    pub const ONE: Self = Self(Small(1));

    fn from_big(value: IBig) -> Self {
        Self(i64::try_from(&value).map_or(Big(value), Small))
    }

    fn with_big<T>(&self, operation: impl FnOnce(&IBig) -> T) -> T {
        match &self.0 {
            Small(value) => operation(&IBig::from(*value)),
            Big(value) => operation(value),
        }
    }

    #[inline]
    fn combine(
        &self,
        other: &Self,
        small: impl FnOnce(i64, i64) -> Option<i64>,
        big: fn(&IBig, &IBig) -> IBig,
    ) -> Self {
        match self.to_i64().zip(other.to_i64()).and_then(|(a, b)| small(a, b)) {
            Some(value) => Self(Small(value)),
            None => self.combine_big(other, big),
        }
    }

    #[inline(never)]
    fn combine_big(&self, other: &Self, big: fn(&IBig, &IBig) -> IBig) -> Self {
        Self::from_big(self.with_big(|a| other.with_big(|b| big(a, b))))
    }

    /// The value, if it fits a machine word.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Small(value) => Some(value),
            Big(_) => None,
        }
    }

    /// The value, if it fits two machine words.
    #[inline]
    pub fn to_i128(&self) -> Option<i128> {
        match &self.0 {
            Small(value) => Some((*value).into()),
            Big(value) => value.try_into().ok(),
        }
    }

    /// The nearest float; infinite past the floats' range.
    #[inline]
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Small(value) => *value as f64,
            Big(value) => big_to_f64(value),
        }
    }

    /// The nearest integer. A float that is not finite gives zero, since floats only guide.
    #[inline]
    pub fn round(value: f64) -> Self {
        if value.abs() < 2f64.powi(62) {
            Self(Small((value + 0.5f64.copysign(value)) as i64))
        } else if value.is_finite() {
            let shift = value.abs().log2() as i32 - 60;
            Self(Small((value * 2f64.powi(-shift)) as i64)) << shift as usize
        } else {
            Self::ZERO
        }
    }

    /// `self / other` as a float, also where both are past the floats' range.
    pub fn ratio(&self, other: &Self) -> f64 {
        match self.bits().max(other.bits()).saturating_sub(1000) {
            0 => self.to_f64() / other.to_f64(),
            excess => (self >> excess).to_f64() / (other >> excess).to_f64(),
        }
    }

    /// `self * factor`, rounded, with a float's relative precision at any magnitude.
    pub fn scaled(&self, factor: f64) -> Self {
        let excess = self.bits().saturating_sub(512);
        Self::round((self >> excess).to_f64() * factor) << excess
    }

    /// Reads two's complement, least significant byte first.
    pub fn from_le_bytes(bytes: &[u8]) -> Self {
        Self::from_big(IBig::from_le_bytes(bytes))
    }

    /// Writes the absolute value over zeros, most significant byte first. They must fill enough 64-bit limbs.
    pub fn write_magnitude(&self, bytes: &mut [u8]) {
        self.with_big(|value| {
            for (chunk, word) in bytes.rchunks_exact_mut(size_of::<Word>()).zip(value.as_sign_words().1) {
                chunk.copy_from_slice(&word.to_be_bytes());
            }
        })
    }

    /// Reads two's complement limbs.
    #[inline]
    pub(super) fn from_limbs(value: &[u64]) -> Self {
        match limbs::bits(value) {
            ..64 => Self(Small(value[0] as i64)),
            64..128 => Self::from(i128::from(value[1] as i64) << 64 | i128::from(value[0])),
            bits => {
                let bytes: SmallVec<[[u8; 8]; 16]> =
                    value[..=bits / 64].iter().map(|limb| limb.to_le_bytes()).collect();
                Self(Big(IBig::from_le_bytes(bytes.as_flattened())))
            }
        }
    }

    /// Writes two's complement limbs, of which there must be enough.
    #[inline]
    pub(super) fn write_limbs(&self, target: &mut [u64]) {
        match &self.0 {
            Small(value) => {
                target.fill((value >> 63) as u64);
                target[0] = *value as u64;
            }
            Big(value) => {
                let (sign, words) = value.as_sign_words();
                target.fill(0);
                for (limb, words) in target.iter_mut().zip(words.chunks((64 / Word::BITS) as usize)) {
                    *limb = words.iter().rfold(0, |high, &word| high << Word::BITS | u128::from(word)) as u64;
                }
                if sign == Sign::Negative {
                    limbs::negate(target);
                }
            }
        }
    }

    /// Whether this is zero.
    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Small(0))
    }

    /// Whether this is below zero.
    #[inline]
    pub fn is_negative(&self) -> bool {
        *self < Self::ZERO
    }

    /// Whether this is above zero.
    #[inline]
    pub fn is_positive(&self) -> bool {
        *self > Self::ZERO
    }

    /// Changes the sign, in place.
    #[inline]
    pub fn negate(&mut self) {
        *self = match std::mem::take(self).0 {
            Small(value) => Self::from(-i128::from(value)),
            Big(value) => Self::from_big(-value),
        };
    }

    /// The absolute value.
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The length of the absolute value in bits.
    #[inline]
    pub fn bits(&self) -> usize {
        match &self.0 {
            Small(value) => (u64::BITS - value.unsigned_abs().leading_zeros()) as usize,
            Big(value) => {
                let words = value.as_sign_words().1;
                words.len() * Word::BITS as usize - words[words.len() - 1].leading_zeros() as usize
            }
        }
    }

    /// The quotient that leaves a non-negative remainder: the floor, for a positive divisor.
    #[inline]
    pub fn div_euclid(&self, divisor: &Self) -> Self {
        self.combine(divisor, i64::checked_div_euclid, |a, b| a.div_euclid(b))
    }

    /// The quotient by a divisor that leaves no remainder.
    #[inline]
    pub fn div_exact(&self, divisor: &Self) -> Self {
        self.combine(divisor, i64::checked_div, |a, b| a / b)
    }

    /// The non-negative remainder.
    #[inline]
    pub fn rem_euclid(&self, divisor: &Self) -> Self {
        self.combine(divisor, i64::checked_rem_euclid, |a, b| a.rem_euclid(b).into())
    }

    /// The integer nearest to `self / divisor`.
    pub fn div_round(&self, divisor: &Self) -> Self {
        (self + (divisor.abs() >> 1)).div_euclid(divisor)
    }

    /// The greatest common divisor, which is never negative.
    pub fn gcd(&self, other: &Self) -> Self {
        let small = |a: i64, b: i64| word_gcd(a.unsigned_abs(), b.unsigned_abs()).try_into().ok();
        self.combine(other, small, |a, b| a.gcd(b).into())
    }

    /// The sum of the products, in one buffer on the stack.
    pub(super) fn sum_of_products<'a>(pairs: impl Iterator<Item = (&'a Self, &'a Self)> + Clone) -> Self {
        let limbs_of = |value: &Self| value.bits() / 64 + 1;
        let width = pairs.clone().map(|(x, y)| (x.bits() + y.bits() + 32) / 64 + 1).max().unwrap_or(1);
        let mut buffer: SmallVec<[u64; 64]> = SmallVec::from_elem(0, 3 * width);
        let (total, factors) = buffer.split_at_mut(width);
        let (long, short) = factors.split_at_mut(width);
        for (x, y) in pairs.filter(|(x, y)| !x.is_zero() && !y.is_zero()) {
            let (x, y) = if x.bits() < y.bits() { (y, x) } else { (x, y) };
            let short = &mut short[..limbs_of(y)];
            x.write_limbs(long);
            y.write_limbs(short);
            if y.is_negative() {
                limbs::negate(long);
                limbs::negate(short);
            }
            limbs::add_product(total, long, short);
        }
        Self::from_limbs(total)
    }
}

/// Rounds the leading words once, with their last bit set if any later one is.
fn big_to_f64(value: &IBig) -> f64 {
    let (sign, words) = value.as_sign_words();
    let (rest, leading) = words.split_at(words.len().saturating_sub((u128::BITS / Word::BITS) as usize));
    let top = leading.iter().rfold(0, |high, &word| high << Word::BITS | u128::from(word));
    let cut = (u128::BITS - top.leading_zeros()).saturating_sub(63);
    let inexact = top.trailing_zeros() < cut || rest.iter().any(|&word| word != 0);
    let exponent = (u64::from(cut) + rest.len() as u64 * u64::from(Word::BITS)).min(1023);
    let size = ((top >> cut) as i64 | i64::from(inexact)) as f64 * f64::from_bits((1023 + exponent) << 52);
    if sign == Sign::Negative { -size } else { size }
}

/// One step of Euclid's algorithm, which evens out the lengths, then Stein's.
fn word_gcd(a: u64, b: u64) -> u64 {
    let smaller = a.min(b);
    let rest = match a.max(b).checked_rem(smaller) {
        None => return a.max(b),
        Some(0) => return smaller,
        Some(rest) => rest,
    };
    let (mut a, mut b) = (smaller >> smaller.trailing_zeros(), rest >> rest.trailing_zeros());
    while a != b {
        (a, b) = (a.min(b), a.abs_diff(b) >> a.wrapping_sub(b).trailing_zeros());
    }
    a << (smaller | rest).trailing_zeros()
}

impl Default for Int {
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<i64> for Int {
    #[inline]
    fn from(value: i64) -> Self {
        Self(Small(value))
    }
}

impl From<i32> for Int {
    #[inline]
    fn from(value: i32) -> Self {
        Self(Small(value.into()))
    }
}

impl From<i128> for Int {
    #[inline]
    fn from(value: i128) -> Self {
        Self(i64::try_from(value).map_or_else(|_| Big(value.into()), Small))
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Small(a), Small(b)) => a.cmp(b),
            (Big(a), Big(b)) => a.cmp(b),
            (Big(a), Small(_)) => a.sign().cmp(&Sign::Positive).then(Ordering::Greater),
            (Small(_), Big(b)) => Sign::Positive.cmp(&b.sign()).then(Ordering::Less),
        }
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_big(|value| fmt::Display::fmt(value, formatter))
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

macro_rules! ring_operator {
    ($Trait:ident $method:ident, $Assign:ident $assign:ident, $checked:ident) => {
        ring_operator!(@pair $Trait $method $checked, Int, Int);
        ring_operator!(@pair $Trait $method $checked, Int, &Int);
        ring_operator!(@pair $Trait $method $checked, &Int, Int);
        ring_operator!(@pair $Trait $method $checked, &Int, &Int);
        impl<T> $Assign<T> for Int
        where
            for<'a> &'a Int: $Trait<T, Output = Int>,
        {
            #[inline]
            fn $assign(&mut self, other: T) {
                *self = $Trait::$method(&*self, other);
            }
        }
    };
    (@pair $Trait:ident $method:ident $checked:ident, $Left:ty, $Right:ty) => {
        impl $Trait<$Right> for $Left {
            type Output = Int;
            #[inline]
            fn $method(self, other: $Right) -> Int {
                self.combine(&other, i64::$checked, |a, b| $Trait::$method(a, b))
            }
        }
    };
}
ring_operator!(Add add, AddAssign add_assign, checked_add);
ring_operator!(Sub sub, SubAssign sub_assign, checked_sub);
ring_operator!(Mul mul, MulAssign mul_assign, checked_mul);

macro_rules! unary_operators {
    ($Operand:ty) => {
        impl Neg for $Operand {
            type Output = Int;
            #[inline]
            fn neg(self) -> Int {
                Int::ZERO - self
            }
        }
        impl Shl<usize> for $Operand {
            type Output = Int;
            #[inline]
            fn shl(self, bits: usize) -> Int {
                match self.0 {
                    Small(value) if bits < 64 => Int::from(i128::from(value) << bits),
                    _ => Int::from_big(self.with_big(|value| value << bits)),
                }
            }
        }
        /// Rounds down.
        impl Shr<usize> for $Operand {
            type Output = Int;
            #[inline]
            fn shr(self, bits: usize) -> Int {
                match &self.0 {
                    Small(value) => Int(Small(value >> bits.min(63))),
                    Big(value) => Int::from_big(value >> bits),
                }
            }
        }
    };
}
unary_operators!(Int);
unary_operators!(&Int);

impl Sum for Int {
    fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
        values.fold(Self::ZERO, Add::add)
    }
}

impl Product for Int {
    fn product<I: Iterator<Item = Self>>(values: I) -> Self {
        values.fold(Self::ONE, Mul::mul)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDGES: [i128; 9] = [0, 1, -1, 7, -12, (1 << 63) - 1, -(1 << 63), 1 << 63, -(1 << 63) - 1];

    #[test]
    fn agrees_with_i128_across_the_word_boundary() {
        for (a, b) in EDGES.into_iter().flat_map(|a| EDGES.map(|b| (a, b))) {
            let (x, y) = (Int::from(a), Int::from(b));
            assert_eq!(&x + &y, Int::from(a + b));
            assert_eq!(&x - &y, Int::from(a - b));
            assert_eq!(&x * &y, Int::from(a * b));
            let mut negated = x.clone();
            negated.negate();
            assert_eq!((negated, x.to_i128()), (Int::from(-a), Some(a)));
            assert_eq!(x.cmp(&y), a.cmp(&b));
            assert_eq!((&x << 5, &x >> 5), (Int::from(a << 5), Int::from(a >> 5)));
            assert_eq!(Int::from_le_bytes(&a.to_le_bytes()), x);
            let mut bytes = [0; 16];
            x.write_magnitude(&mut bytes);
            assert_eq!(i128::from_be_bytes(bytes), a.abs());
            if b != 0 {
                assert_eq!(x.div_euclid(&y), Int::from(a.div_euclid(b)));
                assert_eq!(x.rem_euclid(&y), Int::from(a.rem_euclid(b)));
                assert!(((&x - x.div_round(&y) * &y) << 1).abs() <= y.abs());
                assert_eq!((&x * &y).div_exact(&y), x);
                assert_eq!((&x * &y).gcd(&y), y.abs());
            }
        }
    }

    #[test]
    fn the_gcd_of_words_is_their_greatest_common_divisor() {
        for (a, b) in (0..70).flat_map(|a| (0..70).map(move |b| (a, b))) {
            let greatest = (1..=a.max(b)).rfind(|divisor| a % divisor == 0 && b % divisor == 0);
            assert_eq!(word_gcd(a, b), greatest.unwrap_or(0));
        }
    }

    #[test]
    fn long_integers_round_to_the_nearest_float() {
        for (shift, low) in (11..1100).flat_map(|shift| [-1, 0, 1].map(|low| (shift, low))) {
            for odd in [(1i64 << 53) + 1, (1 << 53) + 3, -(1 << 54) + 1] {
                let value = (Int::from(odd) << shift) + Int::from(low);
                assert_eq!(value.to_f64(), value.with_big(|value| value.to_f64().value()));
            }
        }
    }

    #[test]
    fn floats_convert_past_their_own_range() {
        let huge = Int::ONE << 5000;
        assert_eq!((&huge * Int::from(3)).ratio(&huge), 3.0);
        assert_eq!(huge.scaled(-0.25), -(&huge >> 2));
        assert_eq!(Int::round(-2f64.powi(200)), -(Int::ONE << 200));
        assert_eq!((Int::round(-2.6), Int::round(f64::NAN)), (Int::from(-3), Int::ZERO));
    }
}
