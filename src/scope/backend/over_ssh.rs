//! A host of the roster, through the session with its shim.

use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_shim::python::Custom;
use brine_wire::{Args, Digest, PythonKind, Read, Request, Result, Returned, StateRun, Undo, Upload};

use super::Backend;
use super::recorded::{Asked, Basis};
use crate::facts::{Answered, Sent};
use crate::fleet::Remote;
use crate::pillar;
use crate::profile::{self, Phase};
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

    /// Keeps the answer for `--offline`, under the key of its `question`.
    fn request_for_record(&self, scope: &Scope, question: Option<Digest>, request: Request) -> Result<Returned> {
        let Some(question) = question.filter(|_| scope.config().review.record_facts) else {
            return self.request(scope, request);
        };
        let mut basis = Basis { answerer: Answerer::for_host(scope)?, replies: Vec::new() };
        let answer = self.session(scope)?.request(request, &mut basis);
        scope.fleet.facts.note_answer(&self.0.id, question, Answered::new(answer.clone(), basis.replies));
        answer
    }

    /// In one round trip. The answers are kept for `--offline`.
    fn read_all(&self, scope: &Scope, wanted: Read, guesses: Vec<Read>) -> Result<Vec<Option<Value>>> {
        let key_of = |read: &Read| Asked::Call(&read.function, &read.args).key(&scope.in_saltenv(&read.saltenv));
        let questions: Vec<_> = [&wanted].into_iter().chain(&guesses).map(key_of).collect();
        let mut basis = Basis { answerer: Answerer::for_host(scope)?, replies: Vec::new() };
        let reply = self.session(scope)?.request(Request::Reads { wanted, guesses }, &mut basis)?;
        let values: Vec<_> = reply.value.as_items().iter().map(|item| item.as_items().first().cloned()).collect();
        for (question, value) in questions.into_iter().zip(&values) {
            // Only the first can have asked anything.
            let replies = std::mem::take(&mut basis.replies);
            if let (Some(question), Some(value)) = (question, value) {
                scope.fleet.facts.note_answer(&self.0.id, question, Answered::new(Ok(value.clone().into()), replies));
            }
        }
        Ok(values)
    }

    /// At the end of a visit.
    pub fn save_facts(&self, scope: &Scope) {
        let Some(session) = self.0.open_session().filter(|_| scope.config().review.record_facts) else { return };
        let Ok(entry) = self.0.entry() else { return };
        // Without what `_grains` add, they would not be those that templates see.
        let are_whole = !scope.python().has_grains() || session.custom_grains.get().is_some_and(Result::is_ok);
        let grains = if are_whole { session.grains_at_hand() } else { None };
        let python = scope.project().python.grains_digest();
        let sent = grains.map(|(known, deferred)| Sent { known, deferred, given: &entry.identity.grains, python });
        scope.fleet.facts.save(&self.0.id, sent);
    }
}

impl Backend for OverSsh {
    fn remote(&self) -> Option<&Arc<Remote>> {
        Some(&self.0)
    }

    fn connect(&self, scope: &Scope) -> Result<()> {
        self.session(scope)?;
        if scope.config().review.record_facts && scope.fleet.facts.is_due(&self.0.id) {
            self.expect_grains(scope)?;
        }
        Ok(())
    }

    fn expect_grains(&self, scope: &Scope) -> Result<()> {
        if scope.python().has_grains() { Ok(()) } else { self.session(scope)?.want_grains() }
    }

    fn grains(&self, scope: &Scope, wanted: Option<&str>) -> Result<Arc<Dict>> {
        let session = self.session(scope)?;
        collect_custom_grains(scope, &session)?;
        let (known, deferred) = session.grains()?;
        if !deferred.iter().any(|name| wanted.is_none_or(|wanted| wanted == name)) {
            return Ok(known);
        }
        profile::timed(Phase::Calls, "grains that need DNS", || self.request(scope, Request::CompleteGrains))?;
        let (complete, _) = session.grains()?;
        Ok(complete)
    }

    fn call(&self, scope: &Scope, function: &str, args: Args) -> Result<Returned> {
        if let Some(ahead) = scope.read_ahead.as_ref().filter(|_| scope.may_read_ahead(function)) {
            let read = Read { function: function.into(), args: args.clone(), saltenv: scope.saltenv.clone() };
            let ask = |wanted, guesses| {
                profile::timed(Phase::Calls, "reads, asked together", || self.read_all(scope, wanted, guesses))
            };
            if let Some(value) = ahead.answer(scope, read, ask)? {
                return Ok(value.into());
            }
        }
        let question = if scope.limits.is_rendering { Asked::Call(function, &args).key(scope) } else { None };
        let request = scope.request_to_call(function, args);
        profile::timed(Phase::Calls, function, || self.request_for_record(scope, question, request))
    }

    fn describe_python(&self, scope: &Scope, kind: PythonKind, modules: Vec<String>) -> Result<Dict> {
        let question = Asked::Describe(kind, &modules).key(scope);
        match self.request_for_record(scope, question, Request::DescribePython { kind, modules })?.value {
            Value::Dict(functions) => Ok(functions),
            _ => Ok(Dict::new()),
        }
    }

    fn find_python(&self, scope: &Scope, kind: PythonKind, name: &str) -> Result<Custom<Dict>> {
        let request = Request::FindPython { kind, name: name.into() };
        Ok(Custom::of_reply(self.request_for_record(scope, Asked::Find(kind, name).key(scope), request)?.value))
    }

    fn plan_key(&self, scope: &Scope, may_make: bool) -> Result<Option<Vec<u8>>> {
        match self.request(scope, Request::PlanKey { may_make })?.value {
            Value::Bytes(key) => Ok(Some(key)),
            _ => Ok(None),
        }
    }

    fn prepare_run(&self, scope: &Scope) -> Result<()> {
        let session = self.session(scope)?;
        if scope.config().review.record_facts {
            session.want_grains()?;
        }
        collect_custom_grains(scope, &session)
    }

    fn run(&self, scope: &Scope, run: StateRun, listener: &mut dyn Listener) -> Result<bool> {
        Ok(self.session(scope)?.request(Request::Run(run.into()), listener)?.value.is_truthy())
    }

    fn undo(&self, scope: &Scope, undo: Undo, listener: &mut dyn Listener) -> Result<()> {
        self.session(scope)?.request(Request::Undo(undo), listener)?;
        Ok(())
    }

    fn upload(&self, scope: &Scope, upload: Upload) -> Result<Returned> {
        profile::timed(Phase::Calls, "cp.upload", || self.request(scope, Request::Upload(upload)))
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
        let mut answerer = Answerer::for_host(&scope)?;
        profile::timed(Phase::Calls, "_grains", || session.request(Request::PythonGrains, &mut answerer)).map(drop)
    };
    session.custom_grains.get_or_init(collect).clone()
}
