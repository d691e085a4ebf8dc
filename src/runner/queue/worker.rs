//! Takes jobs from a queue and runs them, each under its lease.

use std::time::Duration;

use brine_data::{Dict, Value, dict};
use brine_wire::{Args, Context, Result, Returned, fail, spelt_word};

use super::store::{Ending, Store, Wanted};
use crate::mask;
use crate::output::printable;
use crate::runner::{self, reactor};
use crate::scope::Scope;

pub struct Worker<'a> {
    pub scope: &'a Scope,
    pub queue: String,
    pub store: Box<dyn Store>,
}

impl Worker<'_> {
    /// Each job with its `return`, or its `error`.
    pub fn run_some(&mut self, quantity: usize) -> Result<Returned> {
        let jobs: Vec<Dict> =
            std::iter::from_fn(|| self.run_next().transpose()).take(quantity).collect::<Result<_>>()?;
        let retcode = i32::from(jobs.iter().any(|job| job.contains_key("error")));
        Ok(Returned::with_retcode(jobs, retcode))
    }

    /// Until it is interrupted. It keeps no results; failures are logged, and stay in the queue.
    pub fn follow(&mut self, interval: Duration) -> Result<Returned> {
        while !self.scope.fleet.is_interrupted() {
            if self.run_next()?.is_none() {
                self.wait_for_a_job(interval)?;
            }
        }
        Ok(Returned::default())
    }

    /// Getting ready for a job fetches the git remotes, which an idle worker must not do again and again.
    fn wait_for_a_job(&mut self, interval: Duration) -> Result<()> {
        let fleet = &self.scope.fleet;
        loop {
            fleet.pause(interval);
            if fleet.is_interrupted() || self.store.rows(&self.queue)?.iter().any(|row| row.error.is_none()) {
                return Ok(());
            }
        }
    }

    fn run_next(&mut self) -> Result<Option<Dict>> {
        let fleet = &self.scope.fleet;
        if fleet.is_interrupted() {
            return Ok(None);
        }
        // Each job sees the files, the roster and the hosts as they are now.
        let own = fleet.fresh()?;
        let Some(row) = self.store.lease(&self.queue, Wanted::Ready)? else { return Ok(None) };
        let ran = run_job(&self.scope.pass_on(Scope::of_controller(&own)), &row.item);
        let reacted = reactor::react(&own);
        own.progress.end();
        own.history.end(|| own.close());

        let mut job = dict! { "fun" => row.item.get("fun") };
        let error = match ran {
            Ok(Returned { value, retcode }) => {
                let error = (retcode != 0).then(|| runner::describe_failure(&value));
                job.insert("return", value);
                error.or_else(|| (!reacted).then(|| "a reaction to its events failed; see the worker's log".into()))
            }
            Err(error) => Some(error.message),
        };
        let error = error.map(|error| printable(&mask::text(&error)));
        self.store.release(match &error {
            None => Ending::Remove,
            Some(_) if fleet.is_interrupted() => Ending::GiveBack,
            Some(error) => Ending::Failed(error),
        })?;
        match error {
            Some(error) => {
                tracing::error!("job {} of the queue '{}' failed and is kept: {error}", row.id, self.queue);
                job.insert("error", error);
            }
            None => tracing::info!("job {} of the queue '{}' succeeded", row.id, self.queue),
        }
        Ok(Some(job))
    }
}

fn run_job(scope: &Scope, item: &Value) -> Result<Returned> {
    let function = item.get("fun").and_then(Value::as_str).context(|| "the item is no job: it has no 'fun'")?;
    let keywords = match item.get("kwargs") {
        Some(Value::Dict(keywords)) => keywords.clone(),
        None | Some(Value::None) => Dict::new(),
        Some(other) => fail!("the job's kwargs must be a mapping, not {}", other.kind()),
    };
    let args = Args { positional: item.get("args").map(Value::as_items).unwrap_or_default().to_vec(), keywords };
    runner::recorded(&scope.fleet, function, as_words(&args), || runner::call(scope, function, args))
}

/// As they would be typed.
fn as_words(args: &Args) -> Vec<String> {
    let keywords = args.keywords.iter().map(|(key, value)| format!("{key}={}", spelt_word(value)));
    args.positional.iter().map(spelt_word).chain(keywords).collect()
}
