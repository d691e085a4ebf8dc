//! TOML, laid out as Python's `toml` package writes it.

use std::collections::VecDeque;

use ::toml::de::{DeTable, DeValue};

use crate::document::{Node, Scalar, Spelling, Table};
use crate::{MAX_DEPTH, Value, float_repr};

/// A date or a time gives its text.
pub fn load(text: &str) -> Result<Value, String> {
    load_document(text).map(|document| document.to_value())
}

/// No error quotes the text.
pub fn load_document(text: &str) -> Result<Node, String> {
    let text = text.trim_start_matches('\u{feff}');
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        format!("line {line}: {}", error.message())
    })?;
    read(&DeValue::Table(table.into_inner()), 0)
}

fn read(value: &DeValue, depth: usize) -> Result<Node, String> {
    if depth > MAX_DEPTH {
        return Err(format!("the data nests more than {MAX_DEPTH} levels deep"));
    }
    Ok(match value {
        DeValue::String(text) => Value::from(text.as_ref()).into(),
        DeValue::Boolean(flag) => Value::Bool(*flag).into(),
        DeValue::Integer(number) => {
            let number = i128::from_str_radix(number.as_str(), number.radix()).map_err(|_| "a number is too large")?;
            Value::Int(number).into()
        }
        DeValue::Float(number) => Value::Float(number.as_str().parse().map_err(|_| "a number is not valid")?).into(),
        DeValue::Datetime(moment) => {
            let text = moment.to_string();
            Node::Scalar(Scalar { value: text.as_str().into(), spelling: Spelling::Bare(text) })
        }
        DeValue::Array(items) => {
            Node::List(items.iter().map(|item| read(item.get_ref(), depth + 1)).collect::<Result<_, _>>()?)
        }
        DeValue::Table(entries) => {
            let mut table = Table::new();
            for (key, value) in entries.iter() {
                table.insert(key.get_ref().as_ref().into(), read(value.get_ref(), depth + 1)?.into());
            }
            Node::Table(table)
        }
    })
}

/// TOML has no null, so a key that holds one is left out.
pub fn dump(document: &Node) -> Result<String, String> {
    let Node::Table(table) = document else { return Err("TOML needs a mapping".into()) };
    let Contents { mut text, tables } = contents("", table)?;
    for section in sections(tables)? {
        if !text.is_empty() && !text.ends_with("\n\n") {
            text.push('\n');
        }
        text += &section;
    }
    Ok(text)
}

/// The `[path]` sections of these tables and of all within them, level by level.
fn sections(mut tables: VecDeque<(String, &Table)>) -> Result<Vec<String>, String> {
    let mut sections = Vec::new();
    while let Some((path, table)) = tables.pop_front() {
        let inner = contents(&format!("{path}."), table)?;
        // A table that holds only tables needs no header, since their paths imply it.
        if !inner.text.is_empty() || inner.tables.is_empty() {
            sections.push(format!("[{path}]\n{}", inner.text));
        }
        tables.extend(inner.tables);
    }
    Ok(sections)
}

/// The lines of a table's values and arrays of tables, and the tables within it by their paths.
struct Contents<'a> {
    text: String,
    tables: VecDeque<(String, &'a Table)>,
}

fn contents<'a>(prefix: &str, table: &'a Table) -> Result<Contents<'a>, String> {
    let mut values = String::new();
    let mut arrays = String::new();
    let mut tables = VecDeque::new();
    for (name, entry) in table {
        let path = format!("{prefix}{}", key(name));
        if let Node::Table(inner) = &entry.node {
            tables.push_back((path, inner));
        } else if let Some(members) = only_tables(&entry.node) {
            for member in members {
                arrays += &array_member(&path, member)?;
            }
        } else if !is_null(&entry.node) {
            values += &format!("{} = {}\n", key(name), inline(&entry.node)?);
        }
    }
    Ok(Contents { text: values + &arrays, tables })
}

fn array_member(path: &str, member: &Table) -> Result<String, String> {
    let Contents { text, tables } = contents(&format!("{path}."), member)?;
    Ok(format!("[[{path}]]\n{text}\n{}", sections(tables)?.concat()))
}

/// The members of a list that can be written as an array of tables.
fn only_tables(node: &Node) -> Option<Vec<&Table>> {
    match node {
        Node::List(items) if !items.is_empty() => {
            items.iter().map(|item| if let Node::Table(table) = item { Some(table) } else { None }).collect()
        }
        _ => None,
    }
}

fn is_null(node: &Node) -> bool {
    matches!(node, Node::Scalar(scalar) if scalar.value.is_none())
}

fn inline(node: &Node) -> Result<String, String> {
    Ok(match node {
        Node::Scalar(Scalar { spelling: Spelling::Bare(text), .. }) => text.clone(),
        Node::Scalar(Scalar { value, .. }) => match value {
            Value::Str(text) => string(text),
            Value::Bool(flag) => flag.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Float(number) => float_repr(*number).replace("e-0", "e-"),
            _ => return Err("TOML cannot hold binary data, or a null in a list".into()),
        },
        Node::List(items) => {
            let mut text = String::new();
            for item in items {
                text += &format!(" {},", inline(item)?);
            }
            format!("[{text}]")
        }
        Node::Table(table) => {
            let mut entries = Vec::new();
            for (name, entry) in table {
                if !is_null(&entry.node) {
                    entries.push(format!("{} = {}", key(name), inline(&entry.node)?));
                }
            }
            format!("{{ {} }}", entries.join(", "))
        }
    })
}

fn key(name: &Value) -> String {
    let name = name.to_string();
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    if is_bare { name } else { string(&name) }
}

fn string(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            control if control.is_control() => out += &format!("\\u{:04x}", u32::from(control)),
            _ => out.push(c),
        }
    }
    out + "\""
}
