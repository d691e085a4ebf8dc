//! Reads a repository's objects as git stores them, through one `git cat-file` for a whole command.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Stdio};

use brine_wire::{Context, Result};
use parking_lot::Mutex;

use super::program;

pub struct Objects {
    folder: PathBuf,
    reader: Mutex<Option<Reader>>,
}

impl Objects {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, reader: Mutex::default() }
    }

    /// Writes the object's content to `out`, and returns its full id. `name` is digits, with or without `^{TYPE}`.
    pub fn copy(&self, name: &str, out: &mut dyn Write) -> Result<Option<String>> {
        let mut idle = self.reader.lock();
        let mut reader = match idle.take() {
            Some(reader) => reader,
            None => self.start().context(|| program::CANNOT_RUN)?,
        };
        // After a fault it may be in the middle of an answer, and so is not used again.
        let id = reader.copy(name, out).context(|| self.damaged(name))?;
        *idle = Some(reader);
        Ok(id)
    }

    /// For an object that a ref or a tree names.
    pub fn copy_known(&self, name: &str, out: &mut dyn Write) -> Result<String> {
        self.copy(name, out)?.context(|| self.damaged(name))
    }

    pub fn damaged(&self, name: &str) -> String {
        format!("cannot copy the object {name} out of {} (remove that folder to fetch anew)", self.folder.display())
    }

    fn start(&self) -> io::Result<Reader> {
        let mut git = program::local(&self.folder);
        git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = git.spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Reader { child, answers })
    }
}

struct Reader {
    child: Child,
    answers: BufReader<std::process::ChildStdout>,
}

impl Reader {
    fn copy(&mut self, name: &str, out: &mut dyn Write) -> io::Result<Option<String>> {
        self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let (id, size) = match header.split_whitespace().collect::<Vec<_>>()[..] {
            [id, _kind, size] => (id, size.parse().map_err(io::Error::other)?),
            [_, "missing" | "ambiguous"] => return Ok(None),
            _ => return Err(io::Error::other("git gave no answer")),
        };
        io::copy(&mut self.answers.by_ref().take(size), out)?;
        // A newline ends the content, so this also fails if that was cut short.
        self.answers.read_exact(&mut [0])?;
        Ok(Some(id.into()))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
