//! The arguments of a call, and how words on a command line become them.

use brine_data::{Dict, Value, json, yaml};
use serde::{Deserialize, Serialize};

/// The key by which Salt marks a mapping in a list of arguments as the call's keywords.
const KEYWORDS_MARK: &str = "__kwarg__";

/// Only what the user gave. The function's name and the engine's bookkeeping travel elsewhere.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Args {
    pub positional: Vec<Value>,
    pub keywords: Dict,
}

impl Args {
    pub fn positional(values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self { positional: values.into_iter().map(Into::into).collect(), keywords: Dict::new() }
    }

    pub fn keywords(keywords: Dict) -> Self {
        Self { positional: Vec::new(), keywords }
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.keywords.insert(key, value);
        self
    }

    /// Takes out the name of a function that these are for: the first positional, or only failing that, the keyword
    /// `key`. So that function may have an argument called `key` too.
    pub fn split_off_name(mut self, key: &str) -> crate::Result<(String, Self)> {
        let name = if self.positional.is_empty() { self.keywords.remove(key) } else { Some(self.positional.remove(0)) };
        let name =
            name.ok_or_else(|| crate::CallError::bad_argument(format_args!("the argument '{key}' is missing")))?;
        Ok((name.to_string(), self))
    }

    /// Sorts words into values and `key=value` pairs, and types each by Salt's rules.
    pub fn from_words(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut args = Self::default();
        for word in words {
            match split_keyword(word.as_ref()) {
                Some((key, value)) => {
                    args.keywords.insert(key, typed_word(value));
                }
                None => args.positional.push(typed_word(word.as_ref())),
            }
        }
        args
    }

    /// Reads the `arg` list of a published job, in which text is a command-line word and other values are typed.
    pub fn from_published(items: &[Value]) -> Self {
        let mut args = Self::default();
        for item in items {
            if let Some((key, word)) = item.as_str().and_then(split_keyword) {
                args.keywords.insert(key, typed_word(word));
            } else if let Value::Dict(keywords) = item
                && keywords.flag(KEYWORDS_MARK)
            {
                args.keywords.extend(keywords.clone());
            } else {
                args.positional.push(item.clone());
            }
        }
        args.keywords.remove(KEYWORDS_MARK);
        args
    }

    /// Reads the list form of an SLS, in which a mapping holds keywords and anything else is positional.
    pub fn from_list(items: &[Value]) -> Self {
        let mut args = Self::default();
        for item in items {
            match item {
                Value::Dict(keywords) => args.keywords.extend(keywords.clone()),
                other => args.positional.push(other.clone()),
            }
        }
        args
    }
}

fn split_keyword(word: &str) -> Option<(&str, &str)> {
    let (key, value) = word.split_once('=')?;
    let starts_well = key.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let is_name = starts_well && key.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    (is_name && !value.starts_with('=')).then_some((key, value))
}

/// A word is read as YAML where that gives a scalar or an explicit `[..]` or `{..}`, and stays text otherwise.
pub fn typed_word(word: &str) -> Value {
    let digits_only = word.chars().all(|c| c.is_ascii_digit() || c == '_');
    let only_syntax = matches!(word.trim(), "" | "|" | "!" | "---");
    if only_syntax || (digits_only && word.contains('_')) || word.contains(['\t', '\r', '\n']) {
        return word.into();
    }
    match yaml::load(word) {
        // YAML would drop what follows the `#` as a comment.
        Ok(Value::None | Value::Str(_)) if word.contains('#') => word.into(),
        Ok(_) if word == "None" => Value::None,
        Ok(Value::Dict(_)) if !word.starts_with('{') => word.into(),
        Ok(Value::List(_)) if !word.starts_with('[') => word.into(),
        Ok(value) => value,
        Err(_) => word.into(),
    }
}

/// A value as it would be typed.
pub fn spelt_word(value: &Value) -> String {
    value.as_str().map_or_else(|| json::dump(value, &json::Style::default()), String::from)
}
