//! What lies below a folder of the roots, with all roots of an environment laid over each other.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brine_shim::host::files::{name_from_text, name_to_text};
use brine_wire::{Context, Result};

use super::{FileServer, Layer, Url};

/// Paths are relative to the listed folder, and in the form of [`name_to_text`].
#[derive(Default)]
pub struct Listing {
    /// Whether any root has the folder.
    pub exists: bool,
    /// With links followed.
    pub files: BTreeMap<String, PathBuf>,
    pub folders: BTreeSet<String>,
    /// Each link with its target, as written.
    pub symlinks: BTreeMap<String, String>,
    /// What this user may not look at, and so is missing from the rest.
    pub forbidden: Vec<PathBuf>,
}

impl FileServer {
    pub fn list(&self, url: &Url) -> Result<Arc<Listing>> {
        let mut listings = self.listings.lock();
        let key = (url.saltenv.clone(), url.path.clone());
        if let Some(listing) = listings.get(&key) {
            return Ok(listing.clone());
        }
        let mut listing = Listing::default();
        for layer in self.layers(&url.saltenv)? {
            match layer {
                Layer::Folder(root) => self.list_below(&root, url, &mut listing)?,
                Layer::Git(mount) => mount.list(&url.path, &mut listing)?,
            }
        }
        Ok(listings.entry(key).or_insert(Arc::new(listing)).clone())
    }

    fn list_below(&self, root: &Path, url: &Url, listing: &mut Listing) -> Result<()> {
        let folder = root.join(name_from_text(&url.path));
        if folder.metadata().is_err_and(|error| error.kind() == ErrorKind::PermissionDenied) {
            listing.forbidden.push(folder);
        } else if folder.is_dir() && self.may_follow(root, &folder) && !self.is_private(root, &folder) {
            listing.exists = true;
            Walk { server: self, root, listing, above: Vec::new() }.enter(&folder, "")?;
        }
        Ok(())
    }
}

struct Walk<'a> {
    server: &'a FileServer,
    root: &'a Path,
    listing: &'a mut Listing,
    /// The real folders on the way here, which a link must not lead back into.
    above: Vec<PathBuf>,
}

impl Walk<'_> {
    fn enter(&mut self, folder: &Path, prefix: &str) -> Result<()> {
        let reading = || format!("cannot list {}", folder.display());
        let real = folder.canonicalize().context(reading)?;
        if self.above.contains(&real) {
            return Ok(());
        }
        // Resolving every path would be slow, and only a link or a neighbour of what is private can be private.
        let holds_private = self.server.private.iter().any(|private| private.parent() == Some(&real));
        self.above.push(real);
        for entry in fs::read_dir(folder).context(reading)? {
            let entry = entry.context(reading)?;
            let path = entry.path();
            let name = format!("{prefix}{}", name_to_text(entry.file_name()));
            let is_link = entry.file_type().context(reading)?.is_symlink();
            let from_root = path.strip_prefix(self.root).unwrap_or(&path).to_string_lossy();
            if self.server.is_ignored(&path, &from_root)
                || ((is_link || holds_private) && self.server.is_private(self.root, &path))
            {
                continue;
            }
            if is_link {
                let target = name_to_text(fs::read_link(&path).context(reading)?);
                if !self.listing.files.contains_key(&name) {
                    self.listing.symlinks.entry(name.clone()).or_insert(target);
                }
                if !self.server.may_follow(self.root, &path) {
                    continue;
                }
            }
            match path.metadata() {
                Ok(found) if found.is_dir() => {
                    self.enter(&path, &format!("{name}/"))?;
                    self.listing.folders.insert(name);
                }
                Ok(found) if found.is_file() => {
                    // An earlier root wins.
                    self.listing.files.entry(name).or_insert(path);
                }
                // A link may be meant for the host, and lead to where only root goes.
                Err(error) if error.kind() == ErrorKind::PermissionDenied && !is_link => {
                    self.listing.forbidden.push(path);
                }
                _ => {}
            }
        }
        self.above.pop();
        Ok(())
    }
}
