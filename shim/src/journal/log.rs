//! The file of one run: a line with the format's version, and then records, each as a frame.
//!
//! It only grows. Whoever writes to it holds its lock, and a record that a kill has cut off does not count.

#![allow(clippy::disallowed_methods, reason = "this file is brine's own, and no change to the host")]

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use brine_wire::frame::{self, FrameError};

use super::record::{Place, Record};
use super::store;
use crate::host::files::{self, ReadAt};

const FORMAT: &str = "brine-journal 1\n";
const LOCK_POLL: Duration = Duration::from_millis(20);

pub struct RunLog {
    file: File,
    pub path: PathBuf,
    /// The end of the last whole record.
    length: u64,
    /// Frames that go out with the next one.
    deferred: Vec<u8>,
    /// Something follows that record that is neither one nor the start of one. Such a log is never written to.
    pub is_damaged: bool,
}

/// A record as it was read.
pub struct Placed {
    pub place: Place,
    pub record: Record,
    /// Where the content starts that follows it.
    pub end: u64,
}

impl RunLog {
    pub(super) fn create(path: PathBuf) -> io::Result<Self> {
        let mut file = store::create(&path)?;
        if let Err(error) = file.lock().and_then(|()| file.write_all(FORMAT.as_bytes())) {
            let _ = store::remove_run(&path);
            return Err(error);
        }
        Ok(Self { file, path, length: FORMAT.len() as u64, deferred: Vec::new(), is_damaged: false })
    }

    /// Only to look at it, with no lock.
    pub fn peek(path: &Path) -> io::Result<(Self, Vec<Placed>)> {
        store::check_folder()?;
        Self::read(File::open(path)?, path)
    }

    /// `None` if another process still holds it after `patience`.
    pub(super) fn open(path: &Path, patience: Duration) -> io::Result<Option<(Self, Vec<Placed>)>> {
        store::check_folder()?;
        let file = OpenOptions::new().read(true).write(true).open(path)?;
        let began = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Self::read(file, path).map(Some),
                Err(TryLockError::WouldBlock) if began.elapsed() >= patience => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_POLL),
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
    }

    fn read(file: File, path: &Path) -> io::Result<(Self, Vec<Placed>)> {
        let size = file.metadata()?.len();
        let mut reader = BufReader::new(&file);
        let mut first_line = Vec::new();
        reader.by_ref().take(FORMAT.len() as u64).read_until(b'\n', &mut first_line)?;
        // A power cut may leave a new file empty, or full of zeros.
        let is_readable = FORMAT.as_bytes().starts_with(&first_line) || first_line.iter().all(|byte| *byte == 0);
        if !is_readable {
            return Err(io::Error::other("a later brine wrote it, or it is damaged"));
        }

        let mut records = Vec::new();
        let mut is_damaged = false;
        let mut length = first_line.len() as u64;
        loop {
            let record = match frame::read::<Record>(&mut reader) {
                Ok(Some(record)) => record,
                Err(FrameError::Io(error)) if error.kind() != io::ErrorKind::UnexpectedEof => return Err(error),
                Ok(None) | Err(FrameError::Io(_)) => break,
                Err(_) => {
                    // A power cut may leave zeros at the end.
                    let mut rest = BufReader::new(ReadAt { file: &file, offset: length }).bytes();
                    is_damaged = rest.any(|byte| !matches!(byte, Ok(0)));
                    break;
                }
            };
            let end = reader.stream_position()?;
            let content = if let Record::Before { length, .. } = &record { *length } else { 0 };
            let Some(content) = i64::try_from(content).ok().filter(|_| content <= size.saturating_sub(end)) else {
                break;
            };
            reader.seek_relative(content)?;
            records.push(Placed { place: length, record, end });
            length = end + content.unsigned_abs();
        }
        let mut log = Self { file, path: path.into(), length, deferred: Vec::new(), is_damaged };
        log.file.seek(SeekFrom::Start(length))?;
        Ok((log, records))
    }

    /// Before appending to a log that was opened.
    pub(super) fn drop_torn_end(&mut self) -> io::Result<()> {
        self.check_whole()?;
        self.file.seek(SeekFrom::Start(self.length))?;
        self.file.set_len(self.length)
    }

    fn check_whole(&self) -> io::Result<()> {
        if self.is_damaged { Err(io::Error::other("it is damaged")) } else { Ok(()) }
    }

    pub(super) fn length(&self) -> u64 {
        self.length
    }

    pub(super) fn append(&mut self, record: &Record) -> io::Result<Place> {
        self.append_with(record, &mut io::empty(), 0)
    }

    /// Saves a write, for a record that means nothing until another follows it.
    pub(super) fn defer(&mut self, record: &Record) -> io::Result<Place> {
        let place = self.length + self.deferred.len() as u64;
        self.deferred.extend(frame::encode(record).map_err(io::Error::other)?);
        Ok(place)
    }

    /// After a failure the log is as it was.
    pub(super) fn append_with(&mut self, record: &Record, content: &mut impl Read, length: u64) -> io::Result<Place> {
        self.check_whole()?;
        let earlier = self.deferred.len();
        let place = self.defer(record)?;
        let written = self.file.write_all(&self.deferred).and_then(|()| {
            if length > 0 && io::copy(&mut content.take(length), &mut self.file)? < length {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            Ok(())
        });
        if let Err(error) = written {
            self.deferred.truncate(earlier);
            self.drop_torn_end()?;
            return Err(error);
        }
        self.length += self.deferred.len() as u64 + length;
        self.deferred.clear();
        Ok(place)
    }

    pub(super) fn content(&self, offset: u64, length: u64) -> impl Read {
        ReadAt { file: &self.file, offset }.take(length)
    }

    pub(super) fn free_space(&self) -> io::Result<u64> {
        files::free_space(&self.file)
    }

    pub(super) fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }
}
