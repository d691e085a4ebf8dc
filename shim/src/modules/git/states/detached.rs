//! `git.detached`.

use brine_data::{Dict, dict};
use brine_macros::{Params, state};
use brine_wire::{Context, Result};

use super::{Goal, Worktree, check_names, clear, is_commit_id, needs_clearing, plan_submodules, settled};
use crate::host::files::AbsPath;
use crate::modules::git::{Git, Login};
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::source::url::redact;
use crate::{Host, Plan, Probe, Report};

module!(State "git" contends Nothing: detached);

#[derive(Params)]
struct Detached {
    name: String,
    rev: String,
    target: AbsPath,
    #[default("origin")]
    remote: String,
    #[default(false)]
    force_clone: bool,
    #[default(false)]
    force_checkout: bool,
    #[default(true)]
    fetch_remote: bool,
    #[default(false)]
    hard_reset: bool,
    #[default(false)]
    submodules: bool,
}

/// Make sure that `target` is a clone of the repository `name`, with `rev` checked out on no branch.
#[state]
fn detached(probe: &Probe, #[flatten] args: Detached, #[flatten] login: Login) -> Result<Plan> {
    check_names([&args.rev, &args.remote])?;
    let git = login.open_to_change(probe, &args.target.0)?;
    if !git.is_clone() {
        let clears = needs_clearing(&git, args.force_clone, "force_clone")?;
        let wanted = args.commit(probe, &git)?;
        return Ok(args.plan_clone(git, wanted, clears));
    }

    let wanted = args.commit(probe, &git)?;
    let head = git.commit(probe, "HEAD")?;
    let worktree = Worktree::of(probe, &git, args.submodules)?;
    let is_there = head.as_ref().is_some_and(|head| head.starts_with(&wanted));
    let resets = worktree.is_dirty && (args.hard_reset || (worktree.is_unfinished && args.force_checkout));
    if !resets {
        worktree.refuse_if_unfinished(&git, "Set 'hard_reset' to True to discard its changes")?;
    }

    let target = git.folder.display();
    let forecast = if !is_there {
        let changes = moved(head.clone(), Some(wanted.clone()));
        Report::new(format!("Commit ID {wanted} would be checked out at {target}"), changes)
    } else if resets {
        remark(format!("Hard reset to HEAD would be performed on {target}"))
    } else if worktree.lacks_submodules {
        return Ok(plan_submodules(git));
    } else {
        return Ok(settled(&git, &worktree, "Already checked out at correct revision".into()));
    };

    Ok(Plan::pending(forecast, move |host, report| {
        args.fetch(host, &git, &wanted)?;
        git.checking_out(host, || {
            if resets {
                git.run(host, &["reset", "--hard", "HEAD", "--"])?;
                report.say("Repository was reset to HEAD before checking out revision");
            }
            if !is_there {
                let force = if args.force_checkout { "--force" } else { "--quiet" };
                git.run(host, &["checkout", force, "--detach", &wanted, "--"])?;
                report_checkout(host, &git, head, &wanted, report)?;
            }
            if args.submodules { git.update_submodules(host, resets) } else { Ok(()) }
        })
    }))
}

fn report_checkout(host: &Host, git: &Git, old: Option<String>, wanted: &str, report: &mut Report) -> Result<()> {
    report.changes.extend(moved(old, git.commit(host, "HEAD")?));
    report.say(format!("Commit ID {wanted} was checked out at {}", git.folder.display()));
    Ok(())
}

fn moved(old: Option<String>, new: Option<String>) -> Dict {
    dict! { "HEAD" => dict! { "old" => old, "new" => new } }
}

impl Detached {
    /// The id that `rev` stands for: on the remote, or without `fetch_remote`, in the clone.
    fn commit(&self, probe: &Probe, git: &Git) -> Result<String> {
        let missing = || format!("Revision '{}' does not exist", self.rev);
        if is_commit_id(&self.rev) {
            return Ok(self.rev.to_lowercase());
        }
        if self.fetch_remote || !git.is_clone() {
            return Ok(Goal::find(&self.rev, &git.remote_refs(probe, &self.name)?)?.context(missing)?.id);
        }
        let branch = git.commit(probe, &format!("refs/remotes/{}/{}", self.remote, self.rev))?;
        branch.or(git.commit(probe, &format!("refs/tags/{}", self.rev))?).context(missing)
    }

    fn plan_clone(self, git: Git, wanted: String, clears: bool) -> Plan {
        let forecast = remark(format!("Repository {} would be cloned to {}", redact(&self.name), git.folder.display()));
        Plan::pending(forecast, move |host, report| {
            git.clone_from(host, &self.name, &["--no-checkout", "--origin", &self.remote], |draft| {
                self.fetch(host, draft, &wanted)?;
                draft.run(host, &["checkout", "--force", "--detach", &wanted, "--"])?;
                if self.submodules {
                    draft.update_submodules(host, false)?;
                }
                if clears { clear(host, &git, report, "forced clone") } else { Ok(()) }
            })?;
            report_checkout(host, &git, None, &wanted, report)
        })
    }

    /// Only where the clone lacks the commit.
    fn fetch(&self, host: &Host, git: &Git, commit: &str) -> Result<()> {
        if self.fetch_remote && git.commit(host, commit)?.is_none() {
            git.set_remote(host, &self.remote, &self.name)?;
            let branches = format!("+refs/heads/*:refs/remotes/{}/*", self.remote);
            git.run(host, &["fetch", "--", &self.remote, &branches, "+refs/tags/*:refs/tags/*"])?;
        }
        Ok(())
    }
}
