//! The SHA-crypt password hashes, `$5$` and `$6$`. A static executable has no `crypt()` to call.
//!
//! `sha-crypt` makes the digest, and the text around it is written here. The crate's own writer encodes the salt
//! and always adds `rounds=`, so it could not give the hash that a host already has.

use brine_wire::{CallError, Context, Result};
use sha_crypt::{Params, sha256_crypt, sha512_crypt};

use crate::host::os;

const ALPHABET: &[u8; 64] = b"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const SALT_LENGTH: usize = 16;

/// With no salt, a random one is used.
pub fn hash(password: &str, salt: Option<&str>, algorithm: &str) -> Result<String> {
    let salt = match salt {
        Some(salt) if salt.is_ascii() && !salt.contains(['$', ':', '\n', '\r', '\0']) => {
            salt.chars().take(SALT_LENGTH).collect()
        }
        Some(_) => return Err(CallError::bad_argument("a salt is made of letters, digits, '.' and '/'")),
        None => random_salt()?,
    };
    // The 5,000 rounds that a hash with no `rounds=` stands for.
    let rounds = Params::default();
    match algorithm {
        "sha256" => Ok(format!("$5${salt}${}", encode(&sha256_crypt(password.as_bytes(), salt.as_bytes(), rounds)))),
        "sha512" => Ok(format!("$6${salt}${}", encode(&sha512_crypt(password.as_bytes(), salt.as_bytes(), rounds)))),
        other => Err(CallError::unsupported(format_args!("brine hashes with sha512 or sha256, not {other}"))),
    }
}

/// Hashes in the way of `current` where it can, so that an unchanged password gives the same hash.
pub fn hash_like(password: &str, current: &str) -> Result<String> {
    match current.split('$').collect::<Vec<_>>()[..] {
        [_, "5", salt, _] => hash(password, Some(salt), "sha256"),
        [_, "6", salt, _] => hash(password, Some(salt), "sha512"),
        _ => hash(password, None, "sha512"),
    }
}

fn random_salt() -> Result<String> {
    let bytes = os::random_bytes::<SALT_LENGTH>().context(|| "cannot make a salt")?;
    Ok(bytes.iter().map(|byte| char::from(ALPHABET[usize::from(byte % 64)])).collect())
}

/// Base 64 in crypt's alphabet, over its shuffle of the digest: each group takes a byte from each third.
fn encode(digest: &[u8]) -> String {
    let third = digest.len() / 3;
    let mut text = String::new();
    for index in 0..third {
        let mut group = [digest[index], digest[index + third], digest[index + 2 * third]];
        if digest.len() == sha_crypt::BLOCK_SIZE_SHA512 {
            group.rotate_left(index % 3);
        } else {
            group.rotate_right(index % 3);
        }
        encode_group(&group, &mut text);
    }

    let left_over: Vec<u8> = digest[3 * third..].iter().rev().copied().collect();
    encode_group(&left_over, &mut text);
    text
}

/// Up to three bytes, with the lowest six bits first.
fn encode_group(group: &[u8], text: &mut String) {
    let bits = group.iter().fold(0, |bits, byte| bits << 8 | usize::from(*byte));
    for place in 0..=group.len() {
        text.push(char::from(ALPHABET[bits >> (6 * place) & 63]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_hashes_of_openssl_passwd() {
        for known in [
            "$5$labsalt$MzV/1g3C9cHXJa0YvBpSp.9u9MvO9vUBiI//Kxy9daC",
            "$6$labsalt$QCkvTZc3ZJWxP/.K2jElXE/jGAlcOM9qSAZGA82ZLZGRoayA1zbz7RO25MFUSA3HEMuVxtNICI1kt3o2mIPA1/",
        ] {
            assert_eq!(
                hash_like("a pässword that is longer than one digest of thirty-two bytes", known).unwrap(),
                known
            );
        }
    }

    #[test]
    fn gives_the_hashes_of_crypt_for_an_empty_password_and_odd_salts() {
        for (password, known) in [
            ("", "$6$labsalt$oN0Oi4Z/U7S3zyDy2LdQFcVnM9Toa2RTLg2qOXLaFPit0AUInmlRMaUvWLxck95CKDOvfjU0UlHl9gjIkw5Eh0"),
            ("x", "$5$$0Uor7kq6CTPY0DtjOiw.I2DuJSUfiZxCqkrafMVjNc8"),
            (
                "x",
                "$6$0123456789abcdef$8YztVyzwDEH96nI5J4SMvvvaVH43cm6MjQyfl3gZsAa8rZMsHQVTiLQraFpug5a6xlaOJbzt.7jq8UBJs4F7M1",
            ),
            ("x", "$5$a-b_c+d$rdtrMDrObw04NOLjN8Adn0EW4qQFYRzFYERC6H5phG4"),
        ] {
            assert_eq!(hash_like(password, known).unwrap(), known);
        }
    }
}
