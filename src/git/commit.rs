//! The commit that the operator's own working tree is at, for the history.

use std::path::PathBuf;
use std::process::{Command, Stdio};

#[derive(Clone)]
pub struct Commit {
    pub hash: String,
    /// A tracked file differs from it.
    pub is_edited: bool,
}

/// That of the first folder which lies in a repository. Edits take longer to find, and so only `with_edits`.
pub fn commit_of(folders: &[PathBuf], with_edits: bool) -> Option<Commit> {
    let real = folders.iter().filter_map(|folder| folder.canonicalize().ok());
    let folder = real.into_iter().find(|folder| folder.ancestors().any(|above| above.join(".git").exists()))?;
    let ask = |words: &[&str]| {
        let mut git = Command::new("git");
        git.args(words).current_dir(&folder).stdin(Stdio::null());
        // In a hook of git's, these are about another repository.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        let output = git.output().ok().filter(|output| output.status.success())?;
        String::from_utf8(output.stdout).ok()
    };
    let status = || {
        let said = ask(&["--no-optional-locks", "status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-uno"])?;
        let hash =
            said.lines().find_map(|line| line.strip_prefix("# branch.oid ")).filter(|hash| *hash != "(initial)")?;
        Some(Commit { hash: hash.into(), is_edited: said.lines().any(|line| !line.starts_with('#')) })
    };
    // Under sudo the repository is another user's. This command runs nothing that its config could name.
    let head = || ask(&["-c", "safe.directory=*", "rev-parse", "--verify", "HEAD"]);
    with_edits.then(status).flatten().or_else(|| Some(Commit { hash: head()?.trim().into(), is_edited: false }))
}
