//! Results on stdout, in Salt's formats; logs and progress on stderr.

mod difference;
mod glance;
mod grouped;
mod highstate;
pub mod live;
mod logging;
mod markdown;
mod nested;
mod pprint;
mod printer;
mod progress;
mod text;
pub mod timings;

use brine_data::{Dict, Value, json, yaml};
use brine_wire::Traits;

pub use glance::Glance;
pub use logging::{has_colour, log, notice, start_logging};
pub use printer::{Printer, wants_colour};
pub use progress::Progress;
pub use text::{printable, wrap};

use crate::config::settings::Output;
use crate::config::values::Format;
use crate::mask::Masker;
use grouped::Group;
use text::Lines;

/// A wider indent would only let one setting fill the memory.
const MAX_INDENT: i32 = 80;

/// What a host's value is, as far as its function tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Data,
    /// Data for people, which may be the results of states.
    Explanation,
    /// With these two, a list of texts is the errors of a tree that did not compile.
    States,
    Difference,
}

impl Shape {
    pub fn of(traits: Traits) -> Self {
        match traits {
            Traits { runs_states: true, .. } => Self::States,
            Traits { compares: true, .. } => Self::Difference,
            Traits { explains: true, .. } => Self::Explanation,
            _ => Self::Data,
        }
    }

    fn has_states(self, value: &Value) -> bool {
        match self {
            Self::Data => false,
            Self::Explanation => value.as_dict().is_some_and(|states| !states.is_empty()) && highstate::fits(value),
            Self::States | Self::Difference => highstate::fits(value),
        }
    }
}

pub struct Outputter {
    format: Format,
    /// Negative for none at all.
    indent: Option<i32>,
    colour: bool,
    states: highstate::Style,
    shape: Shape,
    masks_all: bool,
}

impl Outputter {
    pub fn new(settings: &Output, colour: bool, shape: Shape) -> Self {
        let groups = shape == Shape::Difference && settings.format == Format::Fitting;
        Self {
            format: if groups { Format::Grouped } else { settings.format },
            indent: settings.output_indent.map(|indent| indent.min(MAX_INDENT)),
            colour,
            states: highstate::Style::new(settings),
            shape,
            masks_all: settings.mask_secrets,
        }
    }

    /// Whether it must see every host's result before it prints any.
    fn needs_all(&self) -> bool {
        matches!(self.format, Format::Grouped | Format::Markdown)
    }

    /// Empty, or ending in a newline. `data` is usually a mapping of hosts to their results.
    pub fn format(&self, data: &Value) -> String {
        let masked = self.masked(data);
        let data = masked.as_ref().unwrap_or(data);
        let text = match (self.format, data) {
            (Format::Quiet, _) => return String::new(),
            (Format::Json, _) => return self.json(data),
            (Format::Yaml, _) => return self.yaml(data),
            (Format::Text, Value::Dict(hosts)) => hosts.iter().flat_map(|(id, value)| prefixed(id, value)).collect(),
            (Format::Text, Value::Str(text)) => printable(text),
            (Format::Values, Value::Dict(hosts)) => hosts.values().flat_map(one_a_line).collect(),
            (Format::Values, _) => one_a_line(data).concat(),
            (Format::Raw, _) => data.repr(),
            (Format::Pprint | Format::Text, _) => {
                pprint::format(data, usize::try_from(self.indent.unwrap_or(1)).unwrap_or(1))
            }
            (Format::Grouped, Value::Dict(hosts)) => {
                self.groups(grouped::group(hosts, |value| self.shown(value)), self.shape)
            }
            (Format::Markdown, Value::Dict(hosts)) => match orchestration(hosts) {
                Some(controller) => markdown::format(controller, Shape::States),
                None => markdown::format(hosts, self.shape),
            },
            (Format::Markdown, _) => markdown::data(data),
            (Format::Fitting, Value::Dict(hosts)) => match orchestration(hosts) {
                Some(controller) => self.hosts(controller, Shape::States),
                None => self.hosts(hosts, self.shape),
            },
            (Format::Fitting | Format::Nested | Format::Grouped, _) => {
                let mut lines = Lines::new(self.colour);
                nested::write(&mut lines, data, 0);
                lines.text
            }
        };
        if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
    }

    fn json(&self, data: &Value) -> String {
        let indent = usize::try_from(self.indent.unwrap_or(4)).ok();
        text::escape_in_json(&json::dump(data, &json::Style { indent, ..json::Style::default() })) + "\n"
    }

    fn yaml(&self, data: &Value) -> String {
        let indent = self.indent.unwrap_or(2);
        let flow = if indent < 0 { yaml::Flow::Always } else { yaml::Flow::Block };
        // Salt's outputter sorts the keys of every mapping.
        let mut unordered = data.clone();
        unordered.set_ordered(false);
        yaml::dump(&unordered, &yaml::Style { flow, indent, ..yaml::Style::default() })
    }

    /// `None` where the data stays as it is. The ids of hosts always do.
    fn masked(&self, data: &Value) -> Option<Value> {
        let is_for_people =
            matches!(self.format, Format::Fitting | Format::Nested | Format::Grouped | Format::Markdown);
        let masker =
            Some(Masker::for_people()).filter(|masker| !masker.is_empty() && (is_for_people || self.masks_all))?;
        let mut data = data.clone();
        match &mut data {
            data if self.shape == Shape::Data && !self.masks_all => masker.states_within(data),
            Value::Dict(hosts) => hosts.values_mut().for_each(|value| masker.value(value)),
            other => masker.value(other),
        }
        Some(data)
    }

    /// What hosts must have in common to be grouped.
    fn shown(&self, value: &Value) -> String {
        if self.shape == Shape::Difference {
            difference::essence(value)
        } else if self.shape.has_states(value) {
            self.states.essence(value)
        } else {
            value.repr()
        }
    }

    fn hosts(&self, hosts: &Dict, shape: Shape) -> String {
        self.groups(hosts.sorted().into_iter().map(|(id, value)| Group::alone(id, value)).collect(), shape)
    }

    fn groups(&self, groups: Vec<Group<'_>>, shape: Shape) -> String {
        let mut lines = Lines::new(self.colour);
        for group in groups {
            let (title, value) = (group.title(), group.value);
            if shape == Shape::Difference && difference::fits(value) {
                difference::write(&mut lines, &title, value);
            } else if shape.has_states(value) {
                self.states.write(&mut lines, &title, value, group.more_states);
            } else {
                nested::write_entry(&mut lines, &title.into(), value, 0);
            }
        }
        lines.text
    }
}

/// The controller's results within what `state.orchestrate` returns.
fn orchestration(returned: &Dict) -> Option<&Dict> {
    let is_orchestration = returned.get_str("outputter") == Some("highstate") && returned.contains_key("retcode");
    if is_orchestration { returned.get_dict("data") } else { None }
}

/// The items of a list, or else the value itself.
fn one_a_line(value: &Value) -> Vec<String> {
    let items = if let Value::List(items) = value { &items[..] } else { std::slice::from_ref(value) };
    items.iter().map(|item| printable(&format!("{item}\n"))).collect()
}

fn prefixed(id: &Value, value: &Value) -> Vec<String> {
    text::split_lines(&value.to_string()).map(|line| printable(&format!("{id}: {line}\n"))).collect()
}
