//! Custom states, which decide for themselves what test mode means, and the built-in ones that they call.

use std::collections::HashSet;

use brine_data::{Dict, Value, dict};
use brine_wire::{Args, CallError, Chunk, Context, Level, Mode, Outcome, PythonKind, Result, Verdict};
use parking_lot::Mutex;

use super::{Custom, if_claimed};
use crate::engine::{is_option, state_arguments};
use crate::{Host, Plan, plan, registry};

/// The name of a state module's watch function.
pub const WATCH: &str = "mod_watch";

/// Runs `function` of the chunk's module, with the chunk's `args` as they are once their slots are filled.
pub fn run(host: &Host, chunk: &Chunk, function: &str, args: Dict, mode: Mode) -> Result<Outcome> {
    let state_keys: Value = args.keys().filter(|key| !key.as_str().is_some_and(is_option)).collect();

    // This is Salt's "low chunk", which a state sees as `__low__`.
    let mut low = args;
    low.extend(dict! {
        "state" => &chunk.module,
        "fun" => function,
        "__id__" => &chunk.id,
        "__sls__" => &chunk.sls,
        "__env__" => &chunk.saltenv,
    });
    if function == WATCH {
        let summary = |chunk: &Chunk| {
            dict! { "state" => &chunk.module, "fun" => &chunk.function, "__id__" => &chunk.id, "name" => chunk.name() }
        };
        let watched: Value = host.triggers().map(summary).collect();
        low.extend(dict! { "sfun" => &chunk.function, "__reqs__" => dict! { "watch" => watched } });
    }

    let name = format!("{}.{function}", chunk.module);
    let details = || dict! { "low" => low, "own" => state_keys, "test" => mode == Mode::Test };
    match if_claimed(host, PythonKind::States, &name, "state", details)? {
        Custom::Found(mut reply) => Ok(outcome_of(super::mapping(reply.remove("value").unwrap_or_default()))),
        Custom::Absent(reason) => Err(CallError::failed(format_args!("{name} is no longer available: {reason}"))),
    }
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
    let result = match verdict {
        Verdict::Succeeded => Some(true),
        Verdict::Failed => Some(false),
        Verdict::Pending => None,
    };
    Ok(dict! { "name" => state_name, "result" => result, "changes" => changes, "comment" => comment })
}

/// What `__states__` offers of brine's own, with `mod_watch` for each module that has a state to wake.
pub fn built_in_names() -> Value {
    let mut names = Vec::new();
    for (name, _) in registry::state_signatures() {
        let (module, function) = name.split_once('.').unwrap_or_default();
        if registry::state(module, function).is_ok_and(|state| state.on_watch.is_some()) {
            names.push(format!("{module}.{WATCH}"));
        }
        names.push(name);
    }
    names.into()
}

/// The modules that were warned of.
#[derive(Default)]
struct Warned(Mutex<HashSet<String>>);

/// Salt's `pkg` states call its `pkg` functions, and so would use an override. brine's do the work themselves.
pub fn warn_of_unused_override(host: &Host, module: &str) {
    let is_override = |name: &String| name.split('.').next() == Some(module) && registry::function(name).is_some();
    if let Some(name) = host.python().claims(PythonKind::Modules).find(is_override)
        && !registry::state_module(module).any(|part| part.traits.stands_alone)
        && host.memo::<Warned>().0.lock().insert(module.into())
    {
        host.log(Level::Warning, format!("brine's {module} states do not call the custom function {name}"));
    }
}
