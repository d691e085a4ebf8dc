//! brine's own SSH client. It starts no process, and saves round trips that ssh takes.

mod channel;
mod dial;
mod handler;
mod head_start;
mod login;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use russh::client::Handle;

use super::algorithms::{CLIENT_ID, client_config};
use super::failure::Failure;
use super::hop::Hop;
use super::options::Forward;
use super::session::Carrier;
use super::settings::{Route, Settings};
use handler::{Handler, LastWords};
pub use head_start::HeadStart;

const HANDSHAKE: &str = "waiting for the SSH handshake";
/// A login takes four or five round trips, so one that is as quick as this has stayed on a fast network.
const NEAR: Duration = Duration::from_millis(70);

pub struct Session {
    settings: Arc<Settings>,
    handle: Handle<Handler>,
    last_words: LastWords,
    key_changed: Arc<AtomicBool>,
    _link: dial::Tether,
    pub is_near: bool,
}

pub async fn log_in(hop: &Hop<'_>) -> Result<super::Session, Failure> {
    let began = Instant::now();
    let mut session = open(hop).await?;
    let used_password = hop.within("logging in", login::log_in(hop, &mut session)).await?;
    session.is_near = began.elapsed() < NEAR;
    Ok(super::Session { settings: hop.settings.clone(), used_password, carrier: Carrier::BuiltIn(session) })
}

/// Gets as far as an encrypted connection to a host whose key is trusted.
async fn open(hop: &Hop<'_>) -> Result<Session, Failure> {
    let settings = &hop.settings;
    let (mut link, mut tether) = match &settings.route {
        Route::Direct
            if let Some(head_start) = &hop.head_start
                && let Some(dialled) = head_start.redeem(settings).await =>
        {
            dialled?
        }
        Route::Direct => dial::tcp(settings).await?,
        Route::Command(command) => dial::command(command)?,
        Route::Jump(chain) => {
            let bastion = hop.client.bastion(chain, hop, hop.endpoint.transport).await?;
            hop.within("opening a tunnel", dial::tunnel(bastion, settings)).await?
        }
    };

    let last_words = LastWords::default();
    let handshake = async {
        // A ProxyCommand may write the host's key to known_hosts, as FreeIPA's does before it connects.
        if matches!(settings.route, Route::Command(_)) {
            link.greet(CLIENT_ID).await.map_err(russh::Error::IO)?;
        }
        let verifier = hop.client.trust.verifier(settings)?;
        let config = client_config(settings, &verifier);
        let key_changed = verifier.key_changed.clone();
        let handler = Handler { settings: settings.clone(), verifier, last_words: last_words.clone() };
        Ok((russh::client::connect_stream(config, link, handler).await?, key_changed))
    };
    match hop.within(HANDSHAKE, handshake).await {
        Ok((handle, key_changed)) => {
            Ok(Session { settings: settings.clone(), handle, last_words, key_changed, _link: tether, is_near: false })
        }
        Err(failure) => Err(tether.explain(last_words.get().cloned().unwrap_or(failure)).await),
    }
}

impl Session {
    pub fn is_open(&self) -> bool {
        !self.handle.is_closed()
    }

    pub async fn forward(&self, forward: &Forward) -> bool {
        self.handle.tcpip_forward(&forward.bind, forward.port.into()).await.is_ok()
    }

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
}
