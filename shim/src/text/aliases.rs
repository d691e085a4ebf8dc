//! The mail aliases in `/etc/aliases`.

use std::path::PathBuf;

use brine_data::Dict;
use brine_wire::{Result, fail};

use super::edit::{self, BackupSuffix, TextFile};
use crate::host::process::Command;
use crate::{Controller, Host};

enum Line {
    /// The target keeps the breaks of its continuation lines, and the comment the white space before it.
    Alias {
        name: String,
        target: String,
        comment: String,
    },
    Other(String),
}

pub struct Aliases {
    file: TextFile,
    lines: Vec<Line>,
}

impl Aliases {
    pub fn path(controller: &Controller) -> Result<PathBuf> {
        TextFile::configured(controller, "aliases.file", "/etc/aliases")
    }

    pub fn open(controller: &Controller) -> Result<Self> {
        let (file, mut lines) = (TextFile::open_or_empty(&Self::path(controller)?)?, Vec::new());
        for line in file.text.lines() {
            let start = line
                .match_indices('#')
                .map(|(at, _)| &line[..at])
                .find(|before| before.is_empty() || before.ends_with([' ', '\t']));
            let (entry, comment) = line.split_at(start.unwrap_or(line).trim_end().len());
            match (lines.last_mut(), entry.split_once(':')) {
                (Some(Line::Alias { target, .. }), _) if entry.starts_with([' ', '\t']) => target.extend(["\n", entry]),
                (_, Some((name, target))) => {
                    lines.push(Line::Alias {
                        name: name.trim().into(),
                        target: target.trim().into(),
                        comment: comment.trim_end().into(),
                    });
                }
                (_, None) => lines.push(Line::Other(line.into())),
            }
        }
        Ok(Self { file, lines })
    }

    pub fn all(&self) -> Dict {
        let pair = |line: &Line| match line {
            Line::Alias { name, target, .. } => {
                Some((name.clone(), target.lines().map(str::trim).collect::<Vec<_>>().join(" ")))
            }
            Line::Other(_) => None,
        };
        self.lines.iter().filter_map(pair).collect()
    }

    pub fn target(&self, alias: &str) -> Option<String> {
        self.all().get_str(alias).map(String::from)
    }

    pub fn set(&mut self, alias: &str, new: &str) -> Result<()> {
        if [alias, new].iter().any(|part| part.is_empty() || part.contains('\n')) {
            fail!("an alias and its target cannot be empty, or hold a line break");
        }
        let mut pending = Some(new);
        self.lines.retain_mut(|line| match line {
            Line::Alias { name, target, .. } if name == alias => {
                pending.take().map(|new| *target = new.into()).is_some()
            }
            _ => true,
        });
        self.lines.extend(pending.map(|new| Line::Alias {
            name: alias.into(),
            target: new.into(),
            comment: String::new(),
        }));
        Ok(())
    }

    pub fn remove(&mut self, alias: &str) {
        self.lines.retain(|line| !matches!(line, Line::Alias { name, .. } if name == alias));
    }

    /// Also rebuilds the mail server's database. A server that is not set up yet does that when it is.
    pub fn save(&self, host: &Host) -> Result<()> {
        let text = |line: &Line| match line {
            Line::Alias { name, target, comment } => format!("{name}: {target}{comment}"),
            Line::Other(line) => line.clone(),
        };
        let lines: Vec<_> = self.lines.iter().map(text).collect();
        self.file.save(host, &edit::joined(&lines, &self.file.text), &BackupSuffix(None))?;
        if let Some(Err(error)) = host.which("newaliases").map(|program| host.run(&Command::new(program))?.checked()) {
            host.log(brine_wire::Level::Warning, error.message);
        }
        Ok(())
    }
}
