//! Changes to files. Reading needs only `std::fs`; the helpers here add messages that name the path.
//!
//! [`Host::write_file`](crate::Host::write_file) is the call for "this text at that path".

mod access;
mod attributes;
mod backups;
mod beside;
mod copies;
mod homes;
mod kept;
mod labels;
mod patterns;
mod place;
mod restore;
mod scratch;
mod snapshot;
mod staged;
mod tree;
mod xattrs;

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};

use brine_data::Value;
use brine_wire::{Context, FromArg, Result};
use rustix::fs::OFlags;

pub use access::{Access, Account, Mode, Perms, group_name, user_name};
pub use attributes::Attributes;
pub use backups::{Backup, backups_of};
pub use copies::Owners;
pub use homes::AccountFile;
pub use patterns::{Pattern, glob, is_selected};
pub use place::{follow, is_root, resolve};
pub use restore::Restored;
pub use scratch::{ARCHIVE_HASHES, UNFINISHED, cache_folder, free_space, is_noexec, is_unfinished_mark, wipe_cache};
pub use snapshot::{Extent, Snapshot, Stamp, Taken};
pub use staged::is_kernel_file;
pub use tree::{Entry, walk};

use super::accounts;

/// An argument that must be an absolute path. `~` and `~user` are expanded, and a final slash is dropped.
#[derive(Clone, Debug)]
pub struct AbsPath(pub PathBuf);

impl AbsPath {
    pub fn new(text: &str) -> Result<Self, String> {
        let path = expand_home(text);
        if !path.is_absolute() {
            return Err(format!("an absolute path, which '{text}' is not"));
        }
        let shown = path.to_string_lossy();
        let trimmed = shown.trim_end_matches('/');
        Ok(Self(if trimmed.is_empty() { "/" } else { trimmed }.into()))
    }
}

impl FromArg for AbsPath {
    fn from_arg(value: Value) -> Result<Self, String> {
        Self::new(&String::from_arg(value)?)
    }
}

/// An argument that is any path, with `~` and `~user` expanded.
#[derive(Clone, Debug)]
pub struct UserPath(pub PathBuf);

impl FromArg for UserPath {
    fn from_arg(value: Value) -> Result<Self, String> {
        Ok(Self(expand_home(&String::from_arg(value)?)))
    }
}

/// Expands a leading `~` or `~user`. That of an unknown user stays as it is.
pub fn expand_home(text: &str) -> PathBuf {
    let Some(rest) = text.strip_prefix('~') else { return text.into() };
    let (name, below) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let user = if name.is_empty() { accounts::current_user() } else { accounts::user(name) };
    user.map_or_else(|| text.into(), |user| format!("{}{below}", user.home.trim_end_matches('/')).into())
}

/// Resolves `.` and `..` by the text alone.
pub fn normalize(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match (part, clean.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => {
                clean.pop();
            }
            _ => clean.push(part),
        }
    }
    clean
}

/// The folder that holds `path`: `.` for a bare name, and the root for the root.
pub fn parent(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if parent.as_os_str().is_empty() => Path::new("."),
        parent => parent.unwrap_or(path),
    }
}

/// The path with text added to its last part, as for `.bak`.
pub fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A name of any bytes as text that [`name_from_text`] gives back, for listings and patterns.
pub fn name_to_text(name: impl AsRef<Path>) -> String {
    crate::text::decode(name.as_ref().as_os_str().as_bytes())
}

pub fn name_from_text(text: &str) -> PathBuf {
    OsString::from_vec(crate::text::encode(text)).into()
}

/// A path for a report, in which a byte that is not UTF-8 reads as `\xe9`.
pub fn shown(path: impl AsRef<Path>) -> String {
    Value::from(path.as_ref()).to_string()
}

/// Whether removing `outer` would take `inner` with it. A link at either stands for itself.
pub fn holds(outer: &Path, inner: &Path) -> bool {
    let real = |path: &Path| match path.file_name() {
        Some(name) => fs::canonicalize(parent(path)).map(|folder| folder.join(name)),
        None => fs::canonicalize(path),
    };
    matches!((real(outer), real(inner)), (Ok(outer), Ok(inner)) if inner.starts_with(&outer))
}

/// Whether both lead to one name of one file.
pub fn is_same(one: &Path, other: &Path) -> bool {
    matches!((fs::canonicalize(one), fs::canonicalize(other)), (Ok(one), Ok(other)) if one == other)
}

/// What is at the path itself. An error other than its absence is not taken for absence.
pub fn lstat(path: &Path) -> Result<Option<Metadata>> {
    if_present(fs::symlink_metadata(path), path)
}

/// What is at the path, with links followed.
pub fn stat(path: &Path) -> Result<Option<Metadata>> {
    if_present(fs::metadata(path), path)
}

/// A link to a folder is none.
pub fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).context(|| format!("cannot read {}", path.display()))
}

/// `None` where there is no such file.
pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    if_present(fs::read(path), path)
}

pub fn open(path: &Path) -> Result<fs::File> {
    fs::File::open(path).context(|| format!("cannot read {}", path.display()))
}

/// For a file whose content goes elsewhere: a user's link must not have root hand out what the user cannot read.
pub fn open_guarded(path: &Path) -> Result<fs::File> {
    place::Place::of(&resolve(path)?)?.open(OFlags::RDONLY, 0).context(|| format!("cannot read {}", path.display()))
}

fn if_present<T>(found: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match found {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        found => found.map(Some).context(|| format!("cannot read {}", path.display())),
    }
}

/// Reads a shared file without moving its position.
pub struct ReadAt<'a> {
    pub file: &'a fs::File,
    pub offset: u64,
}

impl io::Read for ReadAt<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}

/// A number of bytes, or a number with a unit: `10k` and `10KiB` count in 1024s, `10KB` in 1000s.
#[derive(Clone, Copy)]
pub struct Size(pub u64);

impl FromArg for Size {
    fn from_arg(value: Value) -> Result<Self, String> {
        let text = value.to_string().to_lowercase();
        let (digits, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
        let number = digits.trim().parse::<f64>().ok().filter(|number| *number >= 0.0);
        match (number, bytes_in(unit)) {
            (Some(number), Some(bytes)) => Ok(Self((number * bytes) as u64)),
            _ => Err("a size, such as 4096 or 10M".into()),
        }
    }
}

/// `unit` is in lower case, and may be empty.
fn bytes_in(unit: &str) -> Option<f64> {
    let power = "bkmgtp".find(unit.chars().next().unwrap_or('b'))?;
    let base: f64 = match unit.get(1..) {
        None | Some("" | "i" | "ib") => 1024.0,
        Some("b") => 1000.0,
        Some(_) => return None,
    };
    Some(base.powi(power as i32))
}
