//! `--save-plan`, `--show-plan` and `--plan`.

use std::path::Path;
use std::sync::Arc;

use brine_data::{Value, glob};
use brine_wire::{CallError, Context, Result, Returned, fail};
use parking_lot::Mutex;

use super::job::Call;
use super::{confirm, say};
use crate::config::settings::Output;
use crate::config::values::Format;
use crate::fleet::{Fleet, HostReport, Remote, Selection, Target};
use crate::output::{Printer, Progress, Shape};
use crate::review::{self, Plan, Review, Sealed};
use crate::scope::{Scope, registry};
use crate::{across, roster};

/// The words after these are names of SLS files or IDs. Those after the others may be a state's arguments.
const WITH_PLAIN_WORDS: [&str; 5] = ["state.apply", "state.sls", "state.sls_id", "state.top", "state.undo"];

/// A plan that is being made.
pub struct Planner {
    /// As it is to be applied.
    call: Call,
    plan: Mutex<Plan>,
}

impl Planner {
    pub fn new(target: &Target, call: &Call) -> Result<Self> {
        let mut call = call.clone();
        if call.args.keywords.flag("mock") {
            fail!("--save-plan needs a dry run, and mock=True makes none");
        }
        if call.args.keywords.flag("test") {
            call.args.keywords.remove("test");
        }
        if registry::traits(&call.function).always_dry {
            call.function = "state.apply".into();
        }
        let plan = Plan::new(in_words(&call), target.kind.clone(), target.expression.clone());
        Ok(Self { call, plan: plan.into() })
    }

    pub fn run(&self, fleet: &Arc<Fleet>, remote: &Arc<Remote>) -> Result<Returned> {
        Scope::of_host(fleet, remote, |host| {
            let review = Arc::default();
            let mut returned = self.call.dry().under(&review, host)?;
            let survey = review.take_survey();
            if !survey.runs.is_empty() {
                let key = host.plan_key(true)?.context(|| "the host gave no key to seal its plan with")?;
                let Call { function, args } = self.call.clone();
                let shown = review::for_reviewer(&returned.value);
                self.plan.lock().add(&remote.id, &shown, &Sealed { function, args, survey }, &key)?;
            }
            review::drop_new_files(&mut returned.value);
            Ok(returned)
        })
    }

    /// A reviewer must see that a host was meant to be in the plan, and why it is not.
    pub fn note(&self, host: &HostReport) {
        let mut plan = self.plan.lock();
        if !plan.has_host(&host.id) {
            plan.add_unplanned(&host.id, &host.value);
        }
    }

    pub fn save(self, fleet: &Fleet, path: &Path) -> Result<()> {
        if fleet.is_interrupted() {
            say(&format!("{} was not written.", path.display()));
            return Ok(());
        }
        self.plan.into_inner().write(path)?;
        say(&format!("Saved the plan. To read it: --show-plan {0}; to apply it: --plan {0}", path.display()));
        Ok(())
    }
}

fn in_words(call: &Call) -> String {
    let is_plain = WITH_PLAIN_WORDS.contains(&call.function.as_str());
    let positional = call.args.positional.iter().map(|word| if is_plain { word.to_string() } else { "...".into() });
    let keywords = call.args.keywords.iter().map(|(key, value)| match key.as_str() {
        Some("mods" | "saltenv" | "pillarenv" | "exclude" | "whitelist" | "jid") => format!("{key}={value}"),
        _ => format!("{key}=..."),
    });
    Vec::from_iter([call.function.clone()].into_iter().chain(positional).chain(keywords)).join(" ")
}

/// It needs no project and no host.
pub fn show(settings: &Output, progress: &Progress, path: &Path) -> Result<()> {
    let plan = Plan::read(path)?;
    let settings = if settings.format == Format::Fitting { confirm::for_reading(settings) } else { settings.clone() };
    let printer = Printer::new(&settings, progress, Shape::States)?;
    say(&format!("The plan of {}, for {} host(s): {}", plan.made, plan.ids().len(), plan.call));
    printer.print(&plan.results().into());
    printer.close()
}

/// The plan's hosts, whatever its target would match today.
pub fn select(fleet: &Arc<Fleet>, plan: &Plan) -> Result<Selection> {
    let ids = plan.ids();
    let may_be_unlisted = roster::is_scan(&fleet.project.config)
        || (plan.target_kind == "glob" && !glob::is_pattern(&plan.target.to_string()));
    let target = if may_be_unlisted {
        Target { kind: plan.target_kind.clone(), expression: plan.target.clone() }
    } else {
        Target { kind: "list".into(), expression: Value::from_iter(&ids) }
    };
    let mut selection = across::select_for_operator(fleet, &target)?;
    selection.hosts.retain(|remote| ids.contains(&remote.id));
    let gone = CallError::failed("it is in the plan, and no longer in the roster");
    for id in ids.into_iter().filter(|id| selection.hosts.iter().all(|remote| remote.id != *id)) {
        selection.undecided.push((Remote::new(id, Err(gone.clone())), gone.clone()));
    }
    Ok(selection)
}

pub fn apply(fleet: &Arc<Fleet>, remote: &Arc<Remote>, plan: &Plan) -> Result<Returned> {
    plan.require_planned(&remote.id)?;
    Scope::of_host(fleet, remote, |host| {
        host.connect()?;
        let Sealed { function, args, survey } = plan.open(&remote.id, host.plan_key(false)?.as_deref())?;
        // A host knows its own key, so it could have sealed any call.
        if !registry::traits(&function).runs_states
            || in_words(&Call { function: function.clone(), args: args.clone() }) != plan.call
        {
            fail!("the plan is sealed for another call than it shows");
        }
        if host.is_test() && args.keywords.get("test").is_none() {
            fail!("the setting `test` would make this a dry run; save the plan with test=False");
        }
        Call { function, args }.under(&Arc::new(Review::against(survey)), host)
    })
}
