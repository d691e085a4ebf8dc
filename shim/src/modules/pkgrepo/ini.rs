//! The `.repo` files of dnf, yum and zypper.

use std::ops::Range;
use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict};
use brine_wire::{CallError, Context, Result};

use super::{Edits, terminated};
use crate::host::{kernel, values};
use crate::text;

/// The options that say where a repository is. It has exactly one.
const LINKS: [&str; 3] = ["baseurl", "mirrorlist", "metalink"];
/// The options that hold several items, which may stand on several lines.
const LISTS: [&str; 7] =
    ["baseurl", "gpgkey", "gpgcakey", "exclude", "excludepkgs", "includepkgs", "protected_packages"];

/// One repository.
pub struct Section {
    pub name: String,
    pub file: PathBuf,
    /// From its header to the next one, without the comments that lead up to that.
    span: Range<usize>,
    lines: Vec<Line>,
}

/// A line as it is written, with the lines that continue it.
struct Line {
    text: String,
    /// The name of the option that it sets, if it sets one.
    key: Option<String>,
}

impl Line {
    fn is_comment(&self) -> bool {
        self.text.trim_start().starts_with(['#', ';'])
    }

    fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    fn option(&self) -> Option<(&str, String)> {
        Some((self.key.as_deref()?, unindented(self.text.split_once('=')?.1)))
    }
}

/// Each line trimmed, without those that are blank or comments.
fn unindented(value: &str) -> String {
    let mut lines = value.lines().map(str::trim);
    let first = lines.next().filter(|line| !line.is_empty());
    let others = lines.filter(|line| !line.is_empty() && !line.starts_with(['#', ';']));
    first.into_iter().chain(others).collect::<Vec<_>>().join("\n")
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
    let mut sections = Vec::<Section>::new();
    let mut end = 0;
    for raw in text::lines(content) {
        let start = end;
        end += raw.len();
        if sections.last_mut().is_some_and(|section| section.continue_option(raw)) {
            continue;
        }
        let line = raw.trim_start_matches('\u{feff}').trim();
        let is_comment = line.starts_with(['#', ';']);
        if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            if let Some(previous) = sections.last_mut() {
                previous.leave_next_heading();
            }
            let lines = vec![Line { text: raw.into(), key: None }];
            sections.push(Section { name: name.into(), file: file.into(), span: start..end, lines });
        } else if let Some(section) = sections.last_mut() {
            let key = if is_comment { None } else { line.split_once('=').map(|(key, _)| key.trim().into()) };
            section.lines.push(Line { text: raw.into(), key });
        }
    }
    for section in &mut sections {
        section.span.end = section.span.start + section.written().len();
    }
    sections
}

impl Section {
    pub fn describe(&self) -> Dict {
        let mut described: Dict = self.lines.iter().filter_map(Line::option).collect();
        described.insert("file", &self.file);
        described
    }

    /// An indented line continues the last option, also across comments.
    fn continue_option(&mut self, raw: &str) -> bool {
        let indent = |text: &str| text.len() - text.trim_start_matches([' ', '\t']).len();
        let Some(last) = self.lines.iter().rposition(|line| !line.is_comment()) else { return false };
        let option = &self.lines[last];
        let has_text = !raw.trim().is_empty() && !raw.trim().starts_with(['#', ';']);
        if !has_text || option.key.is_none() || indent(raw) <= indent(&option.text) {
            return false;
        }
        let between: String = self.lines.drain(last + 1..).map(|line| line.text).collect();
        self.lines[last].text += &(between + raw);
        true
    }

    /// Comments between a blank line and a header are about that header's section.
    fn leave_next_heading(&mut self) {
        let last = self.lines.iter().rposition(|line| !line.is_comment());
        if let Some(last) = last.filter(|last| self.lines[*last].is_blank()) {
            self.lines.truncate(last + 1);
        }
    }

    fn written(&self) -> String {
        self.lines.iter().map(|line| line.text.as_str()).collect()
    }

    /// Where an option stands twice, the later one counts.
    fn get(&self, key: &str) -> Option<String> {
        self.lines.iter().filter_map(Line::option).rfind(|(known, _)| *known == key).map(|(_, value)| value)
    }

    /// Where the option stands, or else after the last one. Empty text removes it.
    fn set(&mut self, key: &str, value: &str, ending: &str) {
        let is_meant = |line: &Line| line.key.as_deref() == Some(key);
        let after_last = self.lines.iter().rposition(|line| line.key.is_some()).unwrap_or_default() + 1;
        let place = self.lines.iter().position(is_meant).unwrap_or(after_last);
        self.lines.retain(|line| !is_meant(line));
        if !value.is_empty() {
            let text = format!("{key}={}{ending}", value.replace('\n', &format!("{ending} ")));
            self.lines.insert(place, Line { text, key: Some(key.into()) });
        }
    }

    fn comments(&self) -> Vec<String> {
        self.lines.iter().filter(|line| line.is_comment()).map(|line| line.text.trim().into()).collect()
    }

    fn set_comments(&mut self, comments: &[String], ending: &str) {
        self.lines.retain(|line| !line.is_comment());
        let place = self.lines.iter().rposition(|line| !line.is_blank()).unwrap_or_default() + 1;
        let lines = comments.iter().map(|comment| Line { text: format!("{comment}{ending}"), key: None });
        self.lines.splice(place..place, lines);
    }
}

/// A value as a `.repo` file writes it. The items of a list get a line each.
fn spelled(value: &Value) -> String {
    match value {
        Value::Bool(flag) => u8::from(*flag).to_string(),
        Value::None => String::new(),
        Value::List(items) => unindented(&items.iter().map(spelled).collect::<Vec<_>>().join("\n")),
        other => unindented(&other.to_string()),
    }
}

/// Refuses what would read back as another option or section.
fn check_option(key: &str, value: &str) -> Result<()> {
    values::one_word("the name of an option", key)?;
    if key.contains(['=', '[', '#', ';']) {
        return Err(CallError::bad_argument(format_args!("'{key}' is not the name of an option")));
    }
    if !LISTS.contains(&key) {
        return values::one_line(key, value);
    }
    if value.lines().any(|line| line.starts_with('[')) {
        return Err(CallError::bad_argument(format_args!("a line of {key} cannot start with '['")));
    }
    for line in value.lines() {
        values::one_line(key, line)?;
    }
    Ok(())
}

/// `1` is the same as `yes`, and a list is the same whatever stands between its items.
fn is_same(key: &str, old: &str, new: &str) -> bool {
    let truth = |text: &str| match text.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    };
    let items = |list: &str| list.replace(',', " ").split_whitespace().map(String::from).collect::<Vec<_>>();
    old == new
        || truth(old).is_some_and(|old| Some(old) == truth(new))
        || (LISTS.contains(&key) && items(old) == items(new))
}

/// The edits that give a repository these options, and Salt's `changes`. An empty option is removed.
pub fn update(folder: &Path, name: &str, wanted: &Dict, comments: &[String]) -> Result<(Edits, Dict)> {
    values::filled_line("the repository's name", name)?;
    let links: Vec<_> = LINKS.into_iter().filter(|link| wanted.flag(link)).collect();
    let found = find(folder, name)?;
    let keeps_link =
        |section: &Section| LINKS.iter().any(|link| section.get(link).is_some() && !wanted.contains_key(*link));
    let touches_links = LINKS.iter().any(|link| wanted.contains_key(*link));
    let loses_link = found.as_ref().is_none_or(|section| touches_links && !keeps_link(section));
    if name.contains(['/', '[', ']']) || links.len() > 1 || (links.is_empty() && loses_link) {
        return Err(CallError::bad_argument(
            "a repository needs a plain name, and one of baseurl, mirrorlist and metalink",
        ));
    }

    let is_new = found.is_none();
    let file = found.map_or_else(|| folder.join(format!("{name}.repo")), |section| section.file);
    let mut content = terminated(text::read_or_empty(&file)?);
    let ending = text::ending(&content);
    if is_new {
        content += &format!("[{name}]{ending}{ending}");
    }
    let section = parse(&file, &content).into_iter().find(|section| section.name == name);
    let mut section = section.context(|| format!("{} cannot hold the repository {name}", file.display()))?;

    let mut changes = Dict::new();
    let mut options: Vec<_> = wanted.iter().map(|(key, value)| (key.to_string(), spelled(value))).collect();
    if let [link] = links[..] {
        // The link that is given takes the place of any other.
        options.extend(LINKS.iter().filter(|other| **other != link).map(|other| (other.to_string(), String::new())));
    }
    for (key, new) in options {
        check_option(&key, &new)?;
        let old = section.get(&key);
        // A repository that does not say so is enabled.
        let implied = if key == "enabled" && !is_new { "1" } else { "" };
        if !is_same(&key, old.as_deref().unwrap_or(implied), &new) {
            section.set(&key, &new, ending);
            let new = if new.is_empty() { None } else { Some(new) };
            changes.insert(&key, shown_change(&key, old, new));
        }
    }

    let comments = comment_lines(comments);
    if !comments.is_empty() && comments != section.comments() {
        changes.insert("comments", dict! { "old" => section.comments(), "new" => comments.clone() });
        section.set_comments(&comments, ending);
    }

    let mut edits = Edits::default();
    if !changes.is_empty() {
        content.replace_range(section.span.clone(), &section.written());
        edits.files.insert(section.file, Some(content));
    }
    if is_new {
        changes = dict! { "repo" => name };
    }
    Ok((edits, changes))
}

/// Each line with one `#` before it, whether or not it was given one.
fn comment_lines(comments: &[String]) -> Vec<String> {
    let lines = comments.iter().flat_map(|comment| comment.split(['\n', '\r', '\0'])).filter(|line| !line.is_empty());
    lines.map(|line| format!("# {}", line.trim_start_matches(['#', ' '])).trim().to_owned()).collect()
}

/// Salt's change for one option, without its secrets.
fn shown_change(key: &str, old: Option<String>, new: Option<String>) -> Dict {
    let shown = |value: String| match key {
        "password" | "proxy_password" => "(password hidden)".into(),
        _ if value.contains('@') => values::without_credentials(&value),
        _ => value,
    };
    dict! { "old" => old.map(shown), "new" => new.map(shown) }
}

/// From every file that defines it. A file left with no repository goes.
pub fn removal(folder: &Path, name: &str) -> Result<Edits> {
    let mut edits = Edits::default();
    for section in all(folder)?.into_iter().rev().filter(|section| section.name == name) {
        let mut content = edits.text(&section.file)?;
        content.replace_range(section.span, "");
        let is_spent = parse(&section.file, &content).is_empty();
        edits.files.insert(section.file, (!is_spent).then_some(content));
    }
    Ok(edits)
}
