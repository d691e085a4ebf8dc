//! Which files, links and folders of its sources `file.recurse` puts where.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use brine_macros::Params;
use brine_wire::{Blob, Result, Tree, fail};

use crate::host::files::{self, Pattern};
use crate::source::url::redact;
use crate::{Controller, Probe, source};

/// The arguments that choose among the entries of the sources.
#[derive(Params)]
pub struct Choice {
    source: Vec<String>,
    #[default(false)]
    pub clean: bool,
    #[default(false)]
    include_empty: bool,
    include_pat: Vec<Pattern>,
    pub exclude_pat: Vec<Pattern>,
    maxdepth: Option<usize>,
    #[default(false)]
    keep_symlinks: bool,
    #[default(false)]
    pub force_symlinks: bool,
    #[default(false)]
    merge: bool,
}

/// By path on the host.
#[derive(Default)]
pub struct Selection {
    pub files: BTreeMap<PathBuf, SourceFile>,
    /// Each with its target.
    pub links: BTreeMap<PathBuf, PathBuf>,
    pub folders: BTreeSet<PathBuf>,
}

pub struct SourceFile {
    pub url: String,
    pub blob: Blob,
}

impl Selection {
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.keys().chain(self.links.keys()).chain(&self.folders).cloned().collect()
    }

    /// Whether a selected folder is at `path` or below it. Paths sort so that the first one from `path` on tells.
    fn has_folder(&self, path: &Path) -> bool {
        self.folders.range(path.to_path_buf()..).next().is_some_and(|folder| folder.starts_with(path))
    }

    /// Whether a file or a link is at the path or above it, or a folder at it.
    fn is_taken(&self, path: &Path) -> bool {
        self.has_folder(path)
            || path.ancestors().any(|above| self.files.contains_key(above) || self.links.contains_key(above))
    }

    /// Leaves out each link that would dangle, as the folder that it leads to in the source is left out.
    fn drop_links_to(&mut self, source_folders: &HashSet<PathBuf>) {
        loop {
            let dangles = |(path, target): &(&PathBuf, &PathBuf)| {
                let end = end_of(path, target);
                source_folders.contains(&end) && !self.is_taken(&end)
            };
            let Some(path) = self.links.iter().find(dangles).map(|(path, _)| path.clone()) else { return };
            self.links.remove(&path);
        }
    }
}

/// Where a link leads, judged by the names alone.
fn end_of(link: &Path, target: &Path) -> PathBuf {
    files::normalize(&files::parent(link).join(target))
}

impl Choice {
    /// With no `probe`, as while prefetching, it does not look at the host.
    pub fn select(&self, controller: &Controller, probe: Option<&Probe>, root: &Path) -> Result<Selection> {
        let mut selection = Selection::default();
        let mut is_found = false;
        let mut empty_source = None;
        for url in &self.source {
            if !source::is_on_controller(url) {
                fail!("Invalid source '{}' (must be a salt:// URI)", redact(url));
            }
            let default_query = format!("saltenv={}", controller.saltenv());
            let (folder, query) = url.split_once('?').unwrap_or((url, &default_query));
            if self.clean && folder.trim_end_matches('/') == "salt:" {
                fail!(
                    "the source names no folder, so clean would put all the file roots in its place; write salt://. for that"
                );
            }

            let Some(tree) = controller.list(url)? else { continue };
            if self.holds_nothing(&tree) {
                empty_source = Some(url);
                continue;
            }
            let url_of = |relative: &str| format!("{}/{relative}?{query}", folder.strip_suffix('/').unwrap_or(folder));
            self.add(&tree, url_of, probe, root, &mut selection)?;
            is_found = true;
            if !self.merge {
                break;
            }
        }

        if is_found {
            return Ok(selection);
        }
        match empty_source {
            Some(url) if self.clean => {
                fail!("the source {url} holds no files, so clean would empty {}", root.display())
            }
            Some(_) => Ok(selection),
            None => fail!("Recurse failed: none of the specified sources were found: {}", self.source.join(", ")),
        }
    }

    fn holds_nothing(&self, tree: &Tree) -> bool {
        let has_links = self.keep_symlinks && !tree.symlinks.is_empty();
        let has_folders = self.include_empty && !tree.folders.is_empty();
        tree.files.is_empty() && !has_links && !has_folders
    }

    /// Adds what an earlier source has left room for.
    fn add(
        &self,
        tree: &Tree,
        url_of: impl Fn(&str) -> String,
        probe: Option<&Probe>,
        root: &Path,
        selection: &mut Selection,
    ) -> Result<()> {
        let links = if self.keep_symlinks { self.add_links(tree, probe, root, selection)? } else { HashSet::new() };
        let is_behind_link = |relative: &str| Path::new(relative).ancestors().any(|above| links.contains(above));
        for (relative, blob) in tree.files.iter().filter(|(relative, _)| !is_behind_link(relative)) {
            if let Some(path) = self.place(root, relative, selection)? {
                selection.folders.insert(files::parent(&path).into());
                selection.files.insert(path, SourceFile { url: url_of(relative), blob: *blob });
            }
        }
        if self.include_empty {
            for relative in tree.folders.iter().filter(|relative| !is_behind_link(relative)) {
                selection.folders.extend(self.place(root, relative, selection)?);
            }
        } else if self.keep_symlinks {
            selection.drop_links_to(&tree.folders.iter().map(|name| root.join(files::name_from_text(name))).collect());
        }
        Ok(())
    }

    /// Returns those that stay links, and so are not entered.
    fn add_links<'a>(
        &self,
        tree: &'a Tree,
        probe: Option<&Probe>,
        root: &Path,
        selection: &mut Selection,
    ) -> Result<HashSet<&'a Path>> {
        let mut links = HashSet::new();
        for (relative, target) in &tree.symlinks {
            let to_file = tree.files.binary_search_by(|(name, _)| name.cmp(relative)).is_ok();
            let to_folder = tree.folders.binary_search(relative).is_ok();
            // salt-ssh copies what a link leads to, whatever `keep_symlinks` says. Such a copy is kept up to date as one.
            if probe.is_some()
                && !self.force_symlinks
                && let Some(found) = files::lstat(&root.join(files::name_from_text(relative)))?
                && ((found.is_file() && to_file) || (found.is_dir() && to_folder))
            {
                if to_folder {
                    selection.folders.extend(self.place(root, relative, selection)?);
                }
                continue;
            }

            let is_behind_link = Path::new(relative).ancestors().any(|above| links.contains(above));
            links.insert(Path::new(relative));
            let Some(path) = self.place(root, relative, selection)? else { continue };
            let target = files::name_from_text(target);
            // An earlier source may have put another kind of thing where the link leads.
            let end = end_of(&path, &target);
            let leads_to_other_kind =
                (to_folder && selection.files.contains_key(&end)) || (to_file && selection.has_folder(&end));
            if !is_behind_link && !leads_to_other_kind {
                selection.links.insert(path, target);
            }
        }
        Ok(links)
    }

    /// Where an entry of the source goes, unless it is left out.
    fn place(&self, root: &Path, relative: &str, selection: &Selection) -> Result<Option<PathBuf>> {
        let path = root.join(files::name_from_text(relative));
        let is_chosen = self.maxdepth.is_none_or(|most| relative.matches('/').count() <= most)
            && files::is_selected(&self.include_pat, &self.exclude_pat, relative)?;
        Ok((is_chosen && !selection.is_taken(&path)).then_some(path))
    }
}
