//! The SSH client: from an endpoint to a logged-in session, the way OpenSSH would get there.

mod algorithms;
mod channel;
mod config;
mod deploy;
mod dial;
mod handler;
mod keys;
mod known_hosts;
mod login;
mod options;
mod sections;
mod settings;
mod terminal;
mod trust;

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use parking_lot::Mutex;
use russh::client::Handle;

use super::error::{Result, TransportError};
use super::{Endpoint, PauseDisplay};
use handler::{Handler, LastWords};
use settings::{Route, Settings};

const MAX_JUMPS: usize = 8;

/// Everything that a run does only once, however many hosts need it.
pub struct Client {
    configs: config::Configs,
    keys: keys::Keys,
    /// An agent turns connections away once about a hundred are waiting.
    agent_turns: tokio::sync::Semaphore,
    trust: Arc<trust::Store>,
    terminal: terminal::Terminal,
    bastions: Slots<BastionId, tokio::sync::Mutex<Option<Result<Arc<Session>>>>>,
}

/// Targets share a connection to a jump host where all of this is the same.
#[derive(PartialEq, Eq, Hash)]
struct BastionId {
    chain: String,
    /// Its distance from the target.
    depth: usize,
    ssh_config_file: Option<PathBuf>,
    key: Option<PathBuf>,
}

pub struct Session {
    pub settings: Arc<Settings>,
    handle: Handle<Handler>,
    last_words: LastWords,
    key_changed: Arc<AtomicBool>,
    _link: dial::Tether,
}

impl Client {
    pub fn new(pause_display: PauseDisplay) -> Self {
        Self {
            configs: Default::default(),
            keys: Default::default(),
            agent_turns: tokio::sync::Semaphore::new(64),
            trust: Default::default(),
            terminal: terminal::Terminal::new(pause_display),
            bastions: Default::default(),
        }
    }

    pub async fn connect(&self, endpoint: &Endpoint) -> Result<Session> {
        self.connect_hop(endpoint, 0).await
    }

    pub fn forget_failed_bastions(&self) {
        // One that is locked is being tried just now.
        self.bastions.0.lock().retain(|_, slot| !slot.try_lock().is_ok_and(|known| matches!(*known, Some(Err(_)))));
    }

    /// `depth` is 0 for a target, and counts the jump hosts back from there.
    async fn connect_hop(&self, endpoint: &Endpoint, depth: usize) -> Result<Session> {
        let resolve = async { Settings::new(endpoint, &*self.configs.resolve(endpoint).await?) };
        let settings = Arc::new(resolve.await.map_err(|error| error.at(&endpoint.host.escape_debug().to_string()))?);

        let establish = async {
            let mut session = self.open(endpoint, &settings, depth).await?;
            let login = login::log_in(self, &mut session, endpoint, depth > 0);
            let used_password = self.within(&settings, "logging in", login).await?;
            if used_password && endpoint.deploy_key {
                self.within(&settings, "installing the key", deploy::install_key(self, &session, endpoint)).await?;
            }
            self.within(&settings, "forwarding ports", session.forward_ports()).await?;
            Ok(session)
        };
        establish.await.map_err(|error: TransportError| error.at(&settings.place()))
    }

    /// Gets as far as an encrypted connection to a host whose key is trusted.
    async fn open(&self, endpoint: &Endpoint, settings: &Arc<Settings>, depth: usize) -> Result<Session> {
        let verifier = self.trust.verifier(settings)?;
        let config = algorithms::client_config(settings, &verifier);
        let (link, mut tether) = match &settings.route {
            Route::Direct => dial::tcp(settings).await?,
            Route::Command(command) => dial::command(command)?,
            Route::Jump(chain) => {
                let bastion = self.bastion(chain, endpoint, depth + 1).await?;
                self.within(settings, "opening a tunnel", dial::tunnel(bastion, settings)).await?
            }
        };

        let last_words = LastWords::default();
        let key_changed = verifier.key_changed.clone();
        let handler = Handler { settings: settings.clone(), verifier, last_words: last_words.clone() };
        let handshake = russh::client::connect_stream(config, link, handler);
        match self.within(settings, "waiting for the SSH handshake", handshake).await {
            Ok(handle) => Ok(Session { settings: settings.clone(), handle, last_words, key_changed, _link: tether }),
            Err(TransportError::Connection(cause)) => {
                Err(TransportError::Connection(tether.explain(last_words.get().unwrap_or(&cause)).await))
            }
            Err(error) => Err(error),
        }
    }

    /// The one connection to the last host of `chain`. A failure is remembered, so that a fleet does not repeat it.
    fn bastion<'a>(
        &'a self,
        chain: &'a str,
        target: &'a Endpoint,
        depth: usize,
    ) -> Pin<Box<dyn Future<Output = Result<Arc<Session>>> + Send + 'a>> {
        Box::pin(async move {
            if depth > MAX_JUMPS {
                let cause = format!("ProxyJump loops through {chain}; give that host `ProxyJump none`");
                return Err(TransportError::Connection(cause));
            }

            let slot = self.bastions.get(BastionId {
                chain: chain.into(),
                depth,
                ssh_config_file: target.ssh_config_file.clone(),
                key: target.key.clone(),
            });
            let mut slot = slot.lock().await;
            match &*slot {
                Some(Ok(session)) if !session.handle.is_closed() => return Ok(session.clone()),
                Some(Err(error)) => return Err(error.clone()),
                _ => {}
            }
            let session = self.connect_hop(&options::last_jump(chain, target)?, depth).await;
            slot.insert(session.map(Arc::new)).clone()
        })
    }

    /// Applies the host's timeout to one stage. Time that the user spends on a question does not count.
    async fn within<T>(&self, settings: &Settings, stage: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = std::pin::pin!(work);
        loop {
            let moment = self.terminal.moment();
            match tokio::time::timeout(settings.timeout, &mut work).await {
                Ok(result) => return result,
                Err(_) if self.terminal.asked_since(moment) => {}
                Err(_) => return Err(timed_out(settings, stage)),
            }
        }
    }
}

fn timed_out(settings: &Settings, stage: &str) -> TransportError {
    TransportError::Connection(format!("timed out after {:?} {stage}", settings.timeout))
}

impl Session {
    /// Says goodbye in the background.
    pub fn disconnect(self) {
        tokio::spawn(async move {
            let Self { handle, _link, .. } = self;
            let goodbye = async {
                handle.disconnect(russh::Disconnect::ByApplication, "", "").await.ok();
                handle.await
            };
            tokio::time::timeout(Duration::from_secs(1), goodbye).await.ok();
        });
    }

    async fn forward_ports(&self) -> Result<()> {
        for forward in &self.settings.forwards {
            if self.handle.tcpip_forward(&forward.bind, forward.port.into()).await.is_err() {
                let cause = format!("the host would not listen on port {} for a remote forward", forward.port);
                if self.settings.forwards_are_required {
                    return Err(TransportError::Connection(cause));
                }
                tracing::warn!("{}: {cause}", self.settings.place());
            }
        }
        Ok(())
    }
}

/// A shared value for each key, made on first use.
struct Slots<K, V>(Mutex<HashMap<K, Arc<V>>>);

impl<K: Eq + Hash, V: Default> Slots<K, V> {
    fn get(&self, key: K) -> Arc<V> {
        self.0.lock().entry(key).or_default().clone()
    }
}

impl<K, V> Default for Slots<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_else(|| "/".into())
}
