//! Arithmetic, comparison, indexes and slices.

use std::cmp::Ordering;

use super::printf;
use super::sets::{self, is_set, members};
use crate::builtins::escape;
use crate::fault::{Result, fail, fault};
use crate::object::{Kind, Obj, check_items, check_text};

const TOO_LARGE: &str = "an integer would need more than 128 bits";

pub fn sign(sign: &str, value: &Obj) -> Result {
    match (sign, value) {
        ("-", Obj::Float(number)) => Ok((-number).into()),
        (_, Obj::Float(_)) => Ok(value.clone()),
        _ => integers(sign, 0, value.as_int().ok_or_else(|| value.mismatch("a number"))?),
    }
}

pub fn binary(operator: &str, left: &Obj, right: &Obj) -> Result {
    match (operator, left.usable()?, right) {
        ("%", Obj::Str(format) | Obj::Markup(format), _) => Ok(printf(format, right)?.into()),
        (_, _, Obj::Undefined(missing)) => Err(missing.fault()),
        ("~", ..) => Ok([left.text()?, right.text()?].concat().into()),
        ("+", Obj::Str(a), Obj::Str(b)) => Ok([&**a, b].concat().into()),
        ("+", Obj::Str(_) | Obj::Markup(_), Obj::Str(_) | Obj::Markup(_)) => {
            Ok(Obj::Markup([escape(left)?, escape(right)?].concat().into()))
        }
        ("+", Obj::Bytes(a), Obj::Bytes(b)) => Ok(Obj::Bytes([&**a, b].concat().into())),
        ("+", Obj::Seq(a), Obj::Seq(b)) if left.is_list_or_tuple() && a.kind.same_type(b.kind) => {
            Ok(a.kind.of(a.items().into_iter().chain(b.items())))
        }
        ("-", ..) if is_set(left) || is_set(right) => Ok(sets::to_object(&members(left)? - &members(right)?)),
        ("*", items, count) | ("*", count, items) if items.is_iterable() => repeat(items, count.int()?),
        _ => arithmetic(operator, left, right),
    }
}

fn arithmetic(operator: &str, left: &Obj, right: &Obj) -> Result {
    if let Some((a, b)) = left.as_int().zip(right.as_int()) {
        return integers(operator, a, b);
    }
    if let Some((a, b)) = left.as_float().zip(right.as_float()) {
        return floats(operator, a, b);
    }
    if operator == "+" && (left.as_str().is_some() || right.as_str().is_some()) {
        fail!("cannot add {} and {}; '~' joins any values as text", left.kind(), right.kind());
    }
    fail!("cannot apply '{operator}' to {} and {}", left.kind(), right.kind())
}

fn repeat(items: &Obj, count: i128) -> Result {
    let count = if items.len()? == 0 { 0 } else { usize::try_from(count.max(0)).unwrap_or(usize::MAX) };
    match items {
        Obj::Str(text) | Obj::Markup(text) => {
            check_text(text.len().saturating_mul(count))?;
            Ok(text.repeat(count).into())
        }
        Obj::Seq(seq) if items.is_list_or_tuple() => {
            check_items(seq.len().saturating_mul(count))?;
            Ok(seq.kind.of(std::iter::repeat_n(seq.items(), count).flatten()))
        }
        other => fail!("cannot repeat {}", other.kind()),
    }
}

fn integers(operator: &str, a: i128, b: i128) -> Result {
    // Rust's division rounds towards zero, and Python's down.
    let rounds_down = |remainder: i128| remainder != 0 && (remainder < 0) != (b < 0);
    let result = match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "//" if b != 0 => a.checked_div(b).map(|quotient| quotient - i128::from(rounds_down(a % b))),
        "%" if b != 0 => {
            a.checked_rem(b).map(|remainder| if rounds_down(remainder) { remainder + b } else { remainder })
        }
        "**" if b >= 0 => u32::try_from(b).ok().and_then(|power| a.checked_pow(power)),
        _ => return floats(operator, a as f64, b as f64),
    };
    result.map(Obj::Int).ok_or_else(|| fault(TOO_LARGE))
}

fn floats(operator: &str, a: f64, b: f64) -> Result {
    Ok(Obj::Float(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "**" if a.powf(b).is_finite() => a.powf(b),
        "**" => fail!("the power is too large, or not a real number"),
        "/" | "//" | "%" if b == 0.0 => fail!("division by zero"),
        "/" => a / b,
        "//" => ((a - float_remainder(a, b)) / b).round(),
        _ => float_remainder(a, b),
    }))
}

/// In Python it has the sign of the divisor.
fn float_remainder(a: f64, b: f64) -> f64 {
    let remainder = a % b;
    if remainder != 0.0 && (remainder < 0.0) != (b < 0.0) { remainder + b } else { remainder.copysign(b) }
}

pub fn compare(operator: &str, left: &Obj, right: &Obj) -> Result<bool> {
    let order = || if is_set(left) && is_set(right) { sets::order(left, right) } else { left.order(right) };
    let holds = |test: fn(Ordering) -> bool| Ok(order()?.is_some_and(test));
    match operator {
        "==" => left.equals(right),
        "!=" => Ok(!left.equals(right)?),
        "in" => contains(right, left),
        "not in" => Ok(!contains(right, left)?),
        "<" => holds(Ordering::is_lt),
        "<=" => holds(Ordering::is_le),
        ">" => holds(Ordering::is_gt),
        _ => holds(Ordering::is_ge),
    }
}

pub fn contains(container: &Obj, wanted: &Obj) -> Result<bool> {
    match (container, wanted) {
        (Obj::Str(text) | Obj::Markup(text), _) => Ok(text.contains(wanted.str()?)),
        (Obj::Bytes(bytes), Obj::Bytes(part)) => Ok(part.is_empty() || bytes.windows(part.len()).any(|w| *w == **part)),
        (Obj::Map(map), _) => Ok(map.get(wanted)?.is_some()),
        (items, _) if items.is_iterable() => items.to_seq()?.holds(wanted),
        _ => Err(container.mismatch("a list, dict or string after 'in'")),
    }
}

/// Where an index points; a negative one counts from the end.
pub fn position(index: i128, length: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + length as i128 } else { index }).ok().filter(|position| *position < length)
}

pub fn slice(value: &Obj, bounds: [Obj; 3]) -> Result {
    match value {
        Obj::Str(text) | Obj::Markup(text) => {
            Ok(pick(&text.chars().collect::<Vec<_>>(), bounds)?.into_iter().collect::<String>().into())
        }
        Obj::Bytes(bytes) => Ok(Obj::Bytes(pick(bytes, bounds)?.into())),
        Obj::Seq(seq) if value.is_list_or_tuple() => Ok(seq.kind.of(pick(&seq.items(), bounds)?)),
        Obj::Seq(seq) if matches!(seq.kind, Kind::Range(_)) => Ok(pick(&seq.items(), bounds)?.into()),
        other => Err(other.mismatch("a list or string to slice")),
    }
}

fn pick<T: Clone>(items: &[T], [start, stop, step]: [Obj; 3]) -> Result<Vec<T>> {
    let length = items.len() as i128;
    let step = step.optional_int()?.unwrap_or(1);
    let (lowest, highest) = match step.cmp(&0) {
        Ordering::Equal => fail!("the step of a slice cannot be 0"),
        Ordering::Greater => (0, length),
        Ordering::Less => (-1, length - 1),
    };
    let clamp = |index: i128| {
        let from_start = if index < 0 { index + length } else { index };
        from_start.clamp(lowest, highest)
    };
    let (first, last) = if step > 0 { (lowest, highest) } else { (highest, lowest) };
    let start = start.optional_int()?.map_or(first, clamp);
    let stop = stop.optional_int()?.map_or(last, clamp);

    let indexes = std::iter::successors(Some(start), |index| index.checked_add(step));
    let within = indexes.take_while(|index| if step > 0 { *index < stop } else { *index > stop });
    Ok(within.filter_map(|index| items.get(usize::try_from(index).ok()?).cloned()).collect())
}
