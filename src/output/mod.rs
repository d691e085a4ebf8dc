//! Results on stdout, in Salt's formats; logs and progress on stderr.

mod grouped;
mod highstate;
mod logging;
mod nested;
mod pprint;
mod printer;
mod progress;
mod text;

use brine_data::{Dict, Value, json, yaml};
use brine_wire::Result;

pub use logging::{log, start_logging};
pub use printer::{Printer, wants_colour};
pub use progress::Progress;
pub use text::{printable, wrap};

use crate::config::Config;
use text::Lines;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    /// `highstate` for the results of states, and `nested` for the rest.
    Fitting,
    Nested,
    Grouped,
    Json,
    Yaml,
    Text,
    Raw,
    Pprint,
    Quiet,
}

const FORMATS: [(&str, Format); 10] = [
    ("highstate", Format::Fitting),
    ("nested", Format::Nested),
    ("grouped", Format::Grouped),
    ("json", Format::Json),
    ("yaml", Format::Yaml),
    ("txt", Format::Text),
    ("raw", Format::Raw),
    ("pprint", Format::Pprint),
    ("quiet", Format::Quiet),
    ("no_out", Format::Quiet),
];

pub fn is_format(name: &str) -> bool {
    FORMATS.iter().any(|(known, _)| *known == name)
}

pub struct Outputter {
    format: Format,
    /// Negative for none at all.
    indent: Option<i32>,
    colour: bool,
    states: highstate::Style,
    /// Whether a list is the errors of states that did not compile.
    runs_states: bool,
}

impl Outputter {
    pub fn new(config: &Config, colour: bool, runs_states: bool) -> Result<Self> {
        let name: String = config.get_or("output", "highstate")?;
        let format = FORMATS.iter().find(|(known, _)| *known == name).map(|(_, format)| *format).ok_or_else(|| {
            config
                .refuse("output", format!("brine lacks '{name}'; it has {}", FORMATS.map(|(name, _)| name).join(", ")))
        })?;
        let indent = config.get::<i32>("output_indent")?.map(|indent| indent.min(80));
        Ok(Self { format, indent, colour, states: highstate::Style::new(config)?, runs_states })
    }

    /// Whether it must see every host's result before it prints any.
    fn needs_all(&self) -> bool {
        self.format == Format::Grouped
    }

    /// Empty, or ending in a newline. `data` is usually a mapping of hosts to their results.
    pub fn format(&self, data: &Value) -> String {
        let text = match (self.format, data) {
            (Format::Quiet, _) => return String::new(),
            (Format::Json, _) => {
                let indent = usize::try_from(self.indent.unwrap_or(4)).ok();
                return text::escape_in_json(&json::dump(data, &json::Style { indent, ..json::Style::default() }))
                    + "\n";
            }
            (Format::Yaml, _) => {
                let flow =
                    if self.indent.is_some_and(|indent| indent < 0) { yaml::Flow::Always } else { yaml::Flow::Block };
                let mut plain = data.clone();
                plain.set_ordered(false);
                return yaml::dump(
                    &plain,
                    &yaml::Style { flow, indent: self.indent.unwrap_or(2), ..yaml::Style::default() },
                );
            }
            (Format::Text, Value::Dict(hosts)) => hosts.iter().flat_map(|(id, value)| prefixed(id, value)).collect(),
            (Format::Text, Value::Str(text)) => printable(text),
            (Format::Raw, _) => data.repr(),
            (Format::Pprint | Format::Text, _) => {
                pprint::format(data, usize::try_from(self.indent.unwrap_or(1)).unwrap_or(1))
            }
            (Format::Grouped, Value::Dict(hosts)) => self.hosts(&grouped::group(hosts), self.runs_states),
            (Format::Fitting, Value::Dict(hosts)) => match orchestration(hosts) {
                Some(controller) => self.hosts(controller, true),
                None => self.hosts(hosts, self.runs_states),
            },
            (Format::Fitting | Format::Nested | Format::Grouped, _) => {
                let mut lines = Lines::new(self.colour);
                nested::write(&mut lines, data, 0);
                lines.text
            }
        };
        if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
    }

    fn hosts(&self, hosts: &Dict, are_states: bool) -> String {
        let mut lines = Lines::new(self.colour);
        for (id, value) in hosts.sorted() {
            if are_states && highstate::fits(value) {
                self.states.write(&mut lines, &id.to_string(), value);
            } else {
                nested::write_entry(&mut lines, id, value, 0);
            }
        }
        lines.text
    }
}

/// The controller's results within what `state.orchestrate` returns.
fn orchestration(returned: &Dict) -> Option<&Dict> {
    returned
        .get_dict("data")
        .filter(|_| returned.get_str("outputter") == Some("highstate") && returned.contains_key("retcode"))
}

fn prefixed(id: &Value, value: &Value) -> Vec<String> {
    text::split_lines(&value.to_string()).map(|line| printable(&format!("{id}: {line}\n"))).collect()
}
