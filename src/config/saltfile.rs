//! The Saltfile, which holds a project's defaults for the command line.

use std::collections::HashMap;
use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, suggest};
use brine_wire::{CallError, FromArg, Result};

use super::settings::Loading;
use super::written::{parse_mapping, place};
use super::{Origin, Written, settings};
use crate::user_file;

pub const SALT_SSH: &str = "salt-ssh";
pub const SALT_RUN: &str = "salt-run";
pub const SALT_CALL: &str = "salt-call";
pub const OWN_SECTION: &str = "brine";
const SECTIONS: [&str; 4] = [SALT_SSH, SALT_RUN, SALT_CALL, OWN_SECTION];

/// The flags, over the settings of these sections. A later section wins.
pub fn under(flags: Written, sections: &[&str]) -> Result<Written> {
    let mut given = load(Loading::resolve(&flags)?.saltfile, sections)?;
    given.overlay(flags);
    Ok(given)
}

fn load(named: Option<PathBuf>, wanted: &[&str]) -> Result<Written> {
    let Some(path) = find(named) else { return Ok(Written::default()) };
    refuse_if_anyone_can_write(&path)?;
    let text = user_file::read(&path)?;
    let (sections, lines) = parse_mapping(&path, &text)?;
    let file = Saltfile { path: &path, text: &text, sections, lines };

    let mut written = Written::default();
    for name in wanted {
        file.add_section(name, &mut written)?;
    }
    written.warnings = file.strays();
    written.files.push(path);
    Ok(written)
}

fn find(named: Option<PathBuf>) -> Option<PathBuf> {
    let usual = [PathBuf::from("Saltfile"), user_file::home().join(".salt/Saltfile")];
    let named = named.or_else(|| env::var_os("SALT_SALTFILE").map(PathBuf::from));
    named.or_else(|| usual.into_iter().find(|path| path.is_file()))
}

/// It decides which commands run here and on the hosts.
fn refuse_if_anyone_can_write(path: &Path) -> Result<()> {
    if path.metadata().is_ok_and(|file| file.mode() & 0o002 != 0) {
        let path = path.display();
        return Err(CallError::failed(format_args!("any user can write {path}; run `chmod o-w {path}` first")));
    }
    Ok(())
}

struct Saltfile<'a> {
    path: &'a Path,
    text: &'a str,
    sections: Dict,
    /// Of the top-level keys.
    lines: HashMap<Value, usize>,
}

impl Saltfile<'_> {
    fn add_section(&self, name: &str, written: &mut Written) -> Result<()> {
        let Some(section) = self.sections.get(name).filter(|section| !section.is_none()) else { return Ok(()) };
        let start = self.line_of(&name.into());
        let section = Dict::from_arg(section.clone()).map_err(|expected| {
            CallError::bad_argument(format_args!("{}: {name}: it must be {expected}", place(self.path, start)))
        })?;
        for (key, value) in section {
            let key = key.to_string();
            let place = place(self.path, self.line_within(start, &key));
            let origin = if name == OWN_SECTION { Origin::OwnSection(place) } else { Origin::SaltSection(place) };
            written.set(&key, value, origin);
        }
        Ok(())
    }

    /// Warnings of top-level keys that were meant to count: a misspelt section, or a setting that lost its indent.
    fn strays(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for key in self.sections.keys() {
            let name = key.to_string();
            let place = place(self.path, self.line_of(key));
            if settings::all().any(|setting| setting.key == name) {
                warnings.push(format!("{place}: {name} has no effect outside a section; indent it below {SALT_SSH}:"));
            } else if !SECTIONS.contains(&name.as_str())
                && let Some(meant) = suggest::closest(&name, SECTIONS)
            {
                warnings.push(format!("{place}: no program reads the section '{name}'; did you mean '{meant}'?"));
            }
        }
        warnings
    }

    fn line_of(&self, top_level_key: &Value) -> usize {
        self.lines.get(top_level_key).copied().unwrap_or(1)
    }

    /// The line of a key of the section that starts at `start`. A key in braces counts as on the section's line.
    fn line_within(&self, start: usize, key: &str) -> usize {
        let next_section = self.lines.values().copied().filter(|line| *line > start).min().unwrap_or(usize::MAX);
        let mut section = self.text.lines().zip(1..next_section).skip(start);
        let sets_key = |line: &str| line.split_once(':').is_some_and(|(written, _)| written.trim() == key);
        section.find(|(line, _)| sets_key(line)).map_or(start, |(_, number)| number)
    }
}
