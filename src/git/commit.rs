//! The commit that the operator's own working tree is at, for the history.

use std::path::PathBuf;
use std::process::{Command, Stdio};

#[derive(Clone)]
pub struct Commit {
    pub hash: String,
    /// Whether a tracked file differs from it, if that is known.
    pub is_edited: Option<bool>,
}

pub struct WorkingTree(PathBuf);

impl WorkingTree {
    /// That of the first folder which lies in a repository. It runs no program.
    pub fn of_first(folders: &[PathBuf]) -> Option<Self> {
        let mut real = folders.iter().filter_map(|folder| folder.canonicalize().ok());
        real.find(|folder| folder.ancestors().any(|above| above.join(".git").exists())).map(Self)
    }

    pub fn hash(&self) -> Option<String> {
        // The repository may be another user's. This command runs nothing that its config could name.
        Some(self.ask(&["-c", "safe.directory=*", "rev-parse", "--verify", "HEAD"])?.trim().into())
    }

    /// It looks at every tracked file, which may take long.
    pub fn is_edited(&self) -> Option<bool> {
        Some(!self.ask(&["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"])?.is_empty())
    }

    fn ask(&self, words: &[&str]) -> Option<String> {
        let mut git = Command::new("git");
        git.args(words).current_dir(&self.0).stdin(Stdio::null());
        // In a hook of git's, these are about another repository.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        let output = git.output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).into())
    }
}
