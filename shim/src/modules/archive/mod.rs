//! Lists and unpacks archives: tar through the host's program, and zip here, since few servers have `unzip`.

mod functions;
mod states;

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use brine_data::Value;
use brine_wire::{Context, FromArg, Result, fail};
use zip::ZipArchive;
use zip::write::SimpleFileOptions;

use crate::host::files;
use crate::host::files::{Access, Mode};
use crate::host::process::Command;
use crate::source::url::{base_name, redact};
use crate::{Host, Probe, text};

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Folder,
    File,
    Link,
}

#[derive(Clone)]
pub struct Member {
    /// As in the archive. That of a folder ends in a slash. See [`crate::host::files::name_to_text`].
    pub name: String,
    pub kind: Kind,
    /// Of a regular file.
    pub size: Option<u64>,
}

impl Member {
    /// Relative to where the archive is unpacked.
    pub fn path(&self) -> PathBuf {
        crate::host::files::normalize(&crate::host::files::name_from_text(self.name.trim_start_matches('/')))
    }
}

pub struct Archive {
    pub path: PathBuf,
    pub format: Format,
}

impl Archive {
    pub fn members(&self, probe: &Probe) -> Result<Vec<Member>> {
        if self.format == Format::Tar {
            return self.tar_members(probe, Command::new("tar").arg("tv"));
        }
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

    /// `tar` is the program with options that make it list verbosely.
    pub fn tar_members(&self, probe: &Probe, tar: Command) -> Result<Vec<Member>> {
        let listing = probe.inspect(&tar.args(["--numeric-owner", "-f"]).arg(&self.path))?.checked()?;
        let member = |line| listed_member(line).context(|| format!("cannot read this line of tar's list: {line}"));
        text::decode(&listing.stdout).lines().map(member).collect()
    }

    pub fn is_encrypted(&self) -> Result<bool> {
        let mut zip = self.zip()?;
        Ok((0..zip.len()).any(|index| zip.by_index_raw(index).is_ok_and(|entry| entry.encrypted())))
    }

    fn zip(&self) -> Result<ZipArchive<File>> {
        ZipArchive::new(files::open(&self.path)?).context(|| "cannot read the zip file")
    }
}

/// A line of `tar -tv`, in GNU's form or BusyBox's: five fields, and then the name.
fn listed_member(line: &str) -> Option<Member> {
    let name = (0..5).try_fold(line, |rest, _| Some(rest.trim_start().split_once(' ')?.1))?;
    let (kind, name) = match line.chars().next()? {
        'd' => (Kind::Folder, format!("{}/", name.trim_end_matches('/'))),
        'l' => (Kind::Link, name.split(" -> ").next()?.into()),
        'h' => (Kind::File, name.split(" link to ").next()?.into()),
        _ => (Kind::File, name.split(" -> ").next()?.into()),
    };
    let size = if line.starts_with('-') { line.split_whitespace().nth(2)?.parse().ok() } else { None };
    Some(Member { name: unescape(&name), kind, size })
}

/// Undoes the backslash escapes of GNU tar and of getfacl.
pub fn unescape(mut rest: &str) -> String {
    let mut bytes = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let octal = escaped.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        let (byte, length) = match (octal, escaped.chars().next()) {
            (Some(byte), _) => (byte, 3),
            (_, Some('n')) => (b'\n', 1),
            (_, Some('t')) => (b'\t', 1),
            (_, Some('r')) => (b'\r', 1),
            (_, Some('a')) => (7, 1),
            (_, Some('b')) => (8, 1),
            (_, Some('v')) => (11, 1),
            (_, Some('f')) => (12, 1),
            (_, next) => (b'\\', usize::from(next == Some('\\'))),
        };
        bytes.extend(text::encode(plain).into_iter().chain([byte]));
        rest = &escaped[length..];
    }
    bytes.extend(text::encode(rest));
    text::decode(&bytes)
}

/// The members as `--strip-components` leaves them.
pub fn stripped(members: &[Member], count: usize) -> Vec<Member> {
    let rest = |member: &Member| {
        let name = member.name.splitn(count.saturating_add(1), '/').nth(count).filter(|rest| !rest.is_empty())?;
        Some(Member { name: name.into(), ..*member })
    };
    members.iter().filter_map(rest).collect()
}

/// The names at the top of the archive, of one kind. A folder counts even if only its contents are listed.
pub fn top_level(members: &[Member], kind: Kind) -> BTreeSet<String> {
    let top = |member: &Member| match member.name.split_once('/') {
        Some((folder, _)) => (kind == Kind::Folder).then(|| format!("{folder}/")),
        None => (kind == member.kind).then(|| member.name.clone()),
    };
    members.iter().filter_map(top).collect()
}

/// Fails where a member would land outside the folder that the archive is unpacked in.
pub fn check_confined(members: &[Member]) -> Result<()> {
    let links: HashSet<_> = members.iter().filter(|member| member.kind == Kind::Link).map(Member::path).collect();
    for member in members {
        let climbs = Path::new(&member.name).components().any(|part| part == Component::ParentDir);
        if climbs || member.path().ancestors().skip(1).any(|above| links.contains(above)) {
            fail!("the archive's member '{}' could lead out of the destination", member.name);
        }
    }
    Ok(())
}

/// Fails where unpacking would write through a user's link to what is not theirs.
pub fn check_links(root: &Path, members: &[Member]) -> Result<()> {
    let folders: BTreeSet<_> = members.iter().filter_map(|member| Some(root.join(member.path().parent()?))).collect();
    crate::host::files::resolve(root)?;
    folders.iter().try_for_each(|folder| crate::host::files::resolve(folder).map(drop))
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

/// A member's name for a report.
pub fn shown_name(name: &str) -> String {
    files::shown(files::name_from_text(name))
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
    pub fn apply(&self, mut names: Vec<String>, format: Format) -> Vec<String> {
        if let Some(limit) = self.0.filter(|limit| *limit < names.len()) {
            names.truncate(limit);
            names.extend((format == Format::Zip).then(|| format!("List trimmed after {limit} files.")));
        }
        names.iter().map(|name| shown_name(name)).collect()
    }
}

pub struct Unzipping {
    pub password: Option<String>,
    pub keeps_modes: bool,
    pub excludes: Vec<String>,
}

impl Host {
    /// Returns the names of what it unpacked.
    pub fn unzip(&self, archive: &Archive, into: &Path, how: &Unzipping) -> Result<Vec<String>> {
        let (members, mut zip) = (archive.members(self)?, archive.zip()?);
        check_confined(&members)?;
        let (mut names, mut folders) = (Vec::new(), Vec::new());
        for (index, member) in members.iter().enumerate().filter(|(_, member)| !how.excludes.contains(&member.name)) {
            let (path, failure) = (into.join(member.path()), || format!("cannot unpack {}", member.name));
            let mut entry = match &how.password {
                Some(password) => zip.by_index_decrypt(index, password.as_bytes()).context(failure)?,
                None => zip.by_index(index).context(failure)?,
            };
            let mode = entry.unix_mode().map(|bits| Mode(bits & 0o7777)).filter(|mode| how.keeps_modes && mode.0 != 0);
            self.make_folders(
                if member.kind == Kind::Folder { &path } else { crate::host::files::parent(&path) },
                Access::KEEP,
            )?;
            match member.kind {
                Kind::Folder => folders.push((path, mode)),
                Kind::Link => {
                    let mut target = Vec::new();
                    entry.take(4096).read_to_end(&mut target).context(failure)?;
                    self.symlink(Path::new(OsStr::from_bytes(&target)), &path)?;
                }
                Kind::File => {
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
        for (path, mode) in folders.into_iter().rev() {
            self.set_access(&path, Access { mode, ..Access::KEEP })?;
        }
        Ok(names)
    }

    /// Packs each file or folder under the name that it is paired with.
    pub fn zip(&self, archive: &Path, members: &[(PathBuf, String)]) -> Result<()> {
        let (mut zip, failure) = (zip::ZipWriter::new(self.spool()?), || format!("cannot write {}", archive.display()));
        for (path, name) in members {
            let found = std::fs::metadata(path).context(|| path.display())?;
            let options = SimpleFileOptions::default().unix_permissions(Mode::of(&found).0);
            if found.is_dir() {
                zip.add_directory(name, options).context(failure)?;
            } else {
                zip.start_file(name, options.large_file(found.len() >= 1 << 31)).context(failure)?;
                io::copy(&mut crate::host::files::open_guarded(path)?, &mut zip).context(failure)?;
            }
        }
        crate::source::Content::File(zip.finish().context(failure)?.into()).write_to(self, archive, Access::KEEP)
    }
}
