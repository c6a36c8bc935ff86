//! Exact geometry of points and halfspaces.

pub mod hyperplane;
pub mod polynomial;
pub mod nested;
pub mod separation;
pub mod shape;
