//! Finds keys that were meant to be a setting. A misspelt `confirm` must not let a run go ahead unasked.

use brine_data::{Value, suggest};
use brine_wire::{Result, dry_run};

use super::schema::Takes;
use super::{Origin, Written, lacking, settings};

/// Salt's own keys that happen to be close to one of brine's, and that change nothing in a run.
const SALTS_OWN: &[&str] = &[
    "auth_timeout",
    "conf_file",
    "gpg_cache",
    "grains",
    "log_file",
    "master",
    "master_port",
    "master_roots",
    "master_stats",
    "master_tries",
    "master_type",
    "password",
    "rest_timeout",
    "roster_order",
    "rosters",
    "show_timeout",
    "sudo_user",
    "tcp_keepalive",
    "top_file",
    "user",
    "verbose",
];

/// Salt's other file servers name their keys as gitfs does. They count only where `fileserver_backend` lists one.
const OTHER_BACKENDS: [&str; 3] = ["hgfs_", "s3fs_", "svnfs_"];

/// Any word is close to one that is shorter than this.
const MIN_LENGTH: usize = 4;

/// The master config also holds Salt's settings and the site's own, so there only a near miss is worth a word.
pub fn check(written: &Written, is_of_minion: bool) -> Result<()> {
    for warning in &written.warnings {
        tracing::warn!("{warning}");
    }
    for (key, value) in &written.values {
        let key = key.to_string();
        let is_sdb_profile = value.get("driver").is_some();
        if is_sdb_profile || settings::all().any(|setting| setting.key == key) || lacking::is_lacking(&key) {
            continue;
        }
        let mut of_calls = settings::CALL_GROUPS.iter().flat_map(|group| group.settings);
        if is_of_minion && of_calls.any(|setting| setting.key == key) {
            continue;
        }
        let location = written.location(&key);
        let is_salts = SALTS_OWN.contains(&key.as_str()) || OTHER_BACKENDS.iter().any(|start| key.starts_with(start));
        let meant = match &location.origin {
            Some(Origin::OwnSection(_)) => meant_in_saltfile(&key),
            Some(Origin::SaltSection(_)) if !is_salts => meant_in_saltfile(&key),
            Some(Origin::ConfigFile(_)) if !is_salts => closest_setting(&key),
            _ => None,
        };
        match (&location.origin, meant) {
            (Some(Origin::OwnSection(_)), Some(meant)) => {
                return Err(location.refuse(format_args!("there is no such setting; did you mean '{meant}'?")));
            }
            (Some(Origin::OwnSection(place)), None) => tracing::warn!("{place}: {}", unknown(&key, value)),
            (_, Some(meant)) => {
                let problem = format!("brine has no such setting, so it has no effect; did you mean '{meant}'?");
                tracing::warn!("{}", location.refuse(problem));
            }
            (_, None) => {}
        }
    }
    Ok(())
}

fn unknown(key: &str, value: &Value) -> String {
    // Within braces, what follows a comma in an unquoted password becomes a key with no value.
    if value.is_none() {
        return "an unknown key with no value has no effect; put a value with a comma in quotes".into();
    }
    format!("{key}: brine has no such setting, so it has no effect; `brine --reference` lists the settings")
}

/// A Saltfile stands for a command line, so people also write a flag's name there, or another tool's word.
fn meant_in_saltfile(key: &str) -> Option<&'static str> {
    let by_flag = || setting_of_flag(key);
    let by_word = || dry_run::is_word_for_it(key).then_some("test");
    closest_setting(key).or_else(by_flag).or_else(by_word)
}

fn closest_setting(key: &str) -> Option<&'static str> {
    let key = key.to_lowercase();
    let keys = || settings::all().map(|setting| setting.key);
    let close = || suggest::closest(&key, keys().filter(|known| known.len() >= MIN_LENGTH));
    keys().find(|known| *known == key).or_else(close)
}

/// For a key such as `batch_size`, which is the flag of `batch`.
fn setting_of_flag(key: &str) -> Option<&'static str> {
    let written = key.to_lowercase().replace('_', "-");
    let written = written.trim_start_matches('-');
    let mut flags = Vec::new();
    for setting in settings::all() {
        // A flag such as `--pillar` says something else than a key of that name would.
        let plain = setting.flags.iter().filter(|flag| !matches!(flag.takes, Takes::Nothing(word) if word != "true"));
        let names = plain.flat_map(|flag| flag.names).filter_map(|name| name.strip_prefix("--"));
        flags.extend(names.map(|name| (name, setting.key)));
    }
    let long_names = flags.iter().map(|(name, _)| *name).filter(|name| name.len() >= MIN_LENGTH);
    let close = suggest::closest(written, long_names);
    let setting_of = |wanted: &str| flags.iter().find(|(name, _)| *name == wanted).map(|(_, key)| *key);
    setting_of(written).or_else(|| setting_of(close?))
}
