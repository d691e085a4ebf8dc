//! The machine that the shim runs on. A [`Probe`] reads it; changing it takes a [`Host`].

#![allow(clippy::disallowed_methods, reason = "this is the one place that changes the machine")]

pub mod accounts;
pub(crate) mod boot;
mod capture;
pub(crate) mod child;
pub mod config_files;
pub mod dialogue;
mod echo;
pub mod files;
pub mod findings;
pub(crate) mod janitor;
pub mod kernel;
pub(crate) mod launcher;
pub(crate) mod lock;
pub mod logins;
mod machine;
mod name_service;
pub mod network;
pub(crate) mod open_files;
pub mod os;
pub mod process;
pub mod processes;
mod syslog;
pub(crate) mod time_limit;
pub mod umask;
pub(crate) mod unattended;
pub mod values;

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};

use brine_data::{Dict, Value};
use brine_wire::{
    Args, Chunk, Contends, Context, FromShim, Level, Question, Requisite, RequisiteKind, Result, Returned, StateRun,
};

use echo::Audience;
pub use echo::Shown;
pub use machine::{Machine, Notify};

use crate::engine::{Turns, Witness};
use crate::salt_call::Tickets;
use crate::{Controller, dispatch, registry};

/// Reads the host on behalf of one call or one state. It does not know whether the run is a dry one.
#[derive(Clone)]
pub struct Probe {
    pub(crate) machine: Arc<Machine>,
    controller: Controller,
    turn: Option<Turn>,
    /// That of the state in hand, in a real run.
    witness: Option<Arc<Witness>>,
    caller: Caller,
    audience: Audience,
    /// What lets commands use `salt-call`. The controller's own commands have none.
    tickets: Option<Arc<Tickets>>,
    /// When the time of the command is up whose `salt-call` this serves.
    deadline: Option<Instant>,
}

/// Who calls the function in hand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Caller {
    /// The controller, or the state whose turn it is.
    Brine,
    /// A module in Python.
    Module,
    SaltCall,
}

/// The place of the state in hand within its run.
#[derive(Clone)]
struct Turn {
    run: Arc<StateRun>,
    turns: Arc<Turns>,
    position: usize,
    /// The positions of the watched states that woke it.
    triggers: Vec<usize>,
}

/// The right to change the host. Functions and the steps of a plan get one.
#[derive(Clone)]
pub struct Host(Probe);

impl Deref for Host {
    type Target = Probe;

    fn deref(&self) -> &Probe {
        &self.0
    }
}

impl Probe {
    pub fn controller(&self) -> &Controller {
        &self.controller
    }

    /// The grains that need no slow lookup.
    pub fn grains(&self) -> Arc<Dict> {
        self.machine.grains()
    }

    /// A grain as text; empty where the host lacks it.
    pub fn grain(&self, name: &str) -> String {
        self.grains().get(name).map(Value::to_string).unwrap_or_default()
    }

    /// The state whose turn it is, if this is a state run.
    pub fn chunk(&self) -> Option<&Chunk> {
        self.chunks().get(self.turn.as_ref()?.position)
    }

    pub(crate) fn is_called_by_module(&self) -> bool {
        self.caller == Caller::Module
    }

    /// Whether the function in hand is called as from a command line, and not by a state or a site's own module.
    pub(crate) fn is_called_directly(&self) -> bool {
        match self.caller {
            Caller::Brine => self.chunk().is_none(),
            Caller::Module => false,
            Caller::SaltCall => true,
        }
    }

    /// A command can change the host whoever runs it, so even that of a `Probe` gets a `Host`. The journal knows
    /// nothing of what commands do.
    fn for_salt_call(&self, deadline: Option<Instant>) -> Host {
        Host(Self { caller: Caller::SaltCall, witness: None, deadline, ..self.clone() })
    }

    /// Whether the forecast of the state in hand is to have the contents of new files.
    pub fn shows_new_files(&self) -> bool {
        let is_wanted = self.turn.as_ref().is_some_and(|turn| turn.run.shows_new_files);
        is_wanted && self.chunk().is_some_and(|chunk| !chunk.args.flag("no_log"))
    }

    /// Whether the state in hand has `no_log`, or is a part of one that has.
    pub fn is_unlogged(&self) -> bool {
        self.audience == Audience::Barred
    }

    /// All states of the run.
    pub fn chunks(&self) -> &[Chunk] {
        self.turn.as_ref().map_or(&[], |turn| &turn.run.chunks)
    }

    /// The states after the one in hand.
    pub fn later_chunks(&self) -> &[Chunk] {
        self.turn.as_ref().and_then(|turn| turn.run.chunks.get(turn.position + 1..)).unwrap_or_default()
    }

    /// The states that one state of the run names in its requisites of these kinds.
    pub fn requisites_of<'a>(
        &'a self,
        chunk: &'a Chunk,
        kinds: &'a [RequisiteKind],
    ) -> impl Iterator<Item = &'a Chunk> {
        let targets = self.declared_by(chunk, kinds).flat_map(|requisite| &requisite.targets);
        targets.filter_map(|target| self.chunks().get(*target))
    }

    /// Whether one state of the run has a requisite of these kinds, even one that names no state.
    pub fn has_requisite(&self, chunk: &Chunk, kinds: &[RequisiteKind]) -> bool {
        self.declared_by(chunk, kinds).next().is_some()
    }

    fn declared_by<'a>(&'a self, chunk: &'a Chunk, kinds: &'a [RequisiteKind]) -> impl Iterator<Item = &'a Requisite> {
        let all = self.turn.as_ref().map_or(&[][..], |turn| &turn.run.requisites);
        let declared = chunk.requisites.iter().filter_map(|number| all.get(*number));
        declared.filter(|requisite| kinds.contains(&requisite.kind))
    }

    /// The watched states whose changes woke this one.
    pub fn triggers(&self) -> impl Iterator<Item = &Chunk> {
        self.turn.iter().flat_map(|turn| &turn.triggers).filter_map(|position| self.chunks().get(*position))
    }

    /// The run's one `T`, for what states share, such as a list of installed packages. Put a lock inside it.
    pub fn memo<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        self.machine.memo()
    }

    /// Writes to the controller's log.
    pub fn log(&self, level: Level, message: impl Into<String>) {
        self.machine.notify(FromShim::Log { level, message: message.into() });
    }
}

impl Host {
    pub fn new(machine: Arc<Machine>, controller: Controller) -> Self {
        Self(Probe {
            machine,
            controller,
            turn: None,
            witness: None,
            caller: Caller::Brine,
            audience: Audience::Absent,
            tickets: None,
            deadline: None,
        })
    }

    pub(crate) fn with_tickets(&self, tickets: Option<Arc<Tickets>>) -> Self {
        Self(Probe { tickets, ..self.0.clone() })
    }

    /// Calls any function by name, here or on the controller.
    pub fn call(&self, function: &str, args: Args) -> Result<Returned> {
        let only_reads = registry::function(function).is_some_and(|known| known.traits.only_reads());
        let _change = (!only_reads).then(|| self.machine.findings.begin_change());
        dispatch::call(self, function, args)
    }

    /// For a function's `saltenv` argument; `None` keeps the caller's.
    pub fn in_saltenv(&self, saltenv: Option<&str>) -> Self {
        let controller = self.controller.in_saltenv(saltenv.unwrap_or(self.controller.saltenv()));
        Self(Probe { controller, ..self.0.clone() })
    }

    /// Reads the grains again, after something changed them, and tells the controller.
    pub fn reload_grains(&self) {
        self.machine.reload_grains();
        if self.machine.python.grains().is_some() {
            // It fails only when the controller is gone, which the next step finds out.
            crate::python::collect_grains(self).ok();
        }
        self.controller.forget_prefetched();
    }

    /// Sets a variable for every later command, or with `None` unsets it.
    pub fn set_variable(&self, name: &str, value: Option<String>) {
        self.machine.set_variable(name, value);
    }

    /// For a state whose change stands in for its watch function, and yet is not that reaction. It then stays owed.
    pub fn note_missed_reaction(&self) {
        if let Some(witness) = &self.witness {
            witness.note_missed_reaction();
        }
    }

    /// Has the run stop after the state in hand, and the controller reboot the host and go on with it.
    pub fn reboot_after_this_state(&self, timeout: Duration) -> Result<()> {
        let witness = self.witness().context(|| "only a state run can go on after a reboot")?;
        witness.check_may_reboot()?;
        self.controller.send(Question::MayReboot)()?;
        witness.ask_for_reboot(timeout);
        Ok(())
    }

    pub(crate) fn witness(&self) -> Option<&Witness> {
        self.witness.as_deref()
    }

    pub(crate) fn with_witness(&self, witness: Option<Arc<Witness>>) -> Self {
        Self(Probe { witness, ..self.0.clone() })
    }

    /// For a built-in function that a custom module calls.
    pub(crate) fn for_module(&self) -> Self {
        Self(Probe { caller: Caller::Module, ..self.0.clone() })
    }

    /// Holds up every parallel state that contends for the same thing. What `work` calls in turn does not wait again.
    pub(crate) fn in_turn<T>(&self, contends: Contends, work: impl FnOnce(&Self) -> T) -> T {
        let Some(turn) = &self.turn else { return work(self) };
        let Some(_taken) = turn.turns.take(contends) else { return work(self) };
        // Within the turn there are fresh locks, which no other state holds.
        let inner = Turn { turns: Arc::default(), ..turn.clone() };
        work(&Self(Probe { turn: Some(inner), ..self.0.clone() }))
    }

    /// For a built-in state that a custom one calls, which must see its own arguments as those of the state in hand.
    pub(crate) fn for_inner_state(&self, module: &str, function: &str, args: &Dict) -> Self {
        let outer = self.chunk().cloned().unwrap_or_default();
        let mut args = args.clone();
        args.entry("runas".into()).or_insert(self.runas().into());
        let saltenv = self.controller.saltenv().into();
        let inner =
            Chunk { module: module.into(), function: function.into(), args, saltenv, requisites: Vec::new(), ..outer };
        let run = Arc::new(StateRun { chunks: vec![inner], ..StateRun::default() });
        self.for_turn(&run, &Arc::default(), 0, &[])
    }

    /// The host as the state at `position` sees it.
    pub(crate) fn for_turn(
        &self,
        run: &Arc<StateRun>,
        turns: &Arc<Turns>,
        position: usize,
        triggers: &[usize],
    ) -> Self {
        let chunk = &run.chunks[position];
        let controller = self.controller.in_saltenv(chunk.source_saltenv());
        let audience = match self.audience {
            _ if chunk.args.flag("no_log") => Audience::Barred,
            Audience::Absent if run.is_live || chunk.args.flag("use_vt") => Audience::Watching,
            inherited => inherited,
        };
        let turn = Some(Turn { run: run.clone(), turns: turns.clone(), position, triggers: triggers.to_vec() });
        Self(Probe { controller, turn, audience, caller: Caller::Brine, ..self.0.clone() })
    }
}
