//! Brings one regular file in line: the part that `managed`, `recurse` and `serialize` share.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict, words};
use brine_wire::{Context, FromArg, NEW_FILES, Result, fail};

use super::writing::Writing;
use crate::host::files::{self, Attributes, Mode, Perms};
use crate::host::process::Command;
use crate::plan::shapes::blocked_if;
use crate::source::Content;
use crate::{Host, Plan, Probe, Report};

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

/// What `mode: keep` takes from a source, for a file with this owner.
pub fn mode_to_keep(perms: &Perms, source: &Content) -> Option<Mode> {
    match source.metadata() {
        Some(local) => perms.with_mode(None).for_copy_of(&local).mode(),
        None => source.mode(),
    }
}

/// A regular file as a state wants it.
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

/// What is to be done to a file that exists.
struct Update {
    /// Those of the content, the owner and the mode.
    changes: Dict,
    is_rewritten: bool,
    /// The new content takes the place of a file whose owner and mode it keeps, and which can be backed up.
    inherits: bool,
    old_attrs: Option<Attributes>,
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

        let update = self.compare(probe, found, diff)?;
        let mut predicted = update.changes.clone();
        if let Some(wanted) = self.attrs
            && let Some(old) = update.old_attrs
            && old.changed_to(wanted) != old
        {
            predicted.insert("attrs", wanted.to_string());
        }
        let obstacle = self.perms.obstacle();
        if predicted.is_empty() {
            return Ok(self.settled(&name));
        }

        // A path that may not be written through fails the dry run too.
        files::resolve(files::parent(&self.path))?;
        let changes_only_content = update.is_rewritten && predicted.len() == 1;
        let is_cosmetic = match &self.content {
            Some(content) if changes_only_content => {
                self.writing.cosmetics.cover(probe.controller(), &self.path, content)?
            }
            _ => false,
        };
        let plan = Plan::pending(Report::new(forecast, predicted), move |host, report| {
            self.apply(host, update, report)?;
            report.say(format!("File {name} updated"));
            Ok(())
        });
        Ok(blocked_if(plan.cosmetic(is_cosmetic), obstacle))
    }

    fn compare(&self, probe: &Probe, found: Metadata, custom_diff: Option<Value>) -> Result<Update> {
        let mut changes = Dict::new();
        if let Some(usual_diff) = self.diff(probe, &found)? {
            let diff = match custom_diff {
                // The caller's diff would show what the usual one hides.
                Some(custom) if self.writing.placeholder(probe)?.is_none() => custom,
                _ => usual_diff.into(),
            };
            changes.insert("diff", diff);
        }

        let is_rewritten = !changes.is_empty();
        let inherits = is_rewritten && files::follow(&self.path).is_ok();
        let before = if inherits { files::stat(&self.path)?.unwrap_or(found) } else { found };
        changes.extend(self.perms.differences(&before));
        Ok(Update { changes, is_rewritten, inherits, old_attrs: self.present_attributes()? })
    }

    fn settled(&self, name: &str) -> Plan {
        match self.content {
            Some(_) => Plan::settled_as(
                format!("File {name} is in the correct state"),
                format!("The file {name} is in the correct state"),
            ),
            None => Plan::settled_as(
                format!("File {name} exists with proper permissions. No changes made."),
                format!("File {name} not updated"),
            ),
        }
    }

    fn apply(&self, host: &Host, update: Update, report: &mut Report) -> Result<()> {
        let Update { changes, is_rewritten, inherits, old_attrs } = update;
        if is_rewritten {
            self.check(host)?;
            if self.path.is_file() && inherits && self.writing.backs_up(host)? {
                host.back_up(&self.path)?;
            }
            self.while_unlocked(host, old_attrs, || self.write(host).map(drop))?;
        } else if !changes.is_empty() {
            self.while_unlocked(host, old_attrs, || host.set_access(&self.path, self.perms.access()?))?;
        }
        report.changes = changes;
        self.set_attributes(host, report, old_attrs)
    }

    /// The comment of test mode, in Salt's words.
    pub fn forecast(path: &Path) -> String {
        let caveat = "Note: No changes made, actual changes may\nbe different due to other states.";
        format!("The file {} is set to be changed\n{caveat}", files::shown(path))
    }

    /// The plan for a path where nothing is, or will be by then.
    pub fn create(self, probe: &Probe, name: String, forecast: String) -> Result<Plan> {
        files::resolve(files::parent(&self.path))?;
        let diff = match &self.content {
            Some(content) if self.writing.new_file_diff => {
                Some(self.writing.shown_diff(probe, &Content::Bytes(Vec::new()), content)?)
            }
            _ => None,
        };
        let predicted = match &diff {
            Some(diff) => dict! { "diff" => diff },
            None => dict! { "newfile" => &name },
        };

        let mut forecast = Report::new(forecast, predicted);
        if let Some(content) = self.content.as_ref().filter(|_| diff.is_none() && probe.shows_new_files()) {
            forecast.extra.insert(NEW_FILES, dict! { &name => self.writing.shown_whole(probe, content)? });
        }

        let no_folder = if self.makedirs { None } else { super::missing_parent(&self.path) };
        let obstacle = self.perms.obstacle().or(no_folder);
        let plan = Plan::pending(forecast, move |host, report| self.write_new(host, &name, diff, report));
        Ok(blocked_if(plan, obstacle))
    }

    fn write_new(&self, host: &Host, name: &str, diff: Option<String>, report: &mut Report) -> Result<()> {
        self.check(host)?;
        let folder_mode = self.dir_mode.or(self.perms.mode().map(Mode::searchable));
        host.make_folders(files::parent(&self.path), self.perms.with_mode(folder_mode).access()?)?;

        let reported_mode = self.perms.mode().or_else(|| self.has_source.then(Mode::for_new_file));
        let as_created = self.write(host)?;
        *report = match self.content {
            Some(_) => {
                Report::new(format!("File {name} updated"), dict! { "diff" => diff.unwrap_or("New file".into()) })
            }
            None => Report::new("Empty file", dict! { "new" => format!("file {name} created") }),
        };
        report.changes.extend(self.perms.with_mode(reported_mode).differences(&as_created));
        self.set_attributes(host, report, None)
    }

    /// `None` where the content stays.
    fn diff(&self, probe: &Probe, found: &Metadata) -> Result<Option<String>> {
        const UNLINKED: &str = "Replace symbolic link with regular file";
        const READ_BITS: u32 = 0o444;
        let Some(content) = &self.content else { return Ok(None) };
        if found.is_symlink() && (self.has_source || !self.path.is_file()) {
            return Ok(Some(UNLINKED.into()));
        }
        if found.mode() & READ_BITS == 0 && files::is_kernel_file(&self.path) {
            return Ok(Some("Write to a file of the kernel that cannot be read".into()));
        }
        if found.is_symlink() && files::follow(&self.path).is_err() {
            return Ok(Some(UNLINKED.into()));
        }

        let old = Content::of_file(&self.path)?;
        if content.is_in(probe.controller(), &self.path)? {
            return Ok(found.is_symlink().then(|| UNLINKED.into()));
        }
        Ok(Some(self.writing.shown_diff(probe, &old, content)?))
    }

    /// Returns the owner and mode that the new file had before it got the wanted ones.
    fn write(&self, host: &Host) -> Result<Metadata> {
        let mut staged = host.stage(&self.path)?;
        if let Some(content) = &self.content {
            content.copy(host.controller(), &mut staged).map_err(|error| error.within(self.path.display()))?;
        }
        let as_created = staged.metadata()?;
        staged.relabel();
        staged.commit(self.perms.access()?)?;
        Ok(as_created)
    }

    /// Runs `check_cmd` on a copy that has the content, owner and mode that the file is about to have.
    fn check(&self, host: &Host) -> Result<()> {
        let Writing { check_cmd, tmp_dir, tmp_ext, .. } = &self.writing;
        let empty = Content::Bytes(Vec::new());
        let content = self.content.as_ref().unwrap_or(&empty);
        for line in check_cmd.as_items().iter().filter(|line| line.is_truthy()) {
            let private = host.scratch_folder()?;
            let folder = match tmp_dir.as_deref() {
                Some(chosen) if !chosen.is_empty() => Some(Path::new(chosen)),
                // The user of `runas` could not enter the private folder.
                _ => host.runas().is_none().then(|| private.path()),
            };
            let copy = content.to_scratch(host, folder, tmp_ext)?;
            let access = self.perms.access()?;
            let old = files::lstat(&self.path)?.filter(Metadata::is_file);
            host.set_access(&copy, old.map_or(access, |old| access.over(&old)))?;

            let words = words::split(&line.to_string()).context(|| "check_cmd")?;
            let (program, args) = words.split_first().context(|| "check_cmd is blank")?;
            let command = Command { gets_salt_call: true, ..Command::new(program).args(args).arg(&copy) };
            let output = host.inspect(&command)?;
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

    /// Lifts the attributes `i` (immutable) and `a` (append only) for `change`, and puts them back if that fails.
    fn while_unlocked(&self, host: &Host, old: Option<Attributes>, change: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(locked) = old.filter(|old| old.unlocked() != *old) else { return change() };
        host.set_attributes(&self.path, locked.unlocked())?;
        if let Err(failure) = change() {
            host.set_attributes(&self.path, locked)?;
            return Err(failure);
        }
        Ok(())
    }

    /// Reports how they differ from `old`, and not what a replacement of the file had lost.
    fn set_attributes(&self, host: &Host, report: &mut Report, old: Option<Attributes>) -> Result<()> {
        let Some(wanted) = self.attrs else { return Ok(()) };
        let Some(present) = self.present_attributes()? else { return Ok(()) };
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
