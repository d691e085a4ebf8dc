//! The formats of `file.serialize`, byte for byte as Salt writes them.

use brine_data::{Dict, Value, json, yaml};
use brine_wire::{CallError, Context, FromArg, Result};

#[derive(Clone, Copy)]
pub enum Serializer {
    Yaml,
    Json,
    ConfigParser,
}

impl FromArg for Serializer {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value.to_string().to_lowercase().as_str() {
            "yaml" => Ok(Self::Yaml),
            "json" => Ok(Self::Json),
            "configparser" => Ok(Self::ConfigParser),
            other => Err(format!("yaml, json or configparser; brine has no serializer '{other}'")),
        }
    }
}

fn unknown<T>(option: &Value) -> Result<T> {
    Err(CallError::unsupported(format_args!("brine does not support the serializer option '{option}'")))
}

fn number<T: FromArg>(option: &Value, value: &Value) -> Result<T> {
    T::from_arg(value.clone()).map_err(|what| CallError::bad_argument(format_args!("'{option}' must be {what}")))
}

impl Serializer {
    /// The whole file. `unicode` lets YAML hold characters beyond ASCII unescaped.
    pub fn write(self, mut data: Value, options: &Dict, unicode: bool) -> Result<String> {
        let text = match self {
            Self::Json => json::dump(&data, &json_style(options)?),
            Self::Yaml => {
                data.set_ordered(options.get("sort_keys").is_some_and(|sort| !sort.is_truthy()));
                let text = yaml::dump(&data, &yaml_style(options, unicode)?);
                text.strip_suffix("\n...\n").or(text.strip_suffix('\n')).unwrap_or(&text).into()
            }
            Self::ConfigParser => config_parser(&data)?,
        };
        Ok(text + "\n")
    }

    pub fn read(self, text: &str) -> Result<Value> {
        match self {
            Self::Json => json::load(text).context(|| "Failed to deserialize existing data"),
            Self::Yaml => yaml::load(text).context(|| "Failed to deserialize existing data"),
            _ => Err(CallError::unsupported("brine supports merge_if_exists only for yaml and json")),
        }
    }
}

fn json_style(options: &Dict) -> Result<json::Style> {
    let mut style = json::Style {
        indent: Some(2),
        sort_keys: true,
        ensure_ascii: false,
        separators: Some((",".into(), ": ".into())),
    };
    for (option, value) in options {
        match (option.as_str(), value.as_items()) {
            (Some("indent"), _) => style.indent = number(option, value)?,
            (Some("sort_keys"), _) => style.sort_keys = value.is_truthy(),
            (Some("ensure_ascii"), _) => style.ensure_ascii = value.is_truthy(),
            (Some("separators"), [item, key]) => style.separators = Some((item.to_string(), key.to_string())),
            _ => return unknown(option),
        }
    }
    Ok(style)
}

fn yaml_style(options: &Dict, unicode: bool) -> Result<yaml::Style> {
    let mut style = yaml::Style { unicode, ..yaml::Style::default() };
    for (option, value) in options {
        match option.as_str() {
            Some("default_flow_style") if value.is_none() => style.flow = yaml::Flow::Leaves,
            Some("default_flow_style") if value.is_truthy() => style.flow = yaml::Flow::Always,
            Some("default_flow_style" | "sort_keys") => {}
            Some("allow_unicode") => style.unicode = value.is_truthy(),
            Some("indent") => style.indent = number(option, value)?,
            Some("width") => style.width = number(option, value)?,
            Some("explicit_start") => style.explicit_start = value.is_truthy(),
            Some("explicit_end") => style.explicit_end = value.is_truthy(),
            _ => return unknown(option),
        }
    }
    Ok(style)
}

fn config_parser(data: &Value) -> Result<String> {
    let sections = data.as_dict().context(|| "configparser needs a mapping of sections")?;
    let (default, others): (Vec<_>, Vec<_>) = sections.iter().partition(|(name, _)| *name == "DEFAULT");
    let mut text = String::new();
    for (name, options) in default.into_iter().chain(others) {
        text += &format!("[{name}]\n");
        for (key, value) in options.as_dict().context(|| format!("the section {name} must be a mapping"))? {
            text += &format!("{} = {}\n", key.to_string().to_lowercase(), value.to_string().replace('\n', "\n\t"));
        }
        text.push('\n');
    }
    Ok(text)
}
