//! Values as Python and Salt print them.

use std::fmt::Write;
use std::sync::Arc;

use brine_data::{Value, float_repr, string_repr};

use super::{Kind, Map, Obj, Seq, Walk, check_text};
use crate::fault::Result;

impl Obj {
    /// Python's `str()`.
    pub fn text(&self) -> Result<Arc<str>> {
        self.print(false)
    }

    /// What `{{ }}` prints. Unlike `str()`, it writes a dict's multi-line strings so that YAML reads them back.
    pub fn output(&self) -> Result<Arc<str>> {
        self.print(true)
    }

    pub fn repr(&self) -> Result<String> {
        Printer::run(self, false)
    }

    fn print(&self, for_yaml: bool) -> Result<Arc<str>> {
        match self.usable()? {
            Self::Str(text) | Self::Markup(text) => Ok(text.clone()),
            Self::Blank => Ok("".into()),
            Self::Thing(thing) => thing.text(),
            other => Printer::run(other, for_yaml).map(Into::into),
        }
    }
}

struct Printer {
    out: String,
    for_yaml: bool,
}

impl Printer {
    fn run(value: &Obj, for_yaml: bool) -> Result<String> {
        let mut printer = Self { out: String::new(), for_yaml };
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
            self.out += if position > 0 { ", " } else { "" };
            self.value(item, walk)?;
        }
        self.out += close;
        Ok(())
    }

    fn map(&mut self, map: &Map, walk: &mut Walk) -> Result<()> {
        self.out.push('{');
        for (position, (key, value)) in map.pairs()?.iter().enumerate() {
            self.out += if position > 0 { ", " } else { "" };
            self.value(key, walk)?;
            self.out += ": ";
            match value.as_str().filter(|text| self.for_yaml && text.contains(['\n', '\r', '\t'])) {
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
    const NAMED: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}\u{a0}";
    const NAMES: &str = "0abtnvfre\"\\NLP_";
    let mut out = String::from('"');
    for c in text.chars() {
        let printable = matches!(c, '\u{a0}'..='\u{2027}' | '\u{202a}'..='\u{fefe}' | '\u{ff00}'..='\u{fffd}');
        let _ = match (c, NAMED.chars().zip(NAMES.chars()).find(|(named, _)| *named == c)) {
            _ if unicode && printable => out.write_char(c),
            (_, Some((_, name))) => write!(out, "\\{name}"),
            (' '..='~', _) => out.write_char(c),
            (..='\u{ff}', _) => write!(out, "\\x{:02X}", u32::from(c)),
            (..='\u{ffff}', _) => write!(out, "\\u{:04X}", u32::from(c)),
            _ => write!(out, "\\U{:08X}", u32::from(c)),
        };
    }
    out + "\""
}
