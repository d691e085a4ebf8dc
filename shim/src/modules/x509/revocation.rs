//! Certificate revocation lists.

use std::collections::HashMap;

use brine_data::{Dict, Value};
use brine_macros::Params;
use brine_wire::{Context, Level, Result, fail};

use super::bundle::Encoding;
use super::certificate::{self, Certificate};
use super::der::{self, Der};
use super::extensions::{self, Changes, Extensions, Keys};
use super::key::PrivateKey;
use super::name::Name;
use super::signature::{Method, Signed};
use super::time::Time;
use super::{colon_hex, pem};
use crate::Probe;

const NUMBER: &str = "cRLNumber";

pub struct Entry {
    pub serial: Vec<u8>,
    /// A draft has none unless it was given one.
    pub date: Option<Time>,
    pub extensions: Extensions,
}

pub struct RevocationList {
    pub signed: Signed,
    pub issuer: Name,
    pub last_update: Time,
    pub next_update: Option<Time>,
    pub entries: Vec<Entry>,
    pub extensions: Extensions,
}

impl RevocationList {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let signed = Signed::parse(bytes, pem::REVOCATIONS)?;
        let content = signed.content()?;
        let items = content.items();
        let has_version = items.first()?.tag == der::INTEGER;
        let [_, issuer, last_update, rest @ ..] = &items[usize::from(has_version)..] else { return None };
        let read_entry = |entry: Der| {
            let date = Some(Time::read(entry.at(1)?)?);
            Some(Entry { serial: entry.at(0)?.magnitude().into(), date, extensions: Extensions::read(entry.at(2))? })
        };
        let entries = rest.iter().find(|item| item.tag == der::SEQUENCE).map(|list| list.items()).unwrap_or_default();
        Some(Self {
            issuer: Name::read(*issuer)?,
            last_update: Time::read(*last_update)?,
            next_update: rest.first().and_then(|time| Time::read(*time)),
            entries: entries.into_iter().map(read_entry).collect::<Option<_>>()?,
            extensions: Extensions::read(content.find(der::group(0)).and_then(|list| list.at(0)))?,
            signed: signed.clone(),
        })
    }

    pub fn load(argument: &str, value: &Value) -> Result<Self> {
        Self::parse(&pem::load(argument, value)?).ok_or_else(|| pem::not_a("revocation list", argument, value))
    }

    fn number(&self) -> Option<i128> {
        self.extensions.value(NUMBER)?.number()
    }
}

fn by_serial(entries: &[Entry]) -> HashMap<&[u8], &Entry> {
    entries.iter().map(|entry| (&entry.serial[..], entry)).collect()
}

#[derive(Params)]
pub struct ListSpec {
    signing_private_key: Value,
    revoked: Vec<Dict>,
    signing_cert: Option<Value>,
    signing_private_key_passphrase: Option<String>,
    #[default(false)]
    include_expired: bool,
    #[default(100)]
    pub days_valid: f64,
    #[default("sha256")]
    digest: String,
    #[default("pem")]
    pub encoding: Encoding,
    extensions: Option<Dict>,
}

/// A list that is yet to be signed.
pub struct ListDraft {
    signer: PrivateKey,
    authority: Certificate,
    digest: String,
    method: Method,
    days_valid: f64,
    entries: Vec<Entry>,
    extensions: Dict,
}

impl ListDraft {
    pub fn new(probe: &Probe, spec: &ListSpec) -> Result<Self> {
        let authority =
            spec.signing_cert.as_ref().context(|| "a revocation list needs a signing_cert, for its issuer")?;
        let authority = Certificate::load(probe, "signing_cert", authority)?;
        let passphrase = spec.signing_private_key_passphrase.as_deref();
        let signer = PrivateKey::load(probe, "signing_private_key", &spec.signing_private_key, passphrase)?;
        authority.check_signing_key(&signer)?;

        let mut entries = Vec::new();
        for (position, given) in spec.revoked.iter().enumerate() {
            let entry = entry(probe, given, &authority, spec.include_expired);
            entries.extend(entry.map_err(|error| error.within(format_args!("revoked, item {}", position + 1)))?);
        }
        let extensions = spec.extensions.clone().unwrap_or_default();
        warn_of_strangers(probe, &extensions, extensions::LIST);
        let method = Method::new(&signer.public, &spec.digest)?;
        let digest = spec.digest.clone();
        let draft = Self { signer, authority, digest, method, days_valid: spec.days_valid, entries, extensions };
        draft.extensions_numbered(1)?;
        Ok(draft)
    }

    /// `number` takes the place of `cRLNumber: auto`.
    fn extensions_numbered(&self, number: i128) -> Result<Extensions> {
        let mut given = self.extensions.clone();
        if given.get_str(NUMBER) == Some("auto") {
            given.insert(NUMBER, Value::Int(number));
        }
        Extensions::given(&given, extensions::LIST, &keys_of(&self.authority))
    }

    pub fn changes_from(&self, probe: &Probe, old: &RevocationList) -> Result<Dict> {
        let mut changes = Dict::new();
        if self.method.changes_digest_of(&old.signed) {
            changes.insert("digest", &self.digest);
        }
        if self.authority.subject.text() != old.issuer.text() {
            changes.insert("issuer_name", self.authority.subject.text());
        }
        if !old.signed.is_signed_by(probe, &self.signer.public)? {
            changes.insert("public_key", true);
        }
        if let Some(revocations) = self.revocations_from(old).shown() {
            changes.insert("revocations", revocations);
        }
        if let Some(extensions) = self.extensions_numbered(old.number().unwrap_or(1))?.changes_from(&old.extensions) {
            changes.insert("extensions", extensions);
        }
        Ok(changes)
    }

    fn revocations_from(&self, old: &RevocationList) -> Changes {
        let (before, after) = (by_serial(&old.entries), by_serial(&self.entries));
        let shown = |entry: &Entry| Value::from(colon_hex(&entry.serial));
        let differ = |new: &Entry, old: &Entry| {
            new.extensions.changes_from(&old.extensions).is_some() || (new.date.is_some() && new.date != old.date)
        };
        let mut changes = Changes::default();
        for new in &self.entries {
            match before.get(&new.serial[..]) {
                None => changes.added.push(shown(new)),
                // Of two entries for one certificate, the later counts on both sides.
                Some(old) if differ(after[&new.serial[..]], old) => changes.changed.push(shown(new)),
                Some(_) => {}
            }
        }
        changes.removed.extend(old.entries.iter().filter(|old| !after.contains_key(&old.serial[..])).map(shown));
        changes
    }

    /// It counts on from the number of `old`, and a certificate that was revoked there keeps its date.
    pub fn sign(&self, probe: &Probe, old: Option<&RevocationList>) -> Result<Vec<u8>> {
        const VERSION_2: u128 = 1;
        let now = Time::now()?;
        let before = by_serial(old.map(|old| &old.entries[..]).unwrap_or_default());
        let mut entries = Vec::new();
        for entry in &self.entries {
            let date = entry.date.or_else(|| before.get(&entry.serial[..])?.date).unwrap_or(now);
            let serial = der::unsigned(der::INTEGER, &entry.serial);
            entries.extend(der::sequence(&[&serial, &date.encode(), &entry.extensions.encode(None)?]));
        }
        if !entries.is_empty() {
            entries = der::wrap(der::SEQUENCE, &entries);
        }
        let number = old.and_then(RevocationList::number).unwrap_or(0).saturating_add(1);
        let content = der::sequence(&[
            &der::number(der::INTEGER, VERSION_2),
            &self.method.encode()?,
            &self.authority.subject.0,
            &now.encode(),
            &Time::in_days(self.days_valid)?.encode(),
            &entries,
            &self.extensions_numbered(number)?.encode(Some(der::group(0)))?,
        ]);
        self.method.sign(probe, &self.signer, &content)
    }
}

fn keys_of(authority: &Certificate) -> Keys<'_> {
    Keys { subject: &authority.key, issuer: Some(authority) }
}

fn warn_of_strangers(probe: &Probe, given: &Dict, place: u8) {
    for key in given.keys().filter(|key| !extensions::may_stand_in(place, key)) {
        probe.log(
            Level::Warning,
            format!("x509: the extension '{key}' is unknown there in a revocation list, and has no effect"),
        );
    }
}

/// `None` for a certificate that has expired anyway.
fn entry(probe: &Probe, given: &Dict, authority: &Certificate, include_expired: bool) -> Result<Option<Entry>> {
    // Salt's first `x509` module had a label over a list of settings, and the reason among them.
    let mut settings = given.clone();
    if let [Value::List(parts)] = Vec::from_iter(given.values())[..] {
        settings = parts.iter().filter_map(Value::as_dict).flatten().collect();
    }
    let mut extensions = settings.get_dict("extensions").cloned().unwrap_or_default();
    warn_of_strangers(probe, &extensions, extensions::ENTRY);
    if let Some(reason) = settings.get("reason") {
        extensions.insert("CRLReason", reason);
    }

    let time_under = |key: &str| settings.get(key).map(|value| Time::given(key, value)).transpose();
    let (serial, not_after) = match (settings.get("certificate"), settings.get("serial_number")) {
        (Some(value), _) => {
            let revoked = Certificate::load(probe, "certificate", value)?;
            (revoked.serial, Some(revoked.not_after))
        }
        (None, Some(value)) => (certificate::serial_number(value)?, time_under("not_after")?),
        (None, None) => fail!("Need serial_number or certificate"),
    };
    let now = Time::now()?;
    if !include_expired && not_after.is_some_and(|end| end < now) {
        return Ok(None);
    }
    let extensions = Extensions::given(&extensions, extensions::ENTRY, &keys_of(authority))?;
    Ok(Some(Entry { serial, date: time_under("revocation_date")?, extensions }))
}
