//! The INI files of Python's `configparser`. A merge keeps comments, and each option that it is not given, as they are.

use std::collections::HashMap;

use brine_data::{Dict, Value, document};
use brine_wire::{Context, Result, fail};

use crate::text::check_one_line;

/// The arguments of `ConfigParser`.
pub struct Syntax {
    defaults: Dict,
    allow_no_value: bool,
    delimiters: Vec<String>,
    comment_prefixes: Vec<String>,
    inline_comment_prefixes: Vec<String>,
    strict: bool,
    empty_lines_in_values: bool,
    default_section: String,
}

/// Python takes text for a list of its characters.
fn marks(value: &Value) -> Vec<String> {
    match value {
        Value::Str(text) => text.chars().map(String::from).collect(),
        list => list.as_items().iter().map(Value::to_string).filter(|mark| !mark.is_empty()).collect(),
    }
}

impl Syntax {
    pub fn new(options: &Dict) -> Result<Self> {
        let mut syntax = Self {
            defaults: Dict::new(),
            allow_no_value: false,
            delimiters: marks(&"=:".into()),
            comment_prefixes: marks(&"#;".into()),
            inline_comment_prefixes: Vec::new(),
            strict: true,
            empty_lines_in_values: true,
            default_section: "DEFAULT".into(),
        };
        for (option, value) in options {
            match (option.as_str(), value) {
                (Some("defaults"), Value::Dict(defaults)) => syntax.defaults = defaults.clone(),
                // brine never interpolates: `%(name)s` stays for the file's reader.
                (Some("defaults" | "interpolation"), Value::None) => {}
                (Some("allow_no_value"), _) => syntax.allow_no_value = value.is_truthy(),
                (Some("delimiters"), _) => syntax.delimiters = marks(value),
                (Some("comment_prefixes"), _) => syntax.comment_prefixes = marks(value),
                (Some("inline_comment_prefixes"), _) => syntax.inline_comment_prefixes = marks(value),
                (Some("strict"), _) => syntax.strict = value.is_truthy(),
                (Some("empty_lines_in_values"), _) => syntax.empty_lines_in_values = value.is_truthy(),
                (Some("default_section"), _) => syntax.default_section = value.to_string(),
                _ => return super::unknown(option),
            }
        }
        Ok(syntax)
    }

    /// The line without its comment and outer white space. `None` for a line that is all comment.
    fn content<'a>(&self, line: &'a str) -> Option<&'a str> {
        if self.comment_prefixes.iter().any(|mark| line.trim_start().starts_with(mark)) {
            return None;
        }
        let starts = self.inline_comment_prefixes.iter().flat_map(|mark| line.match_indices(mark.as_str()));
        // Within a line, a mark starts a comment only after white space.
        let starts_comment = |offset: &usize| *offset == 0 || line[..*offset].ends_with(char::is_whitespace);
        match starts.map(|(offset, _)| offset).filter(starts_comment).min() {
            Some(start) => Some(line[..start].trim()).filter(|content| !content.is_empty()),
            None => Some(line.trim()),
        }
    }

    /// The key and the value, at the first delimiter. `None` where it is no option.
    fn split<'a>(&self, content: &'a str) -> Option<(&'a str, Option<&'a str>)> {
        match self.delimiters.iter().filter_map(|mark| Some((content.find(mark)?, mark.len()))).min() {
            Some((0, _)) => None,
            Some((offset, length)) => {
                Some((content[..offset].trim_end(), Some(content[offset + length..].trim_start())))
            }
            None => self.allow_no_value.then_some((content, None)),
        }
    }

    /// An option as it is written. It fails on one that would be read back as something else.
    fn line(&self, key: &str, value: Option<&str>) -> Result<String> {
        check_one_line("an option's name", key)?;
        let delimiter = self.delimiters.first().context(|| "'delimiters' is empty")?;
        let line = match value {
            Some(value) => format!("{key} {delimiter} {}", value.replace('\n', "\n\t")),
            None if self.allow_no_value => key.into(),
            None => fail!("'{key}' has no value; give it one, or set allow_no_value in serializer_opts"),
        };
        let read = self.content(&line).and_then(|content| self.split(content));
        if read.is_none_or(|(found, _)| found != key) || header(key).is_some() || line.contains(['\r', '\0']) {
            fail!(
                "'{key}' would not read back as an option; look for a delimiter, a comment mark or a control character"
            );
        }
        Ok(line)
    }
}

/// The name in a section's header.
fn header(content: &str) -> Option<&str> {
    content.strip_prefix('[')?.rsplit_once(']').map(|(name, _)| name).filter(|name| !name.is_empty())
}

#[derive(Default)]
pub struct Document {
    /// What precedes the first header.
    preamble: Vec<String>,
    sections: Vec<Section>,
    /// Where the last section of each name is.
    places: HashMap<String, usize>,
    /// Where each option is, by its section's name and its key in lower case.
    options: HashMap<(String, String), Place>,
}

/// The index of a section, and that of an item within it.
#[derive(Clone, Copy)]
struct Place {
    section: usize,
    item: usize,
}

/// The option that was read last, whose value goes on in each line that is indented further.
#[derive(Clone, Copy)]
struct OpenOption {
    indent: usize,
    item: usize,
}

struct Section {
    name: String,
    header: String,
    items: Vec<Item>,
}

/// An option, a comment or a blank line.
struct Item {
    text: String,
    key: Option<String>,
    value: Option<String>,
}

impl Document {
    /// No error quotes the text.
    pub fn read(text: &str, syntax: &Syntax) -> Result<Self> {
        let mut document = Self::default();
        let mut open: Option<OpenOption> = None;
        for (line, number) in text.lines().zip(1..) {
            let indent = line.len() - line.trim_start().len();
            let content = syntax.content(line).unwrap_or_default();
            let continued = open.filter(|option| indent > option.indent && !content.is_empty());
            if continued.is_none()
                && let Some(name) = header(content)
            {
                if syntax.strict && name != syntax.default_section && document.places.contains_key(name) {
                    fail!("line {number} repeats a section; set strict to False in deserializer_opts");
                }
                document.add_section(name, line);
                open = None;
                continue;
            }

            let last_section = document.sections.len().saturating_sub(1);
            let Some(section) = document.sections.last_mut() else {
                if !content.is_empty() {
                    fail!("line {number} comes before the first section");
                }
                document.preamble.push(line.into());
                continue;
            };

            if let Some(option) = continued {
                section.continue_option(option.item, line, content);
            } else if content.is_empty() {
                section.items.push(Item { text: line.into(), key: None, value: None });
                if !syntax.empty_lines_in_values {
                    open = None;
                }
            } else {
                let Some((key, value)) = syntax.split(content) else {
                    fail!("line {number} is no option; set comment_prefixes or allow_no_value in deserializer_opts");
                };
                let place = Place { section: last_section, item: section.items.len() };
                let is_repeated = document.options.insert((section.name.clone(), key.to_lowercase()), place).is_some();
                if is_repeated && syntax.strict {
                    fail!("line {number} repeats an option; set strict to False in deserializer_opts");
                }
                section.items.push(Item { text: line.into(), key: Some(key.into()), value: value.map(String::from) });
                open = Some(OpenOption { indent, item: place.item });
            }
        }

        // `write` puts its own blank line after each section.
        for section in &mut document.sections {
            while section.items.pop_if(|item| item.text.trim().is_empty()).is_some() {}
        }
        Ok(document)
    }

    fn add_section(&mut self, name: &str, header: &str) -> usize {
        self.places.insert(name.into(), self.sections.len());
        self.sections.push(Section { name: name.into(), header: header.into(), items: Vec::new() });
        self.sections.len() - 1
    }

    /// Gives each section the reader's `defaults` that it lacks, since its values may refer to them.
    pub fn fill(&mut self, reader: &Syntax, writer: &Syntax) -> Result<()> {
        for name in self.sections.iter().map(|section| section.name.clone()).collect::<Vec<_>>() {
            for (key, value) in &reader.defaults {
                let key = key.to_string().to_lowercase();
                let has = |section: &String| self.options.contains_key(&(section.clone(), key.clone()));
                if !has(&name) && !has(&reader.default_section) {
                    self.set(&name, &key, value, writer)?;
                }
            }
        }
        Ok(())
    }

    /// Sets the writer's `defaults` and then `data`, and returns what changed.
    pub fn merge(&mut self, data: &Value, syntax: &Syntax) -> Result<Dict> {
        let mut wanted = brine_data::dict! { &syntax.default_section => syntax.defaults.clone() };
        let sections = data.as_dict().context(|| "configparser needs a mapping of sections")?;
        brine_data::merge::update(&mut wanted, sections.clone(), false);

        let mut changes = Dict::new();
        for (name, given) in &wanted {
            let name = name.to_string();
            check_one_line("a section's name", &name)?;
            let options = given.as_dict().context(|| format!("the section {name} must be a mapping"))?;
            let is_new = !self.places.contains_key(&name);
            if name.is_empty() {
                fail!("a section's name is empty");
            } else if is_new && options.is_empty() && name == syntax.default_section {
                continue;
            } else if is_new {
                self.add_section(&name, &format!("[{name}]"));
            }

            let mut changed = Dict::new();
            for (key, value) in options {
                let key = key.to_string().trim().to_lowercase();
                if let Some(change) = self.set(&name, &key, value, syntax)? {
                    changed.insert(key, change);
                }
            }
            if is_new {
                changes.insert(name, document::change(None, given));
            } else if !changed.is_empty() {
                changes.insert(name, changed);
            }
        }
        Ok(changes)
    }

    /// Sets an option of the section `name`, and returns the change if there is one.
    fn set(&mut self, name: &str, key: &str, given: &Value, syntax: &Syntax) -> Result<Option<Dict>> {
        let value = (!given.is_none()).then(|| given.to_string().replace("\r\n", "\n"));
        let id = (name.to_owned(), key.to_owned());
        let Some(&place) = self.options.get(&id) else {
            let section = *self.places.get(name).context(|| format!("there is no section {name}"))?;
            let items = &mut self.sections[section].items;
            self.options.insert(id, Place { section, item: items.len() });
            items.push(Item { text: syntax.line(key, value.as_deref())?, key: Some(key.into()), value });
            return Ok(Some(document::change(None, given)));
        };

        let item = &mut self.sections[place.section].items[place.item];
        let as_read = |text: &String| text.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n");
        if item.value.as_ref().map(as_read) == value.as_ref().map(as_read) {
            return Ok(None);
        }
        let margin = &item.text[..item.text.len() - item.text.trim_start().len()];
        let line = syntax.line(item.key.as_deref().unwrap_or(key), value.as_deref())?;
        item.text = format!("{margin}{}", line.replace('\n', &format!("\n{margin}")));
        let old = std::mem::replace(&mut item.value, value);
        Ok(Some(document::change(Some(old.into()), given)))
    }

    pub fn write(&self) -> String {
        let mut text = crate::text::edit::joined(&self.preamble, "");
        for section in &self.sections {
            text.extend([&section.header, "\n"]);
            text.extend(section.items.iter().flat_map(|item| [&item.text, "\n"]));
            text.push('\n');
        }
        text
    }
}

impl Section {
    /// The comments and blank lines since the option's last line become part of it.
    fn continue_option(&mut self, index: usize, line: &str, content: &str) {
        let between = self.items.split_off(index + 1);
        let option = &mut self.items[index];
        let value = option.value.get_or_insert_default();
        for item in between {
            option.text.extend(["\n", &item.text]);
            if item.text.trim().is_empty() {
                value.push('\n');
            }
        }
        option.text.extend(["\n", line]);
        value.extend(["\n", content]);
    }
}
