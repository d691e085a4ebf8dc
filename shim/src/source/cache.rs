//! Where `cp.cache_file` and `file.cached` keep a copy of a source.

use std::path::{Component, Path, PathBuf};

use brine_wire::{Context, Result};

use super::{Content, Location};
use crate::host::files::{self, Access};
use crate::{Controller, Host};

/// A file of the host is its own copy.
pub fn place(controller: &Controller, url: &str) -> Result<PathBuf> {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let below = match Location::of(url)? {
        Location::Host(path) => return Ok(path),
        Location::Controller => {
            format!("files/{}/{rest}", query.strip_prefix("saltenv=").unwrap_or(controller.saltenv()))
        }
        Location::Web => {
            let (authority, path) = rest.split_once('/').unwrap_or((rest, "index"));
            let host = authority.rsplit('@').next().unwrap_or_default();
            // A query may hold a secret, but must tell two files apart.
            let variant = Some(query).filter(|query| !query.is_empty());
            let variant = variant.map(|query| format!("-{}", brine_wire::Digest::of(query.as_bytes())));
            format!("extrn_files/{}/{host}/{path}{}", controller.saltenv(), variant.unwrap_or_default())
        }
    };
    let plain = Path::new(&below).components().all(|part| matches!(part, Component::Normal(_)));
    plain.then(|| files::cache_folder().join(&below)).context(|| "a URL with '..' in its path cannot be cached")
}

pub fn store(host: &Host, path: &Path, content: &Content) -> Result<()> {
    if path.is_file() && content.is_in(host.controller(), path)? {
        return Ok(());
    }
    host.make_folders(files::parent(path), Access::mode(0o700))?;
    content.write_to(host, path, Access::KEEP)
}
