//! Reads and writes YAML that is not Salt's own, and so keeps each scalar as it was spelled.

use std::collections::HashMap;

use super::events::{BYTES_PER_WEIGHT, Events, MAX_ALIASED};
use super::libyaml::{Emitter, Event, Quoting};
use super::scalar::decode_binary;
use super::{Error, Style, dump, plain_scalar};
use crate::document::{Entry, Node, Scalar, Spelling, Table};
use crate::{MAX_DEPTH, Value};

/// Aliases and `<<` are expanded. No error quotes the text.
pub fn load_document(text: &str) -> Result<Node, Error> {
    let mut reader = Reader { events: Events::new(text)?, anchors: HashMap::new(), aliased: 0 };
    let Some(event) = reader.events.start_document()? else { return Ok(Value::None.into()) };
    let document = reader.node(event, 0)?;
    reader.events.expect_end("a second document starts here")?;
    Ok(document)
}

struct Reader<'a> {
    events: Events<'a>,
    anchors: HashMap<String, Node>,
    /// The weight that aliases have copied so far.
    aliased: usize,
}

impl Reader<'_> {
    fn node(&mut self, event: Event, depth: usize) -> Result<Node, Error> {
        if depth > MAX_DEPTH {
            return Err(self.events.error("the data nests too deep"));
        }
        let (anchor, node) = match event {
            Event::Alias(name) => return self.alias(&name, depth),
            Event::Scalar { anchor, tag: None, text, plain: true } => (anchor, Node::Scalar(bare(text))),
            Event::Scalar { anchor, tag, text, .. } => match tag.as_deref() {
                None | Some("tag:yaml.org,2002:str") => (anchor, Node::Scalar(quoted(text))),
                Some("tag:yaml.org,2002:binary") => {
                    let bytes =
                        decode_binary(&text).ok_or_else(|| self.events.error("the value is no valid !!binary"))?;
                    (anchor, Value::Bytes(bytes).into())
                }
                Some(_) => return Err(self.events.error("a merge cannot keep the tag of this value")),
            },
            Event::SequenceStart { anchor, tag: None } => (anchor, self.list(depth)?),
            Event::MappingStart { anchor, tag: None } => (anchor, self.table(depth)?),
            _ => return Err(self.events.error("a merge cannot keep the tag of this value")),
        };
        if let Some(name) = anchor {
            self.anchors.insert(name, node.clone());
        }
        Ok(node)
    }

    fn alias(&mut self, name: &str, depth: usize) -> Result<Node, Error> {
        let node =
            self.anchors.get(name).ok_or_else(|| self.events.error("the alias has no finished anchor before it"))?;
        let Size { weight, height } = Size::of(node);
        self.aliased += weight;
        if self.aliased > MAX_ALIASED || depth + height > MAX_DEPTH {
            return Err(self.events.error("aliases expand to too much data"));
        }
        Ok(node.clone())
    }

    fn list(&mut self, depth: usize) -> Result<Node, Error> {
        let mut items = Vec::new();
        while let Some(event) = self.events.next_member()? {
            items.push(self.node(event, depth + 1)?);
        }
        Ok(Node::List(items))
    }

    /// Of a repeated key the last counts, as for the readers that allow one.
    fn table(&mut self, depth: usize) -> Result<Node, Error> {
        let mut table = Table::new();
        while let Some(event) = self.events.next_member()? {
            let Node::Scalar(key) = self.node(event, depth + 1)? else {
                return Err(self.events.error("a list or a mapping cannot be a key"));
            };
            let event = self.events.next()?;
            let node = self.node(event, depth + 1)?;
            if matches!(&key.spelling, Spelling::Bare(text) if text == "<<") {
                self.inherit(&mut table, node)?;
            } else {
                table.insert(name_of(&key), Entry { key_spelling: key.spelling, node });
            }
        }
        Ok(Node::Table(table))
    }

    /// Adds the entries that a `<<` key brings, where the table has none of that name yet.
    fn inherit(&self, table: &mut Table, source: Node) -> Result<(), Error> {
        match source {
            Node::List(sources) => {
                for source in sources {
                    self.inherit(table, source)?;
                }
            }
            Node::Table(source) => {
                for (key, entry) in source {
                    table.entry(key).or_insert(entry);
                }
            }
            Node::Scalar(_) => return Err(self.events.error("<< takes mappings")),
        }
        Ok(())
    }
}

/// `on` and `yes` are two keys to most readers, although both are True to PyYAML.
fn name_of(key: &Scalar) -> Value {
    match (&key.value, &key.spelling) {
        (Value::Bool(_), Spelling::Bare(text)) => text.into(),
        (value, _) => value.clone(),
    }
}

/// What it costs to copy a node.
struct Size {
    weight: usize,
    /// How many levels lie below it.
    height: usize,
}

impl Size {
    fn of(node: &Node) -> Self {
        match node {
            Node::Scalar(scalar) => {
                let bytes = scalar.value.as_str().map_or(0, str::len);
                Self { weight: 1 + bytes / BYTES_PER_WEIGHT, height: 0 }
            }
            Node::List(items) => Self::of_container(items.iter()),
            Node::Table(table) => Self::of_container(table.values().map(|entry| &entry.node)),
        }
    }

    fn of_container<'a>(children: impl Iterator<Item = &'a Node>) -> Self {
        let mut size = Self { weight: 1, height: 0 };
        for child in children.map(Self::of) {
            size.weight += child.weight;
            size.height = size.height.max(child.height + 1);
        }
        size
    }
}

/// Its value is PyYAML's, to which a leading zero means octal.
fn bare(text: String) -> Scalar {
    let mut value = plain_scalar(&text).unwrap_or_else(|_| text.as_str().into());
    if matches!(value, Value::Int(_))
        && let Some(digits) = text.strip_prefix('0')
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
    match node {
        Node::Scalar(scalar) => write_scalar(&scalar.value, &scalar.spelling, style, emitter),
        Node::List(items) => {
            let holds_containers = items.iter().any(Node::is_container);
            emitter.sequence(style.flow.applies(holds_containers), |emitter| {
                for item in items {
                    write(item, style, emitter);
                }
            });
        }
        Node::Table(table) => {
            let holds_containers = table.values().any(|entry| entry.node.is_container());
            let mut entries: Vec<_> = table.iter().collect();
            if style.sort_keys {
                entries.sort_by(|(one, _), (other, _)| one.total_cmp(other));
            }
            emitter.mapping(style.flow.applies(holds_containers), |emitter| {
                for (key, entry) in entries {
                    write_scalar(key, &entry.key_spelling, style, emitter);
                    write(&entry.node, style, emitter);
                }
            });
        }
    }
}

fn write_scalar(value: &Value, spelling: &Spelling, style: &Style, emitter: &mut Emitter) {
    match spelling {
        Spelling::Usual => dump::node(value, style, emitter),
        Spelling::Bare(text) => emitter.scalar(text, Quoting::Any),
        Spelling::Quoted => emitter.scalar(&value.to_string(), Quoting::Quoted),
    }
}
