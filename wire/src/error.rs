//! Why a call or a state could not give a result. A false answer is not one of these.

use std::any::Any;
use std::fmt::Display;
use std::io;

use serde::{Deserialize, Serialize};

pub type Result<T, E = CallError> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct CallError {
    pub kind: ErrorKind,
    pub message: String,
    /// The system's own number for the cause, where it has one. Python modules catch errors by it.
    pub errno: Option<i32>,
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
    /// `--run-timeout` has passed.
    TimedOut,
    /// The run is not the one that was reviewed.
    Unreviewed,
    /// Under `--offline`, only the host could tell.
    Unrecorded,
}

impl CallError {
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), errno: None }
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

    /// Whether the other side has given no answer at all.
    pub fn is_out_of_touch(&self) -> bool {
        matches!(self.kind, ErrorKind::Disconnected | ErrorKind::TimedOut)
    }

    /// The same error, with `place` before its message.
    pub fn within(self, place: impl Display) -> Self {
        let message = format!("{place}: {self}");
        self.with_message(message)
    }

    /// The same error in other words.
    pub fn with_message(self, message: impl Display) -> Self {
        Self { message: message.to_string(), ..self }
    }

    /// One of brine's own errors keeps its kind, and one of the system's its number. Any other is a plain failure.
    pub fn from_cause<E: Display + 'static>(cause: E) -> Self {
        let any: &dyn Any = &cause;
        if let Some(error) = any.downcast_ref::<Self>() {
            return error.clone();
        }
        let errno = match any.downcast_ref::<io::Error>() {
            Some(error) => error.raw_os_error(),
            None => any.downcast_ref::<rustix::io::Errno>().map(|errno| errno.raw_os_error()),
        };
        Self { errno, ..Self::failed(cause) }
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

/// Turns any error, or a missing value, into one that says what was being done. See [`CallError::from_cause`].
pub trait Context<T> {
    fn context<D: Display>(self, what: impl FnOnce() -> D) -> Result<T>;
}

impl<T, E: Display + 'static> Context<T> for Result<T, E> {
    fn context<D: Display>(self, what: impl FnOnce() -> D) -> Result<T> {
        self.map_err(|error| CallError::from_cause(error).within(what()))
    }
}

impl<T> Context<T> for Option<T> {
    fn context<D: Display>(self, what: impl FnOnce() -> D) -> Result<T> {
        self.ok_or_else(|| CallError::failed(what()))
    }
}
