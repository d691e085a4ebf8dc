//! Salt's own rosters: one template for all hosts, or a folder with one for each.

use std::fs;
use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict, yaml};
use brine_wire::{Context, Result};

use super::{Listing, Roster};
use crate::config::Config;
use crate::project::Roots;
use crate::render::{self, Document, Place, Source};
use crate::scope::Scope;
use crate::user_file;

pub fn path(config: &Config) -> Result<PathBuf> {
    config.path_in_config_dir("roster_file", "roster")
}

pub fn load(scope: &Scope) -> Result<Roster> {
    let config = &scope.project().config;
    let path = path(config)?;
    // `user@host` needs no roster.
    if config.raw("roster_file").is_none() && !path.exists() {
        return Ok(Roster {
            source: format!("the roster {} (which does not exist)", path.display()),
            ..Roster::default()
        });
    }
    let mut document = render_file(scope, &path)?;
    let hosts =
        document.take_mapping()?.into_iter().map(|(id, data)| (id.to_string(), listing(data, document.place_of(&id))));
    Ok(Roster { hosts: hosts.collect(), source: format!("the roster {}", path.display()), ..Roster::default() })
}

pub fn load_folder(scope: &Scope) -> Result<Roster> {
    let config = &scope.project().config;
    let folder = config.path_in_config_dir("roster_dir", "roster.d")?;
    fs::read_dir(&folder).context(|| format!("cannot list the roster_dir {}", folder.display()))?;
    let domain: Option<String> = config.get("roster_domain")?;
    let mut roster = Roster { source: format!("the roster_dir {}", folder.display()), ..Roster::default() };
    for path in user_file::glob(&folder.join("*")).into_iter().filter(|path| path.is_file()) {
        let (id, label) = (path.file_name().unwrap_or_default().to_string_lossy(), path.to_string_lossy());
        let mut host = match render_file(scope, &path) {
            Ok(document) => listing(document.data, Place::named(&label)),
            Err(error) => Listing { problem: Some(error.message), ..Listing::new(Dict::new(), &label) },
        };
        if let Some(domain) = &domain {
            host.settings.entry("host".into()).or_insert(format!("{id}.{domain}").into());
        }
        roster.hosts.insert(id.into(), host);
    }
    Ok(roster)
}

fn render_file(scope: &Scope, path: &Path) -> Result<Document> {
    let source = Source::read(Roots::Files, &scope.saltenv, &path.to_string_lossy(), path)?;
    render::document(scope, Source { holds_secrets: true, ..source }, None, Dict::new())
}

fn listing(data: Value, place: Place) -> Listing {
    let (settings, problem) = match data {
        Value::Dict(settings) => (settings, None),
        Value::Str(address) => (dict! { "host" => address }, None),
        Value::None => (Dict::new(), None),
        other => (Dict::new(), Some(format!("it must be an address or a mapping, not {}", other.kind()))),
    };
    Listing { settings, place, problem }
}

/// For `--update-roster`. It writes no password.
pub fn append(config: &Config, id: &str, listing: &Listing) -> Result<()> {
    let (path, mut settings) = (path(config)?, listing.settings.clone());
    for (key, setting) in [("user", "ssh_user"), ("port", "ssh_port"), ("priv", "ssh_priv")] {
        config.raw(setting).map(|value| settings.entry(key.into()).or_insert(value.clone()));
    }
    let mut text = if path.exists() { user_file::read(&path)? } else { String::new() };
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if !text.is_empty() && !text.ends_with('\n') {
        text += newline;
    }
    text += &yaml::dump(&dict! { id => settings }.into(), &yaml::Style::default()).replace('\n', newline);
    user_file::replace(&path, &text)
}
