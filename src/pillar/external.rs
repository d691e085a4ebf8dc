//! `ext_pillar`: the sources of pillar beside the pillar roots.

use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::{Args, Binder, CallError, Params, PythonKind, Result, fail};

use super::command::{self, Language};
use super::encrypted::{Cipher, EncryptedFiles};
use super::file_tree::FileTree;
use super::git::GitPillar;
use super::vault::VaultPillar;
use super::{Origins, Part, PillarContext};
use crate::config::Config;
use crate::git::Repositories;
use crate::profile::{self, Phase};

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
    Python,
    /// It fails each host that needs pillar, and no other use of the project.
    Unusable(CallError),
}

/// Tells whether Python may define a function such as `stack.ext_pillar`: the site's own, or with `true` also a lent one.
pub type InPython<'a> = &'a dyn Fn(&str, bool) -> bool;

impl External {
    pub fn configured(config: &Config, git: &Arc<Repositories>, in_python: InPython<'_>) -> Result<Vec<Self>> {
        let setting = &config.pillar.ext_pillar;
        let mut sources = Vec::new();
        for (name, arguments) in setting.value.iter().flatten() {
            let name = name.to_string();
            if config.pillar.exclude_ext_pillar.contains(&name) {
                continue;
            }
            let kind = if in_python(&function_of(&name), false) {
                Kind::Python
            } else if name == "git" {
                GitPillar::new(config, arguments, git).map_or_else(Kind::Unusable, Kind::Git)
            } else {
                match Kind::bind(&name, arguments, config).map_err(|error| setting.refuse(error.within(&name)))? {
                    Some(kind) => kind,
                    None if in_python(&function_of(&name), true) => Kind::Python,
                    None => Kind::Unusable(setting.refuse(format_args!(
                        "brine lacks '{name}'; it has cmd_yaml, cmd_json, file_tree, git, vault, sops and age, \
                         and takes others from _pillar and python_packages"
                    ))),
                }
            };
            sources.push(Self { name, arguments: arguments.clone(), kind });
        }
        Ok(sources)
    }

    pub fn as_git(&self) -> Option<&GitPillar> {
        if let Kind::Git(git) = &self.kind { Some(git) } else { None }
    }

    /// `so_far` is what the sources before it gave. A module in Python may change that.
    pub fn load(&self, context: &dyn PillarContext, pillarenv: Option<&str>, so_far: &mut Dict) -> Result<Dict> {
        let parts_before = context.origins().map_or(0, Origins::count);
        let loaded = profile::timed(Phase::Pillar, &format!("ext_pillar {}", self.name), || {
            self.read(context, pillarenv, so_far)
        })?;
        if let Some(origins) = context.origins() {
            if origins.count() == parts_before {
                origins.add(Part { source: self.describe(), data: loaded.clone() });
            }
            origins.rename_since(parts_before, |source| {
                format!("ext_pillar {}: {source}", self.name).trim_end_matches([':', ' ']).into()
            });
        }
        Ok(loaded)
    }

    /// What tells it from another of its kind. A command's arguments may be secret.
    fn describe(&self) -> String {
        match &self.kind {
            Kind::Command(_, line) => line.split_whitespace().next().unwrap_or_default().into(),
            Kind::FileTree(_) => self.arguments.get("root_dir").map(Value::to_string).unwrap_or_default(),
            _ => String::new(),
        }
    }

    fn read(&self, context: &dyn PillarContext, pillarenv: Option<&str>, so_far: &mut Dict) -> Result<Dict> {
        let loaded = match &self.kind {
            Kind::Python => self.load_python(context, so_far),
            Kind::Command(language, line) => command::load(*language, line, context.id()),
            Kind::FileTree(tree) => tree.load(context),
            Kind::Git(git) => git.load(context, pillarenv),
            Kind::Vault(vault) => vault.load(context),
            Kind::Encrypted(files) => files.load(context, pillarenv),
            Kind::Unusable(error) => return Err(error.clone()),
        };
        loaded.map_err(|error| error.within(format_args!("ext_pillar {}", self.name)))
    }

    fn load_python(&self, context: &dyn PillarContext, so_far: &mut Dict) -> Result<Dict> {
        let mut args = Args::positional([Value::from(context.id()), so_far.clone().into()]);
        match &self.arguments {
            Value::Dict(keywords) => args.keywords = keywords.clone(),
            Value::List(items) => args.positional.extend(items.iter().cloned()),
            other => args.positional.push(other.clone()),
        }
        let both = context.call_plugin(PythonKind::Pillar, &function_of(&self.name), &args)?.unwrap_or_default();
        *so_far = both.get("so_far").and_then(Value::as_dict).cloned().unwrap_or_default();
        match both.get("returned").cloned().unwrap_or_default() {
            Value::Dict(data) => Ok(data),
            empty if !empty.is_truthy() => Ok(Dict::new()),
            other => fail!("it must return a dict, not {}", other.kind()),
        }
    }
}

fn function_of(module: &str) -> String {
    format!("{module}.ext_pillar")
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
