//! Points of one label in one room, and the shapes that they suggest.

use crate::exact::Int;
use crate::exact::lattice::{orthogonal, reduce_under};
use crate::exact::vector::{difference, dot, identity, sum};
use crate::geometry::polynomial::Point;
use crate::probing::arena::units_between;
use crate::probing::lab::Lab;
use crate::probing::room::{Band, Room};
use crate::watch::{Watch, Watched};

/// How much a normal's length counts beside the points' spread along it.
const BREVITY: f64 = 0.05;

pub struct Cluster {
    pub room: Room,
    pub points: Vec<Point>,
    pub label: bool,
}

impl Cluster {
    /// Whether the point is in the room and has the label. If so, it joins.
    pub fn admits(&mut self, lab: &mut Lab, point: Point) -> Watched<bool> {
        let joins = self.room.contains(lab.known, &point) && lab.ask(&point)? == self.label;
        if joins && !self.points.contains(&point) {
            self.points.push(point);
        }
        Ok(joins)
    }

    pub fn dimension(&self) -> usize {
        self.points[0].len()
    }

    pub fn band(&self, normal: &[Int]) -> Band {
        let values = || self.points.iter().map(|point| dot(normal, point));
        Band::between(normal, values().min().unwrap_or_default(), values().max().unwrap_or_default())
    }

    pub fn extent(&self) -> f64 {
        self.points.iter().map(|point| units_between(point, &self.points[0])).fold(1.0, f64::max)
    }

    pub fn differences(&self) -> Vec<Vec<Int>> {
        self.points[1..].iter().map(|point| difference(point, &self.points[0])).collect()
    }

    /// The way from the first point into the others.
    pub fn outwards(&self) -> Vec<Int> {
        self.differences().iter().fold(vec![Int::ZERO; self.dimension()], |total, step| sum(&total, step))
    }

    /// The equations that all points satisfy.
    pub fn hull(&self, watch: &Watch) -> Watched<Vec<Band>> {
        let normals = orthogonal(&self.differences(), self.dimension(), watch)?.normals;
        Ok(normals.iter().map(|normal| self.band(normal)).collect())
    }

    /// A basis of the integer normals that is short in the points' spread plus `brevity` times its length.
    pub fn flat_normals(&self, brevity: f64, watch: &Watch) -> Watched<Vec<Vec<Int>>> {
        let differences = self.differences();
        let place = |normal: &[Int], image: &mut [f64]| {
            let spread = differences.iter().map(|step| dot(normal, step).to_f64());
            let length = normal.iter().map(|c| c.to_f64() * brevity);
            image.iter_mut().zip(spread.chain(length)).for_each(|(x, value)| *x = value);
        };
        let mut normals = identity(self.dimension());
        reduce_under(&mut normals, differences.len() + self.dimension(), place, watch)?;
        Ok(normals)
    }

    /// The bands along a basis of the integer normals, narrowest first, each with its spread.
    pub fn flat_bands(&self, watch: &Watch) -> Watched<Vec<(f64, Band)>> {
        let normals = self.flat_normals(BREVITY, watch)?;
        let spread = |band: Band| {
            (
                (&band.high - &band.low).to_f64() + BREVITY * dot(&band.normal, &band.normal).to_f64().sqrt(),
                band,
            )
        };
        let mut bands: Vec<(f64, Band)> = normals.iter().map(|normal| spread(self.band(normal))).collect();
        bands.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(bands)
    }

    /// Each run of new flat bands after which the spread grows by this factor.
    pub fn enclosures(&self, factor: f64, watch: &Watch) -> Watched<Vec<Vec<Band>>> {
        let bands = self.flat_bands(watch)?;
        let counts = (self.room.slabs().count() + 1..bands.len())
            .filter(|&count| bands[count].0 > factor * bands[count - 1].0.max(2.0));
        Ok(counts.map(|count| bands[..count].iter().map(|(_, band)| band.clone()).collect()).collect())
    }
}

/// The grid point nearest to the points' mean.
pub fn centre(points: &[Point]) -> Point {
    let total = points[1..].iter().fold(points[0].clone(), |total, point| sum(&total, point));
    total.iter().map(|x| x.div_round(&Int::from(points.len() as i64))).collect()
}
