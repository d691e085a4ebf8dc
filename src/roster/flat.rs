//! Salt's own rosters: one template for all hosts, or a folder with one for each.

use std::fs;
use std::path::Path;

use brine_data::{Dict, Value, dict, yaml};
use brine_wire::{Context, Result};

use super::{Listing, Roster};
use crate::config::Config;
use crate::fileserver::Roots;
use crate::render::{self, Document, Place, RenderContext, Source};
use crate::user_file;

/// Renders a roster's files.
pub struct Templates<'a> {
    pub context: &'a dyn RenderContext,
    pub saltenv: &'a str,
}

impl Templates<'_> {
    /// A roster may hold passwords, so no error quotes it.
    fn render(&self, path: &Path) -> Result<Document> {
        let source = Source::read(Roots::Files, self.saltenv, &path.to_string_lossy(), path)?;
        render::document(self.context, Source { holds_secrets: true, ..source }, None, Dict::new())
    }
}

pub fn load(config: &Config, templates: &Templates<'_>) -> Result<Roster> {
    let path = config.roster_file();
    // `user@host` needs no roster.
    if config.project.roster_file.is_none() && !path.exists() {
        return Ok(Roster {
            source: format!("the roster {} (which does not exist)", path.display()),
            ..Roster::default()
        });
    }
    let mut document = templates.render(&path)?;
    let hosts =
        document.take_mapping()?.into_iter().map(|(id, data)| (id.to_string(), listing(data, document.place_of(&id))));
    Ok(Roster { hosts: hosts.collect(), source: format!("the roster {}", path.display()), ..Roster::default() })
}

pub fn load_folder(config: &Config, templates: &Templates<'_>) -> Result<Roster> {
    let folder = config.roster_dir();
    fs::read_dir(&folder).context(|| format!("cannot list the roster_dir {}", folder.display()))?;
    let domain = config.hosts.roster_domain.get()?;
    let mut roster = Roster { source: format!("the roster_dir {}", folder.display()), ..Roster::default() };
    for path in user_file::glob(&folder.join("*")).into_iter().filter(|path| path.is_file()) {
        let id = path.file_name().unwrap_or_default().to_string_lossy();
        let label = path.to_string_lossy();
        // A file that does not render fails only its own host.
        let mut host = match templates.render(&path) {
            Ok(document) => listing(document.data, Place::named(&label)),
            Err(error) => Listing { problem: Some(error.message), ..Listing::new(Dict::new(), &label) },
        };
        if let Some(domain) = domain {
            host.settings.entry("host".into()).or_insert(format!("{id}.{domain}").into());
        }
        roster.hosts.insert(id.into(), host);
    }
    Ok(roster)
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
    let connecting = &config.connecting;
    let given = dict! {
        "user" => connecting.ssh_user.get()?.as_ref(),
        "port" => *connecting.ssh_port.get()?,
        "priv" => connecting.ssh_priv.get()?.as_ref(),
    };
    let mut settings = listing.settings.clone();
    for (key, value) in given.into_iter().filter(|(_, value)| !value.is_none()) {
        settings.entry(key).or_insert(value);
    }

    let path = config.roster_file();
    let mut text = if path.exists() { user_file::read(&path)? } else { String::new() };
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if !text.is_empty() && !text.ends_with('\n') {
        text += newline;
    }
    text += &yaml::dump(&dict! { id => settings }.into(), &yaml::Style::default()).replace('\n', newline);
    user_file::replace(&path, &text)
}
