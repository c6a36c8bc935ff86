//! The halfspaces that agree with some examples, under one guess of the corner.
//!
//! The guess reflects the cube so that its corner is 0. A hyperplane cuts the segment from 0 to the
//! anchor `(n, .., n) - e_i` at the share `λ_i`. In `u_i = 1 / λ_i` every condition is linear and
//! strict: with `D = nd - 1` and `B_j(x) = nΣx - D x_j`, a point has the corner's label where
//! `B(x) · u < D`, and the anchors ask for `u_j > 1`.

use super::Example;
use crate::exact::Int;
use crate::exact::simplex::{self, Inequality, Outcome};
use crate::exact::vector::{identity, negated, primitive};
use crate::watch::{Watch, Watched};

/// A share `λ` of a segment. The denominator is positive.
#[derive(Debug, Clone)]
pub struct Share {
    pub numerator: Int,
    pub denominator: Int,
}

impl Share {
    pub fn is_below(&self, other: &Self) -> bool {
        &self.numerator * &other.denominator < &other.numerator * &self.denominator
    }
}

/// An end of a segment.
#[derive(Clone, Copy)]
pub enum Side {
    Corner,
    Anchor,
}

/// One end of an open range of shares.
pub struct End {
    pub share: Share,
    /// The slots of the examples that alone give this end: at most one for each free cut.
    pub basis: Vec<usize>,
}

/// A guess of the corner and its label.
#[derive(Clone, Copy)]
pub struct Corner<'a> {
    pub dimension: usize,
    pub side: &'a Int,
    /// Bit 0 says that the corner is false, and bit `j + 1` reflects coordinate `j`.
    pub guess: usize,
}

impl Corner<'_> {
    fn label(&self) -> bool {
        self.guess & 1 == 0
    }

    fn reflects(&self, axis: usize) -> bool {
        self.guess >> (axis + 1) & 1 == 1
    }

    fn diagonal(&self) -> Int {
        self.side * Int::from(self.dimension as i64) - Int::ONE
    }

    /// The symmetric map `B`.
    fn skew(&self, vector: &[Int]) -> Vec<Int> {
        let (total, diagonal) = (self.side * vector.iter().cloned().sum::<Int>(), self.diagonal());
        vector.iter().map(|x| &total - &diagonal * x).collect()
    }

    fn condition(&self, (point, label): &Example) -> Inequality {
        let reflect = |(j, x): (usize, &Int)| if self.reflects(j) { self.side - x } else { x.clone() };
        let normal = self.skew(&point.iter().enumerate().map(reflect).collect::<Vec<_>>());
        if *label == self.label() {
            Inequality { normal: negated(&normal), bound: -self.diagonal() }
        } else {
            Inequality { normal, bound: self.diagonal() }
        }
    }

    /// The true side of the hyperplane through all `dimension` cuts.
    pub fn halfspace(&self, cuts: &[Share]) -> Inequality {
        let scale: Int = cuts.iter().map(|cut| cut.numerator.clone()).product();
        let inverses: Vec<Int> =
            cuts.iter().map(|cut| scale.div_euclid(&cut.numerator) * &cut.denominator).collect();
        let (mut weights, mut limit) = (self.skew(&inverses), self.diagonal() * scale);
        for (_, weight) in weights.iter_mut().enumerate().filter(|&(j, _)| self.reflects(j)) {
            limit -= &*weight * self.side;
            *weight = -&*weight;
        }
        weights.push(limit);
        let mut normal = primitive(&weights);
        let limit = normal.pop().expect("the limit");
        if self.label() {
            Inequality { normal: negated(&normal), bound: -limit }
        } else {
            Inequality { normal, bound: limit + Int::ONE }
        }
    }
}

/// What each example asks of the cuts that are not fixed yet, in the variables `scale * u_j`.
pub struct Slice {
    /// By slot. They are strict.
    conditions: Vec<Option<Inequality>>,
    free: usize,
    scale: Int,
}

impl Slice {
    /// No cut is fixed.
    pub fn new(corner: Corner, slots: &[Option<Example>]) -> Self {
        let conditions =
            slots.iter().map(|slot| slot.as_ref().map(|example| corner.condition(example))).collect();
        Self { conditions, free: corner.dimension, scale: Int::ONE }
    }

    /// Fixes the first free cut, at a positive share.
    pub fn fix(&self, cut: &Share) -> Self {
        let value = &self.scale * &cut.denominator;
        let substitute = |Inequality { normal, bound }: &Inequality| Inequality {
            normal: normal[1..].to_vec(),
            bound: bound * &cut.numerator - &normal[0] * &value,
        };
        let conditions = self.conditions.iter().map(|condition| condition.as_ref().map(substitute)).collect();
        Self { conditions, free: self.free - 1, scale: &self.scale * &cut.numerator }
    }

    /// The conditions of the examples in `slots`, none of them vacant, then those of the anchors.
    fn system(&self, slots: &[usize]) -> impl Iterator<Item = Inequality> {
        let anchors =
            identity(self.free).into_iter().map(|normal| Inequality { normal, bound: self.scale.clone() });
        slots.iter().map(|&slot| self.conditions[slot].clone().expect("an example")).chain(anchors)
    }

    /// Whether any cuts satisfy these examples. Only then are the ends those of an open range.
    pub fn admits(&self, slots: &[usize], watch: &Watch) -> Watched<bool> {
        // With a free, positive unit for the bounds, every strict inequality can hold by a margin of 1.
        let unit = Inequality { normal: vec![Int::ZERO; self.free], bound: -Int::ONE };
        let with_margin = |Inequality { mut normal, bound }| {
            normal.push(-bound);
            Inequality { normal, bound: Int::ONE }
        };
        let system: Vec<_> = self.system(slots).chain([unit]).map(with_margin).collect();
        Ok(simplex::solve(&system, self.free + 1, watch)?.is_ok())
    }

    /// How near to one side the first free cut can come; `None` if the examples contradict each other.
    pub fn end(&self, slots: &[usize], side: Side, watch: &Watch) -> Watched<Option<End>> {
        let mut objective = vec![Int::ZERO; self.free];
        objective[0] = Int::from(match side {
            Side::Corner => -1,
            Side::Anchor => 1,
        });
        Ok(match simplex::minimize(&objective, &self.system(slots).collect::<Vec<_>>(), watch)? {
            Outcome::Optimal { mut point, basis } => Some(End {
                share: Share {
                    numerator: &self.scale * point.denominator,
                    denominator: point.numerators.swap_remove(0),
                },
                basis: basis.iter().filter_map(|&(index, _)| slots.get(index).copied()).collect(),
            }),
            Outcome::Unbounded(_) => {
                Some(End { share: Share { numerator: Int::ZERO, denominator: Int::ONE }, basis: Vec::new() })
            }
            Outcome::Infeasible(_) => None,
        })
    }
}
