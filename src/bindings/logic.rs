//! Formulas as nested tuples, and the Boolean fit.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyTuple};
use rustc_hash::FxHashMap;

use super::detached::detached;
use crate::logic::{self, Bits, Effort, Formula, Gate, Table};

impl FromPyObject<'_, '_> for Formula {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(constant) = object.cast::<PyBool>() {
            return Ok(Self::Constant(constant.is_true()));
        }
        let Ok(node) = object.cast::<PyTuple>() else { return object.extract().map(Self::atom) };
        let gate = match node.get_item(0)?.extract()? {
            "not" => return Ok(!node.get_item(1)?.extract::<Self>()?),
            "and" => Gate::And,
            "or" => Gate::Or,
            "xor" => Gate::Xor,
            other => return Err(PyValueError::new_err(format!("{other:?} is not a gate"))),
        };
        let operands = node.iter().skip(1).map(|operand| operand.extract());
        Ok(Self::join(gate, operands.collect::<PyResult<Vec<_>>>()?))
    }
}

impl<'py> IntoPyObject<'py> for Formula {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self {
            Self::Constant(value) => value.into_bound_py_any(py),
            Self::Literal(atom, true) => atom.into_bound_py_any(py),
            Self::Literal(atom, false) => ("not", atom).into_bound_py_any(py),
            Self::Node(gate, operands) => {
                let name = match gate {
                    Gate::And => "and",
                    Gate::Or => "or",
                    Gate::Xor => "xor",
                };
                let operands = operands.into_iter().map(|operand| operand.into_pyobject(py));
                let items = [name.into_bound_py_any(py)].into_iter().chain(operands);
                Ok(PyTuple::new(py, items.collect::<PyResult<Vec<_>>>()?)?.into_any())
            }
        }
    }
}

/// A short formula over few and cheap atoms that gives each row of signs its label.
#[pyfunction]
#[pyo3(signature = (rows, labels, costs, check=None, quick=false))]
pub fn fit_formula(
    py: Python<'_>,
    rows: Vec<Vec<bool>>,
    labels: Vec<bool>,
    costs: Vec<f64>,
    check: Option<Py<PyAny>>,
    quick: bool,
) -> PyResult<Formula> {
    if rows.len() != labels.len() || rows.iter().any(|row| row.len() != costs.len()) {
        return Err(PyValueError::new_err(
            "expected a label for each row, and a sign in each row for each cost",
        ));
    }
    let rows: Vec<Bits> = rows.into_iter().map(Bits::from_iter).collect();
    let mut first = FxHashMap::default();
    for (index, row) in rows.iter().enumerate() {
        let twin = *first.entry(row).or_insert(index);
        if labels[twin] != labels[index] {
            return Err(PyValueError::new_err(format!(
                "rows {twin} and {index} have equal signs and different labels"
            )));
        }
    }
    let table = Table::from_rows(costs.len(), rows.iter().zip(labels));
    let effort = if quick { Effort::Quick } else { Effort::Thorough };
    detached(py, check.as_ref(), |watch, _| logic::fit_with(&table, &costs, None, effort, watch))
}
