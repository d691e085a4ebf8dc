//! Errors within a render. minijinja adds the place to them.

use std::fmt::Display;

pub use minijinja::Error as Fault;
use minijinja::ErrorKind;

use crate::object::Obj;

pub type Result<T = Obj> = std::result::Result<T, Fault>;

/// The message must not hold a value, which could be a secret.
pub fn fault(message: impl Display) -> Fault {
    Fault::new(ErrorKind::InvalidOperation, message.to_string())
}

/// Marks the place from which the failing macro or file was entered.
pub fn entered(how: impl Display, inner: Fault) -> Fault {
    fault(how).with_source(inner)
}

macro_rules! fail {
    ($($message:tt)+) => {
        return Err($crate::fault::fault(format_args!($($message)+)))
    };
}
pub(crate) use fail;
