//! Content that a state gives inline, or names in the pillar or the grains.

use brine_data::Value;
use brine_macros::Params;
use brine_wire::{Args, Result, fail};

use crate::source::{Content, Templating};
use crate::text::encoding::Encoding;
use crate::{Controller, text};

#[derive(Params)]
pub struct Contents {
    contents: Option<Value>,
    contents_pillar: Option<Value>,
    contents_grains: Option<Value>,
    #[default(true)]
    contents_newline: bool,
    #[default(":")]
    contents_delimiter: String,
    encoding: Option<Encoding>,
    #[default("strict")]
    encoding_errors: String,
    #[default(true)]
    allow_empty: bool,
}

/// Where a state's contents may come from.
#[derive(Clone, Copy)]
pub enum Store {
    Pillar,
    Grains,
}

impl Store {
    fn label(self) -> &'static str {
        match self {
            Self::Pillar => "Pillar",
            Self::Grains => "Grain",
        }
    }
}

/// A pillar value or a grain that must exist.
pub fn look_up(controller: &Controller, store: Store, key: &Value, delimiter: &str) -> Result<Value> {
    // Unlike `get`, `item` tells a missing key from any value.
    let function = match store {
        Store::Pillar => "pillar.item",
        Store::Grains => "grains.item",
    };
    let label = store.label();
    let key = key.to_string();
    if key.is_empty() {
        fail!("the {} key is empty", label.to_lowercase());
    }
    let found = controller.call(function, Args::positional([&key]).with("delimiter", delimiter))?.value;
    match found.get(&key) {
        Some(value) => Ok(value.clone()),
        None => fail!("{label} {key} does not exist"),
    }
}

impl Contents {
    /// How many of the three ways to give contents the state uses.
    pub fn count(&self) -> usize {
        [&self.contents, &self.contents_pillar, &self.contents_grains].into_iter().flatten().count()
    }

    /// `name` is for the errors of a template.
    pub fn resolve(
        &self,
        controller: &Controller,
        name: &str,
        template: Option<&Templating>,
    ) -> Result<Option<Content>> {
        let value = self.value(controller)?;
        if !self.allow_empty && self.count() > 0 && !value.is_truthy() {
            fail!("the contents are empty; set allow_empty to True to allow the managed file to be empty");
        }
        let parts = match value {
            Value::None => return Ok(None),
            Value::List(items) if items.is_empty() => fail!("the contents are an empty list; use '' for an empty file"),
            Value::List(items) => items,
            Value::Bytes(bytes) => match Value::from_bytes(bytes) {
                Value::Bytes(_) if template.is_some() => {
                    fail!("the contents are binary data, and cannot be a template")
                }
                Value::Bytes(bytes) => return Ok(Some(Content::Bytes(bytes))),
                text => vec![text],
            },
            other => vec![other],
        };

        let joined = self.join(&parts);
        let content = match template {
            Some(template) => template.render_text(controller, name, joined)?,
            None => Content::Bytes(joined.into_bytes()),
        };
        let Some(encoding) = self.encoding else { return Ok(Some(content)) };
        let encoded = encoding.encode(&text::decode(&content.read(controller)?), &self.encoding_errors)?;
        Ok(Some(Content::Bytes(encoded)))
    }

    /// Ends each line of each part with `\n`, and the last one only under `contents_newline`.
    fn join(&self, parts: &[Value]) -> String {
        let mut joined = String::new();
        for part in parts {
            for line in text::split_lines(&part.to_string()) {
                joined.push_str(line);
                joined.push('\n');
            }
        }
        if !self.contents_newline {
            joined.truncate(text::without_ending(&joined).len());
        }
        joined
    }

    fn value(&self, controller: &Controller) -> Result<Value> {
        let (store, keys) = match (&self.contents_pillar, &self.contents_grains) {
            (Some(keys), _) => (Store::Pillar, keys),
            (_, Some(keys)) => (Store::Grains, keys),
            _ => return Ok(self.contents.clone().unwrap_or_default()),
        };
        let Some(keys) = keys.as_list() else { return look_up(controller, store, keys, &self.contents_delimiter) };
        if keys.is_empty() {
            fail!("the list of {} keys is empty; use contents: '' for an empty file", store.label().to_lowercase());
        }

        let mut parts = Vec::new();
        for key in keys {
            match look_up(controller, store, key, &self.contents_delimiter)? {
                Value::None => fail!("{} {key} has no value", store.label()),
                value => parts.push(value.to_string()),
            }
        }
        Ok(parts.join("\n").into())
    }
}
