//! Python that only the controller runs: templates, and modules such as those of `ext_pillar`.

use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_wire::{Args, PythonKind, Result, Returned};

use super::{Custom, call_details, request, running};
use crate::Host;

/// Where their `__salt__` leads.
pub trait Dispatcher {
    fn call(&self, function: &str, args: Args) -> Result<Returned>;
    fn has_function(&self, function: &str) -> Result<bool>;

    /// For a renderer: where a `salt://` file lies on this machine.
    fn find_import(&self, _url: &str) -> Result<Option<PathBuf>> {
        Ok(None)
    }
}

pub struct Plugins<'a> {
    pub host: &'a Host,
    pub salt: &'a dyn Dispatcher,
    /// What the code sees as `__opts__`.
    pub opts: Dict,
    /// How messages name the code.
    pub label: &'a str,
}

impl Plugins<'_> {
    /// As [`super::find`].
    pub fn find(&self, kind: PythonKind, name: &str) -> Result<Custom<Dict>> {
        self.request("find", dict! { "kind" => kind.name(), "function" => name }).map(Custom::of_reply)
    }

    pub fn call(&self, kind: PythonKind, name: &str, args: &Args) -> Result<Custom<Returned>> {
        let mut details = call_details(kind, args);
        details.insert("function", name);
        Ok(Custom::of_reply(self.request("call", details)?).into_returned())
    }

    /// `bridge/brine_bridge/rendering.py` describes the details.
    pub fn render(&self, details: Dict) -> Result<Value> {
        self.request("render", details)
    }

    fn request(&self, op: &str, mut details: Dict) -> Result<Value> {
        details.extend(dict! { "opts" => self.opts.clone(), "borrows" => self.host.python().borrows });
        request(&*running(self.host, self.label)?, self.host, op, details, Some(self.salt))
    }
}
