//! Which SLS files the state top files give a host.

use brine_wire::{Result, fail};
use indexmap::IndexMap;

use crate::project::Roots;
use crate::scope::Scope;
use crate::top::{self, Top};

/// SLS names or patterns, by environment.
pub type Matches = IndexMap<String, Vec<String>>;

/// `name` replaces the usual top file. With `saltenv`, only that environment counts.
pub fn top_matches(scope: &Scope, name: Option<&str>, saltenv: Option<&str>) -> Result<Matches> {
    let mut matches = Matches::new();
    for (env, rules) in merged_top(scope, name, saltenv)? {
        for rule in rules.iter().filter(|_| saltenv.is_none_or(|wanted| wanted == env)) {
            for (own_env, name) in if rule.applies(scope)? { &rule.names[..] } else { &[] } {
                let names = matches.entry(own_env.clone().unwrap_or_else(|| env.clone())).or_default();
                if !names.contains(name) {
                    names.push(name.clone());
                }
            }
        }
    }
    Ok(matches)
}

fn merged_top(scope: &Scope, name: Option<&str>, saltenv: Option<&str>) -> Result<Top> {
    const STRATEGY: &str = "top_file_merging_strategy";
    let (files, config) = (&scope.project().files, &scope.project().config);
    let name: String = name.map_or_else(|| config.get_or("state_top", "top.sls"), |name| Ok(name.into()))?;
    let strategy: String = config.get_or(STRATEGY, "merge")?;
    let only = saltenv.map(String::from).or(config.get("state_top_saltenv")?);
    let mut envs: Vec<String> = only.clone().map_or_else(|| files.envs().map(String::from).collect(), |env| vec![env]);
    let order: Vec<String> = config.get("env_order")?.unwrap_or_default();
    envs.sort_by_key(|env| (strategy == "merge" && env != "base", order.iter().position(|other| other == env)));
    if envs.is_empty() {
        envs.push("base".into());
    }

    let (mut merged, mut found) = (Top::new(), false);
    for env in &envs {
        let mut top = top::load(scope, Roots::Files, env, &name)?;
        if top.is_none() && strategy == "same" {
            top = top::load(scope, Roots::Files, &config.get_or::<String>("default_top", "base")?, &name)?;
        }
        found |= top.is_some();
        for (section, rules) in top.unwrap_or_default() {
            let counts = match strategy.as_str() {
                "merge" => env == "base" || only.is_some() || (section == *env && !merged.contains_key(&section)),
                "same" => section == *env,
                "merge_all" => true,
                _ => return Err(config.refuse(STRATEGY, "it must be merge, same or merge_all")),
            };
            if counts {
                merged.entry(section).or_default().extend(rules);
            }
        }
    }
    if !found {
        fail!("there is no {name} in the file_roots of {}; add one, or name an SLS to apply", envs.join(", "));
    }
    Ok(merged)
}
