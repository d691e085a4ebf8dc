//! What the built-in client offers a server, in its order of preference.

use std::sync::Arc;

use russh::client;
use russh::keys::Algorithm;
use russh::{Preferred, kex};

use super::config::Config;
use super::settings::Settings;
use super::trust::Verifier;

pub const CLIENT_ID: &str = concat!("SSH-2.0-brine_", env!("CARGO_PKG_VERSION"));

/// GCM comes first: with AES instructions it is the fastest by far.
const CIPHERS: &str =
    "aes256-gcm@openssh.com,aes128-gcm@openssh.com,chacha20-poly1305@openssh.com,aes256-ctr,aes192-ctr,aes128-ctr";
/// An sshd too old for ML-KEM does curve25519 in portable code, which takes it 3 ms longer than P-256.
const KEY_EXCHANGES: &str = "mlkem768x25519-sha256,ecdh-sha2-nistp256,curve25519-sha256,\
    curve25519-sha256@libssh.org,ecdh-sha2-nistp384,ecdh-sha2-nistp521,\
    diffie-hellman-group-exchange-sha256,diffie-hellman-group16-sha512,diffie-hellman-group14-sha256";
const MACS: &str = "hmac-sha2-256-etm@openssh.com,hmac-sha2-512-etm@openssh.com,hmac-sha2-256,hmac-sha2-512,hmac-sha1";
const HOST_KEYS: &str =
    "ssh-ed25519,ecdsa-sha2-nistp256,ecdsa-sha2-nistp384,ecdsa-sha2-nistp521,rsa-sha2-512,rsa-sha2-256";

/// The names that the ssh config allows.
pub struct Allowed {
    ciphers: Vec<russh::cipher::Name>,
    key_exchanges: Vec<kex::Name>,
    macs: Vec<russh::mac::Name>,
    host_keys: Vec<Algorithm>,
    host_certificates: Vec<Algorithm>,
}

impl Allowed {
    pub fn new(config: &Config) -> Self {
        let names = |keyword, ours| ordered(ours, config.get(keyword).unwrap_or(ours));
        let host_keys: Vec<Algorithm> = names("hostkeyalgorithms", HOST_KEYS).filter_map(host_key_algorithm).collect();
        Self {
            ciphers: names("ciphers", CIPHERS).filter_map(|name| name.try_into().ok()).collect(),
            key_exchanges: names("kexalgorithms", KEY_EXCHANGES).filter_map(|name| name.try_into().ok()).collect(),
            macs: names("macs", MACS).filter_map(|name| name.try_into().ok()).collect(),
            host_certificates: config
                .get("hostkeyalgorithms")
                .map_or_else(|| host_keys.clone(), certificate_algorithms),
            host_keys,
        }
    }

    pub fn leaves_no_choice(&self) -> bool {
        let has_host_key = !self.host_keys.is_empty() || !self.host_certificates.is_empty();
        self.ciphers.is_empty() || self.key_exchanges.is_empty() || !has_host_key
    }
}

fn host_key_algorithm(name: &str) -> Option<Algorithm> {
    Algorithm::new(name).ok().filter(|known| Preferred::DEFAULT.key.contains(known))
}

/// The algorithms whose certificates a `HostKeyAlgorithms` list names.
fn certificate_algorithms(list: &str) -> Vec<Algorithm> {
    list.split(',')
        .filter_map(|name| name.strip_suffix("-cert-v01@openssh.com"))
        .filter_map(host_key_algorithm)
        .collect()
}

/// The allowed names, with those that brine prefers first.
fn ordered<'a>(ours: &'a str, allowed: &'a str) -> impl Iterator<Item = &'a str> {
    let mut names: Vec<&str> = allowed.split(',').collect();
    names.sort_by_key(|name| ours.split(',').position(|our| our == *name).unwrap_or(usize::MAX));
    names.into_iter()
}

pub fn client_config(settings: &Settings, verifier: &Verifier) -> Arc<client::Config> {
    let allowed = &settings.algorithms;
    let extensions = [kex::EXTENSION_SUPPORT_AS_CLIENT, kex::EXTENSION_OPENSSH_STRICT_KEX_AS_CLIENT];
    let mut host_keys = allowed.host_keys.clone();
    verifier.put_known_types_first(&mut host_keys);

    let mut config = client::Config::default();
    config.client_id = russh::SshId::Standard(CLIENT_ID.into());
    config.preferred.cipher = allowed.ciphers.clone().into();
    config.preferred.kex = [&allowed.key_exchanges[..], &extensions].concat().into();
    config.preferred.mac = allowed.macs.clone().into();
    config.preferred.key = host_keys.into();
    if verifier.knows_authority() {
        config.preferred.host_key_certificates = allowed.host_certificates.clone().into();
    }
    // A bastion carries one channel for each host behind it.
    config.max_channels = 1 << 16;
    if let Some(keepalive) = settings.keepalive {
        config.keepalive_interval = Some(keepalive.interval);
        config.keepalive_max = keepalive.count_max;
    }
    Arc::new(config)
}
