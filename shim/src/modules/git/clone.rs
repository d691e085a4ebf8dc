//! A first clone. It is built in a hidden folder within the target, and counts as a repository only once it is whole.

use std::path::PathBuf;

use brine_wire::Result;

use super::{Git, answer_about};
use crate::Host;
use crate::host::files;
use crate::host::process::Command;

const DRAFT: &str = ".brine-clone";
/// Keeps a command line within the kernel's limit.
const MOST_AT_ONCE: usize = 200;

impl Git {
    /// What the folder holds, apart from the remains of a clone that was killed.
    pub fn contents(&self) -> Result<Vec<PathBuf>> {
        let entries = files::walk(&self.folder, Some(1))?.into_iter();
        Ok(entries.map(|entry| entry.path).filter(|path| !path.ends_with(DRAFT)).collect())
    }

    /// `finish` gets the new repository before it is moved into place. If either fails, nothing of it is left.
    pub fn clone_from(
        &self,
        host: &Host,
        url: &str,
        options: &[&str],
        finish: impl FnOnce(&Git) -> Result<()>,
    ) -> Result<()> {
        let draft = self.at(self.folder.join(DRAFT));
        let was_there = self.folder.exists();
        let remove_draft = || self.run_tool(host, Command::new("rm").args(["-rf", "--"]).arg(&draft.folder));
        remove_draft()?;

        let clone = self.anywhere(&["clone"]).args(options).args(["--", url]).arg(&draft.folder);
        let built = host.run(&clone).and_then(|output| answer_about(url, output)).and_then(|_| finish(&draft));
        if built.is_err() {
            // The first error says more than one from tidying up would.
            let _ = remove_draft();
            if !was_there {
                let _ = self.run_tool(host, Command::new("rmdir").arg("--").arg(&self.folder));
            }
            return built;
        }

        self.take_over(host, &draft)
    }

    /// Moves all that `draft` holds into this folder.
    fn take_over(&self, host: &Host, draft: &Git) -> Result<()> {
        // These make a folder a repository, so they go last.
        let (last, first): (Vec<_>, Vec<_>) =
            draft.contents()?.into_iter().partition(|path| path.ends_with(".git") || path.ends_with("HEAD"));
        for paths in first.chunks(MOST_AT_ONCE).chain(last.rchunks(1)) {
            self.run_tool(host, Command::new("mv").arg("--").args(paths).arg(&self.folder))?;
        }
        self.run_tool(host, Command::new("rmdir").arg("--").arg(&draft.folder))
    }

    /// As git's user, whose home may be on a share that root cannot write to.
    fn run_tool(&self, host: &Host, command: Command) -> Result<()> {
        host.run(&command.user(self.base.user.clone()).cwd("/"))?.checked().map(drop)
    }
}
