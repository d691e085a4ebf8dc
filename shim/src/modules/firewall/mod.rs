//! The firewalls: `iptables`, `nftables`, `firewalld` and `ipset`, and what their states and reversals share.
//!
//! An undo never loads an old rule set whole, which would discard what others have added since. Each change offers its
//! own inverse, and the undo takes those newest first.

mod firewalld;
mod ipset;
mod iptables;
mod nftables;
mod order;
mod saving;

use brine_data::{Dict, Value, dict};
use brine_macros::Params;
use brine_wire::{CallError, Context, Kwargs, Result};

use crate::engine::is_option;
use crate::host::process::Command;
use crate::journal::reversal::{Reversal, Timing};
use crate::plan::shapes::{remark, step};
use crate::{Host, Plan, Probe, Report, text};

const REQUISITES: [&str; 7] = ["require", "watch", "prereq", "use", "onchanges", "onfail", "listen"];

/// A site's own state may hand over all of its arguments.
fn is_of_state(key: &str) -> bool {
    let stem = key.split('_').next().unwrap_or(key);
    is_option(key) || key.starts_with("__") || REQUISITES.contains(&stem) || matches!(key, "name" | "save")
}

/// `state` is a word of Salt's own, and never reaches a rule, which would then match every connection.
fn check_no_connection_state(arguments: &Dict) -> Result<()> {
    let given = arguments.get("state").map(|state| state.to_string().to_lowercase()).unwrap_or_default();
    let is_state = |word| ["new", "established", "related", "invalid", "untracked"].contains(&word);
    if given.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(is_state) {
        return Err(CallError::bad_argument("a rule cannot have the argument 'state'; write connstate"));
    }
    Ok(())
}

/// The keywords that make up a rule. Two are declared, which `state.lint` would take for a misspelt `watch` and `name`.
#[derive(Params)]
struct RuleOptions {
    #[name("match")]
    matches: Option<Value>,
    #[name("name_")]
    list_name: Option<Value>,
    others: Kwargs,
}

impl RuleOptions {
    /// For a state. The engine keeps `state` from it, so that is looked up as it was declared.
    fn of_state(self, probe: &Probe) -> Result<Dict> {
        probe.chunk().map_or(Ok(()), |chunk| check_no_connection_state(&chunk.args))?;
        let mut all = self.others.0;
        all.extend(self.matches.map(|matches| ("match".into(), matches)));
        all.extend(self.list_name.map(|name| ("name_".into(), name)));
        Ok(all)
    }
}

/// What a program prints, with bytes that are not UTF-8 kept, as a rule's comment may have to be put back.
fn listing(probe: &Probe, command: &Command) -> Result<String> {
    Ok(text::decode(&probe.inspect(command)?.checked()?.stdout))
}

fn change(host: &Host, command: &Command) -> Result<()> {
    host.run(command)?.checked().map(drop)
}

/// The second word of `PROGRAM --version`.
fn version(probe: &Probe, program: &str) -> Result<String> {
    let said = listing(probe, &Command::new(program).arg("--version"))?;
    said.split_whitespace().nth(1).map(String::from).context(|| format!("{program} names no version"))
}

/// Splits at white space outside quotes. Unlike `words::split`, it keeps a quoted backslash before `$` or a backtick.
fn words(text: &str) -> Result<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut rest = text.chars().peekable();
    while let Some(c) = rest.next() {
        match (quote, c) {
            (None, c) if c.is_ascii_whitespace() => words.extend(word.take()),
            (None, '"' | '\'') => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            (Some(open), c) if c == open => quote = None,
            (None, '\\') => word.get_or_insert_default().extend(rest.next()),
            (Some('"'), '\\') => {
                word.get_or_insert_default().push(rest.next_if(|next| matches!(next, '"' | '\\')).unwrap_or(c));
            }
            _ => word.get_or_insert_default().push(c),
        }
    }
    if quote.is_some() {
        return Err(CallError::bad_argument(format_args!("a quote is not closed in: {text}")));
    }
    words.extend(word);
    Ok(words)
}

/// Names go into the scripts that these programs read, where they must stay one word and be no option.
fn check_name(what: &str, name: &str) -> Result<()> {
    let is_special = |c: char| c.is_whitespace() || c.is_control() || "\"'\\;{}#".contains(c);
    if name.is_empty() || name.starts_with('-') || name.contains(is_special) {
        return Err(CallError::bad_argument(format_args!("'{name}' cannot be the name of a {what}")));
    }
    Ok(())
}

/// The key is Salt's.
fn changed(name: &str, comment: String) -> Report {
    Report::new(comment, dict! { "locale" => name })
}

/// A step that reports the state's name as its change.
fn pending(name: &str, forecast: String, done: String, action: impl FnOnce(&Host) -> Result<()> + 'static) -> Plan {
    step(remark(forecast), changed(name, done), action)
}

/// Every offer counts, as a run may add, flush and add the same rule. So each has a subject of its own.
fn offer(host: &Host, reversal: &Reversal, details: Dict) -> Result<()> {
    host.offer(reversal.offer(format!("{} {:x}", reversal.name, fastrand::u64(..)), Timing::InOrder, details))
}

fn detail<'a>(details: &'a Dict, key: &str) -> &'a str {
    details.get_str(key).unwrap_or_default()
}

fn detail_list(details: &Dict, key: &str) -> Vec<String> {
    details.get(key).and_then(Value::as_list).unwrap_or_default().iter().map(Value::to_string).collect()
}

/// A step of an undo, after which `subject` is `outcome`.
fn undoing(subject: String, outcome: &str, action: impl FnOnce(&Host) -> Result<()> + 'static) -> Plan {
    let report = |verb| Report::new(format!("{subject} {verb} {outcome}"), dict! { &subject => outcome });
    step(report("would be"), report("was"), action)
}

/// Undoes the making of a chain, table, set or zone. `remove` says whether it could: what others use by now stays.
/// Only the real undo can tell, since until then the run's own rules are there too.
fn removing_if_unused(subject: String, remove: impl FnOnce(&Host) -> Result<bool> + 'static) -> Plan {
    let forecast = Report::new(format!("{subject} would be removed"), dict! { &subject => "removed" });
    Plan::pending(forecast, move |host, report| {
        let outcome = if remove(host)? { "removed" } else { "kept, as something else uses it" };
        *report = Report::new(format!("{subject} was {outcome}"), dict! { &subject => outcome });
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn words_keep_quoted_text_and_hashes() {
        assert_eq!(words(r#"-a "b \"c\" \d" #e '' f\ g"#).unwrap(), ["-a", r#"b "c" \d"#, "#e", "", "f g"]);
        assert!(words("--comment it's").is_err());
    }
}
