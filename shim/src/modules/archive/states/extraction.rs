//! The steps of an extraction, in an order that lets the next run repair one that was cut off.

use std::collections::BTreeSet;

use brine_wire::{Result, fail};

use super::mark::{self, Mark};
use super::unpack::{self, Survey};
use super::{Extracted, ownership};
use crate::host::files::{self, Access, Account, Extent, Perms};
use crate::modules::archive::members::{check_links, shown_name};
use crate::modules::archive::{Archive, Member};
use crate::plan::shapes::remark;
use crate::{Host, Plan, Report};

pub(super) struct Extraction {
    pub args: Extracted,
    pub archive: Archive,
    pub members: Vec<Member>,
    /// The paths that go first.
    pub removals: Vec<String>,
    pub perms: Perms,
    pub mark: Mark,
}

impl Extraction {
    /// `source` names the archive in the comment, and `reason` ends that.
    pub fn plan(self, source: String, reason: &'static str) -> Plan {
        let Self { args, archive, members, removals, perms, mark } = self;
        let root = format!("{}/", args.name.0.display().to_string().trim_end_matches('/'));
        let forecast = remark(format!("Archive {source} would be extracted to {root}{reason}"));

        Plan::pending(forecast, move |host, report| {
            mark.remove_cut_files(host, &members)?;
            // First, as `if_missing` may name the destination, or something that outlasts a cut-off clearing.
            mark.set_aside(host);
            args.clear(host, report, removals, &root)?;
            let new = mark::missing_paths(&args.name.0, &members);
            args.make_root(host, report, &root)?;
            mark.set(host)?;

            if let Err(error) = args.unpack(host, report, &archive, &members) {
                // The next run tries again, and the cause is what matters here.
                let _ = mark.remove_cut_files(host, &members);
                // `creates` and `unless` would take these for a finished extraction.
                for path in &new {
                    let _ = host.remove(path);
                }
                return Err(error);
            }
            report.say(format!("{source} extracted to {root}{reason}"));

            if ownership::enforce(host, &args.owned(&members), &perms)? {
                report.change("updated ownership", true);
            }
            mark.clear(host)
        })
    }
}

impl Extracted {
    /// What goes before the archive is unpacked.
    pub(super) fn removals(&self, archive: &Archive, members: &[Member], survey: &Survey) -> Result<Vec<String>> {
        let root = &self.name.0;
        let wrong = survey.wrong_kind.iter().map(|member| root.join(member.name.trim_start_matches('/')));
        let wrong: Vec<_> = wrong.map(|path| path.display().to_string()).collect();
        let removals = if self.clean {
            unpack::top_paths(root, members).into_iter().collect()
        } else if self.clean_parent {
            Vec::new()
        } else if self.force || wrong.is_empty() {
            wrong
        } else {
            fail!("These paths are of the incorrect type; set 'force' to True to remove them: {}", wrong.join(", "))
        };

        let mut cleared: Vec<_> = removals.iter().map(|path| files::normalize(&files::name_from_text(path))).collect();
        if self.clean_parent {
            cleared.push(root.clone());
        }
        if let Some(holder) = cleared.iter().find(|path| files::holds(path, &archive.path)) {
            fail!("clearing {} would remove the archive; keep that elsewhere", holder.display());
        }
        // A link that goes first leads nowhere.
        let stays = |member: &&Member| !cleared.iter().any(|gone| root.join(member.path()).starts_with(gone));
        check_links(root, &members.iter().filter(stays).cloned().collect::<Vec<_>>())?;
        Ok(removals)
    }

    fn clear(&self, host: &Host, report: &mut Report, removals: Vec<String>, root: &str) -> Result<()> {
        if self.clean_parent && host.remove(&self.name.0)? {
            report.change("removed", format!("Directory {root} was removed prior to the extraction"));
        }
        let mut removed = Vec::new();
        for path in removals {
            if host.remove(&files::normalize(&files::name_from_text(&path)))? {
                removed.push(shown_name(&path));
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

    /// A program unpacks them, so the journal must be told. Sorted, each folder comes before its contents.
    fn keep_members(&self, host: &Host, members: &[Member]) -> Result<()> {
        let root = &self.name.0;
        let below: Vec<_> = members.iter().map(|member| root.join(member.path())).collect();
        let with_folders = below.iter().flat_map(|path| path.ancestors().take_while(|path| path.starts_with(root)));
        for path in with_folders.collect::<BTreeSet<_>>() {
            host.keep(path, if files::is_folder(path) { Extent::Access } else { Extent::Whole })?;
        }
        Ok(())
    }

    fn unpack(&self, host: &Host, report: &mut Report, archive: &Archive, members: &[Member]) -> Result<()> {
        self.keep_members(host, members)?;
        let names = self.unpacking.run(host, archive, members, &self.name.0)?;
        let names = self.unpacking.trim_output.apply(names, archive.format);
        report.change("extracted_files", names);
        Ok(())
    }
}
