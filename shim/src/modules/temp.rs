//! The `temp` functions: temporary files and folders, which stay until the caller removes them.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use brine_macros::{Params, function};
use brine_wire::{Context, Result};
use tempfile::Builder;

use crate::Host;
use crate::registry::module;

module!(Function "temp": dir, file);

#[derive(Params)]
struct Place {
    #[default("")]
    suffix: String,
    #[default("tmp")]
    prefix: String,
    parent: Option<PathBuf>,
}

impl Place {
    fn builder(&self) -> Builder<'_, '_> {
        let mut builder = Builder::new();
        builder.prefix(&self.prefix).suffix(&self.suffix).disable_cleanup(true);
        builder
    }

    fn folder(&self) -> PathBuf {
        self.parent.clone().unwrap_or_else(std::env::temp_dir)
    }
}

/// Make a folder with a new name and mode 0700, and give its path.
#[function]
fn dir(_host: &Host, #[flatten] place: Place) -> Result<PathBuf> {
    let made = place.builder().permissions(Permissions::from_mode(0o700)).tempdir_in(place.folder());
    Ok(made.context(|| "cannot make a temporary folder")?.path().into())
}

/// Make an empty file with a new name and mode 0600, and give its path.
#[function]
fn file(_host: &Host, #[flatten] place: Place) -> Result<PathBuf> {
    let made = place.builder().tempfile_in(place.folder());
    Ok(made.context(|| "cannot make a temporary file")?.path().into())
}
