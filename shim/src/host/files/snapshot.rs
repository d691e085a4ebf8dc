//! What is at a path, for the journal. These types are part of its stored format.

use std::fs::{self, File, Metadata};
use std::io::{self, Cursor, ErrorKind, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use brine_wire::Digest;
use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use super::{Attributes, Mode, name_to_text, parent, xattrs};
use crate::host::os;

/// A larger file is known by its size and its time.
const LARGEST_DIGESTED: u64 = 1 << 20;

/// How much of a path a change touches.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extent {
    /// Its content, or whether it exists.
    Whole,
    /// Its owner, mode and attributes.
    Access,
    Times,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(super) shape: Shape,
    pub(super) uid: u32,
    pub(super) gid: u32,
    pub(super) mode: u32,
    /// Those that `chattr` sets.
    pub(super) attributes: u32,
    /// Names and values, as by [`crate::text::decode`].
    pub(super) xattrs: Vec<(String, String)>,
    /// In seconds and nanoseconds.
    pub(super) modified: (i64, i64),
    /// The inode of a file that has other names too.
    shared: Option<u64>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Shape {
    #[default]
    Absent,
    File {
        size: u64,
        digest: Option<Digest>,
    },
    Folder,
    Link(String),
    /// A device, a pipe or a socket: the type bits of its mode, and its numbers.
    Node(u32, (u32, u32)),
}

/// A snapshot, with the content of a file where that was asked for.
pub struct Taken {
    pub snapshot: Snapshot,
    pub content: Box<dyn Read>,
    pub length: u64,
    pub stamp: Stamp,
}

/// Whatever changes a path changes this too.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Stamp(Option<(u64, u64, i64, i64)>);

impl Stamp {
    pub fn at(path: &Path) -> Self {
        path.symlink_metadata().as_ref().map(Self::of).unwrap_or_default()
    }

    fn of(found: &Metadata) -> Self {
        Self(Some((found.ino(), found.len(), found.ctime(), found.ctime_nsec())))
    }
}

impl Taken {
    pub fn absent() -> Self {
        Self { snapshot: Snapshot::default(), content: Box::new(io::empty()), length: 0, stamp: Stamp::default() }
    }

    fn bare(shape: Shape, found: &Metadata) -> Self {
        Self { snapshot: Snapshot::described(shape, found), stamp: Stamp::of(found), ..Self::absent() }
    }

    fn with_content(mut self, file: File, size: u64) -> io::Result<Self> {
        if size > LARGEST_DIGESTED {
            return Ok(Self { content: Box::new(file), length: size, ..self });
        }
        // A file of the kernel gives a size that is not its own.
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(2 * LARGEST_DIGESTED).read_to_end(&mut bytes)?;
        let length = bytes.len() as u64;
        self.snapshot.shape = Shape::File { size: length, digest: Some(Digest::of(&bytes)) };
        Ok(Self { content: Box::new(Cursor::new(bytes)), length, ..self })
    }
}

impl Snapshot {
    pub fn of(path: &Path, with_digest: bool) -> io::Result<Self> {
        Ok(Self::take_unless_behind_link(path, with_digest)?.snapshot)
    }

    /// What lies behind a link among the path's folders is another path's, so this one then counts as absent.
    pub fn take_unless_behind_link(path: &Path, with_content: bool) -> io::Result<Taken> {
        if has_real_folders(path) { Self::take(path, with_content) } else { Ok(Taken::absent()) }
    }

    pub fn take(path: &Path, with_content: bool) -> io::Result<Taken> {
        let found = match fs::symlink_metadata(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Taken::absent());
            }
            found => found?,
        };
        if found.is_symlink() {
            return Ok(Taken::bare(Shape::Link(name_to_text(fs::read_link(path)?)), &found));
        }
        if !found.is_file() && !found.is_dir() {
            let shape = Shape::Node(found.mode() & !0o7777, os::device_numbers(&found));
            return Ok(Taken::bare(shape, &found));
        }

        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK;
        let file = match File::options().read(true).custom_flags(flags.bits().cast_signed()).open(path) {
            Ok(file) => Some(file),
            Err(error) if with_content && found.is_file() => return Err(error),
            Err(_) => None,
        };
        // The owner must be that of the content, even if the file is swapped just now.
        let found = file.as_ref().map_or(Ok(found), File::metadata)?;
        let shape = if found.is_dir() { Shape::Folder } else { Shape::File { size: found.len(), digest: None } };
        let attributes = file.as_ref().and_then(|file| os::attributes(file).ok()).unwrap_or_default();
        let mut taken = Taken::bare(shape, &found);
        taken.snapshot.attributes = Attributes(0).changed_to(Attributes(attributes)).0;
        taken.snapshot.xattrs = xattrs::all(path)?;
        match file {
            Some(file) if with_content && found.is_file() => taken.with_content(file, found.len()),
            _ => Ok(taken),
        }
    }

    fn described(shape: Shape, found: &Metadata) -> Self {
        let modified = (found.mtime(), found.mtime_nsec());
        let shared = (found.is_file() && found.nlink() > 1).then(|| found.ino());
        Self { shape, shared, uid: found.uid(), gid: found.gid(), mode: Mode::of(found).0, modified, ..Self::default() }
    }

    pub fn is_absent(&self) -> bool {
        self.shape == Shape::Absent
    }

    pub fn is_folder(&self) -> bool {
        self.shape == Shape::Folder
    }

    /// Only root can give a file to another user. A folder may stay as it is.
    pub fn could_be_remade(&self) -> bool {
        self.is_absent() || self.is_folder() || super::is_root() || self.uid == rustix::process::geteuid().as_raw()
    }

    pub fn has_digest(&self) -> bool {
        matches!(self.shape, Shape::File { digest: Some(_), .. })
    }

    pub(super) fn has_kind_of(&self, other: &Self) -> bool {
        std::mem::discriminant(&self.shape) == std::mem::discriminant(&other.shape)
    }

    /// The same kind, owner, mode and attributes.
    pub fn has_access_of(&self, other: &Self) -> bool {
        let access = |one: &Self| (one.uid, one.gid, one.mode, one.attributes);
        self.has_kind_of(other) && access(self) == access(other) && self.xattrs == other.xattrs
    }

    pub fn has_times_of(&self, other: &Self) -> bool {
        self.modified == other.modified
    }

    /// Whether it is sure to. A hard link to another file is not, whatever that holds.
    pub fn has_content_of(&self, other: &Self) -> bool {
        !matches!(self.shape, Shape::File { digest: None, .. })
            && self.shape == other.shape
            && (self.shared.is_none() || self.shared == other.shared)
    }

    /// Where a digest is missing, the size and the time decide.
    pub fn may_have_content_of(&self, other: &Self) -> bool {
        match (&self.shape, &other.shape) {
            (Shape::File { size, digest }, Shape::File { size: other_size, digest: other_digest })
                if digest.is_none() || other_digest.is_none() =>
            {
                size == other_size && self.has_times_of(other)
            }
            (own, others) => own == others,
        }
    }
}

pub(super) fn has_real_folders(path: &Path) -> bool {
    // Links in /proc are the kernel's, and stay in a real path.
    path.starts_with("/proc") || fs::canonicalize(parent(path)).is_ok_and(|real| real == parent(path))
}
