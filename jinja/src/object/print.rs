//! Values as Python and Salt print them.

use std::fmt::Write;
use std::sync::Arc;

use brine_data::{Value, float_repr, string_repr};

use super::{Kind, Map, Obj, Seq, Walk, check_text};
use crate::fault::Result;

impl Obj {
    /// Python's `str()`.
    pub fn text(&self) -> Result<Arc<str>> {
        self.print(Purpose::Python)
    }

    /// What `{{ }}` prints. Unlike `str()`, it writes a dict's multi-line strings so that YAML reads them back.
    pub fn output(&self) -> Result<Arc<str>> {
        self.print(Purpose::Yaml)
    }

    pub fn repr(&self) -> Result<String> {
        Printer::run(self, Purpose::Python)
    }

    fn print(&self, purpose: Purpose) -> Result<Arc<str>> {
        match self.usable()? {
            Self::Str(text) | Self::Markup(text) => Ok(text.clone()),
            Self::Blank => Ok("".into()),
            Self::Thing(thing) => thing.text(),
            other => Printer::run(other, purpose).map(Into::into),
        }
    }
}

/// Who reads the text.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Python,
    Yaml,
}

struct Printer {
    out: String,
    purpose: Purpose,
}

impl Printer {
    fn run(value: &Obj, purpose: Purpose) -> Result<String> {
        let mut printer = Self { out: String::new(), purpose };
        printer.value(value, &mut Walk::default())?;
        Ok(printer.out)
    }

    fn value(&mut self, value: &Obj, walk: &mut Walk) -> Result<()> {
        let text = match value {
            Obj::Seq(seq) => return walk.descend(seq.len(), |walk| self.seq(seq, walk)),
            Obj::Map(map) => return walk.descend(map.len()?, |walk| self.map(map, walk)),
            Obj::Undefined(missing) => return Err(missing.fault()),
            Obj::None | Obj::Omitted => "None".into(),
            Obj::Blank => "Undefined".into(),
            Obj::Bool(flag) => Value::Bool(*flag).repr(),
            Obj::Int(number) => number.to_string(),
            Obj::Float(number) => float_repr(*number),
            Obj::Str(text) | Obj::Markup(text) => string_repr(text),
            Obj::Bytes(bytes) => Value::Bytes(bytes.to_vec()).repr(),
            Obj::Thing(thing) => format!("<{}>", thing.kind()),
        };
        self.out += &text;
        check_text(self.out.len())
    }

    fn seq(&mut self, seq: &Seq, walk: &mut Walk) -> Result<()> {
        let items = seq.items();
        let (open, close) = match seq.kind {
            Kind::Range([start, stop, step]) => {
                let step = if step == 1 { String::new() } else { format!(", {step}") };
                self.out += &format!("range({start}, {stop}{step})");
                return Ok(());
            }
            Kind::List | Kind::Generator => ("[", "]"),
            Kind::Tuple | Kind::Group => ("(", if items.len() == 1 { ",)" } else { ")" }),
            Kind::Set if items.is_empty() => ("set(", ")"),
            Kind::Set => ("{", "}"),
            Kind::View("keys") => ("dict_keys([", "])"),
            Kind::View("values") => ("dict_values([", "])"),
            Kind::View(_) => ("dict_items([", "])"),
        };
        self.out += open;
        for (position, item) in items.iter().enumerate() {
            if position > 0 {
                self.out += ", ";
            }
            self.value(item, walk)?;
        }
        self.out += close;
        Ok(())
    }

    fn map(&mut self, map: &Map, walk: &mut Walk) -> Result<()> {
        self.out.push('{');
        for (position, (key, value)) in map.pairs()?.iter().enumerate() {
            if position > 0 {
                self.out += ", ";
            }
            self.value(key, walk)?;
            self.out += ": ";
            match value.as_str().filter(|text| self.purpose == Purpose::Yaml && text.contains(['\n', '\r', '\t'])) {
                Some(text) => self.out += &double_quoted(text, true),
                None => self.value(value, walk)?,
            }
        }
        self.out.push('}');
        check_text(self.out.len())
    }
}

/// A YAML scalar in double quotes, on one line. Without `unicode`, it is all ASCII.
pub fn double_quoted(text: &str, unicode: bool) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        let is_printable = matches!(c, '\u{a0}'..='\u{2027}' | '\u{202a}'..='\u{fefe}' | '\u{ff00}'..='\u{fffd}');
        if unicode && is_printable {
            out.push(c);
        } else if let Some(letter) = escape_letter(c) {
            out.extend(['\\', letter]);
        } else {
            let _ = match c {
                ' '..='~' => out.write_char(c),
                ..='\u{ff}' => write!(out, "\\x{:02X}", u32::from(c)),
                '\u{100}'..='\u{ffff}' => write!(out, "\\u{:04X}", u32::from(c)),
                _ => write!(out, "\\U{:08X}", u32::from(c)),
            };
        }
    }
    out + "\""
}

/// What follows the backslash, for a character that has a short escape in YAML.
fn escape_letter(c: char) -> Option<char> {
    Some(match c {
        '\0' => '0',
        '\x07' => 'a',
        '\x08' => 'b',
        '\t' => 't',
        '\n' => 'n',
        '\x0b' => 'v',
        '\x0c' => 'f',
        '\r' => 'r',
        '\x1b' => 'e',
        '"' | '\\' => c,
        '\u{85}' => 'N',
        '\u{2028}' => 'L',
        '\u{2029}' => 'P',
        '\u{a0}' => '_',
        _ => return None,
    })
}
