//! Pillar from a tree, in `pillar_roots` or in git: the top file, and SLS files with their includes.

use std::collections::HashMap;

use brine_data::{Dict, Value, glob, suggest, traverse};
use brine_wire::{Result, fail};
use indexmap::IndexMap;

use super::external::External;
use super::{Part, PillarContext};
use crate::fileserver::{FileServer, MAX_INCLUDE_DEPTH, Roots, Sls};
use crate::render;
use crate::top::{self, Rule, Top};

pub fn compile(context: &dyn PillarContext, pillarenv: Option<&str>) -> Result<Dict> {
    compile_top(context, merged_top(context, pillarenv)?)
}

/// What a top file gives the host.
pub fn compile_top(context: &dyn PillarContext, top: Top) -> Result<Dict> {
    let files = context.tree(Roots::Pillar);
    let mut names_by_env = Vec::new();
    for (env, rules) in top {
        let mut names = Vec::new();
        for (pattern, may_be_missing) in patterns_for_host(context, rules)? {
            for name in files.expand_sls(&env, &pattern)? {
                if !may_be_missing || files.find_sls(&env, &name)?.is_some() {
                    names.push(name);
                }
            }
        }
        if let Some(origins) = context.origins() {
            origins.add_to_top(&env, names.iter().cloned());
        }
        names_by_env.push((env, names));
    }

    let mut pillar = Dict::new();
    for (env, names) in names_by_env {
        let mut loader = Loader { context, files, env: &env, rendered: HashMap::new(), depth: 0 };
        for name in names {
            let Loaded { data, parts } = loader.load(&name, Dict::new())?;
            if let Some(origins) = context.origins() {
                origins.add_merged(data.clone(), parts);
            }
            context.sources().merge(&mut pillar, data);
        }
    }
    Ok(pillar)
}

/// Each name or glob that the rules give the host, with whether any of them lets it be missing.
fn patterns_for_host(context: &dyn PillarContext, mut rules: Vec<Rule>) -> Result<IndexMap<String, bool>> {
    rules.sort_by_key(|rule| rule.order);
    let mut patterns = IndexMap::new();
    for rule in rules {
        if !rule.applies(context)? {
            continue;
        }
        for item in rule.items {
            *patterns.entry(item.pattern).or_default() |= rule.ignore_missing;
        }
    }
    Ok(patterns)
}

fn merged_top(context: &dyn PillarContext, pillarenv: Option<&str>) -> Result<Top> {
    let tops = &context.sources().tops;
    let mut merged = Top::new();
    for env in envs_to_read(context, pillarenv)? {
        for (section, rules) in top::load(context, Roots::Pillar, env, &tops.state_top)?.unwrap_or_default() {
            add_rules(merged.entry(section).or_default(), rules);
        }
    }
    if let Some(env) = pillarenv {
        merged.retain(|section, _| section == env);
        if merged.is_empty() && !is_in_git(context, env)? {
            let cause = format!("its own {} has no '{env}' section", tops.state_top);
            tracing::warn!("{}: the pillarenv '{env}' gives no pillar: {cause}", context.id());
        }
    }
    let order = &tops.env_order;
    merged.sort_by_cached_key(|section, _| order.iter().position(|env| env == section).unwrap_or(order.len()));
    Ok(merged)
}

/// The environments whose top files count.
fn envs_to_read<'a>(context: &'a dyn PillarContext, pillarenv: Option<&'a str>) -> Result<Vec<&'a str>> {
    let files = context.tree(Roots::Pillar);
    if let Some(env) = pillarenv {
        if !files.has_env(env) && !is_in_git(context, env)? {
            let has_git = context.sources().external.iter().any(|source| source.as_git().is_some());
            let places = if has_git { "pillar_roots or the git pillar" } else { "pillar_roots" };
            fail!("the pillarenv '{env}' is not in {places}{}", suggest::hint(env, files.envs()));
        }
        return Ok(vec![env]);
    }
    if context.sources().settings.pillar_source_merging_strategy.keeps_to_one_env {
        return Ok(vec![context.saltenv()]);
    }
    let all: Vec<_> = files.envs().collect();
    Ok(if all.is_empty() { vec!["base"] } else { all })
}

fn is_in_git(context: &dyn PillarContext, pillarenv: &str) -> Result<bool> {
    for git in context.sources().external.iter().filter_map(External::as_git) {
        if git.has_env(pillarenv)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Where two top files name one target in one environment, the later wins.
fn add_rules(known: &mut Vec<Rule>, rules: Vec<Rule>) {
    for rule in rules {
        match known.iter_mut().find(|earlier| earlier.target == rule.target) {
            Some(earlier) => *earlier = rule,
            None => known.push(rule),
        }
    }
}

/// Loads the SLS files of one environment.
struct Loader<'a> {
    context: &'a dyn PillarContext,
    files: &'a FileServer,
    env: &'a str,
    /// The own data of each file so far. Including a file again gives this, which also ends a cycle.
    rendered: HashMap<String, Loaded>,
    depth: usize,
}

#[derive(Clone, Default)]
struct Loaded {
    data: Dict,
    /// What each file has given to it, where origins are wanted.
    parts: Vec<Part>,
}

impl Loader<'_> {
    /// A file's own data, merged with that of its includes. `defaults` are variables for its template.
    fn load(&mut self, name: &str, defaults: Dict) -> Result<Loaded> {
        let Some(sls) = self.files.find_sls(self.env, name)? else {
            fail!("{}", self.files.explain_missing_sls(self.env, name));
        };
        if self.depth > MAX_INCLUDE_DEPTH {
            fail!("{}: includes nest more than {MAX_INCLUDE_DEPTH} deep", sls.path.display());
        }
        let mut document = render::sls(self.context, Roots::Pillar, &sls, defaults)
            .map_err(|error| error.within(format_args!("Rendering SLS '{name}' failed")))?;
        let mut own_data = document.take_mapping()?;
        let includes = own_data.remove("include").unwrap_or_default();
        let part = |_| Part { source: sls.path.display().to_string(), data: own_data.clone() };
        let own = Loaded { parts: Vec::from_iter(self.context.origins().map(part)), data: own_data };
        self.rendered.insert(name.into(), own.clone());
        if !matches!(includes, Value::List(_) | Value::None) {
            fail!("{}: include must be a list", document.place_of(&"include".into()));
        }

        let mut parts = Vec::new();
        self.depth += 1;
        for item in includes.as_items() {
            let included = self.include(&sls, item);
            parts.extend(included.map_err(|error| error.within(format_args!("included from {}", sls.path.display())))?);
        }
        self.depth -= 1;

        let sources = self.context.sources();
        if sources.settings.pillar_includes_override_sls {
            parts.insert(0, own);
        } else {
            parts.push(own);
        }
        let mut merged = Loaded::default();
        merged.data.ordered = true;
        for loaded in parts {
            sources.merge(&mut merged.data, loaded.data);
            merged.parts.extend(loaded.parts);
        }
        Ok(merged)
    }

    /// An item is a name, or a name with `defaults` for its template and a `key` to put its data under.
    fn include(&mut self, from: &Sls, item: &Value) -> Result<Vec<Loaded>> {
        let (pattern, options) = item.as_single_entry().unwrap_or((item, &Value::None));
        let pattern = self.files.included_name(from, &pattern.to_string())?;
        let defaults = options.get("defaults").and_then(Value::as_dict);
        let key = options.get("key").filter(|key| key.is_truthy());

        let mut parts = Vec::new();
        for name in self.files.expand_sls(self.env, &pattern)? {
            let mut loaded = match self.rendered.get(&name) {
                // A glob may match the file that it stands in.
                Some(_) if name == from.name && glob::is_pattern(&pattern) => continue,
                Some(loaded) if defaults.is_none() => loaded.clone(),
                _ => self.load(&name, defaults.cloned().unwrap_or_default())?,
            };
            if let Some(key) = key {
                let all = loaded.parts.iter_mut().map(|part| &mut part.data).chain([&mut loaded.data]);
                for data in all.filter(|data| !data.is_empty()) {
                    *data = nested_under(&key.to_string(), std::mem::take(data));
                }
            }
            parts.push(loaded);
        }
        Ok(parts)
    }
}

/// A key such as `a:b` gives one level for each of its parts.
fn nested_under(key: &str, data: Dict) -> Dict {
    let mut nested = Dict::new();
    traverse::set(&mut nested, &traverse::split(key, traverse::DELIMITER), data.into());
    nested
}
