//! Writes a value as PyYAML would.

use base64::Engine;

use super::libyaml::{Emitter, Quoting};
use super::scalar::needs_quotes;
use crate::{Value, float_repr};

/// The bytes that fill one line of base 64, of 76 characters.
const BYTES_PER_LINE: usize = 57;

/// Which containers are written as `[..]` and `{..}`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flow {
    #[default]
    Block,
    Always,
    /// PyYAML's `default_flow_style=None`: flow for a container that holds only scalars.
    Leaves,
}

impl Flow {
    pub(super) fn applies(self, holds_containers: bool) -> bool {
        match self {
            Self::Block => false,
            Self::Always => true,
            Self::Leaves => !holds_containers,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Style {
    pub flow: Flow,
    /// Write non-ASCII characters as they are.
    pub unicode: bool,
    /// Sort the keys of ordered dicts too. Those of plain dicts are always sorted.
    pub sort_keys: bool,
    pub indent: i32,
    pub width: i32,
    pub explicit_start: bool,
    pub explicit_end: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            flow: Flow::Block,
            unicode: true,
            sort_keys: false,
            indent: 2,
            width: 80,
            explicit_start: false,
            explicit_end: false,
        }
    }
}

/// A whole document, with its final newline.
pub fn dump(value: &Value, style: &Style) -> String {
    Emitter::document(style, |emitter| node(value, style, emitter))
}

pub(super) fn node(value: &Value, style: &Style, emitter: &mut Emitter) {
    match value {
        Value::None => emitter.scalar("null", Quoting::Any),
        Value::Bool(flag) => emitter.scalar(&flag.to_string(), Quoting::Any),
        Value::Int(number) => emitter.scalar(&number.to_string(), Quoting::Any),
        Value::Float(number) => emitter.scalar(&float(*number), Quoting::Any),
        Value::Str(text) => emitter.scalar(text, if needs_quotes(text) { Quoting::Quoted } else { Quoting::Any }),
        Value::Bytes(bytes) => {
            let lines = bytes.chunks(BYTES_PER_LINE).map(|line| base64::prelude::BASE64_STANDARD.encode(line) + "\n");
            emitter.scalar(&lines.collect::<String>(), Quoting::Binary);
        }
        Value::List(items) => {
            let holds_containers = items.iter().any(Value::is_container);
            emitter.sequence(style.flow.applies(holds_containers), |emitter| {
                for item in items {
                    node(item, style, emitter);
                }
            });
        }
        Value::Dict(dict) => {
            let holds_containers = dict.values().any(Value::is_container);
            let entries = if dict.ordered && !style.sort_keys { dict.iter().collect() } else { dict.sorted() };
            emitter.mapping(style.flow.applies(holds_containers), |emitter| {
                for (key, item) in entries {
                    node(key, style, emitter);
                    node(item, style, emitter);
                }
            });
        }
    }
}

/// YAML 1.1 reads a float only with a point in it, so `1e+20` is written `1.0e+20`.
fn float(number: f64) -> String {
    let text = float_repr(number);
    if !number.is_finite() {
        text.replace("inf", ".inf").replace("nan", ".nan")
    } else if text.contains('.') {
        text
    } else {
        text.replacen('e', ".0e", 1)
    }
}
