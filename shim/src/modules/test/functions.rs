//! Functions for checking that a host answers, and how arguments reach it.

use std::time::Duration;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Args, CallError, Kwargs, Result, Returned, Varargs, fail};

use crate::registry::module;
use crate::{Host, SALT_VERSION};

module!(Function "test" contends Nothing: ping, echo, always_true, always_false, arg, arg_type, arg_repr, kwarg, outputter, retcode,
    sleep, rand_sleep, version, cross_test, exception, fib, collatz);

/// Return True, which shows that brine can log in and run its shim.
#[function(always_in_mine, reads_only)]
fn ping() -> Result<bool> {
    Ok(true)
}

/// Return `text`.
#[function(reads_only)]
fn echo(text: Value) -> Result<Value> {
    Ok(text)
}

/// Return True.
#[function(reads_only, name = "true")]
fn always_true() -> Result<bool> {
    Ok(true)
}

/// Return False.
#[function(reads_only, name = "false")]
fn always_false() -> Result<bool> {
    Ok(false)
}

/// Return the arguments as they arrived.
#[function(reads_only, relays, aliases(arg_clean))]
fn arg(args: Varargs, kwargs: Kwargs) -> Result<Dict> {
    Ok(dict! { "args" => args.0, "kwargs" => kwargs.0 })
}

/// Return the Python type of each argument.
#[function(reads_only, relays)]
fn arg_type(args: Varargs, kwargs: Kwargs) -> Result<Dict> {
    let class = |value: &Value| {
        let name = value.python_type();
        format!("<class '{name}'>")
    };
    let keywords: Dict = kwargs.0.iter().map(|(key, value)| (key, class(value))).collect();
    Ok(dict! { "args" => args.0.iter().map(class).collect::<Value>(), "kwargs" => keywords })
}

/// Return the arguments as Python would print them.
#[function(reads_only, relays)]
fn arg_repr(args: Varargs, kwargs: Kwargs) -> Result<Dict> {
    let items: Vec<_> = args.0.iter().map(Value::repr).collect();
    let tuple = format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" });
    Ok(dict! { "args" => tuple, "kwargs" => format!("{:?}", kwargs.0) })
}

/// Return the keyword arguments.
#[function(reads_only, relays)]
fn kwarg(kwargs: Kwargs) -> Result<Dict> {
    Ok(kwargs.0)
}

/// Return `data`, to see how an outputter prints it.
#[function(reads_only)]
fn outputter(data: Value) -> Result<Value> {
    Ok(data)
}

/// Return True with the retcode `code`.
#[function(reads_only)]
fn retcode(#[default(42)] code: i32) -> Result<Returned> {
    Ok(Returned::with_retcode(true, code))
}

/// Wait `length` seconds.
#[function]
fn sleep(length: f64) -> Result<bool> {
    std::thread::sleep(Duration::try_from_secs_f64(length).map_err(CallError::bad_argument)?);
    Ok(true)
}

/// Wait up to `max` seconds.
#[function]
fn rand_sleep(#[default(60)] max: f64) -> Result<bool> {
    sleep(max * fastrand::f64())
}

/// Return the version of Salt that brine follows.
#[function(always_in_mine, reads_only)]
fn version() -> Result<String> {
    Ok(format!("{}.{}", SALT_VERSION.0, SALT_VERSION.1))
}

/// Call the function `func` from the host.
#[function]
fn cross_test(host: &Host, func: String, args: Vec<Value>) -> Result<Returned> {
    host.call(&func, Args::positional(args))
}

/// Fail with `message`.
#[function(reads_only)]
fn exception(#[default("Test Exception")] message: String) -> Result<()> {
    fail!("{message}")
}

/// Return the Fibonacci number at position `num`, and the seconds that it took.
#[function(reads_only)]
fn fib(num: u32) -> Result<Vec<Value>> {
    let start = std::time::Instant::now();
    let pair = (0..num).try_fold((0i128, 1i128), |(current, next), _| Some((next, current.checked_add(next)?)));
    let (number, _) = pair.ok_or_else(|| CallError::bad_argument("the number would not fit in 128 bits"))?;
    Ok(vec![number.into(), start.elapsed().as_secs_f64().into()])
}

/// Return the Collatz sequence from `start` down to 2, and the seconds that it took.
#[function(reads_only)]
fn collatz(start: u32) -> Result<Vec<Value>> {
    let clock = std::time::Instant::now();
    let next = |number: &i128| Some(if number % 2 == 0 { number / 2 } else { number * 3 + 1 });
    let steps = std::iter::successors(Some(i128::from(start)), next).take_while(|number| *number > 1);
    Ok(vec![steps.collect(), clock.elapsed().as_secs_f64().into()])
}
