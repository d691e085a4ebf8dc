//! A TCP connection that opens while `ssh -G` is still reading the config. The server takes about as long to start.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::task::JoinHandle;

use super::dial::{self, Link, Tether};
use crate::transport::Endpoint;
use crate::transport::error::Result;
use crate::transport::ssh::config::Config;
use crate::transport::ssh::settings::Settings;

type Dialled = Result<(Link, Tether)>;

pub struct HeadStart {
    assumed: Arc<Settings>,
    dialling: Mutex<Option<JoinHandle<Dialled>>>,
}

impl HeadStart {
    /// For a config whose text shows that it leaves the way to the host alone.
    pub fn take(endpoint: &Endpoint) -> Option<Self> {
        let assumed = Arc::new(Settings::new(endpoint, &Config::default()).ok()?);
        let settings = assumed.clone();
        let dialling = tokio::spawn(async move { dial::tcp(&settings).await });
        Some(Self { assumed, dialling: Some(dialling).into() })
    }

    /// Only once, and only if the settings of a direct route are those that were assumed.
    pub(super) async fn redeem(&self, settings: &Settings) -> Option<Dialled> {
        let dialling = self.dialling.lock().take()?;
        let is_as_assumed = (&settings.host, settings.port) == (&self.assumed.host, self.assumed.port)
            && (settings.timeout, settings.attempts) == (self.assumed.timeout, self.assumed.attempts)
            && settings.bind_address.is_none()
            && settings.address_family.as_deref().is_none_or(|family| family == "any");
        if is_as_assumed { dialling.await.ok() } else { None }
    }
}
