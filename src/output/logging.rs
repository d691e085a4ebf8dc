//! The log: to stderr, and to a file where one is named.

use std::fmt;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;

use brine_wire::{Context as _, Level, Result};
use parking_lot::Mutex;
use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use super::{Progress, printable};
use crate::config::Config;

/// Until `start_logging`, warnings go to stderr.
static SINKS: Mutex<Sinks> = Mutex::new(Sinks { console: LevelFilter::WARN, progress: None, file: None });

struct Sinks {
    console: LevelFilter,
    progress: Option<Progress>,
    file: Option<(File, LevelFilter)>,
}

/// A message about one host.
pub fn log(level: Level, id: &str, message: &str) {
    match level {
        Level::Debug => tracing::debug!("{id}: {message}"),
        Level::Info => tracing::info!("{id}: {message}"),
        Level::Warning => tracing::warn!("{id}: {message}"),
        Level::Error => tracing::error!("{id}: {message}"),
    }
}

/// It may be called again, as more of the settings become known.
pub fn start_logging(config: &Config, progress: &Progress) -> Result<()> {
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Log)).ok();
    let console = level(config, "log_level")?.unwrap_or(LevelFilter::WARN);
    let open = |path: std::path::PathBuf| {
        let file = OpenOptions::new().append(true).create(true).mode(0o600).open(&path);
        Ok((
            file.context(|| format!("cannot write the log file {}", path.display()))?,
            level(config, "log_level_logfile")?.unwrap_or(console),
        ))
    };
    let file = config.path("ssh_log_file")?.map(open).transpose().unwrap_or_else(|error: brine_wire::CallError| {
        tracing::warn!("{error}");
        None
    });
    *SINKS.lock() = Sinks { console, progress: Some(progress.clone()), file };
    Ok(())
}

fn level(config: &Config, key: &str) -> Result<Option<LevelFilter>> {
    let named = |name: String| match name.as_str() {
        "all" | "garbage" | "trace" | "debug" => Ok(LevelFilter::DEBUG),
        "profile" | "info" => Ok(LevelFilter::INFO),
        "warning" | "warn" => Ok(LevelFilter::WARN),
        "error" | "critical" => Ok(LevelFilter::ERROR),
        "quiet" => Ok(LevelFilter::OFF),
        _ => Err(config
            .refuse(key, "it must be all, garbage, trace, debug, profile, info, warning, error, critical or quiet")),
    };
    config.get(key)?.map(named).transpose()
}

struct Log;

impl<S: Subscriber> Layer<S> for Log {
    /// Libraries may log what they send, passwords included.
    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        metadata.target().starts_with("brine")
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let (level, mut message) = (*event.metadata().level(), String::new());
        event.record(&mut |_: &Field, value: &dyn fmt::Debug| message += &format!("{value:?}"));
        let name = if level == tracing::Level::WARN { "WARNING" } else { level.as_str() };
        let line = format!("[{name:<8}] {}\n", printable(&message));
        let mut sinks = SINKS.lock();
        if let Some((file, _)) = sinks.file.as_mut().filter(|(_, wanted)| level <= *wanted) {
            file.write_all(format!("{} {line}", jiff::Zoned::now().strftime("%F %T%.3f")).as_bytes()).ok();
        }
        let (shown, progress) = (level <= sinks.console, sinks.progress.clone());
        drop(sinks);
        let mut write = || drop(io::stderr().write_all(line.as_bytes()));
        match progress {
            Some(progress) if shown => progress.suspend(&mut write),
            None if shown => write(),
            _ => {}
        }
    }
}
