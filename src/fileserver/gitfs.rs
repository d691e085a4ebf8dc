//! The `gitfs` backend: which environments its remotes make, and what each remote gives to one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use brine_data::regex::Regex;
use brine_data::{Value, glob, suggest};
use brine_wire::{CallError, FromArg, Result};

use super::Mount;
use crate::config::settings::RemoteOptions;
use crate::config::{Config, Located, remotes};
use crate::git::{self, Folder, Node, RefType, Repositories, Repository};
use crate::once::Once;

const BASE: &str = "base";

pub struct Gitfs {
    remotes: Vec<Fetched>,
    /// Each with whether it is only a tag's name.
    envs: BTreeMap<String, bool>,
    mounts: Once<String, Vec<Mount>>,
}

impl Gitfs {
    /// Fetches the remotes, once all their settings are found sound.
    pub fn open(config: &Config, repositories: &Repositories) -> Result<Self> {
        let setting = &config.git.gitfs_remotes;
        let shared = EnvOptions::listed(&config.git.gitfs_saltenv)?;
        if shared.get(BASE).is_some_and(|options| options.reference.is_some()) {
            let problem = "as in Salt, a ref for base has no effect here; set gitfs_base";
            tracing::warn!("{}", config.git.gitfs_saltenv.refuse(problem));
        }
        let mut planned = Vec::new();
        for written in config.gitfs_remotes()? {
            let remote = git::Remote::new(&written).map_err(|error| setting.refuse(error))?;
            let mapping =
                Mapping::new(written.options, &shared).map_err(|error| setting.refuse(error.within(&remote)))?;
            planned.push((remote, mapping));
        }

        let mut gitfs = Self { remotes: Vec::new(), envs: BTreeMap::new(), mounts: Once::default() };
        for (remote, mapping) in planned {
            let repository = repositories.get(&remote).map_err(|error| setting.refuse(error))?;
            let fetched = Fetched { repository, mapping, private: repositories.pillar_roots_in(&remote) };
            for problem in fetched.missing_parts()? {
                tracing::warn!("{}", setting.refuse(format_args!("{remote}: {problem}")));
            }
            for (env, is_tag) in fetched.envs() {
                *gitfs.envs.entry(env).or_insert(true) &= is_tag;
            }
            gitfs.remotes.push(fetched);
        }
        Ok(gitfs)
    }

    pub fn envs(&self) -> impl Iterator<Item = &str> {
        self.envs.keys().map(String::as_str)
    }

    pub fn is_only_a_tag(&self, env: &str) -> bool {
        self.envs.get(env).is_some_and(|is_tag| *is_tag)
    }

    /// In the order of the remotes. `is_in_roots` says whether `file_roots` has the environment.
    pub fn mounts(&self, env: &str, is_in_roots: bool) -> Result<Vec<Mount>> {
        self.mounts.get(env.into(), || {
            let may_be_commit = !env.is_empty() && env.bytes().all(|byte| byte.is_ascii_hexdigit());
            let is_known = may_be_commit || env == BASE || self.envs.contains_key(env);
            let mut mounts = Vec::new();
            for remote in &self.remotes {
                let options = &remote.mapping.options;
                if is_known || options.fallback.is_some() || (is_in_roots && options.all_saltenvs.is_some()) {
                    mounts.extend(remote.mount(env)?);
                }
            }
            Ok(mounts)
        })
    }
}

/// What `saltenv` or `gitfs_saltenv` says of one environment.
#[derive(Clone, Default)]
struct EnvOptions {
    reference: Option<String>,
    root: Option<String>,
    mountpoint: Option<String>,
}

impl EnvOptions {
    fn listed(setting: &Located<Value>) -> Result<BTreeMap<String, Self>> {
        let mut envs = BTreeMap::new();
        for (env, options) in remotes::entries(&setting.value).map_err(|error| setting.refuse(error))? {
            envs.insert(env.to_string(), Self::read(&options).map_err(|error| setting.refuse(error.within(&env)))?);
        }
        Ok(envs)
    }

    fn read(list: &Value) -> Result<Self> {
        let mut options = remotes::entries(list)?;
        remotes::check_names(&options, &["ref", "root", "mountpoint"])?;
        let mut text = |name: &str| {
            Option::<String>::from_arg(options.remove(name).unwrap_or_default())
                .map_err(|expected| CallError::bad_argument(format_args!("{name} must be {expected}")))
        };
        Ok(Self {
            reference: text("ref")?,
            root: text("root")?.as_deref().map(git::folder_path).transpose()?,
            mountpoint: text("mountpoint")?.as_deref().map(git::folder_path).transpose()?,
        })
    }

    fn or(self, other: Self) -> Self {
        Self {
            reference: self.reference.or(other.reference),
            root: self.root.or(other.root),
            mountpoint: self.mountpoint.or(other.mountpoint),
        }
    }
}

/// How one remote's refs and environments go together.
struct Mapping {
    options: RemoteOptions,
    base: String,
    root: String,
    mountpoint: String,
    ref_types: Vec<RefType>,
    /// Its own options for environments, over the shared ones.
    envs: BTreeMap<String, EnvOptions>,
    /// The environments to which its own options give a ref.
    pinned: Vec<String>,
    whitelist: Patterns,
    blacklist: Patterns,
}

impl Mapping {
    fn new(options: RemoteOptions, shared: &BTreeMap<String, EnvOptions>) -> Result<Self> {
        let own = EnvOptions::listed(&options.saltenv)?;
        let base = own.get(BASE).and_then(|base| base.reference.clone()).unwrap_or_else(|| options.base.clone());
        let pinned =
            own.iter().filter(|(_, options)| options.reference.is_some()).map(|(env, _)| env.clone()).collect();
        let mut envs = shared.clone();
        for (env, options) in own {
            let inherited = envs.remove(&env).unwrap_or_default();
            envs.insert(env, options.or(inherited));
        }
        Ok(Self {
            base,
            root: git::folder_path(&options.root.value).map_err(|error| options.root.refuse(error))?,
            mountpoint: git::folder_path(&options.mountpoint.value)
                .map_err(|error| options.mountpoint.refuse(error))?,
            ref_types: RefType::listed(&options.ref_types)?,
            envs,
            pinned,
            whitelist: Patterns::new(&options.saltenv_whitelist.0),
            blacklist: Patterns::new(&options.saltenv_blacklist.0),
            options,
        })
    }

    fn exposes(&self, env: &str) -> bool {
        (self.whitelist.0.is_empty() || self.whitelist.matches(env)) && !self.blacklist.matches(env)
    }

    fn ref_of<'a>(&'a self, env: &'a str) -> Option<&'a str> {
        if !self.exposes(env) {
            return None;
        }
        if let Some(everywhere) = &self.options.all_saltenvs {
            return Some(everywhere);
        }
        if env == BASE {
            return Some(&self.base);
        }
        let mapped = self.envs.get(env).and_then(|options| options.reference.as_deref());
        mapped.or((!self.options.disable_saltenv_mapping).then_some(env))
    }

    fn root_of(&self, env: &str) -> &str {
        self.envs.get(env).and_then(|options| options.root.as_ref()).unwrap_or(&self.root)
    }

    fn mountpoint_of(&self, env: &str) -> &str {
        self.envs.get(env).and_then(|options| options.mountpoint.as_ref()).unwrap_or(&self.mountpoint)
    }

    /// A ref that is given to an environment does not also make one of its own name.
    fn makes_own_env(&self, name: &str) -> bool {
        let is_given = self.envs.values().any(|options| options.reference.as_deref() == Some(name));
        !self.options.disable_saltenv_mapping && name != self.base && !is_given
    }
}

/// Each counts both as a glob and, if it is one, as a regular expression.
struct Patterns(Vec<(String, Option<Regex>)>);

impl Patterns {
    fn new(written: &[String]) -> Self {
        Self(written.iter().map(|text| (text.clone(), Regex::new(&format!(r"\A{text}\Z")).ok())).collect())
    }

    fn matches(&self, env: &str) -> bool {
        let is_found = |regex: &Regex| regex.match_start(env).is_ok_and(|found| found.is_some());
        self.0.iter().any(|(text, regex)| glob::matches(text, env) || regex.as_ref().is_some_and(is_found))
    }
}

struct Fetched {
    repository: Arc<Repository>,
    mapping: Mapping,
    /// Its folders that the git pillar reads.
    private: Vec<String>,
}

impl Fetched {
    /// Each with whether it is only a tag's name.
    fn envs(&self) -> Vec<(String, bool)> {
        let Self { repository, mapping, .. } = self;
        let branches = repository.branches().filter(|_| mapping.ref_types.contains(&RefType::Branch));
        let tags = repository.tags().filter(|_| mapping.ref_types.contains(&RefType::Tag));
        let refs = branches.map(|name| (name.clone(), false)).chain(tags.map(|name| (name.clone(), true)));
        let mut envs: Vec<_> = refs.filter(|(name, _)| mapping.makes_own_env(name)).collect();

        let mapped = mapping.envs.iter().filter(|(_, options)| options.reference.is_some());
        envs.extend(mapped.map(|(env, _)| (env.clone(), false)));
        if self.top_folder(BASE).is_ok_and(|found| found.is_some()) {
            envs.push((BASE.into(), false));
        }
        envs.retain(|(env, _)| mapping.exposes(env));
        envs
    }

    /// The environment's ref, or else the fallback, with its name.
    fn top_folder<'a>(&'a self, env: &'a str) -> Result<Option<(&'a str, Folder)>> {
        let Some(wanted) = self.mapping.ref_of(env) else { return Ok(None) };
        for name in [wanted].into_iter().chain(self.mapping.options.fallback.as_deref()) {
            if let Some(top) = self.repository.top_folder(name, &self.mapping.ref_types)? {
                return Ok(Some((name, top)));
            }
        }
        Ok(None)
    }

    fn mount(&self, env: &str) -> Result<Option<Mount>> {
        let Some((name, top)) = self.top_folder(env)? else { return Ok(None) };
        let Some(Node::Folder(root)) = top.find(self.mapping.root_of(env))? else { return Ok(None) };
        Ok(Some(Mount {
            label: format!("{} at {name}", self.repository),
            root,
            mountpoint: self.mapping.mountpoint_of(env).into(),
            private: self.private.clone(),
        }))
    }

    /// What the settings name and the repository lacks. Salt passes over it in silence, and serves a later remote's files.
    fn missing_parts(&self) -> Result<Vec<String>> {
        let mut problems = Vec::new();
        let named: BTreeSet<_> = self.mapping.pinned.iter().map(String::as_str).chain([BASE]).collect();
        for env in named {
            let Some(wanted) = self.mapping.ref_of(env) else { continue };
            if self.top_folder(env)?.is_none() {
                let known = || self.repository.branches().chain(self.repository.tags());
                let hint = match known().find(|name| *name == "main") {
                    Some(_) if wanted == "master" => "; set `base: main`".into(),
                    _ => suggest::hint(wanted, known()),
                };
                problems.push(format!("it has no ref '{wanted}', so it gives no files to '{env}'{hint}"));
            } else if self.mount(env)?.is_none() {
                let root = self.mapping.root_of(env);
                problems.push(format!("'{wanted}' has no folder '{root}', so it gives no files to '{env}'"));
            }
        }
        Ok(problems)
    }
}
