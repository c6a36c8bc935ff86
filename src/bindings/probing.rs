//! The probing engine as a Python class.

use pyo3::create_exception;
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::detached::detached;
use crate::exact::Int;
use crate::geometry::polynomial::{Bounds, Lift, Point};
use crate::geometry::shape::Shape;
use crate::probing::{self, MAX_ATOMS, Setting};

create_exception!(facetry._core, TooComplex, PyException, "No rule within the engine's limit of atoms fits.");

/// Learns a Boolean function of halfspaces by asking about points of its own choice.
#[pyclass(module = "facetry._core")]
pub struct Prober(probing::Prober);

#[pymethods]
impl Prober {
    #[new]
    #[pyo3(signature = (bounds, degree, seed, alone, workers=1, categories=Vec::new(), moduli=Vec::new()))]
    fn new(
        bounds: Bounds,
        degree: usize,
        seed: u64,
        alone: bool,
        workers: usize,
        categories: Vec<usize>,
        moduli: Vec<Int>,
    ) -> PyResult<Self> {
        let lift = Lift::new(bounds.0.len(), degree)?;
        Ok(Self(probing::Prober::new(bounds, lift, Setting { seed, alone, workers, categories, moduli })))
    }

    /// Adds a labelled point.
    fn tell(&mut self, point: Point, label: bool) -> PyResult<()> {
        let refusal =
            || PyValueError::new_err("the point is out of bounds, or was seen with the other label");
        self.0.tell(point, label).then_some(()).ok_or_else(refusal)
    }

    /// Asks about new points until a short shape fits all that it has seen.
    #[pyo3(signature = (ask, check=None))]
    fn propose(&mut self, py: Python<'_>, ask: Py<PyAny>, check: Option<Py<PyAny>>) -> PyResult<Shape> {
        let shape = detached(py, check.as_ref(), |watch, interpreter| {
            let mut oracle = |points: &[Point]| interpreter.call(|py| labels(ask.bind(py), points));
            self.0.propose(&mut oracle, watch)
        })?;
        shape.ok_or_else(|| TooComplex::new_err(format!("no rule of up to {MAX_ATOMS} atoms was found")))
    }

    /// The best shape so far.
    fn best(&self, py: Python<'_>) -> PyResult<Shape> {
        detached(py, None, |watch, _| self.0.best(watch))
    }
}

fn labels(ask: &Bound<'_, PyAny>, points: &[Point]) -> PyResult<Vec<bool>> {
    let batch = points.iter().map(|point| PyTuple::new(ask.py(), point)).collect::<PyResult<Vec<_>>>()?;
    let labels: Vec<bool> = ask.call1((batch,))?.extract()?;
    if labels.len() != points.len() {
        return Err(PyValueError::new_err(format!("expected {} labels, got {}", points.len(), labels.len())));
    }
    Ok(labels)
}
