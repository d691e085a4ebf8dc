//! The controller as a host of its own, for runners, pillar and rosters. The shim's code runs in this process.

use std::sync::{Arc, mpsc};

use brine_data::Dict;
use brine_shim::controller::{Ask, Awaited};
use brine_shim::python::Custom;
use brine_shim::{Controller, Host, engine, python};
use brine_wire::{Args, Concurrency, PythonKind, Question, Result, Returned, StateRun, Undo, fail};

use super::Backend;
use crate::fleet::Remote;
use crate::output::live;
use crate::scope::Scope;
use crate::scope::host_access::Answerer;
use crate::session::Listener;

pub struct ThisMachine;

impl ThisMachine {
    /// The machine, asking its questions of `scope`.
    pub fn host(scope: &Scope) -> Host {
        Host::new(scope.fleet.local_machine(scope.id()), controller(scope))
    }
}

impl Backend for ThisMachine {
    fn remote(&self) -> Option<&Arc<Remote>> {
        None
    }

    fn connect(&self, _: &Scope) -> Result<()> {
        Ok(())
    }

    fn grains(&self, scope: &Scope, _: Option<&str>) -> Result<Arc<Dict>> {
        Ok(Self::host(scope).grains())
    }

    fn call(&self, scope: &Scope, function: &str, args: Args) -> Result<Returned> {
        Self::host(&scope.deeper()?).with_live_output(scope.is_live()).call(function, args)
    }

    fn describe_python(&self, scope: &Scope, kind: PythonKind, modules: Vec<String>) -> Result<Dict> {
        python::describe(&Self::host(&scope.deeper()?), kind, modules)
    }

    fn find_python(&self, scope: &Scope, kind: PythonKind, name: &str) -> Result<Custom<Dict>> {
        python::find(&Self::host(&scope.deeper()?), kind, name)
    }

    fn plan_key(&self, _: &Scope, _: bool) -> Result<Option<Vec<u8>>> {
        fail!("only a host's run can be saved as a plan");
    }

    fn prepare_run(&self, scope: &Scope) -> Result<()> {
        if scope.config().review.offline { Err(super::needs_host("an orchestration")) } else { Ok(()) }
    }

    /// An orchestration. It has a machine of its own, whose results are all this run's.
    fn run(&self, scope: &Scope, run: StateRun, listener: &mut dyn Listener) -> Result<bool> {
        let (sender, results) = mpsc::channel();
        let live_id = run.is_live.then(|| scope.fleet.own_id.clone());
        let machine = scope.fleet.new_local_machine(move |result| {
            if let Some(id) = &live_id {
                live::state_ended(id, &result);
            }
            sender.send(result).ok();
        });
        let host = Host::new(machine.clone(), controller(scope));
        // Orchestrations may overlap; each host has its own lock.
        let run = StateRun { concurrency: Concurrency::Overlap, ..run };
        let ended = scope.fleet.interruptible(move || machine.interrupt(), || engine::run_on_host(&host, 0, run));
        for result in results.try_iter() {
            listener.finished(result);
        }
        ended
    }

    fn undo(&self, _: &Scope, _: Undo, _: &mut dyn Listener) -> Result<()> {
        fail!("the controller keeps no journal; undo an orchestration on its hosts, by its jid");
    }
}

fn controller(scope: &Scope) -> Controller {
    Controller::new(Arc::new(AtOnce(Answerer::for_controller(scope))), &scope.saltenv)
}

/// Answers on the asker's own thread.
struct AtOnce(Answerer);

impl Ask for AtOnce {
    fn ask(&self, question: Question) -> Awaited {
        let answer = self.0.reply_to(question);
        Box::new(move || answer)
    }
}
