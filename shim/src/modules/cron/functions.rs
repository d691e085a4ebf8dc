//! The `cron` functions.

use brine_data::{Dict, Value};
use brine_macros::{Params, function};
use brine_wire::Result;

use super::crontab::{self, Crontab, Job, Schedule};
use crate::host::files::UserPath;
use crate::registry::module;
use crate::text::edit::Effect;
use crate::{Host, Probe, text};

module!(Function "cron": raw_cron, list_tab, get_entry, set_job, set_special, rm_job, rm_special, set_env, rm_env,
    write_cron_file);

/// Return a user's crontab as text.
#[function(reads_only)]
fn raw_cron(probe: &Probe, user: String) -> Result<String> {
    Ok(text::shown(&crontab::read_text(probe, &user)?))
}

/// Return the managed jobs and variables of a user's crontab, and the lines before them.
#[function(reads_only, aliases(ls))]
fn list_tab(probe: &Probe, user: String) -> Result<Dict> {
    Ok(Crontab::read(probe, &user)?.to_dict())
}

/// Return the job with this identifier, or else this command, or False.
#[function(reads_only)]
fn get_entry(probe: &Probe, user: String, identifier: Option<String>, cmd: Option<String>) -> Result<Value> {
    let fits = |job: &&Job| {
        if identifier.is_some() { job.identifier == identifier } else { Some(&job.command) == cmd.as_ref() }
    };
    let tab = Crontab::read(probe, &user)?;
    let found = tab.jobs().find(fits);
    Ok(found.map_or(false.into(), |job| job.to_dict().into()))
}

/// Saves the crontab if `edit` changed it, and gives Salt's word for what happened.
fn set(host: &Host, user: &str, edit: impl FnOnce(&mut Crontab) -> Result<Effect>) -> Result<&'static str> {
    let mut tab = Crontab::read(host, user)?;
    let word = match edit(&mut tab)? {
        Effect::Nothing => return Ok("present"),
        Effect::Added => "new",
        Effect::Updated => "updated",
    };
    tab.save(host)?;
    Ok(word)
}

/// As [`set`], for an `edit` that says whether it removed something.
fn remove(host: &Host, user: &str, edit: impl FnOnce(&mut Crontab) -> bool) -> Result<&'static str> {
    let mut tab = Crontab::read(host, user)?;
    if !edit(&mut tab) {
        return Ok("absent");
    }
    tab.save(host)?;
    Ok("removed")
}

#[derive(Params)]
struct Task {
    cmd: String,
    #[default(false)]
    commented: bool,
    comment: Option<String>,
    identifier: Option<String>,
}

impl Task {
    fn into_job(self, schedule: Schedule) -> Job {
        let Self { cmd, commented, comment, identifier } = self;
        Job { schedule, command: cmd.trim().into(), identifier, comment, is_disabled: commented }
    }
}

/// Add or update a job, and return `new`, `updated` or `present`.
#[function]
fn set_job(
    host: &Host,
    user: String,
    minute: String,
    hour: String,
    daymonth: String,
    month: String,
    dayweek: String,
    #[flatten] task: Task,
) -> Result<&'static str> {
    set(host, &user, |tab| tab.set_job(task.into_job(Schedule::Fields([minute, hour, daymonth, month, dayweek])), true))
}

/// Add or update a job for a time such as `@reboot`.
#[function]
fn set_special(host: &Host, user: String, special: String, #[flatten] task: Task) -> Result<&'static str> {
    set(host, &user, |tab| tab.set_job(task.into_job(Schedule::Special(special)), true))
}

/// Remove a job, if it has the given fields, and return `removed` or `absent`.
#[function(aliases(rm))]
fn rm_job(
    host: &Host,
    user: String,
    cmd: String,
    minute: Option<String>,
    hour: Option<String>,
    daymonth: Option<String>,
    month: Option<String>,
    dayweek: Option<String>,
    identifier: Option<String>,
) -> Result<&'static str> {
    let wanted = [minute, hour, daymonth, month, dayweek];
    let agrees = |(wanted, field): (&Option<String>, &String)| wanted.as_ref().is_none_or(|wanted| wanted == field);
    let fits =
        |schedule: &Schedule| matches!(schedule, Schedule::Fields(fields) if wanted.iter().zip(fields).all(agrees));
    remove(host, &user, |tab| tab.remove_job(cmd.trim(), identifier.as_deref(), fits))
}

/// Remove a job that runs at a time such as `@reboot`.
#[function]
fn rm_special(
    host: &Host,
    user: String,
    cmd: String,
    special: Option<String>,
    identifier: Option<String>,
) -> Result<&'static str> {
    let fits = |schedule: &Schedule| match schedule {
        Schedule::Special(time) => special.as_ref().is_none_or(|special| special == time),
        Schedule::Fields(_) => false,
    };
    remove(host, &user, |tab| tab.remove_job(cmd.trim(), identifier.as_deref(), fits))
}

/// Set a variable in a user's crontab.
#[function]
fn set_env(host: &Host, user: String, name: String, #[default("")] value: String) -> Result<&'static str> {
    set(host, &user, |tab| tab.set_variable(&name, &value))
}

/// Remove a variable from a user's crontab.
#[function]
fn rm_env(host: &Host, user: String, name: String) -> Result<&'static str> {
    remove(host, &user, |tab| tab.remove_variable(&name))
}

/// Make a file of the host a user's whole crontab.
#[function]
fn write_cron_file(host: &Host, user: String, path: UserPath) -> Result<bool> {
    crontab::write_text(host, &user, &text::read(&path.0)?)?;
    Ok(true)
}
