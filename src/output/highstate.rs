//! Salt's format for the results of states.

use brine_data::{Dict, Value};

use super::nested;
use super::text::{Colour, Lines, split_lines, wrap};
use crate::config::settings::Output;
use crate::config::values::Detail;

const RULE: &str = "----------";
/// Where the value of each field starts.
const COLUMN: usize = 14;

#[derive(Clone)]
pub struct Style {
    detail: Detail,
    by_id: bool,
    shows_quiet_states: bool,
    shows_times: bool,
    terse_results: Vec<String>,
    hidden_results: Vec<String>,
}

/// Whether the value is the results of states, or the errors that kept them from running.
pub fn fits(value: &Value) -> bool {
    match value {
        Value::Dict(states) => {
            states.iter().all(|(tag, state)| tag.to_string().contains("_|-") && state.as_dict().is_some())
        }
        other => other.as_list().is_some(),
    }
}

impl Style {
    pub fn new(settings: &Output) -> Self {
        Self {
            detail: settings.state_output.detail,
            by_id: settings.state_output.by_id,
            shows_quiet_states: settings.state_verbose && !settings.state_output_diff,
            shows_times: settings.state_output_profile,
            terse_results: settings.state_output_terse.0.clone(),
            hidden_results: settings.state_output_exclude.0.clone(),
        }
    }

    /// What a reader sees of the results, but for their times and the number of quiet states.
    pub fn essence(&self, value: &Value) -> String {
        let Some(states) = value.as_dict() else { return value.repr() };
        let states = State::in_order(states);
        let mut lines = Lines::new(false);
        let timeless = Self { shows_times: false, ..self.clone() };
        for state in &states {
            timeless.write_state(&mut lines, state);
        }
        let marks = |state: &State<'_>| (state.result(), state.has_changes(), state.warnings().is_empty());
        let mut counted: Vec<_> =
            states.iter().map(marks).filter(|marks| *marks != (Some(true), false, true)).collect();
        counted.sort_unstable();
        format!("{}{counted:?}", lines.text)
    }

    /// Other hosts that `host` stands for may have up to `more_states` further quiet ones.
    pub fn write(&self, lines: &mut Lines, host: &str, value: &Value, more_states: usize) {
        let Value::Dict(states) = value else {
            lines.add(0, Colour::Red, &format!("{host}:"));
            lines.add(4, Colour::Red, "Data failed to compile:");
            for error in value.as_items() {
                lines.add(0, Colour::Red, RULE);
                for line in split_lines(&error.to_string()) {
                    lines.add(4, Colour::Red, line);
                }
            }
            return;
        };
        let states = State::in_order(states);
        // The host takes the colour of a failed state, or else of a pending one.
        let worst =
            [Some(false), None].into_iter().find_map(|result| states.iter().find(|state| state.result() == result));
        lines.add(0, worst.map_or(Colour::Green, State::colour), &format!("{host}:"));
        for state in &states {
            self.write_state(lines, state);
        }
        self.write_summary(lines, host, &states, more_states);
    }

    fn write_state(&self, lines: &mut Lines, state: &State<'_>) {
        let is_quiet = state.result() == Some(true) && !state.has_changes();
        let is_listed =
            |results: &[String]| self.detail == Detail::Filter && results.contains(&state.field("result").to_string());
        let is_terse = match self.detail {
            Detail::Full => false,
            Detail::Terse => true,
            Detail::Mixed => state.result() != Some(false),
            Detail::Changes => is_quiet,
            Detail::Filter => is_listed(&self.terse_results),
        };
        if is_quiet && !self.shows_quiet_states && state.warnings().is_empty() {
            return;
        }
        if is_terse {
            self.write_terse(lines, state);
        } else if !is_listed(&self.hidden_results) {
            self.write_full(lines, state);
        }
    }

    fn write_terse(&self, lines: &mut Lines, state: &State<'_>) {
        let (id, name, function) = state.names();
        let result = match state.result() {
            Some(false) => "Failed",
            None => "Differs",
            Some(true) if state.has_changes() => "Changed",
            Some(true) => "Clean",
        };
        let mut line =
            format!("Name: {} - Function: {function} - Result: {result}", if self.by_id { id } else { name });
        if self.shows_times {
            line += &format!(" - Started: {} - Duration: {} ms", state.field("start_time"), state.field("duration"));
        }
        lines.add(2, state.colour(), &line);
        for warning in state.warnings() {
            lines.add(4, Colour::Red, &format!("Warning: {warning}"));
        }
    }

    fn write_full(&self, lines: &mut Lines, state: &State<'_>) {
        let (id, name, function) = state.names();
        let colour = state.colour();
        lines.add(0, colour, RULE);
        field(lines, colour, "ID", id);
        field(lines, colour, "Function", &function);
        if name != id && !self.by_id {
            field(lines, colour, "Name", name);
        }
        field(lines, colour, "Result", &state.field("result").to_string());
        field(lines, colour, "Comment", state.field("comment").to_string().trim());
        if self.shows_times && !state.field("start_time").is_none() {
            field(lines, colour, "Started", &state.field("start_time").to_string());
            field(lines, colour, "Duration", &format!("{} ms", state.field("duration")));
        }
        field(lines, colour, "Changes", "  ");
        self.write_changes(lines, state);
        let warnings: Vec<_> =
            state.warnings().iter().flat_map(|warning| wrap(&warning.to_string(), 80 - COLUMN)).collect();
        if !warnings.is_empty() {
            field(lines, Colour::Red, "Warnings", &warnings.join("\n"));
        }
    }

    fn write_changes(&self, lines: &mut Lines, state: &State<'_>) {
        let changes = state.field("changes");
        // The step of an orchestration has each host's states for its changes.
        if changes.get("out").is_some_and(|out| out == "highstate")
            && let Some(hosts) = changes.get("ret").and_then(Value::as_dict)
        {
            lines.margin += COLUMN;
            for (host, value) in hosts {
                if fits(value) {
                    self.write(lines, &host.to_string(), value, 0);
                } else {
                    nested::write_entry(lines, host, value, 0);
                }
            }
            lines.margin -= COLUMN;
        } else if state.has_changes() {
            nested::write(lines, changes, COLUMN);
        }
    }

    fn write_summary(&self, lines: &mut Lines, host: &str, states: &[State<'_>], more_states: usize) {
        let with_result = |result| states.iter().filter(|state| state.result() == result).count();
        let succeeded = with_result(Some(true));
        let pending = with_result(None);
        let failed = with_result(Some(false));
        let changed = states.iter().filter(|state| state.has_changes()).count();
        let warned = states.iter().filter(|state| !state.warnings().is_empty()).count();

        // The widths, and `unchanged` for the pending states, are Salt's.
        let digits = if states.is_empty() { 0 } else { succeeded.max(pending).max(failed).to_string().len() };
        let width = "Succeeded: ".len() + digits;
        let row = |label: &str, count: usize| format!("{label}: {count:>0$}", width - label.len() - 2);
        let notes = [("unchanged", pending), ("changed", changed)].into_iter().filter(|(_, count)| *count > 0);
        let notes: Vec<_> = notes.map(|(label, count)| format!("{label}={count}")).collect();
        let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) };

        let up_to = |count: usize| if more_states > 0 { format!(" to {}", count + more_states) } else { String::new() };

        lines.add(0, Colour::Cyan, "");
        lines.add(0, Colour::Cyan, &format!("Summary for {host}"));
        lines.add(0, Colour::Cyan, &"-".repeat(width));
        lines.add(0, Colour::Green, &(row("Succeeded", succeeded + pending) + &up_to(succeeded + pending) + &notes));
        lines.add(0, if failed > 0 { Colour::Red } else { Colour::Cyan }, &row("Failed", failed));
        if warned > 0 {
            lines.add(0, Colour::Red, &row("Warnings", warned));
        }
        lines.add(0, Colour::Cyan, &"-".repeat(width));
        lines.add(
            0,
            Colour::Cyan,
            &format!("Total states run: {:>2$}{}", states.len(), up_to(states.len()), width - 7),
        );
        if self.shows_times {
            let total =
                states.iter().filter_map(|state| state.field("duration").as_f64()).fold(0.0, |sum, time| sum + time);
            let (total, unit) = if total > 999.0 { (total / 1000.0, "s") } else { (total, "ms") };
            lines.add(0, Colour::Cyan, &format!("Total run time: {total:>0$.3} {unit}", width - 5));
        }
    }
}

/// Further lines of the value stay in its column, so that none can pass for a field of its own.
fn field(lines: &mut Lines, colour: Colour, label: &str, value: &str) {
    let mut rest = split_lines(value);
    lines.add(0, colour, &format!("{label:>0$}: {1}", COLUMN - 2, rest.next().unwrap_or_default()));
    for line in rest {
        lines.add(COLUMN, colour, line);
    }
}

pub(super) struct State<'a> {
    tag: String,
    data: &'a Value,
}

impl<'a> State<'a> {
    pub fn new(tag: &Value, data: &'a Value) -> Self {
        Self { tag: tag.to_string(), data }
    }

    fn in_order(states: &'a Dict) -> Vec<Self> {
        let mut states: Vec<_> = states.iter().map(|(tag, data)| Self::new(tag, data)).collect();
        states.sort_by_key(|state| state.field("__run_num__").as_i64());
        states
    }

    pub fn field(&self, key: &str) -> &Value {
        self.data.get(key).unwrap_or(&Value::None)
    }

    /// `None` for one that would act.
    pub fn result(&self) -> Option<bool> {
        Some(self.field("result")).filter(|result| !result.is_none()).map(Value::is_truthy)
    }

    pub fn has_changes(&self) -> bool {
        self.field("changes").is_truthy()
    }

    fn warnings(&self) -> &[Value] {
        self.field("warnings").as_items()
    }

    /// The ID, the name and `module.function`.
    pub fn names(&self) -> (&str, &str, String) {
        let (module, rest) = self.tag.split_once("_|-").unwrap_or_default();
        let (rest, function) = rest.rsplit_once("_|-").unwrap_or_default();
        let (id, name) = rest.split_once("_|-").unwrap_or_default();
        (id, name, format!("{module}.{function}"))
    }

    fn colour(&self) -> Colour {
        match self.result() {
            Some(false) => Colour::Red,
            None => Colour::Yellow,
            Some(true) if self.has_changes() => Colour::Cyan,
            Some(true) => Colour::Green,
        }
    }
}
