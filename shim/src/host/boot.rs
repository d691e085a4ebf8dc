//! Which boot of the host this is, and whether it is complete.

use std::time::{Duration, Instant};

use brine_wire::Boot;

use super::process::Command;
use super::{Probe, kernel};

/// A unit that hangs at its start must not hold up a run for good.
const LONGEST_STARTUP: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(200);

pub fn id() -> String {
    kernel::read("/proc/sys/kernel/random/boot_id")
}

pub fn current() -> Boot {
    let seconds = kernel::read("/proc/uptime").split(' ').next().and_then(|seconds| seconds.parse().ok());
    let uptime = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    Boot { id: id(), uptime: uptime.unwrap_or(Duration::MAX) }
}

/// sshd answers before the other services are up. Only systemd tells when they are.
pub fn await_startup(probe: &Probe) {
    let began = Instant::now();
    let is_starting = || {
        let said = probe.inspect(&Command::new("systemctl").arg("is-system-running"));
        said.is_ok_and(|said| matches!(said.text().as_str(), "initializing" | "starting"))
    };
    while kernel::booted_with_systemd() && began.elapsed() < LONGEST_STARTUP && is_starting() {
        std::thread::sleep(POLL);
    }
}
