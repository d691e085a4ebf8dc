//! Bytes that may be too many for memory, wherever they are.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use brine_wire::{Blob, Context, Result, fail};

use super::checksum::HashKind;
use crate::host::files::{self, Access, Mode, ReadAt};
use crate::{Controller, Host, Probe, text};

/// A diff needs both sides in memory.
const LARGEST_DIFFED: u64 = 4 << 20;

#[derive(Clone)]
pub enum Content {
    Bytes(Vec<u8>),
    /// On the controller, and fetched only when its bytes are needed.
    Blob(Blob),
    /// An open file of the host, which for a download has no name.
    File(Arc<File>),
}

impl Content {
    pub fn of_file(path: &Path) -> Result<Self> {
        if !path.is_file() {
            fail!("{} is not a regular file", path.display());
        }
        files::open_guarded(path).map(Self::spooled)
    }

    pub(super) fn spooled(file: File) -> Self {
        Self::File(Arc::new(file))
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::Blob(blob) => blob.size,
            Self::File(file) => file.metadata().map_or(0, |found| found.len()),
        }
    }

    /// The mode of the file that it came from.
    pub fn mode(&self) -> Option<Mode> {
        match self {
            Self::Bytes(_) => None,
            Self::Blob(blob) => Some(Mode(blob.mode & 0o7777)),
            Self::File(file) => file.metadata().ok().as_ref().map(Mode::of),
        }
    }

    /// The owner and mode of a file on the host.
    pub fn metadata(&self) -> Option<Metadata> {
        if let Self::File(file) = self { file.metadata().ok() } else { None }
    }

    pub fn read(&self, controller: &Controller) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy(controller, &mut bytes)?;
        Ok(bytes)
    }

    /// Enough of its start to tell text from binary data.
    pub fn head(&self, controller: &Controller) -> Result<Vec<u8>> {
        const LENGTH: u32 = 512;
        let mut head = Vec::new();
        match self {
            Self::Bytes(bytes) => head.extend(bytes.iter().take(LENGTH as usize)),
            Self::File(file) => {
                // What could be read before an error will do.
                let _ = ReadAt { file, offset: 0 }.take(LENGTH.into()).read_to_end(&mut head);
            }
            Self::Blob(blob) => head = controller.head(blob, LENGTH)?,
        }
        Ok(head)
    }

    /// What a state's `changes` say about replacing this with `new`, which differs.
    pub fn diff(&self, controller: &Controller, new: &Self, names: [&str; 2]) -> Result<String> {
        let is_large = self.size().max(new.size()) > LARGEST_DIFFED;
        let read = |content: &Self| if is_large { content.head(controller) } else { content.read(controller) };
        let old = read(self)?;
        let new = read(new)?;

        Ok(match (text::is_binary(&old), text::is_binary(&new)) {
            (true, true) => "Replace binary file".into(),
            (true, false) => "Replace binary file with text file".into(),
            (false, true) => "Replace text file with binary file".into(),
            (false, false) if is_large => "Replace large text file".into(),
            (false, false) => {
                let old = text::decode(&old);
                let new = text::decode(&new);
                let lines = text::diff::unified_lines(&text::lines(&old), &text::lines(&new), names);
                lines.iter().map(|line| legible(text::encode(line))).collect()
            }
        })
    }

    /// Streams it in constant memory.
    pub fn copy(&self, controller: &Controller, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Bytes(bytes) => out.write_all(bytes).context(|| "cannot write"),
            Self::Blob(blob) => controller.copy(blob, out),
            Self::File(file) => io::copy(&mut ReadAt { file, offset: 0 }, out).map(drop).context(|| "cannot copy"),
        }
    }

    /// The hash in hex. That of a `salt://` file by SHA-256 needs no transfer.
    pub fn hash(&self, controller: &Controller, kind: HashKind) -> Result<String> {
        if let Self::Blob(blob) = self
            && kind == HashKind::Sha256
        {
            return Ok(blob.digest.to_string());
        }
        let mut hasher = kind.hasher();
        self.copy(controller, &mut hasher)?;
        Ok(hasher.hex())
    }

    /// Whether the regular file at `path` holds exactly this.
    pub fn is_in(&self, controller: &Controller, path: &Path) -> Result<bool> {
        let file = Self::spooled(files::open(path)?);
        // Files of /proc and /sys take no space, and give a size that is not theirs.
        let has_true_size = file.metadata().is_some_and(|found| found.blocks() > 0);
        if has_true_size && file.size() != self.size() && self.size() != 0 {
            return Ok(false);
        }
        match self {
            Self::Bytes(bytes) if file.size() <= LARGEST_DIFFED => Ok(file.read(controller)? == *bytes),
            _ => Ok(file.hash(controller, HashKind::Sha256)? == self.hash(controller, HashKind::Sha256)?),
        }
    }

    /// Puts it at `path` atomically, through any link there.
    pub fn write_to(&self, host: &Host, path: &Path, access: Access) -> Result<()> {
        let mut staged = host.stage(&files::follow(path)?)?;
        self.copy(host.controller(), &mut staged).map_err(|error| error.within(path.display()))?;
        staged.commit(access)
    }

    /// An open file that holds it, positioned at the start.
    pub fn to_file(&self, probe: &Probe) -> Result<File> {
        let mut file = match self {
            Self::File(file) => file.try_clone().context(|| "cannot read the source")?,
            _ => {
                let mut spool = probe.spool()?;
                self.copy(probe.controller(), &mut spool)?;
                spool
            }
        };
        file.rewind().context(|| "cannot read the source")?;
        Ok(file)
    }

    /// As [`Self::to_scratch`], for what may be large: `/tmp` is often held in memory.
    pub fn to_large_scratch(&self, probe: &Probe) -> Result<tempfile::TempPath> {
        self.to_scratch(probe, Some(Path::new("/var/tmp")).filter(|folder| folder.is_dir()), "")
    }

    /// A private temporary file that holds it, for a program that wants a path.
    pub fn to_scratch(&self, probe: &Probe, folder: Option<&Path>, suffix: &str) -> Result<tempfile::TempPath> {
        let mut file = probe.scratch_file(folder, suffix)?;
        self.copy(probe.controller(), &mut file)?;
        Ok(file.into_temp_path())
    }
}

/// A line that is not UTF-8 is most likely Latin-1.
fn legible(line: Vec<u8>) -> String {
    String::from_utf8(line).unwrap_or_else(|other| other.as_bytes().iter().copied().map(char::from).collect())
}
