//! `ext_pillar`: pillar from a command's output, or from a tree of plain files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use brine_data::{Dict, Value, glob, json, yaml};
use brine_macros::Params;
use brine_wire::{Args, Binder, CallError, Context, Params, Result, fail};

use crate::config::Config;
use crate::render::{self, Source};
use crate::scope::Scope;

pub enum External {
    Command {
        name: String,
        command: String,
    },
    FileTree(FileTree),
    /// It fails each host that needs pillar, and no other use of the project.
    Lacking(CallError),
}

#[derive(Params)]
pub struct FileTree {
    root_dir: PathBuf,
    #[default(false)]
    follow_dir_links: bool,
    #[default(false)]
    keep_newline: Value,
    render_default: Option<String>,
    #[default(false)]
    template: bool,
}

impl External {
    pub fn configured(config: &Config) -> Result<Vec<Self>> {
        let entries: Vec<Dict> = config.get("ext_pillar")?.unwrap_or_default();
        let excluded: Vec<String> = config.get("exclude_ext_pillar")?.unwrap_or_default();
        let entries = entries.into_iter().flatten().map(|(name, settings)| (name.to_string(), settings));
        let parse = |(name, settings): (String, Value)| {
            let binder = &mut Binder::new(match settings {
                Value::Dict(keywords) => Args::keywords(keywords),
                other => Args::positional(other.as_items()),
            });
            let parsed = match name.as_str() {
                "cmd_yaml" | "cmd_json" => {
                    binder.take("command", None).map(|command| Self::Command { name: name.clone(), command })
                }
                "file_tree" => FileTree::bind(binder).map(Self::FileTree),
                _ => Ok(Self::Lacking(
                    config
                        .refuse("ext_pillar", format!("brine lacks '{name}'; it has cmd_yaml, cmd_json and file_tree")),
                )),
            };
            parsed.map_err(|error| config.refuse("ext_pillar", error.within(name)))
        };
        entries.filter(|(name, _)| !excluded.contains(name)).map(parse).collect()
    }

    pub fn load(&self, scope: &Scope) -> Result<Dict> {
        match self {
            Self::Command { name, command } => {
                from_command(name, command, scope.id()).map_err(|error| error.within(format!("ext_pillar {name}")))
            }
            Self::FileTree(tree) => tree.load(scope).map_err(|error| error.within("ext_pillar file_tree")),
            Self::Lacking(error) => Err(error.clone()),
        }
    }
}

/// `%s` stands for the host's id. As in Salt, only `cmd_yaml` has a shell.
fn from_command(name: &str, command: &str, id: &str) -> Result<Dict> {
    let words = match name {
        "cmd_yaml" => vec!["/bin/sh".into(), "-c".into(), command.replace("%s", &shell_words::quote(id))],
        _ => shell_words::split(command).context(|| command)?.iter().map(|word| word.replace("%s", id)).collect(),
    };
    let (program, arguments) = words.split_first().context(|| "the command is empty")?;
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output().context(|| program)?;
    if !output.status.success() {
        fail!("the command ended with {}: {}", output.status, String::from_utf8_lossy(&output.stderr).trim());
    }
    let text = String::from_utf8(output.stdout).context(|| "its output")?;
    let data = match name {
        "cmd_yaml" => yaml::load(&text).context(|| "its output is not YAML")?,
        _ => json::load(&text).context(|| "its output is not JSON")?,
    };
    match data {
        Value::Dict(data) => Ok(data),
        Value::None => Ok(Dict::new()),
        other => fail!("the command must print a mapping, not {}", other.kind()),
    }
}

impl FileTree {
    /// The folders of the host's nodegroups, and over them its own.
    fn load(&self, scope: &Scope) -> Result<Dict> {
        let project = scope.project();
        let mut roots = vec![self.root_dir.clone()];
        if self.root_dir.is_relative() {
            roots = project.pillar_files.all_roots().map(|root| root.join(&self.root_dir)).collect();
        }
        roots.retain(|root| root.is_dir());
        if roots.is_empty() {
            fail!("the folder {} does not exist", self.root_dir.display());
        }
        let mut pillar = Dict::new();
        for root in roots.iter().rev() {
            let mut folders = Vec::new();
            for group in scope.fleet.nodegroups().keys() {
                let folder = root.join("nodegroups").join(group.to_string());
                if folder.is_dir() && scope.matches("nodegroup", group)? {
                    folders.push(folder);
                }
            }
            folders.extend(Some(root.join("hosts").join(scope.id())).filter(|folder| folder.is_dir()));
            for folder in folders {
                brine_data::merge::update(&mut pillar, self.read_folder(scope, &folder, "")?, false);
            }
        }
        Ok(pillar)
    }

    fn read_folder(&self, scope: &Scope, folder: &Path, prefix: &str) -> Result<Dict> {
        let reading = || format!("cannot read {}", folder.display());
        let mut paths: Vec<_> = fs::read_dir(folder)
            .context(reading)?
            .map(|entry| Ok(entry?.path()))
            .collect::<std::io::Result<_>>()
            .context(reading)?;
        paths.sort();
        let mut data = Dict::new();
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let key = format!("{prefix}{name}");
            if path.is_file() {
                data.insert(name, self.read_file(scope, &path, &key)?);
            } else if path.is_dir() && (self.follow_dir_links || !path.is_symlink()) {
                data.insert(name, self.read_folder(scope, &path, &format!("{key}/"))?);
            }
        }
        Ok(data)
    }

    fn read_file(&self, scope: &Scope, path: &Path, key: &str) -> Result<Value> {
        let mut bytes = fs::read(path).context(|| format!("cannot read {}", path.display()))?;
        let keeps_newline = match &self.keep_newline {
            Value::List(patterns) => patterns.iter().any(|pattern| glob::matches(&pattern.to_string(), key)),
            flag => flag.is_truthy(),
        };
        if !keeps_newline {
            bytes.pop_if(|last| *last == b'\n');
        }
        match Value::from_bytes(bytes) {
            Value::Str(text) if self.template => {
                let source = Source::inline(scope, &path.to_string_lossy(), text);
                Ok(render::document(scope, source, self.render_default.as_deref(), Dict::new())?.data)
            }
            plain => Ok(plain),
        }
    }
}
