//! Tells the options that any state takes from the state's own arguments.

use brine_data::Dict;
use brine_wire::{Args, Signature};

/// `state` and `fun` are no options, but Salt keeps those names for itself and so never passes them.
const OPTIONS: [&str; 21] = [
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
    "reload_grains",
    "reload_pillar",
    "reload_modules",
];

/// What `onlyif` and `unless` commands take from the state's arguments.
pub const GUARD_SETTINGS: [&str; 9] =
    ["cwd", "root", "runas", "env", "prepend_path", "umask", "timeout", "success_retcodes", "shell"];

pub fn is_option(key: &str) -> bool {
    OPTIONS.contains(&key) || key == "force_reload_modules"
}

/// An option reaches a state only where its signature names it.
pub fn state_arguments(args: &Dict, signature: &Signature) -> Args {
    let guarded = args.contains_key("onlyif") || args.contains_key("unless");
    let takes_any = || signature.params().iter().any(|param| param.kind == brine_wire::ParamKind::Kwargs);
    let names_saltenv = |key: &str| key == "env" && args.get_str(key).is_some();
    let is_option = |key: &str| {
        is_option(key) || (((guarded && GUARD_SETTINGS.contains(&key)) || names_saltenv(key)) && !takes_any())
    };
    let own = args.iter().filter(|(key, _)| key.as_str().is_none_or(|key| !is_option(key) || signature.declares(key)));
    let mut own = own.collect();
    brine_data::json::make_keys_text(&mut own);
    Args::keywords(own)
}
