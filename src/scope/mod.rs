//! The setting of a call: whose grains and pillar it sees, where its functions run, and what it may reach.

mod across;
mod dispatch;
mod guard;
mod offers;
mod opts;
mod python;
mod questions;
mod run;

use std::sync::{Arc, OnceLock};

use brine_data::{Dict, Value};
use brine_shim::Host;
use brine_wire::{Request, Result, fail};
use parking_lot::Mutex;

use crate::fleet::{Fleet, Remote};
use crate::matching::{Subject, Syntax};
use crate::pillar;
use crate::project::{Project, Roots};
use offers::Offers;
use questions::Answerer;

/// How deep calls may nest through templates and hosts.
const MAX_DEPTH: usize = 24;

#[derive(Clone)]
pub struct Scope {
    pub fleet: Arc<Fleet>,
    /// `None` for the controller itself.
    pub remote: Option<Arc<Remote>>,
    pub saltenv: String,
    /// `None` leaves it to the host's settings.
    test: Option<bool>,
    role: Role,
    /// Off where asking other hosts could come round to this call again.
    pub reaches_fleet: bool,
    /// A template is rendered ahead of its state, and must have no effect.
    on_trial: bool,
    /// It serves `_grains`, and so must not wait for them.
    collects_grains: bool,
    depth: usize,
    pillar: pillar::View,
    changed_grains: Arc<Mutex<Dict>>,
    opts: Arc<OnceLock<Arc<Dict>>>,
    offers: Arc<Offers>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The operator's call, and the state files that it renders.
    Operator,
    /// Pillar, whose functions run on the controller.
    Pillar,
    /// A host's question, which reaches only what is that host's own.
    Host,
}

impl Scope {
    pub fn new(fleet: &Arc<Fleet>, remote: Option<&Arc<Remote>>) -> Self {
        let mut scope = Self {
            fleet: fleet.clone(),
            remote: remote.cloned(),
            saltenv: "base".into(),
            test: None,
            role: Role::Operator,
            reaches_fleet: true,
            on_trial: false,
            collects_grains: false,
            depth: 0,
            pillar: pillar::View::default(),
            changed_grains: Arc::default(),
            opts: Arc::default(),
            offers: Arc::default(),
        };
        scope.saltenv = scope.configured_saltenv().unwrap_or(scope.saltenv);
        scope.pillar = pillar::View::new(scope.setting("pillarenv").map(Value::to_string));
        scope
    }

    pub fn project(&self) -> &Project {
        &self.fleet.project
    }

    pub fn id(&self) -> &str {
        self.remote.as_ref().map_or(&self.fleet.own_id, |remote| &remote.id)
    }

    /// A setting that a host's `minion_opts` may make for that host.
    pub fn setting(&self, key: &str) -> Option<&Value> {
        let own = self.remote.as_ref().and_then(|remote| remote.entry().ok()?.minion_opts.get(key));
        own.filter(|value| !value.is_none()).or(self.project().config.raw(key))
    }

    pub fn configured_saltenv(&self) -> Option<String> {
        self.setting("saltenv").or(self.setting("environment")).map(Value::to_string)
    }

    pub fn is_test(&self) -> bool {
        self.test.unwrap_or_else(|| self.setting("test").is_some_and(Value::is_truthy))
    }

    pub fn serves_host(&self) -> bool {
        self.role == Role::Host
    }

    /// Whether functions run on the controller, with the operator's rights.
    pub fn runs_here(&self) -> bool {
        self.remote.is_none() || self.role == Role::Pillar
    }

    pub fn roots(&self) -> Roots {
        if self.role == Role::Pillar { Roots::Pillar } else { Roots::Files }
    }

    pub fn in_saltenv(&self, saltenv: &str) -> Self {
        let opts = if saltenv == self.saltenv { self.opts.clone() } else { Arc::default() };
        Self { saltenv: saltenv.into(), opts, ..self.clone() }
    }

    /// No call within a dry run can make itself a real one.
    pub fn with_test(&self, test: Option<bool>) -> Self {
        let test = if self.test == Some(true) { self.test } else { test.or(self.test) };
        Self { test, opts: Arc::default(), ..self.clone() }
    }

    /// For a call with `pillarenv=` or `pillar=`.
    pub fn with_pillar(&self, env: Option<String>, overrides: Option<Dict>) -> Self {
        Self { pillar: self.pillar.with(env, overrides), opts: Arc::default(), ..self.clone() }
    }

    /// For work that must not ask other hosts: a roster, and what the mine itself runs.
    pub fn cut_off(&self) -> Self {
        Self { reaches_fleet: false, ..self.clone() }
    }

    /// For rendering pillar, which does not see the pillar that it makes.
    pub fn for_pillar(&self, env: Option<&str>) -> Result<Self> {
        let pillar = pillar::View::new(env.map(String::from));
        pillar.replace(Dict::new());
        let (opts, changed_grains) = Default::default();
        Ok(Self { role: Role::Pillar, on_trial: false, pillar, opts, changed_grains, ..self.deeper()? })
    }

    fn deeper(&self) -> Result<Self> {
        if self.depth >= MAX_DEPTH {
            fail!("calls nest more than {MAX_DEPTH} deep; does a template or a state call itself?");
        }
        Ok(Self { depth: self.depth + 1, ..self.clone() })
    }

    /// Grains that hold `wanted` if the host has it. `None` asks for all, which may wait for DNS.
    pub fn grains(&self, wanted: Option<&str>) -> Result<Arc<Dict>> {
        let mut grains = match &self.remote {
            None => self.local_host().grains(),
            Some(remote) => {
                let session = remote.session(&self.fleet)?;
                self.collect_custom_grains(&session)?;
                let (known, deferred) = session.grains()?;
                if deferred.iter().any(|name| wanted.is_none_or(|wanted| wanted == name)) {
                    session.request(Request::CompleteGrains, &mut Answerer::new(self)?)?;
                    session.grains()?.0
                } else {
                    known
                }
            }
        };
        let changed = self.changed_grains.lock();
        if !changed.is_empty() {
            Arc::make_mut(&mut grains).extend(changed.clone());
        }
        Ok(grains)
    }

    /// Keeps only what differs, so that a later change on the host still shows.
    pub fn update_grains(&self, mut grains: Dict) {
        let known = self.grains(Some("id")).unwrap_or_default();
        grains.retain(|name, value| known.get(name) != Some(value));
        self.changed_grains.lock().extend(grains);
    }

    fn fork_grains(&self) -> Arc<Mutex<Dict>> {
        Arc::new(self.changed_grains.lock().clone().into())
    }

    pub fn pillar(&self) -> Result<Arc<Dict>> {
        if self.serves_host() { self.pillar.get_plain(self) } else { self.pillar.get(self) }
    }

    pub fn replace_pillar(&self, pillar: Dict) {
        self.pillar.replace(pillar);
    }

    pub fn refresh_pillar(&self) {
        if self.role != Role::Pillar {
            self.pillar.refresh();
        }
    }

    pub fn matches(&self, kind: &str, expression: &Value) -> Result<bool> {
        Syntax::new(self.fleet.nodegroups()).parse(kind, expression)?.matches(self)
    }

    /// The controller's own machine, asking its questions of this scope.
    fn local_host(&self) -> Host {
        Host::new(self.fleet.local_machine(), self.as_controller())
    }
}

impl Subject for Scope {
    fn id(&self) -> &str {
        Scope::id(self)
    }

    /// What the roster says needs no connection.
    fn grains_with(&self, name: &str) -> Result<Arc<Dict>> {
        let listed = self.remote.as_ref().and_then(|remote| Some(&remote.entry().ok()?.identity.grains));
        match listed.filter(|grains| grains.contains_key(name)) {
            Some(grains) => Ok(Arc::new(grains.clone())),
            None => self.grains(Some(name)),
        }
    }

    fn pillar(&self) -> Result<Arc<Dict>> {
        Scope::pillar(self)
    }
}
