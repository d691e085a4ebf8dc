//! The `pkg` functions.

mod change;
mod holds;
mod query;
mod repos;
mod restarts;
