//! The `.repo` files of dnf, yum and zypper.

use std::ops::Range;
use std::path::{Path, PathBuf};

use brine_data::{Dict, Value};
use brine_wire::{CallError, Result};

use super::{Edits, terminated};
use crate::host::kernel;
use crate::text;

const LINKS: [&str; 3] = ["baseurl", "mirrorlist", "metalink"];

pub struct Section {
    pub name: String,
    pub file: PathBuf,
    pub options: Dict,
    comments: Vec<String>,
    span: Range<usize>,
}

pub fn all(folder: &Path) -> Result<Vec<Section>> {
    let mut sections = Vec::new();
    for name in kernel::names_in(folder).iter().filter(|name| name.ends_with(".repo")) {
        let file = folder.join(name);
        sections.extend(parse(&file, &text::read_or_empty(&file)?));
    }
    Ok(sections)
}

pub fn find(folder: &Path, name: &str) -> Result<Option<Section>> {
    Ok(all(folder)?.into_iter().find(|section| section.name == name))
}

fn parse(file: &Path, content: &str) -> Vec<Section> {
    let (mut sections, mut end) = (Vec::<Section>::new(), 0);
    for raw in text::lines(content) {
        let (start, line) = (end, raw.trim_start_matches('\u{feff}').trim());
        end += raw.len();
        if let Some(name) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let (options, comments) = (Dict::new(), Vec::new());
            sections.push(Section { name: name.into(), file: file.into(), options, comments, span: start..end });
            continue;
        }
        let Some(section) = sections.last_mut() else { continue };
        section.span.end = end;
        match (line.split_once('='), section.options.last_mut()) {
            _ if line.is_empty() => {}
            _ if line.starts_with(['#', ';']) => section.comments.push(line.into()),
            (_, Some((_, value))) if raw.starts_with([' ', '\t']) => *value = format!("{value}\n{line}").into(),
            (Some((key, value)), _) => drop(section.options.insert(key.trim(), value.trim())),
            _ => {}
        }
    }
    sections
}

impl Section {
    pub fn describe(&self) -> Dict {
        let mut described = self.options.clone();
        described.insert("file", &self.file);
        described
    }

    fn written(&self) -> String {
        let options =
            self.options.iter().map(|(key, value)| format!("{key}={}\n", value.to_string().replace('\n', "\n ")));
        let comments = self.comments.iter().map(|comment| format!("{comment}\n"));
        format!("[{}]\n{}\n", self.name, options.chain(comments).collect::<String>())
    }
}

fn spelled(value: &Value) -> String {
    match value {
        Value::Bool(flag) => u8::from(*flag).to_string(),
        Value::None => String::new(),
        Value::List(items) => items.iter().map(spelled).collect::<Vec<_>>().join("\n"),
        other => other.to_string().trim().into(),
    }
}

fn is_same(old: &str, new: &str) -> bool {
    let truth = |text: &str| match text.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    };
    old == new || truth(old).is_some_and(|old| Some(old) == truth(new))
}

/// The edits that give a repository these options, and Salt's `changes`. An empty option is removed.
pub fn update(folder: &Path, name: &str, wanted: &Dict, comments: &[String]) -> Result<(Edits, Dict)> {
    let links: Vec<_> = LINKS.into_iter().filter(|link| wanted.flag(link)).collect();
    let found = find(folder, name)?;
    if name.contains(['/', '[', ']', '\n']) || links.len() > 1 || (links.is_empty() && found.is_none()) {
        return Err(CallError::bad_argument(
            "a repository needs a plain name, and one of baseurl, mirrorlist and metalink",
        ));
    }
    let is_new = found.is_none();
    let file = found.as_ref().map_or_else(|| folder.join(format!("{name}.repo")), |section| section.file.clone());
    let mut content = terminated(text::read_or_empty(&file)?);
    let span = content.len()..content.len();
    let mut section =
        found.unwrap_or(Section { name: name.into(), file, options: Dict::new(), comments: Vec::new(), span });

    let mut changes = Dict::new();
    let displaced = LINKS
        .iter()
        .filter(|link| !links.is_empty() && !links.contains(link))
        .map(|link| (link.to_string(), String::new()));
    for (key, new) in wanted.iter().map(|(key, value)| (key.to_string(), spelled(value))).chain(displaced) {
        let old = section.options.get(key.as_str()).map(Value::to_string);
        let implied = if key == "enabled" && !is_new { "1" } else { "" };
        if !is_same(old.as_deref().unwrap_or(implied), &new) {
            changes.insert(&key, brine_data::dict! { "old" => old, "new" => Some(&new).filter(|new| !new.is_empty()) });
            drop(if new.is_empty() { section.options.remove(&key) } else { section.options.insert(key, new) });
        }
    }
    let comments: Vec<_> = comments.iter().map(|line| format!("# {}", line.trim_start_matches(['#', ' ']))).collect();
    if !comments.is_empty() && comments != section.comments {
        let old = std::mem::replace(&mut section.comments, comments.clone());
        changes.insert("comments", brine_data::dict! { "old" => old, "new" => comments });
    }
    let mut edits = Edits::default();
    if !changes.is_empty() {
        content.replace_range(section.span.clone(), &section.written());
        edits.0.insert(section.file, Some(content));
    }
    Ok((
        edits,
        if is_new {
            brine_data::dict! { "repo" => name }
        } else {
            changes
        },
    ))
}

/// A file left with no repository goes.
pub fn removal(folder: &Path, name: &str) -> Result<Edits> {
    let mut edits = Edits::default();
    if let Some(section) = find(folder, name)? {
        let mut content = text::read(&section.file)?;
        content.replace_range(section.span, "");
        let is_spent = parse(&section.file, &content).is_empty();
        edits.0.insert(section.file, (!is_spent).then_some(content));
    }
    Ok(edits)
}
