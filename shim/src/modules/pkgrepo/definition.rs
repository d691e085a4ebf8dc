//! What `pkgrepo.managed` and `pkg.mod_repo` share: from Salt's arguments to the change that they ask for.

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict};
use brine_macros::Params;
use brine_wire::{CallError, Kwargs, Result};

use super::apt::{self, Entry};
use super::apt_keys::Key;
use super::{Edits, Format, ini};
use crate::host::files::AbsPath;
use crate::host::process::Command;
use crate::host::values::{self, given};
use crate::modules::pkg::{Options, Packages};
use crate::{Host, Probe};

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

/// `changes` is empty where the repository is as it should be.
pub struct Change {
    pub changes: Dict,
    edits: Edits,
    key: Option<(Key, Option<PathBuf>)>,
    command: Option<Command>,
    refresh: bool,
}

impl Definition {
    pub fn compare(mut self, probe: &Probe, name: &str) -> Result<Change> {
        self.forget_blanks();
        let is_true =
            |flag: &Value| flag.as_str().map_or(flag.is_truthy(), |text| matches!(&*text.to_lowercase(), "true" | "1"));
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
        for (key, own) in parts {
            let mut asked = self.rest.0.get(key).into_iter().flat_map(Value::as_items);
            if asked.any(|item| item.is_truthy() && !own.contains(&item.to_string())) {
                return Err(CallError::unsupported(format_args!(
                    "brine does not support the argument '{key}'; write it in the repository's name"
                )));
            }
        }
        Ok(())
    }

    fn entry(&self, probe: &Probe, name: &str, enabled: bool) -> Result<Entry> {
        let mut entry = apt::parse_name(probe, name)?;
        entry.disabled = !enabled;
        let items = |list: &String| list.split(',').map(|item| item.trim().to_owned()).collect::<Vec<_>>();
        if let Some(comps) = &self.comps {
            values::one_line("comps", comps.trim())?;
            entry.comps = comps.replace(',', " ").split_whitespace().map(String::from).collect();
        }
        self.dist.iter().try_for_each(|dist| values::one_word("dist", dist))?;
        entry.suites = self.dist.clone().map_or(entry.suites, |dist| vec![dist]);
        let is_trusted = self.trusted == Some(true) || self.rest.0.flag("Trusted");
        let options = [
            ("arch", self.architectures.as_ref().map(|list| items(list).join(","))),
            ("signed-by", self.signedby.clone().filter(|_| entry.option("signed-by").is_none())),
            ("trusted", is_trusted.then(|| "yes".into())),
        ];
        for (key, value) in options {
            let Some(value) = value else { continue };
            values::one_word(key, &value)?;
            entry.set_option(key, value);
        }
        self.refuse_overrides(&entry)?;
        if !self.comments.is_empty() {
            entry.comment = self.comments.join(" ").replace(['\n', '\r', '\0'], " ").trim().into();
        }
        Ok(entry)
    }

    fn for_apt(self, probe: &Probe, name: &str, enabled: bool) -> Result<Change> {
        let name = self.ppa.as_ref().map_or(name.into(), |ppa| format!("ppa:{}", ppa.trim_start_matches("ppa:")));
        let wanted = self.entry(probe, &name, enabled)?;
        let refresh = self.refresh_db.or(self.refresh).unwrap_or(true);
        let added = dict! { "repo" => &name };
        if name.starts_with("ppa:") {
            // Launchpad's tool chooses the file and the key, so only whether it is on is compared.
            let found = apt::find(&wanted)?.into_iter().next();
            let (changes, command) = match found.is_some_and(|source| !source.entry.disabled) == enabled {
                true => (Dict::new(), None),
                false => (
                    added,
                    Some(Command::new("add-apt-repository").args((!enabled).then_some("--remove")).args(["-y", &name])),
                ),
            };
            return Ok(Change { changes, edits: Edits::default(), key: None, command, refresh });
        }
        self.key.validate()?;
        if self.clean_file && self.file.is_none() {
            return Err(CallError::bad_argument("clean_file needs file"));
        }
        let update = apt::update(&wanted, self.file.as_ref().map(|file| file.0.as_path()), self.clean_file)?;
        let keyring = update.new.option("signed-by").filter(|path| path.starts_with('/')).map(PathBuf::from);
        let mut changes = Dict::new();
        if !update.edits.is_empty() {
            let pairs = update.old.iter().flat_map(Entry::to_dict).zip(update.new.to_dict());
            let moved = pairs.filter(|((_, old), (_, new))| old != new);
            changes = moved.map(|((key, old), (_, new))| (key, dict! { "old" => old, "new" => new })).collect();
            changes = if changes.is_empty() { added } else { changes };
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
            let renamed = [
                ("baseurl", wanted.remove("url")),
                ("keeppackages", wanted.remove("cache")),
                ("autorefresh", self.refresh.map(Value::from)),
            ];
            wanted.extend(renamed.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
        }
        let (edits, changes) = ini::update(folder, name, &wanted, &self.comments)?;
        let import = Command::new("zypper").args(["--non-interactive", "--gpg-auto-import-keys", "refresh", name]);
        Ok(Change {
            changes,
            edits,
            key: None,
            command: (is_zypper && self.gpgautoimport).then_some(import),
            refresh: false,
        })
    }
}

impl Change {
    /// Calls `written` once the files have changed, as the refresh that follows may still fail.
    pub fn apply(self, host: &Host, written: impl FnOnce(Dict)) -> Result<()> {
        if let Some((key, keyring)) = &self.key {
            key.install(host, keyring.as_deref())?;
        }
        self.edits.apply(host)?;
        let ran =
            self.command.map(|command| host.run(&command)?.checked().map_err(values::hide_credentials)).transpose();
        if ran.is_ok() || !self.edits.is_empty() {
            written(self.changes);
        }
        if ran.map(|_| self.refresh)? {
            Packages::of(host)?.refresh_now(&Options::plain()?)?;
        }
        Ok(())
    }
}
