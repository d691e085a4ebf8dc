//! The `age` renderer: replaces each armored message in the data with its plain text.

use std::path::PathBuf;
use std::process::Command;

use brine_data::Value;
use brine_wire::{CallError, Context, Result, fail};

use super::program;
use crate::config::settings::Secrets;
use crate::mask;
use crate::once::Once;
use crate::secrets::Placeholders;

const BEGIN: &str = "-----BEGIN AGE ENCRYPTED FILE-----";
const END: &str = "-----END AGE ENCRYPTED FILE-----";
/// age refuses armor with lines of any other length.
const ARMOR_WIDTH: usize = 64;

/// Sees the body of each message, without its line breaks, before it is decrypted.
type Permit<'a> = &'a dyn Fn(&str) -> Result<()>;

pub struct Age {
    identity_file: Option<PathBuf>,
    placeholders: Placeholders,
    /// Each message is decrypted once a run, however many hosts use it.
    decrypted: Once<Vec<u8>, Vec<u8>>,
}

/// Whether the text is one armored message, and nothing else.
pub fn is_armored(text: &str) -> bool {
    let body = text.trim().strip_prefix(BEGIN).and_then(|rest| rest.strip_suffix(END));
    body.is_some_and(|body| !body.contains(END))
}

impl Age {
    pub fn new(settings: &Secrets, placeholders: Placeholders) -> Self {
        Self { identity_file: settings.age_identity_file.clone(), placeholders, decrypted: Once::default() }
    }

    pub fn decrypt_all(&self, mut data: Value, permit: Permit<'_>) -> Result<Value> {
        self.decrypt_in_place(&mut data, permit)?;
        Ok(data)
    }

    /// A whole file, armored or not.
    pub fn decrypt_file(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let plain = match str::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}').trim()) {
            Ok(text) if is_armored(text) => self.decrypt(text.as_bytes()),
            _ => self.decrypt(bytes),
        };
        self.placeholders.or_nothing(plain)
    }

    /// An error names the keys that lead to the message.
    fn decrypt_in_place(&self, data: &mut Value, permit: Permit<'_>) -> Result<()> {
        match data {
            Value::Str(text) if text.contains(BEGIN) => *data = self.decrypt_within(text, permit)?,
            Value::Str(text) if text.starts_with("ENC[age-") => {
                return Err(CallError::unsupported("brine lacks ENC[age-...] values; write what `age --armor` prints"));
            }
            Value::List(items) => {
                for item in items {
                    self.decrypt_in_place(item, permit)?;
                }
            }
            Value::Dict(dict) => {
                for (key, value) in dict.iter_mut() {
                    self.decrypt_in_place(value, permit).context(|| key)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn decrypt_within(&self, mut text: &str, permit: Permit<'_>) -> Result<Value> {
        let mut plain = Vec::new();
        while let Some((before, rest)) = text.split_once(BEGIN) {
            let (body, after) = rest.split_once(END).context(|| "an age message lacks its END line")?;
            let body = without_breaks(body);
            permit(&body)?;
            plain.extend(before.bytes());
            let decrypted = self.decrypt(&armor(&body)).inspect(|secret| mask::note_bytes(secret));
            plain.extend(self.placeholders.or_text(decrypted, &body)?);
            text = after;
        }
        plain.extend(text.trim_end_matches(['\r', '\n']).bytes());
        Ok(Value::from_bytes(plain))
    }

    fn decrypt(&self, message: &[u8]) -> Result<Vec<u8>> {
        self.decrypted.get(message.into(), || {
            let identities = self.identities()?;
            let mut age = Command::new("age");
            age.arg("--decrypt");
            for identity in &identities {
                age.arg("--identity").arg(identity);
            }
            let output = program::run_with_input(&mut age, message).context(|| "cannot run age; is it installed?")?;
            if !output.status.success() {
                let files: Vec<_> = identities.iter().map(|path| path.display().to_string()).collect();
                let said = program::complaint(&output);
                let said = said.split(" age: report unexpected").next().unwrap_or_default();
                fail!("age cannot decrypt it with the keys in {}: {said}", files.join(", "));
            }
            Ok(output.stdout)
        })
    }

    fn identities(&self) -> Result<Vec<PathBuf>> {
        if let Some(file) = &self.identity_file {
            return Ok(vec![file.clone()]);
        }
        let mut usual = Secrets::usual_age_identities();
        usual.retain(|file| file.exists());
        if usual.is_empty() {
            fail!("there is no key for age; name its file in the setting age_identity_file, or in SOPS_AGE_KEY_FILE");
        }
        Ok(usual)
    }
}

/// A message may be indented, folded, or written on one line with `\n` for its line breaks.
pub(super) fn without_breaks(text: &str) -> String {
    text.replace("\\n", "").split_whitespace().collect()
}

fn armor(body: &str) -> Vec<u8> {
    let mut lines = vec![BEGIN.as_bytes()];
    lines.extend(body.as_bytes().chunks(ARMOR_WIDTH));
    lines.extend([END.as_bytes(), b""]);
    lines.join(&b'\n')
}
