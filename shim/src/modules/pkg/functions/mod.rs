//! Packages.

mod change;
pub mod holds;
mod query;
mod repos;
