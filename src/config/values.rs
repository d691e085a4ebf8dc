//! The types of settings that are more than text, a number or a flag.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use brine_data::Value;
use brine_data::merge::Strategy;
use brine_wire::{FromArg, Result};
use tracing::level_filters::LevelFilter;

use super::typed::{Typed, convert};
use super::written::Location;
use crate::matching;

/// A number of hosts, or a percentage of those targeted.
#[derive(Clone, Copy)]
pub enum Share {
    Count(usize),
    Percent(f64),
}

impl Share {
    pub fn of(self, total: usize) -> f64 {
        match self {
            Self::Count(count) => count as f64,
            Self::Percent(percent) => percent * total as f64 / 100.0,
        }
    }
}

impl FromArg for Share {
    fn from_arg(value: Value) -> Result<Self, String> {
        let text = value.to_string();
        let is_percentage = |number: &f64| (0.0..=100.0).contains(number);
        let share = match text.strip_suffix('%') {
            Some(number) => number.trim().parse().ok().filter(is_percentage).map(Self::Percent),
            None => text.parse().ok().map(Self::Count),
        };
        share.ok_or_else(|| "a number of hosts, or a percentage such as 10%".into())
    }
}

/// The size of each batch in turn. The last holds for all that follow.
#[derive(Clone, Default)]
pub struct Batches(pub Vec<Share>);

impl FromArg for Batches {
    fn from_arg(value: Value) -> Result<Self, String> {
        let written = Vec::from_iter(value.as_items().iter().map(Value::to_string)).join(",");
        let sizes: Result<_, _> = written.split(',').map(|size| Share::from_arg(size.trim().into())).collect();
        sizes.map(Self).map_err(|expected| format!("{expected}, or a list such as 1,10%,50%"))
    }
}

#[derive(Clone, Copy)]
pub struct Seconds(pub Duration);

impl FromArg for Seconds {
    fn from_arg(value: Value) -> Result<Self, String> {
        // A clock overflows when far more than this is added to it.
        let seconds = f64::from_arg(value)?.min(u32::MAX.into());
        Duration::try_from_secs_f64(seconds).map(Self).map_err(|_| "a number of seconds".into())
    }
}

impl Typed for NonZeroUsize {
    fn read(value: Value, location: &Location) -> Result<Self> {
        Self::new(convert(value, location)?).ok_or_else(|| location.refuse("it must be at least 1"))
    }
}

/// How many at most. As in Salt, 0 and False are no limit.
#[derive(Clone, Copy)]
pub struct Limit(pub Option<usize>);

impl Typed for Limit {
    fn read(value: Value, location: &Location) -> Result<Self> {
        let limit: Option<usize> = convert(value, location)?;
        Ok(Self(limit.filter(|limit| *limit > 0)))
    }
}

/// A folder that says where stored data lies. Unlike other paths it counts as set when it is empty.
#[derive(Clone)]
pub struct DataFolder(pub PathBuf);

impl Typed for DataFolder {
    fn read(value: Value, location: &Location) -> Result<Self> {
        PathBuf::read(value, location).map(Self)
    }
}

/// A list, or text with commas or spaces between the names.
#[derive(Clone)]
pub struct Names(pub Vec<String>);

impl Typed for Names {
    fn read(value: Value, location: &Location) -> Result<Self> {
        let value: Value = convert(value, location)?;
        Ok(Self(if value.is_none() { Vec::new() } else { matching::names(&value) }))
    }
}

#[derive(Clone)]
pub struct Ports(pub Vec<u16>);

impl Typed for Ports {
    fn read(value: Value, location: &Location) -> Result<Self> {
        let ports: Result<_, _> = matching::names(&value).iter().map(|port| port.parse()).collect();
        ports.map(Self).map_err(|_| location.refuse("it must be a list of port numbers"))
    }
}

/// Which hosts of the last run to run again.
#[derive(Clone, Copy)]
pub enum Rerun {
    /// Every host that did not succeed.
    Failed,
    Unreachable,
}

impl Typed for Rerun {
    fn read(value: Value, location: &Location) -> Result<Self> {
        match convert::<String>(value, location)?.as_str() {
            "failed" => Ok(Self::Failed),
            "unreachable" => Ok(Self::Unreachable),
            _ => Err(location.refuse("it must be failed or unreachable")),
        }
    }
}

/// How the top files of several environments come together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TopMerging {
    /// `base` has its say on every environment, and any other only on itself, where `base` is silent.
    Merge,
    /// Each has its say only on itself.
    Same,
    /// Each has its say on every environment.
    MergeAll,
}

impl Typed for TopMerging {
    fn read(value: Value, location: &Location) -> Result<Self> {
        match convert::<String>(value, location)?.as_str() {
            "merge" => Ok(Self::Merge),
            "same" => Ok(Self::Same),
            "merge_all" => Ok(Self::MergeAll),
            _ => Err(location.refuse("it must be merge, same or merge_all")),
        }
    }
}

#[derive(Clone, Copy)]
pub struct PillarMerging {
    pub strategy: Strategy,
    /// Salt's `none`, under which only the run's own environment gives pillar.
    pub keeps_to_one_env: bool,
}

impl Typed for PillarMerging {
    fn read(value: Value, location: &Location) -> Result<Self> {
        let name: String = convert(value, location)?;
        let strategy = name.parse().map_err(|problem| location.refuse(problem))?;
        Ok(Self { strategy, keeps_to_one_env: name == "none" })
    }
}

/// An outputter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// `highstate` for the results of states, and `nested` for the rest.
    Fitting,
    Nested,
    Grouped,
    Markdown,
    Json,
    Yaml,
    Text,
    Raw,
    Pprint,
    /// Each value on a line, without its host.
    Values,
    Quiet,
}

impl Format {
    const BY_NAME: [(&str, Self); 12] = [
        ("highstate", Self::Fitting),
        ("nested", Self::Nested),
        ("grouped", Self::Grouped),
        ("markdown", Self::Markdown),
        ("json", Self::Json),
        ("yaml", Self::Yaml),
        ("txt", Self::Text),
        ("raw", Self::Raw),
        ("pprint", Self::Pprint),
        ("newline_values_only", Self::Values),
        ("quiet", Self::Quiet),
        ("no_out", Self::Quiet),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::BY_NAME.iter().find(|(known, _)| *known == name).map(|(_, format)| *format)
    }
}

impl Typed for Format {
    fn read(value: Value, location: &Location) -> Result<Self> {
        let name: String = convert(value, location)?;
        Self::named(&name).ok_or_else(|| {
            let known = Self::BY_NAME.map(|(name, _)| name).join(", ");
            location.refuse(format_args!("brine lacks '{name}'; it has {known}"))
        })
    }
}

/// How the results of states are shown.
#[derive(Clone, Copy)]
pub struct StateOutput {
    pub detail: Detail,
    /// IDs stand in place of names.
    pub by_id: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Full,
    Terse,
    /// In full only what failed.
    Mixed,
    /// In full what changed or failed.
    Changes,
    /// By `state_output_terse` and `state_output_exclude`.
    Filter,
}

impl StateOutput {
    pub fn named(mode: &str) -> Option<Self> {
        let mode = mode.to_lowercase();
        let detail = match mode.trim_end_matches("_id") {
            "full" => Detail::Full,
            "terse" => Detail::Terse,
            "mixed" => Detail::Mixed,
            "changes" => Detail::Changes,
            "filter" => Detail::Filter,
            _ => return None,
        };
        Some(Self { detail, by_id: mode.ends_with("_id") })
    }
}

impl Typed for StateOutput {
    fn read(value: Value, location: &Location) -> Result<Self> {
        Self::named(&convert::<String>(value, location)?)
            .ok_or_else(|| location.refuse("it must be full, terse, mixed, changes or filter, with or without _id"))
    }
}

impl Typed for LevelFilter {
    fn read(value: Value, location: &Location) -> Result<Self> {
        const LEVELS: &str = "all, garbage, trace, debug, profile, info, warning, error, critical or quiet";
        match convert::<String>(value, location)?.as_str() {
            "all" | "garbage" | "trace" | "debug" => Ok(Self::DEBUG),
            "profile" | "info" => Ok(Self::INFO),
            "warning" | "warn" => Ok(Self::WARN),
            "error" | "critical" => Ok(Self::ERROR),
            "quiet" => Ok(Self::OFF),
            _ => Err(location.refuse(format_args!("it must be {LEVELS}"))),
        }
    }
}

/// Which SSH client logs in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Transport {
    /// The built-in one, unless the host needs what it lacks.
    #[default]
    Auto,
    BuiltIn,
    OpenSsh,
}

impl FromArg for Transport {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value.as_str() {
            Some("auto") => Ok(Self::Auto),
            Some("builtin") => Ok(Self::BuiltIn),
            Some("openssh") => Ok(Self::OpenSsh),
            _ => Err("auto, builtin or openssh".into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BecomeMethod {
    Sudo,
    /// sudo starts Python, which becomes the shell: for a sudoers that allows only what salt-ssh ran.
    SudoPython,
    Doas,
    Su,
}

impl FromArg for BecomeMethod {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value.as_str() {
            Some("sudo") => Ok(Self::Sudo),
            Some("sudo-python") => Ok(Self::SudoPython),
            Some("doas") => Ok(Self::Doas),
            Some("su") => Ok(Self::Su),
            _ => Err("sudo, sudo-python, doas or su".into()),
        }
    }
}
