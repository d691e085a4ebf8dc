//! The `status` functions: how the host is doing, from `/proc`.

use std::path::PathBuf;

use brine_data::{Dict, Value, dict, glob};
use brine_macros::function;
use brine_wire::{Context, Result, Varargs};

use crate::Probe;
use crate::host::files::user_name;
use crate::host::kernel::{self, fields};
use crate::host::process::Command;
use crate::host::processes;
use crate::modules::{mount, timezone};
use crate::registry::module;

module!(Function "status": uptime, loadavg, cpustats, meminfo, cpuinfo, diskstats, netdev, netstats, vmstats,
    diskusage, nproc, procs, pid, w, version, time, all_status);

const CPU_TIMES: &str = "user nice system idle iowait irq softirq steal";
const DISK_COUNTERS: &str = "major minor device reads_issued reads_merged sectors_read ms_spent_reading \
    writes_completed writes_merged sectors_written ms_spent_writing io_in_progress ms_spent_in_io \
    weighted_ms_spent_in_io";
const INTERFACE_COUNTERS: &str = "iface rx_bytes rx_packets rx_errs rx_drop rx_fifo rx_frame rx_compressed \
    rx_multicast tx_bytes tx_packets tx_errs tx_drop tx_fifo tx_colls tx_carrier tx_compressed";

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// A word that is no number stays text.
fn number(word: &str) -> Value {
    word.parse::<i128>().map(Value::from).or(word.parse::<f64>().map(Value::from)).unwrap_or_else(|_| word.into())
}

/// Pairs each word of `labels` with that of `values` in the same place.
fn labelled(labels: &str, values: &str) -> Dict {
    labels.split_whitespace().zip(values.split_whitespace().map(number)).collect()
}

/// Each line of a table, under its value in the column `key`.
fn keyed(text: &str, labels: &str, key: &str) -> Dict {
    text.lines().map(|line| labelled(labels, line)).map(|row| (row.get(key).cloned(), row)).collect()
}

/// How long the host has been up, and since when.
#[function(reads_only)]
fn uptime(probe: &Probe) -> Result<Dict> {
    let seconds: i64 =
        kernel::read("/proc/uptime").split('.').next().unwrap_or_default().parse().context(|| "/proc/uptime")?;
    let since =
        jiff::Timestamp::now().checked_sub(jiff::SignedDuration::from_secs(seconds)).context(|| "/proc/uptime")?;
    let mut uptime = dict! { "seconds" => seconds, "days" => seconds / DAY, "since_t" => since.as_second() };
    uptime.insert("since_iso", since.strftime("%Y-%m-%dT%H:%M:%S%.6f").to_string());
    uptime.insert("time", format!("{}:{}", seconds % DAY / HOUR, seconds % HOUR / MINUTE));
    if let Ok(sessions) = probe.inspect(&Command::new("who")) {
        uptime.insert("users", sessions.text().lines().count());
    }
    Ok(uptime)
}

/// The load averages over 1, 5 and 15 minutes.
#[function(reads_only)]
fn loadavg(_probe: &Probe) -> Result<Dict> {
    Ok(labelled("1-min 5-min 15-min", &kernel::read("/proc/loadavg")))
}

/// The kernel's counts of processor time and interrupts.
#[function(reads_only)]
fn cpustats(_probe: &Probe) -> Result<Dict> {
    let statistic = |(name, values): (&str, &str)| {
        let mut numbers = values.split_whitespace().map(number);
        let value: Value = match name {
            "cpu" => labelled(CPU_TIMES, values).into(),
            "intr" => dict! { "total" => numbers.next(), "irqs" => numbers.collect::<Value>() }.into(),
            "softirq" => dict! { "total" => numbers.next(), "softirqs" => numbers.collect::<Value>() }.into(),
            _ => numbers.next().into(),
        };
        (name.to_owned(), value)
    };
    Ok(kernel::read("/proc/stat").lines().filter_map(|line| line.split_once(' ')).map(statistic).collect())
}

/// The kernel's figures on memory, each with its unit.
#[function(reads_only)]
fn meminfo(_probe: &Probe) -> Result<Dict> {
    let figure = |text: &str| ["value", "unit"].into_iter().zip(text.split(' ')).collect::<Dict>();
    Ok(fields(&kernel::read("/proc/meminfo")).map(|(name, text)| (name, figure(text))).collect())
}

/// Describe the last processor.
#[function(reads_only)]
fn cpuinfo(_probe: &Probe) -> Result<Dict> {
    let typed = |name: &str, text: &str| if name == "flags" { text.split(' ').collect() } else { Value::from(text) };
    Ok(fields(&kernel::read("/proc/cpuinfo")).map(|(name, text)| (name, typed(name, text))).collect())
}

/// The counts of reads and writes on each disk.
#[function(reads_only)]
fn diskstats(_probe: &Probe) -> Result<Dict> {
    Ok(keyed(&kernel::read("/proc/diskstats"), DISK_COUNTERS, "device"))
}

/// The counts of traffic on each interface.
#[function(reads_only)]
fn netdev(_probe: &Probe) -> Result<Dict> {
    let rows: String =
        fields(&kernel::read("/proc/net/dev")).map(|(name, counts)| format!("{name} {counts}\n")).collect();
    Ok(keyed(&rows, INTERFACE_COUNTERS, "iface"))
}

/// The kernel's extended counts for each protocol.
#[function(reads_only)]
fn netstats(_probe: &Probe) -> Result<Dict> {
    let text = kernel::read("/proc/net/netstat");
    // Each protocol has a line of labels, and then one of values.
    let labels = fields(&text).step_by(2);
    let values = fields(&text).skip(1).step_by(2);
    Ok(labels.zip(values).map(|((protocol, labels), (_, values))| (protocol, labelled(labels, values))).collect())
}

/// The kernel's counts for virtual memory.
#[function(reads_only)]
fn vmstats(_probe: &Probe) -> Result<Dict> {
    let text = kernel::read("/proc/vmstat");
    Ok(text.lines().filter_map(|line| line.split_once(' ')).map(|(name, count)| (name, number(count))).collect())
}

/// The total and available bytes at each given path or type of file system, or at all.
#[function(reads_only)]
fn diskusage(_probe: &Probe, args: Varargs) -> Result<Dict> {
    let (paths, types): (Vec<_>, Vec<_>) = args.0.iter().map(Value::to_string).partition(|arg| arg.starts_with('/'));
    let is_meant = |fstype: &str| args.0.is_empty() || types.iter().any(|pattern| glob::matches(pattern, fstype));
    let mounted = mount::active().into_iter().filter(|mount| is_meant(&mount.fstype)).map(|mount| mount.point);
    let usage = |path: PathBuf| {
        let found = rustix::fs::statvfs(&path).ok()?;
        let bytes = |blocks: u64| blocks.saturating_mul(found.f_frsize);
        Some((path, dict! { "available" => bytes(found.f_bavail), "total" => bytes(found.f_blocks) }))
    };
    Ok(paths.iter().map(PathBuf::from).chain(mounted).filter_map(usage).collect())
}

/// The number of processors.
#[function(reads_only)]
fn nproc(probe: &Probe) -> Result<Option<Value>> {
    Ok(probe.grains().get("num_cpus").cloned())
}

/// The user and the command of each process, by its id.
#[function(reads_only)]
fn procs(_probe: &Probe) -> Result<Dict> {
    let described = |process: processes::Process| {
        (process.pid.to_string(), dict! { "user" => user_name(process.uid), "cmd" => process.command_line() })
    };
    Ok(processes::all().into_iter().map(described).collect())
}

/// The ids of the processes whose command matches a regular expression, one a line.
#[function(reads_only)]
fn pid(_probe: &Probe, sig: String) -> Result<String> {
    Ok(processes::matching(&sig)?.iter().map(|process| process.pid.to_string()).collect::<Vec<_>>().join("\n"))
}

/// Describe each login session.
#[function(reads_only)]
fn w(probe: &Probe) -> Result<Vec<Dict>> {
    let session = |line: &str| {
        let mut words = line.split_whitespace();
        let mut session: Dict = ["user", "tty", "login", "idle", "jcpu", "pcpu"].into_iter().zip(&mut words).collect();
        session.insert("what", words.collect::<Vec<_>>().join(" "));
        session
    };
    Ok(probe.inspect(&Command::new("w").arg("-fh"))?.checked()?.text().lines().map(session).collect())
}

/// The kernel's version line.
#[function(reads_only)]
fn version(_probe: &Probe) -> Result<String> {
    Ok(kernel::read("/proc/version"))
}

/// The host's local time, in a `strftime` format.
#[function(reads_only)]
fn time(_probe: &Probe, #[default("%A, %d. %B %Y %I:%M%p")] format: String) -> Result<String> {
    jiff::fmt::strtime::format(format.replace("%f", "%6f"), &timezone::now()?).context(|| "the format")
}

/// All of the above that need no argument.
#[function(reads_only)]
fn all_status(probe: &Probe) -> Result<Dict> {
    Ok(dict! {
        "cpuinfo" => cpuinfo(probe)?,
        "cpustats" => cpustats(probe)?,
        "diskstats" => diskstats(probe)?,
        "diskusage" => diskusage(probe, Varargs(Vec::new()))?,
        "loadavg" => loadavg(probe)?,
        "meminfo" => meminfo(probe)?,
        "netdev" => netdev(probe)?,
        "netstats" => netstats(probe)?,
        "uptime" => uptime(probe)?,
        "vmstats" => vmstats(probe)?,
        "w" => w(probe)?,
    })
}
