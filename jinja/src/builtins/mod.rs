//! The filters, tests and global functions of Jinja2 and of Salt.

mod address;
mod dates;
mod dicts;
mod digests;
mod globals;
mod html;
mod lists;
mod machine;
mod network;
mod numbers;
mod patterns;
mod query;
mod random;
mod select;
mod serialize;
mod tests;
mod text;
mod tuples;
mod wrap;
mod xml;

use std::collections::HashMap;
use std::sync::LazyLock;

use brine_data::suggest;
pub use html::escape;

use crate::fault::{Result, fail};
use crate::object::Obj;
use crate::python::Table;
use crate::runtime::{Builtin, Call};

type Index = LazyLock<HashMap<&'static str, Builtin>>;

const FILTER_TABLES: &[Table] = &[
    dates::FILTERS,
    dicts::FILTERS,
    digests::FILTERS,
    html::FILTERS,
    lists::FILTERS,
    machine::FILTERS,
    network::FILTERS,
    numbers::FILTERS,
    patterns::FILTERS,
    query::FILTERS,
    random::FILTERS,
    select::FILTERS,
    serialize::FILTERS,
    text::FILTERS,
    tuples::FILTERS,
    wrap::FILTERS,
    xml::FILTERS,
];

static FILTERS: Index = LazyLock::new(|| FILTER_TABLES.iter().copied().flatten().copied().collect());
static TESTS: Index = LazyLock::new(|| tests::TESTS.iter().copied().collect());

pub fn filter(name: &str, call: Call<'_, '_, '_>) -> Result {
    let Some(filter) = FILTERS.get(name) else {
        fail!("there is no filter '{name}'{}", hint(name, FILTER_TABLES));
    };
    if let Some(subject @ Obj::Undefined(missing)) = call.positional.first() {
        match name {
            "default" | "d" | "is_list" | "sequence" | "skip" | "to_bool" => {}
            "items" => return Ok(Vec::new().into()),
            // Salt's serializers hand it on, so that `default` can follow them.
            "json" | "tojson" | "yaml" | "load_json" | "load_yaml" | "load_text" => return Ok(subject.clone()),
            _ => return Err(missing.fault()),
        }
    }
    call.apply(name, *filter)
}

pub fn test(name: &str, call: Call<'_, '_, '_>) -> Result<bool> {
    let Some(test) = TESTS.get(name) else { fail!("there is no test '{name}'{}", hint(name, &[tests::TESTS])) };
    call.apply(name, *test)?.truth()
}

pub fn global(name: &str) -> Option<(&'static str, Builtin)> {
    globals::GLOBALS.iter().find(|(known, _)| *known == name).copied()
}

fn hint(name: &str, tables: &[Table]) -> String {
    suggest::hint(name, tables.iter().copied().flatten().map(|(known, _)| known))
}
