//! Builds a value from the parser's events.
//!
//! No message quotes a value, an alias or a tag, as an unquoted password can be read as any of them.

use std::collections::HashMap;

use super::events::{BYTES_PER_WEIGHT, Events, MAX_ALIASED};
use super::libyaml::Event;
use super::scalar::decode_binary;
use super::{Error, plain_scalar};
use crate::{Dict, MAX_DEPTH, Value};

const UNKNOWN_TAG: &str = "this tag is unknown; put a value that starts with ! in quotes";

/// An empty document gives `None`.
pub fn load(text: &str) -> Result<Value, Error> {
    load_with_lines(text).map(|(value, _)| value)
}

/// Also gives the line of each top-level key.
pub fn load_with_lines(text: &str) -> Result<(Value, HashMap<Value, usize>), Error> {
    let mut loader = Loader {
        events: Events::new(text)?,
        anchors: HashMap::new(),
        key_lines: HashMap::new(),
        weight: 0,
        aliased: 0,
    };
    let Some(event) = loader.events.start_document()? else { return Ok((Value::None, loader.key_lines)) };
    let document = loader.node(event, 0)?;
    loader.events.expect_end("a second document starts here; a file holds only one")?;
    Ok((document, loader.key_lines))
}

struct Loader<'a> {
    events: Events<'a>,
    anchors: HashMap<String, Anchored>,
    key_lines: HashMap<Value, usize>,
    /// The weight of all that was built so far. See [`BYTES_PER_WEIGHT`].
    weight: usize,
    /// The part of that weight which aliases copied.
    aliased: usize,
}

/// A mapping that a `<<` key merges in.
struct MergeSource {
    value: Value,
    line: usize,
}

struct Anchored {
    value: Value,
    weight: usize,
}

impl Loader<'_> {
    fn node(&mut self, event: Event, depth: usize) -> Result<Value, Error> {
        if depth > MAX_DEPTH {
            return Err(self.too_deep());
        }
        let weight_before = self.weight;
        self.weight += 1;

        let (anchor, value) = match event {
            Event::Alias(name) => return self.alias(&name, depth),
            Event::Scalar { anchor, tag, text, plain } => {
                self.weight += text.len() / BYTES_PER_WEIGHT;
                (anchor, scalar(tag.as_deref(), text, plain).map_err(|problem| self.events.error(problem))?)
            }
            Event::SequenceStart { anchor, tag } => {
                self.check_tag(tag, &["seq", "omap", "pairs"])?;
                (anchor, self.sequence(depth)?)
            }
            Event::MappingStart { anchor, tag } => {
                self.check_tag(tag, &["map", "omap"])?;
                (anchor, self.mapping(depth)?.into())
            }
            _ => return Err(self.events.error("a value is missing")),
        };

        if let Some(name) = anchor {
            let anchored = Anchored { value: value.clone(), weight: self.weight - weight_before };
            if self.anchors.insert(name, anchored).is_some() {
                return Err(self
                    .events
                    .error("this anchor is defined twice; put a value that starts with & in quotes"));
            }
        }
        Ok(value)
    }

    fn too_deep(&self) -> Error {
        self.events.error(format!("the data nests more than {MAX_DEPTH} levels deep"))
    }

    fn check_tag(&self, tag: Option<String>, allowed: &[&str]) -> Result<(), Error> {
        match tag {
            Some(tag) if tag != "!" && !allowed.contains(&short_tag(&tag)) => Err(self.events.error(UNKNOWN_TAG)),
            _ => Ok(()),
        }
    }

    fn alias(&mut self, name: &str, depth: usize) -> Result<Value, Error> {
        let Some(anchored) = self.anchors.get(name) else {
            return Err(self
                .events
                .error("this alias has no finished anchor before it; put a value that starts with * in quotes"));
        };
        self.weight += anchored.weight;
        self.aliased += anchored.weight;
        if self.aliased > MAX_ALIASED {
            return Err(self.events.error(format!("aliases expand to more than {MAX_ALIASED} values")));
        }
        if depth + height(&anchored.value) > MAX_DEPTH {
            return Err(self.too_deep());
        }
        Ok(anchored.value.clone())
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, Error> {
        let mut items = Vec::new();
        while let Some(event) = self.events.next_member()? {
            items.push(self.node(event, depth + 1)?);
        }
        Ok(Value::List(items))
    }

    fn mapping(&mut self, depth: usize) -> Result<Dict, Error> {
        let mut written = Dict::new();
        let mut sources = Vec::new();
        while let Some(event) = self.events.next_member()? {
            let line = self.events.line;
            let key = match event {
                Event::Scalar { ref text, plain: true, tag: None, .. } if text == "<<" => {
                    let merged = self.next_node(depth + 1)?;
                    for source in merged.as_items().iter().rev() {
                        sources.push(MergeSource { value: source.clone(), line });
                    }
                    continue;
                }
                // A bare `=` is refused as a value, but is plain text as a key.
                Event::Scalar { ref text, plain: true, tag: None, .. } if text == "=" => "=".into(),
                event => self.node(event, depth + 1)?,
            };

            let value = self.next_node(depth + 1)?;
            if depth == 0 {
                self.key_lines.insert(key.clone(), line);
            }
            insert_new(&mut written, key, value, line)?;
        }
        if sources.is_empty() { Ok(written) } else { with_merged(written, sources) }
    }

    fn next_node(&mut self, depth: usize) -> Result<Value, Error> {
        let event = self.events.next()?;
        self.node(event, depth)
    }
}

/// A key that the mapping itself writes wins over a merged one. A key that two sources bring is an error.
fn with_merged(written: Dict, sources: Vec<MergeSource>) -> Result<Dict, Error> {
    let mut all = Dict::new();
    for MergeSource { value, line } in sources {
        let Value::Dict(source) = value else {
            return Err(Error { line, problem: format!("<< takes mappings, not {}", value.kind()) });
        };
        for (key, value) in source {
            if !written.contains_key(&key) {
                insert_new(&mut all, key, value, line)?;
            }
        }
    }
    all.extend(written);
    Ok(all)
}

fn insert_new(dict: &mut Dict, key: Value, value: Value, line: usize) -> Result<(), Error> {
    let problem = if key.is_container() {
        format!("{} cannot be a key; is there a {{{{ }}}} that was not rendered, or a missing quote?", key.kind())
    } else if dict.contains_key(&key) && value.is_none() {
        // It may be a piece of a value with commas in it.
        "a key with no value appears twice in one mapping".into()
    } else if dict.contains_key(&key) {
        format!("the key '{key}' appears twice in one mapping")
    } else {
        dict.insert(key, value);
        return Ok(());
    };
    Err(Error { line, problem })
}

/// How many levels of containers the value has.
fn height(value: &Value) -> usize {
    match value {
        Value::List(items) => 1 + items.iter().map(height).max().unwrap_or(0),
        Value::Dict(dict) => 1 + dict.values().map(height).max().unwrap_or(0),
        _ => 0,
    }
}

fn short_tag(tag: &str) -> &str {
    tag.strip_prefix("tag:yaml.org,2002:").unwrap_or(tag)
}

fn scalar(tag: Option<&str>, text: String, plain: bool) -> Result<Value, String> {
    match tag {
        Some(tag) => tagged_scalar(tag, text),
        None if plain => plain_scalar(&text),
        None => Ok(text.into()),
    }
}

fn tagged_scalar(tag: &str, text: String) -> Result<Value, String> {
    let typed = match short_tag(tag) {
        "!" => return plain_scalar(&text),
        "str" | "python/unicode" | "timestamp" => return Ok(text.into()),
        "null" => Some(Value::None),
        "bool" => plain_scalar(&text.to_lowercase())?.as_bool().map(Value::Bool),
        "int" => Some(plain_scalar(&text)?).filter(|value| matches!(value, Value::Int(_))),
        "float" => text.parse().ok().or(plain_scalar(&text)?.as_f64()).map(Value::Float),
        "binary" => decode_binary(&text).map(Value::Bytes),
        _ => return Err(UNKNOWN_TAG.into()),
    };
    typed.ok_or_else(|| format!("the value is no valid !!{}", short_tag(tag)))
}
