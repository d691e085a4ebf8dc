//! Why a call or a state could not give a result. A false answer is not one of these.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

pub type Result<T, E = CallError> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct CallError {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorKind {
    UnknownFunction,
    UnknownNodegroup,
    BadArgument,
    /// Salt has it and brine does not.
    Unsupported,
    Failed,
    /// A state needs something that an earlier state could provide: pending in test mode, failed in a real run.
    Blocked,
    /// The other side died, or broke the protocol.
    Disconnected,
}

impl CallError {
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub fn failed(message: impl Display) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub fn bad_argument(message: impl Display) -> Self {
        Self::new(ErrorKind::BadArgument, message)
    }

    pub fn unsupported(message: impl Display) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub fn blocked(message: impl Display) -> Self {
        Self::new(ErrorKind::Blocked, message)
    }

    /// The same kind of error, with `place` before its message.
    pub fn within(self, place: impl Display) -> Self {
        Self::new(self.kind, format_args!("{place}: {self}"))
    }
}

impl From<brine_data::regex::Error> for CallError {
    fn from(error: brine_data::regex::Error) -> Self {
        Self::bad_argument(error)
    }
}

/// Returns a failure with a formatted message.
#[macro_export]
macro_rules! fail {
    ($($message:tt)+) => {
        return Err($crate::CallError::failed(format_args!($($message)+)))
    };
}

/// Turns any error, or a missing value, into a failure that says what was being done.
pub trait Context<T> {
    fn context<D: Display>(self, what: impl FnOnce() -> D) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context<D: Display>(self, what: impl FnOnce() -> D) -> Result<T> {
        self.map_err(|error| CallError::failed(error).within(what()))
    }
}

impl<T> Context<T> for Option<T> {
    fn context<D: Display>(self, what: impl FnOnce() -> D) -> Result<T> {
        self.ok_or_else(|| CallError::failed(what()))
    }
}
