//! The served files that a run holds on the host, so that it needs no connection for them.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use brine_wire::{Blob, Context, Digest, Question, Result, fail};

use super::{Awaited, Controller, READ_AHEAD_BLOBS, WINDOW, bytes_of, is_small};
use crate::Probe;
use crate::host::files::{ReadAt, free_space};

/// What does not fit in this much memory goes to a file with no name.
const MOST_IN_MEMORY: u64 = 16 << 20;
/// Of the host's own large files, no more than these are kept open.
const MOST_OPEN_FILES: usize = 128;
/// Held files take no more than this part of a disk's free space, which the states will need themselves.
const SHARE_OF_DISK: u64 = 3;

#[derive(Clone)]
pub(super) enum Holding {
    Bytes(Arc<[u8]>),
    /// With its offset in the spool.
    Spooled(Arc<File>, u64),
    /// A file of the host that had the right content, and may have been written to since.
    Borrowed(Arc<File>),
}

impl Holding {
    /// `None` if the content is no longer right.
    pub(super) fn reader(&self, blob: &Blob) -> Option<Box<dyn Read + '_>> {
        match self {
            Self::Bytes(bytes) => Some(Box::new(&bytes[..])),
            Self::Spooled(file, offset) => Some(Box::new(ReadAt { file, offset: *offset }.take(blob.size))),
            Self::Borrowed(file) if holds(file, blob) => Some(Box::new(ReadAt { file, offset: 0 })),
            Self::Borrowed(_) => None,
        }
    }
}

fn holds(file: &File, blob: &Blob) -> bool {
    Digest::of_reader(ReadAt { file, offset: 0 }).is_ok_and(|found| found == (blob.digest, blob.size))
}

/// Gathers files, and hands them to the controller's side of the run when it is finished.
pub struct Holder<'a> {
    probe: &'a Probe,
    held: HashMap<Digest, Holding>,
    in_memory: u64,
    open_files: usize,
    spool: Option<Arc<File>>,
}

impl<'a> Holder<'a> {
    pub fn new(probe: &'a Probe) -> Self {
        Self { probe, held: HashMap::new(), in_memory: 0, open_files: 0, spool: None }
    }

    fn controller(&self) -> &'a Controller {
        self.probe.controller()
    }

    /// Holds it without a transfer, if it has come before or the file at one of `places` has the same content.
    pub fn take_from_host(&mut self, blob: &Blob, places: &[&Path]) -> bool {
        if self.held.contains_key(&blob.digest) {
            return true;
        }
        let fetched = self.controller().received.lock().fetched.remove(&blob.digest);
        if let Some(bytes) = fetched {
            return self.keep(blob, bytes).is_ok();
        }
        places.iter().any(|path| self.take_from(blob, path).is_some())
    }

    fn take_from(&mut self, blob: &Blob, path: &Path) -> Option<()> {
        path.metadata().ok().filter(|found| found.is_file() && found.len() == blob.size)?;
        let file = File::open(path).ok()?;
        if is_small(blob) {
            let mut bytes = vec![0; blob.size as usize];
            file.read_exact_at(&mut bytes, 0).ok()?;
            return self.keep(blob, bytes).ok();
        }
        if !holds(&file, blob) {
            return None;
        }
        if self.open_files < MOST_OPEN_FILES {
            self.open_files += 1;
            self.held.insert(blob.digest, Holding::Borrowed(file.into()));
        }
        Some(())
    }

    /// Returns why any could not be held. Only the loss of the controller is an error.
    pub fn fetch(&mut self, blobs: &[Blob]) -> Result<Vec<brine_wire::CallError>> {
        let (small, large): (Vec<&Blob>, Vec<&Blob>) = blobs.iter().partition(|blob| is_small(blob));
        let mut failures = Vec::new();
        let mut note = |done: Result<()>| match done {
            Err(error) if error.is_out_of_touch() => Err(error),
            done => {
                failures.extend(done.err());
                Ok(())
            }
        };

        let mut unasked = small.into_iter();
        let mut in_flight: VecDeque<(&Blob, Awaited)> = VecDeque::new();
        let mut bytes_in_flight = 0;
        loop {
            while bytes_in_flight < WINDOW as u64 * u64::from(Question::MAX_PART)
                && in_flight.len() < READ_AHEAD_BLOBS
                && let Some(blob) = unasked.next()
            {
                bytes_in_flight += blob.size;
                in_flight.push_back((blob, self.controller().ask_for_part(blob, 0)));
            }
            let Some((blob, part)) = in_flight.pop_front() else { break };
            bytes_in_flight -= blob.size;
            note(bytes_of(part).and_then(|bytes| self.keep(blob, bytes)))?;
        }

        let controller = self.controller();
        for blob in large {
            note(self.spool(blob, |file| controller.copy(blob, file)))?;
        }
        Ok(failures)
    }

    fn keep(&mut self, blob: &Blob, bytes: Vec<u8>) -> Result<()> {
        if Digest::of(&bytes) != blob.digest {
            fail!("a source changed on the controller during the run");
        }
        if self.in_memory + blob.size > MOST_IN_MEMORY {
            return self.spool(blob, |file| file.write_all(&bytes).context(|| "cannot write"));
        }
        self.in_memory += blob.size;
        self.held.insert(blob.digest, Holding::Bytes(bytes.into()));
        Ok(())
    }

    fn spool(&mut self, blob: &Blob, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let spool = match &self.spool {
            Some(spool) => spool.clone(),
            None => self.spool.insert(self.probe.spool()?.into()).clone(),
        };
        let offset = spool.metadata().context(|| "cannot use a temporary file")?.len();
        let free = free_space(&spool).context(|| "cannot use a temporary file")?;
        if offset + blob.size > offset.saturating_add(free) / SHARE_OF_DISK {
            fail!("/var/tmp has too little room");
        }
        write(&mut &*spool)?;
        self.held.insert(blob.digest, Holding::Spooled(spool, offset));
        Ok(())
    }

    pub fn finish(self) {
        self.controller().received.lock().held.extend(self.held);
    }
}
