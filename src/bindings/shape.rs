//! The engines' spaces on the way in, and their shapes on the way out.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::exact::Int;
use crate::geometry::polynomial::{Bounds, TooWide};
use crate::geometry::shape::{Comparison, Shape};

impl From<TooWide> for PyErr {
    fn from(error: TooWide) -> Self {
        PyValueError::new_err(error.to_string())
    }
}

impl FromPyObject<'_, '_> for Bounds {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let ends: Vec<(Option<Int>, Option<Int>)> = object.extract()?;
        if ends.is_empty() || ends.iter().any(|ends| matches!(ends, (Some(low), Some(high)) if low > high)) {
            return Err(PyValueError::new_err("expected at least one variable, and no empty range"));
        }
        Ok(Self(ends))
    }
}

impl<'py> IntoPyObject<'py> for Comparison {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let relation = if self.test.equation { "==" } else { ">=" };
        if let Some(modulus) = self.test.modulus {
            let form = PyTuple::new(
                py,
                self.terms.into_iter().map(|(coefficient, monomial)| (coefficient, monomial[0])),
            )?;
            let remainder =
                py.import("facetry.rules.terms")?.call_method1("Division", ("%", form, 0, modulus))?;
            return ([(1, (remainder,))], relation, self.bound).into_pyobject(py);
        }
        let terms = self
            .terms
            .into_iter()
            .map(|(coefficient, monomial)| Ok((coefficient, PyTuple::new(py, monomial)?)));
        (terms.collect::<PyResult<Vec<_>>>()?, relation, self.bound).into_pyobject(py)
    }
}

impl<'py> IntoPyObject<'py> for Shape {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        (self.atoms, self.formula).into_pyobject(py)
    }
}
