//! The history of runs, in the shapes of Salt's job cache.

use brine_data::{Dict, Value, dict, glob};
use brine_macros::{Params, function};
use brine_wire::{FromArg, Result};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

use crate::history::{Change, Reader, Recorded};
use crate::matching;
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Runner "jobs": list_jobs, list_jobs_filter, list_job, print_job, lookup_jid, last_run, exit_success, last_changed);

const NO_SUCH_JOB: &str = "Cannot contact returner or no job with this jid";

/// `ext_source` is `local_cache` or `pgjsonb`, in place of `master_job_cache`.
fn open(scope: &Scope, ext_source: Option<String>) -> Result<Reader> {
    Reader::open(scope.config(), &scope.fleet.runtime, ext_source.as_deref().filter(|name| !name.is_empty()))
}

/// As in a jid, it is in UTC unless it has an offset.
struct Time(Timestamp);

impl FromArg for Time {
    fn from_arg(value: Value) -> Result<Self, String> {
        const DATES: [&str; 7] = ["%Y %b %d", "%Y %B %d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y/%m/%d"];
        const TIMES: [&str; 3] = ["", " %H:%M", " %H:%M:%S%.f"];
        let text = Vec::from_iter(value.to_string().replace(',', " ").split_whitespace()).join(" ");
        let written = |format: String| {
            let parts = BrokenDownTime::parse(format, &text).ok()?;
            parts.to_datetime().ok()
        };
        let mut formats = DATES.iter().flat_map(|date| TIMES.map(|time| format!("{date}{time}")));
        let in_utc = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok().or(formats.find_map(written))?).ok();
        let time = text.parse().ok().or_else(in_utc);
        time.map(Self).ok_or_else(|| "a time such as '2027-01-31 14:30' or '2027, Jan 31 14:30'".into())
    }
}

fn in_words(time: Timestamp) -> String {
    time.strftime("%Y, %b %d %H:%M:%S%.6f").to_string()
}

#[derive(Params)]
struct Search {
    search_metadata: Option<Dict>,
    search_function: Option<Value>,
    search_target: Option<Value>,
    start_time: Option<Time>,
    end_time: Option<Time>,
}

impl Search {
    fn jobs(&self, reader: &Reader) -> Result<Vec<Recorded>> {
        let bound = |time: &Option<Time>| time.as_ref().map(|Time(time)| *time);
        let mut jobs = reader.jobs(bound(&self.start_time), bound(&self.end_time))?;
        jobs.retain(|job| self.finds(&job.about));
        Ok(jobs)
    }

    fn finds(&self, about: &Dict) -> bool {
        let matches = |patterns: &Option<Value>, key: &str| {
            let Some(patterns) = patterns.as_ref().filter(|patterns| patterns.is_truthy()) else { return true };
            let values = about.get(key).map(Value::as_items).unwrap_or_default();
            let fits = |pattern: &String| values.iter().any(|value| glob::matches(pattern, &value.to_string()));
            matching::names(patterns).iter().any(fits)
        };
        let has_entry = |(key, value)| about.get_dict("Metadata").and_then(|metadata| metadata.get(key)) == Some(value);
        let metadata = self.search_metadata.as_ref().filter(|wanted| !wanted.is_empty());
        matches(&self.search_function, "Function")
            && matches(&self.search_target, "Target")
            && metadata.is_none_or(|wanted| wanted.iter().any(has_entry))
    }
}

fn in_brief(job: &Recorded) -> Dict {
    let mut about = job.about.clone();
    about.retain(|key, _| key != "Controller" && key != "Project");
    about.insert("StartTime", in_words(job.started));
    if job.ended.is_none() {
        about.insert("Unfinished", true);
    }
    about
}

/// Commands that share a jid count as one, and the later one's result of a host wins.
fn in_full(reader: &Reader, jid: &Value) -> Result<Dict> {
    let jobs = reader.with_jid(&jid.to_string())?;
    let Some((last, _)) = jobs.last() else {
        tracing::warn!("the history has no run {jid}; jobs.list_jobs lists those that it has");
        return Ok(dict! { "Error" => NO_SUCH_JOB, "StartTime" => "", "Result" => Dict::new() });
    };
    let mut hosts = indexmap::IndexSet::<&Value>::new();
    let mut results = Dict::new();
    for (job, targeted) in &jobs {
        hosts.extend(targeted.as_items());
        for result in reader.results(job)? {
            results.insert(result.host, dict! { "return" => result.value, "success" => result.succeeded });
        }
    }
    let mut full = last.about.clone();
    full.extend(in_brief(last));
    full.extend(last.ended.map(|ended| ("EndTime".into(), in_words(ended).into())));
    full.extend(dict! { "Minions" => Value::from_iter(hosts), "Result" => results });
    Ok(full)
}

fn with_outputter(data: Value, outputter: Option<String>) -> Value {
    match outputter {
        Some(name) => dict! { "outputter" => name, "data" => data }.into(),
        None => data,
    }
}

/// Return the runs of the history by jid, the oldest first. Functions and targets are searched with globs, and times are
/// in UTC.
#[function(offline, reads_history, ignores(display_progress))]
fn list_jobs(
    scope: &Scope,
    ext_source: Option<String>,
    outputter: Option<String>,
    #[flatten] search: Search,
) -> Result<Value> {
    let jobs: Dict = search.jobs(&open(scope, ext_source)?)?.iter().map(|job| (&job.jid, in_brief(job))).collect();
    Ok(with_outputter(jobs.into(), outputter))
}

/// Return the last `count` runs as a list.
#[function(offline, reads_history, ignores(filter_find_job, display_progress))]
fn list_jobs_filter(
    scope: &Scope,
    count: usize,
    #[keyword] ext_source: Option<String>,
    outputter: Option<String>,
) -> Result<Value> {
    let jobs = open(scope, ext_source)?.jobs(None, None)?;
    let with_jid = |job: &Recorded| Dict::from_iter(dict! { "JID" => &job.jid }.into_iter().chain(in_brief(job)));
    Ok(with_outputter(jobs[jobs.len().saturating_sub(count)..].iter().map(with_jid).collect(), outputter))
}

/// Return one run, with its hosts and the result of each.
#[function(offline, reads_history, ignores(display_progress))]
fn list_job(scope: &Scope, jid: Value, ext_source: Option<String>) -> Result<Dict> {
    let full = in_full(&open(scope, ext_source)?, &jid)?;
    Ok(dict! { "jid" => jid.to_string() }.into_iter().chain(full).collect())
}

/// As `jobs.list_job`, under the jid.
#[function(offline, reads_history)]
fn print_job(scope: &Scope, jid: Value, ext_source: Option<String>) -> Result<Dict> {
    Ok(dict! { jid.to_string() => in_full(&open(scope, ext_source)?, &jid)? })
}

/// Return each host's result of one run. `missing` adds the hosts that gave none.
#[function(offline, reads_history, explains, ignores(display_progress))]
fn lookup_jid(
    scope: &Scope,
    jid: Value,
    ext_source: Option<String>,
    #[default(true)] returned: bool,
    #[default(false)] missing: bool,
) -> Result<Dict> {
    let mut values = Dict::new();
    for (host, result) in by_host(in_full(&open(scope, ext_source)?, &jid)?) {
        match result.get("return") {
            Some(value) if returned => drop(values.insert(host, value)),
            None if missing => drop(values.insert(host, "Minion did not return")),
            _ => {}
        }
    }
    Ok(values)
}

/// Return whether each host of a run succeeded.
#[function(offline, reads_history)]
fn exit_success(scope: &Scope, jid: Value, ext_source: Option<String>) -> Result<Dict> {
    let hosts = by_host(in_full(&open(scope, ext_source)?, &jid)?);
    Ok(hosts.into_iter().map(|(host, result)| (host, result.get("success").is_some_and(Value::is_truthy))).collect())
}

/// With None for a host that has no result.
fn by_host(mut full: Dict) -> Dict {
    let targeted = full.remove("Minions").unwrap_or_default();
    let mut hosts: Dict = targeted.as_items().iter().map(|host| (host, Value::None)).collect();
    if let Some(Value::Dict(results)) = full.remove("Result") {
        hosts.extend(results);
    }
    hosts
}

/// As `jobs.print_job` for the last run that matches, or False if none does.
#[function(offline, reads_history, ignores(outputter, display_progress))]
fn last_run(
    scope: &Scope,
    ext_source: Option<String>,
    #[keyword] metadata: Option<Dict>,
    function: Option<Value>,
    target: Option<Value>,
) -> Result<Value> {
    let reader = open(scope, ext_source)?;
    let search = Search {
        search_metadata: metadata,
        search_function: function,
        search_target: target,
        start_time: None,
        end_time: None,
    };
    match search.jobs(&reader)?.last() {
        Some(job) => Ok(dict! { &job.jid => in_full(&reader, &job.jid.as_str().into())? }.into()),
        None => Ok(false.into()),
    }
}

/// Return when a state run last changed `name` on each host that `minion` matches, and who ran it. `name` is a state's
/// ID, name or SLS, a path or a package. Both may be globs. `count` gives that many runs.
#[function(offline, reads_history)]
fn last_changed(
    scope: &Scope,
    minion: String,
    name: String,
    #[default(1)] count: usize,
    ext_source: Option<String>,
) -> Result<Dict> {
    let reader = open(scope, ext_source)?;
    let describe = |Change { job, time, state, is_certain }| {
        let about = ["User", "Commit"].into_iter().filter_map(|key| Some((key.to_lowercase(), job.about.get(key)?)));
        let mut change = dict! { "time" => in_words(time), "jid" => &job.jid };
        change.extend(about.collect::<Dict>().into_iter().chain(state));
        if !is_certain {
            change.insert("uncertain", "its name is partly masked, and may be another");
        }
        change
    };
    let mut hosts = Dict::new();
    for host in reader.changed_hosts()?.into_iter().filter(|host| *host == minion || glob::matches(&minion, host)) {
        let changes = reader.changes(&host, &name, count)?;
        if !changes.is_empty() {
            hosts.insert(host, changes.into_iter().map(describe).collect::<Value>());
        }
    }
    if hosts.is_empty() {
        crate::output::notice(&format!("No state run in the history has changed '{name}' on '{minion}'."));
    }
    Ok(hosts)
}
