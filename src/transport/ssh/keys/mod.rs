//! The user's key files. Each is read and decrypted once in a run.

mod formats;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use russh::keys::{Certificate, PrivateKey, PublicKey};
use tokio::sync::OnceCell;

use super::Slots;
use super::terminal::Terminal;
use crate::secret::Secret;
use formats::Decoded;

const PASSPHRASE_ATTEMPTS: usize = 3;

#[derive(Default)]
pub struct Keys {
    files: Slots<PathBuf, OnceLock<Result<Arc<KeyFile>, String>>>,
    /// Held while a key is being made, so that a fleet gets one and the same.
    pub making: parking_lot::Mutex<()>,
}

pub struct KeyFile {
    pub path: PathBuf,
    /// Unknown only for a PEM file that is encrypted or foreign, with no `.pub` beside it.
    pub public: Option<PublicKey>,
    /// From `PATH-cert.pub`.
    pub certificate: Option<Certificate>,
    private: Private,
    text: String,
    /// The outcome of each passphrase, where `None` is the user's answer at the terminal.
    outcomes: Slots<Option<Secret>, OnceCell<Option<Unlocked>>>,
}

enum Private {
    Plain(Arc<PrivateKey>),
    Encrypted,
    /// Only the system's ssh or an agent can use it.
    Foreign,
    /// The file is the public key of one that an agent holds.
    InAgent,
}

#[derive(Clone)]
pub struct Unlocked {
    /// `None` for a foreign key, whose passphrase only ssh can check.
    pub key: Option<Arc<PrivateKey>>,
    pub passphrase: Option<Secret>,
}

impl Keys {
    pub fn load(&self, path: &Path) -> Result<Arc<KeyFile>, String> {
        let read = || KeyFile::read(path).map_err(|cause| format!("the key {} {cause}", path.display()));
        self.files.get(path.into()).get_or_init(|| read().map(Arc::new)).clone()
    }
}

impl KeyFile {
    fn read(path: &Path) -> Result<Self, String> {
        let text = read_text(path).map_err(|error| format!("is unreadable: {error}"))?;
        let shown = || formats::public_half(&text).or_else(|| read_public(path));
        let (public, private) = match formats::decode(&text, None) {
            Some(Decoded::Key(key)) => (Some(key.public_key().clone()), Private::Plain(key.into())),
            Some(Decoded::Locked) => (shown(), Private::Encrypted),
            Some(Decoded::Foreign) => (shown(), Private::Foreign),
            None => (Some(PublicKey::from_openssh(&text).map_err(|_| "is not a private key")?), Private::InAgent),
        };
        let certificate = read_certificate(&with_suffix(path, "-cert.pub"));
        Ok(Self { path: path.into(), public, certificate, private, text, outcomes: Slots::default() })
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.private, Private::Plain(_))
    }

    pub fn is_foreign(&self) -> bool {
        matches!(self.private, Private::Foreign)
    }

    /// Decrypts the key with `passphrase`, or else with one that the user types.
    pub async fn unlock(&self, passphrase: Option<&Secret>, terminal: Option<&Terminal>) -> Result<Unlocked, String> {
        let path = self.path.display();
        match &self.private {
            Private::Plain(key) => return Ok(Unlocked { key: Some(key.clone()), passphrase: None }),
            Private::InAgent => return Err(format!("the key {path} works only through an agent; add it with ssh-add")),
            Private::Encrypted | Private::Foreign => {}
        }
        let outcome = self.outcomes.get(passphrase.cloned());
        let unlocked = match (passphrase, terminal) {
            (Some(passphrase), _) => outcome.get_or_init(|| self.decrypt(passphrase.clone())).await,
            (None, Some(terminal)) => outcome.get_or_init(|| self.ask(terminal)).await,
            (None, None) => {
                let advice = "set priv_passwd or add the key to ssh-agent";
                return Err(format!("the key {path} needs a passphrase and there is no terminal to ask on; {advice}"));
            }
        };
        unlocked.clone().ok_or_else(|| format!("the passphrase for the key {path} is wrong"))
    }

    async fn ask(&self, terminal: &Terminal) -> Option<Unlocked> {
        for _ in 0..PASSPHRASE_ATTEMPTS {
            let answer = terminal.ask(format!("Passphrase for {}: ", self.path.display())).await?;
            if answer.expose().is_empty() {
                return None;
            }
            if let Some(unlocked) = self.decrypt(answer).await {
                return Some(unlocked);
            }
        }
        None
    }

    async fn decrypt(&self, passphrase: Secret) -> Option<Unlocked> {
        let text = self.text.clone();
        let slow_on_purpose = move || {
            let key = match formats::decode(&text, Some(passphrase.expose()))? {
                Decoded::Key(key) => Some(key.into()),
                Decoded::Foreign => None,
                Decoded::Locked => return None,
            };
            Some(Unlocked { key, passphrase: Some(passphrase) })
        };
        tokio::task::spawn_blocking(slow_on_purpose).await.ok()?
    }
}

/// The `.pub` file beside a private key.
pub fn read_public(private: &Path) -> Option<PublicKey> {
    PublicKey::from_openssh(&read_text(&with_suffix(private, ".pub")).ok()?).ok()
}

pub fn read_certificate(path: &Path) -> Option<Certificate> {
    Certificate::from_openssh(&read_text(path).ok()?).ok()
}

/// A key's comment, and the remarks around it, may be in any encoding.
fn read_text(path: &Path) -> std::io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).trim_start_matches('\u{feff}').trim().replace("\r\n", "\n"))
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
