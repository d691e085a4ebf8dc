//! `ext_pillar`: the sources of pillar beside the pillar roots.

use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::{Args, Binder, CallError, Params, PythonKind, Result, fail};

use super::PillarContext;
use super::command::{self, Language};
use super::encrypted::{Cipher, EncryptedFiles};
use super::file_tree::FileTree;
use super::git::GitPillar;
use super::vault::VaultPillar;
use crate::config::Config;
use crate::git::Repositories;

pub struct External {
    name: String,
    arguments: Value,
    kind: Kind,
}

enum Kind {
    Command(Language, String),
    FileTree(FileTree),
    Vault(VaultPillar),
    Encrypted(EncryptedFiles),
    Git(GitPillar),
    /// Unless Python has it, it fails each host that needs pillar, and no other use of the project.
    Lacking(CallError),
}

impl External {
    pub fn configured(config: &Config, git: &Arc<Repositories>) -> Result<Vec<Self>> {
        let settings = &config.pillar;
        let mut sources = Vec::new();
        for (name, arguments) in settings.ext_pillar.value.iter().flatten() {
            let name = name.to_string();
            if settings.exclude_ext_pillar.contains(&name) {
                continue;
            }
            if name == "git" {
                let kind = GitPillar::new(config, arguments, git).map_or_else(Kind::Lacking, Kind::Git);
                sources.push(Self { name, arguments: arguments.clone(), kind });
                continue;
            }
            let bound =
                Kind::bind(&name, arguments, config).map_err(|error| settings.ext_pillar.refuse(error.within(&name)))?;
            let kind = bound.unwrap_or_else(|| {
                let others = "and takes others from _pillar and python_packages";
                let problem = format!("brine lacks '{name}'; it has cmd_yaml, cmd_json, file_tree, git, vault, sops and age, {others}");
                Kind::Lacking(settings.ext_pillar.refuse(problem))
            });
            sources.push(Self { name, arguments: arguments.clone(), kind });
        }
        Ok(sources)
    }

    pub fn as_git(&self) -> Option<&GitPillar> {
        if let Kind::Git(git) = &self.kind { Some(git) } else { None }
    }

    /// `so_far` is what the sources before it gave. A module in Python may change that.
    pub fn load(&self, context: &dyn PillarContext, pillarenv: Option<&str>, so_far: &mut Dict) -> Result<Dict> {
        let function = format!("{}.ext_pillar", self.name);
        let loaded = match &self.kind {
            _ if context.overrides(PythonKind::Pillar, &function) => self.load_python(context, &function, so_far),
            Kind::Lacking(_) if context.has_plugin(PythonKind::Pillar, &function) => {
                self.load_python(context, &function, so_far)
            }
            Kind::Command(language, line) => command::load(*language, line, context.id()),
            Kind::FileTree(tree) => tree.load(context),
            Kind::Git(git) => git.load(context, pillarenv),
            Kind::Vault(vault) => vault.load(context),
            Kind::Encrypted(files) => files.load(context),
            Kind::Lacking(error) => return Err(error.clone()),
        };
        loaded.map_err(|error| error.within(format_args!("ext_pillar {}", self.name)))
    }

    fn load_python(&self, context: &dyn PillarContext, function: &str, so_far: &mut Dict) -> Result<Dict> {
        let mut args = Args::positional([Value::from(context.id()), so_far.clone().into()]);
        match &self.arguments {
            Value::Dict(keywords) => args.keywords = keywords.clone(),
            Value::List(items) => args.positional.extend(items.iter().cloned()),
            other => args.positional.push(other.clone()),
        }
        let both = context.call_plugin(PythonKind::Pillar, function, &args)?.unwrap_or_default();
        *so_far = both.get("so_far").and_then(Value::as_dict).cloned().unwrap_or_default();
        match both.get("returned").cloned().unwrap_or_default() {
            Value::Dict(data) => Ok(data),
            empty if !empty.is_truthy() => Ok(Dict::new()),
            other => fail!("it must return a dict, not {}", other.kind()),
        }
    }
}

impl Kind {
    /// `None` for a source that brine lacks.
    fn bind(name: &str, arguments: &Value, config: &Config) -> Result<Option<Self>> {
        let binder = &mut Binder::new(match arguments {
            Value::Dict(keywords) => Args::keywords(keywords.clone()),
            other => Args::positional(other.as_items()),
        });
        Ok(match name {
            "cmd_yaml" => Some(Self::Command(Language::Yaml, binder.take("command", None)?)),
            "cmd_json" => Some(Self::Command(Language::Json, binder.take("command", None)?)),
            "file_tree" => Some(Self::FileTree(FileTree::bind(binder)?)),
            "vault" => Some(Self::Vault(VaultPillar::bind(arguments, &config.stores)?)),
            "sops" => Some(Self::Encrypted(EncryptedFiles::bind(Cipher::Sops, arguments)?)),
            "age" => Some(Self::Encrypted(EncryptedFiles::bind(Cipher::Age, arguments)?)),
            _ => None,
        })
    }
}
