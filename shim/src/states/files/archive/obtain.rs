//! Brings an archive to the host, and remembers which one was unpacked where.

use std::path::{Path, PathBuf};

use brine_wire::{CallError, Result, fail};
use tempfile::TempPath;

use crate::host::files::{self, Access};
use crate::source::checksum::{Checksum, HashKind};
use crate::source::{self, Content, Location, Verification, cache};
use crate::{Host, Probe};

pub struct Obtained {
    pub path: PathBuf,
    /// A new download, which goes when this does, and where the cache would keep it.
    fresh: Option<(TempPath, PathBuf)>,
}

impl Obtained {
    /// Uses the cached copy where it has the expected hash, or with none, where `trusts_cache`.
    pub fn new(
        probe: &Probe,
        url: &str,
        how: &Verification,
        expected: Option<&Checksum>,
        trusts_cache: bool,
    ) -> Result<Self> {
        let (place, controller) = (cache::place(probe.controller(), url)?, probe.controller());
        let content = match Location::of(url)? {
            Location::Host(path) if !path.is_file() => fail!("Source file '{}' does not exist", path.display()),
            Location::Host(_) => None,
            Location::Controller => {
                let content = source::from_controller(controller, url, None)?;
                (!place.is_file() || !content.is_in(controller, &place)?).then_some(content)
            }
            Location::Web => match expected {
                Some(expected) if place.is_file() && expected.kind.of_file(&place)? == expected.hex => None,
                None if place.is_file() && trusts_cache => None,
                // An earlier state may start the server.
                _ => Some(source::from_host(probe, url, how.verify_ssl).map_err(CallError::blocked)?),
            },
        };
        let Some(content) = content else { return Ok(Self { path: place, fresh: None }) };
        expected.map_or(Ok(()), |expected| expected.check(probe, &content, url))?;
        let scratch = content.to_scratch(probe, Some(Path::new("/var/tmp")).filter(|folder| folder.is_dir()), "")?;
        Ok(Self { path: scratch.to_path_buf(), fresh: Some((scratch, place)) })
    }

    pub fn keep(&self, host: &Host) -> Result<()> {
        self.fresh.as_ref().map_or(Ok(()), |(scratch, place)| cache::store(host, place, &Content::of_file(scratch)?))
    }
}

/// The hash of the archive that was last unpacked from one URL into one folder.
pub struct Record(PathBuf);

impl Record {
    pub fn new(url: &str, folder: &Path) -> Self {
        let name = HashKind::Sha256.of_bytes(format!("{url}\n{}", folder.display()).as_bytes());
        Self(files::cache_folder().join("archive_hash").join(name))
    }

    /// `None` where nothing of that kind was recorded.
    pub fn matches(&self, hash: &Checksum) -> Result<Option<bool>> {
        let recorded = Checksum::parse(&crate::text::read_or_empty(&self.0)?).ok();
        Ok(recorded.filter(|recorded| recorded.kind == hash.kind).map(|recorded| recorded == *hash))
    }

    pub fn write(&self, host: &Host, hash: &Checksum) -> Result<()> {
        host.make_folders(files::parent(&self.0), Access::mode(0o700))?;
        host.write_file(&self.0, &hash.hex, Access::KEEP)
    }
}
