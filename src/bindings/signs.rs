//! A rule's labels on many points.

use std::num::NonZeroUsize;
use std::ops::Range;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::detached::detached;
use crate::exact::Int;
use crate::geometry::signs::{BLOCK_ROWS, Block, Column, Sum, Words};
use crate::logic::{Bits, Formula};

impl FromPyObject<'_, '_> for Sum {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        object.extract().map(|(products, constant)| Self { products, constant })
    }
}

/// A column: every so many words of a contiguous array, or a list.
#[derive(FromPyObject)]
pub enum Given<'py> {
    Words(PyReadonlyArray1<'py, i64>, NonZeroUsize),
    Wide(Vec<Int>),
}

/// A given column that can leave the interpreter.
enum View<'a> {
    Words(&'a [i64], usize),
    Wide(&'a [Int]),
}

impl View<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Words(words, stride) => words.len().div_ceil(*stride),
            Self::Wide(values) => values.len(),
        }
    }

    fn load(&self, rows: Range<usize>, column: &mut Column) {
        match (self, column) {
            (&Self::Words(source, stride), Column::Words(words)) => {
                words.gather(&source[rows.start * stride..], stride, rows.len())
            }
            (Self::Wide(values), column) => *column = Column::of_integers(values[rows].to_vec()),
            (Self::Words(..), Column::Wide(_)) => unreachable!("words are loaded into words"),
        }
    }
}

/// The label of each row, or the row and column of a value outside its bounds.
type Labelled<'py> = (Option<Bound<'py, PyArray1<bool>>>, Option<(usize, usize)>);

/// Labels points under a formula over sums that are at least zero or, if flagged, zero.
///
/// Each division `(sum, divisor, remainder)` adds a column for later sums to use.
#[pyfunction]
pub fn label_points<'py>(
    py: Python<'py>,
    rows: usize,
    columns: Vec<Given<'py>>,
    bounds: Vec<(Option<Int>, Option<Int>)>,
    divisions: Vec<(Sum, Int, bool)>,
    atoms: Vec<(Sum, bool)>,
    formula: Formula,
) -> PyResult<Labelled<'py>> {
    let views = columns.iter().map(|column| match column {
        Given::Words(words, stride) => Ok(View::Words(words.as_slice()?, stride.get())),
        Given::Wide(values) => Ok(View::Wide(values)),
    });
    let views = views.collect::<PyResult<Vec<_>>>()?;
    let reads_within =
        |sum: &Sum, count: usize| sum.products.iter().all(|p| p.1.iter().max().is_some_and(|&i| i < count));
    let sound = views.iter().all(|view| view.len() == rows)
        && (views.len()..).zip(&divisions).all(|(count, d)| reads_within(&d.0, count) && d.1.is_positive())
        && atoms.iter().all(|(sum, _)| reads_within(sum, views.len() + divisions.len()))
        && formula.atoms().iter().all(|&atom| atom < atoms.len());
    if !sound {
        return Err(PyValueError::new_err("the columns, divisions, atoms and formula do not fit together"));
    }
    let outcome = detached(py, None, |watch, _| {
        let mut labels = Vec::with_capacity(rows.next_multiple_of(64));
        let mut block = Block { rows: 0, columns: Vec::new() };
        for start in (0..rows).step_by(BLOCK_ROWS) {
            watch.poll()?;
            block.rows = BLOCK_ROWS.min(rows - start);
            block.columns.resize(views.len(), Column::Words(Words::default()));
            for (view, column) in views.iter().zip(&mut block.columns) {
                view.load(start..start + block.rows, column);
            }
            for (index, (column, (low, high))) in block.columns.iter().zip(&bounds).enumerate() {
                if let Some(row) = column.first_outside(low.as_ref(), high.as_ref()) {
                    return Ok(Err((start + row, index)));
                }
            }
            for (sum, divisor, remainder) in &divisions {
                block.columns.push(block.divided(sum, divisor, *remainder));
            }
            let signs: Vec<Bits> = atoms.iter().map(|(sum, equation)| block.signs(sum, *equation)).collect();
            formula.evaluate(&signs, block.rows).unpack_into(&mut labels);
        }
        Ok(Ok(labels))
    })?;
    Ok(outcome.map_or_else(|place| (None, Some(place)), |labels| (Some(labels.into_pyarray(py)), None)))
}
