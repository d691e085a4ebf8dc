//! Turns a source file into data through a pipe of renderers, such as `jinja|yaml|gpg`.

mod gpg;
mod jinja;
mod python;
mod source_map;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use brine_data::{Dict, Value, dict, json, yaml};
use brine_wire::{CallError, Result, fail};

pub use jinja::Purpose;
pub use source_map::Place;
use source_map::SourceMap;

use crate::config::Config;
use crate::fileserver::Sls;
use crate::project::Roots;
use crate::scope::Scope;
use crate::user_file;

pub struct Renderers {
    default_pipe: String,
    pub jinja: jinja::Engines,
    pub gpg: gpg::Keyring,
}

impl Renderers {
    pub fn new(config: &Config) -> Result<Self> {
        let default_pipe: String = config.get_or("renderer", "jinja|yaml")?;
        stages(&default_pipe).map_err(|error| config.refuse("renderer", error))?;
        Ok(Self { default_pipe, jinja: jinja::Engines::new(config)?, gpg: gpg::Keyring::new(config)? })
    }
}

/// Text to render, and where it comes from.
pub struct Source {
    /// Where its imports come from.
    pub roots: Roots,
    pub saltenv: String,
    /// Its path below the roots, which relative imports start from.
    pub name: String,
    /// How errors name it.
    pub label: String,
    pub text: String,
    /// Errors must not quote it.
    pub holds_secrets: bool,
    /// A host sent it, so it may use no renderer that acts with the operator's rights.
    pub from_host: bool,
    /// The operator wrote all of it, so it may be run as code.
    pub is_project_file: bool,
}

impl Source {
    /// The template of a managed file, which keeps its byte order mark.
    pub fn read_whole(saltenv: &str, name: &str, path: &Path) -> Result<Self> {
        Ok(Self::of_file(Roots::Files, saltenv, name, path, user_file::read_whole(path)?))
    }

    pub fn read(roots: Roots, saltenv: &str, name: &str, path: &Path) -> Result<Self> {
        Ok(Self::of_file(roots, saltenv, name, path, user_file::read(path)?))
    }

    fn of_file(roots: Roots, saltenv: &str, name: &str, path: &Path, text: String) -> Self {
        let (label, holds_secrets) = (path.display().to_string(), roots == Roots::Pillar);
        Self {
            roots,
            saltenv: saltenv.into(),
            name: name.into(),
            label,
            text,
            holds_secrets,
            from_host: false,
            is_project_file: true,
        }
    }

    pub fn inline(scope: &Scope, name: &str, text: String) -> Self {
        let (roots, saltenv, from_host) = (scope.roots(), scope.saltenv.clone(), scope.serves_host());
        Self {
            roots,
            saltenv,
            name: name.into(),
            label: name.into(),
            text,
            holds_secrets: true,
            from_host,
            is_project_file: false,
        }
    }
}

pub struct Document {
    pub data: Value,
    /// The line of each top-level key, in the rendered text.
    lines: HashMap<Value, usize>,
    pub map: Arc<SourceMap>,
}

impl Document {
    pub fn place_of(&self, key: &Value) -> Place {
        Place::new(self.map.clone(), self.lines.get(key).copied())
    }

    /// Takes the data, which must be a mapping or nothing at all.
    pub fn take_mapping(&mut self) -> Result<Dict> {
        match std::mem::take(&mut self.data) {
            Value::Dict(dict) => Ok(dict),
            empty if !empty.is_truthy() => Ok(Dict::new()),
            other => fail!("{} does not render to a mapping, but to {}", self.map.label, other.kind()),
        }
    }
}

/// Renders a state or pillar file, which knows its own name and folder.
pub fn sls(scope: &Scope, roots: Roots, sls: &Sls, mut variables: Dict) -> Result<Document> {
    let folder = sls.url.path.rsplit_once('/').map_or("", |(folder, _)| folder);
    variables.extend(dict! {
        "sls" => &sls.name,
        "slspath" => folder,
        "sls_path" => folder.replace('/', "_"),
        "slsdotpath" => folder.replace('/', "."),
        "slscolonpath" => folder.replace('/', ":"),
        "tpldir" => if folder.is_empty() { "." } else { folder },
        "tpldot" => folder.replace('/', "."),
        "tplfile" => &sls.url.path,
        "tplpath" => std::path::absolute(&sls.path).ok(),
    });
    document(scope, Source::read(roots, &sls.url.saltenv, &sls.url.path, &sls.path)?, None, variables)
}

/// The pipe is the one on the source's `#!` line, or else `pipe`, or else the project's.
pub fn document(scope: &Scope, source: Source, pipe: Option<&str>, variables: Dict) -> Result<Document> {
    let renderers = &scope.project().renderers;
    let first_line = source.text.lines().next().unwrap_or_default();
    let shebang = first_line.strip_prefix("#!").filter(|named| !named.trim_start().starts_with('/'));
    let pipe = stages(shebang.or(pipe).unwrap_or(&renderers.default_pipe));
    let pipe = pipe.map_err(|error| error.within(format_args!("{}, line 1", source.label)))?;

    let (mut data, mut lines) = (Value::from(&source.text), HashMap::new());
    let mut map = SourceMap::new(&source);
    for stage in pipe {
        data = match (stage, data) {
            (Stage::Gpg, _) if source.from_host => fail!("{}: text from a host cannot use gpg", source.label),
            (Stage::Gpg, data) => renderers.gpg.decrypt_all(data).map_err(|error| error.within(&source.label))?,
            (Stage::Python, _) => python::render(scope, &source, shebang.is_some(), variables.clone())?,
            (Stage::Jinja, Value::Str(text)) => {
                renderers.jinja.render(scope, &source, &text, Purpose::Data, variables.clone())?.into()
            }
            (Stage::Yaml, Value::Str(text)) => {
                let loaded = yaml::load_with_lines(&text);
                map.set_rendered(text);
                (data, lines) = loaded.map_err(|error| map.syntax_error(error.line, "YAML", &error.problem))?;
                data.set_ordered(true);
                data
            }
            (Stage::Json, Value::Str(text)) => {
                let body = if shebang.is_some() { text.trim_start_matches(|c| c != '\n') } else { &text };
                let loaded = if body.trim().is_empty() { Ok(Value::None) } else { json::load(body) };
                map.set_rendered(text);
                loaded.map_err(|error| map.syntax_error(error.line(), "JSON", &error.to_string()))?
            }
            (Stage::Toml, Value::Str(text)) => {
                let loaded = brine_data::toml::load(&text);
                loaded
                    .map_err(|problem| CallError::failed(format_args!("{}: invalid TOML: {problem}", source.label)))?
            }
            (stage, other) => fail!("{}: the {stage:?} renderer takes text, not {}", source.label, other.kind()),
        };
    }
    if let (Some(_), Value::Str(text)) = (shebang, &mut data)
        && let Some((_, body)) = text.strip_prefix("#!").and_then(|rest| rest.split_once('\n'))
    {
        *text = body.into();
    }
    Ok(Document { data, lines, map: Arc::new(map) })
}

#[derive(Clone, Copy, Debug)]
enum Stage {
    Jinja,
    Yaml,
    Json,
    Toml,
    Gpg,
    Python,
}

fn stages(pipe: &str) -> Result<Vec<Stage>> {
    let pipe = match pipe.trim() {
        "yaml_jinja" => "jinja|yaml",
        "json_jinja" => "jinja|json",
        other => other,
    };
    let stage = |name: &str| match name.trim() {
        "jinja" => Ok(Stage::Jinja),
        "yaml" => Ok(Stage::Yaml),
        "json" => Ok(Stage::Json),
        "toml" => Ok(Stage::Toml),
        "py" => Ok(Stage::Python),
        "gpg" => Ok(Stage::Gpg),
        other => Err(CallError::unsupported(format_args!(
            "brine lacks the renderer '{other}'; it has jinja, yaml, json, toml, gpg and py"
        ))),
    };
    let stages: Vec<_> = pipe.split('|').map(stage).collect::<Result<_>>()?;
    if stages.iter().skip(1).any(|stage| matches!(stage, Stage::Python)) {
        fail!("py must come first: it runs the file itself, and not what another renderer made of it");
    }
    Ok(stages)
}
