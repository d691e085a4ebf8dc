//! Writes results to stdout or to `--out-file`: each as it arrives, or all as one document.

use std::fs::OpenOptions;
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;

use brine_data::{Dict, Value, dict};
use brine_wire::{Context, Result};
use parking_lot::Mutex;

use super::{Outputter, Progress, Shape};
use crate::config::settings::Output;

pub struct Printer {
    outputter: Outputter,
    progress: Progress,
    sink: Mutex<Sink>,
}

struct Sink {
    out: Box<dyn Write + Send>,
    /// The results so far, where they are printed together.
    held: Option<Dict>,
    error: Option<io::Error>,
}

impl Printer {
    /// A file that cannot be written is found out before any host is touched.
    pub fn new(settings: &Output, progress: &Progress, shape: Shape) -> Result<Self> {
        let file = &settings.output_file;
        let append = settings.output_file_append;
        let colour = wants_colour(settings, file.is_none() && io::stdout().is_terminal());
        let outputter = Outputter::new(settings, colour, shape);
        let out: Box<dyn Write + Send> = match file {
            Some(path) => {
                let file =
                    OpenOptions::new().create(true).write(true).append(append).truncate(!append).mode(0o600).open(path);
                Box::new(file.context(|| format!("cannot write {}", path.display()))?)
            }
            None => Box::new(io::stdout()),
        };
        let held = (settings.is_static || outputter.needs_all()).then(Dict::new);
        Ok(Self { outputter, progress: progress.clone(), sink: Mutex::new(Sink { out, held, error: None }) })
    }

    pub fn add_host(&self, id: &str, value: Value) {
        if let Some(held) = &mut self.sink.lock().held {
            held.insert(id, value);
            return;
        }
        self.print(&dict! { id => value }.into());
    }

    /// Prints at once. A failure to write does not stop the hosts that are still running.
    pub fn print(&self, data: &Value) {
        self.write(&self.outputter.format(data));
    }

    /// The same for text that no outputter is to shape.
    pub fn write(&self, text: &str) {
        let sink = &mut *self.sink.lock();
        self.progress.suspend(&mut || {
            if let Err(error) = sink.out.write_all(text.as_bytes()).and_then(|()| sink.out.flush()) {
                sink.error = Some(error);
            }
        });
    }

    /// Prints the hosts that were held back.
    pub fn finish_hosts(&self) {
        let held = self.sink.lock().held.take();
        if let Some(mut held) = held {
            held.sort_by(|first, _, second, _| first.total_cmp(second));
            self.print(&held.into());
        }
    }

    /// A reader that closed its pipe has seen what it wanted.
    pub fn close(self) -> Result<()> {
        let error = self.sink.into_inner().error.filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        error.map_or(Ok(()), Err).context(|| "cannot write the results")
    }
}

pub fn wants_colour(settings: &Output, is_terminal: bool) -> bool {
    let is_refused = settings.no_color || !settings.color || std::env::var_os("NO_COLOR").is_some();
    settings.force_color || (is_terminal && !is_refused)
}
