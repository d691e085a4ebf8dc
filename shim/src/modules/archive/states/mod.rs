//! `archive.extracted`.

mod extraction;
mod mark;
mod obtain;
mod options;
mod ownership;
mod unpack;

use std::path::Path;

use brine_data::Dict;
use brine_macros::{Params, state};
use brine_wire::{Result, fail};

use super::members::{check_confined, top_level};
use super::{Archive, Format, Kind, Member};
use crate::host::files::{self, AbsPath, Account, Perms};
use crate::plan::shapes::{bind, blocked_if, remark};
use crate::registry::module;
use crate::source::checksum::Checksum;
use crate::source::url::redact;
use crate::source::{self, Content, Sources, Verification};
use crate::{Controller, Plan, Probe};
use extraction::Extraction;
use mark::Mark;
use obtain::{Obtained, Record};
use unpack::{Survey, Unpacking};

module!(State "archive" contends Nothing, undoable: extracted);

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
#[state(loose, prefetch = prefetch, ignores(list_options, recurse), lacks(template))]
fn extracted(probe: &Probe, #[flatten] args: Extracted) -> Result<Plan> {
    args.validate()?;
    let mark = Mark::new(&args.name.0, &args.source);
    let is_unfinished = mark.is_set();
    if let Some(marker) = &args.if_missing
        && !is_unfinished
        && marker.0.exists()
    {
        return Ok(Plan::settled(format!("Path {} exists", marker.0.display())));
    }

    let (url, how) = args.source.choose(probe.controller(), Some(probe), &args.verification)?;
    let format = args.archive_format.map_or_else(|| Format::guess(&url), Ok)?;
    let expected = how.expected(probe, &url, Path::new(""))?;
    let record = Record::new(&url, &args.name.0);
    let stated = args.hash_to_record(probe, &url, &how, expected.as_ref())?;
    // `None` where there is nothing to compare.
    let is_same = match &stated {
        Some(hash) => record.matches(hash)?,
        None => None,
    };
    if args.skip_files_list_verify && is_same == Some(true) && !is_unfinished {
        return Ok(Plan::settled(format!("Archive {} has not changed since it was extracted", redact(&url))));
    }

    let trusts_cache = !args.overwrite && !how.use_etag;
    let obtained = Obtained::new(probe, &url, &how, expected.as_ref(), trusts_cache)?;
    let archive = Archive { path: obtained.path.clone(), format };
    let members = args.unpacking.members(probe, &archive, &args.name.0);
    let members = members.map_err(|error| error.within(redact(&url)))?;
    args.check(probe, &archive, &members)?;
    let survey = Survey::of(&args.name.0, &members)?;

    let perms = Perms::new(args.user.clone(), args.group.clone(), None);
    let obstacle = perms.obstacle();
    let keeps_source = args.keep_source.or(args.keep).unwrap_or(true);
    let mut plan = match args.reason_to_extract(&survey, is_unfinished, is_same) {
        None => args.plan_ownership(&members, perms)?,
        Some(reason) => {
            if let Err(refusal) = how.check(probe, &Content::of_file(&archive.path)?, &url, expected.as_ref()) {
                return Ok(obtained.refused(refusal));
            }
            let removals = args.removals(&archive, &members, &survey)?;
            Extraction { args, archive, members, removals, perms, mark }.plan(redact(&url), reason)
        }
    };

    plan = plan.with_chore(move |host| if keeps_source { obtained.keep(host) } else { obtained.forget(host) });
    if let Some(hash) = stated
        && is_same != Some(true)
    {
        plan = plan.then(remark("The archive's hash would be recorded"), move |host, _| record.write(host, &hash));
    }
    Ok(blocked_if(plan, obstacle))
}

fn prefetch(controller: &Controller, declared: &Dict) -> Result<()> {
    let args: Extracted = bind(declared, &extracted::DEFINITION.signature)?;
    let (url, _) = args.source.choose(controller, None, &args.verification)?;
    if source::is_on_controller(&url) {
        controller.find(&url)?;
    }
    Ok(())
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

    /// The hash that the state gives for the source, where an argument needs it remembered.
    fn hash_to_record(
        &self,
        probe: &Probe,
        url: &str,
        how: &Verification,
        expected: Option<&Checksum>,
    ) -> Result<Option<Checksum>> {
        // A hash that is not verified may still tell one release from the next.
        let stated = match how.source_hash.as_deref() {
            Some(hash) if !hash.is_empty() && expected.is_none() => {
                Some(Checksum::resolve(probe, hash, how, url, Path::new(""))?)
            }
            _ => expected.cloned(),
        };
        Ok(if self.source_hash_update || self.skip_files_list_verify { stated } else { None })
    }

    /// The end of Salt's comment, which may be empty; `None` where nothing needs to be extracted.
    fn reason_to_extract(&self, survey: &Survey, is_unfinished: bool, is_same: Option<bool>) -> Option<&'static str> {
        if survey.is_incomplete {
            Some(", due to absence of one or more files/dirs")
        } else if is_unfinished {
            Some(", as an earlier extraction did not finish")
        } else if self.overwrite || !survey.wrong_kind.is_empty() {
            Some("")
        } else if self.source_hash_update && is_same == Some(false) {
            Some(", due to source_hash update")
        } else {
            None
        }
    }

    fn check(&self, probe: &Probe, archive: &Archive, members: &[Member]) -> Result<()> {
        self.unpacking.check(archive)?;
        check_confined(members)?;
        let is_empty = members.iter().all(|member| member.path() == Path::new(""));
        if members.is_empty() || (is_empty && self.clean_parent) {
            fail!("the archive holds nothing to extract");
        }
        let has_one_top = |members: &[Member]| {
            top_level(members, Kind::Folder).len() <= 1 && top_level(members, Kind::File).is_empty()
        };
        if self.enforce_toplevel
            && !has_one_top(members)
            && !has_one_top(&self.unpacking.members_as_packed(probe, archive)?)
        {
            fail!("Archive does not have a single top-level directory; set 'enforce_toplevel' to False to allow that");
        }
        Ok(())
    }
}
