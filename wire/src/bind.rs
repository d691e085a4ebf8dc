//! Fills a function's parameters from a call's arguments: positionals, then keywords, then defaults.

use std::collections::VecDeque;
use std::path::PathBuf;

use brine_data::{Dict, Value};

use crate::{Args, CallError, Param, ParamKind, Result};

/// A type that an argument converts to.
pub trait FromArg: Sized {
    /// The error says what was expected. It never quotes the value, which may be a secret.
    fn from_arg(value: Value) -> Result<Self, String>;

    /// The value when the argument is left out, if that is allowed.
    fn absent() -> Option<Self> {
        None
    }
}

/// Parameters that several functions share, from `#[derive(Params)]`; also `*args` and `**kwargs`.
pub trait Params: Sized {
    fn describe(params: &mut Vec<Param>);
    fn bind(binder: &mut Binder) -> Result<Self>;
}

/// The remaining positional arguments.
pub struct Varargs(pub Vec<Value>);

/// The remaining keywords. It comes last in a signature.
pub struct Kwargs(pub Dict);

/// A function, and not a value, as thousands of parameters would each carry the code that builds and drops one.
type LazyDefault = Option<fn() -> Value>;

/// The arguments that no parameter has taken yet.
pub struct Binder {
    positional: VecDeque<Value>,
    keywords: Dict,
}

impl Binder {
    pub fn new(args: Args) -> Self {
        Self { positional: args.positional.into(), keywords: args.keywords }
    }

    #[inline(never)]
    pub fn take_or<T: FromArg>(&mut self, name: &str, default: LazyDefault) -> Result<T> {
        self.take(name, default.map(|make| make()))
    }

    pub fn take<T: FromArg>(&mut self, name: &str, default: Option<Value>) -> Result<T> {
        let refuse = |problem: &str| CallError::bad_argument(format_args!("the argument '{name}' {problem}"));
        let given = match (self.positional.pop_front(), self.keywords.remove(name)) {
            (Some(_), Some(_)) => return Err(refuse("is given both by position and by name")),
            (by_position, by_name) => by_position.or(by_name),
        };
        let converted = match (given, default) {
            // None stands for the default, unless the parameter can hold it.
            (Some(Value::None), Some(default)) => T::from_arg(Value::None).or_else(|_| T::from_arg(default)),
            (Some(value), _) | (None, Some(value)) => T::from_arg(value),
            (None, None) => return T::absent().ok_or_else(|| refuse("is missing")),
        };
        converted.map_err(|expected| refuse(&format!("must be {expected}")))
    }

    /// For a parameter whose default is drastic, such as "every minute": None is usually a template's empty value.
    pub fn refusing_null(&mut self, name: &str) -> Result<&mut Self> {
        if self.positional.front().or(self.keywords.get(name)).is_some_and(Value::is_none) {
            return Err(CallError::bad_argument(format_args!(
                "the argument '{name}' is empty; give it a value, or leave it out"
            )));
        }
        Ok(self)
    }

    /// Refuses any positional argument that is left.
    pub fn end_positional(&self) -> Result<()> {
        match self.positional.len() {
            0 => Ok(()),
            extra => Err(CallError::bad_argument(format_args!(
                "{extra} positional argument(s) too many; quote a value with spaces, or give it as key=value"
            ))),
        }
    }
}

impl Param {
    #[inline(never)]
    pub fn add<T: FromArg>(params: &mut Vec<Self>, name: &'static str, default: LazyDefault) {
        let when_absent = T::absent().map(|_| Value::None);
        let default = default.map(|make| make()).or(when_absent);
        params.push(Self { name, kind: ParamKind::Single, default });
    }
}

impl Params for Varargs {
    fn describe(params: &mut Vec<Param>) {
        params.push(Param { name: "args", kind: ParamKind::Varargs, default: None });
    }

    fn bind(binder: &mut Binder) -> Result<Self> {
        Ok(Self(std::mem::take(&mut binder.positional).into()))
    }
}

impl Params for Kwargs {
    fn describe(params: &mut Vec<Param>) {
        params.push(Param { name: "kwargs", kind: ParamKind::Kwargs, default: None });
    }

    fn bind(binder: &mut Binder) -> Result<Self> {
        Ok(Self(std::mem::take(&mut binder.keywords)))
    }
}

fn expected<T>(what: &str, found: &Value) -> Result<T, String> {
    Err(format!("{what}, not {}", found.kind()))
}

impl FromArg for Value {
    fn from_arg(value: Value) -> Result<Self, String> {
        Ok(value)
    }
}

/// Python's truthiness, as Salt applies it: the text `'False'` is true.
impl FromArg for bool {
    fn from_arg(value: Value) -> Result<Self, String> {
        Ok(value.is_truthy())
    }
}

/// A switch that destroys data or loosens security. Unlike a `bool`, it is off for text such as `'False'` or `None`,
/// which is what a template makes of a value that is not set.
#[derive(Clone, Copy)]
pub struct Consent(pub bool);

impl FromArg for Consent {
    fn from_arg(value: Value) -> Result<Self, String> {
        Ok(Self(match value.as_str() {
            Some(text) => text.eq_ignore_ascii_case("true") || text.parse().is_ok_and(|number: i64| number > 0),
            None => value.is_truthy(),
        }))
    }
}

/// A number or a boolean gives its text, since YAML types a bare `8080` or `true`.
impl FromArg for String {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value {
            Value::Str(text) => Ok(text),
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => Ok(value.to_string()),
            Value::Bytes(bytes) => String::from_utf8(bytes).map_err(|_| "text, not binary data".into()),
            other => expected("text", &other),
        }
    }
}

impl FromArg for PathBuf {
    fn from_arg(value: Value) -> Result<Self, String> {
        String::from_arg(value).map(Self::from)
    }
}

impl FromArg for Dict {
    fn from_arg(value: Value) -> Result<Self, String> {
        if let Value::Dict(dict) = value { Ok(dict) } else { expected("a mapping", &value) }
    }
}

impl FromArg for f64 {
    fn from_arg(value: Value) -> Result<Self, String> {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        match number {
            Some(number) if number.is_finite() => Ok(number),
            _ => expected("a number", &value),
        }
    }
}

macro_rules! integers {
    ($($kind:ty),+) => {
        $(impl FromArg for $kind {
            fn from_arg(value: Value) -> Result<Self, String> {
                let parsed = value.to_string().trim().parse();
                parsed.map_err(|_| format!("a whole number from {} to {}", Self::MIN, Self::MAX))
            }
        })+
    };
}

integers!(i32, i64, u16, u32, u64, usize);

impl<T: FromArg> FromArg for Option<T> {
    fn from_arg(value: Value) -> Result<Self, String> {
        // Trees write False or '' for "not set", which counts where it can be no value of this kind.
        let may_be_unset = value.as_bool() == Some(false) || value.as_str() == Some("");
        if value.is_none() {
            return Ok(None);
        }
        match T::from_arg(value) {
            Err(_) if may_be_unset => Ok(None),
            converted => converted.map(Some),
        }
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

/// One value counts as a list of one, and no value as an empty list.
impl<T: FromArg> FromArg for Vec<T> {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value {
            Value::None => Ok(Vec::new()),
            Value::List(items) => {
                items.into_iter().map(|item| T::from_arg(item).map_err(|what| format!("a list of {what}"))).collect()
            }
            single => Ok(vec![T::from_arg(single)?]),
        }
    }

    fn absent() -> Option<Self> {
        Some(Vec::new())
    }
}
