//! Matches `key:subkey:pattern` against grains or pillar. Values compare without regard to case.

use brine_data::regex::{Flags, Regex};
use brine_data::{Dict, Value, glob, traverse};
use brine_wire::Result;

#[derive(Clone, Copy)]
pub enum Comparison {
    Glob,
    Pcre,
    Exact,
}

pub struct DataMatcher {
    parts: Vec<String>,
    delimiter: String,
    comparison: Comparison,
}

impl DataMatcher {
    pub fn new(expression: &str, delimiter: &str, comparison: Comparison) -> Self {
        let parts = traverse::split(expression, delimiter).into_iter().map(String::from).collect();
        Self { parts, delimiter: delimiter.into(), comparison }
    }

    pub fn first_key(&self) -> &str {
        self.parts.first().map_or("", String::as_str)
    }

    pub fn matches(&self, data: &Dict) -> Result<bool> {
        if self.parts.len() < 2 { Ok(false) } else { self.in_dict(data, &self.parts) }
    }

    /// The pattern may hold the delimiter too, so each place is tried as the end of the keys.
    fn in_value(&self, value: &Value, parts: &[String]) -> Result<bool> {
        match value {
            Value::Dict(dict) => self.in_dict(dict, parts),
            Value::List(items) => {
                let indexed = parts.split_first().filter(|(_, rest)| !rest.is_empty());
                let indexed = indexed.and_then(|(index, rest)| Some((traverse::step(value, index)?, rest)));
                self.in_any(indexed.into_iter().chain(items.iter().map(|item| (item, parts))))
            }
            scalar => self.compare(&scalar.to_string(), &parts.join(&self.delimiter)),
        }
    }

    fn in_dict(&self, dict: &Dict, parts: &[String]) -> Result<bool> {
        let whole = parts.join(&self.delimiter);
        // A mapping matches the name of any of its keys.
        if !dict.is_empty() && (whole == "*" || dict.contains_key(whole.as_str())) {
            return Ok(true);
        }
        match parts {
            [] | [_] => Ok(false),
            [any, rest @ ..] if any == "*" => {
                Ok(self.in_dict(dict, rest)? || self.in_any(dict.values().map(|value| (value, rest)))?)
            }
            [key, rest @ ..] => self.in_any(traverse::get(dict, key, "").map(|value| (value, rest))),
        }
    }

    fn in_any<'a>(&self, places: impl IntoIterator<Item = (&'a Value, &'a [String])>) -> Result<bool> {
        for (value, parts) in places {
            if self.in_value(value, parts)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn compare(&self, text: &str, pattern: &str) -> Result<bool> {
        Ok(match self.comparison {
            Comparison::Glob => glob::matches(&pattern.to_lowercase(), &text.to_lowercase()),
            Comparison::Exact => pattern.to_lowercase() == text.to_lowercase(),
            Comparison::Pcre => Regex::with_flags(pattern, Flags { ignore_case: true, ..Flags::default() })?
                .match_start(text)?
                .is_some(),
        })
    }
}
