//! TLS to PostgreSQL, with the meanings that libpq gives `sslmode`.

use std::path::PathBuf;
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

use super::Login;
use crate::config::Located;

pub fn configure(settings: &Login<'_>) -> Result<(SslMode, MakeRustlsConnect)> {
    let revocations = settings.sslcrl.get()?;
    if revocations.value {
        return Err(revocations.refuse("brine checks no revocation list"));
    }
    let authorities = certificates(settings.sslrootcert.get()?)?;
    let sslmode = settings.sslmode.get()?;
    // As in libpq, a root certificate that is named is checked whatever the mode.
    let (mode, checks_issuer, checks_name) = match sslmode.value.as_str() {
        "disable" => (SslMode::Disable, false, false),
        "allow" | "prefer" => (SslMode::Prefer, authorities.is_some(), false),
        "require" => (SslMode::Require, authorities.is_some(), false),
        "verify-ca" => (SslMode::Require, true, false),
        "verify-full" => (SslMode::Require, true, true),
        _ => {
            return Err(sslmode.refuse("it must be disable, prefer, require, verify-ca or verify-full"));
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
    let own_certificate = settings.sslcert.get()?;
    let tls = match certificates(own_certificate)? {
        Some(chain) => {
            let key_file = settings.sslkey.get()?;
            let key = PrivateKeyDer::from_pem_file(key_file.value.clone().unwrap_or_default());
            builder.with_client_auth_cert(chain, key.context(|| key_file.key())?).context(|| own_certificate.key())?
        }
        None => builder.with_no_client_auth(),
    };
    Ok((mode, MakeRustlsConnect::new(tls)))
}

/// Those in the PEM file that a setting names, if it names one.
fn certificates(setting: &Located<Option<PathBuf>>) -> Result<Option<Vec<CertificateDer<'static>>>> {
    let Some(path) = &setting.value else { return Ok(None) };
    let read = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
    read.map(Some).map_err(|error| setting.refuse(error))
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
