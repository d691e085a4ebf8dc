//! A ControlMaster: one that brine started and ends, or the user's, which it leaves as it found it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::mux::Control;
use super::{Folder, Log};
use crate::transport::ssh::options::Forward;
use crate::transport::ssh::settings::Settings;
use crate::transport::ssh::{Session, tokens};

pub struct Master {
    pub(super) address: Address,
    /// A master does not end by itself while this is open.
    hold: Control,
    /// `None` for the user's.
    own: Option<(Folder, Option<Arc<Session>>)>,
    forwards: Mutex<Vec<Forward>>,
    /// Each command watches it, and ends when it is dropped.
    pub(super) alive: watch::Sender<()>,
}

#[derive(Clone)]
pub(super) struct Address {
    pub socket: PathBuf,
    log: Option<PathBuf>,
}

impl Address {
    pub fn why_ended(&self) -> String {
        self.log.as_ref().map_or("the ControlMaster has ended".into(), |log| Log::read(log).last_words())
    }
}

impl Master {
    pub(super) async fn owned(folder: Folder, bastion: Option<Arc<Session>>) -> io::Result<Self> {
        let mut master = Self::borrowed(folder.socket()).await?;
        master.address.log = Some(folder.log());
        master.own = Some((folder, bastion));
        Ok(master)
    }

    pub(super) async fn borrowed(socket: PathBuf) -> io::Result<Self> {
        Ok(Self {
            hold: Control::open(&socket).await?,
            address: Address { socket, log: None },
            own: None,
            forwards: Mutex::default(),
            alive: watch::Sender::new(()),
        })
    }

    pub async fn is_open(&self) -> bool {
        Control::open(&self.address.socket).await.is_ok()
    }

    /// The socket, if it is the user's.
    pub fn borrowed_socket(&self) -> Option<&Path> {
        self.own.is_none().then_some(&self.address.socket)
    }

    pub async fn forward(&self, forward: &Forward) -> bool {
        // The user's master has the config's already.
        if forward.is_configured && self.own.is_none() {
            return true;
        }
        let open = async { Control::open(&self.address.socket).await?.open_forward(forward).await };
        let is_open = open.await.unwrap_or(false);
        if is_open {
            self.forwards.lock().push(forward.clone());
        }
        is_open
    }

    /// A ProxyCommand that reaches `target` through this master, and never by a login of its own.
    pub fn tunnel_command(&self, target: &Settings) -> String {
        let socket = tokens::escape(&self.address.socket.to_string_lossy());
        let destination = format!("[{}]:{}", target.host, target.port);
        shell_words::join(["ssh", "-F", "/dev/null", "-oProxyCommand=false", "-S", &socket, "-W", &destination, "jump"])
    }
}

impl Drop for Master {
    fn drop(&mut self) {
        if self.own.is_some() {
            return self.hold.end_master();
        }
        for forward in self.forwards.get_mut() {
            self.hold.close_forward(forward);
        }
    }
}
