//! Packages.

pub mod change;
pub mod holds;
pub mod query;
pub mod repos;
