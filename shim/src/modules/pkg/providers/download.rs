//! For the tools that download a package into their working directory, and do not say under which name.

use std::path::Path;

use brine_data::Value;
use brine_wire::{Context, Result};

use crate::Host;
use crate::host::files::Access;
use crate::host::process::Command;
use crate::source::Content;

/// Returns the path in `cache` of the file that the command downloads. Of one for each architecture, that is the last.
pub fn into_cache(host: &Host, command: Command, cache: &Path) -> Result<Value> {
    let scratch = host.scratch_folder()?;
    host.inspect(&command.cwd(scratch.path()))?.checked()?;
    let entries = std::fs::read_dir(scratch.path()).context(|| "cannot list the download")?;
    let name = entries.flatten().map(|entry| entry.file_name()).max().context(|| "nothing was downloaded")?;

    let kept = cache.join(&name);
    host.make_folders(cache, Access::KEEP)?;
    Content::of_file(&scratch.path().join(name))?.write_to(host, &kept, Access::KEEP)?;
    Ok(kept.into())
}
