//! Certificates: those that exist, and those that arguments describe.

use std::path::Path;

use brine_data::{Dict, Value};
use brine_wire::{Context, Result, fail};

use super::bundle::Bundle;
use super::der::{self, Der};
use super::extensions::{self, Extensions, Keys};
use super::key::{PrivateKey, PublicKey};
use super::name::Name;
use super::pem;
use super::request::Request;
use super::signature::{Method, Signed};
use super::spec::Spec;
use super::time::Time;
use crate::host::files::Access;
use crate::host::os;
use crate::{Host, Probe};

/// RFC 5280 allows no more.
const SERIAL_BYTES: usize = 20;

#[derive(Clone)]
pub struct Certificate {
    pub signed: Signed,
    pub version: i128,
    pub serial: Vec<u8>,
    pub issuer: Name,
    pub not_before: Time,
    pub not_after: Time,
    pub subject: Name,
    pub key: PublicKey,
    pub extensions: Extensions,
}

impl Certificate {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let signed = Signed::parse(bytes, pem::CERTIFICATE)?;
        let content = signed.content()?;
        let version = content.find(der::group(0));
        let items = content.items();
        let [serial, _, issuer, validity, subject, key, ..] = items[usize::from(version.is_some())..] else {
            return None;
        };
        Some(Self {
            version: version.map_or(Some(0), |version| version.at(0)?.number())?.checked_add(1)?,
            serial: serial.having(der::INTEGER)?.magnitude().into(),
            issuer: Name::read(issuer)?,
            not_before: Time::read(validity.at(0)?)?,
            not_after: Time::read(validity.at(1)?)?,
            subject: Name::read(subject)?,
            key: PublicKey::read(key)?,
            extensions: Extensions::read(content.find(der::group(3)).and_then(|list| Der::read(list.body)))?,
            signed: signed.clone(),
        })
    }

    pub fn load(probe: &Probe, argument: &str, value: &Value) -> Result<Self> {
        Ok(Bundle::load(probe, argument, value)?.certificate)
    }

    pub fn pem(&self) -> String {
        pem::text(pem::CERTIFICATE, &self.signed.der)
    }

    pub fn expires_within(&self, days: f64) -> Result<bool> {
        Ok(self.not_after <= Time::in_days(days)?)
    }

    pub fn check_signing_key(&self, key: &PrivateKey) -> Result<()> {
        if self.key != key.public {
            fail!("Signing private key does not match the certificate's public key");
        }
        Ok(())
    }
}

/// A whole number, or text in hex.
pub fn serial_number(value: &Value) -> Result<Vec<u8>> {
    let bytes = match value {
        Value::Int(number) if *number >= 0 => Some(number.to_be_bytes().into()),
        Value::Bytes(bytes) => Some(bytes.clone()),
        other => hex::decode(other.to_string().replace(':', "")).ok(),
    };
    let serial = bytes.as_deref().map(der::without_zeros).unwrap_or_default();
    if matches!(serial, [] | [0]) || serial.len() > SERIAL_BYTES {
        fail!("the serial_number '{value}' is neither a positive number nor up to {SERIAL_BYTES} bytes in hex");
    }
    Ok(serial.into())
}

/// A certificate that is yet to be signed.
pub struct Draft {
    /// With its policy applied.
    pub spec: Spec,
    /// There is none where it signs itself.
    pub authority: Option<Certificate>,
    /// There is none where another host signs.
    signer: Option<PrivateKey>,
    method: Method,
    pub key: PublicKey,
    /// The other half of `key`, where this host has it.
    pub private_key: Option<PrivateKey>,
    pub request: Option<Request>,
    subject: Name,
    serial: Option<Vec<u8>>,
    not_before: Option<Time>,
    not_after: Option<Time>,
    extensions: Extensions,
}

impl Draft {
    /// For this host to sign.
    pub fn local(probe: &Probe, spec: Spec) -> Result<Self> {
        let signer = spec.private_key(probe, "signing_private_key")?;
        let signer = signer.context(|| "Creating a certificate locally at least requires a signing private key.")?;
        Self::new(probe, spec, Some(signer))
    }

    pub fn new(probe: &Probe, spec: Spec, signer: Option<PrivateKey>) -> Result<Self> {
        let authority =
            spec.get("signing_cert").map(|value| Certificate::load(probe, "signing_cert", value)).transpose()?;
        let request = spec.get("csr").map(|value| Request::load("csr", value)).transpose()?;
        let mut private_key = spec.private_key(probe, "private_key")?;
        let named_key = match (&private_key, spec.get("public_key")) {
            (Some(key), _) => Some(key.public.clone()),
            (None, Some(value)) if spec.get("signing_private_key") == Some(value) => {
                signer.as_ref().map(|signer| signer.public.clone())
            }
            (None, Some(value)) => Some(PublicKey::load("public_key", value)?),
            (None, None) => request.as_ref().map(|request| request.key.clone()),
        };

        let key = match (&authority, &signer) {
            (Some(authority), signer) => {
                signer.as_ref().map(|signer| authority.check_signing_key(signer)).transpose()?;
                named_key.context(|| "a certificate with a signing_cert needs a public_key, a private_key or a csr")?
            }
            (None, Some(signer)) if named_key.as_ref().is_none_or(|key| *key == signer.public) => {
                private_key = Some(signer.clone());
                signer.public.clone()
            }
            (None, _) => fail!("a certificate for another key than the signing_private_key needs a signing_cert"),
        };

        let keys = Keys { subject: &key, issuer: authority.as_ref() };
        let mut extensions = Extensions::given(&spec.0, extensions::CERTIFICATE, &keys)?;
        if let Some(request) = &request {
            extensions.adopt(&request.extensions, &spec.0);
        }
        let time_under = |key: &str| spec.get(key).map(|value| Time::given(key, value)).transpose();
        let draft = Self {
            method: Method::new(authority.as_ref().map_or(&key, |authority| &authority.key), &spec.digest())?,
            subject: spec.subject()?,
            serial: spec.get("serial_number").map(serial_number).transpose()?,
            not_before: time_under("not_before")?,
            not_after: time_under("not_after")?,
            spec,
            authority,
            signer,
            key,
            private_key,
            request,
            extensions,
        };
        draft.validity()?;
        Ok(draft)
    }

    fn issuer(&self) -> &Name {
        self.authority.as_ref().map_or(&self.subject, |authority| &authority.subject)
    }

    /// If it were signed now.
    pub fn validity(&self) -> Result<(Time, Time)> {
        let start = self.not_before.map_or_else(Time::now, Ok)?;
        let end = self.not_after.map_or_else(|| Time::in_days(self.spec.days_valid()?), Ok)?;
        if end < start {
            fail!("the certificate would end on {}, before it begins", end.shown());
        }
        Ok((start, end))
    }

    /// The reasons to sign it in place of `old`, but for its age.
    pub fn changes_from(&self, probe: &Probe, old: &Certificate) -> Result<Dict> {
        let mut changes = Dict::new();
        if self.method.changes_digest_of(&old.signed) {
            changes.insert("digest", self.spec.digest());
        }
        let fixed_terms = [
            ("serial_number", self.serial.as_ref().is_some_and(|serial| *serial != old.serial)),
            ("not_before", self.not_before.is_some_and(|time| time != old.not_before)),
            ("not_after", self.not_after.is_some_and(|time| time != old.not_after)),
        ];
        for (key, differs) in fixed_terms {
            if differs {
                changes.insert(key, self.spec.get(key));
            }
        }
        if self.key != old.key {
            changes.insert("private_key", true);
        }
        if let Some(authority) = &self.authority
            && !old.signed.is_signed_by(probe, &authority.key)?
        {
            changes.insert("signing_private_key", true);
        }
        for (key, new, old) in
            [("subject_name", &self.subject, &old.subject), ("issuer_name", self.issuer(), &old.issuer)]
        {
            if new.text() != old.text() {
                changes.insert(key, new.text());
            }
        }
        if let Some(extensions) = self.extensions.changes_from(&old.extensions) {
            changes.insert("extensions", extensions);
        }
        Ok(changes)
    }

    pub fn sign(&self, host: &Host) -> Result<Certificate> {
        const VERSION_3: u128 = 2;
        let signer = self.signer.as_ref().context(|| "there is no signing_private_key")?;
        let mut random = os::random_bytes::<SERIAL_BYTES>().context(|| "cannot get random bytes")?;
        // The highest bit would make it a byte longer.
        random[0] >>= 1;
        let (start, end) = self.validity()?;
        let content = der::sequence(&[
            &der::wrap(der::group(0), &der::number(der::INTEGER, VERSION_3)),
            &der::unsigned(der::INTEGER, self.serial.as_deref().unwrap_or(&random)),
            &self.method.encode()?,
            &self.issuer().0,
            &der::sequence(&[&start.encode(), &end.encode()]),
            &self.subject.0,
            &self.key.0,
            &self.extensions.encode(Some(der::group(3)))?,
        ]);
        let signed = self.method.sign(host, signer, &content)?;
        let certificate = Certificate::parse(&signed).context(|| "the new certificate cannot be read")?;
        self.keep_copy(host, &certificate)?;
        Ok(certificate)
    }

    fn keep_copy(&self, host: &Host, certificate: &Certificate) -> Result<()> {
        let Some(folder) = self.spec.text("copypath") else { return Ok(()) };
        let mut name = format!("{}.crt", hex::encode(&certificate.serial).trim_start_matches('0'));
        if let Some(common) = certificate.subject.get("CN").filter(|_| self.spec.0.flag("prepend_cn")) {
            // Another host may have chosen it.
            name = format!("{}-{name}", common.replace('/', "_"));
        }
        let written = host.write_file(&Path::new(&folder).join(name), certificate.pem(), Access::mode(0o600));
        written.map_err(|error| error.within("copypath"))
    }
}
