//! From a written value to the type of its setting.

use std::fmt;
use std::path::PathBuf;

use brine_data::{Dict, Value};
use brine_wire::{CallError, FromArg, Result};

use super::written::Location;
use crate::user_file;

/// A type that a setting may have.
pub trait Typed: Sized {
    /// `value` is None where the setting is not set and has no default.
    fn read(value: Value, location: &Location) -> Result<Self>;

    /// Whether an `Option` of this type is `None` for the value.
    fn is_unset(value: &Value) -> bool {
        value.is_none()
    }
}

/// Converts a value as a function's argument would be converted.
pub fn convert<T: FromArg>(value: Value, location: &Location) -> Result<T> {
    if value.as_str().is_some_and(|text| text.starts_with("sdb://")) {
        return Err(location.refuse("brine does not look up sdb:// references in settings"));
    }
    T::from_arg(value).map_err(|expected| location.refuse(format_args!("it must be {expected}")))
}

macro_rules! as_arguments {
    ($($kind:ty),+) => {
        $(impl Typed for $kind {
            fn read(value: Value, location: &Location) -> Result<Self> {
                convert(value, location)
            }
        })+
    };
}

as_arguments!(bool, i32, u16, u32, u64, usize, String, Value, Vec<String>, Vec<Dict>);
as_arguments!(super::values::Seconds, super::values::Share);

impl Typed for Dict {
    fn read(value: Value, location: &Location) -> Result<Self> {
        if value.is_none() { Ok(Self::new()) } else { convert(value, location) }
    }
}

/// A relative path starts at the working directory, as in Salt.
impl Typed for PathBuf {
    fn read(value: Value, location: &Location) -> Result<Self> {
        Ok(user_file::expand_home(&convert::<String>(value, location)?))
    }

    fn is_unset(value: &Value) -> bool {
        value.is_none() || value.as_str() == Some("")
    }
}

impl Typed for Vec<PathBuf> {
    fn read(value: Value, location: &Location) -> Result<Self> {
        Ok(convert::<Vec<String>>(value, location)?.iter().map(|path| user_file::expand_home(path)).collect())
    }
}

impl<T: Typed> Typed for Option<T> {
    fn read(value: Value, location: &Location) -> Result<Self> {
        if T::is_unset(&value) { Ok(None) } else { T::read(value, location).map(Some) }
    }
}

/// A setting that only some runs or hosts need. A fault in it fails those, and stops nothing else.
#[derive(Clone)]
pub struct OnUse<T>(Result<T>);

impl<T> OnUse<T> {
    pub fn get(&self) -> Result<&T> {
        self.0.as_ref().map_err(CallError::clone)
    }
}

impl<T> From<Result<T>> for OnUse<T> {
    fn from(result: Result<T>) -> Self {
        Self(result)
    }
}

impl<T: Typed> Typed for OnUse<T> {
    fn read(value: Value, location: &Location) -> Result<Self> {
        Ok(Self(T::read(value, location)))
    }
}

/// A setting in which its reader may find a fault that its type does not rule out.
#[derive(Clone)]
pub struct Located<T> {
    pub value: T,
    location: Location,
}

impl<T> Located<T> {
    pub fn key(&self) -> &str {
        &self.location.key
    }

    /// An error that names the setting and where it was made.
    pub fn refuse(&self, problem: impl fmt::Display) -> CallError {
        self.location.refuse(problem)
    }
}

impl<T: Typed> Typed for Located<T> {
    fn read(value: Value, location: &Location) -> Result<Self> {
        Ok(Self { value: T::read(value, location)?, location: location.clone() })
    }
}
