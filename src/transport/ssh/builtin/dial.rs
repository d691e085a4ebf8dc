//! The byte stream under an SSH connection: TCP, a ProxyCommand, or a tunnel through a bastion.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::process::Stdio;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpSocket, TcpStream, lookup_host};
use tokio::process::{Child, Command};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::transport::error::{Result, TransportError};
use crate::transport::process::Tail;
use crate::transport::ssh::failure::{Failure, REFUSED};
use crate::transport::ssh::session::Carrier;
use crate::transport::ssh::settings::Settings;
use crate::transport::ssh::{Session, timed_out};

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {
    fn after_transfer(&self) {}
}

impl Stream for TcpStream {
    /// sshd holds back its next reply until we acknowledge the last, which the kernel would put off
    /// for 40 ms. The kernel also clears this option by itself, so it is set again and again.
    #[cfg(target_os = "linux")]
    fn after_transfer(&self) {
        rustix::net::sockopt::set_tcp_quickack(self, true).ok();
    }
}

impl<R: AsyncRead + Send + Unpin, W: AsyncWrite + Send + Unpin> Stream for tokio::io::Join<R, W> {}
impl Stream for russh::ChannelStream<russh::client::Msg> {}

/// The stream, which russh keeps in a task of its own. It fails once its [`Tether`] is dropped.
pub struct Link {
    stream: Box<dyn Stream>,
    cut: Option<oneshot::Receiver<()>>,
    /// What `greet` has read, and how much of the next writes it has sent.
    read_ahead: Option<u8>,
    sent_ahead: usize,
}

/// Keeps a [`Link`], and whatever carries it, alive.
pub struct Tether {
    _cut: oneshot::Sender<()>,
    bastion: Option<Arc<Session>>,
    /// The ProxyCommand, and the task that collects its stderr.
    proxy: Option<(Child, JoinHandle<Tail>)>,
}

fn link(stream: impl Stream + 'static) -> (Link, Tether) {
    let (sender, receiver) = oneshot::channel();
    let link = Link { stream: Box::new(stream), cut: Some(receiver), read_ahead: None, sent_ahead: 0 };
    (link, Tether { _cut: sender, bastion: None, proxy: None })
}

pub async fn tcp(settings: &Settings) -> Result<(Link, Tether)> {
    let mut result = try_addresses(settings).await;
    for _ in 1..settings.attempts {
        if result.is_ok() {
            break;
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
        result = try_addresses(settings).await;
    }
    result.map(link)
}

async fn try_addresses(settings: &Settings) -> Result<TcpStream> {
    let lookup = timeout(settings.timeout, lookup_host((settings.host.as_str(), settings.port))).await;
    let addresses = lookup.map_err(|_| timed_out(settings, "resolving the name"))?.map_err(|error| {
        TransportError::Connection(format!("cannot resolve the name ({error}). Check the host in the roster"))
    })?;
    let is_allowed = |address: &SocketAddr| match settings.address_family.as_deref() {
        Some("inet") => address.is_ipv4(),
        Some("inet6") => address.is_ipv6(),
        _ => true,
    };
    let mut cause = "it has no address in the ssh config's AddressFamily".to_owned();
    for address in addresses.filter(is_allowed) {
        cause = match timeout(settings.timeout, connect(address, settings.bind_address.as_deref())).await {
            Ok(Ok(stream)) => return Ok(stream),
            Ok(Err(error)) if error.kind() == io::ErrorKind::ConnectionRefused => REFUSED.into(),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("timed out after {:?}. Check that the host is up and reachable", settings.timeout),
        };
    }
    Err(TransportError::Connection(cause))
}

async fn connect(address: SocketAddr, bind_address: Option<&str>) -> io::Result<TcpStream> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    if let Some(name) = bind_address {
        let source = lookup_host((name, 0)).await?.find(|source| source.is_ipv4() == address.is_ipv4());
        socket.bind(source.ok_or(io::ErrorKind::AddrNotAvailable)?)?;
    }
    socket.set_keepalive(true)?;
    socket.set_nodelay(true)?;
    socket.connect(address).await
}

pub fn command(command: &str) -> Result<(Link, Tether)> {
    let failed = |error: io::Error| TransportError::Connection(format!("cannot run the ProxyCommand: {error}"));
    let mut child = Command::new("/bin/sh")
        // After Ctrl-C the running states still have to finish and report.
        .args(["-c", &format!("trap '' INT; exec {command}")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .map_err(failed)?;
    let no_pipe = || failed(io::ErrorKind::BrokenPipe.into());
    let stdin = child.stdin.take().ok_or_else(no_pipe)?;
    let stdout = child.stdout.take().ok_or_else(no_pipe)?;
    let mut stderr = child.stderr.take().ok_or_else(no_pipe)?;

    let complaints = tokio::spawn(async move {
        let mut tail = Tail::default();
        tail.follow(&mut stderr).await;
        tail
    });
    let (link, tether) = link(tokio::io::join(stdout, stdin));
    Ok((link, Tether { proxy: Some((child, complaints)), ..tether }))
}

pub async fn tunnel(bastion: Arc<Session>, settings: &Settings) -> Result<(Link, Tether)> {
    let session = match &bastion.carrier {
        Carrier::BuiltIn(session) => session,
        Carrier::OpenSsh(master) => {
            let (link, tether) = command(&master.tunnel_command(settings))?;
            return Ok((link, Tether { bastion: Some(bastion), ..tether }));
        }
    };
    let channel = session.handle.channel_open_direct_tcpip(&settings.host, settings.port.into(), "127.0.0.1", 0).await;
    let channel = channel.map_err(|error| {
        let cause = match error {
            russh::Error::ChannelOpenFailure(russh::ChannelOpenFailure::ConnectFailed) => {
                "cannot reach it: the connection was refused or timed out, or the name is unknown there".into()
            }
            russh::Error::ChannelOpenFailure(_) => "refused to open a tunnel. Check its AllowTcpForwarding".into(),
            other => format!("failed: {other}"),
        };
        TransportError::Connection(format!("the jump host {} {cause}", bastion.settings.place()))
    })?;
    let (link, tether) = link(channel.into_stream());
    Ok((link, Tether { bastion: Some(bastion), ..tether }))
}

impl Tether {
    /// Adds what a ProxyCommand printed to the cause of a failed handshake.
    pub async fn explain(&mut self, failure: Failure) -> Failure {
        let Some((mut child, complaints)) = self.proxy.take() else { return failure };
        child.start_kill().ok();
        let tail = timeout(Duration::from_secs(1), complaints).await.ok().and_then(Result::ok);
        let said = tail.unwrap_or_default().text();
        match &self.bastion {
            Some(bastion) => bastion.behind_master(failure, &said),
            None => failure.behind_proxy(&said),
        }
    }
}

impl Link {
    /// Returns once the server has begun to speak. It may wait for the client's line first, so that goes ahead of russh.
    pub async fn greet(&mut self, client_id: &str) -> io::Result<()> {
        let line = format!("{client_id}\r\n");
        self.stream.write_all(line.as_bytes()).await?;
        self.sent_ahead = line.len();
        self.read_ahead = Some(self.stream.read_u8().await?);
        Ok(())
    }

    fn transfer<T>(
        &mut self,
        context: &mut Context,
        poll: impl FnOnce(Pin<&mut dyn Stream>, &mut Context) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        // A receiver must not be polled again once it is ready.
        if let Some(cut) = &mut self.cut
            && Pin::new(cut).poll(context).is_ready()
        {
            self.cut = None;
        }
        if self.cut.is_none() {
            return Poll::Ready(Err(io::ErrorKind::ConnectionAborted.into()));
        }
        let result = poll(Pin::new(&mut *self.stream), context);
        if result.is_ready() {
            self.stream.after_transfer();
        }
        result
    }
}

impl AsyncRead for Link {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let link = self.get_mut();
        if let Some(byte) = link.read_ahead.take_if(|_| buffer.remaining() > 0) {
            buffer.put_slice(&[byte]);
            return Poll::Ready(Ok(()));
        }
        link.transfer(context, |stream, context| stream.poll_read(context, buffer))
    }
}

impl AsyncWrite for Link {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let link = self.get_mut();
        if link.sent_ahead > 0 {
            let count = link.sent_ahead.min(bytes.len());
            link.sent_ahead -= count;
            return Poll::Ready(Ok(count));
        }
        link.transfer(context, |stream, context| stream.poll_write(context, bytes))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
