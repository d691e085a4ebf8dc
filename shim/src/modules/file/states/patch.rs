//! `file.patch`.

use std::path::{Path, PathBuf};

use brine_data::{Dict, words};
use brine_macros::{Params, state};
use brine_wire::{CallError, Context, Result, fail};

use crate::host::files::{self, AbsPath, Extent};
use crate::host::process::Output;
use crate::modules::cmd::run_all_result;
use crate::modules::file::patch_command;
use crate::plan::shapes::{bind, remark};
use crate::registry::module;
use crate::source::TemplateArgs;
use crate::source::{self, Sources, Verification};
use crate::{Controller, Host, Plan, Probe, Report};

module!(State "file", undoable: patch);

/// The options of `patch` that the state sets itself.
const RESERVED: [&str; 6] = ["-N", "--forward", "-r", "--reject-file", "-o", "--output"];

#[derive(Params)]
struct Patch {
    name: AbsPath,
    source: Sources,
    #[flatten]
    verification: Verification,
    #[flatten]
    template: TemplateArgs,
    #[default("")]
    options: String,
    reject_file: Option<PathBuf>,
    strip: Option<u32>,
}

/// Apply a patch to a file or a folder, unless it has been applied. One that would not apply cleanly changes nothing.
#[state(loose, prefetch = prefetch, ignores(hash, dry_run_first))]
fn patch(probe: &Probe, #[flatten] args: Patch) -> Result<Plan> {
    let path = args.name.0;
    if !path.exists() {
        fail!("{} does not exist", path.display());
    }
    files::resolve(&path)?;

    let mut options = words::split(&args.options).context(|| "options")?;
    if let Some(option) = options.iter().find(|option| RESERVED.iter().any(|reserved| option.starts_with(reserved))) {
        fail!("The following CLI options are not allowed: {option}");
    }
    if let Some(count) = args.strip {
        options.push(format!("-p{count}"));
    }

    let (url, verification) = args.source.choose(probe.controller(), Some(probe), &args.verification)?;
    let diff =
        source::fetch(probe, &url, args.template.templating().as_ref(), &verification)?.read(probe.controller())?;
    let command = patch_command(&path, &options).stdin(diff);

    let trial = probe.inspect(&command.clone().args(["--forward", "--batch", "--dry-run"]))?;
    if trial.success() {
        let forecast = Report::new("The patch would be applied", run_all_result(&trial));
        return Ok(Plan::pending(forecast, move |host, report| {
            keep_patched(host, &path, &options, &trial)?;
            let output = host.run(&command.args(["--forward", "--batch", "--reject-file=-"]))?;
            report.changes = run_all_result(&output);
            output.checked()?;
            report.say("Patch successfully applied");
            Ok(())
        }));
    }

    // A patch that can be taken back has been applied.
    if probe.inspect(&command.clone().args(["--reverse", "--force", "--dry-run"]))?.success() {
        return Ok(Plan::settled("Patch was already applied"));
    }

    let predicted = refusal(&trial);
    let Some(rejects) = args.reject_file else { return Err(predicted) };
    let rejects = if path.is_dir() { path.join(rejects) } else { rejects };
    let rejects = files::resolve(&rejects)?;
    // The state fails in both modes, but a real run first writes the rejects. The patched text goes to a scratch file.
    let keep_rejects = Plan::pending(remark(""), move |host, _| {
        host.keep(&rejects, Extent::Whole)?;
        let output = host.scratch_file(None, "")?;
        let files = [Path::new("-r"), &rejects, Path::new("-o"), output.path()];
        Err(refusal(&host.run(&command.args(["--forward", "--batch"]).args(files))?))
    });
    Ok(keep_rejects.previewed_by(|_| Err(predicted)))
}

/// Tells the journal of the files that the trial named, of the folders that they may need, and of their backups.
fn keep_patched(host: &Host, path: &Path, options: &[String], trial: &Output) -> Result<()> {
    let said = trial.text();
    let named =
        said.lines().filter_map(|line| line.strip_prefix("checking file ").or(line.strip_prefix("patching file ")));
    let patched = if path.is_dir() {
        // A name with a space is quoted, so any further word tells of a rename or a copy.
        let one_path = |name| Some(path.join(<[String; 1]>::try_from(shell_words::split(name).ok()?).ok()?.first()?));
        named.map(one_path).collect::<Option<Vec<_>>>().filter(|files| !files.is_empty())
    } else {
        Some(vec![path.into()])
    };
    let names_backups =
        |option: &String| ["-B", "-V", "-Y", "-z", "--prefix", "--suffix"].iter().any(|flag| option.starts_with(flag));
    let Some(patched) = patched.filter(|_| !options.iter().any(names_backups)) else {
        return host.cannot_undo("brine cannot tell which files this patch changes");
    };
    for file in patched {
        let folders: Vec<_> =
            file.ancestors().skip(1).take_while(|folder| folder.starts_with(path) && *folder != path).collect();
        // `patch` also removes a folder that it has emptied.
        let is_new = !file.exists();
        if !is_new {
            host.keep(&files::follow(&file)?, Extent::Whole)?;
        }
        let in_order: Vec<_> = if is_new { folders.into_iter().rev().collect() } else { folders };
        for folder in in_order {
            host.keep(folder, Extent::Whole)?;
        }
        host.keep(&file, Extent::Whole)?;
        host.keep(&files::suffixed(&file, ".orig"), Extent::Whole)?;
    }
    Ok(())
}

fn refusal(output: &Output) -> CallError {
    let said = format!("{}\n{}", output.text(), output.error_text());
    CallError::failed(format_args!("Patch would not apply cleanly, no changes made.\n{}", said.trim()))
}

fn prefetch(controller: &Controller, declared: &Dict) -> Result<()> {
    let args: Patch = bind(declared, &patch::DEFINITION.signature)?;
    let (url, _) = args.source.choose(controller, None, &args.verification)?;
    if source::is_on_controller(&url) {
        source::from_controller(controller, &url, args.template.templating().as_ref())?;
    }
    Ok(())
}
