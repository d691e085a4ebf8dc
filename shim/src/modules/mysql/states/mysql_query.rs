//! SQL of the user's own.

use std::path::Path;

use brine_data::{Dict, Value};
use brine_macros::{Params, state};
use brine_wire::{CallError, Context, Result, fail};

use crate::host::files::{self, Access};
use crate::modules::mysql::client::Server;
use crate::modules::mysql::databases;
use crate::modules::mysql::functions::{check_flags, timed};
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::source::{self, Content, Verification};
use crate::{Host, Plan, Probe};

module!(State "mysql_query": run, run_file);

#[derive(Params)]
struct Options {
    output: Option<String>,
    grain: Option<String>,
    key: Option<String>,
    #[default(true)]
    overwrite: bool,
    #[default(true)]
    check_db_exists: bool,
    client_flags: Vec<String>,
    #[flatten]
    server: Server,
}

/// Where the result is kept.
enum Output {
    Nowhere,
    File(String),
    Grain { name: String, key: Option<String> },
}

impl Output {
    fn is_there(&self, probe: &Probe) -> bool {
        match self {
            Self::Nowhere => false,
            Self::File(path) => Path::new(path).is_file(),
            Self::Grain { name, key } => {
                let grains = probe.grains();
                grains.get(name.as_str()).is_some_and(|grain| key.as_ref().is_none_or(|key| grain.get(key).is_some()))
            }
        }
    }

    fn store(&self, host: &Host, result: Dict) -> Result<()> {
        match self {
            Self::Nowhere => Ok(()),
            Self::File(path) => {
                let rows =
                    result.get("results").map(|rows| rows.as_items().iter().filter_map(Value::as_dict).collect());
                let rows: Vec<&Dict> = rows.unwrap_or(vec![&result]);
                let lines: String =
                    rows.into_iter().flatten().map(|(name, value)| format!("{name}:{value}\n")).collect();
                host.write_file(Path::new(path), lines, Access::KEEP)
            }
            Self::Grain { name, key: None } => host.store_grains(&[(name.into(), Some(result.into()))]),
            Self::Grain { name, key: Some(key) } => {
                let mut grain = host.grains().get_dict(name).cloned().unwrap_or_default();
                grain.insert(key, result);
                host.store_grains(&[(name.into(), Some(grain.into()))])
            }
        }
    }
}

enum Sql {
    Query(String),
    File(Content),
}

fn plan(probe: &Probe, database: &str, sql: Sql, options: Options) -> Result<Plan> {
    let Options { output, grain, key, overwrite, check_db_exists, client_flags, server } = options;
    check_flags(&client_flags)?;
    let (output, kind, place) = match output {
        None => (Output::Nowhere, "", String::new()),
        Some(word) if word == "grain" => {
            let name = grain.context(|| "output: grain needs the argument 'grain'")?;
            if key.is_some() && probe.grains().get(name.as_str()).is_some_and(|grain| grain.as_dict().is_none()) {
                fail!("the grain '{name}' is no mapping, and so cannot take a key");
            }
            let place = key.as_ref().map_or(name.clone(), |key| format!("{name}:{key}"));
            (Output::Grain { name, key }, "Grain", place)
        }
        Some(path) => (Output::File(path.clone()), "File", path),
    };
    if check_db_exists && databases::find(probe, &server, database)?.is_none() {
        return Err(CallError::blocked(format_args!("Database {database} is not present")));
    }
    if !overwrite && output.is_there(probe) {
        return Ok(Plan::settled(format!("No execution needed. {kind} {place} already set")));
    }
    // With no file to show that it ran, a query would run again.
    if kind == "File" && !files::parent(Path::new(&place)).is_dir() {
        return Err(CallError::blocked(format_args!("the folder of {place} does not exist")));
    }

    let (storing, change) = match output {
        Output::Nowhere => ("not storing result".into(), "Executed".into()),
        Output::File(_) => (format!("storing result in file: {place}"), format!("Executed. Output into {place}")),
        Output::Grain { .. } => {
            (format!("storing result in grain: {place}"), format!("Executed. Output into grain: {place}"))
        }
    };
    let server = server.with("db", database);
    Ok(Plan::pending(remark(format!("Query would execute, {storing}")), move |host, report| {
        let run = || match &sql {
            Sql::Query(query) => server.run_query(host, query),
            Sql::File(file) => server.run_script(host, &file.read(host.controller())?),
        };
        let result = timed(&run, &|answer| answer.of_query(true))?;
        report.change("query", change);
        report.say(Value::from(result.clone()).to_string());
        output.store(host, result)
    }))
}

/// Run SQL. `output` is a file for the result, or the word `grain`; with `overwrite: False` the SQL runs only while
/// that is missing.
#[state(loose)]
fn run(probe: &Probe, _name: String, database: String, query: String, #[flatten] options: Options) -> Result<Plan> {
    plan(probe, &database, Sql::Query(query), options)
}

/// As `run`, with the SQL of a file or a URL.
#[state(loose)]
fn run_file(
    probe: &Probe,
    _name: String,
    database: String,
    query_file: String,
    #[flatten] options: Options,
) -> Result<Plan> {
    if query_file.starts_with('/') && !Path::new(&query_file).exists() {
        return Err(CallError::blocked(format_args!("File {query_file} does not exist")));
    }
    plan(probe, &database, Sql::File(source::fetch(probe, &query_file, None, &Verification::NONE)?), options)
}
