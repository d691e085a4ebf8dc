//! The arguments that say what goes into a certificate or a request. They stay a mapping, because a signing policy
//! overrides them and an authority is sent them.

use brine_data::{Dict, Value};
use brine_wire::{Binder, CallError, FromArg, Kwargs, Param, Params, Result};

use super::key::PrivateKey;
use super::name::{self, Name};
use super::{extensions, value_for};
use crate::Probe;

/// What a host may choose for itself, beside its name and the extensions, where the policy is silent.
pub const TERMS: [&str; 5] = ["digest", "days_valid", "not_before", "not_after", "serial_number"];
const KEYS_AND_FILES: [&str; 9] = [
    "private_key",
    "private_key_passphrase",
    "public_key",
    "csr",
    "signing_private_key",
    "signing_private_key_passphrase",
    "signing_cert",
    "copypath",
    "prepend_cn",
];

/// The names of Salt's first `x509` module.
const OLD_NAMES: [(&str, &str); 31] = [
    ("algorithm", "digest"),
    ("commonName", "CN"),
    ("localityName", "L"),
    ("stateOrProvinceName", "ST"),
    ("organizationName", "O"),
    ("organizationUnitName", "OU"),
    ("givenName", "GN"),
    ("surname", "SN"),
    ("Email", "MAIL"),
    ("emailAddress", "MAIL"),
    ("serialNumber", "SERIALNUMBER"),
    ("issuserAltName", "issuerAltName"),
    ("X509v3 Basic Constraints", "basicConstraints"),
    ("X509v3 Key Usage", "keyUsage"),
    ("X509v3 Extended Key Usage", "extendedKeyUsage"),
    ("X509v3 Subject Key Identifier", "subjectKeyIdentifier"),
    ("X509v3 Authority Key Identifier", "authorityKeyIdentifier"),
    ("X509v3 Issuer Alternative Name", "issuerAltName"),
    ("X509v3 Subject Alternative Name", "subjectAltName"),
    ("X509v3 CRL Distribution Points", "crlDistributionPoints"),
    ("X509v3 Certificate Policies", "certificatePolicies"),
    ("X509v3 Policy Constraints", "policyConstraints"),
    ("X509v3 Inhibit Any Policy", "inhibitAnyPolicy"),
    ("X509v3 Name Constraints", "nameConstraints"),
    ("Authority Information Access", "authorityInfoAccess"),
    ("OCSP No Check", "noCheck"),
    ("TLS Feature", "tlsfeature"),
    ("Netscape Comment", "nsComment"),
    ("Netscape Certificate Type", "nsCertType"),
    ("countryName", "C"),
    ("organizationalUnitName", "OU"),
];

pub fn current_name(key: &str) -> &str {
    value_for(&OLD_NAMES, key).unwrap_or(key)
}

pub fn with_current_names(given: Dict) -> Dict {
    let mut renamed = Dict::new();
    for (key, value) in given {
        renamed.insert(current_name(&key.to_string()), value);
    }
    renamed
}

/// The arguments for the subject and the extensions.
pub fn content_keys() -> impl Iterator<Item = &'static str> {
    let attributes = name::ATTRIBUTES.iter().map(|(key, _)| *key);
    ["subject"].into_iter().chain(attributes).chain(extensions::for_certificates())
}

#[derive(Clone)]
pub struct Spec(pub Dict);

impl Spec {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key).filter(|value| !value.is_none() && value.as_str() != Some(""))
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).map(Value::to_string)
    }

    pub fn digest(&self) -> String {
        self.text("digest").unwrap_or("sha256".into())
    }

    /// Salt's default is a year.
    pub fn days_valid(&self) -> Result<f64> {
        let days = f64::from_arg(self.get("days_valid").cloned().unwrap_or(365.into()));
        days.map_err(|expected| CallError::bad_argument(format_args!("days_valid must be {expected}")))
    }

    pub fn subject(&self) -> Result<Name> {
        match self.get("subject").filter(|subject| subject.is_truthy()) {
            Some(subject) => Name::given(subject).map_err(|error| error.within("subject")),
            None => Name::from_attributes(&self.0),
        }
    }

    pub fn private_key(&self, probe: &Probe, key: &str) -> Result<Option<PrivateKey>> {
        let passphrase = self.text(&format!("{key}_passphrase"));
        self.get(key).map(|value| PrivateKey::load(probe, key, value, passphrase.as_deref())).transpose()
    }

    /// The arguments that mean nothing.
    pub fn unknown(&self) -> Dict {
        let is_known = |key: &Value| content_keys().chain(TERMS).chain(KEYS_AND_FILES).any(|known| key == known);
        self.0.iter().filter(|(key, _)| !is_known(key)).collect()
    }

    /// What the policy sets wins. A subject of the same shape on both sides is put together.
    pub fn under(mut self, policy: &Dict) -> Self {
        let asked = self.0.remove("subject");
        let fixes_attribute = name::ATTRIBUTES.iter().any(|(key, _)| policy.contains_key(*key));
        let subject = match (policy.get("subject").cloned(), asked.filter(|_| !fixes_attribute)) {
            (Some(Value::Dict(fixed)), Some(Value::Dict(asked))) => {
                let mut both = with_current_names(asked);
                both.extend(with_current_names(fixed));
                Some(both.into())
            }
            (Some(Value::List(fixed)), Some(Value::List(asked))) => Some([fixed, asked].concat().into()),
            (fixed, asked) => fixed.or(asked),
        };
        // `not_after` would count for more than the policy's `days_valid`.
        if policy.contains_key("days_valid") {
            self.0.remove("not_after");
        }
        self.0.extend(policy.clone());
        self.0.insert("subject", subject);
        self
    }

    fn describe_keys(params: &mut Vec<Param>, keys: &[&'static str]) {
        for key in keys.iter().copied().chain(content_keys()) {
            Param::add::<Option<Value>>(params, key, None);
        }
        Kwargs::describe(params);
    }
}

/// It takes all keywords that are left, and so comes last.
impl Params for Spec {
    fn describe(params: &mut Vec<Param>) {
        Self::describe_keys(params, &[&KEYS_AND_FILES[..], &TERMS].concat());
    }

    fn bind(binder: &mut Binder) -> Result<Self> {
        binder.end_positional()?;
        let mut given = with_current_names(Kwargs::bind(binder)?.0);
        given.retain(|_, value| !value.is_none());
        Ok(Self(given))
    }
}

/// As [`Spec`], for a request, which has no issuer and no dates.
pub struct RequestSpec(pub Spec);

impl Params for RequestSpec {
    fn describe(params: &mut Vec<Param>) {
        Spec::describe_keys(params, &[]);
    }

    fn bind(binder: &mut Binder) -> Result<Self> {
        Spec::bind(binder).map(Self)
    }
}
