//! Finds the template line whose value has made the rendered YAML invalid.
//!
//! The parser may stumble lines later, as after an open quote. So the text is tried with harmless stand-ins for values.

use std::time::{Duration, Instant};

use brine_data::yaml;
use brine_jinja::Printed;
use indexmap::IndexSet;

const TIME_TO_SEARCH: Duration = Duration::from_secs(1);

/// `None` unless the text is valid with stand-ins, as the fault may then be in what the author wrote.
pub fn template_line(rendered: &str, printed: &[Printed], error: &yaml::Error) -> Option<usize> {
    // Each of the two keys may be right by itself.
    if error.problem.contains("twice") {
        return None;
    }
    let end_of_error: usize = rendered.split_inclusive('\n').take(error.line).map(str::len).sum();
    let earlier = printed.iter().rev().filter(|value| value.range.start < end_of_error);
    let suspects: IndexSet<usize> = earlier.map(|value| value.line).collect();
    let began = Instant::now();
    let nearest_first = || suspects.iter().copied().take_while(|_| began.elapsed() < TIME_TO_SEARCH);
    let is_valid_without = |is_replaced: &dyn Fn(usize) -> bool| {
        let values = printed.iter().filter(|value| is_replaced(value.line));
        with_stand_ins(rendered, values).is_some_and(|text| yaml::load(&text).is_ok())
    };

    let alone = nearest_first().find(|suspect| is_valid_without(&|line| line == *suspect));
    // Where several lines are at fault, it is one that spoils the text even when no other does.
    alone.or_else(|| {
        is_valid_without(&|_| true).then_some(())?;
        nearest_first().find(|suspect| !is_valid_without(&|line| line != *suspect))
    })
}

fn with_stand_ins<'a>(rendered: &str, values: impl Iterator<Item = &'a Printed>) -> Option<String> {
    let mut text = String::new();
    let mut position = 0;
    for (number, value) in values.enumerate() {
        text += rendered.get(position..value.range.start)?;
        position = value.range.end;
        let before = text.rsplit('\n').next().unwrap_or_default();
        let after = rendered.get(position..)?.split('\n').next().unwrap_or_default();
        // What has its lines to itself may be whole states. Any other may be a key, so each gets a word of its own.
        if !(before.trim().is_empty() && after.trim().is_empty()) {
            text += &format!("x{number}");
        }
    }
    Some(text + rendered.get(position..)?)
}
