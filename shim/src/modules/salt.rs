//! The `salt` states: the steps of an orchestration. They run on the controller, which refuses them from a host.

use std::time::Instant;

use brine_data::{Dict, Value, dict, glob};
use brine_macros::{Params, state};
use brine_wire::{Args, CallError, Kwargs, Result, fail};

use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "salt" contends Nothing, changes_nothing: function, runner);
// The hosts of a `state` step tell of their own drift.
module!(State "salt" contends Nothing, changes_nothing, never_drifts: state, wait_for_event);

/// The arguments that say which hosts a step is for.
#[derive(Clone, Params)]
struct Hosts {
    tgt: Value,
    #[default("glob")]
    tgt_type: String,
    /// The old name of `tgt_type`.
    expr_form: Option<String>,
    batch: Option<Value>,
    subset: Option<Value>,
    #[default(false)]
    failhard: bool,
    /// The hosts that may fail.
    fail_minions: Option<Value>,
    roster: Option<Value>,
}

/// What the hosts answered.
struct Answers {
    values: Dict,
    /// Each host whose failure counts, with the reason.
    failures: Vec<(String, String)>,
}

impl Hosts {
    fn call(&self, probe: &Probe, function: &str, arg: &[Value], kwarg: &Dict, allow_fail: usize) -> Result<Answers> {
        let excused: Vec<String> = match &self.fail_minions {
            Some(Value::Str(ids)) => ids.split(',').map(|id| id.trim().into()).collect(),
            other => other.iter().flat_map(Value::as_items).map(Value::to_string).collect(),
        };
        let keywords = dict! {
            "tgt" => &self.tgt, "tgt_type" => self.expr_form.as_ref().unwrap_or(&self.tgt_type),
            "fun" => function, "arg" => arg.to_vec(), "kwarg" => kwarg.clone(),
            "batch" => self.batch.clone(), "subset" => self.subset.clone(),
            "failhard" => self.failhard, "allow_fail" => allow_fail.saturating_add(excused.len()),
            "roster" => self.roster.clone(), "no_log" => probe.is_unlogged(),
        };
        let replies = probe.controller().call("saltutil.cmd", Args::keywords(keywords))?.value;

        let mut answers = Answers { values: Dict::new(), failures: Vec::new() };
        for (id, reply) in replies.as_dict().into_iter().flatten() {
            let returned_false = reply.get("ret").filter(|value| value.as_bool() == Some(false));
            let failure = reply.get("failure").filter(|failure| !failure.is_none()).or(returned_false);
            if let Some(why) = failure
                && !excused.contains(&id.to_string())
            {
                answers.failures.push((id.to_string(), why.to_string()));
            }
            answers.values.insert(id, reply.get("ret"));
        }
        Ok(answers)
    }
}

impl Answers {
    fn failure(&self, what: &str) -> CallError {
        let ids = Vec::from_iter(self.failures.iter().map(|(id, _)| id.as_str())).join(", ");
        let reasons: String = self.failures.iter().map(|(id, why)| format!("\n{id}: {why}")).collect();
        CallError::failed(format_args!("{what} failed on minions: {ids}{reasons}"))
    }
}

fn ids<'a>(ids: impl IntoIterator<Item = &'a Value>) -> String {
    Vec::from_iter(ids.into_iter().map(Value::to_string)).join(", ")
}

#[derive(Clone, Params)]
struct StateStep {
    #[flatten]
    hosts: Hosts,
    sls: Option<Value>,
    #[default(false)]
    highstate: bool,
    top: Option<String>,
    #[default(0)]
    allow_fail: usize,
    #[default(true)]
    expect_minions: bool,
    #[default(false)]
    test: bool,
    saltenv: Option<Value>,
    pillar: Option<Value>,
    pillarenv: Option<Value>,
    exclude: Option<Value>,
    queue: Option<Value>,
    concurrent: Option<Value>,
}

/// Apply `sls`, a `top` file or the `highstate` on the hosts of `tgt`. A dry run is one on the hosts too.
///
/// `allow_fail` hosts may fail. With `failhard`, no further batch starts after more have.
#[state(lacks(ret, ret_config, ret_kwargs), ignores(ssh, timeout, orchestration_jid))]
fn state(probe: &Probe, _name: Value, #[flatten] step: StateStep) -> Result<Plan> {
    if step.test {
        return Ok(step.dry_run(probe).only_forecast());
    }
    let for_preview = step.clone();
    let plan = Plan::pending(Report::default(), move |host, report| step.run(host, false, report));
    Ok(plan.previewed_by(move |probe| Ok(for_preview.dry_run(probe))))
}

impl StateStep {
    /// Runs the states in test mode on the hosts. The plan only carries their report.
    fn dry_run(&self, probe: &Probe) -> Plan {
        let mut report = Report::default();
        match self.run(probe, true, &mut report) {
            Ok(()) if report.changes.is_empty() => Plan::reporting(report),
            Ok(()) => Plan::pending(report, |_, _| Ok(())),
            Err(error) => Plan::failed(Report::new(error.message, report.changes)),
        }
    }

    /// The function that the hosts run, and its keywords.
    fn call(&self, test: bool) -> Result<(&'static str, Dict)> {
        let settings = [
            ("saltenv", &self.saltenv),
            ("pillar", &self.pillar),
            ("pillarenv", &self.pillarenv),
            ("exclude", &self.exclude),
            ("queue", &self.queue),
            ("concurrent", &self.concurrent),
        ];
        let mut kwarg: Dict = settings.into_iter().filter_map(|(key, value)| Some((key, value.clone()?))).collect();

        let function = if self.highstate {
            "state.highstate"
        } else if let Some(top) = &self.top {
            kwarg.insert("topfn", top);
            "state.top"
        } else if let Some(sls) = &self.sls {
            kwarg.insert("mods", sls);
            "state.sls"
        } else {
            fail!("give sls, top or highstate: true");
        };
        if test {
            kwarg.insert("test", true);
        }
        Ok((function, kwarg))
    }

    fn run(&self, probe: &Probe, test: bool, report: &mut Report) -> Result<()> {
        let (function, kwarg) = self.call(test)?;
        let answers = self.hosts.call(probe, function, &[], &kwarg, self.allow_fail)?;
        if answers.values.is_empty() && self.expect_minions {
            fail!("No minions returned: no host matches '{}'", self.hosts.tgt);
        }

        let (shown, quiet): (Vec<_>, Vec<_>) = answers.values.iter().partition(|(_, states)| !is_quiet(states));
        if !shown.is_empty() {
            report.changes = dict! { "out" => "highstate", "ret" => shown.iter().copied().collect::<Dict>() };
        }
        if answers.failures.len() > self.allow_fail {
            return Err(answers.failure("Run"));
        }

        report.say("States ran successfully.");
        for (words, hosts) in [("Updating", shown), ("No changes made to", quiet)] {
            if !hosts.is_empty() {
                report.comment += &format!(" {words} {}.", ids(hosts.iter().map(|(id, _)| *id)));
            }
        }
        Ok(())
    }
}

/// Whether a host's states all succeeded and changed nothing.
fn is_quiet(states: &Value) -> bool {
    let is_settled = |state: &Value| {
        state.get("result").is_some_and(Value::is_truthy) && !state.get("changes").is_some_and(Value::is_truthy)
    };
    states.as_dict().is_some_and(|states| states.values().all(is_settled))
}

/// Call the function `name` on the hosts of `tgt`. It fails where one returns False or a retcode other than 0.
#[state(lacks(ret, ret_config, ret_kwargs, fail_function), ignores(ssh, timeout))]
fn function(
    name: String,
    #[flatten] hosts: Hosts,
    arg: Option<Value>,
    kwarg: Option<Dict>,
    #[default(0)] allow_fail: usize,
    #[default(true)] expect_minions: bool,
) -> Result<Plan> {
    let arg = match arg.unwrap_or_default() {
        Value::Str(words) => words.split_whitespace().collect(),
        other => other,
    };
    let forecast = remark(format!("Function {name} would be executed on target {}", hosts.tgt));
    Ok(Plan::pending(forecast, move |host, report| {
        let answers = hosts.call(host, &name, arg.as_items(), &kwarg.unwrap_or_default(), allow_fail)?;
        if answers.values.is_empty() {
            if expect_minions {
                fail!("No minions responded: no host matches '{}'", hosts.tgt);
            }
            return Ok(());
        }

        report.change("ret", answers.values.clone());
        if answers.failures.len() > allow_fail {
            return Err(answers.failure(&format!("Running function {name}")));
        }
        report.say(format!("Function ran successfully. Function {name} ran on {}.", ids(answers.values.keys())));
        Ok(())
    }))
}

/// Call the runner `name`. The other arguments are the runner's, beside or within `arg` and `kwarg`.
#[state(relays)]
fn runner(
    name: String,
    arg: Vec<Value>,
    kwarg: Option<Dict>,
    fun: Option<Value>,
    state: Option<Value>,
    saltenv: Option<Value>,
    others: Kwargs,
) -> Result<Plan> {
    // The engine passes these three only to a state that names them.
    let named = [("fun", fun), ("state", state), ("saltenv", saltenv)];
    let named = named.into_iter().filter_map(|(key, value)| Some((key.into(), value?)));
    let kwarg: Dict = named.chain(others.0).chain(kwarg.unwrap_or_default()).collect();
    let forecast = remark(format!("Runner function '{name}' would be executed."));
    Ok(Plan::pending(forecast, move |host, report| {
        let returned = host.call("saltutil.runner", Args::positional([&name]).with("arg", arg).with("kwarg", kwarg))?;
        report.change("return", returned.value);
        if returned.retcode != 0 {
            fail!("Runner function '{name}' failed.");
        }
        report.say(format!("Runner function '{name}' executed."));
        Ok(())
    }))
}

/// Wait until each host of `id_list` has booted again, which is what Salt's event `salt/minion/*/start` tells.
///
/// A boot counts if it came after this command first reached the host, and no earlier step has waited for it.
#[state(ignores(node))]
fn wait_for_event(
    name: String,
    id_list: Value,
    #[default("id")] event_id: String,
    #[default(300)] timeout: f64,
) -> Result<Plan> {
    let ids: Vec<String> = id_list.as_items().iter().map(Value::to_string).collect();
    let pattern = name.strip_prefix("salt/minion/").and_then(|rest| rest.strip_suffix("/start"));
    let Some(pattern) = pattern.filter(|_| event_id == "id") else {
        return Err(CallError::unsupported("brine has no event bus, and can wait only for salt/minion/*/start, by id"));
    };
    if let Some(id) = ids.iter().find(|id| !glob::matches(pattern, id)) {
        fail!("the event {name} would never come from '{id}'");
    }

    Ok(Plan::pending(remark(format!("Orchestration would wait for event '{name}'")), move |host, report| {
        let began = Instant::now();
        let args = Args::positional([Value::from(ids)]).with("timeout", timeout);
        let answers = host.controller().call("saltutil.wait_for_boot", args)?.value;
        let (seen, missing): (Vec<_>, Vec<_>) =
            answers.as_dict().into_iter().flatten().partition(|(_, answer)| answer.as_bool() == Some(true));
        if !seen.is_empty() {
            report.change("minions_seen", seen.iter().map(|(id, _)| *id).collect::<Value>());
        }
        if !missing.is_empty() {
            fail!(
                "Timeout value reached.{}",
                String::from_iter(missing.iter().map(|(id, why)| format!("\n{id}: {why}")))
            );
        }
        report.say(format!("All events seen in {:.1} seconds.", began.elapsed().as_secs_f64()));
        Ok(())
    }))
}
