//! Settings that take one line each: a key, a separator and a value.

use std::collections::{BTreeSet, HashMap};

use brine_data::{Dict, Value, dict};
use brine_macros::Params;
use brine_wire::{Result, fail};

use super::terminated;
use crate::text;

#[derive(Params)]
pub struct KeyValues {
    key: Option<String>,
    value: Option<Value>,
    key_values: Option<Dict>,
    #[default("=")]
    separator: String,
    #[default(false)]
    pub append_if_not_found: bool,
    #[default(false)]
    prepend_if_not_found: bool,
    #[default(1)]
    count: i64,
    uncomment: Option<String>,
    #[default(false)]
    key_ignore_case: bool,
    #[default(false)]
    value_ignore_case: bool,
    #[default(false)]
    prune: bool,
}

#[derive(Default)]
pub struct Edited {
    pub text: String,
    /// In Salt's own format for this state.
    pub diff: Vec<String>,
    pub changed: usize,
    pub deleted: usize,
}

struct Setting {
    key: String,
    value: Value,
    /// How many more lines may set it; negative for any number.
    allowance: i64,
}

fn folded(text: &str, ignore_case: bool) -> String {
    if ignore_case { text.to_lowercase() } else { text.into() }
}

/// The settings, and where each is by its folded key.
struct Settings {
    all: Vec<Setting>,
    places: HashMap<String, usize>,
    /// The lengths of the folded keys.
    key_lengths: BTreeSet<usize>,
}

/// A line that sets a wanted key.
struct Found<'a> {
    /// Of its setting.
    place: usize,
    /// What precedes the value, when the line is written anew.
    start: String,
    value: &'a str,
}

impl KeyValues {
    fn settings(&self) -> Result<Settings> {
        let wanted = match (&self.key, &self.value, &self.key_values) {
            (Some(key), Some(value), None) => dict! { key => value },
            (Some(_), Some(_), Some(_)) => fail!("file.keyvalue can not combine key_values with key and value"),
            (.., Some(all)) if !all.is_empty() => all.clone(),
            _ => fail!("file.keyvalue needs key and value, or key_values"),
        };
        if self.separator.is_empty() {
            fail!("the separator is empty");
        }
        let mut settings = Settings { all: Vec::new(), places: HashMap::new(), key_lengths: BTreeSet::new() };
        for (key, mut value) in wanted {
            let key = key.to_string();
            if let Value::Str(text) = &mut value {
                text.truncate(text::without_ending(text).len());
            }
            text::check_one_line("a key with its value", &format!("{key}{}{value}", self.separator))?;
            if key.trim().is_empty() || self.without_margin(key.trim()) != key.trim() {
                fail!("a key cannot be empty, or start with a character of 'uncomment'");
            }
            let folded = folded(key.trim(), self.key_ignore_case);
            settings.key_lengths.insert(folded.len());
            if settings.places.insert(folded, settings.all.len()).is_some() {
                fail!("the key '{key}' is given twice");
            }
            settings.all.push(Setting { key, value, allowance: self.count });
        }
        Ok(settings)
    }

    /// The line without its indent, and the marks that switch it off.
    fn without_margin<'a>(&self, line: &'a str) -> &'a str {
        line.trim_start().trim_start_matches(|c| self.uncomment.as_ref().is_some_and(|marks| marks.contains(c)))
    }

    /// Any spaces and tabs may stand around the separator, and for one that is white space itself.
    fn find<'a>(&self, bare: &'a str, settings: &Settings) -> Option<Found<'a>> {
        let bare = text::without_ending(bare);
        let separator = self.separator.trim();
        let mut splits: Vec<_> = match separator {
            "" => bare.match_indices([' ', '\t']).collect(),
            separator => bare.match_indices(separator).collect(),
        };
        // A key may hold the separator, so the longest that is wanted wins.
        let longest = settings.key_lengths.last().copied().unwrap_or(0);
        splits.retain(|(offset, _)| bare[..*offset].trim_end().len() <= longest * 2);
        splits.into_iter().rev().find_map(|(offset, found)| {
            let key = bare[..offset].trim_end();
            let place = *settings.places.get(&folded(key, self.key_ignore_case))?;
            let value = bare[offset + found.len()..].trim_start();
            let as_given = format!("{key}{}", self.separator);
            let start = if bare.starts_with(&as_given) { as_given } else { bare[..bare.len() - value.len()].into() };
            Some(Found { place, start, value })
        })
    }

    /// Whether the line starts with none of the wanted keys.
    fn is_pruned(&self, bare: &str, settings: &Settings) -> bool {
        let bare = folded(bare, self.key_ignore_case);
        let mut starts = settings.key_lengths.iter().filter_map(|length| bare.get(..*length));
        !starts.any(|start| settings.places.contains_key(start))
    }

    pub fn apply(&self, old: &str) -> Result<Edited> {
        let mut settings = self.settings()?;
        let mut edited = Edited::default();
        let mut pruned = Vec::new();
        let ending = text::ending(old);
        for line in text::lines(old) {
            let bare = self.without_margin(line);
            if self.prune && self.is_pruned(bare, &settings) {
                pruned.push(format!("- {line}"));
                continue;
            }
            let Some(found) = self.find(bare, &settings) else {
                edited.text.push_str(line);
                continue;
            };
            let setting = &mut settings.all[found.place];
            let has_margin = bare.len() < line.len();
            if self.must_change(setting, &found, has_margin) {
                edited.changed += 1;
                edited.diff.push(format!("- {line}"));
                // A line beyond the allowance is dropped.
                if setting.allowance != 0 {
                    let new = format!("{}{}{ending}", found.start, setting.value);
                    edited.diff.push(addition(&new, &setting.value));
                    edited.text.push_str(&new);
                }
            } else {
                edited.text.push_str(line);
            }
            if setting.allowance > 0 {
                setting.allowance -= 1;
            }
        }

        self.add_missing(&settings.all, old, &mut edited);
        edited.note_pruned(pruned);
        Ok(edited)
    }

    fn must_change(&self, setting: &Setting, found: &Found<'_>, has_margin: bool) -> bool {
        // Salt takes an indent for a comment mark, so that a line of an inner block is set only if it comes first.
        if has_margin {
            return setting.allowance > 0;
        }
        let plain = |value: &str| folded(value.trim(), self.value_ignore_case);
        setting.allowance == 0 || plain(found.value) != plain(&setting.value.to_string())
    }

    fn line(&self, key: &str, value: &Value, like: &str) -> String {
        format!("{key}{}{value}{}", self.separator, text::ending(like))
    }

    fn add_missing(&self, settings: &[Setting], old: &str, edited: &mut Edited) {
        let missing = settings.iter().filter(|setting| setting.allowance > 0);
        let mut lines: Vec<_> =
            missing.map(|setting| self.line(setting.key.trim_start(), &setting.value, old)).collect();
        if lines.is_empty() || !(self.append_if_not_found || self.prepend_if_not_found) {
            return;
        }

        edited.changed += lines.len();
        let added = |lines: &[String]| lines.iter().map(|line| format!("+ {line}")).collect::<Vec<_>>();
        if self.append_if_not_found {
            edited.text = terminated(&edited.text) + &lines.concat();
            edited.diff.push("- <EOF>\n".into());
            edited.diff.extend(added(&lines));
            edited.diff.push("+ <EOF>\n".into());
        } else {
            // Salt puts each line first in its turn.
            lines.reverse();
            edited.text.insert_str(0, &lines.concat());
            edited.diff.splice(..0, [vec!["  <SOF>\n".into()], added(&lines)].concat());
        }
    }
}

impl Edited {
    /// Salt inserts each pruned line as the second of its diff, so they end up in reverse order.
    fn note_pruned(&mut self, pruned: Vec<String>) {
        self.deleted = pruned.len();
        let mut pruned = pruned.into_iter();
        if self.diff.is_empty() {
            self.diff.extend(pruned.next());
        }
        let second = self.diff.len().min(1);
        self.diff.splice(second..second, pruned.rev());
    }
}

/// A line of the diff. For a value that is not text, Salt names its Python type.
fn addition(line: &str, value: &Value) -> String {
    let kind = match value {
        Value::Bool(_) => "bool",
        Value::Int(_) => "int",
        Value::Float(_) => "float",
        Value::List(_) => "list",
        Value::Dict(_) => "dict",
        Value::None => "NoneType",
        Value::Str(_) | Value::Bytes(_) => return format!("+ {line}"),
    };
    format!("+ {} (from {kind} type)\n", line.trim_end())
}
