//! Salt's settings that would change what salt-ssh does, and that brine lacks. None is passed over in silence.
//!
//! Those that concern only a daemon, a cache or the format of the log change nothing that a run does, and are not here.

use brine_data::{Dict, Value};
use brine_wire::Result;

use super::Config;
use super::settings::Python;

/// Files, pillar or rendering would differ without these, so each stops the command unless it is off or empty.
pub const REFUSED: &[&str] = &[
    "decrypt_pillar",
    "disabled_requisites",
    "external_nodes",
    "global_state_conditions",
    "renderer_blacklist",
    "renderer_whitelist",
];

/// Settings that give a warning unless they have Salt's default.
pub struct Warned {
    pub keys: &'static [&'static str],
    default: Usual,
    /// What brine does instead.
    pub instead: &'static str,
}

/// Salt's default, which is also what brine does.
#[derive(Clone, Copy)]
enum Usual {
    Off,
    On,
    Text(&'static str),
}

const fn warned(keys: &'static [&'static str], default: Usual, instead: &'static str) -> Warned {
    Warned { keys, default, instead }
}

const PYTHON_FOLDERS: &[&str] =
    &["executor_dirs", "matchers_dirs", "outputter_dirs", "queue_dirs", "returner_dirs", "serializers_dirs"];
const MODULE_FILTERS: &[&str] =
    &["disable_modules", "extmod_blacklist", "extmod_whitelist", "whitelist_modules", "whitelist_state_modules"];
const LAYOUTS: &[&str] = &["color_theme", "nested_indent", "state_compress_ids", "state_output_pct", "state_tabular"];

pub const WARNED: &[Warned] = &[
    warned(PYTHON_FOLDERS, Usual::Off, "it loads no Python of that kind"),
    warned(MODULE_FILTERS, Usual::Off, "every module can be called"),
    warned(&["autoload_dynamic_modules"], Usual::On, "the site's modules always load"),
    warned(&["cmd_blacklist_glob", "cmd_whitelist_glob"], Usual::Off, "any command can run"),
    warned(&["grains_blacklist", "grains_deep_merge", "skip_grains"], Usual::Off, "grains are found as usual"),
    warned(&["lock_saltenv"], Usual::Off, "a call or a state can still name another saltenv"),
    warned(&["state_events"], Usual::Off, "only a state with fire_event fires one"),
    warned(&["snapper_states"], Usual::Off, "no snapshot is taken"),
    warned(&["use_yamlloader_old"], Usual::Off, "YAML is read by today's rules"),
    warned(&["pass_to_ext_pillars"], Usual::Off, "an ext_pillar gets only the host's id"),
    warned(&["ssh_merge_pillar"], Usual::On, "a host's pillar is always the controller's"),
    warned(&["gpg_decrypt_must_succeed"], Usual::On, "a message that cannot be decrypted is an error"),
    warned(&["hash_type"], Usual::Text("sha256"), "files are hashed with sha256"),
    warned(&["fips_mode"], Usual::Off, "no algorithm is turned off"),
    warned(&["proxy_host"], Usual::Off, "downloads do not use that proxy"),
    warned(&["ssh_use_home_key"], Usual::Off, "name the key with ssh_priv"),
    warned(&["ssh_pre_hook"], Usual::Off, "nothing runs before the shim but ssh_pre_flight"),
    warned(
        &["event_return", "ext_job_cache", "return"],
        Usual::Off,
        "results are only printed, and kept in the history",
    ),
    warned(LAYOUTS, Usual::Off, "results have the usual layout"),
    warned(&["strip_colors"], Usual::On, "a host's control characters are never printed"),
    warned(&["beacons"], Usual::Off, "beacons need an agent on the host, and brine has none"),
];

pub fn is_lacking(key: &str) -> bool {
    REFUSED.contains(&key) || WARNED.iter().any(|warned| warned.keys.contains(&key))
}

pub fn check(config: &Config) -> Result<()> {
    let written = &config.written;
    if let Some(key) = REFUSED.iter().find(|key| written.values.flag(key)) {
        return Err(written.location(key).refuse("brine lacks this setting, and results would differ without it"));
    }

    for (key, problem) in differing(&written.values) {
        tracing::warn!("{}", written.location(key).refuse(problem));
    }
    if let Ok(minion_opts) = config.hosts.ssh_minion_opts.get() {
        for (_, problem) in in_minion_opts(minion_opts) {
            tracing::warn!("{}", written.location("ssh_minion_opts").refuse(problem));
        }
    }
    Ok(())
}

/// Each key of a host's `minion_opts` that brine passes over, with its warning.
pub fn in_minion_opts(minion_opts: &Dict) -> Vec<(&'static str, String)> {
    let refused_elsewhere = REFUSED.iter().filter(|key| minion_opts.flag(key));
    let mut problems: Vec<_> = refused_elsewhere.map(|key| (*key, "brine lacks this setting".to_string())).collect();
    let of_controller = Python::GROUP.settings.iter().filter(|setting| minion_opts.flag(setting.key));
    problems.extend(of_controller.map(|setting| {
        (setting.key, "brine lacks this setting for one host; put it in the master config".to_string())
    }));
    problems.extend(differing(minion_opts));
    problems.into_iter().map(|(key, problem)| (key, format!("{key}: {problem}"))).collect()
}

/// Each of the `WARNED` keys that is set to other than its default, with its warning.
fn differing(values: &Dict) -> Vec<(&'static str, String)> {
    let mut found = Vec::new();
    for warned in WARNED {
        for key in warned.keys {
            if values.get(*key).is_some_and(|value| !warned.default.is(value)) {
                found.push((*key, format!("brine lacks this setting, which has no effect; {}", warned.instead)));
            }
        }
    }
    found
}

impl Usual {
    fn is(self, value: &Value) -> bool {
        match self {
            Self::Off => !value.is_truthy(),
            Self::On => value.is_none() || value.is_truthy(),
            Self::Text(text) => value.is_none() || value == text,
        }
    }
}
