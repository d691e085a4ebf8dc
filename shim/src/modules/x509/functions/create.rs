//! Making keys, certificates, requests and revocation lists, and changing their encoding.

use std::path::PathBuf;

use brine_data::Value;
use brine_macros::{Params, function};
use brine_wire::{Level, Result, Signature, fail};

use super::super::authority::Signing;
use super::super::bundle::{Encoding, Packing};
use super::super::certificate::Certificate;
use super::super::key::{KeyKind, PrivateKey};
use super::super::pem;
use super::super::request::{Request, RequestDraft, Requester};
use super::super::revocation::{ListDraft, ListSpec, RevocationList};
use super::super::spec::{RequestSpec, Spec};
use super::pem_files;
use crate::host::values::given;
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "x509": create_private_key, create_certificate, create_csr, create_crl, encode_private_key, encode_certificate, encode_csr, encode_crl);

/// Text stays text, and other encodings become base64, unless the bytes are wanted.
fn returned(bytes: Vec<u8>, encoding: Encoding, raw: bool) -> Value {
    match (raw, encoding.is_text()) {
        (true, _) => Value::Bytes(bytes),
        (false, true) => Value::from_bytes(bytes),
        (false, false) => pem::base64(&bytes).into(),
    }
}

#[derive(Params)]
struct Destination {
    path: Option<PathBuf>,
    #[default(false)]
    raw: bool,
}

impl Destination {
    /// `what` is for the message; Salt has none for a key.
    fn deliver(&self, host: &Host, bytes: Vec<u8>, encoding: Encoding, what: Option<&str>) -> Result<Value> {
        let Some(path) = &self.path else { return Ok(returned(bytes, encoding, self.raw)) };
        let is_private = what.is_none() || matches!(encoding, Encoding::Pem | Encoding::Pkcs12);
        pem_files::write(host, path, &bytes, is_private)?;
        let what = if encoding == Encoding::Pem { Some("PEM") } else { what };
        Ok(what.map(|what| format!("{what} written to {}", path.display())).into())
    }
}

fn warn_of_unknown(probe: &Probe, spec: &Spec, signature: &Signature) {
    for (key, value) in &spec.unknown() {
        if !signature.knows(&key.to_string()) {
            probe.log(
                Level::Warning,
                format!("x509.{}: {}", signature.name, signature.no_effect(&key.to_string(), value, &[])),
            );
        }
    }
}

/// Make a private key, and return it or write it to `path`. `algo` is `rsa`, `ec`, `ed25519` or `ed448`.
#[function(ignores(cipher, verbose, text))]
#[expect(clippy::too_many_arguments, reason = "they are Salt's")]
fn create_private_key(
    host: &Host,
    #[default("rsa")] algo: String,
    keysize: Option<u32>,
    passphrase: Option<String>,
    #[default("pem")] encoding: Encoding,
    #[default(false)] pkcs12_encryption_compat: bool,
    #[flatten] destination: Destination,
    #[keyword] bits: Option<u32>,
) -> Result<Value> {
    let key = PrivateKey::generate(host, &KeyKind::new(algo, bits.or(keysize))?)?;
    let bytes = key.encode(host, encoding.for_key()?, given(passphrase).as_deref(), pkcs12_encryption_compat)?;
    destination.deliver(host, bytes, encoding, None)
}

/// Make a certificate, and return it or write it to `path`. The arguments are those of `x509.certificate_managed`.
#[function(aliases(create_certificate_ssh), ignores(text, version, serial_bits))]
fn create_certificate(
    host: &Host,
    #[flatten] signing: Signing,
    #[flatten] packing: Packing,
    path: Option<PathBuf>,
    #[default(true)] overwrite: bool,
    #[default(false)] raw: bool,
    #[flatten] spec: Spec,
) -> Result<Value> {
    if let Some(path) = path.as_ref().filter(|path| !overwrite && path.is_file()) {
        return Ok(format!("The file at {} exists and overwrite was set to false", path.display()).into());
    }
    warn_of_unknown(host, &spec, &create_certificate::DEFINITION.signature);
    let order = signing.order(host, spec)?;
    let key = order.draft.private_key.as_ref();
    // A mistake in these must show before anything is signed.
    packing.chain(host, key)?;
    let bytes = packing.pack(host, order.fulfil(host)?, key)?;
    Destination { path, raw }.deliver(host, bytes, packing.encoding, Some("Certificate"))
}

/// Make a certificate signing request, and return it or write it to `path`.
#[function(ignores(text, version))]
fn create_csr(
    host: &Host,
    #[flatten] requester: Requester,
    #[default("pem")] encoding: Encoding,
    #[flatten] destination: Destination,
    #[flatten] spec: RequestSpec,
) -> Result<Value> {
    warn_of_unknown(host, &spec.0, &create_csr::DEFINITION.signature);
    let signed = RequestDraft::new(host, &requester, &spec.0)?.sign(host)?;
    destination.deliver(host, encoding.plain()?.wrap(pem::REQUEST, &signed), encoding, Some("CSR"))
}

/// Make a revocation list, and return it or write it to `path`. The arguments are those of `x509.crl_managed`.
#[function(ignores(text))]
fn create_crl(host: &Host, #[flatten] spec: ListSpec, #[flatten] destination: Destination) -> Result<Value> {
    let signed = ListDraft::new(host, &spec)?.sign(host, None)?;
    destination.deliver(host, spec.encoding.plain()?.wrap(pem::REVOCATIONS, &signed), spec.encoding, Some("CRL"))
}

/// Return a private key in another encoding, or under another passphrase.
#[function(reads_only)]
fn encode_private_key(
    probe: &Probe,
    private_key: Value,
    #[default("pem")] encoding: Encoding,
    passphrase: Option<String>,
    private_key_passphrase: Option<String>,
    #[default(false)] pkcs12_encryption_compat: bool,
    #[default(false)] raw: bool,
) -> Result<Value> {
    let key = PrivateKey::load(probe, "private_key", &private_key, private_key_passphrase.as_deref())?;
    let bytes = key.encode(probe, encoding.for_key()?, given(passphrase).as_deref(), pkcs12_encryption_compat)?;
    Ok(returned(bytes, encoding, raw))
}

/// Return a certificate in another encoding. Only `pkcs12` takes a `private_key`.
#[function(reads_only)]
fn encode_certificate(
    probe: &Probe,
    certificate: Value,
    #[flatten] packing: Packing,
    #[keyword] private_key: Option<Value>,
    private_key_passphrase: Option<String>,
    #[default(false)] raw: bool,
) -> Result<Value> {
    if private_key.is_some() && packing.encoding != Encoding::Pkcs12 {
        fail!("Embedding private keys is only supported for pkcs12 encoding");
    }
    let key = private_key.map(|key| PrivateKey::load(probe, "private_key", &key, private_key_passphrase.as_deref()));
    let bytes =
        packing.pack(probe, Certificate::load(probe, "certificate", &certificate)?, key.transpose()?.as_ref())?;
    Ok(returned(bytes, packing.encoding, raw))
}

/// Return a signing request in another encoding.
#[function(reads_only)]
fn encode_csr(csr: Value, #[default("pem")] encoding: Encoding, #[default(false)] raw: bool) -> Result<Value> {
    let bytes = encoding.plain()?.wrap(pem::REQUEST, &Request::load("csr", &csr)?.signed.der);
    Ok(returned(bytes, encoding, raw))
}

/// Return a revocation list in another encoding.
#[function(reads_only)]
fn encode_crl(crl: Value, #[default("pem")] encoding: Encoding, #[default(false)] raw: bool) -> Result<Value> {
    let bytes = encoding.plain()?.wrap(pem::REVOCATIONS, &RevocationList::load("crl", &crl)?.signed.der);
    Ok(returned(bytes, encoding, raw))
}
