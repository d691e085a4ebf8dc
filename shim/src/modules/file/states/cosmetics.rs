//! Differences that are written to a file, but that the user wants no restart for.

use std::path::Path;

use brine_macros::Params;
use brine_wire::Result;

use crate::source::Content;
use crate::{Controller, text};

/// Either of the last two implies the first.
#[derive(Clone, Params)]
pub struct Cosmetics {
    #[default(false)]
    ignore_ordering: bool,
    #[default(false)]
    ignore_whitespace: bool,
    ignore_comment_characters: Vec<String>,
}

impl Cosmetics {
    pub const NONE: Self =
        Self { ignore_ordering: false, ignore_whitespace: false, ignore_comment_characters: Vec::new() };

    pub fn is_on(&self) -> bool {
        self.ignore_ordering || self.ignore_whitespace || !self.ignore_comment_characters.is_empty()
    }

    /// Whether the file and `new` differ only in what is ignored.
    pub fn cover(&self, controller: &Controller, path: &Path, new: &Content) -> Result<bool> {
        if !self.is_on() {
            return Ok(false);
        }
        let old = text::read_or_empty(path)?;
        let new = text::decode(&new.read(controller)?);
        Ok(self.significant_lines(&old) == self.significant_lines(&new))
    }

    /// The lines without what is ignored, in sorted order.
    fn significant_lines<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let bare = |line: &'a str| {
            let marks = self.ignore_comment_characters.iter().filter(|mark| !mark.is_empty());
            let comment_start = marks.filter_map(|mark| line.find(mark)).min().unwrap_or(line.len());
            let line = &line[..comment_start];
            if self.ignore_whitespace { line.trim() } else { line }
        };
        let mut lines: Vec<_> = text::lines(text).into_iter().map(bare).filter(|line| !line.is_empty()).collect();
        lines.sort_unstable();
        lines
    }
}
