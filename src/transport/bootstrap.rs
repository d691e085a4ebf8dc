//! Talks sudo, or its like, and `bootstrap.sh` through to a running shim.

use std::borrow::Cow;
use std::io::Cursor;
use std::sync::LazyLock;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::{interval, timeout};

use super::elevation::{Elevation, take_prompt};
use super::error::{Result, TransportError, printable};
use super::process::{Exit, Process, Pty, Tail, command_line};
use super::shims::{self, SHIMS};
use super::{Connection, pty};

static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let lines = include_str!("bootstrap.sh").lines().map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect::<Vec<_>>().join(" ")
});

/// What starts each line that the script addresses to the controller.
const PREFIX: &str = "brine-boot: ";
/// The script tries no more folders than this.
const MAX_FOLDERS: usize = 5;
/// A fifth less than gzip unpacks, so that it catches up after a delay. sshd copies its whole backlog each time that it
/// grows, and feeds gzip nothing meanwhile, so a faster upload can take twice as long.
const BYTES_A_MILLISECOND: usize = 40 << 10;
/// How much a host may print before the shim is ready.
const MAX_NOISE: usize = 1 << 20;

/// Returns the running shim, its output just past the ready marker, and whether it is on a pty.
pub async fn start(connection: &Connection) -> Result<(Process, Pty)> {
    let mode = if connection.endpoint.wipe { "wipe" } else { "keep" };
    let mut dialogue = Dialogue::begin(connection, mode).await?;
    loop {
        match dialogue.next_line().await? {
            Some(line) if line == brine_wire::READY_MARKER => return Ok(dialogue.into_shim()),
            Some(line) => dialogue.answer(&line).await?,
            None => return Err(dialogue.failure().await),
        }
    }
}

/// Whether a run could start without an upload.
pub async fn is_cached(connection: &Connection) -> Result<bool> {
    let mut dialogue = Dialogue::begin(connection, "probe").await?;
    while let Some(line) = dialogue.next_line().await? {
        if line.strip_prefix(PREFIX) == Some("cached") {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The folder that a wiping run could not remove, from that run's stderr.
pub fn left_behind(stderr: &str) -> Option<&str> {
    stderr.lines().find_map(|line| line.split_once(PREFIX)?.1.strip_prefix("kept "))
}

/// The exchange with the script, up to the shim's ready marker.
struct Dialogue<'a> {
    connection: &'a Connection,
    process: Process,
    /// Random, so that no other output can pass for the mark of a chunk on a pty.
    token: String,
    /// Present until the script has started, so that nothing later can ask for the password.
    elevation: Option<Elevation<'a>>,
    /// doas or su has started, so a line that looks like a prompt is one.
    expects_prompt: bool,
    pty: Pty,
    unread: Vec<u8>,
    /// Whatever sudo, the login shell and the host's tools printed.
    noise: Tail,
    received: usize,
    uploads: usize,
    /// Each folder that could not hold the shim, with the reason.
    skipped: Vec<String>,
}

impl<'a> Dialogue<'a> {
    async fn begin(connection: &'a Connection, mode: &str) -> Result<Self> {
        let mut first = Self::open(connection, mode, Elevation::of(&connection.endpoint)).await?;
        let Err(refusal) = first.get_past_elevation().await else { return Ok(first) };
        let Some(fallback) = first.elevation.take().and_then(Elevation::fallback) else { return Err(refusal) };
        drop(first);

        let Ok(mut second) = Self::open(connection, mode, Some(fallback)).await else { return Err(refusal) };
        match second.get_past_elevation().await {
            Ok(()) => {
                tracing::info!("{}: another become_method worked after this: {refusal}", connection.place);
                Ok(second)
            }
            Err(error) if second.elevation.as_ref().is_some_and(Elevation::has_better_explanation) => Err(error),
            Err(_) => Err(refusal),
        }
    }

    async fn get_past_elevation(&mut self) -> Result<()> {
        if self.elevation.is_some() && self.next_line().await?.is_none() {
            return Err(self.failure().await);
        }
        Ok(())
    }

    async fn open(connection: &'a Connection, mode: &str, elevation: Option<Elevation<'a>>) -> Result<Self> {
        let endpoint = &connection.endpoint;
        let token = format!("{:016x}", fastrand::u64(..));
        let needs_terminal = !endpoint.local && elevation.as_ref().is_some_and(Elevation::needs_terminal);
        let pty = if needs_terminal { Pty::Binary } else { connection.pty(Pty::Binary) };

        let on_pty = if pty == Pty::None { "" } else { "1" };
        let thin_dir = endpoint.thin_dir.as_deref().unwrap_or_default();
        let mut words =
            Vec::from(["/bin/sh", "-c", &SCRIPT, "brine", mode, &token, on_pty, thin_dir].map(String::from));
        for shim in SHIMS {
            words.extend([shim.platform(), shim.hash.into(), shim.cksum.to_string()]);
            // Unpacking xz takes a host longer than gzip's extra megabyte takes on a local network.
            let xz_size = if connection.is_near() { 0 } else { shim.xz.len() };
            words.extend([shim.size, shim.gzipped.len(), xz_size].map(|size| size.to_string()));
        }
        if let Some(elevation) = &elevation {
            words = elevation.around(words, pty != Pty::None)?;
        }

        let process = connection.spawn(&command_line(words.iter().map(String::as_str))?, pty).await?;
        Ok(Self {
            connection,
            process,
            token,
            elevation,
            expects_prompt: false,
            pty,
            unread: Vec::new(),
            noise: Tail::default(),
            received: 0,
            uploads: 0,
            skipped: Vec::new(),
        })
    }

    /// The next line from the script or the shim, or `None` once the command has ended.
    async fn next_line(&mut self) -> Result<Option<String>> {
        loop {
            while let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                let bytes: Vec<u8> = self.unread.drain(..=end).collect();
                let line = printable(&bytes);
                if line.starts_with(PREFIX) || line == brine_wire::READY_MARKER {
                    self.elevation = None;
                    return Ok(Some(line));
                }
                self.noise.push(&bytes);
            }
            self.answer_prompt().await?;
            if !self.receive().await? {
                return Ok(None);
            }
        }
    }

    /// Waits for more output, and says whether there was any.
    async fn receive(&mut self) -> Result<bool> {
        let mut output = [0; 1024];
        let mut errors = [0; 1024];
        let read = async {
            tokio::select! {
                Ok(count @ 1..) = self.process.stdout.read(&mut output) => { self.unread.extend(&output[..count]); count }
                Ok(count @ 1..) = self.process.stderr.read(&mut errors) => { self.noise.push(&errors[..count]); count }
                else => 0,
            }
        };
        let count = timeout(self.connection.timeout, read).await.map_err(|_| self.stalled())?;
        self.received += count;
        if self.received > MAX_NOISE {
            return Err(self.error("the login shell keeps printing and does not run the command"));
        }
        Ok(count > 0)
    }

    async fn answer_prompt(&mut self) -> Result<()> {
        let Some(elevation) = &mut self.elevation else { return Ok(()) };
        // On a pty a prompt is an unfinished line of stdout.
        if super::process::find(&self.unread, elevation.mark().as_bytes()).is_some() {
            self.noise.push(&std::mem::take(&mut self.unread));
        }
        let mut is_asked = self.noise.remove(elevation.mark());
        if elevation.has_own_prompt() {
            self.expects_prompt |= is_asked;
            is_asked = self.expects_prompt && (take_prompt(&mut self.unread) || take_prompt(&mut self.noise.0));
        }
        if is_asked {
            let answer = elevation.answer()?;
            self.send(answer.as_bytes()).await?;
        }
        Ok(())
    }

    async fn answer(&mut self, line: &str) -> Result<()> {
        let words: Vec<&str> = line.strip_prefix(PREFIX).unwrap_or_default().splitn(3, ' ').collect();
        match words[..] {
            ["need", format, platform] if self.uploads < MAX_FOLDERS => self.upload(format, platform).await,
            [kind @ ("skip" | "thin_dir"), why, folder] if self.skipped.len() < MAX_FOLDERS => {
                let reason = format!("{folder} {}", explain_skip(why));
                if kind == "thin_dir" {
                    tracing::warn!("{}: passing over thin_dir: {reason}", self.connection.place);
                }
                self.skipped.push(reason);
                Ok(())
            }
            ["platform"] => {
                Err(self.error("the shell cannot run `uname`. Check its PATH, and that sudoers has no noexec"))
            }
            ["platform", ..] => Err(TransportError::Bootstrap(shims::explain_missing(&words[1..].join(" ")))),
            ["nowhere"] => Err(self.error(&format!(
                "no folder can hold the shim: {}. Set thin_dir to a private folder where programs may run",
                self.skipped.join("; ")
            ))),
            _ => Ok(()),
        }
    }

    async fn upload(&mut self, format: &str, platform: &str) -> Result<()> {
        let shim = SHIMS.iter().find(|shim| shim.platform() == platform);
        let shim = shim.ok_or_else(|| TransportError::Bootstrap(shims::explain_missing(platform)))?;
        let bytes = match format {
            "xz" => Cow::Borrowed(shim.xz),
            "gzip" => Cow::Borrowed(shim.gzipped),
            _ => {
                Cow::Owned(shim.executable().map_err(|error| self.error(&format!("cannot unpack the shim: {error}")))?)
            }
        };
        tracing::info!("{}: uploading the shim ({} bytes)", self.connection.place, bytes.len());
        self.uploads += 1;
        let mut pace = interval(Duration::from_millis(1));
        for part in bytes.chunks(BYTES_A_MILLISECOND) {
            pace.tick().await;
            self.send(part).await?;
        }
        Ok(())
    }

    /// A closed input is no error here: the command's output and status say more about why it ended.
    async fn send(&mut self, bytes: &[u8]) -> Result<()> {
        let sent = timeout(self.connection.timeout, self.process.stdin.write_all(bytes)).await;
        if sent.is_err() {
            return Err(self.stalled());
        }
        Ok(())
    }

    fn into_shim(self) -> (Process, Pty) {
        // stderr is a stream of its own, so the shim's first words there may have come before its marker.
        let stderr = Box::new(Cursor::new(self.said()).chain(self.process.stderr));
        let stdout = Box::new(Cursor::new(self.unread).chain(self.process.stdout));
        let shim = Process { stdout, stderr, ..self.process };
        (if self.pty == Pty::None { shim } else { pty::separate_streams(shim, self.token) }, self.pty)
    }

    async fn failure(&mut self) -> TransportError {
        let exit = timeout(Duration::from_secs(5), &mut self.process.exit).await;
        let exit = exit.ok().and_then(Result::ok).unwrap_or(Exit::Lost("it closed its output".into()));
        let said = self.said();
        match (&exit, &mut self.elevation) {
            (Exit::Lost(_), _) => TransportError::Connection(format!("the shim {exit} while starting")),
            (Exit::Status(_), Some(elevation)) => elevation.explain(&exit, &said),
            _ => self.error(&format!("the command that starts the shim {exit}")),
        }
    }

    fn stalled(&self) -> TransportError {
        let waiting_for =
            self.elevation.as_ref().map_or("the host".into(), |it| format!("{} or the login shell", it.tool()));
        self.error(&format!("timed out after {:?} waiting for {waiting_for}", self.connection.timeout))
    }

    fn error(&self, cause: &str) -> TransportError {
        let said = self.said();
        TransportError::Bootstrap(if said.is_empty() {
            cause.into()
        } else {
            format!("{cause}. The host said: {said}")
        })
    }

    /// What the host has printed, fit to show.
    fn said(&self) -> String {
        // sudo quotes the whole command when it refuses one.
        let text = format!("{}\n{}", self.noise.text(), printable(&self.unread)).replace(SCRIPT.as_str(), "...");
        self.connection.endpoint.mask_passwords(text.trim())
    }
}

fn explain_skip(why: &str) -> &'static str {
    match why {
        "missing" => "does not exist and was not created",
        "shared" => "can be written or replaced by another user",
        "noexec" => "does not let programs run (noexec)",
        "cut" => "did not keep the upload whole (is the disk full?)",
        _ => "is not writable",
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_script_needs_no_escapes_in_any_login_shell() {
        assert!(!super::SCRIPT.contains(['\'', '\\', '!', '\n']));
    }
}
