//! Runs a command over an SSH channel, and presents it as a [`Process`].

use russh::client::Msg;
use russh::{Channel, ChannelMsg, ChannelReadHalf, ChannelWriteHalf, Pty as Mode, Sig};
use tokio::io::{AsyncWriteExt, BufReader, DuplexStream, copy_buf, duplex};

use super::Session;
use crate::transport::error::{Result, printable};
use crate::transport::process::{Exit, PIPE_CAPACITY, Process, Pty};

/// The most that OpenSSH takes in one packet.
const PACKET_SIZE: usize = 32 << 10;
/// Without echo, a password cannot come back as output. Without OPOST, a line ends as it would on a pipe.
const TEXT_MODES_OFF: [Mode; 2] = [Mode::ECHO, Mode::OPOST];
const BINARY_MODES_OFF: [Mode; 10] = [
    Mode::ECHO,
    Mode::OPOST,
    Mode::ICANON,
    Mode::ISIG,
    Mode::IEXTEN,
    Mode::ICRNL,
    Mode::INLCR,
    Mode::IGNCR,
    Mode::ISTRIP,
    Mode::IXON,
];

impl Session {
    /// `None` if the server has no place for another command.
    pub async fn spawn(&self, command: &str, pty: Pty) -> Result<Option<Process>> {
        let (reader, writer) = match self.open_channel(command, pty).await {
            Err(russh::Error::ChannelOpenFailure(_)) => return Ok(None),
            channel => channel?.split(),
        };
        let (stdin, input) = duplex(PIPE_CAPACITY);
        let (stdout, output) = duplex(PIPE_CAPACITY);
        let (stderr, errors) = duplex(PIPE_CAPACITY);
        let last_words = self.last_words.clone();
        let exit = tokio::spawn(async move {
            let exit = tokio::select! {
                exit = receive(reader, output, errors) => exit,
                exit = send(&writer, input) => exit,
            };
            exit.unwrap_or_else(|| {
                Exit::Lost(last_words.get().map_or("the host closed it".into(), |it| it.error.to_string()))
            })
        });
        Ok(Some(Process { stdin: Box::new(stdin), stdout: Box::new(stdout), stderr: Box::new(stderr), exit }))
    }

    /// Sends all requests without waiting for replies, so they share one round trip.
    async fn open_channel(&self, command: &str, pty: Pty) -> Result<Channel<Msg>, russh::Error> {
        let channel = self.handle.channel_open_session().await?;
        if self.settings.forwarded_agent.is_some() {
            channel.agent_forward(false).await?;
        }
        if pty != Pty::None {
            let off: &[Mode] = if pty == Pty::Text { &TEXT_MODES_OFF } else { &BINARY_MODES_OFF };
            let modes: Vec<(Mode, u32)> = off.iter().map(|mode| (*mode, 0)).collect();
            channel.request_pty(false, "dumb", 80, 24, 0, 0, &modes).await?;
        }
        for (name, value) in &self.settings.environment {
            channel.set_env(false, name, value).await?;
        }
        channel.exec(true, command).await?;
        Ok(channel)
    }
}

/// Never returns: the command's own end decides when the channel is done.
async fn send(writer: &ChannelWriteHalf<Msg>, input: DuplexStream) -> Option<Exit> {
    let mut packets = BufReader::with_capacity(PACKET_SIZE, input);
    copy_buf(&mut packets, &mut Box::pin(writer.make_writer())).await.ok();
    writer.eof().await.ok();
    std::future::pending().await
}

async fn receive(mut reader: ChannelReadHalf, mut output: DuplexStream, mut errors: DuplexStream) -> Option<Exit> {
    let mut exit = None;
    let mut output_ended = false;
    while let Some(message) = reader.wait().await {
        match message {
            // Output that nobody reads any more is dropped, so that the status still arrives.
            ChannelMsg::Data { data } => {
                output.write_all(&data).await.ok();
            }
            ChannelMsg::ExtendedData { data, .. } => {
                errors.write_all(&data).await.ok();
            }
            ChannelMsg::Eof => output_ended = output.shutdown().await.is_ok(),
            ChannelMsg::ExitStatus { exit_status } => exit = Some(Exit::Status(exit_status.try_into().unwrap_or(255))),
            ChannelMsg::ExitSignal { signal_name, .. } => exit = Some(Exit::Signal(Some(name_of(signal_name)))),
            ChannelMsg::Failure => return Some(Exit::Refused),
            ChannelMsg::Close => return exit,
            _ => {}
        }
    }
    // A status can overtake output, so on a broken connection it does not show that all output came.
    if output_ended { exit } else { None }
}

fn name_of(signal: Sig) -> String {
    match signal {
        Sig::Custom(name) => printable(name.as_bytes()),
        known => format!("{known:?}"),
    }
}
