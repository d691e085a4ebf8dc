//! Where `cp.cache_file` and `file.cached` keep a copy of a source.

use std::path::{Component, Path, PathBuf};

use brine_wire::{Digest, Result, fail};

use super::checksum::HashKind;
use super::{Content, Location, Verification, http, url};
use crate::host::files::{self, Access};
use crate::{Controller, Host, Plan, Probe};

/// The first line of an ETag's record. The next two are the SHA-256 of the copy that it belongs to, and the ETag.
const ETAG_FORMAT: &str = "brine etag 1";

/// Where the copy of a source is kept. A file of the host is its own copy.
pub fn place(controller: &Controller, url: &str) -> Result<PathBuf> {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let below = match Location::of(url)? {
        Location::Host(path) => return Ok(path),
        Location::Controller => {
            let saltenv = query.strip_prefix("saltenv=").unwrap_or(controller.saltenv());
            format!("files/{saltenv}/{rest}")
        }
        Location::Web => format!("extrn_files/{}/{}", controller.saltenv(), name_of_download(url, query)),
    };

    let stays_in_cache = Path::new(&below).components().all(|part| matches!(part, Component::Normal(_)));
    if !stays_in_cache {
        fail!("a URL with '..' in its path cannot be cached");
    }
    Ok(files::cache_folder().join(files::name_from_text(&below)))
}

/// The URL's host and path. What may be secret stays out of it, but must tell two files apart, so its hash is added.
fn name_of_download(url: &str, query: &str) -> String {
    let public = url::public_part(url);
    let (host, path) = public.split_once('/').unwrap_or((&public, "index"));
    let secret = if url::is_ambiguous(url) { url } else { query };
    if secret.is_empty() {
        return format!("{host}/{path}");
    }
    format!("{host}/{path}-{}", Digest::of(secret.as_bytes()))
}

/// Where `cp.get_template` keeps what it rendered, which is never where the template itself is kept.
pub fn place_of_rendered(controller: &Controller, url: &str) -> Result<PathBuf> {
    let cache = files::cache_folder();
    match place(controller, url)?.strip_prefix(cache.join("files")) {
        Ok(below) if super::is_on_controller(url) => Ok(cache.join("extrn_files").join(below)),
        _ => Ok(cache.join("rendered").join(Digest::of(url.as_bytes()).to_string())),
    }
}

/// Puts `content` at `path` in the cache, unless it is there already.
pub fn store(host: &Host, path: &Path, content: &Content) -> Result<()> {
    if path.is_file() && content.is_in(host.controller(), path)? {
        return Ok(());
    }
    host.make_folders(files::parent(path), Access::mode(0o700))?;
    content.write_to(host, path, Access::KEEP)
}

/// Removes a copy, and says whether there was one.
pub fn evict(host: &Host, path: &Path) -> Result<bool> {
    host.remove(&etag_record(path))?;
    host.remove(path)
}

/// The file that holds the ETag of a cached copy.
fn etag_record(copy: &Path) -> PathBuf {
    files::cache_folder().join("etags").join(Digest::of(copy.as_os_str().as_encoded_bytes()).to_string())
}

/// The ETag of the cached copy, unless that has changed or gone since.
fn known_etag(copy: &Path) -> Result<Option<String>> {
    let record = crate::text::read_or_empty(&etag_record(copy))?;
    Ok(match record.lines().collect::<Vec<_>>()[..] {
        [ETAG_FORMAT, hash, etag] if copy.is_file() && HashKind::Sha256.of_file(copy)? == hash => Some(etag.into()),
        _ => None,
    })
}

/// A download that is not in the cache yet.
pub struct Fresh {
    place: PathBuf,
    content: Content,
    etag: Option<String>,
}

impl Fresh {
    pub fn keep(&self, host: &Host) -> Result<()> {
        store(host, &self.place, &self.content)?;
        let record = etag_record(&self.place);
        let Some(etag) = &self.etag else {
            host.remove(&record)?;
            return Ok(());
        };
        let hash = self.content.hash(host.controller(), HashKind::Sha256)?;
        host.make_folders(files::parent(&record), Access::mode(0o700))?;
        host.write_file(&record, format!("{ETAG_FORMAT}\n{hash}\n{etag}\n"), Access::KEEP)
    }
}

/// Brings the cached copy of a download up to date, and returns its path.
pub fn download(host: &Host, url: &str, how: &Verification) -> Result<PathBuf> {
    let place = place(host.controller(), url)?;
    let expected = how.expected(host, url, &place)?;
    if let Some(expected) = &expected
        && expected.is_of_file(&place)?
    {
        return Ok(place);
    }

    let (content, fresh) = revalidated(host, url, how)?;
    how.check(host, &content, url, expected.as_ref())?;
    match fresh {
        Some(fresh) => fresh.keep(host)?,
        None => store(host, &place, &content)?,
    }
    Ok(place)
}

/// The plan, which after a real run also keeps the download for the next.
pub fn keeping(plan: Plan, fresh: Option<Fresh>) -> Plan {
    match fresh {
        Some(fresh) => plan.with_chore(move |host| fresh.keep(host)),
        None => plan,
    }
}

/// As [`super::from_host`], but under `use_etag` the cached copy serves for as long as the server says that it is right.
pub fn revalidated(probe: &Probe, url: &str, how: &Verification) -> Result<(Content, Option<Fresh>)> {
    if !how.use_etag || !matches!(Location::of(url)?, Location::Web) {
        return Ok((super::from_host(probe, url, how.verify_ssl)?, None));
    }
    let place = place(probe.controller(), url)?;
    match http::download_if_changed(probe, url, how.verify_ssl, known_etag(&place)?.as_deref())? {
        Some((body, etag)) => {
            let content = Content::spooled(body);
            Ok((content.clone(), Some(Fresh { place, content, etag })))
        }
        None => Ok((Content::of_file(&place)?, None)),
    }
}
