//! The core of Facetry: exact geometry and the learners' hot loops.
//!
//! Floats may guide a search; only exact arithmetic decides.

#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![deny(rustdoc::broken_intra_doc_links)]

#[cfg(feature = "python")]
mod bindings;
pub mod cells;
pub mod circuit;
pub mod counterexamples;
pub mod exact;
pub mod fitting;
pub mod geometry;
pub mod grid;
pub mod logic;
pub mod means;
pub mod numeric;
pub mod probing;
pub mod trees;
pub mod watch;
