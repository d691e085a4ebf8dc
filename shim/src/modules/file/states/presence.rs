//! Whether a path exists: `file.absent`, `exists`, `missing`, `touch` and `mknod`.

use brine_data::dict;
use brine_macros::state;
use brine_wire::{Context, Result, fail};
use rustix::fs::FileType;

use crate::host::files::{self, AbsPath, Access, Account, Mode, Perms, UserPath};
use crate::host::os;
use crate::plan::shapes::{blocked_if, remark, step};
use crate::registry::module;
use crate::{Plan, Report};

module!(State "file", undoable: absent, exists, missing, touch, mknod);

/// Make sure that nothing is at `name`. A directory goes with its contents; a link goes without its target.
#[state(loose)]
fn absent(name: String) -> Result<Plan> {
    // The changes show the name with the slash that it was given with.
    let slash = if name.len() > 1 && name.ends_with('/') { "/" } else { "" };
    let name = AbsPath::new(&name).context(|| "the argument 'name' must be")?;
    let path = name.0.clone();
    let shown = name.0.display();
    if files::normalize(&path).parent().is_none() {
        fail!("Refusing to make \"/\" absent");
    }
    let Some(found) = files::lstat(&path)? else { return Ok(Plan::settled(format!("File {shown} is not present"))) };
    files::resolve(files::parent(&path))?;

    let kind = if found.is_dir() { "Directory" } else { "File" };
    let changes = dict! { "removed" => format!("{shown}{slash}") };
    let forecast = Report::new(format!("{kind} {shown} is set for removal"), changes.clone());
    let done = Report::new(format!("Removed {} {shown}", kind.to_lowercase()), changes);
    Ok(step(forecast, done, move |host| host.remove(&path).map(drop)))
}

/// Fail unless something is at `name`. It changes nothing.
#[state(loose)]
fn exists(name: UserPath) -> Result<Plan> {
    match files::stat(&name.0)? {
        Some(_) => Ok(Plan::settled(format!("Path {} exists", name.0.display()))),
        None => fail!("Specified path {} does not exist", name.0.display()),
    }
}

/// Fail if something is at `name`. It changes nothing.
#[state(loose)]
fn missing(name: UserPath) -> Result<Plan> {
    match files::stat(&name.0)? {
        Some(_) => fail!("Specified path {} exists", name.0.display()),
        None => Ok(Plan::settled(format!("Path {} is missing", name.0.display()))),
    }
}

/// Make an empty file, or set the times of what is there, in seconds since 1970 or else to now. It acts on every run.
#[state]
fn touch(name: AbsPath, atime: Option<i64>, mtime: Option<i64>, #[default(false)] makedirs: bool) -> Result<Plan> {
    let path = name.0.clone();
    let shown = name.0.display();
    let (forecast, done, key) = match files::stat(&path)? {
        None => (format!("File {shown} is set to be created"), format!("Created empty file {shown}"), "new"),
        Some(found) => {
            let kind = if found.is_dir() { "directory" } else { "file" };
            (format!("Times set to be updated on file {shown}"), format!("Updated times on {kind} {shown}"), "touched")
        }
    };
    files::resolve(&path)?;

    let lacks_folder = !makedirs && !files::parent(&path).is_dir();
    let changes = dict! { key => &path };
    let plan = step(Report::new(forecast, changes.clone()), Report::new(done, changes), move |host| {
        host.make_folders(files::parent(&path), Access::KEEP)?;
        host.touch(&path, atime, mtime)
    });
    Ok(blocked_if(plan, lacks_folder.then(|| format!("Directory not present to touch file {shown}"))))
}

/// Make sure that a named pipe (`ntype` p), a character device (c) or a block device (b) exists.
#[state]
fn mknod(
    name: AbsPath,
    ntype: String,
    #[default(0)] major: u32,
    #[default(0)] minor: u32,
    user: Option<Account>,
    group: Option<Account>,
    #[default("0600")] mode: Mode,
) -> Result<Plan> {
    let path = name.0.clone();
    let shown = name.0.display();
    let perms = Perms::new(user, group, Some(mode));
    let (kind, noun, device) = match ntype.as_str() {
        "p" => (FileType::Fifo, "Fifo pipe", (0, 0)),
        "c" => (FileType::CharacterDevice, "Character device", (major, minor)),
        "b" => (FileType::BlockDevice, "Block device", (major, minor)),
        other => fail!("ntype is '{other}', but must be p, c or b"),
    };

    let found = files::lstat(&path)?;
    let obstacle = perms.obstacle();
    let (forecast, changes) = match &found {
        None => (
            remark(format!("{noun} {shown} is set to be created")),
            dict! { "new" => format!("{noun} {shown} created.") },
        ),
        Some(found) if (os::file_type(found), os::device_numbers(found)) != (kind, device) => {
            fail!("{shown} exists and is not the wanted {}", noun.to_lowercase())
        }
        Some(found) => (Report::new("", perms.differences(found)), perms.differences(found)),
    };
    if changes.is_empty() {
        return Ok(Plan::settled(format!("{noun} {shown} is in the correct state")));
    }
    files::resolve(files::parent(&path))?;
    let plan = step(forecast, Report::new("", changes), move |host| {
        if found.is_none() {
            host.make_node(&path, kind, device)?;
        }
        host.set_access(&path, perms.access()?)
    });
    Ok(blocked_if(plan, obstacle))
}
