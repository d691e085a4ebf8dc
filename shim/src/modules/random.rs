//! The `random` functions. A seed gives the choice that Salt makes with it.

use base64::Engine;
use brine_data::{Twister, Value};
use brine_macros::function;
use brine_wire::{Context, Result, fail};

use crate::Probe;
use crate::host::logins::crypt;
use crate::host::os;
use crate::modules::hashutil::Bytes;
use crate::registry::module;
use crate::source::checksum::HashKind;

module!(Function "random": hash, str_encode, get_str, shadow_hash, rand_int, seed, sample, shuffle);

/// Return the hex digest of a value.
#[function(pure)]
fn hash(value: Bytes, #[default("sha512")] algorithm: HashKind) -> Result<String> {
    Ok(algorithm.of_bytes(&value.0))
}

/// Encode a value as base64.
#[function(pure)]
fn str_encode(value: Bytes, #[default("base64")] encoder: String) -> Result<String> {
    if encoder != "base64" {
        fail!("encoder must be base64");
    }
    Ok(base64::prelude::BASE64_STANDARD.encode(value.0))
}

fn from_kernel<const N: usize>() -> Result<[u8; N]> {
    os::random_bytes().context(|| "cannot get random bytes")
}

/// Return random text, fit for a password, from `chars` or else the classes that are on.
#[function(pure)]
fn get_str(
    #[default(20)] length: u16,
    #[default("")] chars: String,
    #[default(true)] lowercase: bool,
    #[default(true)] uppercase: bool,
    #[default(true)] digits: bool,
    #[default(true)] punctuation: bool,
    #[default(false)] whitespace: bool,
    #[default(false)] printable: bool,
) -> Result<String> {
    let is_on = |c: &char| match c {
        'a'..='z' => lowercase,
        'A'..='Z' => uppercase,
        '0'..='9' => digits,
        ' ' | '\t'..='\r' => whitespace,
        _ => punctuation,
    };
    let ascii = (' '..='~').chain('\t'..='\r').filter(|c| printable || is_on(c));
    let choices: Vec<_> = if chars.is_empty() || printable { ascii.collect() } else { chars.chars().collect() };

    let mut text = String::new();
    for _ in 0..length {
        let position = u64::from_le_bytes(from_kernel()?).checked_rem(choices.len() as u64);
        text.push(choices[position.context(|| "there are no characters to choose from")? as usize]);
    }
    Ok(text)
}

/// Return a hash for `/etc/shadow`. The salt and the password are random unless given.
#[function(pure)]
fn shadow_hash(
    crypt_salt: Option<String>,
    password: Option<String>,
    #[default("sha512")] algorithm: String,
) -> Result<String> {
    let password = match password {
        Some(password) => password,
        None => hex::encode(from_kernel::<20>()?),
    };
    crypt::hash(&password, crypt_salt.as_deref(), &algorithm)
}

fn generator(seed: Option<Value>) -> Result<Twister> {
    Ok(match seed {
        None => Twister::from_number(&from_kernel::<32>()?),
        Some(Value::Int(number)) => Twister::from_number(&number.unsigned_abs().to_be_bytes()),
        Some(text) => Twister::seeded(&text.to_string()),
    })
}

/// Return a whole number from `start` to `end`, both included.
#[function(pure)]
fn rand_int(#[default(1)] start: i64, #[default(10)] end: i64, seed: Option<Value>) -> Result<i64> {
    let count = u32::try_from(i128::from(end) - i128::from(start) + 1).ok().filter(|count| *count > 0);
    let count = count.context(|| "the range must hold at least 1 and fewer than 2**32 numbers")?;
    Ok(start + generator(seed)?.below(count as usize) as i64)
}

/// Return a number below `range` that is always the same for `hash`, or else for the host's id.
#[function]
fn seed(probe: &Probe, #[default(10)] range: u32, hash: Option<Value>) -> Result<i64> {
    rand_int(0, i64::from(range) - 1, Some(hash.unwrap_or_else(|| probe.grain("id").into())))
}

/// Return `size` items of a list, chosen at random.
#[function(pure)]
fn sample(value: Vec<Value>, size: usize, seed: Option<Bytes>) -> Result<Vec<Value>> {
    if size > value.len() {
        fail!("size is larger than the list");
    }
    Ok(generator(seed.map(|seed| HashKind::Sha512.of_bytes(&seed.0).into()))?.sample(value, size))
}

/// Return a list in random order.
#[function(pure)]
fn shuffle(value: Vec<Value>, seed: Option<Bytes>) -> Result<Vec<Value>> {
    sample(value.clone(), value.len(), seed)
}
