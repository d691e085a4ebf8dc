//! The site's own Python, as a scope reaches it: on its host, or on the controller for what runs here.

use brine_data::{Dict, Value};
use brine_shim::python::{self, Dispatcher};
use brine_wire::{Args, PythonKind, PythonSetup, Request, Result, Returned, fail};

use super::{Answerer, Scope};
use crate::pillar;
use crate::render::Source;
use crate::session::Session;

impl Scope {
    pub fn python(&self) -> &PythonSetup {
        &self.project().python.setup
    }

    /// Whether a call must go to Python, to learn at least that the function is not there.
    pub fn may_be_custom(&self, kind: PythonKind, name: &str) -> bool {
        self.python().claimant(kind, name).is_some()
    }

    /// The `signature`, `doc` and `argspec` of a custom function, if it loads.
    pub fn custom(&self, kind: PythonKind, name: &str) -> Result<Option<Value>> {
        match name.split_once('.').filter(|_| self.may_be_custom(kind, name)) {
            Some((module, _)) => Ok(self.all_custom(kind, vec![module.into()])?.remove(name)),
            None => Ok(None),
        }
    }

    /// The same for every custom function of these modules.
    pub fn all_custom(&self, kind: PythonKind, modules: Vec<String>) -> Result<Dict> {
        match self.remote.as_ref().filter(|_| !self.runs_here()) {
            _ if modules.is_empty() => Ok(Dict::new()),
            _ if self.on_trial => fail!("loading a custom module must wait for its state's turn"),
            None => python::describe(&self.deeper()?.local_host(), kind, modules),
            Some(remote) => {
                let request = Request::DescribePython { kind, modules };
                let described = remote.session(&self.fleet)?.request(request, &mut Answerer::new(self)?)?.value;
                Ok(if let Value::Dict(functions) = described { functions } else { Dict::new() })
            }
        }
    }

    /// Runs `_grains` on the host, once. Pillar and the mine may depend on their result, so they see neither.
    pub(super) fn collect_custom_grains(&self, session: &Session) -> Result<()> {
        if self.collects_grains || !self.python().has_grains() {
            return Ok(());
        }
        let collect = || {
            let pillar = pillar::View::default();
            pillar.replace(Dict::new());
            let scope = Self { collects_grains: true, on_trial: false, pillar, ..self.cut_off() };
            session.request(Request::PythonGrains, &mut Answerer::new(&scope)?).map(drop)
        };
        session.custom_grains.get_or_init(collect).clone()
    }

    /// Runs a `#!py` file in the controller's interpreter.
    pub fn render_python(&self, source: &Source, variables: Dict) -> Result<Value> {
        if self.on_trial {
            fail!("the py renderer must wait for its state's turn");
        }
        let scope = self.deeper()?.in_saltenv(&source.saltenv);
        python::render(&scope.local_host(), &scope, &source.label, &source.text, source.holds_secrets, variables)
    }
}

impl Dispatcher for Scope {
    fn call(&self, function: &str, args: Args) -> Result<Returned> {
        self.call_from_template(function, args)
    }

    fn has_function(&self, function: &str) -> Result<bool> {
        Scope::has_function(self, function)
    }
}
