//! Checks a password against the hash that the server stores, with no login that could lock the account.

use sha1::Sha1;
use sha2::{Digest, Sha256};

pub const NATIVE: &str = "mysql_native_password";
pub const CACHING_SHA2: &str = "caching_sha2_password";
const SALT_LENGTH: usize = 20;

/// `None` for a plugin whose hashes brine cannot compute.
pub fn is_password(plugin: &str, stored: &[u8], password: &str) -> Option<bool> {
    match plugin {
        NATIVE => {
            let hash = format!("*{}", hex::encode(Sha1::digest(Sha1::digest(password))));
            Some(stored.eq_ignore_ascii_case(hash.as_bytes()))
        }
        CACHING_SHA2 => Some(is_sha2_password(stored, password.as_bytes()).unwrap_or(false)),
        _ => None,
    }
}

/// The form is `$A$`, the rounds in thousands as three hex digits, `$`, the salt and the digest.
fn is_sha2_password(stored: &[u8], password: &[u8]) -> Option<bool> {
    let (thousands, rest) = stored.strip_prefix(b"$A$")?.split_at_checked(3)?;
    let rounds = usize::from_str_radix(str::from_utf8(thousands).ok()?, 16).ok()? * 1000;
    let (salt, digest) = rest.strip_prefix(b"$")?.split_at_checked(SALT_LENGTH)?;
    Some(crypt_base64(&sha256_crypt(password, salt, rounds)) == digest)
}

fn hash(parts: &[&[u8]]) -> Vec<u8> {
    Sha256::digest(parts.concat()).to_vec()
}

fn stretched(bytes: &[u8], length: usize) -> Vec<u8> {
    bytes.iter().copied().cycle().take(length).collect()
}

/// The SHA-256 scheme of crypt(3). Libraries cut the salt at 16 bytes, and MySQL does not.
fn sha256_crypt(password: &[u8], salt: &[u8], rounds: usize) -> Vec<u8> {
    let alternate = hash(&[password, salt, password]);
    let mut start = [password, salt, &stretched(&alternate, password.len())].concat();
    let mut bits = password.len();
    while bits > 0 {
        start.extend(if bits % 2 == 1 { &alternate } else { password });
        bits /= 2;
    }
    let mut digest = hash(&[&start]);
    let password = stretched(&hash(&[&password.repeat(password.len())]), password.len());
    let salt = stretched(&hash(&[&salt.repeat(16 + usize::from(digest[0]))]), salt.len());
    for round in 0..rounds {
        let (first, last) = if round % 2 == 1 { (&password, &digest) } else { (&digest, &password) };
        let salt: &[u8] = if round % 3 == 0 { &[] } else { &salt };
        let middle: &[u8] = if round % 7 == 0 { &[] } else { &password };
        digest = hash(&[first, salt, middle, last]);
    }
    digest
}

fn crypt_base64(digest: &[u8]) -> Vec<u8> {
    const ALPHABET: &[u8] = b"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    /// The scheme's shuffle of the bytes, the lowest of each three first.
    const ORDER: [usize; 32] = [
        20, 10, 0, 11, 1, 21, 2, 22, 12, 23, 13, 3, 14, 4, 24, 5, 25, 15, 26, 16, 6, 17, 7, 27, 8, 28, 18, 29, 19, 9,
        30, 31,
    ];
    let mut text = Vec::new();
    for group in ORDER.chunks(3) {
        let bits = group.iter().rev().fold(0, |bits, place| bits << 8 | usize::from(digest[*place]));
        text.extend((0..=group.len()).map(|digit| ALPHABET[bits >> (6 * digit) & 63]));
    }
    text
}
