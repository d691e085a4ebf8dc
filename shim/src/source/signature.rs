//! GPG signatures of a source or of its list of hashes, checked by the host's gpg.

use std::path::{Path, PathBuf};

use brine_data::Value;
use brine_macros::Params;
use brine_wire::{CallError, FromArg, Result, fail};

use super::url::redact;
use super::{Content, Verification};
use crate::Probe;
use crate::host::files;
use crate::host::process::Command;

#[derive(Clone)]
enum Signature {
    /// The file holds its own.
    Inline,
    /// The URLs of files that hold them.
    Detached(Vec<String>),
}

impl FromArg for Signature {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value {
            Value::Bool(true) => Ok(Self::Inline),
            urls if urls.is_truthy() => Vec::from_arg(urls).map(Self::Detached),
            _ => Err("True, or the path or URL of a signature".into()),
        }
    }
}

/// The arguments that say what must be signed, by whom, and where their keys are.
#[derive(Clone, Params)]
pub struct Signing {
    source_hash_sig: Option<Signature>,
    signed_by_any: Vec<String>,
    signed_by_all: Vec<String>,
    keyring: Option<String>,
    gnupghome: Option<String>,
    sig_backend: Option<String>,
    signature: Option<Signature>,
}

impl Signing {
    pub const NONE: Self = Self {
        source_hash_sig: None,
        signed_by_any: Vec::new(),
        signed_by_all: Vec::new(),
        keyring: None,
        gnupghome: None,
        sig_backend: None,
        signature: None,
    };

    pub fn covers_source(&self) -> bool {
        self.signature.is_some()
    }

    pub fn covers_hash_list(&self) -> bool {
        self.source_hash_sig.is_some()
    }

    /// Refuses signers with nothing for them to sign.
    pub fn validate(&self) -> Result<()> {
        let names_signers = self.signed_by_any.iter().chain(&self.signed_by_all).any(|signer| !signer.is_empty());
        if names_signers && !self.covers_source() && !self.covers_hash_list() {
            fail!("signed_by_any and signed_by_all check nothing without signature or source_hash_sig");
        }
        Ok(())
    }

    /// A refusal is a `Blocked` error, as an earlier state may yet import the key.
    pub fn check_source(&self, probe: &Probe, content: &Content, url: &str, verify_ssl: bool) -> Result<()> {
        let Some(signature) = &self.signature else { return Ok(()) };
        let file = content.to_large_scratch(probe)?;
        self.verify(probe, signature, &file, verify_ssl, None).map_err(|error| unverified(url, error))
    }

    /// Only what the signature covers: anyone can add lines around an inline one.
    pub fn signed_hash_list(&self, probe: &Probe, list: &Content, url: &str, verify_ssl: bool) -> Result<Vec<u8>> {
        let mut text = list.read(probe.controller())?;
        let Some(signature) = &self.source_hash_sig else { return Ok(text) };
        let file = list.to_scratch(probe, None, "")?;
        self.verify(probe, signature, &file, verify_ssl, Some(&mut text)).map_err(|error| unverified(url, error))?;
        Ok(text)
    }

    /// `signed_text` receives what an inline signature covers.
    fn verify(
        &self,
        probe: &Probe,
        signature: &Signature,
        file: &Path,
        verify_ssl: bool,
        signed_text: Option<&mut Vec<u8>>,
    ) -> Result<()> {
        let folder = probe.scratch_folder()?;
        let status = folder.path().join("status");
        let gpg = self.gpg(probe, folder.path())?.arg("--status-file").arg(&status);

        // The status file decides, and not how gpg exits: one good signature among several may be enough.
        let mut signers = Vec::new();
        match (signature, signed_text) {
            (Signature::Inline, Some(text)) => {
                *text = probe.inspect(&gpg.arg("--decrypt").arg(file))?.stdout;
                signers = good_signers(&crate::text::read_or_empty(&status)?)?;
            }
            (Signature::Inline, None) => {
                probe.inspect(&gpg.arg("--verify").arg(file))?;
                signers = good_signers(&crate::text::read_or_empty(&status)?)?;
            }
            (Signature::Detached(urls), _) => {
                for url in urls {
                    let detached = super::fetch(probe, url, None, &Verification { verify_ssl, ..Verification::NONE })?;
                    let detached = detached.to_scratch(probe, Some(folder.path()), "")?;
                    probe.inspect(&gpg.clone().arg("--verify").arg(&detached).arg(file))?;
                    signers.extend(good_signers(&crate::text::read_or_empty(&status)?)?);
                }
            }
        }
        self.judge(&signers)
    }

    /// gpg, told to write nothing: it keeps no trust database, and gets `empty_home` where it would make a home.
    fn gpg(&self, probe: &Probe, empty_home: &Path) -> Result<Command> {
        if let Some(other) = self.sig_backend.as_ref().filter(|backend| *backend != "gpg") {
            return Err(CallError::unsupported(format_args!("brine lacks the sig_backend '{other}'; it has gpg")));
        }
        let given = |path: &Option<String>| path.as_deref().filter(|path| !path.is_empty()).map(files::expand_home);
        let home = given(&self.gnupghome).or_else(|| probe.variables().get("GNUPGHOME").map(PathBuf::from));
        let home = home.unwrap_or_else(|| files::expand_home("~/.gnupg"));
        let keyring = given(&self.keyring).map(|keyring| home.join(keyring));
        let has_keys = ["pubring.kbx", "pubring.gpg", "public-keys.d"].iter().any(|name| home.join(name).exists());

        let gpg = Command::new("gpg").without_runas();
        // In batch mode it would stop at the first of several signatures that is not good.
        let gpg = gpg.args(["--no-batch", "--no-tty", "--no-permission-warning", "--trust-model", "always"]);
        let gpg = gpg.args(["--keyserver-options", "no-auto-key-retrieve", "--homedir"]);
        match keyring {
            Some(keyring) if keyring.is_file() => {
                Ok(gpg.arg(empty_home).args(["--no-default-keyring", "--keyring"]).arg(keyring))
            }
            Some(keyring) => Err(CallError::blocked(format_args!("there is no keyring {}", keyring.display()))),
            None if has_keys => Ok(gpg.arg(home)),
            None => {
                Err(CallError::blocked(format_args!("{} holds no keys; import one, or set keyring", home.display())))
            }
        }
    }

    /// Whether those who signed satisfy `signed_by_any` and `signed_by_all`.
    fn judge(&self, signers: &[String]) -> Result<()> {
        let has_signed = |wanted: &String| signers.contains(&wanted.replace(' ', "").to_uppercase());
        let refusal = if !self.signed_by_any.is_empty() && !self.signed_by_any.iter().any(has_signed) {
            "None of the public keys listed in signed_by_any provided a valid signature".into()
        } else if let Some(absent) = self.signed_by_all.iter().find(|wanted| !has_signed(wanted)) {
            format!("Public key {absent} has not provided a valid signature, but was listed in signed_by_all")
        } else if signers.is_empty() {
            "it has no valid signature by a key that the host holds".into()
        } else {
            return Ok(());
        };
        Err(CallError::blocked(refusal))
    }
}

fn unverified(url: &str, cause: CallError) -> CallError {
    cause.within(format_args!("{}: The file's signature could not be verified", redact(url)))
}

/// Where a `VALIDSIG` line has the fingerprint of the primary key. Its first one may be that of a subkey.
const PRIMARY_KEY_FIELD: usize = 10;

/// The fingerprints of the primary keys, in gpg's status lines. A key that expired or was revoked gets no `GOODSIG`.
fn good_signers(status: &str) -> Result<Vec<String>> {
    let mut signers = Vec::new();
    let mut is_good = false;
    for line in status.lines().filter_map(|line| line.strip_prefix("[GNUPG:] ")) {
        let words: Vec<_> = line.split(' ').collect();
        match words[..] {
            ["GOODSIG", ..] => is_good = true,
            ["VALIDSIG", key, ..] if is_good => {
                signers.push(words.get(PRIMARY_KEY_FIELD).copied().unwrap_or(key).to_owned());
                is_good = false;
            }
            // gpg gives up on a second message, whose text no signature covers.
            ["ERROR", "proc_pkt.plaintext", ..] => fail!("it holds more than the signed message"),
            _ => {}
        }
    }
    Ok(signers)
}
