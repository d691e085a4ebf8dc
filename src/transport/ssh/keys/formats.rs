//! Reads a private key in any of the formats that OpenSSH reads.

use base64::prelude::{BASE64_STANDARD, Engine};
use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockCipherDecrypt, BlockModeDecrypt, KeyInit, KeyIvInit};
use md5::{Digest, Md5};
use pkcs8::{EncryptedPrivateKeyInfoRef, SecretDocument};
use russh::keys::{Algorithm, PrivateKey, PublicKey, decode_secret_key, ssh_key};

pub enum Decoded {
    Key(Box<PrivateKey>),
    /// It needs a passphrase, or another one.
    Locked,
    /// Only OpenSSH may be able to use it: a security key, DSA, or a rare cipher.
    Foreign,
}

/// `None` if the text holds no private key.
pub fn decode(text: &str, passphrase: Option<&str>) -> Option<Decoded> {
    let Some(pem) = Pem::find(text) else {
        return text.starts_with("PuTTY-").then(|| decode_putty(text, passphrase));
    };
    let decoded = match (pem.label, pem.encryption, passphrase) {
        ("OPENSSH PRIVATE KEY", ..) => match PrivateKey::from_bytes(&pem.body) {
            Ok(key) if !is_built_in(&key) => Decoded::Foreign,
            Ok(key) if key.is_encrypted() => decrypt_openssh(&key, passphrase),
            Ok(key) => Decoded::Key(key.into()),
            Err(_) => Decoded::Foreign,
        },
        ("ENCRYPTED PRIVATE KEY", ..) => decrypt_pkcs8(&pem.body, passphrase),
        ("DSA PRIVATE KEY", ..) => Decoded::Foreign,
        (label, Some(encryption), passphrase) => decrypt_pem(label, encryption, &pem.body, passphrase),
        (label, None, _) => decode_plain(label, &pem.body),
    };
    Some(decoded)
}

/// The public half, which OpenSSH's own format shows without the passphrase.
pub fn public_half(text: &str) -> Option<PublicKey> {
    PrivateKey::from_bytes(&Pem::find(text)?.body).ok().map(|key| key.public_key().clone())
}

fn is_built_in(key: &PrivateKey) -> bool {
    matches!(key.algorithm(), Algorithm::Ed25519 | Algorithm::Ecdsa { .. } | Algorithm::Rsa { .. })
        && key.cipher().as_str() != "3des-cbc"
}

fn decode_plain(label: &str, body: &[u8]) -> Decoded {
    let text = format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", BASE64_STANDARD.encode(body));
    decode_secret_key(&text, None).map_or(Decoded::Foreign, |key| Decoded::Key(key.into()))
}

fn decode_putty(text: &str, passphrase: Option<&str>) -> Decoded {
    decode_secret_key(text, passphrase).map_or(Decoded::Locked, |key| Decoded::Key(key.into()))
}

fn decrypt_openssh(key: &PrivateKey, passphrase: Option<&str>) -> Decoded {
    match passphrase.map(|passphrase| key.decrypt(passphrase)) {
        Some(Ok(key)) => Decoded::Key(key.into()),
        None | Some(Err(ssh_key::Error::Crypto)) => Decoded::Locked,
        Some(Err(_)) => Decoded::Foreign,
    }
}

fn decrypt_pkcs8(body: &[u8], passphrase: Option<&str>) -> Decoded {
    let info = match EncryptedPrivateKeyInfoRef::try_from(body) {
        Ok(info) if info.encryption_algorithm.pbes2().is_some() => info,
        _ => return Decoded::Foreign,
    };
    match passphrase.and_then(|passphrase| info.decrypt(passphrase).ok()) {
        Some(plain) => decode_plain("PRIVATE KEY", plain.as_bytes()),
        None => Decoded::Locked,
    }
}

/// OpenSSL's old scheme. `encryption` is the cipher's name, a comma and the IV.
fn decrypt_pem(label: &str, encryption: &str, body: &[u8], passphrase: Option<&str>) -> Decoded {
    let (cipher, iv) = encryption.split_once(',').unwrap_or_default();
    let decrypt = match cipher {
        "AES-128-CBC" => decrypt_cbc::<aes::Aes128>,
        "AES-192-CBC" => decrypt_cbc::<aes::Aes192>,
        "AES-256-CBC" => decrypt_cbc::<aes::Aes256>,
        "DES-EDE3-CBC" => decrypt_cbc::<des::TdesEde3>,
        _ => return Decoded::Foreign,
    };
    match passphrase.and_then(|passphrase| decrypt(passphrase, &hex::decode(iv).ok()?, body)) {
        // A wrong passphrase can leave good padding around noise.
        Some(plain) if SecretDocument::try_from(&plain[..]).is_ok() => decode_plain(label, &plain),
        _ => Decoded::Locked,
    }
}

fn decrypt_cbc<C: BlockCipherDecrypt + KeyInit>(passphrase: &str, iv: &[u8], body: &[u8]) -> Option<Vec<u8>> {
    let salt = iv.get(..8)?;
    let first = Md5::new().chain_update(passphrase).chain_update(salt).finalize();
    let second = Md5::new().chain_update(first).chain_update(passphrase).chain_update(salt).finalize();
    let key = [first, second].concat();
    let decryptor = cbc::Decryptor::<C>::new_from_slices(key.get(..C::key_size())?, iv).ok()?;
    decryptor.decrypt_padded::<Pkcs7>(&mut body.to_vec()).ok().map(Vec::from)
}

struct Pem<'a> {
    label: &'a str,
    /// The header `DEK-Info`.
    encryption: Option<&'a str>,
    body: Vec<u8>,
}

impl<'a> Pem<'a> {
    /// The file may also hold a curve's parameters, a certificate or remarks.
    fn find(text: &'a str) -> Option<Self> {
        let mut lines = text.lines().map(str::trim);
        let label = lines.find_map(|line| {
            line.strip_prefix("-----BEGIN ")?.strip_suffix("-----").filter(|label| label.ends_with("PRIVATE KEY"))
        })?;
        let (headers, body): (Vec<&str>, Vec<&str>) =
            lines.take_while(|line| !line.starts_with("-----END")).partition(|line| line.contains(':'));
        Some(Self {
            label,
            encryption: headers.into_iter().find_map(|line| line.strip_prefix("DEK-Info:")).map(str::trim),
            body: BASE64_STANDARD.decode(body.concat()).ok()?,
        })
    }
}
