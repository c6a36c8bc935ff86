//! The part of the space in which an answer can only be due to what is being probed.

use super::knowledge::{Knowledge, Record};
use crate::exact::Int;
use crate::exact::vector::{dot, floats};
use crate::logic::Bits;
use crate::numeric::norm;

/// A slab is thin below this share of its normal's swing over the box.
const THIN: f64 = 1.0 / 64.0;

/// A slab or an equation that random points would miss: `low <= normal · x <= high`.
#[derive(Clone, PartialEq, Eq)]
pub struct Band {
    pub normal: Vec<Int>,
    /// If there is one, the band repeats: it bounds the remainder by this.
    pub modulus: Option<Int>,
    pub low: Int,
    pub high: Int,
}

impl Band {
    pub fn between(normal: &[Int], low: Int, high: Int) -> Self {
        Self { normal: normal.to_vec(), modulus: None, low, high }
    }

    pub fn value(&self, point: &[Int]) -> Int {
        let value = dot(&self.normal, point);
        self.modulus.as_ref().map_or_else(|| value.clone(), |modulus| value.rem_euclid(modulus))
    }

    pub fn contains(&self, point: &[Int]) -> bool {
        let value = self.value(point);
        self.low <= value && value <= self.high
    }

    /// The distance between its walls, in grid units.
    pub fn thickness(&self) -> f64 {
        (&self.high - &self.low).to_f64() / norm(&floats(&self.normal))
    }

    pub fn is_equation(&self) -> bool {
        self.low == self.high
    }

    pub fn is_oblique(&self) -> bool {
        self.normal.iter().filter(|c| !c.is_zero()).count() > 1
    }
}

#[derive(Clone)]
enum Walls {
    /// These atoms keep these signs, and this label counts as inside.
    Signs { atoms: Vec<usize>, signs: Bits, inside: bool },
    /// This atom decides the formula, and the points where it holds count as inside.
    Deciding(usize),
}

#[derive(Clone)]
pub struct Room {
    walls: Walls,
    pub bands: Vec<Band>,
}

impl Room {
    /// The cell of a record, whose label counts as inside.
    pub fn cell(known: &Knowledge, record: usize) -> Self {
        Self::around(known, record, |_| true)
    }

    /// The cell of a record under the chosen atoms alone.
    pub fn around(known: &Knowledge, record: usize, chosen: impl Fn(usize) -> bool) -> Self {
        let record = &known.records[record];
        let atoms: Vec<usize> = (0..known.atoms.len()).filter(|&atom| chosen(atom)).collect();
        let bands = [slabs(known, &atoms, &record.signs), cycles(known, &atoms, &record.signs)].concat();
        Self { walls: Walls::Signs { atoms, signs: record.signs.clone(), inside: record.label }, bands }
    }

    /// Where an atom decides the formula, as it does at this record.
    pub fn deciding(known: &Knowledge, record: usize, atom: usize) -> Self {
        Self { walls: Walls::Deciding(atom), ..Self::around(known, record, |other| other != atom) }
    }

    /// The label that puts a point inside, or `None` for a point out of the room.
    pub fn inside_label(&self, known: &Knowledge, point: &[Int]) -> Option<bool> {
        if !known.arena.bounds.contains(point) {
            return None;
        }
        let Walls::Signs { atoms, signs, inside } = &self.walls else {
            return self.inside_label_of(known, &known.signs(point));
        };
        let lifted = known.lift.apply(point);
        atoms.iter().all(|&atom| known.atoms[atom].holds(&lifted) == signs.get(atom)).then_some(*inside)
    }

    /// The same for a point's signs.
    pub fn inside_label_of(&self, known: &Knowledge, own: &Bits) -> Option<bool> {
        match &self.walls {
            Walls::Signs { atoms, signs, inside } => {
                atoms.iter().all(|&atom| own.get(atom) == signs.get(atom)).then_some(*inside)
            }
            Walls::Deciding(atom) => {
                let mut signs = own.clone();
                let [without, with] = [false, true].map(|sign| {
                    signs.set(*atom, sign);
                    known.formula.holds(&signs)
                });
                (without != with).then_some(with)
            }
        }
    }

    pub fn contains(&self, known: &Knowledge, point: &[Int]) -> bool {
        self.inside_label(known, point).is_some()
    }

    pub fn holds(&self, known: &Knowledge, record: &Record) -> bool {
        self.inside_label_of(known, &record.signs).is_some()
    }

    /// Whether the atom is a wall of one of the bands.
    pub fn is_band_wall(&self, known: &Knowledge, atom: usize) -> bool {
        let normal = &known.atoms[atom].halfspace.normal;
        self.slabs().any(|band| normal.starts_with(&band.normal))
    }

    /// The bands that do not repeat.
    pub fn slabs(&self) -> impl Iterator<Item = &Band> {
        self.bands.iter().filter(|band| band.modulus.is_none())
    }

    /// The shortest step along an axis that is sure to keep every remainder.
    pub fn stride(&self, axis: usize) -> Int {
        let moduli = self
            .bands
            .iter()
            .filter(|band| !band.normal[axis].is_zero())
            .filter_map(|band| band.modulus.as_ref());
        moduli.fold(Int::ONE, |stride, modulus| modulus.div_euclid(&modulus.gcd(&stride)) * stride)
    }
}

/// The thin slabs between parallel atoms that hold a point of these signs.
fn slabs(known: &Knowledge, atoms: &[usize], signs: &Bits) -> Vec<Band> {
    let with_sign = |sign: bool| {
        let atoms =
            atoms.iter().filter(move |&&atom| signs.get(atom) == sign).map(|&atom| &known.atoms[atom]);
        atoms.filter(|atom| atom.is_linear(&known.lift)).map(|atom| &atom.halfspace)
    };
    let mut bands: Vec<Band> = Vec::new();
    for floor in with_sign(true) {
        let ceilings = with_sign(false).filter(|other| other.normal == floor.normal);
        let Some(ceiling) = ceilings.map(|other| &other.bound).min() else { continue };
        let normal = &floor.normal[..known.lift.dimension()];
        let band = Band::between(normal, floor.bound.clone(), ceiling - Int::ONE);
        if (&band.high - &band.low).to_f64() < THIN * known.arena.swing(normal) {
            match bands.iter_mut().find(|other| other.normal == normal) {
                Some(other) => other.low = other.low.clone().max(band.low),
                None => bands.push(band),
            }
        }
    }
    bands
}

/// The ranges of remainders that hold a point of these signs.
fn cycles(known: &Knowledge, atoms: &[usize], signs: &Bits) -> Vec<Band> {
    let mut bands: Vec<Band> = Vec::new();
    for &index in atoms {
        let (atom, Some(modulus)) = (&known.atoms[index].halfspace, known.atoms[index].modulus()) else {
            continue;
        };
        let normal = &atom.normal[..known.lift.dimension()];
        let place =
            bands.iter().position(|band| band.normal == normal && band.modulus.as_ref() == Some(modulus));
        let place = place.unwrap_or_else(|| {
            bands.push(Band {
                modulus: Some(modulus.clone()),
                ..Band::between(normal, Int::ZERO, modulus - Int::ONE)
            });
            bands.len() - 1
        });
        let band = &mut bands[place];
        if signs.get(index) {
            band.low = band.low.clone().max(atom.bound.clone());
        } else {
            band.high = band.high.clone().min(&atom.bound - Int::ONE);
        }
    }
    bands
}
