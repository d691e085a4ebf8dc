//! What an archive needs done in its destination, and the doing of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use brine_macros::Params;
use brine_wire::{Context, Result, fail};

use crate::Host;
use crate::host::files::archive::{self, Archive, Format, Kind, Member, Trim, Unzipping};
use crate::host::files::{self, Perms};
use crate::host::process::Command;

#[derive(Params)]
pub struct Unpacking {
    options: Option<String>,
    password: Option<String>,
    #[default(true)]
    extract_perms: bool,
    #[default(false)]
    pub trim_output: Trim,
}

/// How the destination compares with the archive.
#[derive(Default)]
pub struct Survey {
    pub is_incomplete: bool,
    pub wrong_kind: Vec<Member>,
}

impl Survey {
    pub fn of(root: &Path, members: &[Member]) -> Result<Self> {
        let mut survey = Self::default();
        for member in members.iter().filter(|member| member.path() != Path::new("")) {
            let kind = files::lstat(&root.join(member.path()))?.map(|found| match () {
                () if found.is_symlink() => Kind::Link,
                () if found.is_dir() => Kind::Folder,
                () => Kind::File,
            });
            survey.is_incomplete |= kind.is_none();
            survey.wrong_kind.extend(kind.filter(|kind| *kind != member.kind).map(|_| member.clone()));
        }
        Ok(survey)
    }
}

/// What the archive puts directly into `root`. A folder's path ends in a slash.
pub fn top_paths(root: &Path, members: &[Member]) -> BTreeSet<String> {
    let top = |member: &Member| {
        let path = member.path();
        let slash = if member.kind == Kind::Folder || path.iter().count() > 1 { "/" } else { "" };
        Some(format!("{}{slash}", root.join(path.iter().next()?).display()))
    };
    members.iter().filter_map(top).collect()
}

/// The paths at and below `tops` that have another owner. It follows no link.
pub fn wrongly_owned(tops: &[PathBuf], perms: &Perms) -> Result<Vec<PathBuf>> {
    let mut wrong = Vec::new();
    for top in tops {
        let Some(found) = files::lstat(top)? else { continue };
        let below = if found.is_dir() { files::walk(top, None)? } else { Vec::new() };
        let all = [(top.clone(), found)].into_iter().chain(below.into_iter().map(|entry| (entry.path, entry.found)));
        wrong.extend(all.filter(|(_, found)| !perms.differences(found).is_empty()).map(|(path, _)| path));
    }
    Ok(wrong)
}

impl Unpacking {
    fn words(&self) -> Result<Vec<String>> {
        shell_words::split(self.options.as_deref().unwrap_or_default()).context(|| "options")
    }

    pub fn check(&self, archive: &Archive) -> Result<()> {
        match (archive.format, &self.password) {
            (Format::Tar, Some(_)) => fail!("The 'password' argument is only supported for zip archives"),
            (_, Some(_)) if !self.words()?.is_empty() => {
                fail!("unzip would show the password to other users; drop 'options'")
            }
            (Format::Zip, None) if archive.is_encrypted()? => {
                fail!("the archive is encrypted; set the 'password' argument")
            }
            _ => Ok(()),
        }
    }

    /// The members under the names that they will have on the host.
    pub fn placed(&self, members: &[Member]) -> Result<Vec<Member>> {
        let words = self.words()?.join("=");
        let mut parts = words.split('=').skip_while(|word| !word.starts_with("--strip"));
        Ok(archive::stripped(members, parts.nth(1).and_then(|count| count.parse().ok()).unwrap_or(0)))
    }

    /// Returns Salt's list of what was unpacked, which depends on the program that Salt would use.
    pub fn run(&self, host: &Host, archive: &Archive, members: &[Member], root: &Path) -> Result<Vec<String>> {
        let mut words = self.words()?;
        let lines = |command: Command| {
            Ok(host.run(&command.cwd(root))?.checked()?.text().lines().map(archive::unescape).collect())
        };
        match archive.format {
            Format::Zip if words.is_empty() => {
                let how = Unzipping {
                    password: self.password.clone(),
                    keeps_modes: self.extract_perms,
                    excludes: Vec::new(),
                };
                host.unzip(archive, root, &how)
            }
            Format::Zip => lines(Command::new("unzip").arg("-o").args(words).arg(&archive.path).arg("-d").arg(root)),
            Format::Tar if self.options.is_none() => {
                lines(Command::new("tar").arg("-xf").arg(&archive.path))?;
                Ok(members.iter().map(|member| member.name.trim_end_matches('/').into()).collect())
            }
            Format::Tar => {
                words.retain(|word| !["v", "-v", "--verbose"].contains(&word.as_str()));
                let has_letters = words.first().is_some_and(|word| !word.starts_with('-'));
                let letters = if has_letters { words.remove(0).replace(['x', 'f', 'v'], "") } else { String::new() };
                lines(Command::new("tar").arg(format!("xv{letters}")).args(words).arg("-f").arg(&archive.path))
            }
        }
    }
}
