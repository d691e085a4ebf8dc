//! Extended attributes, which hold a file's ACL, its SELinux label and its capabilities.

use std::fs::File;
use std::io;
use std::path::Path;

use rustix::fs::XattrFlags;
use rustix::io::Errno;

use crate::text;

const ACL: &[u8] = b"system.posix_acl_access";
/// These vouch for the old content.
const NOT_INHERITED: [&[u8]; 3] = [b"security.capability", b"security.ima", b"security.evm"];
/// The kernel works these out for itself.
const OF_THE_KERNEL: [&[u8]; 2] = [b"security.ima", b"security.evm"];
const LABEL: &str = "security.selinux";
/// The kernel's limit, for the list of names and for each value.
const MOST_BYTES: usize = 1 << 16;

/// Gives the new version of a file those of the old.
pub(super) fn inherit(old: &Path, new: &File) -> io::Result<()> {
    // The folder's default ACL must not open up a file that had none.
    let _ = rustix::fs::fremovexattr(new, ACL);
    for name in names(old)?.iter().filter(|name| !NOT_INHERITED.contains(&name.as_slice())) {
        transfer(old, new, name)?;
    }
    Ok(())
}

/// Gives a copy those of its original, as far as its file system and the user's rights allow.
///
/// Labels and capabilities go only with a copy that keeps its owner, like the set-id bits.
pub(super) fn copy(original: &Path, copy: &File, keeps_owner: bool) -> io::Result<()> {
    for name in names(original)?.iter().filter(|name| keeps_owner || !name.starts_with(b"security.")) {
        match transfer(original, copy, name) {
            Err(Errno::NOTSUP | Errno::PERM | Errno::ACCESS | Errno::INVAL) => {}
            done => done?,
        }
    }
    Ok(())
}

/// Sorted, with each name and value as text.
pub(super) fn all(path: &Path) -> io::Result<Vec<(String, String)>> {
    let mut all = Vec::new();
    for name in names(path)?.iter().filter(|name| !OF_THE_KERNEL.contains(&name.as_slice())) {
        let mut value = vec![0; MOST_BYTES];
        let length = rustix::fs::lgetxattr(path, name.as_slice(), &mut value[..])?;
        all.push((text::decode(name), text::decode(&value[..length])));
    }
    all.sort();
    Ok(all)
}

/// Leaves the file, which is open at `path`, with exactly these.
pub(super) fn replace_all(path: &Path, file: &File, wanted: &[(String, String)]) -> io::Result<()> {
    let present = all(path)?;
    for (name, _) in &present {
        // A file cannot be without a label where there is a policy.
        if name != LABEL && !wanted.iter().any(|(other, _)| other == name) {
            rustix::fs::fremovexattr(file, text::encode(name))?;
        }
    }
    for (name, value) in wanted.iter().filter(|one| !present.contains(one)) {
        rustix::fs::fsetxattr(file, text::encode(name), &text::encode(value), XattrFlags::empty())?;
    }
    Ok(())
}

pub(super) fn has_any(path: &Path) -> io::Result<bool> {
    Ok(!names(path)?.is_empty())
}

fn names(path: &Path) -> io::Result<Vec<Vec<u8>>> {
    // Most files have none, and need no large buffer.
    if rustix::fs::llistxattr(path, &mut [0; 1][..]) == Ok(0) {
        return Ok(Vec::new());
    }
    let mut list = vec![0; MOST_BYTES];
    let length = match rustix::fs::llistxattr(path, &mut list[..]) {
        Err(Errno::NOTSUP) => 0,
        listed => listed?,
    };
    Ok(list[..length].split(|byte| *byte == 0).filter(|name| !name.is_empty()).map(Vec::from).collect())
}

/// One that is right already is left alone, as setting a label may be forbidden.
fn transfer(from: &Path, to: &File, name: &[u8]) -> Result<(), Errno> {
    let mut value = vec![0; MOST_BYTES];
    let mut present = vec![0; MOST_BYTES];
    let length = rustix::fs::lgetxattr(from, name, &mut value[..])?;
    if rustix::fs::fgetxattr(to, name, &mut present[..]) == Ok(length) && present == value {
        return Ok(());
    }
    rustix::fs::fsetxattr(to, name, &value[..length], XattrFlags::empty())
}
