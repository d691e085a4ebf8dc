//! `file.recurse`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use brine_data::{Dict, dict};
use brine_macros::{Params, state};
use brine_wire::{Blob, Chunk, Kwargs, Result, fail};

use super::clean;
use super::directory::{self, Repair};
use super::links::WantedLink;
use super::wanted::{ModeChoice, WantedFile, Writing};
use super::{Owner, TemplateArgs, managed};
use crate::host::files::{self, AbsPath, Mode, Pattern, Perms};
use crate::registry::module;
use crate::source::{self, Content};
use crate::states::files::plans::{bind, blocked_if, remark, warn_of_unused};
use crate::{Controller, Plan, Probe, Report};

module!(State "file" contends Nothing: recurse);

#[derive(Params)]
struct Recurse {
    name: AbsPath,
    source: Vec<String>,
    #[default(false)]
    clean: bool,
    #[flatten]
    owner: Owner,
    dir_mode: Option<Mode>,
    file_mode: Option<ModeChoice>,
    sym_mode: Option<Mode>,
    #[flatten]
    template: TemplateArgs,
    #[default(true)]
    replace: bool,
    #[default(false)]
    include_empty: bool,
    include_pat: Vec<Pattern>,
    exclude_pat: Vec<Pattern>,
    maxdepth: Option<usize>,
    #[default(false)]
    keep_symlinks: bool,
    #[default(false)]
    force_symlinks: bool,
    #[default(false)]
    merge: bool,
    #[flatten]
    writing: Writing,
    extra: Kwargs,
}

/// The chosen part of the sources, by path on the host.
#[derive(Default)]
struct Selection {
    files: BTreeMap<PathBuf, (String, Blob)>,
    links: BTreeMap<PathBuf, PathBuf>,
    folders: BTreeSet<PathBuf>,
}

/// Copy a `salt://` folder to the host.
///
/// `source` may be a list, of which the first that exists counts, or with `merge` all, the earlier winning.
/// `include_pat` and `exclude_pat` are globs, or regular expressions after `E@`. `clean` removes what else is there.
#[state(foresee = foresee, ignores(keep_source, makedirs, win_owner, win_perms, win_deny_perms, win_inheritance))]
fn recurse(probe: &Probe, #[flatten] args: Recurse) -> Result<Plan> {
    let (root, folder_perms) = (&args.name.0, args.owner.perms(args.dir_mode));
    if args.extra.0.contains_key("mode") {
        fail!("'mode' is not allowed in 'file.recurse'. Please use 'file_mode' and 'dir_mode'.");
    }
    let selection = args.select(probe.controller())?;
    let mut plan = Plan::settled(format!("The directory {} is in the correct state", root.display()));
    if !root.is_dir() {
        plan = make_root(root, &selection, folder_perms.clone())?;
    }
    let key = |path: &Path| path.display().to_string();
    for folder in selection.folders.iter().filter(|folder| *folder != root || root.is_dir()) {
        plan = plan.with_part(key(folder), args.plan_folder(folder, &folder_perms).unwrap_or_else(Plan::from));
    }
    for (path, (url, blob)) in &selection.files {
        plan = plan.with_part(key(path), args.plan_file(probe, path, url, blob, &folder_perms)?);
    }
    for (path, target) in &selection.links {
        let perms = Perms::with_default_owner(args.owner.user(), args.owner.group.clone(), args.sym_mode);
        let (target, force) = (target.clone(), args.force_symlinks);
        let link = WantedLink { path: path.clone(), target, perms, force, makedirs: true, backup: None };
        plan = plan.with_part(key(path), link.plan()?);
    }
    if args.clean && root.is_dir() {
        plan = remove(plan, clean::strays(probe, root, selection.paths(), &args.exclude_pat)?, &selection);
    }
    if !plan.is_settled() {
        let comment = format!("Recursively updated {}", root.display());
        plan = plan.then(Report::default(), |_, report| {
            report.say(comment);
            Ok(())
        });
    }
    let plan = blocked_if(plan, folder_perms.obstacle());
    Ok(if args.template.is_on() { plan } else { warn_of_unused(plan, &args.extra.0, &recurse::DEFINITION.signature) })
}

fn foresee(controller: &Controller, declared: &Dict) -> Result<()> {
    let args: Recurse = bind(declared, &recurse::DEFINITION.signature)?;
    for (path, (url, blob)) in &args.select(controller)?.files {
        // A template that cannot be rendered ahead is rendered in its turn; the others still travel with the run.
        let _ = args.content(controller, path, url, blob);
    }
    Ok(())
}

/// What another `file.recurse` of the run manages.
pub fn paths_of(probe: &Probe, chunk: &Chunk) -> Result<Vec<PathBuf>> {
    let args: Recurse = bind(&chunk.args, &recurse::DEFINITION.signature)?;
    let controller = probe.controller().in_saltenv(chunk.args.get_str("saltenv").unwrap_or(&chunk.saltenv));
    Ok([args.select(&controller)?.paths(), vec![args.name.0]].concat())
}

/// As in Salt, only test mode reports the new top folder, unless there is no other change to report.
fn make_root(root: &Path, selection: &Selection, perms: Perms) -> Result<Plan> {
    if files::lstat(root)?.is_some() {
        fail!("The path {} exists and is not a directory", root.display());
    }
    let (is_alone, root) = (selection.paths().is_empty(), root.to_path_buf());
    let changes = dict! { &root => dict! { &root => dict! { "directory" => "new" } } };
    let predicted = if is_alone || selection.folders.contains(&root) { changes.clone() } else { Dict::new() };
    Ok(Plan::pending(Report::new("", predicted), move |host, report| {
        host.make_folders(&root, perms.access()?)?;
        report.changes.extend(changes.into_iter().filter(|_| is_alone));
        Ok(())
    }))
}

fn remove(plan: Plan, mut strays: Vec<PathBuf>, selection: &Selection) -> Plan {
    // A folder in the place of a file has gone by then, with its contents.
    strays.retain(|path| !path.ancestors().any(|above| selection.files.contains_key(above)));
    if strays.is_empty() {
        return plan;
    }
    let listed: Vec<_> = strays.iter().map(|path| path.to_string_lossy()).collect();
    plan.then(remark(format!("#### removed ####\n{}", listed.join("\n"))), move |host, report| {
        let removed = clean::outermost(strays);
        removed.iter().try_for_each(|path| host.remove(path).map(drop))?;
        report.change("removed", removed);
        Ok(())
    })
}

/// Removes what is at `path` before the steps of `successor`, whose report stands for both.
fn after_removing(path: &Path, successor: Plan) -> Plan {
    let path = path.to_path_buf();
    successor.preceded_by(move |host, _| host.remove(&path).map(drop))
}

impl Selection {
    fn paths(&self) -> Vec<PathBuf> {
        self.files.keys().chain(self.links.keys()).chain(&self.folders).cloned().collect()
    }

    /// Whether a file or a link is at the path or above it, or a folder at it.
    fn is_taken(&self, path: &Path) -> bool {
        self.folders.range(path.to_path_buf()..).next().is_some_and(|folder| folder.starts_with(path))
            || path.ancestors().any(|above| self.files.contains_key(above) || self.links.contains_key(above))
    }
}

impl Recurse {
    fn select(&self, controller: &Controller) -> Result<Selection> {
        let (mut selection, mut is_found) = (Selection::default(), false);
        for url in &self.source {
            if !source::is_on_controller(url) {
                fail!("Invalid source '{}' (must be a salt:// URI)", source::http::redact(url));
            }
            let default_query = format!("saltenv={}", controller.saltenv());
            let (folder, query) = url.split_once('?').unwrap_or((url, &default_query));
            let Some(tree) = controller.list(url)? else { continue };
            for (relative, target) in tree.symlinks.iter().filter(|_| self.keep_symlinks) {
                if let Some(path) = self.place(relative, &selection)? {
                    selection.links.insert(path, target.into());
                }
            }
            for (relative, blob) in tree.files {
                if let Some(path) = self.place(&relative, &selection)? {
                    selection.folders.insert(files::parent(&path).into());
                    let url = format!("{}/{relative}?{query}", folder.strip_suffix('/').unwrap_or(folder));
                    selection.files.insert(path, (url, blob));
                }
            }
            for relative in tree.folders.iter().filter(|_| self.include_empty) {
                selection.folders.extend(self.place(relative, &selection)?);
            }
            is_found = true;
            if !self.merge {
                break;
            }
        }
        if !is_found {
            fail!("Recurse failed: none of the specified sources were found: {}", self.source.join(", "));
        }
        Ok(selection)
    }

    /// Where an entry of the source goes, unless it is left out.
    fn place(&self, relative: &str, selection: &Selection) -> Result<Option<PathBuf>> {
        let path = self.name.0.join(relative);
        let is_chosen = self.maxdepth.is_none_or(|most| relative.matches('/').count() <= most)
            && files::is_selected(&self.include_pat, &self.exclude_pat, relative)?;
        Ok((is_chosen && !selection.is_taken(&path)).then_some(path))
    }

    fn content(&self, controller: &Controller, path: &Path, url: &str, blob: &Blob) -> Result<Content> {
        let Some(template) = self.template.templating() else { return Ok(Content::Blob(*blob)) };
        let variables = managed::template_variables(path, url, &self.owner, self.file_mode, &self.extra.0);
        source::from_controller(controller, url, Some(&template.over(variables)))
    }

    fn plan_folder(&self, path: &Path, perms: &Perms) -> Result<Plan> {
        if path.is_dir() {
            return Ok(directory::update(path, Vec::from_iter(Repair::of(path, perms, false)?), Vec::new(), false));
        }
        match files::lstat(path)? {
            None => Ok(directory::create(path, perms.clone())),
            Some(_) if self.clean => Ok(after_removing(path, directory::create(path, perms.clone()))),
            Some(_) => fail!("it exists and is not a directory; set clean to True to replace it"),
        }
    }

    fn plan_file(&self, probe: &Probe, path: &Path, url: &str, blob: &Blob, owner: &Perms) -> Result<Plan> {
        let is_left = !self.replace && path.exists();
        let mode = match self.file_mode {
            Some(ModeChoice::Keep) => Content::Blob(*blob).mode().filter(|_| !is_left),
            choice => choice.and_then(ModeChoice::fixed),
        };
        let wanted = WantedFile {
            path: path.into(),
            content: if is_left { None } else { Some(self.content(probe.controller(), path, url, blob)?) },
            has_source: true,
            perms: owner.with_mode(mode),
            attrs: None,
            makedirs: true,
            dir_mode: self.dir_mode,
            writing: self.writing.clone(),
        };
        if self.clean && self.replace && path.is_dir() {
            let forecast = format!("Replacing directory {} with a file", path.display());
            return Ok(after_removing(path, wanted.create(probe, path.display().to_string(), forecast)?));
        }
        wanted.plan(probe)
    }
}
