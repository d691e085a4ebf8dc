//! Tells the options that any state takes from the state's own arguments.

use brine_data::Dict;
use brine_wire::{Args, ParamKind, Signature};

/// `state` and `fun` are no options, but Salt keeps those names for itself and so never passes them.
const OPTIONS: [&str; 23] = [
    "state",
    "fun",
    "onlyif",
    "unless",
    "creates",
    "check_cmd",
    "cmd_opts_exclude",
    "retry",
    "failhard",
    "parallel",
    "order",
    "runas",
    "runas_password",
    "umask",
    "saltenv",
    "aggregate",
    "fire_event",
    "no_log",
    "use_vt",
    "reload_grains",
    "reload_pillar",
    "reload_modules",
    "force_reload_modules",
];

/// What `onlyif` and `unless` commands take from the state's arguments.
pub const GUARD_SETTINGS: [&str; 9] =
    ["cwd", "root", "runas", "env", "prepend_path", "umask", "timeout", "success_retcodes", "shell"];

pub fn is_option(key: &str) -> bool {
    OPTIONS.contains(&key)
}

/// An option reaches a state only where its signature names it.
pub fn state_arguments(args: &Dict, signature: &Signature) -> Args {
    let reaches_state = |key: &str| !is_for_engine(key, args, signature) || signature.declares(key);
    let mut keywords = args.iter().filter(|(key, _)| key.as_str().is_none_or(reaches_state)).collect();
    brine_data::json::make_keys_text(&mut keywords);
    Args::keywords(keywords)
}

/// Beside the options, these are the settings of `onlyif` and `unless`, and `env` as the old name of `saltenv`.
/// A state that takes `**kwargs` gets those all the same.
fn is_for_engine(key: &str, args: &Dict, signature: &Signature) -> bool {
    if is_option(key) {
        return true;
    }
    let is_guard_setting =
        GUARD_SETTINGS.contains(&key) && (args.contains_key("onlyif") || args.contains_key("unless"));
    let names_saltenv = key == "env" && args.get_str(key).is_some();
    (is_guard_setting || names_saltenv) && !signature.params().iter().any(|param| param.kind == ParamKind::Kwargs)
}
