//! What an archive holds, and whether it is safe to unpack.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use brine_wire::{Result, fail};

use crate::host::files;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Folder,
    File,
    Link,
}

#[derive(Clone)]
pub struct Member {
    /// As in the archive. That of a folder ends in a slash. See [`files::name_to_text`].
    pub name: String,
    pub kind: Kind,
    /// Of a regular file.
    pub size: Option<u64>,
}

impl Member {
    /// Relative to where the archive is unpacked.
    pub fn path(&self) -> PathBuf {
        files::normalize(&files::name_from_text(self.name.trim_start_matches('/')))
    }
}

/// A member's name for a report.
pub fn shown_name(name: &str) -> String {
    files::shown(files::name_from_text(name))
}

/// The members as `--strip-components` leaves them.
pub fn stripped(members: &[Member], count: usize) -> Vec<Member> {
    let rest = |member: &Member| {
        let name = member.name.splitn(count.saturating_add(1), '/').nth(count).filter(|rest| !rest.is_empty())?;
        Some(Member { name: name.into(), ..*member })
    };
    members.iter().filter_map(rest).collect()
}

/// The names at the top of the archive, of one kind. A folder counts even if only its contents are listed.
pub fn top_level(members: &[Member], kind: Kind) -> BTreeSet<String> {
    let top = |member: &Member| match member.name.split_once('/') {
        Some((folder, _)) => (kind == Kind::Folder).then(|| format!("{folder}/")),
        None => (kind == member.kind).then(|| member.name.clone()),
    };
    members.iter().filter_map(top).collect()
}

/// Fails where a member would land outside the folder that the archive is unpacked in.
pub fn check_confined(members: &[Member]) -> Result<()> {
    let links: HashSet<_> = members.iter().filter(|member| member.kind == Kind::Link).map(Member::path).collect();
    for member in members {
        let climbs = Path::new(&member.name).components().any(|part| part == Component::ParentDir);
        if climbs || member.path().ancestors().skip(1).any(|above| links.contains(above)) {
            fail!("the archive's member '{}' could lead out of the destination", member.name);
        }
    }
    Ok(())
}

/// Fails where unpacking would write through a user's link to what is not theirs.
pub fn check_links(root: &Path, members: &[Member]) -> Result<()> {
    let folders: BTreeSet<_> = members.iter().filter_map(|member| Some(root.join(member.path().parent()?))).collect();
    files::resolve(root)?;
    for folder in folders {
        files::resolve(&folder)?;
    }
    Ok(())
}
