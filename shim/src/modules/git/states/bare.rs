//! `git.latest` on a bare clone or a mirror that exists.

use brine_wire::Result;

use super::latest::Latest;
use super::update::{has_url, revision, up_to_date};
use crate::modules::git::{Git, Refs};
use crate::plan::shapes::remark;
use crate::{Plan, Probe};

/// A bare clone follows the remote's branches and tags, and a mirror every ref, with deletions.
pub fn plan(probe: &Probe, git: Git, args: Latest, refs: &Refs) -> Result<Plan> {
    let prefixes: &[&str] = if args.mirror { &["refs/"] } else { &["refs/heads/", "refs/tags/"] };
    let local = git.local_refs(probe)?;
    let old = git.commit(probe, "HEAD")?;

    let is_followed = |name: &str| prefixes.iter().any(|prefix| name.starts_with(prefix)) && !name.ends_with("^{}");
    let is_behind = refs.iter().any(|(name, id)| is_followed(name) && local.get(name) != Some(id));
    let has_stale = args.mirror && local.keys().any(|name| !refs.contains_key(name));
    if !is_behind && !has_stale && has_url(probe, &git, &args)? {
        return Ok(Plan::settled(up_to_date(&git, "")));
    }

    let forecast = remark(format!("Bare repository at {} would be fetched", git.folder.display()));
    Ok(Plan::pending(forecast, move |host, report| {
        git.set_remote(host, &args.remote, &args.url)?;
        let refspecs: Vec<_> = prefixes.iter().map(|prefix| format!("{prefix}*:{prefix}*")).collect();
        let mut command = vec!["fetch"];
        command.extend((args.mirror || args.force_fetch).then_some("--force"));
        command.extend(args.mirror.then_some("--prune"));
        command.extend(["--", &args.url]);
        command.extend(refspecs.iter().map(String::as_str));
        git.run(host, &command)?;

        report.say(format!("Bare repository at {} was fetched", git.folder.display()));
        let new = git.commit(host, "HEAD")?;
        if new != old {
            report.change("revision", revision(old.as_ref(), new.as_ref()));
        }
        Ok(())
    }))
}
