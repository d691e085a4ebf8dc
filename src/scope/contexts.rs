//! A scope as rendering, pillar, compiling and matching see it.

use std::sync::Arc;
use std::time::Duration;

use brine_data::{Dict, Value};
use brine_jinja::{Convention, Salt};
use brine_wire::{Args, PythonKind, Result};

use super::{Role, Scope, registry};
use crate::compile::{CompileContext, Matches};
use crate::config::settings::States;
use crate::fileserver::{FileServer, Roots, Url};
use crate::matching::Subject;
use crate::pillar::{Origins, PillarContext, Sources};
use crate::profile::{self, Phase};
use crate::render::{PythonStage, RenderContext, Renderers, Source};

impl RenderContext for Scope {
    fn renderers(&self) -> &Renderers {
        &self.project().renderers
    }

    fn tree(&self, roots: Roots) -> &Arc<FileServer> {
        self.pillar_tree.as_ref().filter(|_| roots == Roots::Pillar).unwrap_or(self.project().tree(roots))
    }

    fn note_use(&self, url: &Url) -> Result<()> {
        Scope::note_use(self, url)
    }

    fn salt(&self, source: &Source) -> Arc<dyn Salt> {
        let scope = self.in_saltenv(&source.saltenv).for_rendering();
        Arc::new(if source.from_host { scope.with_only_own_secrets() } else { scope })
    }

    fn run_python(&self, stage: PythonStage<'_>) -> Result<Value> {
        self.render_python(stage)
    }

    fn has_plugin(&self, kind: PythonKind, name: &str) -> bool {
        self.may_be_custom(kind, name)
    }

    fn overrides(&self, kind: PythonKind, name: &str) -> bool {
        self.python().claimant(kind, name).is_some()
    }

    fn call_plugin(&self, kind: PythonKind, name: &str, args: &Args) -> Result<Option<Value>> {
        Scope::call_plugin(self, kind, name, args)
    }

    fn serves_host(&self) -> bool {
        Scope::serves_host(self)
    }

    fn may_read_secrets(&self) -> bool {
        Scope::may_read_secrets(self)
    }

    fn is_from_grains(&self, message: &str) -> bool {
        Scope::is_from_grains(self, message)
    }
}

impl PillarContext for Scope {
    fn sources(&self) -> &Sources {
        &self.project().pillar_sources
    }

    fn opts(&self) -> Arc<Dict> {
        Scope::opts(self)
    }

    fn saltenv(&self) -> &str {
        &self.saltenv
    }

    fn in_tree(&self, files: &Arc<FileServer>) -> Box<dyn PillarContext> {
        Box::new(Self { pillar_tree: Some(files.clone()), opts: Arc::default(), ..self.clone() })
    }

    fn show_so_far(&self, pillar: Dict) {
        self.pillar.replace(pillar);
    }

    fn origins(&self) -> Option<&Origins> {
        self.origins.as_deref()
    }
}

impl CompileContext for Scope {
    fn settings(&self) -> &States {
        &self.config().states
    }

    fn added_to_top(&self) -> Result<Matches> {
        self.master_tops()
    }
}

impl Subject for Scope {
    fn id(&self) -> &str {
        Scope::id(self)
    }

    /// What the roster says needs no connection.
    fn grains_with(&self, name: &str) -> Result<Arc<Dict>> {
        match self.entry().map(|entry| &entry.identity.grains) {
            Some(listed) if listed.contains_key(name) => Ok(Arc::new(listed.clone())),
            _ => self.grains(Some(name)),
        }
    }

    fn pillar(&self) -> Result<Arc<Dict>> {
        Scope::pillar(self)
    }

    fn nodegroups(&self) -> &Dict {
        &self.config().targets.nodegroups
    }
}

impl Salt for Scope {
    fn call(&self, function: &str, args: Args) -> Result<Value> {
        Ok(self.call_from_template(function, args)?.value)
    }

    fn has_function(&self, function: &str) -> Result<bool> {
        Scope::has_function(self, function)
    }

    fn convention(&self, function: &str) -> Convention {
        registry::convention(function)
    }

    fn grains(&self, wanted: Option<&str>) -> Result<Arc<Dict>> {
        Scope::grains(self, wanted)
    }

    /// In salt-ssh a file's template sees the host's own grains, and an SLS their copy through JSON, which has no tuples.
    fn tuple_grains(&self) -> &'static [&'static str] {
        if Scope::serves_host(self) { &["osrelease_info"] } else { &[] }
    }

    fn pillar(&self) -> Result<Arc<Dict>> {
        Scope::pillar(self)
    }

    fn opts(&self) -> Arc<Dict> {
        Scope::opts(self)
    }

    fn note_import(&self, path: &str) -> Result<()> {
        if self.review.is_some() { Scope::note_use(self, &Url::new(&self.saltenv, path)?) } else { Ok(()) }
    }

    fn around_file(&self, path: &str, run: &mut dyn FnMut()) {
        if !profile::is_on() {
            return run();
        }
        // Under the name that it has when it is rendered by itself.
        let files = self.tree(if self.role == Role::Pillar { Roots::Pillar } else { Roots::Files });
        let found = Url::new(&self.saltenv, path).and_then(|url| files.find(&url)).ok().flatten();
        profile::timed(Phase::Rendering, &found.unwrap_or(path.into()).display().to_string(), run);
    }

    /// The words are Salt's, for `-l profile`.
    fn note_block(&self, label: &str, time: Duration) {
        tracing::info!("{}: Time (in seconds) to render profile block '{label}': {:.6}", self.id(), time.as_secs_f64());
        profile::note(Phase::Block, label, time);
    }

    fn replace_pillar(&self, pillar: Dict) {
        self.pillar.replace(pillar);
    }

    /// Keeps only what differs, so that a later change on the host still shows.
    fn update_grains(&self, mut grains: Dict) {
        let known = Scope::grains(self, Some("id")).unwrap_or_default();
        grains.retain(|name, value| known.get(name) != Some(value));
        self.changed_grains.lock().extend(grains);
    }
}
