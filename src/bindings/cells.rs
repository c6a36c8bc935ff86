//! Columns of text, and the numbers in them.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyList, PyString};

use crate::cells::{Cells, Notation};
use crate::exact::Int;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[derive(FromPyObject)]
enum Source<'py> {
    Doubles(PyReadonlyArray1<'py, f64>),
    Singles(PyReadonlyArray1<'py, f32>),
    Integers(PyReadonlyArray1<'py, i64>),
    Texts(Vec<PyBackedStr>),
}

/// The text of a column's cells.
#[pyclass(name = "Cells", module = "facetry._core", frozen)]
pub struct PyCells(Cells);

impl PyCells {
    /// Each number in units of `10^-places`, rounded down.
    pub fn codes(&self, comma: bool, unit: String, places: i32) -> PyResult<Vec<Int>> {
        let notation = Notation { comma, unit };
        let codes = self.0.iter().map(|cell| Some(notation.read(cell)?.units(places)));
        codes.collect::<Option<_>>().ok_or_else(|| PyValueError::new_err("a cell is not a number"))
    }
}

#[pymethods]
impl PyCells {
    #[new]
    fn new(values: Source<'_>) -> Self {
        Self(match values {
            Source::Doubles(values) => Cells::printed(values.as_array()),
            Source::Singles(values) => Cells::printed(values.as_array()),
            Source::Integers(values) => Cells::printed(values.as_array()),
            Source::Texts(texts) => texts.iter().map(|text| &**text).collect(),
        })
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __getitem__(&self, row: usize) -> PyResult<&str> {
        (row < self.0.len()).then(|| self.0.get(row)).ok_or_else(|| PyIndexError::new_err(row))
    }

    /// Every cell.
    fn tolist(&self) -> Vec<&str> {
        self.0.iter().collect()
    }

    /// The cells of the rows where the mask is true.
    fn select(&self, mask: PyReadonlyArray1<'_, bool>) -> Self {
        Self(self.0.iter().zip(mask.as_array()).filter_map(|(cell, &kept)| kept.then_some(cell)).collect())
    }

    /// The distinct cells, and each row's index among them.
    fn distinct<'py>(&self, py: Python<'py>) -> (Vec<&str>, Array<'py, isize>) {
        let (texts, rows) = self.0.distinct();
        (texts, PyArray1::from_iter(py, rows.into_iter().map(|index| index as isize)))
    }

    /// The nearest doubles, NaN where a cell is no number, and the most decimal places that any needs.
    fn numbers<'py>(&self, py: Python<'py>, comma: bool, unit: String) -> (Array<'py, f64>, i32) {
        let (notation, mut places) = (Notation { comma, unit }, 0);
        let floats = self.0.iter().map(|cell| {
            notation.read(cell).map_or(f64::NAN, |numeral| {
                places = places.max(numeral.places());
                numeral.to_f64()
            })
        });
        (PyArray1::from_iter(py, floats), places)
    }

    /// Each number in units of `10^-places`, rounded down: an int64 array if that holds them, else a list.
    fn units<'py>(
        &self,
        py: Python<'py>,
        comma: bool,
        unit: String,
        places: i16,
    ) -> PyResult<Bound<'py, PyAny>> {
        let units = self.codes(comma, unit, places.into())?;
        match units.iter().map(Int::to_i64).collect::<Option<Vec<_>>>() {
            Some(words) => Ok(words.into_pyarray(py).into_any()),
            None => units.into_bound_py_any(py),
        }
    }
}

/// The first `width` columns of these rows. Also each row's length, and its length without blank cells at the end.
#[pyfunction]
pub fn split_columns<'py>(
    rows: &Bound<'py, PyAny>,
    width: usize,
) -> PyResult<(Vec<PyCells>, Array<'py, usize>, Array<'py, usize>)> {
    let py = rows.py();
    let (mut columns, mut lengths, mut reaches) = (vec![Cells::default(); width], Vec::new(), Vec::new());
    for row in rows.try_iter()? {
        py.check_signals()?;
        let (row, mut reach) = (row?.cast_into::<PyList>()?, 0);
        for (index, cell) in row.iter().enumerate() {
            let cell = cell.cast::<PyString>()?.to_str()?;
            if !cell.trim_start().is_empty() {
                reach = index + 1;
            }
            if let Some(column) = columns.get_mut(index) {
                column.push(cell);
            }
        }
        columns.iter_mut().skip(row.len()).for_each(|column| column.push(""));
        lengths.push(row.len());
        reaches.push(reach);
    }
    Ok((columns.into_iter().map(PyCells).collect(), lengths.into_pyarray(py), reaches.into_pyarray(py)))
}
