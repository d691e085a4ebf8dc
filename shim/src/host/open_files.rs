//! The limit on open files, which a few hundred parallel commands would pass.

use std::io;
use std::sync::OnceLock;

use rustix::process::{Resource, Rlimit};

/// The most that one state holds: both ends of three pipes and of the one that reports a failed start, and a script.
const FOR_ONE_STATE: u64 = 12;
const FOR_THE_REST: u64 = 128;

static INHERITED: OnceLock<Rlimit> = OnceLock::new();

/// Raises this process's limit as far as it may, and returns how many states can then run at once.
pub fn make_room() -> usize {
    let inherited = *INHERITED.get_or_init(|| rustix::process::getrlimit(Resource::Nofile));
    // Where it is refused, fewer states run at a time.
    let _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current: inherited.maximum, ..inherited });
    let limit = rustix::process::getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    usize::try_from(limit.saturating_sub(FOR_THE_REST) / FOR_ONE_STATE).unwrap_or(usize::MAX)
}

pub fn is_raised() -> bool {
    INHERITED.get().is_some()
}

/// For a child, between fork and exec: it gets the limit that the host's administrator set.
pub fn restore() -> io::Result<()> {
    match INHERITED.get() {
        Some(inherited) => Ok(rustix::process::setrlimit(Resource::Nofile, *inherited)?),
        None => Ok(()),
    }
}
