//! What is reviewed is what runs.
//!
//! A dry run leaves a [`Survey`] of all that it used and foresaw. Before the real run, the dry run is made again, and the
//! two surveys must agree. A saved plan is a sealed survey; `--confirm` keeps its own in memory.

mod compare;
mod drift;
mod forecast;
mod mark;
mod plan;
mod shown;
mod survey;

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};

use brine_data::{Dict, Value};
use brine_wire::{Blob, CallError, ErrorKind, Result};
use parking_lot::Mutex;

pub use drift::Checks;
pub use forecast::Forecast;
pub use mark::{Mark, Marks};
pub use plan::{Plan, Sealed};
pub use shown::{drop_new_files, for_reviewer};
pub use survey::{Outline, Survey, SurveyedRun, keeps_mode};

use crate::fileserver::Url;
use survey::{Answered, FileMark};

const MOST_NAMED: usize = 12;
const NOT_FORESEEN: &str = "This change was not foreseen: the dry run did not show it";

/// Follows one call, from its first file to its last result.
#[derive(Default)]
pub struct Review {
    /// `None` while that is being made.
    planned: Option<Survey>,
    seen: Mutex<Survey>,
    /// The check has passed, and the real run has begun.
    is_applying: AtomicBool,
    /// The hosts and IDs of the states that were given something that the plan does not have.
    surprised: Mutex<HashSet<(String, String)>>,
}

impl Review {
    pub fn against(planned: Survey) -> Self {
        Self { planned: Some(planned), ..Self::default() }
    }

    /// The plan, while the run has yet to be held against it.
    pub fn pending_check(&self) -> Option<&Survey> {
        self.planned.as_ref().filter(|_| !self.is_applying())
    }

    pub fn planned(&self) -> Option<&Survey> {
        self.planned.as_ref()
    }

    pub fn is_planning(&self) -> bool {
        self.planned.is_none()
    }

    pub fn is_applying(&self) -> bool {
        self.is_applying.load(Ordering::SeqCst)
    }

    pub fn take_survey(&self) -> Survey {
        std::mem::take(&mut self.seen.lock())
    }

    /// Jinja can change a host, so this comes before anything is rendered.
    pub fn begin(&self, python: &Dict, find: impl Fn(&Url) -> Result<Option<Blob>>) -> Result<()> {
        let python = Marks::of_keys(python);
        let mut differences = Vec::new();
        if let Some(planned) = &self.planned {
            for url in planned.files.keys() {
                differences.extend(planned.file_difference(url, find(url)?.map(FileMark::from)));
            }
            let is_new = |path: &&str| !differences.iter().any(|difference| difference.contains(path));
            let paths = Vec::from_iter(planned.python.differing(&python).into_iter().filter(is_new));
            differences.extend(paths.into_iter().map(|path| format!("{path} has changed")));
        }
        self.seen.lock().python = python;
        refuse(differences)
    }

    /// It fails for a file that the plan does not have, unless an earlier state may have led to it.
    pub fn note_file(&self, url: &Url, found: Option<Blob>) -> Result<()> {
        let mark = found.map(FileMark::from);
        self.seen.lock().files.insert(url.clone(), mark);
        refuse(self.pending_check().and_then(|planned| planned.file_difference(url, mark)))
    }

    /// It fails for a call that the plan's compile did not make, before that can change anything.
    pub fn note_call(&self, function: &str, call: Mark) -> Result<()> {
        self.seen.lock().calls.insert(call);
        let is_new = self.pending_check().is_some_and(|planned| !planned.calls.contains(&call));
        refuse(is_new.then(|| format!("a state file calls {function} with other arguments, or did not call it")))
    }

    pub fn note_pillar_files(&self, marks: Marks) {
        self.seen.lock().pillar_files = marks;
    }

    /// The real run must not read pillar that has changed, where the dry run read none. `keys` is empty for all of it.
    pub fn permit_reading_pillar(&self, host: &str, question: Mark, keys: &[String]) -> Result<()> {
        let Some(planned) =
            self.planned.as_ref().filter(|planned| self.is_applying() && !planned.answers.contains_key(&question))
        else {
            return Ok(());
        };
        let is_below = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
        };
        let is_read =
            |name: &String| keys.is_empty() || keys.iter().any(|key| is_below(name, key) || is_below(key, name));
        match planned.differing_pillar(&self.seen.lock(), host).into_iter().find(is_read) {
            Some(name) => Err(CallError::new(
                ErrorKind::Unreviewed,
                format_args!("refused, as the pillar value '{name}' has changed since the review"),
            )),
            None => Ok(()),
        }
    }

    /// Returns whether the plan has this very answer.
    pub fn note_answer(&self, question: Mark, subject: String, answer: Option<Mark>) -> bool {
        self.seen.lock().answers.insert(question, Answered { subject, answer });
        let planned = self.planned.as_ref().and_then(|planned| planned.answers.get(&question));
        planned.is_some_and(|planned| planned.answer == answer)
    }

    /// Whether a template could not be rendered, so that nobody knows what it would have read.
    pub fn has_unanswered(&self) -> bool {
        self.seen.lock().answers.values().any(|answered| answered.answer.is_none())
    }

    pub fn note_run(&self, run: SurveyedRun) {
        self.seen.lock().runs.push(run);
    }

    pub fn note_surprise(&self, host: &str, id: &str) {
        self.surprised.lock().insert((host.into(), id.into()));
    }

    /// After the second dry run. If it passes, the real run may begin.
    pub fn check(&self) -> Result<()> {
        if let Some(planned) = self.pending_check() {
            refuse(planned.differences(&self.seen.lock()))?;
        }
        self.is_applying.store(true, Ordering::SeqCst);
        Ok(())
    }

    /// `drifting` has the tags of the results that changed the host.
    pub fn mark_unforeseen(&self, host: &str, results: &mut Value, drifting: &HashSet<String>) {
        let runs = Vec::from_iter(self.planned.iter().flat_map(|planned| &planned.runs).filter(|run| run.host == host));
        for (tag, result) in results.as_dict_mut().into_iter().flat_map(|results| results.iter_mut()) {
            let tag = tag.to_string();
            let id = Value::from(result.get("__id__")).to_string();
            let is_foreseen =
                runs.iter().filter_map(|run| run.forecasts.get(&tag)).any(|forecast| forecast.foresaw(&tag, result))
                    && !self.surprised.lock().contains(&(host.into(), id));
            if let Some(result) = result.as_dict_mut().filter(|_| drifting.contains(&tag) && !is_foreseen) {
                let mut warnings = result.remove("warnings").unwrap_or_default().as_items().to_vec();
                warnings.push(NOT_FORESEEN.into());
                result.insert("warnings", warnings);
                result.insert("not_foreseen", true);
            }
        }
    }
}

/// It passes if there is no difference.
fn refuse(differences: impl IntoIterator<Item = String>) -> Result<()> {
    let mut lines = Vec::from_iter(differences);
    if lines.is_empty() {
        return Ok(());
    }
    if lines.len() > MOST_NAMED {
        let left_out = lines.len() - MOST_NAMED;
        lines.truncate(MOST_NAMED);
        lines.push(format!("and {left_out} more"));
    }
    let message = format!(
        "refused, as the run is not the one that was reviewed; nothing was changed. Review it again:\n- {}",
        lines.join("\n- ")
    );
    Err(CallError::new(ErrorKind::Unreviewed, message))
}
