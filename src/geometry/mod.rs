//! Exact geometry of points and halfspaces.

pub mod hyperplane;
pub mod nested;
pub mod polynomial;
pub mod separation;
pub mod shape;
pub mod signs;
