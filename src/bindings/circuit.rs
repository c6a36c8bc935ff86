//! Circuits as a Python class.

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::detached::detached;
use crate::circuit::{Circuit, Form, Gate, Interval, Search, Wire};
use crate::exact::Int;

/// A gate's kind, the wires that it reads as they are, and its forms.
type Written = (String, Vec<Wire>, Vec<(Vec<(Wire, Int)>, Int)>);

/// A quantifier-free formula, compiled. Its wires are the inputs and then the gates.
#[pyclass(name = "Circuit", module = "facetry._core", frozen)]
pub struct PyCircuit {
    circuit: Circuit,
    inputs: usize,
}

#[pymethods]
impl PyCircuit {
    #[new]
    fn new(inputs: usize, gates: Vec<Written>) -> PyResult<Self> {
        let gates = gates.into_iter().zip(inputs..).map(|(written, wire)| {
            gate(written)
                .filter(|gate| gate.operands().iter().all(|&operand| operand < wire))
                .ok_or_else(|| PyValueError::new_err(format!("wire {wire} is malformed")))
        });
        Ok(Self { circuit: Circuit(gates.collect::<PyResult<_>>()?), inputs })
    }

    /// The truth of each wire, in a row for each point.
    #[pyo3(signature = (points, wires, check=None))]
    fn truths<'py>(
        &self,
        py: Python<'py>,
        points: Vec<Vec<Int>>,
        wires: Vec<Wire>,
        check: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyArray2<bool>>> {
        self.expect(points.iter().map(Vec::len), &wires)?;
        let truths = detached(py, check.as_ref(), |watch, _| {
            let mut truths = Vec::with_capacity(points.len() * wires.len());
            for point in &points {
                watch.poll()?;
                truths.extend(self.circuit.truths(point, &wires));
            }
            Ok(truths)
        })?;
        PyArray1::from_vec(py, truths).reshape([points.len(), wires.len()])
    }

    /// Two neighbours between two points, at which the wires differ if they do at the ends.
    #[pyo3(signature = (near, far, wires, check=None))]
    fn crossing(
        &self,
        py: Python<'_>,
        near: Vec<Int>,
        far: Vec<Int>,
        wires: Vec<Wire>,
        check: Option<Py<PyAny>>,
    ) -> PyResult<[Vec<Int>; 2]> {
        self.expect([near.len(), far.len()], &wires)?;
        detached(py, check.as_ref(), |watch, _| self.circuit.crossing(near, far, &wires, watch))
    }

    /// Whether the search of the box was finished, and a point of it at which the wire is true.
    #[pyo3(signature = (sides, wire, effort, check=None))]
    fn search(
        &self,
        py: Python<'_>,
        sides: Vec<(Int, Int)>,
        wire: Wire,
        effort: usize,
        check: Option<Py<PyAny>>,
    ) -> PyResult<(bool, Option<Vec<Int>>)> {
        self.expect([sides.len()], &[wire])?;
        if sides.iter().any(|(low, high)| low > high) {
            return Ok((true, None));
        }
        let sides = sides.into_iter().map(|(low, high)| Interval { low, high }).collect();
        Ok(match detached(py, check.as_ref(), |watch, _| self.circuit.search(sides, wire, effort, watch))? {
            Search::Found(point) => (true, Some(point)),
            Search::Empty => (true, None),
            Search::Unfinished => (false, None),
        })
    }
}

impl PyCircuit {
    fn expect(&self, lengths: impl IntoIterator<Item = usize>, wires: &[Wire]) -> PyResult<()> {
        let count = self.inputs + self.circuit.0.len();
        if lengths.into_iter().any(|length| length != self.inputs) || wires.iter().any(|&wire| wire >= count)
        {
            let message = format!("expected points of {} values, and wires below {count}", self.inputs);
            return Err(PyValueError::new_err(message));
        }
        Ok(())
    }
}

fn gate((kind, wires, forms): Written) -> Option<Gate> {
    let mut forms = forms.into_iter().map(|(terms, constant)| Form { terms, constant });
    Some(match (kind.as_str(), &wires[..]) {
        ("//", []) => Gate::Quotient(forms.next()?, Some(forms.next()?.constant).filter(Int::is_positive)?),
        ("*", _) => Gate::Product(wires),
        ("if", &[condition]) => Gate::Choice(condition, forms.next()?, forms.next()?),
        (">=", []) => Gate::Nonnegative(forms.next()?),
        ("==", []) => Gate::Zero(forms.next()?),
        ("not", &[operand]) => Gate::Not(operand),
        ("and", _) => Gate::And(wires),
        ("xor", &[left, right]) => Gate::Xor(left, right),
        _ => return None,
    })
}
