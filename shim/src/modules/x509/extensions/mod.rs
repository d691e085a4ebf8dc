//! The extensions of certificates, requests, revocation lists and their entries.

mod read;
mod write;

use brine_data::{Dict, Value, dict};
use brine_wire::Result;

use super::der::{self, Der};
pub use write::Keys;

/// Where an extension may stand, as bits.
pub const CERTIFICATE: u8 = 1;
/// What a request may ask for. The rest of a certificate's is for its issuer to say.
pub const REQUEST: u8 = 2;
pub const LIST: u8 = 4;
pub const ENTRY: u8 = 8;

struct Kind {
    /// The argument.
    key: &'static str,
    oid: &'static str,
    places: u8,
}

const fn kind(key: &'static str, oid: &'static str, places: u8) -> Kind {
    Kind { key, oid, places }
}

/// In the order in which a certificate gets them.
const KINDS: [Kind; 24] = [
    kind("basicConstraints", "2.5.29.19", CERTIFICATE | REQUEST),
    kind("keyUsage", "2.5.29.15", CERTIFICATE | REQUEST),
    kind("extendedKeyUsage", "2.5.29.37", CERTIFICATE | REQUEST),
    kind("subjectKeyIdentifier", "2.5.29.14", CERTIFICATE | REQUEST),
    kind("authorityKeyIdentifier", "2.5.29.35", CERTIFICATE | LIST),
    kind("issuerAltName", "2.5.29.18", CERTIFICATE | LIST),
    kind("authorityInfoAccess", "1.3.6.1.5.5.7.1.1", CERTIFICATE | LIST),
    kind("subjectAltName", "2.5.29.17", CERTIFICATE | REQUEST),
    kind("crlDistributionPoints", "2.5.29.31", CERTIFICATE),
    kind("issuingDistributionPoint", "2.5.29.28", LIST),
    kind("certificatePolicies", "2.5.29.32", CERTIFICATE | REQUEST),
    kind("policyConstraints", "2.5.29.36", CERTIFICATE | REQUEST),
    kind("inhibitAnyPolicy", "2.5.29.54", CERTIFICATE | REQUEST),
    kind("nameConstraints", "2.5.29.30", CERTIFICATE | REQUEST),
    kind("noCheck", "1.3.6.1.5.5.7.48.1.5", CERTIFICATE | REQUEST),
    kind("tlsfeature", "1.3.6.1.5.5.7.1.24", CERTIFICATE | REQUEST),
    kind("nsComment", "", CERTIFICATE | REQUEST),
    kind("nsCertType", "", CERTIFICATE | REQUEST),
    kind("cRLNumber", "2.5.29.20", LIST),
    kind("deltaCRLIndicator", "2.5.29.27", LIST),
    kind("freshestCRL", "2.5.29.46", LIST),
    kind("certificateIssuer", "2.5.29.29", ENTRY),
    kind("CRLReason", "2.5.29.21", ENTRY),
    kind("invalidityDate", "2.5.29.24", ENTRY),
];

/// Where `changes` has another name than the argument.
const REPORTED_AS: [(&str, &str); 3] =
    [("crlDistributionPoints", "cRLDistributionPoints"), ("noCheck", "OCSPNoCheck"), ("tlsfeature", "TLSFeature")];

/// By their bits.
const KEY_USAGES: [&str; 9] = [
    "digitalSignature",
    "nonRepudiation",
    "keyEncipherment",
    "dataEncipherment",
    "keyAgreement",
    "keyCertSign",
    "cRLSign",
    "encipherOnly",
    "decipherOnly",
];

const PURPOSES: [(&str, &str); 14] = [
    ("serverAuth", "1.3.6.1.5.5.7.3.1"),
    ("clientAuth", "1.3.6.1.5.5.7.3.2"),
    ("codeSigning", "1.3.6.1.5.5.7.3.3"),
    ("emailProtection", "1.3.6.1.5.5.7.3.4"),
    ("timeStamping", "1.3.6.1.5.5.7.3.8"),
    ("OCSPSigning", "1.3.6.1.5.5.7.3.9"),
    ("ipsecIKE", "1.3.6.1.5.5.7.3.17"),
    ("pkInitKDC", "1.3.6.1.5.2.3.5"),
    ("msSmartcardLogin", "1.3.6.1.4.1.311.20.2.2"),
    ("msCodeInd", "1.3.6.1.4.1.311.2.1.21"),
    ("msCodeCom", "1.3.6.1.4.1.311.2.1.22"),
    ("msCTLSign", "1.3.6.1.4.1.311.10.3.1"),
    ("msEFS", "1.3.6.1.4.1.311.10.3.4"),
    ("anyExtendedKeyUsage", "2.5.29.37.0"),
];

const ACCESS_METHODS: [(&str, &str); 3] =
    [("OCSP", "1.3.6.1.5.5.7.48.1"), ("caIssuers", "1.3.6.1.5.5.7.48.2"), ("caRepository", "1.3.6.1.5.5.7.48.5")];

/// Why a certificate was revoked, by its code.
const REASONS: [&str; 11] = [
    "unspecified",
    "keyCompromise",
    "cACompromise",
    "affiliationChanged",
    "superseded",
    "cessationOfOperation",
    "certificateHold",
    "",
    "removeFromCRL",
    "privilegeWithdrawn",
    "aACompromise",
];

/// The same, by their bits in a distribution point.
const REASON_BITS: [&str; 9] =
    ["", REASONS[1], REASONS[2], REASONS[3], REASONS[4], REASONS[5], REASONS[6], REASONS[9], REASONS[10]];

const TLS_FEATURES: [(&str, &str); 2] = [("status_request", "5"), ("status_request_v2", "17")];

/// The switches of an issuing distribution point, with their tags.
const SCOPES: [(&str, u8); 4] = [("onlyuser", 1), ("onlyCA", 2), ("indirectCRL", 4), ("onlyAA", 5)];

pub fn for_certificates() -> impl Iterator<Item = &'static str> {
    KINDS.iter().filter(|kind| kind.places & CERTIFICATE != 0).map(|kind| kind.key)
}

pub fn may_stand_in(place: u8, key: &Value) -> bool {
    KINDS.iter().any(|kind| key == kind.key && kind.places & place != 0)
}

#[derive(Clone, PartialEq, Eq)]
struct Extension {
    oid: String,
    is_critical: bool,
    value: Vec<u8>,
}

impl Extension {
    fn kind(&self) -> Option<&'static Kind> {
        KINDS.iter().find(|kind| kind.oid == self.oid)
    }

    fn reported_name(&self) -> Value {
        let key = self.kind().map_or(self.oid.as_str(), |kind| kind.key);
        super::value_for(&REPORTED_AS, key).unwrap_or(key).into()
    }
}

#[derive(Clone, Default)]
pub struct Extensions(Vec<Extension>);

impl Extensions {
    /// `list` is absent where there are none.
    pub fn read(list: Option<Der>) -> Option<Self> {
        let read_one = |one: Der| {
            let is_critical = one.find(der::BOOLEAN).is_some_and(|flag| flag.body != [0]);
            Some(Extension { oid: one.kind()?, is_critical, value: one.find(der::OCTETS)?.body.into() })
        };
        list.map(Der::items).unwrap_or_default().into_iter().map(read_one).collect::<Option<_>>().map(Self)
    }

    /// From those of the arguments that name an extension for this place.
    pub fn given(arguments: &Dict, place: u8, keys: &Keys) -> Result<Self> {
        let mut all = Vec::new();
        for kind in KINDS.iter().filter(|kind| kind.places & place != 0) {
            let is_on = |value: &&Value| !matches!(value, Value::None | Value::Bool(false));
            let Some(given) = arguments.get(kind.key).filter(is_on) else { continue };
            let (value, is_critical) = write::encode(kind.key, given, keys).map_err(|error| error.within(kind.key))?;
            all.push(Extension { oid: kind.oid.into(), is_critical, value });
        }
        Ok(Self(all))
    }

    /// Adds what a request asks for, unless the arguments have a word on it.
    pub fn adopt(&mut self, asked: &Self, arguments: &Dict) {
        let is_free = |kind: &Kind| kind.places & REQUEST != 0 && !arguments.contains_key(kind.key);
        for kind in KINDS.iter().filter(|kind| is_free(kind)) {
            self.0.extend(asked.with_oid(kind.oid).cloned());
        }
    }

    fn with_oid(&self, oid: &str) -> Option<&Extension> {
        self.0.iter().find(|one| one.oid == oid)
    }

    pub fn value(&self, key: &str) -> Option<Der<'_>> {
        Der::read(&self.with_oid(KINDS.iter().find(|kind| kind.key == key)?.oid)?.value)
    }

    /// The list within `tag`, or bare without one. An empty list is left out.
    pub fn encode(&self, tag: Option<u8>) -> Result<Vec<u8>> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        let mut body = Vec::new();
        for one in &self.0 {
            let critical = if one.is_critical { der::wrap(der::BOOLEAN, &der::TRUE) } else { Vec::new() };
            body.extend(der::sequence(&[&der::oid(&one.oid)?, &critical, &der::wrap(der::OCTETS, &one.value)]));
        }
        let list = der::wrap(der::SEQUENCE, &body);
        Ok(match tag {
            Some(tag) => der::wrap(tag, &list),
            None => list,
        })
    }

    /// Those that Salt knows, as it shows them.
    pub fn shown(&self) -> Dict {
        let mut all = Dict::new();
        for kind in &KINDS {
            let Some(one) = self.with_oid(kind.oid) else { continue };
            let fields = Der::read(&one.value).and_then(|value| read::fields(kind.key, value));
            let mut shown = dict! { "critical" => one.is_critical };
            shown.extend(fields.unwrap_or_else(|| dict! { "value" => super::colon_hex(&one.value) }));
            all.insert(kind.key, shown);
        }
        all
    }

    /// What was added, changed and removed, if anything.
    pub fn changes_from(&self, old: &Self) -> Option<Dict> {
        let mut changes = Changes::default();
        for new in &self.0 {
            match old.with_oid(&new.oid) {
                None => changes.added.push(new.reported_name()),
                Some(old) if old != new => changes.changed.push(new.reported_name()),
                Some(_) => {}
            }
        }
        changes
            .removed
            .extend(old.0.iter().filter(|old| self.with_oid(&old.oid).is_none()).map(Extension::reported_name));
        changes.shown()
    }
}

#[derive(Default)]
pub struct Changes {
    pub added: Vec<Value>,
    pub changed: Vec<Value>,
    pub removed: Vec<Value>,
}

impl Changes {
    pub fn shown(self) -> Option<Dict> {
        let shown = dict! { "added" => self.added, "changed" => self.changed, "removed" => self.removed };
        shown.values().any(Value::is_truthy).then_some(shown)
    }
}
