//! Options that the kernel took and does not show, such as a default that was spelt out.
//!
//! No table can know them for every file system. So they are noted after a mount, with what the kernel showed then,
//! and count as active for as long as it shows the same. The notes go with the mounts at the next boot.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::Mount;
use crate::Host;
use crate::host::files::Access;
use crate::host::kernel;

const FOLDER: &str = "/run/brine-mounts";
/// The form of a note's lines.
const VERSION: &str = "1";

fn note_of(mount: &Mount) -> PathBuf {
    Path::new(FOLDER).join(hex::encode(Sha256::digest(mount.point.as_os_str().as_bytes())))
}

/// A digest, as an option may hold a secret.
fn line(mount: &Mount, option: &str) -> String {
    let shown = format!("{} {} {} {}", mount.id, mount.numbers, mount.opts.join(","), mount.superopts.join(","));
    format!("{VERSION} {}", hex::encode(Sha256::digest(format!("{shown}\n{option}"))))
}

impl Mount {
    pub fn has_accepted(&self, option: &str) -> bool {
        let wanted = line(self, option);
        kernel::read(note_of(self)).lines().any(|noted| noted == wanted)
    }
}

impl Host {
    /// A note that cannot be written costs only another remount.
    pub fn note_accepted(&self, mount: &Mount, options: &[String]) {
        if options.is_empty() {
            let _ = self.remove(&note_of(mount));
            return;
        }
        let content: String = options.iter().map(|option| line(mount, option) + "\n").collect();
        let folder = self.make_folders(Path::new(FOLDER), Access::mode(0o700));
        let _ = folder.and_then(|()| self.write_file(&note_of(mount), content, Access::mode(0o600)));
    }
}
