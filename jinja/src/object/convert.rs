//! Conversions from Rust's values, and to and from brine's data and minijinja's values.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use brine_data::{Dict, Value};
use minijinja::value::{Object, ObjectRepr, ValueKind};

use super::{Key, Kind, Map, Missing, Obj, Seq, Walk};
use crate::fault::Result;
use crate::runtime::Thing;

/// Shared by the lists and dicts within `pillar` or `grains`, to tell when a template has changed one.
#[derive(Clone, Default)]
pub struct Watcher(Arc<AtomicBool>);

impl Watcher {
    pub(super) fn note_change(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn take_change(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

macro_rules! conversions {
    ($($source:ty),+ => |$given:ident| $value:expr) => {
        $(impl From<$source> for Obj {
            fn from($given: $source) -> Self {
                $value
            }
        })+
    };
}

conversions!(() => |_unit| Obj::None);
conversions!(bool => |flag| Obj::Bool(flag));
conversions!(i32, i64 => |number| Obj::Int(number.into()));
conversions!(i128 => |number| Obj::Int(number));
conversions!(usize => |number| Obj::Int(number as i128));
conversions!(f64 => |number| Obj::Float(number));
conversions!(String, &str => |text| Obj::Str(text.into()));
conversions!(Arc<str> => |text| Obj::Str(text));
conversions!(char => |c| Obj::from(&*c.encode_utf8(&mut [0; 4])));
conversions!(Vec<Obj> => |items| Kind::List.of(items));
conversions!((Obj, Obj) => |pair| Kind::Tuple.of([pair.0, pair.1]));
conversions!(Arc<Map> => |map| Obj::Map(map));
conversions!(Thing => |thing| Obj::Thing(Arc::new(thing)));
conversions!(Missing => |missing| Obj::Undefined(Arc::new(missing)));
conversions!(&Obj => |value| value.clone());
conversions!(&Value => |value| Obj::from_data(value, None));

impl<T: Into<Obj>> From<Option<T>> for Obj {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

impl Obj {
    pub(super) fn from_data(value: &Value, watcher: Option<&Watcher>) -> Self {
        let converted = match value {
            Value::None => Self::None,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Int(number) => Self::Int(*number),
            Value::Float(number) => Self::Float(*number),
            Value::Str(text) => text.as_str().into(),
            Value::Bytes(bytes) => Self::Bytes(bytes.as_slice().into()),
            Value::List(items) => Kind::List.of(items.iter().map(|item| Self::from_data(item, watcher))),
            Value::Dict(dict) => {
                let entries = dict.iter().map(|(key, value)| (Key::from(key), Self::from_data(value, watcher)));
                Map::new(entries.collect(), dict.ordered).into()
            }
        };
        converted.watch(watcher);
        converted
    }

    /// A container keeps the first watcher that it is given.
    fn watch(&self, watcher: Option<&Watcher>) {
        let Some(watcher) = watcher else { return };
        let slot = match self {
            Self::Seq(seq) => &seq.watcher,
            Self::Map(map) => &map.watcher,
            _ => return,
        };
        slot.get_or_init(|| watcher.clone());
    }

    pub fn to_data(&self) -> Result<Value> {
        self.export(None, &mut Walk::default())
    }

    /// Also puts the containers that the template has added under the watcher.
    pub fn to_watched_data(&self, watcher: &Watcher) -> Result<Value> {
        self.export(Some(watcher), &mut Walk::default())
    }

    fn export(&self, watcher: Option<&Watcher>, walk: &mut Walk) -> Result<Value> {
        self.watch(watcher);
        Ok(match self {
            Self::None | Self::Omitted => Value::None,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Int(number) => Value::Int(*number),
            Self::Float(number) => Value::Float(*number),
            Self::Str(text) | Self::Markup(text) => {
                walk.copy(text.len())?;
                Value::from(&**text)
            }
            Self::Bytes(bytes) => {
                walk.copy(bytes.len())?;
                Value::Bytes(bytes.to_vec())
            }
            Self::Seq(seq) => export_seq(seq, watcher, walk)?,
            Self::Map(map) => export_map(map, watcher, walk)?.into(),
            other => return Err(other.mismatch("data")),
        })
    }
}

fn export_seq(seq: &Seq, watcher: Option<&Watcher>, walk: &mut Walk) -> Result<Value> {
    walk.descend(seq.len(), |walk| seq.items().iter().map(|item| item.export(watcher, walk)).collect())
}

fn export_map(map: &Map, watcher: Option<&Watcher>, walk: &mut Walk) -> Result<Dict> {
    let pairs = map.pairs()?;
    let mut dict = Dict::new();
    walk.descend(pairs.len(), |walk| {
        for (key, value) in &pairs {
            dict.insert(key.export(None, walk)?, value.export(watcher, walk)?);
        }
        Ok(())
    })?;
    dict.ordered = map.is_ordered();
    Ok(dict)
}

/// Carries through minijinja a value that it has no type for.
struct Held(Obj);

impl fmt::Debug for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.kind())
    }
}

impl Object for Held {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    /// `and` and `or` ask, after the `testable` operation has reported any error.
    fn is_true(self: &Arc<Self>) -> bool {
        self.0.truth().unwrap_or(false)
    }
}

impl From<Obj> for minijinja::Value {
    fn from(value: Obj) -> Self {
        match value {
            Obj::None | Obj::Omitted => ().into(),
            Obj::Bool(flag) => flag.into(),
            Obj::Int(number) => number.into(),
            Obj::Float(number) => number.into(),
            Obj::Str(text) => text.into(),
            other => Self::from_object(Held(other)),
        }
    }
}

impl From<&minijinja::Value> for Obj {
    fn from(value: &minijinja::Value) -> Self {
        if let Some(Held(held)) = value.downcast_object_ref() {
            return held.clone();
        }
        match value.kind() {
            ValueKind::None => Self::None,
            ValueKind::Bool => Self::Bool(value.is_true()),
            ValueKind::String => value.to_str().into(),
            ValueKind::Number if value.is_integer() => {
                i128::try_from(value.clone()).map_or_else(|_| Self::undefined("an integer is too large"), Self::Int)
            }
            ValueKind::Number => f64::try_from(value.clone()).ok().into(),
            _ => Self::Blank,
        }
    }
}
