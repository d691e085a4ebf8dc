//! The part of pillar that comes from `pillar_roots`: the top file, and SLS files with their includes.

use std::collections::HashMap;

use brine_data::{Dict, Value, glob, traverse};
use brine_wire::{Result, fail};

use crate::fileserver::Sls;
use crate::project::Roots;
use crate::scope::Scope;
use crate::top::{self, Top};
use crate::{compile, render};

pub fn compile(scope: &Scope, pillarenv: Option<&str>) -> Result<Dict> {
    let project = scope.project();
    let mut pillar = Dict::new();
    for (env, mut rules) in merged_top(scope, pillarenv)? {
        rules.sort_by_key(|rule| rule.order);
        let mut names: Vec<(String, bool)> = Vec::new();
        for rule in rules {
            for (_, pattern) in if rule.applies(scope)? { &rule.names[..] } else { &[] } {
                match names.iter_mut().find(|(listed, _)| listed == pattern) {
                    Some((_, optional)) => *optional |= rule.ignore_missing,
                    None => names.push((pattern.clone(), rule.ignore_missing)),
                }
            }
        }
        let mut tree = Tree { scope, env: &env, rendered: HashMap::new(), depth: 0 };
        for (pattern, optional) in names {
            for name in project.pillar_files.expand_sls(&env, &pattern)? {
                if !optional || project.pillar_files.find_sls(&env, &name)?.is_some() {
                    project.pillar_sources.merge(&mut pillar, tree.load(&name, Dict::new())?);
                }
            }
        }
    }
    Ok(pillar)
}

/// Where two top files name one target in one environment, the later wins.
fn merged_top(scope: &Scope, pillarenv: Option<&str>) -> Result<Top> {
    let (files, config) = (&scope.project().pillar_files, &scope.project().config);
    if let Some(env) = pillarenv.filter(|env| !files.has_env(env)) {
        fail!("the pillarenv '{env}' is not in pillar_roots{}", brine_data::suggest::hint(env, files.envs()));
    }
    let unmerged = config.raw("pillar_source_merging_strategy").is_some_and(|strategy| strategy == "none");
    let only = pillarenv.or(unmerged.then_some(&scope.saltenv));
    let envs: Vec<&str> = only.map_or_else(|| files.envs().collect(), |env| vec![env]);
    let name: String = config.get_or("state_top", "top.sls")?;
    let mut merged = Top::new();
    for env in if envs.is_empty() { vec!["base"] } else { envs } {
        for (section, rules) in top::load(scope, Roots::Pillar, env, &name)?.unwrap_or_default() {
            let known = merged.entry(section).or_default();
            for rule in rules {
                match known.iter_mut().find(|earlier| earlier.target == rule.target) {
                    Some(earlier) => *earlier = rule,
                    None => known.push(rule),
                }
            }
        }
    }
    merged.retain(|section, _| pillarenv.is_none_or(|env| env == section));
    if let Some(env) = pillarenv.filter(|_| merged.is_empty()) {
        tracing::warn!("{}: the pillarenv '{env}' gives no pillar: its own {name} has no '{env}' section", scope.id());
    }
    let order: Vec<String> = config.get("env_order")?.unwrap_or_default();
    merged.sort_by_cached_key(|section, _| order.iter().position(|env| env == section).unwrap_or(order.len()));
    Ok(merged)
}

struct Tree<'a> {
    scope: &'a Scope,
    env: &'a str,
    /// The own data of each file so far. Including a file again gives this, which also ends a cycle.
    rendered: HashMap<String, Dict>,
    depth: usize,
}

impl Tree<'_> {
    fn load(&mut self, name: &str, defaults: Dict) -> Result<Dict> {
        let project = self.scope.project();
        let Some(sls) = project.pillar_files.find_sls(self.env, name)? else {
            fail!("{}", project.pillar_files.explain_missing_sls(self.env, name));
        };
        if self.depth > compile::MAX_INCLUDE_DEPTH {
            fail!("{}: includes nest more than {} deep", sls.path.display(), compile::MAX_INCLUDE_DEPTH);
        }
        let rendering = |error: brine_wire::CallError| error.within(format_args!("Rendering SLS '{name}' failed"));
        let mut document = render::sls(self.scope, Roots::Pillar, &sls, defaults).map_err(rendering)?;
        let mut own = document.take_mapping()?;
        let includes = own.remove("include").unwrap_or_default();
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
        parts.insert(if project.config.flag("pillar_includes_override_sls") { 0 } else { parts.len() }, own);
        let mut merged = Dict::new();
        merged.ordered = true;
        parts.into_iter().for_each(|part| project.pillar_sources.merge(&mut merged, part));
        Ok(merged)
    }

    /// An item is a name, or a name with `defaults` for its template and a `key` to put its data under.
    fn include(&mut self, from: &Sls, item: &Value) -> Result<Vec<Dict>> {
        let (pattern, options) = item.as_single_entry().unwrap_or((item, &Value::None));
        let pattern = compile::absolute_name(&self.scope.project().pillar_files, from, &pattern.to_string())?;
        let defaults = options.get("defaults").and_then(Value::as_dict);
        let mut parts = Vec::new();
        for name in self.scope.project().pillar_files.expand_sls(self.env, &pattern)? {
            let data = match self.rendered.get(&name) {
                Some(_) if name == from.name && glob::is_pattern(&pattern) => continue,
                Some(data) if defaults.is_none() => data.clone(),
                _ => self.load(&name, defaults.cloned().unwrap_or_default())?,
            };
            parts.push(match options.get("key").filter(|key| key.is_truthy() && !data.is_empty()) {
                Some(key) => {
                    let mut nested = Dict::new();
                    traverse::set(&mut nested, &traverse::split(&key.to_string(), traverse::DELIMITER), data.into());
                    nested
                }
                None => data,
            });
        }
        Ok(parts)
    }
}
