//! The `hashutil` functions: hashes and base64.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use brine_data::Value;
use brine_macros::function;
use brine_wire::{Context, FromArg, Result, fail};
use hmac::{Hmac, KeyInit, Mac};

use crate::Host;
use crate::host::files::{self, Access, UserPath};
use crate::registry::module;
use crate::source::checksum::HashKind;

module!(Function "hashutil": digest, digest_file, md5_digest, sha256_digest, sha512_digest, base64_b64encode,
    base64_b64decode, base64_encodestring, base64_decodestring, base64_encodefile, base64_decodefile, hmac_signature,
    hmac_compute, github_signature);

/// The bytes that make a line of 76 characters in base64.
const BYTES_PER_LINE: usize = 57;

/// Text or binary data.
pub struct Bytes(pub Vec<u8>);

impl FromArg for Bytes {
    fn from_arg(value: Value) -> Result<Self, String> {
        if let Value::Bytes(bytes) = value {
            Ok(Self(bytes))
        } else {
            String::from_arg(value).map(|text| Self(text.into()))
        }
    }
}

/// White space is skipped.
pub fn from_base64(encoded: &[u8]) -> Result<Vec<u8>> {
    let digits: Vec<_> = encoded.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    BASE64_STANDARD.decode(digits).ok().context(|| "the data is not valid base64")
}

/// Return the hex digest of text.
#[function(pure)]
fn digest(instr: Bytes, #[default("md5")] checksum: HashKind) -> Result<String> {
    Ok(checksum.of_bytes(&instr.0))
}

/// Return the hex digest of a file.
#[function(reads_only)]
fn digest_file(infile: UserPath, #[default("md5")] checksum: HashKind) -> Result<String> {
    checksum.of_file(&infile.0)
}

/// Return the MD5 digest of text.
#[function(pure)]
fn md5_digest(instr: Bytes) -> Result<String> {
    digest(instr, HashKind::Md5)
}

/// Return the SHA-256 digest of text.
#[function(pure)]
fn sha256_digest(instr: Bytes) -> Result<String> {
    digest(instr, HashKind::Sha256)
}

/// Return the SHA-512 digest of text.
#[function(pure)]
fn sha512_digest(instr: Bytes) -> Result<String> {
    digest(instr, HashKind::Sha512)
}

/// Encode text as one line of base64.
#[function(pure)]
fn base64_b64encode(instr: Bytes) -> Result<String> {
    Ok(BASE64_STANDARD.encode(instr.0))
}

/// Decode base64.
#[function(pure)]
fn base64_b64decode(instr: Bytes) -> Result<Value> {
    from_base64(&instr.0).map(Value::from_bytes)
}

/// Encode text as base64, in lines of 76 characters.
#[function(pure)]
fn base64_encodestring(instr: Bytes) -> Result<String> {
    Ok(instr.0.chunks(BYTES_PER_LINE).map(|line| BASE64_STANDARD.encode(line) + "\n").collect())
}

/// Decode lines of base64.
#[function(pure)]
fn base64_decodestring(instr: Bytes) -> Result<Value> {
    base64_b64decode(instr)
}

/// Return the content of a file as lines of base64.
#[function(reads_only)]
fn base64_encodefile(fname: UserPath) -> Result<String> {
    base64_encodestring(Bytes(files::read(&fname.0)?))
}

/// Decode base64 into a file.
#[function]
fn base64_decodefile(host: &Host, instr: Bytes, outfile: UserPath) -> Result<bool> {
    host.write_file(&outfile.0, from_base64(&instr.0)?, Access::KEEP)?;
    Ok(true)
}

fn keyed<M: KeyInit + Mac>(key: &Bytes, message: &Bytes) -> Result<M> {
    Ok(M::new_from_slice(&key.0).context(|| "the secret")?.chain_update(&message.0))
}

/// Return the HMAC-SHA256 of text, in hex.
#[function(pure)]
fn hmac_compute(string: Bytes, shared_secret: Bytes) -> Result<String> {
    Ok(hex::encode(keyed::<Hmac<sha2::Sha256>>(&shared_secret, &string)?.finalize().into_bytes()))
}

/// Return whether `challenge_hmac` is the HMAC-SHA256 of text, in base64.
#[function(pure)]
fn hmac_signature(string: Bytes, shared_secret: Bytes, challenge_hmac: Bytes) -> Result<bool> {
    let mac = keyed::<Hmac<sha2::Sha256>>(&shared_secret, &string)?;
    Ok(from_base64(&challenge_hmac.0).is_ok_and(|challenge| mac.verify_slice(&challenge).is_ok()))
}

/// Return whether `challenge_hmac`, as `sha1=HEX` or `sha256=HEX`, signs text.
#[function(pure)]
fn github_signature(string: Bytes, shared_secret: Bytes, challenge_hmac: String) -> Result<bool> {
    let (kind, digits) = challenge_hmac.split_once('=').unwrap_or_default();
    let challenge = hex::decode(digits).unwrap_or_default();
    match kind {
        "sha1" => Ok(keyed::<Hmac<sha1::Sha1>>(&shared_secret, &string)?.verify_slice(&challenge).is_ok()),
        "sha256" => Ok(keyed::<Hmac<sha2::Sha256>>(&shared_secret, &string)?.verify_slice(&challenge).is_ok()),
        _ => fail!("challenge_hmac must start with sha1= or sha256="),
    }
}
