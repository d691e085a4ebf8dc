//! Paths within one commit. A link is followed within that commit, and so never leads to a file of this machine.

use std::path::PathBuf;
use std::sync::Arc;

use brine_wire::{Digest, Result};

use super::Repository;
use super::repository::Kind;

/// As many as Linux follows for one path.
const MAX_LINKS: usize = 40;

#[derive(Clone)]
pub struct Folder {
    repository: Arc<Repository>,
    tree: String,
    /// From the top of the repository, through no link.
    path: String,
    parent: Option<Arc<Folder>>,
}

pub struct File {
    repository: Arc<Repository>,
    id: String,
    mode: u32,
    path: String,
}

pub enum Node {
    Folder(Folder),
    File(File),
}

impl Node {
    /// Where it really is in the repository.
    pub fn path(&self) -> &str {
        match self {
            Self::Folder(folder) => &folder.path,
            Self::File(file) => &file.path,
        }
    }
}

impl File {
    pub fn on_disk(&self) -> Result<PathBuf> {
        self.repository.copy_of(&self.id, self.mode, &self.path)
    }
}

impl Folder {
    pub(super) fn top(repository: Arc<Repository>, tree: String) -> Self {
        Self { repository, tree, path: String::new(), parent: None }
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// A folder in the cache that belongs to this one and `purpose`. A link may lead anywhere in the commit.
    pub fn place_for(&self, purpose: &str) -> PathBuf {
        let top = std::iter::successors(Some(self), |folder| folder.parent.as_deref()).last().unwrap_or(self);
        let digest = Digest::of(format!("{}\0{}\0{purpose}", top.tree, self.path).as_bytes());
        self.repository.place_of_tree(&digest.to_string()[..16])
    }

    /// Each name in it, with its target if it is a link.
    pub fn names(&self) -> Result<Vec<(String, Option<String>)>> {
        let mut names = Vec::new();
        for (name, entry) in self.repository.entries(&self.tree)?.iter() {
            let target = if entry.kind == Kind::Link { Some(self.repository.link_target(&entry.id)?) } else { None };
            names.push((name.clone(), target));
        }
        Ok(names)
    }

    /// `None` also where a link leads out of the repository, or round in a circle.
    pub fn find(&self, path: &str) -> Result<Option<Node>> {
        self.follow(path, &mut 0)
    }

    fn follow(&self, path: &str, links: &mut usize) -> Result<Option<Node>> {
        let mut node = Node::Folder(self.clone());
        for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
            let Node::Folder(folder) = node else { return Ok(None) };
            let Some(next) = folder.step(name, links)? else { return Ok(None) };
            node = next;
        }
        Ok(Some(node))
    }

    fn step(self, name: &str, links: &mut usize) -> Result<Option<Node>> {
        if name == ".." {
            return Ok(self.parent.as_deref().cloned().map(Node::Folder));
        }
        let Some(entry) = self.repository.entries(&self.tree)?.get(name).cloned() else { return Ok(None) };
        let repository = self.repository.clone();
        let path = if self.path.is_empty() { name.into() } else { format!("{}/{name}", self.path) };
        match entry.kind {
            Kind::Folder => {
                Ok(Some(Node::Folder(Self { repository, tree: entry.id, path, parent: Some(Arc::new(self)) })))
            }
            Kind::File { mode } => Ok(Some(Node::File(File { repository, id: entry.id, mode, path }))),
            Kind::Link => {
                *links += 1;
                let target = repository.link_target(&entry.id)?;
                if target.starts_with('/') || *links > MAX_LINKS { Ok(None) } else { self.follow(&target, links) }
            }
        }
    }
}
