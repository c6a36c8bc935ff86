//! A surface to probe along, and grid points close to it.

use rand::prelude::*;
use rand_distr::StandardNormal;
use smallvec::SmallVec;

use crate::exact::Int;
use crate::exact::vector::{difference, dot};
use crate::geometry::polynomial::{Lift, Point};
use crate::numeric::{self, add_scaled};
use crate::probing::Random;
use crate::probing::arena::moved;
use crate::probing::cloud::Cloud;
use crate::probing::room::Band;
use crate::watch::{Watch, Watched};

/// Coordinates for planes: a one, then the monomials of `x - origin`.
#[derive(Clone)]
pub struct Chart {
    pub lift: Lift,
    pub origin: Point,
}

impl Chart {
    pub fn features(&self, point: &[Int]) -> Vec<Int> {
        let mut features = Vec::with_capacity(self.lift.monomials().len() + 1);
        features.push(Int::ONE);
        if self.lift.is_linear() {
            features.extend(point.iter().zip(&self.origin).map(|(x, origin)| x - origin));
        } else {
            features.extend_from_slice(&self.lift.apply(&difference(point, &self.origin)));
        }
        features
    }

    pub fn is_flat(&self, plane: &[Int]) -> bool {
        plane[1 + self.origin.len()..].iter().all(Int::is_zero)
    }
}

/// The zeros of a weighted sum of integer planes. Exact products come first, so nothing cancels.
pub struct Surface<'a> {
    pub chart: &'a Chart,
    pub planes: &'a [Vec<Int>],
    pub weights: Vec<f64>,
}

impl Surface<'_> {
    fn height(&self, point: &[Int]) -> f64 {
        let features = self.chart.features(point);
        self.planes
            .iter()
            .zip(&self.weights)
            .map(|(plane, weight)| dot(plane, &features).to_f64() * weight)
            .sum()
    }

    fn slope(&self, step: &[Int]) -> f64 {
        self.planes
            .iter()
            .zip(&self.weights)
            .map(|(plane, weight)| dot(&plane[1..], step).to_f64() * weight)
            .sum()
    }

    /// The direction in which the height rises fastest.
    pub fn gradient(&self, point: &[Int]) -> Vec<f64> {
        let mut gradient = vec![0.0; point.len()];
        self.curve().height(&self.offset(point), &mut gradient);
        gradient
    }

    fn offset(&self, point: &[Int]) -> Floats {
        point.iter().zip(&self.chart.origin).map(|(x, origin)| (x - origin).to_f64()).collect()
    }

    fn curve(&self) -> Curve {
        let coefficient = |column: usize| -> f64 {
            self.planes.iter().zip(&self.weights).map(|(plane, weight)| plane[column].to_f64() * weight).sum()
        };
        let terms = self
            .chart
            .lift
            .monomials()
            .iter()
            .zip(1..)
            .map(|(monomial, column)| (coefficient(column), SmallVec::from_slice(monomial)));
        Curve { constant: coefficient(0), terms: terms.filter(|term| term.0 != 0.0).collect() }
    }
}

type Floats = SmallVec<[f64; 8]>;

/// A polynomial in floats, over offsets from the origin.
struct Curve {
    constant: f64,
    terms: Vec<(f64, SmallVec<[usize; 4]>)>,
}

impl Curve {
    fn height(&self, at: &[f64], gradient: &mut [f64]) -> f64 {
        gradient.fill(0.0);
        let mut height = self.constant;
        for (coefficient, monomial) in &self.terms {
            let mut product = *coefficient;
            for (place, &variable) in monomial.iter().enumerate() {
                gradient[variable] +=
                    monomial[place + 1..].iter().fold(product, |rest, &other| rest * at[other]);
                product *= at[variable];
            }
            height += product;
        }
        height
    }

    /// Newton's steps onto the curve and then rounding; returns the height that is left.
    fn project(&self, at: &mut [f64], radii: &[f64]) -> f64 {
        let mut gradient: Floats = SmallVec::from_elem(0.0, at.len());
        for _ in 0..12 {
            let height = self.height(at, &mut gradient);
            let way: Floats =
                gradient.iter().zip(radii).map(|(slope, radius)| slope * radius * radius).collect();
            let factor = -height / numeric::dot(&way, &gradient);
            add_scaled(at, factor, &way);
            if factor * factor * numeric::dot(&way, &way) < 4.0 {
                break;
            }
        }
        at.iter_mut().for_each(|x| *x = (*x + 0.5).floor());
        self.height(at, &mut gradient)
    }
}

/// Draws grid points near a surface, on which a height of one is the tolerance.
pub struct Tracer<'a> {
    surface: Surface<'a>,
    cloud: Cloud<'a>,
    curve: Option<Curve>,
    radii: Vec<f64>,
    banded: bool,
}

impl<'a> Tracer<'a> {
    pub fn new(
        surface: Surface<'a>,
        steps: Vec<Vec<Int>>,
        bands: &'a [Band],
        radii: Vec<f64>,
        watch: &Watch,
    ) -> Watched<Self> {
        let flat = surface.planes.iter().all(|plane| surface.chart.is_flat(plane));
        let cloud =
            Cloud::new(steps, bands, &radii, |step| if flat { surface.slope(step) } else { 0.0 }, watch)?;
        Ok(Self { curve: (!flat).then(|| surface.curve()), surface, cloud, radii, banded: !bands.is_empty() })
    }

    pub fn is_flat(&self) -> bool {
        self.curve.is_none()
    }

    pub fn into_steps(self) -> Vec<Vec<Int>> {
        self.cloud.into_steps()
    }

    /// A random point around the anchor. On a curve it is the closest of `tries`.
    pub fn draw(&self, anchor: &[Int], tries: usize, rng: &mut Random) -> Point {
        let Some(curve) = &self.curve else {
            return self.cloud.draw(anchor, self.surface.height(anchor), rng);
        };
        let centre = self.surface.offset(anchor);
        let mut best = (f64::INFINITY, centre.clone());
        for _ in 0..tries {
            let scatter = |(x, radius): (&f64, &f64)| x + radius * rng.sample::<f64, _>(StandardNormal);
            let mut at: Floats = centre.iter().zip(&self.radii).map(scatter).collect();
            let miss = curve.project(&mut at, &self.radii).abs();
            if miss < best.0 {
                best = (miss, at);
            }
        }
        self.placed(&best.1)
    }

    /// The grid point on the surface that is near this one.
    pub fn snap(&self, point: Point) -> Point {
        let Some(curve) = &self.curve else {
            return self.cloud.snap(point, |point| self.surface.height(point));
        };
        let mut at = self.surface.offset(&point);
        curve.project(&mut at, &self.radii);
        self.placed(&at)
    }

    fn placed(&self, offset: &[f64]) -> Point {
        let point = moved(&self.surface.chart.origin, offset.iter().copied());
        if self.banded { self.cloud.snap(point, |_| 0.0) } else { point }
    }
}
