//! Reads and writes YAML that is not Salt's own, and so keeps each scalar as it was spelled.

use std::collections::HashMap;

use base64::Engine;

use super::libyaml::{Emitter, Event, Parser, Quoting};
use super::load::MAX_ALIASED;
use super::{Error, Flow, Style, dump, plain_scalar};
use crate::document::{Entry, Node, Scalar, Spelling, Table};
use crate::{MAX_DEPTH, Value};

/// Aliases and `<<` are expanded. No error quotes the text.
pub fn load_document(text: &str) -> Result<Node, Error> {
    let parser = Parser::new(text.trim_start_matches('\u{feff}'))?;
    let mut reader = Reader { parser, line: 1, anchors: HashMap::new(), aliased: 0 };
    let mut document = None;
    loop {
        match reader.next()? {
            Event::StreamEnd => return Ok(document.unwrap_or(Value::None.into())),
            Event::DocumentStart if document.is_some() => return Err(reader.error("a second document starts here")),
            Event::DocumentStart | Event::Other => {}
            event => document = Some(reader.node(event, 0)?),
        }
    }
}

struct Reader<'a> {
    parser: Parser<'a>,
    line: usize,
    anchors: HashMap<String, Node>,
    aliased: usize,
}

impl Reader<'_> {
    fn next(&mut self) -> Result<Event, Error> {
        let (event, line) = self.parser.next()?;
        self.line = line;
        Ok(event)
    }

    fn error(&self, problem: &str) -> Error {
        Error { line: self.line, problem: problem.into() }
    }

    fn node(&mut self, event: Event, depth: usize) -> Result<Node, Error> {
        if depth > MAX_DEPTH {
            return Err(self.error("the data nests too deep"));
        }
        let (anchor, node) = match event {
            Event::Alias(name) => return self.alias(&name, depth),
            Event::Scalar { anchor, tag: None, text, plain: true } => (anchor, Node::Scalar(bare(text))),
            Event::Scalar { anchor, tag, text, .. } => match tag.as_deref() {
                None | Some("tag:yaml.org,2002:str") => (anchor, Node::Scalar(quoted(text))),
                Some("tag:yaml.org,2002:binary") => {
                    let bytes = base64::prelude::BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
                    (anchor, Value::Bytes(bytes.map_err(|_| self.error("the value is no valid !!binary"))?).into())
                }
                Some(_) => return Err(self.error("a merge cannot keep the tag of this value")),
            },
            Event::SequenceStart { anchor, tag: None } => (anchor, self.list(depth)?),
            Event::MappingStart { anchor, tag: None } => (anchor, self.table(depth)?),
            _ => return Err(self.error("a merge cannot keep the tag of this value")),
        };
        if let Some(name) = anchor {
            self.anchors.insert(name, node.clone());
        }
        Ok(node)
    }

    fn alias(&mut self, name: &str, depth: usize) -> Result<Node, Error> {
        let node = self.anchors.get(name).ok_or_else(|| self.error("the alias has no finished anchor before it"))?;
        let (weight, height) = measure(node);
        self.aliased += weight;
        if self.aliased > MAX_ALIASED || depth + height > MAX_DEPTH {
            return Err(self.error("aliases expand to too much data"));
        }
        Ok(node.clone())
    }

    fn list(&mut self, depth: usize) -> Result<Node, Error> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::End => return Ok(Node::List(items)),
                event => items.push(self.node(event, depth + 1)?),
            }
        }
    }

    /// Of a repeated key the last counts, as for the readers that allow one.
    fn table(&mut self, depth: usize) -> Result<Node, Error> {
        let mut table = Table::new();
        loop {
            let key = match self.next()? {
                Event::End => return Ok(Node::Table(table)),
                event => self.node(event, depth + 1)?,
            };
            let Node::Scalar(key) = key else { return Err(self.error("a list or a mapping cannot be a key")) };
            let event = self.next()?;
            let node = self.node(event, depth + 1)?;
            if matches!(&key.spelling, Spelling::Bare(text) if text == "<<") {
                self.inherit(&mut table, node)?;
            } else {
                table.insert(name_of(&key), Entry { key_spelling: key.spelling, node });
            }
        }
    }

    fn inherit(&self, table: &mut Table, source: Node) -> Result<(), Error> {
        match source {
            Node::List(sources) => sources.into_iter().try_for_each(|source| self.inherit(table, source)),
            Node::Table(source) => {
                for (key, entry) in source {
                    table.entry(key).or_insert(entry);
                }
                Ok(())
            }
            Node::Scalar(_) => Err(self.error("<< takes mappings")),
        }
    }
}

/// `on` and `yes` are two keys to most readers, although both are True to PyYAML.
fn name_of(key: &Scalar) -> Value {
    match (&key.value, &key.spelling) {
        (Value::Bool(_), Spelling::Bare(text)) => text.into(),
        (value, _) => value.clone(),
    }
}

/// A node's weight and height.
fn measure(node: &Node) -> (usize, usize) {
    let add = |(weight, height): (usize, usize), child: &Node| {
        let (own_weight, own_height) = measure(child);
        (weight + own_weight, height.max(own_height + 1))
    };
    match node {
        Node::Scalar(scalar) => (1 + scalar.value.as_str().map_or(0, str::len) / 64, 0),
        Node::List(items) => items.iter().fold((1, 0), add),
        Node::Table(table) => table.values().map(|entry| &entry.node).fold((1, 0), add),
    }
}

/// Its value is PyYAML's, to which a leading zero means octal.
fn bare(text: String) -> Scalar {
    let mut value = plain_scalar(&text).unwrap_or_else(|_| text.as_str().into());
    if let (Value::Int(_), Some(digits)) = (&value, text.strip_prefix('0'))
        && let Ok(number) = i128::from_str_radix(&digits.replace('_', ""), 8)
    {
        value = Value::Int(number);
    }
    let is_alike_to_all = value.is_none() || matches!(text.as_str(), "True" | "TRUE" | "False" | "FALSE");
    Scalar { value, spelling: if is_alike_to_all { Spelling::Usual } else { Spelling::Bare(text) } }
}

/// YAML 1.2 has numbers that PyYAML lacks, such as `1e3`, `08` and `0o17`, and 1.1 has the booleans `y` and `n`.
fn quoted(text: String) -> Scalar {
    let is_number = text.replace('_', "").parse::<f64>().is_ok() || text.starts_with("0o");
    let needs_quotes = is_number || matches!(text.as_str(), "y" | "Y" | "n" | "N");
    Scalar { value: text.into(), spelling: if needs_quotes { Spelling::Quoted } else { Spelling::Usual } }
}

/// Keys are sorted only where the style says so.
pub fn dump_document(document: &Node, style: &Style) -> String {
    Emitter::document(style, |emitter| write(document, style, emitter))
}

fn write(node: &Node, style: &Style, emitter: &mut Emitter) {
    let flow = |nested: bool| style.flow == Flow::Always || (style.flow == Flow::Leaves && !nested);
    match node {
        Node::Scalar(scalar) => write_scalar(&scalar.value, &scalar.spelling, style, emitter),
        Node::List(items) => emitter.sequence(flow(items.iter().any(Node::is_container)), |emitter| {
            items.iter().for_each(|item| write(item, style, emitter));
        }),
        Node::Table(table) => emitter.mapping(flow(table.values().any(|entry| entry.node.is_container())), |emitter| {
            let mut entries: Vec<_> = table.iter().collect();
            if style.sort_keys {
                entries.sort_by(|(one, _), (other, _)| one.total_cmp(other));
            }
            for (key, entry) in entries {
                write_scalar(key, &entry.key_spelling, style, emitter);
                write(&entry.node, style, emitter);
            }
        }),
    }
}

fn write_scalar(value: &Value, spelling: &Spelling, style: &Style, emitter: &mut Emitter) {
    match spelling {
        Spelling::Usual => dump::node(value, style, emitter),
        Spelling::Bare(text) => emitter.scalar(text, Quoting::Any),
        Spelling::Quoted => emitter.scalar(&value.to_string(), Quoting::Quoted),
    }
}
