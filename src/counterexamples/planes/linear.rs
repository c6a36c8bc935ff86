//! Gram-Schmidt and lattice reduction on short rows of doubles, stored one after another.

use crate::numeric::{add_scaled, dot, norm, scale};

/// Scales a vector to length 1, unless it is zero, and returns its former length.
#[inline(always)]
pub fn normalise(vector: &mut [f64]) -> f64 {
    let length = norm(vector);
    if length > 0.0 {
        scale(vector, length.recip());
    }
    length
}

/// Leaves of `vector` the direction of its part across orthonormal `axes`, and returns that part's length.
///
/// `along` gets the parts along the axes.
#[inline(always)]
pub fn reject(vector: &mut [f64], axes: &[f64], along: &mut [f64]) -> f64 {
    // The second pass removes what rounding left of the first.
    for pass in 0..2 {
        for (axis, total) in axes.chunks_exact(vector.len()).zip(along.iter_mut()) {
            let part = dot(vector, axis);
            add_scaled(vector, -part, axis);
            *total = if pass == 0 { part } else { *total + part };
        }
    }
    normalise(vector)
}

/// Appends to orthonormal `axes` the direction that `vector` adds, if by more than `least`; returns by how much.
#[inline(always)]
pub fn extend_axes(axes: &mut Vec<f64>, vector: &[f64], least: f64, along: &mut [f64]) -> f64 {
    let start = axes.len();
    axes.extend_from_slice(vector);
    let (earlier, last) = axes.split_at_mut(start);
    let length = reject(&mut last[..vector.len()], earlier, along);
    if length <= least {
        axes.truncate(start);
    }
    length
}

/// A step of [`reduce`].
pub enum Step {
    /// The first row gains this whole multiple of the second.
    Add(usize, f64, usize),
    Swap(usize, usize),
}

/// LLL on independent rows of `width` entries. `mirror` hears of each step, to repeat it exactly.
pub fn reduce(rows: &mut [f64], width: usize, mut mirror: impl FnMut(Step)) {
    unrolled!(width, |width| {
        let count = rows.len() / width;
        let (mut across, mut squares) = (vec![0.0; rows.len()], vec![0.0; count]);
        let mut k = 0;
        // Rounding can make the swaps cycle.
        for _ in 0..100 * count * count {
            let (earlier, later) = rows.split_at_mut(k * width);
            let (axes, own) = across.split_at_mut(k * width);
            let Some(row) = later.get_mut(..width) else { break };
            for (j, (other, axis)) in
                earlier.chunks_exact(width).zip(axes.chunks_exact(width)).enumerate().rev()
            {
                let multiple = dot(row, axis) / squares[j];
                if multiple.abs() > 0.51 {
                    let whole = -libm::rint(multiple);
                    add_scaled(row, whole, other);
                    mirror(Step::Add(k, whole, j));
                }
            }
            let (own, mut last) = (&mut own[..width], 0.0);
            own.copy_from_slice(row);
            for (axis, square) in axes.chunks_exact(width).zip(&squares) {
                last = dot(own, axis) / square;
                add_scaled(own, -last, axis);
            }
            squares[k] = dot(own, own);
            if k > 0 && squares[k] < (0.95 - (last * last).min(0.26)) * squares[k - 1] {
                earlier[(k - 1) * width..].swap_with_slice(row);
                mirror(Step::Swap(k - 1, k));
                k -= 1;
            } else {
                k += 1;
            }
        }
    });
}
