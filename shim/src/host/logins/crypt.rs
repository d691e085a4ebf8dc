//! The SHA-crypt password hashes, `$5$` and `$6$`. A static executable has no `crypt()` to call.

use brine_wire::{CallError, Context, Result};
use sha2::{Digest, Sha256, Sha512};

use crate::host::os;

const ALPHABET: &[u8; 64] = b"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const ROUNDS: usize = 5000;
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
    let (password, bytes) = (password.as_bytes(), salt.as_bytes());
    match algorithm {
        "sha256" => Ok(format!("$5${salt}${}", encode(&stretch::<Sha256>(password, bytes)))),
        "sha512" => Ok(format!("$6${salt}${}", encode(&stretch::<Sha512>(password, bytes)))),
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

fn stretch<D: Digest>(password: &[u8], salt: &[u8]) -> Vec<u8> {
    let digest = |parts: &[&[u8]]| parts.iter().fold(D::new(), D::chain_update).finalize().to_vec();
    let cycled = |bytes: Vec<u8>, length| bytes.into_iter().cycle().take(length).collect::<Vec<_>>();
    let alternate = digest(&[password, salt, password]);
    let padding = cycled(alternate.clone(), password.len());
    let mut parts = vec![password, salt, &padding];
    let bits = std::iter::successors(Some(password.len()), |length| Some(length >> 1)).take_while(|length| *length > 0);
    parts.extend(bits.map(|length| if length & 1 == 1 { &alternate[..] } else { password }));
    let start = digest(&parts);
    let key = cycled(digest(&vec![password; password.len()]), password.len());
    let spice = cycled(digest(&vec![salt; 16 + usize::from(start[0])]), salt.len());
    (0..ROUNDS).fold(start, |last, round| {
        let (first, fourth) = if round % 2 == 1 { (&key, &last) } else { (&last, &key) };
        digest(&[first, if round % 3 > 0 { &spice } else { &[] }, if round % 7 > 0 { &key } else { &[] }, fourth])
    })
}

/// Base 64 in crypt's alphabet, over its shuffle of the digest.
fn encode(digest: &[u8]) -> String {
    let third = digest.len() / 3;
    let mut groups = Vec::new();
    for i in 0..third {
        let mut group = vec![digest[i], digest[i + third], digest[i + 2 * third]];
        if digest.len() == 64 {
            group.rotate_left(i % 3)
        } else {
            group.rotate_right(i % 3)
        }
        groups.push(group);
    }
    groups.push(digest[3 * third..].iter().rev().copied().collect());
    let characters = |group: &Vec<u8>| {
        let bits = group.iter().fold(0, |bits, byte| bits << 8 | usize::from(*byte));
        (0..=group.len()).map(move |place| char::from(ALPHABET[bits >> (6 * place) & 63]))
    };
    groups.iter().flat_map(characters).collect()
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
}
