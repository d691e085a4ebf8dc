//! Runs a command through a ControlMaster, and presents it as a [`Process`].

use std::io;
use std::os::fd::{AsFd, OwnedFd};

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{self, LocalModes, OptionalActions, OutputModes, Winsize};
use tokio::net::unix::pipe;

use super::Master;
use super::mux::{Command, Control};
use crate::transport::error::{Result, TransportError};
use crate::transport::process::{Exit, Process, Pty, closing_on_shutdown};
use crate::transport::ssh::settings::Settings;

impl Master {
    /// `None` if the server has no place for another command.
    pub async fn spawn(&self, settings: &Settings, line: &str, pty: Pty) -> Result<Option<Process>> {
        match self.try_spawn(settings, line, pty).await {
            Ok(process) => Ok(process),
            Err(_) if !self.is_open().await => Err(TransportError::Connection(self.address.why_ended())),
            Err(error) => Err(TransportError::Connection(format!("cannot talk to ssh: {error}"))),
        }
    }

    async fn try_spawn(&self, settings: &Settings, line: &str, pty: Pty) -> io::Result<Option<Process>> {
        let (their_input, input) = if pty == Pty::None { pipe_ends()? } else { terminal_ends(pty)? };
        let (output, their_output) = pipe_ends()?;
        let (errors, their_errors) = pipe_ends()?;
        let mut control = Control::open(&self.address.socket).await?;
        // After `ssh -O stop` a master lives on, but takes no new connection.
        let mut witness = Control::open(&self.address.socket).await?;
        let command = Command {
            line,
            wants_terminal: pty != Pty::None,
            wants_agent: settings.forwarded_agent.is_some(),
            environment: &settings.environment,
            streams: [their_input.as_fd(), their_output.as_fd(), their_errors.as_fd()],
        };
        if !control.start(command).await? {
            return Ok(None);
        }

        // The host's terminal has its modes now, and this one only carries bytes. Closing it would lose the last.
        let mut terminal = None;
        if pty != Pty::None {
            set_modes(&their_input, Pty::Binary)?;
            terminal = Some(input.try_clone()?);
        }
        rustix::io::ioctl_fionbio(&input, true)?;
        let (address, mut alive) = (self.address.clone(), self.alive.subscribe());
        let exit = tokio::spawn(async move {
            let _terminal = terminal;
            let status = tokio::select! {
                status = control.exit_status() => status,
                _ = alive.changed() => return Exit::Lost("brine closed it".into()),
            };
            // A status can overtake output, so on a broken connection it does not show that all output came.
            if !witness.is_alive().await {
                return Exit::Lost(address.why_ended());
            }
            status.map_or(Exit::Signal(None), |status| Exit::Status(status.try_into().unwrap_or(255)))
        });
        Ok(Some(Process {
            stdin: closing_on_shutdown(pipe::Sender::from_owned_fd_unchecked(input)?),
            stdout: Box::new(pipe::Receiver::from_owned_fd(output)?),
            stderr: Box::new(pipe::Receiver::from_owned_fd(errors)?),
            exit,
        }))
    }
}

/// The end that reads, and the end that writes.
fn pipe_ends() -> io::Result<(OwnedFd, OwnedFd)> {
    io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))
}

/// The same of a pty, since ssh gives the host's terminal the modes and the size of its input.
fn terminal_ends(pty: Pty) -> io::Result<(OwnedFd, OwnedFd)> {
    let writer = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&writer, rustix::io::FdFlags::CLOEXEC)?;
    grantpt(&writer)?;
    unlockpt(&writer)?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let reader = rustix::fs::open(ptsname(&writer, Vec::new())?, flags, Mode::empty())?;
    termios::tcsetwinsize(&reader, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 })?;
    set_modes(&reader, pty)?;
    Ok((reader, writer))
}

fn set_modes(terminal: &OwnedFd, pty: Pty) -> io::Result<()> {
    let mut modes = termios::tcgetattr(terminal)?;
    modes.local_modes -= LocalModes::ECHO;
    modes.output_modes -= OutputModes::OPOST;
    if pty == Pty::Binary {
        modes.make_raw();
    }
    Ok(termios::tcsetattr(terminal, OptionalActions::Now, &modes)?)
}
