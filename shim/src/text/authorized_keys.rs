//! Public keys, and the files that authorize them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use brine_macros::Params;
use brine_wire::{Result, fail};

use super::edit::Effect;
use crate::Probe;
use crate::host::files::AccountFile;
use crate::source::checksum::HashKind;
use crate::source::{self, Verification, http};

#[derive(Clone, PartialEq, Eq)]
pub struct Key {
    pub options: String,
    pub kind: String,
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
        full if is_kind(full) && !full.contains(char::is_whitespace) => full,
        other => fail!("Incorrect encryption key type '{other}'."),
    })
}

/// The hash of a key, as hex with colons. `None` where it is not base64.
pub fn fingerprint(blob: &str, kind: HashKind) -> Option<String> {
    let digits = kind.of_bytes(&BASE64_STANDARD.decode(blob).ok().filter(|bytes| !bytes.is_empty())?);
    Some(digits.as_bytes().chunks(2).map(String::from_utf8_lossy).collect::<Vec<_>>().join(":"))
}

impl Key {
    /// A line of an `authorized_keys` file. Its options may hold spaces between quotes.
    pub fn parse(line: &str) -> Option<Self> {
        let line = Some(line.trim()).filter(|line| !line.starts_with('#'))?;
        let (mut is_quoted, mut previous) = (false, ' ');
        let ends_options = |c: char| {
            is_quoted ^= c == '"' && previous != '\\';
            previous = c;
            c.is_whitespace() && !is_quoted
        };
        let (options, rest) = if is_kind(line) { ("", line) } else { line.split_once(ends_options)? };
        let mut words = rest.split_whitespace();
        let (kind, blob) = (words.next().filter(|word| is_kind(word))?.into(), words.next()?.into());
        Some(Self { options: options.into(), kind, blob, comment: words.collect::<Vec<_>>().join(" ") })
    }

    /// `text` is a whole line, or a bare key with perhaps a comment. What it holds wins over `details`.
    pub fn given(text: &str, details: &KeyDetails) -> Result<Self> {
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
        let text = super::decode(&source::fetch(probe, url, None, &Verification::NONE)?.read(probe.controller())?);
        let mut keys: Vec<_> = text.trim_start_matches('\u{feff}').lines().filter_map(Self::parse).collect();
        if keys.is_empty() {
            fail!("No keys detected in {}. Is file properly formatted?", http::redact(url));
        }
        keys.iter_mut().filter(|_| !options.is_empty()).for_each(|key| key.options = options.join(","));
        Ok(keys)
    }

    fn line(&self) -> String {
        format!("{} {} {} {}", self.options, self.kind, self.blob, self.comment).trim_start().into()
    }
}

pub fn keys_of(file: &AccountFile) -> Vec<Key> {
    file.lines.iter().filter_map(|line| Key::parse(line)).collect()
}

pub fn authorize(file: &mut AccountFile, key: &Key) -> Result<Effect> {
    let line = key.line();
    if fingerprint(&key.blob, HashKind::Md5).is_none() || line.contains('\n') || Key::parse(&line).as_ref() != Some(key)
    {
        fail!("Invalid public ssh key, most likely has spaces or invalid syntax");
    }
    let mut effect = Effect::Added;
    for present in &mut file.lines {
        match Key::parse(present).filter(|found| found.blob == key.blob) {
            Some(found) if found != *key => (*present, effect) = (line.clone(), Effect::Updated),
            Some(_) if effect == Effect::Added => effect = Effect::Nothing,
            _ => {}
        }
    }
    file.lines.extend((effect == Effect::Added).then_some(line));
    Ok(effect)
}

/// Returns whether the file had the key.
pub fn revoke(file: &mut AccountFile, blob: &str) -> bool {
    file.lines.extract_if(.., |line| Key::parse(line).is_some_and(|key| key.blob == blob)).count() > 0
}
