//! What an undo reports: one result for each state of the run, newest first, and one for the whole.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use brine_data::dict;
use brine_wire::{CallError, MASK, Mode, Outcome, StateResult, Verdict};
use indexmap::{IndexMap, IndexSet};

use crate::host::files;
use crate::journal::history::Turn;
use crate::journal::record::Label;

#[derive(Default)]
pub struct Report {
    jid: String,
    mode: Mode,
    /// By module, ID and name, which for some states is less than their key.
    lines: IndexMap<[String; 3], Line>,
    /// What stands in place of the usual comment on the whole.
    conclusion: Option<Outcome>,
    warnings: Vec<String>,
}

struct Line {
    state: Label,
    outcome: Outcome,
    comments: IndexSet<String>,
    /// Each with whether it was removed.
    paths: IndexMap<PathBuf, bool>,
    /// Something that the state did stays.
    is_left: bool,
}

impl Report {
    pub fn new(jid: &str, mode: Mode) -> Self {
        Self { jid: jid.into(), mode, ..Self::default() }
    }

    pub fn of_failure(error: CallError) -> Self {
        Self { conclusion: Some(Outcome::new(Verdict::Failed, error)), ..Self::default() }
    }

    pub fn of_undone_run(self) -> Self {
        let comment =
            format!("The run {} is already undone. For an earlier one, give its jid from state.journal", self.jid);
        Self { conclusion: Some(Outcome::new(Verdict::Succeeded, comment)), ..self }
    }

    fn line(&mut self, state: &Label) -> &mut Line {
        self.lines.entry([&state.module, &state.id, &state.name].map(String::clone)).or_insert_with(|| Line {
            state: state.clone(),
            outcome: Outcome::default(),
            comments: IndexSet::new(),
            paths: IndexMap::new(),
            is_left: false,
        })
    }

    /// Gives a state its place, and says what of it cannot be undone.
    pub(in crate::journal) fn begin(&mut self, turn: &Turn, force: bool) {
        self.line(&turn.state);
        if !turn.is_undoable {
            self.leave(&turn.state, format!("brine cannot undo what {} states do", turn.state.module));
        }
        for reason in &turn.losses {
            if force {
                self.leave(&turn.state, reason.clone());
            } else {
                self.fail(&turn.state, format!("Not undone: {reason}; force=True accepts that"));
            }
        }
    }

    pub fn leave(&mut self, state: &Label, reason: String) {
        let line = self.line(state);
        line.is_left = true;
        line.comments.insert(format!("Not undone: {reason}"));
    }

    pub fn remark(&mut self, state: &Label, comment: &str) {
        self.line(state).comments.insert(comment.into());
    }

    pub fn fail(&mut self, state: &Label, reason: String) {
        let line = self.line(state);
        line.outcome.verdict = Verdict::Failed;
        line.comments.insert(reason);
    }

    pub fn restored(&mut self, state: &Label, path: &Path, is_removed: bool) {
        self.line(state).paths.insert(path.into(), is_removed);
    }

    /// What came of an offer.
    pub fn add(&mut self, state: &Label, outcome: Outcome) {
        if outcome.verdict == Verdict::Succeeded && !outcome.has_effect() {
            return;
        }
        let line = self.line(state);
        if line.outcome.verdict != Verdict::Failed {
            line.outcome.verdict = outcome.verdict;
        }
        line.outcome.changes.extend(outcome.changes);
        line.comments.insert(outcome.comment);
    }

    pub fn warn_about(&mut self, state: &Label, warning: String) {
        let warning = if state.is_secret { MASK.into() } else { warning };
        self.line(state).outcome.warnings.push(warning);
    }

    pub fn warn(&mut self, warning: &str) {
        self.warnings.push(warning.into());
    }

    pub fn has_failure(&self) -> bool {
        self.lines.values().any(|line| line.outcome.verdict == Verdict::Failed)
    }

    pub fn into_lines(self) -> Vec<(Label, Outcome)> {
        let whole = self.on_the_whole();
        let lines = self.lines.into_values().filter(|line| !line.comments.is_empty() || !line.paths.is_empty());
        lines.map(|line| line.finish(self.mode)).chain([whole]).collect()
    }

    fn on_the_whole(&self) -> (Label, Outcome) {
        let left: IndexSet<_> =
            self.lines.values().filter(|line| line.is_left).map(|line| line.state.id.as_str()).collect();
        let left = Vec::from_iter(left).join(", ");
        let but = if left.is_empty() { String::new() } else { format!(", except for: {left}") };
        let jid = &self.jid;
        let mut outcome = self.conclusion.clone().unwrap_or_else(|| match (self.has_failure(), self.mode) {
            (false, Mode::Apply) => Outcome::new(Verdict::Succeeded, format!("The run {jid} was undone{but}")),
            (false, Mode::Test) => Outcome::new(Verdict::Pending, format!("The run {jid} would be undone{but}")),
            (true, Mode::Apply) => Outcome::new(Verdict::Failed, format!("The run {jid} was undone only in part")),
            (true, Mode::Test) => Outcome::new(Verdict::Failed, format!("The run {jid} would be undone only in part")),
        });
        // An output that shows only changes must show this.
        if self.conclusion.is_none() && outcome.verdict == Verdict::Succeeded {
            outcome.changes.insert("undone", jid);
        }
        outcome.warnings.clone_from(&self.warnings);
        if !left.is_empty() {
            outcome.warnings.push(format!("Not undone: {left}"));
        }
        let (module, id, sls, key) = ("state".into(), "undo".into(), String::new(), String::new());
        (Label { module, id, name: jid.clone(), sls, key, is_secret: false }, outcome)
    }
}

impl Line {
    fn finish(mut self, mode: Mode) -> (Label, Outcome) {
        // A folder stands for all that goes or comes back with it.
        for (path, is_removed) in
            self.paths.iter().filter(|(path, is_removed)| self.paths.get(files::parent(path)) != Some(is_removed))
        {
            self.outcome.changes.insert(files::shown(path), if *is_removed { "removed" } else { "restored" });
        }
        if !self.paths.is_empty() {
            let count = if self.paths.len() == 1 { "1 path".into() } else { format!("{} paths", self.paths.len()) };
            let verb = if mode == Mode::Test { "would be put" } else { "put" };
            self.comments.shift_insert(0, format!("{count} {verb} back as before the run"));
        }
        // What is not undone is no success.
        let is_open = self.is_left || (mode == Mode::Test && !self.paths.is_empty());
        if is_open && self.outcome.verdict == Verdict::Succeeded {
            self.outcome.verdict = Verdict::Pending;
        }
        self.outcome.comment = Vec::from_iter(self.comments).join("\n");
        if self.state.is_secret {
            self.outcome.comment = MASK.into();
            if !self.outcome.changes.is_empty() {
                self.outcome.changes = dict! { MASK => MASK };
            }
        }
        (self.state, self.outcome)
    }
}

/// Numbered from 0, each with a tag of its own.
pub fn results(lines: Vec<(Label, Outcome)>) -> Vec<StateResult> {
    let start_time = format!("{:.6}", jiff::Zoned::now().time());
    let mut tags = HashSet::new();
    let mut results = Vec::new();
    for (run_number, (Label { module, id, name, sls, .. }, outcome)) in lines.into_iter().enumerate() {
        let mut tag = format!("{module}_|-{id}_|-{name}_|-undo");
        if !tags.insert(tag.clone()) {
            tag = format!("{module}_|-{id}_|-{name} ({run_number})_|-undo");
        }
        let start_time = start_time.clone();
        results.push(StateResult {
            tag,
            id,
            name: name.into(),
            sls,
            outcome,
            run_number,
            start_time,
            duration_ms: 0.0,
        });
    }
    results
}
