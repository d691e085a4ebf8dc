//! An SSH server on loopback that runs commands through /bin/sh, as the current user and in a home of its own.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use russh::keys::{Algorithm, PrivateKey, PublicKey};
use russh::server::{self, Auth, ChannelOpenHandle, Msg, Session, VerifiedPublicKey};
use russh::{Channel, ChannelId};
use tempfile::TempDir;
use tokio::io::copy;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

pub const USER: &str = "tester";
pub const PASSWORD: &str = "correct horse";

/// It stops when dropped.
pub struct Server {
    pub port: u16,
    pub host_key: PublicKey,
    _runtime: Runtime,
    home: TempDir,
}

pub fn new_key() -> PrivateKey {
    PrivateKey::random(&mut russh::keys::key::safe_rng(), Algorithm::Ed25519).unwrap()
}

impl Server {
    /// With `stand_in`, the server runs that script in place of every command that it is sent.
    pub fn start(authorized: &PublicKey, stand_in: Option<String>) -> Self {
        // brine keeps no shim in a home that the group can write.
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let home = tempfile::Builder::new().permissions(private).tempdir().unwrap();
        let host_key = new_key();
        let mut config = server::Config::default();
        config.keys = vec![host_key.clone()];
        config.auth_rejection_time = Duration::ZERO;
        let config = Arc::new(config);
        let account = Arc::new(Account { authorized: authorized.clone(), home: home.path().into(), stand_in });
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = listener.local_addr().unwrap().port();
        runtime.spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                socket.set_nodelay(true).unwrap();
                let visit = Visit { account: account.clone(), channels: HashMap::new() };
                tokio::spawn(server::run_stream(config.clone(), socket, visit));
            }
        });
        Self { port, host_key: host_key.public_key().clone(), _runtime: runtime, home }
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }
}

struct Account {
    authorized: PublicKey,
    home: PathBuf,
    stand_in: Option<String>,
}

struct Visit {
    account: Arc<Account>,
    channels: HashMap<ChannelId, Channel<Msg>>,
}

fn verdict(accepted: bool) -> Result<Auth, russh::Error> {
    let proceed_with_methods = Some([russh::MethodKind::PublicKey, russh::MethodKind::Password][..].into());
    Ok(if accepted { Auth::Accept } else { Auth::Reject { proceed_with_methods, partial_success: false } })
}

impl server::Handler for Visit {
    type Error = russh::Error;

    async fn auth_password(&mut self, user: &str, password: &str) -> Result<Auth, Self::Error> {
        verdict(user == USER && password == PASSWORD)
    }

    async fn auth_publickey(&mut self, user: &str, key: VerifiedPublicKey<'_>) -> Result<Auth, Self::Error> {
        verdict(user == USER && key.public_key.key_data() == self.account.authorized.key_data())
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        self.channels.insert(channel.id(), channel);
        reply.accept().await;
        Ok(())
    }

    async fn exec_request(&mut self, id: ChannelId, command: &[u8], session: &mut Session) -> Result<(), Self::Error> {
        let command = self.account.stand_in.clone().unwrap_or_else(|| String::from_utf8_lossy(command).into());
        tokio::spawn(run(command, self.account.home.clone(), self.channels.remove(&id).unwrap()));
        session.channel_success(id)
    }
}

async fn run(command: String, home: PathBuf, channel: Channel<Msg>) -> io::Result<()> {
    let mut child = tokio::process::Command::new("/bin/sh")
        .args(["-c", &command])
        .env("HOME", &home)
        .current_dir(&home)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let (mut reader, writer) = channel.split();
    let mut stdin = child.stdin.take().unwrap();
    tokio::spawn(async move { copy(&mut Box::pin(reader.make_reader()), &mut stdin).await });
    let mut stdout = child.stdout.take().unwrap();
    let mut stderr = child.stderr.take().unwrap();
    let mut output = Box::pin(writer.make_writer());
    let mut errors = Box::pin(writer.make_writer_ext(Some(1)));
    tokio::try_join!(copy(&mut stdout, &mut output), copy(&mut stderr, &mut errors))?;
    let status = child.wait().await?.code().map_or(255, i32::unsigned_abs);
    writer.eof().await.and(writer.exit_status(status).await).and(writer.close().await).map_err(io::Error::other)
}
