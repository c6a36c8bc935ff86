//! The space-bounded halfspace learner. Python holds its memory.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::detached::detached;
use crate::exact::Int;
use crate::geometry::nested::{Example, Kept, Midpoint, NestedSearch};

/// A run may try each of the `2^(d + 1)` corners, and each try is a linear program.
const MAX_DIMENSION: usize = 16;

/// Nested binary search for a halfspace on `{0..side}^dimension`.
#[pyclass(frozen, module = "facetry._core", name = "NestedSearch")]
pub struct PyNestedSearch(NestedSearch);

impl PyNestedSearch {
    fn require_fitting(&self, slots: &[Option<Example>], extra: usize) -> PyResult<()> {
        let NestedSearch { dimension, .. } = self.0;
        if slots.len() > self.0.capacity() + extra
            || slots.iter().flatten().any(|(point, _)| point.len() != dimension)
        {
            return Err(PyValueError::new_err(format!(
                "expected at most {} examples of {dimension} coordinates",
                self.0.capacity()
            )));
        }
        Ok(())
    }
}

#[pymethods]
impl PyNestedSearch {
    #[classattr]
    const MAX_DIMENSION: usize = MAX_DIMENSION;

    #[new]
    fn new(dimension: usize, side: Int, plain: bool, last_phase: usize) -> PyResult<Self> {
        if !(1..=MAX_DIMENSION).contains(&dimension) || side < Int::from(2) {
            return Err(PyValueError::new_err(format!(
                "expected 1 to {MAX_DIMENSION} dimensions, and a side of at least 2"
            )));
        }
        let midpoint = if plain { Midpoint::Plain } else { Midpoint::Dyadic };
        Ok(Self(NestedSearch { dimension, side, midpoint, last_phase }))
    }

    /// The normal and bound of `normal · x >= bound`, unless the memory contradicts itself.
    #[pyo3(signature = (phase, slots, check=None))]
    fn hypothesis(
        &self,
        py: Python<'_>,
        phase: usize,
        slots: Vec<Option<Example>>,
        check: Option<Py<PyAny>>,
    ) -> PyResult<Option<(Vec<Int>, Int)>> {
        self.require_fitting(&slots, 0)?;
        let halfspace = detached(py, check.as_ref(), |watch, _| self.0.hypothesis(phase, slots, watch))?;
        Ok(halfspace.map(|halfspace| (halfspace.normal, halfspace.bound)))
    }

    /// The next phase, and the slot that each kept example comes from; None if no phase is left.
    #[pyo3(signature = (phase, slots, check=None))]
    fn update(
        &self,
        py: Python<'_>,
        phase: usize,
        slots: Vec<Option<Example>>,
        check: Option<Py<PyAny>>,
    ) -> PyResult<Option<(usize, Kept)>> {
        self.require_fitting(&slots, 1)?;
        if slots.get(self.0.capacity()).is_none_or(Option::is_none) {
            return Err(PyValueError::new_err("expected every slot of the memory, then the counterexample"));
        }
        detached(py, check.as_ref(), |watch, _| self.0.update(phase, &slots, watch))
    }
}
