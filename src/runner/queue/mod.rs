//! The queue runner: items that outlive a command, and jobs that workers run at least once.

mod postgres;
mod sqlite;
mod store;
mod worker;

use brine_data::{Dict, Value, dict, json};
use brine_macros::function;
use brine_wire::{Context, FromArg, Result, Returned};

use crate::across;
use crate::fleet::Event;
use crate::scope::Scope;
use crate::scope::registry::module;
use store::{Ending, Store, Wanted};

module!(Runner "queue": insert, delete, list_queues, list_length, list_items, list_failed, retry_failed, pop, process_queue,
    insert_runner, process_runner);

/// A number, or `all`.
struct Quantity(usize);

impl FromArg for Quantity {
    fn from_arg(value: Value) -> Result<Self, String> {
        if value == *"all" {
            Ok(Self(usize::MAX))
        } else {
            usize::from_arg(value).map(Self).map_err(|_| "a number, or all".into())
        }
    }
}

/// The argument, or else that key of the setting `runner_queue`.
fn given_or_set(scope: &Scope, given: Option<String>, key: &str) -> Option<String> {
    given.or_else(|| scope.config().queue.runner_queue.get(key).map(Value::to_string))
}

fn backend_name(scope: &Scope, backend: Option<String>) -> String {
    given_or_set(scope, backend, "backend").unwrap_or_else(|| "sqlite".into())
}

fn open(scope: &Scope, backend: Option<String>) -> Result<Box<dyn Store>> {
    store::open(&scope.fleet, &backend_name(scope, backend))
}

fn job_queue(scope: &Scope, queue: Option<String>) -> Result<String> {
    given_or_set(scope, queue, "queue")
        .context(|| "give queue=NAME, or set runner_queue: {queue: NAME} in the master config")
}

fn refuse_dry_run(scope: &Scope) -> Result<()> {
    if scope.is_test() {
        brine_wire::fail!("test is set, so the work would be removed from the queue and not done");
    }
    Ok(())
}

fn holds_binary_data(value: &Value) -> bool {
    match value {
        Value::Bytes(bytes) => str::from_utf8(bytes).is_err(),
        Value::List(items) => items.iter().any(holds_binary_data),
        Value::Dict(dict) => dict.values().any(holds_binary_data),
        _ => false,
    }
}

/// Add an item, or each item of a list. The same item may stand in a queue several times.
#[function]
fn insert(scope: &Scope, queue: String, items: Vec<Value>, backend: Option<String>) -> Result<bool> {
    if items.iter().any(holds_binary_data) {
        brine_wire::fail!("a queue holds JSON, which has no binary data; put it in as base64 text");
    }
    let texts: Vec<_> = items.iter().map(|item| json::dump(item, &json::Style::default())).collect();
    open(scope, backend)?.insert(&queue, &texts)?;
    Ok(true)
}

/// Remove every copy of an item, or of each item of a list, unless a worker is running it.
#[function]
fn delete(scope: &Scope, queue: String, items: Vec<Value>, backend: Option<String>) -> Result<Returned> {
    let mut store = open(scope, backend)?;
    let mut all_gone = true;
    for row in store.rows(&queue)?.into_iter().filter(|row| items.contains(&row.item)) {
        match store.lease(&queue, Wanted::Row(row.id))? {
            Some(_) => store.release(Ending::Remove)?,
            None => all_gone = false,
        }
    }
    Ok(Returned::with_retcode(all_gone, i32::from(!all_gone)))
}

/// Return the names of the queues that hold items.
#[function]
fn list_queues(scope: &Scope, backend: Option<String>) -> Result<Vec<String>> {
    open(scope, backend)?.queues()
}

/// Return how many items a queue holds, running and failed jobs included.
#[function]
fn list_length(scope: &Scope, queue: String, backend: Option<String>) -> Result<usize> {
    Ok(open(scope, backend)?.rows(&queue)?.len())
}

/// Return a queue's items, from the oldest.
#[function]
fn list_items(scope: &Scope, queue: String, backend: Option<String>) -> Result<Value> {
    Ok(open(scope, backend)?.rows(&queue)?.into_iter().map(|row| row.item).collect())
}

/// Return the jobs that failed, each as `item` with its `error`.
#[function]
fn list_failed(scope: &Scope, queue: String, backend: Option<String>) -> Result<Value> {
    let rows = open(scope, backend)?.rows(&queue)?.into_iter();
    Ok(rows.filter_map(|row| Some(dict! { "item" => row.item, "error" => row.error? })).collect())
}

/// Let workers take the failed jobs again. Return how many there were.
#[function]
fn retry_failed(scope: &Scope, queue: String, backend: Option<String>) -> Result<usize> {
    open(scope, backend)?.clear_errors(&queue)
}

/// Remove and return the oldest items that no worker is running. `quantity` may be `all`.
#[function(ignores(is_runner))]
fn pop(scope: &Scope, queue: String, #[default(1)] quantity: Quantity, backend: Option<String>) -> Result<Vec<Value>> {
    let mut store = open(scope, backend)?;
    let mut items = Vec::new();
    while items.len() < quantity.0 {
        match pop_one(&mut *store, &queue) {
            Ok(Some(item)) => items.push(item),
            Ok(None) => break,
            Err(error) if items.is_empty() => return Err(error),
            // What is already removed must still be returned.
            Err(error) => {
                tracing::error!("queue.pop: {error}");
                break;
            }
        }
    }
    Ok(items)
}

fn pop_one(store: &mut dyn Store, queue: &str) -> Result<Option<Value>> {
    let Some(row) = store.lease(queue, Wanted::Any)? else { return Ok(None) };
    store.release(Ending::Remove)?;
    Ok(Some(row.item))
}

/// Pop items, and fire them as the event `salt/queue/QUEUE/process`.
#[function(ignores(is_runner))]
fn process_queue(
    scope: &Scope,
    queue: String,
    #[default(1)] quantity: Quantity,
    backend: Option<String>,
) -> Result<Dict> {
    refuse_dry_run(scope)?;
    let items = pop(scope, queue.clone(), quantity, backend.clone())?;
    let data = dict! { "items" => items, "backend" => backend_name(scope, backend), "queue" => &queue };
    let fired = across::fire(scope, Event { tag: format!("salt/queue/{queue}/process"), data: data.clone() });
    fired
        .map_err(|error| error.within(format_args!("these items were removed: {data:?}", data = data.get("items"))))?;
    Ok(data)
}

/// Queue a call of the runner `fun`.
#[function]
fn insert_runner(
    scope: &Scope,
    fun: String,
    args: Option<Value>,
    kwargs: Option<Dict>,
    queue: Option<String>,
    backend: Option<String>,
) -> Result<bool> {
    super::find(&fun)?;
    let args = match args.unwrap_or_default() {
        Value::Str(words) => words.split(',').collect(),
        other => Value::from(other.as_items().to_vec()),
    };
    let job = dict! { "fun" => fun, "args" => args, "kwargs" => kwargs.unwrap_or_default() };
    insert(scope, job_queue(scope, queue)?, vec![job.into()], backend)
}

/// Run queued calls. One that succeeds is removed; one that fails is kept with its error, and passed over from then on.
///
/// `quantity` may be `all`. With `follow=True` it keeps running, and looks for work every `interval` seconds.
#[function]
fn process_runner(
    scope: &Scope,
    #[default(1)] quantity: Quantity,
    queue: Option<String>,
    backend: Option<String>,
    #[default(false)] follow: bool,
    #[default(1)] interval: f64,
) -> Result<Returned> {
    refuse_dry_run(scope)?;
    let interval = std::time::Duration::try_from_secs_f64(interval).context(|| "interval")?;
    let mut worker = worker::Worker { scope, queue: job_queue(scope, queue)?, store: open(scope, backend)? };
    if follow { worker.follow(interval) } else { worker.run_some(quantity.0) }
}
