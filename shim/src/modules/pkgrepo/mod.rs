//! The `pkgrepo` states, and the files that define repositories: apt's sources, and dnf's and zypper's `.repo`.
//!
//! Each format works out its edits first, so a dry run can show them. `pkg.mod_repo` and its kin use the same code.

pub mod apt;
mod apt_entry;
mod apt_keys;
mod definition;
pub mod ini;
mod states;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use brine_wire::Result;

pub use definition::Definition;

use crate::host::config_files::write_config;
use crate::modules::pkg::{Options, Packages};
use crate::{Host, Probe, text};

/// How the host writes its repositories down.
pub enum Format {
    Apt,
    Ini { folder: &'static Path, is_zypper: bool },
}

impl Format {
    pub fn of(probe: &Probe) -> Result<Self> {
        let provider = Packages::of(probe)?.provider;
        match (provider.traits().name, provider.traits().repositories) {
            ("apt", _) => Ok(Self::Apt),
            (name @ ("dnf" | "zypper"), [folder]) => {
                Ok(Self::Ini { folder: Path::new(*folder), is_zypper: name == "zypper" })
            }
            _ => Err(provider.lacks("manage repositories")),
        }
    }
}

/// The edits that take a repository away; none where it is absent.
pub fn removal(probe: &Probe, name: &str) -> Result<Edits> {
    match Format::of(probe)? {
        Format::Apt => apt::removal(&apt::parse_name(probe, name)?),
        Format::Ini { folder, .. } => ini::removal(folder, name),
    }
}

/// The name `ppa:OWNER/NAME`, from the argument `ppa`, which may leave out the prefix.
fn ppa_name(ppa: &str) -> String {
    format!("ppa:{}", ppa.trim_start_matches("ppa:"))
}

/// apt offers a repository's packages until its next refresh.
pub fn forget_removed(probe: &Probe) -> Result<()> {
    match Format::of(probe)? {
        Format::Apt => Packages::of(probe)?.refresh_now(&Options::plain()?).map(drop),
        Format::Ini { .. } => Ok(()),
    }
}

#[derive(Default)]
pub struct Edits {
    /// The new text of each file; `None` removes it.
    pub files: BTreeMap<PathBuf, Option<String>>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// What a file holds after the edits so far.
    fn text(&self, file: &Path) -> Result<String> {
        match self.files.get(file) {
            Some(edited) => Ok(edited.clone().unwrap_or_default()),
            None => text::read_or_empty(file),
        }
    }

    pub fn apply(&self, host: &Host) -> Result<()> {
        for (path, content) in &self.files {
            match content {
                Some(content) => write_config(host, path, content)?,
                None => {
                    host.remove(path)?;
                }
            }
        }
        Ok(())
    }
}

/// Ends the last line, so that another can follow.
fn terminated(mut text: String) -> String {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text
}
