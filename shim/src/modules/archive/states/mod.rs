//! `archive.extracted`.

mod mark;
mod obtain;
mod options;
mod unpack;

use std::path::{Path, PathBuf};

use brine_data::{Dict, dict};
use brine_macros::{Params, state};
use brine_wire::{Result, fail};

use super::{Archive, Format, Kind, Member};
use crate::host::files::{self, AbsPath, Access, Account, Perms};
use crate::modules::archive;
use crate::plan::shapes::{bind, blocked_if, remark, step};
use crate::registry::module;
use crate::source::checksum::Checksum;
use crate::source::{self, Content, Sources, Verification, http};
use crate::{Controller, Host, Plan, Probe, Report};
use mark::Mark;
use obtain::{Obtained, Record};
use unpack::{Survey, Unpacking};

module!(State "archive" contends Nothing: extracted);

const COMPLETE: &str = "All files in archive are already present";

#[derive(Params)]
struct Extracted {
    name: AbsPath,
    source: Sources,
    #[flatten]
    verification: Verification,
    #[default(false)]
    source_hash_update: bool,
    #[default(false)]
    skip_files_list_verify: bool,
    #[flatten]
    unpacking: Unpacking,
    #[default(false)]
    force: bool,
    #[default(false)]
    overwrite: bool,
    #[default(false)]
    clean: bool,
    #[default(false)]
    clean_parent: bool,
    user: Option<Account>,
    group: Option<Account>,
    if_missing: Option<AbsPath>,
    #[default(true)]
    enforce_toplevel: bool,
    enforce_ownership_on: Option<AbsPath>,
    archive_format: Option<Format>,
    keep_source: Option<bool>,
    keep: Option<bool>,
}

/// Unpack a tar or zip archive into `name`, unless each of its members, or the path `if_missing`, is there.
///
/// With `overwrite` it acts on every run, and with `source_hash_update` also when the hash has changed. `options` go to
/// tar or unzip. The owner is enforced on everything below the archive's top level.
#[state(loose, prefetch = prefetch, ignores(list_options), lacks(template))]
fn extracted(probe: &Probe, #[flatten] args: Extracted) -> Result<Plan> {
    args.validate()?;
    let mark = Mark::new(&args.name.0, &args.source);
    let is_unfinished = mark.is_set();
    if let Some(marker) = args.if_missing.as_ref().filter(|marker| !is_unfinished && marker.0.exists()) {
        return Ok(Plan::settled(format!("Path {} exists", marker.0.display())));
    }
    let (url, how) = args.source.choose(probe.controller(), Some(probe), &args.verification)?;
    let format = args.archive_format.map_or_else(|| Format::guess(&url), Ok)?;
    let expected = how.expected(probe, &url, Path::new(""))?;
    let record = Record::new(&url, &args.name.0);
    let stated = match how.source_hash.as_deref().filter(|hash| !hash.is_empty() && expected.is_none()) {
        Some(hash) => Some(Checksum::resolve(probe, hash, &how, &url, Path::new(""))?),
        None => expected.clone(),
    };
    let stated = stated.filter(|_| args.source_hash_update || args.skip_files_list_verify);
    let is_same = stated.as_ref().map(|hash| record.matches(hash)).transpose()?.flatten();
    if args.skip_files_list_verify && is_same == Some(true) && !is_unfinished {
        return Ok(Plan::settled(format!("Archive {} has not changed since it was extracted", http::redact(&url))));
    }
    let obtained = Obtained::new(probe, &url, &how, expected.as_ref(), !args.overwrite && !how.use_etag)?;
    let archive = Archive { path: obtained.path.clone(), format };
    let members = args.unpacking.members(probe, &archive, &args.name.0);
    let members = members.map_err(|error| error.within(http::redact(&url)))?;
    args.check(probe, &archive, &members)?;
    let survey = Survey::of(&args.name.0, &members)?;
    let reason = match () {
        () if survey.is_incomplete => Some(", due to absence of one or more files/dirs"),
        () if is_unfinished => Some(", as an earlier extraction did not finish"),
        () if args.overwrite || !survey.wrong_kind.is_empty() => Some(""),
        () if args.source_hash_update && is_same == Some(false) => Some(", due to source_hash update"),
        () => None,
    };
    let perms = Perms::new(args.user.clone(), args.group.clone(), None);
    let obstacle = perms.obstacle();
    let keeps_source = args.keep_source.or(args.keep).unwrap_or(true);
    let plan = match reason {
        None => args.plan_ownership(&members, perms)?,
        Some(reason) => {
            if let Err(refusal) = how.check(probe, &Content::of_file(&archive.path)?, &url, expected.as_ref()) {
                return Ok(obtained.refused(refusal));
            }
            let doomed = args.doomed(&archive, &members, &survey)?;
            let name = http::redact(&url);
            let root = format!("{}/", args.name.0.display().to_string().trim_end_matches('/'));
            let forecast = remark(format!("Archive {name} would be extracted to {root}{reason}"));
            Plan::pending(forecast, move |host, report| {
                mark.remove_cut_files(host, &members)?;
                // First, as `if_missing` may name the destination, or something that outlasts a cut-off clearing.
                mark.set_aside(host);
                args.clear(host, report, doomed, &root)?;
                let new = mark::missing_paths(&args.name.0, &members);
                args.make_root(host, report, &root)?;
                mark.set(host)?;
                args.unpack(host, report, &archive, &members).inspect_err(|_| {
                    // The next run tries again, and the cause is what matters here.
                    let _ = mark.remove_cut_files(host, &members);
                    // `creates` and `unless` would take these for a finished extraction.
                    new.iter().for_each(|path| drop(host.remove(path)));
                })?;
                report.say(format!("{name} extracted to {root}{reason}"));
                if own(host, &args.owned(&members), &perms)? {
                    report.change("updated ownership", true);
                }
                mark.clear(host)
            })
        }
    };
    let plan = plan.with_chore(move |host| if keeps_source { obtained.keep(host) } else { obtained.forget(host) });
    let plan = match stated.filter(|_| is_same != Some(true)) {
        Some(hash) => {
            plan.then(remark("The archive's hash would be recorded"), move |host, _| record.write(host, &hash))
        }
        None => plan,
    };
    Ok(blocked_if(plan, obstacle))
}

fn prefetch(controller: &Controller, declared: &Dict) -> Result<()> {
    let args: Extracted = bind(declared, &extracted::DEFINITION.signature)?;
    let (url, _) = args.source.choose(controller, None, &args.verification)?;
    if source::is_on_controller(&url) { controller.find(&url).map(drop) } else { Ok(()) }
}

/// Returns whether anything had another owner.
fn own(host: &Host, tops: &[PathBuf], perms: &Perms) -> Result<bool> {
    let wrong = unpack::wrongly_owned(tops, perms)?;
    wrong.iter().try_for_each(|path| host.set_access(path, perms.access()?))?;
    Ok(!wrong.is_empty())
}

impl Extracted {
    fn validate(&self) -> Result<()> {
        let root = &self.name.0;
        if root.exists() && !root.is_dir() {
            fail!("{} exists and is not a directory", root.display());
        }
        if self.enforce_ownership_on.as_ref().is_some_and(|path| !files::normalize(&path.0).starts_with(root)) {
            fail!("Value for 'enforce_ownership_on' must be within {}", root.display());
        }
        if self.clean && self.clean_parent {
            fail!("Only one of 'clean' and 'clean_parent' can be set to True");
        }
        if self.skip_files_list_verify && self.verification.skip_verify {
            fail!("Only one of 'skip_files_list_verify' and 'skip_verify' can be set to True");
        }
        Ok(())
    }

    fn check(&self, probe: &Probe, archive: &Archive, members: &[Member]) -> Result<()> {
        self.unpacking.check(archive)?;
        archive::check_confined(members)?;
        let is_empty = members.iter().all(|member| member.path() == Path::new(""));
        if members.is_empty() || (is_empty && self.clean_parent) {
            fail!("the archive holds nothing to extract");
        }
        let has_one_top = |members: &[Member]| {
            archive::top_level(members, Kind::Folder).len() <= 1 && archive::top_level(members, Kind::File).is_empty()
        };
        if self.enforce_toplevel
            && !has_one_top(members)
            && !has_one_top(&self.unpacking.members_as_packed(probe, archive)?)
        {
            fail!("Archive does not have a single top-level directory; set 'enforce_toplevel' to False to allow that");
        }
        Ok(())
    }

    /// The tops of what must have the owner.
    fn owned(&self, members: &[Member]) -> Vec<PathBuf> {
        match &self.enforce_ownership_on {
            _ if self.user.is_none() && self.group.is_none() => Vec::new(),
            Some(path) => vec![path.0.clone()],
            None if members.iter().any(|member| member.name == "./") => vec![self.name.0.clone()],
            None => unpack::top_paths(&self.name.0, members)
                .iter()
                .map(|path| files::name_from_text(path.trim_end_matches('/')))
                .collect(),
        }
    }

    fn plan_ownership(&self, members: &[Member], perms: Perms) -> Result<Plan> {
        let tops = self.owned(members);
        if unpack::wrongly_owned(&tops, &perms)?.is_empty() {
            return Ok(Plan::settled(COMPLETE));
        }
        files::resolve(&self.name.0)?;
        let changes = dict! { "updated ownership" => true };
        let forecast = format!("{COMPLETE}. Ownership would be updated on one or more files/directories.");
        let (forecast, done) = (Report::new(forecast, changes.clone()), Report::new(COMPLETE, changes));
        Ok(step(forecast, done, move |host| own(host, &tops, &perms).map(drop)))
    }

    /// What goes before the archive is unpacked.
    fn doomed(&self, archive: &Archive, members: &[Member], survey: &Survey) -> Result<Vec<String>> {
        let root = &self.name.0;
        let wrong = survey.wrong_kind.iter().map(|member| root.join(member.name.trim_start_matches('/')));
        let wrong: Vec<_> = wrong.map(|path| path.display().to_string()).collect();
        let doomed = if self.clean {
            unpack::top_paths(root, members).into_iter().collect()
        } else if self.clean_parent {
            Vec::new()
        } else if self.force || wrong.is_empty() {
            wrong
        } else {
            fail!("These paths are of the incorrect type; set 'force' to True to remove them: {}", wrong.join(", "))
        };
        let mut cleared: Vec<_> = doomed.iter().map(|path| files::normalize(&files::name_from_text(path))).collect();
        cleared.extend(self.clean_parent.then(|| root.clone()));
        if let Some(holder) = cleared.iter().find(|path| files::holds(path, &archive.path)) {
            fail!("clearing {} would remove the archive; keep that elsewhere", holder.display());
        }
        // A link that goes first leads nowhere.
        let stays = |member: &&Member| !cleared.iter().any(|gone| root.join(member.path()).starts_with(gone));
        archive::check_links(root, &members.iter().filter(stays).cloned().collect::<Vec<_>>())?;
        Ok(doomed)
    }

    fn clear(&self, host: &Host, report: &mut Report, doomed: Vec<String>, root: &str) -> Result<()> {
        if self.clean_parent && host.remove(&self.name.0)? {
            report.change("removed", format!("Directory {root} was removed prior to the extraction"));
        }
        let mut removed = Vec::new();
        for path in doomed {
            if host.remove(&files::normalize(&files::name_from_text(&path)))? {
                removed.push(archive::shown_name(&path));
                report.change("removed", removed.clone());
            }
        }
        Ok(())
    }

    fn make_root(&self, host: &Host, report: &mut Report, root: &str) -> Result<()> {
        if !self.name.0.is_dir() {
            host.make_folders(&self.name.0, Access { uid: self.user.as_ref().and_then(Account::uid), ..Access::KEEP })?;
            report.change("directories_created", vec![root]);
        }
        Ok(())
    }

    fn unpack(&self, host: &Host, report: &mut Report, archive: &Archive, members: &[Member]) -> Result<()> {
        let names = self.unpacking.run(host, archive, members, &self.name.0)?;
        let names = self.unpacking.trim_output.apply(names, archive.format);
        report.change("extracted_files", names);
        Ok(())
    }
}
