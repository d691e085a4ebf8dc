//! Rust values into [`Value`].

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::{Dict, Value};

macro_rules! conversions {
    ($($source:ty),+ => |$given:ident| $value:expr) => {
        $(impl From<$source> for Value {
            fn from($given: $source) -> Self {
                $value
            }
        })+
    };
}

conversions!(() => |_unit| Value::None);
conversions!(bool => |flag| Value::Bool(flag));
conversions!(i16, i32, i64, u16, u32, u64 => |number| Value::Int(number.into()));
conversions!(i128 => |number| Value::Int(number));
conversions!(usize => |number| Value::Int(number as i128));
conversions!(f64 => |number| Value::Float(number));
conversions!(String => |text| Value::Str(text));
conversions!(&String, &str, Cow<'_, str> => |text| Value::Str(text.into()));
conversions!(PathBuf => |path| Value::Str(path_text(&path)));
conversions!(&PathBuf, &Path => |path| Value::Str(path_text(path)));
conversions!(Dict => |dict| Value::Dict(dict));
conversions!(&Value => |value| value.clone());

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Value>> From<BTreeSet<T>> for Value {
    fn from(items: BTreeSet<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<K: Into<Value>, V: Into<Value>> From<BTreeMap<K, V>> for Value {
    fn from(entries: BTreeMap<K, V>) -> Self {
        Self::Dict(entries.into_iter().collect())
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl Value {
    /// Text where the bytes are UTF-8, and bytes otherwise, as Salt decodes data.
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Str)
    }
}

/// A byte that is not UTF-8 reads as `\xe9`, so that two such names stay apart.
fn path_text(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}
