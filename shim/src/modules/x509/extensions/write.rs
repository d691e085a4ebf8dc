//! Encodes an extension from its argument: a line as in OpenSSL's configuration, a list or a mapping.

use brine_data::{Dict, Value, suggest};
use brine_wire::{CallError, Context, Result, fail};

use super::super::certificate::Certificate;
use super::super::der::{self, field, group, sequence, wrap};
use super::super::key::PublicKey;
use super::super::time::Time;
use super::super::{general_name, name, value_for};
use super::{ACCESS_METHODS, KEY_USAGES, PURPOSES, REASON_BITS, REASONS, SCOPES, TLS_FEATURES};

const CRITICAL: &str = "critical";
const PRACTICE_STATEMENT: &str = "1.3.6.1.5.5.7.2.1";
const USER_NOTICE: &str = "1.3.6.1.5.5.7.2.2";

/// What some extensions are derived from.
pub struct Keys<'a> {
    pub subject: &'a PublicKey,
    /// There is none for what signs itself.
    pub issuer: Option<&'a Certificate>,
}

/// An argument in any of its shapes, with the word `critical` taken out.
struct Given {
    /// A mapping is one item.
    items: Vec<Value>,
    is_critical: bool,
}

impl Given {
    fn of(value: &Value) -> Self {
        let mut is_critical = false;
        let mut items = match value {
            Value::List(items) => items.clone(),
            Value::Dict(settings) => {
                let mut settings = settings.clone();
                is_critical = settings.remove(CRITICAL).is_some_and(|flag| flag.is_truthy());
                vec![settings.into()]
            }
            other => {
                // The first `x509` module wanted no comma after the word.
                let line = other.to_string();
                let line = line.strip_prefix("critical ").map(|rest| format!("critical,{rest}")).unwrap_or(line);
                line.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Value::from).collect()
            }
        };
        is_critical |= items.iter().any(|item| item == CRITICAL);
        items.retain(|item| item != CRITICAL);
        Self { items, is_critical }
    }

    fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        for item in &self.items {
            match item {
                Value::Dict(flags) => {
                    words.extend(flags.iter().filter(|(_, on)| on.is_truthy()).map(|(key, _)| key.to_string()))
                }
                other => words.extend(other.to_string().split_whitespace().map(String::from)),
            }
        }
        words
    }

    /// The entries of its mappings, and its other items split at `separator`. One without it is True.
    fn pairs(&self, separator: char) -> Vec<(String, Value)> {
        let mut pairs = Vec::new();
        for item in &self.items {
            if let Value::Dict(entries) = item {
                pairs.extend(entries.iter().map(|(key, value)| (key.to_string(), value.clone())));
                continue;
            }
            let text = item.to_string();
            pairs.push(match text.split_once(separator) {
                Some((key, value)) => (key.trim().into(), value.trim().into()),
                None => (text, true.into()),
            });
        }
        pairs
    }

    /// Its pairs, each under the one of `known` that it is in any case of letters.
    fn settings(&self, known: &[&'static str]) -> Result<Dict> {
        let mut settings = Dict::new();
        for (key, value) in self.pairs(':') {
            let position = position_in(known, &key)?;
            if !value.is_none() {
                settings.insert(known[position], value);
            }
        }
        Ok(settings)
    }

    fn only(&self) -> Result<&Value> {
        let [only] = self.items.as_slice() else { fail!("it takes one value") };
        Ok(only.get("value").unwrap_or(only))
    }
}

fn position_in(known: &[&'static str], word: &str) -> Result<usize> {
    let position = known.iter().position(|known| !known.is_empty() && known.eq_ignore_ascii_case(word));
    position.context(|| format!("'{word}' is unknown{}", suggest::hint(word, known.iter().copied())))
}

fn count(tag: u8, value: &Value) -> Result<Vec<u8>> {
    let number = value.to_string().parse().ok().context(|| format!("'{value}' is no whole number"))?;
    Ok(der::number(tag, number))
}

fn optional_count(tag: u8, value: Option<&Value>) -> Result<Vec<u8>> {
    value.map_or(Ok(Vec::new()), |value| count(tag, value))
}

/// Left out if it is empty.
fn optional(tag: u8, body: &[u8]) -> Vec<u8> {
    if body.is_empty() { Vec::new() } else { wrap(tag, body) }
}

fn named_oid(table: &[(&str, &'static str)], word: &str) -> Result<Vec<u8>> {
    der::oid(value_for(table, word).unwrap_or(word))
}

fn flags(tag: u8, known: &[&'static str], words: &[String]) -> Result<Vec<u8>> {
    let positions: Vec<_> = words.iter().map(|word| position_in(known, word)).collect::<Result<_>>()?;
    Ok(if positions.is_empty() { Vec::new() } else { der::flags(tag, &positions) })
}

/// Returns the value, and whether it is critical.
pub fn encode(key: &str, value: &Value, keys: &Keys) -> Result<(Vec<u8>, bool)> {
    let given = Given::of(value);
    let must_be_optional = ["subjectKeyIdentifier", "authorityKeyIdentifier", "cRLNumber"].contains(&key);
    if given.is_critical && must_be_optional {
        fail!("it must be marked as non-critical");
    }
    let encoded = match key {
        "basicConstraints" => basic_constraints(&given)?,
        "keyUsage" => flags(der::BITS, &KEY_USAGES, &given.words())?,
        "subjectKeyIdentifier" => wrap(der::OCTETS, &subject_key(given.only()?, keys)?),
        "noCheck" => der::NULL.into(),
        "inhibitAnyPolicy" | "cRLNumber" | "deltaCRLIndicator" => count(der::INTEGER, given.only()?)?,
        "CRLReason" => der::number(der::ENUMERATED, position_in(&REASONS, &given.only()?.to_string())? as u128),
        "invalidityDate" => Time::given("it", given.only()?)?.encode_long(),
        "nsComment" | "nsCertType" => return Err(CallError::unsupported("neither Salt nor brine writes it")),
        _ => optional(der::SEQUENCE, &members(key, &given, keys)?),
    };
    if encoded.is_empty() {
        fail!("it is empty");
    }
    let is_never_critical = ["authorityInfoAccess", "freshestCRL"].contains(&key);
    Ok((encoded, given.is_critical && !is_never_critical))
}

/// The body of each extension that is a sequence, and may not be empty.
fn members(key: &str, given: &Given, keys: &Keys) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    match key {
        "extendedKeyUsage" => {
            for word in given.words() {
                body.extend(named_oid(&PURPOSES, &word)?);
            }
        }
        "tlsfeature" => {
            for word in given.words() {
                body.extend(count(der::INTEGER, &value_for(&TLS_FEATURES, &word).unwrap_or(&word).into())?);
            }
        }
        "authorityInfoAccess" => {
            for (method, place) in given.pairs(';') {
                body.extend(sequence(&[
                    &named_oid(&ACCESS_METHODS, &method)?,
                    &general_name::encode(&place.to_string())?,
                ]));
            }
        }
        "crlDistributionPoints" | "freshestCRL" => {
            for point in &given.items {
                body.extend(distribution_point(point)?);
            }
        }
        "certificatePolicies" => {
            for (oid, qualifiers) in given.pairs(':') {
                body.extend(policy(&oid, &qualifiers)?);
            }
        }
        "policyConstraints" => {
            let known = ["requireExplicitPolicy", "inhibitPolicyMapping"];
            let settings = given.settings(&known)?;
            body.extend(optional_count(field(0), settings.get(known[0]))?);
            body.extend(optional_count(field(1), settings.get(known[1]))?);
        }
        "authorityKeyIdentifier" => body = authority_key(given, keys)?,
        "issuingDistributionPoint" => body = issuing_point(given)?,
        "nameConstraints" => body = name_constraints(given)?,
        "subjectAltName" => body = general_name::encode_all(&given.items)?,
        _ => body = issuer_names(given, keys)?,
    }
    Ok(body)
}

fn basic_constraints(given: &Given) -> Result<Vec<u8>> {
    let settings = given.settings(&["ca", "pathlen"])?;
    let length = optional_count(der::INTEGER, settings.get("pathlen"))?;
    match settings.get("ca").map(|flag| flag.to_string().to_ascii_lowercase()).as_deref() {
        Some("true") => Ok(sequence(&[&wrap(der::BOOLEAN, &der::TRUE), &length])),
        Some("false") if length.is_empty() => Ok(sequence(&[])),
        Some("false") => fail!("only an authority has a pathlen"),
        _ => fail!("it needs CA:true or CA:false"),
    }
}

fn subject_key(value: &Value, keys: &Keys) -> Result<Vec<u8>> {
    match value {
        Value::Bytes(bytes) => Ok(bytes.clone()),
        _ if value == "hash" => Ok(keys.subject.identifier()),
        _ => hex::decode(value.to_string().replace(':', "")).ok().context(|| "it must be 'hash', or a digest in hex"),
    }
}

fn authority_key(given: &Given, keys: &Keys) -> Result<Vec<u8>> {
    let settings = given.settings(&["keyid", "issuer"])?;
    let mut body = Vec::new();
    if settings.flag("keyid") {
        let stated = keys.issuer.and_then(|issuer| issuer.extensions.value("subjectKeyIdentifier"));
        let key = keys.issuer.map_or(keys.subject, |issuer| &issuer.key);
        body = wrap(field(0), &stated.map_or_else(|| key.identifier(), |stated| stated.body.into()));
    }
    let always = settings.get_str("issuer") == Some("always");
    match keys.issuer {
        Some(issuer) if always || (settings.flag("issuer") && body.is_empty()) => {
            body.extend(wrap(group(1), &wrap(general_name::DIRECTORY, &issuer.issuer.0)));
            body.extend(der::unsigned(field(2), &issuer.serial));
        }
        None if always => fail!("issuer:always needs a signing_cert"),
        _ => {}
    }
    Ok(body)
}

/// `issuer:copy` stands for the issuer's own other names.
fn issuer_names(given: &Given, keys: &Keys) -> Result<Vec<u8>> {
    let is_copy = |item: &Value| item == "issuer:copy" || item.get("issuer").is_some_and(|how| how == "copy");
    let (copies, others): (Vec<_>, Vec<_>) = given.items.iter().cloned().partition(is_copy);
    let mut body = Vec::new();
    if !copies.is_empty() {
        let names = keys.issuer.and_then(|issuer| issuer.extensions.value("subjectAltName"));
        body.extend(names.context(|| "issuer:copy needs a signing_cert that has a subjectAltName")?.body);
    }
    body.extend(general_name::encode_all(&others)?);
    Ok(body)
}

fn names_under(settings: &Dict, key: &str) -> Result<Vec<u8>> {
    general_name::encode_all(settings.get(key).map(Value::as_items).unwrap_or_default())
}

fn reasons_under(settings: &Dict, key: &str, tag: u8) -> Result<Vec<u8>> {
    let words = settings.get(key).map(|reasons| Given::of(reasons).words()).unwrap_or_default();
    flags(tag, &REASON_BITS, &words)
}

fn point_name(settings: &Dict) -> Result<Vec<u8>> {
    let full = names_under(settings, "fullname")?;
    let name = match settings.get("relativename") {
        Some(_) if !full.is_empty() => fail!("fullname and relativename exclude each other"),
        Some(relative) => wrap(group(1), &name::relative(&relative.to_string())?),
        None => optional(group(0), &full),
    };
    Ok(optional(group(0), &name))
}

fn distribution_point(point: &Value) -> Result<Vec<u8>> {
    let settings = match point {
        Value::Dict(_) => Given::of(point).settings(&["fullname", "relativename", "reasons", "crlissuer"])?,
        name => Dict::from_iter([("fullname", name)]),
    };
    let issuer = optional(group(2), &names_under(&settings, "crlissuer")?);
    Ok(sequence(&[&point_name(&settings)?, &reasons_under(&settings, "reasons", field(1))?, &issuer]))
}

fn issuing_point(given: &Given) -> Result<Vec<u8>> {
    let known = ["fullname", "relativename", "onlysomereasons", "onlyuser", "onlyCA", "onlyAA", "indirectCRL"];
    let settings = given.settings(&known)?;
    let mut body = point_name(&settings)?;
    for (scope, number) in SCOPES {
        if scope == "indirectCRL" {
            body.extend(reasons_under(&settings, "onlysomereasons", field(3))?);
        }
        if settings.flag(scope) {
            body.extend(wrap(field(number), &der::TRUE));
        }
    }
    Ok(body)
}

fn policy(oid: &str, qualifiers: &Value) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    for qualifier in qualifiers.as_items() {
        match qualifier {
            Value::Str(url) => {
                body.extend(sequence(&[&der::oid(PRACTICE_STATEMENT)?, &wrap(der::ASCII, url.as_bytes())]))
            }
            Value::Dict(_) => body.extend(sequence(&[&der::oid(USER_NOTICE)?, &notice(qualifier)?])),
            _ => {}
        }
    }
    Ok(sequence(&[&der::oid(oid)?, &optional(der::SEQUENCE, &body)]))
}

fn notice(given: &Value) -> Result<Vec<u8>> {
    let settings = Given::of(given).settings(&["organization", "noticeNumbers", "text"])?;
    let text_under = |key: &str| settings.get(key).map(Value::to_string).unwrap_or_default().into_bytes();
    let mut numbers = Vec::new();
    for number in settings.get("noticeNumbers").map(Value::as_items).unwrap_or_default() {
        numbers.extend(count(der::INTEGER, number)?);
    }
    let mut body = Vec::new();
    if !numbers.is_empty() {
        body = sequence(&[&wrap(der::UTF8, &text_under("organization")), &wrap(der::SEQUENCE, &numbers)]);
    }
    Ok(sequence(&[&body, &optional(der::UTF8, &text_under("text"))]))
}

fn name_constraints(given: &Given) -> Result<Vec<u8>> {
    let mut trees = [Vec::new(), Vec::new()];
    for (scope, names) in given.pairs(';') {
        let tree = &mut trees[position_in(&["permitted", "excluded"], &scope)?];
        for name in names.as_items() {
            tree.extend(wrap(der::SEQUENCE, &general_name::encode_all(std::slice::from_ref(name))?));
        }
    }
    Ok([optional(group(0), &trees[0]), optional(group(1), &trees[1])].concat())
}
