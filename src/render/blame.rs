//! Finds the template line whose value has made the rendered YAML invalid.
//!
//! The parser may stumble lines later, as after an open quote. So each line before that is tried with a plain word for
//! its values, and is to blame if the error then goes away.

use std::time::{Duration, Instant};

use brine_data::yaml;
use brine_jinja::Printed;
use indexmap::IndexSet;

const TIME_TO_SEARCH: Duration = Duration::from_secs(1);

/// `error_line` is in the rendered text, and the result in the template.
pub fn template_line(rendered: &str, printed: &[Printed], error_line: usize) -> Option<usize> {
    let end_of_error = offset_after(rendered, error_line);
    let earlier = printed.iter().rev().filter(|value| value.range.start < end_of_error);
    let suspects: IndexSet<usize> = earlier.map(|value| value.line).collect();
    let began = Instant::now();
    let is_to_blame = |line: &usize| {
        let values = Vec::from_iter(printed.iter().filter(|value| value.line == *line));
        let Some((text, end_of_error)) = with_plain_words(rendered, &values, end_of_error) else { return false };
        // A later error is another line's.
        yaml::load(&text).err().is_none_or(|error| offset_after(&text, error.line) > end_of_error)
    };
    suspects.into_iter().take_while(|_| began.elapsed() < TIME_TO_SEARCH).find(is_to_blame)
}

/// Also gives where the end of the line at `offset` has moved to.
fn with_plain_words(rendered: &str, values: &[&Printed], offset: usize) -> Option<(String, usize)> {
    let mut text = String::new();
    let mut position = 0;
    let mut moved = offset;
    for (number, value) in values.iter().enumerate() {
        text += rendered.get(position..value.range.start)?;
        // Each is another, as it may be a key.
        text += &format!("x{number}");
        position = value.range.end;
        if value.range.start < offset {
            moved = text.len() + offset.saturating_sub(position + 1);
        }
    }
    text += rendered.get(position..)?;
    let end_of_line = text.as_bytes().iter().skip(moved).position(|byte| *byte == b'\n');
    let end = end_of_line.map_or(text.len(), |distance| moved + distance + 1);
    Some((text, end))
}

/// Where a line ends, counted from 1.
fn offset_after(text: &str, line: usize) -> usize {
    text.split_inclusive('\n').take(line).map(str::len).sum()
}
