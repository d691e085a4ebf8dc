//! Which branch of the remote the local branch of `git.latest` tracks.

use brine_wire::Result;

use super::latest::Latest;
use super::{Goal, RevKind};
use crate::modules::git::Git;
use crate::{Host, Probe};

/// The remote's branch that must be tracked. At a tag or a commit, none must be.
fn upstream(args: &Latest, goal: &Goal) -> Option<String> {
    (goal.kind == RevKind::Branch).then(|| format!("refs/heads/{}", args.rev))
}

/// The current branch, if it does not track what it must. For the remote's HEAD, whatever it tracks is right.
pub fn misdirected(probe: &Probe, git: &Git, args: &Latest, goal: &Goal) -> Result<Option<String>> {
    let Some(branch) = git.branch(probe)? else { return Ok(None) };
    if goal.kind == RevKind::Head {
        return Ok(None);
    }
    let wanted = upstream(args, goal);
    let setting = |key: &str| git.config(probe, &format!("branch.{branch}.{key}"));
    let is_right =
        setting("merge")? == wanted && (wanted.is_none() || setting("remote")?.as_ref() == Some(&args.remote));
    Ok((!is_right).then_some(branch))
}

pub fn track(host: &Host, git: &Git, args: &Latest, goal: &Goal) -> Result<()> {
    let Some(branch) = misdirected(host, git, args, goal)? else { return Ok(()) };
    let Some(merge) = upstream(args, goal) else {
        return git.run(host, &["branch", "--unset-upstream"]).map(drop);
    };
    git.run(host, &["config", &format!("branch.{branch}.remote"), &args.remote])?;
    git.run(host, &["config", &format!("branch.{branch}.merge"), &merge]).map(drop)
}
