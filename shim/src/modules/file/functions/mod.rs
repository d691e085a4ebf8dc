//! The `file` functions.

mod change;
mod edit;
mod find;
mod inspect;
mod managed;
mod ownership;
mod paths;
mod read;
