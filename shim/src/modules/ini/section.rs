//! One section of an INI file. A line that is not set anew keeps its text.

use std::collections::HashMap;

use brine_data::{Dict, Value};

use super::{Dialect, transition};

const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Default)]
pub struct Section {
    /// Empty for what precedes the first header.
    pub name: String,
    /// Its line, with any comment.
    pub header: Option<String>,
    items: Vec<Item>,
}

/// An option, a comment or any other line.
struct Item {
    /// Its lines as they are written.
    text: String,
    /// A key, and a value that may span several lines.
    option: Option<(String, String)>,
}

/// The name in a line such as `[name] ; comment`.
pub fn name_in(line: &str) -> Option<&str> {
    let inside = line.trim().strip_prefix('[')?;
    let ends_line = |rest: &str| rest.is_empty() || is_comment(rest);
    let (end, _) = inside.match_indices(']').find(|(index, _)| ends_line(&inside[index + 1..]))?;
    Some(&inside[..end]).filter(|name| !name.trim().is_empty())
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with(['#', ';'])
}

fn margin(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

/// As in Salt, a tab counts as four spaces.
fn depth(line: &str) -> usize {
    margin(line).chars().map(|blank| if blank == '\t' { 4 } else { 1 }).sum()
}

impl Item {
    fn key(&self) -> Option<&str> {
        self.option.as_ref().map(|(key, _)| key.as_str())
    }

    fn is_disabled_header(&self) -> bool {
        is_comment(&self.text) && name_in(self.text.trim_start().trim_start_matches(['#', ';'])).is_some()
    }

    fn option(margin: &str, key: &str, value: &str, dialect: &Dialect) -> Self {
        Self { text: format!("{margin}{key}{}{value}", dialect.joint()), option: Some((key.into(), value.into())) }
    }
}

impl Section {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), header: Some(format!("[{name}]")), items: Vec::new() }
    }

    /// `lines` start with the header, if it has one.
    pub fn read(lines: &[&str], dialect: &Dialect) -> Self {
        let mut section = Self::default();
        let mut lines = lines;
        if let Some((header, body)) = lines.split_first()
            && let Some(name) = name_in(header)
        {
            section.name = name.into();
            section.header = Some(header.to_string());
            lines = body;
        }
        let end = lines.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1);
        for line in lines[..end].iter().skip_while(|line| line.trim().is_empty()) {
            section.read_line(line, dialect);
        }
        section
    }

    fn read_line(&mut self, line: &str, dialect: &Dialect) {
        if is_comment(line) || line.trim().is_empty() {
            self.items.push(Item { text: line.into(), option: None });
            return;
        }
        match self.items.last_mut() {
            // A line that is indented further than the option above continues its value.
            Some(Item { text, option: Some((_, value)) }) if depth(line) > depth(text) => {
                text.extend(["\n", line]);
                value.extend(["\n", line]);
            }
            _ => {
                let option = dialect.split(line).map(|(key, value)| (key.into(), value.into()));
                self.items.push(Item { text: line.into(), option });
            }
        }
    }

    /// In order, with any that are repeated.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.items.iter().filter_map(|item| item.option.as_ref()).map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// Sets options, and records each change. Of a repeated key, the last is set.
    pub fn set(&mut self, wanted: Vec<(String, String)>, dialect: &Dialect, changes: &mut Dict) {
        let keys = self.items.iter().enumerate().filter_map(|(index, item)| Some((item.key()?.to_owned(), index)));
        let places: HashMap<_, _> = keys.collect();
        let end = self.end();
        let samples = self.samples(end, dialect);
        let usual_margin = self.margin_from(0).unwrap_or_default();
        let mut added = Vec::new();

        for (key, value) in wanted {
            let mut before = Value::None;
            if let Some(&index) = places.get(&key) {
                let item = &mut self.items[index];
                before = item.option.as_ref().map(|(_, old)| old).into();
                if before == *value.as_str() {
                    continue;
                }
                *item = Item::option(margin(&item.text), &key, &value, dialect);
            } else if let Some(&index) = samples.get(&key) {
                // With a smaller margin, it would take the option below it for the rest of its value.
                let margin = self.margin_from(index).unwrap_or(usual_margin.clone());
                self.items[index] = Item::option(&margin, &key, &value, dialect);
            } else {
                added.push(Item::option(&usual_margin, &key, &value, dialect));
            }
            changes.insert(key, transition(before, value));
        }
        self.items.splice(end..end, added);
    }

    /// The margin of the first option at or after `start`.
    fn margin_from(&self, start: usize) -> Option<String> {
        self.items[start..].iter().find(|item| item.option.is_some()).map(|item| margin(&item.text).into())
    }

    /// Where new options go: before a section that is commented out, and the blank lines above that.
    fn end(&self) -> usize {
        let last_option = self.items.iter().rposition(|item| item.option.is_some()).map_or(0, |index| index + 1);
        let Some(distance) = self.items[last_option..].iter().position(Item::is_disabled_header) else {
            return self.items.len();
        };
        let above = &self.items[..last_option + distance];
        above.iter().rposition(|item| !item.text.trim().is_empty()).map_or(0, |last| last + 1)
    }

    /// Where the first comment is that shows each key. A new option takes its place.
    fn samples(&self, end: usize, dialect: &Dialect) -> HashMap<String, usize> {
        let mut samples = HashMap::new();
        for (index, item) in self.items[..end].iter().enumerate().take_while(|(_, item)| !item.is_disabled_header()) {
            if item.text.starts_with('#')
                && let Some((key, _)) = dialect.split(item.text.trim_start_matches('#'))
            {
                samples.entry(key.to_owned()).or_insert(index);
            }
        }
        samples
    }

    /// Adds the options that it removed to `removed`.
    pub fn remove(&mut self, is_unwanted: impl Fn(&str) -> bool, removed: &mut Dict) {
        let items = self.items.extract_if(.., |item| item.key().is_some_and(&is_unwanted));
        removed.extend(items.filter_map(|item| item.option).map(|(key, value)| (key.into(), value.into())));
    }

    pub fn write(&self, dialect: &Dialect, out: &mut String) {
        if let Some(header) = &self.header {
            if !out.is_empty() {
                out.push('\n');
            }
            out.extend([header, "\n"]);
        }
        for item in &self.items {
            match &item.option {
                Some((key, value)) if dialect.no_spaces => {
                    out.push_str(&Item::option(margin(&item.text), key, value, dialect).text);
                }
                _ => out.push_str(&item.text),
            }
            out.push('\n');
        }
    }
}
