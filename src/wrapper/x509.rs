//! salt-ssh's way to a certificate from another host. Its states cannot reach one, so a template makes them; brine's can.

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, function};
use brine_wire::{Context, Result, fail};

use crate::scope::registry::module;

module!(Function "x509": certificate_managed_wrapper);

#[derive(Params)]
struct KeySource {
    private_key_managed: Option<Dict>,
    private_key: Option<String>,
    private_key_passphrase: Option<String>,
    csr: Option<String>,
    public_key: Option<String>,
}

/// Return the states `NAME_crt` and `KEY_key`, for an SLS to hold. `private_key_managed` and `certificate_managed` have
/// their arguments. Here `days_valid` is 30 and `days_remaining` 7 by default, and `new` renews the key with the certificate.
#[function(for_hosts, pure, ignores(test))]
fn certificate_managed_wrapper(
    name: String,
    ca_server: String,
    signing_policy: String,
    #[flatten] source: KeySource,
    certificate_managed: Option<Dict>,
) -> Result<Dict> {
    let certificate_id = format!("{name}_crt");
    let mut certificate = dict! { "days_valid" => 30, "days_remaining" => 7 };
    certificate.extend(certificate_managed.unwrap_or_default());
    certificate.extend(dict! { "name" => name, "ca_server" => ca_server, "signing_policy" => signing_policy });

    let mut states = Dict::new();
    if let Some(mut key) = source.private_key_managed.filter(|key| !key.is_empty()) {
        let path = key.get("name").context(|| "private_key_managed needs a name")?.to_string();
        certificate.extend(dict! { "private_key" => &path, "private_key_passphrase" => key.get("passphrase") });
        let of_certificate = Value::from(vec![Value::from(dict! { "x509" => &certificate_id })]);
        let mut id = format!("{path}_key");
        if key.remove("new").is_some_and(|new| new.is_truthy()) {
            // That state runs only before a renewal, so a second one sees to the owner and the mode.
            let mut renewal = key.clone();
            renewal.extend(dict! { "new" => true, "prereq" => &of_certificate });
            states.insert(&id, declaration("x509.private_key_managed", renewal));
            id += "_file";
        }
        key.extend(dict! { "keep" => true, "require_in" => of_certificate });
        states.insert(id, declaration("x509.private_key_managed", key));
    } else if source.private_key.is_some() || source.public_key.is_some() || source.csr.is_some() {
        certificate.extend(dict! {
            "private_key" => source.private_key,
            "private_key_passphrase" => source.private_key_passphrase,
            "public_key" => source.public_key,
            "csr" => source.csr,
        });
    } else {
        fail!("Need to specify either private_key_managed, private_key, csr or public_key");
    }
    states.insert(certificate_id, declaration("x509.certificate_managed", certificate));
    Ok(states)
}

fn declaration(state: &str, arguments: Dict) -> Dict {
    let given = arguments.into_iter().filter(|(_, value)| !value.is_none());
    dict! { state => Value::from_iter(given.map(|(key, value)| dict! { key => value })) }
}
