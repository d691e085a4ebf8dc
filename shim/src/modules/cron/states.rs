//! The `cron` states.

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, state};
use brine_wire::{Chunk, Kwargs, Result, fail};

use super::crontab::{self, Crontab, Job, Schedule};
use crate::host::{accounts, files};
use crate::plan::shapes::{bind, remark, step};
use crate::registry::module;
use crate::source::{self, TemplateArgs, Templating, Verification};
use crate::text::edit::Effect;
use crate::{Controller, Plan, Probe, Report, text};

module!(State "cron", undoable: present, absent, env_present, env_absent, file);

/// False stands for the command, and None for no identifier.
fn identifier_of(identifier: Value, command: &str) -> Option<String> {
    match identifier {
        Value::Bool(false) => Some(command.into()),
        Value::None => None,
        given => {
            let text = text::without_ending(&given.to_string()).to_owned();
            if text.is_empty() { None } else { Some(text) }
        }
    }
}

/// `subject` is `Cron` or `Cron env`.
fn plan_setting(tab: Crontab, effect: Effect, subject: &str, name: &str, user: &str) -> Plan {
    let (verb, done) = match effect {
        Effect::Nothing => return Plan::settled(format!("{subject} {name} already present")),
        Effect::Added => ("added", format!("{subject} {name} added to {user}'s crontab")),
        Effect::Updated => ("updated", format!("{subject} {name} updated")),
    };
    let forecast = remark(format!("{subject} {name} is set to be {verb}"));
    step(forecast, Report::new(done, dict! { user => name }), move |host| tab.save(host))
}

fn plan_removal(
    probe: &Probe,
    subject: &str,
    name: &str,
    user: &str,
    remove: impl FnOnce(&mut Crontab) -> bool,
) -> Result<Plan> {
    // Without the user or without cron there is nothing to remove, and that is no failure.
    let can_have_one = accounts::user(user).is_some() && probe.which("crontab").is_some();
    let mut tab = if can_have_one { Crontab::read(probe, user)? } else { Crontab::default() };
    if !remove(&mut tab) {
        return Ok(Plan::settled(format!("{subject} {name} already absent")));
    }
    let done = Report::new(format!("{subject} {name} removed from {user}'s crontab"), dict! { user => name });
    Ok(step(remark(format!("{subject} {name} is set to be removed")), done, move |host| tab.save(host)))
}

/// Make sure that a user's crontab runs the command `name`, on a schedule or at a `special` time such as `@reboot`.
///
/// The job is known by `identifier`, or else by its command. A field may be `random`, which is chosen once.
#[state]
fn present(
    probe: &Probe,
    name: String,
    #[default("root")] user: String,
    #[default("*")]
    #[not_null]
    minute: String,
    #[default("*")]
    #[not_null]
    hour: String,
    #[default("*")]
    #[not_null]
    daymonth: String,
    #[default("*")]
    #[not_null]
    month: String,
    #[default("*")]
    #[not_null]
    dayweek: String,
    comment: Option<String>,
    #[default(false)] commented: bool,
    #[default(false)] identifier: Value,
    special: Option<String>,
) -> Result<Plan> {
    let mut tab = Crontab::read(probe, &user)?;
    let name = name.trim();
    let schedule = special.map_or(Schedule::Fields([minute, hour, daymonth, month, dayweek]), Schedule::Special);
    let identifier = identifier_of(identifier, name);

    // A job that another state of this run manages must not be adopted by this one.
    let is_claimed =
        identifier.as_deref() != Some(name) && probe.chunks().iter().any(|other| claims(other, name, &user));
    let job = Job { schedule, command: name.into(), identifier, comment, is_disabled: commented };
    let effect = tab.set_job(job, !is_claimed)?;
    Ok(plan_setting(tab, effect, "Cron", name, &user))
}

/// Whether a state manages the job that has `command` for its identifier.
fn claims(state: &Chunk, command: &str, user: &str) -> bool {
    let identifier = state.args.get("identifier").cloned().unwrap_or(Value::Bool(false));
    state.module == "cron"
        && state.function == "present"
        && state.args.get_str("user").unwrap_or("root") == user
        && identifier_of(identifier, state.args.get_str("name").unwrap_or_default().trim()).as_deref() == Some(command)
}

/// Make sure that a user's crontab has no job with this identifier, or else this command.
#[state(loose, ignores(minute, hour, daymonth, month, dayweek, comment, commented))]
fn absent(
    probe: &Probe,
    name: String,
    #[default("root")] user: String,
    #[default(false)] identifier: Value,
    special: Option<String>,
) -> Result<Plan> {
    let name = name.trim();
    let special = special.map(Schedule::Special);
    let fits = |schedule: &Schedule| special.as_ref().is_none_or(|special| special == schedule);
    plan_removal(probe, "Cron", name, &user, |tab| {
        tab.remove_job(name, identifier_of(identifier, name).as_deref(), fits)
    })
}

/// Make sure that a user's crontab sets a variable.
#[state]
fn env_present(
    probe: &Probe,
    name: String,
    #[default("")] value: String,
    #[default("root")] user: String,
) -> Result<Plan> {
    let mut tab = Crontab::read(probe, &user)?;
    let effect = tab.set_variable(&name, &value)?;
    Ok(plan_setting(tab, effect, "Cron env", &name, &user))
}

/// Make sure that a user's crontab does not set a variable.
#[state]
fn env_absent(probe: &Probe, name: String, #[default("root")] user: String) -> Result<Plan> {
    plan_removal(probe, "Cron env", name.trim(), &user, |tab| tab.remove_variable(name.trim()))
}

#[derive(Params)]
struct WholeTab {
    name: String,
    #[flatten]
    verification: Verification,
    #[default("root")]
    #[not_null]
    user: String,
    #[flatten]
    template: TemplateArgs,
    #[default(true)]
    replace: bool,
    extra: Kwargs,
}

impl WholeTab {
    fn templating(&self) -> Option<Templating> {
        let mut variables = self.extra.0.clone();
        variables.extend(dict! { "source" => &self.name, "user" => &self.user });
        Some(self.template.templating()?.over(variables))
    }
}

/// Make the source `name` a user's whole crontab.
#[state(prefetch = prefetch, lacks(backup))]
fn file(probe: &Probe, #[flatten] args: WholeTab) -> Result<Plan> {
    let user = args.user.clone();
    let old = crontab::read_text(probe, &user)?;
    if !args.replace && !old.is_empty() {
        return Ok(Plan::settled(format!("User {user} already has a crontab. No changes made")));
    }

    let content = source::fetch(probe, &args.name, args.templating().as_ref(), &args.verification)?;
    // cron would run a command with the carriage return in it.
    let new = text::edit::terminated(&text::decode(&content.read(probe.controller())?).replace("\r\n", "\n"));
    let new = new.trim_start_matches('\u{feff}').to_owned();
    if new == old {
        return Ok(Plan::settled(format!("Crontab for user {user} is in the correct state")));
    }
    if new.trim().is_empty() && !old.trim().is_empty() {
        fail!("the source is empty, and would remove every job of {user}; if that is meant, put a comment line in it");
    }
    if new.contains('\0') {
        fail!("the source holds a NUL, and is no crontab");
    }

    let shown_old = if old.is_empty() && new != "\n" { "\n" } else { &old };
    let diff = text::diff::unified(shown_old, &new);
    let forecast = remark(format!("The following values are set to be changed:\ndiff: {diff}"));
    let mut done = Report::new(format!("Crontab for user {user} was updated"), dict! { "diff" => diff });
    // Salt also reports whose crontab it is, unless that is root.
    if let Some(account) = accounts::user(&user).filter(|account| account.uid != 0) {
        done.changes.extend(dict! { "user" => &user, "group" => files::group_name(account.gid) });
    }
    Ok(step(forecast, done, move |host| crontab::write_text(host, &user, &new)))
}

fn prefetch(controller: &Controller, declared: &Dict) -> Result<()> {
    let args: WholeTab = bind(declared, &file::DEFINITION.signature)?;
    if source::is_on_controller(&args.name) {
        source::from_controller(controller, &args.name, args.templating().as_ref())?;
    }
    Ok(())
}
