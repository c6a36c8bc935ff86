//! The private module `facetry._core`: the only code that knows Python.

mod cells;
mod circuit;
mod convert;
mod counterexamples;
mod detached;
mod fitting;
mod kernel;
mod logic;
mod nested;
mod probing;
mod shape;
mod signs;
mod testers;

use pyo3::prelude::*;

/// Searches make many small vectors, which this allocates faster than the system does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("DEBUG_BUILD", cfg!(debug_assertions))?;
    module.add("TooComplex", module.py().get_type::<probing::TooComplex>())?;
    module.add_class::<cells::PyCells>()?;
    module.add_class::<circuit::PyCircuit>()?;
    module.add_class::<counterexamples::Conjecturer>()?;
    module.add_class::<fitting::PyFit>()?;
    module.add_class::<fitting::PyPoints>()?;
    module.add_class::<nested::PyNestedSearch>()?;
    module.add_class::<probing::Prober>()?;
    module.add_function(wrap_pyfunction!(cells::split_columns, module)?)?;
    module.add_function(wrap_pyfunction!(logic::fit_formula, module)?)?;
    module.add_function(wrap_pyfunction!(signs::label_points, module)?)?;
    kernel::register(module)?;
    testers::register(module)
}
