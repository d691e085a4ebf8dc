//! The forms in which PostgreSQL stores a role's password.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use brine_data::Value;
use brine_wire::{Context, FromArg, Result};
use hmac::{Hmac, KeyInit, Mac};
use md5::Md5;
use sha2::{Digest, Sha256};
use stringprep::tables;
use unicode_normalization::UnicodeNormalization;

use crate::host::os;

const SCRAM: &str = "SCRAM-SHA-256";
const ITERATIONS: u32 = 4096;

/// The argument `encrypted`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Md5,
    Scram,
    /// The server chooses.
    Server,
}

impl FromArg for Method {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value.to_string().as_str() {
            "None" | "True" | "md5" => Ok(Self::Md5),
            "scram-sha-256" => Ok(Self::Scram),
            "False" => Ok(Self::Server),
            _ => Err("md5, scram-sha-256 or False".into()),
        }
    }

    fn absent() -> Option<Self> {
        Some(Self::Md5)
    }
}

fn is_hashed(password: &str) -> bool {
    let is_digest = |digits: &str| digits.len() == 32 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    password.strip_prefix(SCRAM).is_some_and(|rest| rest.starts_with('$'))
        || password.strip_prefix("md5").is_some_and(is_digest)
}

impl Method {
    /// What to send to the server. A password that is already a hash goes as it is.
    pub fn encrypt(self, role: &str, password: &str) -> Result<String> {
        super::refuse_nul(password)?;
        match self {
            Self::Md5 if !is_hashed(password) => Ok(md5(role, password)),
            Self::Scram if !is_hashed(password) => {
                let salt = os::random_bytes::<16>().context(|| "cannot make a salt")?;
                scram(password, &salt, ITERATIONS).context(|| "cannot hash the password")
            }
            _ => Ok(password.into()),
        }
    }

    /// Whether `stored` is this password, in a form that this method allows.
    pub fn verifies(self, role: &str, password: &str, stored: &str) -> bool {
        let with_stored_salt = || {
            // The form is `SCRAM-SHA-256$ITERATIONS:SALT$KEYS`.
            let (iterations, salt) = stored.split('$').nth(1)?.split_once(':')?;
            scram(password, &STANDARD.decode(salt).ok()?, iterations.parse().ok()?)
        };
        stored == password
            || (self != Self::Scram && stored == md5(role, password))
            || (self != Self::Md5 && with_stored_salt().is_some_and(|hash| hash == stored))
    }
}

fn md5(role: &str, password: &str) -> String {
    format!("md5{}", hex::encode(Md5::digest(format!("{password}{role}"))))
}

/// SASLprep (RFC 4013), or `None` where it rejects the password, which PostgreSQL then hashes as it is.
///
/// PostgreSQL looks for prohibited characters before it normalizes, and `stringprep::saslprep` after.
fn prepared(password: &str) -> Option<String> {
    const PROHIBITED: [fn(char) -> bool; 9] = [
        tables::ascii_control_character,
        tables::non_ascii_control_character,
        tables::private_use,
        tables::non_character_code_point,
        tables::inappropriate_for_plain_text,
        tables::inappropriate_for_canonical_representation,
        tables::change_display_properties_or_deprecated,
        tables::tagging_character,
        tables::unassigned_code_point,
    ];
    let spaced = password.chars().map(|c| if tables::non_ascii_space_character(c) { ' ' } else { c });
    let mapped: String = spaced.filter(|c| !tables::commonly_mapped_to_nothing(*c)).collect();
    let is_right_to_left = mapped.starts_with(tables::bidi_r_or_al)
        && mapped.ends_with(tables::bidi_r_or_al)
        && !mapped.contains(tables::bidi_l);
    let mixes_directions = mapped.contains(tables::bidi_r_or_al) && !is_right_to_left;
    if mapped.is_empty() || mixes_directions || PROHIBITED.iter().any(|table| mapped.contains(table)) {
        return None;
    }
    Some(mapped.nfkc().collect())
}

/// RFC 5802.
fn scram(password: &str, salt: &[u8], iterations: u32) -> Option<String> {
    let password = prepared(password).unwrap_or_else(|| password.into());
    let mac = |key: &[u8], message: &[u8]| {
        Some(Hmac::<Sha256>::new_from_slice(key).ok()?.chain_update(message).finalize().into_bytes())
    };

    // PBKDF2, of which one block is the whole key.
    let mut block = mac(password.as_bytes(), &[salt, &1u32.to_be_bytes()].concat())?;
    let mut salted = block;
    for _ in 1..iterations {
        block = mac(password.as_bytes(), &block)?;
        for (sum, byte) in salted.iter_mut().zip(block) {
            *sum ^= byte;
        }
    }

    let stored_key = Sha256::digest(mac(&salted, b"Client Key")?);
    let server_key = mac(&salted, b"Server Key")?;
    Some(format!(
        "{SCRAM}${iterations}:{}${}:{}",
        STANDARD.encode(salt),
        STANDARD.encode(stored_key),
        STANDARD.encode(server_key)
    ))
}
