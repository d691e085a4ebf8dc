//! Top files, which say what SLS files a host gets, for states and for pillar.

use std::collections::HashSet;

use brine_data::{Dict, Value, dict};
use brine_wire::{CallError, ErrorKind, FromArg, Result, fail};
use indexmap::IndexMap;

use crate::fileserver::{Roots, Url};
use crate::matching::{Subject, Syntax};
use crate::render::{self, Document, Place, RenderContext, Source};

/// The rules of each environment.
pub type Top = IndexMap<String, Vec<Rule>>;

/// One target, with what its hosts get.
#[derive(Clone)]
pub struct Rule {
    pub target: String,
    /// Salt's `tgt_type`.
    kind: String,
    pub items: Vec<Item>,
    pub order: i64,
    pub ignore_missing: bool,
    place: Place,
}

#[derive(Clone)]
pub struct Item {
    /// Where it names another environment than the rule's.
    pub env: Option<String>,
    /// The name of an SLS, or a glob of such names.
    pub pattern: String,
}

impl Rule {
    pub fn applies(&self, subject: &dyn Subject) -> Result<bool> {
        let located = |error: CallError| error.within(self.place.of_word(&self.target));
        match Syntax::new(subject.nodegroups()).parse(&self.kind, &Value::from(&self.target)) {
            Ok(matcher) => matcher.matches(subject).map_err(located),
            // Top files outlive the groups that they name, and Salt lets such an entry match nothing.
            Err(error) if error.kind == ErrorKind::UnknownNodegroup => {
                tracing::warn!("{}; the entry matches no host", located(error));
                Ok(false)
            }
            Err(error) => Err(located(error)),
        }
    }

    fn parse(target: &Value, items: &Value, place: &Place) -> Result<Self> {
        let mut rule = Self {
            target: target.to_string(),
            kind: "compound".into(),
            items: Vec::new(),
            order: 0,
            ignore_missing: false,
            place: place.clone(),
        };
        for item in items.as_items().iter().filter(|item| !item.is_none()) {
            match item.as_single_entry() {
                Some((key, value)) => rule.add_pair(key.to_string(), value)?,
                None if item.is_container() => return Err(rule.refuse("each item", "the name of an SLS")),
                None => rule.items.push(Item { env: None, pattern: item.to_string() }),
            }
        }
        Ok(rule)
    }

    /// An option of the rule, or else an environment with an SLS in it.
    fn add_pair(&mut self, key: String, value: &Value) -> Result<()> {
        match key.as_str() {
            "match" => self.kind = value.to_string(),
            "ignore_missing" => self.ignore_missing = value.is_truthy(),
            "order" => self.order = i64::from_arg(value.clone()).map_err(|expected| self.refuse(&key, &expected))?,
            _ => {
                if value.is_container() {
                    return Err(self.refuse(&key, "the name of an SLS"));
                }
                self.items.push(Item { env: Some(key), pattern: value.to_string() });
            }
        }
        Ok(())
    }

    fn refuse(&self, what: &str, expected: &str) -> CallError {
        let place = self.place.of_word(&self.target);
        CallError::failed(format_args!("{place}: under '{}', {what} must be {expected}", self.target))
    }
}

/// The top file of one environment, with the files that it includes. `None` where there is none.
pub fn load(context: &dyn RenderContext, roots: Roots, env: &str, name: &str) -> Result<Option<Top>> {
    let files = context.tree(roots);
    let url = Url::new(env, name.strip_prefix("salt://").unwrap_or(name))?;
    let Some(path) = files.find(&url)? else { return Ok(None) };

    let mut top = Top::new();
    let mut pending = vec![(url, path)];
    let mut seen = HashSet::new();
    while let Some((url, path)) = pending.pop() {
        if !seen.insert(url.path.clone()) {
            continue;
        }
        let source = Source::of_roots(context, roots, &url, &path)?;
        let mut document = render::document(context, source, None, dict! { "sls" => "" })?;
        let mut sections = document.take_mapping()?;
        // They go on the stack backwards, so that the first is read first.
        for pattern in sections.remove("include").unwrap_or_default().as_items().iter().rev() {
            for name in files.expand_sls(env, &pattern.to_string())?.iter().rev() {
                match files.find_sls(env, name)? {
                    Some(sls) => pending.push((sls.url, sls.path)),
                    None => fail!("{}: {}", path.display(), files.explain_missing_sls(env, name)),
                }
            }
        }
        add_sections(&mut top, sections, &document)?;
    }
    Ok(Some(top))
}

fn add_sections(top: &mut Top, sections: Dict, document: &Document) -> Result<()> {
    for (section, targets) in sections {
        let place = document.place_of(&section);
        let Ok(targets) = Option::<Dict>::from_arg(targets) else {
            fail!("{place}: the environment '{section}' must map targets to lists of SLS names");
        };
        let rules = top.entry(section.to_string()).or_default();
        for (target, items) in targets.unwrap_or_default() {
            rules.push(Rule::parse(&target, &items, &place)?);
        }
    }
    Ok(())
}
