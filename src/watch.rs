//! Lets a deadline or Ctrl-C end a long computation.

use std::cell::Cell;
use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_millis(20);

/// The caller ended the computation, and knows why.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Interrupted;

/// The outcome of a computation that can be ended from outside.
pub type Watched<T> = Result<T, Interrupted>;

/// Asks the caller, now and then, whether to go on.
pub struct Watch<'a> {
    check: &'a dyn Fn() -> Watched<()>,
    /// Unset until the first poll, so that short computations never read the clock.
    due: Cell<Option<Instant>>,
}

impl<'a> Watch<'a> {
    /// A watch that calls `check` at most once a period.
    pub fn new(check: &'a dyn Fn() -> Watched<()>) -> Self {
        Self { check, due: Cell::new(None) }
    }

    /// A watch that never interrupts.
    pub fn never() -> Self {
        Self::new(&|| Ok(()))
    }

    /// Costs one reading of the clock, so call it every microsecond of work or more.
    pub fn poll(&self) -> Watched<()> {
        match self.due.get() {
            Some(due) if Instant::now() < due => return Ok(()),
            Some(_) => (self.check)()?,
            None => {}
        }
        self.due.set(Some(Instant::now() + PERIOD));
        Ok(())
    }
}
