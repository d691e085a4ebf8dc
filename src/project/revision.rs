//! The project with its file roots and its pillar as they are at a git revision. The settings and the roster are today's.

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value};
use brine_wire::{Context, Result};

use super::Project;
use crate::config::Config;
use crate::git::{Checkout, top_of};
use crate::user_file;

impl Project {
    /// The settings hold only while the checkout lives.
    pub fn at_revision(&self, revision: &str) -> Result<(Config, Checkout)> {
        let checkout = Checkout::new(&self.repository()?, revision)?;
        for file in self.config.sources().iter().chain([&self.config.roster_file()]) {
            if checkout.has_another(file) {
                tracing::warn!("{} differs from that of {revision}, and today's counts on both sides", file.display());
            }
        }
        let mut config = self.config.clone();
        config.files.file_roots.value = Some(moved_roots(&checkout, self.files.written_roots()));
        config.files.pillar_roots.value = Some(moved_roots(&checkout, self.pillar_files.written_roots()));
        for (kind, settings) in config.pillar.ext_pillar.value.iter_mut().flat_map(|source| source.iter_mut()) {
            // A command or a URL is no path.
            if !["git", "vault", "cmd_yaml", "cmd_json"].iter().any(|name| kind == *name) {
                move_paths(&checkout, settings);
            }
        }
        Ok((config, checkout))
    }

    /// That of the master config if it holds a root, since a root may also be a formula's own clone.
    fn repository(&self) -> Result<PathBuf> {
        let roots = Vec::from_iter(self.files.all_roots().chain(self.pillar_files.all_roots()));
        let tops = Vec::from_iter(roots.iter().map(|root| top_of(root)));
        let mut of_config = self.config.sources().iter().filter_map(|file| top_of(file.parent()?).ok());
        let own = of_config.find(|top| tops.iter().flatten().any(|other| other == top));
        match own.or_else(|| tops.iter().flatten().next().cloned()) {
            Some(top) => Ok(top),
            None => tops
                .into_iter()
                .next()
                .context(|| "there are no file roots")?
                .context(|| "no root is in a git repository"),
        }
    }
}

fn moved_roots(checkout: &Checkout, mut envs: Dict) -> Dict {
    for roots in envs.values_mut() {
        let moved = |root: &Value| {
            let path = user_file::expand_home(&root.to_string());
            checkout.counterpart(&path).unwrap_or_else(|| {
                if path.exists() {
                    tracing::warn!("{root} is outside the repository, and so is the same on both sides");
                }
                path
            })
        };
        *roots = roots.as_items().iter().filter(|root| root.is_truthy()).map(moved).collect();
    }
    envs
}

/// A relative one is looked for in the pillar roots, which have moved already.
fn move_paths(checkout: &Checkout, settings: &mut Value) {
    match settings {
        Value::Str(text) if Path::new(text).is_absolute() => {
            if let Some(path) = checkout.counterpart(Path::new(text)) {
                *settings = path.into();
            }
        }
        Value::List(items) => items.iter_mut().for_each(|item| move_paths(checkout, item)),
        Value::Dict(dict) => dict.values_mut().for_each(|item| move_paths(checkout, item)),
        _ => {}
    }
}
