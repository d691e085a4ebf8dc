//! Where brine's words end and those of a `-r` command begin.

use std::ffi::OsString;

use brine_wire::{CallError, Result, dry_run};

use super::parser::{Program, WORDS};
use crate::config::schema::Takes;
use crate::config::values::Format;

const FLAG: &str = "--raw-shell";

/// Flags that no ordinary command has. They are brine's even after an unquoted command, since losing one could
/// widen a run or show a password.
const ALWAYS_OURS: [&str; 26] = [
    "--askpass",
    "--batch-size",
    "--batch-wait",
    "--failhard",
    "--force-color",
    "--identities-only",
    "--ignore-host-keys",
    "--key-deploy",
    "--mask-secrets",
    "--max-failures",
    "--max-procs",
    "--no-host-keys",
    "--out",
    "--out-file",
    "--out-file-append",
    "--out-indent",
    "--passwd",
    "--priv",
    "--priv-passwd",
    "--rerun",
    "--roster",
    "--roster-file",
    "--saltfile",
    "--ssh-option",
    "--state-output",
    "--subset",
];

/// The words for the parser, and those that follow the first word of an unquoted command and belong to it.
pub fn split(program: &Program, mut words: Vec<OsString>) -> (Vec<OsString>, Vec<String>) {
    let Some(position) = unquoted_command(program, &words) else { return (words, Vec::new()) };
    // After `--`, no word is a flag of brine's.
    let is_all_the_commands = words[..position].iter().any(|word| word == "--");
    let rest = words.split_off(position + 1);
    let has_our_out = rest.iter().any(|word| word == "--out" || word.to_string_lossy().starts_with("--out="));
    let mut rest = rest.into_iter().peekable();
    let mut commands_own = Vec::new();
    while let Some(word) = rest.next() {
        let text = word.to_string_lossy().into_owned();
        let (name, attached) = text.split_once('=').map_or((&*text, None), |(name, value)| (name, Some(value)));
        let next = rest.peek().map(|next| next.to_string_lossy().into_owned());
        // `--static` is also hostnamectl's.
        let is_ours = is_ours(name, attached.or(next.as_deref())) || (name == "--static" && has_our_out);
        if is_all_the_commands || !is_ours {
            commands_own.push(text);
            continue;
        }
        words.push(word);
        if attached.is_none() && takes_value(program, name) {
            words.extend(rest.next());
        }
    }
    (words, commands_own)
}

/// The position of the command's first word, if `-r` comes before it and it is no whole command in quotes.
fn unquoted_command(program: &Program, words: &[OsString]) -> Option<usize> {
    let may_be_flag = |word: &OsString| {
        let word = word.to_string_lossy();
        word.starts_with("--raw") || (word.starts_with('-') && !word.starts_with("--") && word.contains('r'))
    };
    let flag_position = words.iter().position(may_be_flag)?;
    // Only the parser can tell a flag's value from the target, so it reads ever more of the line.
    let ends_in_command = |position: &usize| {
        program.command().try_get_matches_from(&words[..=*position]).is_ok_and(|matches| {
            let is_raw = matches!(matches.try_get_one(FLAG), Ok(Some(true)));
            let positions = Vec::from_iter(matches.indices_of(WORDS).into_iter().flatten());
            is_raw && positions.len() == 2 && matches.index_of(FLAG) < positions.last().copied()
        })
    };
    let position = (flag_position..words.len()).find(ends_in_command)?;
    (!words[position].to_string_lossy().contains(char::is_whitespace)).then_some(position)
}

/// Two of brine's flags are also other programs', and their values tell whose they are.
fn is_ours(name: &str, value: Option<&str>) -> bool {
    let value = value.unwrap_or_default();
    match name {
        "--out" => Format::named(value).is_some(),
        "--batch" => value.starts_with(|c: char| c.is_ascii_digit()),
        _ => ALWAYS_OURS.contains(&name),
    }
}

fn takes_value(program: &Program, name: &str) -> bool {
    let mut flags = program.flags().into_iter().map(|declared| declared.flag);
    flags.any(|flag| flag.names.contains(&name) && !matches!(flag.takes, Takes::Nothing(_)))
}

/// The line for the host's shell.
pub fn command(words: &[String]) -> Result<String> {
    if let [_, .., last] = words
        && dry_run::is_request(last)
    {
        return Err(CallError::bad_argument(format_args!(
            "a shell command has no dry run, so nothing was done; if '{last}' is the command's, quote the whole command"
        )));
    }
    Ok(words.join(" "))
}
