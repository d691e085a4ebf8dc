//! A block of text between two marker lines.

use brine_data::regex::Regex;
use brine_macros::Params;
use brine_wire::{Result, fail};

use super::terminated;
use crate::text;

#[derive(Params)]
pub struct Block {
    #[default("#-- start managed zone --")]
    #[not_null]
    marker_start: String,
    #[default("#-- end managed zone --")]
    #[not_null]
    marker_end: String,
    #[default("")]
    #[not_null]
    pub content: String,
    #[default(false)]
    append_if_not_found: bool,
    #[default(false)]
    prepend_if_not_found: bool,
}

/// Where a block goes that the file lacks, beside the start and the end.
#[derive(Params)]
pub struct Anchor {
    insert_before_match: Option<String>,
    insert_after_match: Option<String>,
}

impl Block {
    /// With no `append_newline`, content that lacks a final newline gets one.
    pub fn apply(&self, old: &str, anchor: &Anchor, append_newline: Option<bool>) -> Result<String> {
        let new = self.apply_once(old, anchor, append_newline)?;
        if new != old && self.apply_once(&new, anchor, append_newline).ok().as_ref() != Some(&new) {
            fail!("the block would not be found whole on the next run; keep the markers out of its content");
        }
        Ok(new)
    }

    fn apply_once(&self, old: &str, anchor: &Anchor, append_newline: Option<bool>) -> Result<String> {
        let marker_start = text::without_ending(&self.marker_start);
        let marker_end = text::without_ending(&self.marker_end);
        for marker in [marker_start, marker_end] {
            text::check_one_line("a marker", marker)?;
            if marker.trim().is_empty() {
                fail!("a marker is empty, and would match any line");
            }
        }

        let ending = text::ending(old);
        let mut body = self.content.replace("\r\n", "\n").replace('\n', ending);
        if append_newline.unwrap_or(!body.ends_with('\n')) {
            body.push_str(ending);
        }

        let replaced = replace_bodies(old, marker_start, marker_end, &body)?;
        // Arguments that contradict each other fail even where the file has the block.
        let place = self.place(old, anchor)?;
        if let Some(new) = replaced {
            return Ok(new);
        }
        let Some(offset) = place else { fail!("Cannot edit marked block. Markers were not found in file.") };
        let (before, after) = old.split_at(offset);
        Ok(format!("{}{marker_start}{ending}{body}{marker_end}{ending}{after}", terminated(before)))
    }

    /// The offset in `text` at which a new block goes, if the arguments name one.
    fn place(&self, text: &str, anchor: &Anchor) -> Result<Option<usize>> {
        let before = anchor.insert_before_match.as_deref().filter(|pattern| !pattern.is_empty());
        let after = anchor.insert_after_match.as_deref().filter(|pattern| !pattern.is_empty());
        let (pattern, goes_after) = match (self.prepend_if_not_found, self.append_if_not_found, before, after) {
            (false, false, None, None) => return Ok(None),
            (true, false, None, None) => return Ok(Some(0)),
            (false, true, None, None) => return Ok(Some(text.len())),
            (false, false, Some(pattern), None) => (pattern, false),
            (false, false, None, Some(pattern)) => (pattern, true),
            _ => fail!(
                "Only one of append_if_not_found, prepend_if_not_found, insert_before_match, and insert_after_match is permitted"
            ),
        };

        let regex = Regex::new(pattern)?;
        let mut offset = 0;
        for line in text::lines(text) {
            if regex.search(&line.replace("\r\n", "\n"))?.is_some() {
                return Ok(Some(offset + if goes_after { line.len() } else { 0 }));
            }
            offset += line.len();
        }
        Ok(None)
    }
}

/// `old` with `body` between each pair of markers. `None` where it has no such pair.
fn replace_bodies(old: &str, marker_start: &str, marker_end: &str, body: &str) -> Result<Option<String>> {
    let ending = text::ending(old);
    let mut new = String::new();
    let mut is_inside = false;
    let mut is_found = false;
    for line in text::lines(old) {
        if !is_inside {
            is_inside = line.contains(marker_start);
            new.push_str(line);
        } else if let Some(end) = line.find(marker_end) {
            // What precedes the end marker on its line is part of the old body.
            new.extend([body, text::without_ending(&line[end..]), ending]);
            is_inside = false;
            is_found = true;
        } else if line.contains(marker_start) {
            new.push_str(line);
        }
    }
    if is_inside {
        fail!("Unterminated marked block. End of file reached before marker_end.");
    }
    Ok(is_found.then_some(new))
}
