//! Keys, certificates, signing requests and revocation lists, as in Salt's `x509_v2`.
//!
//! The structures are read and written here. Whatever needs a cipher or a private key goes to the host's `openssl`.

mod authority;
mod bundle;
mod certificate;
mod der;
mod extensions;
mod functions;
mod general_name;
mod key;
mod name;
mod openssl;
mod pem;
mod request;
mod revocation;
mod signature;
mod spec;
mod states;
#[cfg(test)]
mod tests;
mod time;

/// The value that a table has for a key.
fn value_for(table: &[(&str, &'static str)], key: &str) -> Option<&'static str> {
    table.iter().find(|(known, _)| *known == key).map(|(_, value)| *value)
}

/// The first key that has this value in a table.
fn key_of(table: &[(&'static str, &str)], value: &str) -> Option<&'static str> {
    table.iter().find(|(_, known)| *known == value).map(|(key, _)| *key)
}

/// Bytes as `0A:1B`.
fn colon_hex(bytes: &[u8]) -> String {
    Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02X}"))).join(":")
}
