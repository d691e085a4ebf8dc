//! Salt's data model: Python-like values, and the formats, merges and patterns that Salt applies to them.

mod convert;
mod dict;
pub mod document;
pub mod glob;
pub mod json;
pub mod merge;
pub mod regex;
mod repeats;
mod repr;
mod serialize;
pub mod suggest;
pub mod toml;
pub mod traverse;
mod twister;
mod value;
pub mod words;
pub mod yaml;

pub use dict::Dict;
pub use repeats::{Repeats, Sighting};
pub use repr::{float_repr, string_repr};
pub use twister::Twister;
pub use value::Value;

/// How deep lists and dicts may nest in any document, template value or frame.
pub const MAX_DEPTH: usize = 100;
