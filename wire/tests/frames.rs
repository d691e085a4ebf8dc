//! Frames carry every kind of value, and no bytes make the decoder panic.

use brine_data::{Value, yaml};
use brine_wire::{Args, FromShim, frame};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn values_keep_their_python_types() {
    let value = yaml::load("{1: 1.0, b: !!binary /wA=, ~: [.inf, true, 18446744073709551616, -5], a: é}").unwrap();
    let back: Value = frame::read(&mut frame::encode(&value).unwrap().as_slice()).unwrap().unwrap();
    assert_eq!(back.repr(), "{1: 1.0, 'b': b'\\xff\\x00', None: [inf, True, 18446744073709551616, -5], 'a': 'é'}");
}

#[test]
fn endless_nesting_is_refused() {
    assert!(frame::decode::<Value>(&[0x91; 100_000]).unwrap_err().to_string().contains("depth"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_cut_or_damaged_frame_is_an_error_or_a_message(cut in 1..30usize, place in 0..30usize, byte: u8) {
        let reply = Ok(yaml::load("{a: [1, two, {b: 3.0}], c: some text}").unwrap().into());
        let mut bytes = frame::encode(&FromShim::Reply { id: 7, reply }).unwrap();
        prop_assert!(frame::read::<FromShim>(&mut &bytes[..cut]).is_err());
        bytes[place] = byte;
        prop_assert!(!matches!(frame::read::<FromShim>(&mut bytes.as_slice()), Ok(None)));
    }

    #[test]
    fn every_word_becomes_one_argument(word in "[a-c0-9=:,#'\"{}\\[\\]&*!| _.é-]{0,12}") {
        let args = Args::from_words([word]);
        prop_assert_eq!(args.positional.len() + args.keywords.len(), 1);
    }
}
