//! Values laid out as Python's `pprint` does: keys sorted, and one item to a line where 80 columns are too few.

use brine_data::string_repr;

use super::strings::{is_space, split_lines};
use crate::fault::Result;
use crate::object::{Kind, Obj, Walk, check_text, sort_by_key};

const WIDTH: usize = 80;

pub fn pprint(value: &Obj) -> Result<String> {
    layout(&with_sorted_keys(value, &mut Walk::default())?, 0, 0)
}

fn with_sorted_keys(value: &Obj, walk: &mut Walk) -> Result {
    match value {
        Obj::Seq(seq) if value.is_list_or_tuple() => walk.descend(seq.len(), |walk| {
            Ok(seq.kind.of(seq.items().iter().map(|item| with_sorted_keys(item, walk)).collect::<Result<Vec<_>>>()?))
        }),
        Obj::Map(map) => walk.descend(map.len()?, |walk| {
            // Keys of different types go by type, as they cannot be compared.
            let keys = sort_by_key(map.keys()?, false, |key| Ok((key.as_str().is_some().into(), key.clone()).into()))?;
            let entry = |key: Obj| Ok((key.clone(), with_sorted_keys(&map.get(&key)?.into(), walk)?));
            Obj::dict(keys.into_iter().map(entry).collect::<Result<Vec<_>>>()?)
        }),
        other => Ok(other.clone()),
    }
}

/// The value starts at the column `indent`, and `closers` characters follow it on its last line.
fn layout(value: &Obj, indent: usize, closers: usize) -> Result<String> {
    let flat = value.repr()?;
    if indent + flat.chars().count() + closers <= WIDTH {
        return Ok(flat);
    }
    let (open, close) = match value {
        Obj::Str(text) if !text.is_empty() => return Ok(long_string(text, indent, closers)),
        Obj::Map(_) => ("{", "}"),
        Obj::Seq(seq) if seq.kind == Kind::List => ("[", "]"),
        Obj::Seq(seq) if value.is_list_or_tuple() => ("(", if seq.len() == 1 { ",)" } else { ")" }),
        _ => return Ok(flat),
    };
    let entries = labelled_members(value)?;

    let mut out = String::from(open);
    for (position, (label, item)) in entries.iter().enumerate() {
        if position > 0 {
            out += &format!(",\n{}", " ".repeat(indent + 1));
        }
        let closers = if position + 1 == entries.len() { closers + close.len() } else { 1 };
        out += label;
        out += &layout(item, indent + 1 + label.chars().count(), closers)?;
        check_text(out.len())?;
    }
    Ok(out + close)
}

/// Each member with what stands before it: its key in a dict, and nothing in a list.
fn labelled_members(value: &Obj) -> Result<Vec<(String, Obj)>> {
    match value {
        Obj::Map(map) => map.pairs()?.into_iter().map(|(key, value)| Ok((key.repr()? + ": ", value))).collect(),
        _ => Ok(value.items()?.into_iter().map(|item| (String::new(), item)).collect()),
    }
}

/// Adjacent literals, broken after line ends and spaces.
fn long_string(text: &str, indent: usize, closers: usize) -> String {
    // A string that stands alone gets brackets around its literals, which take a column on each side.
    let stands_alone = indent == 0;
    let bracket = if stands_alone { 1 } else { 0 };
    let indent = indent + bracket;
    let closers = closers + bracket;

    let mut literals = Vec::new();
    let mut unread = text.chars().count();
    for line in split_lines(text, true) {
        let mut current = String::new();
        for word in line.chars().collect::<Vec<_>>().chunk_by(|a, b| !is_space(*a) || is_space(*b)) {
            unread -= word.len();
            let word = String::from_iter(word);
            let after = if unread == 0 { closers } else { 0 };
            if !current.is_empty() && indent + string_repr(&[&*current, &word].concat()).chars().count() + after > WIDTH
            {
                literals.push(string_repr(&std::mem::take(&mut current)));
            }
            current += &word;
        }
        literals.push(string_repr(&current));
    }
    let joined = literals.join(&format!("\n{}", " ".repeat(indent)));
    if stands_alone && literals.len() > 1 { format!("({joined})") } else { joined }
}
