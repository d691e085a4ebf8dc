//! PEM text, and the arguments that name a file or hold what would be in it.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use brine_data::Value;
use brine_wire::{CallError, Result, fail};

use crate::host::files;

pub const CERTIFICATE: &str = "CERTIFICATE";
pub const REQUEST: &str = "CERTIFICATE REQUEST";
pub const REVOCATIONS: &str = "X509 CRL";
pub const PRIVATE_KEY: &str = "PRIVATE KEY";
pub const PUBLIC_KEY: &str = "PUBLIC KEY";

/// Ends the error for a missing file, by which a host knows it in the answer of an authority.
pub const MISSING: &str = "does not exist";

const DASHES: &str = "-----";
const BEGIN: &str = "-----BEGIN ";
const LINE_LENGTH: usize = 64;

pub struct Block {
    pub label: String,
    /// The lines that say how an old kind of private key is encrypted.
    pub headers: String,
    base64: String,
}

impl Block {
    pub fn new(label: &str, bytes: &[u8]) -> Self {
        Self { label: label.into(), headers: String::new(), base64: STANDARD.encode(bytes) }
    }

    pub fn bytes(&self) -> Option<Vec<u8>> {
        STANDARD.decode(&self.base64).ok()
    }

    pub fn text(&self) -> String {
        let Self { label, headers, base64 } = self;
        let mut text = format!("{BEGIN}{label}{DASHES}\n{headers}");
        if !headers.is_empty() {
            text.push('\n');
        }
        for line in base64.as_bytes().chunks(LINE_LENGTH) {
            text += &String::from_utf8_lossy(line);
            text.push('\n');
        }
        text + &format!("-----END {label}{DASHES}\n")
    }
}

pub fn text(label: &str, bytes: &[u8]) -> String {
    Block::new(label, bytes).text()
}

pub fn base64(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}

/// The blocks of a text, whatever became of its line breaks on the way through YAML and Jinja.
pub fn blocks(bytes: &[u8]) -> Vec<Block> {
    let text = String::from_utf8_lossy(bytes).replace("\\n", "\n").replace("\\r", "\n");
    text.split(BEGIN).skip(1).filter_map(block_after_begin).collect()
}

fn block_after_begin(text: &str) -> Option<Block> {
    let (label, rest) = text.split_once(DASHES)?;
    let (inside, _) = rest.split_once(&format!("-----END {label}{DASHES}"))?;
    let mut block = Block::new(label, &[]);
    let mut words = inside.split_whitespace();
    while let Some(word) = words.next() {
        if word.ends_with(':') {
            block.headers += &format!("{word} {}\n", words.next()?);
        } else {
            block.base64 += word;
        }
    }
    (!block.base64.is_empty() && block.bytes().is_some()).then_some(block)
}

/// The first block whose label ends so, or else all the bytes if they are no PEM. Also says whether they were.
pub fn unwrap(bytes: &[u8], label: &str) -> Option<(Vec<u8>, bool)> {
    let blocks = blocks(bytes);
    if blocks.is_empty() {
        return Some((bytes.into(), false));
    }
    Some((blocks.iter().find(|block| block.label.ends_with(label))?.bytes()?, true))
}

/// What an argument stands for: a file's content, or itself as PEM, hex, base64 or bytes. No error quotes it, unless it
/// is a path, since it may be a key.
pub fn load(argument: &str, value: &Value) -> Result<Vec<u8>> {
    if let Value::Bytes(bytes) = value {
        return Ok(bytes.clone());
    }
    let text = value.to_string();
    if text.contains(BEGIN) {
        return Ok(text.into());
    }
    if Path::new(&text).is_file() {
        return files::read(Path::new(&text));
    }
    // Encoded DER starts with an M or a 3.
    if text.starts_with('/') {
        return Err(CallError::blocked(format_args!("{argument}: the file {text} {MISSING}")));
    }
    let encoded: String = text.trim_start_matches("b64:").split_whitespace().collect();
    match hex::decode(&encoded).ok().or_else(|| STANDARD.decode(&encoded).ok()) {
        Some(bytes) => Ok(bytes),
        None => fail!("{argument} is neither a file on this host nor text in PEM, hex or base64"),
    }
}

/// The error for an argument that holds something else than `what`.
pub fn not_a(what: &str, argument: &str, value: &Value) -> CallError {
    match value.as_str().filter(|path| Path::new(path).is_file()) {
        Some(path) => CallError::failed(format_args!("{argument}: {path} holds no {what}")),
        None => CallError::failed(format_args!("{argument} is no {what}, nor the path of a file")),
    }
}
