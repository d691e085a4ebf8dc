//! INI files, read and laid out as Salt does.

use std::path::Path;

use brine_data::{Dict, Value, dict};
use brine_macros::Params;
use brine_wire::Result;

use super::edit::{BackupSuffix, TextFile};
use super::encoding::Encoding;
use crate::Host;

#[derive(Params)]
pub struct Dialect {
    #[default("=")]
    separator: String,
    encoding: Option<Encoding>,
    #[default(false)]
    no_spaces: bool,
}

/// An option, or with no key a comment or any other line. Its text may span several lines.
struct Item {
    key: Option<String>,
    text: String,
}

#[derive(Default)]
struct Section {
    name: String,
    items: Vec<Item>,
}

pub struct Ini {
    file: TextFile,
    dialect: Dialect,
    /// The first has no name, and holds what precedes any header.
    sections: Vec<Section>,
}

fn transition(before: impl Into<Value>, after: impl Into<Value>) -> Value {
    dict! { "before" => before.into(), "after" => after.into() }.into()
}

fn split_option<'a>(line: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let (key, value) = line.trim_start().split_once(separator).filter(|(key, _)| !key.is_empty())?;
    Some((key.trim_end(), value.trim_start()))
}

impl Section {
    fn read(&mut self, lines: &[&str], separator: &str) {
        let first = lines.iter().position(|line| !line.trim().is_empty()).unwrap_or(lines.len());
        let end = lines.iter().rposition(|line| !line.trim().is_empty()).map_or(first, |last| last + 1);
        let mut margin = 0;
        for line in &lines[first..end] {
            let indent = line.len() - line.trim_start().len();
            let is_comment = line.trim_start().starts_with(['#', ';']);
            match (self.items.last_mut(), split_option(line, separator).filter(|_| !is_comment)) {
                (Some(above), _) if indent > margin && !is_comment => above.text.extend(["\n", line]),
                (_, Some((key, value))) => {
                    margin = indent;
                    self.items.push(Item { key: Some(key.into()), text: value.into() });
                }
                (_, None) => self.items.push(Item { key: None, text: line.to_string() }),
            }
        }
    }

    fn options(&self) -> Dict {
        self.items.iter().filter_map(|item| Some((item.key.as_ref()?, &item.text))).collect()
    }

    /// Returns the change, if it is one. A new option takes the place of a comment that shows it.
    fn set(&mut self, key: &str, value: String, separator: &str) -> Option<Value> {
        if let Some(item) = self.items.iter_mut().rfind(|item| item.key.as_deref() == Some(key)) {
            let before = std::mem::replace(&mut item.text, value.clone());
            return (before != value).then(|| transition(before, value));
        }
        let shows_it = |item: &&mut Item| {
            let shown =
                item.text.strip_prefix('#').and_then(|rest| split_option(rest.trim_start_matches('#'), separator));
            item.key.is_none() && !item.text.contains('\n') && shown.is_some_and(|(shown, _)| shown == key)
        };
        let new = Item { key: Some(key.into()), text: value.clone() };
        match self.items.iter_mut().find(shows_it) {
            Some(comment) => *comment = new,
            None => self.items.push(new),
        }
        Some(transition((), value))
    }
}

impl Ini {
    /// A missing file reads as empty.
    pub fn open(path: &Path, dialect: Dialect) -> Result<Self> {
        let file = if path.exists() {
            TextFile::open(path, dialect.encoding)?
        } else {
            TextFile::empty(path, dialect.encoding)
        };
        let (text, separator) = (file.text.clone(), dialect.separator.clone());
        let mut ini = Self { file, dialect, sections: vec![Section::default()] };
        let header = |line: &str| {
            Some(line.trim().strip_prefix('[')?.strip_suffix(']')?.to_owned()).filter(|name| !name.is_empty())
        };
        for lines in text.lines().collect::<Vec<_>>().chunk_by(|_, next| header(next).is_none()) {
            match lines.split_first().and_then(|(first, rest)| Some((header(first)?, rest))) {
                Some((name, body)) => ini.section_mut(&name).read(body, &separator),
                None => ini.section_mut("").read(lines, &separator),
            }
        }
        Ok(ini)
    }

    fn section_mut(&mut self, name: &str) -> &mut Section {
        let position = self.sections.iter().position(|section| section.name == name).unwrap_or(self.sections.len());
        if position == self.sections.len() {
            self.sections.push(Section { name: name.into(), items: Vec::new() });
        }
        &mut self.sections[position]
    }

    /// The section with the empty name holds the options that precede any header.
    pub fn section(&self, name: &str) -> Option<Dict> {
        self.sections.iter().find(|section| section.name == name).map(Section::options)
    }

    pub fn to_dict(&self) -> Dict {
        let mut all = self.section("").unwrap_or_default();
        all.extend(self.sections.iter().skip(1).map(|section| ((&section.name).into(), section.options().into())));
        all
    }

    /// Sets options, in sections or outside them, and returns the changes.
    pub fn update(&mut self, wanted: &Dict) -> Dict {
        let (separator, mut changes) = (self.dialect.separator.clone(), Dict::new());
        for (name, value) in wanted {
            let name = name.to_string();
            let Some(options) = value.as_dict() else {
                changes.extend(
                    self.section_mut("").set(&name, value.to_string(), &separator).map(|change| (name.into(), change)),
                );
                continue;
            };
            let is_new = self.section(&name).is_none();
            let section = self.section_mut(&name);
            let set = |(key, value): (&Value, &Value)| {
                Some((key.to_string(), section.set(&key.to_string(), value.to_string(), &separator)?))
            };
            let changed: Dict = options.iter().filter_map(set).collect();
            if is_new {
                changes.insert(name, transition((), section.options()));
            } else if !changed.is_empty() {
                changes.insert(name, changed);
            }
        }
        changes
    }

    /// Removes what `wanted` does not name, and returns the changes.
    pub fn retain(&mut self, wanted: &Dict) -> Dict {
        let find = |all: &Dict, name: &Value| {
            all.iter().find(|(key, _)| key.to_string() == name.to_string()).map(|(_, value)| value.clone())
        };
        let mut changes = Dict::new();
        for (name, present) in self.to_dict() {
            let text = name.to_string();
            match (present, find(wanted, &name)) {
                (Value::Dict(present), Some(Value::Dict(kept))) => {
                    let extra = present.keys().filter(|key| find(&kept, key).is_none());
                    let removed: Dict =
                        extra.map(|key| (key, transition(self.remove_option(&text, &key.to_string()), ()))).collect();
                    changes.extend((!removed.is_empty()).then(|| (name, removed.into())));
                }
                (Value::Dict(_), _) => drop(changes.insert(name, transition(self.remove_section(&text), ()))),
                (_, None | Some(Value::Dict(_))) => {
                    drop(changes.insert(name, transition(self.remove_option("", &text), ())))
                }
                (_, Some(_)) => {}
            }
        }
        changes
    }

    /// Returns the value that it had.
    pub fn remove_option(&mut self, section: &str, key: &str) -> Option<Value> {
        let value = self.section(section)?.remove(key)?;
        self.section_mut(section).items.retain(|item| item.key.as_deref() != Some(key));
        Some(value)
    }

    /// Returns the options that it had.
    pub fn remove_section(&mut self, name: &str) -> Option<Dict> {
        let position =
            self.sections.iter().position(|section| section.name == name).filter(|position| *position > 0)?;
        Some(self.sections.remove(position).options())
    }

    pub fn save(&self, host: &Host) -> Result<()> {
        let separator = match self.dialect.separator.trim() {
            "" => " ".into(),
            bare if self.dialect.no_spaces => bare.into(),
            bare => format!(" {bare} "),
        };
        let mut text = String::new();
        for section in &self.sections {
            if !section.name.is_empty() {
                text += &format!("{}[{}]\n", if text.is_empty() { "" } else { "\n" }, section.name);
            }
            for Item { key, text: value } in &section.items {
                text += &key.as_ref().map_or_else(|| format!("{value}\n"), |key| format!("{key}{separator}{value}\n"));
            }
        }
        self.file.save(host, &text.replace('\n', super::ending(&self.file.text)), &BackupSuffix(None))
    }
}
