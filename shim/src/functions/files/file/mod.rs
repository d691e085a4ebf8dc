//! The `file` functions.

pub mod change;
pub mod edit;
pub mod find;
pub mod inspect;
pub mod ownership;
pub mod paths;
pub mod read;
