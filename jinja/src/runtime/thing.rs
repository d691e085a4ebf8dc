//! Values that are not data.

use std::sync::Arc;

use parking_lot::Mutex;

use super::files::Module;
use super::loops::Loop;
use super::macros::Macro;
use super::{Builtin, Call};
use crate::fault::{Result, fail};
use crate::object::{Map, Obj, Seq};

pub enum Thing {
    Function(&'static str, Builtin),
    /// A method with its subject.
    Method(Obj, &'static str, Builtin),
    Macro(Macro),
    Loop(Loop),
    Module(Module),
    Namespace(Arc<Map>),
    /// The items, and the position of the next.
    Cycler(Arc<Seq>, Mutex<usize>),
    /// The separator, and whether it has been called.
    Joiner(Arc<str>, Mutex<bool>),
    /// `salt`, `salt.cmd` or `salt.cmd.run`, by what follows `salt.`.
    Salt(String),
}

impl Thing {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Function(..) | Self::Joiner(..) => "a function",
            Self::Method(..) => "a method",
            Self::Macro(_) => "a macro",
            Self::Loop(_) => "a loop",
            Self::Module(_) => "an imported file",
            Self::Namespace(_) => "a namespace",
            Self::Cycler(..) => "a cycler",
            Self::Salt(_) => "a salt function",
        }
    }

    pub fn is_callable(&self) -> bool {
        !matches!(self, Self::Module(_) | Self::Namespace(_) | Self::Cycler(..))
    }

    /// Python would print an address for most of these, which is never what the template means.
    pub fn text(&self) -> Result<Arc<str>> {
        match self {
            Self::Module(module) => Ok(module.text.clone()),
            Self::Namespace(map) => Ok(format!("<Namespace {}>", Obj::Map(map.clone()).repr()?).into()),
            Self::Macro(Macro { name, .. }) => Ok(format!("<Macro '{name}'>").into()),
            Self::Method(_, name, _) => {
                fail!("'{name}' is a method: write {name}() to call it, or ['{name}'] for a key of that name")
            }
            other => fail!("{} cannot be printed", other.kind()),
        }
    }

    pub fn call(&self, mut call: Call<'_, '_, '_>) -> Result {
        match self {
            // Its message is the user's own, so no name goes before it.
            Self::Function("raise", function) => function(call),
            Self::Function(name, function) => call.apply(name, *function),
            // These grow a value in place, so they give no new value to charge.
            Self::Method(subject, name @ ("extend" | "update"), method) => {
                let added = call.positional.first().and_then(|more| more.len().ok()).unwrap_or(0);
                call.run()?.budget.grow(added * size_of::<Obj>())?;
                call.with_subject(subject.clone()).apply(name, *method)
            }
            Self::Method(subject, name, method) => call.with_subject(subject.clone()).apply(name, *method),
            Self::Macro(definition) => definition.call(call),
            Self::Loop(outer) => outer.recurse(call),
            Self::Joiner(separator, called) => {
                call.bind([])?;
                let was_called = std::mem::replace(&mut *called.lock(), true);
                Ok(if was_called { separator.clone().into() } else { "".into() })
            }
            Self::Salt(function) => call.run()?.host.call(function, &call),
            other => fail!("{} cannot be called", other.kind()),
        }
    }
}
