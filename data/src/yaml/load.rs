//! Builds a value from the parser's events.
//!
//! No message quotes a value, an alias or a tag, as an unquoted password can be read as any of them.

use std::collections::HashMap;

use base64::Engine;

use super::libyaml::{Event, Parser};
use super::{Error, plain_scalar};
use crate::{Dict, MAX_DEPTH, Value};

/// How many nodes, and bytes of text in sixty-fourths, the aliases of one document may copy.
pub(super) const MAX_ALIASED: usize = 2_000_000;

const UNKNOWN_TAG: &str = "this tag is unknown; put a value that starts with ! in quotes";

/// An empty document gives `None`.
pub fn load(text: &str) -> Result<Value, Error> {
    load_with_lines(text).map(|(value, _)| value)
}

/// Also gives the line of each top-level key.
pub fn load_with_lines(text: &str) -> Result<(Value, HashMap<Value, usize>), Error> {
    let mut loader = Loader {
        parser: Parser::new(text.trim_start_matches('\u{feff}'))?,
        line: 1,
        anchors: HashMap::new(),
        key_lines: HashMap::new(),
        weight: 0,
        aliased: 0,
    };
    let mut document = None;
    loop {
        match loader.next()? {
            Event::StreamEnd => return Ok((document.unwrap_or_default(), loader.key_lines)),
            Event::DocumentStart if document.is_some() => {
                return Err(loader.error("a second document starts here; a file holds only one"));
            }
            Event::DocumentStart | Event::Other => {}
            event => document = Some(loader.node(event, 0)?),
        }
    }
}

struct Loader<'a> {
    parser: Parser<'a>,
    line: usize,
    anchors: HashMap<String, Anchored>,
    key_lines: HashMap<Value, usize>,
    weight: usize,
    aliased: usize,
}

struct Anchored {
    value: Value,
    weight: usize,
}

impl Loader<'_> {
    fn next(&mut self) -> Result<Event, Error> {
        let (event, line) = self.parser.next()?;
        self.line = line;
        Ok(event)
    }

    fn error(&self, problem: impl Into<String>) -> Error {
        Error { line: self.line, problem: problem.into() }
    }

    fn node(&mut self, event: Event, depth: usize) -> Result<Value, Error> {
        if depth > MAX_DEPTH {
            return Err(self.too_deep());
        }
        let weight_before = self.weight;
        self.weight += 1;
        let (anchor, value) = match event {
            Event::Alias(name) => return self.alias(&name, depth),
            Event::Scalar { anchor, tag, text, plain } => {
                self.weight += text.len() / 64;
                (anchor, scalar(tag.as_deref(), text, plain).map_err(|problem| self.error(problem))?)
            }
            Event::SequenceStart { anchor, tag } => {
                self.check_tag(tag, &["seq", "omap", "pairs"])?;
                (anchor, self.sequence(depth)?)
            }
            Event::MappingStart { anchor, tag } => {
                self.check_tag(tag, &["map", "omap"])?;
                (anchor, self.mapping(depth)?.into())
            }
            _ => return Err(self.error("a value is missing")),
        };
        if let Some(name) = anchor {
            let anchored = Anchored { value: value.clone(), weight: self.weight - weight_before };
            if self.anchors.insert(name, anchored).is_some() {
                return Err(self.error("this anchor is defined twice; put a value that starts with & in quotes"));
            }
        }
        Ok(value)
    }

    fn too_deep(&self) -> Error {
        self.error(format!("the data nests more than {MAX_DEPTH} levels deep"))
    }

    fn check_tag(&self, tag: Option<String>, allowed: &[&str]) -> Result<(), Error> {
        match tag {
            Some(tag) if tag != "!" && !allowed.contains(&short_tag(&tag)) => Err(self.error(UNKNOWN_TAG)),
            _ => Ok(()),
        }
    }

    fn alias(&mut self, name: &str, depth: usize) -> Result<Value, Error> {
        let Some(anchored) = self.anchors.get(name) else {
            return Err(
                self.error("this alias has no finished anchor before it; put a value that starts with * in quotes")
            );
        };
        self.weight += anchored.weight;
        self.aliased += anchored.weight;
        if self.aliased > MAX_ALIASED {
            return Err(self.error(format!("aliases expand to more than {MAX_ALIASED} values")));
        }
        if depth + height(&anchored.value) > MAX_DEPTH {
            return Err(self.too_deep());
        }
        Ok(anchored.value.clone())
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, Error> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::End => return Ok(Value::List(items)),
                event => items.push(self.node(event, depth + 1)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Dict, Error> {
        let (mut own, mut merged) = (Dict::new(), Vec::new());
        loop {
            let event = self.next()?;
            let line = self.line;
            let key = match event {
                Event::End => break,
                Event::Scalar { ref text, plain: true, tag: None, .. } if text == "<<" => None,
                Event::Scalar { ref text, plain: true, tag: None, .. } if text == "=" => Some("=".into()),
                event => Some(self.node(event, depth + 1)?),
            };
            let event = self.next()?;
            let value = self.node(event, depth + 1)?;
            let Some(key) = key else {
                merged.extend(value.as_items().iter().rev().map(|source| (source.clone(), line)));
                continue;
            };
            if depth == 0 {
                self.key_lines.insert(key.clone(), line);
            }
            insert_new(&mut own, key, value, line)?;
        }
        if merged.is_empty() { Ok(own) } else { with_merged(own, merged) }
    }
}

fn with_merged(own: Dict, sources: Vec<(Value, usize)>) -> Result<Dict, Error> {
    let mut all = Dict::new();
    for (source, line) in sources {
        let Value::Dict(source) = source else {
            return Err(Error { line, problem: format!("<< takes mappings, not {}", source.kind()) });
        };
        for (key, value) in source.into_iter().filter(|(key, _)| !own.contains_key(key)) {
            insert_new(&mut all, key, value, line)?;
        }
    }
    all.extend(own);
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
    let Some(tag) = tag else { return if plain { plain_scalar(&text) } else { Ok(text.into()) } };
    let typed = match short_tag(tag) {
        "!" => return plain_scalar(&text),
        "str" | "python/unicode" | "timestamp" => return Ok(text.into()),
        "null" => Some(Value::None),
        "bool" => plain_scalar(&text.to_lowercase())?.as_bool().map(Value::Bool),
        "int" => Some(plain_scalar(&text)?).filter(|value| matches!(value, Value::Int(_))),
        "float" => text.parse().ok().or(plain_scalar(&text)?.as_f64()).map(Value::Float),
        "binary" => {
            base64::prelude::BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok().map(Value::Bytes)
        }
        _ => return Err(UNKNOWN_TAG.into()),
    };
    typed.ok_or_else(|| format!("the value is no valid !!{}", short_tag(tag)))
}
