//! Certificate signing requests, as in PKCS #10.

use brine_data::{Dict, Value};
use brine_macros::Params;
use brine_wire::Result;

use super::der;
use super::extensions::{self, Extensions, Keys};
use super::key::{PrivateKey, PublicKey};
use super::name::Name;
use super::pem;
use super::signature::{Method, Signed};
use super::spec::Spec;
use crate::Probe;

const EXTENSION_REQUEST: &str = "1.2.840.113549.1.9.14";

pub struct Request {
    pub signed: Signed,
    /// Salt's first `x509` module wrote a version that does not exist.
    pub has_valid_version: bool,
    pub subject: Name,
    pub key: PublicKey,
    pub extensions: Extensions,
}

impl Request {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let signed = Signed::parse(bytes, pem::REQUEST)?;
        let content = signed.content()?;
        let attributes = content.find(der::group(0)).map(der::Der::items).unwrap_or_default();
        let asked = attributes.into_iter().find(|attribute| attribute.kind().as_deref() == Some(EXTENSION_REQUEST));
        Some(Self {
            has_valid_version: content.at(0)?.having(der::INTEGER)?.number()? == 0,
            subject: Name::read(content.at(1)?)?,
            key: PublicKey::read(content.at(2)?)?,
            extensions: Extensions::read(asked.and_then(|attribute| attribute.at(1)?.at(0)))?,
            signed: signed.clone(),
        })
    }

    pub fn load(argument: &str, value: &Value) -> Result<Self> {
        Self::parse(&pem::load(argument, value)?).ok_or_else(|| pem::not_a("signing request", argument, value))
    }
}

/// Who signs a request, and how.
#[derive(Params)]
pub struct Requester {
    private_key: Value,
    private_key_passphrase: Option<String>,
    #[default("sha256")]
    digest: String,
}

/// A request that is yet to be signed.
pub struct RequestDraft {
    key: PrivateKey,
    digest: String,
    method: Method,
    subject: Name,
    extensions: Extensions,
}

impl RequestDraft {
    pub fn new(probe: &Probe, requester: &Requester, spec: &Spec) -> Result<Self> {
        let key = PrivateKey::load(
            probe,
            "private_key",
            &requester.private_key,
            requester.private_key_passphrase.as_deref(),
        )?;
        // There it is under its old name.
        let digest = spec.text("digest").unwrap_or_else(|| requester.digest.clone());
        let keys = Keys { subject: &key.public, issuer: None };
        Ok(Self {
            method: Method::new(&key.public, &digest)?,
            subject: spec.subject()?,
            extensions: Extensions::given(&spec.0, extensions::REQUEST, &keys)?,
            digest,
            key,
        })
    }

    pub fn changes_from(&self, old: &Request) -> Dict {
        let mut changes = Dict::new();
        if self.method.changes_digest_of(&old.signed) {
            changes.insert("digest", &self.digest);
        }
        if self.key.public != old.key {
            changes.insert("private_key", true);
        }
        if self.subject.text() != old.subject.text() {
            changes.insert("subject_name", self.subject.text());
        }
        if let Some(extensions) = self.extensions.changes_from(&old.extensions) {
            changes.insert("extensions", extensions);
        }
        changes
    }

    pub fn sign(&self, probe: &Probe) -> Result<Vec<u8>> {
        let mut attributes = self.extensions.encode(Some(der::SET))?;
        if !attributes.is_empty() {
            attributes = der::sequence(&[&der::oid(EXTENSION_REQUEST)?, &attributes]);
        }
        let attributes = der::wrap(der::group(0), &attributes);
        let content = der::sequence(&[&der::number(der::INTEGER, 0), &self.subject.0, &self.key.public.0, &attributes]);
        self.method.sign(probe, &self.key, &content)
    }
}
