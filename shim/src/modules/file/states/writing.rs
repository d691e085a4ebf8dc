//! The arguments that say how a file is written and how much of that is reported.

use std::sync::OnceLock;

use brine_data::Value;
use brine_macros::Params;
use brine_wire::{Args, Question, Result};

use super::cosmetics::Cosmetics;
use crate::registry::{ASKED_AHEAD, AskedAhead};
use crate::source::Content;
use crate::{Host, Probe};

/// What Salt reports in place of a diff that the state hides.
pub const HIDDEN: &str = "<show_changes=False>";

/// How a file is written and reported.
#[derive(Clone, Params)]
pub struct Writing {
    #[default("")]
    pub backup: String,
    #[default(true)]
    pub show_changes: bool,
    /// The older name of `show_changes`.
    #[default(true)]
    show_diff: bool,
    #[default(false)]
    pub new_file_diff: bool,
    #[default(true)]
    pub follow_symlinks: bool,
    #[default(())]
    pub check_cmd: Value,
    pub tmp_dir: Option<String>,
    #[default("")]
    pub tmp_ext: String,
    #[flatten]
    pub cosmetics: Cosmetics,
}

/// The option `backup_mode`, once the run has asked for it.
#[derive(Default)]
struct BackupMode(OnceLock<String>);

/// The option `obfuscate_templates`, likewise.
#[derive(Default)]
struct Obfuscation(OnceLock<bool>);

#[linkme::distributed_slice(ASKED_AHEAD)]
static OPTIONS: AskedAhead = AskedAhead {
    modules: "file",
    is_always_asked: false,
    questions: || {
        vec![
            Question::Call { function: "config.option".into(), args: Args::positional(["obfuscate_templates"]) },
            Question::Call { function: "config.backup_mode".into(), args: Args::default() },
        ]
    },
};

/// Whatever its name says, the option hides the diff of every file.
fn hides_all_diffs(probe: &Probe) -> Result<bool> {
    let option = probe.memo::<Obfuscation>();
    if let Some(is_on) = option.0.get() {
        return Ok(*is_on);
    }
    let answer = probe.controller().call("config.option", Args::positional(["obfuscate_templates"]))?;
    Ok(*option.0.get_or_init(|| answer.value.is_truthy()))
}

impl Writing {
    /// With the changes shown, and no `check_cmd`.
    pub fn plain(follow_symlinks: bool, new_file_diff: bool, cosmetics: Cosmetics) -> Self {
        Self {
            backup: String::new(),
            show_changes: true,
            show_diff: true,
            new_file_diff,
            follow_symlinks,
            check_cmd: Value::None,
            tmp_dir: None,
            tmp_ext: String::new(),
            cosmetics,
        }
    }

    fn shows_changes(&self) -> bool {
        self.show_changes && self.show_diff
    }

    /// What stands in a report in place of a diff that must not be shown.
    pub fn placeholder(&self, probe: &Probe) -> Result<Option<String>> {
        if !self.shows_changes() {
            return Ok(Some(HIDDEN.into()));
        }
        Ok(hides_all_diffs(probe)?.then(|| "<Obfuscated Template>".into()))
    }

    pub fn shown_diff(&self, probe: &Probe, old: &Content, new: &Content) -> Result<String> {
        match self.placeholder(probe)? {
            Some(placeholder) => Ok(placeholder),
            None => old.diff(probe.controller(), new, ["", ""]),
        }
    }

    /// What a new file would hold, for a reviewer.
    pub fn shown_whole(&self, probe: &Probe, new: &Content) -> Result<String> {
        const LARGEST_SHOWN: u64 = 1 << 20;
        let is_shown = self.placeholder(probe)?.is_none();
        if is_shown && new.size() > LARGEST_SHOWN {
            return Ok(format!("<{} bytes>", new.size()));
        }
        self.shown_diff(probe, &Content::Bytes(Vec::new()), new)
    }

    /// The state's `backup` wins over the option `backup_mode`.
    pub fn backs_up(&self, host: &Host) -> Result<bool> {
        let option = host.memo::<BackupMode>();
        let mode = if !self.backup.is_empty() {
            &self.backup
        } else if let Some(mode) = option.0.get() {
            mode
        } else {
            let mode = host.call("config.backup_mode", Args::default())?.value.to_string();
            option.0.get_or_init(|| mode)
        };
        Ok(matches!(mode.as_str(), "minion" | "both"))
    }
}
