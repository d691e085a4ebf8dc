//! What a command adds to the history. To write an entry a second time changes nothing.

use std::io::{Read, Write};
use std::path::Path;

use brine_data::{Dict, Value, dict, json};
use brine_wire::{Context, Result, frame, function_of_tag};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::mask::Masker;

/// In bytes. Of a longer text in a result, only the start is kept.
const LONGEST_TEXT: usize = 1 << 20;

/// `run` is random, since `--jid` may give two commands one jid. Times are in microseconds since 1970.
#[derive(Clone, Serialize, Deserialize)]
pub enum Entry {
    /// It comes again when the command ends. `about` and `hosts` are JSON.
    Job { run: i64, jid: String, started: i64, ended: Option<i64>, about: String, hosts: String },
    Result {
        run: i64,
        host: String,
        succeeded: bool,
        #[serde(with = "serde_bytes")]
        packed: Vec<u8>,
    },
    /// The states that one run has changed on a host.
    Changes {
        run: i64,
        host: String,
        time: i64,
        #[serde(with = "serde_bytes")]
        packed: Vec<u8>,
    },
}

impl Entry {
    pub fn of_result(run: i64, host: &str, succeeded: bool, value: &Value) -> Self {
        let masker = Masker::for_history();
        let packed = if masker.is_empty() && !has_long_text(value) {
            pack(value)
        } else {
            let mut kept = shortened(value, &masker);
            masker.value(&mut kept);
            pack(&kept)
        };
        Self::Result { run, host: host.into(), succeeded, packed }
    }

    /// `None` if nothing has changed.
    pub fn of_changes(run: i64, host: &str, results: &Value) -> Option<Self> {
        let masker = Masker::for_history();
        let states = results.as_dict()?.iter().filter_map(|(tag, result)| changed_state(tag.as_str()?, result));
        let mut states: Vec<Dict> = states.collect();
        for (_, value) in states.iter_mut().flat_map(|state| state.iter_mut()).filter(|(key, _)| *key != "function") {
            masker.value(value);
        }
        let time = Timestamp::now().as_microsecond();
        (!states.is_empty()).then(|| Self::Changes { run, host: host.into(), time, packed: pack(&states.into()) })
    }
}

fn changed_state(tag: &str, result: &Value) -> Option<Dict> {
    let changes = result.get("changes")?.as_dict().filter(|changes| !changes.is_empty())?;
    let function = function_of_tag(tag);
    let name = Value::from(result.get("name")).to_string();

    let keys =
        changes.keys().filter_map(Value::as_str).filter(|key| key.starts_with('/') || function.starts_with("pkg."));
    let listed =
        ["removed", "extracted_files"].into_iter().filter_map(|key| changes.get(key)).flat_map(Value::as_items);
    let paths = listed.filter_map(Value::as_str).map(|path| Path::new(&name).join(path).components().collect());
    let touched: Value = keys.map(Value::from).chain(paths.map(|path: std::path::PathBuf| path.into())).collect();
    Some(dict! {
        "id" => result.get("__id__"),
        "name" => &name,
        "function" => function,
        "sls" => result.get("__sls__"),
        "touched" => touched,
    })
}

fn has_long_text(value: &Value) -> bool {
    match value {
        Value::Str(text) => text.len() > LONGEST_TEXT,
        Value::Bytes(bytes) => bytes.len() > LONGEST_TEXT,
        Value::List(items) => items.iter().any(has_long_text),
        Value::Dict(dict) => dict.values().any(has_long_text),
        _ => false,
    }
}

fn shortened(value: &Value, masker: &Masker) -> Value {
    let cut = |bytes: &[u8]| {
        let start = masker.start_of(&String::from_utf8_lossy(&bytes[..LONGEST_TEXT]));
        format!("{start}\n[the history has only the start of these {} bytes]", bytes.len()).into()
    };
    match value {
        Value::Str(text) if text.len() > LONGEST_TEXT => cut(text.as_bytes()),
        Value::Bytes(bytes) if bytes.len() > LONGEST_TEXT => cut(bytes),
        Value::List(items) => items.iter().map(|item| shortened(item, masker)).collect(),
        Value::Dict(dict) => Value::Dict(dict.iter().map(|(key, value)| (key, shortened(value, masker))).collect()),
        other => other.clone(),
    }
}

/// JSON, deflated.
fn pack(value: &Value) -> Vec<u8> {
    let mut packer = DeflateEncoder::new(Vec::new(), Compression::fast());
    // Writing to memory cannot fail.
    packer.write_all(json::dump(value, &json::Style::default()).as_bytes()).ok();
    packer.finish().unwrap_or_default()
}

pub fn unpack(packed: &[u8]) -> Result<Value> {
    let damaged = || "an entry of the history is damaged";
    let mut text = String::new();
    DeflateDecoder::new(packed).take(2 * frame::MAX_LENGTH as u64).read_to_string(&mut text).context(damaged)?;
    json::load(&text).context(damaged)
}
