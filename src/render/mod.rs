//! Turns a source file into data through a pipe of renderers, such as `jinja|yaml|gpg`.
//!
//! All that it knows of the host and of the run comes through a [`RenderContext`].

mod age;
mod blame;
mod gpg;
mod jinja;
mod pipe;
mod program;
mod python;
mod sealed;
pub mod sops;
mod source;
mod source_map;

use std::collections::HashMap;
use std::sync::Arc;

use brine_data::{Dict, Repeats, Value, dict};
use brine_jinja::Salt;
use brine_wire::{Args, PythonKind, Result, fail};

pub use pipe::document;
pub use python::{PythonStage, check_engine, template as python_template};
pub use source::Source;
use source_map::SourceMap;
pub use source_map::{Place, has_word};

use crate::config::Config;
use crate::fileserver::{FileServer, Roots, Sls, Url};

/// In bytes.
const YAML_ROOM: usize = 128 << 20;

/// The line of each top-level key, in the rendered text.
type Lines = Arc<HashMap<Value, usize>>;

/// What rendering needs of the world around it.
pub trait RenderContext {
    fn renderers(&self) -> &Renderers;

    fn tree(&self, roots: Roots) -> &Arc<FileServer>;

    /// A file of the file roots is about to be read. It fails for one that is not as it was reviewed.
    fn note_use(&self, _url: &Url) -> Result<()> {
        Ok(())
    }

    /// What a template of this source reaches as `salt`, `grains`, `pillar` and `opts`.
    fn salt(&self, source: &Source) -> Arc<dyn Salt>;

    fn run_python(&self, stage: PythonStage<'_>) -> Result<Value>;

    /// Whether a Python module, the site's own or a borrowed one, may define a function such as `mako.render`.
    fn has_plugin(&self, kind: PythonKind, name: &str) -> bool;

    /// Whether the site's own may, which wins over brine's.
    fn overrides(&self, kind: PythonKind, name: &str) -> bool;

    /// `None` if there is no such module.
    fn call_plugin(&self, kind: PythonKind, name: &str, args: &Args) -> Result<Option<Value>>;

    /// Whether a host chose the file and the renderer, and not the operator.
    fn serves_host(&self) -> bool;

    /// Whether no host had a say in what is rendered.
    fn may_read_secrets(&self) -> bool;

    /// Whether the host has sent this age message in its grains.
    fn is_from_grains(&self, message: &str) -> bool;
}

/// The renderers' settings and caches, which all hosts of a run share.
pub struct Renderers {
    default_pipe: String,
    pub jinja: jinja::Engines,
    /// What the `yaml` renderer has read.
    yaml: Repeats<(Value, Lines)>,
    gpg: gpg::Keyring,
    pub age: age::Age,
    sops: sops::Sops,
}

impl Renderers {
    /// `is_plugin` tells whether a Python module may define a function such as `mako.render`.
    pub fn new(config: &Config, is_plugin: &dyn Fn(&str) -> bool) -> Result<Self> {
        let renderer = &config.states.renderer;
        pipe::stages(&renderer.value, is_plugin).map_err(|error| renderer.refuse(error))?;
        Ok(Self {
            default_pipe: renderer.value.clone(),
            jinja: jinja::Engines::new(&config.jinja)?,
            yaml: Repeats::with_room(YAML_ROOM),
            gpg: gpg::Keyring::new(config.gpg_keydir(), config.placeholders()),
            age: age::Age::new(&config.secrets, config.placeholders()),
            sops: sops::Sops::new(&config.secrets, config.placeholders()),
        })
    }
}

/// What a source rendered to, and the way back to its lines.
pub struct Document {
    pub data: Value,
    lines: Lines,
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
pub fn sls(context: &dyn RenderContext, roots: Roots, sls: &Sls, mut variables: Dict) -> Result<Document> {
    variables.extend(variables_of(sls));
    document(context, Source::of_roots(context, roots, &sls.url, &sls.path)?, None, variables)
}

/// A state file as Jinja leaves it.
pub fn sls_text(context: &dyn RenderContext, sls: &Sls) -> Result<String> {
    pipe::text(context, Source::of_roots(context, Roots::Files, &sls.url, &sls.path)?, variables_of(sls))
}

fn variables_of(sls: &Sls) -> Dict {
    let folder = sls.url.path.rsplit_once('/').map_or("", |(folder, _)| folder);
    dict! {
        "sls" => &sls.name,
        "slspath" => folder,
        "sls_path" => folder.replace('/', "_"),
        "slsdotpath" => folder.replace('/', "."),
        "slscolonpath" => folder.replace('/', ":"),
        "tpldir" => if folder.is_empty() { "." } else { folder },
        "tpldot" => folder.replace('/', "."),
        "tplfile" => &sls.url.path,
        "tplpath" => std::path::absolute(&sls.path).ok(),
    }
}
