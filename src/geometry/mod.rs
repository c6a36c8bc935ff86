//! Exact geometry of points and halfspaces.

pub mod hyperplane;
pub mod separation;
