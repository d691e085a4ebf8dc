//! The `file_tree` pillar: folders are mappings, and files are their values.

use std::path::{Path, PathBuf};
use std::{fs, io};

use brine_data::{Dict, Value, glob, merge};
use brine_macros::Params;
use brine_wire::{Context, Result, fail};

use super::PillarContext;
use crate::fileserver::Roots;
use crate::matching;
use crate::render::{self, Source};

#[derive(Params)]
pub struct FileTree {
    root_dir: PathBuf,
    #[default(false)]
    follow_dir_links: bool,
    /// A flag, or the globs of the files that keep their final newline.
    #[default(false)]
    keep_newline: Value,
    render_default: Option<String>,
    #[default(false)]
    template: bool,
}

impl FileTree {
    pub fn load(&self, context: &dyn PillarContext) -> Result<Dict> {
        let mut pillar = Dict::new();
        // The first root wins, so it is merged last.
        for root in self.roots(context)?.iter().rev() {
            for folder in folders_of_host(context, root)? {
                merge::update(&mut pillar, self.read_folder(context, &folder, "")?, false);
            }
        }
        Ok(pillar)
    }

    /// A relative `root_dir` is looked for in every pillar root.
    fn roots(&self, context: &dyn PillarContext) -> Result<Vec<PathBuf>> {
        let mut roots = if self.root_dir.is_relative() {
            context.tree(Roots::Pillar).all_roots().map(|root| root.join(&self.root_dir)).collect()
        } else {
            vec![self.root_dir.clone()]
        };
        roots.retain(|root| root.is_dir());
        if roots.is_empty() {
            fail!("the folder {} does not exist", self.root_dir.display());
        }
        Ok(roots)
    }

    /// `prefix` is the way here from the host's or the group's folder.
    fn read_folder(&self, context: &dyn PillarContext, folder: &Path, prefix: &str) -> Result<Dict> {
        let mut data = Dict::new();
        for path in sorted_entries(folder).context(|| format!("cannot read {}", folder.display()))? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let key = format!("{prefix}{name}");
            if path.is_file() {
                data.insert(name, self.read_file(context, &path, &key)?);
            } else if path.is_dir() && (self.follow_dir_links || !path.is_symlink()) {
                data.insert(name, self.read_folder(context, &path, &format!("{key}/"))?);
            }
        }
        Ok(data)
    }

    fn read_file(&self, context: &dyn PillarContext, path: &Path, key: &str) -> Result<Value> {
        let mut bytes = context.tree(Roots::Pillar).bytes(path)?.to_vec();
        let keeps_newline = match &self.keep_newline {
            Value::List(patterns) => patterns.iter().any(|pattern| glob::matches(&pattern.to_string(), key)),
            flag => flag.is_truthy(),
        };
        if !keeps_newline {
            bytes.pop_if(|last| *last == b'\n');
        }
        match Value::from_bytes(bytes) {
            Value::Str(text) if self.template => {
                let source = Source::inline(Roots::Pillar, context.saltenv(), &path.to_string_lossy(), text);
                Ok(render::document(context, source, self.render_default.as_deref(), Dict::new())?.data)
            }
            plain => Ok(plain),
        }
    }
}

/// Those of the host's nodegroups, and then its own, which wins.
fn folders_of_host(context: &dyn PillarContext, root: &Path) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for group in context.nodegroups().keys() {
        let folder = root.join("nodegroups").join(group.to_string());
        if folder.is_dir() && matching::matches(context, "nodegroup", group)? {
            folders.push(folder);
        }
    }
    let own_folder = root.join("hosts").join(context.id());
    if own_folder.is_dir() {
        folders.push(own_folder);
    }
    Ok(folders)
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
