//! `file.cached` and `file.not_cached`.

use brine_data::dict;
use brine_macros::state;
use brine_wire::{Result, fail};

use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::source::checksum::HashKind;
use crate::source::url::redact;
use crate::source::{self, Location, Verification, cache};
use crate::{Plan, Probe, Report};

module!(State "file" contends Nothing: cached, not_cached);

/// Keep a copy of a source in brine's cache on the host, where `cp.is_cached` finds it.
#[state]
fn cached(probe: &Probe, name: String, #[flatten] verification: Verification) -> Result<Plan> {
    let path = cache::place(probe.controller(), &name)?;
    let settled = Plan::settled(format!("File is already cached to {}", path.display()));
    let expected = verification.expected(probe, &name, &path)?;
    if let Some(expected) = &expected
        && expected.is_of_file(&path)?
    {
        return Ok(settled);
    }

    let (content, fresh) = match Location::of(&name)? {
        Location::Controller => (source::from_controller(probe.controller(), &name, None)?, None),
        _ => cache::revalidated(probe, &name, &verification)?,
    };
    verification.check(probe, &content, &name, expected.as_ref())?;

    let old = path.is_file().then(|| HashKind::Sha256.of_file(&path)).transpose()?;
    let new = content.hash(probe.controller(), HashKind::Sha256)?;
    if old.as_ref() == Some(&new) {
        return Ok(cache::keeping(settled, fresh));
    }

    let changes = dict! { "hash" => dict! { "old" => old, "new" => new } };
    let done = Report::new(format!("File is cached to {}", path.display()), changes);
    let forecast = remark(format!("File will be cached: {}", redact(&name)));
    Ok(cache::keeping(step(forecast, done, move |host| cache::store(host, &path, &content)), fresh))
}

/// Make sure that brine's cache on the host holds no copy of a source.
#[state]
fn not_cached(probe: &Probe, name: String) -> Result<Plan> {
    let path = cache::place(probe.controller(), &name)?;
    if matches!(Location::of(&name)?, Location::Host(_)) {
        return Ok(Plan::settled(format!("File {} is a local path, no action taken", path.display())));
    }
    if path.is_dir() {
        fail!("{} is a folder", redact(&name));
    }
    if !path.exists() {
        return Ok(Plan::settled(format!("{} is not cached", redact(&name))));
    }
    let forecast = Report::new(format!("{} would be deleted", path.display()), dict! { "deleted" => true });
    let done = Report::new(format!("{} was deleted", path.display()), dict! { "deleted" => true });
    Ok(step(forecast, done, move |host| cache::evict(host, &path).map(drop)))
}
