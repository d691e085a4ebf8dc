//! Lists and unpacks archives: tar through the host's program, and zip here, since few servers have `unzip`.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use brine_data::Value;
use brine_wire::{Context, FromArg, Result, fail};
use zip::ZipArchive;
use zip::write::SimpleFileOptions;

use super::{Access, Mode};
use crate::host::process::Command;
use crate::{Host, Probe};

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
    pub fn guess(file_name: &str) -> Result<Self> {
        let name = file_name.to_lowercase();
        let is_short_for_tar = |ending: &str| ["tar", "tgz", "tbz", "tbz2", "txz", "tlz", "tzst"].contains(&ending);
        match name.rsplit_once('.') {
            Some((_, "zip")) => Ok(Self::Zip),
            Some((stem, ending)) if is_short_for_tar(ending) || stem.ends_with(".tar") => Ok(Self::Tar),
            _ => fail!("Could not guess archive_format from the name '{file_name}'; set it to tar or zip"),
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
    /// As in the archive. That of a folder ends in a slash.
    pub name: String,
    pub kind: Kind,
}

impl Member {
    /// Relative to where the archive is unpacked.
    pub fn path(&self) -> PathBuf {
        super::normalize(Path::new(self.name.trim_start_matches('/')))
    }
}

pub struct Archive {
    pub path: PathBuf,
    pub format: Format,
}

impl Archive {
    pub fn members(&self, probe: &Probe) -> Result<Vec<Member>> {
        if self.format == Format::Tar {
            let listing = probe.inspect(&Command::new("tar").args(["--numeric-owner", "-tvf"]).arg(&self.path))?;
            let listing = listing.checked()?.text();
            let member = |line| listed_member(line).context(|| format!("cannot read this line of tar's list: {line}"));
            return listing.lines().map(member).collect();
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
            Ok(Member { name: entry.name().context(|| "cannot read a name in the zip file")?.into(), kind })
        };
        (0..self.zip()?.len()).map(member).collect()
    }

    pub fn is_encrypted(&self) -> Result<bool> {
        let mut zip = self.zip()?;
        Ok((0..zip.len()).any(|index| zip.by_index_raw(index).is_ok_and(|entry| entry.encrypted())))
    }

    fn zip(&self) -> Result<ZipArchive<File>> {
        ZipArchive::new(super::open(&self.path)?).context(|| "cannot read the zip file")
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
    Some(Member { name: unescape(&name), kind })
}

/// Undoes the backslash escapes of GNU tar and of getfacl.
pub fn unescape(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let octal = escaped.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        let (byte, length) = match (octal, escaped.chars().next()) {
            (Some(byte), _) => (byte, 3),
            (_, Some('n')) => (b'\n', 1),
            (_, Some('t')) => (b'\t', 1),
            (_, Some('r')) => (b'\r', 1),
            (_, next) => (b'\\', usize::from(next == Some('\\'))),
        };
        bytes.extend(plain.bytes().chain([byte]));
        rest = &escaped[length..];
    }
    String::from_utf8_lossy(&[&bytes, rest.as_bytes()].concat()).into_owned()
}

/// The members as `--strip-components` leaves them.
pub fn stripped(members: &[Member], count: usize) -> Vec<Member> {
    let rest = |member: &Member| {
        let name = member.name.splitn(count.saturating_add(1), '/').nth(count).filter(|rest| !rest.is_empty())?;
        Some(Member { name: name.into(), kind: member.kind })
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
        names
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
            self.make_folders(if member.kind == Kind::Folder { &path } else { super::parent(&path) }, Access::KEEP)?;
            match member.kind {
                Kind::Folder => folders.push((path, mode)),
                Kind::Link => self.symlink(io::read_to_string(entry.take(4096)).context(failure)?.as_ref(), &path)?,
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
            self.set_access_beneath(into, &path, Access { mode, ..Access::KEEP })?;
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
                io::copy(&mut super::open(path)?, &mut zip).context(failure)?;
            }
        }
        crate::source::Content::File(zip.finish().context(failure)?.into()).write_to(self, archive, Access::KEEP)
    }
}
