//! The user's key files. Each is read and decrypted once in a run.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use russh::keys::{Certificate, PrivateKey, PublicKey, decode_secret_key};
use tokio::sync::OnceCell;

use super::Slots;
use super::terminal::Terminal;
use crate::secret::Secret;

const PASSPHRASE_ATTEMPTS: usize = 3;

#[derive(Default)]
pub struct Keys {
    files: Slots<PathBuf, OnceLock<Result<Arc<KeyFile>, String>>>,
    /// Held while a key is being made, so that a fleet gets one and the same.
    pub making: parking_lot::Mutex<()>,
}

pub struct KeyFile {
    pub path: PathBuf,
    /// Unknown only for an encrypted PEM file with no `.pub` beside it.
    pub public: Option<PublicKey>,
    /// From `PATH-cert.pub`.
    pub certificate: Option<Certificate>,
    private: Private,
}

enum Private {
    Plain(Arc<PrivateKey>),
    /// The outcome of each passphrase, where `None` is the user's answer at the terminal.
    Encrypted(String, Slots<Option<Secret>, OnceCell<Result<Arc<PrivateKey>, String>>>),
    /// The file names a key that an agent or a security key holds.
    Elsewhere,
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
        let (public, private) = match decode_secret_key(&text, None) {
            Ok(key) if key.algorithm().as_str().starts_with("sk-") => {
                (Some(key.public_key().clone()), Private::Elsewhere)
            }
            Ok(key) => (Some(key.public_key().clone()), Private::Plain(Arc::new(key))),
            Err(error) if matches!(error, russh::keys::Error::KeyIsEncrypted) || text.contains("ENCRYPTED") => {
                let public = PrivateKey::from_openssh(&text).map(|key| key.public_key().clone()).ok();
                (public.or_else(|| read_public(path)), Private::Encrypted(text, Slots::default()))
            }
            Err(error) => {
                let public = PublicKey::from_openssh(&text).map_err(|_| format!("is not a private key ({error})"))?;
                (Some(public), Private::Elsewhere)
            }
        };
        Ok(Self { path: path.into(), public, certificate: read_certificate(&with_suffix(path, "-cert.pub")), private })
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.private, Private::Plain(_))
    }

    /// Decrypts the key with `passphrase`, or else with one that the user types.
    pub async fn unlock(
        &self,
        passphrase: Option<&Secret>,
        terminal: Option<&Terminal>,
    ) -> Result<Arc<PrivateKey>, String> {
        let path = self.path.display();
        let (text, outcomes) = match &self.private {
            Private::Plain(key) => return Ok(key.clone()),
            Private::Elsewhere => {
                return Err(format!("the key {path} works only through an agent; add it with ssh-add"));
            }
            Private::Encrypted(text, outcomes) => (text, outcomes),
        };
        let wrong = || format!("the passphrase for the key {path} is wrong");
        let outcome = outcomes.get(passphrase.cloned());
        let unlocked = match (passphrase, terminal) {
            (Some(passphrase), _) => {
                outcome.get_or_init(|| async { decrypt(text, passphrase).await.ok_or_else(wrong) }).await
            }
            (None, Some(terminal)) => {
                outcome.get_or_init(|| async { self.ask(text, terminal).await.ok_or_else(wrong) }).await
            }
            (None, None) => {
                let advice = "set priv_passwd or add the key to ssh-agent";
                return Err(format!("the key {path} needs a passphrase and there is no terminal to ask on; {advice}"));
            }
        };
        unlocked.clone()
    }

    async fn ask(&self, text: &str, terminal: &Terminal) -> Option<Arc<PrivateKey>> {
        for _ in 0..PASSPHRASE_ATTEMPTS {
            let answer = terminal.ask(format!("Passphrase for {}: ", self.path.display())).await?;
            if answer.expose().is_empty() {
                return None;
            }
            if let Some(key) = decrypt(text, &answer).await {
                return Some(key);
            }
        }
        None
    }
}

async fn decrypt(text: &str, passphrase: &Secret) -> Option<Arc<PrivateKey>> {
    let text = text.to_owned();
    let passphrase = passphrase.clone();
    let slow_on_purpose = move || decode_secret_key(&text, Some(passphrase.expose()));
    tokio::task::spawn_blocking(slow_on_purpose).await.ok()?.ok().map(Arc::new)
}

/// The `.pub` file beside a private key.
pub fn read_public(private: &Path) -> Option<PublicKey> {
    PublicKey::from_openssh(&read_text(&with_suffix(private, ".pub")).ok()?).ok()
}

pub fn read_certificate(path: &Path) -> Option<Certificate> {
    Certificate::from_openssh(&read_text(path).ok()?).ok()
}

fn read_text(path: &Path) -> std::io::Result<String> {
    Ok(fs::read_to_string(path)?.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n"))
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
