//! Runs long computations without the interpreter, and brings back what ended them.

use std::cell::RefCell;

use pyo3::prelude::*;

use crate::watch::{Interrupted, Watch, Watched};

/// A detached computation's way back into Python.
#[derive(Default)]
pub struct Interpreter {
    raised: RefCell<Option<PyErr>>,
}

impl Interpreter {
    /// Runs `call` attached. An exception interrupts the computation, and [`detached`] raises it.
    pub fn call<T>(&self, call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Watched<T> {
        Python::attach(call).map_err(|error| {
            self.raised.replace(Some(error));
            Interrupted
        })
    }
}

/// Runs `work` detached. Its watch handles signals and calls `check`, which raises to end the work.
pub fn detached<T: Send>(
    py: Python<'_>,
    check: Option<&Py<PyAny>>,
    work: impl FnOnce(&Watch, &Interpreter) -> Watched<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        let interpreter = Interpreter::default();
        let poll = || {
            interpreter.call(|py| {
                py.check_signals()?;
                check.map_or(Ok(()), |check| check.call0(py).map(drop))
            })
        };
        work(&Watch::new(&poll), &interpreter)
            .map_err(|Interrupted| interpreter.raised.take().expect("only an exception interrupts"))
    })
}
