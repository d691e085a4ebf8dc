//! The `gpg` renderer: replaces each armored message in the data with its plain text.

use std::io;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering};

use brine_data::Value;
use brine_wire::{Context, Result, fail};
use parking_lot::Mutex;

use super::program;
use crate::mask;
use crate::once::Once;
use crate::secrets::Placeholders;

const BEGIN: &str = "-----BEGIN PGP MESSAGE-----";
const END: &str = "-----END PGP MESSAGE-----";

/// gpg-agent has protected memory for only a few large keys at a time.
static AGENT_TURNS: [Mutex<()>; 3] = [const { Mutex::new(()) }; 3];
static NEXT_TURN: AtomicUsize = AtomicUsize::new(0);

pub struct Keyring {
    folder: PathBuf,
    placeholders: Placeholders,
    /// Each message is decrypted once a run, however many hosts use it.
    decrypted: Once<String, Vec<u8>>,
}

impl Keyring {
    pub fn new(folder: PathBuf, placeholders: Placeholders) -> Self {
        Self { folder, placeholders, decrypted: Once::default() }
    }

    /// An error names the keys that lead to the message.
    pub fn decrypt_all(&self, mut data: Value) -> Result<Value> {
        match &mut data {
            Value::Str(text) if text.contains(BEGIN) => return self.decrypt_within(text),
            Value::List(items) => {
                for item in items {
                    *item = self.decrypt_all(std::mem::take(item))?;
                }
            }
            Value::Dict(dict) => {
                for (key, value) in dict.iter_mut() {
                    *value = self.decrypt_all(std::mem::take(value)).map_err(|error| error.within(key))?;
                }
            }
            _ => {}
        }
        Ok(data)
    }

    fn decrypt_within(&self, mut text: &str) -> Result<Value> {
        let mut plain = Vec::new();
        while let Some((before, rest)) = text.split_once(BEGIN) {
            let (body, after) = rest.split_once(END).context(|| "a PGP message lacks its END line")?;
            plain.extend(before.bytes());
            // A message may be written on one line, with `\n` for its line breaks.
            plain.extend(self.decrypt(format!("{BEGIN}{}{END}\n", body.replace("\\n", "\n")))?);
            text = after;
        }
        plain.extend(text.trim_end_matches('\n').bytes());
        Ok(Value::from_bytes(plain))
    }

    fn decrypt(&self, message: String) -> Result<Vec<u8>> {
        let decrypt = || {
            let output = self.run_gpg(&message).context(|| "cannot run gpg; is GnuPG installed?")?;
            if !output.status.success() {
                let said = String::from_utf8_lossy(&output.stderr);
                fail!("gpg cannot decrypt it with the keys in {}: {}", self.folder.display(), said.trim());
            }
            mask::note_bytes(&output.stdout);
            Ok(output.stdout)
        };
        self.decrypted.get(message.clone(), || self.placeholders.or_text(decrypt(), &message))
    }

    fn run_gpg(&self, message: &str) -> io::Result<Output> {
        let mut gpg = Command::new("gpg");
        // Anyone with the public key can make a message, so a signature that cannot be checked is no fault.
        gpg.arg("--homedir").arg(&self.folder).args(["--no-tty", "--batch", "--quiet", "--skip-verify", "--decrypt"]);
        let _turn = AGENT_TURNS[NEXT_TURN.fetch_add(1, Ordering::Relaxed) % AGENT_TURNS.len()].lock();
        program::run_with_input(&mut gpg, message.as_bytes())
    }
}
