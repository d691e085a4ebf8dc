//! How the controller's files and rendered templates are offered to a host.

use std::fmt;
use std::io::{self, Read};

use brine_data::Dict;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// A SHA-256 hash. It prints as hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "serde_bytes")] pub [u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The hash and the length of a stream, in constant memory.
    pub fn of_reader(mut reader: impl Read) -> io::Result<(Self, u64)> {
        let mut hasher = Sha256::new();
        let mut buffer = vec![0; 1 << 16];
        let mut size = 0;
        loop {
            match reader.read(&mut buffer)? {
                0 => return Ok((Self(hasher.finalize().into()), size)),
                count => {
                    hasher.update(&buffer[..count]);
                    size += count as u64;
                }
            }
        }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// Bytes that the controller holds for this host. The host asks for them, by digest, only where its own differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blob {
    pub digest: Digest,
    pub size: u64,
    /// The permission bits in the file roots, for `mode: keep`.
    pub mode: u32,
}

/// What lies below a `salt://` folder. Paths are relative to it, and sorted. A byte of a name that is not UTF-8
/// travels as a character of a private plane.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tree {
    /// With links followed.
    pub files: Vec<(String, Blob)>,
    pub folders: Vec<String>,
    /// Each link with its target, as written.
    pub symlinks: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Template {
    pub source: TemplateSource,
    /// The state's `template` argument.
    pub engine: String,
    /// The variables beyond `salt`, `grains`, `pillar`, `opts` and `saltenv`, which the controller adds.
    pub context: Dict,
    pub saltenv: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TemplateSource {
    /// A `salt://` URL.
    Url(String),
    /// Inline contents, or a file that the host read or downloaded. `name` is for error messages.
    Text { name: String, text: String },
}

/// `cp.upload`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Upload {
    /// The last part of its path on the controller.
    pub name: String,
    pub content: Uploaded,
    pub destination: String,
    pub makes_folders: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Uploaded {
    File(Blob),
    /// By their paths within it. Each folder has its mode, and the first is the folder itself.
    Folder {
        folders: Vec<(String, u32)>,
        files: Vec<(String, Blob)>,
        links: Vec<(String, String)>,
    },
}
