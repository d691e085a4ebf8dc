//! Compiles one host's pillar. Any fault fails it whole, so that no state runs on partial data.

mod external;
mod tree;
mod view;

use brine_data::Dict;
use brine_data::merge::{self, Strategy};
use brine_wire::Result;

pub use view::View;

use crate::config::Config;
use crate::scope::Scope;

/// Starts the message of every fault in pillar.
pub const NOT_RENDERED: &str = "Pillar failed to render";
use external::External;

/// Where pillar comes from, and how its parts merge.
pub struct Sources {
    external: Vec<External>,
    strategy: Strategy,
    merge_lists: bool,
}

impl Sources {
    pub fn new(config: &Config) -> Result<Self> {
        const STRATEGY: &str = "pillar_source_merging_strategy";
        let strategy = config.get_or::<String>(STRATEGY, "smart")?.parse();
        Ok(Self {
            external: External::configured(config)?,
            strategy: strategy.map_err(|problem| config.refuse(STRATEGY, problem))?,
            merge_lists: config.flag("pillar_merge_lists"),
        })
    }

    pub fn merge(&self, into: &mut Dict, from: Dict) {
        merge::merge(into, from, self.strategy, self.merge_lists);
    }
}

/// With `pillarenv`, only that environment counts.
pub fn compile(scope: &Scope, pillarenv: Option<&str>) -> Result<Dict> {
    let (project, scope) = (scope.project(), scope.for_pillar(pillarenv)?);
    let sources = &project.pillar_sources;
    let add_external = |pillar: &mut Dict| {
        sources.external.iter().try_for_each(|external| {
            scope.replace_pillar(pillar.clone());
            external.load(&scope).map(|data| sources.merge(pillar, data))
        })
    };
    let mut pillar = Dict::new();
    let external_first = project.config.flag("ext_pillar_first");
    if external_first {
        add_external(&mut pillar)?;
        scope.replace_pillar(pillar.clone());
    }
    sources.merge(&mut pillar, tree::compile(&scope, pillarenv)?);
    if !external_first {
        add_external(&mut pillar)?;
    }
    if project.config.flag("pillar_opts") {
        pillar.insert("master", project.config.public());
    }
    Ok(pillar)
}
