//! The keys that may log in as a user.

use std::collections::HashSet;

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, state};
use brine_wire::{Result, fail};

use crate::host::accounts;
use crate::host::files::AccountFile;
use crate::modules::ssh::authorized_keys::{Key, KeyDetails, authorize, keys_of, remove_where, revoke};
use crate::plan::shapes::{blocked_if, remark, step};
use crate::registry::module;
use crate::text::edit::Effect;
use crate::{Controller, Plan, Probe, Report, source};

module!(State "ssh_auth", undoable: present, absent, manage);

#[derive(Params)]
struct Grant {
    user: String,
    #[flatten]
    details: KeyDetails,
    #[default("")]
    source: String,
    #[default(".ssh/authorized_keys")]
    config: String,
}

impl Grant {
    /// The keys, and what reports call them.
    fn keys(&self, probe: &Probe, name: &str) -> Result<(Vec<Key>, String)> {
        if self.source.is_empty() {
            let key = Key::given(name, &self.details)?;
            Ok((vec![key.clone()], key.blob))
        } else {
            Ok((Key::all_in(probe, &self.source, &self.details.options)?, name.into()))
        }
    }

    fn file(&self) -> Result<AccountFile> {
        AccountFile::open(Some(&self.user), &self.config)
    }
}

fn prefetch(controller: &Controller, declared: &Dict) -> Result<()> {
    if let Some(url) = declared.get_str("source")
        && source::is_on_controller(url)
    {
        controller.find(url)?;
    }
    Ok(())
}

/// What Salt calls a change to a key.
struct Words {
    /// In the comment.
    verb: &'static str,
    /// In `changes`.
    change: &'static str,
}

/// `None` where the file was as wanted.
fn words_for(effect: Effect) -> Option<Words> {
    match effect {
        Effect::Nothing => None,
        Effect::Added => Some(Words { verb: "added", change: "New" }),
        Effect::Updated => Some(Words { verb: "updated", change: "Updated" }),
    }
}

fn save(file: AccountFile, forecast: Report, done: Report) -> Plan {
    let obstacle = file.obstacle();
    blocked_if(step(forecast, done, move |host| file.save(host)), obstacle)
}

/// Make sure that a key may log in as `user`. `name` is the key or a whole line; or `source` is a file of keys.
///
/// `config` is relative to the home, and may hold `%h` and `%u`.
#[state(loose, prefetch = prefetch, ignores(fingerprint_hash_type))]
fn present(probe: &Probe, name: String, #[flatten] grant: Grant) -> Result<Plan> {
    let user = &grant.user;
    let (keys, name) = grant.keys(probe, &name)?;
    let mut file = grant.file()?;
    let had = keys_of(&file);
    let Some(Words { verb, change }) = authorize(&mut file, &keys)?.into_iter().max().and_then(words_for) else {
        return Ok(Plan::settled(format!("The authorized host key {name} is already present for user {user}")));
    };

    let done =
        Report::new(format!("The authorized host key {name} for user {user} was {verb}"), dict! { &name => change });
    let plan = save(file, remark(format!("Key {name} for user {user} is set to be {verb}")), done);

    let blobs: HashSet<_> = keys.iter().map(|key| &key.blob).collect();
    let identities: HashSet<_> = keys.iter().map(Key::identity).collect();
    if had.iter().any(|key| blobs.contains(&key.blob) && !identities.contains(&key.identity())) {
        return Ok(plan.warning("the key stays trusted for other principals too; ssh_auth.absent removes those lines"));
    }
    Ok(plan)
}

/// Make sure that a key, or each key of `source`, may not log in as `user`.
#[state(prefetch = prefetch, ignores(fingerprint_hash_type))]
fn absent(probe: &Probe, name: String, #[flatten] grant: Grant) -> Result<Plan> {
    let (keys, name) = grant.keys(probe, &name)?;
    let settled = Plan::settled("Key not present");
    if accounts::user(&grant.user).is_none() {
        return Ok(settled);
    }
    let mut file = grant.file()?;
    if !revoke(&mut file, &keys) {
        return Ok(settled);
    }
    let forecast = remark(format!("Key {name} for user {} is set for removal", grant.user));
    Ok(save(file, forecast, Report::new("Key removed", dict! { name => "Removed" })))
}

/// Make sure that exactly `ssh_keys`, or the keys of `source`, may log in as `user`. Only an empty list removes all.
#[state(loose, prefetch = prefetch, ignores(fingerprint_hash_type))]
fn manage(probe: &Probe, name: String, #[not_null] ssh_keys: Value, #[flatten] grant: Grant) -> Result<Plan> {
    let mut wanted = Vec::new();
    // What `changes` calls each key.
    let mut labels = Vec::new();
    if grant.source.is_empty() {
        for given in ssh_keys.as_items() {
            let key = given.as_str().map(|text| Key::given(text, &grant.details)).transpose()?;
            // Each public key starts so, and a template's stray `None` is valid base64.
            let Some(key) = key.filter(|key| key.blob.starts_with("AAAA")) else {
                fail!("an item of 'ssh_keys' is no public key; no key was removed");
            };
            labels.push(key.blob.clone());
            wanted.push(key);
        }
    } else {
        wanted = Key::all_in(probe, &grant.source, &grant.details.options)?;
        labels = vec![ssh_keys.as_items().first().map_or(name, Value::to_string); wanted.len()];
    }

    let mut file = grant.file()?;
    let mut changes = Dict::new();
    for (label, effect) in labels.into_iter().zip(authorize(&mut file, &wanted)?) {
        if let Some(words) = words_for(effect) {
            changes.insert(label, words.change);
        }
    }

    let kept: HashSet<_> = wanted.iter().map(Key::identity).collect();
    let blobs: HashSet<_> = wanted.iter().map(|key| &key.blob).collect();
    for key in remove_where(&mut file, |key| !kept.contains(&key.identity())) {
        let is_still_there = blobs.contains(&key.blob);
        changes.insert(key.blob, if is_still_there { "Updated" } else { "Key removed" });
    }

    if changes.is_empty() {
        return Ok(Plan::settled(format!("The authorized keys of user {} are in the correct state", grant.user)));
    }
    let forecast: Vec<_> = changes.iter().map(|(key, change)| format!("Set to change: {key} ({change})")).collect();
    Ok(save(file, remark(forecast.join("\n")), Report::new("", changes)))
}
