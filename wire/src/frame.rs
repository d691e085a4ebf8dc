//! A frame is two magic bytes, a big-endian 32-bit length, and one message in MessagePack.

use std::io::{self, BufRead};

use serde::Serialize;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

const MAGIC: [u8; 2] = [0xb7, 0x1e];
pub const HEADER_LENGTH: usize = 6;
pub const MAX_LENGTH: usize = 256 << 20;
/// A value may take one byte in a frame and a hundred in memory, so their number has a limit of its own.
pub const MAX_VALUES: usize = 4_000_000;
/// Room for the message around the deepest value.
const MAX_NESTING: usize = brine_data::MAX_DEPTH + 20;

#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error("bytes that are no frame")]
    Garbage,
    #[error("a message of {0} bytes, above the limit of {MAX_LENGTH}")]
    TooLong(usize),
    #[error("a message of more than {MAX_VALUES} values, which is the limit")]
    TooManyValues,
    #[error("a malformed message ({0})")]
    Malformed(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub fn encode(message: &impl Serialize) -> Result<Vec<u8>, FrameError> {
    // The length is filled in once the body is written.
    let mut frame = [&MAGIC[..], &[0; 4]].concat();
    rmp_serde::encode::write(&mut frame, message).map_err(|error| FrameError::Malformed(error.to_string()))?;
    let length = within_limit(frame.len() - HEADER_LENGTH)?;
    frame[MAGIC.len()..HEADER_LENGTH].copy_from_slice(&(length as u32).to_be_bytes());
    Ok(frame)
}

/// Equal for equal messages. `None` for one that is too large for a frame.
pub fn digest(message: &impl Serialize) -> Option<crate::Digest> {
    encode(message).ok().map(|bytes| crate::Digest::of(&bytes))
}

pub fn body_length(header: [u8; HEADER_LENGTH]) -> Result<usize, FrameError> {
    let [first, second, length @ ..] = header;
    if [first, second] != MAGIC {
        return Err(FrameError::Garbage);
    }
    within_limit(u32::from_be_bytes(length) as usize)
}

/// How many values a message holds, found without building any.
pub fn count_values(body: &[u8]) -> Result<usize, FrameError> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(body);
    let mut count = 0;
    deserializer.set_max_depth(MAX_NESTING);
    let counted = Counter(&mut count).deserialize(&mut deserializer);
    // The counter stops at the limit with an error, which must not pass for a malformed message.
    if count > MAX_VALUES {
        return Err(FrameError::TooManyValues);
    }
    counted.map_err(|error| FrameError::Malformed(error.to_string()))?;
    Ok(count)
}

pub fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T, FrameError> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(body);
    deserializer.set_max_depth(MAX_NESTING);
    T::deserialize(&mut deserializer).map_err(|error| FrameError::Malformed(error.to_string()))
}

/// The next message, or `None` where the stream ends between frames.
pub fn read<T: DeserializeOwned>(stream: &mut impl BufRead) -> Result<Option<T>, FrameError> {
    if stream.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut header = [0; HEADER_LENGTH];
    stream.read_exact(&mut header)?;
    let mut body = vec![0; body_length(header)?];
    stream.read_exact(&mut body)?;
    decode(&body).map(Some)
}

fn within_limit(length: usize) -> Result<usize, FrameError> {
    if length > MAX_LENGTH { Err(FrameError::TooLong(length)) } else { Ok(length) }
}

/// Counts the values of a message as serde walks it.
struct Counter<'a>(&'a mut usize);

impl<'de> DeserializeSeed<'de> for Counter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        *self.0 += 1;
        if *self.0 > MAX_VALUES {
            Err(de::Error::custom("too many values"))
        } else {
            deserializer.deserialize_any(self)
        }
    }
}

macro_rules! skipped {
    ($($method:ident($($kind:ty)?)),+) => {
        $(fn $method<E: de::Error>(self $(, _: $kind)?) -> Result<(), E> {
            Ok(())
        })+
    };
}

impl<'de> Visitor<'de> for Counter<'_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a value")
    }

    skipped!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str),
        visit_bytes(&[u8])
    );

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Counter(self.0))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_key_seed(Counter(self.0))?.is_some() {
            entries.next_value_seed(Counter(self.0))?;
        }
        Ok(())
    }
}
