//! `loop.until_no_eval`, which changes nothing, and succeeds once a function gives the wanted answer.

use std::cmp::Ordering;
use std::thread::sleep;

use brine_data::{Dict, Value};
use brine_macros::state;
use brine_wire::{Args, CallError, Result, fail};

use crate::Plan;
use crate::plan::shapes::remark;
use crate::plan::waiting::{repeat, seconds};
use crate::registry::module;

module!(State "loop" contends Nothing, changes_nothing, never_drifts: until_no_eval);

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
    let limit = seconds(timeout)?;
    let pause = seconds(period)?;
    let first_pause = seconds(init_wait)?;

    let forecast = remark(format!("Would have waited for \"{name}\" to produce \"{expected}\"."));
    let args = Args { positional: args, keywords: kwargs.unwrap_or_default() };
    Ok(Plan::pending(forecast, move |host, report| {
        sleep(first_pause);
        repeat(host, limit, pause, || {
            let answer = host.call(&name, args.clone())?.value;
            if !is_met(&answer, &expected) {
                fail!("{name} did not give the expected result");
            }
            Ok(())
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
