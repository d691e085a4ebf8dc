//! Sends a file or a folder of the controller's that is in no file root.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use brine_data::dict;
use brine_macros::function;
use brine_wire::{Context, Result, Returned, Upload, Uploaded, fail};
use walkdir::WalkDir;

use crate::scope::Scope;
use crate::scope::registry::module;
use crate::user_file;

module!(Function "cp": upload);

/// Copy a file or a folder of the controller's to `remote`, and return its path there. It keeps its name where `remote`
/// ends in a slash. A new file gets the mode of the original. Only the operator can call it.
#[function(uploads)]
fn upload(scope: &Scope, local: String, remote: String, #[default(false)] makedirs: bool) -> Result<Returned> {
    if !scope.is_direct_call() || !scope.may_read_secrets() {
        fail!("it reads any file of the controller's, so it is only for the command line; put the file in the roots");
    }
    if !(remote.starts_with('/') || remote.starts_with('~')) {
        fail!("the path on the host must be absolute, and '{remote}' is not");
    }
    let given = user_file::expand_home(&local);
    let path = given.canonicalize().context(|| format!("cannot read {local} on the controller"))?;
    let name = given.file_name().or(path.file_name()).and_then(|name| name.to_str());
    let name = name.context(|| format!("{local} has no name to give the copy"))?.into();
    let content = if path.is_dir() { folder(scope, &path)? } else { Uploaded::File(offer(scope, &path)?) };

    let returned = scope.upload(Upload { name, content, destination: remote, makes_folders: makedirs })?;
    let change = dict! { "name" => &returned.value, "changes" => dict! { "from" => local } };
    scope.fleet.history.add_changes(scope.id(), &dict! { "cp_|-upload" => change }.into());
    Ok(returned)
}

/// To read a pipe or a device may never end.
fn offer(scope: &Scope, path: &Path) -> Result<brine_wire::Blob> {
    if !path.is_file() {
        fail!("{} is no file, folder or link", path.display());
    }
    scope.let_read(path)
}

/// Links within it stay links.
fn folder(scope: &Scope, root: &Path) -> Result<Uploaded> {
    let (mut folders, mut files, mut links) = (Vec::new(), Vec::new(), Vec::new());
    let text = |path: &Path| path.to_str().map(String::from).context(|| format!("{} is not UTF-8", path.display()));
    for entry in WalkDir::new(root).sort_by_file_name() {
        let entry = entry.context(|| format!("cannot read {}", root.display()))?;
        let path = entry.path();
        let reading = || format!("cannot read {}", path.display());
        let name = text(path.strip_prefix(root).unwrap_or(path))?;
        if entry.file_type().is_dir() {
            // Its owner must be able to fill it.
            folders.push((name, entry.metadata().context(reading)?.permissions().mode() & 0o777 | 0o700));
        } else if entry.file_type().is_symlink() {
            links.push((name, text(&path.read_link().context(reading)?)?));
        } else {
            files.push((name, offer(scope, path)?));
        }
    }
    Ok(Uploaded::Folder { folders, files, links })
}
