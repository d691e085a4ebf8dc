//! Brings an archive to the host, and remembers which one was unpacked where.

use std::path::{Path, PathBuf};

use brine_wire::{CallError, Result, fail};
use tempfile::TempPath;

use crate::host::files::{self, Access};
use crate::source::checksum::{Checksum, HashKind};
use crate::source::{self, Content, Location, Verification, cache};
use crate::{Host, Plan, Probe, Report, text};

/// An archive as a file on the host, wherever it came from.
pub struct Obtained {
    pub path: PathBuf,
    /// Where the cache keeps it, unless it is a file of the host.
    cached: Option<PathBuf>,
    /// A new download, which goes when this does.
    fresh: Option<TempPath>,
    /// The same download, with its ETag.
    revalidated: Option<cache::Fresh>,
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
        let controller = probe.controller();
        let place = cache::place(controller, url)?;

        // `None` where the file at `place` will do.
        let mut revalidated = None;
        let content = match Location::of(url)? {
            Location::Host(path) if !path.is_file() => fail!("Source file '{}' does not exist", path.display()),
            Location::Host(_) => None,
            Location::Controller => {
                let content = source::from_controller(controller, url, None)?;
                (!place.is_file() || !content.is_in(controller, &place)?).then_some(content)
            }
            Location::Web => match expected {
                Some(expected) if expected.is_of_file(&place)? => None,
                None if place.is_file() && trusts_cache => None,
                _ => {
                    // An earlier state may start the server.
                    let (content, fresh) = cache::revalidated(probe, url, how).map_err(CallError::blocked)?;
                    let is_cached = how.use_etag && fresh.is_none();
                    revalidated = fresh;
                    (!is_cached).then_some(content)
                }
            },
        };

        let cached = (!matches!(Location::of(url)?, Location::Host(_))).then(|| place.clone());
        let Some(content) = content else { return Ok(Self { path: place, cached, fresh: None, revalidated }) };
        if let Some(expected) = expected {
            expected.check(probe, &content, url)?;
        }
        let scratch = content.to_large_scratch(probe)?;
        Ok(Self { path: scratch.to_path_buf(), cached, fresh: Some(scratch), revalidated })
    }

    /// Removes the cached copy. A file of the host is no copy, and stays.
    pub fn forget(&self, host: &Host) -> Result<()> {
        if let Some(place) = &self.cached {
            cache::evict(host, place)?;
        }
        Ok(())
    }

    /// Fails, and drops the cached copy, which would otherwise stand in the way of a release with a good signature.
    pub fn refused(self, refusal: CallError) -> Plan {
        let predicted = refusal.clone();
        Plan::pending(Report::default(), move |host, _| self.forget(host).and(Err(refusal)))
            .previewed_by(|_| Err(predicted))
    }

    /// Puts a new download in the cache.
    pub fn keep(&self, host: &Host) -> Result<()> {
        match (&self.revalidated, &self.fresh, &self.cached) {
            (Some(download), ..) => download.keep(host),
            (None, Some(scratch), Some(place)) => cache::store(host, place, &Content::of_file(scratch)?),
            _ => Ok(()),
        }
    }
}

/// The hash of the archive that was last unpacked from one URL into one folder.
pub struct Record(PathBuf);

impl Record {
    pub fn new(url: &str, folder: &Path) -> Self {
        let name = HashKind::Sha256.of_bytes(format!("{url}\n{}", folder.display()).as_bytes());
        Self(files::cache_folder().join(files::ARCHIVE_HASHES).join(name))
    }

    /// `None` where nothing of that kind was recorded.
    pub fn matches(&self, hash: &Checksum) -> Result<Option<bool>> {
        let recorded = Checksum::parse(&text::read_or_empty(&self.0)?).ok();
        Ok(recorded.filter(|recorded| recorded.kind == hash.kind).map(|recorded| recorded == *hash))
    }

    pub fn write(&self, host: &Host, hash: &Checksum) -> Result<()> {
        host.make_folders(files::parent(&self.0), Access::mode(0o700))?;
        host.write_file(&self.0, &hash.hex, Access::KEEP)
    }
}
