//! States that call execution functions.

use brine_data::{Dict, Value};
use brine_macros::state;
use brine_wire::{Args, CallError, Chunk, Kwargs, Level, PythonKind, Result, Returned, dry_run, fail};

use crate::python::{self, Custom};
use crate::registry::{self, module};
use crate::{Host, Plan, Probe, Report};

module!(State "module" contends Nothing, stands_alone: run, wait);

/// Call functions, each written as `module.function:` with a list of its arguments.
///
/// In the older syntax `name` is the function, and its arguments stand beside it, with `m_` before one called `name`.
#[state(calls = named_calls, on_watch = woken, relays, lacks(returner))]
fn run(probe: &Probe, name: String, arguments: Kwargs) -> Result<Plan> {
    let mut calls = Dict::new();
    let mut others = Dict::new();
    for (key, value) in arguments.0 {
        if key.to_string().contains('.') {
            calls.insert(key, value);
        } else {
            others.insert(key, value);
        }
    }

    // An argument of the older syntax may have a dot in its name, and one of the newer may be a stray.
    if calls.is_empty() || (!others.is_empty() && argspec(probe, &name).is_ok()) {
        return in_older_syntax(probe, name, others.into_iter().chain(calls).collect());
    }

    refuse_stray_test(&others)?;
    let names: Vec<_> = calls.keys().map(function_of).collect();
    // A function that does not exist fails the state before any is called.
    for name in &names {
        argspec(probe, name)?;
    }

    let plural = if names.len() > 1 { "s" } else { "" };
    let forecast = Report::new(format!("Function{plural} {} to be executed.", names.join(", ")), Dict::new());
    let mut plan = Plan::pending(forecast, move |host, report| call_all(host, &calls, report));
    for key in others.keys() {
        plan = plan.warning(format!("the argument '{key}' is no function and has no effect"));
    }
    Ok(plan)
}

/// Call functions only when a watched state has changed.
#[state(calls = named_calls, on_watch = woken, aliases(watch), relays, lacks(returner))]
fn wait(_name: String, _arguments: Kwargs) -> Result<Plan> {
    Ok(Plan::settled(""))
}

#[state]
fn woken(probe: &Probe, name: String, arguments: Kwargs) -> Result<Plan> {
    run(probe, name, arguments)
}

/// In the older syntax the arguments stand among the state's own, and are left out.
fn named_calls(chunk: &Chunk) -> Vec<(String, Args)> {
    let listed = chunk.args.iter().filter(|(key, _)| key.as_str().is_some_and(|key| key.contains('.')));
    let calls: Vec<_> = listed.map(|(key, args)| (function_of(key), Args::from_list(args.as_items()))).collect();
    if calls.is_empty() { vec![(chunk.name().to_string(), Args::default())] } else { calls }
}

/// A key may have a label after a colon, so that one function can be called twice.
fn function_of(key: &Value) -> String {
    key.to_string().split(':').next().unwrap_or_default().to_string()
}

/// A `test` that reaches no function would leave the call a real one.
fn refuse_stray_test(strays: &Dict) -> Result<()> {
    dry_run::refuse_unheeded_test(&Args::keywords(strays.clone()), &|_| false)
}

/// The state itself contends for nothing, so each call takes the turn that its function needs.
fn call_in_turn(host: &Host, name: &str, args: Args) -> Result<Returned> {
    host.in_turn(registry::function_contends(name), |host| host.call(name, args))
}

/// A failure does not stop the later calls. The comment names the failures first.
fn call_all(host: &Host, calls: &Dict, report: &mut Report) -> Result<()> {
    let mut failures = Vec::new();
    let mut successes = Vec::new();
    for (key, args) in calls {
        match call_listed(host, &function_of(key), key, args, report) {
            Ok(remark) => successes.push(remark),
            Err(remark) => failures.push(remark),
        }
    }

    let has_failed = !failures.is_empty();
    report.say([failures, successes].concat().join(", "));
    if has_failed { Err(CallError::failed("")) } else { Ok(()) }
}

/// The remark on a success or on a failure.
fn call_listed(host: &Host, name: &str, key: &Value, args: &Value, report: &mut Report) -> Result<String, String> {
    let returned = call_in_turn(host, name, Args::from_list(args.as_items()))
        .map_err(|error| format!("'{key}' failed: {error}"))?;
    let succeeded = has_succeeded(name, &returned);
    let value = returned.value;
    let remark = value.get("comment").map(Value::to_string);
    if !succeeded {
        return Err(format!("'{key}' failed: {}", remark.unwrap_or_else(|| value.to_string())));
    }
    let remark = if value.as_dict().is_some() { remark.unwrap_or("Success".into()) } else { value.to_string() };
    report.change(key, value);
    Ok(format!("{key}: {remark}"))
}

fn in_older_syntax(probe: &Probe, name: String, given: Dict) -> Result<Plan> {
    let (args, unused) = arguments_for(probe, &argspec(probe, &name)?, given);
    refuse_stray_test(&unused)?;
    let forecast = Report::new(format!("Module function {name} is set to execute"), Dict::new());
    let unused: Vec<_> = unused.keys().map(|key| format!("{name} has no argument '{key}'; it is not passed")).collect();
    let mut plan = Plan::pending(forecast, move |host, report| {
        let returned = call_in_turn(host, &name, args)?;
        let succeeded = has_succeeded(&name, &returned);
        if succeeded && returned.retcode != 0 {
            host.log(
                Level::Info,
                format!("{name} ended with retcode {}, which module.run does not count", returned.retcode),
            );
        }
        report.change("ret", returned.value);
        report.say(format!("Module function {name} executed"));
        if succeeded { Ok(()) } else { Err(CallError::failed("")) }
    });
    for warning in unused {
        plan = plan.warning(warning);
    }
    Ok(plan)
}

/// The function's arguments from among the state's, and those that are left over.
fn arguments_for(probe: &Probe, argspec: &Value, mut given: Dict) -> (Args, Dict) {
    let mut args = Args::default();
    let declared = argspec.get("args").map(Value::as_items).unwrap_or_default();
    for parameter in declared.iter().map(Value::to_string) {
        let mut value = given.remove(&format!("m_{parameter}")).or_else(|| given.remove(&parameter));
        // The engine keeps back what any state may have, such as `runas`; here the function has a claim on it too.
        if value.is_none() && parameter != "name" {
            value = probe.chunk().and_then(|chunk| chunk.args.get(parameter.as_str())).cloned();
        }
        if let Some(value) = value {
            args.keywords.insert(parameter, value);
        }
    }

    args.positional.extend_from_slice(given.remove("args").unwrap_or_default().as_items());
    if let Some(Value::Dict(more)) = given.remove("kwargs") {
        args.keywords.extend(more);
    }
    // Values for `*args` follow the named parameters, which must then go by position too.
    if !args.positional.is_empty() {
        let mut leading: Vec<_> =
            declared.iter().map_while(|parameter| args.keywords.shift_remove(parameter)).collect();
        leading.append(&mut args.positional);
        args.positional = leading;
    }
    (args, given)
}

/// Fails where neither the shim nor the controller has the function.
fn argspec(probe: &Probe, name: &str) -> Result<Value> {
    let reason = match python::find(probe, PythonKind::Modules, name)? {
        Custom::Found(mut described) => return Ok(described.remove("argspec").unwrap_or_default()),
        Custom::Absent(reason) => reason,
    };
    if let Some(function) = registry::function(name) {
        return Ok(function.signature.argspec().into());
    }
    let known = probe.controller().call("sys.argspec", Args::positional([name]))?.value;
    match known.get(name) {
        Some(argspec) => Ok(argspec.clone()),
        None if !reason.is_empty() => fail!("Module function {name} is not available: {reason}"),
        None => {
            let built_in = registry::function_signatures().into_iter().map(|(name, _)| name);
            let hint = brine_data::suggest::hint(name, built_in.chain(probe.python().claims(PythonKind::Modules)));
            fail!("Module function {name} is not available in brine{hint}")
        }
    }
}

/// A nested run that did not compile, or was refused, gives a list of messages and a retcode.
fn has_succeeded(function: &str, returned: &Returned) -> bool {
    is_success(&returned.value) && !(function.starts_with("state.") && returned.retcode != 0)
}

/// Not False, and no mapping with a false `result` or a `retcode` other than 0, at any depth.
fn is_success(value: &Value) -> bool {
    let Value::Dict(dict) = value else { return value.as_bool() != Some(false) };
    dict.iter().all(|(key, value)| match (key.as_str(), value) {
        (Some("result"), Value::Bool(result)) => *result,
        (Some("retcode"), retcode) => *retcode == Value::Int(0),
        (_, nested) => nested.as_dict().is_none() || is_success(nested),
    })
}
