//! The formats of files, some of which hold a certificate with its chain and its key.

use brine_data::Value;
use brine_macros::Params;
use brine_wire::{Context, FromArg, Result, fail};

use super::certificate::Certificate;
use super::der::{self, Der};
use super::key::{self, PrivateKey};
use super::openssl::{self, INPUT, Openssl};
use super::pem;
use crate::Probe;

const PKCS7: &str = "PKCS7";
const PKCS7_DATA: &str = "1.2.840.113549.1.7.1";
const PKCS7_SIGNED: &str = "1.2.840.113549.1.7.2";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Der,
    Pem,
    Pkcs12,
    Pkcs7Der,
    Pkcs7Pem,
}

impl Encoding {
    const ALL: [Self; 5] = [Self::Der, Self::Pem, Self::Pkcs12, Self::Pkcs7Der, Self::Pkcs7Pem];

    pub fn name(self) -> &'static str {
        match self {
            Self::Der => "der",
            Self::Pem => "pem",
            Self::Pkcs12 => "pkcs12",
            Self::Pkcs7Der => "pkcs7_der",
            Self::Pkcs7Pem => "pkcs7_pem",
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Pem | Self::Pkcs7Pem)
    }

    /// For a request or a revocation list.
    pub fn plain(self) -> Result<Self> {
        if !matches!(self, Self::Der | Self::Pem) {
            fail!("Invalid value '{}' for encoding. Valid: der, pem", self.name());
        }
        Ok(self)
    }

    pub fn for_key(self) -> Result<Self> {
        if matches!(self, Self::Pkcs7Der | Self::Pkcs7Pem) {
            fail!("Invalid value '{}' for encoding. Valid: der, pem, pkcs12", self.name());
        }
        Ok(self)
    }

    pub fn wrap(self, label: &str, der: &[u8]) -> Vec<u8> {
        if self.is_text() { pem::text(label, der).into() } else { der.into() }
    }
}

impl FromArg for Encoding {
    fn from_arg(value: Value) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|encoding| Some(encoding.name()) == value.as_str());
        found.ok_or_else(|| "der, pem, pkcs7_der, pkcs7_pem or pkcs12".into())
    }
}

/// A certificate as a file has it.
pub struct Bundle {
    pub certificate: Certificate,
    pub chain: Vec<Certificate>,
    pub encoding: Encoding,
    /// The lower byte of each of its UTF-16 units, or else UTF-8: OpenSSL 3.0 prints the first.
    friendly_name: Option<Vec<u8>>,
}

/// What was found where a certificate should be.
pub enum Found {
    Bundle(Box<Bundle>),
    Locked,
    Nothing,
}

impl Bundle {
    pub fn open(probe: &Probe, bytes: &[u8], passphrase: Option<&str>) -> Result<Found> {
        let blocks = pem::blocks(bytes);
        let mut friendly_name = None;
        let (mut certificates, encoding) = if is_pkcs12(bytes) {
            let Some(opened) = Pkcs12::open(probe, bytes, passphrase)? else { return Ok(Found::Locked) };
            friendly_name = opened.friendly_name;
            (opened.certificates, Encoding::Pkcs12)
        } else if let Some(block) = blocks.iter().find(|block| block.label == PKCS7) {
            (block.bytes().and_then(|bytes| in_pkcs7(&bytes)).unwrap_or_default(), Encoding::Pkcs7Pem)
        } else if let Some(certificates) = in_pkcs7(bytes) {
            (certificates, Encoding::Pkcs7Der)
        } else if blocks.is_empty() {
            (Vec::from_iter(Certificate::parse(bytes)), Encoding::Der)
        } else {
            (in_pem(bytes), Encoding::Pem)
        };
        if certificates.is_empty() {
            return Ok(Found::Nothing);
        }
        let certificate = certificates.remove(0);
        Ok(Found::Bundle(Box::new(Self { certificate, chain: certificates, encoding, friendly_name })))
    }

    pub fn load(probe: &Probe, argument: &str, value: &Value) -> Result<Self> {
        match Self::open(probe, &pem::load(argument, value)?, None)? {
            Found::Bundle(bundle) => Ok(*bundle),
            Found::Locked => Err(key::locked(argument, None)),
            Found::Nothing => Err(pem::not_a("certificate", argument, value)),
        }
    }

    pub fn has_friendly_name(&self, name: Option<&str>) -> bool {
        let (Some(found), Some(name)) = (&self.friendly_name, name) else {
            return self.friendly_name.is_none() && name.is_none();
        };
        found == name.as_bytes() || found.iter().copied().eq(name.encode_utf16().map(|unit| unit as u8))
    }
}

fn in_pem(bytes: &[u8]) -> Vec<Certificate> {
    let blocks = pem::blocks(bytes).into_iter().filter(|block| block.label.ends_with(pem::CERTIFICATE));
    blocks.filter_map(|block| Certificate::parse(&block.bytes()?)).collect()
}

fn in_pkcs7(bytes: &[u8]) -> Option<Vec<Certificate>> {
    let outer = Der::read(bytes).filter(|outer| outer.kind().as_deref() == Some(PKCS7_SIGNED))?;
    let certificates = outer.at(1)?.at(0)?.find(der::group(0))?.items();
    certificates.iter().map(|certificate| Certificate::parse(certificate.whole)).collect()
}

/// Signed data with no content and no signer.
fn pkcs7(certificates: &[Certificate]) -> Result<Vec<u8>> {
    let none = der::wrap(der::SET, &[]);
    let all = Vec::from_iter(certificates.iter().map(|certificate| &certificate.signed.der[..])).concat();
    let content = der::sequence(&[&der::oid(PKCS7_DATA)?]);
    let signed =
        der::sequence(&[&der::number(der::INTEGER, 1), &none, &content, &der::wrap(der::group(0), &all), &none]);
    Ok(der::sequence(&[&der::oid(PKCS7_SIGNED)?, &der::wrap(der::group(0), &signed)]))
}

/// How a certificate is to be written.
#[derive(Clone, Params)]
pub struct Packing {
    #[default("pem")]
    pub encoding: Encoding,
    append_certs: Vec<Value>,
    pkcs12_passphrase: Option<String>,
    #[default(false)]
    pkcs12_encryption_compat: bool,
    pkcs12_friendlyname: Option<String>,
}

impl Packing {
    pub fn passphrase(&self) -> Option<&str> {
        self.pkcs12_passphrase.as_deref().filter(|text| !text.is_empty())
    }

    pub fn friendly_name(&self) -> Option<&str> {
        self.pkcs12_friendlyname.as_deref().filter(|text| !text.is_empty())
    }

    /// Checks that it can be written so, and returns the certificates that are to follow it.
    pub fn chain(&self, probe: &Probe, key: Option<&PrivateKey>) -> Result<Vec<Certificate>> {
        if self.encoding == Encoding::Der && !self.append_certs.is_empty() {
            fail!("Cannot encode a certificate chain in DER");
        }
        if self.encoding == Encoding::Pkcs12 && key.is_none() {
            fail!("Creating a PKCS12-encoded certificate without embedded private key is unsupported");
        }
        self.append_certs.iter().map(|value| Certificate::load(probe, "append_certs", value)).collect()
    }

    pub fn pack(&self, probe: &Probe, certificate: Certificate, key: Option<&PrivateKey>) -> Result<Vec<u8>> {
        let mut certificates = self.chain(probe, key)?;
        certificates.insert(0, certificate);
        match self.encoding {
            Encoding::Der => Ok(certificates.remove(0).signed.der),
            Encoding::Pem => Ok(Vec::from_iter(certificates.iter().map(Certificate::pem)).join("\n").into()),
            Encoding::Pkcs7Der | Encoding::Pkcs7Pem => Ok(self.encoding.wrap(PKCS7, &pkcs7(&certificates)?)),
            Encoding::Pkcs12 => {
                let friendly_name = self.friendly_name().map(Vec::from);
                let all = Pkcs12 { key: key.cloned(), certificates, friendly_name };
                all.encode(probe, self.passphrase(), self.pkcs12_encryption_compat)
            }
        }
    }
}

/// By its version, 3. Other programs write it with lengths that DER forbids.
pub fn is_pkcs12(bytes: &[u8]) -> bool {
    let [der::SEQUENCE, length @ 0x80..=0x84, rest @ ..] = bytes else { return false };
    rest.get(usize::from(length & 0x7f)..).is_some_and(|body| body.starts_with(&[der::INTEGER, 1, 3, der::SEQUENCE]))
}

pub struct Pkcs12 {
    pub key: Option<PrivateKey>,
    /// That of the key comes first.
    pub certificates: Vec<Certificate>,
    pub friendly_name: Option<Vec<u8>>,
}

impl Pkcs12 {
    /// `None` if the passphrase is wrong.
    pub fn open(probe: &Probe, bytes: &[u8], passphrase: Option<&str>) -> Result<Option<Self>> {
        let output = Openssl::new(probe, &["pkcs12", "-nodes"]).passphrase("-passin", passphrase).attempt(bytes)?;
        if output.error_text().contains("invalid password") {
            return Ok(None);
        }
        let listing = openssl::checked(output, "read PKCS #12")?;
        let key = pem::blocks(&listing).into_iter().find(|block| block.label == pem::PRIVATE_KEY);
        let key = key.map(|block| PrivateKey::from_pem(probe, block.text().into())).transpose()?;

        let mut certificates = in_pem(&listing);
        let own = certificates.iter().position(|one| key.as_ref().is_some_and(|key| key.public == one.key));
        if let Some(own) = own {
            certificates[..=own].rotate_right(1);
        }
        let mut lines = listing.split(|byte| *byte == b'\n');
        let friendly_name = lines.find_map(|line| line.strip_prefix(b"    friendlyName: ")).map(Vec::from);
        Ok(Some(Self { key, certificates, friendly_name }))
    }

    /// `legacy` chooses the ciphers that old systems read.
    pub fn encode(&self, probe: &Probe, passphrase: Option<&str>, legacy: bool) -> Result<Vec<u8>> {
        let key = self.key.as_ref().context(|| "PKCS #12 needs a private key")?;
        let (cipher, mac) = match (passphrase, legacy) {
            (None, _) => ("NONE", "sha256"),
            (Some(_), true) => ("PBE-SHA1-3DES", "sha1"),
            (Some(_), false) => ("AES-256-CBC", "sha256"),
        };
        let mut openssl = Openssl::new(probe, &["pkcs12", "-export", "-inkey", INPUT, "-macalg", mac])
            .args(&["-keypbe", cipher, "-certpbe", cipher])
            .passphrase("-passout", passphrase);
        if let Some(name) = &self.friendly_name {
            openssl = openssl.args(&["-name", &String::from_utf8_lossy(name)]);
        }
        openssl = if self.certificates.is_empty() {
            openssl.args(&["-nocerts"])
        } else {
            openssl.args(&["-in"]).file(String::from_iter(self.certificates.iter().map(Certificate::pem)).as_bytes())?
        };
        openssl.output(&key.pem, "write PKCS #12")
    }
}
