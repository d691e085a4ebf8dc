//! The `pkg` functions.

mod change;
mod download;
mod holds;
mod query;
mod repos;
mod restarts;
