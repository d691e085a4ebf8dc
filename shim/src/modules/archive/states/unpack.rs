//! What an archive needs done in its destination, and the doing of it.

use std::collections::BTreeSet;
use std::path::Path;

use brine_data::words;
use brine_macros::Params;
use brine_wire::{Context, Result, fail};

use super::options::{TarOptions, UnzipOptions};
use crate::host::files;
use crate::host::process::Command;
use crate::modules::archive::members::stripped;
use crate::modules::archive::{Archive, Format, Kind, Member, Names, Trim, Unzipping, unescape};
use crate::{Host, Probe, text};

/// The arguments that say how an archive is unpacked.
#[derive(Params)]
pub struct Unpacking {
    options: Option<String>,
    password: Option<String>,
    #[default(false)]
    use_cmd_unzip: bool,
    excludes: Names,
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
            let Some(found) = files::lstat(&root.join(member.path()))? else {
                survey.is_incomplete = true;
                continue;
            };
            let kind = if found.is_symlink() {
                Kind::Link
            } else if found.is_dir() {
                Kind::Folder
            } else {
                Kind::File
            };
            if kind != member.kind {
                survey.wrong_kind.push(member.clone());
            }
        }
        Ok(survey)
    }
}

/// What the archive puts directly into `root`. A folder's path ends in a slash. See [`files::name_to_text`].
pub fn top_paths(root: &Path, members: &[Member]) -> BTreeSet<String> {
    let top = |member: &Member| {
        let path = member.path();
        let slash = if member.kind == Kind::Folder || path.iter().count() > 1 { "/" } else { "" };
        Some(format!("{}{slash}", files::name_to_text(root.join(path.iter().next()?))))
    };
    members.iter().filter_map(top).collect()
}

impl Unpacking {
    fn words(&self) -> Result<Vec<String>> {
        words::split(self.options.as_deref().unwrap_or_default()).context(|| "options")
    }

    pub fn check(&self, archive: &Archive) -> Result<()> {
        match (archive.format, &self.password) {
            (Format::Tar, Some(_)) => fail!("The 'password' argument is only supported for zip archives"),
            (Format::Tar, _) if !self.excludes.0.is_empty() => {
                fail!("'excludes' is for zip archives; give tar --exclude in 'options'")
            }
            (_, Some(_)) if !self.words()?.is_empty() => {
                fail!("unzip would show the password to other users; drop 'options'")
            }
            (Format::Zip, None) if archive.is_encrypted()? => {
                fail!("the archive is encrypted; set the 'password' argument")
            }
            _ => Ok(()),
        }
    }

    /// The members that will be unpacked, under the names that they will have on the host.
    pub fn members(&self, probe: &Probe, archive: &Archive, root: &Path) -> Result<Vec<Member>> {
        if archive.format == Format::Tar {
            return TarOptions::new(self.words()?).members(probe, archive, root);
        }
        let mut listed = archive.members(probe)?;
        match self.unzip_options(probe)? {
            Some(options) => Ok(options.members(listed)),
            None => {
                listed.retain(|member| !self.excludes.0.contains(&member.name));
                Ok(listed)
            }
        }
    }

    /// The members as Salt sees them, which of all options knows only `--strip-components`.
    pub fn members_as_packed(&self, probe: &Probe, archive: &Archive) -> Result<Vec<Member>> {
        Ok(stripped(&archive.members(probe)?, TarOptions::new(self.words()?).strip_count()))
    }

    /// `None` where brine unpacks the zip file itself.
    fn unzip_options(&self, probe: &Probe) -> Result<Option<UnzipOptions>> {
        let words = self.words()?;
        let prefers_program = self.use_cmd_unzip && self.password.is_none() && probe.which("unzip").is_some();
        Ok((prefers_program || !words.is_empty()).then(|| UnzipOptions::new(words, self.excludes.0.clone())))
    }

    /// Returns Salt's list of what was unpacked, which depends on the program that Salt would use.
    pub fn run(&self, host: &Host, archive: &Archive, members: &[Member], root: &Path) -> Result<Vec<String>> {
        let lines = |command: Command| {
            let output = host.run(&command.cwd(root))?.checked()?;
            Ok(text::decode(&output.stdout).trim_end().lines().map(unescape).collect())
        };
        match (archive.format, self.unzip_options(host)?) {
            (Format::Zip, Some(options)) => lines(options.extracting(archive, root)),
            (Format::Zip, None) => {
                let how = Unzipping {
                    password: self.password.clone(),
                    keeps_modes: self.extract_perms,
                    excludes: self.excludes.0.clone(),
                };
                host.unzip(archive, root, &how)
            }
            (Format::Tar, _) if self.options.is_none() => {
                lines(Command::new("tar").arg("-xf").arg(&archive.path))?;
                Ok(members.iter().map(|member| member.name.trim_end_matches('/').into()).collect())
            }
            (Format::Tar, _) => lines(TarOptions::new(self.words()?).extracting().arg("-f").arg(&archive.path)),
        }
    }
}
