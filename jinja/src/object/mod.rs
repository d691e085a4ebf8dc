//! The values of a running template. As in Python, lists and dicts are shared and can change.

mod compare;
mod convert;
mod map;
mod print;
mod seq;
mod walk;

use std::sync::Arc;

use brine_data::suggest;
pub use compare::{Key, sort_by_key};
pub use convert::Watcher;
pub use map::{Entries, Map};
pub use print::double_quoted;
pub use seq::{Kind, Seq};
pub use walk::Walk;

use crate::fault::{Fault, Result, fail, fault};
use crate::limits;
use crate::runtime::Thing;

#[derive(Clone, Default)]
pub enum Obj {
    #[default]
    None,
    /// An optional argument that was not given. It passes for `None`.
    Omitted,
    /// It can be assigned and tested with `is defined`; any other use is an error.
    Undefined(Arc<Missing>),
    /// `x if false`: undefined, but printed as nothing.
    Blank,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(Arc<str>),
    /// Text that `escape` leaves alone.
    Markup(Arc<str>),
    Bytes(Arc<[u8]>),
    Seq(Arc<Seq>),
    Map(Arc<Map>),
    Thing(Arc<Thing>),
}

/// Why a value is undefined. It is put into words only if the value is used.
pub enum Missing {
    Variable(Arc<str>),
    /// `label` is the owner as the user wrote it, or empty.
    Member {
        owner: Obj,
        label: Arc<str>,
        key: Obj,
    },
    Other(String),
}

impl Missing {
    pub fn fault(&self) -> Fault {
        match self {
            Self::Variable(name) => fault(format_args!("'{name}' is undefined")),
            Self::Member { owner, label, key } => missing_member(owner, label, key),
            Self::Other(reason) => fault(reason),
        }
    }
}

fn missing_member(owner: &Obj, label: &str, key: &Obj) -> Fault {
    let (noun, known) = match (owner, key) {
        (Obj::Map(map), _) => ("key", map.keys().unwrap_or_default()),
        (_, Obj::Int(_)) => ("item", Vec::new()),
        _ => ("attribute", Vec::new()),
    };
    let hint = key.as_str().map(|key| suggest::hint(key, known.iter().filter_map(Obj::as_str))).unwrap_or_default();
    let subject = if label.is_empty() {
        owner.kind().into()
    } else if matches!(owner, Obj::Map(_)) {
        label.to_string()
    } else {
        format!("{label} is {}, and", owner.kind())
    };
    fault(format_args!("{subject} has no {noun} {}{hint}", key.repr().unwrap_or_default()))
}

impl Obj {
    pub fn undefined(reason: impl Into<String>) -> Self {
        Missing::Other(reason.into()).into()
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::None | Self::Omitted)
    }

    pub fn is_given(&self) -> bool {
        !matches!(self, Self::Omitted)
    }

    pub fn is_defined(&self) -> bool {
        !matches!(self, Self::Undefined(_) | Self::Blank)
    }

    /// The value, unless using it is an error.
    pub fn usable(&self) -> Result<&Self> {
        if let Self::Undefined(missing) = self { Err(missing.fault()) } else { Ok(self) }
    }

    /// The default of an argument that was not given.
    pub fn or(self, default: impl Into<Self>) -> Self {
        if self.is_given() { self } else { default.into() }
    }

    pub fn truth(&self) -> Result<bool> {
        Ok(match self.usable()? {
            Self::None | Self::Omitted | Self::Blank | Self::Undefined(_) => false,
            Self::Bool(flag) => *flag,
            Self::Int(number) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Str(text) | Self::Markup(text) => !text.is_empty(),
            Self::Bytes(bytes) => !bytes.is_empty(),
            Self::Seq(seq) => seq.kind == Kind::Generator || seq.len() > 0,
            Self::Map(map) => map.len()? > 0,
            Self::Thing(_) => true,
        })
    }

    /// The kind of value, for a message.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::None | Self::Omitted => "None",
            Self::Undefined(_) | Self::Blank => "an undefined value",
            Self::Bool(_) => "a boolean",
            Self::Int(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Str(_) | Self::Markup(_) => "a string",
            Self::Bytes(_) => "bytes",
            Self::Seq(seq) => seq.kind.name(),
            Self::Map(_) => "a dict",
            Self::Thing(thing) => thing.kind(),
        }
    }

    /// The error for a value of the wrong kind. For an undefined one it says why that is undefined.
    pub fn mismatch(&self, wanted: &str) -> Fault {
        self.usable().err().unwrap_or_else(|| fault(format_args!("expected {wanted}, found {}", self.kind())))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) | Self::Markup(text) = self { Some(text) } else { None }
    }

    pub fn as_int(&self) -> Option<i128> {
        match self {
            Self::Int(number) => Some(*number),
            Self::Bool(flag) => Some((*flag).into()),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(number) = self { Some(*number) } else { self.as_int().map(|number| number as f64) }
    }

    pub fn as_seq(&self, kind: Kind) -> Option<&Arc<Seq>> {
        if let Self::Seq(seq) = self { Some(seq).filter(|seq| seq.kind.same_type(kind)) } else { None }
    }

    pub fn as_thing(&self) -> Option<&Thing> {
        if let Self::Thing(thing) = self { Some(thing) } else { None }
    }

    pub fn is_list(&self) -> bool {
        self.as_seq(Kind::List).is_some()
    }

    pub fn is_list_or_tuple(&self) -> bool {
        self.is_list() || self.as_seq(Kind::Tuple).is_some()
    }

    pub fn is_iterable(&self) -> bool {
        matches!(self, Self::Str(_) | Self::Markup(_) | Self::Bytes(_) | Self::Seq(_) | Self::Map(_) | Self::Blank)
    }

    pub fn str(&self) -> Result<&str> {
        self.as_str().ok_or_else(|| self.mismatch("a string"))
    }

    pub fn optional_str(&self) -> Result<Option<&str>> {
        if self.is_none() { Ok(None) } else { self.str().map(Some) }
    }

    pub fn bytes(&self) -> Result<&[u8]> {
        if let Self::Bytes(bytes) = self { Ok(bytes) } else { self.str().map(str::as_bytes) }
    }

    pub fn int(&self) -> Result<i128> {
        self.as_int().ok_or_else(|| self.mismatch("an integer"))
    }

    pub fn optional_int(&self) -> Result<Option<i128>> {
        if self.is_none() { Ok(None) } else { self.int().map(Some) }
    }

    /// A width or a number of items. A negative one is 0.
    pub fn size(&self) -> Result<usize> {
        let size = usize::try_from(self.int()?.max(0)).unwrap_or(usize::MAX);
        check_text(size)?;
        Ok(size)
    }

    pub fn float(&self) -> Result<f64> {
        self.as_float().ok_or_else(|| self.mismatch("a number"))
    }

    pub fn map(&self) -> Result<&Arc<Map>> {
        if let Self::Map(map) = self { Ok(map) } else { Err(self.mismatch("a dict")) }
    }

    /// What a loop over the value sees.
    pub fn items(&self) -> Result<Vec<Self>> {
        match self {
            Self::Str(text) | Self::Markup(text) => {
                check_items(text.chars().count())?;
                Ok(text.chars().map(Self::from).collect())
            }
            Self::Bytes(bytes) => {
                check_items(bytes.len())?;
                Ok(bytes.iter().map(|byte| Self::Int((*byte).into())).collect())
            }
            Self::Seq(seq) => Ok(seq.items()),
            Self::Map(map) => map.keys(),
            Self::Blank => Ok(Vec::new()),
            other => Err(other.mismatch("a list or something else to loop over")),
        }
    }

    /// The same, without a copy of a list.
    pub fn to_seq(&self) -> Result<Arc<Seq>> {
        Ok(if let Self::Seq(seq) = self { seq.clone() } else { Seq::new(Kind::List, self.items()?) })
    }

    pub fn len(&self) -> Result<usize> {
        match self {
            Self::Str(text) | Self::Markup(text) => Ok(text.chars().count()),
            Self::Bytes(bytes) => Ok(bytes.len()),
            Self::Seq(seq) => Ok(seq.len()),
            Self::Map(map) => map.len(),
            Self::Blank => Ok(0),
            other => Err(other.mismatch("something that has a length")),
        }
    }
}

pub fn check_items(count: usize) -> Result<()> {
    if count > limits::ITEMS {
        fail!("a list or dict would have more than {} items", limits::ITEMS);
    }
    Ok(())
}

pub fn check_text(bytes: usize) -> Result<()> {
    if bytes > limits::TEXT {
        fail!("a string would be larger than {} MiB", limits::TEXT >> 20);
    }
    Ok(())
}
