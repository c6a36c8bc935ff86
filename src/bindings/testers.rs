//! Grids, fitted trees and confidence limits, over numpy arrays.

use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::detached::detached;
use crate::{grid, means, trees};

type Vector<'py, T> = Bound<'py, PyArray1<T>>;

/// A matrix's entries, row after row, and the length of a row.
fn entries<'a, T: Element>(matrix: &'a PyReadonlyArray2<'_, T>) -> PyResult<(&'a [T], usize)> {
    if !matrix.is_c_contiguous() || matrix.is_empty() {
        return Err(PyValueError::new_err("expected a matrix in C order with at least one entry"));
    }
    Ok((matrix.as_slice()?, matrix.shape()[1]))
}

/// The rows of a matrix that holds one column of a table in each.
fn table<'a, T: Element>(columns: &'a PyReadonlyArray2<'_, T>, labels: &[bool]) -> PyResult<Vec<&'a [T]>> {
    let (entries, rows) = entries(columns)?;
    if rows != labels.len() || u32::try_from(rows).is_err() {
        return Err(PyValueError::new_err("expected a label for each row, and fewer than 2^32 rows"));
    }
    Ok(entries.chunks_exact(rows).collect())
}

/// The evidence for structure in the labels, then in at least `permutations` permutations of them.
#[pyfunction]
fn structure_evidence<'py>(
    py: Python<'py>,
    columns: PyReadonlyArray2<'py, u64>,
    labels: PyReadonlyArray1<'py, bool>,
    permutations: usize,
    seed: u64,
) -> PyResult<Vector<'py, f64>> {
    let labels = labels.as_slice()?;
    let columns = table(&columns, labels)?;
    if !(labels.contains(&true) && labels.contains(&false)) {
        return Err(PyValueError::new_err("expected both labels"));
    }
    let width = permutations / 8 + 1;
    let evidence =
        detached(py, None, |watch, _| grid::structure_evidence(&columns, labels, width, seed, watch))?;
    Ok(evidence.into_pyarray(py))
}

/// Numbers the distinct rows in the order in which they first occur.
#[pyfunction]
fn cell_numbers<'py>(py: Python<'py>, cells: PyReadonlyArray2<'py, u64>) -> PyResult<Vector<'py, isize>> {
    let (cells, dimension) = entries(&cells)?;
    Ok(indices(py, py.detach(|| grid::cell_numbers(cells, dimension))))
}

/// The first two occurrences of each row that repeats, one pair after the other.
#[pyfunction]
fn cell_pairs<'py>(py: Python<'py>, cells: PyReadonlyArray2<'py, u64>) -> PyResult<Vector<'py, isize>> {
    let (cells, dimension) = entries(&cells)?;
    Ok(indices(py, py.detach(|| grid::cell_pairs(cells, dimension)).into_flattened()))
}

/// The rows in an order in which every aligned run of 2^k is a cell of a tree of median cuts.
#[pyfunction]
fn median_order<'py>(py: Python<'py>, ranks: PyReadonlyArray2<'py, u64>) -> PyResult<Vector<'py, isize>> {
    let (ranks, dimension) = entries(&ranks)?;
    Ok(indices(py, detached(py, None, |watch, _| grid::median_order(ranks, dimension, watch))?))
}

fn indices(py: Python<'_>, rows: Vec<usize>) -> Vector<'_, isize> {
    PyArray1::from_iter(py, rows.into_iter().map(usize::cast_signed))
}

type TreeArrays<'py> = (Vector<'py, isize>, Vector<'py, f64>, Vector<'py, isize>, Vector<'py, bool>, usize);

/// A tree with at most `leaves` leaves: each node's axis, cut, left child and label, then its size.
#[pyfunction]
fn fit_tree<'py>(
    py: Python<'py>,
    columns: PyReadonlyArray2<'py, f64>,
    labels: PyReadonlyArray1<'py, bool>,
    leaves: usize,
    least_price: f64,
) -> PyResult<TreeArrays<'py>> {
    let labels = labels.as_slice()?;
    let columns = table(&columns, labels)?;
    let (nodes, size) =
        detached(py, None, |watch, _| trees::fit_tree(&columns, labels, leaves, least_price, watch))?;
    Ok((
        indices(py, nodes.iter().map(|node| node.axis).collect()),
        PyArray1::from_iter(py, nodes.iter().map(|node| node.cut)),
        indices(py, nodes.iter().map(|node| node.left).collect()),
        PyArray1::from_iter(py, nodes.iter().map(|node| node.label)),
        size,
    ))
}

/// The labels of a line that minimise errors plus `penalty` times the changes of label.
#[pyfunction]
fn fit_intervals<'py>(
    py: Python<'py>,
    surplus: PyReadonlyArray1<'py, i64>,
    penalty: u32,
) -> PyResult<Vector<'py, bool>> {
    Ok(trees::fit_intervals(surplus.as_slice()?, penalty.into()).into_pyarray(py))
}

/// Gaffke's lower confidence limit for the mean of independent non-negative variables.
#[pyfunction]
fn mean_lower_limit(values: Vec<f64>, level: f64) -> f64 {
    means::mean_lower_limit(&values, level)
}

/// Adds this file's functions to the module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(structure_evidence, module)?)?;
    module.add_function(wrap_pyfunction!(cell_numbers, module)?)?;
    module.add_function(wrap_pyfunction!(cell_pairs, module)?)?;
    module.add_function(wrap_pyfunction!(median_order, module)?)?;
    module.add_function(wrap_pyfunction!(mean_lower_limit, module)?)?;
    module.add_function(wrap_pyfunction!(fit_tree, module)?)?;
    module.add_function(wrap_pyfunction!(fit_intervals, module)?)
}
