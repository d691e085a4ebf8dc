//! The `firewalld` states and functions, through `firewall-cmd`.
//!
//! firewalld has a permanent configuration and a running one. A state compares with both and changes both, rather than
//! reloading, which would discard what other programs have added to the running one.

mod functions;
mod items;
mod reversals;
mod states;

use brine_data::{Dict, dict};
use brine_wire::{CallError, Result, fail};

use super::{detail, detail_list};
use crate::host::process::{Command, Output};
use crate::{Host, Probe};
use items::Kind;

const NOT_RUNNING: i32 = 252;
/// Warnings which say that there was nothing to do.
const HARMLESS: [&str; 3] = ["ALREADY_ENABLED", "NOT_ENABLED", "ZONE_ALREADY_SET"];

fn command(is_permanent: bool, args: &[&str]) -> Command {
    Command::new("firewall-cmd").args(is_permanent.then_some("--permanent")).args(args)
}

/// Of several items, firewall-cmd only warns of those that it refuses, and reports success.
fn answer(output: Output) -> Result<String> {
    let said = output.error_text();
    if output.status == NOT_RUNNING || said.contains("DBUS_ERROR") {
        return Err(CallError::blocked("firewalld is not running; start it first"));
    }
    let is_refusal = |line: &str| line.starts_with("Warning: ") && !HARMLESS.iter().any(|code| line.contains(code));
    if !output.success() || said.lines().any(is_refusal) {
        fail!("firewall-cmd failed: {}", if said.is_empty() { output.text() } else { said });
    }
    // Where no zone is named, a paragraph of advice may come before the answer.
    let text = output.text();
    if text.starts_with("You're performing an operation over default zone") {
        return Ok(text.split_once("\n\n").map_or("", |(_, rest)| rest).into());
    }
    Ok(text)
}

fn ask(probe: &Probe, is_permanent: bool, args: &[&str]) -> Result<String> {
    answer(probe.inspect(&command(is_permanent, args))?)
}

fn ask_words(probe: &Probe, is_permanent: bool, args: &[&str]) -> Result<Vec<String>> {
    Ok(ask(probe, is_permanent, args)?.split_whitespace().map(String::from).collect())
}

fn tell(host: &Host, is_permanent: bool, args: &[&str]) -> Result<String> {
    answer(host.run(&command(is_permanent, args))?)
}

/// A zone or a service, as firewall-cmd lists it.
#[derive(Clone, Default)]
struct Section {
    /// Its name, perhaps with a remark such as `(active)`.
    title: String,
    /// Each with the rest of its line, and then the lines below it.
    fields: Vec<(String, Vec<String>)>,
}

impl Section {
    fn parse_all(listed: &str) -> Vec<Self> {
        let mut sections: Vec<Self> = Vec::new();
        for line in listed.lines().filter(|line| !line.trim().is_empty()) {
            let fields = sections.last_mut().map(|section| &mut section.fields);
            match (line.chars().next(), fields, line.split_once(':')) {
                (Some('\t'), Some(fields), _) => {
                    fields.last_mut().into_iter().for_each(|(_, lines)| lines.push(line.trim().into()));
                }
                (Some(' '), Some(fields), Some((key, rest))) => {
                    fields.push((key.trim().into(), vec![rest.trim().into()]))
                }
                _ => sections.push(Self { title: line.trim().into(), fields: Vec::new() }),
            }
        }
        sections
    }

    fn name(&self) -> &str {
        self.title.split(' ').next().unwrap_or_default()
    }

    /// Masquerading counts as one item, `yes`.
    fn items(&self, kind: Kind) -> Vec<String> {
        let lines = self.fields.iter().filter(|(key, _)| key == kind.field()).flat_map(|(_, lines)| lines);
        let items = lines.flat_map(|line| line.split(|c| c == ' ' && kind != Kind::RichRule));
        items
            .filter(|item| !item.is_empty() && (kind != Kind::Masquerade || *item == "yes"))
            .map(String::from)
            .collect()
    }
}

fn zones(probe: &Probe, is_permanent: bool) -> Result<Vec<Section>> {
    Ok(Section::parse_all(&ask(probe, is_permanent, &["--list-all-zones"])?))
}

/// A zone in one of the two configurations, or a service, which can change only in the permanent one.
#[derive(Clone)]
struct Scope {
    /// `zone` or `service`.
    noun: String,
    name: String,
    is_permanent: bool,
}

impl Scope {
    fn new(noun: &str, name: &str, is_permanent: bool) -> Self {
        Self { noun: noun.into(), name: name.into(), is_permanent }
    }

    fn option(&self) -> String {
        format!("--{}={}", self.noun, self.name)
    }

    fn title(&self) -> String {
        format!("{} {} {}", if self.is_permanent { "permanent" } else { "running" }, self.noun, self.name)
    }

    fn read(&self, probe: &Probe) -> Result<Option<Section>> {
        match ask(probe, self.is_permanent, &[&format!("--info-{}={}", self.noun, self.name)]) {
            Err(error) if error.message.contains(&format!("INVALID_{}", self.noun.to_uppercase())) => Ok(None),
            listed => Ok(Section::parse_all(&listed?).pop()),
        }
    }

    /// firewalld has the last word on whether two rules are the same. It also refuses one that is wrong.
    fn has_rich_rule(&self, probe: &Probe, rule: &str) -> Result<bool> {
        let query = command(self.is_permanent, &[&self.option(), &format!("--query-rich-rule={rule}")]);
        let said = probe.inspect(&query)?;
        if said.text() == "no" { Ok(false) } else { answer(said).map(|_| true) }
    }
}

/// Adds or removes items of one kind.
#[derive(Clone)]
struct Edit {
    scope: Scope,
    kind: Kind,
    adds: bool,
    items: Vec<String>,
}

impl Edit {
    fn details(&self) -> Dict {
        let Scope { noun, name, is_permanent } = &self.scope;
        dict! {
            "noun" => noun,
            "name" => name,
            "permanent" => *is_permanent,
            "kind" => self.kind.option(),
            "adds" => self.adds,
            "items" => self.items.clone(),
        }
    }

    fn from_details(details: &Dict) -> Result<Self> {
        let scope = Scope::new(detail(details, "noun"), detail(details, "name"), details.flag("permanent"));
        let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.option() == detail(details, "kind")) else {
            fail!("this brine cannot undo a firewalld {}", detail(details, "kind"));
        };
        Ok(Self { scope, kind, adds: details.flag("adds"), items: detail_list(details, "items") })
    }

    fn subject(&self) -> String {
        format!("{} {} in the {}", self.kind.option(), self.items.join(", "), self.scope.title())
    }

    fn run(&self, host: &Host) -> Result<()> {
        let option = format!("--{}-{}", if self.adds { "add" } else { "remove" }, self.kind.option());
        let with =
            |item: &String| if self.kind == Kind::Masquerade { option.clone() } else { format!("{option}={item}") };
        let command = command(self.scope.is_permanent, &[&self.scope.option()]).args(self.items.iter().map(with));
        let output = host.run(&command)?;
        // It was listed, so it is still there. NetworkManager, though, takes an interface out of both zones at once.
        if !self.adds && self.kind != Kind::Interface && output.error_text().contains("NOT_ENABLED") {
            fail!("firewalld did not remove the {}: {}", self.subject(), output.error_text());
        }
        answer(output).map(drop)
    }
}

/// Only a reload brings a new zone or service to life. The zones that were running then get back what they had.
fn reload_keeping_zones(host: &Host) -> Result<()> {
    let before = zones(host, false)?;
    tell(host, false, &["--reload"])?;
    let mut edits = Vec::new();
    for now in zones(host, false)? {
        let Some(old) = before.iter().find(|old| old.name() == now.name()) else { continue };
        let scope = Scope::new("zone", now.name(), false);
        for kind in Kind::ALL {
            let (old, now) = (old.items(kind), now.items(kind));
            for (adds, items) in [(true, kind.without(&scope, &old, &now)), (false, kind.without(&scope, &now, &old))] {
                edits.extend((!items.is_empty()).then(|| Edit { scope: scope.clone(), kind, adds, items }));
            }
        }
    }
    // An interface or a source must leave one zone before it can join another.
    let (additions, removals): (Vec<_>, Vec<_>) = edits.iter().partition(|edit| edit.adds);
    removals.into_iter().chain(additions).try_for_each(|edit| edit.run(host))
}
