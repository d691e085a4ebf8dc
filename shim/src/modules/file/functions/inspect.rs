//! `file` functions that ask what is at a path.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use brine_data::{Dict, dict};
use brine_macros::function;
use brine_wire::{Context, Result, fail};
use rustix::fs::{Access, FileType};

use crate::host::files::{self, AbsPath, Mode, UserPath};
use crate::host::os;
use crate::registry::module;
use crate::source::checksum::{Checksum, HashKind};

module!(Function "file": file_exists, directory_exists, path_exists_glob, is_link, is_hardlink, is_fifo, is_chrdev,
    is_blkdev, get_devmm, access, readlink, readdir, stats, lstat, statvfs, diskusage, get_hash, get_sum, check_hash);

/// Return whether a regular file is at `path`.
#[function(reads_only, read_ahead)]
fn file_exists(path: UserPath) -> Result<bool> {
    Ok(path.0.is_file())
}

/// Return whether a directory is at `path`.
#[function(reads_only, read_ahead)]
fn directory_exists(path: UserPath) -> Result<bool> {
    Ok(path.0.is_dir())
}

/// Return whether a shell pattern matches anything.
#[function(reads_only, read_ahead)]
fn path_exists_glob(path: UserPath) -> Result<bool> {
    Ok(!files::glob(&path.0).is_empty())
}

/// Return whether `path` is a symbolic link.
#[function(reads_only, read_ahead)]
fn is_link(path: UserPath, _nostat: Option<bool>) -> Result<bool> {
    Ok(path.0.is_symlink())
}

/// Return whether the file has more than one name.
#[function(reads_only)]
fn is_hardlink(path: AbsPath) -> Result<bool> {
    Ok(files::lstat(&path.0)?.is_some_and(|found| found.nlink() > 1))
}

/// Return whether `name` is a named pipe.
#[function(reads_only)]
fn is_fifo(name: UserPath) -> Result<bool> {
    Ok(files::stat(&name.0)?.is_some_and(|found| found.file_type().is_fifo()))
}

/// Return whether `name` is a character device.
#[function(reads_only)]
fn is_chrdev(name: UserPath) -> Result<bool> {
    Ok(files::stat(&name.0)?.is_some_and(|found| found.file_type().is_char_device()))
}

/// Return whether `name` is a block device.
#[function(reads_only)]
fn is_blkdev(name: UserPath) -> Result<bool> {
    Ok(files::stat(&name.0)?.is_some_and(|found| found.file_type().is_block_device()))
}

/// Return the major and minor numbers of a device, or two zeros.
#[function(reads_only)]
fn get_devmm(name: UserPath) -> Result<Vec<u32>> {
    let (major, minor) = files::stat(&name.0)?.as_ref().map_or((0, 0), os::device_numbers);
    Ok(vec![major, minor])
}

/// Return whether `path` exists (`mode` f), or may be read (r), written (w) or run (x).
#[function(reads_only, read_ahead)]
fn access(path: AbsPath, mode: String) -> Result<bool> {
    let wanted = match mode.as_str() {
        "f" | "0" => Access::EXISTS,
        "r" | "4" => Access::READ_OK,
        "w" | "2" => Access::WRITE_OK,
        "x" | "1" => Access::EXEC_OK,
        _ => fail!("mode must be f, r, w or x"),
    };
    Ok(rustix::fs::access(&path.0, wanted).is_ok())
}

/// Return the target of a link, or with `canonicalize` the real path at the end of it.
#[function(reads_only, read_ahead)]
fn readlink(path: UserPath, #[default(false)] canonicalize: bool) -> Result<PathBuf> {
    if path.0.is_relative() {
        fail!("Path to link must be absolute: {}", path.0.display());
    }
    // This drops a final slash, with which the system would follow the link.
    let path: PathBuf = path.0.components().collect();
    let target = fs::read_link(&path).ok().context(|| format!("A valid link was not specified: {}", path.display()))?;
    if canonicalize { real_path(&path) } else { Ok(target) }
}

fn real_path(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| files::resolve(path))
}

/// List the names in a directory, with `.` and `..`.
#[function(reads_only, read_ahead)]
fn readdir(path: AbsPath) -> Result<Vec<String>> {
    let entries = files::walk(&path.0, Some(1))?;
    let names = entries.iter().filter_map(|entry| entry.path.file_name().map(files::shown));
    Ok([".".into(), "..".into()].into_iter().chain(names).collect())
}

/// A link that leads nowhere stands for itself.
pub fn metadata(path: &Path, follow_symlinks: bool) -> Result<Metadata> {
    let followed = if follow_symlinks { files::stat(path)? } else { None };
    followed.or(files::lstat(path)?).context(|| format!("Path not found: {}", path.display()))
}

/// The times of access, modification and change, in seconds.
fn times(found: &Metadata) -> [f64; 3] {
    [(found.atime(), found.atime_nsec()), (found.mtime(), found.mtime_nsec()), (found.ctime(), found.ctime_nsec())]
        .map(|(seconds, nanoseconds)| seconds as f64 + nanoseconds as f64 * 1e-9)
}

/// Return the owner, mode, size, times and type of a path, and with `hash_type` its hash.
#[function(reads_only)]
fn stats(path: UserPath, hash_type: Option<HashKind>, #[default(true)] follow_symlinks: bool) -> Result<Dict> {
    let found = metadata(&path.0, follow_symlinks)?;
    let [atime, mtime, ctime] = times(&found);
    let kind = match os::file_type(&found) {
        FileType::Directory => "dir",
        FileType::CharacterDevice => "char",
        FileType::BlockDevice => "block",
        FileType::Symlink => "link",
        FileType::Fifo => "pipe",
        FileType::Socket => "socket",
        _ => "file",
    };
    let mut stats = dict! {
        "inode" => found.ino(), "uid" => found.uid(), "gid" => found.gid(),
        "group" => files::group_name(found.gid()), "user" => files::user_name(found.uid()),
        "atime" => atime, "mtime" => mtime, "ctime" => ctime,
        "size" => found.len(), "mode" => Mode::of(&found), "type" => kind,
        "target" => if follow_symlinks { real_path(&path.0)? } else { files::normalize(&path.0) },
    };
    if let Some(kind) = hash_type {
        stats.insert("sum", kind.of_file(&path.0)?);
    }
    Ok(stats)
}

/// Return the fields of `lstat`, or nothing where the path does not exist.
#[function(reads_only, read_ahead)]
fn lstat(path: AbsPath) -> Result<Dict> {
    let Some(found) = files::lstat(&path.0)? else { return Ok(Dict::new()) };
    let [atime, mtime, ctime] = times(&found);
    Ok(dict! {
        "st_atime" => atime, "st_ctime" => ctime, "st_gid" => found.gid(), "st_mode" => found.mode(),
        "st_mtime" => mtime, "st_nlink" => found.nlink(), "st_size" => found.len(), "st_uid" => found.uid(),
    })
}

/// Return the fields of `statvfs` for the file system that holds `path`.
#[function(reads_only)]
fn statvfs(path: AbsPath) -> Result<Dict> {
    /// The kernel's mark that the flags are filled in.
    const VALID: u64 = 0x20;
    let system = rustix::fs::statvfs(&path.0).context(|| path.0.display())?;
    Ok(dict! {
        "f_bavail" => system.f_bavail, "f_bfree" => system.f_bfree, "f_blocks" => system.f_blocks,
        "f_bsize" => system.f_bsize, "f_favail" => system.f_favail, "f_ffree" => system.f_ffree,
        "f_files" => system.f_files, "f_flag" => system.f_flag.bits() & !VALID, "f_frsize" => system.f_frsize,
        "f_namemax" => system.f_namemax,
    })
}

/// Return the size in bytes of a file, or of the files below a directory.
#[function(reads_only)]
fn diskusage(path: UserPath) -> Result<u64> {
    let below = if path.0.is_dir() { files::walk(&path.0, None)? } else { Vec::new() };
    let all = below.iter().map(|entry| &entry.path).chain([&path.0]).filter_map(|path| path.metadata().ok());

    // A file with several names counts once.
    let mut seen = HashSet::new();
    let mut total = 0;
    for found in all {
        if !found.is_dir() && seen.insert((found.dev(), found.ino())) {
            total += found.len();
        }
    }
    Ok(total)
}

/// Return the hex digest of a file.
#[function(reads_only)]
fn get_hash(path: UserPath, #[default("sha256")] form: HashKind, _chunk_size: Option<u64>) -> Result<String> {
    form.of_file(&path.0)
}

/// Return the hex digest of a file, or `File not found`.
#[function(reads_only)]
fn get_sum(path: UserPath, #[default("sha256")] form: HashKind) -> Result<String> {
    if path.0.is_file() { form.of_file(&path.0) } else { Ok("File not found".into()) }
}

/// Return whether a file has the hash, given as `HEX` or `KIND=HEX`.
#[function(reads_only)]
fn check_hash(path: UserPath, file_hash: String) -> Result<bool> {
    let expected = Checksum::parse(&file_hash)?;
    Ok(expected.kind.of_file(&path.0)? == expected.hex)
}
