//! Inserts, replaces or deletes one line.

use brine_data::regex::Regex;
use brine_macros::Params;
use brine_wire::{Context, Result, fail};

use super::BackupSuffix;
use crate::text;

#[derive(Clone, Params)]
pub struct Line {
    content: Option<String>,
    #[name("match")]
    pattern: Option<String>,
    mode: Option<String>,
    location: Option<String>,
    before: Option<String>,
    after: Option<String>,
    #[default(true)]
    pub show_changes: bool,
    #[default(false)]
    backup: bool,
    #[default(false)]
    pub quiet: bool,
    #[default(true)]
    indent: bool,
}

impl Line {
    pub fn backup(&self) -> BackupSuffix {
        BackupSuffix(self.backup.then(|| jiff::Zoned::now().strftime(".%Y-%m-%d-%H-%M-%S").to_string()))
    }

    pub fn apply(&self, old: &str) -> Result<String> {
        let content =
            self.content.as_ref().map(|content| content.replace("\r\n", "\n").replace('\n', text::ending(old)));
        Self { content, ..self.clone() }.edit(old)
    }

    fn edit(&self, old: &str) -> Result<String> {
        let mode = self.mode.as_deref().context(|| "Mode was not defined; use ensure, replace, delete or insert")?;
        let mode = mode.to_lowercase();
        if self.content().contains('\0') {
            fail!("the content holds a NUL, which would make the file binary");
        }
        if self.content.is_none() && mode != "delete" {
            fail!("Content can only be empty if mode is delete");
        }
        let mut lines: Vec<String> = text::lines(old).into_iter().map(String::from).collect();
        // The place after the final newline counts as a line, as in Salt.
        lines.extend(old.ends_with('\n').then(String::new));
        let is_unanchored = self.before.is_none() && self.after.is_none();
        let pattern = self.pattern.as_deref().filter(|pattern| !pattern.is_empty());
        let first = || -> Result<_> {
            Ok(matching(&lines, pattern.or(self.content.as_deref().filter(|_| is_unanchored)))?.first().copied())
        };
        match mode.as_str() {
            "delete" => {
                let doomed = first()?.map(|at| lines[at].clone());
                lines.retain(|line| Some(line) != doomed.as_ref());
            }
            "replace" => {
                if let Some(at) = first()?.filter(|at| !self.spans(&lines, *at)) {
                    lines[at] = self.indented_like(&lines[at]);
                }
            }
            "insert" if self.location.is_some() => self.insert_at_edge(&mut lines)?,
            "insert" | "ensure" if is_unanchored => {
                fail!("mode {mode} needs before or after, or for insert, a location")
            }
            "insert" | "ensure" => self.insert_at_anchor(&mut lines, mode == "ensure")?,
            _ => fail!("Unknown mode '{mode}'; use ensure, replace, delete or insert"),
        }
        let last = lines.len().saturating_sub(1);
        for line in lines[..last].iter_mut().filter(|line| !line.ends_with('\n')) {
            *line = format!("{}{}", line.trim_end(), text::ending(old));
        }
        Ok(lines.concat())
    }

    fn content(&self) -> &str {
        self.content.as_deref().unwrap_or_default()
    }

    fn indented_like(&self, model: &str) -> String {
        let margin = model.chars().take_while(|c| matches!(c, ' ' | '\t'));
        if self.indent { margin.chain(self.content().trim_start().chars()).collect() } else { self.content().into() }
    }

    /// Whether content of several lines is there already, with line `at` among them.
    fn spans(&self, lines: &[String], at: usize) -> bool {
        let wanted: Vec<_> = self.content().trim().lines().map(str::trim).collect();
        let is_from = |start: usize| {
            let present = lines.get(start..start + wanted.len()).unwrap_or_default();
            present.iter().map(|line| line.trim()).eq(wanted.iter().copied())
        };
        wanted.len() > 1 && (at.saturating_sub(wanted.len() - 1)..=at).any(is_from)
    }

    fn insert_at_edge(&self, lines: &mut Vec<String>) -> Result<()> {
        match self.location.as_deref() {
            Some("start") if lines.is_empty() => lines.extend([self.content().into(), String::new()]),
            Some("start") => lines.insert(0, self.content().into()),
            Some("end") => lines.push(lines.last().map_or(self.content().into(), |last| self.indented_like(last))),
            _ => fail!("location must be start or end"),
        }
        Ok(())
    }

    fn insert_at_anchor(&self, lines: &mut Vec<String>, ensure: bool) -> Result<()> {
        let only = |name: &str, pattern: &Option<String>| match matching(lines, pattern.as_deref())?[..] {
            [] => Ok(None),
            [at] => Ok(Some(at)),
            _ => fail!("Found more than expected occurrences in \"{name}\" expression"),
        };
        // Lines from `start` on are compared, since the content may be several.
        let count = self.content().trim().lines().count().max(1);
        let is_at = |start: usize, new: &str| {
            let present = lines.get(start..start + count).unwrap_or_default().concat();
            let is_same = |wanted: &str| present.trim_end().lines().eq(wanted.trim_end().lines());
            start + count <= lines.len() && (is_same(new) || is_same(self.content()))
        };
        let (after, before) = (only("after", &self.after)?, only("before", &self.before)?);
        let (at, replaces, model) = match (after, before) {
            (Some(_), Some(before)) if !ensure => (before, false, before),
            (Some(after), Some(before)) if before == after + 1 || before == after + 2 => {
                (after + 1, before > after + 1, after)
            }
            (Some(after), Some(before)) if before == after + 1 + count && self.spans(lines, after + 1) => return Ok(()),
            (Some(_), Some(_)) => fail!("Found more than one line between boundaries \"before\" and \"after\"."),
            (Some(after), None) => (after + 1, false, after),
            (None, Some(before)) => (before, false, if ensure { before.saturating_sub(1) } else { before }),
            (None, None) => fail!("Neither before or after was found in file"),
        };
        let new = self.indented_like(&lines[model]);
        let looks_back = model >= at || after.is_none();
        let start = if looks_back { at.checked_sub(count) } else { Some(at) };
        match (start.is_some_and(|start| is_at(start, &new)), replaces) {
            (_, true) => lines[at] = new,
            (true, false) => {}
            (false, false) => lines.insert(at, new),
        }
        Ok(())
    }
}

/// The lines that match the pattern, or hold it as plain text.
fn matching(lines: &[String], pattern: Option<&str>) -> Result<Vec<usize>> {
    let Some(pattern) = pattern.filter(|pattern| !pattern.is_empty()) else { return Ok(Vec::new()) };
    let (regex, mut found) = (Regex::new(&format!("(?s){pattern}")).or_else(|_| Regex::new(pattern))?, Vec::new());
    for (at, line) in lines.iter().enumerate() {
        if line.contains(pattern) || regex.search(&line.replace("\r\n", "\n"))?.is_some() {
            found.push(at);
        }
    }
    Ok(found)
}
