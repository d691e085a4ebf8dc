//! Public keys, and the files that authorize them.

use std::collections::{HashMap, HashSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use brine_macros::Params;
use brine_wire::{Result, fail};

use crate::Probe;
use crate::host::files::AccountFile;
use crate::source::checksum::HashKind;
use crate::source::url::redact;
use crate::source::{self, Verification};
use crate::text::edit::Effect;
use crate::text::{check_one_line, decode};

/// A line of an `authorized_keys` file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub options: String,
    /// Such as `ssh-ed25519`.
    pub kind: String,
    /// The key itself, in base64.
    pub blob: String,
    pub comment: String,
}

/// What goes with a key that is given bare.
#[derive(Params)]
pub struct KeyDetails {
    #[default("ssh-rsa")]
    enc: String,
    #[default("")]
    comment: String,
    pub options: Vec<String>,
}

fn is_kind(word: &str) -> bool {
    ["ssh-", "ecdsa-", "sk-ssh-", "sk-ecdsa-", "rsa-sha2-"].iter().any(|prefix| word.starts_with(prefix))
}

/// The full name of a key type that may be given by a short one.
pub fn full_kind(name: &str) -> Result<&str> {
    Ok(match name {
        "r" | "rsa" => "ssh-rsa",
        "d" | "dsa" | "dss" => "ssh-dss",
        "e" | "ecdsa" => "ecdsa-sha2-nistp256",
        "ed25519" => "ssh-ed25519",
        full if is_kind(full) && full.chars().all(|c| c.is_ascii_graphic()) => full,
        other => fail!("Incorrect encryption key type '{other}'."),
    })
}

/// The hash of a key, as hex with colons. `None` where it is not base64.
pub fn fingerprint(blob: &str, kind: HashKind) -> Option<String> {
    let digits = kind.of_bytes(&BASE64_STANDARD.decode(blob).ok().filter(|bytes| !bytes.is_empty())?);
    Some(digits.as_bytes().chunks(2).map(String::from_utf8_lossy).collect::<Vec<_>>().join(":"))
}

/// A pattern that matches a separator, except between double quotes. It must see the text from its start.
fn unquoted(is_separator: fn(char) -> bool) -> impl FnMut(char) -> bool {
    let mut is_quoted = false;
    let mut previous = ' ';
    move |c| {
        if c == '"' && previous != '\\' {
            is_quoted = !is_quoted;
        }
        previous = c;
        is_separator(c) && !is_quoted
    }
}

impl Key {
    /// A line of an `authorized_keys` file. Its options may hold spaces between quotes.
    pub fn parse(line: &str) -> Option<Self> {
        let line = line.trim();
        if line.starts_with('#') {
            return None;
        }
        let (options, rest) = if is_kind(line) { ("", line) } else { line.split_once(unquoted(char::is_whitespace))? };
        let mut words = rest.split_whitespace();
        let kind = words.next().filter(|word| is_kind(word))?.into();
        let blob = words.next()?.into();
        Some(Self { options: options.into(), kind, blob, comment: words.collect::<Vec<_>>().join(" ") })
    }

    /// `text` is a whole line, or a bare key with perhaps a comment. What it holds wins over `details`.
    pub fn given(text: &str, details: &KeyDetails) -> Result<Self> {
        check_one_line("a key", text.trim())?;
        let line =
            if Self::parse(text).is_some() { text.into() } else { format!("{} {text}", full_kind(&details.enc)?) };
        let Some(mut key) = Self::parse(&line) else { fail!("Invalid public ssh key: it is empty") };
        if key.options.is_empty() {
            key.options = details.options.join(",");
        }
        if key.comment.is_empty() {
            key.comment = details.comment.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        Ok(key)
    }

    /// Every key of a source file. `options`, if there are any, replace their own.
    pub fn all_in(probe: &Probe, url: &str, options: &[String]) -> Result<Vec<Self>> {
        let text = decode(&source::fetch(probe, url, None, &Verification::NONE)?.read(probe.controller())?);
        let mut keys: Vec<_> = text.trim_start_matches('\u{feff}').lines().filter_map(Self::parse).collect();
        if keys.is_empty() {
            fail!("No keys detected in {}. Is file properly formatted?", redact(url));
        }
        if !options.is_empty() {
            for key in &mut keys {
                key.options = options.join(",");
            }
        }
        Ok(keys)
    }

    fn line(&self) -> String {
        format!("{} {} {} {}", self.options, self.kind, self.blob, self.comment).trim_start().into()
    }

    /// The principals for which a certificate authority is trusted, if the line names any.
    pub fn principals(&self) -> Option<&str> {
        let mut settings = self.options.split(unquoted(|c| c == ',')).filter_map(|option| option.split_once('='));
        settings.find(|(name, _)| name.eq_ignore_ascii_case("principals")).map(|(_, principals)| principals)
    }

    /// Lines with the same identity are versions of one grant. An authority has one for each list of principals.
    pub fn identity(&self) -> (&str, Option<&str>) {
        (&self.blob, self.principals())
    }

    /// A key that would not read back as itself could authorize something else.
    fn check(&self) -> Result<()> {
        let line = self.line();
        let is_one_line = check_one_line("a key", &line).is_ok();
        let is_base64 = fingerprint(&self.blob, HashKind::Md5).is_some();
        if !is_base64 || !is_one_line || Self::parse(&line).as_ref() != Some(self) {
            fail!("Invalid public ssh key, most likely has spaces or invalid syntax");
        }
        Ok(())
    }
}

pub fn keys_of(file: &AccountFile) -> Vec<Key> {
    file.lines.iter().filter_map(|line| Key::parse(line)).collect()
}

/// Makes `keys` the only lines with their identities, and returns what that did for each.
pub fn authorize(file: &mut AccountFile, keys: &[Key]) -> Result<Vec<Effect>> {
    for key in keys {
        key.check()?;
    }

    let parsed: Vec<_> = file.lines.iter().map(|line| Key::parse(line)).collect();
    let present: HashSet<_> = parsed.iter().flatten().collect();
    let wanted: HashSet<_> = keys.iter().collect();
    let identities: HashSet<_> = keys.iter().map(Key::identity).collect();
    let is_outdated = |key: &Key| identities.contains(&key.identity()) && !wanted.contains(key);
    let outdated: HashSet<_> = present.iter().filter(|key| is_outdated(key)).map(|key| key.identity()).collect();

    // A new version of a grant takes the place of the old one, and any other key goes to the end.
    let mut seen = HashSet::new();
    let mut replacements = HashMap::<_, Vec<String>>::new();
    let mut additions = Vec::new();
    for key in keys.iter().filter(|key| !present.contains(key) && seen.insert(*key)) {
        if outdated.contains(&key.identity()) {
            replacements.entry(key.identity()).or_default().push(key.line());
        } else {
            additions.push(key.line());
        }
    }

    let mut lines = Vec::new();
    for (line, key) in std::mem::take(&mut file.lines).into_iter().zip(&parsed) {
        match key {
            Some(key) if is_outdated(key) => lines.extend(replacements.remove(&key.identity()).unwrap_or_default()),
            _ => lines.push(line),
        }
    }
    file.lines = [lines, additions].concat();

    let effect = |key: &Key| match (outdated.contains(&key.identity()), present.contains(key)) {
        (true, _) => Effect::Updated,
        (false, true) => Effect::Nothing,
        (false, false) => Effect::Added,
    };
    Ok(keys.iter().map(effect).collect())
}

/// Removes the lines of the keys that `is_unwanted` picks, and returns those keys.
pub fn remove_where(file: &mut AccountFile, is_unwanted: impl Fn(&Key) -> bool) -> Vec<Key> {
    let lines = file.lines.extract_if(.., |line| Key::parse(line).is_some_and(|key| is_unwanted(&key)));
    lines.filter_map(|line| Key::parse(&line)).collect()
}

/// Returns whether the file had any of them. A key that names no principals goes with all of its lines.
pub fn revoke(file: &mut AccountFile, keys: &[Key]) -> bool {
    let revoked: HashSet<_> = keys.iter().map(Key::identity).collect();
    !remove_where(file, |key| revoked.contains(&key.identity()) || revoked.contains(&(&key.blob, None))).is_empty()
}
