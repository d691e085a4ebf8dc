//! From an endpoint to a logged-in session, the way OpenSSH would get there: by the built-in client, or by the
//! system's ssh. Both go by the same settings, and fail in the same words.

mod algorithms;
mod builtin;
mod config;
mod deploy;
mod failure;
mod hop;
mod keys;
mod known_hosts;
mod openssh;
mod options;
mod sections;
mod session;
mod settings;
mod terminal;
mod tokens;
mod trust;

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use parking_lot::Mutex;

use super::error::{Result, TransportError};
use super::{Endpoint, PauseDisplay};
use crate::config::values::Transport;
use hop::Hop;
pub use openssh::{ASKPASS, askpass_main};
pub use session::Session;
use settings::Settings;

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
    has_kerberos_ticket: tokio::sync::OnceCell<bool>,
    /// How many logins have succeeded.
    logins: AtomicUsize,
    warned: Mutex<HashSet<String>>,
}

/// Targets share a connection to a jump host where all of this is the same.
#[derive(PartialEq, Eq, Hash)]
struct BastionId {
    chain: String,
    /// Its distance from the target.
    depth: usize,
    ssh_config_file: Option<PathBuf>,
    key: Option<PathBuf>,
    transport: Transport,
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
            has_kerberos_ticket: Default::default(),
            logins: Default::default(),
            warned: Default::default(),
        }
    }

    pub async fn connect(&self, endpoint: &Endpoint) -> Result<Session> {
        self.connect_hop(endpoint, 0).await
    }

    pub fn forget_failed_bastions(&self) {
        // One that is locked is being tried just now.
        self.bastions.0.lock().retain(|_, slot| !slot.try_lock().is_ok_and(|known| matches!(*known, Some(Err(_)))));
    }

    /// Each ends with the last connection that goes through it.
    pub fn release_bastions(&self) {
        self.bastions.0.lock().clear();
    }

    async fn connect_hop(&self, endpoint: &Endpoint, depth: usize) -> Result<Session> {
        let hop = Hop::new(self, endpoint, depth).await;
        let hop = hop.map_err(|error| error.at(&endpoint.host.escape_debug().to_string()))?;
        hop.connect().await.map_err(|error| error.at(&hop.settings.place()))
    }

    /// The one connection to the last host of `chain`. A failure is remembered, so that a fleet does not repeat it.
    fn bastion<'a>(
        &'a self,
        chain: &'a str,
        target: &'a Hop,
        transport: Transport,
    ) -> Pin<Box<dyn Future<Output = Result<Arc<Session>>> + Send + 'a>> {
        Box::pin(async move {
            let depth = target.depth + 1;
            if depth > MAX_JUMPS {
                let cause = format!("ProxyJump loops through {chain}; give that host `ProxyJump none`");
                return Err(TransportError::Connection(cause));
            }

            let endpoint = Endpoint { transport, ..options::last_jump(chain, target.endpoint)? };
            let slot = self.bastions.get(BastionId {
                chain: chain.into(),
                depth,
                ssh_config_file: endpoint.ssh_config_file.clone(),
                key: target.endpoint.key.clone(),
                transport,
            });
            let mut slot = slot.lock().await;
            match &*slot {
                Some(Ok(session)) if session.is_open().await => return Ok(session.clone()),
                Some(Err(error)) => return Err(error.clone()),
                _ => {}
            }
            slot.insert(self.connect_hop(&endpoint, depth).await.map(Arc::new)).clone()
        })
    }

    fn warn_once(&self, warning: String) {
        if self.warned.lock().insert(warning.clone()) {
            tracing::warn!("{warning}");
        }
    }
}

fn timed_out(settings: &Settings, stage: &str) -> TransportError {
    TransportError::Connection(format!("timed out after {:?} {stage}", settings.timeout))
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
