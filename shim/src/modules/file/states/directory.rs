//! `file.directory`.

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, state};
use brine_wire::{Result, fail};

use super::{Owner, clean};
use crate::host::files::{self, AbsPath, Mode, Pattern, Perms};
use crate::plan::shapes::{blocked_if, step};
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "file": directory);

const RECURSE_WORDS: [&str; 6] = ["user", "group", "mode", "ignore_files", "ignore_dirs", "silent"];

#[derive(Params)]
struct Directory {
    name: AbsPath,
    #[flatten]
    owner: Owner,
    #[default(())]
    recurse: Value,
    max_depth: Option<usize>,
    dir_mode: Option<Mode>,
    mode: Option<Mode>,
    file_mode: Option<Mode>,
    #[default(false)]
    makedirs: bool,
    #[default(false)]
    clean: bool,
    exclude_pat: Vec<Pattern>,
    #[default(false)]
    follow_symlinks: bool,
    #[default(false)]
    force: bool,
    backupname: Option<PathBuf>,
    #[default(true)]
    allow_symlink: bool,
    #[default(false)]
    children_only: bool,
}

/// One entry whose owner or mode is wrong.
pub struct Repair {
    path: PathBuf,
    perms: Perms,
    differences: Dict,
    follows_link: bool,
}

/// Make sure that a directory exists, with the given owner and mode.
///
/// `recurse` lists what is enforced below it too: `user`, `group` and `mode`, narrowed by `ignore_files` or
/// `ignore_dirs`. `clean` removes everything that no required file state manages and `exclude_pat` does not match.
#[state(loose, ignores(win_owner, win_perms, win_deny_perms, win_inheritance, win_perms_reset))]
fn directory(probe: &Probe, #[flatten] args: Directory) -> Result<Plan> {
    args.validate()?;
    let (path, perms) = (&args.name.0, args.owner.perms(args.dir_mode.or(args.mode)));
    let is_unwanted_link = path.is_symlink() && (args.force || !args.allow_symlink);
    let plan = if path.is_dir() && !is_unwanted_link {
        let strays = if args.clean { clean::strays(probe, path, Vec::new(), &args.exclude_pat)? } else { Vec::new() };
        let plan = update(path, args.repairs(&perms)?, strays, args.recurses("silent"))?;
        if args.leaves_link(&perms) {
            plan.warning(format!("{} is a link; set follow_symlinks to change its folder's owner", path.display()))
        } else {
            plan
        }
    } else if files::lstat(path)?.is_some() {
        args.displace(perms.clone())?
    } else {
        let is_homeless = !args.makedirs && !files::parent(path).is_dir();
        let homeless = is_homeless.then(|| format!("No directory to create {} in", path.display()));
        blocked_if(create(path, perms.clone())?, perms.obstacle().or(homeless))
    };
    Ok(blocked_if(plan, perms.obstacle()))
}

/// Makes the folder and any above it.
pub fn create(path: &Path, perms: Perms) -> Result<Plan> {
    files::resolve(files::parent(path))?;
    let (changes, path) = (as_new(path), path.to_path_buf());
    let done = Report::new("", changes.clone());
    Ok(step(forecast(changes), done, move |host| host.make_folders(&path, perms.access()?)))
}

pub fn update(root: &Path, repairs: Vec<Repair>, strays: Vec<PathBuf>, silent: bool) -> Result<Plan> {
    let mut changes: Dict = repairs.iter().map(|repair| (&repair.path, repair.differences.clone())).collect();
    changes.extend(strays.iter().map(|path| (path.into(), dict! { "removed" => "Removed due to clean" }.into())));
    if changes.is_empty() {
        return Ok(Plan::settled(format!("The directory {} is in the correct state", root.display())));
    }
    // Before any repair, which could give a user's link to root.
    files::resolve(root)?;
    let root = root.to_path_buf();
    Ok(Plan::pending(forecast(changes.clone()), move |host, report| {
        for repair in repairs {
            repair.apply(host)?;
            report.change(&repair.path, repair.differences.clone());
            report.changes.extend(repair.differences);
        }
        let removed = clean::outermost(strays);
        removed.iter().try_for_each(|path| host.remove(path).map(drop))?;
        report.changes.extend(changes);
        if silent {
            report.changes.retain(|key, _| ["user", "group", "mode"].iter().any(|summary| key == *summary));
            report.change("recursion", "Changes silenced");
        }
        if removed.is_empty() {
            report.say(format!("Directory {} updated", root.display()));
        } else {
            report.say(format!("Files cleaned from directory {}", root.display()));
            report.change("removed", removed);
        }
        Ok(())
    }))
}

fn as_new(path: &Path) -> Dict {
    dict! { path => dict! { "directory" => "new" } }
}

fn forecast(changes: Dict) -> Report {
    let mut comment = String::from("The following files will be changed:\n");
    for (path, differences) in &changes {
        let lines = differences.as_dict().into_iter().flatten();
        comment.extend(lines.map(|(key, value)| format!("{path}: {key} - {value}\n")));
    }
    Report::new(comment, changes)
}

impl Repair {
    pub fn of(path: &Path, perms: &Perms, follow_symlinks: bool) -> Result<Option<Self>> {
        let found = if follow_symlinks { files::stat(path)? } else { files::lstat(path)? };
        let differences = found.map(|found| perms.differences(&found)).filter(|found| !found.is_empty());
        let follows_link = follow_symlinks && path.is_symlink();
        Ok(differences.map(|differences| Self { path: path.into(), perms: perms.clone(), differences, follows_link }))
    }

    fn apply(&self, host: &Host) -> Result<()> {
        let path = if self.follows_link { files::follow(&self.path)? } else { self.path.clone() };
        host.set_access(&path, self.perms.access()?)
    }
}

impl Directory {
    fn recurses(&self, word: &str) -> bool {
        self.recurse.as_items().iter().any(|given| given == word)
    }

    fn validate(&self) -> Result<()> {
        let is_known = |word: &Value| RECURSE_WORDS.iter().any(|known| word == *known);
        if self.recurse.is_truthy() && !self.recurse.as_list().is_some_and(|words| words.iter().all(is_known)) {
            fail!("recurse must be a list of these words: {}", RECURSE_WORDS.join(", "));
        }
        if self.recurses("ignore_files") && self.recurses("ignore_dirs") {
            fail!("recurse cannot hold both ignore_files and ignore_dirs");
        }
        if self.clean && self.max_depth.is_some() {
            fail!("Cannot specify both max_depth and clean");
        }
        Ok(())
    }

    /// Giving a user only the link would change no one's access, and root could no longer write through it.
    fn leaves_link(&self, perms: &Perms) -> bool {
        !self.follow_symlinks && !self.children_only && perms.would_discredit(&self.name.0)
    }

    fn repairs(&self, own: &Perms) -> Result<Vec<Repair>> {
        let root = &self.name.0;
        let mut repairs = Vec::new();
        if !self.children_only && !self.leaves_link(own) {
            repairs.extend(Repair::of(root, own, self.follow_symlinks)?);
        }
        if !self.recurse.is_truthy() {
            return Ok(repairs);
        }
        let user = self.owner.user().filter(|_| self.recurses("user"));
        let group = self.owner.group.clone().filter(|_| self.recurses("group"));
        let folders = Perms::new(user, group, own.mode().filter(|_| self.recurses("mode")));
        let others = folders.with_mode(self.file_mode.or(own.mode()).filter(|_| self.recurses("mode")));
        let mut below: Vec<_> =
            files::walk(root, self.max_depth)?.into_iter().map(|entry| (entry.path.is_dir(), entry.path)).collect();
        // Salt's summary keys show the last change, in this order.
        below.sort_by(|a, b| (a.1.parent(), a.0).cmp(&(b.1.parent(), b.0)));
        for (is_folder, path) in below {
            let (perms, skip) = if is_folder { (&folders, "ignore_dirs") } else { (&others, "ignore_files") };
            if !self.recurses(skip) {
                repairs.extend(Repair::of(&path, perms, self.follow_symlinks)?);
            }
        }
        Ok(repairs)
    }

    /// Something else is where the folder should be.
    fn displace(&self, perms: Perms) -> Result<Plan> {
        let path = self.name.0.clone();
        let backup = self.backupname.clone().filter(|backup| !backup.as_os_str().is_empty());
        files::resolve(files::parent(&path))?;
        let (name, kind) = (path.display(), if path.is_symlink() && !path.is_file() { "Symlink" } else { "File" });
        let (mut predicted, mut done) = (forecast(as_new(&path)), Report::new("", as_new(&path)));
        match &backup {
            Some(backup) => {
                super::check_backup_place(&path, backup)?;
                let shown = backup.display();
                if files::lstat(backup)?.is_some() {
                    if !self.force {
                        fail!("File exists where the backup target {shown} should go");
                    }
                    predicted.change("forced", format!("Existing file at backup path {shown} would be removed"));
                }
                predicted.change("backup", format!("{name} would be renamed to {shown}"));
                predicted.comment = format!("{name} would be backed up and replaced with a new directory");
            }
            None if self.force => {
                predicted.change("forced", format!("{kind} would be forcibly replaced"));
                done.change("forced", format!("{kind} was forcibly replaced"));
            }
            None => fail!("Specified location {name} exists and is a {}", kind.to_lowercase()),
        }
        Ok(step(predicted, done, move |host| {
            match backup {
                Some(backup) => host.rename_over(&path, &backup)?,
                None => drop(host.remove(&path)?),
            }
            host.make_folders(&path, perms.access()?)
        }))
    }
}
