//! `file.directory`.

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, state};
use brine_wire::{Result, fail};

use super::{Owner, clean};
use crate::host::files::{self, AbsPath, Entry, Mode, Pattern, Perms};
use crate::plan::shapes::{blocked_if, step};
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "file", undoable: directory);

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
    let path = &args.name.0;
    let perms = args.owner.perms(args.dir_mode.or(args.mode));

    let is_unwanted_link = path.is_symlink() && (args.force || !args.allow_symlink);
    let plan = if path.is_dir() && !is_unwanted_link {
        args.plan_existing(probe, &perms)?
    } else if files::lstat(path)?.is_some() {
        args.displace(perms.clone())?
    } else {
        let lacks_folder = !args.makedirs && !files::parent(path).is_dir();
        let no_folder = lacks_folder.then(|| format!("No directory to create {} in", path.display()));
        blocked_if(create(path, perms.clone())?, perms.obstacle().or(no_folder))
    };
    Ok(blocked_if(plan, perms.obstacle()))
}

/// Makes the folder and any above it.
pub fn create(path: &Path, perms: Perms) -> Result<Plan> {
    files::resolve(files::parent(path))?;
    let changes = as_new(path);
    let path = path.to_path_buf();
    let done = Report::new("", changes.clone());
    Ok(step(forecast(changes), done, move |host| host.make_folders(&path, perms.access()?)))
}

/// Repairs and cleans a folder that exists. With `silent`, a real run does not report each path.
pub fn update(root: &Path, repairs: Vec<Repair>, strays: Vec<PathBuf>, silent: bool) -> Result<Plan> {
    let mut changes: Dict = repairs.iter().map(|repair| (&repair.path, repair.differences.clone())).collect();
    for path in &strays {
        changes.insert(path, dict! { "removed" => "Removed due to clean" });
    }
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
            // Salt also reports the last repair's `user`, `group` and `mode` at the top level.
            report.changes.extend(repair.differences);
        }
        let removed = clean::outermost(strays);
        for path in &removed {
            host.remove(path)?;
        }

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
        for (key, value) in differences.as_dict().into_iter().flatten() {
            comment += &format!("{path}: {key} - {value}\n");
        }
    }
    Report::new(comment, changes)
}

impl Repair {
    /// `None` where the entry is as it should be, or is not there.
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
    /// Whether `recurse` lists this word.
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

    fn plan_existing(&self, probe: &Probe, perms: &Perms) -> Result<Plan> {
        let path = &self.name.0;
        let strays = if self.clean { clean::strays(probe, path, Vec::new(), &self.exclude_pat)? } else { Vec::new() };
        let plan = update(path, self.repairs(perms)?, strays, self.recurses("silent"))?;
        if self.leaves_link(perms) {
            let warning = format!("{} is a link; set follow_symlinks to change its folder's owner", path.display());
            return Ok(plan.warning(warning));
        }
        Ok(plan)
    }

    /// Whether `name` is a link whose owner stays as it is.
    ///
    /// Giving a user only the link would change no one's access, and root could no longer write through it.
    fn leaves_link(&self, perms: &Perms) -> bool {
        !self.follow_symlinks && !self.children_only && perms.would_discredit(&self.name.0)
    }

    fn repairs(&self, root_perms: &Perms) -> Result<Vec<Repair>> {
        let root = &self.name.0;
        let mut repairs = Vec::new();
        if !self.children_only && !self.leaves_link(root_perms) {
            repairs.extend(Repair::of(root, root_perms, self.follow_symlinks)?);
        }
        if !self.recurse.is_truthy() {
            return Ok(repairs);
        }

        let user = if self.recurses("user") { self.owner.user() } else { None };
        let group = if self.recurses("group") { self.owner.group.clone() } else { None };
        let folder_mode = if self.recurses("mode") { root_perms.mode() } else { None };
        let file_mode = if self.recurses("mode") { self.file_mode.or(folder_mode) } else { None };
        let folders = Perms::new(user, group, folder_mode);
        let others = folders.with_mode(file_mode);

        let mut below = Vec::new();
        for Entry { path, found, .. } in files::walk(root, self.max_depth)? {
            let is_folder = if found.is_symlink() { path.is_dir() } else { found.is_dir() };
            let (perms, skip) = if is_folder { (&folders, "ignore_dirs") } else { (&others, "ignore_files") };
            // The walk has looked at each entry, but not at where a link leads.
            let may_differ = found.is_symlink() || !perms.differences(&found).is_empty();
            if may_differ && !self.recurses(skip) {
                below.extend(Repair::of(&path, perms, self.follow_symlinks)?.map(|repair| (is_folder, repair)));
            }
        }
        // Salt goes folder by folder, files first. The order shows, since its summary keys hold the last change.
        below.sort_by(|(a_is_folder, a), (b_is_folder, b)| {
            (a.path.parent(), a_is_folder).cmp(&(b.path.parent(), b_is_folder))
        });
        repairs.extend(below.into_iter().map(|(_, repair)| repair));
        Ok(repairs)
    }

    /// Something else is where the folder should be.
    fn displace(&self, perms: Perms) -> Result<Plan> {
        let path = self.name.0.clone();
        let backup = self.backupname.clone().filter(|backup| !backup.as_os_str().is_empty());
        files::resolve(files::parent(&path))?;

        let name = path.display();
        let kind = if path.is_symlink() && !path.is_file() { "Symlink" } else { "File" };
        let mut predicted = forecast(as_new(&path));
        let mut done = Report::new("", as_new(&path));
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
            if let Some(backup) = backup {
                host.rename_over(&path, &backup)?;
            } else {
                host.remove(&path)?;
            }
            host.make_folders(&path, perms.access()?)
        }))
    }
}
