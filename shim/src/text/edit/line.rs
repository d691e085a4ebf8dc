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

/// Where the content goes, by the indices of lines.
struct Spot {
    index: usize,
    /// It takes the place of the line there, and does not push it down.
    replaces: bool,
    /// The line whose indent it gets.
    model: usize,
}

impl Line {
    pub fn backup(&self) -> BackupSuffix {
        BackupSuffix(self.backup.then(|| jiff::Zoned::now().strftime(".%Y-%m-%d-%H-%M-%S").to_string()))
    }

    pub fn apply(&self, old: &str) -> Result<String> {
        // The content gets the file's line endings.
        let ending = text::ending(old);
        let content = self.content.as_ref().map(|content| content.replace("\r\n", "\n").replace('\n', ending));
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
        if old.ends_with('\n') {
            lines.push(String::new());
        }

        match mode.as_str() {
            "delete" => {
                // Every line that equals the first match goes with it.
                if let Some(index) = self.first_match(&lines)? {
                    let doomed = lines[index].clone();
                    lines.retain(|line| *line != doomed);
                }
            }
            "replace" => {
                if let Some(index) = self.first_match(&lines)?
                    && !self.spans(&lines, index)
                {
                    lines[index] = self.indented_like(&lines[index]);
                }
            }
            "insert" if self.location.is_some() => self.insert_at_edge(&mut lines)?,
            "insert" | "ensure" if self.is_unanchored() => {
                fail!("mode {mode} needs before or after, or for insert, a location")
            }
            "insert" | "ensure" => self.insert_at_anchor(&mut lines, mode == "ensure")?,
            _ => fail!("Unknown mode '{mode}'; use ensure, replace, delete or insert"),
        }

        // New lines have no ending yet.
        let last = lines.len().saturating_sub(1);
        for line in lines[..last].iter_mut().filter(|line| !line.ends_with('\n')) {
            *line = format!("{}{}", line.trim_end(), text::ending(old));
        }
        Ok(lines.concat())
    }

    fn content(&self) -> &str {
        self.content.as_deref().unwrap_or_default()
    }

    fn is_unanchored(&self) -> bool {
        self.before.is_none() && self.after.is_none()
    }

    /// With no `match`, `before` or `after`, the content itself is looked for.
    fn first_match(&self, lines: &[String]) -> Result<Option<usize>> {
        let mut pattern = self.pattern.as_deref().filter(|pattern| !pattern.is_empty());
        if pattern.is_none() && self.is_unanchored() {
            pattern = self.content.as_deref();
        }
        Ok(matching(lines, pattern)?.first().copied())
    }

    fn indented_like(&self, model: &str) -> String {
        let margin = model.chars().take_while(|c| matches!(c, ' ' | '\t'));
        if self.indent { margin.chain(self.content().trim_start().chars()).collect() } else { self.content().into() }
    }

    /// Whether content of several lines is there already, with line `index` among them.
    fn spans(&self, lines: &[String], index: usize) -> bool {
        let wanted: Vec<_> = self.content().trim().lines().map(str::trim).collect();
        let is_from = |start: usize| {
            let present = lines.get(start..start + wanted.len()).unwrap_or_default();
            present.iter().map(|line| line.trim()).eq(wanted.iter().copied())
        };
        wanted.len() > 1 && (index.saturating_sub(wanted.len() - 1)..=index).any(is_from)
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
        let after = only_match(lines, "after", self.after.as_deref())?;
        let before = only_match(lines, "before", self.before.as_deref())?;
        let line_count = self.content().trim().lines().count().max(1);

        let Spot { index, replaces, model } = match (after, before) {
            (Some(_), Some(before)) if !ensure => Spot { index: before, replaces: false, model: before },
            (Some(after), Some(before)) if before == after + 1 => Spot { index: before, replaces: false, model: after },
            (Some(after), Some(before)) if before == after + 2 => {
                Spot { index: after + 1, replaces: true, model: after }
            }
            (Some(after), Some(before)) if before == after + 1 + line_count && self.spans(lines, after + 1) => {
                return Ok(());
            }
            (Some(_), Some(_)) => fail!("Found more than one line between boundaries \"before\" and \"after\"."),
            (Some(after), None) => Spot { index: after + 1, replaces: false, model: after },
            (None, Some(before)) if ensure => Spot { index: before, replaces: false, model: before.saturating_sub(1) },
            (None, Some(before)) => Spot { index: before, replaces: false, model: before },
            (None, None) => fail!("Neither before or after was found in file"),
        };
        let new = self.indented_like(&lines[model]);
        if replaces {
            lines[index] = new;
            return Ok(());
        }

        // An earlier run left the content above the line of `before`, or else below that of `after`.
        let is_placed_by_before = model >= index || after.is_none();
        let start = if is_placed_by_before { index.checked_sub(line_count) } else { Some(index) };
        let present = start.and_then(|start| lines.get(start..start + line_count)).map(|present| present.concat());
        let is_there =
            present.is_some_and(|present| has_same_lines(&present, &new) || has_same_lines(&present, self.content()));
        if !is_there {
            lines.insert(index, new);
        }
        Ok(())
    }
}

fn has_same_lines(one: &str, other: &str) -> bool {
    one.trim_end().lines().eq(other.trim_end().lines())
}

/// The line that the argument `name` picks, which must not be several.
fn only_match(lines: &[String], name: &str, pattern: Option<&str>) -> Result<Option<usize>> {
    match matching(lines, pattern)?[..] {
        [] => Ok(None),
        [index] => Ok(Some(index)),
        _ => fail!("Found more than expected occurrences in \"{name}\" expression"),
    }
}

/// The lines that match the pattern, or hold it as plain text.
fn matching(lines: &[String], pattern: Option<&str>) -> Result<Vec<usize>> {
    let Some(pattern) = pattern.filter(|pattern| !pattern.is_empty()) else { return Ok(Vec::new()) };
    let regex = Regex::new(&format!("(?s){pattern}")).or_else(|_| Regex::new(pattern))?;
    let mut found = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if line.contains(pattern) || regex.search(&line.replace("\r\n", "\n"))?.is_some() {
            found.push(index);
        }
    }
    Ok(found)
}
