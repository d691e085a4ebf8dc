//! Top files, which say what SLS files a host gets, for states and for pillar.

use std::collections::HashSet;

use brine_data::{Dict, Value, dict};
use brine_wire::{CallError, ErrorKind, FromArg, Result, fail};
use indexmap::IndexMap;

use crate::fileserver::Url;
use crate::matching::Syntax;
use crate::project::Roots;
use crate::render::{self, Place, Source};
use crate::scope::Scope;

/// The rules of each environment.
pub type Top = IndexMap<String, Vec<Rule>>;

#[derive(Clone)]
pub struct Rule {
    pub target: String,
    kind: String,
    /// Each name, with its own environment if it has one.
    pub names: Vec<(Option<String>, String)>,
    pub order: i64,
    pub ignore_missing: bool,
    place: Place,
}

impl Rule {
    pub fn applies(&self, scope: &Scope) -> Result<bool> {
        let located = |error: CallError| error.within(self.place.of_word(&self.target));
        match Syntax::new(scope.fleet.nodegroups()).parse(&self.kind, &Value::from(&self.target)) {
            Ok(matcher) => matcher.matches(scope).map_err(located),
            // Top files outlive the groups that they name, and Salt lets such an entry match nothing.
            Err(error) if error.kind == ErrorKind::UnknownNodegroup => {
                tracing::warn!("{}; the entry matches no host", located(error));
                Ok(false)
            }
            Err(error) => Err(located(error)),
        }
    }

    fn parse(target: &Value, items: Value, place: &Place) -> Result<Self> {
        let (target, kind, place) = (target.to_string(), "compound".into(), place.clone());
        let mut rule = Self { target, kind, names: Vec::new(), order: 0, ignore_missing: false, place };
        for item in items.as_items().iter().filter(|item| !item.is_none()) {
            match (item.as_single_entry().map(|(key, value)| (key.to_string(), value)), item) {
                (Some((key, value)), _) => match key.as_str() {
                    "match" => rule.kind = value.to_string(),
                    "ignore_missing" => rule.ignore_missing = value.is_truthy(),
                    "order" => rule.order = i64::from_arg(value.clone()).map_err(|kind| rule.refuse(&key, &kind))?,
                    _ if value.is_container() => return Err(rule.refuse(&key, "the name of an SLS")),
                    _ => rule.names.push((Some(key), value.to_string())),
                },
                (None, Value::Dict(_) | Value::List(_)) => return Err(rule.refuse("each item", "the name of an SLS")),
                (None, name) => rule.names.push((None, name.to_string())),
            }
        }
        Ok(rule)
    }

    fn refuse(&self, what: &str, expected: &str) -> CallError {
        let (place, target) = (self.place.of_word(&self.target), &self.target);
        CallError::failed(format_args!("{place}: under '{target}', {what} must be {expected}"))
    }
}

/// The top file of one environment, with the files that it includes. `None` where there is none.
pub fn load(scope: &Scope, roots: Roots, env: &str, name: &str) -> Result<Option<Top>> {
    let files = scope.project().tree(roots);
    let url = Url::new(env, name.strip_prefix("salt://").unwrap_or(name))?;
    let Some(path) = files.find(&url)? else { return Ok(None) };
    let (mut top, mut pending, mut seen) = (Top::new(), vec![(url, path)], HashSet::new());
    while let Some((url, path)) = pending.pop() {
        if !seen.insert(url.path.clone()) {
            continue;
        }
        let source = Source::read(roots, env, &url.path, &path)?;
        let mut document = render::document(scope, source, None, dict! { "sls" => "" })?;
        let mut sections = document.take_mapping()?;
        for pattern in sections.remove("include").unwrap_or_default().as_items().iter().rev() {
            for name in files.expand_sls(env, &pattern.to_string())?.iter().rev() {
                match files.find_sls(env, name)? {
                    Some(sls) => pending.push((sls.url, sls.path)),
                    None => fail!("{}: {}", path.display(), files.explain_missing_sls(env, name)),
                }
            }
        }
        for (section, targets) in sections {
            let place = document.place_of(&section);
            let Ok(targets) = Option::<Dict>::from_arg(targets) else {
                fail!("{place}: the environment '{section}' must map targets to lists of SLS names");
            };
            let rules = top.entry(section.to_string()).or_default();
            for (target, items) in targets.unwrap_or_default() {
                rules.push(Rule::parse(&target, items, &place)?);
            }
        }
    }
    Ok(Some(top))
}
