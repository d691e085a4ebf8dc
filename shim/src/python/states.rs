//! Custom states, which decide for themselves what test mode means, and the built-in ones that they call.

use std::collections::HashSet;

use brine_data::{Dict, Value, dict};
use brine_wire::{Args, CallError, Chunk, Context, Level, Mode, Outcome, PythonKind, RequisiteKind, Result};
use brine_wire::{StateResult, Verdict};
use parking_lot::Mutex;

use super::{Claim, Custom, find_claimed, if_claimed};
use crate::engine::{is_option, state_arguments};
use crate::{Host, Plan, Probe, plan, registry};

/// The name of a state module's watch function.
pub const WATCH: &str = "mod_watch";

/// The requisites that only make a state wait for the success of others, or wake it.
const WAITING: [RequisiteKind; 2] = [RequisiteKind::Require, RequisiteKind::Watch];
/// With any of these, whether or how a state runs is known only at its own turn.
const OWN_TURN: [&str; 7] = ["onlyif", "unless", "creates", "runas", "umask", "parallel", "retry"];

/// `function` is the chunk's own, or [`WATCH`].
pub fn claim(probe: &Probe, chunk: &Chunk, function: &str) -> Result<Option<Claim>> {
    if function == WATCH {
        Claim::of_hook(probe, &chunk.state(), &format!("{}.{WATCH}", chunk.module))
    } else {
        Claim::of(probe, PythonKind::States, &chunk.state())
    }
}

/// Whether Python may define `function` of the chunk's module. Where that cannot be told, it may.
pub fn is_claimed(probe: &Probe, chunk: &Chunk, function: &str) -> bool {
    !matches!(claim(probe, chunk, function), Ok(None))
}

/// As [`super::find`], for `function` of the chunk's module.
pub fn find(probe: &Probe, chunk: &Chunk, function: &str) -> Result<Custom<Dict>> {
    find_claimed(probe, claim(probe, chunk, function)?, PythonKind::States, &format!("{}.{function}", chunk.module))
}

/// Runs `function` of the chunk's module, with the chunk's `args` as they are once their slots are filled.
pub fn run(host: &Host, chunk: &Chunk, function: &str, args: Dict, mode: Mode) -> Result<Outcome> {
    let mut low = low_of(host, &Chunk { args, function: function.into(), ..chunk.clone() });
    if function == WATCH {
        let summary = |chunk: &Chunk| {
            dict! { "state" => &chunk.module, "fun" => &chunk.function, "__id__" => &chunk.id, "name" => chunk.name() }
        };
        let watched: Value = host.triggers().map(summary).collect();
        low.extend(dict! { "sfun" => &chunk.function, "__reqs__" => dict! { "watch" => watched } });
    }

    let name = format!("{}.{function}", chunk.module);
    let is_for_engine = |key: &&Value| key.as_str().is_some_and(|key| is_option(key) || is_requisite(key));
    let for_engine: Value = low.keys().filter(is_for_engine).collect();
    let details = || {
        dict! {
            "low" => low,
            "for_engine" => for_engine,
            "test" => mode == Mode::Test,
            "aggregate" => &host.python().state_aggregate,
        }
    };
    match if_claimed(host, claim(host, chunk, function)?, &name, "state", details)? {
        Custom::Found(mut reply) => Ok(outcome_of(super::mapping(reply.remove("value").unwrap_or_default()))),
        Custom::Absent(reason) => Err(CallError::failed(format_args!("{name} is no longer available: {reason}"))),
    }
}

fn is_requisite(key: &str) -> bool {
    RequisiteKind::WRITTEN.iter().any(|(keyword, _)| *keyword == key)
}

/// Salt's "low chunk", which a state sees as `__low__`. Its requisites name their states by ID.
pub fn low_of(probe: &Probe, chunk: &Chunk) -> Dict {
    let mut low = chunk.args.clone();
    for (keyword, kind) in RequisiteKind::WRITTEN {
        let named = |target: &Chunk| dict! { &target.module => &target.id };
        let targets: Vec<_> = probe.requisites_of(chunk, &[kind]).map(named).collect();
        if !targets.is_empty() {
            low.insert(keyword, targets);
        }
    }
    low.extend(dict! {
        "state" => &chunk.module,
        "fun" => &chunk.function,
        "__id__" => &chunk.id,
        "__sls__" => &chunk.sls,
        "__env__" => &chunk.saltenv,
    });
    low
}

/// The results so far, by their tags.
#[derive(Default)]
struct Results(Mutex<Dict>);

/// For `__running__`.
pub fn note_result(probe: &Probe, chunk: &Chunk, result: &StateResult) {
    if probe.python().is_in_use() {
        probe.memo::<Results>().0.lock().insert(chunk.tag(), result.clone().into_dict());
    }
}

/// Those of this run alone, and not of one around it or within it.
pub fn results_so_far(probe: &Probe) -> Dict {
    let tags: HashSet<Value> = probe.chunks().iter().map(|chunk| chunk.tag().into()).collect();
    probe.memo::<Results>().0.lock().iter().filter(|(tag, _)| tags.contains(*tag)).collect()
}

/// For `mod_aggregate`: the later states of the module in hand that are sure to run, and need wait for nothing more.
pub fn companions(probe: &Probe) -> Value {
    let Some(own) = probe.chunk() else { return Value::List(Vec::new()) };
    let results = results_so_far(probe);
    let has_succeeded = |chunk: &Chunk| {
        results.get(chunk.tag().as_str()).is_some_and(|result| result.get("result") != Some(&Value::Bool(false)))
    };
    let kinds = RequisiteKind::WRITTEN.into_iter().map(|(_, kind)| kind).chain([RequisiteKind::Prerequired]);
    let others = Vec::from_iter(kinds.filter(|kind| !WAITING.contains(kind)));
    let is_ready = |chunk: &&Chunk| {
        chunk.module == own.module
            && !OWN_TURN.iter().any(|key| chunk.args.contains_key(*key))
            && !probe.has_requisite(chunk, &others)
            && probe.requisites_of(chunk, &WAITING).all(has_succeeded)
    };
    let later = probe.chunks().iter().skip_while(|chunk| !std::ptr::eq(*chunk, own)).skip(1);
    later.filter(is_ready).map(|chunk| low_of(probe, chunk)).collect()
}

/// Reads the mapping that a Salt state returns. A failed `sub_state_run` fails the whole.
fn outcome_of(mut returned: Dict) -> Outcome {
    let mut take = |key: &str| returned.remove(key).unwrap_or_default();
    let lines = |value: Value| Vec::from_iter(value.as_items().iter().map(Value::to_string));
    let result = take("result");
    let changes = super::mapping(take("changes"));
    let mut comment = lines(take("comment"));
    let warnings = lines(take("warnings"));

    let parts = returned.get("sub_state_run").map(Value::as_items).unwrap_or_default();
    let failed: Vec<_> = parts.iter().filter(|part| part.get("result") == Some(&Value::Bool(false))).collect();
    comment.extend(failed.iter().filter_map(|part| part.get("comment")).map(Value::to_string));

    let verdict = if !failed.is_empty() {
        Verdict::Failed
    } else if result.is_none() {
        Verdict::Pending
    } else if result.is_truthy() {
        Verdict::Succeeded
    } else {
        Verdict::Failed
    };
    Outcome { verdict, changes, comment: comment.join("\n"), warnings, extra: returned }
}

/// For `__states__`. As in Salt, conditions and requisites among the arguments have no effect.
pub fn run_built_in(host: &Host, name: &str, mut args: Args, mode: Mode) -> Result<Dict> {
    let (module, function) = name.split_once('.').unwrap_or((name, ""));
    args.keywords.retain(|key, _| !key.to_string().starts_with("__"));
    let state = if function == WATCH {
        let woken = args.keywords.remove("sfun").context(|| format!("{name} needs sfun, the state to wake"))?;
        registry::state(module, &woken.to_string())?.on_watch.context(|| format!("{module}.{woken} cannot be woken"))?
    } else {
        registry::state(module, function)?
    };

    let state_name = args.positional.first().or(args.keywords.get("name")).cloned();
    let host = host.for_inner_state(module, function, &args.keywords);
    let args = Args { positional: args.positional, ..state_arguments(&args.keywords, &state.signature) };
    let warnings = if function == WATCH { Vec::new() } else { state.signature.check(&args)? };
    for warning in warnings {
        host.log(Level::Warning, format!("{name}: {warning}"));
    }

    let plan = (state.plan)(&host, args).unwrap_or_else(Plan::from);
    let Outcome { verdict, changes, comment, .. } = plan::settle(plan, mode, &host);
    Ok(dict! { "name" => state_name, "result" => verdict.as_result(), "changes" => changes, "comment" => comment })
}

/// What `__states__` offers of brine's own, with `mod_watch` for each module that has a state to wake.
pub fn built_in_names() -> Vec<String> {
    let mut names = Vec::new();
    for (name, _) in registry::state_signatures() {
        let (module, function) = name.split_once('.').unwrap_or_default();
        if registry::state(module, function).is_ok_and(|state| state.on_watch.is_some()) {
            names.push(format!("{module}.{WATCH}"));
        }
        names.push(name);
    }
    names
}

/// The modules that were warned of.
#[derive(Default)]
struct Warned(Mutex<HashSet<String>>);

/// Salt's `user` states call its `user` functions, and so would use an override. brine's do the work themselves.
pub fn warn_of_unused_override(host: &Host, module: &str) {
    let is_override = |name: &String| name.split('.').next() == Some(module) && registry::function(name).is_some();
    if let Some(name) = host.python().claims(PythonKind::Modules).find(is_override)
        && !registry::takes_provider(module)
        && !registry::state_module(module).any(|part| part.traits.stands_alone)
        && host.memo::<Warned>().0.lock().insert(module.into())
    {
        host.log(Level::Warning, format!("brine's {module} states do not call the custom function {name}"));
    }
}
