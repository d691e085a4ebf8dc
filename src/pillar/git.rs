//! The `git` pillar: each remote is a pillar tree of one environment, with a top file of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::{Result, fail};

use super::{Origins, PillarContext, tree};
use crate::config::Config;
use crate::config::settings::RemoteOptions;
use crate::fileserver::{FileServer, Mount, Roots};
use crate::git::{self, Node, RefType, Repositories};
use crate::once::Once;
use crate::top;

/// As a branch or an `env`, it stands for the environment of the call.
const OF_THE_CALL: &str = "__env__";
const BASE: &str = "base";

pub struct GitPillar {
    repositories: Arc<Repositories>,
    remotes: Vec<Remote>,
    /// Whether a remote sees the files of the others of its environment.
    includes: bool,
    trees: Once<Call, Vec<Tree>>,
    /// The trees that have been warned of, which is done once for all hosts.
    warned: Once<String, ()>,
}

/// What of a call decides the branches.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Call {
    /// Its `pillarenv`, or else the setting `saltenv`.
    env: String,
    is_pillarenv: bool,
}

struct Remote {
    source: git::Remote,
    branch: String,
    root: String,
    mountpoint: String,
    ref_types: Vec<RefType>,
    options: RemoteOptions,
}

#[derive(Clone)]
struct Tree {
    label: String,
    env: String,
    files: Arc<FileServer>,
}

impl GitPillar {
    /// Fetches nothing, as the command may need no pillar.
    pub fn new(config: &Config, list: &Value, repositories: &Arc<Repositories>) -> Result<Self> {
        let mut remotes = Vec::new();
        for written in config.git_pillar_remotes(list)? {
            let setting = &config.pillar.ext_pillar;
            let source = git::Remote::new(&written).map_err(|error| setting.refuse(error))?;
            let refuse = |error: brine_wire::CallError| setting.refuse(error.within(&source));
            remotes.push(Remote {
                branch: written.branch.unwrap_or_else(|| config.git.git_pillar_branch.clone()),
                root: git::folder_path(&written.options.root.value).map_err(refuse)?,
                mountpoint: git::folder_path(&written.options.mountpoint.value).map_err(refuse)?,
                ref_types: RefType::listed(&written.options.ref_types).map_err(refuse)?,
                options: written.options,
                source,
            });
        }
        let (repositories, includes) = (repositories.clone(), config.git.git_pillar_includes);
        Ok(Self { repositories, remotes, includes, trees: Once::default(), warned: Once::default() })
    }

    pub fn has_env(&self, pillarenv: &str) -> Result<bool> {
        let trees = self.trees(Call { env: pillarenv.into(), is_pillarenv: true });
        Ok(!trees.map_err(|error| error.within("ext_pillar git"))?.is_empty())
    }

    /// Where the files of this call's trees lie.
    pub fn folders(&self, context: &dyn PillarContext, pillarenv: Option<&str>) -> Result<Vec<PathBuf>> {
        Ok(self.trees(Call::of(context, pillarenv))?.iter().flat_map(|tree| tree.files.all_roots().cloned()).collect())
    }

    pub fn load(&self, context: &dyn PillarContext, pillarenv: Option<&str>) -> Result<Dict> {
        let mut pillar = Dict::new();
        for tree in self.trees(Call::of(context, pillarenv))? {
            context
                .sources()
                .merge(&mut pillar, self.compile(context, &tree).map_err(|error| error.within(&tree.label))?);
        }
        Ok(pillar)
    }

    fn compile(&self, context: &dyn PillarContext, tree: &Tree) -> Result<Dict> {
        let Tree { label, env, files } = tree;
        let context = &*context.in_tree(files);
        let name = &context.sources().tops.state_top;
        let found = top::load(context, Roots::Pillar, env, name)?;
        let problem = match &found {
            None => Some(format!("it has no {name}")),
            Some(top) if !top.contains_key(env) => {
                Some(format!("its {name} has no section for its environment, '{env}'"))
            }
            Some(_) => None,
        };
        if let Some(problem) = problem {
            self.warned.get(format!("{label} {env}"), || {
                tracing::warn!("ext_pillar git: {label} gives no pillar: {problem}");
                Ok(())
            })?;
        }
        let mut top = found.unwrap_or_default();
        top.retain(|section, _| section == env);
        let parts_before = context.origins().map_or(0, Origins::count);
        let pillar = tree::compile_top(context, top)?;
        if let Some(origins) = context.origins() {
            // Their paths are in the cache.
            let in_tree = |source: &str| {
                files.all_roots().find_map(|root| Some(Path::new(source).strip_prefix(root).ok()?.to_owned()))
            };
            origins.rename_since(parts_before, |source| {
                format!("{label}, {}", in_tree(source).unwrap_or(source.into()).display())
            });
        }
        Ok(pillar)
    }

    fn trees(&self, call: Call) -> Result<Vec<Tree>> {
        self.trees.get(call.clone(), || {
            let mut mounts = Vec::new();
            for remote in &self.remotes {
                let env = remote.env(&call);
                if !call.is_pillarenv || env == call.env {
                    let Some(mount) = remote.mount(&self.repositories, &call)? else { continue };
                    mounts.push((env, mount.write_out()?, mount));
                }
            }
            let mut trees = Vec::new();
            // As in Salt, a remote with a mountpoint is there only to be included.
            for (position, (env, folder, own)) in
                mounts.iter().enumerate().filter(|(_, (.., own))| own.mountpoint.is_empty())
            {
                let mut layers = vec![folder.clone()];
                for (other_position, (other_env, other, _)) in mounts.iter().enumerate() {
                    if self.includes && other_env == env && other_position != position {
                        layers.push(other.clone());
                    }
                }
                let files = Arc::new(FileServer::of_folders("the git pillar", env, layers));
                trees.push(Tree { label: own.label.clone(), env: env.to_string(), files });
            }
            Ok(trees)
        })
    }
}

impl Call {
    /// As in salt-ssh, the saltenv that counts is the settings', and not one that is given to the call.
    fn of(context: &dyn PillarContext, pillarenv: Option<&str>) -> Self {
        let opts = context.opts();
        Self { env: pillarenv.or(opts.get_str("saltenv")).unwrap_or(BASE).into(), is_pillarenv: pillarenv.is_some() }
    }
}

impl Remote {
    fn wanted_ref<'a>(&'a self, call: &'a Call) -> &'a str {
        match &self.options.all_saltenvs {
            _ if self.branch != OF_THE_CALL => &self.branch,
            Some(everywhere) => everywhere,
            None if call.env == BASE => &self.options.base,
            None => &call.env,
        }
    }

    fn env<'a>(&'a self, call: &'a Call) -> &'a str {
        let is_in_every_env = self.branch == OF_THE_CALL && self.options.all_saltenvs.is_some();
        match self.options.env.as_deref() {
            _ if is_in_every_env => &call.env,
            Some(OF_THE_CALL) => &call.env,
            Some(env) => env,
            None if self.wanted_ref(call) == self.options.base => BASE,
            None => self.wanted_ref(call),
        }
    }

    fn mount(&self, repositories: &Repositories, call: &Call) -> Result<Option<Mount>> {
        let Self { source, root, .. } = self;
        let repository = repositories.get(source)?;
        let wanted = self.wanted_ref(call);
        for name in [wanted].into_iter().chain(self.options.fallback.as_deref()) {
            let Some(top) = repository.top_folder(name, &self.ref_types)? else { continue };
            let label = format!("{source} at {name}");
            let Some(Node::Folder(folder)) = top.find(root)? else {
                fail!("{label}: its root '{root}' is no folder there")
            };
            return Ok(Some(Mount { label, root: folder, mountpoint: self.mountpoint.clone(), private: Vec::new() }));
        }
        // Not every such remote need have every pillarenv. The call fails if no source of pillar has it.
        if self.branch == OF_THE_CALL && call.is_pillarenv && wanted == call.env && self.options.fallback.is_none() {
            tracing::warn!("ext_pillar git: {source} has no ref '{wanted}', and so gives no pillar");
            return Ok(None);
        }
        let hint = brine_data::suggest::hint(wanted, repository.branches().chain(repository.tags()));
        match &self.options.fallback {
            Some(fallback) => fail!("{source} has neither the ref '{wanted}' nor its fallback '{fallback}'{hint}"),
            None => fail!("{source} has no ref '{wanted}' (name one that it has, or set fallback){hint}"),
        }
    }
}
