//! The host keys that a user, or the whole system, trusts.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use brine_data::{Dict, dict};
use brine_macros::Params;
use brine_wire::{CallError, Context, Result, fail};
use hmac::{Hmac, KeyInit, Mac};

use super::authorized_keys::{fingerprint, full_kind};
use crate::Probe;
use crate::host::files::AccountFile;
use crate::host::process::Command;
use crate::source::checksum::HashKind;

const DEFAULT_PORT: u16 = 22;
/// As long as a SHA-1 hash, which is what ssh expects.
const SALT_LENGTH: usize = 20;

/// A line of a `known_hosts` file.
#[derive(Clone)]
pub struct HostKey {
    /// Names with commas between, or one that is hashed.
    hosts: String,
    kind: String,
    pub blob: String,
}

/// A name as ssh's `HashKnownHosts` writes it.
fn hashed(name: &str, salt: &[u8]) -> Option<String> {
    let hash = Hmac::<sha1::Sha1>::new_from_slice(salt).ok()?.chain_update(name).finalize().into_bytes();
    Some(format!("|1|{}|{}", BASE64_STANDARD.encode(salt), BASE64_STANDARD.encode(hash)))
}

impl HostKey {
    /// A line for a certificate authority or a revoked key is none.
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace().map(String::from);
        let hosts = words.next().filter(|hosts| !hosts.starts_with(['#', '@']))?;
        Some(Self { hosts, kind: words.next()?, blob: words.next()? })
    }

    fn is_for(&self, name: &str) -> bool {
        let salt = self.hosts.strip_prefix("|1|").and_then(|rest| BASE64_STANDARD.decode(rest.split('|').next()?).ok());
        match salt {
            Some(salt) => hashed(name, &salt).as_ref() == Some(&self.hosts),
            None => self.hosts.split(',').any(|host| host.eq_ignore_ascii_case(name)),
        }
    }
}

/// `None` for no keys. With no kind of hash, there are no fingerprints.
pub fn describe(keys: &[HostKey], hash: Option<HashKind>) -> Option<Vec<Dict>> {
    let one = |key: &HostKey| {
        let mut entry = dict! { "hostname" => &key.hosts, "enc" => &key.kind, "key" => &key.blob };
        if let Some(hash) = hash {
            entry.insert("fingerprint", fingerprint(&key.blob, hash));
        }
        entry
    };
    (!keys.is_empty()).then(|| keys.iter().map(one).collect())
}

/// One host in one file.
pub struct KnownHost {
    pub file: AccountFile,
    /// The file's name as it was given, for comments.
    pub config: String,
    host: String,
    port: u16,
}

fn name_of(host: &str, port: u16) -> String {
    if port == DEFAULT_PORT { host.to_lowercase() } else { format!("[{}]:{port}", host.to_lowercase()) }
}

/// Asks the host itself. One that does not answer gives a `Blocked` error.
pub fn scan(
    probe: &Probe,
    host: &str,
    port: u16,
    kind: Option<&str>,
    hash: bool,
    timeout: u32,
) -> Result<Vec<HostKey>> {
    let command = Command::new("ssh-keyscan").args(["-p", &port.to_string(), "-T", &timeout.to_string()]);
    let command =
        command.args(kind.into_iter().flat_map(|kind| ["-t", kind])).args(hash.then_some("-H")).args(["--", host]);
    let keys: Vec<_> = probe.inspect(&command)?.text().lines().filter_map(HostKey::parse).collect();
    if keys.is_empty() {
        return Err(CallError::blocked(format_args!("Unable to receive remote host keys from {host} port {port}")));
    }
    Ok(keys)
}

/// The arguments that say which key a host must have.
#[derive(Params)]
pub struct Wanted {
    pub fingerprint: Option<String>,
    pub key: Option<String>,
    pub enc: Option<String>,
    #[default(true)]
    hash_known_hosts: bool,
    #[default(5)]
    timeout: u32,
    #[default("sha256")]
    pub fingerprint_hash_type: HashKind,
}

impl Wanted {
    /// Whether it is the key or has the fingerprint that was given, if either was.
    pub fn accepts(&self, key: &HostKey) -> bool {
        let has = |wanted: &String| fingerprint(&key.blob, self.fingerprint_hash_type) == Some(wanted.to_lowercase());
        self.key.as_ref().is_none_or(|blob| *blob == key.blob) && self.fingerprint.as_ref().is_none_or(has)
    }
}

impl KnownHost {
    pub fn open(user: Option<&str>, host: &str, config: Option<String>, port: Option<u16>) -> Result<Self> {
        let is_odd = |name: &str| name.is_empty() || name.starts_with(['#', '@', '|']);
        if host.split(',').any(is_odd) || host.contains(|c: char| c.is_whitespace() || c.is_control()) {
            fail!("a host name must be one word, with no #, @ or | at its start");
        }
        let user = user.filter(|user| !user.is_empty());
        let default = if user.is_some() { ".ssh/known_hosts" } else { "/etc/ssh/ssh_known_hosts" };
        let config = config.filter(|config| !config.is_empty()).unwrap_or(default.into());
        Ok(Self {
            file: AccountFile::open(user, &config)?,
            config,
            host: host.into(),
            port: port.unwrap_or(DEFAULT_PORT),
        })
    }

    /// As the file spells them. One host may be given several, with commas.
    fn names(&self) -> Vec<String> {
        self.host.split(',').map(|host| name_of(host, self.port)).collect()
    }

    pub fn keys(&self) -> Vec<HostKey> {
        let names = self.names();
        let keys = self.file.lines.iter().filter_map(|line| HostKey::parse(line));
        keys.filter(|key| names.iter().any(|name| key.is_for(name))).collect()
    }

    /// Removes the host's keys, or those of one type. Other hosts on the same line keep theirs.
    pub fn forget(&mut self, kind: Option<&str>) {
        let names = self.names();
        self.file.lines.retain_mut(|line| {
            let Some(key) = HostKey::parse(line) else { return true };
            if kind.is_some_and(|kind| kind != key.kind) || !names.iter().any(|name| key.is_for(name)) {
                return true;
            }
            let is_other = |host: &&str| !host.starts_with('|') && !names.contains(&host.to_lowercase());
            let others: Vec<_> = key.hosts.split(',').filter(is_other).collect();
            *line = line.replacen(&key.hosts, &others.join(","), 1);
            !others.is_empty()
        });
    }

    /// Makes the wanted keys the host's only ones, in memory. Returns Salt's `old` and `new`, unless they were.
    pub fn learn(&mut self, probe: &Probe, wanted: &Wanted) -> Result<Option<Dict>> {
        let old = self.keys();
        let kind = wanted.enc.as_deref().map(full_kind).transpose()?;
        let stored: Vec<_> = old.iter().filter(|key| kind.is_none_or(|kind| kind == key.kind)).collect();
        let names = self.names();
        let all_names_have = |fits: &dyn Fn(&HostKey) -> bool| {
            names.iter().all(|name| stored.iter().any(|key| key.is_for(name) && fits(key)))
        };

        let new = match (&wanted.key, &wanted.fingerprint) {
            (Some(_), Some(_)) => fail!("Specify either \"key\" or \"fingerprint\", not both."),
            (Some(_), _) | (_, Some(_)) if all_names_have(&|key| wanted.accepts(key)) => return Ok(None),
            (Some(blob), _) => {
                let kind = kind.context(|| "Required argument \"enc\" if using \"key\" argument.")?;
                fingerprint(blob, HashKind::Md5).context(|| "the key is not valid base64")?;
                vec![HostKey { hosts: names.join(","), kind: kind.into(), blob: blob.clone() }]
            }
            (None, _) => {
                scan(probe, &self.host, self.port, wanted.enc.as_deref(), wanted.hash_known_hosts, wanted.timeout)?
            }
        };
        let new: Vec<_> = new.into_iter().filter(|key| wanted.accepts(key)).collect();
        if new.is_empty() {
            fail!("Remote host public keys found but none of their fingerprints match the one you have provided");
        }

        let has_stale = stored.iter().any(|known| new.iter().all(|key| key.blob != known.blob));
        if !has_stale && new.iter().all(|key| all_names_have(&|known| known.blob == key.blob)) {
            return Ok(None);
        }

        self.forget(kind);
        for key in &new {
            // What a scan gives is hashed already.
            self.add(key, wanted.hash_known_hosts && wanted.key.is_some())?;
        }

        let hash = Some(wanted.fingerprint_hash_type);
        let hash_of_new = if wanted.key.is_none() { hash } else { None };
        Ok(Some(dict! { "old" => describe(&old, hash), "new" => describe(&new, hash_of_new) }))
    }

    /// With `hash`, each name gets a line of its own.
    fn add(&mut self, key: &HostKey, hash: bool) -> Result<()> {
        let HostKey { hosts, kind, blob } = key;
        // ssh cannot match a pattern that is hashed.
        if !hash || hosts.contains(['*', '?', '!']) {
            self.file.lines.push(format!("{hosts} {kind} {blob}"));
            return Ok(());
        }
        for name in self.names() {
            let salt: Vec<_> = std::iter::repeat_with(|| fastrand::u8(..)).take(SALT_LENGTH).collect();
            let name = hashed(&name, &salt).context(|| "cannot hash the name")?;
            self.file.lines.push(format!("{name} {kind} {blob}"));
        }
        Ok(())
    }
}
