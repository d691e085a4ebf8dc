//! The `acl` states and functions: POSIX access control lists, through the host's `getfacl` and `setfacl`.

mod functions;
mod states;

use std::path::{Path, PathBuf};

use brine_data::Value;
use brine_wire::{FromArg, Result};

use crate::host::files;
use crate::host::process::Command;
use crate::modules::archive::unescape;
use crate::{Host, Probe, text};

const KINDS: [&str; 4] = ["user", "group", "mask", "other"];

const READ: u8 = 4;
const WRITE: u8 = 2;
const EXECUTE: u8 = 1;

/// `user`, `group`, `mask` or `other`, or after `default:` the one that a folder hands down.
#[derive(Clone, PartialEq, Eq)]
pub struct Class {
    pub is_default: bool,
    pub kind: &'static str,
}

impl FromArg for Class {
    fn from_arg(value: Value) -> Result<Self, String> {
        let text = value.to_string();
        let plain = text.strip_prefix("default:").or(text.strip_prefix("d:"));
        let word = plain.unwrap_or(&text);
        let kind = KINDS.into_iter().find(|kind| *kind == word || kind[..1] == *word);
        let kind = kind.ok_or("user, group, mask or other, perhaps after 'default:'")?;
        Ok(Self { is_default: plain.is_some(), kind })
    }
}

impl Class {
    /// An entry as setfacl names it.
    pub fn entry(&self, name: &str) -> String {
        format!("{}{}:{name}", if self.is_default { "d:" } else { "" }, self.kind)
    }
}

pub struct Rule {
    pub class: Class,
    /// Empty for the file's own user or group.
    pub name: String,
    /// What the mask leaves of it.
    pub bits: u8,
}

pub struct Acl {
    pub path: PathBuf,
    /// `file`, `owner`, `group` and perhaps `flags`.
    pub header: Vec<(String, String)>,
    pub rules: Vec<Rule>,
}

/// Of letters such as `rw-`, or of one octal digit.
fn bits(letters: &str) -> u8 {
    let has = |choices: &[char], bit: u8| if letters.contains(choices) { bit } else { 0 };
    letters.parse().unwrap_or(has(&['r'], READ) | has(&['w'], WRITE) | has(&['x', 'X'], EXECUTE))
}

/// Such as `rw-`.
fn letters(bits: u8) -> String {
    let letter = |bit: u8, letter: char| if bits & bit == 0 { '-' } else { letter };
    [letter(READ, 'r'), letter(WRITE, 'w'), letter(EXECUTE, 'x')].into_iter().collect()
}

/// From `user:deploy:rwx`, which `#effective:r-x` may follow.
fn rule(line: &str) -> Option<Rule> {
    let (entry, _) = line.split_whitespace().next()?.rsplit_once(':')?;
    let (class, name) = entry.rsplit_once(':')?;
    Some(Rule {
        class: Class::from_arg(class.into()).ok()?,
        name: unescape(name),
        bits: bits(line.rsplit(':').next()?),
    })
}

/// From what getfacl prints for one path.
fn parse(block: &str) -> Option<Acl> {
    let fields = block.lines().filter_map(|line| line.strip_prefix("# ")?.split_once(": "));
    let header: Vec<_> = fields.map(|(key, value)| (key.to_owned(), unescape(value))).collect();
    let (_, path) = header.first()?;
    Some(Acl {
        path: files::name_from_text(path),
        header: header.into_iter().map(|(key, value)| (key, files::shown(files::name_from_text(&value)))).collect(),
        rules: block.lines().filter_map(rule).collect(),
    })
}

impl Probe {
    pub fn acls(&self, paths: &[PathBuf], recursive: bool) -> Result<Vec<Acl>> {
        let command =
            Command::new("getfacl").arg("--absolute-names").args(recursive.then_some("-R")).arg("--").args(paths);
        let listing = text::decode(&self.inspect(&command)?.checked()?.stdout);
        Ok(listing.split("\n\n").filter_map(parse).collect())
    }
}

impl Host {
    pub fn setfacl(&self, action: &[&str], paths: &[impl AsRef<Path>], recursive: bool) -> Result<()> {
        let command = Command::new("setfacl").args(recursive.then_some("-R")).args(action).arg("--");
        let real = paths.iter().map(|path| files::resolve(path.as_ref())).collect::<Result<Vec<_>>>()?;
        for path in &real {
            if recursive {
                self.keep_tree(path, files::Extent::Access)?
            } else {
                self.keep(path, files::Extent::Access)?
            }
        }
        self.run(&command.args(real))?.checked().map(drop)
    }
}
