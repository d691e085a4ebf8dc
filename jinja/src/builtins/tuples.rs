//! `zip`, and the filters that Salt takes from Python's `itertools`.

use crate::fault::{Result, fail};
use crate::object::{Kind, Obj, check_items};
use crate::python::Table;
use crate::runtime::Call;

pub const FILTERS: Table = &[
    ("zip", |mut call| {
        let (strict, lists) = (call.keyword("strict").truth()?, lists(&mut call)?);
        let shortest = lists.iter().map(Vec::len).min().unwrap_or(0);
        if strict && lists.iter().any(|list| list.len() > shortest) {
            fail!("the lists differ in length");
        }
        Ok(zip(&lists, shortest, &Obj::None))
    }),
    ("zip_longest", |mut call| {
        let (fill, lists) = (call.keyword("fillvalue").or(()), lists(&mut call)?);
        Ok(zip(&lists, lists.iter().map(Vec::len).max().unwrap_or(0), &fill))
    }),
    ("compress", |mut call| {
        let ([items, selectors], mut kept) = (call.bind(["data", "selectors"])?, Vec::new());
        for (item, selector) in items.items()?.into_iter().zip(selectors.items()?) {
            kept.extend(selector.truth()?.then_some(item));
        }
        Ok(Kind::Generator.of(kept))
    }),
    ("product", |mut call| {
        let (repeat, lists) = (call.keyword("repeat").or(1).size()?, lists(&mut call)?);
        check_items(repeat.saturating_mul(lists.len()))?;
        choose(std::iter::repeat_n(&lists, repeat).flatten(), |_, _| true)
    }),
    ("permutations", |call| arrange(call, "r?", |taken, next| !taken.contains(&next))),
    ("combinations", |call| arrange(call, "r", |taken, next| taken.last() < Some(&next))),
    ("combinations_with_replacement", |call| arrange(call, "r", |taken, next| taken.last() <= Some(&next))),
];

/// Whether a position may follow those that are taken.
type Rule = fn(&[usize], usize) -> bool;

fn lists(call: &mut Call<'_, '_, '_>) -> Result<Vec<Vec<Obj>>> {
    call.rest()?.iter().map(Obj::items).collect()
}

fn zip(lists: &[Vec<Obj>], length: usize, fill: &Obj) -> Obj {
    Kind::Generator.of((0..length).map(|at| Kind::Tuple.of(lists.iter().map(|list| list.get(at).unwrap_or(fill)))))
}

fn arrange(mut call: Call<'_, '_, '_>, length_parameter: &str, rule: Rule) -> Result {
    let [items, length] = call.bind(["iterable", length_parameter])?;
    let items = items.items()?;
    let length = if length.is_none() { items.len() } else { length.size()? };
    check_items(length)?;
    choose(std::iter::repeat_n(&items, length), rule)
}

/// Every tuple with one item from each pool, in order, that the rule allows.
fn choose<'a>(pools: impl Iterator<Item = &'a Vec<Obj>> + Clone, rule: Rule) -> Result {
    let (mut choices, mut made) = (vec![Vec::new()], 0);
    for pool in pools.clone() {
        for taken in std::mem::take(&mut choices) {
            for next in (0..pool.len()).filter(|next| rule(&taken, *next)) {
                made += taken.len() + 1;
                check_items(made / 8)?;
                choices.push([taken.as_slice(), &[next]].concat());
            }
        }
    }
    let tuple = |taken: Vec<usize>| Kind::Tuple.of(pools.clone().zip(taken).filter_map(|(pool, at)| pool.get(at)));
    Ok(Kind::Generator.of(choices.into_iter().map(tuple)))
}
