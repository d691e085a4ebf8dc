//! Random text and samples.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::digests::hex_digest;
use crate::fault::{Result, fail, fault};
use crate::object::Obj;
use crate::python::{Table, Twister};
use crate::runtime::Call;

pub const FILTERS: Table = &[
    ("random_str", |mut call| {
        let mut bytes = vec![0; call.subject()?.size()?];
        call.fill_at_random(&mut bytes)?;
        Ok(BASE64_STANDARD.encode(&bytes).get(..bytes.len()).into())
    }),
    ("random_hash", random_hash),
    ("rand_str", random_hash),
    ("random_sample", |mut call| {
        let [items, size, seed] = call.bind(["value", "size", "seed?"])?;
        sample(&call, &items, size.int()?, &seed)
    }),
    ("random_shuffle", |mut call| {
        let [items, seed] = call.bind(["value", "seed?"])?;
        sample(&call, &items, items.len()? as i128, &seed)
    }),
];

/// The digest of a number from 0 to `size`.
fn random_hash(mut call: Call<'_, '_, '_>) -> Result {
    let [size, kind] = call.bind(["size", "hash_type?"])?;
    let size = u128::try_from(size.int()?).map_err(|_| fault("the size is negative"))?;
    let mut bytes = [0; 16];
    call.fill_at_random(&mut bytes)?;
    let number = u128::from_ne_bytes(bytes) % (size + 1);
    hex_digest(if kind.truth()? { kind.str()? } else { "md5" }, number.to_string().as_bytes()).map(Obj::from)
}

/// A seed gives the same sample as in Salt, so that a host keeps its choice.
fn sample(call: &Call<'_, '_, '_>, items: &Obj, size: i128, seed: &Obj) -> Result {
    if matches!(items, Obj::Map(_)) {
        return Err(items.mismatch("a list"));
    }
    let items = items.items()?;
    let Some(size) = usize::try_from(size).ok().filter(|size| *size <= items.len()) else {
        fail!("the size is negative, or more than the list has");
    };
    let seed = if seed.is_none() { call.dice()?.u128(..).to_string() } else { hex_digest("sha512", seed.bytes()?)? };
    Ok(Twister::seeded(&seed).sample(items, size).into())
}
