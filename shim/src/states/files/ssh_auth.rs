//! The keys that may log in as a user.

use brine_data::{Dict, dict};
use brine_macros::{Params, state};
use brine_wire::Result;

use super::plans::{blocked_if, remark, step};
use crate::host::accounts;
use crate::host::files::AccountFile;
use crate::registry::module;
use crate::text::authorized_keys::{Key, KeyDetails, authorize, keys_of, revoke};
use crate::text::edit::Effect;
use crate::{Controller, Plan, Probe, Report, source};

module!(State "ssh_auth": present, absent, manage);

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
            Key::given(name, &self.details).map(|key| (vec![key.clone()], key.blob))
        } else {
            Ok((Key::all_in(probe, &self.source, &self.details.options)?, name.into()))
        }
    }

    fn file(&self) -> Result<AccountFile> {
        AccountFile::open(Some(&self.user), &self.config)
    }
}

fn foresee(controller: &Controller, declared: &Dict) -> Result<()> {
    let url = declared.get_str("source").filter(|url| source::is_on_controller(url));
    url.map_or(Ok(()), |url| controller.find(url).map(drop))
}

/// The verb for a comment and the word for `changes`, unless the file had them all.
fn authorize_all(file: &mut AccountFile, keys: &[Key]) -> Result<Option<[&'static str; 2]>> {
    Ok(
        match keys.iter().try_fold(Effect::Nothing, |most, key| authorize(file, key).map(|effect| effect.max(most)))? {
            Effect::Nothing => None,
            Effect::Added => Some(["added", "New"]),
            Effect::Updated => Some(["updated", "Updated"]),
        },
    )
}

fn save(file: AccountFile, forecast: Report, done: Report) -> Plan {
    let obstacle = file.obstacle();
    blocked_if(step(forecast, done, move |host| file.save(host)), obstacle)
}

/// Make sure that a key may log in as `user`. `name` is the key or a whole line; or `source` is a file of keys.
///
/// `config` is relative to the home, and may hold `%h` and `%u`.
#[state(loose, foresee = foresee, ignores(fingerprint_hash_type))]
fn present(probe: &Probe, name: String, #[flatten] grant: Grant) -> Result<Plan> {
    let ((keys, name), mut file, user) = (grant.keys(probe, &name)?, grant.file()?, &grant.user);
    let Some([verb, change]) = authorize_all(&mut file, &keys)? else {
        return Ok(Plan::settled(format!("The authorized host key {name} is already present for user {user}")));
    };
    let done =
        Report::new(format!("The authorized host key {name} for user {user} was {verb}"), dict! { &name => change });
    Ok(save(file, remark(format!("Key {name} for user {user} is set to be {verb}")), done))
}

/// Make sure that a key, or each key of `source`, may not log in as `user`.
#[state(foresee = foresee, ignores(fingerprint_hash_type))]
fn absent(probe: &Probe, name: String, #[flatten] grant: Grant) -> Result<Plan> {
    let ((keys, name), settled) = (grant.keys(probe, &name)?, Plan::settled("Key not present"));
    if accounts::user(&grant.user).is_none() {
        return Ok(settled);
    }
    let mut file = grant.file()?;
    if keys.iter().filter(|key| revoke(&mut file, &key.blob)).count() == 0 {
        return Ok(settled);
    }
    let forecast = remark(format!("Key {name} for user {} is set for removal", grant.user));
    Ok(save(file, forecast, Report::new("Key removed", dict! { name => "Removed" })))
}

/// Make sure that exactly `ssh_keys` may log in as `user`.
#[state(loose, foresee = foresee, ignores(fingerprint_hash_type))]
fn manage(probe: &Probe, _name: String, ssh_keys: brine_data::Value, #[flatten] grant: Grant) -> Result<Plan> {
    let (mut file, mut changes, mut wanted) = (grant.file()?, Dict::new(), Vec::new());
    for given in ssh_keys.as_items() {
        let (keys, name) = grant.keys(probe, &given.to_string())?;
        changes.extend(authorize_all(&mut file, &keys)?.map(|[_, change]| (name.into(), change.into())));
        wanted.extend(keys);
    }
    for key in keys_of(&file).into_iter().filter(|key| !wanted.iter().any(|kept| kept.blob == key.blob)) {
        revoke(&mut file, &key.blob);
        changes.insert(key.blob, "Key removed");
    }
    if changes.is_empty() {
        return Ok(Plan::settled(format!("The authorized keys of user {} are in the correct state", grant.user)));
    }
    let forecast: Vec<_> = changes.iter().map(|(key, change)| format!("Set to change: {key} ({change})")).collect();
    Ok(save(file, remark(forecast.join("\n")), Report::new("", changes)))
}
