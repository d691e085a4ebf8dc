//! `file.copy` and `file.rename`.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use brine_data::dict;
use brine_macros::state;
use brine_wire::{Context, Result, fail};

use super::Owner;
use crate::host::files::{self, AbsPath, Access, Account, Mode, Owners, Perms, UserPath};
use crate::plan::shapes::{blocked_if, remark, step};
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "file" contends FilesToReplace, undoable: copy, rename);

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
    let mut path = name.0;
    let from = source.0;
    let found = files::stat(&from)?.context(|| format!("Source file \"{}\" is not present", from.display()))?;
    let perms = if preserve {
        Perms::new(Some(Account(found.uid().into())), Some(Account(found.gid().into())), Some(Mode::of(&found)))
    } else {
        Perms::with_default_owner(owner.user(), owner.group, mode).for_copy_of(&found)
    };

    if subdir && path.is_dir() {
        path.extend(from.file_name());
    }
    if let Some(settled) = occupied(&path, &from, force)? {
        return Ok(settled);
    }
    let original = files::resolve(&from)?;
    if files::holds(&path, &original) {
        fail!("replacing {} would remove the source {}", path.display(), from.display());
    }
    files::resolve(files::parent(&path))?;

    let forecast = remark(format!("File \"{}\" is set to be copied to \"{}\"", from.display(), path.display()));
    let obstacle = perms.obstacle().or(missing_folder(&path, makedirs));
    let plan = Plan::pending(forecast, move |host, report| {
        let folder_mode = dir_mode.or(perms.mode().map(Mode::searchable));
        host.make_folders(files::parent(&path), perms.with_mode(folder_mode).access()?)?;
        let as_created = if found.is_dir() || path.is_dir() {
            let given = Owners::Given { top: perms.access()?, below: perms.with_mode(None).access()? };
            host.copy_over(&original, &path, if preserve { Owners::Kept } else { given })?
        } else {
            copy_file(host, &original, &path, &perms)?
        };

        let mut differences = perms.with_mode(None).differences(&as_created);
        if let Some(mode) = mode
            && mode != Mode::of(&found)
        {
            differences.insert("mode", mode);
        }
        let comment = format!("Copied \"{}\" to \"{}\"", from.display(), path.display());
        *report = Report::new(comment, dict! { path => from });
        if !preserve {
            report.changes.extend(differences);
        }
        Ok(())
    });
    Ok(blocked_if(plan, obstacle))
}

/// Returns the owner and mode that the copy had before it got the wanted ones.
fn copy_file(host: &Host, original: &Path, path: &Path, perms: &Perms) -> Result<Metadata> {
    let mut staged = host.stage(path)?;
    staged.relabel_if_new();
    staged.copy_from(original)?;
    let as_created = staged.metadata()?;
    staged.commit(perms.access()?)?;
    Ok(as_created)
}

/// Move `source` to `name`, unless it has gone, or something is there and `force` is off.
///
/// Both may hold the host's environment variables, as `$NAME` or `${NAME}`.
#[state(loose)]
fn rename(
    probe: &Probe,
    name: String,
    source: String,
    #[default(false)] force: bool,
    #[default(false)] makedirs: bool,
) -> Result<Plan> {
    let path = AbsPath::new(&with_variables(probe, &name)).context(|| "the argument 'name' must be")?.0;
    let from = files::expand_home(&with_variables(probe, &source));
    if source.is_empty() {
        fail!("the argument 'source' is empty");
    }

    let name = path.display();
    let source = from.display();
    if files::lstat(&from)?.is_none() {
        return Ok(Plan::settled(format!("Source file \"{source}\" has already been moved out of place")));
    }
    if let Some(settled) = occupied(&path, &from, force)? {
        return Ok(settled);
    }
    files::resolve(files::parent(&from))?;
    files::resolve(files::parent(&path))?;

    let forecast = remark(format!("File \"{source}\" is set to be moved to \"{name}\""));
    let done = Report::new(format!("Moved \"{source}\" to \"{name}\""), dict! { &path => &from });
    let obstacle = missing_folder(&path, makedirs);
    let plan = step(forecast, done, move |host| {
        host.make_folders(files::parent(&path), Access::KEEP)?;
        host.rename_over(&from, &path)
    });
    Ok(blocked_if(plan, obstacle))
}

/// The plan where something at `path` stays. It fails where making way would destroy the source.
fn occupied(path: &Path, source: &Path, force: bool) -> Result<Option<Plan>> {
    if files::lstat(path)?.is_none() {
        return Ok(None);
    }
    if !force {
        let comment = format!("The target file \"{}\" exists and will not be overwritten", path.display());
        return Ok(Some(Plan::settled(comment)));
    }
    if files::holds(path, source) {
        fail!("replacing {} would remove the source {}", path.display(), source.display());
    }
    Ok(None)
}

/// A variable that is not set stays as it is written.
fn with_variables(probe: &Probe, text: &str) -> String {
    let mut parts = text.split('$');
    let mut expanded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let braced = part.strip_prefix('{').and_then(|part| part.split_once('}'));
        let length = part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(part.len());
        let (name, rest) = braced.unwrap_or(part.split_at(length));
        match probe.variables().get(name) {
            Some(value) => expanded.extend([value, rest]),
            None => expanded.extend(["$", part]),
        }
    }
    expanded
}

fn missing_folder(path: &Path, makedirs: bool) -> Option<String> {
    let folder = files::parent(path);
    (!makedirs && !folder.is_dir()).then(|| format!("The target directory {} is not present", folder.display()))
}
