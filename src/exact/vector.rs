//! Integer vectors.

use super::Int;

/// The inner product, in a 128-bit accumulator while that holds it.
#[inline]
pub fn dot(a: &[Int], b: &[Int]) -> Int {
    let in_words = a.iter().zip(b).try_fold(0i128, |total, (x, y)| {
        total.checked_add(i128::from(x.to_i64()?) * i128::from(y.to_i64()?))
    });
    in_words.map_or_else(|| Int::sum_of_products(a.iter().zip(b)), Int::from)
}

/// `a + b`.
pub fn sum(a: &[Int], b: &[Int]) -> Vec<Int> {
    a.iter().zip(b).map(|(x, y)| x + y).collect()
}

/// `a - b`.
pub fn difference(a: &[Int], b: &[Int]) -> Vec<Int> {
    a.iter().zip(b).map(|(x, y)| x - y).collect()
}

/// `-a`.
pub fn negated(a: &[Int]) -> Vec<Int> {
    a.iter().map(|x| -x).collect()
}

/// The nearest floats.
pub fn floats(a: &[Int]) -> Vec<f64> {
    a.iter().map(Int::to_f64).collect()
}

/// `target += factor * step`.
#[inline]
pub fn add_multiple(target: &mut [Int], factor: &Int, step: &[Int]) {
    if !factor.is_zero() {
        for (x, y) in target.iter_mut().zip(step) {
            *x = &*x + factor * y;
        }
    }
}

/// The greatest common divisor of the entries; zero for the zero vector.
pub fn content(a: &[Int]) -> Int {
    let mut divisor = Int::ZERO;
    for x in a {
        divisor = divisor.gcd(x);
        if divisor == Int::ONE {
            break;
        }
    }
    divisor
}

/// Divides the entries by their greatest common divisor.
pub fn make_primitive(a: &mut [Int]) {
    let divisor = content(a);
    if divisor > Int::ONE {
        a.iter_mut().for_each(|x| *x = x.div_exact(&divisor));
    }
}

/// The vector with the same direction and coprime entries.
pub fn primitive(a: &[Int]) -> Vec<Int> {
    let mut copy = a.to_vec();
    make_primitive(&mut copy);
    copy
}

/// The rows of the identity matrix.
pub fn identity(size: usize) -> Vec<Vec<Int>> {
    (0..size).map(|i| (0..size).map(|j| Int::from(i32::from(i == j))).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_product_of_long_vectors_is_the_sum_of_its_terms() {
        let edges = [0, 1, 63, 64, 127, 128, 700].into_iter().flat_map(|shift| {
            [-1, 0, 1].into_iter().flat_map(move |step| {
                let value = (Int::ONE << shift) + Int::from(step);
                [-&value, value]
            })
        });
        let values: Vec<Int> = edges.collect();
        for (a, b) in values.windows(3).flat_map(|a| values.windows(5).map(move |b| (a, b))) {
            let b = [b[4].clone(), b[1].clone(), b[0].clone()];
            assert_eq!(dot(a, &b), a.iter().zip(&b).map(|(x, y)| x * y).sum::<Int>());
        }
    }
}
