//! The record of who ran what, and what came of it.
//!
//! A command hands its `entry`s to a `writer`, whose thread alone waits for the `database`. What that has not taken when
//! the command ends waits in the `spool` for the next.

mod database;
mod entry;
mod job;
mod postgres;
mod pruning;
mod query;
mod spool;
mod sqlite;
mod writer;

use std::sync::OnceLock;

use brine_data::Value;
use jiff::Timestamp;
use tokio::runtime::Handle;

pub use job::{Job, operator, withhold_keywords, withhold_pillar_within};
pub use query::{Change, Reader, Recorded};

use crate::config::Config;
use entry::Entry;
use writer::Writer;

/// That of one command. It does nothing until the command has begun, or where the history is off.
#[derive(Default)]
pub struct History(OnceLock<Writer>);

impl History {
    pub fn begin(&self, config: &Config, runtime: &Handle, job: Job) {
        if config.history.job_cache && !config.review.offline {
            self.0.get_or_init(|| Writer::start(config, runtime, job));
        }
    }

    pub fn add_result(&self, host: &str, succeeded: bool, value: &Value) {
        if let Some(writer) = self.0.get() {
            let mut entry = Entry::of_result(writer.run, host, succeeded, value);
            if !writer.take_room(&entry) {
                let note = "this result is not kept, as the run would fill more than half of job_cache_size";
                entry = Entry::of_result(writer.run, host, succeeded, &note.into());
            }
            writer.add(entry);
        }
    }

    /// For the results of a real state run, wherever in the command it was made.
    pub fn add_changes(&self, host: &str, results: &Value) {
        if let Some(writer) = self.0.get()
            && let Some(entry) = Entry::of_changes(writer.run, host, results)
        {
            writer.add(entry);
        }
    }

    /// `meanwhile` is work that need not wait for the last entries to be written.
    pub fn end(&self, meanwhile: impl FnOnce()) {
        let Some(writer) = self.0.get() else { return meanwhile() };
        writer.end(Timestamp::now());
        meanwhile();
        writer.wait();
    }
}
