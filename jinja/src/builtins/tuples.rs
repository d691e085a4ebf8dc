//! `zip`, and the filters that Salt takes from Python's `itertools`.

use crate::fault::{Result, fail};
use crate::object::{Kind, Obj, check_items};
use crate::python::Table;
use crate::runtime::Call;

pub const FILTERS: Table = &[
    ("zip", zip_shortest),
    ("zip_longest", zip_longest),
    ("compress", compress),
    ("product", product),
    ("permutations", |call| arrange(call, "r?", |taken, next| !taken.contains(&next))),
    ("combinations", |call| arrange(call, "r", |taken, next| taken.last() < Some(&next))),
    ("combinations_with_replacement", |call| arrange(call, "r", |taken, next| taken.last() <= Some(&next))),
];

fn zip_shortest(mut call: Call<'_, '_, '_>) -> Result {
    let strict = call.keyword("strict").truth()?;
    let lists = lists(&mut call)?;
    let shortest = lists.iter().map(Vec::len).min().unwrap_or(0);
    if strict && lists.iter().any(|list| list.len() > shortest) {
        fail!("the lists differ in length");
    }
    Ok(zip(&lists, shortest, &Obj::None))
}

fn zip_longest(mut call: Call<'_, '_, '_>) -> Result {
    let fill = call.keyword("fillvalue").or(());
    let lists = lists(&mut call)?;
    Ok(zip(&lists, lists.iter().map(Vec::len).max().unwrap_or(0), &fill))
}

fn compress(mut call: Call<'_, '_, '_>) -> Result {
    let [items, selectors] = call.bind(["data", "selectors"])?;
    let mut kept = Vec::new();
    for (item, selector) in items.items()?.into_iter().zip(selectors.items()?) {
        if selector.truth()? {
            kept.push(item);
        }
    }
    Ok(Kind::Generator.of(kept))
}

fn product(mut call: Call<'_, '_, '_>) -> Result {
    let repeat = call.keyword("repeat").or(1).size()?;
    let lists = lists(&mut call)?;
    check_items(repeat.saturating_mul(lists.len()))?;
    choose(std::iter::repeat_n(&lists, repeat).flatten(), |_, _| true)
}

/// Whether a position may follow those that are taken.
type Rule = fn(&[usize], usize) -> bool;

fn lists(call: &mut Call<'_, '_, '_>) -> Result<Vec<Vec<Obj>>> {
    call.rest()?.iter().map(Obj::items).collect()
}

fn zip(lists: &[Vec<Obj>], length: usize, fill: &Obj) -> Obj {
    let row = |index: usize| Kind::Tuple.of(lists.iter().map(|list| list.get(index).unwrap_or(fill)));
    Kind::Generator.of((0..length).map(row))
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
    let mut choices = vec![Vec::new()];
    let mut made = 0;
    for pool in pools.clone() {
        for taken in std::mem::take(&mut choices) {
            for next in (0..pool.len()).filter(|next| rule(&taken, *next)) {
                made += taken.len() + 1;
                check_items(made / 8)?;
                choices.push([taken.as_slice(), &[next]].concat());
            }
        }
    }
    let tuple =
        |taken: Vec<usize>| Kind::Tuple.of(pools.clone().zip(taken).filter_map(|(pool, index)| pool.get(index)));
    Ok(Kind::Generator.of(choices.into_iter().map(tuple)))
}
