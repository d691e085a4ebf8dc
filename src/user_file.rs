//! The operator's own machine and files: reading them as they are saved, and replacing them.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use brine_wire::{Context, Result};

/// The text of a UTF-8 file, without the byte order mark that some editors add.
pub fn read(path: &Path) -> Result<String> {
    read_whole(path).map(without_mark)
}

pub fn without_mark(text: String) -> String {
    text.strip_prefix('\u{feff}').map(String::from).unwrap_or(text)
}

pub fn read_whole(path: &Path) -> Result<String> {
    fs::read_to_string(path).context(|| format!("cannot read {}", path.display()))
}

/// Replaces a file atomically. An existing file keeps its mode; a new one is private.
pub fn replace(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content.as_ref())?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(&path)?;
        Ok(())
    };
    write().context(|| format!("cannot write {}", path.display()))
}

/// It may lie within the project, and must not be committed by accident.
pub fn make_private_folder(folder: &Path) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let made = fs::create_dir_all(folder.parent().unwrap_or(folder));
    let made = made.and_then(|()| fs::DirBuilder::new().recursive(true).mode(0o700).create(folder));
    made.and_then(|()| fs::write(folder.join(".gitignore"), "*\n"))
        .context(|| format!("cannot make {}", folder.display()))
}

/// With its links resolved, as far as it exists.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let (existing, real) = path.ancestors().find_map(|above| Some((above, above.canonicalize().ok()?)))?;
    Some(real.components().chain(path.strip_prefix(existing).ok()?.components()).collect())
}

pub fn home() -> PathBuf {
    env::home_dir().unwrap_or_default()
}

pub fn machine_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into()
}

pub fn own_cache() -> PathBuf {
    home().join(".cache/brine")
}

pub fn expand_home(path: &str) -> PathBuf {
    path.strip_prefix("~/").map_or_else(|| path.into(), |rest| home().join(rest))
}

/// The existing paths that match a pattern, sorted. As in a shell, `*` passes over hidden names.
pub fn glob(pattern: &Path) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::new()];
    for part in pattern.components() {
        found = found.iter().flat_map(|folder| matches_in(folder, part.as_os_str())).collect();
    }
    found.sort();
    found
}

/// What one part of a pattern matches in one folder. A name that exists stands for itself, whatever is in it.
fn matches_in(folder: &Path, part: &OsStr) -> Vec<PathBuf> {
    let literal = folder.join(part);
    if literal.exists() {
        return vec![literal];
    }
    let pattern = part.to_string_lossy();
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let visible = names.filter(|name| pattern.starts_with('.') || !name.starts_with('.'));
    visible.filter(|name| brine_data::glob::matches(&pattern, name)).map(|name| folder.join(name)).collect()
}
