//! From a written value to the type of its setting.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use brine_data::{Dict, Value};
use brine_wire::{CallError, FromArg, Result};

use super::written::Location;
use crate::secrets::{Stores, sdb};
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
    let value = looked_up(value, location, Stores::resolve)?;
    T::from_arg(value).map_err(|expected| location.refuse(format_args!("it must be {expected}")))
}

/// What an `sdb://` reference leads to, or else the value itself.
fn looked_up(value: Value, location: &Location, resolve: fn(&Stores, &Value) -> Result<Value>) -> Result<Value> {
    match &location.stores {
        _ if !sdb::has_reference(&value) => Ok(value),
        Some(stores) => resolve(stores, &value).map_err(|error| location.refuse(error)),
        None => Err(location.refuse("it cannot be an sdb:// reference, as it is read before any profile")),
    }
}

impl Typed for bool {
    fn read(value: Value, location: &Location) -> Result<Self> {
        Ok(looked_up(value, location, Stores::resolve_flag)?.is_truthy())
    }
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

as_arguments!(i32, u16, u32, u64, usize, String, Value, Vec<String>, Vec<Dict>);
as_arguments!(super::values::Seconds, super::values::Share, super::values::Batches);
as_arguments!(super::values::Transport, super::values::BecomeMethod);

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

/// A setting that only some runs or hosts need. It is read for those, and a fault in it stops nothing else.
#[derive(Clone)]
pub struct OnUse<T> {
    value: Arc<LazyLock<Result<T>, Reading<T>>>,
    /// To get it may take a request to a store.
    pub has_reference: bool,
}

type Reading<T> = Box<dyn FnOnce() -> Result<T> + Send>;

impl<T> OnUse<T> {
    pub fn get(&self) -> Result<&T> {
        LazyLock::force(&self.value).as_ref().map_err(CallError::clone)
    }
}

impl<T: Send + 'static> From<Result<T>> for OnUse<T> {
    fn from(result: Result<T>) -> Self {
        Self { value: Arc::new(LazyLock::new(Box::new(|| result))), has_reference: false }
    }
}

impl<T: Typed + 'static> Typed for OnUse<T> {
    fn read(value: Value, location: &Location) -> Result<Self> {
        let has_reference = sdb::has_reference(&value);
        let location = location.clone();
        Ok(Self { value: Arc::new(LazyLock::new(Box::new(move || T::read(value, &location)))), has_reference })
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
