//! Python that runs on the controller, with the operator's rights: renderers, and modules such as `ext_pillar`'s.

use std::path::PathBuf;
use std::sync::Arc;

use brine_data::{Dict, Value, dict};
use brine_shim::python::{Custom, Dispatcher, Plugins};
use brine_wire::{Args, CallError, Context, ErrorKind, PythonKind, Result, Returned, fail};

use super::backend::ThisMachine;
use super::{Role, Scope};
use crate::compile::Matches;
use crate::fileserver::{FileServer, Url};
use crate::fleet::Fleet;
use crate::render::PythonStage;

impl Scope {
    /// Whether a call goes to a `_wrapper` module. As in salt-ssh, neither pillar nor the host's own calls do.
    pub fn may_be_wrapped(&self, name: &str) -> bool {
        // What a host publishes is an operator's call on another host, but with the rights of the first.
        let is_operators = self.role == Role::Operator && self.may_read_secrets();
        is_operators && self.remote().is_some() && self.may_be_custom(PythonKind::Wrapper, name)
    }

    pub(super) fn find_plugin(&self, kind: PythonKind, name: &str) -> Result<Custom<Dict>> {
        let scope = self.deeper()?;
        scope.with_plugins(&scope, &self.label_of(kind, name)?, self.plugin_opts(kind), |plugins| {
            plugins.find(kind, name)
        })
    }

    /// `salt` answers its `__salt__`. The caller must have chosen `name` from the project, and never from a host's word.
    pub fn try_plugin(
        &self,
        salt: &dyn Dispatcher,
        kind: PythonKind,
        name: &str,
        args: &Args,
    ) -> Result<Custom<Returned>> {
        self.refuse_if_prefetching(name)?;
        self.with_plugins(salt, &self.label_of(kind, name)?, self.plugin_opts(kind), |plugins| {
            plugins.call(kind, name, args)
        })
    }

    /// The same, with this scope's functions. `None` if no file may define it; one that declines is an error.
    pub fn call_plugin(&self, kind: PythonKind, name: &str, args: &Args) -> Result<Option<Value>> {
        if !self.may_be_custom(kind, name) {
            return Ok(None);
        }
        let scope = self.deeper()?;
        Ok(Some(required(name, scope.try_plugin(&scope, kind, name, args)?)?.value))
    }

    /// Lets the stores of a fleet's settings use the sdb drivers in Python.
    pub(super) fn lend_sdb_drivers(fleet: &Arc<Fleet>) {
        let weak = Arc::downgrade(fleet);
        fleet.project.config.stores.set_python_drivers(move |function, args| {
            let Some(fleet) = weak.upgrade() else { return Ok(None) };
            Self::of_controller(&fleet).without_other_hosts().call_plugin(PythonKind::Sdb, function, args)
        });
    }

    /// What the modules of `master_tops` give this host. As in Salt, their `__salt__` runs on the controller.
    pub(super) fn master_tops(&self) -> Result<Matches> {
        let setting = &self.config().states.master_tops;
        let mut matches = Matches::new();
        for module in setting.value.keys() {
            let mut opts = Dict::clone(&self.opts());
            let grains = Dict::clone(&*self.grains(None)?);
            opts.insert("grains", grains.clone());
            let args = Args::keywords(dict! { "opts" => opts, "grains" => grains });
            let found = self.for_pillar(None)?.call_plugin(PythonKind::Tops, &format!("{module}.top"), &args);
            let found = found.map_err(|error| error.within(format_args!("master_tops {module}")))?;
            let lacking = || setting.refuse(format_args!("neither _tops nor python_packages has '{module}'"));
            match found.ok_or_else(lacking)? {
                Value::Dict(by_env) => {
                    for (env, names) in by_env {
                        let listed = matches.entry(env.to_string()).or_default();
                        listed.extend(names.as_items().iter().map(Value::to_string));
                    }
                }
                empty if !empty.is_truthy() => {}
                other => fail!("master_tops {module}: top() must return a dict, not {}", other.kind()),
            }
        }
        Ok(matches)
    }

    pub(super) fn render_python(&self, stage: PythonStage<'_>) -> Result<Value> {
        self.refuse_if_prefetching("a renderer in Python")?;
        let PythonStage { source, files, renderer, options, data, variables, is_template } = stage;
        let details = dict! {
            "renderer" => renderer,
            "argline" => options,
            "data" => data,
            "variables" => variables,
            "is_template" => is_template,
            "path" => &source.label,
            "holds_secrets" => source.holds_secrets,
        };
        let scope = self.for_change().deeper()?.in_saltenv(&source.saltenv).for_rendering();
        let label = format!("the {renderer} renderer");
        scope.with_plugins(&Rendering { scope: &scope, files }, &label, Dict::clone(&scope.opts()), |plugins| {
            plugins.render(details)
        })
    }

    fn with_plugins<T>(
        &self,
        salt: &dyn Dispatcher,
        label: &str,
        opts: Dict,
        work: impl FnOnce(&Plugins<'_>) -> Result<T>,
    ) -> Result<T> {
        work(&Plugins { host: &ThisMachine::host(self), salt, opts, label })
    }

    fn label_of(&self, kind: PythonKind, name: &str) -> Result<String> {
        Ok(self.claimant(kind, name)?.context(|| format!("no Python file defines {name}"))?.label)
    }

    /// These modules read their own settings, passwords too, from the master config.
    fn plugin_opts(&self, kind: PythonKind) -> Dict {
        let config = self.config();
        let mut master = config.whole().clone();
        master.extend(dict! {
            "__role" => "master",
            "cachedir" => config.cache_dir(),
            "conf_file" => config.sources().first(),
            "pki_dir" => config.pki_dir(),
            "roster_file" => config.roster_file(),
            "file_roots" => self.project().files.describe(),
            "pillar_roots" => self.project().pillar_files.describe(),
        });

        let own = self.opts();
        let mut opts = Dict::clone(&own);
        opts.extend(master.clone());
        // A wrapper acts as its host, with the master's settings where that has none.
        let is_kept = |key: &Value| match key.as_str() {
            Some("id" | "test" | "saltenv" | "pillarenv") => true,
            key => kind == PythonKind::Wrapper && key != Some("cachedir"),
        };
        opts.extend(own.iter().filter(|(key, _)| is_kept(key)).collect::<Dict>());
        if self.remote().is_none() {
            opts.insert("grains", Dict::new());
        }
        opts.insert("__master_opts__", master);
        opts
    }
}

/// For a function that nothing else stands in for.
pub fn required<T>(name: &str, found: Custom<T>) -> Result<T> {
    match found {
        Custom::Found(found) => Ok(found),
        Custom::Absent(reason) => {
            let reason = if reason.is_empty() { "its file does not define it" } else { &reason };
            Err(CallError::new(ErrorKind::UnknownFunction, format_args!("'{name}' is not available: {reason}")))
        }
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

/// A renderer's imports come from the tree of its file, which may be pillar's.
struct Rendering<'a> {
    scope: &'a Scope,
    files: &'a FileServer,
}

impl Dispatcher for Rendering<'_> {
    fn call(&self, function: &str, args: Args) -> Result<Returned> {
        self.scope.call_from_template(function, args)
    }

    fn has_function(&self, function: &str) -> Result<bool> {
        self.scope.has_function(function)
    }

    fn find_import(&self, url: &str) -> Result<Option<PathBuf>> {
        let url = Url::parse(url, &self.scope.saltenv)?;
        self.scope.note_use(&url)?;
        self.files.find(&url)
    }
}
