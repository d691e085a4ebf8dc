//! YAML against the answers recorded from Salt, and round trips of what brine writes.

use brine_data::{Dict, Value, json, yaml};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn reads_as_salt_does() {
    let cases = json::load(include_str!("yaml-cases.json")).unwrap();
    assert!(cases.as_items().len() > 100);
    for case in cases.as_items() {
        let text = case.get("yaml").unwrap().to_string();
        let loaded = yaml::load(&text).map(|value| if value.is_none() { "{}".into() } else { value.repr() });
        assert_eq!(loaded.ok(), case.get("repr").map(Value::to_string), "{text:?}");
    }
}

#[test]
fn refuses_an_alias_bomb_and_deep_nesting() {
    let levels = (1..40).map(|n| format!("l{n}: &l{n} [*l{0}, *l{0}]\n", n - 1)).collect::<String>();
    assert!(yaml::load(&format!("l0: &l0 [x]\n{levels}")).unwrap_err().problem.contains("aliases expand"));
    assert!(yaml::load(&"[".repeat(5000)).unwrap_err().problem.contains("levels deep"));
    assert!(yaml::load("a: &a [*a]").unwrap_err().problem.contains("no finished anchor"));
}

fn any_value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::None),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        "[-+0-9:._exyesno~ \n'\"#é]{0,6}".prop_map(Value::from),
        any::<Vec<u8>>().prop_map(Value::Bytes),
    ];
    scalar.prop_recursive(3, 20, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::List),
            prop::collection::vec(("[a-z0-9]{1,3}", inner), 0..4).prop_map(|pairs| Dict::from_iter(pairs).into()),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn reads_back_what_it_writes(value in any_value(), flow in any::<bool>()) {
        let style = yaml::Style { flow: if flow { yaml::Flow::Always } else { yaml::Flow::Block }, ..Default::default() };
        prop_assert_eq!(yaml::load(&yaml::dump(&value, &style)).unwrap(), value);
    }
}
