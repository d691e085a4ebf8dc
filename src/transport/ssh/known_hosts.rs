//! The known_hosts format, as sshd(8) describes it. russh's own reader accepts revoked keys and misses patterns.

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;

#[derive(Clone, Debug)]
pub struct Entry {
    /// Counted from 1.
    pub line: usize,
    pub role: Role,
    hosts: Hosts,
    pub key_type: String,
    /// In SSH's wire encoding.
    pub key: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    HostKey,
    Authority,
    Revoked,
}

#[derive(Clone, Debug)]
enum Hosts {
    Hashed { salt: Vec<u8>, hash: Vec<u8> },
    Patterns(String),
}

/// Like OpenSSH, this passes over a line that it cannot read.
pub fn parse(text: &str) -> Vec<Entry> {
    text.trim_start_matches('\u{feff}').lines().zip(1..).filter_map(|(text, line)| parse_line(text, line)).collect()
}

fn parse_line(text: &str, line: usize) -> Option<Entry> {
    let mut fields = text.split_ascii_whitespace();
    let (role, hosts) = match fields.next()? {
        "@cert-authority" => (Role::Authority, fields.next()?),
        "@revoked" => (Role::Revoked, fields.next()?),
        other if other.starts_with(['#', '@']) => return None,
        hosts => (Role::HostKey, hosts),
    };
    let decode = |text| BASE64_STANDARD.decode(text).ok();
    let hosts = match hosts.strip_prefix("|1|").and_then(|rest| rest.split_once('|')) {
        Some((salt, hash)) => Hosts::Hashed { salt: decode(salt)?, hash: decode(hash)? },
        None => Hosts::Patterns(hosts.to_ascii_lowercase()),
    };
    Some(Entry { line, role, hosts, key_type: fields.next()?.into(), key: decode(fields.next()?)? })
}

impl Entry {
    /// `name` is in lower case, and has the form `[host]:port` unless the port is 22.
    pub fn applies_to(&self, name: &str) -> bool {
        match &self.hosts {
            Hosts::Hashed { salt, hash } => hash_name(salt, name).as_ref() == Some(hash),
            Hosts::Patterns(list) => {
                let matches = |pattern| wildcard_matches(pattern, name);
                let mut negated = list.split(',').filter_map(|pattern| pattern.strip_prefix('!'));
                list.split(',').any(matches) && !negated.any(matches)
            }
        }
    }
}

/// The line that records a host's key, without a line break.
pub fn format_line(name: &str, hashed: bool, key_type: &str, key: &[u8]) -> String {
    let salt: [u8; 20] = std::array::from_fn(|_| fastrand::u8(..));
    let hosts = match hash_name(&salt, name) {
        Some(hash) if hashed => format!("|1|{}|{}", BASE64_STANDARD.encode(salt), BASE64_STANDARD.encode(hash)),
        _ => name.into(),
    };
    format!("{hosts} {key_type} {}", BASE64_STANDARD.encode(key))
}

fn hash_name(salt: &[u8], name: &str) -> Option<Vec<u8>> {
    Some(Hmac::<Sha1>::new_from_slice(salt).ok()?.chain_update(name).finalize().into_bytes().to_vec())
}

/// OpenSSH's patterns have only `*` and `?`; brackets are plain text in them.
pub fn wildcard_matches(pattern: &str, text: &str) -> bool {
    let mut pattern = pattern.as_bytes();
    let mut text = text.as_bytes();
    // The pattern after the last `*`, and the text after what that has taken. A mismatch makes it take one more byte.
    let mut last_star: Option<(&[u8], &[u8])> = None;
    loop {
        (pattern, text) = match (pattern, text, last_star) {
            ([b'*', rest @ ..], _, _) => *last_star.insert((rest, text)),
            ([], [], _) => return true,
            ([wanted, rest @ ..], [found, after @ ..], _) if wanted == found || *wanted == b'?' => (rest, after),
            (_, _, Some((rest, [_, after @ ..]))) => *last_star.insert((rest, after)),
            _ => return false,
        };
    }
}

#[cfg(test)]
mod tests;
