//! Public and private keys.

use brine_data::Value;
use brine_wire::{CallError, Context, Result, fail};
use sha1::{Digest, Sha1};

use super::bundle::{self, Encoding, Pkcs12};
use super::der::{self, Der};
use super::openssl::Openssl;
use super::{key_of, pem};
use crate::Probe;

const RSA: &str = "1.2.840.113549.1.1.1";
const ALGORITHMS: [(&str, &str); 5] = [
    ("rsa", RSA),
    ("rsa", "1.2.840.113549.1.1.10"),
    ("ec", "1.2.840.10045.2.1"),
    ("ed25519", "1.3.101.112"),
    ("ed448", "1.3.101.113"),
];

/// A `SubjectPublicKeyInfo`.
#[derive(Clone, PartialEq, Eq)]
pub struct PublicKey(pub Vec<u8>);

impl PublicKey {
    pub fn read(value: Der) -> Option<Self> {
        value.at(0)?.kind()?;
        value.at(1)?.having(der::BITS)?;
        Some(Self(value.whole.into()))
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (bytes, _) = pem::unwrap(bytes, pem::PUBLIC_KEY)?;
        let value = Der::read(&bytes)?;
        if value.at(0)?.tag != der::INTEGER {
            return Self::read(value);
        }
        // PKCS #1 has only the two numbers of an RSA key.
        let [_, exponent] = value.items()[..] else { return None };
        exponent.having(der::INTEGER)?;
        let algorithm = der::sequence(&[&der::oid(RSA).ok()?, &der::NULL]);
        Some(Self(der::sequence(&[&algorithm, &der::wrap(der::BITS, &[&[0], value.whole].concat())])))
    }

    pub fn load(argument: &str, value: &Value) -> Result<Self> {
        Self::parse(&pem::load(argument, value)?).ok_or_else(|| pem::not_a("public key", argument, value))
    }

    pub fn algorithm(&self) -> Option<&'static str> {
        key_of(&ALGORITHMS, &Der::read(&self.0)?.at(0)?.kind()?)
    }

    fn bits(&self) -> &[u8] {
        Der::read(&self.0).and_then(|value| value.at(1)?.bits()).unwrap_or_default()
    }

    /// Edwards curves have no size to choose.
    pub fn size(&self) -> Option<u32> {
        match self.algorithm()? {
            "rsa" => {
                let modulus = Der::read(self.bits())?.at(0)?.magnitude();
                Some(modulus.len() as u32 * 8 - modulus.first()?.leading_zeros())
            }
            "ec" => {
                let (form, point) = self.bits().split_first()?;
                let coordinates = if *form == 4 { 2 } else { 1 };
                // P-521 is the one curve in use that does not fill its bytes.
                Some((point.len() as u32 * 8 / coordinates).min(521))
            }
            _ => None,
        }
    }

    /// As RFC 5280 derives it.
    pub fn identifier(&self) -> Vec<u8> {
        Sha1::digest(self.bits()).to_vec()
    }

    pub fn pem(&self) -> String {
        pem::text(pem::PUBLIC_KEY, &self.0)
    }
}

/// The kind of key that is to be made.
pub struct KeyKind {
    pub algorithm: String,
    pub size: Option<u32>,
}

impl KeyKind {
    pub fn new(algorithm: String, size: Option<u32>) -> Result<Self> {
        let size = match (algorithm.as_str(), size) {
            ("rsa", None) => Some(2048),
            ("ec", None) => Some(256),
            ("rsa", Some(2048 | 3072 | 4096)) | ("ec", Some(256 | 384 | 521)) | ("ed25519" | "ed448", None) => size,
            ("rsa", _) => fail!("RSA key size must be either 2048, 3072 or 4096 bits."),
            ("ec", _) => fail!("EC key size must be either 256, 384 or 521 bits."),
            ("ed25519" | "ed448", _) => fail!("keysize is an invalid parameter for {algorithm}"),
            _ => fail!("algo must be rsa, ec, ed25519 or ed448, not '{algorithm}'"),
        };
        Ok(Self { algorithm, size })
    }
}

#[derive(Clone)]
pub struct PrivateKey {
    /// PKCS #8, in the clear.
    pub pem: Vec<u8>,
    pub public: PublicKey,
}

/// What was found where a private key should be.
pub enum Opened {
    Key {
        key: PrivateKey,
        encoding: Encoding,
        was_encrypted: bool,
    },
    /// The passphrase is wrong, or missing.
    Locked,
    NoKey,
}

impl PrivateKey {
    pub fn generate(probe: &Probe, kind: &KeyKind) -> Result<Self> {
        let openssl = Openssl::new(probe, &["genpkey", "-algorithm", &kind.algorithm.to_ascii_uppercase()]);
        let openssl = match (kind.algorithm.as_str(), kind.size) {
            ("rsa", Some(size)) => openssl.args(&["-pkeyopt", &format!("rsa_keygen_bits:{size}")]),
            (_, Some(size)) => openssl.args(&["-pkeyopt", &format!("ec_paramgen_curve:P-{size}")]),
            (_, None) => openssl,
        };
        Self::from_pem(probe, openssl.output(b"", "make a key")?)
    }

    pub fn from_pem(probe: &Probe, pem: Vec<u8>) -> Result<Self> {
        let public = Openssl::new(probe, &["pkey", "-pubout"]).output(&pem, "read a private key")?;
        Ok(Self { pem, public: PublicKey::parse(&public).context(|| "openssl gave no public key")? })
    }

    /// A key that is not encrypted opens whatever the passphrase.
    pub fn open(probe: &Probe, bytes: &[u8], passphrase: Option<&str>) -> Result<Opened> {
        if bundle::is_pkcs12(bytes) {
            return Self::open_pkcs12(probe, bytes, passphrase);
        }
        let block = pem::blocks(bytes).into_iter().find(|block| block.label.ends_with(pem::PRIVATE_KEY));
        let (input, encoding, was_encrypted) = match (block, Der::read(bytes).and_then(|key| key.at(0))) {
            (Some(block), _) => {
                let is_encrypted = block.label.starts_with("ENCRYPTED") || !block.headers.is_empty();
                (block.text().into_bytes(), Encoding::Pem, is_encrypted)
            }
            (None, Some(first)) if first.tag == der::INTEGER => (bytes.into(), Encoding::Der, false),
            (None, Some(first)) if first.kind().is_some() => {
                (pem::text("ENCRYPTED PRIVATE KEY", bytes).into_bytes(), Encoding::Der, true)
            }
            _ => return Ok(Opened::NoKey),
        };

        let form = if encoding == Encoding::Der && !was_encrypted { "DER" } else { "PEM" };
        let opened =
            Openssl::new(probe, &["pkey", "-inform", form]).passphrase("-passin", passphrase).attempt(&input)?;
        match (opened.success(), was_encrypted) {
            (true, _) => Ok(Opened::Key { key: Self::from_pem(probe, opened.stdout)?, encoding, was_encrypted }),
            (false, true) => Ok(Opened::Locked),
            (false, false) => Ok(Opened::NoKey),
        }
    }

    fn open_pkcs12(probe: &Probe, bytes: &[u8], passphrase: Option<&str>) -> Result<Opened> {
        let (opened, was_encrypted) = match Pkcs12::open(probe, bytes, passphrase)? {
            None if passphrase.is_some() => (Pkcs12::open(probe, bytes, None)?, false),
            opened => (opened, passphrase.is_some()),
        };
        Ok(match opened {
            Some(Pkcs12 { key: Some(key), .. }) => Opened::Key { key, encoding: Encoding::Pkcs12, was_encrypted },
            Some(_) => Opened::NoKey,
            None => Opened::Locked,
        })
    }

    pub fn load(probe: &Probe, argument: &str, value: &Value, passphrase: Option<&str>) -> Result<Self> {
        match Self::open(probe, &pem::load(argument, value)?, passphrase)? {
            Opened::Key { key, .. } => Ok(key),
            Opened::Locked => Err(locked(argument, passphrase)),
            Opened::NoKey => Err(pem::not_a("private key", argument, value)),
        }
    }

    pub fn encode(&self, probe: &Probe, encoding: Encoding, passphrase: Option<&str>, legacy: bool) -> Result<Vec<u8>> {
        if encoding == Encoding::Pkcs12 {
            let alone = Pkcs12 { key: Some(self.clone()), certificates: Vec::new(), friendly_name: None };
            return alone.encode(probe, passphrase, legacy);
        }
        let text = match passphrase {
            Some(_) => Openssl::new(probe, &["pkcs8", "-topk8", "-v2", "aes-256-cbc"])
                .passphrase("-passout", passphrase)
                .output(&self.pem, "encrypt a key")?,
            None => self.pem.clone(),
        };
        if encoding == Encoding::Pem {
            return Ok(text);
        }
        Ok(pem::unwrap(&text, pem::PRIVATE_KEY).context(|| "openssl gave no private key")?.0)
    }
}

pub fn locked(argument: &str, passphrase: Option<&str>) -> CallError {
    match passphrase {
        Some(_) => CallError::failed(format_args!("{argument}: Bad decrypt - is the password correct?")),
        None => CallError::failed(format_args!("{argument} is encrypted. Please provide a password.")),
    }
}
