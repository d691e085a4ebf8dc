//! Connects the Jinja crate to the settings, and to the roots for its imports.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_jinja::{Loader, Options, Printed, Renderer};
use brine_wire::{CallError, Result};
use parking_lot::Mutex;

use super::{RenderContext, Source};
use crate::config::Located;
use crate::config::settings::Jinja;
use crate::fileserver::{FileServer, Url};
use crate::profile::{self, Phase};

/// A renderer keeps the files that it has parsed, so templates share one where they can.
pub struct Engines {
    /// The master's.
    settings: Jinja,
    renderers: Mutex<HashMap<Key, Arc<Renderer>>>,
    imported: Arc<Mutex<BTreeSet<PathBuf>>>,
}

/// What decides how an import is found and parsed.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// The address of the tree, which the renderer keeps alive. Each remote of the git pillar has its own.
    tree: usize,
    saltenv: String,
    options: Options,
}

impl Engines {
    pub fn new(settings: &Jinja) -> Result<Self> {
        options(settings, &settings.jinja_sls_env)?;
        options(settings, &settings.jinja_env)?;
        Ok(Self { settings: settings.clone(), renderers: Mutex::default(), imported: Arc::default() })
    }

    /// One stage of a pipe. `text` is the source's own, or what an earlier renderer made of it.
    pub(super) fn render_data(
        &self,
        context: &dyn RenderContext,
        source: &Source,
        text: &str,
        variables: Dict,
    ) -> Result<(String, Vec<Printed>)> {
        self.render(context, &self.settings, source, text, variables)
    }

    /// The template of a file. salt-ssh renders those on the host, and so with that host's `settings`.
    pub fn render_file(
        &self,
        context: &dyn RenderContext,
        settings: &Jinja,
        source: &Source,
        variables: Dict,
    ) -> Result<String> {
        let render = || self.render(context, settings, source, &source.text, variables);
        profile::timed(Phase::Rendering, &source.label, render).map(|(text, _)| text)
    }

    fn render(
        &self,
        context: &dyn RenderContext,
        settings: &Jinja,
        source: &Source,
        text: &str,
        mut variables: Dict,
    ) -> Result<(String, Vec<Printed>)> {
        // Salt too tells an SLS from another template by this variable.
        let environment = if variables.flag("sls") { &settings.jinja_sls_env } else { &settings.jinja_env };
        let options = options(settings, environment)?.holding_secrets(source.holds_secrets);
        let renderer = self.renderer(context.tree(source.roots), &source.saltenv, options);

        variables.entry("saltenv".into()).or_insert_with(|| Value::from(&source.saltenv));
        let template = brine_jinja::Source { name: &source.name, text };
        renderer.render_traced(template, variables, context.salt(source)).map_err(CallError::failed)
    }

    fn renderer(&self, files: &Arc<FileServer>, saltenv: &str, options: Options) -> Arc<Renderer> {
        let key = Key { tree: Arc::as_ptr(files).addr(), saltenv: saltenv.into(), options };
        let new = |key: &Key| {
            let imports = Imports { files: files.clone(), saltenv: key.saltenv.clone(), seen: self.imported.clone() };
            Arc::new(Renderer::new(&key.options, Arc::new(imports)))
        };
        self.renderers.lock().entry(key).or_insert_with_key(new).clone()
    }

    /// Each import is read again when it is next wanted.
    pub fn forget(&self) {
        self.renderers.lock().clear();
    }

    /// The files that templates have imported so far.
    pub fn imported(&self) -> BTreeSet<PathBuf> {
        self.imported.lock().clone()
    }
}

/// `environment` is `jinja_env` or `jinja_sls_env`, which wins over the older settings beside it.
fn options(settings: &Jinja, environment: &Located<Value>) -> Result<Options> {
    let mut given = match &environment.value {
        Value::Dict(given) => given.clone(),
        Value::None => Dict::new(),
        _ => return Err(environment.refuse("it must be a mapping of Jinja's settings")),
    };
    if settings.jinja_trim_blocks {
        given.entry("trim_blocks".into()).or_insert(true.into());
    }
    if settings.jinja_lstrip_blocks {
        given.entry("lstrip_blocks".into()).or_insert(true.into());
    }
    let options = Options::from_config(&given).map_err(|problem| environment.refuse(problem))?;
    Ok(options.allowing_undefined(settings.allow_undefined))
}

struct Imports {
    files: Arc<FileServer>,
    saltenv: String,
    seen: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Loader for Imports {
    fn load(&self, path: &str) -> Result<Option<String>> {
        let Some(path) = self.files.find(&Url::new(&self.saltenv, path)?)? else { return Ok(None) };
        self.seen.lock().insert(path.clone());
        self.files.text(&path).map(Some)
    }
}
