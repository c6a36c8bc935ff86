//! Integers across the boundary: a machine word where that holds the value, else signed bytes.

use pyo3::exceptions::PyOverflowError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyBytes, PyDict, PyInt};

use crate::exact::Int;

/// The keyword arguments `signed=True`.
fn signed(py: Python<'_>) -> PyResult<&Bound<'_, PyDict>> {
    static KEYWORDS: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
    let make = || [(intern!(py, "signed"), true)].into_py_dict(py).map(Bound::unbind);
    Ok(KEYWORDS.get_or_try_init(py, make)?.bind(py))
}

impl FromPyObject<'_, '_> for Int {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let py = object.py();
        match object.extract::<i64>() {
            Err(error) if error.is_instance_of::<PyOverflowError>(py) => {
                let whole = object.call_method0(intern!(py, "__index__"))?;
                let length = whole.call_method0(intern!(py, "bit_length"))?.extract::<usize>()? / 8 + 1;
                let bytes = whole.call_method(
                    intern!(py, "to_bytes"),
                    (length, intern!(py, "little")),
                    Some(signed(py)?),
                )?;
                Ok(Self::from_le_bytes(bytes.cast::<PyBytes>()?.as_bytes()))
            }
            word => word.map(Self::from),
        }
    }
}

impl<'py> IntoPyObject<'py> for &Int {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if let Some(word) = self.to_i64() {
            return Ok(word.into_pyobject(py)?.into_any());
        }
        let bytes = PyBytes::new(py, &self.to_le_bytes());
        py.get_type::<PyInt>().call_method(
            intern!(py, "from_bytes"),
            (bytes, intern!(py, "little")),
            Some(signed(py)?),
        )
    }
}

impl<'py> IntoPyObject<'py> for Int {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        (&self).into_pyobject(py)
    }
}
