//! Data from a file that another program reads. What a merge is not given keeps the spelling that it had, since
//! that program may read `0660`, `on` or a date otherwise than Salt does.

use indexmap::IndexMap;

use crate::{Dict, Value, dict};

/// Like a [`Value`], with the spelling of each scalar and key.
#[derive(Clone)]
pub enum Node {
    Scalar(Scalar),
    List(Vec<Node>),
    Table(Table),
}

#[derive(Clone)]
pub struct Scalar {
    pub value: Value,
    pub spelling: Spelling,
}

#[derive(Clone)]
pub enum Spelling {
    /// However the format writes the value.
    Usual,
    /// This text, with no quotes.
    Bare(String),
    /// Text that some reader would take for another type without its quotes.
    Quoted,
}

pub type Table = IndexMap<Value, Entry>;

#[derive(Clone)]
pub struct Entry {
    pub key_spelling: Spelling,
    pub node: Node,
}

impl From<Node> for Entry {
    fn from(node: Node) -> Self {
        Self { key_spelling: Spelling::Usual, node }
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        match value {
            Value::List(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Value::Dict(dict) => {
                Self::Table(dict.into_iter().map(|(key, value)| (key, Self::from(value).into())).collect())
            }
            value => Self::Scalar(Scalar { value, spelling: Spelling::Usual }),
        }
    }
}

impl Node {
    pub fn to_value(&self) -> Value {
        match self {
            Self::Scalar(scalar) => scalar.value.clone(),
            Self::List(items) => items.iter().map(Self::to_value).collect(),
            Self::Table(table) => Value::Dict(table.iter().map(|(key, entry)| (key, entry.node.to_value())).collect()),
        }
    }

    pub fn is_container(&self) -> bool {
        !matches!(self, Self::Scalar(_))
    }
}

/// One change, as Salt reports it after a merge.
pub fn change(old: Option<Value>, new: &Value) -> Dict {
    dict! { "new" => new, "old" => old.unwrap_or("<_null_>".into()) }
}

/// Merges at every depth, and returns what changed. A list is replaced whole.
pub fn merge(table: &mut Table, given: Dict) -> Dict {
    let mut changes = Dict::new();
    for (key, new) in given {
        let key = key_in(table, key);
        let changed = match (table.get_mut(&key).map(|entry| &mut entry.node), new) {
            (Some(Node::Table(inner)), Value::Dict(new)) => merge(inner, new),
            (Some(node), new) => {
                let old = node.to_value();
                // Python's 1 is True, but a program that reads the file tells them apart.
                if old == new && old.as_bool() == new.as_bool() {
                    continue;
                }
                let changed = change(Some(old), &new);
                *node = new.into();
                changed
            }
            (None, new) => {
                let changed = change(None, &new);
                table.insert(key.clone(), Node::from(new).into());
                changed
            }
        };
        if !changed.is_empty() {
            changes.insert(key, changed);
        }
    }
    changes
}

/// A state's keys reach the host as text, so `80` must find the number in the file.
fn key_in(table: &Table, key: Value) -> Value {
    if table.contains_key(&key) {
        return key;
    }
    let typed = key.as_str().and_then(|text| crate::json::load(text).ok());
    typed.filter(|typed| typed.as_str().is_none() && table.contains_key(typed)).unwrap_or(key)
}
