//! The host's side of `cp.upload`.

use std::path::{Path, PathBuf};

use brine_wire::{Blob, Result, Upload, Uploaded, fail};

use super::Content;
use crate::Host;
use crate::host::files::{self, Access};

/// Returns the path that the file or folder now has.
pub fn receive(host: &Host, upload: &Upload) -> Result<String> {
    let mut path = files::expand_home(&upload.destination);
    if !path.is_absolute() {
        fail!("'{}' names no user's home on this host", upload.destination);
    }
    let is_file = matches!(upload.content, Uploaded::File(_));
    // A folder is not put within one that exists, or a second upload would go elsewhere than the first.
    if upload.destination.ends_with('/') || (is_file && path.is_dir()) {
        path.push(&upload.name);
    }
    let parent = files::parent(&path);
    if upload.makes_folders {
        host.make_folders(parent, Access::KEEP)?;
    } else if !parent.is_dir() {
        fail!("the folder {} does not exist; makedirs=True makes it", parent.display());
    }

    match &upload.content {
        Uploaded::File(blob) => put_file(host, &path, blob)?,
        Uploaded::Folder { folders, files, links } => {
            for (name, mode) in folders {
                host.make_folders(&place_within(host, &path, name)?, Access::mode(*mode))?;
            }
            for (name, blob) in files {
                put_file(host, &place_within(host, &path, name)?, blob)?;
            }
            for (name, target) in links {
                host.symlink(Path::new(target), &path.join(name))?;
            }
        }
    }
    Ok(files::shown(&path))
}

/// A link that stands there goes, or the content would land in what it points to.
fn place_within(host: &Host, folder: &Path, name: &str) -> Result<PathBuf> {
    let path = folder.join(name);
    if !name.is_empty() && path.is_symlink() {
        host.remove(&path)?;
    }
    Ok(path)
}

/// As with scp, a file that exists keeps its owner and mode.
fn put_file(host: &Host, path: &Path, blob: &Blob) -> Result<()> {
    let content = Content::Blob(*blob);
    if path.is_dir() {
        fail!("{} is a folder on the host, and a file on the controller", path.display());
    }
    if !path.exists() {
        return content.write_to(host, path, Access::mode(blob.mode & 0o777));
    }
    if content.is_in(host.controller(), path)? { Ok(()) } else { content.write_to(host, path, Access::KEEP) }
}
