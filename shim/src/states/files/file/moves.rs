//! `file.copy` and `file.rename`.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use brine_data::dict;
use brine_macros::state;
use brine_wire::{Context, Result, fail};

use super::Owner;
use crate::host::files::{self, AbsPath, Access, Account, Mode, Perms, UserPath};
use crate::registry::module;
use crate::states::files::plans::{blocked_if, remark, step};
use crate::{Host, Plan, Report};

module!(State "file" contends Nothing: copy, rename);

/// Copy a file or a folder of the host to `name`, unless something is there. With `force` it acts on every run.
///
/// `preserve` keeps the owner and mode of the source. With `subdir`, a folder at `name` receives the copy.
#[state(loose)]
fn copy(
    name: AbsPath,
    source: UserPath,
    #[default(false)] force: bool,
    #[default(false)] makedirs: bool,
    #[default(false)] preserve: bool,
    #[flatten] owner: Owner,
    mode: Option<Mode>,
    dir_mode: Option<Mode>,
    #[default(false)] subdir: bool,
) -> Result<Plan> {
    let (mut path, from) = (name.0, source.0);
    let found = files::stat(&from)?.context(|| format!("Source file \"{}\" is not present", from.display()))?;
    let perms = if preserve {
        Perms::new(Some(Account(found.uid().into())), Some(Account(found.gid().into())), Some(Mode::of(&found)))
    } else {
        Perms::with_default_owner(owner.user(), owner.group, mode.or(Some(Mode::of(&found))))
    };
    if subdir && path.is_dir() {
        path.extend(from.file_name());
    }
    if let Some(settled) = occupied(&path, &from, force)? {
        return Ok(settled);
    }
    let forecast = remark(format!("File \"{}\" is set to be copied to \"{}\"", from.display(), path.display()));
    let obstacle = perms.obstacle().or(missing_folder(&path, makedirs));
    let plan = Plan::pending(forecast, move |host, report| {
        let folder_mode = dir_mode.or(perms.mode().map(Mode::searchable));
        host.make_folders(files::parent(&path), perms.with_mode(folder_mode).access()?)?;
        make_way(host, &path, found.is_dir())?;
        let mut differences = if found.is_dir() {
            host.copy_tree(&fs::canonicalize(&from).context(|| from.display())?, &path, preserve)?;
            let born = fs::metadata(&path).context(|| path.display())?;
            for entry in if preserve { Vec::new() } else { files::walk(&path, None)? } {
                host.set_access_beneath(&path, &entry.path, perms.with_mode(None).access()?)?;
            }
            host.set_access(&path, perms.access()?).map(|()| perms.differences(&born))?
        } else {
            let mut staged = host.stage(&path)?;
            std::io::copy(&mut files::open(&from)?, &mut staged)
                .context(|| format!("cannot write {}", path.display()))?;
            let born = staged.metadata()?;
            staged.commit(perms.access()?).map(|()| perms.with_mode(None).differences(&born))?
        };
        differences.extend(mode.filter(|mode| *mode != Mode::of(&found)).map(|mode| ("mode".into(), mode.into())));
        *report =
            Report::new(format!("Copied \"{}\" to \"{}\"", from.display(), path.display()), dict! { path => from });
        report.changes.extend(differences.into_iter().filter(|_| !preserve));
        Ok(())
    });
    Ok(blocked_if(plan, obstacle))
}

/// Move `source` to `name`, unless it has gone, or something is there and `force` is off.
#[state(loose)]
fn rename(
    name: AbsPath,
    source: UserPath,
    #[default(false)] force: bool,
    #[default(false)] makedirs: bool,
) -> Result<Plan> {
    let (path, from) = (name.0, source.0);
    let (name, source) = (path.display(), from.display());
    let Some(found) = files::lstat(&from)? else {
        return Ok(Plan::settled(format!("Source file \"{source}\" has already been moved out of place")));
    };
    if let Some(settled) = occupied(&path, &from, force)? {
        return Ok(settled);
    }
    let forecast = remark(format!("File \"{source}\" is set to be moved to \"{name}\""));
    let done = Report::new(format!("Moved \"{source}\" to \"{name}\""), dict! { &path => &from });
    let obstacle = missing_folder(&path, makedirs);
    let plan = step(forecast, done, move |host| {
        host.make_folders(files::parent(&path), Access::KEEP)?;
        make_way(host, &path, found.is_dir())?;
        host.rename(&from, &path)
    });
    Ok(blocked_if(plan, obstacle))
}

/// The plan where something at `path` stays. It fails where making way would destroy the source.
fn occupied(path: &Path, source: &Path, force: bool) -> Result<Option<Plan>> {
    let real =
        |path: &Path| -> Option<PathBuf> { Some(fs::canonicalize(files::parent(path)).ok()?.join(path.file_name()?)) };
    match files::lstat(path)? {
        None => Ok(None),
        Some(_) if !force => Ok(Some(Plan::settled(format!(
            "The target file \"{}\" exists and will not be overwritten",
            path.display()
        )))),
        Some(_) if real(source).zip(real(path)).is_some_and(|(source, path)| source.starts_with(path)) => {
            fail!("replacing {} would remove the source {}", path.display(), source.display())
        }
        Some(_) => Ok(None),
    }
}

/// A file replaces a file in one step; only a folder on either side needs the place cleared.
fn make_way(host: &Host, path: &Path, for_folder: bool) -> Result<()> {
    if for_folder || files::lstat(path)?.is_some_and(|found| found.is_dir()) {
        host.remove(path)?;
    }
    Ok(())
}

fn missing_folder(path: &Path, makedirs: bool) -> Option<String> {
    let folder = files::parent(path);
    (!makedirs && !folder.is_dir()).then(|| format!("The target directory {} is not present", folder.display()))
}
