//! The rules that say which label a file is to have, and giving files those labels.
//!
//! The rules are read from the files that `semanage` writes, which takes no second for each state.

use std::path::Path;

use brine_data::{Dict, dict};
use brine_macros::{Params, state};
use brine_wire::{CallError, Context, Result, fail};
use linkme::distributed_slice;

use super::{check_name, mode, semanage};
use crate::host::files::{self, Extent};
use crate::host::process::{Command, Output};
use crate::journal::reversal::{REVERSALS, Reversal, Timing};
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Host, Plan, Probe, Report, text};

module!(State "selinux", undoable: fcontext_policy_present, fcontext_policy_absent, fcontext_policy_applied);

#[distributed_slice(REVERSALS)]
static RULE: Reversal = Reversal { name: "selinux.fcontext", plan: restore, follows: None };

/// A kind of file: its letter for `semanage`, its mark in the files, and its name.
type Kind = (&'static str, &'static str, &'static str);

const KINDS: [Kind; 8] = [
    ("a", "", "all files"),
    ("f", "--", "regular file"),
    ("d", "-d", "directory"),
    ("c", "-c", "character device"),
    ("b", "-b", "block device"),
    ("s", "-s", "socket"),
    ("l", "-l", "symbolic link"),
    ("p", "-p", "named pipe"),
];

fn kind(letter: &str) -> Result<Kind> {
    let found = KINDS.into_iter().find(|kind| kind.0 == letter);
    found.context(|| format!("Invalid file type code '{letter}'; expected one of: a, f, d, c, b, s, l, p"))
}

pub fn kind_name(letter: &str) -> Result<&'static str> {
    kind(letter).map(|(_, _, name)| name)
}

/// A label under Salt's keys. `<<none>>` counts as a type.
fn parts(label: &str) -> Dict {
    if !label.contains(':') {
        return dict! { "sel_type" => label };
    }
    ["sel_user", "sel_role", "sel_type", "sel_level"].into_iter().zip(label.splitn(4, ':')).collect()
}

/// The parts of a label that are asked for.
#[derive(Clone, Params)]
pub struct Wanted {
    pub sel_type: Option<String>,
    pub sel_user: Option<String>,
    pub sel_level: Option<String>,
}

impl Wanted {
    fn of(label: &Dict) -> Self {
        let part = |key| label.get_str(key).map(String::from);
        Self { sel_type: part("sel_type"), sel_user: part("sel_user"), sel_level: part("sel_level") }
    }

    fn is_met_by(&self, label: &Dict) -> bool {
        let all = [("sel_type", &self.sel_type), ("sel_user", &self.sel_user), ("sel_level", &self.sel_level)];
        all.into_iter().all(|(key, part)| part.is_none() || part.as_deref() == label.get_str(key))
    }
}

/// The files that a rule is about: a regular expression and a kind.
#[derive(Clone)]
pub struct Spec {
    pattern: String,
    kind: Kind,
}

impl Spec {
    pub fn new(pattern: &str, letter: &str) -> Result<Self> {
        check_name("the expression (write a space as \\x20)", pattern)?;
        Ok(Self { pattern: pattern.into(), kind: kind(letter)? })
    }

    /// One for each kind, or only for that with this letter.
    pub fn each(pattern: &str, letter: Option<&str>) -> Result<Vec<Self>> {
        let letters = letter.map_or(KINDS.map(|kind| kind.0).to_vec(), |letter| vec![letter]);
        letters.into_iter().map(|letter| Self::new(pattern, letter)).collect()
    }

    fn label_in(&self, file: &str) -> Result<Option<Dict>> {
        let policy = mode::setting("SELINUXTYPE").unwrap_or("targeted".into());
        let folder = Path::new("/etc/selinux").join(policy).join("contexts/files");
        if !folder.is_dir() {
            return Err(CallError::blocked(format_args!("{} does not exist; install a policy", folder.display())));
        }
        let rules = text::read_or_empty(&folder.join(file))?;
        let mut candidates = rules.lines().rev().filter(|line| line.starts_with(&self.pattern));
        Ok(candidates.find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [pattern, label] if pattern == self.pattern && self.kind.1.is_empty() => Some(parts(label)),
            [pattern, mark, label] if pattern == self.pattern && mark == self.kind.1 => Some(parts(label)),
            _ => None,
        }))
    }

    fn local(&self) -> Result<Option<Dict>> {
        self.label_in("file_contexts.local")
    }

    /// A local rule wins over that of the policy.
    fn label(&self) -> Result<Option<Dict>> {
        match self.local()? {
            None => self.label_in("file_contexts"),
            local => Ok(local),
        }
    }

    /// Salt's description of the rule, if there is one with these parts.
    pub fn find(&self, wanted: &Wanted) -> Result<Option<Dict>> {
        let mut rule = dict! { "filespec" => &self.pattern, "filetype" => self.kind.2 };
        Ok(self.label()?.filter(|label| wanted.is_met_by(label)).map(|label| {
            rule.extend(label);
            rule
        }))
    }

    /// Adds or changes the local rule, or with `None` deletes it.
    pub fn set(&self, host: &Host, wanted: Option<&Wanted>) -> Result<Output> {
        let details = dict! { "pattern" => &self.pattern, "kind" => self.kind.0, "label" => self.local()? };
        let subject = format!("the SELinux rule for {} ({})", self.pattern, self.kind.2);
        host.offer(RULE.offer(subject, Timing::InOrder, details))?;

        let mut options = vec![("ftype", Some(self.kind.0))];
        let mut action = "--delete";
        if let Some(Wanted { sel_type, sel_user, sel_level }) = wanted {
            action = if self.label()?.is_some() { "--modify" } else { "--add" };
            options.extend(
                [("type", sel_type), ("seuser", sel_user), ("range", sel_level)]
                    .map(|(name, part)| (name, part.as_deref())),
            );
        }
        host.run(&semanage("fcontext", action, &options).arg(&self.pattern))
    }
}

fn restore(_probe: &Probe, details: &Dict) -> Result<Plan> {
    let spec = Spec::new(details.get_str("pattern").unwrap_or_default(), details.get_str("kind").unwrap_or_default())?;
    let (now, old) = (spec.local()?, details.get_dict("label"));
    if now.as_ref() == old {
        return Ok(Plan::settled(""));
    }
    let changes = dict! { "old" => now, "new" => old.cloned() };
    let forecast = Report::new(format!("The rule for {} is set to be changed back", spec.pattern), changes.clone());
    let old = old.map(Wanted::of);
    Ok(step(forecast, Report::new("", changes), move |host| spec.set(host, old.as_ref())?.checked().map(drop)))
}

/// Make sure that a rule gives this type to the files that match the regular expression `name`. It relabels none.
#[state]
fn fcontext_policy_present(
    name: String,
    sel_type: String,
    #[default("a")] filetype: String,
    sel_user: Option<String>,
    sel_level: Option<String>,
) -> Result<Plan> {
    let spec = Spec::new(&name, &filetype)?;
    let wanted = Wanted { sel_type: Some(sel_type.clone()), sel_user, sel_level };
    if spec.find(&wanted)?.is_some() {
        let parts = format!("filetype \"{}\" and sel_type \"{sel_type}\"", spec.kind.2);
        return Ok(Plan::settled(format!("SELinux policy for \"{name}\" already present with specified {parts}.")));
    }
    let old: Dict = spec.label()?.map(|label| (&name, label)).into_iter().collect();
    let new = dict! { &name => dict! { "filetype" => spec.kind.2, "sel_type" => &sel_type } };
    let forecast = remark(format!("SELinux policy for \"{name}\" is set to become {sel_type}"));
    Ok(step(forecast, Report::new("", dict! { "old" => old, "new" => new }), move |host| {
        spec.set(host, Some(&wanted))?.checked().map(drop)
    }))
}

/// Remove the rule for the regular expression `name`, if it has these parts. It relabels no file.
#[state]
fn fcontext_policy_absent(name: String, #[default("a")] filetype: String, #[flatten] wanted: Wanted) -> Result<Plan> {
    let spec = Spec::new(&name, &filetype)?;
    let Some(rule) = spec.find(&wanted)? else {
        let parts = format!("filetype \"{filetype}\" and sel_type \"{}\"", wanted.sel_type.unwrap_or("None".into()));
        return Ok(Plan::settled(format!("SELinux policy for \"{name}\" already absent with specified {parts}.")));
    };
    if spec.local()?.is_none() {
        fail!(
            "the rule for {name} is the policy's own, and can only be overridden; to remove an override, give its sel_type"
        );
    }
    let changes = dict! { "old" => dict! { &name => rule }, "new" => Dict::new() };
    let forecast = Report::new(format!("SELinux policy for \"{name}\" is set to be removed"), changes.clone());
    Ok(step(forecast, Report::new("", changes), move |host| spec.set(host, None)?.checked().map(drop)))
}

fn restorecon(options: &str, path: &str, recursive: bool) -> Command {
    Command::new("restorecon").arg(options).args(recursive.then_some("-R")).args(["--", path])
}

/// What `restorecon` would do, in its words.
pub fn rehearse(probe: &Probe, path: &str, recursive: bool) -> Result<String> {
    let output = probe.inspect(&restorecon("-nv", path, recursive))?;
    if !output.success() && files::lstat(Path::new(path))?.is_none() {
        return Err(CallError::blocked(format_args!("{path} does not exist; the name is a path, not an expression")));
    }
    Ok(output.checked()?.text())
}

/// Maps each file that [`rehearse`] names to the old and the new parts of its label.
pub fn relabelled(said: &str) -> Dict {
    let change = |line: &str| {
        let (path, (old, new)) = match line.strip_prefix("Would relabel ") {
            Some(rest) => rest.rsplit_once(" from ").and_then(|(path, both)| Some((path, both.split_once(" to ")?)))?,
            None => {
                let (path, both) = line.strip_prefix("restorecon reset ")?.rsplit_once(" context ")?;
                (path, both.split_once("->")?)
            }
        };
        let (old, new) = (parts(old), parts(new));
        let only_in = |one: &Dict, other: &Dict| -> Dict {
            one.iter().filter(|(key, part)| other.get(*key) != Some(part)).collect()
        };
        Some((path.to_owned(), dict! { "old" => only_in(&old, &new), "new" => only_in(&new, &old) }))
    };
    said.lines().filter_map(change).collect()
}

pub fn relabel(host: &Host, path: &str, recursive: bool) -> Result<Output> {
    files::resolve(files::parent(Path::new(path)))?;
    if files::lstat(Path::new(path))?.is_none() {
        host.cannot_undo(format!("{path} is a pattern"))?;
    } else if recursive {
        host.keep_tree(Path::new(path), Extent::Access)?;
    } else {
        host.keep(Path::new(path), Extent::Access)?;
    }
    host.run(&restorecon("-Fv", path, recursive))
}

/// Give the path `name`, and with `recursive` all below it, the labels that the rules want.
#[state]
fn fcontext_policy_applied(probe: &Probe, name: String, #[default(false)] recursive: bool) -> Result<Plan> {
    let changes = relabelled(&rehearse(probe, &name, recursive)?);
    if changes.is_empty() {
        let settled = Plan::settled(format!("SElinux policies are already applied for filespec \"{name}\""));
        let is_off = mode::current() == mode::DISABLED;
        return Ok(if is_off { settled.warning("SELinux is disabled, so no label was compared") } else { settled });
    }
    let forecast = remark(format!("Files to be relabelled: {}", changes.len()));
    Ok(step(forecast, Report::new("", changes), move |host| relabel(host, &name, recursive)?.checked().map(drop)))
}
