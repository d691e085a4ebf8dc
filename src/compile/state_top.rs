//! Which SLS files the state top files give a host.

use brine_wire::{Result, fail};
use indexmap::{IndexMap, IndexSet};

use super::CompileContext;
use crate::config::values::TopMerging;
use crate::fileserver::Roots;
use crate::top::{self, Top};

/// SLS names or patterns, by environment.
pub type Matches = IndexMap<String, Vec<String>>;

/// `name` replaces the usual top file. With `saltenv`, only that environment counts.
pub fn top_matches(context: &dyn CompileContext, name: Option<&str>, saltenv: Option<&str>) -> Result<Matches> {
    let mut matches = Matches::new();
    for (env, rules) in merged_top(context, name, saltenv)? {
        if saltenv.is_some_and(|wanted| wanted != env) {
            continue;
        }
        for rule in rules {
            if !rule.applies(context)? {
                continue;
            }
            for item in rule.items {
                let patterns = matches.entry(item.env.unwrap_or_else(|| env.clone())).or_default();
                if !patterns.contains(&item.pattern) {
                    patterns.push(item.pattern);
                }
            }
        }
    }
    for (env, added) in context.added_to_top()? {
        if saltenv.is_none_or(|wanted| wanted == env) {
            let listed = matches.entry(env).or_default();
            let parts = if context.settings().master_tops_first { [&added, &*listed] } else { [&*listed, &added] };
            *listed = parts.into_iter().flatten().cloned().collect::<IndexSet<_>>().into_iter().collect();
        }
    }
    Ok(matches)
}

fn merged_top(context: &dyn CompileContext, name: Option<&str>, saltenv: Option<&str>) -> Result<Top> {
    let settings = context.settings();
    let name = name.unwrap_or(&settings.state_top);
    let strategy = *settings.top_file_merging_strategy.get()?;
    let only_env = saltenv.or(settings.state_top_saltenv.as_deref());
    let envs = match only_env {
        Some(env) => vec![env],
        None => envs_in_order(context, strategy),
    };

    let mut merged = Top::new();
    let mut any_exists = false;
    for &env in &envs {
        let mut top = top::load(context, Roots::Files, env, name)?;
        if top.is_none() && strategy == TopMerging::Same {
            top = top::load(context, Roots::Files, &settings.default_top, name)?;
        }
        any_exists |= top.is_some();
        for (section, rules) in top.unwrap_or_default() {
            let counts = match strategy {
                TopMerging::Merge if env == "base" || only_env.is_some() => true,
                TopMerging::Merge => section == env && !merged.contains_key(&section),
                TopMerging::Same => section == env,
                TopMerging::MergeAll => true,
            };
            if counts {
                merged.entry(section).or_default().extend(rules);
            }
        }
    }
    if !any_exists && settings.master_tops.value.is_empty() {
        fail!("there is no {name} in the file_roots of {}; add one, or name an SLS to apply", envs.join(", "));
    }
    Ok(merged)
}

/// Those that `env_order` leaves out come before those that it lists. Under `merge`, `base` comes first of all.
fn envs_in_order(context: &dyn CompileContext, strategy: TopMerging) -> Vec<&str> {
    let order = &context.settings().env_order;
    let mut envs: Vec<&str> = context.tree(Roots::Files).envs().collect();
    envs.sort_by_key(|env| {
        let waits_for_base = strategy == TopMerging::Merge && *env != "base";
        (waits_for_base, order.iter().position(|listed| listed == env))
    });
    if envs.is_empty() { vec!["base"] } else { envs }
}
