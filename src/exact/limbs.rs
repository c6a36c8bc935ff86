//! Two's complement integers of a fixed number of 64-bit limbs, least significant first.
//!
//! Arithmetic wraps, and never allocates. It is exact whenever the *result* fits.

/// Whether the value is below zero.
#[inline(always)]
pub fn is_negative(x: &[u64]) -> bool {
    x[x.len() - 1] >> 63 == 1
}

/// The limb that extends the value to the left.
#[inline(always)]
pub fn extension(x: &[u64]) -> u64 {
    if is_negative(x) { u64::MAX } else { 0 }
}

/// The least `n` with `-2^n <= x < 2^n`.
#[inline(always)]
pub fn bits(x: &[u64]) -> usize {
    let fill = extension(x);
    x.iter().rposition(|&limb| limb != fill).map_or(0, |i| 64 * i + (x[i] ^ fill).ilog2() as usize + 1)
}

/// The power of two in a value that is not zero.
#[inline(always)]
pub fn trailing_zeros(x: &[u64]) -> usize {
    let lowest = x.iter().position(|&limb| limb != 0).expect("not zero");
    64 * lowest + x[lowest].trailing_zeros() as usize
}

/// Extends the values packed at the start of `all`, of `width` limbs each, to fill it with `wider` each.
#[inline(always)]
pub fn spread(all: &mut [u64], width: usize, wider: usize) {
    // Last value first, so that none is overwritten before it has moved.
    for index in (0..all.len() / wider).rev() {
        let fill = extension(&all[index * width..][..width]);
        all.copy_within(index * width..(index + 1) * width, index * wider);
        all[index * wider + width..][..wider - width].fill(fill);
    }
}

/// `x = -x`.
#[inline(always)]
pub fn negate(x: &mut [u64]) {
    let mut carry = true;
    for limb in x {
        (*limb, carry) = (!*limb).overflowing_add(carry.into());
    }
}

/// `total += x * factor`, over the length of `total`.
#[inline(always)]
fn add_scaled(total: &mut [u64], x: &[u64], factor: u64) {
    let mut carry = 0;
    for (sum, &limb) in total.iter_mut().zip(x) {
        let wide = u128::from(limb) * u128::from(factor) + u128::from(*sum) + carry;
        (*sum, carry) = (wide as u64, wide >> 64);
    }
}

/// `total += x * y`. Zero limbs of a long `y` cost nothing; in a short one, the test would cost more.
#[inline(always)]
pub fn add_product(total: &mut [u64], x: &[u64], y: &[u64]) {
    for (i, &factor) in y.iter().enumerate() {
        if y.len() < 8 || factor != 0 {
            add_scaled(&mut total[i..], x, factor);
        }
    }
}

/// `total += x * y + u * v`. Long values go column by column, where no carry waits for a product.
#[inline(always)]
pub fn add_products(total: &mut [u64], [x, y]: [&[u64]; 2], [u, v]: [&[u64]; 2]) {
    if total.len() < 8 {
        add_product(total, x, y);
        return add_product(total, u, v);
    }
    let mut carry = 0;
    for (column, limb) in total.iter_mut().enumerate() {
        let mut sums = [(carry + u128::from(*limb), 0), (0, 0)];
        let [x, y, u, v] = [x, y, u, v].map(|factor| &factor[..=column]);
        for ((&x, &y), (&u, &v)) in x.iter().zip(y.iter().rev()).zip(u.iter().zip(v.iter().rev())) {
            accumulate(&mut sums[0], u128::from(x) * u128::from(y));
            accumulate(&mut sums[1], u128::from(u) * u128::from(v));
        }
        let [mut sum, (low, high)] = sums;
        accumulate(&mut sum, low);
        (*limb, carry) = (sum.0 as u64, sum.0 >> 64 | u128::from(sum.1 + high) << 64);
    }
}

/// Adds to a sum of three limbs: the lower two, and the highest.
#[inline(always)]
fn accumulate((low, high): &mut (u128, u64), term: u128) {
    let (sum, overflow) = low.overflowing_add(term);
    (*low, *high) = (sum, *high + u64::from(overflow));
}

/// `target = x >> shift`, rounded down.
#[inline(always)]
pub fn shift_right(target: &mut [u64], x: &[u64], shift: usize) {
    let fill = extension(x);
    let mut high = fill;
    for (target, &low) in target.iter_mut().zip(x).rev() {
        *target = ((u128::from(high) << 64 | u128::from(low)) >> (shift % 64)) as u64;
        high = low;
    }
    for _ in 0..shift / 64 {
        target.copy_within(1.., 0);
        target[x.len() - 1] = fill;
    }
}

/// The inverse of an odd limb, by Newton's iteration from the five bits that `3x ^ 2` gets right.
#[inline(always)]
pub fn invert(odd: u64) -> u64 {
    (0..4).fold(odd.wrapping_mul(3) ^ 2, |x, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x))))
}

/// `x = -x / odd` in wrapping arithmetic (Hensel's division); `inverse` inverts `odd[0]`.
#[inline(always)]
pub fn divide_negated(x: &mut [u64], odd: &[u64], inverse: u64) {
    for i in 0..x.len() {
        let digit = x[i].wrapping_mul(inverse).wrapping_neg();
        add_scaled(&mut x[i..], odd, digit);
        x[i] = digit;
    }
}
