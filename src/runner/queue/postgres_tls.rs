//! TLS to PostgreSQL, with the meanings that libpq gives `sslmode`.

use std::sync::Arc;

use brine_wire::{Context, Result};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::postgres::key;
use crate::config::Config;

pub fn configure(config: &Config) -> Result<(SslMode, MakeRustlsConnect)> {
    let certificates = |name: &str| {
        let read = |path| CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        config.path(&key(name))?.map(read).transpose().map_err(|error| config.refuse(&key(name), error))
    };
    if config.flag(&key("sslcrl")) {
        return Err(config.refuse(&key("sslcrl"), "brine checks no revocation list"));
    }
    let authorities = certificates("sslrootcert")?;
    let (mode, checks_issuer, checks_name) = match config.get_or::<String>(&key("sslmode"), "prefer")?.as_str() {
        "disable" => (SslMode::Disable, false, false),
        "allow" | "prefer" => (SslMode::Prefer, authorities.is_some(), false),
        "require" => (SslMode::Require, authorities.is_some(), false),
        "verify-ca" => (SslMode::Require, true, false),
        "verify-full" => (SslMode::Require, true, true),
        _ => {
            return Err(config.refuse(&key("sslmode"), "it must be disable, prefer, require, verify-ca or verify-full"));
        }
    };
    let issuers = checks_issuer.then(|| {
        let mut issuers = RootCertStore::empty();
        issuers
            .add_parsable_certificates(authorities.unwrap_or_else(|| rustls_native_certs::load_native_certs().certs));
        issuers
    });
    #[allow(
        deprecated,
        reason = "the SSH client already has ring, and a second cryptography library would double the build"
    )]
    let provider = ring::default_provider();
    let verifier = Arc::new(Verifier { issuers, checks_name, algorithms: provider.signature_verification_algorithms });
    let builder =
        ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions().context(|| "TLS")?;
    let builder = builder.dangerous().with_custom_certificate_verifier(verifier);
    let tls = match certificates("sslcert")? {
        Some(chain) => {
            let own_key = PrivateKeyDer::from_pem_file(config.path(&key("sslkey"))?.unwrap_or_default());
            builder.with_client_auth_cert(chain, own_key.context(|| key("sslkey"))?).context(|| key("sslcert"))?
        }
        None => builder.with_no_client_auth(),
    };
    Ok((mode, MakeRustlsConnect::new(tls)))
}

#[derive(Debug)]
struct Verifier {
    /// `None` where the mode asks only for encryption.
    issuers: Option<RootCertStore>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

type Checked<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Checked<ServerCertVerified> {
        if let Some(issuers) = &self.issuers {
            let certificate = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&certificate, issuers, intermediates, now, self.algorithms.all)?;
            if self.checks_name {
                verify_server_name(&certificate, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        by: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        verify_tls12_signature(message, by, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        by: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        verify_tls13_signature(message, by, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
