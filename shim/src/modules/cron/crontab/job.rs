//! One job of a crontab.

use std::fmt;
use std::ops::RangeInclusive;

use brine_data::{Dict, dict};
use brine_wire::{Result, fail};

const DISABLED: &str = "#DISABLED#";
pub const IDENTIFIER: &str = "SALT_CRON_IDENTIFIER:";
/// An identifier that stands for none.
const NO_IDENTIFIER: &str = "NO ID SET";
/// The fields of a schedule, with the values that `random` chooses from.
const FIELDS: [(&str, RangeInclusive<u32>); 5] =
    [("minute", 0..=59), ("hour", 0..=23), ("daymonth", 1..=28), ("month", 1..=12), ("dayweek", 0..=6)];

#[derive(Clone, PartialEq, Eq)]
pub enum Schedule {
    Fields([String; 5]),
    /// Such as `@reboot`.
    Special(String),
}

#[derive(Clone, PartialEq, Eq)]
pub struct Job {
    pub schedule: Schedule,
    pub command: String,
    pub identifier: Option<String>,
    pub comment: Option<String>,
    pub is_disabled: bool,
}

impl Schedule {
    /// Makes the choices that `random` and `low:high` ask for, keeping any that `present` has made.
    pub fn settled(self, present: Option<&Self>) -> Self {
        let Self::Fields(mut fields) = self else { return self };
        for (position, (field, (_, any))) in fields.iter_mut().zip(FIELDS).enumerate() {
            let chosen = match present {
                Some(Self::Fields(present)) => Some(&present[position]),
                _ => None,
            };
            *field = settled_field(field.to_lowercase(), any, chosen);
        }
        Self::Fields(fields)
    }
}

/// `any` is what `random` chooses from, and `chosen` what the crontab has now.
fn settled_field(field: String, any: RangeInclusive<u32>, chosen: Option<&String>) -> String {
    let (range, kept) = if let Some(range) = range_in(&field) {
        let kept = chosen.filter(|chosen| chosen.parse().is_ok_and(|number| range.contains(&number)));
        (range, kept)
    } else if field == "random" {
        (any, chosen.filter(|chosen| *chosen != "*"))
    } else {
        return field;
    };
    kept.cloned().unwrap_or_else(|| fastrand::u32(range).to_string())
}

/// Reads `low:high`, in either order.
fn range_in(field: &str) -> Option<RangeInclusive<u32>> {
    let (a, b) = field.split_once(':')?;
    let a: u32 = a.parse().ok()?;
    let b: u32 = b.parse().ok()?;
    Some(a.min(b)..=a.max(b))
}

/// The first word and what follows it; `None` where nothing does.
fn word(text: &str) -> Option<(String, &str)> {
    text.trim_start().split_once([' ', '\t']).map(|(word, rest)| (word.into(), rest))
}

impl Job {
    /// `comments` are the comment lines above it.
    pub fn parse(line: &str, comments: &[&str]) -> Option<Self> {
        let bare = line.strip_prefix(DISABLED).unwrap_or(line);
        let (first, mut rest) = word(bare).filter(|(first, _)| !first.starts_with('#'))?;
        let schedule = if first.starts_with('@') {
            Schedule::Special(first)
        } else {
            let mut next = || {
                let (field, after) = word(rest)?;
                rest = after;
                Some(field)
            };
            Schedule::Fields([first, next()?, next()?, next()?, next()?])
        };

        let text: Vec<_> =
            comments.iter().map(|line| line.trim_start_matches(['#', ' ']).trim_end_matches('\r')).collect();
        let text = text.join("\n");
        let (comment, identifier) = match text.split_once(IDENTIFIER) {
            Some((comment, rest)) => (comment, rest.lines().next()),
            None => (text.as_str(), None),
        };
        Some(Self {
            schedule,
            command: rest.trim().into(),
            identifier: identifier.map(String::from),
            comment: (!comments.is_empty()).then(|| comment.trim_end().into()),
            is_disabled: bare.len() < line.len(),
        })
    }

    /// What would not read back as the same job could change the meaning of other lines.
    pub fn read_back(&self) -> Result<Self> {
        let text = self.to_string();
        let lines: Vec<_> = text.lines().collect();
        let read = lines.split_last().and_then(|(line, comments)| Self::parse(line, comments));
        let is_same = |read: &Self| {
            read.schedule == self.schedule && read.command == self.command && read.identifier == self.identifier
        };
        match read {
            Some(read) if is_same(&read) && !read.command.is_empty() && !text.contains(['\r', '\0']) => Ok(read),
            _ => fail!("a job's command and identifier must be one line each, and each field of its schedule one word"),
        }
    }

    pub fn is_special(&self) -> bool {
        matches!(self.schedule, Schedule::Special(_))
    }

    /// A job with an identifier is known by that, and any other by its command.
    pub fn is(&self, command: &str, identifier: Option<&str>) -> bool {
        match self.identifier.as_deref() {
            None | Some(NO_IDENTIFIER) => self.command == command,
            known => known == identifier,
        }
    }

    pub fn to_dict(&self) -> Dict {
        let mut entry: Dict = match &self.schedule {
            Schedule::Fields(fields) => FIELDS.iter().map(|(name, ..)| *name).zip(fields).collect(),
            Schedule::Special(special) => dict! { "spec" => special },
        };
        entry.extend(dict! {
            "identifier" => self.identifier.clone(), "cmd" => &self.command,
            "comment" => self.comment.clone(), "commented" => self.is_disabled,
        });
        entry
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.comment.is_some() || self.identifier.is_some() {
            write!(f, "#")?;
            if let Some(comment) = self.comment.as_ref().filter(|text| !text.is_empty()) {
                write!(f, " {}", comment.replace('\n', "\n# "))?;
            }
            if let Some(identifier) = &self.identifier {
                write!(f, " {IDENTIFIER}{identifier}")?;
            }
            writeln!(f)?;
        }
        let schedule = match &self.schedule {
            Schedule::Fields(fields) => fields.join(" "),
            Schedule::Special(special) => special.clone(),
        };
        writeln!(f, "{}{schedule} {}", if self.is_disabled { DISABLED } else { "" }, self.command)
    }
}
