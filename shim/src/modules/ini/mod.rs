//! The `ini` states and functions, which read and edit INI files.
//!
//! Sections that share a name stay apart, and read as one in which the last value counts.

mod functions;
mod section;
mod states;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use brine_data::{Dict, Value, dict, merge};
use brine_macros::Params;
use brine_wire::{Result, fail};

use crate::Host;
use crate::host::files;
use crate::text::edit::{BackupSuffix, TextFile};
use crate::text::encoding::Encoding;
use crate::text::{check_one_line, ending};
use section::Section;

/// How a file writes its options.
#[derive(Params)]
pub struct Dialect {
    #[default("=")]
    separator: String,
    encoding: Option<Encoding>,
    #[default(false)]
    no_spaces: bool,
}

impl Dialect {
    /// What is written between a key and its value.
    fn joint(&self) -> String {
        match self.separator.trim() {
            "" => " ".into(),
            bare if self.no_spaces => bare.into(),
            bare => format!(" {bare} "),
        }
    }

    fn split<'a>(&self, line: &'a str) -> Option<(&'a str, &'a str)> {
        let (key, value) = match self.separator.trim() {
            "" => line.trim_start().split_once([' ', '\t'])?,
            bare => line.trim_start().split_once(bare)?,
        };
        (!key.is_empty()).then(|| (key.trim_end(), value.trim_start()))
    }
}

pub struct Ini {
    file: TextFile,
    dialect: Dialect,
    /// The first has no name, and holds what precedes any header.
    sections: Vec<Section>,
    /// Where the sections of each name are.
    places: HashMap<String, Vec<usize>>,
}

/// Salt's change for an option or a section.
fn transition(before: impl Into<Value>, after: impl Into<Value>) -> Value {
    dict! { "before" => before.into(), "after" => after.into() }.into()
}

fn parse(text: &str, dialect: &Dialect) -> Vec<Section> {
    let lines: Vec<_> = text.lines().collect();
    let chunks = lines.chunk_by(|_, next| section::name_in(next).is_none());
    let mut sections: Vec<_> = chunks.map(|lines| Section::read(lines, dialect)).collect();
    if sections.first().is_none_or(|first| first.header.is_some()) {
        sections.insert(0, Section::default());
    }
    sections
}

/// Whether it can be the value of an option that shares its name with a section.
fn is_setting(value: &Value) -> bool {
    !(value.is_none() || value.is_container() || value.to_string().trim().is_empty())
}

/// An option as it will read once it is written.
fn as_written(key: &Value, value: &Value) -> (String, String) {
    let value = value.to_string().replace("\r\n", "\n");
    (key.to_string().trim().into(), value.trim_start_matches([' ', '\t']).trim_end_matches('\n').into())
}

impl Ini {
    /// A missing file reads as empty.
    pub fn open(path: &Path, dialect: Dialect) -> Result<Self> {
        let file = match files::stat(path)? {
            Some(_) => TextFile::open(path, dialect.encoding)?,
            None => TextFile::empty(path, dialect.encoding),
        };
        let mut ini = Self { sections: parse(&file.text, &dialect), file, dialect, places: HashMap::new() };
        ini.index();
        Ok(ini)
    }

    /// Fills `places` anew.
    fn index(&mut self) {
        self.places.clear();
        for (place, section) in self.sections.iter().enumerate() {
            self.places.entry(section.name.trim().into()).or_default().push(place);
        }
    }

    fn places_of(&self, name: &str) -> Vec<usize> {
        self.places.get(name.trim()).cloned().unwrap_or_default()
    }

    pub fn has_section(&self, name: &str) -> bool {
        self.places.contains_key(name.trim())
    }

    /// The section with the empty name holds the options that precede any header.
    pub fn section(&self, name: &str) -> Option<Dict> {
        Some(self.places.get(name.trim())?.iter().flat_map(|place| self.sections[*place].pairs()).collect())
    }

    pub fn to_dict(&self) -> Dict {
        let mut all = self.section("").unwrap_or_default();
        for Section { name, .. } in self.sections.iter().skip(1) {
            if all.get_dict(name).is_none() {
                all.insert(name, self.section(name));
            }
        }
        all
    }

    /// What an empty variable leaves of a section must not pass for an option of that name.
    fn refuse_blank_sections(&self, wanted: &Dict) -> Result<()> {
        let is_blank = |value: &Value| value.as_dict().is_none() && !is_setting(value);
        match wanted.iter().find(|(name, value)| is_blank(value) && self.has_section(&name.to_string())) {
            Some((name, _)) => fail!("the section '{name}' is given no options; give it a mapping, or leave it out"),
            None => Ok(()),
        }
    }

    /// Sets options, in sections or outside them, and returns the changes.
    pub fn update(&mut self, wanted: &Dict) -> Result<Dict> {
        self.refuse_blank_sections(wanted)?;
        let mut changes = Dict::new();
        let mut outside = Vec::new();
        for (name, value) in wanted {
            let text = name.to_string();
            match value {
                Value::Dict(options) if self.has_section(&text) => {
                    let changed = self.set(&text, options.iter().map(|(key, value)| as_written(key, value)))?;
                    if !changed.is_empty() {
                        changes.insert(text, changed);
                    }
                }
                Value::Dict(options) => {
                    check_one_line("a section's name", &text)?;
                    self.places.insert(text.trim().into(), vec![self.sections.len()]);
                    self.sections.push(Section::named(&text));
                    self.set(&text, options.iter().map(|(key, value)| as_written(key, value)))?;
                    changes.insert(&text, transition((), self.section(&text)));
                }
                _ => outside.push(as_written(name, value)),
            }
        }
        changes.extend(self.set("", outside.into_iter())?);
        if !changes.is_empty() {
            self.check_reading()?;
        }
        Ok(changes)
    }

    /// Each option goes to the last section of this name that has it, or else to the last of all.
    fn set(&mut self, name: &str, options: impl Iterator<Item = (String, String)>) -> Result<Dict> {
        let places = self.places_of(name);
        let place_of_key: HashMap<_, _> =
            places.iter().flat_map(|&place| self.sections[place].pairs().map(move |(key, _)| (key, place))).collect();
        let mut by_place = BTreeMap::<usize, Vec<_>>::new();
        for (key, value) in options {
            check_one_line("an option's name", &key)?;
            if value.contains(['\r', '\0']) {
                fail!("the value of '{key}' holds a carriage return or a NUL");
            }
            if let Some(place) = place_of_key.get(key.as_str()).or(places.last()) {
                by_place.entry(*place).or_default().push((key, value));
            }
        }

        let mut changes = Dict::new();
        for (place, options) in by_place {
            self.sections[place].set(options, &self.dialect, &mut changes);
        }
        Ok(changes)
    }

    /// What would read back as something else would be added again on every run.
    fn check_reading(&self) -> Result<()> {
        let mut read = parse(&self.text(), &self.dialect).into_iter();
        for section in &self.sections {
            if !read.next().is_some_and(|found| found.name == section.name && found.pairs().eq(section.pairs())) {
                fail!(
                    "the section '{}' would not read back as it was given; indent each further line of a value, \
                     and keep the separator and comment marks out of names",
                    section.name
                );
            }
        }
        if read.next().is_some() {
            fail!("a value holds a line that would start a section");
        }
        Ok(())
    }

    /// Removes what `wanted` does not name, and returns the changes.
    pub fn retain(&mut self, wanted: &Dict) -> Result<Dict> {
        self.refuse_blank_sections(wanted)?;
        let name_of = |key: &Value| key.to_string().trim().to_owned();
        // The keys that stay, by section.
        let mut kept = HashMap::<String, HashSet<String>>::from([(String::new(), HashSet::new())]);
        for (name, value) in wanted {
            match value {
                Value::Dict(options) => kept.entry(name_of(name)).or_default().extend(options.keys().map(name_of)),
                _ => kept.entry(String::new()).or_default().extend([name_of(name)]),
            }
        }

        let gone = |removed: Dict| removed.into_iter().map(|(key, before)| (key, transition(before, ())));
        let mut changes: Dict = gone(self.remove_sections(|name| !kept.contains_key(name))).collect();
        for name in self.sections.iter().map(|section| section.name.trim().to_owned()).collect::<Vec<_>>() {
            let Some(keys) = kept.remove(&name) else { continue };
            let removed: Dict = gone(self.remove_options(&name, |key| !keys.contains(key))).collect();
            if name.is_empty() {
                changes.extend(removed);
            } else if !removed.is_empty() {
                changes.insert(name, removed);
            }
        }
        Ok(changes)
    }

    /// Returns the values that they had.
    pub fn remove_options(&mut self, section: &str, is_unwanted: impl Fn(&str) -> bool) -> Dict {
        let mut removed = Dict::new();
        for place in self.places_of(section) {
            self.sections[place].remove(&is_unwanted, &mut removed);
        }
        removed
    }

    /// Returns the options that each had.
    pub fn remove_sections(&mut self, is_unwanted: impl Fn(&str) -> bool) -> Dict {
        let mut removed = Dict::new();
        for section in self.sections.extract_if(1.., |section| is_unwanted(section.name.trim())) {
            let options = removed.entry(section.name.trim().into()).or_default();
            merge::update_value(options, Value::Dict(section.pairs().collect()), false);
        }
        self.index();
        removed
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for section in &self.sections {
            section.write(&self.dialect, &mut text);
        }
        text
    }

    pub fn save(&self, host: &Host) -> Result<()> {
        self.file.save(host, &self.text().replace('\n', ending(&self.file.text)), &BackupSuffix(None))
    }
}
