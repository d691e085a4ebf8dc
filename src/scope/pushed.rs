//! Stores the files that a host sends with `cp.push`, below `CACHEDIR/minions/ID/files`.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::Path;

use brine_wire::{Context, Digest, Result, fail};

use super::Scope;
use crate::fileserver::Url;
use crate::output;

const MEGABYTE: u64 = 1 << 20;

/// One piece of a file.
pub struct Part<'a> {
    /// On the host.
    pub path: &'a str,
    pub offset: u64,
    pub bytes: &'a [u8],
    pub is_last: bool,
}

pub fn store(scope: &Scope, part: &Part<'_>) -> Result<()> {
    if !scope.fleet.accepts_pushes() {
        fail!("set file_recv: true in the master config to let states and modules push files");
    }
    let limit = *scope.config().hosts.file_recv_max_size.get()?;
    if part.offset.saturating_add(part.bytes.len() as u64) > limit.saturating_mul(MEGABYTE) {
        fail!("the file is larger than file_recv_max_size, which is {limit} MB");
    }
    let hosts_folder = scope.config().cache_dir().join("minions").join(scope.id().replace('/', "_"));
    // As a URL, the path cannot lead out of that folder.
    let target = hosts_folder.join("files").join(Url::new("", part.path)?.path);
    write(part, &hosts_folder, &target).context(|| format!("cannot write {}", target.display()))?;
    if part.is_last {
        let shown = std::path::absolute(&target).unwrap_or(target);
        let line = format!("{}: {} is now at {}", scope.id(), part.path, shown.display());
        if scope.fleet.is_pushing() { output::notice(&line) } else { tracing::info!("{line}") }
    }
    Ok(())
}

/// The file takes its name only once it is whole.
fn write(part: &Part<'_>, hosts_folder: &Path, target: &Path) -> io::Result<()> {
    let partial = hosts_folder.join(format!("partial-{}", Digest::of(part.path.as_bytes())));
    DirBuilder::new().recursive(true).mode(0o700).create(target.parent().unwrap_or(hosts_folder))?;
    let file = OpenOptions::new().write(true).create(true).truncate(part.offset == 0).mode(0o600).open(&partial)?;
    file.write_all_at(part.bytes, part.offset)?;
    if part.is_last {
        fs::rename(&partial, target)?;
    }
    Ok(())
}
