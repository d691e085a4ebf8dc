//! Requests to one server. None follows a redirect, which would take the token along.

use std::net::IpAddr;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use brine_data::{Value, json};
use brine_wire::{CallError, Context, Result, fail};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use ureq::http::{Request, Response, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use super::settings::{Server, Trust};
use crate::secret::Secret;

/// Before each further try of a read.
const PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(800)];
/// A standby that lags behind, a rate limit, or a change of leader.
const PASSING_FAULTS: [u16; 6] = [412, 429, 500, 502, 503, 504];
/// Vault's own limit on a request, and so on a secret.
const MAX_BODY: u64 = 32 << 20;

pub struct Http {
    agent: Agent,
    pub url: String,
    namespace: Option<String>,
    /// Once the server has let a request time out, the other hosts do not each wait for theirs.
    silence: OnceLock<CallError>,
}

pub struct Reply {
    pub status: u16,
    /// None where it is no JSON.
    pub body: Value,
}

impl Http {
    pub fn new(server: Server) -> Result<Self> {
        let uri: Uri = server.url.parse().context(|| "the server's URL")?;
        let is_tls = uri.scheme_str() == Some("https");
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            // A proxy could read the token of a request without TLS.
            .proxy(if is_tls && !is_loopback(&uri) { Proxy::try_from_env() } else { None })
            .timeout_connect(Some(server.connect_timeout))
            .timeout_recv_response(Some(server.read_timeout))
            .timeout_global(Some(server.connect_timeout + server.read_timeout));
        if is_tls {
            config = config.tls_config(tls(&server.trust)?);
        }
        let agent = config.build().new_agent();
        Ok(Self { agent, url: server.url, namespace: server.namespace, silence: OnceLock::new() })
    }

    /// `route` is what follows `/v1/`, and is escaped.
    pub fn get(&self, route: &str, token: &Secret) -> Result<Reply> {
        let request = || self.request(route).header("X-Vault-Token", token.expose()).body(());
        let send = || self.send(|| self.agent.run(request()?));
        for pause in PAUSES {
            match send() {
                Ok(reply) if PASSING_FAULTS.contains(&reply.status) => thread::sleep(pause),
                // The server may have closed a connection that was kept.
                Err(error) if error.errno == Some(libc::ECONNRESET) => thread::sleep(pause),
                done => return done,
            }
        }
        send()
    }

    /// It is tried once, as a login may use up its secret_id.
    pub fn post(&self, route: &str, body: &Value) -> Result<Reply> {
        let body = json::dump(body, &json::Style::default());
        let request = self.request(route).method("POST").header("Content-Type", "application/json").body(body);
        self.send(|| self.agent.run(request?))
    }

    fn request(&self, route: &str) -> ureq::http::request::Builder {
        let request = Request::get(format!("{}/v1/{route}", self.url)).header("X-Vault-Request", "true");
        match &self.namespace {
            Some(namespace) => request.header("X-Vault-Namespace", namespace),
            None => request,
        }
    }

    fn send(&self, run: impl FnOnce() -> Result<Response<Body>, ureq::Error>) -> Result<Reply> {
        if let Some(silence) = self.silence.get() {
            return Err(silence.clone());
        }
        let read = |mut response: Response<Body>| {
            let text = response.body_mut().with_config().limit(MAX_BODY).lossy_utf8(true).read_to_string()?;
            Ok(Reply { status: response.status().as_u16(), body: json::load(&text).unwrap_or_default() })
        };
        run().and_then(read).map_err(|error| self.explain(error))
    }

    fn explain(&self, error: ureq::Error) -> CallError {
        let is_timeout = matches!(error, ureq::Error::Timeout(_));
        let cause = match error {
            ureq::Error::Io(error) => CallError::from_cause(error),
            other => CallError::failed(other),
        };
        let advice = if cause.message.contains("CaUsedAsEndEntity") {
            "the server shows an authority's certificate as its own; give it one with CA:FALSE"
        } else if cause.message.contains("UnknownIssuer") {
            "name its authority's certificate in vault:server:verify, or in VAULT_CACERT"
        } else {
            "check vault:server:url or VAULT_ADDR, and that the server is up"
        };
        let message = format!("cannot reach Vault at {}: {cause}; {advice}", self.url);
        let error = cause.with_message(message);
        if is_timeout { self.silence.get_or_init(|| error).clone() } else { error }
    }
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

fn tls(trust: &Trust) -> Result<TlsConfig> {
    let authorities = authorities(trust)?;
    if authorities.is_empty() && !matches!(trust, Trust::Anyone) {
        fail!("there is no certificate to check the server's by; name a PEM file in vault:server:verify");
    }
    let authorities: Vec<_> = authorities.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    #[allow(deprecated, reason = "the SSH client already has ring, and a second library would double the build")]
    let provider = rustls::crypto::ring::default_provider();
    Ok(TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .root_certs(RootCerts::new_with_certs(&authorities))
        .disable_verification(matches!(trust, Trust::Anyone))
        .build())
}

fn authorities(trust: &Trust) -> Result<Vec<CertificateDer<'static>>> {
    match trust {
        Trust::Anyone => Ok(Vec::new()),
        Trust::System => Ok(rustls_native_certs::load_native_certs().certs),
        Trust::Pem(text) => {
            CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<_, _>>().context(|| "server:verify")
        }
        Trust::Path(folder) if folder.is_dir() => {
            Ok(rustls_native_certs::load_certs_from_paths(None, Some(folder)).certs)
        }
        Trust::Path(file) => CertificateDer::pem_file_iter(file)
            .and_then(Iterator::collect)
            .context(|| format!("cannot read the certificates in {}", file.display())),
    }
}
