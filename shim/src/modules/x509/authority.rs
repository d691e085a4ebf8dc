//! Signing policies, and both sides of having a certificate signed by another host. Only public keys travel.

use brine_data::{Dict, Value, dict, glob};
use brine_macros::{Params, function};
use brine_wire::{Args, CallError, Context, ErrorKind, Result, fail};

use super::certificate::{Certificate, Draft};
use super::key::PublicKey;
use super::pem;
use super::request::Request;
use super::spec::{self, Spec};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "x509": get_signing_policy, sign_remote_certificate);

const POLICIES: &str = "x509_signing_policies";
const SIGN: &str = "x509.sign_remote_certificate";

/// Who signs a certificate, and under which policy.
#[derive(Params)]
pub struct Signing {
    ca_server: Option<String>,
    signing_policy: Option<String>,
}

/// A certificate that is ready to be signed, here or there.
pub struct Order {
    pub draft: Draft,
    remote: Option<(Authority, Dict)>,
}

impl Signing {
    /// Signs nothing, and finds what would keep the certificate from being signed.
    pub fn order(&self, probe: &Probe, spec: Spec) -> Result<Order> {
        let Some(server) = self.ca_server.clone().filter(|server| !server.is_empty()) else {
            let policy = self.signing_policy.as_deref().map(|name| own_policy(probe, name)).transpose()?;
            return Ok(Order { draft: Draft::local(probe, spec.under(&policy.unwrap_or_default()))?, remote: None });
        };
        let policy = self.signing_policy.clone().context(|| "a certificate from a ca_server needs a signing_policy")?;
        if spec.get("copypath").is_some() {
            fail!("only the signing policy can have a copypath on the ca_server");
        }
        let authority = Authority { server, policy };
        let mut asked: Dict = spec.0.iter().filter(|(key, _)| may_be_asked(key)).collect();
        let draft = Draft::new(probe, spec.under(&authority.policy(probe)?), None)?;
        asked.insert("public_key", draft.key.pem());
        asked.insert("csr", draft.request.as_ref().map(|request| pem::text(pem::REQUEST, &request.signed.der)));
        Ok(Order { draft, remote: Some((authority, asked)) })
    }
}

impl Order {
    pub fn fulfil(&self, host: &Host) -> Result<Certificate> {
        let Some((authority, asked)) = &self.remote else { return self.draft.sign(host) };
        let answer = authority.ask(host, asked.clone(), false)?;
        let certificate = Certificate::parse(&bytes_of(&answer)).filter(|signed| signed.key == self.draft.key);
        certificate
            .context(|| format!("the ca_server '{}' did not return a certificate for this key", authority.server))
    }
}

/// Whatever could name a file or a key of the authority's is not among these.
fn may_be_asked(key: &Value) -> bool {
    spec::content_keys().chain(spec::TERMS).any(|known| key == known)
}

/// Never the content of a file that it names.
fn bytes_of(value: &Value) -> Vec<u8> {
    match value {
        Value::Bytes(bytes) => bytes.clone(),
        other => other.to_string().into(),
    }
}

/// Another host, with one of its policies.
struct Authority {
    server: String,
    policy: String,
}

impl Authority {
    fn policy(&self, probe: &Probe) -> Result<Dict> {
        let Value::Dict(answer) = self.ask(probe, Dict::new(), true)? else {
            fail!("the ca_server '{}' did not return a signing policy", self.server);
        };
        let signing_cert = answer.get("signing_cert").and_then(|value| Certificate::parse(&bytes_of(value)));
        let signing_cert = signing_cert.context(|| format!("the ca_server '{}' named no signing_cert", self.server))?;
        // The authority has no more say over this host's files than the other way round.
        let is_heeded = |key: &Value| may_be_asked(key) || key == "copypath" || key == "prepend_cn";
        let mut policy: Dict = answer.iter().filter(|(key, _)| is_heeded(key)).collect();
        policy.insert("signing_cert", signing_cert.pem());
        Ok(policy)
    }

    fn ask(&self, probe: &Probe, asked: Dict, only_policy: bool) -> Result<Value> {
        let Self { server, policy } = self;
        let keywords = dict! {
            "__kwarg__" => true,
            "signing_policy" => policy,
            "kwargs" => asked,
            "get_signing_policy_only" => only_policy,
        };
        let job = Args::positional([Value::from(server), SIGN.into(), vec![Value::from(keywords)].into()]);
        let answers = probe.controller().call("publish.publish", job)?.value;
        let answer = match Vec::from_iter(answers.as_dict().into_iter().flat_map(|answers| answers.values()))[..] {
            [answer] => answer,
            [] => fail!("the ca_server '{server}' is not in the roster, or could not answer; the log says why"),
            _ => fail!("the ca_server '{server}' matches more than one host"),
        };
        if let Some(error) = answer.get("errors").and_then(|errors| errors.as_items().first()) {
            // A dry run of the whole site meets an authority that is yet to be made.
            let kind = if error.to_string().ends_with(pem::MISSING) { ErrorKind::Blocked } else { ErrorKind::Failed };
            return Err(CallError::new(kind, format_args!("the ca_server '{server}' reported: {error}")));
        }
        Ok(answer.get("data").cloned().unwrap_or_default())
    }
}

/// From this host's pillar, or else its settings.
fn own_policy(probe: &Probe, name: &str) -> Result<Dict> {
    for lookup in ["pillar.get", "config.get"] {
        let policies = probe.controller().call(lookup, Args::positional([POLICIES]))?.value;
        if let Some(policy) = policies.get(name).filter(|policy| policy.is_truthy()) {
            let settings = policy.as_items().iter().filter_map(Value::as_dict).flatten();
            return Ok(spec::with_current_names(settings.collect()));
        }
    }
    fail!("there is no signing policy '{name}' under {POLICIES}, in the pillar or the settings of the host that signs")
}

/// Return a signing policy of this host's, or what a `ca_server` tells of one of its own.
#[function(reads_only)]
fn get_signing_policy(probe: &Probe, signing_policy: Option<String>, ca_server: Option<String>) -> Result<Dict> {
    match (signing_policy, ca_server) {
        (Some(policy), Some(server)) => Authority { server, policy }.policy(probe),
        (Some(name), None) => own_policy(probe, &name),
        (None, _) => Ok(Dict::new()),
    }
}

/// Sign a certificate for another host, under a policy of this one. Hosts call it through `publish`, which adds
/// `__pub_id`, the id of the caller. Returns `data` and `errors`.
#[function]
fn sign_remote_certificate(
    host: &Host,
    signing_policy: String,
    kwargs: Dict,
    #[default(false)] get_signing_policy_only: bool,
    #[keyword]
    #[name("__pub_id")]
    sender: Option<String>,
) -> Result<Dict> {
    let answer = policy_for(host, &signing_policy, sender.as_deref()).and_then(|policy| {
        if get_signing_policy_only { public_part(host, policy) } else { sign_under(host, &policy, kwargs) }
    });
    Ok(match answer {
        Ok(data) => dict! { "data" => data, "errors" => Value::List(Vec::new()) },
        Err(error) => dict! { "data" => Value::None, "errors" => vec![Value::from(error.message)] },
    })
}

fn policy_for(probe: &Probe, name: &str, sender: Option<&str>) -> Result<Dict> {
    let mut policy = own_policy(probe, name)?;
    if let Some(allowed) = policy.remove("minions") {
        let sender = sender.context(|| "minion sending this request could not be identified")?;
        let patterns = Vec::from_iter(allowed.as_items().iter().map(Value::to_string));
        if patterns.iter().any(|pattern| pattern.contains('@')) {
            fail!(
                "'minions' of the signing policy '{name}' must be a glob of ids or a list of them, not a compound target"
            );
        }
        if !patterns.iter().any(|pattern| glob::matches(pattern, sender)) {
            fail!(
                "minion not permitted to use specified signing policy: '{sender}' is not among the minions of '{name}'"
            );
        }
    }
    if !policy.flag("signing_cert") || !policy.flag("signing_private_key") {
        fail!("the signing policy '{name}' needs a signing_cert and a signing_private_key to sign for other hosts");
    }
    Ok(policy)
}

fn public_part(probe: &Probe, policy: Dict) -> Result<Value> {
    let certificate = Certificate::load(probe, "signing_cert", policy.get("signing_cert").unwrap_or(&Value::None))?;
    let mut told: Dict = policy.iter().filter(|(key, _)| !key.to_string().contains("private_key")).collect();
    told.insert("signing_cert", Value::Bytes(certificate.signed.der));
    Ok(told.into())
}

fn sign_under(host: &Host, policy: &Dict, asked: Dict) -> Result<Value> {
    let mut spec = Dict::new();
    for (key, value) in spec::with_current_names(asked).into_iter().filter(|(_, value)| !value.is_none()) {
        let value = match key.as_str() {
            Some("public_key") => PublicKey::parse(&bytes_of(&value)).map(|key| Value::Bytes(key.0)),
            Some("csr") => Request::parse(&bytes_of(&value)).map(|request| Value::Bytes(request.signed.der)),
            _ if may_be_asked(&key) => Some(value),
            _ => fail!("another host may not choose '{key}'; only the signing policy can"),
        };
        let value = value.context(|| format!("{key} must be given in PEM or DER"))?;
        spec.insert(key, value);
    }
    Ok(Value::Bytes(Draft::local(host, Spec(spec).under(policy))?.sign(host)?.signed.der))
}
