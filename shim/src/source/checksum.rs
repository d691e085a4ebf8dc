//! Hashes, and the forms that `source_hash` takes.

use std::io::{self, Write};
use std::path::Path;

use brine_data::{Dict, Value, dict};
use brine_wire::{CallError, Context, FromArg, Result, fail};
use sha2::digest::DynDigest;

use super::url::{base_name, redact};
use super::{Content, Verification};
use crate::Probe;
use crate::host::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HashKind {
    Md5,
    Sha1,
    Sha224,
    Sha256,
    Sha384,
    Sha512,
}

/// With the name and the number of hex digits, in the order of the enum.
const KINDS: [(HashKind, &str, usize); 6] = [
    (HashKind::Md5, "md5", 32),
    (HashKind::Sha1, "sha1", 40),
    (HashKind::Sha224, "sha224", 56),
    (HashKind::Sha256, "sha256", 64),
    (HashKind::Sha384, "sha384", 96),
    (HashKind::Sha512, "sha512", 128),
];

impl FromArg for HashKind {
    fn from_arg(value: Value) -> Result<Self, String> {
        let found = KINDS.iter().find(|(_, name, _)| value == **name);
        found.map(|(kind, ..)| *kind).ok_or_else(|| "md5, sha1, sha224, sha256, sha384 or sha512".into())
    }
}

impl HashKind {
    pub fn name(self) -> &'static str {
        KINDS[self as usize].1
    }

    pub fn hasher(self) -> Hasher {
        Hasher(match self {
            Self::Md5 => Box::new(md5::Md5::default()),
            Self::Sha1 => Box::new(sha1::Sha1::default()),
            Self::Sha224 => Box::new(sha2::Sha224::default()),
            Self::Sha256 => Box::new(sha2::Sha256::default()),
            Self::Sha384 => Box::new(sha2::Sha384::default()),
            Self::Sha512 => Box::new(sha2::Sha512::default()),
        })
    }

    pub fn of_bytes(self, bytes: &[u8]) -> String {
        let mut hasher = self.hasher();
        hasher.0.update(bytes);
        hasher.hex()
    }

    pub fn of_file(self, path: &Path) -> Result<String> {
        let mut hasher = self.hasher();
        io::copy(&mut files::open(path)?, &mut hasher).context(|| format!("cannot read {}", path.display()))?;
        Ok(hasher.hex())
    }
}

pub struct Hasher(Box<dyn DynDigest>);

impl Hasher {
    pub fn hex(self) -> String {
        hex::encode(self.0.finalize())
    }
}

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checksum {
    pub kind: HashKind,
    pub hex: String,
}

impl Checksum {
    /// `HEX`, `KIND=HEX` or `KIND:HEX`.
    pub fn parse(text: &str) -> Result<Self> {
        let (named, digits) = match text.split_once(['=', ':']) {
            Some((kind, digits)) => (Some(kind), digits),
            None => (None, text),
        };
        let found = Self::of_digits(digits.trim()).context(|| {
            format!("the source_hash '{}' is not a hash, KIND=HASH, or the path or URL of a list", redact(text))
        })?;
        match named.map(str::trim) {
            Some(named) if named != found.kind.name() => {
                fail!("the source_hash is marked {named}, but has the length of {}", found.kind.name())
            }
            _ => Ok(found),
        }
    }

    /// The number of digits tells the kind.
    fn of_digits(digits: &str) -> Option<Self> {
        let (kind, ..) = KINDS.iter().find(|(.., length)| *length == digits.len())?;
        digits.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| Self { kind: *kind, hex: digits.to_lowercase() })
    }

    /// Any form of `source_hash`.
    pub fn resolve(probe: &Probe, hash: &str, how: &Verification, url: &str, destination: &Path) -> Result<Self> {
        if !hash.starts_with('/') && !hash.contains("://") {
            if how.signing.covers_hash_list() {
                fail!("source_hash_sig needs source_hash to be the path or URL of a list of hashes");
            }
            return Self::parse(hash);
        }

        let list = super::fetch(probe, hash, None, &Verification { verify_ssl: how.verify_ssl, ..Verification::NONE })?;
        let list = how.signing.signed_hash_list(probe, &list, hash, how.verify_ssl)?;
        let list = String::from_utf8_lossy(&list).into_owned();

        let destination = destination.to_string_lossy();
        let names = [how.source_hash_name.as_deref().unwrap_or_default(), base_name(&destination), base_name(url)];
        Self::in_list(&list, None, &names).context(|| format!("{} holds no hash", redact(hash)))
    }

    /// The hash on a line that has the earliest of `names`, or else the first one in the list.
    pub fn in_list(list: &str, kind: Option<HashKind>, names: &[&str]) -> Option<Self> {
        let hash_on = |line: &str| {
            let mut hashes = line.split(|c: char| !c.is_ascii_alphanumeric()).filter_map(Self::of_digits);
            hashes.find(|hash| kind.is_none_or(|kind| kind == hash.kind))
        };
        let lines = || list.lines().map(str::trim);
        let mut names = names.iter().filter(|name| !name.is_empty());
        let named = names.find_map(|name| lines().filter(|line| line_names(line, name)).find_map(hash_on));
        named.or_else(|| lines().find_map(hash_on))
    }

    /// A mismatch is a `Blocked` error, as an earlier state may yet replace the source.
    pub fn check(&self, probe: &Probe, content: &Content, url: &str) -> Result<()> {
        let actual = content.hash(probe.controller(), self.kind)?;
        let kind = self.kind.name();
        let url = redact(url);
        if actual != self.hex {
            return Err(CallError::blocked(format_args!(
                "Specified {kind} checksum for {url} ({}) does not match actual checksum ({actual})",
                self.hex
            )));
        }
        Ok(())
    }

    pub fn is_of_file(&self, path: &Path) -> Result<bool> {
        Ok(path.is_file() && self.kind.of_file(path)? == self.hex)
    }

    pub fn to_dict(&self) -> Dict {
        dict! { "hash_type" => self.kind.name(), "hsum" => &self.hex }
    }
}

/// Whether a line of a list of hashes is about the file `name`.
///
/// The name may end the line, as `sha256sum` writes it; start it; or stand in parentheses, as on BSD.
fn line_names(line: &str, name: &str) -> bool {
    let may_precede_name = |c: char| c.is_whitespace() || "/\\*".contains(c);
    line.strip_suffix(name).is_some_and(|before| before.ends_with(may_precede_name))
        || line.strip_prefix(name).is_some_and(|after| after.starts_with(char::is_whitespace))
        || line.contains(&format!("({name})"))
}
