//! Integers across the boundary: a machine word where that holds the value, else bytes.

use pyo3::exceptions::PyOverflowError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyBytes, PyDict, PyInt, PyList};

use crate::exact::Int;

/// What `int` offers for bytes, looked up once.
struct ByteMethods {
    to_bytes: Py<PyAny>,
    from_bytes: Py<PyAny>,
    /// The keyword arguments `signed=True`.
    signed: Py<PyDict>,
}

fn byte_methods(py: Python<'_>) -> PyResult<&ByteMethods> {
    static METHODS: PyOnceLock<ByteMethods> = PyOnceLock::new();
    METHODS.get_or_try_init(py, || {
        Ok(ByteMethods {
            to_bytes: py.get_type::<PyInt>().getattr("to_bytes")?.unbind(),
            from_bytes: py.get_type::<PyInt>().getattr("from_bytes")?.unbind(),
            signed: [(intern!(py, "signed"), true)].into_py_dict(py)?.unbind(),
        })
    })
}

/// Reads an `int` whose absolute value has at most `bits` bits.
fn through_bytes(whole: &Bound<'_, PyAny>, bits: usize) -> PyResult<Int> {
    let py = whole.py();
    let ByteMethods { to_bytes, signed, .. } = byte_methods(py)?;
    let bytes =
        to_bytes.bind(py).call((whole, bits / 8 + 1, intern!(py, "little")), Some(signed.bind(py)))?;
    Ok(Int::from_le_bytes(bytes.cast::<PyBytes>()?.as_bytes()))
}

#[cold]
fn past_a_word(object: &Bound<'_, PyAny>, error: PyErr) -> PyResult<Int> {
    let py = object.py();
    if !error.is_instance_of::<PyOverflowError>(py) {
        return Err(error);
    }
    let whole = object.call_method0(intern!(py, "__index__"))?;
    through_bytes(&whole, whole.call_method0(intern!(py, "bit_length"))?.extract()?)
}

impl FromPyObject<'_, '_> for Int {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        object.extract::<i64>().map(Self::from).or_else(|error| past_a_word(&object, error))
    }
}

/// A matrix of integers, read faster than a `Vec` of `Vec`s where it is a list of lists.
pub struct Rows(pub Vec<Vec<Int>>);

impl FromPyObject<'_, '_> for Rows {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let Ok(list) = object.cast_exact::<PyList>() else { return object.extract().map(Self) };
        let (mut rows, mut bits) = (Vec::with_capacity(list.len()), 0);
        for row in list.iter() {
            let Ok(row) = row.cast_exact::<PyList>() else {
                rows.push(row.extract()?);
                continue;
            };
            let mut entries = Vec::with_capacity(row.len());
            for index in 0..row.len() {
                let entry = row.get_item(index)?;
                // A long entry mostly follows a long one, and guessing so spares an `OverflowError`.
                let long = match (bits > 64).then(|| through_bytes(&entry, bits + 32)) {
                    Some(Ok(long)) => long,
                    _ => match entry.extract::<i64>() {
                        Ok(word) => {
                            entries.push(word.into());
                            bits = 0;
                            continue;
                        }
                        Err(error) => past_a_word(&entry, error)?,
                    },
                };
                bits = long.bits();
                entries.push(long);
            }
            rows.push(entries);
        }
        Ok(Self(rows))
    }
}

impl<'py> IntoPyObject<'py> for &Int {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    #[inline]
    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if let Some(word) = self.to_i64() {
            return Ok(word.into_pyobject(py)?.into_any());
        }
        // A call with `signed=True` would cost more than the negation.
        let bytes = PyBytes::new_with(py, 8 * self.bits().div_ceil(64), |bytes| {
            self.write_magnitude(bytes);
            Ok(())
        })?;
        let size = byte_methods(py)?.from_bytes.bind(py).call1((bytes,))?;
        if self.is_negative() { size.neg() } else { Ok(size) }
    }
}

impl<'py> IntoPyObject<'py> for Int {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    #[inline]
    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        (&self).into_pyobject(py)
    }
}
