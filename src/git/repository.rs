//! A fetched repository: its refs, its trees, and its files as paths on this machine.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brine_shim::host::files::{name_from_text, name_to_text};
use brine_wire::{Context, Result};
use sha1::{Digest, Sha1};

use super::Folder;
use super::cache::Snapshot;
use super::objects::Objects;
use crate::config::Located;
use crate::config::values::Names;
use crate::once::Once;

const ID_BYTES: usize = 20;
/// git takes no fewer digits for an id.
const SHORTEST_ID: usize = 4;

pub struct Repository {
    /// Its URL, fit to be shown.
    name: String,
    /// The id that each name stands for.
    branches: BTreeMap<String, String>,
    tags: BTreeMap<String, String>,
    snapshot: Snapshot,
    objects: Objects,
    trees: Once<String, Arc<Entries>>,
    copies: Once<PathBuf, ()>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RefType {
    Branch,
    Tag,
    Commit,
}

impl RefType {
    pub fn listed(setting: &Located<Names>) -> Result<Vec<Self>> {
        let named = |name: &String| match name.to_lowercase().as_str() {
            "branch" => Ok(Self::Branch),
            "tag" => Ok(Self::Tag),
            "sha" => Ok(Self::Commit),
            _ => Err(setting.refuse(format_args!("'{name}' is none of branch, tag and sha"))),
        };
        setting.value.0.iter().map(named).collect()
    }
}

/// What a tree holds, by names in the form of [`name_to_text`].
pub(super) type Entries = BTreeMap<String, Entry>;

#[derive(Clone)]
pub(super) struct Entry {
    pub kind: Kind,
    pub id: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Folder,
    File { mode: u32 },
    Link,
}

impl Repository {
    pub(super) fn new(name: String, snapshot: Snapshot) -> Self {
        let below = |prefix: &str| {
            let refs = snapshot.refs.lines().filter_map(|line| line.split_once(' '));
            refs.filter_map(|(id, name)| Some((name.strip_prefix(prefix)?.into(), id.into()))).collect()
        };
        Self {
            name,
            branches: below("refs/remotes/origin/"),
            tags: below("refs/tags/"),
            objects: Objects::new(snapshot.folder.clone()),
            snapshot,
            trees: Once::default(),
            copies: Once::default(),
        }
    }

    pub fn branches(&self) -> impl Iterator<Item = &String> {
        self.branches.keys()
    }

    pub fn tags(&self) -> impl Iterator<Item = &String> {
        self.tags.keys()
    }

    /// The top folder of the first of `types` that has this name.
    pub fn top_folder(self: &Arc<Self>, name: &str, types: &[RefType]) -> Result<Option<Folder>> {
        for kind in types {
            let id = match kind {
                RefType::Branch => self.branches.get(name).cloned(),
                RefType::Tag => self.tags.get(name).cloned(),
                RefType::Commit => self.commit_starting_with(name)?,
            };
            let Some(id) = id else { continue };
            if let Some(tree) = self.objects.copy(&format!("{id}^{{tree}}"), &mut io::sink())? {
                return Ok(Some(Folder::top(self.clone(), tree)));
            }
            // A tag may name a file, such as a signing key. Anything else that has no tree is damage.
            self.objects.copy_known(&format!("{id}^{{blob}}"), &mut io::sink())?;
        }
        Ok(None)
    }

    fn commit_starting_with(&self, digits: &str) -> Result<Option<String>> {
        if !(SHORTEST_ID..=2 * ID_BYTES).contains(&digits.len()) || !digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            return Ok(None);
        }
        let id = self.objects.copy(&format!("{digits}^{{commit}}"), &mut io::sink())?;
        // git also answers for a tag whose name looks like an id.
        Ok(id.filter(|id| id.starts_with(&digits.to_lowercase())))
    }

    pub(super) fn entries(&self, tree: &str) -> Result<Arc<Entries>> {
        self.trees.get(tree.into(), || {
            let mut bytes = Vec::new();
            self.objects.copy_known(tree, &mut bytes)?;
            parse_tree(&bytes).map(Arc::new).context(|| self.objects.damaged(tree))
        })
    }

    pub(super) fn link_target(&self, id: &str) -> Result<String> {
        let mut bytes = Vec::new();
        self.objects.copy_known(id, &mut bytes)?;
        Ok(name_to_text(OsStr::from_bytes(&bytes)))
    }

    /// Refs that agree on a file share its copy. That keeps its `path`, so that errors name it.
    pub(super) fn copy_of(&self, id: &str, mode: u32, path: &str) -> Result<PathBuf> {
        let copy = self.snapshot.files.join(format!("{id:.16}-{mode:o}")).join(name_from_text(path));
        self.copies.get(copy.clone(), || {
            // An earlier command's copy may have been edited, or cut short by a crash.
            if id_and_mode(&copy).is_ok_and(|found| found == (id.into(), mode)) {
                return Ok(());
            }
            self.write_copy(id, mode, &copy)
        })?;
        Ok(copy)
    }

    /// Where a tree's files go, for those who need them side by side.
    pub(super) fn place_of_tree(&self, name: &str) -> PathBuf {
        self.snapshot.files.join(format!("tree-{name}"))
    }

    fn write_copy(&self, id: &str, mode: u32, copy: &Path) -> Result<()> {
        let writing = || format!("cannot write {}", copy.display());
        fs::create_dir_all(copy.parent().unwrap_or(copy)).context(writing)?;
        let mut staged = tempfile::NamedTempFile::new_in(&self.snapshot.files).context(writing)?;
        self.objects.copy_known(id, &mut staged)?;
        staged.as_file().set_permissions(Permissions::from_mode(mode)).context(writing)?;
        staged.persist(copy).map(drop).context(writing)
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// Each entry is a mode, a space, a name, a zero and an id. Submodules are left out, as in Salt.
fn parse_tree(mut bytes: &[u8]) -> Option<Entries> {
    let mut entries = Entries::new();
    while !bytes.is_empty() {
        let (header, rest) = bytes.split_at(bytes.iter().position(|byte| *byte == 0)?);
        let (id, rest) = rest.get(1..)?.split_at_checked(ID_BYTES)?;
        bytes = rest;
        let (mode, name) = header.split_at(header.iter().position(|byte| *byte == b' ')?);
        let name = name_to_text(OsStr::from_bytes(name.get(1..)?));
        let mode = u32::from_str_radix(str::from_utf8(mode).ok()?, 8).ok()?;
        let kind = match mode & 0o170_000 {
            0o040_000 => Kind::Folder,
            0o100_000 if mode & 0o100 != 0 => Kind::File { mode: 0o755 },
            0o100_000 => Kind::File { mode: 0o644 },
            0o120_000 => Kind::Link,
            _ => continue,
        };
        // Names become paths, and a fetch does not check them.
        if !matches!(name.as_str(), "" | "." | "..") && !name.contains('/') {
            entries.insert(name, Entry { kind, id: hex::encode(id) });
        }
    }
    Some(entries)
}

/// The id that git would give the file.
fn id_and_mode(path: &Path) -> io::Result<(String, u32)> {
    let mut file = File::open(path)?;
    let found = file.metadata()?;
    let mut hash = Sha1::new_with_prefix(format!("blob {}\0", found.len()));
    let mut part = [0; 16 << 10];
    loop {
        match file.read(&mut part)? {
            0 => return Ok((hex::encode(hash.finalize()), found.permissions().mode() & 0o7777)),
            length => hash.update(&part[..length]),
        }
    }
}
