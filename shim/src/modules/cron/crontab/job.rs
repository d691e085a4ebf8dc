//! One job of a crontab.

use std::fmt;

use brine_data::{Dict, dict};
use brine_wire::{Result, fail};

const DISABLED: &str = "#DISABLED#";
pub const IDENTIFIER: &str = "SALT_CRON_IDENTIFIER:";
/// With the values that `random` chooses from.
const FIELDS: [(&str, u32, u32); 5] =
    [("minute", 0, 59), ("hour", 0, 23), ("daymonth", 1, 28), ("month", 1, 12), ("dayweek", 0, 6)];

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
        for (position, (field, (_, low, high))) in fields.iter_mut().zip(FIELDS).enumerate() {
            *field = field.to_lowercase();
            let bounds =
                field.split_once(':').and_then(|(a, b)| Some((a.parse::<u32>().ok()?, b.parse::<u32>().ok()?)));
            let range = match bounds {
                Some((a, b)) => a.min(b)..=a.max(b),
                None if field == "random" => low..=high,
                None => continue,
            };
            let chosen = if let Some(Self::Fields(present)) = present { Some(&present[position]) } else { None };
            let fits = |chosen: &&String| {
                if bounds.is_some() {
                    chosen.parse().is_ok_and(|number| range.contains(&number))
                } else {
                    *chosen != "*"
                }
            };
            *field = chosen.filter(fits).cloned().unwrap_or_else(|| fastrand::u32(range.clone()).to_string());
        }
        Self::Fields(fields)
    }
}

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
        let (comment, identifier) =
            text.split_once(IDENTIFIER).map_or((&*text, None), |(comment, id)| (comment, id.lines().next()));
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
        match self.identifier.as_deref().filter(|own| *own != "NO ID SET") {
            Some(own) => Some(own) == identifier,
            None => self.command == command,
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
            let comment = self
                .comment
                .iter()
                .filter(|text| !text.is_empty())
                .map(|text| format!(" {}", text.replace('\n', "\n# ")));
            let identifier = self.identifier.iter().map(|identifier| format!(" {IDENTIFIER}{identifier}"));
            writeln!(f, "#{}", comment.chain(identifier).collect::<String>())?;
        }
        let schedule = match &self.schedule {
            Schedule::Fields(fields) => fields.join(" "),
            Schedule::Special(special) => special.clone(),
        };
        writeln!(f, "{}{schedule} {}", if self.is_disabled { DISABLED } else { "" }, self.command)
    }
}
