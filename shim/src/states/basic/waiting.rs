//! States that change nothing, and succeed once a URL or a function gives the wanted answer.
//!
//! What they wait for is usually started by an earlier state, so test mode asks nothing and calls them pending.

use std::cmp::Ordering;
use std::thread::sleep;
use std::time::{Duration, Instant};

use brine_data::regex::Regex;
use brine_data::{Dict, Value};
use brine_macros::{Params, state};
use brine_wire::{Args, CallError, Contends, Context, ErrorKind, Kwargs, Module, Result, fail};

use crate::source::http::redact;
use crate::{Host, Plan, Report, State};

pub const HTTP: Module<State> =
    Module::new("http", &[query::DEFINITION, wait_for_successful_query::DEFINITION]).contending(Contends::Nothing);
pub const LOOP: Module<State> = Module::new("loop", &[until_no_eval::DEFINITION]).contending(Contends::Nothing);

#[derive(Params)]
struct Check {
    name: String,
    r#match: Option<String>,
    #[default("string")]
    match_type: String,
    status: Option<Value>,
    #[default("string")]
    status_type: String,
    request: Kwargs,
}

/// Succeed if the URL `name` answers with the text `match` and the `status`. It takes the keywords of `http.query`.
///
/// With `wait_for`, it tries again for up to so many seconds.
#[state]
fn query(wait_for: Option<f64>, #[default(0.2)] request_interval: f64, #[flatten] check: Check) -> Result<Plan> {
    wait_for_successful_query(wait_for.unwrap_or(0.0), request_interval, check)
}

/// As `http.query`, tried again every `request_interval` seconds for up to `wait_for` seconds.
#[state]
fn wait_for_successful_query(
    #[default(300)] wait_for: f64,
    #[default(0.2)] request_interval: f64,
    #[flatten] check: Check,
) -> Result<Plan> {
    if check.r#match.is_none() && check.status.is_none() {
        return Err(CallError::bad_argument("give 'match', 'status' or both"));
    }
    let (limit, pause) = (seconds(wait_for)?, seconds(request_interval)?);
    let forecast = Report::new(format!("{} would be queried", redact(&check.name)), Dict::new());
    Ok(Plan::pending(forecast, move |host, report| {
        repeat(host, limit, pause, || check.run(host))?;
        report.say("The answer is as expected");
        Ok(())
    }))
}

impl Check {
    fn run(&self, host: &Host) -> Result<()> {
        let mut keywords = self.request.0.clone();
        keywords.insert("status", true);
        let answer = host.call("http.query", Args { positional: vec![(&self.name).into()], keywords })?.value;
        let Some(body) = answer.get("body") else { fail!("{}", answer.get("error").unwrap_or(&answer)) };
        let code = answer.get("status").map(Value::to_string).unwrap_or_default();
        let is_wanted = |status: &Value| match self.status_type.as_str() {
            "string" | "list" => Ok(status.as_items().iter().any(|status| status.to_string() == code)),
            kind => matches(kind, &status.to_string(), &code),
        };
        match (&self.status, &self.r#match) {
            (Some(status), _) if !is_wanted(status)? => fail!("The status is {code}, and not {status}"),
            (None, _) if answer.get("error").is_some() => fail!("The status is {code}"),
            (_, Some(text)) if !matches(&self.match_type, text, &body.to_string())? => {
                fail!("Match text \"{text}\" was not found.")
            }
            _ => Ok(()),
        }
    }
}

fn matches(kind: &str, pattern: &str, text: &str) -> Result<bool> {
    match kind {
        "string" => Ok(text.contains(pattern)),
        "pcre" => {
            let found = Regex::new(pattern).and_then(|regex| Ok(regex.search(text)?.is_some()));
            found.map_err(CallError::bad_argument)
        }
        other => Err(CallError::bad_argument(format_args!("'{other}' is no way to match; use string or pcre"))),
    }
}

/// Call the function `name` every `period` seconds, until its answer and `expected` satisfy `compare_operator`:
/// `eq`, `ne`, `lt`, `le`, `gt`, `ge` or `contains`.
#[state]
fn until_no_eval(
    name: String,
    expected: Value,
    #[default("eq")] compare_operator: String,
    #[default(60)] timeout: f64,
    #[default(1)] period: f64,
    #[default(0)] init_wait: f64,
    args: Vec<Value>,
    kwargs: Option<Dict>,
) -> Result<Plan> {
    let is_met = comparison(&compare_operator)?;
    let (limit, pause, first_pause) = (seconds(timeout)?, seconds(period)?, seconds(init_wait)?);
    let forecast = Report::new(format!("Would have waited for \"{name}\" to produce \"{expected}\"."), Dict::new());
    let args = Args { positional: args, keywords: kwargs.unwrap_or_default() };
    Ok(Plan::pending(forecast, move |host, report| {
        sleep(first_pause);
        repeat(host, limit, pause, || {
            let answer = host.call(&name, args.clone())?.value;
            is_met(&answer, &expected).then_some(()).context(|| format!("{name} did not give the expected result"))
        })?;
        report.say(format!("{name} gave the expected result"));
        Ok(())
    }))
}

fn comparison(operator: &str) -> Result<fn(&Value, &Value) -> bool> {
    /// Only two numbers or two values of one kind have an order.
    fn order(left: &Value, right: &Value) -> Option<Ordering> {
        (left.kind() == right.kind() || left.as_f64().and(right.as_f64()).is_some()).then(|| left.total_cmp(right))
    }
    Ok(match operator {
        "eq" => |answer, expected| answer == expected,
        "ne" => |answer, expected| answer != expected,
        "lt" => |answer, expected| order(answer, expected).is_some_and(Ordering::is_lt),
        "le" => |answer, expected| order(answer, expected).is_some_and(Ordering::is_le),
        "gt" => |answer, expected| order(answer, expected).is_some_and(Ordering::is_gt),
        "ge" => |answer, expected| order(answer, expected).is_some_and(Ordering::is_ge),
        "contains" => |answer, expected| match (answer, expected) {
            (Value::Str(text), Value::Str(part)) => text.contains(part.as_str()),
            (Value::Dict(dict), key) => dict.keys().any(|known| known == key),
            (list, item) => list.as_list().is_some_and(|items| items.contains(item)),
        },
        other => return Err(CallError::unsupported(format_args!("brine lacks the compare_operator '{other}'"))),
    })
}

/// Gives the last failure where the time runs out. A mistake in the state itself ends the wait at once.
fn repeat(host: &Host, limit: Duration, pause: Duration, attempt: impl Fn() -> Result<()>) -> Result<()> {
    let start = Instant::now();
    let has_time = || start.elapsed().saturating_add(pause) < limit && !host.machine.is_interrupted();
    loop {
        match attempt() {
            Err(error) if error.kind == ErrorKind::Failed && has_time() => sleep(pause),
            last => return last,
        }
    }
}

fn seconds(count: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(count).map_err(CallError::bad_argument)
}
