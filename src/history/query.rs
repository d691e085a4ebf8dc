//! Reads the history.

use brine_data::{Dict, Value, glob, json};
use brine_wire::{Context, MASK, Result};
use jiff::Timestamp;
use tokio::runtime::Handle;

use super::database::{Backend, Cell, Database};
use super::{entry, spool};
use crate::config::Config;

const JOB_COLUMNS: &str = "brine_jobs.run, jid, started, ended, about";
/// How many of a host's runs are read at a time, in the search for a change.
const PAGE: usize = 200;

pub struct Reader(Box<dyn Database>);

/// One command.
#[derive(Clone)]
pub struct Recorded {
    run: i64,
    pub jid: String,
    pub started: Timestamp,
    /// `None` for one that was killed, or is still going.
    pub ended: Option<Timestamp>,
    /// With Salt's keys, such as `Function`.
    pub about: Dict,
}

pub struct HostResult {
    pub host: String,
    pub succeeded: bool,
    pub value: Value,
}

pub struct Change {
    pub job: Recorded,
    pub time: Timestamp,
    /// Its `id`, `name`, `function` and `sls`.
    pub state: Dict,
    /// Otherwise its name is partly masked, and only could be the one.
    pub is_certain: bool,
}

impl Reader {
    /// `backend` is in place of the one that the settings name.
    pub fn open(config: &Config, runtime: &Handle, backend: Option<&str>) -> Result<Self> {
        let backend = backend.map_or(Ok(Backend::of(config)), Backend::named)?;
        let database = backend.open(config, runtime)?;
        for path in backend.spool(config).map(|folder| spool::files(&folder)).unwrap_or_default() {
            if let Err(error) = spool::deliver(&path, &*database) {
                tracing::warn!("the run in {} is not in the history yet: {error}", path.display());
            }
        }
        Ok(Self(database))
    }

    /// The oldest first.
    pub fn jobs(&self, from: Option<Timestamp>, to: Option<Timestamp>) -> Result<Vec<Recorded>> {
        let sql =
            format!("SELECT {JOB_COLUMNS} FROM brine_jobs WHERE started >= $1 AND started <= $2 ORDER BY started");
        let bounds = [from.unwrap_or(Timestamp::MIN), to.unwrap_or(Timestamp::MAX)];
        self.0.query(&sql, &bounds.map(|time| time.as_microsecond().into()))?.iter().map(|row| job(row)).collect()
    }

    /// Each with the hosts that it targeted, the oldest first. `--jid` may have given several the same.
    pub fn with_jid(&self, jid: &str) -> Result<Vec<(Recorded, Value)>> {
        let sql = format!("SELECT hosts, {JOB_COLUMNS} FROM brine_jobs WHERE jid = $1 ORDER BY started");
        let read = |row: &Vec<Cell>| match &row[..] {
            [Cell::Text(hosts), rest @ ..] => Ok((job(rest)?, json::load(hosts).context(damaged)?)),
            _ => None.context(damaged),
        };
        self.0.query(&sql, &[jid.into()])?.iter().map(read).collect()
    }

    pub fn results(&self, job: &Recorded) -> Result<Vec<HostResult>> {
        let sql = "SELECT host, succeeded, packed FROM brine_results WHERE run = $1 ORDER BY host";
        let read = |row: &Vec<Cell>| match &row[..] {
            [Cell::Text(host), Cell::Number(succeeded), Cell::Bytes(packed)] => {
                Ok(HostResult { host: host.clone(), succeeded: *succeeded == Some(1), value: entry::unpack(packed)? })
            }
            _ => None.context(damaged),
        };
        self.0.query(sql, &[job.run.into()])?.iter().map(read).collect()
    }

    pub fn changed_hosts(&self) -> Result<Vec<String>> {
        let cells = self.0.query("SELECT DISTINCT host FROM brine_changes ORDER BY host", &[])?.concat();
        Ok(cells.into_iter().filter_map(|cell| if let Cell::Text(host) = cell { Some(host) } else { None }).collect())
    }

    /// Those of the last `runs` runs that changed what `pattern` matches, the newest first.
    pub fn changes(&self, host: &str, pattern: &str, mut runs: usize) -> Result<Vec<Change>> {
        let sql = format!(
            "SELECT time, packed, {JOB_COLUMNS} FROM brine_changes JOIN brine_jobs ON brine_jobs.run = brine_changes.run
             WHERE host = $1 AND time < $2 ORDER BY time DESC LIMIT {PAGE}"
        );
        let mut changes = Vec::new();
        let mut before = i64::MAX;
        loop {
            let rows = self.0.query(&sql, &[host.into(), before.into()])?;
            for row in &rows {
                let [Cell::Number(Some(time)), Cell::Bytes(packed), rest @ ..] = &row[..] else {
                    return None.context(damaged);
                };
                if runs == 0 {
                    return Ok(changes);
                }
                let states = entry::unpack(packed)?;
                let mut is_found = false;
                for state in states.as_items().iter().filter_map(Value::as_dict) {
                    let is_certain = concerns(state, pattern);
                    if is_certain || may_concern(state, pattern) {
                        let mut state = state.clone();
                        state.remove("touched");
                        changes.push(Change { job: job(rest)?, time: timestamp(*time)?, state, is_certain });
                        is_found |= is_certain;
                    }
                }
                runs -= usize::from(is_found);
                before = *time;
            }
            if rows.len() < PAGE {
                return Ok(changes);
            }
        }
    }
}

fn concerns(state: &Dict, pattern: &str) -> bool {
    let pattern = without_last_slash(pattern);
    let is_removal = state.get_str("function") == Some("file.absent");
    names(state).any(|name| {
        name == pattern || glob::matches(pattern, name) || (is_removal && pattern.starts_with(&format!("{name}/")))
    })
}

/// A mask may stand for any text.
fn may_concern(state: &Dict, pattern: &str) -> bool {
    names(state).any(|name| name.contains(MASK) && name != MASK && glob::matches(name, without_last_slash(pattern)))
}

fn names(state: &Dict) -> impl Iterator<Item = &str> {
    let names = ["id", "name", "sls", "touched"].into_iter().filter_map(|key| state.get(key)).flat_map(Value::as_items);
    names.filter_map(Value::as_str).map(without_last_slash)
}

fn without_last_slash(path: &str) -> &str {
    if path.len() > 1 { path.trim_end_matches('/') } else { path }
}

fn job(row: &[Cell]) -> Result<Recorded> {
    let [Cell::Number(Some(run)), Cell::Text(jid), Cell::Number(Some(started)), Cell::Number(ended), Cell::Text(about)] =
        row
    else {
        return None.context(damaged);
    };
    Ok(Recorded {
        run: *run,
        jid: jid.clone(),
        started: timestamp(*started)?,
        ended: ended.map(timestamp).transpose()?,
        about: json::load(about).context(damaged)?.as_dict().cloned().context(damaged)?,
    })
}

fn timestamp(microseconds: i64) -> Result<Timestamp> {
    Timestamp::from_microsecond(microseconds).context(damaged)
}

fn damaged() -> &'static str {
    "a row of the history is damaged"
}
