//! `ext_pillar`: the sources of pillar beside the pillar roots.

use brine_data::{Dict, Value};
use brine_wire::{Args, Binder, CallError, Params, Result};

use super::PillarContext;
use super::command::{self, Language};
use super::file_tree::FileTree;
use crate::config::settings::Pillar;

pub struct External {
    name: String,
    kind: Kind,
}

enum Kind {
    Command(Language, String),
    FileTree(FileTree),
    /// It fails each host that needs pillar, and no other use of the project.
    Lacking(CallError),
}

impl External {
    pub fn configured(settings: &Pillar) -> Result<Vec<Self>> {
        let mut sources = Vec::new();
        for (name, arguments) in settings.ext_pillar.value.iter().flatten() {
            let name = name.to_string();
            if settings.exclude_ext_pillar.contains(&name) {
                continue;
            }
            let bound =
                Kind::bind(&name, arguments).map_err(|error| settings.ext_pillar.refuse(error.within(&name)))?;
            let kind = bound.unwrap_or_else(|| {
                let problem = format!("brine lacks '{name}'; it has cmd_yaml, cmd_json and file_tree");
                Kind::Lacking(settings.ext_pillar.refuse(problem))
            });
            sources.push(Self { name, kind });
        }
        Ok(sources)
    }

    pub fn load(&self, context: &dyn PillarContext) -> Result<Dict> {
        let loaded = match &self.kind {
            Kind::Command(language, line) => command::load(*language, line, context.id()),
            Kind::FileTree(tree) => tree.load(context),
            Kind::Lacking(error) => return Err(error.clone()),
        };
        loaded.map_err(|error| error.within(format_args!("ext_pillar {}", self.name)))
    }
}

impl Kind {
    /// `None` for a source that brine lacks.
    fn bind(name: &str, arguments: &Value) -> Result<Option<Self>> {
        let binder = &mut Binder::new(match arguments {
            Value::Dict(keywords) => Args::keywords(keywords.clone()),
            other => Args::positional(other.as_items()),
        });
        Ok(match name {
            "cmd_yaml" => Some(Self::Command(Language::Yaml, binder.take("command", None)?)),
            "cmd_json" => Some(Self::Command(Language::Json, binder.take("command", None)?)),
            "file_tree" => Some(Self::FileTree(FileTree::bind(binder)?)),
            _ => None,
        })
    }
}
