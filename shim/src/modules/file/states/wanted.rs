//! Brings one regular file in line: the part that `managed`, `recurse` and `serialize` share.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use brine_data::{Dict, Value, dict};
use brine_macros::Params;
use brine_wire::{Args, Context, FromArg, Result, fail};

use super::cosmetics::Cosmetics;
use crate::host::files::{self, Attributes, Mode, Perms};
use crate::host::process::Command;
use crate::plan::shapes::blocked_if;
use crate::source::Content;
use crate::{Host, Plan, Probe, Report};

pub const HIDDEN: &str = "<show_changes=False>";

/// A mode, or `keep` for that of the source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ModeChoice {
    Keep,
    Fixed(Mode),
}

impl FromArg for ModeChoice {
    fn from_arg(value: Value) -> Result<Self, String> {
        if value.to_string().eq_ignore_ascii_case("keep") {
            Ok(Self::Keep)
        } else {
            Mode::from_arg(value).map(Self::Fixed)
        }
    }
}

impl ModeChoice {
    pub fn fixed(self) -> Option<Mode> {
        if let Self::Fixed(mode) = self { Some(mode) } else { None }
    }
}

/// How a file is written and reported.
#[derive(Clone, Params)]
pub struct Writing {
    #[default("")]
    backup: String,
    #[default(true)]
    show_changes: bool,
    /// The older name of `show_changes`.
    #[default(true)]
    show_diff: bool,
    #[default(false)]
    new_file_diff: bool,
    #[default(true)]
    pub follow_symlinks: bool,
    #[default(())]
    check_cmd: Value,
    tmp_dir: Option<String>,
    #[default("")]
    tmp_ext: String,
    #[flatten]
    cosmetics: Cosmetics,
}

/// The option `backup_mode`, once the run has asked for it.
#[derive(Default)]
struct BackupMode(OnceLock<String>);

/// The option `obfuscate_templates`, likewise.
#[derive(Default)]
struct Obfuscation(OnceLock<bool>);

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
    pub fn shows_changes(&self) -> bool {
        self.show_changes && self.show_diff
    }

    /// What stands in a report in place of a diff that must not be shown.
    fn placeholder(&self, probe: &Probe) -> Result<Option<String>> {
        if !self.shows_changes() {
            return Ok(Some(HIDDEN.into()));
        }
        Ok(hides_all_diffs(probe)?.then(|| "<Obfuscated Template>".into()))
    }

    fn shown_diff(&self, probe: &Probe, old: &Content, new: &Content) -> Result<String> {
        match self.placeholder(probe)? {
            Some(placeholder) => Ok(placeholder),
            None => old.diff(probe.controller(), new, ["", ""]),
        }
    }

    fn backs_up(&self, host: &Host) -> Result<bool> {
        let option = host.memo::<BackupMode>();
        let mode = match option.0.get() {
            _ if !self.backup.is_empty() => &self.backup,
            Some(mode) => mode,
            None => {
                let mode = host.call("config.backup_mode", Args::default())?.value.to_string();
                option.0.get_or_init(|| mode)
            }
        };
        Ok(matches!(mode.as_str(), "minion" | "both"))
    }
}

pub struct WantedFile {
    pub path: PathBuf,
    /// With none, a file that exists keeps its content and a new one is empty.
    pub content: Option<Content>,
    /// Salt reports the default mode of a new file only where it came from a `source`.
    pub has_source: bool,
    pub perms: Perms,
    pub attrs: Option<Attributes>,
    pub makedirs: bool,
    pub dir_mode: Option<Mode>,
    pub writing: Writing,
}

impl WantedFile {
    pub fn plan(self, probe: &Probe) -> Result<Plan> {
        self.plan_reporting(probe, None, None)
    }

    /// `forecast` and `diff` replace the usual comment of test mode and the usual diff.
    pub fn plan_reporting(mut self, probe: &Probe, forecast: Option<String>, diff: Option<Value>) -> Result<Plan> {
        let name = files::shown(&self.path);
        let forecast = forecast.unwrap_or_else(|| Self::forecast(&self.path));
        if self.path.is_dir() {
            fail!("Specified target {name} is a directory");
        }
        if self.writing.follow_symlinks {
            self.path = files::follow(&self.path)?;
        }
        let Some(found) = files::lstat(&self.path)? else { return self.create(probe, name, forecast) };
        let mut changes = Dict::new();
        if let Some(found_diff) = self.diff(probe, &found)? {
            let diff = match diff {
                Some(own) if self.writing.placeholder(probe)?.is_none() => own,
                _ => found_diff.into(),
            };
            changes.insert("diff", diff);
        }
        let is_rewritten = !changes.is_empty();
        let inherits = is_rewritten && files::follow(&self.path).is_ok();
        let before = if inherits { files::stat(&self.path)?.unwrap_or(found) } else { found };
        changes.extend(self.perms.differences(&before));
        let mut predicted = changes.clone();
        let old_attrs = self.present_attributes()?;
        if let (Some(wanted), Some(old)) = (self.attrs, old_attrs)
            && old.changed_to(wanted) != old
        {
            predicted.insert("attrs", wanted.to_string());
        }
        let obstacle = self.perms.obstacle();
        if predicted.is_empty() {
            return Ok(match self.content {
                Some(_) => Plan::settled_as(
                    format!("File {name} is in the correct state"),
                    format!("The file {name} is in the correct state"),
                ),
                None => Plan::settled_as(
                    format!("File {name} exists with proper permissions. No changes made."),
                    format!("File {name} not updated"),
                ),
            });
        }
        files::resolve(files::parent(&self.path))?;
        let is_cosmetic = match self.content.as_ref().filter(|_| is_rewritten && predicted.len() == 1) {
            Some(content) => self.writing.cosmetics.cover(probe.controller(), &self.path, content)?,
            None => false,
        };
        let plan = Plan::pending(Report::new(forecast, predicted), move |host, report| {
            if is_rewritten {
                self.check(host)?;
                if self.path.is_file() && inherits && self.writing.backs_up(host)? {
                    host.back_up(&self.path)?;
                }
            }
            if !changes.is_empty() {
                self.while_unlocked(host, old_attrs, || match is_rewritten {
                    true => self.write(host).map(drop),
                    false => host.set_access(&self.path, self.perms.access()?),
                })?;
            }
            report.changes = changes;
            self.set_attributes(host, report, old_attrs)?;
            report.say(format!("File {name} updated"));
            Ok(())
        });
        Ok(blocked_if(plan.cosmetic(is_cosmetic), obstacle))
    }

    pub fn forecast(path: &Path) -> String {
        let caveat = "Note: No changes made, actual changes may\nbe different due to other states.";
        format!("The file {} is set to be changed\n{caveat}", files::shown(path))
    }

    /// The plan for a path where nothing is, or will be by then.
    pub fn create(self, probe: &Probe, name: String, forecast: String) -> Result<Plan> {
        files::resolve(files::parent(&self.path))?;
        let diff = match self.content.as_ref().filter(|_| self.writing.new_file_diff) {
            Some(content) => Some(self.writing.shown_diff(probe, &Content::Bytes(Vec::new()), content)?),
            None => None,
        };
        let predicted = diff.as_ref().map_or_else(|| dict! { "newfile" => &name }, |diff| dict! { "diff" => diff });
        let is_homeless = !self.makedirs && !files::parent(&self.path).is_dir();
        let obstacle = self.perms.obstacle().or(is_homeless.then(|| "Parent directory not present".into()));
        let plan = Plan::pending(Report::new(forecast, predicted), move |host, report| {
            self.check(host)?;
            let folder_mode = self.dir_mode.or(self.perms.mode().map(Mode::searchable));
            host.make_folders(files::parent(&self.path), self.perms.with_mode(folder_mode).access()?)?;
            let mode = self.perms.mode().or_else(|| self.has_source.then(Mode::for_new_file));
            let born = self.write(host)?;
            *report = match self.content {
                Some(_) => {
                    Report::new(format!("File {name} updated"), dict! { "diff" => diff.unwrap_or("New file".into()) })
                }
                None => Report::new("Empty file", dict! { "new" => format!("file {name} created") }),
            };
            report.changes.extend(self.perms.with_mode(mode).differences(&born));
            self.set_attributes(host, report, None)
        });
        Ok(blocked_if(plan, obstacle))
    }

    /// `None` where the content stays.
    fn diff(&self, probe: &Probe, found: &Metadata) -> Result<Option<String>> {
        const UNLINKED: &str = "Replace symbolic link with regular file";
        let (Some(content), controller) = (&self.content, probe.controller()) else { return Ok(None) };
        if found.is_symlink() && (self.has_source || !self.path.is_file()) {
            return Ok(Some(UNLINKED.into()));
        }
        if found.mode() & 0o444 == 0 && files::is_kernel_file(&self.path) {
            return Ok(Some("Write to a file of the kernel that cannot be read".into()));
        }
        if found.is_symlink() && files::follow(&self.path).is_err() {
            return Ok(Some(UNLINKED.into()));
        }
        let old = Content::of_file(&self.path)?;
        Ok(match content.is_in(controller, &self.path)? {
            true => found.is_symlink().then(|| UNLINKED.into()),
            false => Some(self.writing.shown_diff(probe, &old, content)?),
        })
    }

    /// Returns the owner and mode that the new file was born with.
    fn write(&self, host: &Host) -> Result<Metadata> {
        let mut staged = host.stage(&self.path)?;
        if let Some(content) = &self.content {
            content.copy(host.controller(), &mut staged).map_err(|error| error.within(self.path.display()))?;
        }
        let born = staged.metadata()?;
        staged.commit(self.perms.access()?)?;
        host.restore_labels(&[&self.path]);
        Ok(born)
    }

    /// Runs `check_cmd` on a copy that has the content, owner and mode that the file is about to have.
    fn check(&self, host: &Host) -> Result<()> {
        let Writing { check_cmd, tmp_dir, tmp_ext, .. } = &self.writing;
        for line in check_cmd.as_items().iter().filter(|line| line.is_truthy()) {
            let private = host.scratch_folder()?;
            let chosen = tmp_dir.as_deref().filter(|folder| !folder.is_empty()).map(Path::new);
            let folder = chosen.or(host.runas().is_none().then(|| private.path()));
            let copy =
                self.content.as_ref().unwrap_or(&Content::Bytes(Vec::new())).to_scratch(host, folder, tmp_ext)?;
            let access = self.perms.access()?;
            let old = files::lstat(&self.path)?.filter(Metadata::is_file);
            host.set_access(&copy, old.map_or(access, |old| access.over(&old)))?;
            let words = shell_words::split(&line.to_string()).context(|| "check_cmd")?;
            let (program, args) = words.split_first().context(|| "check_cmd is blank")?;
            let output = host.inspect(&Command::new(program).args(args).arg(&copy))?;
            if !output.success() {
                let said = ["check_cmd execution failed".into(), output.text(), output.error_text()];
                fail!("{}", said.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n"));
            }
        }
        Ok(())
    }

    /// `None` where the state does not manage them.
    fn present_attributes(&self) -> Result<Option<Attributes>> {
        if self.attrs.is_none() || self.path.is_symlink() {
            return Ok(None);
        }
        Attributes::of(&self.path).map(Some)
    }

    /// Lifts `i` and `a` for `change`, and puts them back if that fails.
    fn while_unlocked(&self, host: &Host, old: Option<Attributes>, change: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(locked) = old.filter(|old| old.unlocked() != *old) else { return change() };
        host.set_attributes(&self.path, locked.unlocked())?;
        change().or_else(|failure| host.set_attributes(&self.path, locked).and(Err(failure)))
    }

    /// Reports how they differ from `old`, and not what a replacement of the file had lost.
    fn set_attributes(&self, host: &Host, report: &mut Report, old: Option<Attributes>) -> Result<()> {
        let (Some(wanted), Some(present)) = (self.attrs, self.present_attributes()?) else { return Ok(()) };
        if present.changed_to(wanted) != present {
            host.set_attributes(&self.path, present.changed_to(wanted))?;
        }
        let old = old.unwrap_or(present);
        if old.changed_to(wanted) != old {
            report.change("attrs", dict! { "old" => old.to_string(), "new" => wanted.to_string() });
        }
        Ok(())
    }
}
