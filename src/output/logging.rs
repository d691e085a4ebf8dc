//! The log: to stderr, and to a file where one is named.

use std::fmt;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use brine_wire::{Context as _, Level, Result};
use parking_lot::Mutex;
use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use super::{Progress, printable, wants_colour};
use crate::config::settings::Output;
use crate::mask;

static SINKS: Mutex<Sinks> =
    Mutex::new(Sinks { console: LevelFilter::WARN, progress: None, file: None, has_colour: false });

struct Sinks {
    console: LevelFilter,
    progress: Option<Progress>,
    file: Option<(File, LevelFilter)>,
    /// That of stderr.
    has_colour: bool,
}

/// A message about one host.
pub fn log(level: Level, id: &str, message: &(impl fmt::Display + ?Sized)) {
    match level {
        Level::Debug => tracing::debug!("{id}: {message}"),
        Level::Info => tracing::info!("{id}: {message}"),
        Level::Warning => tracing::warn!("{id}: {message}"),
        Level::Error => tracing::error!("{id}: {message}"),
    }
}

/// A line for the operator that is no warning, and shows wherever one would.
pub fn notice(message: &str) {
    if SINKS.lock().console >= LevelFilter::WARN {
        to_stderr(&(printable(&mask::text(message)) + "\n"));
    }
}

pub fn has_colour() -> bool {
    SINKS.lock().has_colour
}

pub(super) fn to_stderr(text: &str) {
    let progress = SINKS.lock().progress.clone();
    let mut write = || {
        io::stderr().write_all(text.as_bytes()).ok();
    };
    match progress {
        Some(progress) => progress.suspend(&mut write),
        None => write(),
    }
}

/// A log file that cannot be written gives a warning, and does not stop the command.
pub fn start_logging(settings: &Output, progress: &Progress) {
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Log)).ok();
    let has_colour = wants_colour(settings, progress.is_shown());
    *SINKS.lock() = Sinks { console: settings.log_level, progress: Some(progress.clone()), file: None, has_colour };
    if let Some(path) = &settings.ssh_log_file {
        match open_log_file(path, settings) {
            Ok(file) => SINKS.lock().file = Some(file),
            Err(error) => tracing::warn!("{error}"),
        }
    }
}

fn open_log_file(path: &Path, settings: &Output) -> Result<(File, LevelFilter)> {
    let opened = OpenOptions::new().append(true).create(true).mode(0o600).open(path);
    let file = opened.context(|| format!("cannot write the log file {}", path.display()))?;
    Ok((file, settings.log_level_logfile.get()?.unwrap_or(settings.log_level)))
}

struct Log;

impl<S: Subscriber> Layer<S> for Log {
    /// Libraries may log what they send, passwords included.
    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        metadata.target().starts_with("brine")
    }

    /// Formulas log a great deal for `-l debug`, which is not worth masking where nobody reads it.
    fn event_enabled(&self, event: &Event<'_>, _: Context<'_, S>) -> bool {
        let (level, sinks) = (*event.metadata().level(), SINKS.lock());
        level <= sinks.console || sinks.file.as_ref().is_some_and(|(_, wanted)| level <= *wanted)
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let level = *event.metadata().level();
        let mut message = String::new();
        event.record(&mut |_: &Field, value: &dyn fmt::Debug| message += &format!("{value:?}"));
        let name = if level == tracing::Level::WARN { "WARNING" } else { level.as_str() };
        let line = format!("[{name:<8}] {}\n", printable(&mask::text(&message)));
        let mut sinks = SINKS.lock();
        if let Some((file, _)) = sinks.file.as_mut().filter(|(_, wanted)| level <= *wanted) {
            file.write_all(format!("{} {line}", jiff::Zoned::now().strftime("%F %T%.3f")).as_bytes()).ok();
        }
        let is_shown = level <= sinks.console;
        // The display may be held up by a question on the terminal, which must not hold up the log file.
        drop(sinks);
        if is_shown {
            to_stderr(&line);
        }
    }
}
