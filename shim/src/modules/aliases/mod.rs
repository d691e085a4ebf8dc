//! The `aliases` functions and the `alias` states: the mail aliases in `/etc/aliases`.
//!
//! Mail servers take no notice of the case of a name.

mod functions;
mod states;

use std::path::PathBuf;

use brine_data::Dict;
use brine_wire::{Level, Result, fail};

use crate::host::process::Command;
use crate::journal::reversal::{REVERSALS, Reversal, Timing};
use crate::text::check_one_line;
use crate::text::edit::{self, BackupSuffix, TextFile};
use crate::{Controller, Host, Plan, Probe};

struct Alias {
    name: String,
    target: String,
    /// That of its first line, with the white space before it.
    comment: String,
}

struct Line {
    text: String,
    /// The place of the alias that it starts or continues.
    alias: Option<usize>,
}

pub struct Aliases {
    file: TextFile,
    lines: Vec<Line>,
    aliases: Vec<Alias>,
}

/// What the line says, and its comment. A `#` between quotes starts none.
fn split_comment(line: &str) -> (&str, &str) {
    let mut is_quoted = false;
    let mut start = line.len();
    for (index, c) in line.char_indices() {
        let before = &line[..index];
        if c == '"' && !before.ends_with('\\') {
            is_quoted = !is_quoted;
        } else if c == '#' && !is_quoted && (before.is_empty() || before.ends_with([' ', '\t'])) {
            start = index;
            break;
        }
    }
    line.split_at(line[..start].trim_end().len())
}

fn parse(text: &str) -> (Vec<Line>, Vec<Alias>) {
    let mut lines = Vec::new();
    let mut aliases: Vec<Alias> = Vec::new();
    for line in text.lines() {
        let (entry, comment) = split_comment(line);
        let mut is_part = true;
        match (aliases.last_mut(), entry.split_once(':')) {
            // An indented line continues the alias above.
            (Some(above), _) if entry.starts_with([' ', '\t']) => {
                let gap = if above.target.is_empty() { "" } else { " " };
                above.target.extend([gap, entry.trim()]);
            }
            (_, Some((name, target))) => aliases.push(Alias {
                name: name.trim().into(),
                target: target.trim().into(),
                comment: comment.trim_end().into(),
            }),
            (_, None) => is_part = false,
        }
        lines.push(Line { text: line.into(), alias: is_part.then(|| aliases.len() - 1) });
    }
    (lines, aliases)
}

impl Aliases {
    pub fn path(controller: &Controller) -> Result<PathBuf> {
        TextFile::configured(controller, "aliases.file", "/etc/aliases")
    }

    pub fn open(controller: &Controller) -> Result<Self> {
        let file = TextFile::open_or_empty(&Self::path(controller)?)?;
        let (lines, aliases) = parse(&file.text);
        Ok(Self { file, lines, aliases })
    }

    pub fn all(&self) -> Dict {
        self.aliases.iter().map(|alias| (&alias.name, &alias.target)).collect()
    }

    fn named(&self, name: &str) -> impl DoubleEndedIterator<Item = &Alias> {
        self.aliases.iter().filter(move |alias| alias.name.eq_ignore_ascii_case(name.trim()))
    }

    pub fn target(&self, name: &str) -> Option<String> {
        self.named(name).next_back().map(|alias| alias.target.clone())
    }

    /// Servers differ on which of two entries counts, so each must agree.
    pub fn has(&self, name: &str, target: &str) -> bool {
        self.target(name).is_some() && self.named(name).all(|alias| alias.target == target.trim())
    }

    /// The file's text, with `name` sent to `target`.
    pub fn with(&self, name: &str, target: &str) -> Result<String> {
        let name = name.trim();
        let target = target.trim();
        let first = self.named(name).next();
        let line = format!("{}: {target}", first.map_or(name, |alias| &alias.name));
        check_one_line("an alias or its target", &line)?;

        let (_, read) = parse(&line);
        let reads_back = matches!(&read[..], [read] if read.name.eq_ignore_ascii_case(name) && read.target == target);
        if name.is_empty() || target.is_empty() || !reads_back {
            fail!("an alias and its target cannot be empty or start a comment, and an alias cannot hold a colon");
        }
        Ok(self.replacing(name, Some(line + first.map_or("", |alias| &alias.comment))))
    }

    /// The file's text, with no alias `name`.
    pub fn without(&self, name: &str) -> String {
        self.replacing(name, None)
    }

    /// `new` takes the place of the first line of `name`, or else goes to the end.
    fn replacing(&self, name: &str, mut new: Option<String>) -> String {
        let mut lines = Vec::new();
        for line in &self.lines {
            if line.alias.is_some_and(|place| self.aliases[place].name.eq_ignore_ascii_case(name.trim())) {
                lines.extend(new.take());
            } else {
                lines.push(line.text.clone());
            }
        }
        lines.extend(new);
        edit::joined(&lines, &self.file.text)
    }

    /// Also rebuilds the mail server's database. A server that is not set up yet does that when it is.
    pub fn save(&self, host: &Host, text: &str) -> Result<()> {
        host.offer(DATABASE.offer("the database of aliases".into(), Timing::Last, Dict::new()))?;
        self.file.save(host, text, &BackupSuffix(None))?;
        rebuild_database(host);
        Ok(())
    }
}

fn rebuild_database(host: &Host) {
    if let Some(program) = host.which("newaliases")
        && let Err(error) = host.run(&Command::new(program)).and_then(|output| output.checked())
    {
        host.log(Level::Warning, error.message);
    }
}

#[linkme::distributed_slice(REVERSALS)]
static DATABASE: Reversal = Reversal { name: "alias.database", plan: rebuild_after_undo, follows: None };

fn rebuild_after_undo(_probe: &Probe, _details: &Dict) -> Result<Plan> {
    Ok(Plan::settled("").with_chore(|host| {
        rebuild_database(host);
        Ok(())
    }))
}
