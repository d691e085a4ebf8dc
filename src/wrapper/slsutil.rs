//! Helpers for state files.

use brine_data::{Dict, Value, json, yaml};
use brine_macros::function;
use brine_wire::{CallError, Context, Kwargs, Result, fail};

use super::cp;
use crate::fileserver::Url;
use crate::output;
use crate::render;
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "slsutil": update, merge, merge_all, renderer, serialize, deserialize, banner, boolstr, file_exists, dir_exists,
    path_exists, findup);

/// Merge `upd` into `dest`.
#[function(for_hosts, pure, merges_in_place)]
fn update(
    dest: Dict,
    upd: Dict,
    #[default(true)] recursive_update: bool,
    #[default(false)] merge_lists: bool,
) -> Result<Dict> {
    merge(dest, upd, if recursive_update { "recurse" } else { "overwrite" }.into(), Value::None, merge_lists)
}

/// Return `obj_b` merged over `obj_a`. The strategies are smart, recurse, overwrite, list and none.
#[function(for_hosts, pure)]
fn merge(
    obj_a: Dict,
    obj_b: Dict,
    #[default("smart")] strategy: String,
    #[default("yaml")] _renderer: Value,
    #[default(false)] merge_lists: bool,
) -> Result<Dict> {
    let mut merged = obj_a;
    brine_data::merge::merge(&mut merged, obj_b, strategy.parse().map_err(CallError::unsupported)?, merge_lists);
    Ok(merged)
}

/// Return the mappings of a list merged, each over those before it.
#[function(for_hosts, pure)]
fn merge_all(
    lst: Vec<Dict>,
    #[default("smart")] strategy: String,
    #[default("yaml")] _renderer: Value,
    #[default(false)] merge_lists: bool,
) -> Result<Dict> {
    lst.into_iter()
        .try_fold(Dict::new(), |merged, next| merge(merged, next, strategy.clone(), Value::None, merge_lists))
}

/// Render a file or a string, with any further keywords as its variables.
#[function(for_hosts, pure, renders, relays)]
fn renderer(
    scope: &Scope,
    path: Option<String>,
    string: Option<String>,
    #[default("jinja|yaml")] default_renderer: String,
    variables: Kwargs,
) -> Result<Value> {
    let scope = &variables.0.get_str("saltenv").map_or_else(|| scope.clone(), |saltenv| scope.in_saltenv(saltenv));
    let source = match (path, string) {
        (Some(path), None) => cp::source(scope, &path)?,
        (None, Some(text)) => scope.inline_source("the string", text),
        _ => return Err(CallError::bad_argument("give either path or string")),
    };
    Ok(render::document(scope, source, Some(&default_renderer), variables.0)?.data)
}

/// Return `obj` as yaml, json or toml text.
#[function(for_hosts, pure)]
fn serialize(
    serializer: String,
    obj: Value,
    #[keyword] default_flow_style: Option<bool>,
    indent: Option<u16>,
    sort_keys: Option<bool>,
    width: Option<i32>,
    #[default(false)] allow_unicode: bool,
    #[default(false)] explicit_start: bool,
    #[default(true)] ensure_ascii: bool,
) -> Result<String> {
    match serializer.as_str() {
        "yaml" => {
            let usual = yaml::Style::default();
            let style = yaml::Style {
                flow: default_flow_style
                    .map_or(yaml::Flow::Leaves, |flow| if flow { yaml::Flow::Always } else { yaml::Flow::Block }),
                unicode: allow_unicode,
                sort_keys: sort_keys.unwrap_or(true),
                indent: indent.map_or(usual.indent, i32::from),
                width: width.unwrap_or(usual.width),
                explicit_start,
                ..usual
            };
            let text = yaml::dump(&obj, &style);
            Ok(text.strip_suffix("\n...\n").or(text.strip_suffix('\n')).unwrap_or(&text).into())
        }
        "json" => {
            let indent = indent.map(usize::from);
            let sort_keys = sort_keys.unwrap_or(false);
            Ok(json::dump(&obj, &json::Style { indent, sort_keys, ensure_ascii, separators: None }))
        }
        "toml" => brine_data::toml::dump(&obj.into()).map_err(CallError::failed),
        other => Err(lacking(other)),
    }
}

/// Return the data in yaml, json or toml text.
#[function(for_hosts, pure)]
fn deserialize(serializer: String, stream_or_string: String) -> Result<Value> {
    match serializer.as_str() {
        "yaml" => yaml::load(&stream_or_string).context(|| "invalid YAML"),
        "json" => json::load(&stream_or_string).context(|| "invalid JSON"),
        "toml" => brine_data::toml::load(&stream_or_string).context(|| "invalid TOML"),
        other => Err(lacking(other)),
    }
}

fn lacking(serializer: &str) -> CallError {
    CallError::unsupported(format_args!("brine lacks the serializer '{serializer}' here; it has yaml, json and toml"))
}

/// Return a comment block that warns against editing a managed file.
#[function(for_hosts, pure)]
fn banner(
    #[default(72)] width: u16,
    #[default("#")] commentchar: String,
    #[default("#")] borderchar: String,
    blockstart: Option<String>,
    blockend: Option<String>,
    // The words are Salt's, so that a file that it wrote does not change.
    #[default("THIS FILE IS MANAGED BY SALT - DO NOT EDIT")] title: String,
    #[default(
        "The contents of this file are managed by Salt. Any changes to this file may be overwritten automatically and without warning."
    )]
    text: String,
    #[default(false)] newline: bool,
) -> Result<String> {
    let length = |text: &str| text.chars().count();
    let width = usize::from(width);
    let left = commentchar.trim_end();
    let right = commentchar.trim();
    let inner = width.checked_sub(length(left) + length(right) + 2).filter(|inner| *inner > 0);
    let inner = inner.context(|| "the width leaves no room for text")?;

    let border = format!("{commentchar}{}{right}", String::from_iter(borderchar.chars().take(1)).repeat(inner + 2));
    let spacer = format!("{commentchar}{}{commentchar}", " ".repeat(width.saturating_sub(2 * length(&commentchar))));
    let framed = |line: String, indent: usize| format!("{left} {:<inner$} {right}", " ".repeat(indent) + &line);
    // Python centres an odd margin to the right in an odd width.
    let centred = |line: String| {
        let margin = inner.saturating_sub(length(&line));
        framed(line, margin / 2 + (margin & inner & 1))
    };

    let mut lines = Vec::from_iter(blockstart);
    lines.extend([border.clone(), spacer.clone()]);
    lines.extend(output::wrap(&title, inner).into_iter().map(centred).chain([spacer]));
    lines.extend(output::wrap(&text, inner).into_iter().map(|line| framed(line, 0)).chain([border]).chain(blockend));
    Ok(lines.join("\n") + if newline { "\n" } else { "" })
}

/// Return `true` or `false`, as text, for a value.
#[function(for_hosts, pure)]
fn boolstr(
    value: bool,
    #[name("true")]
    #[default("true")]
    yes: Value,
    #[name("false")]
    #[default("false")]
    no: Value,
) -> Result<Value> {
    Ok(if value { yes } else { no })
}

/// Return whether the file roots have this file.
#[function(for_hosts, pure)]
fn file_exists(scope: &Scope, path: String, #[default("base")] saltenv: String) -> Result<bool> {
    Ok(scope.project().files.find(&Url::new(&saltenv, &path)?)?.is_some())
}

/// Return whether the file roots have this folder.
#[function(for_hosts, pure)]
fn dir_exists(scope: &Scope, path: String, #[default("base")] saltenv: String) -> Result<bool> {
    Ok(scope.project().files.list(&Url::new(&saltenv, &path)?)?.exists)
}

/// Return whether the file roots have this file or folder.
#[function(for_hosts, pure)]
fn path_exists(scope: &Scope, path: String, #[default("base")] saltenv: String) -> Result<bool> {
    Ok(file_exists(scope, path.clone(), saltenv.clone())? || dir_exists(scope, path, saltenv)?)
}

/// Return the first of `filenames` in the folder `startpath` of the file roots, or in the nearest above it.
#[function(for_hosts, pure)]
fn findup(
    scope: &Scope,
    startpath: Option<String>,
    filenames: Vec<String>,
    #[default("base")] saltenv: String,
) -> Result<String> {
    let start = Url::new(&saltenv, &startpath.unwrap_or_default())?.path;
    if !path_exists(scope, start.clone(), saltenv.clone())? {
        fail!("the file roots have no '{start}'");
    }
    for folder in std::path::Path::new(&start).ancestors() {
        for path in filenames.iter().map(|name| folder.join(name).to_string_lossy().into_owned()) {
            if path_exists(scope, path.clone(), saltenv.clone())? {
                return Ok(path);
            }
        }
    }
    fail!("none of {filenames:?} is in '{start}' or a folder above it")
}
