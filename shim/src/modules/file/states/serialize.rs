//! Files made from data: `file.serialize` and `file.decode`.

use brine_data::{Dict, Value, dict};
use brine_macros::state;
use brine_wire::{Context, Result, fail};

use super::Owner;
use super::contents::{Store, look_up};
use super::wanted::WantedFile;
use super::writing::Writing;
use crate::host::files::{self, AbsPath, Access, Mode};
use crate::modules::file::serializer::{Options, Serializer};
use crate::modules::hashutil::from_base64;
use crate::plan::shapes::{blocked_if, step};
use crate::registry::module;
use crate::source::Content;
use crate::source::checksum::HashKind;
use crate::text::encoding::Encoding;
use crate::{Controller, Plan, Probe, Report, text};

module!(State "file", undoable: serialize, decode);

/// Write `dataset`, or the pillar value at `dataset_pillar`, as yaml, json, toml or configparser.
///
/// With `merge_if_exists`, the data is merged into what the file holds.
#[state(loose, prefetch = prefetch)]
fn serialize(
    probe: &Probe,
    name: AbsPath,
    dataset: Option<Value>,
    dataset_pillar: Option<Value>,
    #[flatten] owner: Owner,
    mode: Option<Mode>,
    #[default(false)] makedirs: bool,
    #[default(true)] create: bool,
    #[default(false)] merge_if_exists: bool,
    encoding: Option<Encoding>,
    #[default("strict")] encoding_errors: String,
    serializer: Option<Serializer>,
    formatter: Option<Serializer>,
    serializer_opts: Vec<Dict>,
    deserializer_opts: Vec<Dict>,
    #[flatten] writing: Writing,
) -> Result<Plan> {
    let path = name.0.clone();
    let shown = name.0.display();
    if !create && !path.is_file() {
        return Ok(Plan::settled(format!("File {shown} is not present and is not set for creation")));
    }

    let serializer = match (serializer, formatter) {
        (Some(_), Some(_)) => fail!("Only one of serializer and formatter are allowed"),
        (one, other) => one.or(other).unwrap_or(Serializer::Yaml),
    };
    let data = choose_dataset(probe.controller(), dataset, dataset_pillar)?;
    let options = Options {
        writing: serializer_opts.into_iter().flatten().collect(),
        reading: deserializer_opts.into_iter().flatten().collect(),
        unicode: encoding.is_some(),
    };

    let old = if merge_if_exists && path.is_file() { files::read(&path)? } else { Vec::new() };
    let encoding = encoding.unwrap_or_default().marked_as(&old);
    let old = encoding.decode(&old).map_err(|error| error.within(&shown))?;
    let (text, diff) = match serializer.merge(&old, data.clone(), &options).map_err(|error| error.within(&shown))? {
        // The file holds the data already, so it keeps its own layout and comments.
        Some(merged) if merged.changes.is_empty() => (None, None),
        Some(merged) => (Some(merged.text.replace('\n', text::ending(&old))), Some(merged.changes.into())),
        None => (Some(serializer.write(data, &options)?), None),
    };
    let content = text.map(|text| encoding.encode(&text, &encoding_errors).map(Content::Bytes)).transpose()?;

    let perms = owner.perms(mode);
    let wanted = WantedFile { path, content, has_source: false, perms, attrs: None, makedirs, dir_mode: None, writing };
    let forecast = format!("Dataset will be serialized and stored into {shown}");
    let plan = wanted.plan_reporting(probe, Some(forecast), diff)?;
    if !merge_if_exists && !options.reading.is_empty() {
        return Ok(plan.warning("The 'deserializer_opts' option is ignored unless merge_if_exists is set to True."));
    }
    Ok(plan)
}

fn choose_dataset(controller: &Controller, dataset: Option<Value>, pillar_key: Option<Value>) -> Result<Value> {
    let data = match (dataset, pillar_key) {
        (Some(data), Some(_)) if data.is_truthy() => fail!("Only one of 'dataset' and 'dataset_pillar' is permitted"),
        (_, Some(key)) => look_up(controller, Store::Pillar, &key, ":")?,
        (data, None) => data.context(|| "Neither 'dataset' nor 'dataset_pillar' was defined")?,
    };
    if data.is_none() {
        fail!("the pillar value at 'dataset_pillar' is empty");
    }
    Ok(data)
}

fn prefetch(controller: &Controller, declared: &Dict) -> Result<()> {
    if let Some(key) = declared.get("dataset_pillar").or(declared.get("contents_pillar")) {
        look_up(controller, Store::Pillar, key, ":")?;
    }
    Ok(())
}

/// Write a file from base64, given as `encoded_data` or in the pillar at `contents_pillar`.
#[state(prefetch = prefetch)]
fn decode(
    probe: &Probe,
    name: AbsPath,
    encoded_data: Option<String>,
    contents_pillar: Option<Value>,
    #[default("base64")] encoding_type: String,
    #[default("md5")] checksum: HashKind,
) -> Result<Plan> {
    if encoding_type != "base64" {
        fail!("encoding_type must be base64");
    }
    let encoded = match (encoded_data, contents_pillar) {
        (Some(encoded), None) => encoded,
        (None, Some(key)) => match look_up(probe.controller(), Store::Pillar, &key, ":")? {
            Value::None => String::new(),
            found => found.to_string(),
        },
        _ => fail!("Specify either 'encoded_data' or 'contents_pillar'"),
    };
    if encoded.trim().is_empty() {
        fail!("the encoded data is empty; for an empty file, use file.managed");
    }
    let bytes = from_base64(encoded.as_bytes())?;

    let old = name.0.is_file().then(|| checksum.of_file(&name.0)).transpose()?;
    let new = checksum.of_bytes(&bytes);
    if old.as_ref() == Some(&new) {
        return Ok(Plan::settled("File is in the correct state."));
    }

    let predicted = if old.is_some() {
        dict! { "old" => old.clone(), "new" => &new }
    } else {
        Dict::new()
    };
    let done = Report::new("File was updated.", dict! { "old" => old, "new" => new });
    let obstacle = super::missing_parent(&name.0);
    let forecast = Report::new("File is set to be updated.", predicted);
    Ok(blocked_if(step(forecast, done, move |host| host.write_file(&name.0, bytes, Access::KEEP)), obstacle))
}
