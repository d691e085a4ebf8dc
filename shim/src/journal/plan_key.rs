//! The key that seals this host's part of a saved plan. Whoever may apply a plan here can read it, and nobody else.

#![allow(clippy::disallowed_methods, reason = "the file is brine's own, and no change to the host")]

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use brine_wire::{Context, Result};

use super::store;
use crate::host::os;

/// `None` if there is none, and none is to be made.
pub fn plan_key(may_make: bool) -> Result<Option<Vec<u8>>> {
    let path = store::folder().join("plan-key");
    if !path.exists() {
        if !may_make {
            return Ok(None);
        }
        make(&path).context(|| format!("cannot write {}, which seals this host's plans", path.display()))?;
    }
    let key = store::check_folder().and_then(|()| fs::read(&path));
    key.map(Some).context(|| format!("cannot read {}", path.display()))
}

/// Of two commands that make one at the same time, the first wins.
fn make(path: &Path) -> io::Result<()> {
    let staged = path.with_extension(fastrand::u64(..).to_string());
    let mut file = store::create(&staged)?;
    let linked = file.write_all(&os::random_bytes::<32>()?).and_then(|()| file.sync_all());
    let linked = linked.and_then(|()| fs::hard_link(&staged, path));
    fs::remove_file(&staged)?;
    match linked {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        other => other,
    }
}
