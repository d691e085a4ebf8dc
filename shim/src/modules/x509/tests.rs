//! A certificate comes from anywhere, and damage to it must never end the shim.

use super::certificate::Certificate;
use super::key::PublicKey;
use super::request::Request;
use super::revocation::RevocationList;
use super::{general_name, pem};

/// They have every extension.
const SAMPLES: &[u8] = include_bytes!("samples.pem");

#[test]
fn a_damaged_certificate_is_read_or_refused() {
    let samples = Vec::from_iter(pem::blocks(SAMPLES).iter().filter_map(pem::Block::bytes));
    let mut random = fastrand::Rng::with_seed(509);
    let (mut read, mut refused) = (0, 0);
    for _ in 0..3000 {
        let mut bytes = random.choice(&samples).unwrap().clone();
        for _ in 0..random.usize(1..4) {
            let position = random.usize(..bytes.len());
            bytes[position] = random.u8(..);
        }
        assert!(Request::parse(&bytes).is_none() || RevocationList::parse(&bytes).is_none());
        PublicKey::parse(&bytes).map(|key| key.size());
        let Some(certificate) = Certificate::parse(&bytes) else {
            refused += 1;
            continue;
        };
        certificate.extensions.shown();
        certificate.subject.text();
        certificate.key.size();
        read += 1;
    }
    assert!(read > 100 && refused > 100, "{read} were read, and {refused} refused");
}

/// The values are those of Python's `idna` codec.
#[test]
fn domains_are_encoded_in_ascii() {
    for (given, expected) in [
        ("*.Bücher.example", "*.xn--bcher-kva.example"),
        ("bu\u{308}cher.example.", "xn--bcher-kva.example."),
        ("пример.испытание", "xn--e1afmkfd.xn--80akhbyknj4f"),
        ("例え.テスト", "xn--r8jz45g.xn--zckzah"),
    ] {
        assert_eq!(&general_name::encode(&format!("DNS:{given}")).unwrap()[2..], expected.as_bytes());
    }
}
