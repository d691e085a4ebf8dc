//! What `brine` does on each of its hosts.

use std::sync::Arc;

use brine_wire::{Args, CallError, Result, Returned, Traits};

use super::{parser, raw_shell};
use crate::config::Config;
use crate::fleet::{Attempt, Fleet, Remote};
use crate::output::Shape;
use crate::review::Review;
use crate::scope::{Scope, registry};

/// The name of a job that is a shell command.
pub const RAW_SHELL: &str = "--raw-shell";

pub enum Job {
    Shell(String),
    Call(Call),
}

#[derive(Clone)]
pub struct Call {
    pub function: String,
    pub args: Args,
}

impl Job {
    /// From the words after the target.
    pub fn read(config: &Config, words: &[String]) -> Result<Self> {
        let Some((function, args)) = words.split_first() else {
            return Err(CallError::bad_argument("give a target and a function, as in: brine '*' test.ping"));
        };
        if config.running.raw_shell {
            return Ok(Self::Shell(raw_shell::command(words)?));
        }
        // The shell turns an unquoted `*` into the names of files, the second of which then stands here.
        if !function.contains('.') || function.contains(' ') {
            let advice = "quote a target that has a * in it, and use -r for a shell command";
            return Err(CallError::bad_argument(format_args!(
                "'{function}' is no function such as test.ping; {advice}"
            )));
        }
        Ok(Self::Call(Call::read(config, function, args)))
    }

    pub fn run(&self, fleet: &Arc<Fleet>, remote: &Arc<Remote>) -> Result<Returned> {
        match self {
            Self::Shell(command) => fleet.visit(remote, || remote.run_raw(fleet, command)),
            Self::Call(Call { function, args }) => Scope::of_host(fleet, remote, |host| {
                if !self.traits().needs_no_host {
                    host.connect()?;
                    if self.traits().runs_states {
                        host.expect_grains()?;
                    }
                    host.learn_secrets(self.traits());
                }
                host.call_for_operator(function, args.clone())
            }),
        }
    }

    pub fn traits(&self) -> Traits {
        match self {
            Self::Shell(_) => Traits::NONE,
            Self::Call(call) => registry::traits(&call.function),
        }
    }

    pub fn shape(&self) -> Shape {
        Shape::of(self.traits())
    }

    pub fn attempt(&self) -> Attempt {
        match self {
            Self::Shell(_) => Attempt::Call,
            Self::Call(Call { args, .. }) => Attempt::of(self.traits(), args),
        }
    }

    pub fn name(&self) -> &str {
        if let Self::Call(call) = self { &call.function } else { RAW_SHELL }
    }

    /// `flag` is the one that needs a dry run.
    pub fn with_dry_run(&self, flag: &str) -> Result<&Call> {
        match self {
            Self::Call(call) if self.traits().runs_states => Ok(call),
            _ => Err(CallError::failed(format_args!("{flag} needs a function with a dry run, such as state.apply"))),
        }
    }
}

impl Call {
    pub fn read(config: &Config, function: &str, words: &[String]) -> Self {
        let mut args = parser::arguments(words, config);
        if registry::traits(function).compares {
            parser::keep_first_as_text("revision", words, &mut args);
        }
        Self { function: function.into(), args }
    }

    pub fn dry(&self) -> Self {
        Self { function: self.function.clone(), args: self.args.clone().with("test", true) }
    }

    pub fn under(&self, review: &Arc<Review>, host: &Scope) -> Result<Returned> {
        host.connect()?;
        host.reviewed(review)?.call_for_operator(&self.function, self.args.clone())
    }
}
