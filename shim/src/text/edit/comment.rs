//! Comments lines out, and back in.

use brine_data::regex::{self, Regex};
use brine_wire::{Result, fail};

use super::replace::multiline;
use crate::text;

/// The lines that a pattern matches at their start, and the mark that makes them comments.
pub struct Lines<'a> {
    pub pattern: &'a str,
    pub mark: &'a str,
}

impl Lines<'_> {
    /// Each line that changes, by its number, with what it becomes.
    pub fn rewritten(&self, text: &str, to_comment: bool) -> Result<Vec<(usize, String)>> {
        if self.pattern.is_empty() || self.mark.is_empty() {
            fail!("'regex' and 'char' cannot be empty; to match every line, write ^");
        }
        if self.mark.contains('\0') {
            fail!("'char' holds a NUL, which would make the file binary");
        }

        let regex = if to_comment {
            Regex::new(self.pattern)?
        } else {
            Regex::new(&format!("^{}\\s*(?:{})", regex::escape(self.mark), self.pattern.trim_start_matches('^')))?
        };
        let mut changed = Vec::new();
        for (number, line) in text::lines(text).into_iter().enumerate() {
            if regex.match_start(&line.replace("\r\n", "\n"))?.is_some() {
                let new = if to_comment {
                    format!("{}{line}", self.mark)
                } else {
                    line.trim_start_matches(|c| self.mark.contains(c)).into()
                };
                changed.push((number, new));
            }
        }

        if to_comment && self.mark.contains('\n') {
            for line in changed.iter().flat_map(|(_, lines)| lines.lines()) {
                if regex.match_start(line)?.is_some() {
                    fail!("'char' has several lines and 'regex' matches one of them, so each run would add more");
                }
            }
        }
        Ok(changed)
    }

    pub fn apply(&self, text: &str, to_comment: bool) -> Result<String> {
        let changed = self.rewritten(text, to_comment)?;
        let mut lines = text::lines(text);
        for (number, line) in &changed {
            lines[*number] = line;
        }
        Ok(lines.concat())
    }

    /// Whether the pattern, without its anchors, follows the mark somewhere.
    pub fn is_commented(&self, text: &str) -> Result<bool> {
        self.follows(&format!("{}[ \t]*", regex::escape(self.mark)), text)
    }

    /// Whether a line that is no comment starts with the pattern.
    pub fn is_active(&self, text: &str) -> Result<bool> {
        self.follows(&format!("^(?![ \t]*{})[ \t]*", regex::escape(self.mark)), text)
    }

    /// Whether the pattern follows the regular expression `prefix` somewhere in `text`.
    fn follows(&self, prefix: &str, text: &str) -> Result<bool> {
        // Flags must stay at the very start.
        let (flags, rest) = match self.pattern.split_at_checked("(?i)".len()) {
            Some((flags, rest)) if ["(?i)", "(?m)", "(?s)", "(?x)"].contains(&flags) => (flags, rest),
            _ => ("", self.pattern),
        };
        let pattern = format!("{flags}{prefix}(?:{})", rest.trim_start_matches('^'));
        Ok(multiline(&pattern)?.search(&text.replace("\r\n", "\n"))?.is_some())
    }
}
