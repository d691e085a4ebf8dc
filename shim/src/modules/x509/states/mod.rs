//! The `x509` states. Only a real run makes a key or has something signed.

mod file;

use std::cell::Cell;

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, state};
use brine_wire::{Consent, Result, fail};

use super::authority::Signing;
use super::bundle::{Bundle, Encoding, Found, Packing};
use super::certificate::Certificate;
use super::functions::pem_files;
use super::key::{KeyKind, Opened, PrivateKey};
use super::pem;
use super::request::{Request, RequestDraft, Requester};
use super::revocation::{ListDraft, ListSpec, RevocationList};
use super::signature::Signed;
use super::spec::{RequestSpec, Spec};
use super::time::Time;
use crate::plan::shapes::warn_of_unused;
use crate::registry::module;
use crate::{Host, Plan, Probe};
use file::{Content, ManagedFile};

module!(State "x509" contends FilesToReplace, undoable: private_key_managed, certificate_managed, csr_managed, crl_managed, pem_managed);

#[derive(Params)]
struct WantedKey {
    #[default("rsa")]
    algo: String,
    keysize: Option<u32>,
    passphrase: Option<String>,
    #[default("pem")]
    encoding: Encoding,
    #[default(false)]
    new: Consent,
    #[default(false)]
    overwrite: Consent,
    #[default(false)]
    pkcs12_encryption_compat: bool,
    #[keyword]
    #[default(false)]
    keep: bool,
    /// The older name of `keysize`.
    bits: Option<u32>,
}

/// Make sure that a file holds a private key, with mode 0400 unless `mode` says otherwise.
///
/// A key of another `algo` or `keysize` is replaced, unless `keep` is set; with `new` any key is. A file that cannot be
/// read as a key is replaced only with `overwrite`.
#[state(ignores(cipher, verbose, text))]
fn private_key_managed(probe: &Probe, #[flatten] file: ManagedFile, #[flatten] wanted: WantedKey) -> Result<Plan> {
    file.with_default_mode("0400").plan(probe, "private key", &|file, old| {
        let kind = KeyKind::new(wanted.algo.clone(), wanted.bits.or(wanted.keysize));
        let encoding = wanted.encoding.for_key()?;
        let (changes, kept) = match old {
            None => (file.whole("created"), None),
            Some(_) if wanted.new.0 => (file.whole("replaced"), None),
            Some(old) => {
                wanted.compare(file, kind.as_ref().ok(), PrivateKey::open(probe, old, wanted.passphrase())?)?
            }
        };
        // A key that is there may have a size that no new one may.
        if kept.is_none() {
            kind.as_ref().map_err(Clone::clone)?;
        }
        let (passphrase, legacy) = (wanted.passphrase().map(String::from), wanted.pkcs12_encryption_compat);
        let make = Box::new(move |host: &Host| {
            let key = kept.map_or_else(|| PrivateKey::generate(host, &kind?), Ok)?;
            key.encode(host, encoding, passphrase.as_deref(), legacy)
        });
        Ok(Content { changes, existed: old.is_some(), make })
    })
}

impl WantedKey {
    fn passphrase(&self) -> Option<&str> {
        self.passphrase.as_deref().filter(|text| !text.is_empty())
    }

    /// The changes, and the key if it can stay.
    fn compare(&self, file: &ManagedFile, kind: Option<&KeyKind>, found: Opened) -> Result<(Dict, Option<PrivateKey>)> {
        const REMEDY: &str = "Pass overwrite: true to force regeneration";
        let (key, encoding, was_encrypted) = match (found, self.overwrite.0, self.passphrase()) {
            (Opened::Key { key, encoding, was_encrypted }, ..) => (key, encoding, was_encrypted),
            (Opened::NoKey, true, _) => return Ok((file.whole("created"), None)),
            (Opened::Locked, true, _) => {
                let mut changes = dict! { "passphrase" => true };
                changes.extend(file.whole("created"));
                return Ok((changes, None));
            }
            (Opened::NoKey, false, _) => fail!("The existing file does not seem to be a private key. {REMEDY}"),
            (Opened::Locked, false, Some(_)) => {
                fail!("The provided passphrase cannot decrypt the private key. {REMEDY}")
            }
            (Opened::Locked, false, None) => fail!("The existing file is encrypted. {REMEDY} without passphrase"),
        };

        let mut changes = Dict::new();
        if self.keep {
            return Ok((changes, Some(key)));
        }
        let size = kind.map_or(self.bits.or(self.keysize), |kind| kind.size);
        if key.public.algorithm() != Some(&self.algo) {
            changes.insert("algo", &self.algo);
        } else if key.public.size() != size {
            changes.insert("keysize", size);
        }
        let kept = changes.is_empty().then_some(key);
        if self.passphrase().is_some() && !was_encrypted {
            changes.insert("passphrase", true);
        }
        if encoding != self.encoding {
            changes.insert("encoding", self.encoding.name());
        }
        Ok((changes, kept))
    }
}

/// Make sure that a file holds a certificate, which is renewed when it has fewer than `days_remaining` left.
///
/// It is signed with `signing_private_key`, by itself unless there is a `signing_cert`; or by the host `ca_server`
/// under its `signing_policy`. Its key is that of `private_key`, `public_key` or `csr`. Its name is `subject`, or else
/// `CN` and the other attributes. `days_valid` is 365 by default.
#[state(ignores(text, version, serial_bits))]
fn certificate_managed(
    probe: &Probe,
    #[flatten] file: ManagedFile,
    #[default(90)] days_remaining: f64,
    #[flatten] signing: Signing,
    #[flatten] packing: Packing,
    #[flatten] spec: Spec,
) -> Result<Plan> {
    let is_short_lived = Cell::new(false);
    let plan = file.plan(probe, "certificate", &|file, old| {
        let order = signing.order(probe, spec.clone())?;
        let chain = packing.chain(probe, order.draft.private_key.as_ref())?;
        is_short_lived.set(order.draft.validity()?.1 <= Time::in_days(days_remaining)?);

        let found = old.map(|old| Bundle::open(probe, old, packing.passphrase())).transpose()?;
        let existed = matches!(found, Some(Found::Bundle(_)));
        let (changes, kept) = match found {
            None => (file.whole("created"), None),
            Some(Found::Nothing) => (file.whole("replaced"), None),
            Some(Found::Locked) => (dict! { "pkcs12_passphrase" => true }, None),
            Some(Found::Bundle(old)) => {
                let mut reasons = order.draft.changes_from(probe, &old.certificate)?;
                if old.certificate.expires_within(days_remaining)? {
                    reasons.insert("expiration", true);
                }
                let mut changes = packing_changes(&packing, &chain, &old);
                let kept = reasons.is_empty().then_some(old.certificate);
                changes.extend(reasons);
                (changes, kept)
            }
        };
        let packing = packing.clone();
        let make = Box::new(move |host: &Host| {
            let certificate = kept.map_or_else(|| order.fulfil(host), Ok)?;
            packing.pack(host, certificate, order.draft.private_key.as_ref())
        });
        Ok(Content { changes, existed, make })
    })?;
    let plan = warn_of_unused(plan, &spec.unknown(), &certificate_managed::DEFINITION.signature);
    Ok(warn_if_short_lived(plan, is_short_lived.get(), days_remaining))
}

fn warn_if_short_lived(plan: Plan, is_short_lived: bool, days_remaining: f64) -> Plan {
    if !is_short_lived {
        return plan;
    }
    plan.warning(format!("it is valid for no more than days_remaining ({days_remaining}), so every run renews it"))
}

/// The changes that need no new signature.
fn packing_changes(packing: &Packing, chain: &[Certificate], old: &Bundle) -> Dict {
    let mut changes = Dict::new();
    if old.encoding != packing.encoding {
        changes.insert("encoding", packing.encoding.name());
    } else if old.encoding == Encoding::Pkcs12 && !old.has_friendly_name(packing.friendly_name()) {
        changes.insert("pkcs12_friendlyname", packing.friendly_name());
    }
    if !chain.iter().map(Certificate::pem).eq(old.chain.iter().map(Certificate::pem)) {
        changes.insert("additional_certs", true);
    }
    changes
}

/// Adds a change of the encoding, and returns the old content if that is the only one.
fn kept_but_for_encoding(changes: &mut Dict, old: &Signed, encoding: Encoding) -> Option<Vec<u8>> {
    let kept = changes.is_empty().then(|| old.der.clone());
    if old.is_pem != encoding.is_text() {
        changes.insert("encoding", encoding.name());
    }
    kept
}

/// Make sure that a file holds a signing request for `private_key`, with this subject and these extensions.
#[state(ignores(text, version))]
fn csr_managed(
    probe: &Probe,
    #[flatten] file: ManagedFile,
    #[flatten] requester: Requester,
    #[default("pem")] encoding: Encoding,
    #[flatten] spec: RequestSpec,
) -> Result<Plan> {
    let encoding = encoding.plain()?;
    let plan = file.plan(probe, "certificate signing request", &|file, old| {
        let draft = RequestDraft::new(probe, &requester, &spec.0)?;
        let mut changes = file.whole(if old.is_some() { "replaced" } else { "created" });
        let mut kept = None;
        let mut existed = false;
        match old.and_then(Request::parse) {
            Some(old) if old.has_valid_version => {
                changes = draft.changes_from(&old);
                kept = kept_but_for_encoding(&mut changes, &old.signed, encoding);
                existed = true;
            }
            Some(_) => changes.extend(dict! { "invalid_version" => true }),
            None => {}
        }
        let make =
            Box::new(move |host: &Host| Ok(encoding.wrap(pem::REQUEST, &kept.map_or_else(|| draft.sign(host), Ok)?)));
        Ok(Content { changes, existed, make })
    })?;
    Ok(warn_of_unused(plan, &spec.0.unknown(), &csr_managed::DEFINITION.signature))
}

/// Make sure that a file holds a revocation list, which is renewed when it has fewer than `days_remaining` left.
///
/// Each item of `revoked` has a `certificate` or a `serial_number`, and may have `not_after`, `revocation_date` and
/// `extensions`. Among the list's own `extensions`, `cRLNumber: auto` counts up.
#[state(ignores(text))]
fn crl_managed(
    probe: &Probe,
    #[flatten] file: ManagedFile,
    #[flatten] spec: ListSpec,
    #[default(30)] days_remaining: f64,
) -> Result<Plan> {
    let encoding = spec.encoding.plain()?;
    let plan = file.plan(probe, "certificate revocation list", &|file, old| {
        let draft = ListDraft::new(probe, &spec)?;
        let mut changes = file.whole(if old.is_some() { "replaced" } else { "created" });
        let mut kept = None;
        let old = old.and_then(RevocationList::parse);
        if let Some(old) = &old {
            changes = draft.changes_from(probe, old)?;
            if days_remaining != 0.0 && old.next_update < Some(Time::in_days(days_remaining)?) {
                changes.insert("expiration", true);
            }
            kept = kept_but_for_encoding(&mut changes, &old.signed, encoding);
        }
        let existed = old.is_some();
        let make = Box::new(move |host: &Host| {
            Ok(encoding.wrap(pem::REVOCATIONS, &kept.map_or_else(|| draft.sign(host, old.as_ref()), Ok)?))
        });
        Ok(Content { changes, existed, make })
    })?;
    Ok(warn_if_short_lived(plan, spec.days_valid <= days_remaining, days_remaining))
}

/// Make sure that a file holds the first PEM block of `text`, with its line breaks put right.
#[state]
fn pem_managed(probe: &Probe, #[flatten] file: ManagedFile, text: Value) -> Result<Plan> {
    file.plan_file(probe, Some(pem_files::entry(&text, None)?.into()))
}
