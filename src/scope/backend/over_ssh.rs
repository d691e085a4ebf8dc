//! A host of the roster, through the session with its shim.

use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_shim::python::Custom;
use brine_wire::{Args, PythonKind, Request, Result, Returned, StateRun, Undo};

use super::Backend;
use crate::fleet::Remote;
use crate::pillar;
use crate::scope::Scope;
use crate::scope::host_access::Answerer;
use crate::session::{Listener, Session};

pub struct OverSsh(pub Arc<Remote>);

impl OverSsh {
    fn session(&self, scope: &Scope) -> Result<Arc<Session>> {
        self.0.session(&scope.fleet)
    }

    fn request(&self, scope: &Scope, request: Request) -> Result<Returned> {
        self.session(scope)?.request(request, &mut Answerer::for_host(scope)?)
    }
}

impl Backend for OverSsh {
    fn remote(&self) -> Option<&Arc<Remote>> {
        Some(&self.0)
    }

    fn connect(&self, scope: &Scope) -> Result<()> {
        self.session(scope)?;
        Ok(())
    }

    fn grains(&self, scope: &Scope, wanted: Option<&str>) -> Result<Arc<Dict>> {
        let session = self.session(scope)?;
        collect_custom_grains(scope, &session)?;
        let (known, deferred) = session.grains()?;
        if !deferred.iter().any(|name| wanted.is_none_or(|wanted| wanted == name)) {
            return Ok(known);
        }
        session.request(Request::CompleteGrains, &mut Answerer::for_host(scope)?)?;
        let (complete, _) = session.grains()?;
        Ok(complete)
    }

    fn call(&self, scope: &Scope, function: &str, args: Args) -> Result<Returned> {
        self.request(scope, Request::Call { function: function.into(), args, saltenv: scope.saltenv.clone() })
    }

    fn describe_python(&self, scope: &Scope, kind: PythonKind, modules: Vec<String>) -> Result<Dict> {
        match self.request(scope, Request::DescribePython { kind, modules })?.value {
            Value::Dict(functions) => Ok(functions),
            _ => Ok(Dict::new()),
        }
    }

    fn find_python(&self, scope: &Scope, kind: PythonKind, name: &str) -> Result<Custom<Dict>> {
        Ok(Custom::of_reply(self.request(scope, Request::FindPython { kind, name: name.into() })?.value))
    }

    fn prepare_run(&self, scope: &Scope) -> Result<()> {
        collect_custom_grains(scope, &*self.session(scope)?)
    }

    fn run(&self, scope: &Scope, run: StateRun, listener: &mut dyn Listener) -> Result<bool> {
        Ok(self.session(scope)?.request(Request::Run(run.into()), listener)?.value.is_truthy())
    }

    fn undo(&self, scope: &Scope, undo: Undo, listener: &mut dyn Listener) -> Result<()> {
        self.session(scope)?.request(Request::Undo(undo), listener)?;
        Ok(())
    }
}

/// Runs `_grains` on the host, once. Pillar and the mine may depend on their result, so they see neither.
fn collect_custom_grains(scope: &Scope, session: &Session) -> Result<()> {
    if scope.limits.collects_grains || !scope.python().has_grains() {
        return Ok(());
    }
    let collect = || {
        let mut scope = scope.without_other_hosts();
        scope.limits.collects_grains = true;
        scope.limits.is_prefetching = false;
        scope.pillar = pillar::View::empty(None);
        session.request(Request::PythonGrains, &mut Answerer::for_host(&scope)?)?;
        Ok(())
    };
    session.custom_grains.get_or_init(collect).clone()
}
