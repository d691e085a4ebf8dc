//! A folder of a git commit, as it appears below `salt://` or in pillar.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use brine_shim::host::files::name_from_text;
use brine_wire::{Context, Result, fail};

use super::{Listing, never_served};
use crate::git::{Folder, Node};

/// Keeps the walk within any thread's stack.
const MAX_DEPTH: usize = 256;

#[derive(Clone)]
pub struct Mount {
    /// The remote and the ref, for messages.
    pub label: String,
    pub root: Folder,
    /// Empty for the top.
    pub mountpoint: String,
    /// The folders of the same repository that hold pillar.
    pub private: Vec<String>,
}

impl Mount {
    pub(super) fn find(&self, path: &str) -> Result<Option<PathBuf>> {
        let Some(inner) = below(&self.mountpoint, path) else { return Ok(None) };
        match self.root.find(inner)? {
            Some(node @ Node::File(_)) if self.is_private(&node) => Err(never_served(path)),
            Some(Node::File(file)) => file.on_disk().map(Some),
            _ => Ok(None),
        }
    }

    /// Lays all its files out in a folder, as in a checkout. Pillar's templates look for files on the disk too.
    pub fn write_out(&self) -> Result<PathBuf> {
        let folder = self.root.place_for(&self.mountpoint);
        let mut listing = Listing::default();
        self.list("", &mut listing)?;
        for (name, copy) in &listing.files {
            let place = folder.join(name_from_text(name));
            link(copy, &place).context(|| format!("cannot write {}", place.display()))?;
        }
        Ok(folder)
    }

    /// Adds what lies below `path`. What the listing has already wins.
    pub(super) fn list(&self, path: &str, listing: &mut Listing) -> Result<()> {
        if let Some(inner) = below(&self.mountpoint, path) {
            if let Some(node) = self.root.find(inner)?.filter(|node| !self.is_private(node))
                && let Node::Folder(folder) = node
            {
                listing.exists = true;
                self.add_folder(&folder, "", listing, &mut Vec::new())?;
            }
        } else if let Some(way) = below(path, &self.mountpoint) {
            listing.exists = true;
            // As in Salt, the folders that only lead to a mountpoint are not listed.
            listing.folders.insert(way.into());
            self.add_folder(&self.root, &format!("{way}/"), listing, &mut Vec::new())?;
        }
        Ok(())
    }

    /// `above` is the real folders on the way here, which a link must not lead back into.
    fn add_folder(&self, folder: &Folder, prefix: &str, listing: &mut Listing, above: &mut Vec<String>) -> Result<()> {
        if above.iter().any(|path| path == folder.path()) {
            return Ok(());
        }
        if above.len() > MAX_DEPTH {
            fail!("{}: folders nest more than {MAX_DEPTH} deep", self.label);
        }
        above.push(folder.path().into());
        for (name, target) in folder.names()? {
            let node = folder.find(&name)?;
            let name = format!("{prefix}{name}");
            if node.as_ref().is_some_and(|node| self.is_private(node)) || listing.files.contains_key(&name) {
                continue;
            }
            if let Some(target) = target {
                listing.symlinks.entry(name.clone()).or_insert(target);
            }
            match node {
                Some(Node::Folder(inner)) => {
                    self.add_folder(&inner, &format!("{name}/"), listing, above)?;
                    listing.folders.insert(name);
                }
                Some(Node::File(file)) => {
                    listing.files.insert(name, file.on_disk()?);
                }
                None => {}
            }
        }
        above.pop();
        Ok(())
    }

    /// A root that itself lies in pillar's folder was put there to be served, but not what a link reaches from it.
    fn is_private(&self, node: &Node) -> bool {
        let is_in_root = below(self.root.path(), node.path()).is_some();
        let mut holders = self.private.iter().filter(|private| below(private, node.path()).is_some());
        holders.any(|private| !is_in_root || below(private, self.root.path()).is_none())
    }
}

/// Another command may be doing the same, or reading the file.
fn link(copy: &Path, place: &Path) -> io::Result<()> {
    let inode = |path: &Path| path.symlink_metadata().map(|found| found.ino());
    if inode(place).ok() == Some(inode(copy)?) {
        return Ok(());
    }
    let folder = place.parent().unwrap_or(place);
    fs::create_dir_all(folder)?;
    let staged =
        tempfile::Builder::new().make_in(copy.parent().unwrap_or(copy), |staged| fs::hard_link(copy, staged))?;
    Ok(staged.persist(place)?)
}

/// The rest of `path`, if it is `folder` or lies in it.
fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}
