//! Hashes, HMACs and Base64.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::BASE64_STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};

use crate::fault::{Result, fail, fault};
use crate::object::Obj;
use crate::python::Table;
use crate::runtime::Call;

/// The namespace of Salt's name-based UUIDs.
const NAMESPACE: u128 = 0x91633ebf_1c86_5e33_935a_28061f4b480e;

pub const FILTERS: Table = &[
    ("md5", |call| hash(call, "md5")),
    ("sha1", |call| hash(call, "sha1")),
    ("sha256", |call| hash(call, "sha256")),
    ("sha512", |call| hash(call, "sha512")),
    ("base64_encode", |mut call| Ok(BASE64_STANDARD.encode(call.subject()?.bytes()?).into())),
    ("base64_decode", decode_base64),
    ("hmac_compute", |mut call| {
        let [text, secret] = call.bind(["string", "shared_secret"])?;
        Ok(hex::encode(sign(&text, &secret)?).into())
    }),
    ("hmac", |mut call| {
        let [text, secret, claimed] = call.bind(["string", "shared_secret", "challenge_hmac"])?;
        Ok((BASE64_STANDARD.encode(sign(&text, &secret)?).as_bytes() == claimed.bytes()?).into())
    }),
    ("uuid", uuid),
];

pub fn hex_digest(kind: &str, bytes: &[u8]) -> Result<String> {
    Ok(match kind {
        "md5" => hex::encode(Md5::digest(bytes)),
        "sha1" => hex::encode(Sha1::digest(bytes)),
        "sha224" => hex::encode(Sha224::digest(bytes)),
        "sha256" => hex::encode(Sha256::digest(bytes)),
        "sha384" => hex::encode(Sha384::digest(bytes)),
        "sha512" => hex::encode(Sha512::digest(bytes)),
        _ => fail!("brine has no hash '{kind}'; it has md5, sha1, sha224, sha256, sha384 and sha512"),
    })
}

fn hash(mut call: Call<'_, '_, '_>, kind: &str) -> Result {
    hex_digest(kind, call.subject()?.bytes()?).map(Obj::from)
}

fn sign(text: &Obj, secret: &Obj) -> Result<Vec<u8>> {
    let mac = Hmac::<Sha256>::new_from_slice(secret.bytes()?).map_err(fault)?;
    Ok(mac.chain_update(text.bytes()?).finalize().into_bytes().to_vec())
}

/// As in Python, line breaks and other foreign characters are passed over, and missing padding is not.
fn decode_base64(mut call: Call<'_, '_, '_>) -> Result {
    let config = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::RequireNone);
    let text = call.subject()?;
    let mut digits = text.bytes()?.to_vec();
    digits.retain(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte));
    let length = digits.iter().position(|byte| *byte == b'=').unwrap_or(digits.len());
    let is_padded = digits.len() >= length.next_multiple_of(4);
    digits.truncate(length);

    let decoded = match GeneralPurpose::new(&base64::alphabet::STANDARD, config).decode(digits) {
        Ok(decoded) if is_padded => decoded,
        _ => fail!("the text is not Base64, or is cut short"),
    };
    Ok(String::from_utf8(decoded).map_or_else(|binary| Obj::Bytes(binary.into_bytes().into()), Obj::from))
}

/// Version 5 of RFC 9562.
fn uuid(mut call: Call<'_, '_, '_>) -> Result {
    let mut bytes: [u8; 20] =
        Sha1::new().chain_update(NAMESPACE.to_be_bytes()).chain_update(call.subject()?.bytes()?).finalize().into();
    // The bits of the version and of the variant.
    bytes[6] = bytes[6] & 0x0f | 0x50;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex::encode(&bytes[group])).join("-").into())
}
