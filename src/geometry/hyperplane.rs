//! Hyperplanes through given points.

use crate::exact::Int;
use crate::exact::elimination::null_space;
use crate::exact::vector::dot;
use crate::watch::{Watch, Watched};

/// The points with `normal · x == offset`. The normal is not zero.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Hyperplane {
    /// The coefficients.
    pub normal: Vec<Int>,
    /// The constant.
    pub offset: Int,
}

/// Independent hyperplanes that meet in the affine hull of `points`, of which there is at least one.
///
/// Each normal has coprime entries, and the first that is not zero is positive.
pub fn affine_hull(points: &[impl AsRef<[Int]>], watch: &Watch) -> Watched<Vec<Hyperplane>> {
    let origin = points[0].as_ref();
    let edges = points[1..].iter().map(|point| point.as_ref().iter().zip(origin).map(|(x, y)| x - y));
    let plane = |mut normal: Vec<Int>| {
        if normal.iter().find(|x| !x.is_zero()).is_some_and(Int::is_negative) {
            normal.iter_mut().for_each(Int::negate);
        }
        Hyperplane { offset: dot(&normal, origin), normal }
    };
    Ok(null_space(edges, origin.len(), watch)?.into_iter().map(plane).collect())
}

/// The hyperplane through `points`, if there is exactly one, as for d points in general position.
pub fn through(points: &[impl AsRef<[Int]>], watch: &Watch) -> Watched<Option<Hyperplane>> {
    let mut planes = affine_hull(points, watch)?;
    Ok(planes.pop().filter(|_| planes.is_empty()))
}
