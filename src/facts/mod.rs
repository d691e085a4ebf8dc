//! The record of what hosts have said, from which `--offline` answers: their grains, and their answers to templates.

mod folders;
pub mod mine;
mod record;
mod stretches;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Once, OnceLock};
use std::time::{Duration, SystemTime};

use brine_data::Dict;
use brine_wire::{CallError, Digest, ErrorKind, Read, Result, frame};
use parking_lot::Mutex;

use folders::Folders;
use record::Record;
pub use record::{Answered, Grains, Sent};
use stretches::{MOST_READS, Stretches};

use crate::config::Config;
use crate::mask::Masker;
use crate::once;

/// A command that needs no grains asks for them only if the record is older than this.
const FRESH: Duration = Duration::from_secs(24 * 3600);
const LARGEST_ANSWER: usize = 1 << 20;
/// Every message of what the record lacks has these words, which outlast a template's error.
const NEVER_RECORDED: &str = "was never recorded";

pub struct Facts {
    folders: Folders,
    hosts: Mutex<HashMap<String, Arc<HostFacts>>>,
    warning: Once,
}

#[derive(Default)]
struct HostFacts {
    /// What this command has learnt, and not yet written.
    news: Mutex<News>,
    /// As an earlier command left them.
    stretches: OnceLock<Stretches>,
    /// Under `--offline`.
    record: OnceLock<Result<Record>>,
    grains: once::Once<Option<Digest>, Option<Arc<Grains>>>,
}

#[derive(Default)]
struct News {
    answers: Vec<(Digest, Answered)>,
    stretches: Vec<Vec<Read>>,
    /// The last that were written.
    grains: Option<Arc<Dict>>,
}

pub fn never_recorded(id: &str, what: &str, advice: &str) -> CallError {
    CallError::new(ErrorKind::Unrecorded, format_args!("{what} {NEVER_RECORDED} for {id}; {advice}"))
}

pub fn is_never_recorded(error: &CallError) -> bool {
    error.kind == ErrorKind::Unrecorded || error.message.contains(NEVER_RECORDED)
}

impl Facts {
    /// It touches no file.
    pub fn new(config: &Config) -> Self {
        Self { folders: Folders(config.facts_folders()), hosts: Mutex::default(), warning: Once::new() }
    }

    fn of(&self, id: &str) -> Arc<HostFacts> {
        self.hosts.lock().entry(id.into()).or_default().clone()
    }

    /// The host's newest file, with its time.
    fn file(&self, id: &str) -> Option<(SystemTime, PathBuf)> {
        self.folders.newest(&file_name(id))
    }
}

/// Recording.
impl Facts {
    pub fn is_due(&self, id: &str) -> bool {
        self.file(id).is_none_or(|(time, _)| time.elapsed().is_ok_and(|age| age > FRESH))
    }

    pub fn note_answer(&self, id: &str, question: Digest, answered: Answered) {
        let is_answer = |error: &CallError| !error.is_out_of_touch();
        let is_small = || frame::encode(&answered).is_ok_and(|bytes| bytes.len() <= LARGEST_ANSWER);
        if answered.answer.as_ref().err().is_none_or(is_answer) && is_small() {
            self.of(id).news.lock().answers.push((question, answered));
        }
    }

    /// None is kept that has a secret in its arguments.
    pub fn note_reads(&self, id: &str, mut stretch: Vec<Read>) {
        let masker = Masker::for_history();
        let has_secret = |read: &Read| {
            read.args.positional.iter().chain(read.args.keywords.values()).any(|value| masker.is_in(value))
        };
        stretch.retain(|read| !has_secret(read));
        stretch.truncate(MOST_READS);
        if !stretch.is_empty() {
            self.of(id).news.lock().stretches.push(stretch);
        }
    }

    /// What templates went on to read after this, in an earlier command.
    pub fn reads_after(&self, id: &str, read: &Read) -> Vec<Read> {
        let recorded = || Some(Record::read(&self.file(id)?.1).ok()?.stretches);
        self.of(id).stretches.get_or_init(|| recorded().unwrap_or_default()).after(read)
    }

    /// Writes what is new. A record that cannot be written stops no run.
    pub fn save(&self, id: &str, grains: Option<Sent<'_>>) {
        let host = self.of(id);
        let mut news = host.news.lock();
        let grains = grains.filter(|sent| !news.grains.as_ref().is_some_and(|last| Arc::ptr_eq(last, &sent.known)));
        let file = self.file(id);
        if grains.is_none() && news.answers.is_empty() && news.stretches.is_empty() && file.is_some() {
            return;
        }

        // It holds only what hosts can say again, so one that cannot be read is begun anew.
        let mut record = file.and_then(|(_, path)| Record::read(&path).ok()).unwrap_or_default();
        for (question, answer) in news.answers.drain(..) {
            record.set_answer(question, answer);
        }
        record.forget_old_answers();
        news.stretches.drain(..).for_each(|stretch| record.stretches.add(stretch));
        if let Some(sent) = grains {
            record.set_grains(&sent);
            news.grains = Some(sent.known);
        }
        if let Err(error) = record.to_bytes().and_then(|bytes| self.folders.write(&file_name(id), &bytes)) {
            let advice = "set facts_dir, or record_facts: false";
            self.warning.call_once(|| tracing::warn!("--offline will not know of this run: {error}; {advice}"));
        }
    }
}

/// Replaying.
impl Facts {
    fn with_record<T>(&self, id: &str, work: impl FnOnce(&HostFacts, &Record) -> T) -> Result<T> {
        let read = || match self.file(id) {
            Some((_, path)) => Record::read(&path),
            None => {
                let folder = self.folders.0.first().cloned().unwrap_or_default();
                let problem = format!("{id} {NEVER_RECORDED} in {}", folder.display());
                let advice = "make a dry run on it without --offline, or name the record's folder with --facts-dir";
                Err(CallError::new(ErrorKind::Unrecorded, format_args!("{problem}; {advice}")))
            }
        };
        let host = self.of(id);
        let record = host.record.get_or_init(read).as_ref();
        // A host with a damaged record must not pass for one that is down, and be left out of the mine.
        let record = record.map_err(|error| CallError::new(ErrorKind::Unrecorded, error))?;
        Ok(work(&host, record))
    }

    pub fn require_record(&self, id: &str) -> Result<()> {
        self.with_record(id, |_, _| ())
    }

    pub fn grains(&self, id: &str, given: &Dict, python: Option<Digest>) -> Result<Option<Arc<Grains>>> {
        self.with_record(id, |host, record| host.grains.get(python, || Ok(record.grains(given, python).map(Arc::new))))?
    }

    pub fn answers(&self, id: &str, question: &Digest) -> Result<Vec<Answered>> {
        self.with_record(id, |_, record| record.answers(question))
    }
}

/// An id may hold anything, and a file system may not tell case.
fn file_name(id: &str) -> String {
    const LONGEST: usize = 100;
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_.".contains(c);
    let plain: String = id.trim_start_matches('.').chars().filter(|c| is_plain(*c)).take(LONGEST).collect();
    if plain == id {
        return format!("{id}.facts");
    }
    format!("{plain}+{:.16}.facts", Digest::of(id.as_bytes()).to_string())
}
