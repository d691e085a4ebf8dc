//! Answers what the server starts: its host key, forwarded connections, and the end of the connection.

use std::io;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use russh::client::{self, ChannelOpenHandle, DisconnectReason, Msg};
use russh::keys::PublicKeyOrCertificate;
use russh::{Channel, ChannelOpenFailure};
use tokio::io::{AsyncRead, AsyncWrite, copy_bidirectional};
use tokio::net::{TcpStream, UnixStream};

use crate::transport::error::{TransportError, printable};
use crate::transport::ssh::failure::{self, Failure, Remedy};
use crate::transport::ssh::settings::Settings;
use crate::transport::ssh::trust::Verifier;

type Result<T> = std::result::Result<T, Failure>;

/// Why the connection ended, once it has.
pub type LastWords = Arc<OnceLock<Failure>>;

pub struct Handler {
    pub settings: Arc<Settings>,
    pub verifier: Verifier,
    pub last_words: LastWords,
}

/// A channel that no method here accepts is refused.
impl client::Handler for Handler {
    type Error = Failure;

    async fn check_server_key(&mut self, key: &PublicKeyOrCertificate) -> Result<bool> {
        self.verifier.verify(key)?;
        Ok(true)
    }

    async fn server_channel_open_agent_forward(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut client::Session,
    ) -> Result<()> {
        let is_trusted = !self.verifier.key_changed.load(Ordering::Relaxed);
        if is_trusted && let Some(socket) = self.settings.forwarded_agent.clone() {
            tokio::spawn(relay(channel, reply, UnixStream::connect(socket)));
        }
        Ok(())
    }

    async fn server_channel_open_forwarded_tcpip(
        &mut self,
        channel: Channel<Msg>,
        _address: &str,
        port: u32,
        _origin_address: &str,
        _origin_port: u32,
        reply: ChannelOpenHandle,
        _: &mut client::Session,
    ) -> Result<()> {
        if let Some(forward) = self.settings.forwards.iter().find(|forward| u32::from(forward.port) == port) {
            tokio::spawn(relay(channel, reply, TcpStream::connect(forward.destination.clone())));
        }
        Ok(())
    }

    async fn disconnected(&mut self, reason: DisconnectReason<Failure>) -> Result<()> {
        let error = match reason {
            DisconnectReason::ReceivedDisconnect(info) => {
                TransportError::Connection(format!("the host hung up: {}", printable(info.message.as_bytes()))).into()
            }
            DisconnectReason::Error(error) => error,
        };
        self.last_words.get_or_init(|| error.clone());
        Err(error)
    }
}

async fn relay<S: AsyncRead + AsyncWrite + Unpin>(
    channel: Channel<Msg>,
    reply: ChannelOpenHandle,
    connecting: impl Future<Output = io::Result<S>>,
) {
    let Ok(mut stream) = connecting.await else { return reply.reject(ChannelOpenFailure::ConnectFailed).await };
    reply.accept().await;
    copy_bidirectional(&mut channel.into_stream(), &mut stream).await.ok();
}

impl From<russh::Error> for TransportError {
    fn from(error: russh::Error) -> Self {
        use russh::Error::*;
        Self::Connection(match error {
            NoCommonAlgo { kind, theirs, .. } => format!(
                "the host accepts no {kind:?} algorithm that brine has and the ssh config allows. It offers {}",
                printable(theirs.join(",").as_bytes())
            ),
            Version => failure::NO_SSH_SERVER.into(),
            KeepaliveTimeout => failure::SILENT.into(),
            IO(error) if !is_hang_up(&error) => error.to_string(),
            IO(_) | Disconnect | HUP | SendError | RecvError => failure::CLOSED.into(),
            other => printable(other.to_string().as_bytes()),
        })
    }
}

impl From<russh::Error> for Failure {
    fn from(error: russh::Error) -> Self {
        use russh::Error::*;
        let lacks = |need: &str| Some(Remedy::OpenSsh(need.into()));
        let remedy = match &error {
            IO(error) if is_hang_up(error) => Some(Remedy::TryAgain),
            Disconnect | HUP => Some(Remedy::TryAgain),
            NoCommonAlgo { .. } | UnknownAlgo => lacks("the host's algorithms"),
            SshEncoding(_) | Utf8(_) => lacks("a way to read the host's banner, which is not UTF-8"),
            Version | Kex | KexInit | SshKey(_) | Keys(_) | Inconsistent => lacks("a way to talk to this server"),
            _ => None,
        };
        Self { error: error.into(), remedy }
    }
}

fn is_hang_up(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset | io::ErrorKind::BrokenPipe)
}
