//! Compiles a tree with a second implementation of the contexts, which has no fleet, connection or dispatcher.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use brine_data::{Dict, Value, dict};
use brine_jinja::{Convention, Salt};
use brine_wire::{Args, Context, PythonKind, Result, fail};
use parking_lot::Mutex;

use super::{CompileContext, Errors, High, Matches, top_matches};
use crate::config::settings::States;
use crate::config::{Config, Origin, Written};
use crate::fileserver::{FileServer, Roots};
use crate::matching::Subject;
use crate::pillar::{self, PillarContext, Sources};
use crate::project::Project;
use crate::render::{PythonStage, RenderContext, Renderers, Source};

/// All that is known of a host.
struct Recorded {
    grains: Arc<Dict>,
    answers: Dict,
    pillar: Mutex<Arc<Dict>>,
}

struct Offline {
    project: Project,
    host: Arc<Recorded>,
}

impl Salt for Recorded {
    fn call(&self, function: &str, _: Args) -> Result<Value> {
        self.answers.get(function).cloned().context(|| "no answer was recorded")
    }

    fn has_function(&self, function: &str) -> Result<bool> {
        Ok(self.answers.contains_key(function))
    }

    fn convention(&self, _: &str) -> Convention {
        Convention::Plain
    }

    fn grains(&self, _: Option<&str>) -> Result<Arc<Dict>> {
        Ok(self.grains.clone())
    }

    fn pillar(&self) -> Result<Arc<Dict>> {
        Ok(self.pillar.lock().clone())
    }

    fn opts(&self) -> Arc<Dict> {
        Arc::default()
    }

    fn replace_pillar(&self, pillar: Dict) {
        *self.pillar.lock() = Arc::new(pillar);
    }

    fn update_grains(&self, _: Dict) {}
}

impl RenderContext for Offline {
    fn renderers(&self) -> &Renderers {
        &self.project.renderers
    }

    fn tree(&self, roots: Roots) -> &Arc<FileServer> {
        self.project.tree(roots)
    }

    fn is_from_grains(&self, _: &str) -> bool {
        false
    }

    fn may_read_secrets(&self) -> bool {
        true
    }

    fn salt(&self, _: &Source) -> Arc<dyn Salt> {
        self.host.clone()
    }

    fn run_python(&self, _: PythonStage<'_>) -> Result<Value> {
        fail!("there is no Python here")
    }

    fn has_plugin(&self, _: PythonKind, _: &str) -> bool {
        false
    }

    fn overrides(&self, _: PythonKind, _: &str) -> bool {
        false
    }

    fn call_plugin(&self, _: PythonKind, _: &str, _: &Args) -> Result<Option<Value>> {
        Ok(None)
    }

    fn serves_host(&self) -> bool {
        false
    }
}

impl Subject for Offline {
    fn id(&self) -> &str {
        "web1"
    }

    fn grains_with(&self, name: &str) -> Result<Arc<Dict>> {
        self.host.grains(Some(name))
    }

    fn pillar(&self) -> Result<Arc<Dict>> {
        self.host.pillar()
    }

    fn nodegroups(&self) -> &Dict {
        &self.project.config.targets.nodegroups
    }
}

impl PillarContext for Offline {
    fn in_tree(&self, _: &Arc<FileServer>) -> Box<dyn PillarContext> {
        unreachable!("the project has no git pillar")
    }

    fn opts(&self) -> Arc<Dict> {
        self.host.opts()
    }

    fn sources(&self) -> &Sources {
        &self.project.pillar_sources
    }

    fn saltenv(&self) -> &str {
        "base"
    }

    fn show_so_far(&self, pillar: Dict) {
        self.host.replace_pillar(pillar);
    }
}

impl CompileContext for Offline {
    fn added_to_top(&self) -> Result<Matches> {
        Ok(Matches::new())
    }

    fn settings(&self) -> &States {
        &self.project.config.states
    }
}

fn project_in(folder: &Path) -> Project {
    let mut written = Written::default();
    for (key, name) in [("file_roots", "states"), ("pillar_roots", "pillar")] {
        fs::create_dir(folder.join(name)).unwrap();
        written.set(key, dict! { "base" => folder.join(name) }, Origin::Other("the test".into()));
    }
    for (path, text) in [
        ("pillar/top.sls", "base: {'web*': [app]}"),
        ("pillar/app.sls", "package: app-{{ grains.os | lower }}"),
        ("states/top.sls", "base: {'G@os:Debian': [app], 'db*': [missing]}"),
        ("states/app.sls", "{{ salt.network.get_fqdn() }}: {host.absent: [require: [pkg: base]]}\ninclude: [base]"),
        ("states/base.sls", "base: {pkg.installed: [name: {{ pillar.package }}]}"),
    ] {
        fs::write(folder.join(path), text).unwrap();
    }
    Project::open(Config::resolve(written, folder.into()).unwrap(), Vec::new()).unwrap()
}

fn highstate(answers: Dict) -> Result<Vec<String>, Errors> {
    let folder = tempfile::tempdir().unwrap();
    let host = Recorded { grains: Arc::new(dict! { "os" => "Debian" }), answers, pillar: Mutex::default() };
    let offline = Offline { project: project_in(folder.path()), host: Arc::new(host) };

    offline.show_so_far(pillar::compile(&offline, None)?);
    let (high, errors) = High::gather(&offline, &top_matches(&offline, None, None)?);
    let chunks = errors.or(high)?.resolve()?.compile()?.into_run(None)?.chunks;
    Ok(chunks.iter().map(|chunk| format!("{} {}", chunk.state(), chunk.name())).collect())
}

#[test]
fn pillar_and_a_highstate_compile_from_recorded_answers_alone() {
    let states = highstate(dict! { "network.get_fqdn" => "web1.example" }).unwrap();
    assert_eq!(states, ["pkg.installed app-debian", "host.absent web1.example"]);

    let Errors(errors) = highstate(Dict::new()).unwrap_err();
    assert!(errors.concat().contains("network.get_fqdn: no answer was recorded"), "{errors:?}");
}
