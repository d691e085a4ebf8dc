//! `archive.extracted` and the `archive` functions.
//!
//! tar goes through the host's program. zip is read and written here, since few servers have `unzip`.

mod functions;
mod members;
mod states;
mod tar_listing;
mod zip_file;

use std::path::PathBuf;

use brine_data::Value;
use brine_wire::{FromArg, Result, fail};

use crate::Probe;
use crate::host::process::Command;
use crate::source::url::{base_name, redact};
use members::{Kind, Member, shown_name};
pub use tar_listing::unescape;
use zip_file::Unzipping;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Tar,
    Zip,
}

impl FromArg for Format {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value.to_string().to_lowercase().as_str() {
            "tar" => Ok(Self::Tar),
            "zip" => Ok(Self::Zip),
            _ => Err("tar or zip".into()),
        }
    }
}

impl Format {
    pub fn guess(url: &str) -> Result<Self> {
        let name = base_name(url).to_lowercase();
        let is_short_for_tar = |ending: &str| ["tar", "tgz", "tbz", "tbz2", "txz", "tlz", "tzst"].contains(&ending);
        match name.rsplit_once('.') {
            Some((_, "zip")) => Ok(Self::Zip),
            Some((stem, ending)) if is_short_for_tar(ending) || stem.ends_with(".tar") => Ok(Self::Tar),
            _ => fail!("Could not guess archive_format from '{}'; set it to tar or zip", redact(url)),
        }
    }
}

/// An archive file on the host.
pub struct Archive {
    pub path: PathBuf,
    pub format: Format,
}

impl Archive {
    pub fn members(&self, probe: &Probe) -> Result<Vec<Member>> {
        match self.format {
            Format::Tar => self.tar_members(probe, Command::new("tar").arg("tv")),
            Format::Zip => self.zip_members(),
        }
    }
}

/// A list, or text with commas.
pub struct Names(pub Vec<String>);

impl FromArg for Names {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value {
            Value::Str(text) => Ok(Self(text.split(',').map(|name| name.trim().into()).collect())),
            other => Vec::from_arg(other).map(Self),
        }
    }

    fn absent() -> Option<Self> {
        Some(Self(Vec::new()))
    }
}

/// `trim_output`: how many names a report lists. True is 100.
pub struct Trim(Option<usize>);

impl FromArg for Trim {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value {
            Value::Bool(true) => Ok(Self(Some(100))),
            count if count.is_truthy() => usize::from_arg(count).map(Some).map(Self),
            _ => Ok(Self(None)),
        }
    }
}

impl Trim {
    /// As in Salt, only the list of a zip file says that it was trimmed.
    pub fn apply(&self, mut names: Vec<String>, format: Format) -> Vec<String> {
        if let Some(limit) = self.0.filter(|limit| *limit < names.len()) {
            names.truncate(limit);
            if format == Format::Zip {
                names.push(format!("List trimmed after {limit} files."));
            }
        }
        names.iter().map(|name| shown_name(name)).collect()
    }
}
