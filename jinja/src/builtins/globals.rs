//! Functions that every template can call.

use std::sync::Arc;

use brine_wire::Args;

use crate::fault::{Result, fail, fault};
use crate::limits;
use crate::object::{Entries, Kind, Map, Obj, Seq, check_items};
use crate::python::{self, Table, strings};
use crate::runtime::{Call, Scope, Thing};

pub const GLOBALS: Table = &[
    ("range", range),
    ("dict", |call| dict(call, false).map(Obj::Map)),
    ("odict", |call| dict(call, true).map(Obj::Map)),
    ("namespace", |call| Ok(Thing::Namespace(dict(call, false)?).into())),
    ("cycler", |mut call| match call.rest()? {
        items if items.is_empty() => fail!("there is nothing to cycle through"),
        items => Ok(Thing::Cycler(Seq::new(Kind::Tuple, items), 0.into()).into()),
    }),
    ("joiner", |mut call| {
        let [separator] = call.bind(["sep?"])?;
        Ok(Thing::Joiner(separator.or(", ").text()?, false.into()).into())
    }),
    ("lipsum", lipsum),
    ("raise", |mut call| {
        let [message] = call.bind(["msg"])?;
        Err(fault(message.text()?))
    }),
    ("ifelse", if_else),
    ("show_full_context", |mut call| {
        call.bind([])?;
        Scope::full_context(call.run()?)
    }),
];

fn dict(call: Call<'_, '_, '_>, ordered: bool) -> Result<Arc<Map>> {
    let map = Map::new(Entries::default(), ordered);
    python::update(&map, call)?;
    Ok(map)
}

fn range(mut call: Call<'_, '_, '_>) -> Result {
    let bound = |value: &Obj| i64::try_from(value.int()?).map_err(|_| fault("a bound is too large"));
    let [start, stop, step] = match call.rest()?.iter().map(bound).collect::<Result<Vec<_>>>()?[..] {
        [stop] => [0, stop, 1],
        [start, stop] => [start, stop, 1],
        [_, _, 0] => fail!("the step cannot be 0"),
        [start, stop, step] => [start, stop, step],
        _ => fail!("it takes one to three integers"),
    };
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    let within = numbers.take_while(|number| if step > 0 { *number < stop } else { *number > stop });
    let numbers: Vec<_> = within.take(limits::RANGE + 1).collect();
    if numbers.len() > limits::RANGE {
        fail!("a range may have at most {} items", limits::RANGE);
    }
    Ok(Kind::Range([start, stop, step]).of(numbers))
}

/// Pairs of a condition and a value, and then the default. A condition that is text is a target for the host to match.
fn if_else(mut call: Call<'_, '_, '_>) -> Result {
    let matcher = format!("match.{}", call.keyword("tgt_type").or("compound").str()?);
    let arguments = call.rest()?;
    let (pairs, [default]) = arguments.as_chunks() else {
        fail!("it takes pairs of condition and value, then a default")
    };
    for [condition, value] in pairs {
        let holds = match condition.as_str() {
            Some(target) => call.run()?.host.call_with(&matcher, Args::positional([target]))?.is_truthy(),
            None => condition.truth()?,
        };
        if holds {
            return Ok(value.clone());
        }
    }
    Ok(default.clone())
}

fn lipsum(mut call: Call<'_, '_, '_>) -> Result {
    const WORDS: [&str; 10] = ["lorem", "ipsum", "dolor", "sit", "amet", "elit", "sed", "tempor", "magna", "aliqua"];
    let [count, html, least, most] = call.bind(["n?", "html?", "min?", "max?"])?;
    let count = count.or(5).size()?;
    let html = html.or(true).truth()?;
    let least = least.or(20).size()?;
    let most = most.or(100).size()?.max(least + 1);
    check_items(count.saturating_mul(most))?;
    let mut dice = call.dice()?;
    let paragraph = |_| {
        let words: Vec<_> = (0..dice.usize(least..most)).filter_map(|_| dice.choice(WORDS)).collect();
        let text = strings::capitalize(&words.join(" ")) + ".";
        if html { format!("<p>{text}</p>") } else { text }
    };
    strings::join(if html { "\n" } else { "\n\n" }, &(0..count).map(paragraph).collect::<Vec<_>>())
}
