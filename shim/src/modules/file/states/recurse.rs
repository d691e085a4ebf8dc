//! `file.recurse`.

use std::path::{Path, PathBuf};

use brine_data::{Dict, dict};
use brine_macros::{Params, state};
use brine_wire::{Chunk, Kwargs, Result, fail};

use super::directory::{self, Repair};
use super::links::WantedLink;
use super::selection::{Choice, Selection, SourceFile};
use super::wanted::{ModeChoice, WantedFile};
use super::writing::Writing;
use super::{Owner, clean, managed};
use crate::host::files::{self, AbsPath, Mode, Perms};
use crate::modules::selinux::label::Label;
use crate::plan::shapes::{bind, blocked_if, remark, warn_of_unused};
use crate::registry::module;
use crate::source::TemplateArgs;
use crate::source::{self, Content};
use crate::{Controller, Plan, Probe, Report};

module!(State "file" contends FilesToReplace, undoable: recurse);

#[derive(Params)]
struct Recurse {
    name: AbsPath,
    #[flatten]
    choice: Choice,
    #[flatten]
    owner: Owner,
    dir_mode: Option<Mode>,
    file_mode: Option<ModeChoice>,
    sym_mode: Option<Mode>,
    #[flatten]
    template: TemplateArgs,
    #[default(true)]
    replace: bool,
    #[flatten]
    writing: Writing,
    #[default(())]
    selinux: Label,
    extra: Kwargs,
}

/// Copy a `salt://` folder to the host.
///
/// `source` may be a list, of which the first that exists counts, or with `merge` all, the earlier winning.
/// `include_pat` and `exclude_pat` are globs, or regular expressions after `E@`. `clean` removes what else is there.
#[state(
    prefetch = prefetch,
    lacks(signature, source_hash_sig, signed_by_any, signed_by_all, create = true),
    ignores(keep_source, makedirs, win_owner, win_perms, win_deny_perms, win_inheritance)
)]
fn recurse(probe: &Probe, #[flatten] args: Recurse) -> Result<Plan> {
    let root = &args.name.0;
    let folder_perms = args.owner.perms(args.dir_mode);
    if args.extra.0.contains_key("mode") {
        fail!("'mode' is not allowed in 'file.recurse'. Please use 'file_mode' and 'dir_mode'.");
    }
    let selection = args.select(probe.controller(), Some(probe))?;

    let mut plan = Plan::settled(format!("The directory {} is in the correct state", root.display()));
    if !root.is_dir() {
        plan = make_root(root, &selection, folder_perms.clone())?;
    }
    for folder in selection.folders.iter().filter(|folder| *folder != root || root.is_dir()) {
        let part = args.plan_folder(folder, &folder_perms).unwrap_or_else(Plan::from);
        plan = plan.with_part(files::shown(folder), part);
    }
    for (path, file) in &selection.files {
        plan = plan.with_part(files::shown(path), args.plan_file(probe, path, file, &folder_perms)?);
    }
    for (path, target) in &selection.links {
        plan = plan.with_part(files::shown(path), args.plan_link(path, target)?);
    }
    if args.choice.clean && root.is_dir() {
        plan = remove(plan, args.strays(probe, &selection)?, &selection);
    }

    if !plan.is_settled() {
        files::resolve(root)?;
        let comment = format!("Recursively updated {}", root.display());
        plan = plan.then(Report::default(), |_, report| {
            report.say(comment);
            Ok(())
        });
    }
    let plan = blocked_if(plan, folder_perms.obstacle());
    Ok(if args.template.is_on() { plan } else { warn_of_unused(plan, &args.extra.0, &recurse::DEFINITION.signature) })
}

fn prefetch(controller: &Controller, declared: &Dict) -> Result<()> {
    let args: Recurse = bind(declared, &recurse::DEFINITION.signature)?;
    for (path, file) in &args.select(controller, None)?.files {
        // A template that cannot be prefetched is rendered in its turn; the others still travel with the run.
        let _ = args.content(controller, path, file);
    }
    Ok(())
}

/// What another `file.recurse` of the run manages.
pub fn paths_of(probe: &Probe, chunk: &Chunk) -> Result<Vec<PathBuf>> {
    let args: Recurse = bind(&chunk.args, &recurse::DEFINITION.signature)?;
    let controller = probe.controller().in_saltenv(chunk.args.get_str("saltenv").unwrap_or(&chunk.saltenv));
    Ok([args.select(&controller, Some(probe))?.paths(), vec![args.name.0]].concat())
}

/// As in Salt, only test mode reports the new top folder, unless there is no other change to report.
fn make_root(root: &Path, selection: &Selection, perms: Perms) -> Result<Plan> {
    if files::lstat(root)?.is_some() {
        fail!("The path {} exists and is not a directory", root.display());
    }

    let is_alone = selection.paths().is_empty();
    let root = root.to_path_buf();
    let changes = dict! { &root => dict! { &root => dict! { "directory" => "new" } } };
    let predicted = if is_alone || selection.folders.contains(&root) { changes.clone() } else { Dict::new() };
    Ok(Plan::pending(Report::new("", predicted), move |host, report| {
        host.make_folders(&root, perms.access()?)?;
        if is_alone {
            report.changes.extend(changes);
        }
        Ok(())
    }))
}

/// Adds the step that removes the strays.
fn remove(plan: Plan, mut strays: Vec<PathBuf>, selection: &Selection) -> Plan {
    // A folder in the place of a file or a link has gone by then, with its contents.
    let is_replaced = |path: &Path| selection.files.contains_key(path) || selection.links.contains_key(path);
    strays.retain(|path| !path.ancestors().any(is_replaced));
    if strays.is_empty() {
        return plan;
    }
    let listed: Vec<_> = strays.iter().map(files::shown).collect();
    plan.then(remark(format!("#### removed ####\n{}", listed.join("\n"))), move |host, report| {
        let removed = clean::outermost(strays);
        for path in &removed {
            host.remove(path)?;
        }
        report.change("removed", removed);
        Ok(())
    })
}

/// Removes what is at `path` before the steps of `successor`, whose report stands for both.
fn after_removing(path: &Path, successor: Plan) -> Plan {
    let path = path.to_path_buf();
    successor.preceded_by(move |host, _| host.remove(&path).map(drop))
}

impl Recurse {
    /// With no `probe`, as while prefetching, it does not look at the host.
    fn select(&self, controller: &Controller, probe: Option<&Probe>) -> Result<Selection> {
        self.choice.select(controller, probe, &self.name.0)
    }

    /// What `clean` removes.
    fn strays(&self, probe: &Probe, selection: &Selection) -> Result<Vec<PathBuf>> {
        let root = &self.name.0;
        let strays = clean::strays(probe, root, selection.paths(), &self.choice.exclude_pat)?;
        if selection.paths().is_empty() && !strays.is_empty() {
            fail!(
                "nothing of the source is selected, so clean would empty {}; see include_pat and exclude_pat",
                root.display()
            );
        }
        Ok(strays)
    }

    fn content(&self, controller: &Controller, path: &Path, file: &SourceFile) -> Result<Content> {
        let Some(template) = self.template.templating() else { return Ok(Content::Blob(file.blob)) };
        let variables = managed::template_variables(path, &file.url, &self.owner, self.file_mode, &self.extra.0);
        source::from_controller(controller, &file.url, Some(&template.over(variables)))
    }

    fn plan_link(&self, path: &Path, target: &Path) -> Result<Plan> {
        let link = WantedLink {
            path: path.into(),
            target: target.into(),
            perms: Perms::with_default_owner(self.owner.user(), self.owner.group.clone(), self.sym_mode),
            force: self.choice.force_symlinks,
            makedirs: true,
            backup: None,
            may_copy_backup: false,
        };
        link.plan()
    }

    fn plan_folder(&self, path: &Path, perms: &Perms) -> Result<Plan> {
        if path.is_dir() {
            let repair = if perms.would_discredit(path) { None } else { Repair::of(path, perms, false)? };
            return directory::update(path, Vec::from_iter(repair), Vec::new(), false);
        }
        match files::lstat(path)? {
            None => directory::create(path, perms.clone()),
            Some(_) if self.choice.clean => Ok(after_removing(path, directory::create(path, perms.clone())?)),
            Some(_) => fail!("it exists and is not a directory; set clean to True to replace it"),
        }
    }

    fn plan_file(&self, probe: &Probe, path: &Path, file: &SourceFile, owner: &Perms) -> Result<Plan> {
        let keeps_content = !self.replace && path.exists();
        let mode = match self.file_mode {
            Some(ModeChoice::Keep) if keeps_content => None,
            Some(ModeChoice::Keep) => Content::Blob(file.blob).mode(),
            choice => choice.and_then(ModeChoice::fixed),
        };
        let wanted = WantedFile {
            path: path.into(),
            content: if keeps_content { None } else { Some(self.content(probe.controller(), path, file)?) },
            has_source: true,
            perms: owner.with_mode(mode),
            attrs: None,
            makedirs: true,
            dir_mode: self.dir_mode,
            writing: self.writing.clone(),
        };

        if self.choice.clean && self.replace && path.is_dir() {
            let forecast = format!("Replacing directory {} with a file", path.display());
            let plan = after_removing(path, wanted.create(probe, files::shown(path), forecast)?);
            return Ok(self.selinux.after(plan, path));
        }
        Ok(self.selinux.after(wanted.plan(probe)?, path))
    }
}
