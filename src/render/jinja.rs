//! Connects the Jinja crate to the roots, for imports, and to the dispatcher, for `salt[..]`.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_jinja::{Convention, Loader, Options, Renderer, Salt};
use brine_wire::{Args, CallError, Context, Result};
use parking_lot::Mutex;

use super::Source;
use crate::config::Config;
use crate::fileserver::{FileServer, Url};
use crate::project::Roots;
use crate::scope::Scope;
use crate::user_file;

const SLS_SETTINGS: &str = "jinja_sls_env";
const OTHER_SETTINGS: &str = "jinja_env";

/// salt-ssh renders files on the host, and so with the host's Jinja settings instead of the master's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Data,
    File,
}

pub struct Engines {
    renderers: Mutex<HashMap<(Roots, String, Options), Arc<Renderer>>>,
    imported: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Engines {
    pub fn new(config: &Config) -> Result<Self> {
        for key in [SLS_SETTINGS, OTHER_SETTINGS] {
            options(config.all(), key).map_err(|problem| config.refuse(key, problem))?;
        }
        Ok(Self { renderers: Mutex::default(), imported: Arc::default() })
    }

    /// `text` is the source's own, or what an earlier renderer made of it.
    pub fn render(
        &self,
        scope: &Scope,
        source: &Source,
        text: &str,
        purpose: Purpose,
        mut variables: Dict,
    ) -> Result<String> {
        let settings = match scope.remote.as_ref().filter(|_| purpose == Purpose::File) {
            Some(remote) => &remote.entry()?.minion_opts,
            None => scope.project().config.all(),
        };
        let name = if variables.flag("sls") { SLS_SETTINGS } else { OTHER_SETTINGS };
        let options = options(settings, name).context(|| format!("{name} of {}", scope.id()))?;
        let options = options.holding_secrets(source.holds_secrets);
        let key = (source.roots, source.saltenv.clone(), options.clone());
        let new = || {
            let (files, saltenv) = (scope.project().tree(source.roots).clone(), source.saltenv.clone());
            Arc::new(Renderer::new(&options, Arc::new(Imports { files, saltenv, seen: self.imported.clone() })))
        };
        let renderer = self.renderers.lock().entry(key).or_insert_with(new).clone();
        variables.entry("saltenv".into()).or_insert_with(|| Value::from(&source.saltenv));
        let salt = Arc::new(scope.in_saltenv(&source.saltenv));
        renderer.render(brine_jinja::Source { name: &source.name, text }, variables, salt).map_err(CallError::failed)
    }

    /// The files that templates have imported so far.
    pub fn imported(&self) -> BTreeSet<PathBuf> {
        self.imported.lock().clone()
    }
}

fn options(settings: &Dict, key: &str) -> Result<Options, String> {
    let mut own = match settings.get(key) {
        Some(Value::Dict(own)) => own.clone(),
        Some(Value::None) | None => Dict::new(),
        Some(_) => return Err("it must be a mapping of Jinja's settings".into()),
    };
    for name in ["trim_blocks", "lstrip_blocks"].into_iter().filter(|name| settings.flag(&format!("jinja_{name}"))) {
        own.entry(name.into()).or_insert(true.into());
    }
    Ok(Options::from_config(&own)?.allowing_undefined(settings.flag("allow_undefined")))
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
        user_file::read(&path).map(Some)
    }
}

impl Salt for Scope {
    fn call(&self, function: &str, args: Args) -> Result<Value> {
        self.call_from_template(function, args).map(|returned| returned.value)
    }

    fn has_function(&self, function: &str) -> Result<bool> {
        Scope::has_function(self, function)
    }

    fn convention(&self, function: &str) -> Convention {
        crate::wrapper::convention(function)
    }

    fn grains(&self, wanted: Option<&str>) -> Result<Arc<Dict>> {
        Scope::grains(self, wanted)
    }

    fn tuple_grains(&self) -> &'static [&'static str] {
        if self.serves_host() { &["osrelease_info"] } else { &[] }
    }

    fn pillar(&self) -> Result<Arc<Dict>> {
        Scope::pillar(self)
    }

    fn opts(&self) -> Arc<Dict> {
        Scope::opts(self)
    }

    fn replace_pillar(&self, pillar: Dict) {
        Scope::replace_pillar(self, pillar);
    }

    fn update_grains(&self, grains: Dict) {
        Scope::update_grains(self, grains);
    }
}
