//! The one value type of brine.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use crate::Dict;

/// A value with Python's distinctions. Equality is Python's too: `1 == 1.0 == True`, and dicts ignore order.
#[derive(Clone, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(String),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Dict(Dict),
}

impl Value {
    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    pub fn is_truthy(&self) -> bool {
        match self {
            Self::None => false,
            Self::Bool(flag) => *flag,
            Self::Int(number) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Str(text) => !text.is_empty(),
            Self::Bytes(bytes) => !bytes.is_empty(),
            Self::List(items) => !items.is_empty(),
            Self::Dict(dict) => !dict.is_empty(),
        }
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Self::List(_) | Self::Dict(_))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Int(number) = self { i64::try_from(*number).ok() } else { None }
    }

    /// Any number, booleans included, as Python's arithmetic sees it.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Bool(flag) => Some(f64::from(*flag)),
            Self::Int(number) => Some(*number as f64),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn as_dict(&self) -> Option<&Dict> {
        if let Self::Dict(dict) = self { Some(dict) } else { None }
    }

    pub fn as_dict_mut(&mut self) -> Option<&mut Dict> {
        if let Self::Dict(dict) = self { Some(dict) } else { None }
    }

    /// The entry of a dict; `None` for any other value.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_dict()?.get(key)
    }

    /// The key and value of a dict with one entry, which is how an SLS writes an argument.
    pub fn as_single_entry(&self) -> Option<(&Value, &Value)> {
        self.as_dict().filter(|dict| dict.len() == 1)?.first()
    }

    /// A list's items, nothing for `None`, and any other value alone.
    pub fn as_items(&self) -> &[Value] {
        match self {
            Self::None => &[],
            Self::List(items) => items,
            other => std::slice::from_ref(other),
        }
    }

    pub fn python_type(&self) -> &'static str {
        match self {
            Self::None => "NoneType",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Str(_) => "str",
            Self::Bytes(_) => "bytes",
            Self::List(_) => "list",
            Self::Dict(_) => "dict",
        }
    }

    /// The kind of value, for a message: "a list", "text".
    pub fn kind(&self) -> &'static str {
        match self {
            Self::None => "nothing",
            Self::Bool(_) => "a boolean",
            Self::Int(_) | Self::Float(_) => "a number",
            Self::Str(_) => "text",
            Self::Bytes(_) => "binary data",
            Self::List(_) => "a list",
            Self::Dict(_) => "a mapping",
        }
    }

    /// Marks every dict within as ordered or plain. See [`Dict::ordered`].
    pub fn set_ordered(&mut self, ordered: bool) {
        match self {
            Self::List(items) => {
                for item in items {
                    item.set_ordered(ordered);
                }
            }
            Self::Dict(dict) => dict.set_ordered(ordered),
            _ => {}
        }
    }

    pub(crate) fn is_marked(&self, ordered: bool) -> bool {
        match self {
            Self::List(items) => items.iter().all(|item| item.is_marked(ordered)),
            Self::Dict(dict) => dict.ordered == ordered && dict.values().all(|value| value.is_marked(ordered)),
            _ => true,
        }
    }

    /// Whether nothing can tell them apart. Unlike equality, it heeds the types of numbers and the order of keys.
    pub fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::List(a), Self::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_identical(b)),
            (Self::Dict(a), Self::Dict(b)) => a.is_identical(b),
            _ => self.python_type() == other.python_type() && self == other,
        }
    }

    /// The bytes that it takes in memory, roughly, if it shares none.
    pub fn size(&self) -> usize {
        let contents = match self {
            Self::Str(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Dict(dict) => dict.size(),
            _ => 0,
        };
        size_of::<Self>() + contents
    }

    /// A total order for sorting keys: Python's within a kind, and by kind where Python would refuse.
    pub fn total_cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Str(a), Self::Str(b)) => a.cmp(b),
            (Self::Bytes(a), Self::Bytes(b)) => a.cmp(b),
            (Self::List(a), Self::List(b)) => {
                let first_difference = a.iter().zip(b).map(|(a, b)| a.total_cmp(b)).find(|order| order.is_ne());
                first_difference.unwrap_or(a.len().cmp(&b.len()))
            }
            _ => match (self.as_f64(), other.as_f64()) {
                (Some(a), Some(b)) => a.total_cmp(&b),
                _ => self.rank().cmp(&other.rank()),
            },
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Self::None => 0,
            Self::Bool(_) | Self::Int(_) | Self::Float(_) => 1,
            Self::Str(_) => 2,
            Self::Bytes(_) => 3,
            Self::List(_) => 4,
            Self::Dict(_) => 5,
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, Self::None) => true,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Dict(a), Self::Dict(b)) => a == b,
            _ => match (self.as_f64(), other.as_f64()) {
                // `Eq` needs every value to equal itself, NaN included.
                (Some(a), Some(b)) => a == b || (a.is_nan() && b.is_nan()),
                _ => false,
            },
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            // Exactly as `str` hashes, so that a dict can be searched by `&str`.
            Self::Str(text) => text.hash(state),
            Self::Bytes(bytes) => bytes.hash(state),
            Self::List(items) => items.hash(state),
            // Equal numbers hash alike, whatever their types.
            other => other.as_f64().map(|number| number as i128).hash(state),
        }
    }
}

impl indexmap::Equivalent<Value> for str {
    fn equivalent(&self, key: &Value) -> bool {
        key.as_str() == Some(self)
    }
}

impl PartialEq<str> for Value {
    fn eq(&self, text: &str) -> bool {
        self.as_str() == Some(text)
    }
}
