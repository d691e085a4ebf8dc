//! The `ps` functions: processes and what they use, from `/proc`.

use std::path::PathBuf;

use brine_data::regex::Regex;
use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{CallError, Context, Result};

use crate::host::files::user_name;
use crate::host::kernel::{self, fields};
use crate::host::process::Command;
use crate::host::processes::{self, Process};
use crate::modules::mount::{self, Mount};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "ps": get_pid_list, proc_info, pgrep, kill_pid, pkill, psaux, virtual_memory, swap_memory,
    total_physical_memory, num_cpus, boot_time, disk_usage, disk_partitions);

/// The processes whose name `matches`, or with `full` whose command does. The shim itself is never among them.
fn found(user: Option<&str>, full: bool, matches: impl Fn(&str) -> bool) -> Vec<i32> {
    let is_meant = |process: &Process| {
        let is_shim = u32::try_from(process.pid) == Ok(std::process::id());
        let text = if full { process.arguments.join(" ") } else { process.name.clone() };
        !is_shim && matches(&text) && user.is_none_or(|user| user_name(process.uid) == *user)
    };
    processes::all().into_iter().filter(is_meant).map(|process| process.pid).collect()
}

/// To one decimal place.
fn percent(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { (part as f64 / whole as f64 * 1000.0).round() / 10.0 }
}

/// Figures of `/proc/meminfo`, in bytes.
fn memory<const N: usize>(names: [&str; N]) -> [u64; N] {
    let text = kernel::read("/proc/meminfo");
    let kilobytes = |name| fields(&text).find(|(key, _)| *key == name)?.1.trim_end_matches(" kB").parse::<u64>().ok();
    names.map(|name| kilobytes(name).unwrap_or_default().saturating_mul(1024))
}

/// List the ids of all processes.
#[function(reads_only)]
fn get_pid_list(_probe: &Probe) -> Result<Vec<i32>> {
    Ok(processes::all().iter().map(|process| process.pid).collect())
}

/// Describe a process, with all of `pid`, `ppid`, `name`, `cmdline`, `username`, `exe`, `cwd` and `status`, or `attrs`.
#[function(reads_only)]
fn proc_info(_probe: &Probe, pid: i32, attrs: Vec<String>) -> Result<Dict> {
    let process = Process::read(pid).context(|| format!("there is no process {pid}"))?;
    let link = |name: &str| std::fs::read_link(format!("/proc/{pid}/{name}")).ok();
    let exe = link("exe");
    let cwd = link("cwd");
    let status = match process.state.as_str() {
        "R" => "running",
        "D" => "disk-sleep",
        "T" | "t" => "stopped",
        "Z" => "zombie",
        "I" => "idle",
        _ => "sleeping",
    };
    let all = dict! {
        "pid" => pid, "ppid" => process.parent, "name" => process.name, "cmdline" => process.arguments,
        "username" => user_name(process.uid), "exe" => exe, "cwd" => cwd, "status" => status,
    };
    if attrs.is_empty() {
        return Ok(all);
    }

    let mut chosen = Dict::new();
    for name in &attrs {
        let Some(value) = all.get(name.as_str()) else {
            return Err(CallError::unsupported(format_args!("brine does not know the attribute '{name}'")));
        };
        chosen.insert(name, value);
    }
    Ok(chosen)
}

/// List the processes with `pattern` in their name, or with `full` in their command; None where there is none.
#[function(reads_only)]
fn pgrep(
    _probe: &Probe,
    pattern: String,
    user: Option<String>,
    #[default(false)] full: bool,
    #[default(false)] pattern_is_regex: bool,
) -> Result<Option<Vec<i32>>> {
    let pattern = Regex::new(&if pattern_is_regex { pattern } else { brine_data::regex::escape(&pattern) })?;
    let pids = found(user.as_deref(), full, |text| matches!(pattern.search(text), Ok(Some(_))));
    Ok(if pids.is_empty() { None } else { Some(pids) })
}

/// Signal a process, and say whether there was one.
#[function]
fn kill_pid(host: &Host, pid: i32, #[default(15)] signal: i32) -> Result<bool> {
    host.signal(pid, signal)
}

/// Signal the processes that `pgrep` would list.
#[function]
fn pkill(
    host: &Host,
    pattern: String,
    user: Option<String>,
    #[default(15)] signal: i32,
    #[default(false)] full: bool,
) -> Result<Option<Dict>> {
    if pattern.is_empty() {
        return Err(CallError::bad_argument("an empty pattern would match every process"));
    }
    let mut killed = Vec::new();
    for pid in found(user.as_deref(), full, |text| text.contains(&pattern)) {
        if host.signal(pid, signal)? {
            killed.push(pid);
        }
    }
    Ok((!killed.is_empty()).then(|| dict! { "killed" => killed }))
}

/// The pattern, the lines of `ps aux` that match it, and their count.
#[function(reads_only)]
fn psaux(probe: &Probe, name: String) -> Result<Vec<Value>> {
    let pattern = Regex::new(&name)?;
    let listed = probe.inspect(&Command::new("ps").arg("aux"))?.checked()?.text();
    let lines: Vec<_> = listed.lines().filter(|line| matches!(pattern.search(line), Ok(Some(_)))).collect();
    Ok(vec![name.into(), lines.clone().into(), format!("{} occurrence(s).", lines.len()).into()])
}

/// The use of memory, in bytes.
#[function(reads_only)]
fn virtual_memory(_probe: &Probe) -> Result<Dict> {
    let [total, available, free, buffers, cached, shared] =
        memory(["MemTotal", "MemAvailable", "MemFree", "Buffers", "Cached", "Shmem"]);
    let used = total.saturating_sub(available);
    Ok(dict! {
        "total" => total, "available" => available, "percent" => percent(used, total), "used" => used,
        "free" => free, "buffers" => buffers, "cached" => cached, "shared" => shared,
    })
}

/// The use of swap space, in bytes.
#[function(reads_only)]
fn swap_memory(_probe: &Probe) -> Result<Dict> {
    let [total, free] = memory(["SwapTotal", "SwapFree"]);
    let used = total.saturating_sub(free);
    Ok(dict! { "total" => total, "used" => used, "free" => free, "percent" => percent(used, total) })
}

/// The size of the memory, in bytes.
#[function(reads_only)]
fn total_physical_memory(_probe: &Probe) -> Result<u64> {
    Ok(memory(["MemTotal"])[0])
}

/// The number of processors.
#[function(reads_only)]
fn num_cpus(probe: &Probe) -> Result<Option<Value>> {
    Ok(probe.grains().get("num_cpus").cloned())
}

/// When the host booted, in seconds since 1970.
#[function(reads_only, lacks(time_format))]
fn boot_time(_probe: &Probe) -> Result<Option<u64>> {
    Ok(kernel::read("/proc/stat").lines().find_map(|line| line.strip_prefix("btime ")?.parse().ok()))
}

/// The use of the file system that holds a path, in bytes.
#[function(reads_only)]
fn disk_usage(_probe: &Probe, path: PathBuf) -> Result<Dict> {
    let found = rustix::fs::statvfs(&path).context(|| path.display())?;
    let bytes = |blocks: u64| blocks.saturating_mul(found.f_frsize);
    let used = bytes(found.f_blocks.saturating_sub(found.f_bfree));
    let free = bytes(found.f_bavail);
    // The blocks that are kept for root are neither used nor free.
    let share = percent(used, used.saturating_add(free));
    Ok(dict! { "total" => bytes(found.f_blocks), "used" => used, "free" => free, "percent" => share })
}

/// Describe each mount of a device, or `all` mounts.
#[function(reads_only)]
fn disk_partitions(_probe: &Probe, #[default(false)] all: bool) -> Result<Vec<Dict>> {
    let mounted = mount::active().into_iter().filter(|mount| all || mount.device.starts_with('/'));
    let describe = |mount: Mount| {
        let opts = mount.opts.join(",");
        dict! { "device" => mount.device, "mountpoint" => mount.point, "fstype" => mount.fstype, "opts" => opts }
    };
    Ok(mounted.map(describe).collect())
}
