//! A path that differs from host to host, such as `secret/hosts/{minion}` or `secret/roles/{pillar[roles]}`.

use brine_data::{Dict, Value, traverse};
use brine_wire::{CallError, Result, fail};

/// Lists in pillar multiply, and each path is a request.
const MAX_PATHS: usize = 1000;

#[derive(Clone)]
pub struct Pattern {
    written: String,
    parts: Vec<Part>,
}

#[derive(Clone)]
enum Part {
    Text(String),
    Minion,
    /// The keys that lead to a value.
    Pillar(Vec<String>),
}

impl Pattern {
    pub fn parse(written: &str) -> Result<Self> {
        let refuse = |problem: &str| CallError::bad_argument(format_args!("the path '{written}' {problem}"));
        let mut parts = Vec::new();
        let mut rest = written;
        while let Some((text, opened)) = rest.split_once('{') {
            let (field, after) = opened.split_once('}').ok_or_else(|| refuse("lacks a }"))?;
            let unknown = || refuse(&format!("has {{{field}}}, and may have only {{minion}} and {{pillar[KEY]}}"));
            parts.push(Part::Text(text.into()));
            parts.push(Part::of_field(field).ok_or_else(unknown)?);
            rest = after;
        }
        parts.push(Part::Text(rest.into()));
        Ok(Self { written: written.into(), parts })
    }

    /// The text before its first field, if it has one.
    pub fn fixed_start(&self) -> Option<&str> {
        self.written.split_once('{').map(|(start, _)| start)
    }

    pub fn uses_pillar(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Pillar(_)))
    }

    /// A list or a mapping in pillar gives a path for each item or key. As in Salt, a key that it lacks gives none.
    pub fn expand(&self, id: &str, pillar: &Dict) -> Result<Vec<String>> {
        let mut paths = vec![String::new()];
        for part in &self.parts {
            let choices = match part {
                Part::Text(text) => vec![text.clone()],
                Part::Minion => vec![self.name(&id.into(), "the host's id")?],
                Part::Pillar(keys) => self.names_in_pillar(id, pillar, keys)?,
            };
            if paths.len().saturating_mul(choices.len()) > MAX_PATHS {
                fail!("'{}' gives more than the limit of {MAX_PATHS} paths", self.written);
            }
            let longer = paths.iter().flat_map(|start| choices.iter().map(move |choice| format!("{start}{choice}")));
            paths = longer.collect();
        }
        Ok(paths)
    }

    fn names_in_pillar(&self, id: &str, pillar: &Dict, keys: &[String]) -> Result<Vec<String>> {
        let what = format!("the pillar value '{}'", keys.join(":"));
        let found = keys.split_first().and_then(|(first, others)| {
            others.iter().try_fold(pillar.get(first.as_str())?, |value, key| traverse::step(value, key))
        });
        match found {
            None | Some(Value::None) => {
                tracing::warn!("{id}: '{}' gives no path, as {what} is not set", self.written);
                Ok(Vec::new())
            }
            Some(Value::Dict(mapping)) => mapping.keys().map(|key| self.name(key, &what)).collect(),
            Some(value) => value.as_items().iter().map(|item| self.name(item, &what)).collect(),
        }
    }

    /// Pillar may repeat a grain, so a value stands for one name and can lead nowhere else.
    fn name(&self, value: &Value, what: &str) -> Result<String> {
        let name = value.to_string();
        let steers = |c: char| c.is_control() || "/\\?#%*[".contains(c);
        if value.is_container() || matches!(name.as_str(), "" | "." | "..") || name.contains(steers) {
            let rule = "it must be one name: not empty, . or .., and without / \\ ? # % * [";
            fail!("{what} cannot stand in '{}', as {rule}", self.written);
        }
        Ok(name)
    }
}

impl Part {
    fn of_field(field: &str) -> Option<Self> {
        if field == "minion" {
            return Some(Self::Minion);
        }
        let keys = field.strip_prefix("pillar[")?.strip_suffix(']')?;
        Some(Self::Pillar(keys.split("][").map(String::from).collect()))
    }
}
