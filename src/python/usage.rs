//! Reads from a Python file's text which of Salt's functions and states a call of one of its functions may reach.

use std::collections::{BTreeMap, BTreeSet};

use brine_wire::PythonKind;

use super::statements::{is_name, statements};

/// What the loader calls unasked.
const HOOKS: [&str; 5] = ["__init__", "mod_init", "mod_watch", "mod_aggregate", AT_IMPORT];
/// Stands for the code outside every function and class.
const AT_IMPORT: &str = "";

/// One `__salt__["a.b"]`, or the same of `__states__` or `__utils__`.
pub struct Call<'a> {
    pub kind: PythonKind,
    pub name: &'a str,
    pub line: usize,
}

/// Those in `function`, and in what it names of its file, at any depth. A name that the file tests for is left out.
pub fn calls_within<'a>(text: &'a str, function: &str) -> Vec<Call<'a>> {
    let blocks = blocks_of(text);
    // A function such as `list_` is called `list`.
    let aliased = format!("{function}_");
    let mut due = Vec::from_iter([function, &aliased].into_iter().chain(HOOKS));
    let mut reached = BTreeSet::new();
    while let Some(name) = due.pop() {
        if let Some((name, tokens)) = blocks.get_key_value(name)
            && reached.insert(*name)
        {
            due.extend(tokens);
        }
    }

    let tested = |name: &str| blocks.values().any(|tokens| tests_for(tokens, name));
    let windows = reached.iter().flat_map(|name| blocks[name].windows(4));
    let mut calls: Vec<_> = windows.filter_map(|window| call_in(text, window)).collect();
    calls.retain(|call| !tested(call.name));
    calls.sort_by_key(|call| call.line);
    calls
}

/// The tokens of each function and class that is not within another.
fn blocks_of(text: &str) -> BTreeMap<&str, Vec<&str>> {
    let mut blocks = BTreeMap::<_, Vec<_>>::new();
    let mut open: Option<(usize, &str)> = None;
    for statement in statements(text) {
        open = open.filter(|(indent, _)| statement.indent > *indent);
        if let (None, ["def" | "class", name, ..] | ["async", "def", name, ..]) = (open, &statement.tokens[..]) {
            open = Some((statement.indent, name));
        }
        blocks.entry(open.map_or(AT_IMPORT, |(_, name)| name)).or_default().extend(statement.tokens);
    }
    blocks
}

fn call_in<'a>(text: &'a str, window: &[&'a str]) -> Option<Call<'a>> {
    let (kind, token) = match window {
        ["__salt__", "[", token, "]"] => (PythonKind::Modules, token),
        ["__states__", "[", token, "]"] => (PythonKind::States, token),
        ["__utils__", "[", token, "]"] => (PythonKind::Utils, token),
        _ => return None,
    };
    let offset = token.as_ptr().addr() - text.as_ptr().addr();
    Some(Call { kind, name: full_name(token)?, line: text[..offset].matches('\n').count() + 1 })
}

fn tests_for(tokens: &[&str], name: &str) -> bool {
    tokens.iter().enumerate().any(|(position, token)| {
        let test = &tokens[position + 1..];
        let test = test.strip_prefix(&["not"]).unwrap_or(test);
        matches!(test, ["in", "__salt__" | "__states__", ..]) && full_name(token) == Some(name)
    })
}

/// The `module.function` in a string literal.
fn full_name(token: &str) -> Option<&str> {
    let inner = token.trim_matches(['"', '\'']);
    inner.split_once('.').filter(|(module, function)| is_name(module) && is_name(function)).map(|_| inner)
}
