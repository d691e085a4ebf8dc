//! The lists of git remotes, in `gitfs_remotes` and in the git pillar, as typed values.

use brine_data::{Dict, Value, suggest};
use brine_shim::source::url::{has_password, redact};
use brine_wire::{CallError, Result};

use super::schema::Group;
use super::settings::{self, GIT_PILLAR_DEFAULTS, GITFS_DEFAULTS, RemoteOptions};
use super::{Config, Origin, Written};

pub struct Remote {
    /// As written, so it may hold a password.
    pub url: String,
    /// What stands before the URL of a pillar remote.
    pub branch: Option<String>,
    pub options: RemoteOptions,
}

/// One of the two uses of git.
struct Role {
    prefix: &'static str,
    defaults: Group,
    /// The options that no setting with the prefix stands for.
    own_options: &'static [&'static str],
    names_branches: bool,
}

const GITFS: Role = Role {
    prefix: "gitfs_",
    defaults: GITFS_DEFAULTS,
    own_options: &["name", "saltenv", "all_saltenvs"],
    names_branches: false,
};
const PILLAR: Role = Role {
    prefix: "git_pillar_",
    defaults: GIT_PILLAR_DEFAULTS,
    own_options: &["name", "mountpoint", "all_saltenvs"],
    names_branches: true,
};

impl Config {
    /// None unless `fileserver_backend` lists their backend.
    pub fn gitfs_remotes(&self) -> Result<Vec<Remote>> {
        if !self.files.fileserver_backend.value.iter().any(|backend| is_gitfs(backend)) {
            return Ok(Vec::new());
        }
        GITFS.check_keys(&self.written)?;
        let setting = &self.git.gitfs_remotes;
        GITFS.remotes(&setting.value, &self.written).map_err(|error| setting.refuse(error))
    }

    /// `list` is what one `git` of `ext_pillar` holds.
    pub fn git_pillar_remotes(&self, list: &Value) -> Result<Vec<Remote>> {
        PILLAR.check_keys(&self.written)?;
        PILLAR.remotes(list, &self.written).map_err(|error| self.pillar.ext_pillar.refuse(error))
    }
}

pub fn is_gitfs(backend: &str) -> bool {
    matches!(backend, "gitfs" | "git")
}

impl Role {
    fn check_keys(&self, written: &Written) -> Result<()> {
        let known = || settings::all().map(|setting| setting.key).filter(|key| key.starts_with(self.prefix));
        for (key, value) in &written.values {
            let key = key.to_string();
            if key.starts_with(self.prefix) && !value.is_none() && !known().any(|known| known == key) {
                let hint = suggest::hint(&key, known());
                return Err(written.location(&key).refuse(format_args!("brine lacks this setting{hint}")));
            }
        }
        Ok(())
    }

    fn remotes(&self, list: &Value, written: &Written) -> Result<Vec<Remote>> {
        list.as_items().iter().filter(|item| !item.is_none()).map(|item| self.remote(item, written)).collect()
    }

    fn remote(&self, item: &Value, written: &Written) -> Result<Remote> {
        let (title, own) = item.as_single_entry().unwrap_or((item, &Value::None));
        let Some(title) = title.as_str().map(str::trim).filter(|title| !title.is_empty()) else {
            return Err(CallError::bad_argument("each remote must be a URL, or a URL with a list of options below it"));
        };
        let (branch, url) = match title.split_once(char::is_whitespace) {
            Some((branch, url)) if self.names_branches && !branch.contains(':') => (Some(branch), url.trim_start()),
            _ => (None, title),
        };
        let options = self.options(own, written).map_err(|error| error.within(redact(url)))?;
        Ok(Remote { url: url.into(), branch: branch.map(String::from), options })
    }

    fn options(&self, own: &Value, written: &Written) -> Result<RemoteOptions> {
        let mut options = Written::default();
        options.stores = written.stores.clone();
        let mut known = self.own_options.to_vec();
        let own = entries(own)?;
        for setting in self.defaults.settings {
            let option = setting.key.trim_start_matches(self.prefix);
            known.push(option);
            if let Some(value) = written.get(setting.key).filter(|_| !own.contains_key(option)) {
                options.set(option, value, Origin::Other(setting.key.into()));
            }
        }
        check_names(&own, &known)?;
        options.values.extend(own);
        // Salt's defaults are empty text, and sites copy them into their settings.
        options.values.retain(|_, value| value.as_str() != Some(""));
        RemoteOptions::resolve(&options.only(&RemoteOptions::GROUP))
    }
}

/// Salt writes options as a list of mappings with one key each.
pub fn entries(list: &Value) -> Result<Dict> {
    let mut entries = Dict::new();
    for item in list.as_items().iter().filter(|item| !item.is_none()) {
        let more = item.as_dict().ok_or_else(|| CallError::bad_argument("each item must read `- name: value`"))?;
        entries.extend(more.clone());
    }
    Ok(entries)
}

pub fn check_names(options: &Dict, known: &[&str]) -> Result<()> {
    let Some((name, value)) = options.iter().find(|(name, _)| !known.iter().any(|known| *name == *known)) else {
        return Ok(());
    };
    // Within braces, what follows a comma in an unquoted password becomes a key with no value.
    if value.is_none() {
        return Err(CallError::bad_argument("an unknown option has no value; put a value with a comma in quotes"));
    }
    let name = redact(&name.to_string());
    let hint = suggest::hint(&name, known);
    Err(CallError::bad_argument(format_args!("brine lacks the option '{name}'{hint}")))
}

/// Takes what is secret out of the git settings, also where it stands in a list or in a URL.
pub fn hide_secrets(settings: &mut Dict) {
    let is_of_git =
        |key: &Value| [GITFS.prefix, PILLAR.prefix].iter().any(|prefix| key.to_string().starts_with(prefix));
    settings.retain(|key, _| !(is_of_git(key) && is_secret(key)));
    for (_, value) in settings.iter_mut().filter(|(key, _)| is_of_git(key) || *key == "ext_pillar") {
        *value = without_secrets(value);
    }
}

/// A proxy may hold a password without being a URL, and a user may be a token.
fn is_secret(key: &Value) -> bool {
    key.as_str()
        .is_some_and(|key| ["password", "passphrase", "proxy", "user"].iter().any(|ending| key.ends_with(ending)))
}

fn without_secrets(value: &Value) -> Value {
    match value {
        // The user of an HTTPS URL may be a token, but that of an SSH URL is none.
        Value::Str(text) if has_password(text) || !text.contains("ssh://") => redact(text).into(),
        Value::List(items) => items.iter().map(without_secrets).collect(),
        Value::Dict(entries) => {
            let public = entries.iter().filter(|(key, _)| !is_secret(key));
            public.map(|(key, value)| (without_secrets(key), without_secrets(value))).collect::<Dict>().into()
        }
        other => other.clone(),
    }
}
