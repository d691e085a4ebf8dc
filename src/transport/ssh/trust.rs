//! Decides whether a host's key is the right one, and records new keys.

use std::collections::HashMap;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use parking_lot::Mutex;
use russh::keys::{Algorithm, Certificate, HashAlg, PublicKey, PublicKeyOrCertificate};

use super::Slots;
use super::failure::{self, ChangedKey};
use super::known_hosts::{self, Entry, Role};
use super::settings::{Checking, Route, Settings};
use crate::transport::error::{Result, TransportError};

/// The known_hosts files of a run, each read once, and again when a ProxyCommand has changed it.
#[derive(Default)]
pub struct Store {
    files: Slots<PathBuf, OnceLock<KnownHosts>>,
    /// The keys that this run added, by file and host name.
    added: Mutex<HashMap<(PathBuf, String), Vec<u8>>>,
}

struct KnownHosts {
    version: Option<Version>,
    entries: io::Result<Arc<[Entry]>>,
}

/// A file's size and time.
type Version = (u64, SystemTime);

fn version(path: &Path) -> Option<Version> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// What known_hosts says about one host.
pub struct Verifier {
    store: Arc<Store>,
    settings: Arc<Settings>,
    name: String,
    /// Without the port.
    bare_name: String,
    /// Set when lax checking lets a changed key pass. As in OpenSSH, such a host gets no password and no agent.
    pub key_changed: Arc<AtomicBool>,
    files: Vec<(PathBuf, Arc<[Entry]>)>,
    has_own_key: OnceLock<bool>,
}

impl Store {
    pub fn verifier(self: &Arc<Self>, settings: &Arc<Settings>) -> Result<Verifier> {
        Ok(Verifier {
            store: self.clone(),
            settings: settings.clone(),
            name: name(settings),
            bare_name: bare_name(settings),
            key_changed: Arc::default(),
            files: self.files_of(settings)?,
            has_own_key: OnceLock::new(),
        })
    }

    fn files_of(&self, settings: &Settings) -> Result<Vec<(PathBuf, Arc<[Entry]>)>> {
        let host_keys = &settings.host_keys;
        let mut found = Vec::new();
        if host_keys.checking == Checking::Off {
            return Ok(found);
        }
        for path in host_keys.user_files.iter().chain(&host_keys.global_files) {
            let read = || KnownHosts {
                version: version(path),
                entries: fs::read(path).map(|bytes| known_hosts::parse(&String::from_utf8_lossy(&bytes)).into()),
            };
            let mut file = self.files.get(path.clone());
            if matches!(settings.route, Route::Command(_)) && file.get_or_init(read).version != version(path) {
                self.files.0.lock().remove(path);
                file = self.files.get(path.clone());
            }
            match &file.get_or_init(read).entries {
                Ok(entries) => found.push((path.clone(), entries.clone())),
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                // The user cannot mend the system's file, and ssh passes over it too.
                Err(_) if host_keys.global_files.contains(path) => {}
                Err(error) => return Err(TransportError::HostKey(format!("cannot read {}: {error}", path.display()))),
            }
        }
        Ok(found)
    }
}

/// How known_hosts names the host.
pub fn name(settings: &Settings) -> String {
    let bare = bare_name(settings);
    if settings.port == 22 || settings.host_keys.alias.is_some() { bare } else { format!("[{bare}]:{}", settings.port) }
}

fn bare_name(settings: &Settings) -> String {
    settings.host_keys.alias.as_ref().unwrap_or(&settings.host).to_ascii_lowercase()
}

impl Verifier {
    /// A host has keys of several types, and must show one that known_hosts has.
    pub fn put_known_types_first(&self, algorithms: &mut [Algorithm]) {
        // If no other is known, the order is right whether the first is or not.
        if algorithms.iter().skip(1).any(|algorithm| self.knows_type(algorithm)) {
            algorithms.sort_by_cached_key(|algorithm| !self.knows_type(algorithm));
        }
    }

    fn knows_type(&self, algorithm: &Algorithm) -> bool {
        let key_type = if algorithm.clone().is_rsa() { "ssh-rsa" } else { algorithm.as_str() };
        self.search(Role::HostKey, |entry| entry.key_type == key_type).is_some()
    }

    pub fn knows_authority(&self) -> bool {
        self.search(Role::Authority, |_| true).is_some()
    }

    /// Says where the key with this type and fingerprint is revoked.
    pub fn revocation_of(&self, key: &str) -> Option<String> {
        let is_it = |entry: &Entry| PublicKey::from_bytes(&entry.key).is_ok_and(|revoked| describe(&revoked) == key);
        let (file, entry) = self.search(Role::Revoked, is_it)?;
        Some(failure::revoked_key(key, file, entry.line))
    }

    pub fn verify(&self, offered: &PublicKeyOrCertificate) -> Result<()> {
        if self.settings.host_keys.checking == Checking::Off {
            return Ok(());
        }
        let (key, certificate) = match offered {
            PublicKeyOrCertificate::PublicKey { key, .. } => (key.clone(), None),
            PublicKeyOrCertificate::Certificate(signed) => (signed.public_key().clone().into(), Some(signed)),
        };
        let signer = certificate.map(|certificate| PublicKey::from(certificate.signature_key().clone()));
        if let Some((file, entry)) = signer.iter().chain([&key]).find_map(|key| self.find(Role::Revoked, key)) {
            return Err(TransportError::HostKey(failure::revoked_key(&describe(&key), file, entry.line)));
        }

        let Some(certificate) = certificate else { return self.verify_key(&key).map_err(TransportError::HostKey) };
        let Some(fault) = self.certificate_fault(certificate) else { return Ok(()) };
        // A certificate that does not count leaves the key in it, which known_hosts may have by itself.
        self.verify_key(&key).map_err(|cause| TransportError::HostKey(format!("its certificate {fault}, and {cause}")))
    }

    fn certificate_fault(&self, certificate: &Certificate) -> Option<&'static str> {
        let signer = PublicKey::from(certificate.signature_key().clone());
        let name = &self.bare_name;
        let principals = certificate.valid_principals();
        if self.find(Role::Authority, &signer).is_none() {
            Some(failure::UNKNOWN_AUTHORITY)
        } else if !certificate.cert_type().is_host() || !certificate.critical_options().is_empty() {
            Some("is not a plain host certificate")
        } else if !principals.is_empty() && !principals.iter().any(|p| known_hosts::wildcard_matches(p, name)) {
            Some(failure::OTHER_NAME)
        } else if certificate.validate([&signer.fingerprint(HashAlg::Sha256)]).is_err() {
            Some(failure::OUT_OF_DATE)
        } else {
            None
        }
    }

    fn verify_key(&self, key: &PublicKey) -> Result<(), String> {
        if self.find(Role::HostKey, key).is_some() {
            return Ok(());
        }
        let checking = self.settings.host_keys.checking;
        let Some((file, entry)) = self.own_key() else {
            if checking == Checking::Strict {
                return Err(failure::unknown_key(&describe(key)));
            }
            return self.record(key);
        };

        let changed = ChangedKey { name: &self.name, key: &describe(key), file, line: entry.line };
        if checking != Checking::Lax {
            return Err(changed.refusal());
        }
        changed.warn();
        self.key_changed.store(true, Ordering::Relaxed);
        Ok(())
    }

    fn record(&self, key: &PublicKey) -> Result<(), String> {
        let host_keys = &self.settings.host_keys;
        let Some(file) = host_keys.user_files.first() else { return Ok(()) };
        let bytes = key.to_bytes().map_err(|error| format!("its host key is malformed: {error}"))?;
        let mut added = self.store.added.lock();
        let id = (file.clone(), self.name.clone());
        match added.get(&id) {
            Some(earlier) if *earlier == bytes || host_keys.checking == Checking::Lax => return Ok(()),
            Some(_) => return Err(format!("its host key has changed during this run, to {}", describe(key))),
            None => {}
        }
        let line = known_hosts::format_line(&self.name, host_keys.hash_names, key.algorithm().as_str(), &bytes);
        match append_line(file, &line) {
            Ok(()) => tracing::info!("{}: added the host key {} to {}", self.name, describe(key), file.display()),
            Err(error) => tracing::warn!("{}: cannot add the host key to {}: {error}", self.name, file.display()),
        }
        added.insert(id, bytes);
        Ok(())
    }

    fn lines(&self, role: Role) -> impl Iterator<Item = (&PathBuf, &Entry)> {
        let all = self.files.iter().flat_map(|(path, entries)| entries.iter().map(move |entry| (path, entry)));
        all.filter(move |(_, entry)| entry.role == role)
    }

    fn own_key(&self) -> Option<(&PathBuf, &Entry)> {
        self.lines(Role::HostKey).find(|(_, entry)| entry.applies_to(&self.name))
    }

    /// The name is compared last, since each hashed line has a salt of its own and so costs a hash.
    fn search(&self, role: Role, is_wanted: impl Fn(&Entry) -> bool) -> Option<(&PathBuf, &Entry)> {
        // As in OpenSSH, a line for the name without its port can vouch for a key but not contradict it.
        let stands_in = |entry: &Entry| {
            self.name != self.bare_name
                && entry.applies_to(&self.bare_name)
                && !self.has_own_key.get_or_init(|| self.own_key().is_some())
        };
        self.lines(role).find(|(_, entry)| is_wanted(entry) && (entry.applies_to(&self.name) || stands_in(entry)))
    }

    fn find(&self, role: Role, key: &PublicKey) -> Option<(&PathBuf, &Entry)> {
        let bytes = key.to_bytes().ok()?;
        self.search(role, |entry| entry.key == bytes)
    }
}

fn describe(key: &PublicKey) -> String {
    format!("{} {}", key.algorithm(), key.fingerprint(HashAlg::Sha256))
}

/// Appends in one write, so that the lines of an `ssh` that runs at the same time are kept.
fn append_line(path: &Path, line: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    }
    let mut file = OpenOptions::new().read(true).append(true).create(true).open(path)?;
    let missing_break = if lacks_final_break(&file)? { "\n" } else { "" };
    file.write_all(format!("{missing_break}{line}\n").as_bytes())
}

/// ssh would append a key to the end of the last line, and so spoil both.
pub fn prepare_for_ssh(path: &Path) -> io::Result<()> {
    let mut file = OpenOptions::new().read(true).append(true).open(path)?;
    if lacks_final_break(&file)? { file.write_all(b"\n") } else { Ok(()) }
}

fn lacks_final_break(file: &File) -> io::Result<bool> {
    let mut last = *b"\n";
    if let Some(offset) = file.metadata()?.len().checked_sub(1) {
        file.read_exact_at(&mut last, offset)?;
    }
    Ok(last != *b"\n")
}
