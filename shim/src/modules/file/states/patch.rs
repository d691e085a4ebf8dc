//! `file.patch`.

use std::path::{Path, PathBuf};

use brine_data::Dict;
use brine_macros::{Params, state};
use brine_wire::{CallError, Context, Result, fail};

use crate::host::files::{self, AbsPath};
use crate::host::process::Output;
use crate::modules::cmd::run_all_result;
use crate::modules::file::patch_command;
use crate::plan::shapes::{bind, remark};
use crate::registry::module;
use crate::source::TemplateArgs;
use crate::source::{self, Sources, Verification};
use crate::{Controller, Plan, Probe, Report};

module!(State "file": patch);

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

    let mut options = shell_words::split(&args.options).context(|| "options")?;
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
        let output = host.scratch_file(None, "")?;
        let files = [Path::new("-r"), &rejects, Path::new("-o"), output.path()];
        Err(refusal(&host.run(&command.args(["--forward", "--batch"]).args(files))?))
    });
    Ok(keep_rejects.previewed_by(|_| Err(predicted)))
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
