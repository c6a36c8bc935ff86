//! The engine that learns from counterexamples alone.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::detached::detached;
use crate::counterexamples::{Learner, MAX_ATOMS};
use crate::geometry::polynomial::{Bounds, Lift, Point};
use crate::geometry::shape::Shape;

/// Proposes shapes that agree with every example told so far.
#[pyclass(module = "facetry._core")]
pub struct Conjecturer(Learner);

#[pymethods]
impl Conjecturer {
    #[classattr]
    const MAX_ATOMS: usize = MAX_ATOMS;

    #[new]
    fn new(bounds: Bounds, degree: usize, seed: u64) -> PyResult<Self> {
        let lift = Lift::new(bounds.0.len(), degree)?;
        Ok(Self(Learner::new(bounds, lift, seed)))
    }

    /// Adds an example, which must not contradict an earlier one.
    fn tell(&mut self, point: Point, label: bool) -> PyResult<()> {
        if !self.0.bounds().contains(&point) {
            return Err(PyValueError::new_err(format!("{point:?} is not a point of the space")));
        }
        self.0.tell(&point, label);
        Ok(())
    }

    /// The next hypothesis, or None if none has at most `MAX_ATOMS` atoms.
    #[pyo3(signature = (check=None))]
    fn propose(&mut self, py: Python<'_>, check: Option<Py<PyAny>>) -> PyResult<Option<Shape>> {
        detached(py, check.as_ref(), |watch, _| self.0.propose(watch))
    }

    /// The best single explanation behind the latest hypothesis.
    fn best(&self) -> Shape {
        self.0.best()
    }
}
