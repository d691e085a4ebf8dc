//! Reads and writes zip files, with no program of the host.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use brine_wire::{Context, Result};
use zip::ZipArchive;
use zip::write::SimpleFileOptions;

use super::members::check_confined;
use super::{Archive, Kind, Member};
use crate::Host;
use crate::host::files::{self, Access, Mode};
use crate::source::Content;

/// The target of a link is its member's content, and no path is longer than this.
const LONGEST_LINK: u64 = 4096;
/// From this size, a member is written in the zip64 form.
const LARGE_FILE: u64 = 1 << 31;

impl Archive {
    pub(super) fn zip_members(&self) -> Result<Vec<Member>> {
        let mut zip = self.zip()?;
        let member = |index| {
            let entry = zip.by_index_raw(index).context(|| "cannot read the zip file")?;
            let kind = if entry.is_dir() {
                Kind::Folder
            } else if entry.is_symlink() {
                Kind::Link
            } else {
                Kind::File
            };
            let size = (kind == Kind::File).then(|| entry.size());
            Ok(Member { name: entry.name().context(|| "cannot read a name in the zip file")?.into(), kind, size })
        };
        (0..self.zip()?.len()).map(member).collect()
    }

    pub fn is_encrypted(&self) -> Result<bool> {
        let mut zip = self.zip()?;
        Ok((0..zip.len()).any(|index| zip.by_index_raw(index).is_ok_and(|entry| entry.encrypted())))
    }

    fn zip(&self) -> Result<ZipArchive<File>> {
        ZipArchive::new(files::open(&self.path)?).context(|| "cannot read the zip file")
    }
}

/// How a zip file is unpacked.
pub struct Unzipping {
    pub password: Option<String>,
    pub keeps_modes: bool,
    pub excludes: Vec<String>,
}

impl Host {
    /// Returns the names of what it unpacked.
    pub fn unzip(&self, archive: &Archive, into: &Path, how: &Unzipping) -> Result<Vec<String>> {
        let members = archive.members(self)?;
        let mut zip = archive.zip()?;
        check_confined(&members)?;

        let mut names = Vec::new();
        let mut folders = Vec::new();
        for (index, member) in members.iter().enumerate().filter(|(_, member)| !how.excludes.contains(&member.name)) {
            let path = into.join(member.path());
            let failure = || format!("cannot unpack {}", member.name);
            let mut entry = match &how.password {
                Some(password) => zip.by_index_decrypt(index, password.as_bytes()).context(failure)?,
                None => zip.by_index(index).context(failure)?,
            };
            let mode = entry.unix_mode().map(|bits| Mode(bits & 0o7777)).filter(|mode| how.keeps_modes && mode.0 != 0);

            let folder = if member.kind == Kind::Folder { &path } else { files::parent(&path) };
            self.make_folders(folder, Access::KEEP)?;
            match member.kind {
                Kind::Folder => folders.push((path, mode)),
                Kind::Link => {
                    let mut target = Vec::new();
                    entry.take(LONGEST_LINK).read_to_end(&mut target).context(failure)?;
                    self.symlink(Path::new(OsStr::from_bytes(&target)), &path)?;
                }
                Kind::File => {
                    // The member takes the link's place, and is not written through it.
                    if path.is_symlink() {
                        self.remove(&path)?;
                    }
                    let mut staged = self.stage(&path)?;
                    io::copy(&mut entry, &mut staged).context(failure)?;
                    staged.commit(Access { mode, ..Access::KEEP })?;
                }
            }
            names.push(member.name.clone());
        }

        // A folder gets its mode last, since that may forbid writing in it.
        for (path, mode) in folders.into_iter().rev() {
            self.set_access(&path, Access { mode, ..Access::KEEP })?;
        }
        Ok(names)
    }

    /// Packs each file or folder under the name that it is paired with.
    pub fn zip(&self, archive: &Path, members: &[(PathBuf, String)]) -> Result<()> {
        let mut zip = zip::ZipWriter::new(self.spool()?);
        let failure = || format!("cannot write {}", archive.display());
        for (path, name) in members {
            let found = std::fs::metadata(path).context(|| path.display())?;
            let options = SimpleFileOptions::default().unix_permissions(Mode::of(&found).0);
            if found.is_dir() {
                zip.add_directory(name, options).context(failure)?;
            } else {
                zip.start_file(name, options.large_file(found.len() >= LARGE_FILE)).context(failure)?;
                io::copy(&mut files::open_guarded(path)?, &mut zip).context(failure)?;
            }
        }
        Content::File(zip.finish().context(failure)?.into()).write_to(self, archive, Access::KEEP)
    }
}
