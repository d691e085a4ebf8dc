//! The `sysctl` state and functions: the kernel's parameters, in `/proc/sys` and in the files that set them at boot.

mod functions;
mod states;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use brine_wire::{CallError, Context, Result};

use crate::host::config_files::{with_line, write_config};
use crate::host::{files, kernel, values};
use crate::{Host, text};

const ROOT: &str = "/proc/sys";
const HEADER: &str = "#\n# Kernel sysctl configuration\n#\n";

fn default_config() -> &'static str {
    if kernel::booted_with_systemd() { "/etc/sysctl.d/99-salt.conf" } else { "/etc/sysctl.conf" }
}

/// In a name, a slash stands for a dot in the path, as in `net.ipv4.conf.eth0/10.forwarding`.
fn swapped(text: &str) -> String {
    text.chars()
        .map(|c| match c {
            '.' => '/',
            '/' => '.',
            other => other,
        })
        .collect()
}

/// Below [`ROOT`]. A name may be a path already, and in a file a leading `-` says that it may fail.
fn relative_path(name: &str) -> PathBuf {
    let name = name.trim_start_matches('-');
    let is_path = name.find(['.', '/']).is_some_and(|first| name[first..].starts_with('/'));
    if is_path { name.into() } else { swapped(name).into() }
}

/// A parameter that is missing may come with a kernel module, so the error is a `Blocked` one.
fn path_of(name: &str) -> Result<PathBuf> {
    values::filled_line("the parameter's name", name)?;
    let path = files::normalize(&Path::new(ROOT).join(relative_path(name)));
    if !path.starts_with(ROOT) || !path.is_file() {
        return Err(CallError::blocked(format_args!("sysctl {name} does not exist")));
    }
    Ok(path)
}

fn get(name: &str) -> Result<String> {
    path_of(name).map(kernel::read)
}

fn all() -> Result<BTreeMap<String, String>> {
    let parameter = |path: PathBuf| {
        let value = std::fs::read_to_string(&path).ok()?;
        Some((swapped(path.strip_prefix(ROOT).ok()?.to_str()?), value.trim_end().into()))
    };
    Ok(files::walk(Path::new(ROOT), None)?.into_iter().filter_map(|entry| parameter(entry.path)).collect())
}

/// The name and the value that a line of a file sets.
fn setting(line: &str) -> Option<(&str, &str)> {
    if line.trim_start().starts_with(['#', ';']) {
        return None;
    }
    let (name, value) = line.split_once('=')?;
    Some((name.trim_start_matches('\u{feff}').trim(), value.trim()))
}

/// A later line wins.
fn configured(config: &Path) -> Result<BTreeMap<String, String>> {
    let content = text::read_or_empty(config)?;
    Ok(content.lines().filter_map(setting).map(|(name, value)| (name.into(), value.into())).collect())
}

fn assign(host: &Host, name: &str, value: &str) -> Result<()> {
    values::one_line("the value", value)?;
    let mut file = host.open_in_place(&path_of(name)?)?;
    file.write_all(format!("{value}\n").as_bytes()).context(|| format!("the kernel refused {name} = {value}"))
}

/// The kernel shows tabs between words, and numbers in decimal.
fn is_same(found: &str, wanted: &str) -> bool {
    let plain = |word: &str| {
        let number = word.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        number.map_or_else(|| word.to_owned(), |number| number.to_string())
    };
    found.split_whitespace().map(plain).eq(wanted.split_whitespace().map(plain))
}

/// Where a parameter differs from what is wanted.
pub struct Drift {
    pub in_kernel: bool,
    pub in_file: bool,
    name: String,
    value: String,
    config: PathBuf,
}

impl Drift {
    pub fn find(name: &str, value: &str, config: Option<PathBuf>) -> Result<Self> {
        let config = config.filter(|path| !path.as_os_str().is_empty()).unwrap_or_else(|| default_config().into());
        let value = value.trim();
        values::one_line("the value", value)?;

        let in_kernel = !is_same(&get(name)?, value);
        let content = text::read_or_empty(&config)?;
        let last = content.lines().filter_map(setting).rfind(|(known, _)| relative_path(known) == relative_path(name));
        let in_file = last.is_none_or(|(_, found)| !is_same(found, value));
        Ok(Self { in_kernel, in_file, name: name.into(), value: value.into(), config })
    }

    /// The kernel comes first, so that a value which it refuses does not reach the next boot.
    pub fn repair(&self, host: &Host) -> Result<()> {
        let Self { name, value, config, .. } = self;
        if self.in_kernel {
            assign(host, name, value)?;
        }
        if self.in_file {
            let old = if config.exists() { text::read(config)? } else { HEADER.into() };
            let is_meant =
                |line: &str| setting(line).is_some_and(|(known, _)| relative_path(known) == relative_path(name));
            write_config(host, config, &with_line(&old, &format!("{name} = {value}"), is_meant))?;
        }
        Ok(())
    }
}
