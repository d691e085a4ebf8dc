//! The files and rendered templates that one host was told of. It can read these and nothing else.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use brine_wire::{Blob, Context, Digest, Question, Result, fail};
use parking_lot::Mutex;

/// How much rendered text is held for one host in one call.
const MAX_RENDERED: usize = 1 << 30;

#[derive(Default)]
pub struct Readable {
    contents: Mutex<HashMap<Digest, Content>>,
    /// In bytes.
    rendered: AtomicUsize,
}

#[derive(Clone)]
enum Content {
    File(PathBuf),
    Rendered(Arc<[u8]>),
}

impl Readable {
    pub fn add_file(&self, path: &Path, blob: &Blob) {
        self.contents.lock().insert(blob.digest, Content::File(path.into()));
    }

    pub fn add_rendered(&self, text: &str, mode: u32) -> Result<Blob> {
        if self.rendered.fetch_add(text.len(), Ordering::Relaxed) > MAX_RENDERED {
            fail!("the templates of this host give more than the limit of {MAX_RENDERED} bytes");
        }
        let digest = Digest::of(text.as_bytes());
        self.contents.lock().insert(digest, Content::Rendered(text.as_bytes().into()));
        Ok(Blob { digest, size: text.len() as u64, mode })
    }

    pub fn read(&self, digest: &Digest, offset: u64, length: u32) -> Result<Vec<u8>> {
        let content = self.contents.lock().get(digest).cloned();
        let length = length.min(Question::MAX_PART);
        match content.context(|| "this host was not offered that file")? {
            Content::Rendered(bytes) => {
                let rest = usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..)).unwrap_or_default();
                Ok(rest[..rest.len().min(length as usize)].into())
            }
            Content::File(path) => {
                read_part(&path, offset, length).context(|| format!("cannot read {}", path.display()))
            }
        }
    }
}

fn read_part(path: &Path, offset: u64, length: u32) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut part = Vec::with_capacity(file.metadata()?.len().min(length.into()) as usize);
    file.seek(SeekFrom::Start(offset))?;
    file.take(length.into()).read_to_end(&mut part)?;
    Ok(part)
}
