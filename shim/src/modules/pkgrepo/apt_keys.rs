//! The keys that sign apt's repositories.

use std::path::Path;

use base64::Engine;
use brine_data::Value;
use brine_macros::Params;
use brine_wire::{CallError, Context, Result, fail};

use crate::Host;
use crate::host::files::{self, Access};
use crate::host::process::Command;
use crate::host::values;
use crate::source::{self, Verification};

const ARMOR: &str = "-----BEGIN PGP";

/// Where a repository's key comes from.
#[derive(Clone, Params)]
pub struct Key {
    key_url: Option<String>,
    key_text: Option<String>,
    keyid: Vec<Value>,
    keyserver: Option<String>,
    #[default(true)]
    aptkey: bool,
    #[default(true)]
    allow_insecure_key: bool,
}

impl Key {
    /// What a template left empty is not given.
    pub fn forget_blanks(&mut self) {
        for text in [&mut self.key_url, &mut self.key_text, &mut self.keyserver] {
            *text = values::given(text.take());
        }
        self.keyid.retain(Value::is_truthy);
    }

    pub fn is_given(&self) -> bool {
        self.key_url.is_some() || self.key_text.is_some() || !self.keyid.is_empty()
    }

    pub fn validate(&self) -> Result<()> {
        let ways = [self.key_url.is_some(), self.key_text.is_some(), !self.keyid.is_empty()];
        if ways.iter().filter(|given| **given).count() > 1 {
            return Err(CallError::bad_argument("give only one of key_url, key_text and keyid"));
        }
        if !self.keyid.is_empty() && self.keyserver.is_none() {
            return Err(CallError::bad_argument("keyid needs a keyserver"));
        }
        if self.key_url.as_ref().is_some_and(|url| url.starts_with("http:")) && !self.allow_insecure_key {
            return Err(CallError::bad_argument("key_url uses http, which allow_insecure_key forbids"));
        }
        Ok(())
    }

    /// Puts the key in the repository's own keyring, or where it has none, in apt's.
    pub fn install(&self, host: &Host, signed_by: Option<&Path>) -> Result<()> {
        let has_apt_key = self.aptkey && host.which("apt-key").is_some();
        if !self.is_given() {
            return Ok(());
        }
        match signed_by {
            // With `aptkey` on, Salt leaves this file to whoever made it.
            Some(keyring) if has_apt_key && keyring.exists() => Ok(()),
            Some(keyring) => self.write_keyring(host, keyring),
            None if has_apt_key => self.add_with_apt_key(host),
            None => {
                fail!("without apt-key, a key needs a file: add [signed-by=/etc/apt/keyrings/NAME.gpg] to the name")
            }
        }
    }

    /// apt goes by a keyring's name: `.asc` is armored text, and any other is binary.
    fn write_keyring(&self, host: &Host, keyring: &Path) -> Result<()> {
        let wants_armor = keyring.extension().is_some_and(|extension| extension == "asc");
        let key = self.fetch(host, wants_armor)?;
        let key = if wants_armor { key } else { binary(key)? };
        host.make_folders(files::parent(keyring), Access::mode(0o755))?;
        host.write_file(keyring, key, Access::mode(0o644))
    }

    fn add_with_apt_key(&self, host: &Host) -> Result<()> {
        if !self.is_known(host)? {
            let add = Command::new("apt-key").args(["add", "-"]).stdin(self.fetch(host, false)?);
            host.run(&add)?.checked()?;
        }
        Ok(())
    }

    /// Whether apt has every `keyid`. A key from elsewhere has no id to ask for, and is always added.
    fn is_known(&self, host: &Host) -> Result<bool> {
        for id in self.keyid.iter().map(key_id) {
            if !host.inspect(&Command::new("apt-key").args(["export", &id]))?.text().starts_with(ARMOR) {
                return Ok(false);
            }
        }
        Ok(!self.keyid.is_empty())
    }

    fn fetch(&self, host: &Host, armored: bool) -> Result<Vec<u8>> {
        if let Some(text) = &self.key_text {
            return Ok(text.clone().into_bytes());
        }
        if let Some(url) = &self.key_url {
            return source::fetch(host, url, None, &Verification::NONE)?.read(host.controller());
        }

        // A keyring of its own keeps root's keys out of the export.
        let home = host.scratch_folder()?;
        let gpg = || Command::new("gpg").args(["--batch", "--homedir"]).arg(home.path());
        let receive = gpg().arg("--keyserver").args(&self.keyserver).args(["--recv-keys", "--"]);
        host.inspect(&receive.args(self.keyid.iter().map(key_id)))?.checked()?;
        Ok(host.inspect(&gpg().args(armored.then_some("--armor")).arg("--export"))?.checked()?.stdout)
    }
}

/// YAML reads an id such as `0xABCD1234` as a number.
pub fn key_id(id: &Value) -> String {
    if let Value::Int(number) = id { format!("0x{number:08X}") } else { id.to_string() }
}

/// The key without its text armor, if it has any.
fn binary(key: Vec<u8>) -> Result<Vec<u8>> {
    let Ok(text) = str::from_utf8(&key) else { return Ok(key) };
    let mut bytes = Vec::new();
    for block in text.split(ARMOR).skip(1) {
        // Headers such as `Version:` come before the body, and a checksum that starts with `=` after it.
        let body = block.lines().skip(1).map(str::trim).filter(|line| !line.contains(':'));
        let body: String = body.take_while(|line| !line.starts_with(['=', '-'])).collect();
        bytes.extend(base64::engine::general_purpose::STANDARD.decode(body).context(|| "the key is damaged")?);
    }
    if bytes.is_empty() {
        fail!("the key's source holds no PGP key");
    }
    Ok(bytes)
}
