//! An extension as `x509.read_certificate` and its kin show it. Two keys are misspelt as Salt's are.

use brine_data::{Dict, Value, dict};

use super::super::der::{self, Der, field, group};
use super::super::time::Time;
use super::super::{colon_hex, general_name, key_of, name};
use super::{ACCESS_METHODS, KEY_USAGES, PURPOSES, REASON_BITS, REASONS, SCOPES, TLS_FEATURES};

/// `None` where it is malformed.
pub fn fields(key: &str, value: Der) -> Option<Dict> {
    let number_at = |tag: u8| value.find(tag).and_then(Der::number);
    let is_set = |tag: u8| value.find(tag).is_some_and(|flag| flag.body != [0]);
    Some(match key {
        "basicConstraints" => dict! { "ca" => is_set(der::BOOLEAN), "pathlen" => number_at(der::INTEGER) },
        "keyUsage" => KEY_USAGES.iter().enumerate().map(|(bit, usage)| (*usage, value.has_bit(bit))).collect(),
        "authorityKeyIdentifier" => dict! {
            "keyid" => value.find(field(0)).map(|id| colon_hex(id.body)),
            "issuer" => value.find(group(1)).map(|issuer| names(Some(issuer))),
            "issuer_sn" => value.find(field(2)).map(|serial| colon_hex(serial.magnitude())),
        },
        "policyConstraints" => {
            dict! { "inhibitPolicyMapping" => number_at(field(1)), "requireExplicitPolicy" => number_at(field(0)) }
        }
        "nameConstraints" => {
            let tree = |tag: u8| each(value.find(tag), |subtree| Some(general_name::text(subtree.at(0)?).into()));
            dict! { "excluded" => tree(group(1))?, "permitted" => tree(group(0))? }
        }
        "issuingDistributionPoint" => {
            let mut point = point_name(value);
            point.insert("onysomereasons", reasons(value.find(field(3))));
            for (scope, number) in SCOPES {
                point.insert(scope, is_set(field(number)));
            }
            point
        }
        _ => dict! { "value" => single_value(key, value)? },
    })
}

fn single_value(key: &str, value: Der) -> Option<Value> {
    let list = Some(value);
    match key {
        "extendedKeyUsage" => each(list, |purpose| Some(named(&PURPOSES, purpose.oid()?))),
        "subjectKeyIdentifier" => Some(colon_hex(value.body).into()),
        "authorityInfoAccess" => each(list, |access| {
            Some(dict! { named(&ACCESS_METHODS, access.kind()?) => general_name::read(access.at(1)?).1 }.into())
        }),
        "crlDistributionPoints" | "freshestCRL" => each(list, |point| {
            let mut shown = point_name(point);
            shown.insert("crlissuer", names(point.find(group(2))));
            shown.insert("reasons", reasons(point.find(field(1))));
            Some(shown.into())
        }),
        "certificatePolicies" => {
            each(list, |policy| Some(dict! { policy.kind()? => each(policy.at(1), qualifier)? }.into()))
        }
        "inhibitAnyPolicy" | "cRLNumber" | "deltaCRLIndicator" => value.number().map(Value::Int),
        "noCheck" => Some(true.into()),
        "tlsfeature" => each(list, |feature| Some(named(&TLS_FEATURES, feature.number()?.to_string()))),
        "CRLReason" => REASONS.get(usize::try_from(value.number()?).ok()?).map(|reason| (*reason).into()),
        "invalidityDate" => Some(Time::read(value)?.shown().into()),
        _ => Some(names(list)),
    }
}

fn each(list: Option<Der>, show: fn(Der) -> Option<Value>) -> Option<Value> {
    list.map(Der::items).unwrap_or_default().into_iter().map(show).collect()
}

fn named(table: &[(&'static str, &str)], number: String) -> Value {
    key_of(table, &number).unwrap_or(&number).into()
}

fn names(list: Option<Der>) -> Value {
    each(list, |name| Some(general_name::text(name).into())).unwrap_or_default()
}

fn reasons(flags: Option<Der>) -> Value {
    let is_set = |bit: &usize| flags.is_some_and(|flags| flags.has_bit(*bit));
    let mut reasons = Vec::from_iter((1..REASON_BITS.len()).filter(is_set).map(|bit| String::from(REASON_BITS[bit])));
    reasons.sort();
    reasons.into_iter().collect()
}

fn point_name(point: Der) -> Dict {
    let choice = |tag: u8| point.find(group(0))?.find(tag);
    dict! { "fullname" => names(choice(group(0))), "relativename" => choice(group(1)).map(name::relative_text) }
}

fn qualifier(qualifier: Der) -> Option<Value> {
    let content = qualifier.at(1)?;
    if content.tag != der::SEQUENCE {
        return Some(dict! { "practice_statement" => content.text() }.into());
    }
    let reference = content.find(der::SEQUENCE);
    let numbers = reference.and_then(|reference| each(reference.at(1), |number| number.number().map(Value::Int)));
    let shown = dict! {
        "organizataion" => reference.and_then(|reference| reference.at(0)).map(Der::text),
        "notice_numbers" => numbers,
        "explicit_text" => content.items().into_iter().find(|item| item.tag != der::SEQUENCE).map(Der::text),
    };
    Some(shown.into())
}
