//! Writing and reading YAML and JSON.

use brine_data::{Value, json, yaml};

use crate::fault::{Result, fail, fault};
use crate::object::{Kind, Obj, double_quoted};
use crate::python::{Table, pprint};
use crate::runtime::{Call, Thing};

const WIDEST_INDENT: usize = 100;

pub const FILTERS: Table = &[
    ("json", |mut call| {
        let [value, sort_keys, indent] = call.bind(["value", "sort_keys?", "indent?"])?;
        let style =
            json::Style { sort_keys: sort_keys.or(true).truth()?, indent: spaces(&indent)?, ..Default::default() };
        Ok(Obj::Markup(json::dump(&value.to_data()?, &style).into()))
    }),
    ("tojson", to_json),
    ("yaml", |mut call| {
        let [value, flow] = call.bind(["value", "flow_style?"])?;
        to_yaml(&value, &flow.or(true))
    }),
    ("dict_to_sls_yaml_params", |mut call| {
        let [dict, flow] = call.bind(["value", "flow_style?"])?;
        let entries = dict.map()?.pairs()?.into_iter().map(|entry| Obj::dict([entry]));
        to_yaml(&Kind::List.of(entries.collect::<Result<Vec<_>>>()?), &flow.or(false))
    }),
    ("python", |mut call| Ok(Obj::Markup(pprint(&call.subject()?)?.into()))),
    ("pprint", |mut call| Ok(pprint(&call.subject()?)?.into())),
    ("yaml_dquote", |mut call| Ok(double_quoted(&call.subject()?.text()?, false).into())),
    ("yaml_squote", |mut call| Ok(single_quoted(&call.subject()?.text()?).into())),
    ("yaml_encode", encode_scalar),
    ("load_yaml", |call| {
        let units = call.run()?.units.clone();
        load(call, "YAML", |text| units.yaml.parsed(text, || yaml::load(text)).map_err(|error| error.to_string()))
    }),
    ("load_json", |call| load(call, "JSON", |text| json::load(text).map_err(|error| error.to_string()))),
    ("load_text", |mut call| match call.subject()? {
        module @ Obj::Thing(_) => Ok(module.text()?.into()),
        value => Ok(value),
    }),
];

fn encode_scalar(mut call: Call<'_, '_, '_>) -> Result {
    match call.subject()? {
        Obj::Str(text) | Obj::Markup(text) => Ok(double_quoted(&text, false).into()),
        value @ (Obj::Seq(_) | Obj::Map(_)) => fail!("{} is not a scalar; use the filter yaml or json", value.kind()),
        scalar => Ok(to_yaml(&scalar, &true.into())?.text()?.into()),
    }
}

fn spaces(indent: &Obj) -> Result<Option<usize>> {
    if indent.is_none() {
        return Ok(None);
    }
    if let Some(text) = indent.as_str()
        && text.chars().all(|c| c == ' ')
    {
        return Ok(Some(text.len()));
    }
    let width = indent.size()?;
    if width > WIDEST_INDENT {
        fail!("the indent is more than {WIDEST_INDENT}");
    }
    Ok(Some(width))
}

/// The result is safe within HTML.
fn to_json(mut call: Call<'_, '_, '_>) -> Result {
    let [value, indent, sort_keys, ascii, separators] =
        call.bind(["val", "indent?", "sort_keys?", "ensure_ascii?", "separators?"])?;
    let separators = if separators.is_none() { Vec::new() } else { separators.items()? };
    let separators = match separators.as_slice() {
        [] => None,
        [between, after_key] => Some((between.str()?.into(), after_key.str()?.into())),
        _ => fail!("'separators' must be two strings"),
    };
    let sort_keys = sort_keys.truth()?;
    let ensure_ascii = ascii.or(true).truth()?;
    let mut text =
        json::dump(&value.to_data()?, &json::Style { indent: spaces(&indent)?, sort_keys, ensure_ascii, separators });
    for c in ['<', '>', '&', '\''] {
        text = text.replace(c, &format!("\\u{:04x}", u32::from(c)));
    }
    Ok(text.into())
}

fn to_yaml(value: &Obj, flow: &Obj) -> Result {
    let flow = if flow.truth()? {
        yaml::Flow::Always
    } else if flow.is_none() {
        yaml::Flow::Leaves
    } else {
        yaml::Flow::Block
    };
    let text = yaml::dump(&value.to_data()?, &yaml::Style { flow, ..Default::default() });
    Ok(Obj::Markup(text.trim().strip_suffix("\n...").unwrap_or(text.trim()).into()))
}

/// In single quotes YAML folds one line break away, so each run of them gets one more.
fn single_quoted(text: &str) -> String {
    let mut out = String::from('\'');
    let mut previous = ' ';
    for c in text.chars() {
        let doubled = c == '\'' || (c == '\n' && previous != '\n');
        if doubled {
            out.push(c);
        }
        out.push(c);
        previous = c;
    }
    out + "'"
}

fn load(
    mut call: Call<'_, '_, '_>,
    format: &str,
    parse: impl Fn(&str) -> std::result::Result<Value, String>,
) -> Result {
    let source = call.subject()?;
    let (name, text) = match source.as_thing() {
        Some(Thing::Module(module)) => (module.name.as_str(), &*module.text),
        _ => ("the text", source.str()?),
    };
    let mut data =
        parse(text).map_err(|problem| fault(format_args!("{name} is not {format} once rendered: {problem}")))?;
    data.set_ordered(false);
    Ok((&data).into())
}
