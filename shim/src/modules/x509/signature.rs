//! The envelope that certificates, requests and revocation lists share: what is signed, how, and the signature.

use brine_wire::{Context, Result, fail};

use super::der::{self, Der};
use super::key::{PrivateKey, PublicKey};
use super::openssl::{self, INPUT, Openssl};
use super::{key_of, pem};
use crate::Probe;

struct Scheme {
    key: &'static str,
    digest: &'static str,
    oid: &'static str,
    /// What Salt calls it, where it has a name for it.
    name: &'static str,
}

const fn scheme(key: &'static str, digest: &'static str, oid: &'static str, name: &'static str) -> Scheme {
    Scheme { key, digest, oid, name }
}

/// Its digest is among its parameters. It is read, and never written.
const PSS: &str = "1.2.840.113549.1.1.10";
const PSS_DIGESTS: [(&str, &str); 3] =
    [("sha256", "2.16.840.1.101.3.4.2.1"), ("sha384", "2.16.840.1.101.3.4.2.2"), ("sha512", "2.16.840.1.101.3.4.2.3")];

const SCHEMES: [Scheme; 24] = [
    scheme("rsa", "md5", "1.2.840.113549.1.1.4", "md5WithRSAEncryption"),
    scheme("rsa", "sha1", "1.2.840.113549.1.1.5", "sha1WithRSAEncryption"),
    scheme("rsa", "sha224", "1.2.840.113549.1.1.14", "sha224WithRSAEncryption"),
    scheme("rsa", "sha256", "1.2.840.113549.1.1.11", "sha256WithRSAEncryption"),
    scheme("rsa", "sha384", "1.2.840.113549.1.1.12", "sha384WithRSAEncryption"),
    scheme("rsa", "sha512", "1.2.840.113549.1.1.13", "sha512WithRSAEncryption"),
    scheme("rsa", "sha512_224", "1.2.840.113549.1.1.15", ""),
    scheme("rsa", "sha512_256", "1.2.840.113549.1.1.16", ""),
    scheme("rsa", "sha3_224", "2.16.840.1.101.3.4.3.13", ""),
    scheme("rsa", "sha3_256", "2.16.840.1.101.3.4.3.14", ""),
    scheme("rsa", "sha3_384", "2.16.840.1.101.3.4.3.15", ""),
    scheme("rsa", "sha3_512", "2.16.840.1.101.3.4.3.16", ""),
    scheme("rsa", "pss", PSS, "rsassaPss"),
    scheme("ec", "sha1", "1.2.840.10045.4.1", "ecdsa-with-SHA1"),
    scheme("ec", "sha224", "1.2.840.10045.4.3.1", "ecdsa-with-SHA224"),
    scheme("ec", "sha256", "1.2.840.10045.4.3.2", "ecdsa-with-SHA256"),
    scheme("ec", "sha384", "1.2.840.10045.4.3.3", "ecdsa-with-SHA384"),
    scheme("ec", "sha512", "1.2.840.10045.4.3.4", "ecdsa-with-SHA512"),
    scheme("ec", "sha3_224", "2.16.840.1.101.3.4.3.9", ""),
    scheme("ec", "sha3_256", "2.16.840.1.101.3.4.3.10", ""),
    scheme("ec", "sha3_384", "2.16.840.1.101.3.4.3.11", ""),
    scheme("ec", "sha3_512", "2.16.840.1.101.3.4.3.12", ""),
    scheme("ed25519", "", "1.3.101.112", "ed25519"),
    scheme("ed448", "", "1.3.101.113", "ed448"),
];

/// How a key is to sign.
#[derive(Clone, Copy)]
pub struct Method(&'static Scheme);

impl Method {
    /// Edwards curves bring their own digest.
    pub fn new(key: &PublicKey, digest: &str) -> Result<Self> {
        let digest = digest.to_ascii_lowercase();
        let algorithm = key.algorithm().context(|| "only an rsa, ec, ed25519 or ed448 key can sign")?;
        let choices =
            || SCHEMES.iter().filter(|scheme| scheme.key == algorithm && !matches!(scheme.digest, "md5" | "pss"));
        match choices().find(|scheme| scheme.digest.is_empty() || scheme.digest == digest) {
            Some(scheme) => Ok(Self(scheme)),
            None => {
                let valid = Vec::from_iter(choices().map(|scheme| scheme.digest)).join(", ");
                fail!("Invalid value '{digest}' for digest. Valid: {valid}")
            }
        }
    }

    pub fn encode(self) -> Result<Vec<u8>> {
        let parameters: &[u8] = if self.0.key == "rsa" { &der::NULL } else { &[] };
        Ok(der::sequence(&[&der::oid(self.0.oid)?, parameters]))
    }

    /// Whether `signed` has another digest than this would give it.
    pub fn changes_digest_of(self, signed: &Signed) -> bool {
        let old = signed.digest();
        !old.is_empty() && !self.0.digest.is_empty() && old != self.0.digest
    }

    /// Returns the whole envelope.
    pub fn sign(self, probe: &Probe, key: &PrivateKey, content: &[u8]) -> Result<Vec<u8>> {
        let openssl = match self.0.digest {
            "" => Openssl::new(probe, &["pkeyutl", "-sign", "-rawin", "-inkey", INPUT, "-in"]),
            digest => Openssl::new(probe, &["dgst", &option_for(digest), "-sign", INPUT]),
        };
        let signature = openssl.file(content)?.output(&key.pem, "sign")?;
        Ok(der::sequence(&[content, &self.encode()?, &der::wrap(der::BITS, &[&[0], &signature[..]].concat())]))
    }
}

fn option_for(digest: &str) -> String {
    format!("-{}", digest.replace('_', "-"))
}

#[derive(Clone)]
pub struct Signed {
    pub der: Vec<u8>,
    /// It was read from PEM.
    pub is_pem: bool,
}

impl Signed {
    /// From DER, or from the first PEM block whose label ends so.
    pub fn parse(bytes: &[u8], label: &str) -> Option<Self> {
        let (bytes, is_pem) = pem::unwrap(bytes, label)?;
        let envelope = Der::read(&bytes)?;
        envelope.at(1)?.kind()?;
        envelope.at(2)?.having(der::BITS)?;
        Some(Self { der: envelope.whole.into(), is_pem })
    }

    fn part(&self, position: usize) -> Option<Der<'_>> {
        Der::read(&self.der)?.at(position)
    }

    pub fn content(&self) -> Option<Der<'_>> {
        self.part(0)
    }

    fn oid(&self) -> String {
        self.part(1).and_then(Der::kind).unwrap_or_default()
    }

    fn scheme(&self) -> Option<&'static Scheme> {
        let oid = self.oid();
        SCHEMES.iter().find(|scheme| scheme.oid == oid)
    }

    pub fn algorithm_name(&self) -> String {
        self.scheme().filter(|scheme| !scheme.name.is_empty()).map_or_else(|| self.oid(), |scheme| scheme.name.into())
    }

    /// Empty where it has none, or an unknown one.
    fn digest(&self) -> &'static str {
        let of_pss = || key_of(&PSS_DIGESTS, &self.part(1)?.at(1)?.find(der::group(0))?.at(0)?.kind()?);
        match self.scheme() {
            Some(scheme) if scheme.oid == PSS => of_pss().unwrap_or("sha1"),
            Some(scheme) => scheme.digest,
            None => "",
        }
    }

    pub fn is_signed_by(&self, probe: &Probe, key: &PublicKey) -> Result<bool> {
        let scheme = self.scheme().filter(|scheme| Some(scheme.key) == key.algorithm());
        let (Some(scheme), Some(content), Some(signature)) = (scheme, self.content(), self.part(2).and_then(Der::bits))
        else {
            return Ok(false);
        };
        let padding: &[&str] = if scheme.oid == PSS { &["-sigopt", "rsa_padding_mode:pss"] } else { &[] };
        let openssl = match self.digest() {
            "" => Openssl::new(probe, &["pkeyutl", "-verify", "-rawin", "-pubin", "-inkey", INPUT, "-sigfile"])
                .file(signature)?
                .args(&["-in"]),
            digest => Openssl::new(probe, &["dgst", &option_for(digest), "-verify", INPUT])
                .args(padding)
                .args(&["-signature"])
                .file(signature)?,
        };
        let output = openssl.file(content.whole)?.attempt(key.pem().as_bytes())?;
        // Its status is 1 for a wrong signature and for any other trouble.
        let said = (output.text() + &output.error_text()).to_ascii_lowercase();
        if said.contains("verification failure") || said.contains("error verifying data") {
            return Ok(false);
        }
        openssl::checked(output, "check a signature").map(|_| true)
    }
}
