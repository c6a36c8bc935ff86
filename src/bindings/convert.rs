//! Integers across the boundary: a machine word where that holds the value, else signed bytes.

use pyo3::exceptions::PyOverflowError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyInt};

use crate::exact::Int;

impl FromPyObject<'_, '_> for Int {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let py = object.py();
        match object.extract::<i64>() {
            Err(error) if error.is_instance_of::<PyOverflowError>(py) => {
                let whole = object.call_method0(intern!(py, "__index__"))?;
                let length = whole.call_method0(intern!(py, "bit_length"))?.extract::<usize>()? / 8 + 1;
                let signed = [("signed", true)].into_py_dict(py)?;
                let bytes = whole.call_method(intern!(py, "to_bytes"), (length, "little"), Some(&signed))?;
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
        let (bytes, signed) = (PyBytes::new(py, &self.to_le_bytes()), [("signed", true)].into_py_dict(py)?);
        py.get_type::<PyInt>().call_method(intern!(py, "from_bytes"), (bytes, "little"), Some(&signed))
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
