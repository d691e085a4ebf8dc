//! The files of a clone. git writes them in place, so after a full disk or a kill, cut-off files look like edits.

use brine_wire::Result;

use super::Git;
use crate::{Host, Probe};

/// Set in the repository's own config for as long as its files are being written.
const MARK: &str = "brine.unfinished";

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

    /// Does `work`, which writes the files. The mark stays if it is killed, or fails after it changed something.
    pub fn checking_out(&self, host: &Host, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let look = || -> Result<_> {
            let submodules = self.submodules(host).ok().map(|submodules| submodules.conditions());
            Ok((self.commit(host, "HEAD")?, self.status(host, &["--untracked-files=normal"])?, submodules))
        };
        let (was_marked, before) = (self.is_marked_unfinished(host)?, look()?);
        self.run(host, &["config", MARK, "true"])?;
        let done = work();
        if done.is_ok() {
            return self.mark_finished(host);
        }
        if !was_marked && look().is_ok_and(|after| after == before) {
            let _ = self.mark_finished(host);
        }
        done
    }
}
