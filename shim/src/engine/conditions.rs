//! `onlyif`, `unless`, `creates` and `check_cmd`.

use std::path::Path;

use brine_data::{Dict, Value, dict, traverse};
use brine_wire::{Args, CallError, Context, ErrorKind, Level, Mode, Outcome, Result, Verdict};

use super::options::GUARD_SETTINGS;
use super::slots;
use crate::Host;

/// The outcome of a state that its conditions hold back.
pub fn hold_back(host: &Host, args: &Dict, mode: Mode) -> Result<Option<Outcome>> {
    let reason = if all_hold(host, args, "onlyif", mode)? == Some(false) {
        Some("onlyif condition is false".into())
    } else if all_hold(host, args, "unless", mode)? == Some(true) {
        Some("unless condition is true".into())
    } else {
        args.get("creates").and_then(already_created)
    };
    let Some(reason) = reason else { return Ok(None) };

    // What holds a state back holds its watch function back too.
    Ok(Some(Outcome { extra: dict! { "skip_watch" => true }, ..Outcome::new(Verdict::Succeeded, reason) }))
}

/// Whether every condition under `key` holds, where `key` is `onlyif` or `unless`. `None` means that they decide nothing.
fn all_hold(host: &Host, args: &Dict, key: &str, mode: Mode) -> Result<Option<bool>> {
    let conditions = args.get(key).map(Value::as_items).unwrap_or_default();
    let id = host.chunk().map_or("", |chunk| &chunk.id);

    let mut so_far = None;
    for condition in conditions {
        // As in Salt, an entry that is no condition gives no reason to hold the state back.
        if !is_condition(condition) {
            let problem = format!("{} under {key}, which is no command or function", condition.kind());
            host.log(Level::Warning, format!("'{id}' has {problem}; does a command need quotes?"));
            if key == "onlyif" || condition.as_dict().is_some() {
                return Ok(so_far);
            }
            so_far = None;
            continue;
        }

        so_far = Some(true);
        match holds(host, condition, args) {
            Ok(true) => {}
            Ok(false) => return Ok(Some(false)),
            // Trees count on `onlyif` being false where its user or folder does not exist.
            Err(error) if error.kind == ErrorKind::Blocked && key == "onlyif" => return Ok(Some(false)),
            // A dry run lets the state say what it would do once that user or folder exists.
            Err(error) if error.kind == ErrorKind::Blocked && mode == Mode::Test => return Ok(None),
            // Trees also count on `unless` holding a state back once its build folder is gone.
            Err(error) if error.kind == ErrorKind::Blocked && condition.as_str().is_some() => {
                host.log(Level::Warning, format!("'{id}' is skipped, as its unless cannot run: {error}"));
            }
            Err(error) => return Err(error.within(key)),
        }
    }
    Ok(so_far)
}

/// The state's comment, if every path of its `creates` exists.
fn already_created(paths: &Value) -> Option<String> {
    let all_exist = paths.is_truthy() && paths.as_items().iter().all(|path| Path::new(&path.to_string()).exists());
    if !all_exist {
        return None;
    }
    match paths.as_str() {
        Some(path) => Some(format!("{path} exists")),
        None => Some("All files in creates exist".into()),
    }
}

fn is_condition(entry: &Value) -> bool {
    matches!(entry, Value::Str(_) | Value::Bool(_)) || entry.get("fun").is_some()
}

fn holds(host: &Host, condition: &Value, args: &Dict) -> Result<bool> {
    let host = &host.without_live_output();
    match condition {
        Value::Str(command) => succeeds(host, command, command_settings(args)),
        Value::Dict(call) => function_holds(host, call.clone()),
        // YAML makes a boolean of the commands `true` and `false`.
        Value::Bool(flag) => Ok(*flag),
        other => Err(CallError::bad_argument(format_args!("expected a command or a function, not {}", other.kind()))),
    }
}

/// Those of the state's own arguments, such as `cwd` and `runas`, that its conditions run with.
fn command_settings(args: &Dict) -> Dict {
    let excluded = args.get("cmd_opts_exclude").map(Value::as_items).unwrap_or_default();
    let wanted = GUARD_SETTINGS.iter().filter(|key| **key != "root" && !excluded.iter().any(|other| other == **key));
    wanted.filter_map(|key| Some((*key, args.get(*key)?))).collect()
}

fn succeeds(host: &Host, command: &str, settings: Dict) -> Result<bool> {
    let args = Args { positional: vec![command.into()], keywords: settings }.with("python_shell", true);
    Ok(host.call("cmd.retcode", args)?.value == Value::Int(0))
}

/// A condition such as `{fun: file.file_exists, args: [/etc/motd]}`. `get_return` names the part of the result to test.
fn function_holds(host: &Host, mut call: Dict) -> Result<bool> {
    let function = call.remove("fun").context(|| "a mapping here needs the key 'fun'")?.to_string();
    let key = call.remove("get_return");
    slots::fill(host, &mut call)?;

    let positional = call.remove("args").unwrap_or_default().as_items().to_vec();
    let returned = host.call(&function, Args { positional, keywords: call })?;
    let value = match key {
        Some(key) => key.to_string().split(traverse::DELIMITER).try_fold(&returned.value, traverse::step),
        None => Some(&returned.value),
    };
    Ok(returned.retcode == 0 && value.is_some_and(Value::is_truthy))
}

/// Lets `check_cmd` decide the result. What a dry run has not done, it cannot check.
pub fn check(host: &Host, commands: &Value, mode: Mode, outcome: &mut Outcome) -> Result<()> {
    if commands.as_items().is_empty() || (mode == Mode::Test && outcome.verdict != Verdict::Succeeded) {
        return Ok(());
    }
    for command in commands.as_items() {
        if !holds(host, command, &Dict::new())? {
            outcome.verdict = Verdict::Failed;
            outcome.comment = "check_cmd determined the state failed".into();
            return Ok(());
        }
    }
    outcome.verdict = Verdict::Succeeded;
    outcome.comment = "check_cmd determined the state succeeded".into();
    Ok(())
}
