//! Removes the oldest runs, by age and by size, in steps that are each short.

use brine_wire::Result;
use jiff::Timestamp;

use super::database::{Cell, Database, placeholders};
use crate::config::settings::History;

const STEP_RUNS: usize = 200;
const STEP_BYTES: i64 = 16 << 20;

/// Says whether there may be more to remove. The command's `own` run stays.
pub fn step(database: &dyn Database, settings: &History, own: i64) -> Result<bool> {
    let life = settings.life()?;
    let micros = i64::try_from(life.as_micros()).unwrap_or(i64::MAX);
    let oldest = if life.is_zero() { i64::MIN } else { Timestamp::now().as_microsecond().saturating_sub(micros) };
    let mut excess = excess(database, settings.size_limit()?)?;

    let sql = format!("SELECT run, started, size FROM brine_jobs WHERE run <> $1 ORDER BY started LIMIT {STEP_RUNS}");
    let mut runs = Vec::new();
    let mut bytes = 0;
    for row in database.query(&sql, &[own.into()])? {
        let [run, Cell::Number(Some(started)), Cell::Number(Some(size))] = &row[..] else { continue };
        if (*started >= oldest && excess <= 0) || bytes > STEP_BYTES {
            break;
        }
        runs.push(run.clone());
        bytes += size;
        excess -= size;
    }
    if runs.is_empty() {
        return Ok(false);
    }
    // The job goes last, so that a step which is cut short is done again.
    for table in ["brine_results", "brine_changes", "brine_jobs"] {
        database.query(&format!("DELETE FROM {table} WHERE run IN {}", placeholders(0, runs.len())), &runs)?;
    }
    Ok(runs.len() == STEP_RUNS || bytes > STEP_BYTES)
}

/// By how many bytes all runs are over the limit.
fn excess(database: &dyn Database, limit: u64) -> Result<i64> {
    if limit == 0 || !database.may_be_larger_than(limit)? {
        return Ok(0);
    }
    match database.query("SELECT CAST(sum(size) AS bigint) FROM brine_jobs", &[])?.concat()[..] {
        [Cell::Number(Some(size))] => Ok(size.saturating_sub_unsigned(limit)),
        _ => Ok(0),
    }
}
