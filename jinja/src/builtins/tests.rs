//! What can follow `is`.

use super::{FILTERS, patterns};
use crate::fault::Result;
use crate::object::{Kind, Obj};
use crate::python::{self, Table, strings};
use crate::runtime::{Call, Thing};

pub const TESTS: Table = &[
    ("defined", |call| is_defined(call).map(Obj::Bool)),
    ("undefined", |call| Ok((!is_defined(call)?).into())),
    ("none", |call| is(call, Obj::is_none)),
    ("true", |call| is(call, |value| matches!(value, Obj::Bool(true)))),
    ("false", |call| is(call, |value| matches!(value, Obj::Bool(false)))),
    ("boolean", |call| is(call, |value| matches!(value, Obj::Bool(_)))),
    ("integer", |call| is(call, |value| matches!(value, Obj::Int(_)))),
    ("float", |call| is(call, |value| matches!(value, Obj::Float(_)))),
    ("number", |call| is(call, |value| value.as_float().is_some())),
    ("string", |call| is(call, |value| value.as_str().is_some())),
    ("escaped", |call| is(call, |value| matches!(value, Obj::Markup(_)))),
    ("mapping", |call| is(call, |value| matches!(value, Obj::Map(_)))),
    ("list", |call| is(call, Obj::is_list)),
    ("sequence", |call| is(call, is_sequence)),
    ("iterable", |mut call| Ok(call.subject()?.usable()?.is_iterable().into())),
    ("callable", |call| is(call, |value| !value.is_defined() || value.as_thing().is_some_and(Thing::is_callable))),
    ("filter", |call| is(call, |name| name.as_str().is_some_and(|name| FILTERS.contains_key(name)))),
    ("test", |call| is(call, |name| name.as_str().is_some_and(|name| super::TESTS.contains_key(name)))),
    ("lower", |call| strings::check(call, strings::is_lower)),
    ("upper", |call| strings::check(call, strings::is_upper)),
    ("odd", |mut call| has_remainder(&call.subject()?, &2.into(), 1)),
    ("even", |mut call| has_remainder(&call.subject()?, &2.into(), 0)),
    ("divisibleby", |mut call| {
        let [value, divisor] = call.bind(["value", "num"])?;
        has_remainder(&value, &divisor, 0)
    }),
    ("sameas", |mut call| {
        let [value, other] = call.bind(["value", "other"])?;
        Ok(value.is_same(&other).into())
    }),
    ("in", |mut call| {
        let [value, container] = call.bind(["value", "seq"])?;
        Ok(python::contains(&container, &value)?.into())
    }),
    ("match", patterns::is_match),
    ("==", |call| compare(call, "==")),
    ("eq", |call| compare(call, "==")),
    ("equalto", |call| compare(call, "==")),
    ("!=", |call| compare(call, "!=")),
    ("ne", |call| compare(call, "!=")),
    ("<", |call| compare(call, "<")),
    ("lt", |call| compare(call, "<")),
    ("lessthan", |call| compare(call, "<")),
    ("<=", |call| compare(call, "<=")),
    ("le", |call| compare(call, "<=")),
    (">", |call| compare(call, ">")),
    ("gt", |call| compare(call, ">")),
    ("greaterthan", |call| compare(call, ">")),
    (">=", |call| compare(call, ">=")),
    ("ge", |call| compare(call, ">=")),
];

pub fn is(mut call: Call<'_, '_, '_>, test: fn(&Obj) -> bool) -> Result {
    Ok(test(&call.subject()?).into())
}

fn is_defined(mut call: Call<'_, '_, '_>) -> Result<bool> {
    let value = call.subject()?;
    Ok(match value.as_thing() {
        Some(Thing::Salt(function)) if function.contains('.') => call.run()?.host.has_function(function)?,
        _ => value.is_defined(),
    })
}

fn is_sequence(value: &Obj) -> bool {
    match value {
        Obj::Seq(seq) => !matches!(seq.kind, Kind::Set | Kind::View(_) | Kind::Generator),
        other => other.is_iterable(),
    }
}

fn has_remainder(value: &Obj, divisor: &Obj, remainder: i32) -> Result {
    // For a string, `%` would format it.
    value.float()?;
    Ok(python::binary("%", value, divisor)?.equals(&remainder.into())?.into())
}

fn compare(mut call: Call<'_, '_, '_>, operator: &str) -> Result {
    let [value, other] = call.bind(["value", "other"])?;
    Ok(python::compare(operator, &value, &other)?.into())
}
