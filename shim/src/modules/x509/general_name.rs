//! The names within extensions, such as `DNS:example.org` and `IP:192.0.2.1`.

use std::net::{IpAddr, Ipv4Addr};

use brine_data::Value;
use brine_wire::{Context, Result, fail};
use ipnet::IpNet;
use unicode_normalization::UnicodeNormalization;

use super::der::{self, Der};
use super::name::Name;

const MAIL: u8 = der::field(1);
const DNS: u8 = der::field(2);
pub const DIRECTORY: u8 = der::group(4);
const URI: u8 = der::field(6);
const IP: u8 = der::field(7);
const REGISTERED: u8 = der::field(8);

/// Each item is `KIND:value`, or a mapping of kinds to values.
pub fn encode_all(items: &[Value]) -> Result<Vec<u8>> {
    let mut encoded = Vec::new();
    for item in items {
        let Value::Dict(names) = item else {
            encoded.extend(encode(&item.to_string())?);
            continue;
        };
        for (kind, value) in names {
            encoded.extend(encode_pair(&kind.to_string(), value)?);
        }
    }
    Ok(encoded)
}

pub fn encode(text: &str) -> Result<Vec<u8>> {
    let (kind, value) = text.split_once(':').context(|| format!("'{text}' lacks its kind, as in DNS:{text}"))?;
    encode_pair(kind.trim(), &value.trim().into())
}

fn encode_pair(kind: &str, value: &Value) -> Result<Vec<u8>> {
    let text = value.to_string();
    let (tag, body) = match kind.to_ascii_lowercase().as_str() {
        "dirname" => (DIRECTORY, Name::given(value)?.0),
        _ if value.is_container() || value.is_none() => fail!("each {kind} takes one name"),
        "dns" => (DNS, domain(&text)?.into()),
        "ip" => (IP, address(&text).context(|| format!("'{text}' is no IP address or network"))?),
        "email" => (MAIL, ascii(mail(&text)?)?),
        "uri" => (URI, ascii(uri(&text)?)?),
        "rid" => return Ok([&[REGISTERED], &der::oid(&text)?[1..]].concat()),
        _ => fail!("'{kind}' is no kind of name that can be written; there are DNS, IP, email, URI, RID and dirName"),
    };
    Ok(der::wrap(tag, &body))
}

fn ascii(text: String) -> Result<Vec<u8>> {
    if !text.is_ascii() {
        fail!("only the domain of '{text}' may have other characters than ASCII");
    }
    Ok(text.into())
}

fn mail(text: &str) -> Result<String> {
    match text.rsplit_once('@') {
        Some((user, host)) => Ok(format!("{user}@{}", domain(host)?)),
        None => domain(text),
    }
}

fn uri(text: &str) -> Result<String> {
    let Some((scheme, rest)) = text.split_once("://").filter(|_| !text.is_ascii()) else { return Ok(text.into()) };
    let (host, rest) = rest.split_at(rest.find([':', '/', '?', '#']).unwrap_or(rest.len()));
    Ok(format!("{scheme}://{}{rest}", domain(host)?))
}

/// An address, or one with its mask.
fn address(text: &str) -> Option<Vec<u8>> {
    let octets = |address: IpAddr| match address {
        IpAddr::V4(address) => address.octets().to_vec(),
        IpAddr::V6(address) => address.octets().to_vec(),
    };
    let Some((start, mask)) = text.split_once('/') else { return text.parse().ok().map(octets) };
    let network = text.parse().ok().or_else(|| IpNet::with_netmask(start.parse().ok()?, mask.parse().ok()?).ok())?;
    (network.addr() == network.network()).then(|| [octets(network.addr()), octets(network.netmask())].concat())
}

/// In ASCII. It may start with `*.`, or with a dot as a constraint does.
fn domain(text: &str) -> Result<String> {
    const LONGEST_LABEL: usize = 63;
    let labels = text.strip_prefix("*.").or(text.strip_prefix('.')).unwrap_or(text);
    let mut encoded = String::from(&text[..text.len() - labels.len()]);
    for piece in labels.split_inclusive('.') {
        let label = piece.trim_end_matches('.');
        let is_allowed = |c: char| c.is_alphanumeric() || "-_".contains(c) || !c.is_ascii() && !c.is_whitespace();
        if label.is_empty() || label.chars().count() > LONGEST_LABEL || !label.chars().all(is_allowed) {
            fail!("'{text}' is no domain name; separate several names with commas");
        }
        if label.is_ascii() {
            encoded += piece;
        } else {
            encoded += &punycode(&Vec::from_iter(label.to_lowercase().nfc()));
            encoded += &piece[label.len()..];
        }
    }
    if labels.is_empty() {
        fail!("a domain name is empty");
    }
    Ok(encoded)
}

/// RFC 3492, whose numbers these are.
fn punycode(label: &[char]) -> String {
    const DIGITS: &[u8; 36] = b"abcdefghijklmnopqrstuvwxyz0123456789";
    let plain = String::from_iter(label.iter().filter(|c| c.is_ascii()));
    let mut encoded = if plain.is_empty() { "xn--".into() } else { format!("xn--{plain}-") };
    let (mut done, mut point, mut delta, mut bias) = (plain.len(), 0x80, 0, 72);
    while let Some(next) = label.iter().map(|c| *c as usize).filter(|c| *c >= point).min() {
        delta += (next - point) * (done + 1);
        for c in label.iter().map(|c| *c as usize) {
            delta += usize::from(c < next);
            if c != next {
                continue;
            }
            let mut rest = delta;
            for weight in (36usize..).step_by(36) {
                let threshold = weight.saturating_sub(bias).clamp(1, 26);
                if rest < threshold {
                    break;
                }
                encoded.push(DIGITS[threshold + (rest - threshold) % (36 - threshold)].into());
                rest = (rest - threshold) / (36 - threshold);
            }
            encoded.push(DIGITS[rest].into());

            delta /= if done == plain.len() { 700 } else { 2 };
            done += 1;
            delta += delta / done;
            bias = 0;
            while delta > 455 {
                delta /= 35;
                bias += 36;
            }
            bias += 36 * delta / (delta + 38);
            delta = 0;
        }
        delta += 1;
        point = next + 1;
    }
    encoded
}

/// Its kind, as Salt shows it, and its value.
pub fn read(name: Der) -> (&'static str, String) {
    match name.tag {
        DNS => ("DNS", name.text()),
        MAIL => ("mail", name.text()),
        URI => ("URI", name.text()),
        IP => ("IP", address_text(name.body)),
        REGISTERED => ("RID", name.oid().unwrap_or_default()),
        DIRECTORY => ("dirName", Name(name.body.into()).text()),
        _ => ("otherName", super::colon_hex(name.body)),
    }
}

pub fn text(name: Der) -> String {
    let (kind, value) = read(name);
    format!("{kind}:{value}")
}

fn address_text(bytes: &[u8]) -> String {
    match bytes {
        &[a, b, c, d] => Ipv4Addr::new(a, b, c, d).to_string(),
        _ if matches!(bytes.len(), 8 | 32) => {
            let (start, mask) = bytes.split_at(bytes.len() / 2);
            format!("{}/{}", address_text(start), mask.iter().map(|byte| byte.count_ones()).sum::<u32>())
        }
        _ => Vec::from_iter(bytes.chunks(2).map(hex::encode)).join(":"),
    }
}
