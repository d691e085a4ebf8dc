//! The setting of a call: whose grains and pillar it sees, where its functions run, and what it may reach.
//!
//! A [`Scope`] is what the controller's functions take. Rendering, pillar and compiling see it only through their
//! traits, in `contexts`. It reaches its host only through a `backend`, and `host_access` is what the host may ask back.

mod backend;
mod contexts;
mod dispatch;
mod guard;
mod host_access;
mod misspelt;
mod opts;
mod planted;
mod plugins;
mod prefetch;
mod pushed;
mod python;
mod readable;
pub mod registry;
mod rehearsal;
mod reviewed;
pub mod run;
mod secrets;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use brine_data::Dict;
use brine_wire::{Oversight, Result, fail};
use parking_lot::Mutex;

use crate::config::Config;
use crate::config::settings::PerHost;
use crate::fileserver::{FileServer, Roots};
use crate::fleet::{Fleet, Remote};
use crate::mask;
use crate::pillar::{self, NotRendered, Origins};
use crate::project::Project;
use crate::render::Source;
use crate::review::Review;
use crate::roster::Entry;
pub use backend::needs_host;
use backend::{Backend, OverSsh, ReadAhead, Recorded, ThisMachine};
pub use misspelt::Misspelt;
pub use plugins::required;
use readable::Readable;
pub use rehearsal::{Rehearsal, Reliance};

/// How deep calls may nest through templates and hosts.
const MAX_DEPTH: usize = 24;

/// Cheap to clone. A call that changes one part of its setting goes on in a clone.
#[derive(Clone)]
pub struct Scope {
    pub fleet: Arc<Fleet>,
    backend: Arc<dyn Backend>,
    role: Role,
    limits: Limits,
    pub saltenv: String,
    /// `None` leaves it to the host's settings.
    test: Option<bool>,
    pillar: pillar::View,
    /// That of the git pillar in hand, in place of the pillar roots.
    pillar_tree: Option<Arc<FileServer>>,
    /// What templates have changed in `grains`, which later ones see.
    changed_grains: Arc<Mutex<Dict>>,
    opts: Arc<OnceLock<Arc<Dict>>>,
    readable: Arc<Readable>,
    vouched: Arc<secrets::Vouched>,
    planted: Arc<planted::Planted>,
    /// In a rehearsal, whether a call of a template has failed or found nothing.
    has_fallen_short: Option<Arc<AtomicBool>>,
    /// While pillar is compiled for an explanation.
    origins: Option<Arc<Origins>>,
    /// Under a plan, or for making one.
    review: Option<Arc<Review>>,
    /// While templates are rendered and nothing else happens to the host.
    read_ahead: Option<Arc<ReadAhead>>,
}

/// On whose behalf a call is made.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The operator's call, and the state files that it renders.
    Operator,
    /// Pillar, whose functions run on the controller.
    Pillar,
    /// A host's question, which reaches only what is that host's own.
    Host,
}

/// What a call must not do, because of the work that it is a part of.
#[derive(Clone, Copy, Default)]
struct Limits {
    depth: usize,
    /// Asking other hosts could come round to this call again.
    without_other_hosts: bool,
    /// A template is rendered ahead of its state, and must have no effect.
    is_prefetching: bool,
    /// It serves `_grains`, and so must not wait for them.
    collects_grains: bool,
    /// A host has a say in it, so it reads no secret but that host's.
    only_own_secrets: bool,
    /// It is a template's, so what the host answers is recorded.
    is_rendering: bool,
    /// It is a part of a step with `no_log`, so `--live` shows nothing of it.
    is_unlogged: bool,
}

/// Where a scope comes from.
impl Scope {
    pub fn of_controller(fleet: &Arc<Fleet>) -> Self {
        Self::new(fleet, Arc::new(ThisMachine))
    }

    /// Does work for a host, whose connection opens when first needed and stays open meanwhile.
    pub fn of_host<T>(fleet: &Arc<Fleet>, remote: &Arc<Remote>, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        if fleet.project.config.review.offline {
            return fleet.visit(remote, || work(&Self::new(fleet, Arc::new(Recorded(remote.clone())))));
        }
        fleet.visit(remote, || {
            let backend = Arc::new(OverSsh(remote.clone()));
            let scope = Self::new(fleet, backend.clone());
            let done = work(&scope);
            backend.save_facts(&scope);
            done
        })
    }

    fn new(fleet: &Arc<Fleet>, backend: Arc<dyn Backend>) -> Self {
        Self::lend_sdb_drivers(fleet);
        let mut scope = Self {
            fleet: fleet.clone(),
            backend,
            role: Role::Operator,
            limits: Limits::default(),
            saltenv: "base".into(),
            test: None,
            pillar: pillar::View::default(),
            pillar_tree: None,
            changed_grains: Arc::default(),
            opts: Arc::default(),
            readable: Arc::default(),
            vouched: Arc::default(),
            planted: Arc::default(),
            has_fallen_short: None,
            origins: None,
            review: None,
            read_ahead: None,
        };
        if let Some(saltenv) = scope.configured_saltenv() {
            scope.saltenv = saltenv;
        }
        scope.pillar = pillar::View::new(scope.settings().pillarenv.clone());
        scope
    }

    /// Puts `other` under this call's limits. A dry run stays one, wherever the call goes.
    pub fn pass_on(&self, other: Self) -> Self {
        let Limits { depth, without_other_hosts, only_own_secrets, is_rendering, is_unlogged, .. } = self.limits;
        let limits = Limits { depth, without_other_hosts, only_own_secrets, is_rendering, is_unlogged, ..other.limits };
        let review = self.review.clone().filter(|_| self.role != Role::Pillar);
        Self { limits, test: self.is_test().then_some(true), review, ..other }
    }

    /// The controller's own scope, for a runner.
    pub fn for_controller(&self) -> Self {
        if self.remote().is_none() && self.role == Role::Operator {
            self.clone()
        } else {
            self.pass_on(Self::of_controller(&self.fleet))
        }
    }

    /// As [`Self::of_host`], under this call's limits.
    pub fn visit<T>(&self, remote: &Arc<Remote>, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        Self::of_host(&self.fleet, remote, |other| work(&self.pass_on(other.clone())))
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
        overrides.iter().flat_map(|given| given.values()).for_each(mask::withhold_from_history);
        Self { pillar: self.pillar.with(env, overrides), opts: Arc::default(), ..self.clone() }
    }

    /// For work that must not ask other hosts: a roster, and what the mine itself runs.
    pub fn without_other_hosts(&self) -> Self {
        Self { limits: Limits { without_other_hosts: true, ..self.limits }, ..self.clone() }
    }

    pub fn without_live_output(&self) -> Self {
        Self { limits: Limits { is_unlogged: true, ..self.limits }, ..self.clone() }
    }

    /// For the calls of a template, and for what the mine runs in place of one.
    pub fn for_rendering(mut self) -> Self {
        self.limits.is_rendering = true;
        self
    }

    /// For work that only renders templates.
    pub fn reading_ahead<T>(&self, work: impl FnOnce(&Self) -> T) -> T {
        if !self.config().review.record_facts {
            return work(self);
        }
        let ahead = Arc::<ReadAhead>::default();
        let done = work(&Self { read_ahead: Some(ahead.clone()), ..self.clone() });
        ahead.end_stretch(self);
        done
    }

    /// For what may change the host. What was read ahead does not hold after it, nor within it.
    fn for_change(&self) -> Self {
        if let Some(ahead) = &self.read_ahead {
            ahead.end_stretch(self);
        }
        Self { read_ahead: None, ..self.clone() }
    }

    /// For rendering pillar, which sees neither the pillar that it makes nor what templates did to the grains.
    fn for_pillar(&self, env: Option<&str>) -> Result<Self> {
        let mut scope = self.deeper()?;
        scope.role = Role::Pillar;
        scope.pillar_tree = None;
        scope.origins = None;
        scope.read_ahead = None;
        // Pillar is made once, whoever asks first, so a template that is rendered ahead must get the real one.
        scope.limits.is_prefetching = false;
        scope.limits.only_own_secrets = false;
        scope.pillar = pillar::View::empty(env.map(String::from));
        scope.changed_grains = Arc::default();
        scope.opts = Arc::default();
        Ok(scope)
    }

    pub fn deeper(&self) -> Result<Self> {
        if self.limits.depth >= MAX_DEPTH {
            fail!("calls nest more than {MAX_DEPTH} deep; does a template or a state call itself?");
        }
        Ok(Self { limits: Limits { depth: self.limits.depth + 1, ..self.limits }, ..self.clone() })
    }
}

/// Who and where a scope is.
impl Scope {
    pub fn project(&self) -> &Project {
        &self.fleet.project
    }

    pub fn config(&self) -> &Config {
        &self.fleet.project.config
    }

    /// `None` for the controller itself.
    pub fn remote(&self) -> Option<&Arc<Remote>> {
        self.backend.remote()
    }

    pub fn id(&self) -> &str {
        self.remote().map_or(&self.fleet.own_id, |remote| &remote.id)
    }

    fn entry(&self) -> Option<&Entry> {
        self.remote()?.entry().ok()
    }

    /// Those that a host's `minion_opts` may make for that host.
    pub fn settings(&self) -> &PerHost {
        self.entry().map_or(&self.config().per_host, |entry| &entry.settings)
    }

    pub fn configured_saltenv(&self) -> Option<String> {
        let settings = self.settings();
        settings.saltenv.as_ref().or(settings.environment.as_ref()).cloned()
    }

    pub fn is_test(&self) -> bool {
        self.test.unwrap_or(self.settings().test)
    }

    pub fn serves_host(&self) -> bool {
        self.role == Role::Host
    }

    /// Whether the function in hand is the very one that the operator named.
    pub fn is_direct_call(&self) -> bool {
        self.limits.depth <= 1 && self.is_operators_work()
    }

    /// Whether the work in hand is what the operator asked for, and does not only help to work that out.
    pub fn is_operators_work(&self) -> bool {
        !self.limits.is_rendering && self.role == Role::Operator
    }

    fn is_live(&self) -> bool {
        self.config().output.live && self.is_operators_work() && !self.limits.is_unlogged
    }

    fn oversight(&self, function: &str) -> Oversight {
        let traits = registry::traits(function);
        let may_change = !traits.only_reads() && !traits.always_in_mine;
        Oversight { is_live: self.is_live(), is_logged: may_change && self.is_operators_work() }
    }

    pub fn may_ask_other_hosts(&self) -> bool {
        !self.limits.without_other_hosts
    }

    /// Whether functions run on the controller, with the operator's rights.
    pub fn runs_here(&self) -> bool {
        self.executor().remote().is_none()
    }

    /// Where its functions run. As in Salt, pillar sees a host's grains and calls the controller's functions.
    fn executor(&self) -> &dyn Backend {
        if self.role == Role::Pillar { &ThisMachine } else { &*self.backend }
    }

    /// Text that came with a call, and is no file.
    pub fn inline_source(&self, name: &str, text: String) -> Source {
        let roots = if self.role == Role::Pillar { Roots::Pillar } else { Roots::Files };
        Source {
            from_host: self.serves_host() || !self.may_read_secrets(),
            ..Source::inline(roots, &self.saltenv, name, text)
        }
    }
}

/// Its grains and its pillar.
impl Scope {
    /// Grains that hold `wanted` if the host has it. `None` asks for all, which may wait for DNS.
    pub fn grains(&self, wanted: Option<&str>) -> Result<Arc<Dict>> {
        let mut grains = self.backend.grains(self, wanted)?;
        if let Some(entry) = self.entry() {
            self.planted.note(&grains, &entry.identity.grains)?;
        }
        let changed = self.changed_grains.lock();
        if !changed.is_empty() {
            Arc::make_mut(&mut grains).extend(changed.clone());
        }
        Ok(grains)
    }

    /// A copy of the changed grains, whose further changes this scope does not see.
    fn fork_grains(&self) -> Arc<Mutex<Dict>> {
        Arc::new(self.changed_grains.lock().clone().into())
    }

    pub fn pillar(&self) -> Result<Arc<Dict>> {
        Ok(self.pillar_or_cause()?)
    }

    /// Pillar as it was compiled, without the settings and flags that `pillar_opts` adds.
    fn pillar_from_sources(&self) -> Result<Dict> {
        let mut pillar = Dict::clone(&*Self { pillar: self.pillar.as_compiled(), ..self.clone() }.pillar()?);
        if self.config().pillar.pillar_opts {
            pillar.remove("master");
        }
        Ok(pillar)
    }

    /// For a caller that reports a fault in pillar in a form of its own.
    pub fn pillar_or_cause(&self) -> Result<Arc<Dict>, NotRendered> {
        let sources = &self.project().pillar_sources;
        let compile = |env: Option<&str>| pillar::compile(&self.for_pillar(env)?, env);
        if self.serves_host() { self.pillar.get_plain(sources, &compile) } else { self.pillar.get(sources, &compile) }
    }

    /// Compiles it anew. The origins go as far as it got.
    pub fn pillar_with_origins(&self) -> (Result<Arc<Dict>>, Arc<Origins>) {
        let origins = Arc::<Origins>::default();
        let compile =
            |env: Option<&str>| pillar::compile(&Self { origins: Some(origins.clone()), ..self.for_pillar(env)? }, env);
        let pillar = self.pillar.uncompiled().get(&self.project().pillar_sources, &compile);
        (pillar.map_err(Into::into), origins)
    }

    /// Pillar that is being made has nothing to refresh, and would start over without end.
    pub fn refresh_pillar(&self) {
        if self.role == Role::Pillar {
            return;
        }
        // A state may have written a file of pillar. Under review, only what was reviewed counts.
        if self.review.is_none() {
            self.project().pillar_files.forget();
        }
        self.pillar.refresh();
    }
}
