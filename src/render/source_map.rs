//! Leads from a line of rendered text back to the line that the user wrote.
//!
//! Messages quote the source and never the rendered text, which may hold secrets from pillar.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use brine_wire::CallError;
use similar::{DiffTag, TextDiff};

use super::Source;

#[derive(Default)]
pub struct SourceMap {
    pub label: String,
    pub text: String,
    quotable: bool,
    rendered: String,
    /// For each rendered line, the source's, from 0.
    origins: OnceLock<Vec<usize>>,
}

impl SourceMap {
    pub(super) fn new(source: &Source) -> Self {
        let quotable = !source.holds_secrets;
        Self { label: source.label.clone(), text: source.text.clone(), quotable, ..Self::default() }
    }

    pub(super) fn set_rendered(&mut self, rendered: String) {
        self.rendered = rendered;
        self.origins = OnceLock::new();
    }

    pub(super) fn syntax_error(&self, rendered_line: usize, format: &str, problem: &str) -> CallError {
        let line = self.source_line(rendered_line);
        self.with_line_quoted(self.complaint(line, rendered_line, format, problem), line)
    }

    /// For invalid YAML that a value has caused, which the source prints on `line`.
    pub(super) fn value_error(&self, line: usize, rendered_line: usize, problem: &str) -> CallError {
        let mut message = self.complaint(line, rendered_line, "YAML", problem);
        let shows = if self.quotable { "; state.show_rendered shows the text" } else { "" };
        message += &format!(". What this line prints is the cause: `| json` makes any value safe{shows}");
        self.with_line_quoted(message, line)
    }

    fn complaint(&self, line: usize, rendered_line: usize, format: &str, problem: &str) -> String {
        let mut message = format!("{}, line {line}: invalid {format}: {problem}", self.label);
        if line != rendered_line {
            message += &format!(" (line {rendered_line} after Jinja)");
        }
        message
    }

    fn with_line_quoted(&self, mut message: String, line: usize) -> CallError {
        if self.quotable
            && let Some(text) = self.text.lines().nth(line.saturating_sub(1))
        {
            message += &format!("\n{line:>5} | {text}");
        }
        CallError::failed(message)
    }

    fn source_line(&self, rendered_line: usize) -> usize {
        let origins = self.origins.get_or_init(|| self.align());
        origins.get(rendered_line.saturating_sub(1)).or(origins.last()).map_or(rendered_line, |line| line + 1)
    }

    /// Lines that Jinja left alone are found by a diff, and the others by their likeness to a source line.
    fn align(&self) -> Vec<usize> {
        let source: Vec<_> = self.text.lines().collect();
        let rendered: Vec<_> = self.rendered.lines().collect();
        let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_slices(&source, &rendered);
        let mut origins = Vec::new();
        for (tag, from, to) in diff.ops().iter().map(|op| op.as_tag_tuple()) {
            for (offset, line) in rendered[to].iter().enumerate() {
                let alike = if tag == DiffTag::Equal { None } else { most_alike(&source, line, from.start) };
                let by_position = (from.start + offset).min(from.end.saturating_sub(1));
                origins.push(alike.unwrap_or(by_position));
            }
        }
        origins
    }
}

/// The source line nearest to `near` that could have given `rendered`. One that starts with an expression could have
/// given nearly anything, so it comes last.
fn most_alike(source: &[&str], rendered: &str, near: usize) -> Option<usize> {
    let candidates = (0..source.len()).filter(|number| could_give(source[*number], rendered));
    candidates.min_by_key(|number| (source[*number].trim_start().starts_with('{'), number.abs_diff(near)))
}

/// Whether the rendered line has the source line's text before its first and after its last expression.
fn could_give(source: &str, rendered: &str) -> bool {
    match (source.split_once("{{"), source.rsplit_once("}}")) {
        (Some((start, _)), Some((_, end))) => rendered.starts_with(start) && rendered.ends_with(end),
        _ => source == rendered,
    }
}

pub fn has_word(line: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    line.match_indices(word)
        .any(|(at, _)| !line[..at].ends_with(is_letter) && !line[at + word.len()..].starts_with(is_letter))
}

/// A line of a source file, which is worked out only if it is shown.
#[derive(Clone, Default)]
pub struct Place {
    map: Arc<SourceMap>,
    rendered_line: Option<usize>,
}

impl Place {
    pub(super) fn new(map: Arc<SourceMap>, rendered_line: Option<usize>) -> Self {
        Self { map, rendered_line }
    }

    /// For data that came from no file.
    pub fn named(label: &str) -> Self {
        Self::new(Arc::new(SourceMap { label: label.into(), ..SourceMap::default() }), None)
    }

    /// `'text'` if the user wrote it, and other words if it was rendered: it may then be a piece of a secret.
    pub fn quote(&self, text: &str) -> String {
        let is_from_no_file = self.map.text.is_empty();
        if is_from_no_file || self.map.text.contains(text) { format!("'{text}'") } else { "(rendered text)".into() }
    }

    /// The first line from here on that has `word`, as `file, line N`.
    pub fn of_word(&self, word: &str) -> String {
        let start = self.rendered_line.unwrap_or(1);
        let found = self.map.rendered.lines().skip(start.saturating_sub(1)).position(|line| has_word(line, word));
        Self::new(self.map.clone(), found.map(|offset| start + offset).or(self.rendered_line)).to_string()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.map.label)?;
        self.rendered_line.map_or(Ok(()), |line| write!(f, ", line {}", self.map.source_line(line)))
    }
}
