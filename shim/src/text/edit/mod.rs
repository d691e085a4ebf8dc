//! Edits of a text file. Each turns the old text into the new; states and functions share them.

pub mod block;
pub mod comment;
pub mod keyvalue;
pub mod line;
pub mod replace;
pub mod words;

use std::path::{Path, PathBuf};

use brine_data::Value;
use brine_wire::{Args, FromArg, Result, fail};

use super::encoding::Encoding;
use crate::host::files::{self, Access};
use crate::{Controller, Host};

/// What is added to the name of the copy that an edit leaves; False for no copy.
#[derive(Clone)]
pub struct BackupSuffix(pub Option<String>);

impl FromArg for BackupSuffix {
    fn from_arg(value: Value) -> Result<Self, String> {
        Ok(Self(value.is_truthy().then(|| value.to_string())))
    }
}

/// What setting an entry did. The later is the weightier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Nothing,
    Added,
    Updated,
}

/// A file's text as it was read, with what it takes to write a new one in the same form.
pub struct TextFile {
    pub path: PathBuf,
    /// Without a byte order mark, which stays at the start of the file.
    pub text: String,
    encoding: Encoding,
}

impl TextFile {
    pub fn open(path: &Path, encoding: Option<Encoding>) -> Result<Self> {
        if !files::stat(path)?.is_some_and(|found| found.is_file()) {
            fail!("{}: file not found", path.display());
        }
        let bytes = files::read(path)?;
        if encoding.is_none() && super::is_binary(&bytes) {
            fail!("Cannot edit a binary file: {}", path.display());
        }
        let encoding = encoding.unwrap_or_default().marked_as(&bytes);
        let text = encoding.decode(&bytes).map_err(|error| error.within(path.display()))?;
        Ok(Self { path: path.into(), text, encoding })
    }

    /// A missing file reads as empty.
    pub fn open_or_empty(path: &Path) -> Result<Self> {
        match files::stat(path)? {
            Some(_) => Self::open(path, None),
            None => Ok(Self::empty(path, None)),
        }
    }

    pub fn empty(path: &Path, encoding: Option<Encoding>) -> Self {
        Self { path: path.into(), text: String::new(), encoding: encoding.unwrap_or_default() }
    }

    /// A file whose path is the config option `option`, such as `hosts.file`.
    pub fn configured(controller: &Controller, option: &str, default: &str) -> Result<PathBuf> {
        Ok(controller.call("config.get", Args::positional([option, default]))?.value.to_string().into())
    }

    /// A NUL would make it a binary file, which no later run could edit.
    pub fn check_stays_text(&self, new: &str) -> Result<()> {
        if new.contains('\0') && !self.text.contains('\0') {
            fail!("the new text holds a NUL, which would make {} binary", self.path.display());
        }
        Ok(())
    }

    pub fn diff(&self, new: &str) -> String {
        super::diff::unified(&self.text, new)
    }

    pub fn save(&self, host: &Host, new: &str, backup: &BackupSuffix) -> Result<()> {
        let real = files::follow(&self.path)?;
        let bytes = self.encoding.encode(new, "strict")?;
        if let Some(suffix) = &backup.0
            && real.exists()
        {
            host.copy_with_access(&real, &files::suffixed(&real, suffix))?;
        }
        host.write_file(&real, bytes, Access::KEEP)
    }
}

/// Each line followed by the line ending of `like`.
pub fn joined(lines: &[impl AsRef<str>], like: &str) -> String {
    let ending = super::ending(like);
    lines.iter().flat_map(|line| [line.as_ref(), ending]).collect()
}

/// The text, ready for more lines.
pub fn terminated(text: &str) -> String {
    let is_open = !text.is_empty() && !text.ends_with('\n');
    format!("{text}{}", if is_open { super::ending(text) } else { "" })
}
