//! `git.present` and `git.cloned`.

use brine_data::dict;
use brine_macros::state;
use brine_wire::Result;

use super::{Worktree, check_names, clear, needs_clearing, new_clone, settled};
use crate::host::files::AbsPath;
use crate::modules::git::{Layout, Login};
use crate::plan::shapes::step;
use crate::registry::module;
use crate::source::url::redact;
use crate::{Plan, Probe, Report};

module!(State "git" contends Nothing: present, cloned);

/// Make sure that there is a repository at `name`, by making an empty one.
#[state]
fn present(
    probe: &Probe,
    name: AbsPath,
    #[default(false)] force: bool,
    #[default(true)] bare: bool,
    #[flatten] layout: Layout,
    #[flatten] login: Login,
) -> Result<Plan> {
    let git = login.open_to_change(probe, &name.0)?;
    if git.exists(bare) {
        return Ok(Plan::settled(""));
    }

    let kind = if bare { "bare repository" } else { "repository" };
    let clears = needs_clearing(&git, force, "force")?;
    let mut forecast = Report::new(format!("New {kind} would be created"), dict! { "new" => &name.0 });
    if clears {
        forecast.change("forced init", true);
    }
    Ok(Plan::pending(forecast, move |host, report| {
        if clears {
            clear(host, &git, report, "forced init")?;
        }
        layout.init(host, &git, bare, &[])?;
        report.say(format!("Initialized {kind} in {}", name.0.display()));
        report.change("new", name.0);
        Ok(())
    }))
}

/// Make sure that `target` is a clone of the repository `name`, on `branch`. It never pulls.
#[state]
fn cloned(
    probe: &Probe,
    name: String,
    target: AbsPath,
    branch: Option<String>,
    #[flatten] login: Login,
) -> Result<Plan> {
    check_names(&branch)?;
    let git = login.open_to_change(probe, &target.0)?;
    let shown = target.0.display();
    if !git.is_clone() {
        needs_clearing(&git, false, "force_clone of git.latest")?;
        let url = redact(&name);
        let changes = new_clone(&name, &git);
        let forecast = Report::new(format!("{url} would be cloned to {shown}"), changes.clone());
        return Ok(step(forecast, Report::new(format!("{url} cloned to {shown}"), changes), move |host| {
            let options: Vec<_> = branch.iter().flat_map(|branch| ["--branch", branch]).collect();
            git.clone_from(host, &name, &options, |_| Ok(()))
        }));
    }

    let worktree = Worktree::of(probe, &git, false)?;
    worktree.refuse_if_unfinished(&git, "Remove the folder")?;
    let current = git.branch(probe)?.unwrap_or("HEAD".into());
    let Some(branch) = branch.filter(|branch| *branch != current) else {
        return Ok(settled(&git, &worktree, format!("Repository already exists at {shown}")));
    };
    let changes = dict! { "branch" => dict! { "old" => current, "new" => &branch } };
    let forecast = Report::new(format!("Branch would be changed to '{branch}'"), changes.clone());
    let done = Report::new(format!("Branch changed to '{branch}'"), changes);
    Ok(step(forecast, done, move |host| {
        git.checking_out(host, || git.run(host, &["checkout", &branch, "--"]).map(drop))
    }))
}
