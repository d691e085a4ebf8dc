//! Rosters from OpenSSH's own files: the `Host` lines of a config, or the names in known_hosts.

use std::path::Path;

use brine_data::dict;
use brine_wire::Result;

use super::{Listing, Roster};
use crate::config::Config;
use crate::user_file;

/// OpenSSH's own limit.
const MAX_INCLUDE_DEPTH: usize = 16;

/// Only the names are read here. The transport applies each host's options, as for any roster.
pub fn load_config(config: &Config) -> Result<Roster> {
    let named = config.hosts.ssh_config_file.get()?.clone();
    let named = named.or_else(|| config.project.roster_file.clone().filter(|path| has_host_lines(path)));
    let path = named.clone().unwrap_or_else(|| user_file::home().join(".ssh/config"));
    let source = path.display().to_string();
    let listed = |name: String| {
        (name.clone(), Listing::new(dict! { "host" => name, "ssh_config_file" => named.as_ref() }, &source))
    };
    Ok(Roster { hosts: host_names(&path, 0)?.into_iter().map(listed).collect(), source, ..Roster::default() })
}

/// A Saltfile's `roster_file` is usually the flat roster, which is not meant here.
fn has_host_lines(path: &Path) -> bool {
    host_names(path, 0).is_ok_and(|names| !names.is_empty())
}

fn host_names(path: &Path, depth: usize) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for line in user_file::read(path)?.lines() {
        let Some((keyword, rest)) = line.trim().split_once(['=', ' ', '\t']) else { continue };
        let words = shell_words::split(rest.trim_start_matches(['=', ' ', '\t'])).unwrap_or_default();
        match keyword.to_lowercase().as_str() {
            "host" => names.extend(words.into_iter().filter(|name| is_one_host(name))),
            "include" if depth < MAX_INCLUDE_DEPTH => {
                let patterns =
                    words.iter().map(|word| user_file::home().join(".ssh").join(user_file::expand_home(word)));
                for included in patterns.flat_map(|pattern| user_file::glob(&pattern)) {
                    names.extend(host_names(&included, depth + 1)?);
                }
            }
            _ => {}
        }
    }
    Ok(names)
}

/// Hashed names cannot be listed.
pub fn load_known_hosts(config: &Config) -> Result<Roster> {
    let named = config.hosts.ssh_known_hosts_file.get()?.clone();
    let path = named.unwrap_or_else(|| user_file::home().join(".ssh/known_hosts"));
    let text = user_file::read(&path)?;
    let source = path.display().to_string();
    let fields = text.lines().filter_map(|line| line.split_whitespace().next());
    let names = fields.filter(|field| !field.starts_with(['#', '@', '|'])).flat_map(|field| field.split(','));
    let listed = |name: &str| {
        let (host, port) = name.strip_prefix('[').and_then(|rest| rest.split_once("]:")).unzip();
        (name.to_string(), Listing::new(dict! { "host" => host.unwrap_or(name), "port" => port }, &source))
    };
    Ok(Roster { hosts: names.filter(|name| is_one_host(name)).map(listed).collect(), source, ..Roster::default() })
}

fn is_one_host(pattern: &str) -> bool {
    !pattern.is_empty() && !pattern.contains(['*', '?', '!'])
}
