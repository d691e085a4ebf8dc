//! `git.latest` on a clone that exists.

use brine_data::{Dict, Value, dict, glob};
use brine_wire::{Context, Result, fail};

use super::latest::Latest;
use super::tracking::{misdirected, track};
use super::{Goal, SUBMODULES_DUE, Worktree, fill_submodules, plan_submodules, settled, short};
use crate::modules::git::{Git, Refs};
use crate::source::url::redact;
use crate::{Host, Plan, Probe, Report};

pub fn up_to_date(git: &Git, caveat: &str) -> String {
    format!("Repository {} is up-to-date{caveat}", git.folder.display())
}

pub fn revision(old: Option<&String>, new: Option<&String>) -> Dict {
    dict! { "old" => old, "new" => new }
}

/// A login in the stored URL, where salt-ssh puts it, is no difference.
pub fn has_url(probe: &Probe, git: &Git, args: &Latest) -> Result<bool> {
    let stored = git.config(probe, &format!("remote.{}.url", args.remote))?.unwrap_or_default();
    Ok(stored == args.url
        || (stored.starts_with("https://") && redact(&stored).replacen("<redacted>@", "", 1) == args.url))
}

/// The tags in `these` that `those` lacks.
fn tags_only_in(these: &Refs, those: &Refs, args: &Latest) -> Vec<String> {
    if !args.fetch_tags {
        return Vec::new();
    }
    let tags =
        these.keys().filter(|name| !those.contains_key(*name)).filter_map(|name| name.strip_prefix("refs/tags/"));
    tags.filter(|tag| !tag.ends_with("^{}") && glob::matches(&args.refspec_tag, tag)).map(String::from).collect()
}

/// What is known before anything is fetched.
struct Update {
    git: Git,
    args: Latest,
    goal: Goal,
    head: Option<String>,
    worktree: Worktree,
    /// An earlier checkout did not finish.
    is_resumed: bool,
    /// The clone had the goal's commit before the fetch.
    had_goal: bool,
    /// The branch to check out, where it is not the current one.
    switch_to: Option<String>,
    new_tags: Vec<String>,
    /// The clone has them, and the remote no longer does.
    stale_tags: Vec<String>,
}

pub fn plan(probe: &Probe, git: Git, args: Latest, goal: Goal, refs: &Refs) -> Result<Plan> {
    let update = Update::survey(probe, git, args, goal, refs)?;
    let is_at_goal = update.is_at_goal();
    let Update { git, args, worktree, .. } = &update;
    if !update.may_discard() || !update.moves_head() {
        worktree.refuse_if_unfinished(git, "Set 'force_reset' to True to discard its changes")?;
    }

    let keeps_changes = args.force_reset != Value::Bool(true) && !worktree.is_unfinished && update.switch_to.is_none();
    if worktree.is_dirty && is_at_goal && keeps_changes {
        if worktree.lacks_submodules {
            return Ok(plan_submodules(update.git));
        }
        let caveat = ", but with uncommitted changes. Set 'force_reset' to True to purge uncommitted changes.";
        return Ok(Plan::settled(up_to_date(git, caveat)));
    }

    if update.moves_head() {
        // Only its refusals matter here: test mode must fail where the real run would.
        update.is_fast_forward(probe)?;
    }
    let forecast = update.forecast(probe)?;
    if forecast.comment.is_empty() {
        let caveat = if is_at_goal { "" } else { ", except for HEAD, since update_head=False" };
        return Ok(settled(git, worktree, up_to_date(git, caveat)));
    }
    Ok(Plan::pending(forecast, move |host, report| update.apply(host, report)))
}

impl Update {
    fn survey(probe: &Probe, git: Git, args: Latest, goal: Goal, refs: &Refs) -> Result<Self> {
        let head = git.commit(probe, "HEAD")?;
        let current = git.branch(probe)?;
        let local = git.local_refs(probe)?;
        Ok(Self {
            worktree: Worktree::of(probe, &git, args.submodules)?,
            is_resumed: git.may_be_unfinished(probe)?,
            had_goal: git.commit(probe, &goal.id)?.is_some(),
            switch_to: args.branch.clone().filter(|branch| Some(branch) != current.as_ref()),
            // A shallow clone lacks most tags by design.
            new_tags: if args.depth.is_some() { Vec::new() } else { tags_only_in(refs, &local, &args) },
            stale_tags: if args.sync_tags { tags_only_in(&local, refs, &args) } else { Vec::new() },
            git,
            args,
            goal,
            head,
        })
    }

    fn is_at_goal(&self) -> bool {
        self.goal.is(self.head.as_ref())
    }

    /// Whether the arguments allow local changes to be lost.
    fn may_discard(&self) -> bool {
        let resets = self.args.force_reset.is_truthy();
        if self.switch_to.is_some() { self.args.force_checkout || (resets && self.is_resumed) } else { resets }
    }

    /// Whether the files are checked out anew. At the goal, that only discards local changes.
    fn moves_head(&self) -> bool {
        if self.switch_to.is_some() {
            return true;
        }
        if self.is_at_goal() { self.worktree.is_dirty } else { self.args.update_head }
    }

    /// `None` until the goal has been fetched. It fails where moving would lose work, and no argument allows that.
    fn is_fast_forward(&self, probe: &Probe) -> Result<Option<bool>> {
        let Self { git, args, goal, .. } = self;
        if self.worktree.is_dirty && !self.may_discard() {
            let option = if self.switch_to.is_some() { "force_checkout" } else { "force_reset" };
            fail!(
                "Repository would be updated, but there are uncommitted changes. \
                 Set '{option}' to True to discard them."
            );
        }

        let base = match &self.switch_to {
            Some(branch) => git.commit(probe, &format!("refs/heads/{branch}"))?,
            None => self.head.clone(),
        };
        let Some(wanted) = git.commit(probe, &goal.id)? else { return Ok(None) };
        let Some(base) = base else { return Ok(Some(true)) };
        let is_ancestor = git.ask(probe, &["merge-base", "--is-ancestor", &base, &wanted])?.is_some();
        if !is_ancestor && !args.force_reset.is_truthy() {
            let from = short(&base);
            let to = short(&wanted);
            fail!(
                "Repository would be updated from {from} to {to}, but this is not a fast-forward merge. \
                 Set 'force_reset' to True to force this update."
            );
        }
        Ok(Some(is_ancestor))
    }

    /// With an empty comment where there is nothing to do.
    fn forecast(&self, probe: &Probe) -> Result<Report> {
        let Self { git, args, goal, head, .. } = self;
        let remote = &args.remote;
        let is_at_goal = self.is_at_goal();

        let mut report = Report::default();
        if !has_url(probe, git, args)? {
            report.say(format!("Remote '{remote}' would be set to {}", redact(&args.url)));
        }
        if !self.had_goal || !self.new_tags.is_empty() {
            report.say(format!("Remote '{remote}' would be fetched"));
        }
        if !self.stale_tags.is_empty() {
            report.say(format!("These tags would be removed: {}", self.stale_tags.join(", ")));
        }
        if let Some(branch) = &self.switch_to {
            report.say(format!("Branch '{branch}' would be checked out"));
        }
        if self.worktree.is_dirty && self.moves_head() {
            report.say("Uncommitted changes would be discarded");
            if is_at_goal {
                report.change("forced update", true);
            }
        }
        if !is_at_goal && self.moves_head() {
            report.say(format!("Repository would be updated to {}", short(&goal.id)));
            report.change("revision", revision(head.as_ref(), Some(&goal.id)));
        }
        if self.worktree.lacks_submodules && !self.moves_head() {
            report.say(SUBMODULES_DUE);
            report.change("submodules", "updated");
        }
        if (is_at_goal || args.update_head) && misdirected(probe, git, args, goal)?.is_some() {
            report.say("Tracking branch would be updated");
        }
        Ok(report)
    }

    fn fetch(&self, host: &Host, report: &mut Report) -> Result<()> {
        let Self { git, args, .. } = self;
        if !has_url(host, git, args)? {
            git.set_remote(host, &args.remote, &args.url)?;
            report.say(format!("Remote '{}' set to {}", args.remote, redact(&args.url)));
        }

        let branches = format!("refs/heads/{0}:refs/remotes/{1}/{0}", args.refspec_branch, args.remote);
        let tags = format!("+refs/tags/{0}:refs/tags/{0}", args.refspec_tag);
        let mut command = vec!["fetch"];
        command.extend(args.force_fetch.then_some("--force"));
        command.extend(["--", &args.url, &branches]);
        command.extend(args.fetch_tags.then_some(tags.as_str()));
        git.run(host, &command)
            .map_err(|error| error.within("Fetch failed; if the remote was rewritten, set 'force_fetch' to True"))?;
        report.say(format!("{} was fetched", redact(&args.url)));

        for tag in &self.stale_tags {
            git.run(host, &["tag", "-d", "--", tag])?;
        }
        for (key, tags) in [("new_tags", &self.new_tags), ("deleted_tags", &self.stale_tags)] {
            if !tags.is_empty() {
                report.change(key, tags.clone());
            }
        }
        Ok(())
    }

    fn apply(&self, host: &Host, report: &mut Report) -> Result<()> {
        let Self { git, args, goal, .. } = self;
        self.fetch(host, report)?;
        if !self.moves_head() {
            if self.worktree.lacks_submodules {
                fill_submodules(host, git, report)?;
            }
            return if self.is_at_goal() { track(host, git, args, goal) } else { Ok(()) };
        }

        let is_forward =
            self.is_fast_forward(host)?.context(|| format!("Fetch did not retrieve rev '{}'", args.rev))?;
        // A merge would not overwrite the new files that an unfinished one left.
        let discards = self.worktree.is_dirty || (self.is_resumed && self.may_discard());
        git.checking_out(host, || self.move_head(host, is_forward, discards, report))
    }

    fn move_head(&self, host: &Host, is_forward: bool, discards: bool, report: &mut Report) -> Result<()> {
        let Self { git, args, goal, head, .. } = self;
        match &self.switch_to {
            Some(branch) => {
                let force = if args.force_checkout || discards { "--force" } else { "--quiet" };
                git.run(host, &["checkout", force, "-B", branch, &goal.id, "--"])?
            }
            None if is_forward && !discards && head.is_some() => git.run(host, &["merge", "--ff-only", &goal.id])?,
            None => git.run(host, &["reset", "--hard", &goal.id, "--"])?,
        };

        if !is_forward || (self.worktree.is_dirty && self.had_goal && args.force_reset == Value::Bool(true)) {
            report.change("forced update", true);
        }
        let new = git.commit(host, "HEAD")?;
        if new != *head {
            report.change("revision", revision(head.as_ref(), new.as_ref()));
        }
        let verb = if is_forward { "fast-forwarded" } else { "hard-reset" };
        report.say(format!("Repository was {verb} to {} ({})", args.rev, short(&goal.id)));

        track(host, git, args, goal)?;
        if args.submodules { git.update_submodules(host, discards) } else { Ok(()) }
    }
}
