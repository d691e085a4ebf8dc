//! The files of a clone. git writes them in place, so after a full disk or a kill, cut-off files look like edits.

use brine_wire::Result;

use super::Git;
use super::submodules::Condition;
use crate::{Host, Probe};

/// Set in the repository's own config for as long as its files are being written.
const MARK: &str = "brine.unfinished";

/// Enough of a clone's condition to tell whether a checkout that failed has touched it.
#[derive(PartialEq)]
struct Snapshot {
    /// `None` where they cannot be read.
    submodules: Option<Vec<(String, Condition)>>,
    head: Option<String>,
    status: String,
}

impl Git {
    fn status(&self, probe: &Probe, options: &[&str]) -> Result<String> {
        self.read(probe, &[&["status", "--porcelain"], options].concat())
    }

    /// Untracked files do not count.
    pub fn has_local_changes(&self, probe: &Probe) -> Result<bool> {
        Ok(!self.status(probe, &["--untracked-files=no"])?.is_empty())
    }

    /// As [`Git::has_local_changes`], but what is within submodules does not count either.
    pub fn has_own_changes(&self, probe: &Probe) -> Result<bool> {
        Ok(!self.status(probe, &["--untracked-files=no", "--ignore-submodules=all"])?.is_empty())
    }

    fn is_marked_unfinished(&self, probe: &Probe) -> Result<bool> {
        Ok(self.config(probe, MARK)?.is_some())
    }

    /// Whether local changes may be the remains of a checkout. A clone by anyone has no index until its first is done.
    pub fn may_be_unfinished(&self, probe: &Probe) -> Result<bool> {
        let inner = self.folder.join(".git");
        Ok((inner.is_dir() && !inner.join("index").exists()) || self.is_marked_unfinished(probe)?)
    }

    pub fn mark_finished(&self, host: &Host) -> Result<()> {
        if self.is_marked_unfinished(host)? {
            self.run(host, &["config", "--remove-section", "brine"])?;
        }
        Ok(())
    }

    fn snapshot(&self, probe: &Probe) -> Result<Snapshot> {
        Ok(Snapshot {
            submodules: self.submodules(probe).ok().map(|submodules| submodules.conditions()),
            head: self.commit(probe, "HEAD")?,
            status: self.status(probe, &["--untracked-files=normal"])?,
        })
    }

    /// Does `work`, which writes the files. The mark stays if it is killed, or fails after it changed something.
    pub fn checking_out(&self, host: &Host, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let was_marked = self.is_marked_unfinished(host)?;
        let before = self.snapshot(host)?;
        self.run(host, &["config", MARK, "true"])?;

        let Err(error) = work() else { return self.mark_finished(host) };
        if !was_marked && self.snapshot(host).is_ok_and(|after| after == before) {
            // The error of the work says more than one from this would.
            let _ = self.mark_finished(host);
        }
        Err(error)
    }
}
