//! Reading and verifying. Each argument is a path on the host, or PEM, hex or base64.

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::Result;
use md5::Md5;
use sha1::{Digest, Sha1};
use sha2::Sha256;

use super::super::bundle::{Bundle, Found};
use super::super::certificate::Certificate;
use super::super::key::{self, Opened, PrivateKey, PublicKey};
use super::super::name::Name;
use super::super::request::Request;
use super::super::revocation::RevocationList;
use super::super::time::Time;
use super::super::{colon_hex, pem};
use super::pem_files;
use crate::Probe;
use crate::registry::module;

module!(Function "x509": read_certificate, read_certificates, read_csr, read_crl, expires, expired, will_expire, get_public_key, get_private_key_size, verify_private_key, verify_signature, verify_crl);

/// `role` is `subject` or `issuer`.
fn name_facts(role: &str, name: &Name) -> Dict {
    let mut hash = Sha1::digest(&name.0)[..4].to_vec();
    hash.reverse();
    dict! { role => name.attributes(), format!("{role}_hash") => colon_hex(&hash), format!("{role}_str") => name.text() }
}

/// Return what a certificate says.
#[function(reads_only)]
fn read_certificate(probe: &Probe, certificate: Value) -> Result<Dict> {
    let certificate = Certificate::load(probe, "certificate", &certificate)?;
    let bytes = &certificate.signed.der;
    let mut facts = dict! {
        "version" => Value::Int(certificate.version),
        "key_size" => certificate.key.size(),
        "key_type" => certificate.key.algorithm(),
        "serial_number" => colon_hex(&certificate.serial),
        "fingerprints" => dict! {
            "sha1" => colon_hex(&Sha1::digest(bytes)),
            "sha256" => colon_hex(&Sha256::digest(bytes)),
            "md5" => colon_hex(&Md5::digest(bytes)),
        },
        "not_before" => certificate.not_before.shown(),
        "not_after" => certificate.not_after.shown(),
        "public_key" => certificate.key.pem(),
        "extensions" => certificate.extensions.shown(),
        "signature_algorithm" => certificate.signed.algorithm_name(),
    };
    facts.extend(name_facts("subject", &certificate.subject));
    facts.extend(name_facts("issuer", &certificate.issuer));
    Ok(facts)
}

/// Return what each certificate says whose path a glob matches.
#[function(reads_only)]
fn read_certificates(probe: &Probe, glob_path: PathBuf) -> Result<Dict> {
    pem_files::each_file(&glob_path, &|path| read_certificate(probe, path.clone()).map(Value::from))
}

/// Return what a signing request says.
#[function(reads_only)]
fn read_csr(csr: Value) -> Result<Dict> {
    let request = Request::load("csr", &csr)?;
    let mut facts = dict! {
        "key_size" => request.key.size(),
        "key_type" => request.key.algorithm(),
        "public_key_hash" => colon_hex(&request.key.identifier()),
        "extensions" => request.extensions.shown(),
    };
    facts.extend(name_facts("subject", &request.subject));
    Ok(facts)
}

/// Return what a revocation list says.
#[function(reads_only)]
fn read_crl(crl: Value) -> Result<Dict> {
    let list = RevocationList::load("crl", &crl)?;
    let mut revoked = Dict::new();
    for entry in &list.entries {
        let facts =
            dict! { "revocation_date" => entry.date.map(Time::shown), "extensions" => entry.extensions.shown() };
        revoked.insert(colon_hex(&entry.serial).replace(':', ""), facts);
    }
    Ok(dict! {
        "issuer" => list.issuer.attributes(),
        "last_update" => list.last_update.shown(),
        "next_update" => list.next_update.map(Time::shown),
        "revoked_certificates" => revoked,
        "extensions" => list.extensions.shown(),
        "signature_algorithm" => list.signed.algorithm_name(),
    })
}

/// Return whether a certificate will have expired in so many days.
#[function(reads_only)]
fn expires(probe: &Probe, certificate: Value, #[default(0)] days: f64) -> Result<bool> {
    Certificate::load(probe, "certificate", &certificate)?.expires_within(days)
}

fn expiry(probe: &Probe, given: &Value, key: &str, days: f64) -> Result<Dict> {
    let certificate = Certificate::load(probe, "certificate", given)?;
    let mut facts = dict! {
        "path" => given.as_str().filter(|path| Path::new(path).is_file()),
        "cn" => certificate.subject.get("CN"),
        key => certificate.expires_within(days)?,
    };
    facts.retain(|_, value| !value.is_none());
    Ok(facts)
}

/// Return whether a certificate has expired, with its path and common name.
#[function(reads_only)]
fn expired(probe: &Probe, certificate: Value) -> Result<Dict> {
    expiry(probe, &certificate, "expired", 0.0)
}

/// Return whether a certificate will have expired in so many days, with its path and common name.
#[function(reads_only)]
fn will_expire(probe: &Probe, certificate: Value, days: i32) -> Result<Dict> {
    let mut facts = expiry(probe, &certificate, "will_expire", days.into())?;
    facts.insert("check_days", days);
    Ok(facts)
}

/// That of a key, a certificate or a request.
fn public_key_in(probe: &Probe, argument: &str, value: &Value, passphrase: Option<&str>) -> Result<PublicKey> {
    let bytes = pem::load(argument, value)?;
    if let Some(key) = PublicKey::parse(&bytes).or_else(|| Some(Request::parse(&bytes)?.key)) {
        return Ok(key);
    }
    if let Found::Bundle(bundle) = Bundle::open(probe, &bytes, passphrase)? {
        return Ok(bundle.certificate.key);
    }
    match PrivateKey::open(probe, &bytes, passphrase)? {
        Opened::Key { key, .. } => Ok(key.public),
        Opened::Locked => Err(key::locked(argument, passphrase)),
        Opened::NoKey => Err(pem::not_a("key, certificate or signing request", argument, value)),
    }
}

/// Return the public key of a private key, a certificate or a signing request, in PEM.
#[function(reads_only, ignores(asObj))]
fn get_public_key(probe: &Probe, key: Value, passphrase: Option<String>) -> Result<String> {
    Ok(public_key_in(probe, "key", &key, passphrase.as_deref())?.pem())
}

/// Return the size of a private key in bits, or None for an Edwards curve.
#[function(reads_only)]
fn get_private_key_size(probe: &Probe, private_key: Value, passphrase: Option<String>) -> Result<Option<u32>> {
    Ok(PrivateKey::load(probe, "private_key", &private_key, passphrase.as_deref())?.public.size())
}

/// Return whether a private key belongs to a public key, a certificate or a signing request.
#[function(reads_only)]
fn verify_private_key(
    probe: &Probe,
    private_key: Value,
    public_key: Value,
    passphrase: Option<String>,
) -> Result<bool> {
    let private = PrivateKey::load(probe, "private_key", &private_key, passphrase.as_deref())?;
    Ok(private.public == public_key_in(probe, "public_key", &public_key, None)?)
}

/// Return whether a certificate was signed with a key, which by default is its own.
#[function(reads_only)]
fn verify_signature(
    probe: &Probe,
    certificate: Value,
    signing_pub_key: Option<Value>,
    signing_pub_key_passphrase: Option<String>,
) -> Result<bool> {
    let certificate = Certificate::load(probe, "certificate", &certificate)?;
    let key = match signing_pub_key {
        Some(key) => public_key_in(probe, "signing_pub_key", &key, signing_pub_key_passphrase.as_deref())?,
        None => certificate.key,
    };
    certificate.signed.is_signed_by(probe, &key)
}

/// Return whether a revocation list was signed with the key of a certificate.
#[function(reads_only)]
fn verify_crl(probe: &Probe, crl: Value, cert: Value) -> Result<bool> {
    RevocationList::load("crl", &crl)?.signed.is_signed_by(probe, &public_key_in(probe, "cert", &cert, None)?)
}
