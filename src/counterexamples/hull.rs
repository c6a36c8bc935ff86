//! The equations that all positive examples satisfy.
//!
//! No search for inequalities meets a set without volume, so hypotheses keep to these equations until a
//! positive example breaks them.

use crate::exact::Int;
use crate::geometry::hyperplane::affine_hull;
use crate::geometry::polynomial::{Bounds, Halfspace, Lift};
use crate::watch::{Watch, Watched};

/// Solvers are quick on numbers of up to this many bits. Each landing on a flat vouches for as many more.
const SMALL_BITS: usize = 8;

/// The flat that the positive examples span, among the monomials.
#[derive(Default)]
pub struct Hull {
    /// The features of enough examples to span it.
    spanning: Vec<Vec<Int>>,
    equations: Vec<Halfspace>,
    /// How many positive examples have landed on it since it last grew.
    landings: usize,
}

impl Hull {
    /// Takes in a positive example. If interrupted, it changes nothing.
    pub fn widen(&mut self, features: &[Int], lift: &Lift, bounds: &Bounds, watch: &Watch) -> Watched<()> {
        if !self.spanning.is_empty() && self.contains(features) {
            self.landings += 1;
            return Ok(());
        }
        let spanning = [&self.spanning[..], &[features.to_vec()]].concat();
        let mut equations = among(&spanning, &Vec::from_iter(0..lift.dimension()), watch)?;
        if !lift.is_linear() {
            // Products of variables that the linear equations fix would only restate those.
            let mut free = Vec::new();
            for variable in 0..lift.dimension() {
                free.push(variable);
                if !equations.is_empty() && !among(&spanning, &free, watch)?.is_empty() {
                    free.pop();
                }
            }
            // On k values, a k-th power is a sum of lower ones.
            let is_new = |monomial: &[usize]| {
                monomial.chunk_by(usize::eq).all(|power| match &bounds.0[power[0]] {
                    _ if !free.contains(&power[0]) => false,
                    (Some(low), Some(high)) => high - low >= Int::from(power.len() as i64),
                    _ => true,
                })
            };
            let columns: Vec<usize> = (0..features.len()).filter(|&k| is_new(&lift.monomials()[k])).collect();
            equations.extend(among(&spanning, &columns, watch)?);
        }
        (self.spanning, self.equations, self.landings) = (spanning, equations, 0);
        Ok(())
    }

    /// Whether a point with these features satisfies the equations.
    pub fn contains(&self, features: &[Int]) -> bool {
        self.equations.iter().all(|plane| plane.level(features).is_zero())
    }

    /// Whether the flat may be an accident, and has large numbers.
    ///
    /// A solver can search such a flat for minutes, and then answers with negative points that tell little.
    pub fn is_doubtful(&self, variables: usize) -> bool {
        let longest = self.equations.iter().flat_map(|plane| &plane.normal).map(Int::bits).max();
        let far =
            self.spanning.iter().flat_map(|point| &point[..variables]).any(|value| value.bits() > SMALL_BITS);
        let needed = |bits: usize| bits / SMALL_BITS + if far { self.equations.len().min(2) } else { 0 };
        longest.is_some_and(|bits| self.landings < needed(bits))
    }

    /// Each holds where its level is zero.
    pub fn equations(&self) -> &[Halfspace] {
        &self.equations
    }
}

/// Independent equations in some columns that all rows satisfy.
fn among(rows: &[Vec<Int>], columns: &[usize], watch: &Watch) -> Watched<Vec<Halfspace>> {
    let narrow: Vec<Vec<Int>> =
        rows.iter().map(|row| columns.iter().map(|&k| row[k].clone()).collect()).collect();
    let equations = affine_hull(&narrow, watch)?.into_iter().map(|plane| {
        let mut normal = vec![Int::ZERO; rows[0].len()];
        columns.iter().zip(plane.normal).for_each(|(&k, entry)| normal[k] = entry);
        Halfspace { normal, bound: plane.offset }
    });
    Ok(equations.collect())
}
