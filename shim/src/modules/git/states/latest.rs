//! `git.latest`: its arguments, and a first clone.

use brine_data::{Value, dict};
use brine_macros::{Params, state};
use brine_wire::{Context, Result, fail};

use super::{Goal, RevKind, bare, check_names, clear, needs_clearing, new_clone, tracking, update};
use crate::host::files::AbsPath;
use crate::modules::git::{Git, Login};
use crate::registry::module;
use crate::source::url::redact;
use crate::{Host, Plan, Probe, Report};

module!(State "git" contends Nothing: latest);

#[derive(Params)]
pub struct Latest {
    #[name("name")]
    pub url: String,
    target: AbsPath,
    #[default("HEAD")]
    pub rev: String,
    pub branch: Option<String>,
    #[default(true)]
    pub update_head: bool,
    #[default(false)]
    pub force_checkout: bool,
    #[default(false)]
    force_clone: bool,
    #[default(false)]
    pub force_fetch: bool,
    #[default(false)]
    pub force_reset: Value,
    #[default(false)]
    pub submodules: bool,
    #[default(false)]
    bare: bool,
    #[default(false)]
    pub mirror: bool,
    #[default("origin")]
    pub remote: String,
    #[default(true)]
    pub fetch_tags: bool,
    #[default(true)]
    pub sync_tags: bool,
    pub depth: Option<u32>,
    #[default("*")]
    pub refspec_branch: String,
    #[default("*")]
    pub refspec_tag: String,
}

/// Make sure that `target` is a clone of the repository `name`, at the branch, tag or commit `rev`.
///
/// It only fast-forwards, and keeps local changes, unless `force_reset` is True or `remote-changes`. `branch` names the
/// local branch.
#[state]
fn latest(probe: &Probe, #[flatten] args: Latest, #[flatten] login: Login) -> Result<Plan> {
    check_names([&args.rev, &args.remote].into_iter().chain(&args.branch))?;
    let git = login.open_to_change(probe, &args.target.0)?;
    let is_bare = args.bare || args.mirror;
    if is_bare && args.rev != "HEAD" {
        fail!("'rev' is not compatible with the 'mirror' and 'bare' arguments");
    }
    if !(args.force_reset.as_bool().is_some() || args.force_reset.is_none() || args.force_reset == *"remote-changes") {
        fail!("'force_reset' must be True, False or 'remote-changes'");
    }

    let refs = git.remote_refs(probe, &args.url).map_err(|error| error.within("Failed to check remote refs"))?;
    let goal = Goal::find(&args.rev, &refs)?;
    // A bare clone checks nothing out.
    let goal = if is_bare { None } else { goal };
    if args.depth.is_some() && !goal.as_ref().is_some_and(|goal| matches!(goal.kind, RevKind::Branch | RevKind::Tag)) {
        fail!("When 'depth' is used, 'rev' must be set to the name of a branch or tag on the remote repository");
    }

    if !git.exists(is_bare) {
        return plan_clone(git, args, goal);
    }
    if is_bare {
        return bare::plan(probe, git, args, &refs);
    }
    match goal {
        Some(goal) => update::plan(probe, git, args, goal, &refs),
        None if git.commit(probe, "HEAD")?.is_none() => Ok(Plan::settled(update::up_to_date(&git, ""))),
        None => fail!("Remote repository is empty, cannot update from a non-empty to an empty repository"),
    }
}

fn plan_clone(git: Git, args: Latest, goal: Option<Goal>) -> Result<Plan> {
    let clears = needs_clearing(&git, args.force_clone, "force_clone")?;
    let route = format!("cloned to {}", git.folder.display());
    let mut forecast =
        Report::new(format!("Repository {} would be {route}", redact(&args.url)), new_clone(&args.url, &git));
    if clears {
        forecast.change("forced clone", true);
        forecast.say("What the target holds would be deleted first");
    }

    Ok(Plan::pending(forecast, move |host, report| {
        let depth = args.depth.map(|depth| depth.to_string());
        let mut options = if args.mirror {
            vec!["--mirror"]
        } else if args.bare {
            vec!["--bare"]
        } else {
            vec!["--origin", &args.remote]
        };
        if let Some(depth) = &depth {
            options.extend(["--depth", depth, "--branch", &args.rev]);
        }

        git.clone_from(host, &args.url, &options, |draft| {
            if let Some(goal) = goal {
                check_out(host, draft, &args, &goal)?;
            }
            // What the target holds goes only once the clone is whole.
            if clears { clear(host, &git, report, "forced clone") } else { Ok(()) }
        })?;

        report.changes.extend(new_clone(&args.url, &git));
        report.say(format!("{} {route}", redact(&args.url)));
        if let Some(new) = git.commit(host, "HEAD")? {
            report.change("revision", dict! { "old" => (), "new" => new });
        }
        Ok(())
    }))
}

/// With no `branch`, the clone's own branch moves to the goal.
fn check_out(host: &Host, git: &Git, args: &Latest, goal: &Goal) -> Result<()> {
    let commit = git.commit(host, &goal.id)?.context(|| format!("Revision '{}' does not exist in clone", args.rev))?;
    match &args.branch {
        Some(branch) => git.run(host, &["checkout", "-B", branch, &commit, "--"])?,
        None => git.run(host, &["reset", "--hard", &commit, "--"])?,
    };
    tracking::track(host, git, args, goal)?;
    if args.submodules { git.update_submodules(host, false) } else { Ok(()) }
}
