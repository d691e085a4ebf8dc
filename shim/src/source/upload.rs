//! The host's side of `cp.upload`.

use std::path::Path;

use brine_wire::{Blob, Result, Upload, Uploaded, fail};

use super::Content;
use crate::Host;
use crate::host::files::{self, Access};

/// Returns the path that the file or folder now has.
pub fn receive(host: &Host, upload: &Upload) -> Result<String> {
    let mut path = files::expand_home(&upload.destination);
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
                host.make_folders(&path.join(name), Access::mode(*mode))?;
            }
            for (name, blob) in files {
                put_file(host, &path.join(name), blob)?;
            }
            for (name, target) in links {
                host.symlink(Path::new(target), &path.join(name))?;
            }
        }
    }
    Ok(files::shown(&path))
}

/// As with scp, a file that exists keeps its owner and mode.
fn put_file(host: &Host, path: &Path, blob: &Blob) -> Result<()> {
    let content = Content::Blob(*blob);
    if !path.exists() {
        return content.write_to(host, path, Access::mode(blob.mode & 0o777));
    }
    if content.is_in(host.controller(), path)? { Ok(()) } else { content.write_to(host, path, Access::KEEP) }
}
