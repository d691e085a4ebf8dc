//! The `http` states, which change nothing, and succeed once a URL gives the wanted answer.

use brine_data::Value;
use brine_data::regex::Regex;
use brine_macros::{Params, state};
use brine_wire::{Args, CallError, Kwargs, Result, fail};

use crate::plan::shapes::remark;
use crate::plan::waiting::{repeat, seconds};
use crate::registry::module;
use crate::source::url::redact;
use crate::{Host, Plan};

module!(State "http" contends Nothing, changes_nothing, never_drifts: query, wait_for_successful_query);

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
    let limit = seconds(wait_for)?;
    let pause = seconds(request_interval)?;
    let forecast = remark(format!("{} would be queried", redact(&check.name)));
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
