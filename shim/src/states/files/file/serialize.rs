//! Files made from data: `file.serialize` and `file.decode`.

use brine_data::{Dict, Value, dict, merge};
use brine_macros::state;
use brine_wire::{Args, Context, Result, fail};

use super::Owner;
use super::contents::look_up;
use super::wanted::{WantedFile, Writing};
use crate::functions::files::hashutil::from_base64;
use crate::host::files::{self, AbsPath, Access, Mode};
use crate::registry::module;
use crate::source::Content;
use crate::source::checksum::HashKind;
use crate::states::files::plans::{blocked_if, step};
use crate::text::encoding::Encoding;
use crate::text::serializer::Serializer;
use crate::{Controller, Plan, Probe, Report};

module!(State "file": serialize, decode);

/// Write `dataset`, or the pillar value at `dataset_pillar`, as yaml, json or configparser.
///
/// With `merge_if_exists`, the data is merged into what the file holds.
#[state(loose, foresee = foresee, lacks(deserializer_opts))]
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
    #[flatten] writing: Writing,
) -> Result<Plan> {
    let (path, shown) = (name.0.clone(), name.0.display());
    if !create && !path.is_file() {
        return Ok(Plan::settled(format!("File {shown} is not present and is not set for creation")));
    }
    let serializer = match (serializer, formatter) {
        (Some(_), Some(_)) => fail!("Only one of serializer and formatter are allowed"),
        (one, other) => one.or(other).unwrap_or(Serializer::Yaml),
    };
    let mut data = match (dataset, dataset_pillar) {
        (Some(data), Some(_)) if data.is_truthy() => fail!("Only one of 'dataset' and 'dataset_pillar' is permitted"),
        (_, Some(key)) => look_up(probe.controller(), "Pillar", &key, ":")?,
        (data, None) => data.context(|| "Neither 'dataset' nor 'dataset_pillar' was defined")?,
    };
    let (mut diff, mut is_merged) = (None, false);
    if merge_if_exists && path.is_file() {
        let old = serializer.read(&encoding.unwrap_or_default().decode(&files::read(&path)?)?);
        let old = old.map_err(|error| error.within(&shown))?;
        let mut merged = old.clone();
        merge::update_value(&mut merged, data, false);
        diff = old.as_dict().zip(merged.as_dict()).map(|(old, new)| differences(old, new).into());
        (is_merged, data) = (merged == old, merged);
    }
    let options = Args::from_list(&serializer_opts.into_iter().map(Value::from).collect::<Vec<_>>()).keywords;
    let text = serializer.write(data, &options, encoding.is_some())?;
    let content = Content::Bytes(encoding.unwrap_or_default().encode(&text, &encoding_errors)?);
    let (content, perms) = ((!is_merged).then_some(content), owner.perms(mode));
    let wanted = WantedFile { path, content, has_source: false, perms, attrs: None, makedirs, dir_mode: None, writing };
    wanted.plan_reporting(probe, Some(format!("Dataset will be serialized and stored into {shown}")), diff)
}

fn foresee(controller: &Controller, declared: &Dict) -> Result<()> {
    let key = declared.get("dataset_pillar").or(declared.get("contents_pillar"));
    key.map_or(Ok(()), |key| look_up(controller, "Pillar", key, ":").map(drop))
}

fn differences(old: &Dict, new: &Dict) -> Dict {
    let changed = new.iter().filter(|(key, value)| old.get(*key) != Some(value));
    let difference = |before: Option<&Value>, after: &Value| match (before.and_then(Value::as_dict), after.as_dict()) {
        (Some(old), Some(new)) => differences(old, new),
        _ => dict! { "new" => after, "old" => before.cloned().unwrap_or("<_null_>".into()) },
    };
    changed.map(|(key, value)| (key, difference(old.get(key), value))).collect()
}

/// Write a file from base64, given as `encoded_data` or in the pillar at `contents_pillar`.
#[state(foresee = foresee, ignores(encoding_type))]
fn decode(
    probe: &Probe,
    name: AbsPath,
    encoded_data: Option<String>,
    contents_pillar: Option<Value>,
    #[default("md5")] checksum: HashKind,
) -> Result<Plan> {
    let encoded = match (encoded_data, contents_pillar) {
        (Some(encoded), None) => encoded,
        (None, Some(key)) => look_up(probe.controller(), "Pillar", &key, ":")?.to_string(),
        _ => fail!("Specify either 'encoded_data' or 'contents_pillar'"),
    };
    let bytes = from_base64(encoded.as_bytes())?;
    let (old, new) = (name.0.is_file().then(|| checksum.of_file(&name.0)).transpose()?, checksum.of_bytes(&bytes));
    if old.as_ref() == Some(&new) {
        return Ok(Plan::settled("File is in the correct state."));
    }
    let predicted = if old.is_some() {
        dict! { "old" => old.clone(), "new" => &new }
    } else {
        Dict::new()
    };
    let done = Report::new("File was updated.", dict! { "old" => old, "new" => new });
    let obstacle = (!files::parent(&name.0).is_dir()).then(|| "Parent directory not present".into());
    let forecast = Report::new("File is set to be updated.", predicted);
    Ok(blocked_if(step(forecast, done, move |host| host.write_file(&name.0, bytes, Access::KEEP)), obstacle))
}
