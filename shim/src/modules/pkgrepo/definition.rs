//! What `pkgrepo.managed` and `pkg.mod_repo` share: from Salt's arguments to the change that they ask for.

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict};
use brine_macros::Params;
use brine_wire::{CallError, Kwargs, Result};

use super::apt::{self, Entry};
use super::apt_keys::Key;
use super::{Edits, Format, ini, ppa_name};
use crate::host::files::AbsPath;
use crate::host::process::Command;
use crate::host::values::{self, given};
use crate::modules::pkg::{Options, Packages};
use crate::{Host, Probe};

/// Salt's arguments for a repository, of every format.
#[derive(Params)]
pub struct Definition {
    pub ppa: Option<String>,
    enabled: Option<Value>,
    disabled: Option<Value>,
    humanname: Option<String>,
    comments: Vec<String>,
    file: Option<AbsPath>,
    #[default(false)]
    clean_file: bool,
    dist: Option<String>,
    comps: Option<String>,
    architectures: Option<String>,
    signedby: Option<String>,
    trusted: Option<bool>,
    refresh: Option<bool>,
    refresh_db: Option<bool>,
    #[default(false)]
    gpgautoimport: bool,
    #[flatten]
    key: Key,
    /// The options of a `.repo` file, such as `baseurl` and `gpgcheck`.
    rest: Kwargs,
}

/// What it takes to make a repository as it is defined.
pub struct Change {
    /// Empty where the repository is as it should be.
    pub changes: Dict,
    edits: Edits,
    /// With the repository's own keyring, if it names one.
    key: Option<(Key, Option<PathBuf>)>,
    /// Runs after the edits.
    command: Option<Command>,
    refresh: bool,
}

/// Text is true only as `true` or `1`.
fn is_true(flag: &Value) -> bool {
    match flag.as_str() {
        Some(text) => matches!(&*text.to_lowercase(), "true" | "1"),
        None => flag.is_truthy(),
    }
}

/// The old and new value of each part of Salt's description that differs.
fn differences(old: &Entry, new: &Entry) -> Dict {
    let mut changes = Dict::new();
    for ((key, old), (_, new)) in old.to_dict().into_iter().zip(new.to_dict()) {
        if old != new {
            changes.insert(key, dict! { "old" => old, "new" => new });
        }
    }
    changes
}

impl Definition {
    pub fn compare(mut self, probe: &Probe, name: &str) -> Result<Change> {
        self.forget_blanks();
        let enabled = match (&self.enabled, &self.disabled) {
            (Some(_), Some(_)) => return Err(CallError::bad_argument("Only one of enabled/disabled is allowed")),
            (Some(enabled), _) => is_true(enabled),
            (_, disabled) => !disabled.as_ref().is_some_and(is_true),
        };
        match Format::of(probe)? {
            Format::Apt => self.for_apt(probe, name, enabled),
            Format::Ini { folder, is_zypper } => self.for_ini(folder, is_zypper, name, enabled),
        }
    }

    /// What a template left empty is not given: it must neither disable a repository nor spoil its line.
    fn forget_blanks(&mut self) {
        for text in [&mut self.ppa, &mut self.dist, &mut self.comps, &mut self.architectures, &mut self.signedby] {
            *text = given(text.take());
        }
        for flag in [&mut self.enabled, &mut self.disabled] {
            flag.take_if(|flag| *flag == *"");
        }
        self.key.forget_blanks();
    }

    /// Salt lets these arguments override parts of the name.
    fn refuse_overrides(&self, entry: &Entry) -> Result<()> {
        let parts = [("uri", &entry.uris), ("uris", &entry.uris), ("suites", &entry.suites), ("types", &entry.types)];
        for (key, in_name) in parts {
            let mut asked = self.rest.0.get(key).into_iter().flat_map(Value::as_items);
            if asked.any(|item| item.is_truthy() && !in_name.contains(&item.to_string())) {
                return Err(CallError::unsupported(format_args!(
                    "brine does not support the argument '{key}'; write it in the repository's name"
                )));
            }
        }
        Ok(())
    }

    /// The entry that the name gives, with what the other arguments change in it.
    fn entry(&self, probe: &Probe, name: &str, enabled: bool) -> Result<Entry> {
        let mut entry = apt::parse_name(probe, name)?;
        entry.disabled = !enabled;
        if let Some(comps) = &self.comps {
            values::one_line("comps", comps.trim())?;
            entry.comps = comps.replace(',', " ").split_whitespace().map(String::from).collect();
        }
        if let Some(dist) = &self.dist {
            values::one_word("dist", dist)?;
            entry.suites = vec![dist.clone()];
        }
        self.set_options(&mut entry)?;
        self.refuse_overrides(&entry)?;
        if !self.comments.is_empty() {
            entry.comment = self.comments.join(" ").replace(['\n', '\r', '\0'], " ").trim().into();
        }
        Ok(entry)
    }

    fn set_options(&self, entry: &mut Entry) -> Result<()> {
        if let Some(list) = &self.architectures {
            let list = list.split(',').map(str::trim).collect::<Vec<_>>().join(",");
            values::one_word("arch", &list)?;
            entry.set_option("arch", list);
        }
        // A keyring in the name wins.
        if let Some(keyring) = &self.signedby
            && entry.option("signed-by").is_none()
        {
            values::one_word("signed-by", keyring)?;
            entry.set_option("signed-by", keyring.clone());
        }
        if self.trusted == Some(true) || self.rest.0.flag("Trusted") {
            entry.set_option("trusted", "yes".into());
        }
        Ok(())
    }

    fn for_apt(self, probe: &Probe, name: &str, enabled: bool) -> Result<Change> {
        let name = self.ppa.as_deref().map_or(name.into(), ppa_name);
        let wanted = self.entry(probe, &name, enabled)?;
        let refresh = self.refresh_db.or(self.refresh).unwrap_or(true);
        if name.starts_with("ppa:") {
            return Change::of_ppa(&name, &wanted, refresh);
        }
        self.key.validate()?;
        if self.clean_file && self.file.is_none() {
            return Err(CallError::bad_argument("clean_file needs file"));
        }

        let update = apt::update(&wanted, self.file.as_ref().map(|file| file.0.as_path()), self.clean_file)?;
        let keyring = update.new.option("signed-by").filter(|path| path.starts_with('/')).map(PathBuf::from);
        let mut changes = Dict::new();
        if !update.edits.is_empty() {
            if let Some(old) = &update.old {
                changes = differences(old, &update.new);
            }
            if changes.is_empty() {
                changes.insert("repo", &name);
            }
        } else if let Some(missing) = keyring.as_ref().filter(|path| self.key.is_given() && !path.exists()) {
            changes.insert("key", missing);
        }
        Ok(Change { changes, edits: update.edits, key: Some((self.key, keyring)), command: None, refresh })
    }

    fn for_ini(self, folder: &Path, is_zypper: bool, name: &str, enabled: bool) -> Result<Change> {
        let mut wanted = self.rest.0;
        // These are for Salt itself, and are no options of a repository.
        wanted.remove("saltenv");
        wanted.remove("strict_config");
        let title = self.humanname.or(wanted.remove("name").map(|title| title.to_string()));
        if title.is_some() || ini::find(folder, name)?.is_none() {
            wanted.insert("name", title.as_deref().unwrap_or(name));
        }
        wanted.insert("enabled", enabled);
        if is_zypper {
            // Salt has other names for these than zypper.
            let url = wanted.remove("url");
            let cache = wanted.remove("cache");
            let renamed = [("baseurl", url), ("keeppackages", cache), ("autorefresh", self.refresh.map(Value::from))];
            wanted.extend(renamed.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
        }

        let (edits, changes) = ini::update(folder, name, &wanted, &self.comments)?;
        let import = Command::new("zypper").args(["--non-interactive", "--gpg-auto-import-keys", "refresh", name]);
        let command = (is_zypper && self.gpgautoimport).then_some(import);
        Ok(Change { changes, edits, key: None, command, refresh: false })
    }
}

impl Change {
    /// Launchpad's tool chooses the file and the key, so only whether the repository is on is compared.
    fn of_ppa(name: &str, wanted: &Entry, refresh: bool) -> Result<Self> {
        let mut change = Self { changes: Dict::new(), edits: Edits::default(), key: None, command: None, refresh };
        let is_off = apt::find(wanted)?.first().is_none_or(|source| source.entry.disabled);
        if is_off != wanted.disabled {
            let command = Command::new("add-apt-repository").args(wanted.disabled.then_some("--remove"));
            change.command = Some(command.args(["-y", name]));
            change.changes.insert("repo", name);
        }
        Ok(change)
    }

    /// Calls `written` once the files have changed, as the refresh that follows may still fail.
    pub fn apply(self, host: &Host, written: impl FnOnce(Dict)) -> Result<()> {
        if let Some((key, keyring)) = &self.key {
            key.install(host, keyring.as_deref())?;
        }
        self.edits.apply(host)?;

        let ran = match &self.command {
            Some(command) => {
                host.run(command).and_then(|output| output.checked().map_err(values::hide_credentials)).map(drop)
            }
            None => Ok(()),
        };
        if ran.is_ok() || !self.edits.is_empty() {
            written(self.changes);
        }
        ran?;

        if self.refresh {
            Packages::of(host)?.refresh_now(&Options::plain()?)?;
        }
        Ok(())
    }
}
