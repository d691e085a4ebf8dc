//! `sdb://PROFILE/KEY` references in calls and templates.

use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::{Args, Context, Result, fail};

use crate::mask;
use crate::scope::Scope;
use crate::scope::registry::module;
use crate::secrets::sdb::{self, Driver, Reference};

module!(Function "sdb": get, set, get_or_set_hash);
module!(Runner "sdb": get, set, get_or_set_hash);

/// Return what an `sdb://PROFILE/KEY` refers to, or else `uri` itself. The profile has the `driver` `env`, `yaml` or
/// `vault`, or one in Python. One in a host's opts or pillar reads that host's environment and files, and one in the master config the
/// controller's.
#[function(for_hosts, pure)]
fn get(scope: &Scope, uri: Value, #[default(false)] strict: bool) -> Result<Value> {
    let Some(reference) = Reference::of(&uri) else {
        return if strict { fail!("{}", sdb::MALFORMED) } else { Ok(uri) };
    };
    match profile_of_scope(scope, reference.profile)?.or_else(|| profile_of_master(scope, reference.profile)) {
        Some(profile) => read(scope, &profile, &uri, reference.key),
        None if strict => Err(sdb::no_profile(reference.profile)),
        None => Ok(uri),
    }
}

/// Store a value at `sdb://PROFILE/KEY`, through a driver in Python whose profile is in the master config.
#[function]
fn set(scope: &Scope, uri: Value, value: Value) -> Result<Value> {
    let reference = Reference::of(&uri).context(|| sdb::MALFORMED)?;
    if !scope.may_read_secrets() {
        fail!("a host may not write to {uri}");
    }
    if scope.config().review.offline {
        fail!("{uri} is not written under --offline");
    }
    let profile = profile_of_master(scope, reference.profile).ok_or_else(|| sdb::no_profile(reference.profile))?;
    scope.config().stores.write(&profile.settings, reference.key, value).context(|| &uri)
}

/// Return what `sdb://PROFILE/KEY` refers to. Where it has no value, random text is stored first, also in a dry run.
#[function]
fn get_or_set_hash(
    scope: &Scope,
    uri: Value,
    #[default(8)] length: u16,
    #[default("abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)")] chars: String,
) -> Result<Value> {
    let _making = scope.config().stores.making.lock();
    let found = get(scope, uri.clone(), true)?;
    if !found.is_none() {
        return Ok(found);
    }
    let made = scope.call_from_template("random.get_str", Args::positional([length]).with("chars", chars))?.value;
    set(scope, uri.clone(), made.clone())?;
    // A password that was not kept would be another in the next run.
    if get(scope, uri.clone(), true)? != made {
        fail!("{uri}: the driver has not stored the new value");
    }
    Ok(made)
}

/// For a value that `config.get` has found. `None` where it names no profile.
pub fn follow(scope: &Scope, uri: &Value) -> Result<Option<Value>> {
    let Some(reference) = Reference::of(uri) else { return Ok(None) };
    let profile = match profile_of_master(scope, reference.profile) {
        Some(profile) => Some(profile),
        None => profile_of_scope(scope, reference.profile)?,
    };
    let Some(profile) = profile else { return Ok(None) };
    read(scope, &profile, uri, reference.key).map(Some)
}

struct Profile {
    settings: Dict,
    /// Its environment and files are the host's, and not the controller's.
    is_on_host: bool,
}

fn profile_of_master(scope: &Scope, name: &str) -> Option<Profile> {
    Some(Profile { settings: scope.config().stores.profile(name)?.clone(), is_on_host: false })
}

fn profile_of_scope(scope: &Scope, name: &str) -> Result<Option<Profile>> {
    if scope.runs_here()
        && let Some(profile) = profile_of_master(scope, name)
    {
        return Ok(Some(profile));
    }
    // A grain must not choose files of the controller's.
    let args = Args::positional([name]).with("omit_grains", scope.runs_here());
    let found = scope.call("config.option", args)?.value;
    let settings = found.as_dict().filter(|settings| settings.contains_key("driver")).cloned();
    Ok(settings.map(|settings| Profile { settings, is_on_host: !scope.runs_here() }))
}

fn read(scope: &Scope, profile: &Profile, uri: &Value, key: &str) -> Result<Value> {
    let written = uri.to_string();
    let scope = if scope.is_from_grains(&written) { &scope.with_only_own_secrets() } else { scope };
    let on_controller = |permit: &dyn Fn(&_) -> Result<()>| {
        scope.config().placeholders().or_text(scope.config().stores.read(&profile.settings, key, permit), &written)
    };
    let value = match Driver::of(&profile.settings) {
        Driver::Env if profile.is_on_host => {
            Ok(scope.call("environ.items", Args::default())?.value.get(key).into()).inspect(mask::note)
        }
        Driver::Yaml if profile.is_on_host => sdb::from_yaml(&profile.settings, key, &|path| {
            Ok(scope.call("file.read", Args::positional([path]))?.value.to_string())
        })
        .inspect(mask::note),
        // A host's grains could choose the driver, and all that it is told.
        Driver::Python if profile.is_on_host && !is_operators(scope, profile, uri)? => {
            fail!("the driver of {uri} would run on the controller, so define its profile in the master config")
        }
        _ if scope.may_read_secrets() || scope.was_given(&written)? => on_controller(&|_| Ok(())),
        Driver::Vault => on_controller(&|path| scope.check_vault_path(path)),
        Driver::Env | Driver::Yaml | Driver::Python => {
            fail!("a host may not ask for {uri}; read it in the SLS, or put the reference in that host's pillar")
        }
    };
    value.context(|| uri)
}

/// Whether the operator wrote a profile that was found among a host's opts, grains and pillar.
fn is_operators(scope: &Scope, profile: &Profile, uri: &Value) -> Result<bool> {
    let Some(reference) = Reference::of(uri).filter(|_| scope.may_read_secrets()) else { return Ok(false) };
    let written = scope.call("config.option", Args::positional([reference.profile]).with("omit_grains", true))?.value;
    Ok(written.as_dict() == Some(&profile.settings))
}
