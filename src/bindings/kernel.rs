//! Elimination, linear programs, lattices, hyperplanes and separation.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::convert::Rows;
use super::detached::detached;
use crate::exact::simplex::{self, Inequality, Outcome, Point, Weights};
use crate::exact::{Int, elimination, lattice};
use crate::geometry::hyperplane::{self, Hyperplane};
use crate::geometry::separation::{self, Separation, Strictness};

type Check = Option<Py<PyAny>>;
/// A vector with a number: a normal and its offset, or numerators and their denominator.
type Pair = (Vec<Int>, Int);

fn require_length(rows: &[Vec<Int>], length: usize) -> PyResult<()> {
    match rows.iter().position(|row| row.len() != length) {
        Some(i) => {
            Err(PyValueError::new_err(format!("row {i} has {} entries; expected {length}", rows[i].len())))
        }
        None => Ok(()),
    }
}

/// The common length of the rows.
fn dimension(rows: &[Vec<Int>]) -> PyResult<usize> {
    match rows.first().map_or(0, Vec::len) {
        0 => Err(PyValueError::new_err("expected at least one row of at least one entry")),
        length => require_length(rows, length).map(|()| length),
    }
}

/// The determinant of a square matrix.
#[pyfunction]
#[pyo3(signature = (rows, check=None))]
fn determinant(py: Python<'_>, rows: Rows, check: Check) -> PyResult<Int> {
    let Rows(rows) = rows;
    require_length(&rows, rows.len())?;
    detached(py, check.as_ref(), |watch, _| elimination::determinant(&rows, watch))
}

/// Primitive integer vectors that span all that is orthogonal to the rows.
#[pyfunction]
#[pyo3(signature = (rows, check=None))]
fn null_space(py: Python<'_>, rows: Rows, check: Check) -> PyResult<Vec<Vec<Int>>> {
    let Rows(rows) = rows;
    let columns = dimension(&rows)?;
    detached(py, check.as_ref(), |watch, _| elimination::null_space(&rows, columns, watch))
}

/// An LLL-reduced basis of the lattice that the rows generate.
#[pyfunction]
#[pyo3(signature = (rows, check=None))]
fn reduce_lattice(py: Python<'_>, rows: Rows, check: Check) -> PyResult<Vec<Vec<Int>>> {
    let Rows(rows) = rows;
    dimension(&rows)?;
    detached(py, check.as_ref(), |watch, _| lattice::reduce(&rows, watch))
}

/// The normal and offset of the hyperplane through the points, if there is exactly one.
#[pyfunction]
#[pyo3(signature = (points, check=None))]
fn hyperplane_through(py: Python<'_>, points: Rows, check: Check) -> PyResult<Option<Pair>> {
    let Rows(points) = points;
    dimension(&points)?;
    let plane = detached(py, check.as_ref(), |watch, _| hyperplane::through(&points, watch))?;
    Ok(plane.map(|Hyperplane { normal, offset }| (normal, offset)))
}

/// Minimises `objective · x` where `normals[i] · x >= bounds[i]`. Gives a point and weights.
///
/// A best point has the weights that prove it. Without weights the objective is unbounded; without
/// a point the weights are Farkas's certificate.
#[pyfunction]
#[pyo3(signature = (objective, normals, bounds, check=None))]
fn minimize_linear(
    py: Python<'_>,
    objective: Vec<Int>,
    normals: Rows,
    bounds: Vec<Int>,
    check: Check,
) -> PyResult<(Option<Pair>, Option<Weights>)> {
    let Rows(normals) = normals;
    require_length(&normals, objective.len())?;
    if normals.len() != bounds.len() {
        return Err(PyValueError::new_err(format!("{} normals have {} bounds", normals.len(), bounds.len())));
    }
    let system: Vec<_> =
        normals.into_iter().zip(bounds).map(|(normal, bound)| Inequality { normal, bound }).collect();
    let pair = |Point { numerators, denominator }| Some((numerators, denominator));
    Ok(match detached(py, check.as_ref(), |watch, _| simplex::minimize(&objective, &system, watch))? {
        Outcome::Optimal { point, basis } => (pair(point), Some(basis)),
        Outcome::Unbounded(point) => (pair(point), None),
        Outcome::Infeasible(certificate) => (None, Some(certificate)),
    })
}

/// Either a normal and an offset that separate the labels, or weights that prove there are none.
#[pyfunction]
#[pyo3(signature = (points, labels, strict=true, check=None))]
fn separate(
    py: Python<'_>,
    points: Rows,
    labels: Vec<bool>,
    strict: bool,
    check: Check,
) -> PyResult<(Option<Pair>, Option<Weights>)> {
    let Rows(points) = points;
    let dimension = dimension(&points)?;
    if points.len() != labels.len() {
        return Err(PyValueError::new_err(format!("{} points have {} labels", points.len(), labels.len())));
    }
    let strictness = if strict { Strictness::Strict } else { Strictness::NonStrict };
    let separation = detached(py, check.as_ref(), |watch, _| {
        separation::separate(&points, &labels, dimension, strictness, watch)
    })?;
    Ok(match separation {
        Separation::Witness(Hyperplane { normal, offset }) => (Some((normal, offset)), None),
        Separation::Certificate(weights) => (None, Some(weights)),
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(determinant, module)?)?;
    module.add_function(wrap_pyfunction!(null_space, module)?)?;
    module.add_function(wrap_pyfunction!(reduce_lattice, module)?)?;
    module.add_function(wrap_pyfunction!(hyperplane_through, module)?)?;
    module.add_function(wrap_pyfunction!(minimize_linear, module)?)?;
    module.add_function(wrap_pyfunction!(separate, module)?)
}
