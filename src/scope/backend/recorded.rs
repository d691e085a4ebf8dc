//! A host of the roster under `--offline`. It answers what it has answered before, and nothing else.

use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_shim::python::Custom;
use brine_wire::{
    Answer, Args, CallError, Digest, Level, PythonKind, Question, Result, Returned, StateRun, Undo, frame,
};

use super::Backend;
use crate::facts::never_recorded;
use crate::fleet::Remote;
use crate::output;
use crate::scope::host_access::Answerer;
use crate::scope::{Scope, registry};
use crate::session::Listener;

const TO_RECORD: &str = "the same command without --offline records it";

/// A question whose answer the record keeps.
pub enum Asked<'a> {
    Call(&'a str, &'a Args),
    Describe(PythonKind, &'a [String]),
    Find(PythonKind, &'a str),
}

impl Asked<'_> {
    /// What the site's Python has answered says nothing of another version of it.
    pub fn key(&self, scope: &Scope) -> Option<Digest> {
        let source_of = |kind, name| {
            let file = scope.python().claimant(kind, name)?;
            scope.project().python.sources.get(file.path.as_str())
        };
        match *self {
            Self::Call(name, args) => {
                let is_custom = scope.may_be_custom(PythonKind::Modules, name);
                let python = is_custom.then(|| scope.project().python.function_digest());
                frame::digest(&("call", name, args, &scope.saltenv, python))
            }
            Self::Describe(kind, modules) => frame::digest(&("describe", kind, modules, scope.python().sources)),
            Self::Find(kind, name) => frame::digest(&("find", kind, name, source_of(kind, name))),
        }
    }

    /// Without the arguments, which may be secrets.
    fn subject(&self) -> String {
        match self {
            Self::Call(name, _) => format!("the answer to this call of {name}"),
            Self::Describe(..) => "what Python defines".into(),
            Self::Find(_, name) => format!("whether Python defines {name}"),
        }
    }
}

/// Answers a host's questions, and notes those on which its own answer then rests.
pub struct Basis {
    pub answerer: Answerer,
    pub replies: Vec<(Question, Digest)>,
}

impl Listener for Basis {
    fn answer(&mut self, question: Question) -> Result<Answer> {
        let reads_project = match &question {
            Question::Call { function, .. } => registry::answers_from_project(function),
            other => matches!(other, Question::Find { .. } | Question::List { .. } | Question::Render(_)),
        };
        let reply = self.answerer.reply_to(question.clone());
        if reads_project {
            let digest = digest_of(&question, &reply);
            self.replies.push((question, digest));
        }
        reply
    }
}

/// Without what differs from one command or one checkout to the next.
fn digest_of(question: &Question, reply: &Result<Answer>) -> Digest {
    let is_opts = matches!(question, Question::Call { function, .. } if function == "config.items");
    let encoded = match reply {
        Ok(Answer::Returned(Returned { value: Value::Dict(opts), .. })) if is_opts => {
            frame::encode(&Vec::from_iter(opts.iter().filter(|(key, _)| *key != "test" && *key != "jid")))
        }
        Ok(Answer::Blob(blob)) => frame::encode(&blob.digest),
        Ok(Answer::Tree(tree)) => {
            frame::encode(&Vec::from_iter(tree.files.iter().map(|(name, blob)| (name, blob.digest))))
        }
        other => frame::encode(&other.as_ref().map_err(|error| error.kind)),
    };
    Digest::of(&encoded.unwrap_or_default())
}

pub struct Recorded(pub Arc<Remote>);

impl Recorded {
    fn answer(&self, scope: &Scope, asked: &Asked<'_>) -> Result<Returned> {
        let id = &self.0.id;
        let versions = asked.key(scope).map(|key| scope.fleet.facts.answers(id, &key)).transpose()?.unwrap_or_default();
        let mut subject = asked.subject();
        if !versions.is_empty() {
            subject.insert_str(0, "with the pillar and the files as they are now, ");
        }
        let answerer = Answerer::for_host(scope)?;
        let holds = |(question, reply): &(Question, Digest)| {
            digest_of(question, &answerer.reply_to(question.clone())) == *reply
        };
        let found = versions.into_iter().find(|version| version.basis.iter().all(holds));
        found.map_or_else(|| Err(never_recorded(id, &subject, TO_RECORD)), |version| version.answer)
    }
}

impl Backend for Recorded {
    fn remote(&self) -> Option<&Arc<Remote>> {
        Some(&self.0)
    }

    fn connect(&self, scope: &Scope) -> Result<()> {
        self.0.entry()?;
        scope.fleet.facts.require_record(&self.0.id)
    }

    fn grains(&self, scope: &Scope, wanted: Option<&str>) -> Result<Arc<Dict>> {
        let id = &self.0.id;
        let advice = "grains.items without --offline records every grain";
        let python = scope.project().python.grains_digest();
        let subject = if python.is_some() {
            "with the site's Python as it is now, the list of grains"
        } else {
            "the list of grains"
        };
        let grains = scope.fleet.facts.grains(id, &self.0.entry()?.identity.grains, python)?;
        let grains = grains.ok_or_else(|| never_recorded(id, subject, advice))?;
        let Some(name) = grains.unknown.iter().find(|name| wanted.is_none_or(|wanted| wanted == *name)) else {
            return Ok(grains.known.clone());
        };
        // An operator who lists the grains can be told what is missing. A template would go on without it.
        if wanted.is_none() && scope.is_direct_call() {
            let names = grains.unknown.join(", ");
            output::log(Level::Warning, id, &format!("these grains are left out, as no run has read them: {names}"));
            return Ok(grains.known.clone());
        }
        Err(never_recorded(id, &format!("the grain '{name}'"), advice))
    }

    fn call(&self, scope: &Scope, function: &str, args: Args) -> Result<Returned> {
        if !scope.may_have_function(function) {
            return Err(scope.unknown_function(function));
        }
        self.answer(scope, &Asked::Call(function, &args))
    }

    fn describe_python(&self, scope: &Scope, kind: PythonKind, modules: Vec<String>) -> Result<Dict> {
        match self.answer(scope, &Asked::Describe(kind, &modules))?.value {
            Value::Dict(functions) => Ok(functions),
            _ => Ok(Dict::new()),
        }
    }

    fn find_python(&self, scope: &Scope, kind: PythonKind, name: &str) -> Result<Custom<Dict>> {
        Ok(Custom::of_reply(self.answer(scope, &Asked::Find(kind, name))?.value))
    }

    fn plan_key(&self, _: &Scope, _: bool) -> Result<Option<Vec<u8>>> {
        Err(needs_host("a plan"))
    }

    fn prepare_run(&self, _: &Scope) -> Result<()> {
        Err(needs_host("a state run"))
    }

    fn run(&self, _: &Scope, _: StateRun, _: &mut dyn Listener) -> Result<bool> {
        Err(needs_host("a state run"))
    }

    fn undo(&self, _: &Scope, _: Undo, _: &mut dyn Listener) -> Result<()> {
        Err(needs_host("an undo"))
    }
}

pub fn needs_host(what: &str) -> CallError {
    let advice = "it serves state.lint, state.diff, state.show_*, pillar, grains and the mine";
    CallError::bad_argument(format_args!("{what} does not work with --offline; {advice}"))
}
