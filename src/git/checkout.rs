//! A revision of the project's own repository, written out beside its working tree.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use brine_wire::{Context, Result, fail};
use tempfile::TempDir;

use super::program;
use crate::user_file;

/// It is removed when dropped.
pub struct Checkout {
    /// The top of the working tree.
    top: PathBuf,
    /// It is private, since a filter such as git-crypt may have decrypted what it holds.
    scratch: TempDir,
}

/// The top of the working tree that holds a folder. That of a submodule is its superproject's.
pub fn top_of(folder: &Path) -> Result<PathBuf> {
    let existing = folder.ancestors().find(|above| above.is_dir()).unwrap_or(Path::new("."));
    let said = git(existing, &["rev-parse", "--show-superproject-working-tree", "--show-toplevel"], None)?;
    match Vec::from_iter(said.lines())[..] {
        [top] => user_file::real_path(Path::new(top)).context(|| format!("cannot find {top}")),
        [superproject, _] => top_of(Path::new(superproject)),
        _ => fail!("{} is in no working tree of git", folder.display()),
    }
}

impl Checkout {
    /// What git ignores, such as a pillar of secrets or vendored formulas, is the same as in the working tree.
    pub fn new(top: &Path, revision: &str) -> Result<Self> {
        let commit = git(
            top,
            &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")],
            None,
        );
        let Ok(commit) = commit else {
            let advice = "a shallow clone must fetch it first";
            fail!("the repository {} has no revision '{revision}'; {advice}", top.display());
        };
        let scratch = tempfile::Builder::new().prefix("brine-revision-").permissions(private()).tempdir();
        let checkout = Self { top: top.into(), scratch: scratch.context(|| "cannot make a temporary folder")? };
        checkout
            .write_out(top, commit.trim(), &checkout.folder())
            .context(|| format!("cannot check out '{revision}'"))?;
        Ok(checkout)
    }

    fn folder(&self) -> PathBuf {
        self.scratch.path().join("tree")
    }

    /// Where a path of the working tree is in the revision. `None` for one of no repository, or of another.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let real = user_file::real_path(path)?;
        if !real.starts_with(&self.top) || top_of(&real).ok()? != self.top {
            return None;
        }
        // A link within the repository may have led elsewhere then, so only those that lead into it are followed.
        let path = std::path::absolute(path).ok()?;
        let inside = |above: &Path| Some(user_file::real_path(above)?.strip_prefix(&self.top).ok()?.to_owned());
        let ways_in = path.ancestors().map_while(|above| Some((above, inside(above)?)));
        let (entrance, within) = ways_in.last()?;
        Some(self.folder().join(within).join(path.strip_prefix(entrance).ok()?))
    }

    /// Whether the revision has this file of the working tree, with other content.
    pub fn has_another(&self, file: &Path) -> bool {
        self.counterpart(file)
            .and_then(|then| fs::read(then).ok())
            .is_some_and(|then| fs::read(file).ok() != Some(then))
    }

    /// Text in which the paths of the copy are those of the working tree.
    pub fn respell(&self, text: &str) -> String {
        text.replace(&*self.folder().to_string_lossy(), &self.top.to_string_lossy())
    }

    /// Through an index of its own, so that the working tree's filters apply and nothing of the repository changes.
    fn write_out(&self, repository: &Path, commit: &str, to: &Path) -> Result<()> {
        let index = self.scratch.path().join(format!("index-{}", fastrand::u64(..)));
        fs::create_dir_all(to).context(|| to.display())?;
        git(repository, &["read-tree", "--no-sparse-checkout", commit], Some(&index))?;
        git(repository, &["checkout-index", "--all", "--force", &format!("--prefix={}/", to.display())], Some(&index))?;

        for entry in git(repository, &["ls-files", "--stage", "-z"], Some(&index))?.split('\0') {
            let Some((about, path)) = entry.strip_prefix("160000 ").and_then(|rest| rest.split_once('\t')) else {
                continue;
            };
            // One that was never initialised is empty on both sides.
            if repository.join(path).join(".git").exists() {
                let commit = about.split(' ').next().unwrap_or_default();
                self.write_out(&repository.join(path), commit, &to.join(path))
                    .context(|| format!("the submodule {path}"))?;
            }
        }

        self.mend_links(repository, to)?;
        let ignored =
            git(repository, &["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"], None)?;
        for path in ignored.split('\0').filter(|path| !path.is_empty()).map(|path| path.trim_end_matches('/')) {
            link(&repository.join(path), to, &to.join(path)).context(|| path.to_owned())?;
        }
        Ok(())
    }

    /// A link that leaves the repository must lead where it does from the working tree, and any other to the copy.
    fn mend_links(&self, repository: &Path, to: &Path) -> Result<()> {
        for entry in walkdir::WalkDir::new(to).into_iter().flatten().filter(|entry| entry.path_is_symlink()) {
            let link = entry.path();
            let target = fs::read_link(link).context(|| link.display())?;
            let original = repository.join(link.strip_prefix(to).unwrap_or(link));
            let Some(real) = user_file::real_path(&original.with_file_name(&target)) else { continue };
            let mended = match real.strip_prefix(&self.top) {
                Ok(within) if target.is_absolute() => self.folder().join(within),
                Err(_) if target.is_relative() && real.exists() && !link.exists() => real,
                _ => continue,
            };
            fs::remove_file(link).and_then(|()| symlink(mended, link)).context(|| link.display())?;
        }
        Ok(())
    }
}

/// What the revision has at that place stays.
fn link(original: &Path, top: &Path, place: &Path) -> std::io::Result<()> {
    let is_below_link = place.ancestors().take_while(|above| *above != top).any(Path::is_symlink);
    if place.symlink_metadata().is_ok() || is_below_link {
        return Ok(());
    }
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    symlink(original, place)
}

fn private() -> fs::Permissions {
    std::os::unix::fs::PermissionsExt::from_mode(0o700)
}

fn git(folder: &Path, arguments: &[&str], index: Option<&Path>) -> Result<String> {
    let mut git = Command::new("git");
    // A hook that runs brine has these set for its own repository.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"] {
        git.env_remove(name);
    }
    git.envs(index.map(|index| ("GIT_INDEX_FILE", index))).env("LC_ALL", "C").stdin(Stdio::null());
    git.args(["-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false", "-C"]).arg(folder).args(arguments);
    program::run(&mut git, None)
}
