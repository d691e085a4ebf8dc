//! The files and rendered templates that one host was told of. It can read these and nothing else.
//!
//! In the same way it can have only those templates in Python run that the operator's states name for it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use brine_data::Value;
use brine_shim::source::is_on_controller;
use brine_wire::{Blob, Chunk, Context, Digest, Question, Result, fail};
use parking_lot::Mutex;

use crate::fileserver::{Kept, Url};

/// How much rendered text is held for one host in one call.
const MAX_RENDERED: usize = 1 << 30;

#[derive(Default)]
pub struct Readable {
    contents: Mutex<HashMap<Digest, Content>>,
    /// In bytes.
    rendered: AtomicUsize,
    /// Files and folders, each with its engine.
    runnable: Mutex<Vec<(Url, String)>>,
}

#[derive(Clone)]
enum Content {
    File(PathBuf),
    Bytes(Arc<[u8]>),
}

impl Readable {
    /// Only for states that the operator chose, and not the host.
    pub fn add_runnable(&self, chunks: &[Chunk]) {
        for chunk in chunks {
            let Some(engine) = chunk.args.get_str("template").filter(|engine| *engine != "jinja") else { continue };
            let sources = ["source", "sources", "name"].into_iter().filter_map(|key| chunk.args.get(key));
            let urls = sources.flat_map(Value::as_items).filter_map(Value::as_str).filter(|url| is_on_controller(url));
            let urls = urls.filter_map(|url| Url::parse(url, chunk.source_saltenv()).ok());
            self.runnable.lock().extend(urls.map(|url| (url, engine.into())));
        }
    }

    pub fn may_run(&self, url: &Url, engine: &str) -> bool {
        let covers = |named: &Url| named.saltenv == url.saltenv && Path::new(&url.path).starts_with(&named.path);
        self.runnable.lock().iter().any(|(named, its_engine)| its_engine == engine && covers(named))
    }

    pub fn add_file(&self, path: &Path, kept: Kept) {
        let content = kept.bytes.map_or_else(|| Content::File(path.into()), Content::Bytes);
        self.contents.lock().insert(kept.blob.digest, content);
    }

    pub fn add_rendered(&self, text: &str, mode: u32) -> Result<Blob> {
        if self.rendered.fetch_add(text.len(), Ordering::Relaxed) > MAX_RENDERED {
            fail!("the templates of this host give more than the limit of {MAX_RENDERED} bytes");
        }
        let digest = Digest::of(text.as_bytes());
        self.contents.lock().insert(digest, Content::Bytes(text.as_bytes().into()));
        Ok(Blob { digest, size: text.len() as u64, mode })
    }

    pub fn read(&self, digest: &Digest, offset: u64, length: u32) -> Result<Vec<u8>> {
        let content = self.contents.lock().get(digest).cloned();
        let length = length.min(Question::MAX_PART);
        match content.context(|| "this host was not offered that file")? {
            Content::Bytes(bytes) => {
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
