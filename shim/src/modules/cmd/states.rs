//! States that run the user's commands. They act on every run, unless a condition or a requisite holds them back.

use brine_data::{Dict, Value, dict, json};
use brine_macros::{Params, state};
use brine_wire::{Binder, CallError, Context, Kwargs, Params as _, Result, fail};

use super::command_template::CommandTemplate;
use super::script::Script;
use super::shell::{self, Ran, Settings};
use crate::registry::module;
use crate::source::{self, Templating, Verification};
use crate::{Controller, Plan, Probe, Report, engine};

module!(State "cmd" contends Nothing: run, wait, script, wait_script);

#[derive(Clone, Params)]
struct Options {
    #[flatten]
    settings: Settings,
    #[default(false)]
    stateful: Value,
    #[default(false)]
    ignore_timeout: bool,
    #[flatten]
    template: CommandTemplate,
    _password: Option<Value>,
    _ignore_retcode: Option<Value>,
}

#[derive(Params)]
struct ScriptSource {
    name: String,
    source: Option<String>,
    args: Option<Value>,
    defaults: Option<Dict>,
    context: Option<Dict>,
}

/// Run a shell command. With `stateful`, its output says whether it changed anything.
#[state(on_watch = woken, loose, lacks(output_encoding))]
fn run(probe: &Probe, name: String, #[flatten] mut options: Options) -> Result<Plan> {
    options.settings.python_shell.get_or_insert(true);
    let changes = if options.stateful.is_truthy() {
        Dict::new()
    } else {
        dict! { "cmd" => &name }
    };
    let forecast = Report::new(format!("Command \"{name}\" would have been executed"), changes);
    let line = options.template.render(probe.controller(), Value::from(&name), &mut options.settings)?;

    let for_run = options.clone();
    let plan = Plan::pending(forecast, move |host, report| {
        for_run.report(for_run.settings.run(host, &line)?, format!("Command \"{name}\" run"), report)
    });
    Ok(match options.test_name() {
        Some(line) => plan.previewed_by(move |probe| {
            let output = probe.inspect(&options.settings.command(probe, &line.as_str().into())?)?;
            Ok(options.preview(options.settings.judge(output)))
        }),
        None => plan,
    })
}

/// Run a shell command only when a watched state has changed.
#[state(on_watch = woken, aliases(watch), loose, lacks(output_encoding))]
fn wait(_name: String, #[flatten] _options: Options) -> Result<Plan> {
    Ok(Plan::settled(""))
}

/// Fetch a script and run it. Words after the first in `name` are its arguments.
///
/// With `template`, its variables are `defaults`, `context` and any further arguments.
#[state(on_watch = woken_script, prefetch = prefetch_script, lacks(output_encoding))]
fn script(probe: &Probe, #[flatten] source: ScriptSource, #[flatten] options: Options, others: Kwargs) -> Result<Plan> {
    let name = source.name.clone();
    let url = source.url();
    let template = source.template(probe.controller(), &options, &others)?;
    let unused = if template.is_none() { others.0 } else { Dict::new() };
    // A source that the file roots lack fails the dry run too. One on the host may yet be made.
    if source::is_on_controller(&url) {
        probe.controller().find(&url)?.context(|| source::not_found(probe.controller(), &url))?;
    }

    // Both the run and its preview fetch only when their turn comes.
    let load = move |probe: &Probe, url: String, line: &str, args: Option<Value>| -> Result<Script> {
        let content = source::fetch(probe, &url, template.as_ref(), &Verification::NONE)?;
        let args_in_line = || line.split_once(' ').map(|(_, args)| Value::from(args));
        Ok(Script { content, url, args: args.or_else(args_in_line).unwrap_or_default() })
    };

    let for_run = options.clone();
    let load_for_run = load.clone();
    let args = source.args.clone();
    let forecast = Report::new(format!("Command '{name}' would have been executed"), Dict::new());
    let mut plan = Plan::pending(forecast, move |host, report| {
        let ran = load_for_run(host, url, &name, args)?.run(host, &for_run.settings)?;
        for_run.report(ran, format!("Command '{name}' run"), report)
    });
    for (key, value) in &unused {
        plan = plan.warning(script::DEFINITION.signature.no_effect(&key.to_string(), value, &[]));
    }

    Ok(match options.test_name() {
        Some(name) => plan.previewed_by(move |probe| {
            let source = ScriptSource { name, ..source };
            let script = load(probe, source.url(), &source.name, source.args.clone())?;
            Ok(options.preview(script.inspect(probe, &options.settings)?))
        }),
        None => plan,
    })
}

/// Fetch a script and run it only when a watched state has changed.
#[state(on_watch = woken_script, prefetch = prefetch_script, lacks(output_encoding))]
fn wait_script(#[flatten] _source: ScriptSource, #[flatten] _options: Options, _others: Kwargs) -> Result<Plan> {
    Ok(Plan::settled(""))
}

#[state]
fn woken(probe: &Probe, name: String, #[flatten] options: Options) -> Result<Plan> {
    run(probe, name, options)
}

#[state]
fn woken_script(
    probe: &Probe,
    #[flatten] source: ScriptSource,
    #[flatten] options: Options,
    others: Kwargs,
) -> Result<Plan> {
    script(probe, source, options, others)
}

fn prefetch_script(controller: &Controller, args: &Dict) -> Result<()> {
    let binder = &mut Binder::new(engine::state_arguments(args, &script::DEFINITION.signature));
    let source = ScriptSource::bind(binder)?;
    let options = Options::bind(binder)?;
    controller.find(&source.url())?;
    let template = source.template(controller, &options, &Kwargs::bind(binder)?)?;
    source::from_controller(controller, &source.url(), template.as_ref())?;
    Ok(())
}

impl ScriptSource {
    fn url(&self) -> String {
        self.source.clone().unwrap_or_else(|| self.name.split(' ').next().unwrap_or_default().into())
    }

    fn template(&self, controller: &Controller, options: &Options, others: &Kwargs) -> Result<Option<Templating>> {
        // Of the same key, the later one wins.
        let variables = [&others.0].into_iter().chain(&self.defaults).chain(&self.context).flatten().collect();
        options.template.with_variables(controller, &variables)
    }
}

impl Options {
    /// The command that stands in for a stateful one in a dry run.
    fn test_name(&self) -> Option<String> {
        self.stateful.as_items().iter().find_map(|item| item.get("test_name")).map(Value::to_string)
    }

    /// Fills `report`, and fails if the command did. The error has no words, since the changes hold its output.
    fn report(&self, mut ran: Ran, comment: String, report: &mut Report) -> Result<()> {
        if ran.timed_out && self.ignore_timeout {
            ran.retcode = Some(0);
        }
        *report = Report::new(comment, ran.to_dict());
        if self.stateful.is_truthy() && ran.status() == 0 {
            *report = stated_report(&ran)?;
        }
        if ran.status() == 0 { Ok(()) } else { Err(CallError::failed("")) }
    }

    /// What test mode reports, from the result of the `test_name` command.
    fn preview(&self, ran: Ran) -> Plan {
        let mut report = Report::default();
        match self.report(ran, String::new(), &mut report) {
            Ok(()) if report.changes.is_empty() => Plan::reporting(report),
            Ok(()) => Plan::pending(report, |_, _| Ok(())),
            Err(error) => Plan::failed(Report::new(error.message, report.changes)),
        }
    }
}

/// What a stateful command says of itself: a JSON object, or `key=value` pairs on its last line.
fn stated_report(ran: &Ran) -> Result<Report> {
    const EXPECTED: &str = "a stateful command must print a JSON object, or end with a line such as changed=yes";
    if ran.stdout.is_empty() {
        return Ok(Report::new(&ran.stderr, Dict::new()));
    }
    let (mut stated, stdout) = match json::load(&ran.stdout) {
        Ok(Value::Dict(stated)) => (stated, ""),
        Ok(_) => fail!("{EXPECTED}"),
        Err(_) => {
            let (before, last) = ran.stdout.rsplit_once('\n').unwrap_or(("", &ran.stdout));
            let words = shell::split(last).ok().context(|| EXPECTED)?;
            let pairs: Option<Dict> = words.iter().map(|word| word.split_once('=')).collect();
            (pairs.context(|| EXPECTED)?, before)
        }
    };

    let comment = stated.remove("comment").map(|comment| comment.to_string()).unwrap_or_default();
    match stated.get("changed").map_or("no".into(), Value::to_string).to_lowercase().as_str() {
        "no" | "false" | "0" => return Ok(Report::new(comment, Dict::new())),
        "yes" | "true" | "1" => {}
        other => fail!("the command says changed={other}, which must be yes or no"),
    }

    for (key, value) in ran.to_dict() {
        stated.entry(key).or_insert(value);
    }
    stated.insert("stdout", stdout);
    Ok(Report::new(comment, stated))
}
