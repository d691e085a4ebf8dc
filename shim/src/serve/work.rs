//! Carries out one request, within its time limit.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use brine_data::Value;
use brine_wire::{FromShim, Request, Result, Returned, fail};

use super::Server;
use super::questions::Line;
use crate::host::{boot, time_limit};
use crate::salt_call::Tickets;
use crate::{Controller, Host, dispatch, engine, journal, python, source};

pub const STACK_SIZE: usize = 8 << 20;
/// How long work gets to end once its commands are stopped.
const GRACE: Duration = Duration::from_secs(1);

pub fn start(server: &Arc<Server>, id: u64, request: Request, time_left: Option<Duration>) -> io::Result<()> {
    // Nothing is sent on this channel. It closes when the work is done.
    let (working, done) = mpsc::channel::<()>();
    if let Some(time_left) = time_left {
        if !server.link.has_request() {
            server.machine.time_limit.impose();
        }
        let server = server.clone();
        thread::Builder::new().spawn(move || enforce(&server, id, time_left, &done))?;
    }

    server.link.open_request(id, request.outlives_connection());
    let worker = server.clone();
    let started = thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        let tickets = Arc::new(Tickets::default());
        let reply = dispatch::contained(|| carry_out(&worker, id, request, &tickets));
        tickets.end();
        worker.link.reply(id, worker.machine.time_limit.check().and(reply));
        drop(working);
    });
    if let Err(error) = started {
        server.link.reply(id, Err(brine_wire::CallError::from_cause(error).within("cannot start a thread")));
    }
    Ok(())
}

fn carry_out(server: &Server, id: u64, request: Request, tickets: &Arc<Tickets>) -> Result<Returned> {
    let Server { link, machine, .. } = server;
    let line = Arc::new(Line { link: link.clone(), machine: machine.clone(), within: id });
    let host = |saltenv: &str| {
        Host::new(machine.clone(), Controller::new(line.clone(), saltenv)).with_tickets(Some(tickets.clone()))
    };
    match request {
        Request::Call { function, args, saltenv, oversight } => {
            // It may be the last thing that the host does.
            if oversight.is_logged {
                machine.write_to_syslog(&format!("calls {function}"));
            }
            host(&saltenv).with_live_output(oversight.is_live).call(&function, args)
        }
        Request::Reads { wanted, guesses } => {
            let answer = super::reads::answer(&host(&wanted.saltenv), wanted);
            Ok([answer].into_iter().chain(super::reads::guess(machine, guesses)).collect::<Value>().into())
        }
        Request::Upload(upload) => {
            machine.write_to_syslog("calls cp.upload");
            source::upload::receive(&host("base"), &upload).map(Returned::from)
        }
        Request::Run(run) if run.is_nested && !link.questions.are_open() => {
            fail!("the state that asked for this run has stopped waiting for it")
        }
        Request::Run(run) => engine::run_on_host(&host("base"), id, *run).map(Returned::from),
        Request::Undo(undo) => journal::undo(&host("base"), id, &undo).map(Returned::from),
        Request::Confirm { run, keep } => {
            machine.notify(FromShim::Fate { within: id, fate: journal::confirm(run, keep)? });
            Ok(Returned::default())
        }
        Request::AwaitStartup => {
            boot::await_startup(&host("base"));
            Ok(Returned::default())
        }
        Request::PythonGrains => python::collect_grains(&host("base")).map(Returned::from),
        Request::DescribePython { kind, modules } => python::describe(&host("base"), kind, modules).map(Returned::from),
        Request::FindPython { kind, name } => Ok(python::find(&host("base"), kind, &name)?.into_reply().into()),
        Request::PlanKey { may_make } => Ok(journal::plan_key(may_make)?.map(Value::Bytes).into()),
        Request::CompleteGrains => {
            machine.complete_grains();
            Ok(Returned::default())
        }
    }
}

fn enforce(server: &Server, id: u64, time_left: Duration, done: &Receiver<()>) {
    let outlasts = |time| done.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    if !outlasts(time_left) || !server.machine.run_out_of_time() {
        return;
    }
    // The shim's own code cannot be stopped but with the shim.
    if outlasts(GRACE) && server.machine.time_limit.check().is_err() {
        server.link.reply(id, Err(time_limit::error()));
        server.link.abandon();
    }
}
