//! Python's operators, formatting and methods.

mod containers;
mod format;
mod format_spec;
pub mod numbers;
mod operators;
mod pprint;
mod printf;
mod sets;
mod string_search;
pub mod strings;

pub use brine_data::Twister;
pub use containers::update;
pub use operators::{binary, compare, contains, position, sign, slice};
pub use pprint::pprint;
pub use printf::printf;
pub use sets::set_of;

use crate::object::{Kind, Obj};
use crate::runtime::Builtin;

pub type Table = &'static [(&'static str, Builtin)];

pub fn methods(owner: &Obj) -> &'static [Table] {
    match owner {
        Obj::Str(_) | Obj::Markup(_) => &[string_search::METHODS, strings::METHODS],
        Obj::Bytes(_) => &[strings::BYTES_METHODS],
        Obj::Int(_) | Obj::Float(_) => &[numbers::METHODS],
        Obj::Map(map) if map.is_ordered() => &[containers::DICT, containers::ORDERED_DICT],
        Obj::Map(_) => &[containers::DICT],
        Obj::Seq(seq) => match seq.kind {
            Kind::List => &[containers::LIST, containers::SEQUENCE],
            Kind::Tuple | Kind::Group | Kind::Range(_) => &[containers::SEQUENCE],
            Kind::Set => &[sets::METHODS],
            Kind::View(_) | Kind::Generator => &[],
        },
        _ => &[],
    }
}
