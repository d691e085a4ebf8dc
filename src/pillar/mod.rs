//! Compiles one host's pillar. Any fault fails it whole, so that no state runs on partial data.
//!
//! All that it knows of the host comes through a [`PillarContext`].

mod command;
mod encrypted;
mod external;
mod file_tree;
mod git;
mod origins;
mod secrets;
mod tree;
mod vault;
mod view;

use std::sync::Arc;

use brine_data::{Dict, Value, glob, merge};
use brine_wire::{CallError, Result};

pub use origins::{Origins, Part};
pub use view::View;

use crate::config::Config;
use crate::config::settings::{Pillar, States};
use crate::fileserver::FileServer;
use crate::git::Repositories;
use crate::mask;
use crate::matching::Subject;
use crate::profile::{self, Phase};
use crate::render::RenderContext;
use crate::secrets::Placeholders;
use external::{External, InPython};

/// What making pillar needs of the world around it.
pub trait PillarContext: RenderContext + Subject {
    fn sources(&self) -> &Sources;

    fn opts(&self) -> Arc<Dict>;

    /// The environment of the run's states.
    fn saltenv(&self) -> &str;

    /// The same host, with these files in place of the pillar roots.
    fn in_tree(&self, files: &Arc<FileServer>) -> Box<dyn PillarContext>;

    /// Lets the templates and targets that follow see what has been made so far.
    fn show_so_far(&self, pillar: Dict);

    /// Set where the operator has asked how pillar comes about.
    fn origins(&self) -> Option<&Origins> {
        None
    }
}

/// Why a host has no pillar.
pub struct NotRendered(pub CallError);

impl NotRendered {
    /// Salt's words, which scripts look for.
    pub const HEADING: &str = "Pillar failed to render";
}

impl From<NotRendered> for CallError {
    fn from(NotRendered(cause): NotRendered) -> Self {
        cause.within(NotRendered::HEADING)
    }
}

/// Where pillar comes from, and how its parts merge.
pub struct Sources {
    settings: Pillar,
    /// Pillar's top files go by the name and the order of the states'.
    tops: States,
    external: Vec<External>,
    /// What `pillar_opts` adds.
    master: Option<Dict>,
    placeholders: Placeholders,
}

impl Sources {
    pub fn new(config: &Config, git: &Arc<Repositories>, in_python: InPython<'_>) -> Result<Self> {
        Ok(Self {
            settings: config.pillar.clone(),
            tops: config.states.clone(),
            external: External::configured(config, git, in_python)?,
            master: config.pillar.pillar_opts.then(|| config.public()),
            placeholders: config.placeholders(),
        })
    }

    fn merge(&self, into: &mut Dict, from: Dict) {
        let strategy = self.settings.pillar_source_merging_strategy.strategy;
        merge::merge(into, from, strategy, self.settings.pillar_merge_lists);
    }

    /// Those that `secret_pillar` names.
    fn note_secrets(&self, pillar: &Dict) {
        if !self.settings.secret_pillar.is_empty() {
            pillar.iter().for_each(|(key, value)| self.note_secrets_at(&format!(":{key}"), value));
        }
    }

    /// `path` starts with a colon, so that `*:password` also matches a key at the top.
    fn note_secrets_at(&self, path: &str, value: &Value) {
        let names_it = |pattern: &String| glob::matches(pattern, path) || glob::matches(pattern, &path[1..]);
        match value {
            _ if self.settings.secret_pillar.iter().any(names_it) => mask::note(value),
            Value::Dict(dict) => {
                dict.iter().for_each(|(key, inner)| self.note_secrets_at(&format!("{path}:{key}"), inner))
            }
            // As in `pillar.get`, a key within a list is found with its index or without.
            Value::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.note_secrets_at(&format!("{path}:{index}"), item);
                    if item.as_dict().is_some() {
                        self.note_secrets_at(path, item);
                    }
                }
            }
            _ => {}
        }
    }
}

/// With `pillarenv`, only that environment counts.
pub fn compile(context: &dyn PillarContext, pillarenv: Option<&str>) -> Result<Dict> {
    profile::timed(Phase::Pillar, "", || merge_sources(context, pillarenv))
}

fn merge_sources(context: &dyn PillarContext, pillarenv: Option<&str>) -> Result<Dict> {
    let sources = context.sources();
    let mut pillar = Dict::new();
    if sources.settings.ext_pillar_first {
        add_external(context, pillarenv, &mut pillar)?;
        context.show_so_far(pillar.clone());
        sources.merge(&mut pillar, tree::compile(context, pillarenv)?);
    } else {
        sources.merge(&mut pillar, tree::compile(context, pillarenv)?);
        add_external(context, pillarenv, &mut pillar)?;
    }
    if let Some(master) = &sources.master {
        pillar.insert("master", master.clone());
    }
    Ok(pillar)
}

/// Each source sees what those before it gave.
fn add_external(context: &dyn PillarContext, pillarenv: Option<&str>, pillar: &mut Dict) -> Result<()> {
    let sources = context.sources();
    for external in &sources.external {
        context.show_so_far(pillar.clone());
        let loaded = external.load(context, pillarenv, pillar)?;
        sources.merge(pillar, loaded);
    }
    Ok(())
}
