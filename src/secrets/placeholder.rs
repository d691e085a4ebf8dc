//! What stands for a secret that cannot be read, where `--secret-placeholders` allows it.

use brine_data::{Dict, Value};
use brine_wire::{CallError, Digest, Result};

use super::SOPS_VALUE;

static WARNING: std::sync::Once = std::sync::Once::new();

/// Whether placeholders are allowed.
#[derive(Clone, Copy)]
pub struct Placeholders(pub bool);

impl Placeholders {
    /// `sealed` is the secret as the project has it. Its placeholder changes with it, and so shows in a difference.
    pub fn or_text<T: From<String>>(self, read: Result<T>, sealed: impl AsRef<[u8]>) -> Result<T> {
        self.or_else(read, || text_for(sealed.as_ref()).into())
    }

    pub fn or_else<T>(self, read: Result<T>, placeholder: impl FnOnce() -> T) -> Result<T> {
        match read {
            Err(error) if self.0 => {
                tracing::info!("a placeholder stands for a secret: {error}");
                Ok(placeholder())
            }
            other => other,
        }
    }

    /// For a source whose very keys are secret.
    pub fn or_nothing<T: Default>(self, read: Result<T>) -> Result<T> {
        let leave_out = |error: CallError| {
            tracing::warn!("a secret is left out, as not even its keys are known: {error}");
            T::default()
        };
        if self.0 { Ok(read.unwrap_or_else(leave_out)) } else { read }
    }
}

pub fn is_one(text: &str) -> bool {
    text.strip_prefix("SECRET-")
        .is_some_and(|digits| digits.len() == 8 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

/// It needs no quotes in YAML or in a shell.
fn text_for(sealed: &[u8]) -> String {
    format!("SECRET-{:.8}", Digest::of(sealed).to_string())
}

/// It may pass for a port.
fn number_for(sealed: &str) -> u32 {
    let [first, second, ..] = Digest::of(sealed.as_bytes()).0;
    u32::from(u16::from_be_bytes([first, second]).max(1))
}

/// The data of a file that sops has encrypted, with a placeholder of the right type for each value.
pub fn for_sops(mut data: Dict) -> Dict {
    data.remove("sops");
    data.values_mut().for_each(replace_sops_values);
    data
}

fn replace_sops_values(value: &mut Value) {
    match value {
        Value::Str(text) if text.starts_with(SOPS_VALUE) => {
            *value = match text.rsplit_once(",type:").map(|(_, kind)| kind) {
                Some("int]") => number_for(text).into(),
                Some("float]") => Value::Float(number_for(text).into()),
                Some("bool]") => {
                    WARNING.call_once(|| {
                        tracing::warn!("each boolean of sops stands as False, so a change to one does not show")
                    });
                    Value::Bool(false)
                }
                _ => text_for(text.as_bytes()).into(),
            };
        }
        Value::List(items) => {
            items.retain(|item| !item.as_str().is_some_and(|text| text.ends_with(",type:comment]")));
            items.iter_mut().for_each(replace_sops_values);
        }
        Value::Dict(dict) => dict.values_mut().for_each(replace_sops_values),
        _ => {}
    }
}
