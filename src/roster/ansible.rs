//! An Ansible inventory, with the `group_vars` and `host_vars` beside it: INI, YAML, a program, or a folder of those.

mod script;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use brine_data::{Dict, Value, dict, yaml};
use brine_wire::{Context, Result, fail};
use indexmap::{IndexMap, IndexSet};

use super::{Listing, Roster};
use crate::user_file;

/// Each roster key with its variables, of which the last that is set counts.
const VARIABLES: [(&str, &[&str]); 8] = [
    ("host", &["ansible_ssh_host", "ansible_host"]),
    ("port", &["ansible_ssh_port", "ansible_port"]),
    ("user", &["ansible_ssh_user", "ansible_user"]),
    ("passwd", &["ansible_ssh_pass", "ansible_password"]),
    ("priv", &["ansible_private_key_file", "ansible_ssh_private_key_file"]),
    ("sudo", &["ansible_sudo", "ansible_become"]),
    ("sudo_user", &["ansible_become_user"]),
    ("sudo_passwd", &["ansible_sudo_pass", "ansible_become_pass", "ansible_become_password"]),
];
const MAX_RANGE: usize = 100_000;
/// What Ansible passes over in a folder, beside hidden files.
const OTHER_FOLDERS: [&str; 3] = ["group_vars", "host_vars", "vars_plugins"];
const OTHER_ENDINGS: [&str; 12] =
    ["~", ".bak", ".cfg", ".md", ".orig", ".pyc", ".pyo", ".retry", ".rpm", ".rst", ".swp", ".txt"];

#[derive(Default)]
struct Inventory {
    hosts: IndexMap<String, Dict>,
    groups: IndexMap<String, Group>,
}

#[derive(Default)]
struct Group {
    hosts: IndexSet<String>,
    children: IndexSet<String>,
    variables: Dict,
}

/// An INI header such as `[web:vars]`.
#[derive(Clone, Copy)]
struct Section<'a> {
    group: &'a str,
    kind: &'a str,
}

pub fn load(path: &Path) -> Result<Roster> {
    let mut inventory = Inventory::default();
    inventory.read(path)?;
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    inventory.into_roster(folder, path.display().to_string())
}

impl Inventory {
    fn read(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            self.read_folder(path)
        } else if script::is_program(path) {
            self.read_script(path).map_err(|error| error.within(path.display()))
        } else {
            self.read_file(path)
        }
    }

    fn read_folder(&mut self, folder: &Path) -> Result<()> {
        let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut entries = entries.context(|| format!("cannot read {}", folder.display()))?;
        entries.sort_by_key(|entry| entry.file_name());
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_other =
                OTHER_FOLDERS.contains(&name.as_str()) || OTHER_ENDINGS.iter().any(|end| name.ends_with(end));
            if !is_other && !name.starts_with('.') {
                self.read(&entry.path())?;
            }
        }
        Ok(())
    }

    fn read_file(&mut self, path: &Path) -> Result<()> {
        let text = user_file::read(path)?;
        let source = path.display();
        if text.starts_with("#!") {
            fail!("{source} is a script that cannot be run; `chmod +x` it, and put nothing before its #!");
        }

        // The content decides the format. The file's name only says whether bad YAML is an error, or may be INI.
        let is_yaml = path.extension().is_some_and(|end| ["yml", "yaml", "json"].iter().any(|known| end == *known));
        let read = match yaml::load(&text) {
            Ok(Value::Dict(groups)) => self.read_yaml_groups(&groups),
            Err(error) if is_yaml => fail!("{source}, line {}: {}", error.line, error.problem),
            _ => self.read_ini(&text),
        };
        read.map_err(|error| error.within(source))
    }

    fn read_yaml_groups(&mut self, groups: &Dict) -> Result<()> {
        for (name, group) in groups {
            self.read_yaml(&name.to_string(), group)?;
        }
        Ok(())
    }

    fn read_yaml(&mut self, name: &str, group: &Value) -> Result<()> {
        let section = |key| group.get(key).and_then(Value::as_dict).into_iter().flatten();
        self.group(name).variables.extend(section("vars").map(|(key, value)| (key.clone(), value.clone())));
        for (pattern, variables) in section("hosts") {
            self.add_hosts(name, &pattern.to_string(), variables.as_dict().cloned().unwrap_or_default())?;
        }
        for (child, group) in section("children") {
            self.group(name).children.insert(child.to_string());
            self.read_yaml(&child.to_string(), group)?;
        }
        Ok(())
    }

    fn read_ini(&mut self, text: &str) -> Result<()> {
        let mut section = Section { group: "ungrouped", kind: "hosts" };
        let lines = text.lines().map(str::trim).zip(1..);
        for (line, number) in lines.filter(|(line, _)| !line.is_empty() && !line.starts_with(['#', ';'])) {
            let header = line.split('#').next().and_then(|line| line.trim().strip_prefix('[')?.strip_suffix(']'));
            if let Some(header) = header {
                let (group, kind) = header.split_once(':').unwrap_or((header, "hosts"));
                section = Section { group, kind };
            } else {
                self.read_ini_line(section, line).map_err(|error| error.within(format_args!("line {number}")))?;
            }
            // A group exists even if its section is empty.
            self.group(section.group);
        }
        Ok(())
    }

    fn read_ini_line(&mut self, Section { group, kind }: Section, line: &str) -> Result<()> {
        match kind {
            "vars" => self.group(group).variables.extend([ini_variable(line)?]),
            "children" => self.group(group).children.extend(line.split_whitespace().next().map(String::from)),
            "hosts" => {
                let words = shell_words::split(line).context(|| "cannot read it")?;
                let (pattern, variables) = words.split_first().context(|| "expected a host")?;
                self.add_hosts(
                    group,
                    pattern,
                    variables.iter().map(|word| ini_variable(word)).collect::<Result<_>>()?,
                )?;
            }
            other => fail!("a section may end in :vars or :children, not :{other}"),
        }
        Ok(())
    }

    fn group(&mut self, name: &str) -> &mut Group {
        self.groups.entry(name.into()).or_default()
    }

    fn add_hosts(&mut self, group: &str, pattern: &str, mut variables: Dict) -> Result<()> {
        let (pattern, port) = split_port(pattern);
        if let Some(port) = port {
            variables.entry("ansible_port".into()).or_insert(port.into());
        }
        for id in expand_ranges(pattern)? {
            self.hosts.entry(id.clone()).or_default().extend(variables.clone());
            self.group(group).hosts.insert(id);
        }
        Ok(())
    }

    /// The hosts of the group, and of those below it.
    fn members<'a>(&'a self, name: &'a str) -> IndexSet<&'a String> {
        let mut names = IndexSet::from([name]);
        let mut members = IndexSet::new();
        let mut next = 0;
        while let Some(name) = names.get_index(next) {
            if let Some(group) = self.groups.get(*name) {
                members.extend(&group.hosts);
                names.extend(group.children.iter().map(String::as_str));
            }
            next += 1;
        }
        members
    }

    /// The longest way to each group from one that is only below `all`.
    fn depths(&self) -> HashMap<&String, usize> {
        let mut depths = HashMap::new();
        let mut level: HashSet<&String> = self.groups.keys().filter(|name| *name != "all").collect();
        // Groups that hold each other would go on for ever.
        for depth in 1..=self.groups.len() {
            depths.extend(level.iter().map(|name| (*name, depth)));
            level = level.iter().filter_map(|name| self.groups.get(*name)).flat_map(|group| &group.children).collect();
        }
        depths
    }

    /// In the order in which their variables are applied: `all`, then by depth, by priority and by name.
    fn groups_by_precedence(&self) -> Vec<(&String, &Group)> {
        let depths = self.depths();
        let priority = |group: &Group| group.variables.get("ansible_group_priority")?.to_string().parse::<i64>().ok();
        let mut ordered: Vec<_> = self.groups.iter().collect();
        ordered.sort_by_cached_key(|(name, group)| (depths.get(name), priority(group).unwrap_or(1), *name));
        ordered
    }

    /// Of two variables the later wins: those of the groups, of `group_vars`, of the host, and of `host_vars`.
    fn into_roster(mut self, folder: &Path, source: String) -> Result<Roster> {
        self.group("all").hosts = self.hosts.keys().cloned().collect();
        let named = self.groups.iter().filter(|(name, _)| *name != "all");
        let grouped: HashSet<&String> = named.flat_map(|(_, group)| &group.hosts).collect();
        let ungrouped = Vec::from_iter(self.hosts.keys().filter(|id| !grouped.contains(id)).cloned());
        if !ungrouped.is_empty() {
            self.group("ungrouped").hosts.extend(ungrouped);
        }

        let mut roster = Roster { source, ..Roster::default() };
        let mut of_groups: HashMap<&String, Dict> = HashMap::new();
        let mut of_group_vars: HashMap<&String, Dict> = HashMap::new();
        for (name, group) in self.groups_by_precedence() {
            let members = self.members(name);
            let saved = saved_variables(folder, "group_vars", name)?;
            for id in &members {
                of_groups.entry(id).or_default().extend(group.variables.clone());
                of_group_vars.entry(id).or_default().extend(saved.clone());
            }
            roster.groups.insert(name, members.into_iter().collect::<Value>());
        }

        for (id, written) in &self.hosts {
            let mut variables = of_groups.remove(id).unwrap_or_default();
            variables.extend(of_group_vars.remove(id).unwrap_or_default());
            variables.extend(written.clone().into_iter().chain(saved_variables(folder, "host_vars", id)?));
            roster.hosts.insert(id.clone(), Listing::new(settings(id, variables), &roster.source));
        }
        Ok(roster)
    }
}

/// `key=value`, where the value may be in quotes.
fn ini_variable(text: &str) -> Result<(Value, Value)> {
    let (key, value) = text.split_once('=').context(|| "expected key=value")?;
    let value = value.trim();
    let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    Ok((key.trim().into(), unquoted.unwrap_or(value).into()))
}

/// The end of a bare IPv6 address is no port.
fn split_port(pattern: &str) -> (&str, Option<&str>) {
    match pattern.rsplit_once(':') {
        Some((host, port)) if port.parse::<u16>().is_ok() && (!host.contains(':') || host.contains('[')) => {
            (host, Some(port))
        }
        _ => (pattern, None),
    }
}

/// The variables of one group or host, from the files in `group_vars` or `host_vars`.
fn saved_variables(folder: &Path, kind: &str, name: &str) -> Result<Dict> {
    let mut variables = Dict::new();
    let folder = folder.join(kind);
    if !folder.is_dir() {
        return Ok(variables);
    }
    let patterns = ["", ".yml", ".yaml", ".json", "/*"].map(|end| folder.join(format!("{name}{end}")));
    for path in patterns.iter().flat_map(|pattern| user_file::glob(pattern)) {
        if path.is_file()
            && let Value::Dict(saved) = yaml::load(&user_file::read(&path)?).context(|| path.display())?
        {
            variables.extend(saved);
        }
    }
    Ok(variables)
}

/// As in Salt, the variables that say nothing about connecting become `minion_opts`.
fn settings(id: &str, mut variables: Dict) -> Dict {
    let mut settings = dict! { "host" => id };
    for (key, names) in VARIABLES {
        for name in names {
            if let Some(value) = variables.remove(name) {
                settings.insert(key, value);
            }
        }
    }
    if let Some(sudo) = settings.get_mut("sudo") {
        *sudo = ["true", "yes", "on", "1"].contains(&sudo.to_string().to_lowercase().as_str()).into();
    }
    settings.insert("local", variables.get_str("ansible_connection") == Some("local"));
    let options = ssh_options(&variables);
    settings.insert("ssh_options", if options.is_empty() { Value::None } else { options.into() });
    settings.insert("minion_opts", variables);
    settings.retain(|_, value| !value.is_none());
    settings
}

/// The `-o` and `-J` among the arguments that Ansible would give ssh.
fn ssh_options(variables: &Dict) -> Vec<String> {
    let mut words = Vec::new();
    for name in ["ansible_ssh_common_args", "ansible_ssh_extra_args"] {
        if let Some(arguments) = variables.get_str(name) {
            words.extend(shell_words::split(arguments).unwrap_or_default());
        }
    }
    let option_at = |(index, word): (usize, &String)| match word.as_str() {
        "-o" => words.get(index + 1).cloned(),
        "-J" => words.get(index + 1).map(|jump| format!("ProxyJump={jump}")),
        other => other.strip_prefix("-o").map(String::from),
    };
    words.iter().enumerate().filter_map(option_at).collect()
}

/// `web[01:03]`, `db-[a:c]` and `[0:10:2]`.
fn expand_ranges(pattern: &str) -> Result<Vec<String>> {
    let Some((before, rest)) = pattern.split_once('[') else { return Ok(vec![pattern.into()]) };
    let Some((range, after)) = rest.split_once(']') else { return Ok(vec![pattern.into()]) };
    let items = range_items(range, pattern)?;
    let endings = expand_ranges(after)?;
    if items.len().saturating_mul(endings.len()) > MAX_RANGE {
        fail!("'{pattern}' stands for more than {MAX_RANGE} hosts");
    }
    Ok(items.iter().flat_map(|item| endings.iter().map(move |ending| format!("{before}{item}{ending}"))).collect())
}

/// The numbers or letters of one range. Numbers are padded to the width of the first.
fn range_items(range: &str, pattern: &str) -> Result<Vec<String>> {
    let bad = || format!("cannot read the range in '{pattern}'");
    let (first, last, step) = match range.split(':').collect::<Vec<_>>()[..] {
        [first, last] => (first, last, 1),
        [first, last, step] => (first, last, step.parse::<usize>().ok().filter(|step| *step > 0).context(bad)?),
        _ => fail!("{}", bad()),
    };
    if let Ok(from) = first.parse::<u32>()
        && let Ok(to) = last.parse::<u32>()
    {
        let numbers = (from..=to).step_by(step).take(MAX_RANGE + 1);
        return Ok(numbers.map(|number| format!("{number:0width$}", width = first.len())).collect());
    }
    let from: char = first.parse().context(bad)?;
    let to: char = last.parse().context(bad)?;
    Ok((from..=to).step_by(step).map(String::from).collect())
}
