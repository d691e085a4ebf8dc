//! Keeps a host in the mine while it cannot answer, with its last value and under the targets that it last matched.

use std::time::Duration;

use brine_data::{Value, dict};
use brine_wire::{CallError, Result};

use crate::facts::mine::Asked;
use crate::fleet::{Fleet, Offer, Remote, Selection, Target};
use crate::mask::Masker;

fn asked(remote: &Remote, question: &str) -> Asked {
    Asked::new(&remote.id, remote.entry().map_or("", |entry| &entry.endpoint.host), question)
}

fn about_target(remote: &Remote, target: &Target) -> Asked {
    asked(remote, &format!("target {} {}", target.kind, target.expression.repr()))
}

fn about_function(remote: &Remote, name: &str) -> Asked {
    asked(remote, &format!("function {name}"))
}

pub fn keep_match(fleet: &Fleet, remote: &Remote, target: &Target, matches: bool) {
    fleet.last_answers.keep(&about_target(remote, target), &matches.into());
}

pub fn last_match(fleet: &Fleet, remote: &Remote, target: &Target) -> Option<bool> {
    fleet.last_answers.recall(&about_target(remote, target))?.0.as_bool()
}

pub fn decide_by_last_matches(fleet: &Fleet, target: &Target, selection: &mut Selection) {
    let matched = selection.undecided.extract_if(.., |(remote, _)| last_match(fleet, remote, target) == Some(true));
    let matched: Vec<_> = matched.map(|(remote, _)| remote).collect();
    if matched.is_empty() {
        return;
    }
    // In the roster's order, or a file that lists the hosts would change.
    selection.hosts.extend(matched);
    selection.hosts.sort_by_cached_key(|remote| fleet.position_in_roster(&remote.id));
}

/// `None` where the host has said that it has no such value.
pub fn keep_offer(fleet: &Fleet, remote: &Remote, name: &str, offer: Option<&Offer>) {
    let asked = about_function(remote, name);
    let Some(offer) = offer else { return fleet.last_answers.forget(&asked) };
    // What was encrypted must not come to lie on a disk in the clear.
    if Masker::for_people().is_surely_in(&offer.value) {
        return fleet.last_answers.keep(&asked, &Value::None);
    }
    let mut kept = dict! { "value" => &offer.value };
    if let Some(Target { kind, expression }) = offer.allowed.first() {
        kept.extend(dict! { "allow_tgt_type" => kind, "allow_tgt" => expression });
    }
    fleet.last_answers.keep(&asked, &kept.into());
}

/// `cause` is why the host cannot answer.
pub fn last_offer(fleet: &Fleet, remote: &Remote, name: &str, cause: CallError) -> Result<Offer> {
    let Some((kept, age)) = fleet.last_answers.recall(&about_function(remote, name)) else { return Err(cause) };
    let Some(value) = kept.get("value").cloned() else {
        let message = format!("{cause}; its last value was not kept, as it holds a secret");
        return Err(cause.with_message(message));
    };
    let allowed = kept.get("allow_tgt_type").zip(kept.get("allow_tgt"));
    let allowed = allowed.map(|(kind, expression)| Target { kind: kind.to_string(), expression: expression.clone() });
    let age = in_words(age);
    tracing::warn!(
        "{}: cannot answer, so the mine has its last value of '{name}', which is {age} old: {cause}",
        remote.id
    );
    Ok(Offer { value, allowed: Vec::from_iter(allowed), stands_in_for: Some(cause) })
}

fn in_words(age: Duration) -> String {
    const UNITS: [(u64, &str); 3] = [(24 * 3600, "day"), (3600, "hour"), (60, "minute")];
    let (length, unit) = UNITS.into_iter().find(|(length, _)| age.as_secs() >= *length).unwrap_or((1, "second"));
    let count = age.as_secs() / length;
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}
