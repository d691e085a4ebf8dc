//! Tells from an ssh config's text which hosts it treats alike, so that one `ssh -G` can answer for them all.

use std::fs;
use std::path::{Path, PathBuf};

use super::config::Config;
use super::home;
use super::known_hosts::wildcard_matches;

const SYSTEM_FOLDER: &str = "/etc/ssh/ssh_config.d";

/// What systems ship in their config, and other options that bear only on what happens once the host answers.
const AFTER_CONNECTING: &str = "ciphers forwardagent forwardx11trusted gssapiauthentication hashknownhosts host \
    identitiesonly identityfile kexalgorithms loglevel macs sendenv serveralivecountmax serveraliveinterval \
    stricthostkeychecking user userknownhostsfile";

/// The lines of every file that ssh would read: the given one, or else the user's and the system's.
pub fn read(given: Option<&Path>) -> Config {
    let usual = [home().join(".ssh/config"), PathBuf::from("/etc/ssh/ssh_config")];
    let included = fs::read_dir(SYSTEM_FOLDER).into_iter().flatten().flatten().map(|entry| entry.path());
    let files = given.map_or_else(|| usual.to_vec(), |file| vec![file.into()]).into_iter().chain(included);
    let texts = files.filter_map(|file| fs::read(file).ok()).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Config::parse(&texts.collect::<Vec<_>>().join("\n"))
}

/// Whether these lines may give `host` anything that they do not give every host. In doubt, they may.
pub fn single_out(lines: &Config, host: &str) -> bool {
    let host = host.to_ascii_lowercase();
    lines.iter().any(|(keyword, value)| line_singles_out(keyword, value, &host))
}

/// Whether no line says where to connect, or how.
pub fn leave_the_way_alone(lines: &Config) -> bool {
    let is_later = |keyword| AFTER_CONNECTING.split_whitespace().any(|later| later == keyword);
    lines.iter().all(|(keyword, value)| is_later(keyword) || (keyword == "include" && is_system_folder(value)))
}

/// [`read`] has those files.
fn is_system_folder(included: &str) -> bool {
    included.strip_prefix(SYSTEM_FOLDER) == Some("/*.conf")
}

fn line_singles_out(keyword: &str, value: &str, host: &str) -> bool {
    // ssh may read such a line otherwise than brine does.
    if !keyword.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return true;
    }
    let names_host = |pattern: &str| pattern != "*" && wildcard_matches(pattern.trim_start_matches('!'), host);
    match keyword {
        "host" => value.contains(['"', '\'', '\\']) || value.to_ascii_lowercase().split_whitespace().any(names_host),
        "include" => !is_system_folder(value),
        "match" | "canonicalizehostname" => true,
        // brine fills in the tokens of these itself, or has no use for them.
        "proxycommand" | "identityfile" | "controlpath" => false,
        _ => value.contains('%'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_host_is_dialled_early_under_a_config_that_may_say_how() {
        let shipped = "Include /etc/ssh/ssh_config.d/*.conf\nHost *\nSendEnv LANG\nHashKnownHosts yes";
        assert!(leave_the_way_alone(&Config::parse(shipped)));
        for line in
            ["ProxyJump gate", "HostName a", "Port=2", "Include more", "Match all", "ControlPath a", "\"Port\" 2"]
        {
            assert!(!leave_the_way_alone(&Config::parse(&format!("{shipped}\n{line}"))), "{line}");
        }
    }

    #[test]
    fn only_a_config_that_may_depend_on_the_host_singles_it_out() {
        let alike = ["", "Host *\nPort 2", "Host db git.*\nHostName a", "ControlPath ~/%C", "ProxyCommand nc %h %p"];
        let apart = [
            "Host db WEB?",
            "Host * !web1",
            "host=\"web1\"",
            "\u{feff}Host web1",
            "Match user ann",
            "Include more",
            "HostName %h.example.com",
            "CanonicalizeHostname yes",
        ];
        for text in alike {
            assert!(!single_out(&Config::parse(text), "web1"), "{text}");
        }
        for text in apart {
            assert!(single_out(&Config::parse(text), "web1"), "{text}");
        }
    }
}
