//! YAML as Salt reads and writes it: libyaml's syntax, with PyYAML's scalars and Salt's changes to them.

mod dump;
mod events;
mod foreign;
mod libyaml;
mod load;
mod scalar;

pub use dump::{Flow, Style, dump};
pub use foreign::{dump_document, load_document};
pub use load::{load, load_with_lines};
pub use scalar::plain_scalar;

#[derive(Clone, Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct Error {
    /// Counted from 1.
    pub line: usize,
    pub problem: String,
}
