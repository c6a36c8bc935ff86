//! The search for a rule that fits labelled rows.

use std::time::{Duration, Instant};

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::cells::PyCells;
use super::detached::detached;
use crate::exact::Int;
use crate::fitting::{self, Column, Fit, Options, Points};
use crate::geometry::shape::Shape;
use crate::logic::Bits;

/// A column's codes, or its cells with their notation.
#[derive(FromPyObject)]
enum Codes<'py> {
    Words(PyReadonlyArray1<'py, i64>),
    Written(Bound<'py, PyCells>, bool, String),
    Integers(Vec<Int>),
}

/// Rows of integer codes, to fit rules to.
#[pyclass(name = "Points", module = "facetry._core", frozen)]
pub struct PyPoints(Points);

#[pymethods]
impl PyPoints {
    /// Each column comes with its decimal places, or `None` if its codes are categories.
    #[new]
    fn new(columns: Vec<(Codes<'_>, Option<u16>)>, degree: usize) -> PyResult<Self> {
        let column = |(codes, places): (Codes, Option<u16>)| {
            let codes = match codes {
                Codes::Words(words) => words.as_array().iter().map(|&word| Int::from(word)).collect(),
                Codes::Written(cells, comma, unit) => {
                    cells.get().codes(comma, unit, places.unwrap_or(0).into())?
                }
                Codes::Integers(codes) => codes,
            };
            Ok(Column { codes, places: places.map(u32::from) })
        };
        let columns = columns.into_iter().map(column).collect::<PyResult<Vec<_>>>()?;
        let rows = columns.first().map_or(0, |column| column.codes.len());
        if rows == 0 || columns.iter().any(|column| column.codes.len() != rows) {
            return Err(PyValueError::new_err("expected columns of one length, with at least one row"));
        }
        Ok(Self(Points::new(columns, degree)?))
    }

    /// For each row, the first one with the same codes.
    fn twins<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<isize>> {
        PyArray1::from_iter(py, self.0.twins().into_iter().map(|row| row as isize))
    }

    /// A short rule for the labels of the training rows.
    #[pyo3(signature = (labels, training, seed, *, allowed=None, effort=1.0, seconds=None, starts=Vec::new(), check=None))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn fit(
        &self,
        labels: PyReadonlyArray1<'_, bool>,
        training: PyReadonlyArray1<'_, bool>,
        seed: u64,
        allowed: Option<usize>,
        effort: f64,
        seconds: Option<f64>,
        starts: Vec<Py<PyFit>>,
        check: Option<Py<PyAny>>,
    ) -> PyResult<PyFit> {
        let py = labels.py();
        let [labels, training] =
            [labels, training].map(|mask| mask.as_array().iter().copied().collect::<Bits>());
        if labels.len() != self.0.rows() || training.len() != self.0.rows() || !training.any() {
            return Err(PyValueError::new_err("expected a label for each row, and a row to train on"));
        }
        let left = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok());
        let deadline = left.and_then(|left| Instant::now().checked_add(left));
        let starts = starts.iter().map(|start| &start.get().0).collect();
        let options = Options { allowed, effort, seed, deadline, starts };
        detached(py, check.as_ref(), |watch, _| fitting::fit(&self.0, &labels, &training, &options, watch))
            .map(PyFit)
    }
}

/// A fitted rule.
#[pyclass(name = "Fit", module = "facetry._core", frozen)]
pub struct PyFit(Fit);

#[pymethods]
impl PyFit {
    #[getter]
    fn shape(&self) -> Shape {
        self.0.shape.clone()
    }

    /// The rule's exact value in every row.
    #[getter]
    fn values<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_iter(py, self.0.values.iter())
    }

    /// The bits of the rule and its errors.
    #[getter]
    fn bits(&self) -> f64 {
        self.0.bits
    }

    /// Those bits, as a share of what a constant takes.
    #[getter]
    fn compression(&self) -> f64 {
        self.0.compression
    }

    /// False if time ran out.
    #[getter]
    fn finished(&self) -> bool {
        self.0.finished
    }
}
