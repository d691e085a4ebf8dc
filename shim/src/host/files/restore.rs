//! Makes a path what a snapshot says that it was.

use std::io::{self, Read};
use std::path::Path;

use brine_wire::{Context, Digest, Result, fail};
use rustix::fs::{AtFlags, CWD, FileType, OFlags, Timespec, Timestamps};

use super::place::Place;
use super::snapshot::{Shape, has_real_folders};
use super::{Access, Attributes, Extent, Mode, Snapshot, is_kernel_file, name_from_text, parent, xattrs};
use crate::Host;

pub enum Restored {
    Yes,
    /// A folder is in the way, and is not empty.
    FolderInUse,
}

impl Host {
    /// It may be repeated at any point. `content` is read only for a file whose content differs.
    pub fn restore(&self, path: &Path, old: &Snapshot, extent: Extent, content: &mut dyn Read) -> Result<Restored> {
        let is_whole = extent == Extent::Whole;
        let now = Snapshot::of(path, is_whole).context(|| format!("cannot read {}", path.display()))?;
        if old.is_absent() && now.is_absent() {
            return Ok(Restored::Yes);
        }
        if !has_real_folders(path) {
            fail!("cannot restore {}: {} is no longer a folder", path.display(), parent(path).display());
        }
        if !is_whole && !now.has_kind_of(old) {
            fail!("cannot restore {}: the journal has only its owner and mode, and it is gone", path.display());
        }

        let attributes = Attributes(now.attributes);
        if attributes.unlocked() != attributes {
            self.set_attributes(path, Attributes::of(path)?.unlocked())?;
        }
        if is_whole && !now.has_content_of(old) {
            if now.is_folder() && !self.remove_if_empty(path)? {
                return Ok(Restored::FolderInUse);
            }
            self.make_again(path, old, &now, content)?;
        }
        if !old.is_absent() && !is_kernel_file(path) {
            self.restore_details(path, old, extent)?;
        }
        Ok(Restored::Yes)
    }

    fn remove_if_empty(&self, folder: &Path) -> Result<bool> {
        self.sweep(folder);
        if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Ok(false);
        }
        self.remove_empty_folder(folder).map(|()| true)
    }

    /// A file or a link takes the place of another in one step.
    fn make_again(&self, path: &Path, old: &Snapshot, now: &Snapshot, content: &mut dyn Read) -> Result<()> {
        // A file with a digest is small.
        let mut checked = Vec::new();
        if let Shape::File { digest: Some(digest), .. } = &old.shape {
            content.read_to_end(&mut checked).context(|| "cannot read the journal")?;
            if Digest::of(&checked) != *digest {
                fail!("cannot restore {}: the journal's copy of it is damaged", path.display());
            }
        }
        let content = &mut checked.as_slice().chain(content);

        let is_replaceable = |shape: &Shape| matches!(shape, Shape::File { .. } | Shape::Link(_));
        if !is_replaceable(&old.shape) || !is_replaceable(&now.shape) {
            self.remove(path)?;
        }
        match &old.shape {
            Shape::Absent => Ok(()),
            Shape::File { .. } => {
                let mut staged = self.stage(path)?;
                io::copy(content, &mut staged).context(|| format!("cannot write {}", path.display()))?;
                staged.set_modified(old.modified);
                staged.commit(access_of(old))
            }
            Shape::Folder => self.make_folders(path, Access::mode(0o700)),
            Shape::Link(target) => self.symlink(&name_from_text(target), path),
            Shape::Node(kind, device) => self.make_node(path, FileType::from_raw_mode(*kind as _), *device),
        }
    }

    fn restore_details(&self, path: &Path, old: &Snapshot, extent: Extent) -> Result<()> {
        let failure = || format!("cannot restore {}", path.display());
        self.set_access(path, access_of(old))?;
        let is_file = matches!(old.shape, Shape::File { .. });
        if !is_file && !old.is_folder() {
            return Ok(());
        }

        // After the owner, whose change drops capabilities. An ACL brings a mode with it.
        let place = Place::of(path)?;
        if xattrs::all(path).context(failure)? != old.xattrs {
            let file = place.open(OFlags::RDONLY | OFlags::NONBLOCK, 0).context(failure)?;
            xattrs::replace_all(path, &file, &old.xattrs).context(failure)?;
            self.set_access(path, access_of(old))?;
        }
        if extent == Extent::Times || (is_file && extent == Extent::Whole) {
            rustix::fs::utimensat(CWD, &*place, &only_modified(old.modified), AtFlags::SYMLINK_NOFOLLOW)
                .context(failure)?;
        }
        // Some file systems have none.
        let present = Attributes::of(path).unwrap_or(Attributes(0));
        let wanted = present.changed_to(Attributes(old.attributes));
        if wanted != present {
            self.set_attributes(path, wanted)?;
        }
        Ok(())
    }
}

fn access_of(snapshot: &Snapshot) -> Access {
    Access { uid: Some(snapshot.uid), gid: Some(snapshot.gid), mode: Some(Mode(snapshot.mode)) }
}

pub(super) fn only_modified((seconds, nanoseconds): (i64, i64)) -> Timestamps {
    Timestamps {
        last_access: Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_OMIT },
        last_modification: Timespec { tv_sec: seconds, tv_nsec: nanoseconds as _ },
    }
}
